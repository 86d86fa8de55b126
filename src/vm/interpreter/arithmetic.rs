//! The meaning of the instructions that only compute (JVMS §2.11.3, §2.11.4).
//!
//! Values are raw bits, zero-extended. Every parameter but the values is a constant once these are inlined.

use crate::Kind;
use crate::classfile::{BinaryOp, Condition};

/// A value that a slot can hold.
pub trait Bits: Copy {
    fn from_slot(bits: u64) -> Self;
    fn to_slot(self) -> u64;
}

macro_rules! bits {
    ($($type:ty: $from:expr, $to:expr;)*) => {$(
        impl Bits for $type {
            #[inline(always)]
            fn from_slot(bits: u64) -> Self {
                $from(bits)
            }

            #[inline(always)]
            fn to_slot(self) -> u64 {
                $to(self)
            }
        }
    )*};
}

bits! {
    i32: |bits| bits as i32, |value| value as u32 as u64;
    i64: |bits| bits as i64, |value| value as u64;
    f32: |bits| f32::from_bits(bits as u32), |value: f32| value.to_bits() as u64;
    f64: f64::from_bits, f64::to_bits;
}

macro_rules! integer {
    ($signed:ty, $unsigned:ty, $operator:expr, $x:expr, $y:expr) => {{
        let (x, y) = (<$signed>::from_slot($x), <$signed>::from_slot($y));
        match $operator {
            BinaryOp::Div | BinaryOp::Rem if y == 0 => return None,
            BinaryOp::Add => x.wrapping_add(y),
            BinaryOp::Sub => x.wrapping_sub(y),
            BinaryOp::Mul => x.wrapping_mul(y),
            BinaryOp::Div => x.wrapping_div(y),
            BinaryOp::Rem => x.wrapping_rem(y),
            BinaryOp::And => x & y,
            BinaryOp::Or => x | y,
            BinaryOp::Xor => x ^ y,
            BinaryOp::Shl => x.wrapping_shl(y as u32),
            BinaryOp::Shr => x.wrapping_shr(y as u32),
            BinaryOp::Ushr => (x as $unsigned).wrapping_shr(y as u32) as $signed,
        }
        .to_slot()
    }};
}

macro_rules! floating {
    ($float:ty, $operator:expr, $x:expr, $y:expr) => {{
        let (x, y) = (<$float>::from_slot($x), <$float>::from_slot($y));
        match $operator {
            BinaryOp::Add => x + y,
            BinaryOp::Sub => x - y,
            BinaryOp::Mul => x * y,
            BinaryOp::Div => x / y,
            _ => x % y,
        }
        .to_slot()
    }};
}

/// `None` is an integer division by zero.
#[inline(always)]
pub fn binary(operator: BinaryOp, kind: Kind, x: u64, y: u64) -> Option<u64> {
    Some(match kind {
        Kind::Long => integer!(i64, u64, operator, x, y),
        Kind::Float => floating!(f32, operator, x, y),
        Kind::Double => floating!(f64, operator, x, y),
        _ => integer!(i32, u32, operator, x, y),
    })
}

/// The type of the right operand: a shift distance is always an int.
#[inline(always)]
pub const fn right_kind(operator: BinaryOp, kind: Kind) -> Kind {
    if matches!(operator, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr) { Kind::Int } else { kind }
}

#[inline(always)]
pub fn negate(kind: Kind, x: u64) -> u64 {
    match kind {
        Kind::Long => i64::from_slot(x).wrapping_neg().to_slot(),
        Kind::Float => (-f32::from_slot(x)).to_slot(),
        Kind::Double => (-f64::from_slot(x)).to_slot(),
        _ => i32::from_slot(x).wrapping_neg().to_slot(),
    }
}

/// Rust's casts round, saturate and send NaN to zero as Java's do.
#[inline(always)]
pub fn convert(from: Kind, to: Kind, x: u64) -> u64 {
    macro_rules! cast {
        ($type:ty) => {{
            let x = <$type>::from_slot(x);
            match to {
                Kind::Long => (x as i64).to_slot(),
                Kind::Float => (x as f32).to_slot(),
                Kind::Double => (x as f64).to_slot(),
                _ => narrow(to, (x as i32).to_slot()),
            }
        }};
    }
    match from {
        Kind::Long => cast!(i64),
        Kind::Float => cast!(f32),
        Kind::Double => cast!(f64),
        _ => cast!(i32),
    }
}

/// The int that a value becomes when it passes through a field, an element or a result of this kind.
#[inline(always)]
pub fn narrow(kind: Kind, x: u64) -> u64 {
    match kind {
        Kind::Boolean => x & 1,
        Kind::Char => u64::from(x as u16),
        _ => widen(kind, x),
    }
}

/// What a slot holds after a load of these bits from memory.
#[inline(always)]
pub fn widen(kind: Kind, x: u64) -> u64 {
    match kind {
        Kind::Byte => i32::from(x as i8).to_slot(),
        Kind::Short => i32::from(x as i16).to_slot(),
        _ => x,
    }
}

/// `lcmp`, `fcmp<op>` and `dcmp<op>`. With a NaN, the answer is 1 if `nan_greater`, else -1.
#[inline(always)]
pub fn compare(kind: Kind, nan_greater: bool, x: u64, y: u64) -> i32 {
    let holds = |condition| i32::from(holds(condition, kind, nan_greater, x, y));
    holds(Condition::Gt) - holds(Condition::Lt)
}

/// Whether `compare(x, y)` stands to zero as `condition` says.
#[inline(always)]
#[allow(clippy::neg_cmp_op_on_partial_ord, reason = "the negations are how a NaN gets its answer")]
pub fn holds(condition: Condition, kind: Kind, nan_greater: bool, x: u64, y: u64) -> bool {
    macro_rules! test {
        ($type:ty) => {{
            let (x, y) = (<$type>::from_slot(x), <$type>::from_slot(y));
            match (condition, nan_greater) {
                (Condition::Eq, _) => x == y,
                (Condition::Ne, _) => x != y,
                (Condition::Lt, true) => x < y,
                (Condition::Le, true) => x <= y,
                (Condition::Gt, true) => !(x <= y),
                (Condition::Ge, true) => !(x < y),
                (Condition::Lt, false) => !(x >= y),
                (Condition::Le, false) => !(x > y),
                (Condition::Gt, false) => x > y,
                (Condition::Ge, false) => x >= y,
            }
        }};
    }
    match kind {
        Kind::Long => test!(i64),
        Kind::Float => test!(f32),
        Kind::Double => test!(f64),
        _ => test!(i32),
    }
}

/// The bits that memory gets when a slot is stored as this kind.
#[inline(always)]
pub fn truncate(kind: Kind, x: u64) -> u64 {
    match kind {
        Kind::Boolean => x & 1,
        Kind::Byte => u64::from(x as u8),
        Kind::Char | Kind::Short => u64::from(x as u16),
        _ => x,
    }
}
