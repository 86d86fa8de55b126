//! The model heap, shared between threads.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::{Heap, HeapConfig, TlabId};
use crate::layout::{Format, MarkWord};
use crate::memory::{AllocationError, Mutator, Ref, Request, Roots, Scope, Shape, ShapeId, Usage};
use crate::{Checked, Kind};

/// A [`Heap`] behind a lock. Clones are the same heap.
///
/// It has no safepoints: its threads have to take turns, and root their references before they give up a turn.
#[derive(Clone, Debug)]
pub struct SharedHeap(Arc<Mutex<Heap>>);

impl SharedHeap {
    /// An empty heap.
    pub fn new(config: HeapConfig) -> Self {
        SharedHeap(Arc::new(Mutex::new(Heap::new(config))))
    }

    /// The heap itself. Every call to a [`ModelMutator`] waits until the guard is dropped.
    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, Heap> {
        self.0.lock()
    }

    /// Adds a thread.
    pub fn attach(&self) -> ModelMutator {
        ModelMutator { tlab: self.lock().attach(), heap: self.clone() }
    }
}

/// One thread's access to a [`SharedHeap`]. Each call takes the lock.
#[derive(Debug)]
pub struct ModelMutator {
    heap: SharedHeap,
    tlab: TlabId,
}

impl ModelMutator {
    /// The heap that it is attached to.
    #[inline]
    pub fn heap(&self) -> &SharedHeap {
        &self.heap
    }

    /// What to pass to [`Heap::try_allocate`] for this thread.
    #[inline]
    pub fn tlab(&self) -> TlabId {
        self.tlab
    }
}

impl Drop for ModelMutator {
    fn drop(&mut self) {
        self.heap.lock().retire_tlab(self.tlab);
    }
}

impl Mutator for ModelMutator {
    fn format(&self) -> Format {
        self.heap.lock().format()
    }

    fn define_shape(&mut self, shape: Shape) -> Option<ShapeId> {
        self.heap.lock().define_shape(shape)
    }

    fn release_shape(&mut self, shape: ShapeId) {
        self.heap.lock().release_shape(shape)
    }

    fn try_allocate(&mut self, request: Request) -> Option<Ref> {
        self.heap.lock().try_allocate(self.tlab, request)
    }

    fn allocate(&mut self, request: Request, roots: &dyn Roots) -> Result<Ref, AllocationError> {
        self.heap.lock().allocate(self.tlab, request, roots)
    }

    fn collect(&mut self, scope: Scope, roots: &dyn Roots) -> Checked<()> {
        self.heap.lock().collect(scope, roots)
    }

    fn shape_of(&self, object: Ref) -> Checked<ShapeId> {
        self.heap.lock().shape_of(object)
    }

    fn length(&self, array: Ref) -> Checked<u32> {
        self.heap.lock().length(array)
    }

    fn mark(&self, object: Ref) -> Checked<MarkWord> {
        self.heap.lock().mark(object)
    }

    fn replace_mark(&mut self, object: Ref, current: MarkWord, new: MarkWord) -> Checked<bool> {
        self.heap.lock().replace_mark(object, current, new)
    }

    fn load(&self, object: Ref, offset: usize, kind: Kind) -> Checked<u64> {
        self.heap.lock().load(object, offset, kind)
    }

    fn store(&mut self, object: Ref, offset: usize, kind: Kind, bits: u64) -> Checked<()> {
        self.heap.lock().store(object, offset, kind, bits)
    }

    fn compare_exchange(&mut self, object: Ref, offset: usize, kind: Kind, current: u64, new: u64) -> Checked<u64> {
        self.heap.lock().compare_exchange(object, offset, kind, current, new)
    }

    fn read_bytes(&self, array: Ref, offset: usize, into: &mut [u8]) -> Checked<()> {
        self.heap.lock().read_bytes(array, offset, into)
    }

    fn write_bytes(&mut self, array: Ref, offset: usize, bytes: &[u8]) -> Checked<()> {
        self.heap.lock().write_bytes(array, offset, bytes)
    }

    fn copy(&mut self, from: (Ref, usize), to: (Ref, usize), kind: Kind, count: usize) -> Checked<()> {
        self.heap.lock().copy(from, to, kind, count)
    }

    fn usage(&self) -> Usage {
        self.heap.lock().usage()
    }

    fn must_poll(&self) -> bool {
        false
    }

    fn poll(&mut self) {}

    fn leave(&mut self) {}

    fn enter(&mut self) {}

    fn stop_world(&mut self, action: &mut dyn FnMut(&mut dyn Mutator)) {
        action(self);
    }

    fn objects(&mut self, visit: &mut dyn FnMut(Ref, usize)) {
        let objects = self.heap.lock().objects();
        objects.into_iter().for_each(|(object, address)| visit(object, address));
    }
}
