//! The first half of a collection: finding what is alive (`spec/references.md`).

use std::mem;

use super::Heap;
use crate::Checked;
use crate::layout::{LockState, MarkWord};
use crate::memory::{Ref, Referent, Roots, Scope, Shape, ShapeId, Strength};

/// An object that the collector has reached.
#[derive(Clone, Copy, Debug)]
pub(super) struct Survivor {
    pub(super) object: Ref,
    pub(super) shape: ShapeId,
    pub(super) address: usize,
    pub(super) size: usize,
    /// Its own mark word, saved while the collector uses the one in the header.
    pub(super) mark: MarkWord,
}

/// A live reference object whose referent has not been followed.
#[derive(Clone, Copy)]
struct Discovered {
    reference: Ref,
    address: usize,
    referent: Referent,
}

impl Discovered {
    fn place(self) -> usize {
        self.address + self.referent.offset as usize
    }
}

pub(super) struct Marking<'a> {
    heap: &'a mut Heap,
    roots: &'a dyn Roots,
    scope: Scope,
    /// Also the queue of work: those from `scanned` on have fields that are yet to be followed.
    pub(super) survivors: Vec<Survivor>,
    scanned: usize,
    owner_asked: Vec<bool>,
    discovered: Vec<Discovered>,
    /// Reference objects whose referent was cleared or is due for finalization.
    pub(super) pending: Vec<Ref>,
}

impl<'a> Marking<'a> {
    pub(super) fn new(heap: &'a mut Heap, roots: &'a dyn Roots, scope: Scope) -> Self {
        let owner_asked = vec![false; heap.shapes.id_bound()];
        let (survivors, discovered, pending) = Default::default();
        Marking { heap, roots, scope, survivors, scanned: 0, owner_asked, discovered, pending }
    }

    pub(super) fn run(&mut self) -> Checked<()> {
        self.mark_roots()?;
        self.trace()?;
        // What a finalizer can reach may include more reference objects, whose turn comes in the next round.
        loop {
            self.clear(|strength| matches!(strength, Strength::Soft | Strength::Weak))?;
            if !self.revive_finalizable()? {
                break;
            }
            self.trace()?;
        }
        self.clear(|strength| strength == Strength::Phantom)
    }

    fn mark_roots(&mut self) -> Checked<()> {
        let (roots, mut outcome) = (self.roots, Ok(()));
        roots.strong(self.scope, &mut |root| {
            if outcome.is_ok() {
                outcome = self.reach(root);
            }
            root
        })?;
        outcome
    }

    /// Marks an object, in the lock bits of its mark word.
    fn reach(&mut self, object: Ref) -> Checked<()> {
        if !self.is_unreached(object)? {
            return Ok(());
        }
        let found = self.heap.find(object)?;
        let (address, shape, size) = (found.address, found.shape, self.heap.size(found));
        let mark = self.heap.mark_at(address);
        self.heap.set_mark_at(address, mark.with_lock(LockState::Marked));
        self.survivors.push(Survivor { object, shape, address, size, mark });
        Ok(())
    }

    fn is_unreached(&self, object: Ref) -> Checked<bool> {
        Ok(!object.is_null() && self.heap.mark(object)?.lock() != LockState::Marked)
    }

    /// Marks all that the marked objects keep alive: their fields, and their classes.
    fn trace(&mut self) -> Checked<()> {
        let mut targets = Vec::new();
        while let Some(&Survivor { object, shape, address, .. }) = self.survivors.get(self.scanned) {
            self.scanned += 1;
            let found = self.heap.object_at(address)?;
            let discovered = match found.map.shape {
                Shape::Instance { referent: Some(referent), .. } if self.lets_go(address, referent.strength) => {
                    Some(Discovered { reference: object, address, referent })
                }
                _ => None,
            };
            self.discovered.extend(discovered);
            let strong = self.heap.reference_places(found).filter(|&at| Some(at) != discovered.map(Discovered::place));
            targets.extend(strong.map(|at| Ref(self.heap.u32_at(at))));
            if !mem::replace(&mut self.owner_asked[shape.0 as usize], true) {
                targets.push(self.roots.owner(shape));
            }
            targets.drain(..).try_for_each(|target| self.reach(target))?;
        }
        Ok(())
    }

    /// Whether the referent of this reference object is anything but an ordinary field.
    fn lets_go(&self, address: usize, strength: Strength) -> bool {
        match strength {
            Strength::Soft => self.scope == Scope::LastResort,
            Strength::Final { next } => self.heap.u32_at(address + next as usize) == 0,
            Strength::Weak | Strength::Phantom => true,
        }
    }

    /// Settles the discovered references of the chosen strengths. Returns those whose referent is not marked.
    fn decide(&mut self, chosen: impl Fn(Strength) -> bool) -> Checked<Vec<Discovered>> {
        let mut due = Vec::new();
        for discovered in mem::take(&mut self.discovered) {
            if !chosen(discovered.referent.strength) {
                self.discovered.push(discovered);
            } else if self.is_unreached(Ref(self.heap.u32_at(discovered.place())))? {
                self.pending.push(discovered.reference);
                due.push(discovered);
            }
        }
        Ok(due)
    }

    fn clear(&mut self, chosen: impl Fn(Strength) -> bool) -> Checked<()> {
        self.decide(chosen)?.into_iter().for_each(|due| self.heap.set_u32_at(due.place(), 0));
        Ok(())
    }

    /// Marks the objects whose finalizers are due. Says whether there were any.
    fn revive_finalizable(&mut self) -> Checked<bool> {
        let all_due = self.decide(|strength| matches!(strength, Strength::Final { .. }))?;
        for due in &all_due {
            if let Strength::Final { next } = due.referent.strength {
                self.heap.set_u32_at(due.address + next as usize, due.reference.0);
            }
            self.reach(Ref(self.heap.u32_at(due.place())))?;
        }
        Ok(!all_due.is_empty())
    }
}
