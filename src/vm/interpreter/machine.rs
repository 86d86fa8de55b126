//! What an operation may ask of the machine that runs it.

use super::{Intrinsic, IntrinsicCall, LockStack};
use crate::Kind;
use crate::layout::{Format, MarkWord};
use crate::memory::{Ref, ShapeId};
use crate::vm::meta::{ClassRef, ClassTable, MethodRef, Op, Slot};

/// Why the interpreter hands the current operation to the runtime.
///
/// Operations do only what is quick and cannot block. One that exits has had no effect, so it can run again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// As wide as a reference, so that a `Step` is a pair of registers and never packed into one.
#[repr(u32)]
pub enum Exit {
    /// The method that the runtime called has returned.
    Return,
    /// Its symbolic reference must be resolved, or its class initialised.
    Link,
    /// Another thread wants to run, or to stop the world.
    Poll,
    /// The callee is native or untranslated, or its frame may not fit.
    Call,
    /// The callee must be selected for this class of receiver.
    Select,
    /// The TLAB has no room, or the object needs more than space.
    Allocate,
    /// The object may not escape.
    AllocateInFrame,
    /// The object being constructed has a finalizer.
    RegisterFinalizer,
    /// Another thread owns the monitor.
    Lock,
    /// Others wait for the monitor, or it is not the one that this frame entered last.
    Unlock,
    /// The observer has asked to stop here.
    Stop,
    /// `athrow`.
    Throw,
    NullPointer,
    DivideByZero,
    OutOfBounds,
    ArrayStore,
    ClassCast,
    /// The receiver does not implement the interface.
    Incompatible,
    /// The model found a rule broken.
    Violation,
}

/// The result of a part of an operation.
pub type Step<T> = Result<T, Exit>;

/// Where control goes after an operation.
#[derive(Clone, Copy)]
pub enum Next {
    Following,
    /// This many bytes of operations away.
    Jump(i32),
    /// A call or a return has already moved to another frame.
    Transferred,
}

/// One thread's view of a frame and a heap. Values are raw bits, zero-extended.
pub trait Machine {
    fn format(&self) -> Format;

    fn classes(&self) -> &ClassTable;

    /// Reads a slot that must hold this computational type.
    fn get(&mut self, slot: Slot, kind: Kind) -> Step<u64>;

    fn set(&mut self, slot: Slot, kind: Kind, bits: u64) -> Step<()>;

    /// Copies a value. A return address counts as a reference, as it does for `astore`.
    fn copy(&mut self, to: Slot, from: Slot, kind: Kind) -> Step<()>;

    /// Copies one slot whatever it holds, even half of a long.
    fn copy_any(&mut self, to: Slot, from: Slot) -> Step<()>;

    fn swap_any(&mut self, a: Slot, b: Slot) -> Step<()>;

    fn set_return_address(&mut self, slot: Slot, pc: u32) -> Step<()>;

    /// The operation `distance` after the current one.
    fn ahead(&self, distance: usize) -> &'static Op;

    fn shape_of(&mut self, object: Ref) -> Step<ShapeId>;

    /// The class of the objects of a shape that one of them has given.
    fn class(&mut self, shape: ShapeId) -> Step<ClassRef>;

    fn length(&mut self, array: Ref) -> Step<u32>;

    fn load(&mut self, object: Ref, offset: usize, kind: Kind) -> Step<u64>;

    fn store(&mut self, object: Ref, offset: usize, kind: Kind, bits: u64) -> Step<()>;

    fn mark(&mut self, object: Ref) -> Step<MarkWord>;

    fn replace_mark(&mut self, object: Ref, current: MarkWord, new: MarkWord) -> Step<bool>;

    /// A zeroed object with its header. `length` is given for an array.
    fn allocate(&mut self, class: ClassRef, length: Option<u32>) -> Step<Ref>;

    /// Pushes a frame whose first locals are the caller's slots from `op.b` up.
    fn call(&mut self, op: &Op, callee: MethodRef) -> Step<Next>;

    /// Tells the runtime which method the coming exit is about.
    fn set_callee(&mut self, callee: MethodRef);

    /// Pops the frame, and puts the result in slot `a` of the operation that called it.
    fn finish(&mut self, result: Option<(Kind, u64)>) -> Step<Next>;

    /// Tells this frame from the thread's others: it grows with each call.
    fn depth(&self) -> usize;

    fn locks(&mut self) -> &mut LockStack;

    fn must_poll(&self) -> bool;

    /// Does what the call would.
    #[inline(always)]
    fn intrinsic(&mut self, op: &Op, _intrinsic: Intrinsic, call: &IntrinsicCall) -> Step<Next> {
        self.call(op, call.method)
    }

    #[inline(always)]
    fn class_of(&mut self, object: Ref) -> Step<ClassRef> {
        let shape = self.shape_of(object)?;
        self.class(shape)
    }

    /// Reads a slot that must hold a reference.
    #[inline(always)]
    fn reference(&mut self, slot: Slot) -> Step<Ref> {
        Ok(Ref(self.get(slot, Kind::Reference)? as u32))
    }

    /// Reads a reference that must not be null.
    #[inline(always)]
    fn object(&mut self, slot: Slot) -> Step<Ref> {
        let object = self.reference(slot)?;
        if object.is_null() { Err(Exit::NullPointer) } else { Ok(object) }
    }

    /// Writes an operation's result to slot `a`, and goes on.
    #[inline(always)]
    fn produce(&mut self, op: &Op, kind: Kind, bits: u64) -> Step<Next> {
        self.set(op.a, kind.computational(), bits)?;
        Ok(Next::Following)
    }
}
