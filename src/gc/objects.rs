//! The objects of a stopped heap, as a collector reads them.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::arena::Arena;
use super::shapes::{Descriptor, Entry, References, Shapes};
use super::{SLOT, WORD};
use crate::layout::{Format, Header, LockState, MarkWord};
use crate::memory::{Ref, ShapeId};

/// The slot at `offset` bytes into the object at `at`.
#[inline(always)]
pub fn slot_of(at: usize, offset: u32) -> usize {
    at * (WORD / SLOT) + offset as usize / SLOT
}

/// Marks unused words, so that a walk can step over them. No object is `Marked` outside a collection.
#[inline]
pub fn fill(words: &[AtomicU64], gap: Range<usize>) {
    if !gap.is_empty() {
        words[gap.start].store(MarkWord((gap.len() as u64) << 32).with_lock(LockState::Marked).0, Relaxed);
    }
}

/// The length of the gap that starts with this word, if one does.
pub fn gap(first: MarkWord) -> Option<usize> {
    (first.lock() == LockState::Marked).then_some((first.0 >> 32) as usize)
}

/// Bounds-checked access to headers and slots.
#[derive(Clone, Copy)]
pub struct Objects<'a> {
    pub words: &'a [AtomicU64],
    slots: &'a [AtomicU32],
    descriptors: &'a [AtomicU64],
    pub shapes: &'a Shapes,
    compact: bool,
}

impl<'a> Objects<'a> {
    /// The objects in `arena`.
    pub fn new(arena: &'a Arena, shapes: &'a Shapes, format: Format) -> Objects<'a> {
        let compact = format.header == Header::Compact;
        Objects { words: arena.words(), slots: arena.slots(), descriptors: arena.descriptors(), shapes, compact }
    }

    /// The first word of an object.
    #[inline(always)]
    pub fn mark(&self, at: usize) -> MarkWord {
        MarkWord(self.words[at].load(Relaxed))
    }

    /// The shape of an object whose mark word is or was `mark`.
    #[inline(always)]
    pub fn shape(&self, at: usize, mark: MarkWord) -> ShapeId {
        ShapeId(if self.compact { mark.class() } else { self.slots[slot_of(at, 8)].load(Relaxed) })
    }

    /// The descriptor of a shape.
    #[inline(always)]
    pub fn descriptor(&self, shape: ShapeId) -> Descriptor {
        Descriptor::of(self.descriptors, shape)
    }

    /// The entry of a shape that has objects.
    pub fn entry(&self, shape: ShapeId) -> &'a Entry {
        self.shapes.get(shape).expect("an object's shape is defined")
    }

    /// The length of an array.
    #[inline(always)]
    pub fn length(&self, at: usize) -> u32 {
        self.slots[slot_of(at, if self.compact { 8 } else { 12 })].load(Relaxed)
    }

    /// The words of an object.
    #[inline(always)]
    pub fn size(&self, at: usize, descriptor: Descriptor) -> usize {
        descriptor.words(|| self.length(at))
    }

    /// The reference in a slot.
    #[inline(always)]
    pub fn get(&self, slot: usize) -> Ref {
        Ref(self.slots[slot].load(Relaxed))
    }

    /// Writes a slot, with no barrier.
    #[inline(always)]
    pub fn set(&self, slot: usize, target: Ref) {
        self.slots[slot].store(target.0, Relaxed);
    }

    /// Starts loading an object's header.
    #[inline(always)]
    pub fn prefetch(&self, object: Ref) {
        crate::os::memory::prefetch(self.words.as_ptr().wrapping_add(object.0 as usize));
    }

    /// Reports every reference slot of an object, its referent too, and returns its size.
    #[inline(always)]
    pub fn all_slots(&self, at: usize, mut visit: impl FnMut(usize)) -> usize {
        let shape = self.shape(at, self.mark(at));
        let descriptor = self.descriptor(shape);
        let first = slot_of(at, 0);
        match descriptor.references() {
            References::Masked(mask) => masked(first, mask, visit),
            References::Elements(base) => (first + base..first + base + self.length(at) as usize).for_each(visit),
            References::Listed => {
                let entry = self.entry(shape);
                entry.strong.iter().for_each(|&slot| visit(first + slot as usize));
                entry.referent.iter().for_each(|referent| visit(slot_of(at, referent.offset)));
            }
        }
        self.size(at, descriptor)
    }

    /// Reports each object in the filled part of a space.
    pub fn walk(&self, filled: Range<usize>, mut visit: impl FnMut(usize)) {
        let mut at = filled.start;
        while at < filled.end {
            let mark = self.mark(at);
            at += gap(mark).unwrap_or_else(|| {
                visit(at);
                self.size(at, self.descriptor(self.shape(at, mark)))
            });
        }
    }
}

/// Reports the slots from `first` whose bits are set in `mask`.
#[inline(always)]
pub fn masked(first: usize, mut mask: u32, mut visit: impl FnMut(usize)) {
    while mask != 0 {
        visit(first + mask.trailing_zeros() as usize);
        mask &= mask - 1;
    }
}
