//! A naive check of the whole heap (`spec/collector.md`).
//!
//! It reads shapes as the runtime gave them, and uses none of the collector's descriptors or tracing.

use std::cell::RefCell;

use super::WORD;
use super::heap::Shared;
use super::objects::{self, Objects, slot_of};
use crate::memory::{Ref, Roots, Scope, Shape, ShapeId};
use crate::rule::require;
use crate::{Checked, Kind, Rule, Violation};

/// Checks the heap, runs a collection that returns its pending references, and checks again.
///
/// The first check finds a runtime's mistakes before the collector trips over them; the second finds ours.
pub fn around(
    heap: &Shared,
    objects: Objects,
    scope: Scope,
    roots: &dyn Roots,
    collect: impl FnOnce(&dyn Roots) -> Checked<Vec<Ref>>,
) -> Checked<Vec<Ref>> {
    let recorder = Recorder { roots, results: RefCell::default() };
    recorder.strong(scope, &mut |root| root)?;
    check(heap, objects, &recorder.results.take(), "before")?;
    let pending = collect(&recorder)?;
    check(heap, objects, &[recorder.results.take(), pending.clone()].concat(), "after")?;
    Ok(pending)
}

/// Keeps the roots as a collection leaves them, for a runtime may not be asked again after `weak`.
struct Recorder<'a> {
    roots: &'a dyn Roots,
    results: RefCell<Vec<Ref>>,
}

impl Roots for Recorder<'_> {
    fn strong(&self, scope: Scope, visit: &mut dyn FnMut(Ref) -> Ref) -> Checked<()> {
        let mut results = self.results.borrow_mut();
        results.clear();
        self.roots.strong(scope, &mut |root| {
            let moved = visit(root);
            results.push(moved);
            moved
        })
    }

    fn owner(&self, shape: ShapeId) -> Ref {
        self.roots.owner(shape)
    }

    fn weak(&self, scope: Scope, survivor: &mut dyn FnMut(Ref) -> Option<Ref>) {
        self.roots.weak(scope, &mut |root| survivor(root).inspect(|&moved| self.results.borrow_mut().push(moved)));
    }
}

fn check(heap: &Shared, objects: Objects, roots: &[Ref], when: &str) -> Checked<()> {
    let all = parse(heap, objects, when)?;
    let exists = |target: Ref| target.is_null() || all.binary_search_by_key(&target, |&(object, _)| object).is_ok();
    for &root in roots {
        require!(Rule::GcRootValid, exists(root), "{when} a collection, the root {root:?} is not an object");
    }
    let is_young = |object: Ref| object.0 as usize >= heap.old.reserved.end;
    let remembered = heap.arena.remembered();
    for &(object, shape) in &all {
        let at = object.0 as usize;
        let check_field = |offset: usize| -> Checked<()> {
            let slot = slot_of(at, 0) + offset / 4;
            let target = objects.get(slot);
            let field = format_args!("{when} a collection, offset {offset} of {object:?} refers to {target:?}");
            require!(Rule::GcFieldValid, exists(target), "{field}, which is not an object");
            let found = is_young(object) || !is_young(target) || remembered.contains(slot);
            require!(Rule::GcRemembered, found, "{field}, which is young, and the slot is not remembered");
            Ok(())
        };
        match shape {
            Shape::Instance { fields, .. } => {
                let mut references = fields.iter().filter(|field| field.kind == Kind::Reference);
                references.try_for_each(|field| check_field(field.offset as usize))?;
            }
            Shape::Array(kind @ Kind::Reference) => {
                (0..objects.length(at))
                    .try_for_each(|index| check_field(heap.config.format.element_offset(*kind, index)))?;
            }
            Shape::Array(_) => {}
        }
    }
    Ok(())
}

/// Every object, by rising address.
fn parse<'a>(heap: &Shared, objects: Objects<'a>, when: &str) -> Checked<Vec<(Ref, &'a Shape)>> {
    let mut all = Vec::new();
    for space in heap.spaces() {
        let (mut at, top) = (space.filled().start, space.filled().end);
        while at < top {
            let (object, mark) = (Ref(at as u32), objects.mark(at));
            let words = match objects::gap(mark) {
                Some(words) => words,
                None => {
                    let id = objects.shape(at, mark);
                    let unknown = || format!("{when} a collection, {object:?} has the undefined shape {}", id.0);
                    let entry =
                        objects.shapes.get(id).ok_or_else(|| Violation::new(Rule::GcShapeDefined, unknown()))?;
                    all.push((object, &entry.shape));
                    match entry.shape {
                        Shape::Instance { size, .. } => (size as usize).div_ceil(WORD),
                        Shape::Array(kind) => heap.config.format.array_size(kind, objects.length(at)) / WORD,
                    }
                }
            };
            let room = top - at;
            require!(
                Rule::GcParsable,
                (1..=room).contains(&words),
                "{when} a collection, {object:?} takes {words} words, and its space has {room} left"
            );
            at += words;
        }
    }
    Ok(all)
}
