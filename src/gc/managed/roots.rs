//! The places where references outlive a collection.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32};
use std::sync::{self, Arc, Mutex};

use super::backend::Access;
use super::{Backend, Gc, View};
use crate::Checked;
use crate::gc::sync::unpoisoned;
use crate::memory::{Collection, Ref, Roots, Scope};

/// The slots that a table grows by.
const BLOCK: usize = 64;

type Observer = Box<dyn FnMut(&Collection) + Send>;

/// A list of roots that are alive as long as their owner keeps the `Arc`.
struct List<T: ?Sized>(Mutex<Vec<sync::Weak<T>>>);

impl<T: ?Sized> Default for List<T> {
    fn default() -> Self {
        List(Mutex::default())
    }
}

impl<T: ?Sized> List<T> {
    fn add(&self, item: &Arc<T>) {
        let mut items = unpoisoned(self.0.lock());
        if items.len() == items.capacity() {
            items.retain(|item| item.strong_count() > 0);
            let room = items.len();
            items.reserve(room);
        }
        items.push(Arc::downgrade(item));
    }

    fn each(&self, mut visit: impl FnMut(&T)) {
        unpoisoned(self.0.lock()).retain(|item| item.upgrade().map(|item| visit(&item)).is_some());
    }
}

/// All the roots of a heap.
#[derive(Default)]
pub(super) struct Registry {
    this: sync::Weak<Registry>,
    blocks: List<[Slot]>,
    globals: List<AtomicU32>,
    weak: List<AtomicU32>,
    observer: Mutex<Option<Observer>>,
}

impl Registry {
    pub fn new() -> Arc<Registry> {
        Arc::new_cyclic(|this| Registry { this: this.clone(), ..Registry::default() })
    }

    fn share(&self) -> Arc<Registry> {
        self.this.upgrade().expect("a registry lives in an Arc")
    }

    pub fn observe(&self, observer: Observer) {
        *unpoisoned(self.observer.lock()) = Some(observer);
    }
}

fn update(root: &AtomicU32, visit: impl FnOnce(Ref) -> Ref) {
    let object = Ref(root.load(Relaxed));
    if !object.is_null() {
        // A blocked thread may drop a root meanwhile, and then it must stay null.
        _ = root.compare_exchange(object.0, visit(object).0, Relaxed, Relaxed);
    }
}

impl Roots for Registry {
    fn strong(&self, _: Scope, visit: &mut dyn FnMut(Ref) -> Ref) -> Checked<()> {
        self.blocks.each(|block| block.iter().for_each(|slot| update(&slot.object, &mut *visit)));
        self.globals.each(|global| update(global, &mut *visit));
        Ok(())
    }

    fn weak(&self, _: Scope, survivor: &mut dyn FnMut(Ref) -> Option<Ref>) {
        self.weak.each(|weak| update(weak, |object| survivor(object).unwrap_or(Ref::NULL)));
    }

    fn finished(&self, collection: &Collection, _: &[Ref]) {
        unpoisoned(self.observer.lock()).iter_mut().for_each(|observer| observer(collection));
    }
}

#[derive(Default)]
struct Slot {
    object: AtomicU32,
    /// The next free slot. Only the owning thread uses it.
    next: AtomicPtr<Slot>,
}

/// One thread's roots. Free slots are null.
pub(super) struct Table {
    free: Cell<*mut Slot>,
    blocks: Cell<Vec<Arc<[Slot]>>>,
    registry: Arc<Registry>,
    access: Access,
}

impl Table {
    pub fn new(registry: &Arc<Registry>, access: Access) -> Table {
        Table { free: Cell::default(), blocks: Cell::default(), registry: Arc::clone(registry), access }
    }

    #[inline(always)]
    fn take(&self) -> &Slot {
        if self.free.get().is_null() {
            self.grow();
        }
        // SAFETY: the free list is not empty, and its slots are in blocks that the table keeps until it drops.
        let slot = unsafe { &*self.free.get() };
        self.free.set(slot.next.load(Relaxed));
        slot
    }

    #[inline(always)]
    fn release(&self, slot: &Slot) {
        slot.object.store(0, Relaxed);
        slot.next.store(self.free.replace(ptr::from_ref(slot).cast_mut()), Relaxed);
    }

