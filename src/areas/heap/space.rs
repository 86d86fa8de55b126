//! The heap's addresses: which are taken, and the bytes behind them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::Allocator;

/// Everything from `top` on is free. So are the holes below it, but only a free list uses those again.
#[derive(Clone, Debug)]
pub(super) struct Space {
    /// Indexed by address. It grows with `top`.
    pub(super) bytes: Vec<u8>,
    allocator: Allocator,
    bounds: Range<usize>,
    top: usize,
    /// Start and end.
    holes: BTreeMap<usize, usize>,
    /// Size and start of the holes of a free list.
    by_size: BTreeSet<(usize, usize)>,
    used: usize,
}

impl Space {
    pub(super) fn new(allocator: Allocator, bounds: Range<usize>) -> Self {
        let (holes, by_size) = Default::default();
        Space { bytes: Vec::new(), allocator, top: bounds.start, bounds, holes, by_size, used: 0 }
    }

    /// Takes `size` bytes from the smallest free block that has them, or else from the top.
    pub(super) fn take(&mut self, size: usize) -> Option<usize> {
        match self.by_size.range((size, 0)..).next() {
            Some(&(_, start)) => Some(self.split(start, size)),
            None => self.bump(size),
        }
    }

    /// Takes `wanted` bytes for a TLAB, or a smaller free block if it has the `needed` ones.
    pub(super) fn take_buffer(&mut self, needed: usize, wanted: usize) -> Option<Range<usize>> {
        let size = self.by_size.last().filter(|largest| largest.0 >= needed).map_or(wanted, |l| l.0.min(wanted));
        self.take(size).map(|start| start..start + size)
    }

    fn bump(&mut self, size: usize) -> Option<usize> {
        let (start, end) = (self.top, self.top.checked_add(size).filter(|&end| end <= self.bounds.end)?);
        if let Some(more) = end.checked_sub(self.bytes.len()) {
            self.bytes.try_reserve(more).or_else(|_| self.bytes.try_reserve_exact(more)).ok()?;
            self.bytes.resize(end, 0);
        }
        self.top = end;
        self.used += size;
        Some(start)
    }

    fn split(&mut self, start: usize, size: usize) -> usize {
        let end = self.remove_hole(start);
        if start + size < end {
            self.add_hole(start + size..end);
        }
        self.used += size;
        start
    }

    /// Frees a range. A free list coalesces it with its neighbours; a bump pointer can only step back over it.
    pub(super) fn give_back(&mut self, mut range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        if self.allocator == Allocator::FreeList || range.end == self.top {
            self.used -= range.len();
        }
        if self.allocator == Allocator::FreeList {
            if let Some((&before, _)) = self.holes.range(..range.start).next_back().filter(|h| *h.1 == range.start) {
                self.remove_hole(before);
                range.start = before;
            }
            if self.holes.contains_key(&range.end) {
                range.end = self.remove_hole(range.end);
            }
        }
        if range.end == self.top { self.top = range.start } else { self.add_hole(range) }
    }

    /// Frees all but the given ranges, which are by rising address.
    pub(super) fn keep_only(&mut self, taken: impl Iterator<Item = Range<usize>>) {
        self.holes.clear();
        self.by_size.clear();
        (self.top, self.used) = (self.bounds.start, 0);
        for range in taken {
            if self.top < range.start {
                self.add_hole(self.top..range.start);
            }
            self.top = range.end;
            self.used += range.len();
        }
    }

    pub(super) fn add_hole(&mut self, hole: Range<usize>) {
        self.holes.insert(hole.start, hole.end);
        if self.allocator == Allocator::FreeList {
            self.by_size.insert((hole.len(), hole.start));
        }
    }

    fn remove_hole(&mut self, start: usize) -> usize {
        let end = self.holes.remove(&start).expect("the caller found this hole");
        self.by_size.remove(&(end - start, start));
        end
    }

    pub(super) fn holes(&self) -> impl Iterator<Item = Range<usize>> {
        self.holes.iter().map(|(&start, &end)| start..end)
    }

    pub(super) fn bounds(&self) -> Range<usize> {
        self.bounds.clone()
    }

    pub(super) fn top(&self) -> usize {
        self.top
    }

    /// The bytes that cannot be taken before the next collection.
    #[inline]
    pub(super) fn used(&self) -> usize {
        self.used
    }
}
