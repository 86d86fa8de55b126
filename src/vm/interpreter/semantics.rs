//! The meaning of each operation (JVMS §6.5), written once for both machines.
//!
//! [`Operation`](super::Operation) says which slot is which. Types and operators are constants once inlined.

use std::sync::atomic::{Ordering, fence};

use super::arithmetic::{self, Bits};
use super::{Exit, HandleFields, Held, Machine, Next, Shuffle, Step};
use crate::Kind;
use crate::classfile::{BinaryOp, Condition};
use crate::layout::LockState;
use crate::memory::Ref;
use crate::vm::meta::{
    CallSite, ClassRef, ExpectedCall, InterfaceCall, MethodId, MethodRef, Op, Place, Selector, Slot,
};

/// An operation's last input: a slot, or the operation's own word.
#[inline(always)]
fn input(m: &mut impl Machine, op: &Op, slot: Slot, kind: Kind, constant: bool) -> Step<u64> {
    if constant { Ok(op.word()) } else { m.get(slot, kind.computational()) }
}

#[inline(always)]
pub fn copy(m: &mut impl Machine, op: &Op, kind: Kind) -> Step<Next> {
    m.copy(op.a, op.b, kind).map(|()| Next::Following)
}

#[inline(always)]
pub fn copy_two(m: &mut impl Machine, op: &Op) -> Step<Next> {
    let (to, from) = (op.c, op.d);
    m.copy_any(op.a, op.b)?;
    m.copy_any(to, from).map(|()| Next::Following)
}

#[inline(always)]
pub fn shuffle(m: &mut impl Machine, op: &Op, shuffle: Shuffle) -> Step<Next> {
    let top = op.b;
    match shuffle {
        Shuffle::Swap => m.swap_any(top - 1, top - 2)?,
        Shuffle::Dup { count, under } => {
            let (count, under) = (Slot::from(count), Slot::from(under));
            let moved = if under == 0 { count } else { count + under };
            for down in 1..=moved {
                m.copy_any(top + count - down, top - down)?;
            }
            if under > 0 {
                for up in 0..count {
                    m.copy_any(top - moved + up, top + up)?;
                }
            }
        }
    }
    Ok(Next::Following)
}

#[inline(always)]
pub fn binary(m: &mut impl Machine, op: &Op, operator: BinaryOp, kind: Kind, constant: bool) -> Step<Next> {
    let x = m.get(op.b, kind)?;
    let y = input(m, op, op.c, arithmetic::right_kind(operator, kind), constant)?;
    m.produce(op, kind, arithmetic::binary(operator, kind, x, y).ok_or(Exit::DivideByZero)?)
}

#[inline(always)]
pub fn negate(m: &mut impl Machine, op: &Op, kind: Kind) -> Step<Next> {
    let x = m.get(op.b, kind)?;
    m.produce(op, kind, arithmetic::negate(kind, x))
}

#[inline(always)]
pub fn convert(m: &mut impl Machine, op: &Op, from: Kind, to: Kind) -> Step<Next> {
    let x = m.get(op.b, from)?;
    m.produce(op, to, arithmetic::convert(from, to, x))
}

#[inline(always)]
pub fn compare(m: &mut impl Machine, op: &Op, kind: Kind, nan_greater: bool) -> Step<Next> {
    let (x, y) = (m.get(op.b, kind)?, m.get(op.c, kind)?);
    m.produce(op, Kind::Int, arithmetic::compare(kind, nan_greater, x, y).to_slot())
}

/// Every jump is a safepoint, so that no loop can keep a collection waiting.
#[inline(always)]
pub fn jump(m: &mut impl Machine, bytes: i32) -> Step<Next> {
    if m.must_poll() { Err(Exit::Poll) } else { Ok(Next::Jump(bytes)) }
}

#[inline(always)]
pub fn branch(
    m: &mut impl Machine,
    op: &Op,
    (condition, kind, nan_greater): (Condition, Kind, bool),
    constant: bool,
) -> Step<Next> {
    let (x, y) = (m.get(op.a, kind)?, input(m, op, op.b, kind, constant)?);
    if arithmetic::holds(condition, kind, nan_greater, x, y) { jump(m, op.branch()) } else { Ok(Next::Following) }
}

