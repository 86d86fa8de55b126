//! Tests of the whole heap, on a runtime of a few lines.
#![allow(unsafe_code)]

mod access;
mod graphs;
mod limits;
mod references;
mod rules;
mod threads;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::{Config, Heap, RawMutator};
use crate::layout::{Format, Header};
use crate::memory::{
    AllocationError, Collection, Field, Mutator, Ref, Referent, Request, Roots, Scope, Shape, ShapeId,
};
use crate::{Checked, Kind};

/// The offsets of a node's fields, which suit both headers.
const NEXT: usize = 12;
const OTHER: usize = 16;
const TAG: usize = 20;

fn node_shape(referent: Option<Referent>) -> Shape {
    let fields = [(NEXT, Kind::Reference), (OTHER, Kind::Reference), (TAG, Kind::Int)];
    let fields = fields.map(|(offset, kind)| Field { offset: offset as u32, kind }).into();
    Shape::Instance { size: 24, fields, referent }
}

/// A heap that verifies itself.
fn config(max: usize) -> Config {
    Config { max, verify: true, workers: Some(3), ..Config::default() }
}

fn compact() -> Format {
    Format { header: Header::Compact, ..Format::default() }
}

/// Numbered roots for all threads, and a record of what the collector said.
struct Runtime {
    heap: Heap,
    roots: Vec<AtomicU32>,
    /// Null once forgotten.
    weak: Mutex<Vec<Ref>>,
    /// Shapes, with the index in `weak` of the owner.
    owners: Mutex<Vec<(ShapeId, usize)>>,
    /// Those of the last collection. They are not roots.
    pending: Mutex<Vec<Ref>>,
    log: Mutex<Vec<Collection>>,
}

impl Runtime {
    fn new(config: Config, roots: usize) -> Arc<Runtime> {
        let (heap, roots) = (Heap::new(config).unwrap(), (0..roots).map(|_| AtomicU32::new(0)).collect());
        let (weak, owners, pending, log) = Default::default();
        Arc::new(Runtime { heap, roots, weak, owners, pending, log })
    }

    fn attach(self: &Arc<Self>) -> Thread {
        // SAFETY: the tests keep the contract, or break it in ways that verification finds first.
        let mut raw = unsafe { self.heap.attach() };
        raw.enter();
        let node = raw.define_shape(node_shape(None)).unwrap();
        Thread { raw, node, runtime: Arc::clone(self) }
    }
}

impl Roots for Runtime {
    fn strong(&self, _: Scope, visit: &mut dyn FnMut(Ref) -> Ref) -> Checked<()> {
        let roots = self.roots.iter().filter(|root| root.load(Relaxed) != 0);
        roots.for_each(|root| root.store(visit(Ref(root.load(Relaxed))).0, Relaxed));
        Ok(())
    }

    fn owner(&self, shape: ShapeId) -> Ref {
        let owners = self.owners.lock().unwrap();
        owners.iter().find(|owner| owner.0 == shape).map_or(Ref::NULL, |owner| self.weak.lock().unwrap()[owner.1])
    }

    fn weak(&self, _: Scope, survivor: &mut dyn FnMut(Ref) -> Option<Ref>) {
        for root in self.weak.lock().unwrap().iter_mut().filter(|root| !root.is_null()) {
            *root = survivor(*root).unwrap_or_default();
        }
    }

    fn finished(&self, collection: &Collection, pending: &[Ref]) {
        self.log.lock().unwrap().push(*collection);
        *self.pending.lock().unwrap() = pending.to_vec();
    }
}

struct Thread {
    raw: RawMutator,
    node: ShapeId,
    runtime: Arc<Runtime>,
}

impl Thread {
    fn root(&self, index: usize) -> Ref {
        Ref(self.runtime.roots[index].load(Relaxed))
    }

    fn set_root(&self, index: usize, object: Ref) {
        self.runtime.roots[index].store(object.0, Relaxed);
    }

    fn allocate(&mut self, request: Request) -> Result<Ref, AllocationError> {
        self.raw.allocate(request, &*self.runtime)
    }

    fn collect(&mut self, scope: Scope) {
        self.raw.collect(scope, &*self.runtime).unwrap();
    }

    fn get(&self, object: Ref, offset: usize) -> Ref {
        Ref(self.raw.load(object, offset, Kind::Reference).unwrap() as u32)
    }

    fn set(&mut self, object: Ref, offset: usize, target: Ref) {
        self.raw.store(object, offset, Kind::Reference, target.0.into()).unwrap();
    }

    fn node(&mut self, tag: u32) -> Ref {
        let node = self.allocate(Request::instance(self.node)).unwrap();
        self.raw.store(node, TAG, Kind::Int, tag.into()).unwrap();
        node
    }

    fn tag(&self, node: Ref) -> u32 {
        self.raw.load(node, TAG, Kind::Int).unwrap() as u32
    }

    /// Puts a new node in front of the list at a root.
    fn push(&mut self, root: usize, tag: u32) -> Result<(), AllocationError> {
        let node = self.allocate(Request::instance(self.node))?;
        self.raw.store(node, TAG, Kind::Int, tag.into())?;
        self.set(node, NEXT, self.root(root));
        self.set_root(root, node);
        Ok(())
    }

    fn tags(&self, root: usize) -> impl Iterator<Item = u32> {
        let nodes =
            std::iter::successors(Some(self.root(root)), |&node| (!node.is_null()).then(|| self.get(node, NEXT)));
        // The bound ends a test in which a broken collector has made a cycle.
        nodes.take(5_000_000).take_while(|node| !node.is_null()).map(|node| self.tag(node))
    }

    fn is_old(&self, object: Ref) -> bool {
        self.runtime.heap.0.old.filled().contains(&(object.0 as usize))
    }

    fn array_shape(&mut self, kind: Kind) -> ShapeId {
        self.raw.define_shape(Shape::Array(kind)).unwrap()
    }
}
