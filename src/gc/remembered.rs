//! The slots of old objects that may refer to young ones.
//!
//! A card table says which parts of the old generation to look at, and a bit for each slot says exactly where. So a
//! young collection never has to find the objects on a card, nor read their other fields.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU64};

use super::{SLOT, WORD};

/// The slots on a card: 2 KiB of heap, whose bits fill a cache line.
pub const CARD_SLOTS: usize = 512;

/// Remembers `slot`, given the word that has its bit. It tests first, so that threads do not fight over the line.
#[inline(always)]
pub fn set<'a>(slot: usize, bits: &AtomicU64, card: impl FnOnce() -> &'a AtomicU8) {
    if bits.load(Relaxed).wrapping_shr(slot as u32) & 1 == 0 {
        std::hint::cold_path();
        bits.fetch_or(1 << (slot % 64), Release);
        card().store(1, Relaxed);
    }
}

/// The collector's view of both tables.
#[derive(Clone, Copy)]
pub struct Remembered<'a> {
    pub slot_bits: &'a [AtomicU64],
    pub cards: &'a [AtomicU8],
    /// The same cards, eight at a time.
    pub card_groups: &'a [AtomicU64],
}

impl Remembered<'_> {
    /// Remembers `slot`.
    #[inline]
    pub fn add(&self, slot: usize) {
        set(slot, &self.slot_bits[slot / 64], || &self.cards[slot / CARD_SLOTS]);
    }

    /// Whether the next young collection would find `slot`.
    pub fn contains(&self, slot: usize) -> bool {
        self.cards[slot / CARD_SLOTS].load(Relaxed) != 0
            && self.slot_bits[slot / 64].load(Relaxed) >> (slot % 64) & 1 == 1
    }

    /// Cleans and reports each dirty card below the word `end`. The caller must `take_slots` of each.
    pub fn take_cards(&self, end: usize, mut visit: impl FnMut(usize)) {
        let groups = (end * (WORD / SLOT)).div_ceil(CARD_SLOTS * 8);
        for (index, group) in self.card_groups[..groups].iter().enumerate() {
            let cards = group.load(Relaxed);
            if cards != 0 {
                group.store(0, Relaxed);
                let dirty = cards.to_ne_bytes().into_iter().enumerate().filter(|&(_, card)| card != 0);
                dirty.for_each(|(card, _)| visit(index * 8 + card));
            }
        }
    }

    /// Forgets and reports each remembered slot of a card.
    #[inline]
    pub fn take_slots(&self, card: usize, mut visit: impl FnMut(usize)) {
        let first = card * (CARD_SLOTS / 64);
        for (index, word) in (first..).zip(&self.slot_bits[first..first + CARD_SLOTS / 64]) {
            // Another worker may be adding the slots of an object that it has just promoted onto this card.
            let mut bits = if word.load(Relaxed) == 0 { 0 } else { word.swap(0, Acquire) };
            while bits != 0 {
                visit(index * 64 + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }
}
