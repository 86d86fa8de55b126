//! One thread's unchecked way into the optimized heap.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::heap::Shared;
use super::objects::Objects;
use super::shapes::Descriptor;
use super::sync::unpoisoned;
use super::tlab::Tlab;
use super::{Memory, WORD};
use crate::layout::{Format, Header, MarkWord};
use crate::memory::{AllocationError, Mutator, Ref, Request, Roots, Scope, Shape, ShapeId, Usage};
use crate::{Checked, Kind};

/// How often a thread lets another's collection make room for it before it queues for a turn of its own.
const COURTESIES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Outside,
    Running,
    /// It has stopped the world.
    Alone,
}

/// A [`Mutator`] that trusts its user: see [`Heap::attach`](super::Heap::attach).
pub struct RawMutator {
    tlab: Tlab,
    memory: Memory,
    format: Format,
    state: State,
    /// The heap's epoch when the TLAB was last known to be good.
    epoch: u64,
    heap: Arc<Shared>,
}

impl RawMutator {
    pub(super) fn new(heap: Arc<Shared>) -> RawMutator {
        heap.mutators.fetch_add(1, Relaxed);
        let (memory, format) = (heap.arena.memory(), heap.config.format);
        RawMutator { tlab: Tlab::default(), memory, format, state: State::Outside, epoch: 0, heap }
    }

    /// The heap in one register.
    #[inline(always)]
    pub fn memory(&self) -> Memory {
        self.memory
    }

    /// Takes `size` zeroed bytes from the TLAB, and calls nothing. After `None`, go to `try_allocate`.
    ///
    /// # Safety
    /// The thread has entered. `size` is a multiple of 8, and before anything else is done with this mutator the
    /// caller writes the header of an object of exactly that size: mark word, shape id and any length.
    #[inline(always)]
    pub unsafe fn bump(&mut self, size: usize) -> Option<Ref> {
        self.tlab.bump(size / WORD).map(|at| Ref(at as u32))
    }

    /// As `bump`, but the caller writes every byte. For an object of a small constant size that beats zeroing ahead.
    #[inline(always)]
    pub(super) unsafe fn bump_unzeroed(&mut self, size: usize) -> Option<Ref> {
        self.tlab.bump_unzeroed(size / WORD).map(|at| Ref(at as u32))
    }

    /// Zeroed words, if there is room without collecting.
    #[inline(never)]
    fn claim(&mut self, words: usize, long_lived: bool) -> Option<usize> {
        let heap = &*self.heap;
        if long_lived || self.tlab.room() < words {
            let old = heap.starts_old(words, long_lived);
            if old || !heap.config.tlabs || self.tlab.is_worth_keeping(words) {
                return heap.claim(words, old);
            }
            self.tlab.refill(heap.arena.words(), &heap.eden, words, heap.mutators.load(Relaxed))?;
            heap.counts.tlab_refills.fetch_add(1, Relaxed);
        }
        Some(self.tlab.extend(heap.arena.words(), words))
    }

    #[inline(always)]
    fn measure(&self, request: Request) -> (Descriptor, usize) {
        let descriptor = Descriptor::of(self.heap.arena.descriptors(), request.shape);
        assert!(descriptor.is_defined(), "an object was requested of a shape that is not defined");
        (descriptor, descriptor.words(|| request.length))
    }

    /// Writes a header into zeroed words.
    #[inline(always)]
    fn initialize(&self, at: usize, request: Request, descriptor: Descriptor) -> Ref {
        let (object, compact) = (Ref(at as u32), self.format.header == Header::Compact);
        // SAFETY: this thread has just claimed the words of the whole object.
        unsafe {
            if compact {
                self.memory.store(object, 0, Kind::Long, MarkWord::FRESH.with_class(request.shape.0).0);
            } else {
                self.memory.store(object, 0, Kind::Long, MarkWord::FRESH.0);
                self.memory.store(object, 8, Kind::Int, request.shape.0.into());
            }
            if descriptor.is_array() {
                self.memory.store(object, self.format.header_size() as usize, Kind::Int, request.length.into());
            }
        }
        object
    }

    #[cold]
    fn allocate_slowly(&mut self, request: Request, roots: &dyn Roots) -> Result<Ref, AllocationError> {
        for _ in 0..COURTESIES {
            if self.must_poll() {
                self.poll();
                if let Some(object) = self.try_allocate(request) {
                    return Ok(object);
                }
            }
        }
        let since = Instant::now();
        self.alone(|this| {
            // Another thread may have collected while this one waited for its turn.
            if let Some(object) = this.try_allocate(request) {
                return Ok(object);
            }
            let (descriptor, words) = this.measure(request);
            let at = this.sealed(|heap| {
                unpoisoned(heap.collector.lock()).make_room(heap, words, request.long_lived, roots, since)
            })?;
            Ok(this.initialize(at, request, descriptor))
        })
    }

