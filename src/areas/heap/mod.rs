//! The model heap (`spec/heap.md`, `spec/object-creation.md`, `spec/layout.md`, `spec/references.md`).

mod access;
mod check;
mod collection;
mod creation;
mod extents;
mod marking;
mod outside;
mod pointers;
mod shapes;
mod shared;
mod space;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;

pub use extents::{Extent, ExtentKind};
pub(super) use outside::Outside;
pub use pointers::Handle;
use pointers::Pointers;
use shapes::Shapes;
pub use shared::{ModelMutator, SharedHeap};
use space::Space;

use super::FrameObject;
use crate::layout::Format;
use crate::memory::{Shape, ShapeId, Usage};

/// How space is found, and how it is won back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Allocator {
    /// Objects lie end to end below a pointer. A collection slides the live ones together: mark-compact.
    #[default]
    Bump,
    /// An object takes the smallest free block that it fits. Nothing moves: mark-sweep.
    FreeList,
}

/// What a reference is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum References {
    /// The object's address, in units of the alignment. A move rewrites every reference to it.
    #[default]
    Direct,
    /// The number of a [`Handle`]. A move rewrites only the handle.
    Handles,
}

/// The choices that a model heap is made with. Every combination works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeapConfig {
    /// Sizes and offsets.
    pub format: Format,
    /// The limit in bytes: `-Xmx`. It is lowered to what references of 32 bits can reach.
    pub max: usize,
    /// How space is found.
    pub allocator: Allocator,
    /// What a reference is.
    pub references: References,
    /// Whether each thread allocates from a buffer of its own: `-XX:+UseTLAB`.
    pub tlabs: bool,
}

impl Default for HeapConfig {
    fn default() -> Self {
        let (allocator, references) = Default::default();
        HeapConfig { format: Format::default(), max: 1 << 30, allocator, references, tlabs: true }
    }
}

impl HeapConfig {
    /// The eight combinations of allocator, references and TLABs.
    pub fn variants(format: Format, max: usize) -> impl Iterator<Item = HeapConfig> {
        [Allocator::Bump, Allocator::FreeList].into_iter().flat_map(move |allocator| {
            [References::Direct, References::Handles].into_iter().flat_map(move |references| {
                [true, false].map(|tlabs| HeapConfig { format, max, allocator, references, tlabs })
            })
        })
    }
}

/// A thread, as the heap knows it: the owner of a TLAB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TlabId(pub u32);

/// A thread-local allocation buffer. Its owner's objects lie from `start` up to the unused part.
#[derive(Clone, Debug, Default)]
struct Tlab {
    start: usize,
    unused: Range<usize>,
}

/// Objects and arrays as real bytes, with every access checked (JVMS §2.5.3).
///
/// Its operations are those of [`Mutator`](crate::memory::Mutator), which documents them. It has one generation,
/// so every collection is a full one. Threads share it through a [`SharedHeap`].
///
/// ```
/// use jvmem::areas::{Heap, HeapConfig};
/// use jvmem::memory::{Request, Shape};
/// use jvmem::{Kind, Rule};
///
/// let mut heap = Heap::new(HeapConfig::default());
/// let thread = heap.attach();
/// let ints = heap.define_shape(Shape::Array(Kind::Int)).unwrap();
/// let array = heap.try_allocate(thread, Request::array(ints, 3)).unwrap();
/// heap.store(array, 16, Kind::Int, 7)?;
/// assert_eq!(heap.bytes_of(array)?[12..20], [3, 0, 0, 0, 7, 0, 0, 0]); // The length, then element 0.
/// assert_eq!(heap.load(array, 28, Kind::Int).unwrap_err().rule(), Rule::HeapArrayBounds);
/// heap.check()?;
/// # Ok::<(), jvmem::Violation>(())
/// ```
#[derive(Clone, Debug)]
pub struct Heap {
    config: HeapConfig,
    space: Space,
    pointers: Pointers,
    shapes: Shapes,
    tlabs: BTreeMap<TlabId, Tlab>,
    threads_attached: u32,
    /// The bytes that may be in use before the next collection.
    threshold: usize,
    collections: u64,
    tlab_refills: u64,
}

/// The threshold is never below this, or below the limit if that is less.
const FIRST_THRESHOLD: usize = 8 << 20;

impl Heap {
    /// An empty heap. It takes memory from the host only as it fills.
    pub fn new(config: HeapConfig) -> Self {
        let alignment = config.format.alignment as usize;
        let max = (config.max / alignment).min(FrameObject::FIRST.0 as usize - 1) * alignment;
        Heap {
            config: HeapConfig { max, ..config },
            // No object has address 0, which is null.
            space: Space::new(config.allocator, alignment..alignment.saturating_add(max)),
            pointers: Pointers::new(config.references, alignment),
            shapes: Shapes::default(),
            tlabs: BTreeMap::new(),
            threads_attached: 0,
            threshold: FIRST_THRESHOLD.min(max),
            collections: 0,
            tlab_refills: 0,
        }
    }

    /// Adds a thread. It gets its TLAB when it first allocates.
    pub fn attach(&mut self) -> TlabId {
        self.threads_attached += 1;
        TlabId(self.threads_attached)
    }

    /// Gives up a thread's TLAB, as when the thread ends.
    pub fn retire_tlab(&mut self, thread: TlabId) {
        if let Some(tlab) = self.tlabs.remove(&thread) {
            self.space.give_back(tlab.unused);
        }
    }

    /// Makes a shape known. If it breaks a rule of layout, allocating it is a Violation.
    pub fn define_shape(&mut self, shape: Shape) -> Option<ShapeId> {
        self.shapes.define(shape, self.config.format)
    }

    /// Frees the id of a shape that has no objects left.
    pub fn release_shape(&mut self, shape: ShapeId) {
        self.shapes.release(shape);
    }

    /// The shape with this id.
    pub fn shape(&self, id: ShapeId) -> Option<&Shape> {
        self.shapes.get(id).map(|map| &map.shape)
    }

    /// The choices in force.
    #[inline]
    pub fn config(&self) -> HeapConfig {
        self.config
    }

    /// The sizes and offsets in force.
    #[inline]
    pub fn format(&self) -> Format {
        self.config.format
    }

    /// Sizes and counts.
    pub fn usage(&self) -> Usage {
        Usage {
            used: self.space.used(),
            committed: self.threshold,
            max: self.config.max,
            full_collections: self.collections,
            tlab_refills: self.tlab_refills,
            ..Usage::default()
        }
    }
}
