//! The first half of a full collection: finding the live objects of both generations.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::gang::Gang;
use super::live::LiveMap;
use super::objects::Objects;
use super::references::{self, Discovered};
use super::stealing::{self, Task, Worker};
use super::trace::{self, Tracer};
use crate::Checked;
use crate::memory::{Ref, Roots, Scope, ShapeId};

/// Fills `live`, decides references, and returns the pending ones.
pub fn mark(objects: Objects, live: LiveMap, scope: Scope, roots: &dyn Roots, gang: &mut Gang) -> Checked<Vec<Ref>> {
    let seen: Vec<_> = (0..objects.shapes.limit()).map(|_| AtomicBool::new(false)).collect();
    let mut marker = Marker::new(objects, live, scope, &seen);
    roots.strong(scope, &mut |root| marker.keep(root))?;
    Ok(references::process(&mut marker, |marker| {
        stealing::drain(marker, gang);
        // Only this thread may ask the runtime for owners, and an owner may lead to objects of more shapes.
        while !marker.new_shapes.is_empty() {
            for shape in std::mem::take(&mut marker.new_shapes) {
                marker.keep(roots.owner(shape));
            }
            stealing::drain(marker, gang);
        }
    }))
}

struct Marker<'a> {
    objects: Objects<'a>,
    live: LiveMap<'a>,
    scope: Scope,
    /// For each shape, whether it has a live object.
    seen: &'a [AtomicBool],
    /// Those whose owner has not been kept yet.
    new_shapes: Vec<ShapeId>,
    stack: Vec<Task>,
    discovered: Vec<Discovered>,
}

impl<'a> Marker<'a> {
    fn new(objects: Objects<'a>, live: LiveMap<'a>, scope: Scope, seen: &'a [AtomicBool]) -> Self {
        Marker { objects, live, scope, seen, new_shapes: Vec::new(), stack: Vec::new(), discovered: Vec::new() }
    }

    #[inline(always)]
    fn reach<const SHARED: bool>(&mut self, object: Ref) {
        if !object.is_null() && self.live.reach::<SHARED>(object.0 as usize) {
            self.stack.push(trace::task(object, 0));
        }
    }
}

impl Worker for Marker<'_> {
    #[inline(always)]
    fn stack(&mut self) -> &mut Vec<Task> {
        &mut self.stack
    }

    #[inline(always)]
    fn prepare(&self, task: Task) {
        self.objects.prefetch(Ref(task.at() as u32));
    }

    #[inline(always)]
    fn perform<const SHARED: bool>(&mut self, task: Task) -> usize {
        let at = task.at();
        let shape = self.objects.shape(at, self.objects.mark(at));
        let descriptor = self.objects.descriptor(shape);
        if trace::slice_of(task) == 0 {
            self.live.cover::<SHARED>(at, self.objects.size(at, descriptor));
            let seen = &self.seen[shape.0 as usize];
            if !seen.load(Relaxed) && !seen.swap(true, Relaxed) {
                self.new_shapes.push(shape);
            }
        }
        trace::scan::<SHARED>(self, task, shape, descriptor)
    }

    fn fork(&self) -> Self {
        Marker::new(self.objects, self.live, self.scope, self.seen)
    }

    fn join(&mut self, mut other: Self) {
        self.new_shapes.append(&mut other.new_shapes);
        self.discovered.append(&mut other.discovered);
    }
}

impl<'a> Tracer<'a> for Marker<'a> {
    #[inline(always)]
    fn objects(&self) -> &Objects<'a> {
        &self.objects
    }

    fn keep(&mut self, object: Ref) -> Ref {
        self.reach::<false>(object);
        object
    }

    #[inline(always)]
    fn follow<const SHARED: bool>(&mut self, slot: usize) {
        self.reach::<SHARED>(self.objects.get(slot));
    }

    fn survivor(&self, object: Ref) -> Option<Ref> {
        self.live.is_live(object.0 as usize).then_some(object)
    }

    fn clears_soft(&self) -> bool {
        self.scope == Scope::LastResort
    }

    fn discovered(&mut self) -> &mut Vec<Discovered> {
        &mut self.discovered
    }
}
