//! A thread that is attached to a managed heap.

use std::any::TypeId;
use std::marker::PhantomData;

use super::roots::{Registry, Table};
use super::types::{self, FORMAT};
use super::{Array, Backend, Concrete, Gc, Managed, Record, Root, Type, Value, View};
use crate::Checked;
use crate::gc::RawMutator;
use crate::gc::sync::unpoisoned;
use crate::memory::{AllocationError, Mutator, Ref, Request, Scope, ShapeId, Usage};

/// Under stress, one collection in this many is a full one.
const FULL_STRESS: u64 = 8;

/// A type that a heap has been told of.
pub struct Class<'t, T> {
    shape: ShapeId,
    heap: &'t Registry,
    of: PhantomData<fn(T) -> T>,
}

impl<T> Class<'_, T> {
    #[inline(always)]
    pub(super) fn shape_in(self, heap: &Registry) -> ShapeId {
        assert!(std::ptr::eq(self.heap, heap), "the class belongs to another heap");
        self.shape
    }
}

impl<T> Copy for Class<'_, T> {}
impl<T> Clone for Class<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// One thread's access to a [`Managed`] heap. Objects move only in methods that take it mutably.
pub struct Thread<'t, M = RawMutator> {
    backend: M,
    table: &'t Table,
    registry: &'t Registry,
    heap: &'t Managed<M>,
    /// Counted under stress only.
    allocations: u64,
    /// The registry again, but null under stress, so that the fast path tests both with one comparison.
    unstressed: *const Registry,
}

impl<'t, M: Backend> Thread<'t, M> {
    pub(super) fn new(heap: &'t Managed<M>, table: &'t Table, mut backend: M) -> Self {
        let registry = &*heap.registry;
        assert_eq!(backend.mutator().format(), FORMAT, "a managed heap must have the default format");
        backend.set_context(std::ptr::from_ref(registry).cast());
        backend.mutator().enter();
        let unstressed = if heap.stress.is_none() { registry } else { std::ptr::null() };
        Thread { backend, table, registry, heap, allocations: 0, unstressed }
    }

    /// What reading a root takes.
    #[inline(always)]
    pub fn view(&self) -> View<'_, M> {
        // SAFETY: the result borrows this thread.
        unsafe { View::new(self.backend.access()) }
    }

    /// The class with which to allocate a `T`, or to test for one. It takes a lock, so keep the result.
    pub fn class<T: Concrete>(&mut self) -> Class<'t, T> {
        let mut define = || self.backend.mutator().define_shape(types::shape_of::<T>());
        let mut classes = unpoisoned(self.heap.classes.lock());
        let shape = *classes.entry(TypeId::of::<T>()).or_insert_with(|| define().expect("a program has fewer types"));
        Class { shape, heap: self.registry, of: PhantomData }
    }

    /// A new root that holds nothing yet.
    #[inline(always)]
    pub fn root<T: Type>(&self) -> Root<'t, T> {
        Root::new(self.table)
    }

    /// A new object whose fields are zero and null.
    #[inline(always)]
    pub fn allocate<T: Record>(&mut self, class: Class<'_, T>) -> Result<Gc<'_, T, M>, AllocationError> {
        self.make(class, None, const { types::size_of_record::<T>() })
    }

    /// A new array whose elements are zero or null.
    #[inline(always)]
    pub fn allocate_array<V: Value>(
        &mut self,
        class: Class<'_, Array<V>>,
        length: usize,
    ) -> Result<Gc<'_, Array<V>, M>, AllocationError> {
        let length = u32::try_from(length).map_err(|_| AllocationError::Exhausted)?;
        self.make(class, Some(length), FORMAT.array_size(V::KIND, length))
    }

    /// Stops the other threads and collects.
    pub fn collect(&mut self, scope: Scope) -> Checked<()> {
        self.backend.mutator().collect(scope, self.registry)
    }

    /// Lets another thread collect, if one is waiting to. Allocation does so by itself.
    #[inline]
    pub fn poll(&mut self) {
        self.backend.mutator().poll();
    }

    /// Runs `wait` away from the heap, so that collections go ahead without this thread.
    pub fn blocking<T>(&mut self, wait: impl FnOnce() -> T) -> T {
        /// Enters again after a panic too, which the caller might catch.
        struct Away<'a>(&'a mut dyn Mutator);
        impl Drop for Away<'_> {
            fn drop(&mut self) {
                self.0.enter();
            }
        }
        let away = Away(self.backend.mutator());
        away.0.leave();
        wait()
    }

    /// The heap's size, and counts since it was made.
    pub fn usage(&mut self) -> Usage {
        self.backend.mutator().usage()
    }

    #[inline(always)]
    fn make<T>(
        &mut self,
        class: Class<'_, T>,
        length: Option<u32>,
        size: usize,
    ) -> Result<Gc<'_, T, M>, AllocationError> {
        let access = self.backend.access();
        let quick = if std::ptr::eq(class.heap, self.unstressed) {
            // SAFETY: the thread has entered, `new` has checked the format, and callers give the size of a `T`.
            unsafe { self.backend.allocate_quickly(class.shape, length, size) }
        } else {
            None
        };
        let object = match quick {
            Some(object) => object,
            None => self.make_slowly(class, length.unwrap_or(0))?,
        };
        // SAFETY: it is a new object of the class of `T`, so it is not null, and the result borrows this thread.
        Ok(unsafe { Gc::from_raw(object, View::new(access)).unwrap_unchecked() })
    }

    #[cold]
    #[inline(never)]
    fn make_slowly<T>(&mut self, class: Class<'_, T>, length: u32) -> Result<Ref, AllocationError> {
        let shape = class.shape_in(self.registry);
        self.poll();
        if let Some(every) = self.heap.stress {
            self.allocations += 1;
            if self.allocations % every == 0 {
                let is_full = (self.allocations / every).is_multiple_of(FULL_STRESS);
                self.collect(if is_full { Scope::Full } else { Scope::Young })?;
            }
        }
        let object = self.backend.mutator().allocate(Request::array(shape, length), self.registry)?;
        assert!(!object.is_null(), "the heap returned null for a new object");
        Ok(object)
    }
}
