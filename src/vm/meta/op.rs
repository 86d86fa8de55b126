//! One operation of translated code, as it lies in memory.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// An index into a frame: the local variables, then the operand stack.
pub type Slot = u16;

/// What an operation does: the code that runs it, and a word for that code. Only `interpreter::compile` makes one.
#[derive(Clone, Copy)]
pub struct Handler {
    /// The address of a function whose type the machine knows.
    pub function: usize,
    /// A constant, an offset or the address of what the instruction is linked to.
    pub word: u64,
}

/// An operation in register form. As a rule it computes `a` from `b` and `c`.
///
/// Linking replaces its handler, once, while other threads may run it.
#[repr(C)]
pub struct Op {
    function: AtomicUsize,
    pub a: Slot,
    pub b: Slot,
    pub c: Slot,
    pub d: u16,
    word: AtomicU64,
}

impl Op {
    /// The distance between neighbours.
    pub const SIZE: i32 = size_of::<Op>() as i32;

    pub fn new(handler: Handler, [a, b, c, d]: [u16; 4]) -> Op {
        Op { function: AtomicUsize::new(handler.function), a, b, c, d, word: AtomicU64::new(handler.word) }
    }

    /// `c` and `d` for a branch that goes this many operations forward.
    pub fn branch_fields(distance: i32) -> [u16; 2] {
        let bytes = distance * Op::SIZE;
        [bytes as u16, (bytes >> 16) as u16]
    }

    /// How many bytes away a branch's target is.
    #[inline(always)]
    pub fn branch(&self) -> i32 {
        i32::from(self.c) | i32::from(self.d) << 16
    }

    #[inline(always)]
    pub fn function(&self) -> usize {
        self.function.load(Acquire)
    }

    #[inline(always)]
    pub fn word(&self) -> u64 {
        self.word.load(Relaxed)
    }

    /// Makes an unlinked operation do `handler`, unless another thread has linked it. If it may not `stay`, the
    /// operation remains unlinked, but `handler` can run on it this once. Returns the function to run.
    ///
    /// The caller holds a lock, for the word must go with the function.
    pub fn link(&self, unlinked: usize, handler: Handler, stay: bool) -> usize {
        if self.function() != unlinked {
            return self.function();
        }
        // Handlers that do not stay have one word or none, so a thread that is about to run one keeps its own.
        if handler.word != 0 {
            self.word.store(handler.word, Relaxed);
        }
        if stay {
            self.function.store(handler.function, Release);
        }
        handler.function
    }
}
