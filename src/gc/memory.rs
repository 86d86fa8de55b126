//! Unchecked access to objects, and the write barrier, from one pointer.
#![allow(unsafe_code)]

use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU16, AtomicU32, AtomicU64, fence};

use super::remembered::{self, CARD_SLOTS};
use super::{SLOT, WORD};
use crate::Kind;
use crate::memory::Ref;

/// What lies at the base, where null points and no object can be.
#[repr(C, align(128))]
pub(super) struct Control {
    pub must_poll: AtomicBool,
    /// The lowest reference to a young object. Null and old objects are below it.
    pub young: u32,
    pub slot_bits: *const AtomicU64,
    pub cards: *const AtomicU8,
    /// For the safe interface, which finds its roots here.
    pub context: AtomicPtr<()>,
}

/// A heap in one register. No method calls anything or checks anything.
///
/// # Safety
/// Every method needs the heap to be alive. Those that take an object also need a mutator of this thread between
/// `enter` and `leave`, a current reference that is not null, and the offset of a field or an element of that
/// `kind`, aligned to its size. A reference that is stored must be current or null. Offset 0 with [`Kind::Long`] is
/// the mark word, and the rest of the header may be read as [`Kind::Int`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Memory(pub(super) NonNull<u8>);

// SAFETY: it is an address, and every use of it is unsafe.
unsafe impl Send for Memory {}
// SAFETY: as above.
unsafe impl Sync for Memory {}

/// Evaluates `$body` with `$cell` as the atomic of the kind's width.
macro_rules! with_cell {
    ($address:expr, $kind:expr, |$cell:ident| $body:expr) => {
        match $kind {
            Kind::Boolean | Kind::Byte => with_cell!(@ $address, AtomicU8, $cell, $body),
            Kind::Char | Kind::Short => with_cell!(@ $address, AtomicU16, $cell, $body),
            Kind::Int | Kind::Float | Kind::Reference => with_cell!(@ $address, AtomicU32, $cell, $body),
            Kind::Long | Kind::Double => with_cell!(@ $address, AtomicU64, $cell, $body),
        }
    };
    (@ $address:expr, $atomic:ty, $cell:ident, $body:expr) => {{
        let $cell = &*$address.cast::<$atomic>();
        $body
    }};
}

#[allow(clippy::useless_conversion, reason = "one body serves every width")]
impl Memory {
    /// Reads a field or an element, zero-extended.
    ///
    /// # Safety
    /// See [`Memory`].
    #[inline(always)]
    pub unsafe fn load(self, object: Ref, offset: usize, kind: Kind) -> u64 {
        // SAFETY: the caller names an aligned place of this width in an object.
        unsafe { with_cell!(self.address(object, offset), kind, |cell| u64::from(cell.load(Relaxed))) }
    }

    /// Writes a field or an element. A reference is released, and goes through the write barrier.
    ///
    /// # Safety
    /// See [`Memory`].
    #[inline(always)]
    pub unsafe fn store(self, object: Ref, offset: usize, kind: Kind, bits: u64) {
        let order = if matches!(kind, Kind::Reference) { Release } else { Relaxed };
        // SAFETY: the caller names an aligned place of this width in an object.
        unsafe {
            with_cell!(self.address(object, offset), kind, |cell| cell.store(bits as _, order));
            self.barrier(object, offset, kind, bits);
        }
    }

    /// Writes `new` if the value is `current`, sequentially consistent. Returns the value that was there.
    ///
    /// # Safety
    /// See [`Memory`].
    #[inline(always)]
    pub unsafe fn compare_exchange(self, object: Ref, offset: usize, kind: Kind, current: u64, new: u64) -> u64 {
        // SAFETY: the caller names an aligned place of this width in an object. Remembering a slot that did not
        // change is harmless.
        unsafe {
            let found = with_cell!(self.address(object, offset), kind, |cell| {
                let (Ok(found) | Err(found)) = cell.compare_exchange(current as _, new as _, SeqCst, SeqCst);
                u64::from(found)
            });
            self.barrier(object, offset, kind, new);
            found
        }
    }

    /// Whether a thread has asked for the world to stop.
    ///
    /// # Safety
    /// The heap is alive.
    #[inline(always)]
    pub unsafe fn must_poll(self) -> bool {
        // SAFETY: the caller keeps the heap alive.
        unsafe { self.control().must_poll.load(Relaxed) }
    }

    /// Copies `count` elements of `width` bytes, so that a racing thread sees no torn element.
    ///
    /// # Safety
    /// Both ranges lie in arrays of `kind`, as [`Memory`] says of one element.
    pub(super) unsafe fn copy(self, from: (Ref, usize), to: (Ref, usize), kind: Kind, width: usize, count: usize) {
        // SAFETY: each access is to an element in the caller's ranges, or to a word of such elements.
        unsafe {
            let (source, target) = (self.address(from.0, from.1), self.address(to.0, to.1));
            let bytes = width * count;
            if width == 1 || !(from.1 | to.1).is_multiple_of(width) {
                return source.copy_to(target, bytes);
            }
            let each = |kind: Kind, at: usize| self.store(to.0, to.1 + at, kind, self.load(from.0, from.1 + at, kind));
            let backward = target > source;
            if kind == Kind::Reference && to.0.0 < self.control().young {
                return steps(0..bytes, SLOT, backward, |at| each(Kind::Reference, at));
            }
            if kind == Kind::Reference {
                fence(Release);
            }
            // Whole words in the middle, if both sides have their word boundaries in the same places.
            let head = if from.1 % WORD == to.1 % WORD { (to.1.wrapping_neg() % WORD).min(bytes) } else { bytes };
            let tail = bytes - (bytes - head) % WORD;
            let mut parts = [(0..head, width), (head..tail, WORD), (tail..bytes, width)];
            if backward {
                parts.reverse();
            }
            for (part, width) in parts {
                match width {
                    2 => steps(part, 2, backward, |at| each(Kind::Short, at)),
                    4 => steps(part, 4, backward, |at| each(Kind::Int, at)),
                    _ => steps(part, 8, backward, |at| each(Kind::Long, at)),
                }
            }
        }
    }

    /// The address of a byte of an object. Computing it is safe; using it is not.
    #[inline(always)]
    pub(super) fn address(self, object: Ref, offset: usize) -> *mut u8 {
        self.0.as_ptr().wrapping_add(object.0 as usize * WORD).wrapping_add(offset)
    }

    /// # Safety
    /// The heap lives for `'a`.
    #[inline(always)]
    pub(super) unsafe fn control<'a>(self) -> &'a Control {
        // SAFETY: the arena put it there, and only its atomics change.
        unsafe { self.0.cast().as_ref() }
    }

    #[inline(always)]
    unsafe fn barrier(self, object: Ref, offset: usize, kind: Kind, bits: u64) {
        if !matches!(kind, Kind::Reference) {
            return;
        }
        // SAFETY: the heap is alive, and both tables cover every slot of the old generation.
        unsafe {
            let control = self.control();
            if object.0 < control.young && bits as u32 >= control.young {
                let slot = object.0 as usize * (WORD / SLOT) + offset / SLOT;
                remembered::set(slot, &*control.slot_bits.add(slot / 64), || &*control.cards.add(slot / CARD_SLOTS));
            }
        }
    }
}

#[inline(always)]
fn steps(range: std::ops::Range<usize>, width: usize, backward: bool, step: impl Fn(usize)) {
    let places = (0..range.len() / width).map(|index| range.start + index * width);
    if backward { places.rev().for_each(step) } else { places.for_each(step) }
}
