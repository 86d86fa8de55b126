//! The young collection: live objects are copied to the empty survivor space, or promoted.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use super::gang::Gang;
use super::objects::{self, Objects, masked, slot_of};
use super::references::{self, Discovered};
use super::remembered::Remembered;
use super::shapes::{Descriptor, References};
use super::space::Space;
use super::stealing::{self, Task, Worker};
use super::sync::unpoisoned;
use super::trace::{self, Tracer};
use super::{KIB, arena, forwarding};
use crate::Checked;
use crate::layout::MarkWord;
use crate::memory::{Ref, Roots, Scope};

/// The words that a worker claims at a time for its copies.
pub const BUFFER: usize = 16 * KIB;
/// Larger objects are claimed one by one, so that at most a sixteenth of a buffer is wasted.
const BUFFERED: usize = BUFFER / 16;
/// Up to this many words, a loop copies faster than a call.
const SMALL: usize = 8;
/// The low bits of a task's `part` say what it is: an object's mask of references, a [`trace::task`], or a card.
const TAG: u32 = 0b11;
const MASKED: u32 = 0;
const CARD: u32 = 0b10;

/// Where a young collection finds and puts things.
#[derive(Clone, Copy)]
pub struct Evacuation<'a> {
    pub objects: Objects<'a>,
    pub remembered: Remembered<'a>,
    /// Always has room for every young object.
    pub old: &'a Space,
    /// The empty survivor space. What does not fit is promoted.
    pub survivors: &'a Space,
    /// Objects of this age are promoted.
    pub tenure: u8,
}

impl Evacuation<'_> {
    /// Collects. Returns the pending references, and the number of roots, remembered slots and copies.
    pub fn run(self, roots: &dyn Roots, gang: &mut Gang) -> Checked<(Vec<Ref>, usize)> {
        let large = Mutex::new(());
        let mut copier = Copier::new(self, &large);
        self.remembered.take_cards(self.old.filled().end, |card| copier.stack.push(Task::new(card, CARD)));
        roots.strong(Scope::Young, &mut |root| {
            copier.visits += 1;
            copier.keep(root)
        })?;
        let pending = references::process(&mut copier, |copier| stealing::drain(copier, gang));
        roots.weak(Scope::Young, &mut |root| copier.survivor(root));
        copier.retire_buffers();
        Ok((pending, copier.visits))
    }
}

struct Copier<'a> {
    heap: Evacuation<'a>,
    /// The first word of the young generation.
    young: usize,
    to_space: Range<usize>,
    /// Unused words of the survivor space, and of the old generation.
    buffers: [Range<usize>; 2],
    /// Held to forward an object too large for a buffer, because a loser could not give its claim back.
    large: &'a Mutex<()>,
    stack: Vec<Task>,
    discovered: Vec<Discovered>,
    /// Scratch space for one card.
    card_slots: Vec<usize>,
    visits: usize,
}

impl<'a> Copier<'a> {
    fn new(heap: Evacuation<'a>, large: &'a Mutex<()>) -> Self {
        let (young, to_space) = (heap.old.reserved.end, heap.survivors.reserved.clone());
        let (stack, discovered, card_slots) = Default::default();
        Copier { heap, young, to_space, buffers: [0..0, 0..0], large, stack, discovered, card_slots, visits: 0 }
    }

    /// Whether an object is where it will be after the collection, as null is.
    #[inline(always)]
    fn stays(&self, object: Ref) -> bool {
        (object.0 as usize) < self.young || self.to_space.contains(&(object.0 as usize))
    }

    /// The copy of a young object, made now unless it has been.
    #[inline(always)]
    fn evacuate<const SHARED: bool>(&mut self, object: Ref) -> Ref {
        let (objects, at) = (&self.heap.objects, object.0 as usize);
        let cell = &objects.words[at];
        let mark = MarkWord(cell.load(Relaxed));
        if let Some(copy) = forwarding::destination(mark) {
            return copy;
        }
        let descriptor = objects.descriptor(objects.shape(at, mark));
        let words = objects.size(at, descriptor);
        let buffer = &mut self.buffers[usize::from(mark.age() >= self.heap.tenure)];
        let to = buffer.start;
        if words > BUFFERED || to + words > buffer.end {
            return self.evacuate_slowly::<SHARED>(object, mark, words, descriptor);
        }
        if !SHARED {
            cell.store(forwarding::pointer(Ref(to as u32)).0, Relaxed);
        } else if let Err(copy) = forwarding::race(cell, mark, Ref(to as u32)) {
            return copy;
        }
        buffer.start = to + words;
        self.copy(at, to, mark, words, descriptor)
    }

