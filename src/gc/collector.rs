//! What the thread that has stopped the world does: choosing a collection, running it, and resizing the spaces.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::arena::GRAIN;
use super::compact::Compaction;
use super::gang::Gang;
use super::heap::Shared;
use super::objects::Objects;
use super::policy::{Policy, Survival};
use super::space::Space;
use super::sync::unpoisoned;
use super::young::Evacuation;
use super::{MIB, WORD, mark, verify};
use crate::Checked;
use crate::memory::{AllocationError, Collection, Ref, Roots, Scope};

/// The state that lasts from one collection to the next.
pub struct Collector {
    policy: Policy,
    gang: Gang,
}

impl Collector {
    /// A collector with no threads yet.
    pub fn new(policy: Policy, workers: Option<usize>) -> Collector {
        Collector { policy, gang: Gang::new(workers) }
    }

    /// Collects until there is room, and claims it before any other thread can.
    pub fn make_room(
        &mut self,
        heap: &Shared,
        words: usize,
        long_lived: bool,
        roots: &dyn Roots,
        mut since: Instant,
    ) -> Result<usize, AllocationError> {
        let outgrows_old = heap.starts_old(words, long_lived) && heap.kept() + words > self.policy.full_at;
        let mut scope = if outgrows_old { Scope::Full } else { Scope::Young };
        loop {
            scope = self.collect(heap, scope, roots, since)?;
            let margin = if scope == Scope::Young { 0 } else { self.policy.margin() };
            if words + margin <= self.policy.free(heap.kept()) {
                break;
            }
            since = Instant::now();
            scope = match scope {
                Scope::Young => Scope::Full,
                Scope::Full => Scope::LastResort,
                Scope::LastResort => return Err(AllocationError::Exhausted),
            };
        }
        let old = heap.starts_old(words, long_lived);
        heap.old.set_capacity(usize::MAX);
        let at = heap.claim(words, old).expect("the free space has been counted");
        if old && scope != Scope::Young {
            self.policy.after_full(heap.kept());
        }
        self.resize(heap);
        Ok(at)
    }

    /// Collects at least `scope`, in a pause that began at `since`, and returns what it did collect.
    pub fn collect(&mut self, heap: &Shared, scope: Scope, roots: &dyn Roots, since: Instant) -> Checked<Scope> {
        let scope = if heap.kept() > self.policy.full_at { scope.max(Scope::Full) } else { scope };
        let before = heap.used() * WORD;
        let shapes = unpoisoned(heap.shapes.lock());
        let objects = Objects::new(&heap.arena, &shapes, heap.config.format);
        let mut run = |roots: &dyn Roots| match scope {
            Scope::Young => self.collect_young(heap, objects, roots),
            Scope::Full | Scope::LastResort => self.collect_all(heap, objects, scope, roots),
        };
        let pending = if heap.config.verify { verify::around(heap, objects, scope, roots, run) } else { run(roots) }?;
        drop(shapes);
        self.resize(heap);
        self.trim(heap, scope);
        roots.finished(&Collection { scope, before, after: heap.used() * WORD, pause: since.elapsed() }, &pending);
        Ok(scope)
    }

    fn collect_young(&mut self, heap: &Shared, objects: Objects, roots: &dyn Roots) -> Checked<Vec<Ref>> {
        let [first, second] = &heap.survivors;
        let (from, to) = if first.used() > 0 { (first, second) } else { (second, first) };
        let (old, old_before) = (&heap.old, heap.old.used());
        old.set_capacity(usize::MAX);
        let remembered = heap.arena.remembered();
        let evacuation = Evacuation { objects, remembered, old, survivors: to, tenure: self.policy.tenure };
        let (pending, visits) = evacuation.run(roots, &mut self.gang)?;
        from.set_used(0);
        heap.eden.set_used(0);

        let promoted = old.used() - old_before;
        let survival = Survival { visits, promoted, aging: to.used() };
        self.policy.after_young(&survival, heap.kept(), heap.mutators.load(Relaxed));
        heap.counts.promoted_words.fetch_add(promoted as u64, Relaxed);
        heap.counts.young_collections.fetch_add(1, Relaxed);
        Ok(pending)
    }

    fn collect_all(&mut self, heap: &Shared, objects: Objects, scope: Scope, roots: &dyn Roots) -> Checked<Vec<Ref>> {
        let (live, filled) = (heap.arena.live_map(), &heap.spaces().map(Space::filled));
        let result = mark::mark(objects, live, scope, roots, &mut self.gang).and_then(|mut pending| {
            let words = Compaction { objects, live, filled }.run(scope, roots, &mut pending, &mut self.gang)?;
            Ok((pending, words, filled[1..].iter().map(|range| live.count(range)).sum::<usize>()))
        });
        filled.iter().for_each(|range| live.clear(range));
        let (pending, words, promoted) = result?;
        // Nothing is young now.
        let remembered = heap.arena.remembered();
        remembered.take_cards(filled[0].end, |card| remembered.take_slots(card, drop));
        heap.old.set_used(words);
        heap.spaces()[1..].iter().for_each(|space| space.set_used(0));

        self.policy.after_full(words);
        heap.counts.promoted_words.fetch_add(promoted as u64, Relaxed);
        heap.counts.full_collections.fetch_add(1, Relaxed);
        Ok(pending)
    }

    /// Shares out the free space, so that the spaces together cannot fill past the limit.
    pub fn resize(&self, heap: &Shared) {
        let kept = heap.kept();
        let eden = self.policy.eden(kept);
        heap.eden.set_capacity(eden);
        heap.survivors.iter().for_each(|space| space.set_capacity(Policy::survivors(eden)));
        let growth = self.policy.full_at.saturating_sub(kept).min(self.policy.free(kept + eden));
        heap.old.set_capacity(heap.old.used() + growth);
    }

    /// Returns memory that a space no longer needs, unless the heap is within its initial size.
    fn trim(&self, heap: &Shared, scope: Scope) {
        let extent = |space: &Space| space.touched().max(space.filled().end) - space.reserved.start;
        let resident = heap.spaces().into_iter().map(extent).sum::<usize>() * WORD;
        if resident <= heap.config.initial.unwrap_or(0) {
            return;
        }
        // Eden's size swings between young collections, and taking pages back costs more than keeping a few.
        let tolerated = if scope == Scope::Young && resident <= heap.config.max { 32 * MIB } else { MIB };
        for space in heap.spaces() {
            let needed = (space.reserved.start + space.capacity().max(space.used())).next_multiple_of(GRAIN);
            let spare = needed..space.touched().next_multiple_of(GRAIN);
            if spare.len() > tolerated && heap.arena.discard(spare) {
                space.set_touched(needed);
            }
        }
    }
}
