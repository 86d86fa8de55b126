//! The second half of a full collection: live objects slide to the start of the old generation, in order.

use std::ops::Range;

use super::arena::{self, FIRST};
use super::gang::Gang;
use super::live::{self, LiveMap};
use super::objects::Objects;
use super::stealing::{self, Task, Worker};
use crate::Checked;
use crate::memory::{Ref, Roots, Scope};

/// A marked heap.
pub struct Compaction<'a> {
    pub objects: Objects<'a>,
    pub live: LiveMap<'a>,
    /// The filled part of each space, by rising address.
    pub filled: &'a [Range<usize>],
}

impl Compaction<'_> {
    /// Moves the objects, updates all references and `pending`, and returns the words that are live.
    pub fn run(self, scope: Scope, roots: &dyn Roots, pending: &mut [Ref], gang: &mut Gang) -> Checked<usize> {
        let Compaction { objects, live, filled } = self;
        let end = filled.iter().fold(FIRST, |next, range| live.assign(range, next));
        let stack = filled.iter().flat_map(live::chunks).map(|chunk| Task::new(chunk, 0)).collect();
        let mut updater = Updater { objects, live, settled: live.find(false, filled[0].clone()), stack };

        roots.strong(scope, &mut |root| updater.moved(root))?;
        roots.weak(scope, &mut |root| (root.is_null() || live.is_live(root.0 as usize)).then(|| updater.moved(root)));
        pending.iter_mut().for_each(|reference| *reference = updater.moved(*reference));
        stealing::drain(&mut updater, gang);

        filled.iter().for_each(|range| self.slide(range.start.max(updater.settled)..range.end));
        Ok(end - FIRST)
    }

    /// Moves each run of adjacent live objects as one.
    fn slide(&self, mut rest: Range<usize>) {
        loop {
            let start = self.live.find(true, rest.clone());
            if start == rest.end {
                return;
            }
            rest.start = self.live.find(false, start..rest.end);
            let run = &self.objects.words[start..rest.start];
            let to = self.live.destination(Ref(start as u32)).0 as usize;
            arena::copy(run, &self.objects.words[to..to + run.len()]);
        }
    }
}

/// Rewrites the references in the objects that start in a chunk, before anything moves.
struct Updater<'a> {
    objects: Objects<'a>,
    live: LiveMap<'a>,
    /// Nothing below this moves, for there is no garbage below it.
    settled: usize,
    stack: Vec<Task>,
}

impl Updater<'_> {
    #[inline(always)]
    fn moved(&self, object: Ref) -> Ref {
        if (object.0 as usize) < self.settled { object } else { self.live.destination(object) }
    }
}

impl Worker for Updater<'_> {
    fn stack(&mut self) -> &mut Vec<Task> {
        &mut self.stack
    }

    fn perform<const SHARED: bool>(&mut self, task: Task) -> usize {
        let Range { start, end } = self.live.own_part(task.at());
        let (objects, mut effort) = (self.objects, 16);
        let mut at = self.live.find(true, start..end);
        while at < end {
            let words = objects.all_slots(at, |slot| {
                let target = objects.get(slot);
                if target.0 as usize >= self.settled {
                    objects.set(slot, self.live.destination(target));
                }
            });
            effort += 1;
            at += words;
            // A branch lets the processor run ahead through adjacent objects, where a search would make it wait.
            if at < end && !self.live.is_live(at) {
                at = self.live.find(true, at..end);
            }
        }
        effort
    }

    fn fork(&self) -> Self {
        Updater { stack: Vec::new(), ..*self }
    }

    fn join(&mut self, _: Self) {}
}
