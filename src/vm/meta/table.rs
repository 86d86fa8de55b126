//! Owns the classes, and finds them by class pointer.
//!
//! Classes refer to each other in cycles, and the collector decides when one is dead. So they are lent out as
//! `&'static`, and this is what makes that sound: **a class is freed only once its `Class` object is unreachable,
//! or with the whole VM.** Every way to get at a class starts from something that keeps that object alive:
//! - a rooted instance or `Class` object, for as long as the root's scope;
//! - a frame, whose method's class is a root;
//! - a live class or loader, since a loader holds every class that it has defined or been asked for;
//! - a call site or a member name, which holds the class of its target.
//!
//! None of these references leaves the crate.
#![allow(unsafe_code)]

use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

use parking_lot::Mutex;

use super::{Class, ClassRef, MethodId, MethodRef};
use crate::memory::ShapeId;

/// A part of a class that its other parts refer to. It lives as long as the class.
pub struct Part<T: ?Sized + 'static>(NonNull<T>);

// SAFETY: it owns a `T` as a `Box` does, and lends it out to any thread.
unsafe impl<T: ?Sized + Send + Sync> Send for Part<T> {}
// SAFETY: as above.
unsafe impl<T: ?Sized + Send + Sync> Sync for Part<T> {}

impl<T: ?Sized> Part<T> {
    pub(super) fn new(value: Box<T>) -> Part<T> {
        Part(NonNull::from(Box::leak(value)))
    }

    #[inline(always)]
    pub(super) fn get(&self) -> &'static T {
        // SAFETY: it is freed with its class; see the top of this file.
        unsafe { self.0.as_ref() }
    }
}

impl<T: ?Sized> Drop for Part<T> {
    fn drop(&mut self) {
        // SAFETY: it came from `Box::leak`, and its class is being freed.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

/// A reference that is filled in later, in one word.
pub struct Link<T: 'static>(AtomicPtr<T>);

impl<T> Default for Link<T> {
    fn default() -> Self {
        Link(AtomicPtr::default())
    }
}

impl<T: Sync> Link<T> {
    #[inline(always)]
    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: the pointer is null or came from `set`.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    pub fn set(&self, target: Option<&'static T>) {
        self.0.store(target.map_or(ptr::null_mut(), |target| ptr::from_ref(target).cast_mut()), Release);
    }
}

/// Every class of a VM.
pub struct ClassTable {
    /// The class of the objects of each shape. The shape of a `Class` object leads to `java.lang.Class`.
    by_shape: Box<[Link<Class>; ShapeId::LIMIT as usize]>,
    owned: Mutex<Vec<Part<Class>>>,
}

impl ClassTable {
    pub fn new() -> ClassTable {
        // SAFETY: zero is a null pointer. The host maps only the pages that are touched.
        ClassTable { by_shape: unsafe { Box::new_zeroed().assume_init() }, owned: Mutex::default() }
    }

    pub fn add(&self, class: Class) -> ClassRef {
        let owned = Part::new(Box::new(class));
        let class = owned.get();
        class.adopt_members();
        self.owned.lock().push(owned);
        self.bind(class.id, class);
        class
    }

    /// Says what class the objects of a shape have.
    pub fn bind(&self, shape: ShapeId, class: ClassRef) {
        self.by_shape[shape.0 as usize].set(Some(class));
    }

    #[inline(always)]
    pub fn get(&self, shape: ShapeId) -> Option<ClassRef> {
        self.by_shape.get(shape.0 as usize)?.get()
    }

    #[inline(always)]
    pub fn method(&self, id: MethodId) -> Option<MethodRef> {
        self.get(id.class())?.methods().get(id.index())
    }

    /// The table itself, for the fast machine to keep at hand.
    pub fn links(&self) -> &[Link<Class>; ShapeId::LIMIT as usize] {
        &self.by_shape
    }

    pub fn for_each(&self, mut visit: impl FnMut(ClassRef)) {
        self.owned.lock().iter().for_each(|class| visit(class.get()));
    }

    /// Frees the classes whose `Class` object a collection has found dead, and returns their shapes.
    pub fn free_dead(&self) -> Vec<ShapeId> {
        let mut shapes = Vec::new();
        self.owned.lock().retain(|class| {
            let dead = class.get().mirror.is_dead();
            if dead {
                shapes.extend([class.get().id, class.get().mirror_shape()]);
            }
            !dead
        });
        shapes.iter().for_each(|shape| self.by_shape[shape.0 as usize].set(None));
        shapes
    }
}
