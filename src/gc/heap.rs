//! A heap: its spaces, and what its threads share.
#![allow(unsafe_code)]

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};

use super::arena::{self, Arena, FIRST, GRAIN};
use super::collector::Collector;
use super::policy::Policy;
use super::safepoint::Safepoint;
use super::shapes::Shapes;
use super::space::Space;
use super::{Config, Error, KIB, MIB, RawMutator, WORD, gang, young};
use crate::memory::Usage;

/// A garbage-collected heap. Clones share it; its memory and threads go with the last clone or mutator.
#[derive(Clone)]
pub struct Heap(pub(super) Arc<Shared>);

impl Heap {
    /// Reserves address space. Memory is touched only as objects need it.
    pub fn new(config: Config) -> Result<Heap, Error> {
        config.check()?;
        Ok(Heap(Arc::new(Shared::new(config)?)))
    }

    /// As `new`, but backs `max` bytes with memory at once, to spare the page faults later: `-XX:+AlwaysPreTouch`.
    pub fn pretouched(config: Config) -> Result<Heap, Error> {
        Heap::new(config).inspect(|heap| heap.0.pretouch())
    }

    /// Gives a thread its way into the heap. It starts as after `leave`, so `enter` comes first.
    ///
    /// # Safety
    /// The mutator checks nothing, so its user promises what the model heap would check:
    /// - it allocates, collects, polls and touches objects only between `enter` and `leave`;
    /// - each reference it is given is current, and null only as a value;
    /// - offsets, kinds and counts fit the object, and each shape's fields fit its size and the format;
    /// - the roots of a collection are complete for all threads, and each is visited once per call;
    /// - no mark word is set to `Marked` or to another class, and no shape is released while it has objects.
    pub unsafe fn attach(&self) -> RawMutator {
        RawMutator::new(Arc::clone(&self.0))
    }

    /// Sizes and counts.
    pub fn usage(&self) -> Usage {
        self.0.usage()
    }
}

impl fmt::Debug for Heap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Heap").field("config", &self.0.config).field("usage", &self.usage()).finish()
    }
}

/// Counts since the heap was made.
#[derive(Default)]
pub(super) struct Counts {
    pub young_collections: AtomicU64,
    pub full_collections: AtomicU64,
    pub tlab_refills: AtomicU64,
    pub promoted_words: AtomicU64,
}

pub(super) struct Shared {
    pub config: Config,
    pub arena: Arena,
    pub old: Space,
    /// Between collections one of them is empty.
    pub survivors: [Space; 2],
    pub eden: Space,
    pub safepoint: Safepoint,
    pub mutators: AtomicUsize,
    pub shapes: Mutex<Shapes>,
    /// Locked by the thread that has stopped the world.
    pub collector: Mutex<Collector>,
    pub counts: Counts,
}

impl Shared {
    fn new(config: Config) -> Result<Shared, Error> {
        let policy = Policy::new(&config);
        let eden = policy.largest_eden;
        // Addresses are cheap: with room for a full heap and all that copying can waste, promotion cannot fail.
        let waste = eden / 4 + 2 * young::BUFFER * config.workers.unwrap_or(gang::DEFAULT_LIMIT);
        let mut end = FIRST;
        let sizes = [config.max / WORD + waste, Policy::survivors(eden), Policy::survivors(eden), eden];
        let [old, first, second, eden] = sizes.map(|words| {
            let start = end;
            end = (start + words).next_multiple_of(GRAIN);
            Space::new(start..end)
        });
        let shared = Shared {
            config,
            arena: Arena::new(old.reserved.end, end)?,
            old,
            survivors: [first, second],
            eden,
            safepoint: Safepoint::default(),
            mutators: AtomicUsize::new(0),
            shapes: Mutex::default(),
            collector: Mutex::new(Collector::new(policy, config.workers)),
            counts: Counts::default(),
        };
        if config.max / WORD >= 32 * MIB {
            // A program that stays within the first part of each space never pays for clearing a huge page.
            let large = shared.spaces().into_iter().map(|space| space.reserved.start + 2 * MIB..space.reserved.end);
            large.filter(|words| !words.is_empty()).for_each(|words| shared.arena.prefer_huge_pages(words));
        }
        super::sync::unpoisoned(shared.collector.lock()).resize(&shared);
        Ok(shared)
    }

    /// Only for a heap that no thread knows yet.
    fn pretouch(&self) {
        const SMALLEST_PAGE: usize = 4 * KIB;
        let mut budget = self.config.max / WORD;
        for space in self.spaces().into_iter().rev() {
            let words = &self.arena.words()[space.reserved.clone()][..budget.min(space.reserved.len())];
            words.iter().step_by(SMALLEST_PAGE).for_each(|word| word.store(0, Relaxed));
            budget -= words.len();
        }
    }

    /// By rising address.
    pub fn spaces(&self) -> [&Space; 4] {
        [&self.old, &self.survivors[0], &self.survivors[1], &self.eden]
    }

    /// The words in use outside eden.
    pub fn kept(&self) -> usize {
        self.old.used() + self.survivors[0].used() + self.survivors[1].used()
    }

    /// The words in use.
    pub fn used(&self) -> usize {
        self.kept() + self.eden.used()
    }

    /// Changes whenever eden is emptied.
    pub fn epoch(&self) -> u64 {
        self.counts.young_collections.load(Relaxed) + self.counts.full_collections.load(Relaxed)
    }

    /// Whether an object starts its life in the old generation. A large one does, so that it is never copied.
    pub fn starts_old(&self, words: usize, long_lived: bool) -> bool {
        long_lived || words > self.eden.capacity() / 2
    }

    /// Zeroed words outside any TLAB.
    pub fn claim(&self, words: usize, old: bool) -> Option<usize> {
        let space = if old { &self.old } else { &self.eden };
        let claim = space.claim(words, words)?;
        // Leaving untouched memory alone makes a huge array cost only the pages that are used.
        arena::zero(&self.arena.words()[claim.start..space.touched().clamp(claim.start, claim.end)]);
        Some(claim.start)
    }

    pub fn usage(&self) -> Usage {
        let (used, max) = (self.used() * WORD, self.config.max);
        let planned = self.kept() + self.old.capacity().saturating_sub(self.old.used()) + self.eden.capacity();
        Usage {
            used: used.min(max),
            committed: (planned * WORD).max(used).min(max),
            max,
            young_collections: self.counts.young_collections.load(Relaxed),
            full_collections: self.counts.full_collections.load(Relaxed),
            tlab_refills: self.counts.tlab_refills.load(Relaxed),
            promoted: self.counts.promoted_words.load(Relaxed) * WORD as u64,
        }
    }
}