    /// Runs `action` with the world stopped, which it may be already.
    fn alone<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        if self.state == State::Alone {
            return action(self);
        }
        assert!(self.state == State::Running, "a thread must enter the heap before it stops the world");
        self.sealed(|heap| heap.safepoint.stop(|on| heap.arena.ask_for_polls(on)));
        self.state = State::Alone;
        action(Finally(self, Self::resume_world).0)
    }

    fn resume_world(&mut self) {
        self.heap.safepoint.resume(|on| self.heap.arena.ask_for_polls(on));
        self.state = State::Running;
    }

    /// Runs `action`, during which the heap may be walked or collected.
    fn sealed<T>(&mut self, action: impl FnOnce(&Shared) -> T) -> T {
        self.tlab.seal(self.heap.arena.words());
        action(&Finally(self, Self::reopen_tlab).0.heap)
    }

    fn reopen_tlab(&mut self) {
        let epoch = self.heap.epoch();
        if std::mem::replace(&mut self.epoch, epoch) == epoch {
            self.tlab.unseal(self.heap.arena.words());
        } else {
            self.tlab.forget();
        }
    }

    #[inline(always)]
    fn width(kind: Kind) -> usize {
        Format::default().size_of(kind) as usize
    }
}

/// Runs a method when it drops, so that a panic in a runtime's callback leaves no stopped world and no stale TLAB.
struct Finally<'a>(&'a mut RawMutator, fn(&mut RawMutator));

impl Drop for Finally<'_> {
    fn drop(&mut self) {
        (self.1)(self.0);
    }
}

impl Drop for RawMutator {
    fn drop(&mut self) {
        self.leave();
        self.heap.mutators.fetch_sub(1, Relaxed);
    }
}

impl Mutator for RawMutator {
    #[inline]
    fn format(&self) -> Format {
        self.format
    }

    fn define_shape(&mut self, shape: Shape) -> Option<ShapeId> {
        unpoisoned(self.heap.shapes.lock()).define(shape, self.format, self.heap.arena.descriptors())
    }

    fn release_shape(&mut self, shape: ShapeId) {
        unpoisoned(self.heap.shapes.lock()).release(shape, self.heap.arena.descriptors());
    }

    #[inline(always)]
    fn try_allocate(&mut self, request: Request) -> Option<Ref> {
        let (descriptor, words) = self.measure(request);
        let bumped = if request.long_lived { None } else { self.tlab.bump(words) };
        let at = bumped.or_else(|| self.claim(words, request.long_lived))?;
        Some(self.initialize(at, request, descriptor))
    }

    #[inline]
    fn allocate(&mut self, request: Request, roots: &dyn Roots) -> Result<Ref, AllocationError> {
        self.try_allocate(request).map_or_else(|| self.allocate_slowly(request, roots), Ok)
    }

    fn collect(&mut self, scope: Scope, roots: &dyn Roots) -> Checked<()> {
        let since = Instant::now();
        let collect = |heap: &Shared| unpoisoned(heap.collector.lock()).collect(heap, scope, roots, since);
        self.alone(|this| this.sealed(collect)).map(drop)
    }

    #[inline(always)]
    fn shape_of(&self, object: Ref) -> Checked<ShapeId> {
        let compact = self.format.header == Header::Compact;
        Ok(ShapeId(if compact { self.mark(object)?.class() } else { self.load(object, 8, Kind::Int)? as u32 }))
    }

    #[inline(always)]
    fn length(&self, array: Ref) -> Checked<u32> {
        // SAFETY: by the contract of `attach`, this is a current array.
        Ok(unsafe { self.memory.load(array, self.format.header_size() as usize, Kind::Int) } as u32)
    }

    #[inline(always)]
    fn mark(&self, object: Ref) -> Checked<MarkWord> {
        self.load(object, 0, Kind::Long).map(MarkWord)
    }

    #[inline]
    fn replace_mark(&mut self, object: Ref, current: MarkWord, new: MarkWord) -> Checked<bool> {
        Ok(self.compare_exchange(object, 0, Kind::Long, current.0, new.0)? == current.0)
    }

