//! What the runtime asks of a thread's frames, whichever machine keeps them.

use super::compile::compile;
use super::{Operation, RawFrames, TypedFrames, fast, model};
use crate::areas::StackOverflowError;
use crate::layout::{Format, Header};
use crate::memory::Ref;
use crate::vm::meta::{Handler, MethodRef, Op, Site, Slot};
use crate::{Checked, Kind};

/// What a `@ReservedStackAccess` method may take beyond `-Xss`, so that an overflow does not break a lock.
pub const STACK_RESERVE: usize = 4096;
const RESERVE_DEPTH: usize = 32;

/// Which machine the code is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Model,
    Fast { compact: bool },
}

impl Engine {
    pub fn new(checked: bool, format: Format) -> Engine {
        if checked { Engine::Model } else { Engine::Fast { compact: format.header == Header::Compact } }
    }

    /// Whether instructions are folded and fused.
    pub fn folds(self) -> bool {
        self != Engine::Model
    }

    pub fn compiler(self) -> fn(Operation) -> Handler {
        match self {
            Engine::Model => compile::<model::Looped>,
            Engine::Fast { compact: false } => compile::<fast::Threaded<false>>,
            Engine::Fast { compact: true } => compile::<fast::Threaded<true>>,
        }
    }
}

/// The operation that a frame is running.
#[derive(Clone, Copy)]
pub struct Position {
    pub method: MethodRef,
    pub index: usize,
    /// Whether the runtime made the call, and not the frame below.
    pub is_entry: bool,
}

impl Position {
    #[inline]
    pub fn op(self) -> &'static Op {
        &self.method.running_code().ops[self.index]
    }

    #[inline]
    pub fn site(self) -> Site {
        self.method.running_code().sites[self.index]
    }
}

/// Whether a frame fitted. After an overflow nothing has changed.
pub type Pushed = Checked<Result<(), StackOverflowError>>;

/// A thread's VM stack. Slots are those of the top frame.
pub trait Frames: Send {
    /// The depth of the top frame; 0 if there is none.
    fn depth(&self) -> usize;

    /// The frame at a depth. A machine may leave depths out.
    fn position(&self, depth: usize) -> Option<Position>;

    fn get(&self, slot: Slot, kind: Kind) -> Checked<u64>;

    fn set(&mut self, slot: Slot, kind: Kind, bits: u64) -> Checked<()>;

    /// Makes the top frame go on at an operation.
    fn go_to(&mut self, index: usize);

    /// Empties the operand stack, but for an exception.
    fn catch(&mut self, exception: Ref) -> Checked<()>;

    /// Makes the call that the current operation exited for.
    fn push_call(&mut self, callee: MethodRef, reserve: bool) -> Pushed;

    /// Calls a method for the runtime. Its return is an [`Exit::Return`](super::Exit::Return).
    fn push_entry(&mut self, callee: MethodRef, arguments: &[(Kind, u64)]) -> Pushed;

    /// What that method returned.
    fn take_result(&mut self) -> u64;

    /// Drops the top frame, as an exception does.
    fn pop(&mut self) -> Checked<()>;

    /// The method that the last exit was about.
    fn callee(&self) -> Option<MethodRef>;

    /// Says how many bytes of native frames share this stack's limit.
    fn charge_native(&mut self, bytes: usize, reserve: bool) -> Result<(), StackOverflowError>;

    /// Replaces each reference `r` in the slots of a frame that `roots` has a bit for by `visit(r)`.
    fn visit(&mut self, depth: usize, roots: &[u64], visit: &mut dyn FnMut(Ref) -> Ref) -> Checked<()>;

    /// What is in a slot of any frame, if its root map names the slot.
    fn reference(&self, depth: usize, slot: usize) -> Ref;

    /// The bytes in use and their limit.
    fn usage(&self) -> (usize, usize);
}

/// The frames of whichever machine a VM is.
pub enum ThreadFrames {
    Fast(RawFrames),
    Model(TypedFrames),
}

/// Passes each method on. Every native call goes through several, so they must inline as a `dyn` call would not.
macro_rules! either {
    ($(fn $name:ident($frames:ty $(, $argument:ident: $type:ty)*) -> $result:ty;)*) => {$(
        #[inline]
        pub fn $name(self: $frames $(, $argument: $type)*) -> $result {
            match self {
                ThreadFrames::Fast(frames) => frames.$name($($argument),*),
                ThreadFrames::Model(frames) => frames.$name($($argument),*),
            }
        }
    )*};
}

impl ThreadFrames {
    /// Whether a `@ReservedStackAccess` method is so near the top that the reserve is open to what it calls.
    #[cold]
    pub fn may_use_reserve(&self) -> bool {
        let mut newest = (1..=self.depth()).rev().take(RESERVE_DEPTH).filter_map(|depth| self.position(depth));
        newest.any(|frame| frame.method.running_code().annotations.reserved_stack_access)
    }
}

/// The methods of [`Frames`].
impl ThreadFrames {
    either! {
        fn depth(&Self) -> usize;
        fn position(&Self, depth: usize) -> Option<Position>;
        fn get(&Self, slot: Slot, kind: Kind) -> Checked<u64>;
        fn set(&mut Self, slot: Slot, kind: Kind, bits: u64) -> Checked<()>;
        fn go_to(&mut Self, index: usize) -> ();
        fn catch(&mut Self, exception: Ref) -> Checked<()>;
        fn push_call(&mut Self, callee: MethodRef, reserve: bool) -> Pushed;
        fn push_entry(&mut Self, callee: MethodRef, arguments: &[(Kind, u64)]) -> Pushed;
        fn take_result(&mut Self) -> u64;
        fn pop(&mut Self) -> Checked<()>;
        fn callee(&Self) -> Option<MethodRef>;
        fn charge_native(&mut Self, bytes: usize, reserve: bool) -> Result<(), StackOverflowError>;
        fn visit(&mut Self, depth: usize, roots: &[u64], visit: &mut dyn FnMut(Ref) -> Ref) -> Checked<()>;
        fn reference(&Self, depth: usize, slot: usize) -> Ref;
        fn usage(&Self) -> (usize, usize);
    }
}
