//! How large each space may be, and when a collection is a full one.
//!
//! It looks at sizes and never at a clock, so a single-threaded program collects at the same points on every run.

use super::{Config, MIB, WORD};
use crate::layout::MarkWord;

/// The least for each thread, for stopping one has its cost.
const SMALL_EDEN: usize = 4 * MIB;
/// Up to this size eden stays in the last-level cache, so growing costs nothing but memory.
const CACHED_EDEN: usize = 16 * MIB;
/// The least for each of very many threads.
const CROWDED_EDEN: usize = MIB / 4;
/// Eden grows past this only in step with the old generation, or with the initial size.
const MODEST_EDEN: usize = 64 * MIB;
const LARGEST_EDEN: usize = 1024 * MIB;
/// The bounds on the least growth of the old generation between full collections, which is a 32nd of the limit.
const OLD_GROWTH: (usize, usize) = (16 * MIB, 64 * MIB);
/// The words to allocate for each unit of a young collection's [`Survival::cost`].
const ALLOCATION_PER_COST: usize = 48;
/// The same for an eden that no longer fits the cache, where each allocation costs more.
const UNCACHED_ALLOCATION_PER_COST: usize = 14;
/// Survivors may stay young for long while they are less than this part of eden.
const AGING_SHARE: usize = 64;

/// What a young collection found.
pub struct Survival {
    /// Roots and remembered slots visited, and objects copied.
    pub visits: usize,
    /// The words that were promoted.
    pub promoted: usize,
    /// The words that stay young.
    pub aging: usize,
}

impl Survival {
    /// Roughly in nanoseconds.
    fn cost(&self) -> usize {
        12 * self.visits + (self.promoted + self.aging) / 2
    }
}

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

    /// Adapts to a young collection that left `kept` words.
    pub fn after_young(&mut self, survival: &Survival, kept: usize, threads: usize) {
        if self.adaptive {
            let cost = survival.cost();
            let wanted = (cost * ALLOCATION_PER_COST).min(CACHED_EDEN).max(cost * UNCACHED_ALLOCATION_PER_COST);
            let floor = (SMALL_EDEN * threads).min(CACHED_EDEN).max(CROWDED_EDEN * threads);
            let ceiling = MODEST_EDEN.max(self.initial).max(kept).min(self.largest_eden);
            // It grows at once and shrinks slowly, because survival comes in bursts.
            self.eden = wanted.clamp(self.eden - self.eden / 8, self.eden * 4).max(floor).min(ceiling);
        }
        // Waiting for objects to die pays only while copying them again costs little.
        self.tenure = if survival.aging > self.eden / AGING_SHARE { 1 } else { MarkWord::MAX_AGE };
    }

    /// Adapts to a full collection that left `live` words.
    pub fn after_full(&mut self, live: usize) {
        let growth = (self.max / 32).clamp(OLD_GROWTH.0, OLD_GROWTH.1).max(live);
        let grown = (live + growth).max(self.initial);
        self.full_at = grown.min(live + self.free(live) / 4 * 3);
    }
}
