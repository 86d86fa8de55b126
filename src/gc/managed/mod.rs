//! A safe, typed way to use a heap from Rust.
//!
//! A [`Gc`] is a bare reference that borrows its [`Thread`]. Whatever can collect takes the thread mutably, so the
//! compiler refuses to let a `Gc` live across it. To keep an object, put it in a [`Root`] or a [`Global`].
//!
//! ```
//! use jvmem::gc::{Config, managed::Managed};
//!
//! jvmem::record! {
//!     struct Link { value: i64, next: Link }
//! }
//!
//! let heap = Managed::new(Config { max: 1 << 20, ..Config::default() })?;
//! let sum = heap.run(|thread| {
//!     let (links, list) = (thread.class::<Link>(), thread.root());
//!     for value in 1..=100 {
//!         let link = thread.allocate(links)?;
//!         link.set(Link::value, value);
//!         link.set(Link::next, list.get(link.view()));
//!         list.set(Some(link));
//!     }
//!     let all = std::iter::successors(list.get(thread.view()), |link| link.get(Link::next));
//!     Ok::<i64, jvmem::memory::AllocationError>(all.map(|link| link.get(Link::value)).sum())
//! })?;
//! assert_eq!(sum, 5050);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A reference that a collection could have moved does not compile:
//!
//! ```compile_fail,E0499
//! # use jvmem::gc::{Config, managed::Managed};
//! # jvmem::record! { struct Link { value: i64, next: Link } }
//! Managed::new(Config::default()).unwrap().run(|thread| {
//!     let links = thread.class::<Link>();
//!     let first = thread.allocate(links).unwrap();
//!     let second = thread.allocate(links).unwrap();
//!     second.set(Link::next, Some(first));
//! });
//! ```
#![allow(unsafe_code)]

mod backend;
mod object;
mod roots;
mod thread;
mod types;

#[cfg(all(test, not(loom)))]
mod tests;

use std::any::TypeId;
use std::collections::HashMap;
use std::num::NonZeroU64;
use std::sync::{Arc, Mutex};

pub use backend::{Backend, Other};
pub use object::{Gc, View};
pub use roots::{Global, Root, Weak};
pub use thread::{Class, Thread};
pub use types::{Any, Array, Concrete, Field, Record, Type, Value};

use super::{Config, Error, Heap, RawMutator};
use crate::layout::Format;
use crate::memory::{Collection, Mutator, ShapeId};

/// A heap with the roots of all its threads. Share it by reference, or in an `Arc`.
pub struct Managed<M = RawMutator> {
    attach: Box<dyn Fn() -> M + Send + Sync>,
    registry: Arc<roots::Registry>,
    classes: Mutex<HashMap<TypeId, ShapeId>>,
    stress: Option<NonZeroU64>,
}

impl Managed {
    /// A new optimized heap. The format must be the default, for fields have constant offsets.
    pub fn new(config: Config) -> Result<Managed, Error> {
        Managed::own(Heap::new(config)?)
    }

    /// The same with [`Heap::pretouched`].
    pub fn pretouched(config: Config) -> Result<Managed, Error> {
        Managed::own(Heap::pretouched(config)?)
    }

    fn own(heap: Heap) -> Result<Managed, Error> {
        if heap.0.config.format != Format::default() {
            return Err(Error::Format("any format but the default behind its safe interface"));
        }
        // SAFETY: nothing else has the heap, and the types of this module keep the contract.
        Ok(Managed::with(move || unsafe { heap.attach() }))
    }
}

impl Managed<Other> {
    /// The same interface to another heap, such as the model, which nothing else may use.
    ///
    /// `attach` makes a mutator for each [`run`](Self::run), in the default format and not yet entered. The model
    /// has no safepoints, so it takes one `run` at a time.
    ///
    /// ```
    /// use jvmem::areas::{HeapConfig, SharedHeap};
    /// use jvmem::gc::managed::{Array, Managed};
    ///
    /// let model = SharedHeap::new(HeapConfig::default());
    /// Managed::over(move || model.attach()).run(|thread| {
    ///     let ints = thread.class::<Array<i32>>();
    ///     assert_eq!(thread.allocate_array(ints, 3).unwrap().at(2), 0);
    /// });
    /// ```
    pub fn over<M: Mutator + 'static>(attach: impl Fn() -> M + Send + Sync + 'static) -> Managed<Other> {
        Managed::with(move || Other::new(Box::new(attach())))
    }
}

impl<M: Backend> Managed<M> {
    fn with(attach: impl Fn() -> M + Send + Sync + 'static) -> Managed<M> {
        Managed { attach: Box::new(attach), registry: roots::Registry::new(), classes: Mutex::default(), stress: None }
    }

    /// Makes each thread collect before every `every`th allocation; 0 turns that off.
    pub fn with_stress(self, every: u64) -> Managed<M> {
        Managed { stress: NonZeroU64::new(every), ..self }
    }

    /// Calls `observer` at the end of each collection, while the world is still stopped.
    pub fn with_observer(self, observer: impl FnMut(&Collection) + Send + 'static) -> Managed<M> {
        self.registry.observe(Box::new(observer));
        self
    }

    /// Attaches the calling thread for the length of `body`.
    ///
    /// Collections wait for every attached thread. So wrap whatever may wait for another thread in
    /// [`Thread::blocking`], a nested `run` too, and call [`Thread::poll`] in long loops that allocate nothing.
    pub fn run<T>(&self, body: impl FnOnce(&mut Thread<'_, M>) -> T) -> T {
        let backend = (self.attach)();
        let table = roots::Table::new(&self.registry, backend.access());
        body(&mut Thread::new(self, &table, backend))
    }
}
