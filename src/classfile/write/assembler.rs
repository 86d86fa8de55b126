//! Assembling the code of a method, with labels and stack-map frames.

use std::collections::BTreeMap;

use super::builder::u16s;
use super::encode::encode;
use super::{ClassBuilder, CodeBuilder};
use crate::classfile::opcode::{LOOKUPSWITCH, TABLESWITCH};
use crate::classfile::{Handler, Instruction};

/// A place in the code. In an instruction given to the assembler, it stands where the target does.
pub type Label = u32;

/// A type in a stack-map frame. A long or double is one entry.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum FrameType {
    Top,
    Int,
    Float,
    Double,
    Long,
    Null,
    UninitializedThis,
    /// A class name, or the descriptor of an array.
    Object(String),
    /// Made by the `new` at a label.
    Uninitialized(Label),
}

/// Why code cannot be assembled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum AssemblyError {
    #[error("label {0} is never placed")]
    Unplaced(Label),
    #[error("the branch at pc {0} does not reach its target")]
    TooFar(u32),
    #[error("there is no instruction {0}")]
    NoSuchInstruction(String),
}

#[derive(Clone, Debug)]
enum Item {
    Instruction(Instruction<'static>),
    Switch(BTreeMap<i32, Label>, Label),
    Label(Label),
    Frame(Vec<FrameType>, Vec<FrameType>),
}

/// The code of one method.
#[derive(Clone, Debug, Default)]
pub struct Assembler {
    items: Vec<Item>,
    labels: Label,
    handlers: Vec<Handler>,
}

impl Assembler {
    /// A new label, yet to be placed.
    pub fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels - 1
    }

    /// Puts a label before the next instruction.
    pub fn place(&mut self, label: Label) -> &mut Self {
        self.push(Item::Label(label))
    }

    /// Declares the frame before the next instruction. Of several at one pc, the last counts.
    pub fn frame(&mut self, locals: &[FrameType], stack: &[FrameType]) -> &mut Self {
        self.push(Item::Frame(locals.into(), stack.into()))
    }

    /// Adds an instruction in its shortest form. `Int`, `Long`, `Float` and `Double` take any value.
    pub fn emit(&mut self, instruction: Instruction<'static>) -> &mut Self {
        self.push(Item::Instruction(instruction))
    }

    /// Adds several instructions.
    pub fn emit_all(&mut self, instructions: impl IntoIterator<Item = Instruction<'static>>) -> &mut Self {
        self.items.extend(instructions.into_iter().map(Item::Instruction));
        self
    }

    /// Adds a `tableswitch` if the keys are consecutive, and else a `lookupswitch`.
    pub fn switch(&mut self, cases: impl IntoIterator<Item = (i32, Label)>, default: Label) -> &mut Self {
        self.push(Item::Switch(cases.into_iter().collect(), default))
    }

    /// Adds an entry to the exception table. `catch_type` is a pool index, or 0 for any exception.
    pub fn handler(&mut self, start: Label, end: Label, target: Label, catch_type: u16) -> &mut Self {
        self.handlers.push(Handler { start, end, target, catch_type });
        self
    }

    fn push(&mut self, item: Item) -> &mut Self {
        self.items.push(item);
        self
    }

    /// The code, for [`ClassBuilder::add_method`].
    pub fn finish(
        &self,
        class: &mut ClassBuilder,
        max_stack: u16,
        max_locals: u16,
    ) -> Result<CodeBuilder, AssemblyError> {
        let (mut code, mut places, mut frames) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
        // The pc of a branch, the bytes for its offset, and its label.
        let mut branches = Vec::new();
        for item in &self.items {
            let pc = code.len();
            match item {
                Item::Label(label) => _ = places.insert(*label, pc as u32),
                Item::Frame(locals, stack) => _ = frames.insert(pc as u16, [locals, stack]),
                Item::Instruction(instruction) => {
                    let unknown = || AssemblyError::NoSuchInstruction(format!("{instruction:?}"));
                    code.extend(encode(*instruction, class).ok_or_else(unknown)?);
                    branches.extend(instruction.targets().map(|label| (pc, pc + 1..pc + 3, label)));
                }
                Item::Switch(cases, default) => {
                    for (at, label) in write_switch(cases, *default, &mut code) {
                        branches.push((pc, at..at + 4, label));
                    }
                }
            }
        }
        let place = |label| places.get(&label).copied().ok_or(AssemblyError::Unplaced(label));
        for (pc, bytes, label) in branches {
            let offset = place(label)? as i32 - pc as i32;
            if bytes.len() == 2 && i16::try_from(offset).is_err() {
                return Err(AssemblyError::TooFar(pc as u32));
            }
            code[bytes.clone()].copy_from_slice(&offset.to_be_bytes()[4 - bytes.len()..]);
        }
        let placed = |old: &Handler| {
            Ok(Handler { start: place(old.start)?, end: place(old.end)?, target: place(old.target)?, ..*old })
        };
        let handlers = self.handlers.iter().map(placed).collect::<Result<_, _>>()?;

        let (mut table, mut next) = (u16s([frames.len() as u16]), 0);
        for (&pc, parts) in &frames {
            table.push(255);
            table.extend(u16s([pc - next]));
            next = pc.wrapping_add(1);
            for types in parts {
                table.extend(u16s([types.len() as u16]));
                for value in *types {
                    let (tag, operand) = frame_type(value, class, place)?;
                    table.push(tag);
                    table.extend(u16s(operand));
                }
            }
        }
        let attributes = (!frames.is_empty()).then(|| class.attribute("StackMapTable", table)).into_iter().collect();
        Ok(CodeBuilder { max_stack, max_locals, bytecode: code, handlers, attributes })
    }
}

/// Gives the place of each offset, with its label.
fn write_switch(cases: &BTreeMap<i32, Label>, default: Label, code: &mut Vec<u8>) -> Vec<(usize, Label)> {
    let bounds = cases.keys().next().copied().zip(cases.keys().next_back().copied());
    let table = bounds.filter(|(low, high)| low.abs_diff(*high) as usize == cases.len() - 1);
    code.push(if table.is_some() { TABLESWITCH } else { LOOKUPSWITCH });
    code.resize(code.len().next_multiple_of(4), 0);
    let mut offsets = vec![(code.len(), default)];
    let head = table.map_or(vec![0, cases.len() as i32], |(low, high)| vec![0, low, high]);
    code.extend(head.into_iter().flat_map(i32::to_be_bytes));
    for (key, &label) in cases {
        if table.is_none() {
            code.extend(key.to_be_bytes());
        }
        offsets.push((code.len(), label));
        code.extend([0; 4]);
    }
    offsets
}

fn frame_type(
    value: &FrameType,
    class: &mut ClassBuilder,
    place: impl Fn(Label) -> Result<u32, AssemblyError>,
) -> Result<(u8, Option<u16>), AssemblyError> {
    Ok(match value {
        FrameType::Top => (0, None),
        FrameType::Int => (1, None),
        FrameType::Float => (2, None),
        FrameType::Double => (3, None),
        FrameType::Long => (4, None),
        FrameType::Null => (5, None),
        FrameType::UninitializedThis => (6, None),
        FrameType::Object(name) => (7, Some(class.class(name))),
        FrameType::Uninitialized(label) => (8, Some(place(*label)? as u16)),
    })
}
