//! A thread's pc register and its two stacks.

use super::{Reader, in_program};
use crate::areas::{self, NativeStack, Slot};
use crate::classfile::descriptor;
use crate::report::areas::picture::{Frame, Gauge, Pc, Thread, Value, Variable};
use crate::vm::meta::MethodRef;
pub use crate::vm::runtime::Thread as Running;
use crate::vm::runtime::{Activation, ThreadFrames};
use crate::{Checked, Kind};

/// Of a deeper stack, a picture has this many of the newest and of the oldest frames.
const NEWEST: usize = 64;
const OLDEST: usize = 8;

/// The class whose one method asks for a picture. That shows the moment before the call, without its arguments.
pub const SHOW: &str = "jvmem/Show";

pub fn capture(reader: &mut Reader<'_>, thread: &Running) -> Checked<Thread> {
    let stacks = thread.stacks.lock();
    let typed = if let ThreadFrames::Model(frames) = &stacks.frames { Some(&frames.stack) } else { None };
    reader.stack = typed.filter(|stack| stack.object_usage().0 > 0).cloned();
    let (depth, mut natives) = (stacks.activations().count(), stacks.native.frames().len());
    let (mut frames, mut runs_program, mut hidden_slots, mut hidden_bytes) = (Vec::new(), false, 0, 0);
    for (above, activation) in stacks.activations().enumerate() {
        let (method, below) = (activation.method, depth - 1 - above);
        let is_native = method.code().is_none();
        natives -= usize::from(is_native);
        runs_program |= in_program(method.class());
        if method.class().is(SHOW) {
            hidden_slots = descriptor::argument_slots(method.descriptor());
            hidden_bytes = NativeStack::<MethodRef>::FRAME_BYTES;
        } else if above < NEWEST || below < OLDEST {
            let mut frame = outline(activation, below);
            if is_native {
                let mut roots: Vec<_> = stacks.native.roots_of(natives).filter(|root| !root.is_null()).collect();
                let mut seen = foldhash::HashSet::default();
                roots.retain(|&root| seen.insert(root));
                frame.roots = roots.iter().map(|&r| reader.target(r).map(Value::Reference)).collect::<Checked<_>>()?;
            } else if let Some(mut slots) = typed.and_then(|stack| stack.frame(below - natives)) {
                slots.operands = &slots.operands[..slots.operands.len().saturating_sub(hidden_slots)];
                fill(reader, &mut frame, slots, activation.pc)?;
                let objects = typed.into_iter().flat_map(|stack| stack.objects_of(below - natives));
                frame.objects = objects.map(|object| reader.frame_object(object)).collect::<Checked<_>>()?;
            }
            hidden_slots = 0;
            frames.push(frame);
        }
    }
    reader.stack = None;
    let ((used, limit), native_limit) = (stacks.frames().usage(), stacks.native.limit());
    Ok(Thread {
        name: thread.name.clone(),
        runs_program,
        frames,
        stack: Gauge { used: used - if native_limit.is_none() { hidden_bytes } else { 0 }, limit: Some(limit) },
        native_stack: Gauge { used: stacks.native.bytes() - hidden_bytes, limit: native_limit },
    })
}

fn outline(Activation { method, pc }: Activation, below: usize) -> Frame {
    let file = method.declared.class();
    let pc = method.code().and(method.declared.code()).map(|code| Pc {
        offset: pc,
        instruction: file.instruction_text(code.bytecode, pc.into()),
        source: file.source_file().map(|name| name.to_string()).zip(code.line_at(pc.into())),
    });
    Frame {
        below,
        class: method.class().source_name(),
        method: method.name().to_string(),
        in_program: in_program(method.class()) && !method.is_hidden(),
        pc,
        locals: Vec::new(),
        operands: Vec::new(),
        objects: Vec::new(),
        roots: Vec::new(),
    }
}

fn fill(reader: &mut Reader<'_>, frame: &mut Frame, slots: areas::Frame<'_, MethodRef>, pc: u16) -> Checked<()> {
    let Some(code) = slots.method.declared.code() else { return Ok(()) };
    let has_names = code.local_variables().next().is_some();
    for (&slot, number) in slots.locals.iter().zip(0..) {
        let declared = code.local_variable_at(number, pc.into());
        let name = match declared {
            Some(variable) => variable.name.to_string(),
            None if has_names => continue,
            None => format!("local{number}"),
        };
        let Some(value) = value(reader, slot, declared.and_then(|variable| descriptor::kind(variable.descriptor)))?
        else {
            continue;
        };
        if let (Slot::Reference(object), true) = (slot, frame.in_program) {
            reader.name(object, &name);
        }
        let declared = declared.map(|variable| descriptor::source_name(variable.descriptor));
        frame.locals.push(Variable { name, declared, value });
    }
    let operands = slots.operands.iter().filter_map(|&slot| value(reader, slot, None).transpose());
    frame.operands = operands.collect::<Checked<_>>()?;
    Ok(())
}

/// A slot's own type decides. The declared one only tells a `boolean` or a `char` from an `int`.
fn value(reader: &Reader<'_>, slot: Slot, declared: Option<Kind>) -> Checked<Option<Value>> {
    if let Slot::ReturnAddress(offset) = slot {
        return Ok(Some(Value::ReturnAddress(offset)));
    }
    let mut kinds = declared.into_iter().chain(Kind::ALL.map(Kind::computational));
    kinds.find_map(|kind| Some(reader.value(kind, slot.bits(kind)?))).transpose()
}
