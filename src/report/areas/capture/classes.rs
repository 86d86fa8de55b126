//! The method area and the run-time constant pools.

use foldhash::HashSet;

use super::objects::declared_type;
use super::threads::{Running, SHOW};
use super::{Reader, in_program};
use crate::areas::LoaderId;
use crate::classfile::{ClassFile, Constant, Instruction};
use crate::layout::Origin;
use crate::memory::Ref;
use crate::report::areas::picture::{Class, Constants, Entry, Gauge, MethodArea, Pool, Resolution, Variable};
use crate::vm::meta::{ClassRef, Resolved};
use crate::vm::runtime::Activation;
use crate::{Checked, Kind};

pub fn method_area(reader: &mut Reader<'_>) -> Checked<MethodArea> {
    let (area, mut classes) = (reader.vm.method_area.lock(), Vec::new());
    for entry in area.classes() {
        let class = entry.handle;
        let (in_program, mut statics) = (in_program(class) && !class.is_array() && !class.hidden, Vec::new());
        for field in class.fields().iter().filter(|field| in_program && field.flags.is_static()) {
            let (name, bits) = (field.name.to_string(), reader.bits_at(field.place, field.kind)?);
            if field.kind == Kind::Reference {
                reader.name(Ref(bits as u32), &name);
            }
            statics.push(Variable { name, declared: declared_type(field), value: reader.value(field.kind, bits)? });
        }
        let (name, loader) = (class.source_name(), loader_name(reader, entry.loader)?);
        classes.push(Class { name, loader, in_program, state: entry.state, bytes: entry.bytes, statics });
    }
    let gauge = Gauge { used: area.bytes(), limit: reader.vm.options.max_metaspace };
    Ok(MethodArea { gauge, unloaded: area.unloaded_count(), classes })
}

fn loader_name(reader: &Reader<'_>, id: LoaderId) -> Checked<String> {
    let loader = reader.vm.loaders.lock().get(id);
    Ok(match loader.origin {
        _ if !loader.built_in => reader.class_of(loader.object)?.source_name(),
        Origin::Boot => "bootstrap".into(),
        Origin::Platform => "platform".into(),
        Origin::Application => "application".into(),
    })
}

/// The current class is that of the newest method of the program in `thread`.
pub fn constants(reader: &Reader<'_>, thread: &Running) -> Checked<Constants> {
    let (mut symbolic, mut resolved) = (0, 0);
    reader.vm.classes.for_each(|class| {
        symbolic += class.constants.pool.symbolic_count();
        resolved += class.constants.pool.outcomes().filter(|(_, outcome)| outcome.is_ok()).count();
    });
    let current = thread.stacks.lock().activations().find(|activation| in_program(activation.method.class()));
    let current = current.map(|activation| pool(reader, activation)).transpose()?;
    Ok(Constants { symbolic, resolved, interned: reader.vm.strings.lock().len(), current })
}

fn pool(reader: &Reader<'_>, Activation { method, pc: now }: Activation) -> Checked<Pool> {
    let (class, file) = (method.class(), method.declared.class());
    let mut pool = Pool { class: class.source_name(), method: method.name().to_string(), entries: vec![], passed: 0 };
    let Some(code) = method.declared.code() else { return Ok(pool) };
    let uses = || code.instructions().filter_map(|(pc, instruction)| Some((pc, constant_of(instruction)?)));
    // A line that asks for a picture is not part of what the picture shows.
    let asks = uses().filter(|&(_, index)| file.member_ref(index).is_some_and(|member| member.class == SHOW));
    let hidden: Vec<_> = asks.filter_map(|(pc, _)| code.line_at(pc)).collect();
    let is_hidden = |pc| !hidden.is_empty() && code.line_at(pc).is_some_and(|line| hidden.contains(&line));
    let mut seen = HashSet::default();
    for (pc, index) in uses() {
        if class.constants.pool.is_symbolic(index) && !is_hidden(pc) && seen.insert(index) {
            pool.entries.push(entry(reader, class, file, index)?);
            pool.passed += usize::from(pc < now.into());
        }
    }
    Ok(pool)
}

fn constant_of(instruction: Instruction<'_>) -> Option<u16> {
    use Instruction::*;
    match instruction {
        Constant(index) | WideConstant(index) | Invoke(_, index) | NewMultiArray(index, _) => Some(index),
        GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => Some(index),
        New(index) | NewReferenceArray(index) | CheckCast(index) | InstanceOf(index) => Some(index),
        _ => None,
    }
}

fn entry(reader: &Reader<'_>, class: ClassRef, file: &ClassFile, index: u16) -> Checked<Entry> {
    let (kind, name) = match file.constant(index) {
        Some(Constant::Class(name)) => ("class", name.dotted()),
        Some(Constant::Fieldref(field)) => ("field", format!("{}.{}", field.class.dotted(), field.name)),
        Some(Constant::Methodref(method) | Constant::InterfaceMethodref(method)) => {
            ("method", format!("{}.{}", method.class.dotted(), method.name))
        }
        Some(Constant::String(_)) => ("string", file.constant_text(index)),
        _ => ("constant", file.constant_text(index)),
    };
    let resolution = match class.constants.pool.get(index) {
        None => Resolution::Symbolic,
        Some(Err(failure)) => Resolution::Failed(failure.to_string()),
        Some(Ok(Resolved::Class(class))) => Resolution::Class(class.source_name()),
        Some(Ok(Resolved::Field(field))) => Resolution::Offset(field.offset()),
        Some(Ok(Resolved::Method(call))) => Resolution::Class(call.method.class().source_name()),
        Some(Ok(Resolved::Invoker(site))) => Resolution::Class(site.invoker.class().source_name()),
        Some(Ok(Resolved::Object(place))) => {
            Resolution::Value(reader.value(Kind::Reference, reader.bits_at(*place, Kind::Reference)?)?)
        }
        Some(Ok(Resolved::Primitive(bits))) => {
            let Some(Constant::Dynamic(site)) = file.constant(index) else { unreachable!("only these are primitive") };
            let kind = crate::classfile::descriptor::kind(site.descriptor).unwrap_or(Kind::Long);
            Resolution::Value(reader.value(kind, *bits)?)
        }
    };
    Ok(Entry { index, kind, name, resolution })
}
