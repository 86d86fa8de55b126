//! The side tables of a full collection. They leave mark words alone, and give any object's new place at once.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::{KIB, arena};
use crate::memory::Ref;

/// The words whose objects one task updates.
pub const CHUNK: usize = 64 * KIB;

/// Between collections, `bits` and `overhangs` are zero.
#[derive(Clone, Copy)]
pub struct LiveMap<'a> {
    /// A bit for each word of each live object.
    pub bits: &'a [AtomicU64],
    /// For each 64 words, the new place of the first that is live.
    pub destinations: &'a [AtomicU32],
    /// For each chunk, the last word of the live object that reaches into it from before, or 0.
    pub overhangs: &'a [AtomicU32],
}

impl LiveMap<'_> {
    /// Whether an object has been reached.
    #[inline(always)]
    pub fn is_live(&self, at: usize) -> bool {
        self.bits[at / 64].load(Relaxed) >> (at % 64) & 1 == 1
    }

    /// Sets the bit of an object's first word, and says whether this call was the one that did.
    #[inline(always)]
    pub fn reach<const SHARED: bool>(&self, at: usize) -> bool {
        let bit = 1 << (at % 64);
        !self.is_live(at) && self.set::<SHARED>(at / 64, bit) & bit == 0
    }

    /// Sets the bits of all the words of an object.
    #[inline(always)]
    pub fn cover<const SHARED: bool>(&self, at: usize, words: usize) {
        let last = at + words - 1;
        let (head, tail) = (u64::MAX << (at % 64), u64::MAX >> (63 - last % 64));
        if at / 64 == last / 64 {
            self.set::<SHARED>(at / 64, head & tail);
            return;
        }
        self.set::<SHARED>(at / 64, head);
        self.bits[at / 64 + 1..last / 64].iter().for_each(|bits| bits.store(u64::MAX, Relaxed));
        self.set::<SHARED>(last / 64, tail);
        (at / CHUNK + 1..=last / CHUNK).for_each(|chunk| self.overhangs[chunk].store(last as u32, Relaxed));
    }

    #[inline(always)]
    fn set<const SHARED: bool>(&self, index: usize, bits: u64) -> u64 {
        let cell = &self.bits[index];
        if SHARED {
            return cell.fetch_or(bits, Relaxed);
        }
        let before = cell.load(Relaxed);
        cell.store(before | bits, Relaxed);
        before
    }

    /// Gives the live words of `range` places from `next` on, and returns the place after them.
    pub fn assign(&self, range: &Range<usize>, mut next: usize) -> usize {
        for index in blocks(range) {
            self.destinations[index].store(next as u32, Relaxed);
            next += self.bits[index].load(Relaxed).count_ones() as usize;
        }
        next
    }

    /// The live words of a space.
    pub fn count(&self, range: &Range<usize>) -> usize {
        self.bits[blocks(range)].iter().map(|bits| bits.load(Relaxed).count_ones() as usize).sum()
    }

    /// The new place of a live object, after `assign`.
    #[inline(always)]
    pub fn destination(&self, object: Ref) -> Ref {
        let at = object.0 as usize;
        let before = self.bits[at / 64].load(Relaxed) & !(u64::MAX << (at % 64));
        Ref(self.destinations[at / 64].load(Relaxed) + before.count_ones())
    }

    /// The first word of `range` that is live, or dead, as asked; or the end of the range.
    #[inline(always)]
    pub fn find(&self, live: bool, range: Range<usize>) -> usize {
        let mut at = range.start;
        while at < range.end {
            let bits = self.bits[at / 64].load(Relaxed);
            let matches = (if live { bits } else { !bits }) >> (at % 64);
            if matches != 0 {
                return range.end.min(at + matches.trailing_zeros() as usize);
            }
            at = (at / 64 + 1) * 64;
        }
        range.end
    }

    /// The part of a chunk in which its own objects start.
    pub fn own_part(&self, chunk: usize) -> Range<usize> {
        let overhang = self.overhangs[chunk].load(Relaxed) as usize;
        (chunk * CHUNK).max(overhang + 1)..(chunk + 1) * CHUNK
    }

    /// Clears the tables over `range`.
    pub fn clear(&self, range: &Range<usize>) {
        arena::zero(&self.bits[blocks(range)]);
        chunks(range).for_each(|chunk| self.overhangs[chunk].store(0, Relaxed));
    }
}

fn blocks(range: &Range<usize>) -> Range<usize> {
    range.start / 64..range.end.div_ceil(64)
}

/// The chunks that overlap `range`.
pub fn chunks(range: &Range<usize>) -> Range<usize> {
    range.start / CHUNK..range.end.div_ceil(CHUNK)
}
