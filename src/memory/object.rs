//! References, and the description of the objects they point at.

use std::fmt;

use crate::Kind;

/// A reference. Its bits mean something only to the heap that made it, and only until the next collection.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Ref(pub u32);

impl Ref {
    /// The reference to no object.
    pub const NULL: Ref = Ref(0);

    /// Whether it refers to no object.
    #[inline]
    pub const fn is_null(self) -> bool {
        self.0 == 0
    }
}

impl fmt::Debug for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_null() { f.write_str("null") } else { write!(f, "@{:x}", self.0) }
    }
}

/// The class pointer in an object's header: the number of a [`Shape`] that the heap was told of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ShapeId(pub u32);

impl ShapeId {
    /// Ids are at least 1 and below this, so that they fit a compact header.
    pub const LIMIT: u32 = 1 << 22;
}

/// All that a heap knows of a class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A header and fields.
    Instance {
        /// In bytes, with header and padding.
        size: u32,
        /// Every field, inherited ones too, by rising offset.
        fields: Vec<Field>,
        /// Which field, if any, does not keep its target alive.
        referent: Option<Referent>,
    },
    /// A header, a length and elements of one kind.
    Array(Kind),
}

/// A field's place and type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// From the start of the object.
    pub offset: u32,
    /// What it holds.
    pub kind: Kind,
}

/// The field of a `java.lang.ref.Reference` that is not traced. It is among the shape's fields too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Referent {
    /// The field's offset.
    pub offset: u32,
    /// When it lets go.
    pub strength: Strength,
}

/// What a collector does with a referent that is not strongly reachable, in the order it decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    /// Kept, unless the collection is a [`Scope::LastResort`](super::Scope::LastResort); then cleared.
    Soft,
    /// Cleared.
    Weak,
    /// Kept alive for its finalizer.
    Final {
        /// A reference field that the collector sets to the reference object itself. While it is not null,
        /// the referent is an ordinary field.
        next: u32,
    },
    /// Cleared, once no finalizer can reach it either.
    Phantom,
}
