//! One mapping for a heap and its tables, seen as slices of atomics so that the collector is safe code.
//!
//! ```text
//! descriptors | slot bits | cards | live bits | destinations | overhangs | control, old | survivors ×2 | eden
//!                                                                        ^ base
//! ```
#![allow(unsafe_code)]

use std::io;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU32, AtomicU64};

use super::live::{CHUNK, LiveMap};
use super::memory::{Control, Memory};
use super::remembered::{CARD_SLOTS, Remembered};
use super::{SLOT, WORD};
use crate::memory::ShapeId;
use crate::os::memory::{PAGE, Reservation};

/// The place of the first object.
pub const FIRST: usize = size_of::<Control>() / WORD;
/// The words that spaces are aligned to.
pub const GRAIN: usize = PAGE / WORD;

/// Types for which any bytes are valid and may be shared.
trait Atomic {}
impl Atomic for AtomicU8 {}
impl Atomic for AtomicU32 {}
impl Atomic for AtomicU64 {}

/// The memory of a heap. Each range is in bytes of the reservation.
pub struct Arena {
    reservation: Reservation,
    descriptors: Range<usize>,
    slot_bits: Range<usize>,
    cards: Range<usize>,
    live_bits: Range<usize>,
    destinations: Range<usize>,
    overhangs: Range<usize>,
    heap: Range<usize>,
}

impl Arena {
    /// Room for `words`, of which those from `young` on are the young generation. Both are multiples of [`GRAIN`].
    pub fn new(young: usize, words: usize) -> io::Result<Arena> {
        let mut end = 0usize;
        let mut next = |bytes: usize| {
            let start = end.next_multiple_of(PAGE);
            end = start + bytes;
            start..end
        };
        let old_slots = young * (WORD / SLOT);
        let descriptors = next(ShapeId::LIMIT as usize * 8);
        let (slot_bits, cards) = (next(old_slots / 8), next(old_slots / CARD_SLOTS));
        let (live_bits, destinations, overhangs) = (next(words / 8), next(words / 64 * 4), next(words / CHUNK * 4));
        let heap = next(words * WORD);
        let reservation = Reservation::new(heap.end)?;
        let arena = Arena { reservation, descriptors, slot_bits, cards, live_bits, destinations, overhangs, heap };
        let control = Control {
            must_poll: AtomicBool::new(false),
            young: young as u32,
            slot_bits: arena.remembered().slot_bits.as_ptr(),
            cards: arena.remembered().cards.as_ptr(),
            context: AtomicPtr::default(),
        };
        // SAFETY: the base is page-aligned, the words before `FIRST` hold no object, and nothing shares them yet.
        unsafe { arena.memory().0.cast().write(control) };
        Ok(arena)
    }

    /// The base.
    pub fn memory(&self) -> Memory {
        Memory(NonNull::new(self.reservation.start().wrapping_add(self.heap.start)).expect("mappings are not at 0"))
    }

    /// Sets the flag that [`Memory::must_poll`] reads.
    pub fn ask_for_polls(&self, on: bool) {
        // SAFETY: the mapping lives as long as `self`.
        unsafe { self.memory().control() }.must_poll.store(on, Relaxed);
    }

    /// The heap by words.
    #[inline]
    pub fn words(&self) -> &[AtomicU64] {
        self.slice(&self.heap)
    }

    /// The heap by slots.
    pub fn slots(&self) -> &[AtomicU32] {
        self.slice(&self.heap)
    }

    /// A word for each shape id.
    #[inline]
    pub fn descriptors(&self) -> &[AtomicU64] {
        self.slice(&self.descriptors)
    }

    /// The tables of the write barrier.
    pub fn remembered(&self) -> Remembered<'_> {
        let (cards, card_groups) = (self.slice(&self.cards), self.slice(&self.cards));
        Remembered { slot_bits: self.slice(&self.slot_bits), cards, card_groups }
    }

    /// The tables of a full collection.
    pub fn live_map(&self) -> LiveMap<'_> {
        let (destinations, overhangs) = (self.slice(&self.destinations), self.slice(&self.overhangs));
        LiveMap { bits: self.slice(&self.live_bits), destinations, overhangs }
    }

    /// Asks for huge pages behind these words.
    pub fn prefer_huge_pages(&self, words: Range<usize>) {
        self.reservation.prefer_huge_pages(self.bytes(words));
    }

    /// Returns the memory of unused words, aligned to [`GRAIN`]. Says whether they now read as zero.
    pub fn discard(&self, words: Range<usize>) -> bool {
        assert!(words.start >= GRAIN && words.end <= self.words().len());
        // SAFETY: the range is in the heap and past the control block, and only a stopped world's collector calls this.
        unsafe { self.reservation.discard(self.bytes(words)) }
    }

    fn bytes(&self, words: Range<usize>) -> Range<usize> {
        self.heap.start + words.start * WORD..self.heap.start + words.end * WORD
    }

    #[inline]
    fn slice<T: Atomic>(&self, bytes: &Range<usize>) -> &[T] {
        let length = (bytes.end - bytes.start) / size_of::<T>();
        // SAFETY: each range is a page-aligned part of the mapping, which lives as long as `self`.
        unsafe { std::slice::from_raw_parts(self.reservation.start().add(bytes.start).cast(), length) }
    }
}

/// Zeroes words that the calling thread has claimed.
#[inline]
pub fn zero(words: &[AtomicU64]) {
    // SAFETY: atomics may be written through a shared reference, and no other thread knows these.
    unsafe { words.as_ptr().cast_mut().write_bytes(0, words.len()) }
}

/// Copies words that no other thread writes to words that the calling thread has claimed. They may overlap.
#[inline]
pub fn copy(from: &[AtomicU64], to: &[AtomicU64]) {
    assert_eq!(from.len(), to.len());
    // SAFETY: both have this length, atomics may be written through a shared reference, and nothing races.
    unsafe { from.as_ptr().copy_to(to.as_ptr().cast_mut(), to.len()) }
}
