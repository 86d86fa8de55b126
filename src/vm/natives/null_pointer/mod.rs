//! The message of a `NullPointerException` that an instruction raised (JEP 358), in HotSpot's words.

mod sources;
#[cfg(test)]
mod tests;

use sources::Sources;

use crate::Kind;
use crate::classfile::{self, Code, Instruction, InvokeKind, MemberRef, Text, descriptor};
use crate::vm::meta::MethodRef;
use crate::vm::translate::Graph;

/// How many fields and arrays a message follows back from the null.
const DETAIL: u32 = 5;
/// Past this many bytes an expression is cut short: `dup` lets a few instructions describe a huge one.
const MAX_EXPRESSION: usize = 1 << 16;

/// What the instruction at `pc` could not do, and what was null. `None` if the program made the exception itself.
pub fn message(method: MethodRef, pc: u16) -> Option<String> {
    let (method, code) = (method.declared, method.declared.code()?);
    let graph = Graph::new(method.class(), &code).ok()?;
    let step = graph.number(pc.into()).ok()? as usize;
    let failed = graph.steps.get(step)?;
    let text = failed_action(method.class(), failed.instruction)?;
    let mut writer = Writer { method, code, sources: Sources::up_to(&graph, step), graph: &graph, text };
    // What an instruction dereferences is always the deepest of its operands.
    writer.cause(step, usize::from(failed.effect.pops) - 1);
    Some(writer.text)
}

fn failed_action(file: &classfile::ClassFile, instruction: Instruction<'_>) -> Option<String> {
    use Instruction::*;
    let elements = |kind: Kind| match kind {
        Kind::Byte => "byte/boolean",
        Kind::Reference => "object",
        other => other.name(),
    };
    Some(match instruction {
        ArrayLoad(kind) => format!("Cannot load from {} array", elements(kind)),
        ArrayStore(kind) => format!("Cannot store to {} array", elements(kind)),
        ArrayLength => "Cannot read the array length".into(),
        Throw => "Cannot throw exception".into(),
        MonitorEnter => "Cannot enter synchronized block".into(),
        MonitorExit => "Cannot exit synchronized block".into(),
        GetField(index) => format!("Cannot read field \"{}\"", file.member_ref(index)?.name),
        PutField(index) => format!("Cannot assign field \"{}\"", file.member_ref(index)?.name),
        Invoke(InvokeKind::Virtual | InvokeKind::Special | InvokeKind::Interface, index) => {
            let callee = file.member_ref(index).filter(|callee| callee.name != "<init>")?;
            format!("Cannot invoke \"{}\"", method_name(callee))
        }
        _ => return None,
    })
}

fn class_name(class: Text<'_>) -> String {
    let name = class.dotted();
    name.strip_prefix("java.lang.").filter(|rest| matches!(*rest, "Object" | "String")).unwrap_or(&name).into()
}

fn method_name(method: MemberRef<'_>) -> String {
    // Among parameters HotSpot goes by the prefix, so `StringBuilder` loses its package too.
    let parameter = |(_, parameter)| {
        let name = descriptor::source_name(parameter);
        let short = name.strip_prefix("java.lang.");
        short.filter(|rest| rest.starts_with("Object") || rest.starts_with("String")).unwrap_or(&name).to_owned()
    };
    let parameters: Vec<_> = descriptor::parameters(method.descriptor).map(parameter).collect();
    format!("{}.{}({})", class_name(method.class), method.name, parameters.join(", "))
}

struct Writer<'a> {
    method: classfile::Method<'a>,
    code: Code<'a>,
    graph: &'a Graph<'a>,
    sources: Sources,
    text: String,
}

impl Writer<'_> {
    fn cause(&mut self, user: usize, depth: usize) {
        let Some(source) = self.sources.of(user, depth) else { return };
        self.text += match self.graph.steps[source].instruction {
            Instruction::Invoke(kind, _) if kind != InvokeKind::Dynamic => " because the return value of \"",
            _ => " because \"",
        };
        // HotSpot, too, leaves the quotation open after a source that it has no words for.
        if self.operand(user, depth, DETAIL).is_some() {
            self.text += "\" is null";
        }
    }

    /// Writes the expression for the operand `depth` slots below the top of `user`'s stack, if there is one.
    fn operand(&mut self, mut user: usize, mut depth: usize, detail: u32) -> Option<()> {
        // An index uses up no detail, so indices nest without limit. A loop keeps them off the host's stack.
        let mut open = 0;
        let innermost = loop {
            let in_reach = detail > 0 && self.text.len() < MAX_EXPRESSION;
            let Some(source) = self.sources.of(user, depth).filter(|_| in_reach) else { break None };
            let Instruction::ArrayLoad(Kind::Int | Kind::Reference) = self.graph.steps[source].instruction else {
                break self.simple(user, source, detail);
            };
            if self.operand(source, 1, detail - 1).is_none() {
                self.text += "<array>";
            }
            self.text += "[";
            (user, depth, open) = (source, 0, open + 1);
        };
        if open == 0 {
            return innermost;
        }
        self.text += if innermost.is_none() { "..." } else { "" };
        self.text += &"]".repeat(open);
        Some(())
    }

    /// Writes what `source` pushed, which is no element of an array.
    fn simple(&mut self, user: usize, source: usize, detail: u32) -> Option<()> {
        let (file, step) = (self.method.class(), self.graph.steps[source]);
        let text = match step.instruction {
            Instruction::Null => "null".into(),
            Instruction::Int(value) => value.to_string(),
            Instruction::Load(Kind::Int | Kind::Reference, slot) => {
                self.local_name(slot, step.pc, self.sources.is_written(user, slot))
            }
            Instruction::GetStatic(index) => {
                let field = file.member_ref(index)?;
                format!("{}.{}", class_name(field.class), field.name)
            }
            Instruction::GetField(index) => {
                let dot = self.operand(source, 0, detail - 1).map_or("", |()| ".");
                format!("{dot}{}", file.member_ref(index)?.name)
            }
            Instruction::Invoke(kind, index) if kind != InvokeKind::Dynamic => method_name(file.member_ref(index)?),
            _ => return None,
        };
        self.text += &text;
        Some(())
    }

    fn local_name(&self, slot: u16, pc: u32, is_written: bool) -> String {
        let mut variables = self.code.local_variables();
        if let Some(variable) = variables.find(|local| local.slot == slot && (local.start..=local.end).contains(&pc)) {
            return variable.name.to_string();
        }
        let receiver = (!self.method.flags().is_static()).then_some(0);
        let parameters = descriptor::parameters(self.method.descriptor()).zip(1..);
        let numbers = parameters.flat_map(|((kind, _), number)| std::iter::repeat_n(number, kind.slots().into()));
        match receiver.into_iter().chain(numbers).nth(slot.into()).filter(|_| !is_written) {
            Some(0) => "this".into(),
            Some(number) => format!("<parameter{number}>"),
            None => format!("<local{slot}>"),
        }
    }
}