/// Takes case number `case` of the current switch; the default is number 0.
#[inline(always)]
fn take_case(m: &mut impl Machine, case: usize) -> Step<Next> {
    let distance = case + 1;
    jump(m, distance as i32 * Op::SIZE + m.ahead(distance).branch())
}

#[inline(always)]
pub fn table_switch(m: &mut impl Machine, op: &Op) -> Step<Next> {
    let (low, count) = (op.word() as u32, (op.word() >> 32) as u32);
    let index = (m.get(op.a, Kind::Int)? as u32).wrapping_sub(low);
    take_case(m, if index < count { index as usize + 1 } else { 0 })
}

#[inline(always)]
pub fn lookup_switch(m: &mut impl Machine, op: &Op) -> Step<Next> {
    let key = m.get(op.a, Kind::Int)? as i32;
    let (mut low, mut high) = (1, op.word() as usize + 1);
    while low < high {
        let middle = (low + high) / 2;
        match (m.ahead(middle + 1).word() as i32).cmp(&key) {
            std::cmp::Ordering::Equal => return take_case(m, middle),
            std::cmp::Ordering::Less => low = middle + 1,
            std::cmp::Ordering::Greater => high = middle,
        }
    }
    take_case(m, 0)
}

#[inline(always)]
pub fn array_length(m: &mut impl Machine, op: &Op) -> Step<Next> {
    let array = m.object(op.b)?;
    let length = m.length(array)?;
    m.produce(op, Kind::Int, length.into())
}

/// The array in `b`, and the offset of its element `c`.
#[inline(always)]
fn element(m: &mut impl Machine, op: &Op, kind: Kind) -> Step<(Ref, usize)> {
    let (array, index) = (m.object(op.b)?, m.get(op.c, Kind::Int)? as u32);
    if index >= m.length(array)? {
        return Err(Exit::OutOfBounds);
    }
    Ok((array, m.format().element_offset(kind, index)))
}

#[inline(always)]
pub fn array_load(m: &mut impl Machine, op: &Op, kind: Kind) -> Step<Next> {
    let (array, offset) = element(m, op, kind)?;
    read(m, op, array, offset, kind, false)
}

#[inline(always)]
pub fn array_store(m: &mut impl Machine, op: &Op, kind: Kind) -> Step<Next> {
    let (array, offset) = element(m, op, kind)?;
    if kind == Kind::Byte && m.class_of(array)?.element == Some(Kind::Boolean) {
        return write(m, op, array, offset, Kind::Boolean, false);
    }
    if kind == Kind::Reference {
        let value = m.reference(op.a)?;
        let component = m.class_of(array)?.component.ok_or(Exit::ArrayStore)?;
        if !value.is_null() && !component.is_object() && !is_instance(m, value, component)? {
            return Err(Exit::ArrayStore);
        }
    }
    write(m, op, array, offset, kind, false)
}

#[inline(always)]
pub fn read(m: &mut impl Machine, op: &Op, object: Ref, offset: usize, kind: Kind, volatile: bool) -> Step<Next> {
    let bits = m.load(object, offset, kind)?;
    if volatile {
        fence(Ordering::Acquire);
    }
    m.produce(op, kind, arithmetic::widen(kind, bits))
}

#[inline(always)]
fn write(m: &mut impl Machine, op: &Op, object: Ref, offset: usize, kind: Kind, volatile: bool) -> Step<Next> {
    let bits = m.get(op.a, kind.computational())?;
    store(m, object, offset, kind, bits, volatile)
}

#[inline(always)]
pub fn store(m: &mut impl Machine, object: Ref, offset: usize, kind: Kind, bits: u64, volatile: bool) -> Step<Next> {
    if volatile {
        fence(Ordering::Release);
    }
    m.store(object, offset, kind, arithmetic::truncate(kind, bits))?;
    if volatile {
        fence(Ordering::SeqCst);
    }
    Ok(Next::Following)
}

