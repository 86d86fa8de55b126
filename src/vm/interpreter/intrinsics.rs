//! The easy cases of the library's hottest methods, for the fast machine. The model always makes the call, so
//! comparing the machines checks these against the methods themselves.

use super::arithmetic::{Bits, widen};
use super::fast::Registers;
use super::{Exit, Intrinsic, IntrinsicCall, Machine, Next, Step, semantics};
use crate::Kind;
use crate::memory::Ref;
use crate::vm::meta::Op;

/// Any exit means that nothing was done, and that the method has to be called after all.
#[inline(always)]
pub fn perform<const COMPACT: bool>(
    m: &mut Registers<'_, '_, COMPACT>,
    op: &Op,
    intrinsic: Intrinsic,
    call: &IntrinsicCall,
) -> Step<Next> {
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
        Intrinsic::Minimum | Intrinsic::Maximum => {
            let (x, y) = two_ints(m, op)?;
            m.produce(op, Kind::Int, if intrinsic == Intrinsic::Minimum { x.min(y) } else { x.max(y) }.to_slot())
        }
        Intrinsic::CheckIndex => match two_ints(m, op)? {
            (index, length) if (0..length).contains(&index) => m.produce(op, Kind::Int, index.to_slot()),
            _ => Err(Exit::Call),
        },
        Intrinsic::RequireNonNull => m.object(op.b).and_then(|object| m.produce(op, Kind::Reference, object.0.into())),
        Intrinsic::StringLength => {
            let (bytes, coder) = string(m, op, call)?;
            let length = m.length(bytes)? >> (coder & 1);
            m.produce(op, Kind::Int, length.into())
        }
        Intrinsic::StringCharAt => {
            let ((bytes, coder), index) = (string(m, op, call)?, m.get(op.b + 1, Kind::Int)? as u32);
            if coder != 0 || index >= m.length(bytes)? {
                return Err(Exit::Call);
            }
            let latin1 = m.load(bytes, m.format().element_offset(Kind::Byte, index), Kind::Byte)?;
            m.produce(op, Kind::Int, latin1)
        }
        Intrinsic::BytesEqual => bytes_equal(m, op).and_then(|equal| m.produce(op, Kind::Int, equal.into())),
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

#[inline(always)]
fn two_ints(m: &mut impl Machine, op: &Op) -> Step<(i32, i32)> {
    Ok((i32::from_slot(m.get(op.b, Kind::Int)?), i32::from_slot(m.get(op.b + 1, Kind::Int)?)))
}

/// The bytes of the receiver, and 1 if they are UTF-16 or 0 if Latin-1.
#[inline(always)]
fn string(m: &mut impl Machine, op: &Op, call: &IntrinsicCall) -> Step<(Ref, u64)> {
    let string = m.object(op.b)?;
    // One that `Unsafe` has allocated has no bytes.
    let bytes = Ref(m.load(string, call.value as usize, Kind::Reference)? as u32);
    if bytes.is_null() { Err(Exit::Call) } else { Ok((bytes, m.load(string, call.coder as usize, Kind::Byte)?)) }
}

#[inline(always)]
fn bytes_equal(m: &mut impl Machine, op: &Op) -> Step<u32> {
    let (a, b) = (m.object(op.b)?, m.object(op.b + 1)?);
    let length = m.length(a)?;
    if length != m.length(b)? {
        return Ok(0);
    }
    let mut index = 0;
    while index < length {
        // Elements start at a multiple of 4.
        let offset = m.format().element_offset(Kind::Byte, index);
        let whole = index + 4 <= length;
        let mut differs = |kind| Ok(m.load(a, offset, kind)? != m.load(b, offset, kind)?);
        if if whole { differs(Kind::Int)? } else { differs(Kind::Byte)? } {
            return Ok(0);
        }
        index += if whole { 4 } else { 1 };
    }
    Ok(1)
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