    #[cold]
    #[inline(never)]
    fn evacuate_slowly<const SHARED: bool>(
        &mut self,
        object: Ref,
        mark: MarkWord,
        words: usize,
        descriptor: Descriptor,
    ) -> Ref {
        let Evacuation { objects, old, survivors, tenure, .. } = self.heap;
        let promote = mark.age() >= tenure;
        let promotion = |wanted| old.claim(words, wanted).expect("the old generation has room for all that is young");
        if words <= BUFFERED {
            self.retire_buffer(promote);
            match if promote { Some(promotion(BUFFER)) } else { survivors.claim(words, BUFFER) } {
                Some(fresh) => self.buffers[usize::from(promote)] = fresh,
                None => self.heap.tenure = 0,
            }
            return self.evacuate::<SHARED>(object);
        }
        let at = object.0 as usize;
        let turn = unpoisoned(self.large.lock());
        if let Some(copy) = forwarding::destination(objects.mark(at)) {
            return copy;
        }
        let to = (!promote).then(|| survivors.claim(words, words)).flatten().unwrap_or_else(|| promotion(words)).start;
        objects.words[at].store(forwarding::pointer(Ref(to as u32)).0, Relaxed);
        drop(turn);
        self.copy(at, to, mark, words, descriptor)
    }

    #[inline(always)]
    fn copy(&mut self, at: usize, to: usize, mark: MarkWord, words: usize, descriptor: Descriptor) -> Ref {
        let heap = self.heap.objects.words;
        let (original, copy) = (&heap[at..][..words], &heap[to..][..words]);
        copy[0].store(mark.aged().0, Relaxed);
        if words <= SMALL {
            (1..words).for_each(|word| copy[word].store(original[word].load(Relaxed), Relaxed));
        } else {
            arena::copy(&original[1..], &copy[1..]);
        }
        self.visits += 1;
        match descriptor.references() {
            References::Masked(0) => {}
            References::Masked(mask) => self.stack.push(Task::new(to, mask)),
            _ => self.stack.push(trace::task(Ref(to as u32), 0)),
        }
        Ref(to as u32)
    }

    #[inline(never)]
    fn scan_card<const SHARED: bool>(&mut self, card: usize) -> usize {
        // The targets lie anywhere in eden. Asking for all of them first overlaps their cache misses.
        let (objects, mut slots) = (self.heap.objects, std::mem::take(&mut self.card_slots));
        self.heap.remembered.take_slots(card, |slot| {
            objects.prefetch(objects.get(slot));
            slots.push(slot);
        });
        let count = slots.len();
        slots.drain(..).for_each(|slot| self.follow::<SHARED>(slot));
        self.card_slots = slots;
        self.visits += count;
        4 + count
    }

    fn retire_buffer(&mut self, promoted: bool) {
        let rest = std::mem::take(&mut self.buffers[usize::from(promoted)]);
        let space = if promoted { self.heap.old } else { self.heap.survivors };
        if !rest.is_empty() && !space.give_back(&rest) {
            objects::fill(self.heap.objects.words, rest);
        }
    }

    fn retire_buffers(&mut self) {
        self.retire_buffer(false);
        self.retire_buffer(true);
    }
}

impl Worker for Copier<'_> {
    #[inline(always)]
    fn stack(&mut self) -> &mut Vec<Task> {
        &mut self.stack
    }

    #[inline(always)]
    fn prepare(&self, task: Task) {
        let objects = &self.heap.objects;
        if task.part() & TAG == MASKED {
            masked(slot_of(task.at(), 0), task.part(), |slot| objects.prefetch(objects.get(slot)));
        }
    }

    #[inline(always)]
    fn perform<const SHARED: bool>(&mut self, task: Task) -> usize {
        let at = task.at();
        match task.part() & TAG {
            MASKED => {
                masked(slot_of(at, 0), task.part(), |slot| self.follow::<SHARED>(slot));
                2
            }
            CARD => self.scan_card::<SHARED>(at),
            _ => {
                let objects = &self.heap.objects;
                let shape = objects.shape(at, objects.mark(at));
                let descriptor = objects.descriptor(shape);
                trace::scan::<SHARED>(self, task, shape, descriptor)
            }
        }
    }

    fn fork(&self) -> Self {
        Copier::new(self.heap, self.large)
    }

    fn join(&mut self, mut other: Self) {
        other.retire_buffers();
        self.discovered.append(&mut other.discovered);
        self.visits += other.visits;
    }
}

impl<'a> Tracer<'a> for Copier<'a> {
    #[inline(always)]
    fn objects(&self) -> &Objects<'a> {
        &self.heap.objects
    }

    fn keep(&mut self, object: Ref) -> Ref {
        if self.stays(object) { object } else { self.evacuate::<false>(object) }
    }

    #[inline(always)]
    fn follow<const SHARED: bool>(&mut self, slot: usize) {
        let mut target = self.heap.objects.get(slot);
        if (target.0 as usize) < self.young {
            return;
        }
        if !self.stays(target) {
            target = self.evacuate::<SHARED>(target);
            self.heap.objects.set(slot, target);
        }
        if slot < slot_of(self.young, 0) && target.0 as usize >= self.young {
            self.heap.remembered.add(slot);
        }
    }

    fn survivor(&self, object: Ref) -> Option<Ref> {
        if self.stays(object) {
            Some(object)
        } else {
            forwarding::destination(self.heap.objects.mark(object.0 as usize))
        }
    }

    fn clears_soft(&self) -> bool {
        false
    }

    fn discovered(&mut self) -> &mut Vec<Discovered> {
        &mut self.discovered
    }
}
