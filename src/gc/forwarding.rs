//! How workers agree on the one copy of a young object.
//!
//! A worker finds room for the copy, races to put that place in the mark word, and copies only if it wins. A loser
//! needs the place and never the contents, which the winner scans. So the race orders nothing else.

use std::sync::atomic::Ordering::Relaxed;

use crate::layout::{LockState, MarkWord};
use crate::memory::Ref;

/// An atomic mark word: in the heap, or loom's.
pub trait MarkCell {
    /// A relaxed compare-and-exchange.
    fn replace(&self, current: u64, new: u64) -> Result<u64, u64>;
}

impl MarkCell for std::sync::atomic::AtomicU64 {
    #[inline(always)]
    fn replace(&self, current: u64, new: u64) -> Result<u64, u64> {
        super::sync::perturb(256);
        self.compare_exchange(current, new, Relaxed, Relaxed)
    }
}

/// The mark word of an object that has moved to `copy`.
#[inline(always)]
pub fn pointer(copy: Ref) -> MarkWord {
    MarkWord(u64::from(copy.0) << 32).with_lock(LockState::Marked)
}

/// Where the object with this mark word has moved, if it has.
#[inline(always)]
pub fn destination(mark: MarkWord) -> Option<Ref> {
    (mark.lock() == LockState::Marked).then_some(Ref((mark.0 >> 32) as u32))
}

/// Forwards an object whose mark word was `mark` to `copy`, or returns the copy of the worker that was first.
#[inline(always)]
pub fn race(cell: &impl MarkCell, mark: MarkWord, copy: Ref) -> Result<(), Ref> {
    match cell.replace(mark.0, pointer(copy).0) {
        Ok(_) => Ok(()),
        Err(found) => Err(destination(MarkWord(found)).expect("only forwarding changes a mark word in a collection")),
    }
}
