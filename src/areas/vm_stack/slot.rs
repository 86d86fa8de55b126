//! One unit of a frame, with its type.

use std::fmt;

use crate::Kind;
use crate::memory::Ref;

/// A local variable, or one unit of an operand stack (JVMS §2.6.1, §2.6.2).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Slot {
    /// Never written, popped, spoilt, or a reference that a collection was not told of.
    #[default]
    Unset,
    /// An `int`, or a `boolean`, `byte`, `char` or `short`.
    Int(i32),
    /// A `float`.
    Float(f32),
    /// A `long`. The next slot is its [`Slot::SecondHalf`].
    Long(i64),
    /// A `double`. The next slot is its [`Slot::SecondHalf`].
    Double(f64),
    /// A reference, or null.
    Reference(Ref),
    /// The offset of the instruction after a `jsr`.
    ReturnAddress(u32),
    /// The rest of the `long` or `double` before it.
    SecondHalf,
}

impl Slot {
    /// The value of `kind` with these bits.
    #[inline(always)]
    pub const fn from_bits(kind: Kind, bits: u64) -> Slot {
        match kind {
            Kind::Boolean | Kind::Byte | Kind::Char | Kind::Short | Kind::Int => Slot::Int(bits as i32),
            Kind::Float => Slot::Float(f32::from_bits(bits as u32)),
            Kind::Long => Slot::Long(bits as i64),
            Kind::Double => Slot::Double(f64::from_bits(bits)),
            Kind::Reference => Slot::Reference(Ref(bits as u32)),
        }
    }

    /// Its bits, zero-extended, if it holds a value of `kind`.
    #[inline(always)]
    pub const fn bits(self, kind: Kind) -> Option<u64> {
        match (self, kind.computational()) {
            (Slot::Int(value), Kind::Int) => Some(value as u32 as u64),
            (Slot::Float(value), Kind::Float) => Some(value.to_bits() as u64),
            (Slot::Long(value), Kind::Long) => Some(value as u64),
            (Slot::Double(value), Kind::Double) => Some(value.to_bits()),
            (Slot::Reference(value), Kind::Reference) => Some(value.0 as u64),
            _ => None,
        }
    }

    /// Whether it is the first half of a `long` or a `double`.
    #[inline(always)]
    pub const fn is_wide(self) -> bool {
        matches!(self, Slot::Long(_) | Slot::Double(_))
    }

    #[inline(always)]
    pub(super) const fn is_second_half(self) -> bool {
        matches!(self, Slot::SecondHalf)
    }

    #[inline(always)]
    pub(super) const fn is_value(self) -> bool {
        !matches!(self, Slot::Unset | Slot::SecondHalf)
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Slot::Unset => f.write_str("unset"),
            Slot::Int(value) => write!(f, "int {value}"),
            Slot::Float(value) => write!(f, "float {value:?}"),
            Slot::Long(value) => write!(f, "long {value}"),
            Slot::Double(value) => write!(f, "double {value:?}"),
            Slot::Reference(value) => write!(f, "{value:?}"),
            Slot::ReturnAddress(offset) => write!(f, "return address {offset}"),
            Slot::SecondHalf => f.write_str("second half"),
        }
    }
}
