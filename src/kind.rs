//! The types that a field or an array element can have.

use std::fmt;

/// A primitive type, or any reference type (JVMS §2.3, §2.4).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Kind {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Float,
    Long,
    Double,
    Reference,
}

impl Kind {
    /// Every kind, in the order of declaration.
    pub const ALL: [Kind; 9] = {
        use Kind::*;
        [Boolean, Byte, Char, Short, Int, Float, Long, Double, Reference]
    };

    /// The kind of the field descriptor that starts with `first`. `V` has none.
    #[inline]
    pub const fn from_descriptor(first: u8) -> Option<Kind> {
        Some(match first {
            b'Z' => Kind::Boolean,
            b'B' => Kind::Byte,
            b'C' => Kind::Char,
            b'S' => Kind::Short,
            b'I' => Kind::Int,
            b'F' => Kind::Float,
            b'J' => Kind::Long,
            b'D' => Kind::Double,
            b'L' | b'[' => Kind::Reference,
            _ => return None,
        })
    }

    /// The letter in a descriptor.
    pub const fn descriptor(self) -> u8 {
        b"ZBCSIFJDL"[self as usize]
    }

    /// The name in Java source, or `reference`.
    pub const fn name(self) -> &'static str {
        ["boolean", "byte", "char", "short", "int", "float", "long", "double", "reference"][self as usize]
    }

    /// How many local variables, or units of operand stack, a value takes (JVMS §2.6.1).
    #[inline]
    pub const fn slots(self) -> u16 {
        if matches!(self, Kind::Long | Kind::Double) { 2 } else { 1 }
    }

    /// The type of such a value in a frame, where the small integers are ints (JVMS §2.11.1).
    #[inline]
    pub const fn computational(self) -> Kind {
        match self {
            Kind::Boolean | Kind::Byte | Kind::Char | Kind::Short => Kind::Int,
            other => other,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
