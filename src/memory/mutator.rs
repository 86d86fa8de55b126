//! One thread's way into a heap.

use std::time::Duration;

use super::{Ref, Roots, Shape, ShapeId};
use crate::layout::{Format, MarkWord};
use crate::{Checked, Kind, Violation};

/// An object to allocate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// Its class.
    pub shape: ShapeId,
    /// The number of elements of an array; 0 for an instance.
    pub length: u32,
    /// Whether a [`Scope::Young`] collection must neither move nor free it.
    pub long_lived: bool,
}

impl Request {
    /// An ordinary instance.
    pub const fn instance(shape: ShapeId) -> Request {
        Request::array(shape, 0)
    }

    /// An ordinary array.
    pub const fn array(shape: ShapeId, length: u32) -> Request {
        Request { shape, length, long_lived: false }
    }
}

/// Why there is no new object.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AllocationError {
    /// It does not fit, even after a [`Scope::LastResort`] collection. A JVM throws `OutOfMemoryError`.
    #[error("the heap is full")]
    Exhausted,
    /// A collection found the heap broken.
    #[error(transparent)]
    Violation(#[from] Violation),
}

/// How much a collection looks at. A heap may do more than it is asked to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Recent objects only. A reference object that is not recent may keep its referent.
    Young,
    /// Every object.
    Full,
    /// Every object, and soft references are cleared.
    LastResort,
}

/// What one collection did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Collection {
    /// What it looked at.
    pub scope: Scope,
    /// Bytes in use before.
    pub before: usize,
    /// Bytes in use after.
    pub after: usize,
    /// How long the program stood still.
    pub pause: Duration,
}

/// A heap's size, and counts since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Bytes in objects, live or not, and in TLABs.
    pub used: usize,
    /// Bytes that the heap may fill before it collects or grows.
    pub committed: usize,
    /// The limit: `-Xmx`.
    pub max: usize,
    /// Collections of the young generation alone.
    pub young_collections: u64,
    /// Collections of the whole heap.
    pub full_collections: u64,
    /// TLABs handed to threads.
    pub tlab_refills: u64,
    /// Bytes moved to the old generation.
    pub promoted: u64,
}

/// One thread's access to a heap, with its TLAB. Dropping it detaches the thread.
///
/// Objects move only inside `allocate`, `collect`, `poll` and `stop_world`, and between `leave` and `enter`.
/// Before those, a thread must put its references where [`Roots`] finds them, for any thread may collect.
///
/// Offsets are in bytes from the start of the object. Values are raw bits, zero-extended; a reference is the bits
/// of its [`Ref`], whatever its size in memory. The model heap answers misuse with a [`Violation`].
pub trait Mutator: Send {
    /// The sizes and offsets in force.
    fn format(&self) -> Format;

    /// Makes a shape known to all threads. `None` if all ids are taken.
    fn define_shape(&mut self, shape: Shape) -> Option<ShapeId>;

    /// Frees the id of a shape that has no objects left.
    fn release_shape(&mut self, shape: ShapeId);

    /// A zeroed object with a fresh header, if there is room without collecting or waiting.
    fn try_allocate(&mut self, request: Request) -> Option<Ref>;

    /// A zeroed object with a fresh header, after as many collections as it takes.
    fn allocate(&mut self, request: Request, roots: &dyn Roots) -> Result<Ref, AllocationError>;

    /// Stops the other threads and collects.
    fn collect(&mut self, scope: Scope, roots: &dyn Roots) -> Checked<()>;

    /// The class pointer in the header.
    fn shape_of(&self, object: Ref) -> Checked<ShapeId>;

    /// The number of elements of an array.
    fn length(&self, array: Ref) -> Checked<u32>;

    /// The mark word.
    fn mark(&self, object: Ref) -> Checked<MarkWord>;

    /// Sets the mark word to `new` if it is `current`, atomically. Says whether it did.
    fn replace_mark(&mut self, object: Ref, current: MarkWord, new: MarkWord) -> Checked<bool>;

    /// Reads a field or an element. A primitive array may be read at any width and alignment.
    fn load(&self, object: Ref, offset: usize, kind: Kind) -> Checked<u64>;

    /// Writes a field or an element, with the write barrier.
    fn store(&mut self, object: Ref, offset: usize, kind: Kind, bits: u64) -> Checked<()>;

    /// Writes `new` if the value is `current`, sequentially consistent. Returns the value that was there.
    fn compare_exchange(&mut self, object: Ref, offset: usize, kind: Kind, current: u64, new: u64) -> Checked<u64>;

    /// Copies bytes out of a primitive array.
    fn read_bytes(&self, array: Ref, offset: usize, into: &mut [u8]) -> Checked<()>;

    /// Copies bytes into a primitive array.
    fn write_bytes(&mut self, array: Ref, offset: usize, bytes: &[u8]) -> Checked<()>;

    /// Copies `count` elements between arrays of `kind`, given as object and offset. They may overlap.
    fn copy(&mut self, from: (Ref, usize), to: (Ref, usize), kind: Kind, count: usize) -> Checked<()>;

    /// Whether another thread waits for this one to `poll`.
    fn must_poll(&self) -> bool;

    /// A safepoint: stands still while another thread has the world stopped.
    fn poll(&mut self);

    /// Promises not to touch the heap until `enter`, so that no collection waits for this thread.
    fn leave(&mut self);

    /// Ends `leave`, once the world is running.
    fn enter(&mut self);

    /// Runs `action` while every other thread stands still.
    fn stop_world(&mut self, action: &mut dyn FnMut(&mut dyn Mutator));

    /// Every object, live or not, with its address, by rising address. Only inside `stop_world`.
    fn objects(&mut self, visit: &mut dyn FnMut(Ref, usize));

    /// Sizes and counts.
    fn usage(&self) -> Usage;
}