#[inline(always)]
pub fn get_field(m: &mut impl Machine, op: &Op, kind: Kind, volatile: bool) -> Step<Next> {
    let object = m.object(op.b)?;
    read(m, op, object, op.word() as usize, kind, volatile)
}

#[inline(always)]
pub fn put_field(m: &mut impl Machine, op: &Op, kind: Kind, volatile: bool) -> Step<Next> {
    let object = m.object(op.b)?;
    write(m, op, object, op.word() as usize, kind, volatile)
}

#[inline(always)]
pub fn get_static(m: &mut impl Machine, op: &Op, place: &Place, kind: Kind, volatile: bool) -> Step<Next> {
    read(m, op, place.mirror.get(), place.offset as usize, kind, volatile)
}

#[inline(always)]
pub fn put_static(m: &mut impl Machine, op: &Op, place: &Place, kind: Kind, volatile: bool) -> Step<Next> {
    write(m, op, place.mirror.get(), place.offset as usize, kind, volatile)
}

#[inline(always)]
pub fn new_instance(m: &mut impl Machine, op: &Op, class: ClassRef) -> Step<Next> {
    let object = m.allocate(class, None)?;
    m.produce(op, Kind::Reference, object.0.into())
}

#[inline(always)]
pub fn new_array(m: &mut impl Machine, op: &Op, class: ClassRef) -> Step<Next> {
    let length = m.get(op.b, Kind::Int)? as u32;
    if length > crate::vm::meta::MAX_ARRAY_LENGTH {
        return Err(Exit::Allocate);
    }
    let array = m.allocate(class, Some(length))?;
    m.produce(op, Kind::Reference, array.0.into())
}

/// Whether an object that is not null may be cast to a class. Most often it is of that very class.
#[inline(always)]
fn is_instance(m: &mut impl Machine, object: Ref, class: ClassRef) -> Step<bool> {
    let shape = m.shape_of(object)?;
    Ok(shape == class.id || m.class(shape)?.is_subtype_of(class))
}

#[inline(always)]
pub fn check_cast(m: &mut impl Machine, op: &Op, class: ClassRef) -> Step<Next> {
    let object = m.reference(op.b)?;
    if object.is_null() || is_instance(m, object, class)? { Ok(Next::Following) } else { Err(Exit::ClassCast) }
}

#[inline(always)]
pub fn instance_of(m: &mut impl Machine, op: &Op, class: ClassRef) -> Step<Next> {
    let object = m.reference(op.b)?;
    let answer = !object.is_null() && is_instance(m, object, class)?;
    m.produce(op, Kind::Int, answer.into())
}

#[inline(always)]
fn receiver_class(m: &mut impl Machine, op: &Op) -> Step<ClassRef> {
    let receiver = m.object(op.b)?;
    m.class_of(receiver)
}

#[inline(always)]
pub fn invoke_direct(m: &mut impl Machine, op: &Op, method: MethodRef) -> Step<Next> {
    m.object(op.b)?;
    m.call(op, method)
}

/// Calls what the receiver's class has selected for `resolved` (JVMS §5.4.6).
#[inline(always)]
pub fn invoke_selected(m: &mut impl Machine, op: &Op, resolved: MethodRef, selector: Selector) -> Step<Next> {
    match receiver_class(m, op)?.selected(resolved, selector) {
        Some(method) => m.call(op, method),
        None => {
            m.set_callee(resolved);
            Err(Exit::Select)
        }
    }
}

/// A call that expects the class of its first receiver, as most calls only ever see one.
#[inline(always)]
pub fn invoke_expected(m: &mut impl Machine, op: &Op, call: &ExpectedCall, selector: Selector) -> Step<Next> {
    let receiver = m.object(op.b)?;
    if m.shape_of(receiver)? == call.shape {
        m.call(op, call.selected)
    } else {
        invoke_selected(m, op, call.resolved, selector)
    }
}

#[inline(always)]
pub fn invoke_inherited(m: &mut impl Machine, op: &Op, call: &InterfaceCall) -> Step<Next> {
    if !receiver_class(m, op)?.is_subtype_of(call.interface) {
        return Err(Exit::Incompatible);
    }
    invoke_selected(m, op, call.method, call.method.selector)
}