    #[cold]
    fn grow(&self) {
        let block: Arc<[Slot]> = (0..BLOCK).map(|_| Slot::default()).collect();
        block.iter().rev().for_each(|slot| self.release(slot));
        self.registry.blocks.add(&block);
        let mut blocks = self.blocks.take();
        blocks.push(block);
        self.blocks.set(blocks);
    }
}

/// A variable of one thread that keeps an object alive and follows it as it moves. Making one is a few instructions.
pub struct Root<'t, T> {
    slot: &'t Slot,
    table: &'t Table,
    target: PhantomData<fn(T) -> T>,
}

impl<'t, T> Root<'t, T> {
    #[inline(always)]
    pub(super) fn new(table: &'t Table) -> Self {
        Root { slot: table.take(), table, target: PhantomData }
    }

    /// The object. Panics if the root is another heap's.
    #[inline(always)]
    pub fn get<'a, M: Backend>(&self, view: View<'a, M>) -> Option<Gc<'a, T, M>> {
        self.check(view);
        // SAFETY: only a `T` of this heap is ever put here, and collections keep it current.
        unsafe { Gc::from_raw(Ref(self.slot.object.load(Relaxed)), view) }
    }

    /// Replaces the object. Panics if it is another heap's.
    #[inline(always)]
    pub fn set<M: Backend>(&self, object: Option<Gc<'_, T, M>>) {
        object.inspect(|object| self.check(object.view()));
        self.slot.object.store(object.map_or(0, |object| object.raw().0), Relaxed);
    }

    /// Lets go of the object.
    #[inline(always)]
    pub fn clear(&self) {
        self.slot.object.store(0, Relaxed);
    }

    #[inline(always)]
    fn check<M>(&self, view: View<'_, M>) {
        assert!(self.table.access == view.access, "the root belongs to another heap");
    }
}

impl<T> Drop for Root<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.table.release(self.slot);
    }
}

/// A reference that any thread of its heap can read.
struct Handle<T> {
    object: Arc<AtomicU32>,
    registry: Arc<Registry>,
    target: PhantomData<fn(T) -> T>,
}

impl<T> Handle<T> {
    fn new<M: Backend>(object: Gc<'_, T, M>, list: impl FnOnce(&Registry) -> &List<AtomicU32>) -> Self {
        let (cell, registry) = (Arc::new(AtomicU32::new(0)), object.view().registry().share());
        cell.store(object.raw().0, Release);
        list(&registry).add(&cell);
        Handle { object: cell, registry, target: PhantomData }
    }

    fn get<'a, M: Backend>(&self, view: View<'a, M>) -> Option<Gc<'a, T, M>> {
        assert!(ptr::eq(&*self.registry, view.registry()), "the reference belongs to another heap");
        // SAFETY: it was a `T` of this heap, and collections keep it current or make it null.
        unsafe { Gc::from_raw(Ref(self.object.load(Acquire)), view) }
    }

    fn share(&self) -> Self {
        Handle { object: Arc::clone(&self.object), registry: Arc::clone(&self.registry), target: PhantomData }
    }
}

/// A root that can be stored anywhere and sent to other threads. The object lives as long as any clone.
pub struct Global<T>(Handle<T>);

impl<T> Global<T> {
    /// Keeps `object` alive.
    pub fn new<M: Backend>(object: Gc<'_, T, M>) -> Self {
        Global(Handle::new(object, |registry| &registry.globals))
    }

    /// The object. Panics if it is in another heap.
    pub fn get<'a, M: Backend>(&self, view: View<'a, M>) -> Gc<'a, T, M> {
        self.0.get(view).expect("a strong root is never cleared")
    }
}

impl<T> Clone for Global<T> {
    fn clone(&self) -> Self {
        Global(self.0.share())
    }
}

/// Like a [`Global`], but it does not keep the object alive.
pub struct Weak<T>(Handle<T>);

impl<T> Weak<T> {
    /// Watches `object`.
    pub fn new<M: Backend>(object: Gc<'_, T, M>) -> Self {
        Weak(Handle::new(object, |registry| &registry.weak))
    }

    /// The object, unless it has been collected. Panics if it was in another heap.
    pub fn get<'a, M: Backend>(&self, view: View<'a, M>) -> Option<Gc<'a, T, M>> {
        self.0.get(view)
    }
}

impl<T> Clone for Weak<T> {
    fn clone(&self) -> Self {
        Weak(self.0.share())
    }
}
