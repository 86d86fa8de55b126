//! References that are valid until their thread next lets a collection happen.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU32;

use super::backend::Access;
use super::roots::Registry;
use super::types::FORMAT;
use super::{Any, Array, Backend, Class, Field, Value};
use crate::Kind;
use crate::gc::RawMutator;
use crate::memory::Ref;

/// Proof that no object moves during `'a`, for it borrows a [`Thread`](super::Thread). Reading a root takes one.
pub struct View<'a, M = RawMutator> {
    pub(super) access: Access,
    thread: PhantomData<&'a M>,
}

impl<'a, M: Backend> View<'a, M> {
    /// # Safety
    /// It is the access of a thread that is borrowed for `'a`.
    #[inline(always)]
    pub(super) unsafe fn new(access: Access) -> Self {
        View { access, thread: PhantomData }
    }

    #[inline]
    pub(super) fn registry(self) -> &'a Registry {
        // SAFETY: a thread's context is the registry of its heap, which outlives it.
        unsafe { &*M::context(self.access).cast() }
    }
}

impl<M> Copy for View<'_, M> {}
impl<M> Clone for View<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

/// A reference to an object of type `T`. `==` compares identity.
pub struct Gc<'a, T, M = RawMutator> {
    object: NonZeroU32,
    view: View<'a, M>,
    target: PhantomData<fn(T) -> T>,
}

impl<'a, T, M: Backend> Gc<'a, T, M> {
    /// # Safety
    /// `object` is null, or a current reference to a `T` in the view's heap.
    #[inline(always)]
    pub(super) unsafe fn from_raw(object: Ref, view: View<'a, M>) -> Option<Self> {
        NonZeroU32::new(object.0).map(|object| Gc { object, view, target: PhantomData })
    }

    #[inline(always)]
    pub(super) fn raw(self) -> Ref {
        Ref(self.object.get())
    }

    /// With this, roots can be read while a new object still borrows the thread.
    #[inline(always)]
    pub fn view(self) -> View<'a, M> {
        self.view
    }

    /// The same object with its type forgotten.
    #[inline(always)]
    pub fn erase(self) -> Gc<'a, Any, M> {
        Gc { object: self.object, view: self.view, target: PhantomData }
    }

    /// The same object, if it is of `class`.
    #[inline]
    pub fn downcast<U>(self, class: Class<'_, U>) -> Option<Gc<'a, U, M>> {
        // SAFETY: the view keeps the reference current.
        let shape = unsafe { M::shape(self.view.access, self.raw()) };
        let cast = Gc { object: self.object, view: self.view, target: PhantomData };
        (shape == class.shape_in(self.view.registry())).then_some(cast)
    }

    /// Reads a field.
    #[inline(always)]
    pub fn get<V: Value>(self, field: Field<T, V>) -> V::In<'a, M> {
        self.load::<V>(field.offset)
    }

    /// Writes a field.
    #[inline(always)]
    pub fn set<V: Value>(self, field: Field<T, V>, value: V::In<'_, M>) {
        self.store::<V>(field.offset, value);
    }

    #[inline(always)]
    fn load<V: Value>(self, offset: usize) -> V::In<'a, M> {
        // SAFETY: the view keeps the reference current, and callers name a place of type `V` in the object.
        let bits = unsafe { M::load(self.view.access, self.raw(), offset, V::KIND) };
        if V::KIND == Kind::Reference {
            // Another thread may have released the object through this field. It costs nothing on x86-64.
            std::sync::atomic::fence(std::sync::atomic::Ordering::Acquire);
        }
        // SAFETY: only values of type `V` are ever stored there.
        unsafe { V::from_bits(bits, self.view) }
    }

    #[inline(always)]
    fn store<V: Value>(self, offset: usize, value: V::In<'_, M>) {
        // SAFETY: as in `load`, and `to_bits` has checked that a reference is into this heap.
        unsafe { M::store(self.view.access, self.raw(), offset, V::KIND, V::to_bits(value, self.view)) }
    }
}

impl<'a, V: Value, M: Backend> Gc<'a, Array<V>, M> {
    /// The number of elements.
    #[inline(always)]
    pub fn len(self) -> usize {
        // SAFETY: it is an array, and the view keeps the reference current.
        unsafe { M::length(self.view.access, self.raw()) as usize }
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Reads an element. Panics if there is none at `index`.
    #[inline(always)]
    #[track_caller]
    pub fn at(self, index: usize) -> V::In<'a, M> {
        self.load::<V>(self.offset(index))
    }

    /// Writes an element. Panics if there is none at `index`.
    #[inline(always)]
    #[track_caller]
    pub fn put(self, index: usize, value: V::In<'_, M>) {
        self.store::<V>(self.offset(index), value);
    }

    #[inline(always)]
    #[track_caller]
    fn offset(self, index: usize) -> usize {
        let length = self.len();
        if index >= length {
            out_of_bounds(index, length);
        }
        FORMAT.element_offset(V::KIND, index as u32)
    }
}

#[cold]
#[track_caller]
fn out_of_bounds(index: usize, length: usize) -> ! {
    panic!("index {index} is out of bounds for length {length}")
}

impl<T, M> Copy for Gc<'_, T, M> {}
impl<T, M> Clone for Gc<'_, T, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, M> Eq for Gc<'_, T, M> {}
impl<T, M> PartialEq for Gc<'_, T, M> {
    fn eq(&self, other: &Self) -> bool {
        self.object == other.object && self.view.access == other.view.access
    }
}

impl<T, M> fmt::Debug for Gc<'_, T, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ref(self.object.get()).fmt(f)
    }
}
