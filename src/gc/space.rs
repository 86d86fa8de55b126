//! A range of the heap that fills from its start.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::sync::AtomicUsize;

/// Objects and fillers lie end to end up to `top`. Claims are lock-free; all else changes while the world stands.
#[repr(align(128))]
pub struct Space {
    /// Its address range, of which the policy uses a part.
    pub reserved: Range<usize>,
    top: AtomicUsize,
    limit: AtomicUsize,
    /// Memory above both this and `top` is zero and costs nothing.
    touched: AtomicUsize,
}

impl Space {
    /// An empty space with no capacity yet.
    pub fn new(reserved: Range<usize>) -> Space {
        let [top, limit, touched] = [reserved.start; 3].map(AtomicUsize::new);
        Space { reserved, top, limit, touched }
    }

    /// Takes `wanted` words, or all that are left if those are at least `needed`.
    pub fn claim(&self, needed: usize, wanted: usize) -> Option<Range<usize>> {
        let limit = self.limit.load(Relaxed);
        let end = |top: usize| limit.min(top + wanted);
        let start = self.top.fetch_update(Relaxed, Relaxed, |top| (top + needed <= limit).then(|| end(top))).ok()?;
        Some(start..end(start))
    }

    /// Takes back the unused end of the latest claim. Says whether it was the latest.
    pub fn give_back(&self, rest: &Range<usize>) -> bool {
        self.top.compare_exchange(rest.end, rest.start, Relaxed, Relaxed).is_ok()
    }

    /// The part that has been claimed.
    pub fn filled(&self) -> Range<usize> {
        self.reserved.start..self.top.load(Relaxed)
    }

    /// The words that have been claimed.
    pub fn used(&self) -> usize {
        self.filled().len()
    }

    /// The words that may be claimed in all.
    pub fn capacity(&self) -> usize {
        self.limit.load(Relaxed) - self.reserved.start
    }

    /// Sets the capacity, as far as the reserved range allows.
    pub fn set_capacity(&self, words: usize) {
        self.limit.store(self.reserved.start + words.min(self.reserved.len()), Relaxed);
    }

    /// Says that exactly the first `words` are in use.
    pub fn set_used(&self, words: usize) {
        self.set_touched(self.touched().max(self.filled().end));
        self.top.store(self.reserved.start + words, Relaxed);
    }

    /// The end of what earlier objects may have left behind.
    pub fn touched(&self) -> usize {
        self.touched.load(Relaxed)
    }

    /// Says that the memory from `end` on is zero.
    pub fn set_touched(&self, end: usize) {
        self.touched.store(end, Relaxed);
    }
}