#[inline(always)]
pub fn init_object(m: &mut impl Machine, op: &Op) -> Step<Next> {
    if receiver_class(m, op)?.has_finalizer { Err(Exit::RegisterFinalizer) } else { Ok(Next::Following) }
}

#[inline(always)]
pub fn invoke_site(m: &mut impl Machine, op: &Op, site: &CallSite) -> Step<Next> {
    if site.has_receiver {
        m.object(op.b)?;
    }
    let appendix = m.load(site.appendix.mirror.get(), site.appendix.offset as usize, Kind::Reference)?;
    m.set(op.c, Kind::Reference, appendix)?;
    m.call(op, site.invoker)
}

#[inline(always)]
fn follow(m: &mut impl Machine, object: Ref, offset: u16) -> Step<Ref> {
    let target = Ref(m.load(object, offset.into(), Kind::Reference)? as u32);
    if target.is_null() { Err(Exit::NullPointer) } else { Ok(target) }
}

#[inline(always)]
fn target_of(m: &mut impl Machine, member_name: Ref, fields: HandleFields) -> Step<MethodRef> {
    let id = MethodId(m.load(member_name, fields.target.into(), Kind::Long)?);
    m.classes().method(id).ok_or(Exit::Incompatible)
}

#[inline(always)]
pub fn invoke_basic(m: &mut impl Machine, op: &Op, fields: HandleFields) -> Step<Next> {
    let handle = m.object(op.b)?;
    let form = follow(m, handle, fields.form)?;
    let entry = follow(m, form, fields.entry)?;
    let target = target_of(m, entry, fields)?;
    m.call(op, target)
}

#[inline(always)]
pub fn link_to(m: &mut impl Machine, op: &Op, fields: HandleFields, select: bool) -> Step<Next> {
    let member_name = m.object(op.c - 1)?;
    let target = target_of(m, member_name, fields)?;
    if select {
        invoke_selected(m, op, target, target.selector)
    } else if target.is_static() {
        m.call(op, target)
    } else {
        invoke_direct(m, op, target)
    }
}

#[inline(always)]
pub fn return_value(m: &mut impl Machine, op: &Op, kind: Kind, constant: bool) -> Step<Next> {
    let bits = input(m, op, op.b, kind, constant)?;
    m.finish(Some((kind.computational(), arithmetic::narrow(kind, bits))))
}

#[inline(always)]
pub fn monitor_enter(m: &mut impl Machine, object: Ref) -> Step<Next> {
    let (mark, depth) = (m.mark(object)?, m.depth() as u32);
    let again = mark.lock() != LockState::Unlocked;
    let entered = match again {
        true => m.locks().owns(object),
        false => m.replace_mark(object, mark, mark.with_lock(LockState::Locked))?,
    };
    if !entered {
        return Err(Exit::Lock);
    }
    m.locks().0.push(Held { object, depth, again });
    Ok(Next::Following)
}

/// Leaves the monitor that the thread entered last.
#[inline(always)]
fn leave(m: &mut impl Machine, held: Held) -> Step<Next> {
    if !held.again {
        let mark = m.mark(held.object)?;
        if !m.replace_mark(held.object, mark.with_lock(LockState::Locked), mark.with_lock(LockState::Unlocked))? {
            return Err(Exit::Unlock);
        }
    }
    m.locks().0.pop();
    Ok(Next::Following)
}

#[inline(always)]
pub fn monitor_exit(m: &mut impl Machine, op: &Op) -> Step<Next> {
    let (object, depth) = (m.object(op.b)?, m.depth());
    let last = m.locks().of_frame(depth).next().copied();
    leave(m, last.filter(|held| held.object == object).ok_or(Exit::Unlock)?)
}

#[inline(always)]
pub fn before_return(m: &mut impl Machine, synchronized: bool) -> Step<Next> {
    let depth = m.depth();
    let held = {
        let mut held = m.locks().of_frame(depth).copied();
        (held.next(), held.next())
    };
    match held {
        (None, _) if !synchronized => Ok(Next::Following),
        (Some(own), None) if synchronized => leave(m, own),
        _ => Err(Exit::Unlock),
    }
}
