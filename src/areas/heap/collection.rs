//! The stages of a collection (`spec/heap.md`).

use std::time::Instant;

use super::marking::{Marking, Survivor};
use super::{Allocator, FIRST_THRESHOLD, Handle, Heap};
use crate::layout::{LockState, MarkWord};
use crate::memory::{Collection, Ref, Roots, Scope};
use crate::rule::require;
use crate::{Checked, Rule};

/// A marked header holds the object's next reference in the 32 bits above the lock bits.
const FORWARD_SHIFT: u32 = 2;

impl Heap {
    /// Collects the whole heap, and then checks it. After a Violation the heap is of no more use.
    pub fn collect(&mut self, scope: Scope, roots: &dyn Roots) -> Checked<()> {
        let (started, before, scope) = (Instant::now(), self.space.used(), scope.max(Scope::Full));
        self.tlabs.clear();

        let mut marking = Marking::new(self, roots, scope);
        marking.run()?;
        let Marking { mut survivors, mut pending, .. } = marking;
        survivors.sort_unstable_by_key(|survivor| survivor.address);

        let planned = self.plan(&survivors);
        if survivors.iter().zip(&planned).any(|(old, new)| old.object != new.object) {
            self.rewrite_fields(&survivors)?;
            self.rewrite_roots(scope, roots)?;
        }
        self.update_weak_roots(scope, roots)?;
        pending.iter_mut().for_each(|reference| *reference = self.forwarded(*reference).expect("it is marked"));
        self.move_objects(&survivors, &planned);
        self.free_the_rest(&planned);

        let after = self.space.used();
        self.threshold = after.saturating_mul(2).max(FIRST_THRESHOLD).min(self.config.max);
        self.collections += 1;
        self.check()?;
        roots.finished(&Collection { scope, before, after, pause: started.elapsed() }, &pending);
        Ok(())
    }

    /// Decides where each survivor goes, and notes in its header what the reference to it will be.
    fn plan(&mut self, survivors: &[Survivor]) -> Vec<Survivor> {
        let mut top = self.space.bounds().start;
        let place = |old: &Survivor| {
            let address = if self.config.allocator == Allocator::Bump { top } else { old.address };
            top = address + old.size;
            let object = self.pointers.after_move(old.object, address);
            let forwarding = MarkWord((object.0 as u64) << FORWARD_SHIFT).with_class(old.mark.class());
            self.set_mark_at(old.address, forwarding.with_lock(LockState::Marked));
            Survivor { object, address, mark: old.mark.aged(), ..*old }
        };
        survivors.iter().map(place).collect()
    }

    /// What the reference to a marked object will be.
    fn forwarded(&self, object: Ref) -> Option<Ref> {
        let mark = self.mark_at(self.pointers.address(object)?);
        (mark.lock() == LockState::Marked).then_some(Ref((mark.0 >> FORWARD_SHIFT) as u32))
    }

    fn rewrite_fields(&mut self, survivors: &[Survivor]) -> Checked<()> {
        let mut places = Vec::new();
        for survivor in survivors {
            places.extend(self.reference_places(self.object_at(survivor.address)?));
            for place in places.drain(..) {
                if let Some(target) = self.forwarded(Ref(self.u32_at(place))) {
                    self.set_u32_at(place, target.0);
                }
            }
        }
        Ok(())
    }

    fn rewrite_roots(&self, scope: Scope, roots: &dyn Roots) -> Checked<()> {
        let mut unmarked = None;
        roots.strong(scope, &mut |root| self.forwarded(root).unwrap_or_else(|| *unmarked.insert(root)))?;
        let unmarked = unmarked.filter(|root| !root.is_null());
        require!(Rule::ReferenceValid, unmarked.is_none(), "{unmarked:?} is a root only after marking");
        Ok(())
    }

    fn update_weak_roots(&self, scope: Scope, roots: &dyn Roots) -> Checked<()> {
        let mut outcome = Ok(());
        roots.weak(scope, &mut |root| {
            if outcome.is_ok() && !root.is_null() {
                outcome = self.address_of(root).map(drop);
            }
            self.forwarded(root)
        });
        outcome
    }

    /// Slides each survivor down to its place, if that is another, and gives it back its mark word.
    fn move_objects(&mut self, survivors: &[Survivor], planned: &[Survivor]) {
        for (old, new) in survivors.iter().zip(planned) {
            if old.address != new.address {
                self.space.bytes.copy_within(old.address..old.address + old.size, new.address);
            }
            self.set_mark_at(new.address, new.mark);
        }
    }

    /// Sweeps: each gap between survivors becomes one free block. Their handles get the new addresses.
    fn free_the_rest(&mut self, planned: &[Survivor]) {
        self.space.keep_only(planned.iter().map(|new| new.address..new.address + new.size));
        self.pointers
            .keep_only(planned.iter().map(|new| (new.object, Handle { address: new.address, shape: new.shape })));
    }
}