    #[inline(always)]
    fn load(&self, object: Ref, offset: usize, kind: Kind) -> Checked<u64> {
        if !offset.is_multiple_of(Self::width(kind)) {
            return self.load_unaligned(object, offset, Self::width(kind));
        }
        // SAFETY: the place is aligned, and by the contract of `attach` it is in a current object.
        Ok(unsafe { self.memory.load(object, offset, kind) })
    }

    #[inline(always)]
    fn store(&mut self, object: Ref, offset: usize, kind: Kind, bits: u64) -> Checked<()> {
        if !offset.is_multiple_of(Self::width(kind)) {
            return self.write_bytes(object, offset, &bits.to_le_bytes()[..Self::width(kind)]);
        }
        // SAFETY: the place is aligned, and by the contract of `attach` it is in a current object.
        unsafe { self.memory.store(object, offset, kind, bits) };
        Ok(())
    }

    #[inline]
    fn compare_exchange(&mut self, object: Ref, offset: usize, kind: Kind, current: u64, new: u64) -> Checked<u64> {
        if !offset.is_multiple_of(Self::width(kind)) {
            return self.exchange_unaligned(object, offset, kind, current, new);
        }
        // SAFETY: the place is aligned, and by the contract of `attach` it is in a current object.
        Ok(unsafe { self.memory.compare_exchange(object, offset, kind, current, new) })
    }

    #[inline]
    fn read_bytes(&self, array: Ref, offset: usize, into: &mut [u8]) -> Checked<()> {
        // SAFETY: by the contract of `attach` the bytes are in a current array, which `into` cannot overlap.
        unsafe { self.memory.address(array, offset).copy_to_nonoverlapping(into.as_mut_ptr(), into.len()) };
        Ok(())
    }

    #[inline]
    fn write_bytes(&mut self, array: Ref, offset: usize, bytes: &[u8]) -> Checked<()> {
        // SAFETY: by the contract of `attach` the place is in a current array, which `bytes` cannot overlap.
        unsafe { self.memory.address(array, offset).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }

    fn copy(&mut self, from: (Ref, usize), to: (Ref, usize), kind: Kind, count: usize) -> Checked<()> {
        // SAFETY: by the contract of `attach`, both ranges are in current arrays of this kind.
        unsafe { self.memory.copy(from, to, kind, Self::width(kind), count) };
        Ok(())
    }

    #[inline(always)]
    fn must_poll(&self) -> bool {
        // SAFETY: `self.heap` keeps the heap alive.
        (unsafe { self.memory.must_poll() }) && self.state == State::Running
    }

    #[inline]
    fn poll(&mut self) {
        if self.must_poll() {
            self.sealed(|heap| heap.safepoint.poll());
        }
    }

    fn leave(&mut self) {
        if self.state == State::Running {
            self.tlab.seal(self.heap.arena.words());
            self.state = State::Outside;
            self.heap.safepoint.leave();
        }
    }

    fn enter(&mut self) {
        if self.state == State::Outside {
            self.heap.safepoint.enter();
            self.state = State::Running;
            self.reopen_tlab();
        }
    }

    fn stop_world(&mut self, action: &mut dyn FnMut(&mut dyn Mutator)) {
        self.alone(|this| action(this));
    }

    fn objects(&mut self, visit: &mut dyn FnMut(Ref, usize)) {
        let mut walk = |heap: &Shared| {
            let shapes = unpoisoned(heap.shapes.lock());
            let objects = Objects::new(&heap.arena, &shapes, heap.config.format);
            for space in heap.spaces() {
                objects.walk(space.filled(), |at| visit(Ref(at as u32), at * WORD));
            }
        };
        self.alone(|this| this.sealed(&mut walk));
    }

    fn usage(&self) -> Usage {
        self.heap.usage()
    }
}

/// Access at any alignment, which only primitive arrays get.
impl RawMutator {
    #[cold]
    fn load_unaligned(&self, array: Ref, offset: usize, width: usize) -> Checked<u64> {
        let mut bytes = [0; 8];
        self.read_bytes(array, offset, &mut bytes[..width])?;
        Ok(u64::from_le_bytes(bytes))
    }

    /// Not every processor can do this atomically, so it takes a lock: one that is free while the world runs.
    #[cold]
    fn exchange_unaligned(&mut self, array: Ref, offset: usize, kind: Kind, current: u64, new: u64) -> Checked<u64> {
        let heap = Arc::clone(&self.heap);
        let _turn = unpoisoned(heap.collector.lock());
        let found = self.load(array, offset, kind)?;
        if found == current {
            self.store(array, offset, kind, new)?;
        }
        Ok(found)
    }
}
