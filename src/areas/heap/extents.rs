//! The heap as a picture: what lies at each address.

use std::fmt;
use std::ops::Range;

use super::{Allocator, Handle, Heap, TlabId};
use crate::Checked;
use crate::areas::picture;
use crate::memory::{Ref, ShapeId};

/// A stretch of addresses with one use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The addresses.
    pub range: Range<usize>,
    /// The use.
    pub kind: ExtentKind,
}

/// What an [`Extent`] is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExtentKind {
    /// An object, live or not.
    Object {
        /// The reference to it.
        object: Ref,
        /// Its class.
        shape: ShapeId,
    },
    /// The unused part of this thread's TLAB.
    Tlab(TlabId),
    /// What was left of a retired TLAB below the bump pointer. It is lost until the next collection.
    Filler,
    /// A block of the free list, or all that is above the last object.
    Free,
}

impl Heap {
    /// The whole address space, by rising address.
    pub fn extents(&self) -> Checked<Vec<Extent>> {
        let mut extents = Vec::new();
        for (object, address) in self.objects() {
            let found = self.object_at(address)?;
            let kind = ExtentKind::Object { object, shape: found.shape };
            extents.push(Extent { range: address..address + self.size(found), kind });
        }
        let hole = if self.config.allocator == Allocator::Bump { ExtentKind::Filler } else { ExtentKind::Free };
        let holes = self.space.holes().map(|range| (range, hole));
        let tlabs = self.tlabs.iter().map(|(&thread, tlab)| (tlab.unused.clone(), ExtentKind::Tlab(thread)));
        let rest = holes.chain(tlabs).chain([(self.space.top()..self.space.bounds().end, ExtentKind::Free)]);
        extents.extend(rest.filter(|(range, _)| !range.is_empty()).map(|(range, kind)| Extent { range, kind }));
        extents.sort_by_key(|extent| extent.range.start);
        Ok(extents)
    }

    /// Every object, live or not, with its address, by rising address.
    pub fn objects(&self) -> Vec<(Ref, usize)> {
        self.pointers.objects()
    }

    /// Each thread's TLAB: all its addresses, and the first that is unused.
    pub fn tlabs(&self) -> impl Iterator<Item = (TlabId, Range<usize>, usize)> {
        self.tlabs.iter().map(|(&thread, tlab)| (thread, tlab.start..tlab.unused.end, tlab.unused.start))
    }

    /// The handles in use, by rising reference. With direct references there are none.
    pub fn handles(&self) -> impl Iterator<Item = (Ref, Handle)> {
        self.pointers.handles()
    }

    /// The address from which on all is free: the bump pointer.
    pub fn top(&self) -> usize {
        self.space.top()
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} ", self.range)?;
        match self.kind {
            ExtentKind::Object { object, shape } => write!(f, "object {object:?} of class {}", shape.0),
            ExtentKind::Tlab(thread) => write!(f, "unused in TLAB {}", thread.0),
            ExtentKind::Filler => f.write_str("filler"),
            ExtentKind::Free => f.write_str("free"),
        }
    }
}

impl fmt::Display for Heap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "heap: {} of {} bytes", self.space.used(), self.config.max)?;
        match self.extents() {
            Ok(extents) => picture::lines(f, extents, |f, extent| extent.fmt(f)),
            Err(violation) => write!(f, "\n  {violation}"),
        }
    }
}
