//! The instruction set of translated code.

use crate::Kind;
use crate::classfile::{BinaryOp, Condition};
use crate::vm::meta::{CallSite, ClassRef, ExpectedCall, InterfaceCall, MethodRef, Place};

/// Where an operation's last input is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Slot,
    Constant(u64),
}

/// The stack instructions that reorder or copy slots, whatever they hold. Slot `b` is the first above the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shuffle {
    /// Copies the top `count` slots, and puts the copy `under` more slots down.
    Dup {
        count: u8,
        under: u8,
    },
    Swap,
}

/// The offsets of the fields that lead from a method handle to the method that runs it.
#[derive(Clone, Copy, Debug)]
pub struct HandleFields {
    /// `MethodHandle.form`
    pub form: u16,
    /// `LambdaForm.vmentry`
    pub entry: u16,
    /// The VM's own field of a `MemberName`, which holds a method's id.
    pub target: u16,
}

/// A library method that the fast machine does in place of the call. It still makes the call in a hard case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    SquareRoot,
    GetClass,
    IdentityHash,
    CurrentThread,
    ArrayCopy,
    Minimum,
    Maximum,
    CheckIndex,
    RequireNonNull,
    StringLength,
    StringCharAt,
    BytesEqual,
    UnsafeGet(Kind),
    UnsafePut { kind: Kind, volatile: bool },
    UnsafeCompareAndSet(Kind),
}

/// The method that an intrinsic stands for, and the offsets of `String.value` and `String.coder`.
pub struct IntrinsicCall {
    pub method: MethodRef,
    pub value: u32,
    pub coder: u32,
}

/// What an [`Op`](crate::vm::meta::Op) does with its slots `a`, `b` and `c`.
///
/// A branch keeps its distance in `c` and `d`. A call has its arguments from `b` up and its result in `a`.
#[derive(Clone, Copy)]
pub enum Operation {
    Nop,
    /// Stands for an instruction whose symbolic reference is not resolved yet.
    Unlinked,
    /// Ends the run of the interpreter. The runtime's calls return to it.
    Leave,
    /// Exits to the observer.
    Stop,
    /// `a = b`
    Move(Kind),
    /// `a = b`, then `c = d`. Only the fast machine has it.
    MoveTwo,
    /// `a = bits`
    Constant(Kind, u64),
    /// `a =` the pc after a `jsr`
    ReturnAddress(u32),
    Shuffle(Shuffle),
    /// `a = b operator c`
    Binary(BinaryOp, Kind, Source),
    /// `a = -b`
    Negate(Kind),
    /// `a = (to) b`
    Convert {
        from: Kind,
        to: Kind,
    },
    /// `a =` -1, 0 or 1 as `b` is below, at or above `c`
    Compare {
        kind: Kind,
        nan_greater: bool,
    },
    /// Branches if `a condition b`.
    If {
        condition: Condition,
        kind: Kind,
        nan_greater: bool,
        right: Source,
    },
    Goto,
    /// Switches on `a`. The default follows as a `Case`, then one for each key from `low` up.
    TableSwitch {
        low: i32,
        count: u32,
    },
    /// Switches on `a`. The default follows as a `Case`, then the others by rising key.
    LookupSwitch {
        count: u32,
    },
    /// Data of a switch: a key and a branch distance. It never runs.
    Case(i32),
    /// `a = b.length`
    ArrayLength,
    /// `a = b[c]`. `Byte` serves arrays of boolean too.
    ArrayLoad(Kind),
    /// `b[c] = a`
    ArrayStore(Kind),
    /// `a = b.field`
    GetField {
        kind: Kind,
        offset: u32,
        volatile: bool,
    },
    /// `b.field = a`
    PutField {
        kind: Kind,
        offset: u32,
        volatile: bool,
    },
    /// `a = place`. It also loads resolved constants, which are kept as statics.
    GetStatic {
        kind: Kind,
        place: &'static Place,
        volatile: bool,
    },
    /// `place = a`
    PutStatic {
        kind: Kind,
        place: &'static Place,
        volatile: bool,
    },
    /// `a =` the class's `Class` object
    Mirror(ClassRef),
    /// `a = new class`
    New(ClassRef),
    /// `a = new` array of this array class, of length `b`
    NewArray(ClassRef),
    /// An allocation that the runtime does.
    SlowAllocate,
    /// An allocation whose object may go in the frame. Only the model has it.
    FrameAllocate,
    /// Checks `b`.
    CheckCast(ClassRef),
    /// `a = b instanceof class`
    InstanceOf(ClassRef),
    /// `a = false`
    NotAnInstance,
    InvokeStatic(MethodRef),
    /// An instance method that needs no selection.
    InvokeDirect(MethodRef),
    InvokeVirtual(MethodRef),
    /// A method of the very interface that the instruction names.
    InvokeInterface(MethodRef),
    /// Either of those two, with what its first receiver selected. Only the fast machine has it.
    InvokeExpected(&'static ExpectedCall),
    /// Any other `invokeinterface`.
    InvokeInherited(&'static InterfaceCall),
    /// `Object.<init>`, which only registers finalizers.
    InitObject,
    /// `invokedynamic` or a signature-polymorphic call. The appendix goes in `c`, after the arguments.
    InvokeSite(&'static CallSite),
    /// `MethodHandle.invokeBasic`
    InvokeBasic(HandleFields),
    /// `MethodHandle.linkTo…`: calls the member name that is the last argument, before `c`.
    LinkTo {
        fields: HandleFields,
        select: bool,
    },
    Intrinsic(Intrinsic, &'static IntrinsicCall),
    /// Returns `b`, narrowed to the method's result type.
    Return(Option<(Kind, Source)>),
    /// Throws `b`.
    Throw,
    /// Enters the monitor of `b`.
    MonitorEnter,
    /// Enters the monitor of a class, for a static synchronized method.
    MonitorEnterClass(ClassRef),
    /// Leaves the monitor of `b`.
    MonitorExit,
    /// Comes before a return: leaves the method's own monitor if it has one, and checks that no other is held.
    BeforeReturn {
        synchronized: bool,
    },
}
