//! A thread's own piece of eden.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::space::Space;
use super::{KIB, arena, objects};

/// A thread that allocates little wastes little; each refill doubles the size.
const SMALLEST: usize = KIB;
const LARGEST: usize = 64 * KIB;
/// Zeroing goes just ahead of the cursor, so that the lines are still in the first-level cache when they are used.
const ZERO_STEP: usize = 4 * KIB;

/// `cursor..end` is free, and the part of it below `zeroed` is zero.
#[derive(Default)]
pub struct Tlab {
    cursor: usize,
    zeroed: usize,
    end: usize,
    /// The size of the last refill.
    size: usize,
}

impl Tlab {
    /// The fast path.
    #[inline(always)]
    pub fn bump(&mut self, words: usize) -> Option<usize> {
        self.bump_below(self.zeroed, words)
    }

    /// The fast path for a caller that writes every word itself.
    #[inline(always)]
    pub fn bump_unzeroed(&mut self, words: usize) -> Option<usize> {
        self.bump_below(self.end, words)
    }

    #[inline(always)]
    fn bump_below(&mut self, limit: usize, words: usize) -> Option<usize> {
        let at = self.cursor;
        (at + words <= limit).then(|| {
            self.cursor = at + words;
            at
        })
    }

    /// The words left.
    pub fn room(&self) -> usize {
        self.end - self.cursor
    }

    /// Whether an object that does not fit should go beside the buffer, because too much of it would be wasted.
    pub fn is_worth_keeping(&self, words: usize) -> bool {
        self.room() > self.size / 32 || words > LARGEST / 4
    }

    /// Zeroes more of the buffer, which has [`room`](Self::room) for the object, and allocates.
    pub fn extend(&mut self, heap: &[AtomicU64], words: usize) -> usize {
        let at = self.cursor;
        self.cursor += words;
        let zeroed = self.end.min((self.cursor + ZERO_STEP) & !7).max(self.zeroed);
        arena::zero(&heap[self.zeroed.max(at)..zeroed]);
        self.zeroed = zeroed;
        at
    }

    /// Swaps the buffer for one with room for `words`, as one of `threads` that share eden.
    pub fn refill(&mut self, heap: &[AtomicU64], eden: &Space, words: usize, threads: usize) -> Option<()> {
        let share = eden.capacity() / (16 * threads);
        let size = (self.size * 2).clamp(SMALLEST, LARGEST).min(share).max(words);
        let fresh = eden.claim(words, size)?;
        self.seal(heap);
        *self = Tlab { cursor: fresh.start, zeroed: fresh.start, end: fresh.end, size };
        Some(())
    }

    /// Makes the unused part walkable. A thread does so before it stands still, so no other touches its TLAB.
    pub fn seal(&self, heap: &[AtomicU64]) {
        objects::fill(heap, self.cursor..self.end);
    }

    /// Undoes `seal`.
    pub fn unseal(&self, heap: &[AtomicU64]) {
        if self.cursor < self.zeroed {
            heap[self.cursor].store(0, Relaxed);
        }
    }

    /// Drops a buffer that a collection has emptied.
    pub fn forget(&mut self) {
        *self = Tlab { size: self.size / 4, ..Tlab::default() };
    }
}
