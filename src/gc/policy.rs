//! How large each space may be, and when a collection is a full one.
//!
//! It looks at sizes and never at a clock, so a single-threaded program collects at the same points on every run.

use super::{Config, MIB, WORD};
use crate::layout::MarkWord;

/// Eden stays in the last-level cache while little survives.
const SMALL_EDEN: usize = 4 * MIB;
/// Eden grows past this only in step with the old generation, or with the initial size.
const MODEST_EDEN: usize = 64 * MIB;
const LARGEST_EDEN: usize = 1024 * MIB;
/// The old generation may grow to this before its first collection.
const SMALL_OLD: usize = 16 * MIB;
/// The words to allocate for each word that a young collection has to copy.
const ALLOCATION_PER_COPY: usize = 64;
/// The words of copying that a root or a remembered slot costs.
const SOURCE_COST: usize = 2;

/// The sizes, in words, that a heap is working with.
pub struct Policy {
    max: usize,
    initial: usize,
    adaptive: bool,
    /// The most that eden can ever be.
    pub largest_eden: usize,
    /// What eden should be if there is room.
    eden: usize,
    /// A collection is a full one once more than this has been kept outside eden.
    pub full_at: usize,
    /// The age at which objects are promoted.
    pub tenure: u8,
}

impl Policy {
    /// The sizes to start with.
    pub fn new(config: &Config) -> Policy {
        let (max, young) = (config.max / WORD, config.young.map(|bytes| bytes / WORD));
        // The survivor spaces and the old generation's reserve need addresses too.
        let addressable = ((1 << 32) - max) / 2;
        let largest_eden =
            young.unwrap_or(LARGEST_EDEN.min(max / 3)).clamp(max.min(MIB) / 64, addressable.min(max / 2));
        let eden = if young.is_some() { largest_eden } else { SMALL_EDEN.min(largest_eden) };
        let (initial, adaptive) = (config.initial.unwrap_or(0) / WORD, young.is_none());
        let mut policy = Policy { max, initial, adaptive, largest_eden, eden, full_at: 0, tenure: MarkWord::MAX_AGE };
        policy.after_full(0);
        policy
    }

    /// The words that are free when `kept` are in use.
    pub fn free(&self, kept: usize) -> usize {
        self.max.saturating_sub(kept)
    }

    /// Eden's capacity. It leaves as much again free, for the copies.
    pub fn eden(&self, kept: usize) -> usize {
        self.eden.min(self.free(kept) / 2)
    }

    /// The capacity of a survivor space beside an eden of this size.
    pub fn survivors(eden: usize) -> usize {
        eden / 4
    }

    /// The words that a full collection must leave free. With less, the program would do little but collect.
    pub fn margin(&self) -> usize {
        self.max / 64
    }

    /// Adapts to a young collection that copied `copied` words, of which `aging` stay young, from `sources` slots.
    pub fn after_young(&mut self, copied: usize, aging: usize, sources: usize, kept: usize) {
        if self.adaptive {
            let wanted = (copied + sources * SOURCE_COST) * ALLOCATION_PER_COPY;
            let ceiling = MODEST_EDEN.max(self.initial).max(kept).min(self.largest_eden);
            // It grows at once and shrinks slowly, because survival comes in bursts.
            self.eden = wanted.clamp(self.eden - self.eden / 8, self.eden * 4).max(SMALL_EDEN).min(ceiling);
        }
        // Waiting for objects to die pays only while copying them again costs little.
        self.tenure = if aging > self.eden / ALLOCATION_PER_COPY { 1 } else { MarkWord::MAX_AGE };
    }

    /// Adapts to a full collection that left `live` words.
    pub fn after_full(&mut self, live: usize) {
        let grown = (2 * live).max(live + SMALL_OLD).max(self.initial);
        self.full_at = grown.min(live + self.free(live) / 4 * 3);
    }
}
