//! The easy cases of the library's hottest natives, for the fast machine. The model always makes the call, so
//! comparing the machines checks these against the natives.

use super::arithmetic::{Bits, widen};
use super::fast::Registers;
use super::{Exit, Intrinsic, Machine, Next, Step, semantics};
use crate::Kind;
use crate::memory::Ref;
use crate::vm::meta::Op;

/// Any exit means that nothing was done, and that the method has to be called after all.
#[inline(always)]
pub fn perform<const COMPACT: bool>(m: &mut Registers<'_, '_, COMPACT>, op: &Op, intrinsic: Intrinsic) -> Step<Next> {
    match intrinsic {
        Intrinsic::SquareRoot => {
            let x = f64::from_slot(m.get(op.b, Kind::Double)?);
            m.produce(op, Kind::Double, x.sqrt().to_slot())
        }
        Intrinsic::GetClass => {
            let object = m.object(op.b)?;
            let mirror = m.class_of(object)?.mirror.get();
            m.produce(op, Kind::Reference, mirror.0.into())
        }
        Intrinsic::IdentityHash => {
            let object = m.object(op.b)?;
            match m.mark(object)?.hash(m.release()) {
                0 => Err(Exit::Call),
                hash => m.produce(op, Kind::Int, hash.into()),
            }
        }
        Intrinsic::CurrentThread => m.produce(op, Kind::Reference, m.current_thread().0.into()),
        Intrinsic::ArrayCopy => array_copy(m, op),
        Intrinsic::UnsafeGet(kind) if m.reference(op.b + 1)?.is_null() => {
            let (_, address) = (m.object(op.b)?, m.get(op.b + 2, Kind::Long)?);
            let bits = m.load_direct(address, kind).ok_or(Exit::Call)?;
            m.produce(op, kind, widen(kind, bits))
        }
        Intrinsic::UnsafeGet(kind) => {
            let (object, offset) = unsafe_place(m, op, kind)?;
            semantics::read(m, op, object, offset, kind, true)
        }
        Intrinsic::UnsafePut { kind, volatile } => {
            let ((object, offset), bits) = (unsafe_place(m, op, kind)?, m.get(op.b + 4, kind)?);
            semantics::store(m, object, offset, kind, bits, volatile)
        }
        Intrinsic::UnsafeCompareAndSet(kind) => {
            let (object, offset) = unsafe_place(m, op, kind)?;
            let (current, new) = (m.get(op.b + 4, kind)?, m.get(op.b + 4 + kind.slots(), kind)?);
            let done = m.compare_and_set(object, offset, kind, current, new);
            m.produce(op, Kind::Int, done.into())
        }
    }
}

/// The object and offset of an aligned access to the heap through `Unsafe`, whose caller answers for the bounds.
#[inline(always)]
fn unsafe_place(m: &mut impl Machine, op: &Op, kind: Kind) -> Step<(Ref, usize)> {
    m.object(op.b)?;
    let (object, offset) = (m.object(op.b + 1)?, m.get(op.b + 2, Kind::Long)? as usize);
    if offset % m.format().size_of(kind) as usize == 0 { Ok((object, offset)) } else { Err(Exit::Call) }
}

#[inline(always)]
fn array_copy<const COMPACT: bool>(m: &mut Registers<'_, '_, COMPACT>, op: &Op) -> Step<Next> {
    let (from, to) = (m.object(op.b)?, m.object(op.b + 2)?);
    let class = m.class_of(from)?;
    let kind = class.element.filter(|_| m.class_of(to) == Ok(class)).ok_or(Exit::Call)?;
    // A negative int is a large number here, and so is out of bounds.
    let (start, place, count) = (m.get(op.b + 1, Kind::Int)?, m.get(op.b + 3, Kind::Int)?, m.get(op.b + 4, Kind::Int)?);
    if start + count > m.length(from)?.into() || place + count > m.length(to)?.into() {
        return Err(Exit::Call);
    }
    m.copy_elements((from, start as u32), (to, place as u32), count as u32, kind);
    Ok(Next::Following)
}
