//! Where the VM keeps references outside the heap, and what it does when some of them die.

use std::sync::atomic::Ordering;

use super::state::FIRST_UNLOADING;
use super::{Stacks, ThreadFrames, Vm};
use crate::Checked;
use crate::memory::{Collection, Ref, Roots, Scope, ShapeId};
use crate::vm::interpreter::Position;
use crate::vm::meta::Slot;
use crate::vm::translate::{SlotSet, root_map};

type Visit<'a> = &'a mut dyn FnMut(Ref) -> Ref;

fn update(root: &mut Ref, visit: Visit<'_>) {
    if !root.is_null() {
        *root = visit(*root);
    }
}

fn roots_at(position: Position, callee_overlaps: bool) -> SlotSet {
    // Arguments belong to the callee, which may have overwritten them.
    let limit = if callee_overlaps { position.op().b.into() } else { usize::MAX };
    root_map(position.method, position.index, limit)
}

/// `Class` objects, loaders and modules have one place each, which `weak` updates. `strong` only keeps them alive.
impl Roots for Vm {
    fn strong(&self, scope: Scope, visit: Visit<'_>) -> Checked<()> {
        let threads = self.threads.lock().all();
        for thread in threads {
            let mut stacks = thread.stacks.lock();
            let visited = stacks
                .check()
                .and_then(|()| stacks.through_frame_objects(self, visit, |stacks, visit| stacks.visit(scope, visit)));
            visited.map_err(|v| v.at(|| stacks.describe(&thread)))?;
        }
        self.pending.lock().references.iter_mut().for_each(|reference| update(reference, visit));
        self.spares.lock().roots().for_each(|spare| update(spare, visit));
        if scope == Scope::Young {
            self.loaders.lock().visit_all(&mut |object| _ = visit(object));
            return Ok(());
        }
        self.loaders.lock().visit_immortal(&mut |object| _ = visit(object));
        self.classes.for_each(|class| {
            if class.is_immortal() {
                visit(class.mirror.get());
            }
        });
        if self.options.checked { self.check_shared_areas() } else { Ok(()) }
    }

    fn owner(&self, shape: ShapeId) -> Ref {
        self.classes.get(shape).map_or(Ref::NULL, |class| class.mirror.get())
    }

    fn weak(&self, scope: Scope, survivor: &mut dyn FnMut(Ref) -> Option<Ref>) {
        self.strings.lock().update(scope, survivor);
        self.monitors.lock().update(survivor);
        self.observer.iter().for_each(|observer| observer.collected(survivor));
        let dead_loaders: Vec<_> = self.loaders.lock().sweep(survivor).into_iter().collect();
        if scope == Scope::Young {
            return;
        }
        let mut area = self.method_area.lock();
        let mut dead_classes = Vec::new();
        self.classes.for_each(|class| {
            // A class that is still being defined has no `Class` object yet.
            if !class.mirror.get().is_null() {
                class.mirror.set(survivor(class.mirror.get()));
            }
            if class.mirror.is_dead() && area.class(class.id).is_some() {
                dead_classes.push(class.id);
            }
        });
        if !(dead_classes.is_empty() && dead_loaders.is_empty())
            && let Err(violation) = area.unload(&dead_classes, &dead_loaders)
        {
            return self.end(Err(violation.into()));
        }
        self.placements.lock().forget(&dead_classes);
        self.unloading_threshold.store((2 * area.bytes()).max(FIRST_UNLOADING), Ordering::Relaxed);
        self.dead_shapes.lock().extend(self.classes.free_dead());
    }

    fn finished(&self, collection: &Collection, references: &[Ref]) {
        let mut pending = self.pending.lock();
        pending.references.extend(references);
        if let Some(handler) = pending.handler.take_if(|_| !references.is_empty()) {
            self.scheduler.unpark(&handler.seat);
        }
        self.remember(*collection);
        if self.options.log_gc {
            let number = self.collections.fetch_add(1, Ordering::Relaxed);
            self.options.console.log_collection(self.scheduler.now(), number, collection);
        }
    }
}

impl Vm {
    /// Checks the areas that all threads share, but for the heap, which checks itself.
    pub fn check_shared_areas(&self) -> Checked<()> {
        self.method_area.lock().check()?;
        self.strings.lock().check()?;
        let mut pools = Ok(());
        self.classes.for_each(|class| {
            pools = std::mem::replace(&mut pools, Ok(())).and_then(|()| class.constants.pool.check())
        });
        pools.and_then(|()| self.direct.check())
    }
}

impl Stacks {
    /// In the model, checks the three areas that belong to the thread.
    pub fn check(&self) -> Checked<()> {
        let ThreadFrames::Model(frames) = &self.frames else { return Ok(()) };
        let depth = frames.stack.frame_count();
        frames.stack.check()?;
        self.native.check(depth)?;
        frames.pc.check(self.native.current_method(depth).or(frames.stack.current_method()))
    }

    /// Each frame, newest first, with the slots that keep a heap object alive.
    pub fn frame_roots(&self) -> impl Iterator<Item = (Position, Vec<(Slot, Ref)>)> {
        let (frames, mut callee_overlaps) = (self.frames(), false);
        (1..=frames.depth()).rev().filter_map(move |depth| {
            let position = frames.position(depth)?;
            let roots = roots_at(position, std::mem::replace(&mut callee_overlaps, !position.is_entry));
            let slots = (0..64 * roots.len()).filter(|slot| roots[slot / 64] >> (slot % 64) & 1 == 1);
            let held = slots.map(|slot| (slot as Slot, frames.reference(depth, slot)));
            Some((
                position,
                held.filter(|&(_, object)| !object.is_null() && self.frame_object(object).is_none()).collect(),
            ))
        })
    }

    fn visit(&mut self, scope: Scope, visit: Visit<'_>) -> Checked<()> {
        let frames = self.frames_mut();
        let mut callee_overlaps = false;
        for depth in (1..=frames.depth()).rev() {
            let Some(position) = frames.position(depth) else { continue };
            frames.visit(depth, &roots_at(position, callee_overlaps), visit)?;
            callee_overlaps = !position.is_entry;
            if scope != Scope::Young && !position.method.class().is_immortal() {
                visit(position.method.class().mirror.get());
            }
        }
        self.native.visit_roots(visit);
        self.locks.0.iter_mut().for_each(|held| update(&mut held.object, visit));
        [&mut self.object, &mut self.exception, &mut self.scoped_values]
            .into_iter()
            .for_each(|root| update(root, visit));
        Ok(())
    }
}
