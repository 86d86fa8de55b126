//! The fast machine: raw slots, the optimized heap, and one operation jumping to the next.
//!
//! It checks nothing that the verifier has. That is what every `unsafe` block here rests on: **translated code is
//! verified or trusted**, so its slots lie in its frame and hold what it expects, its branches stay in the method, and
//! its references are current objects of the right class, since every one is a root.
#![allow(unsafe_code)]

use std::ptr;

use super::compile::{Dispatch, Perform};
use super::raw_frames::{RECORD_BYTES, RawFrames, Record};
use super::{Exit, Intrinsic, IntrinsicCall, LockStack, Machine, Next, STACK_RESERVE, Step, intrinsics};
use crate::Kind;
use crate::areas::DirectMemory;
use crate::gc::{Memory, RawMutator};
use crate::layout::{Format, Header, MarkWord, Release};
use crate::memory::{Mutator, Ref, ShapeId};
use crate::vm::meta::{Class, ClassRef, ClassTable, Link, MethodRef, Op, Slot};

/// What operations need besides their frame and the heap.
pub struct Context<'a> {
    top: *mut Record,
    links: &'a [Link<Class>; ShapeId::LIMIT as usize],
    mutator: &'a mut RawMutator,
    locks: &'a mut LockStack,
    classes: &'a ClassTable,
    direct: &'a DirectMemory,
    end: *mut Record,
    callee: Option<MethodRef>,
    thread: Ref,
    release: Release,
}

/// The state of the interpreter, which lives in four machine registers.
pub struct Registers<'a, 'b, const COMPACT: bool> {
    op: *const Op,
    slots: *mut u64,
    memory: Memory,
    context: &'a mut Context<'b>,
}

/// The code of an operation. Without tail calls it returns `None` to ask for the next one.
type Function = unsafe fn(*const Op, *mut u64, Memory, &mut Context<'_>) -> Option<Exit>;

/// Direct threading: an operation holds the address of its code.
pub struct Threaded<const COMPACT: bool>;

impl<const COMPACT: bool> Dispatch for Threaded<COMPACT> {
    fn function<P: Perform>() -> usize {
        (enter::<P, COMPACT> as Function as *const ()).expose_provenance()
    }
}

/// # Safety
/// `address` came from [`Threaded::function`].
#[inline(always)]
unsafe fn function(address: usize) -> Function {
    // SAFETY: by the caller's promise.
    unsafe { std::mem::transmute::<*const (), Function>(ptr::with_exposed_provenance(address)) }
}

/// # Safety
/// `op` is the current operation of the top frame, and `slots` are that frame's.
unsafe fn enter<P: Perform, const COMPACT: bool>(
    op: *const Op,
    slots: *mut u64,
    memory: Memory,
    context: &mut Context<'_>,
) -> Option<Exit> {
    let mut m = Registers::<COMPACT> { op, slots, memory, context };
    // SAFETY: code ends in a jump, a return or a throw, and the translator's branches stay inside it.
    unsafe {
        match P::perform(&mut m, &*op) {
            Ok(Next::Following) => m.continue_at(op.add(1)),
            Ok(Next::Jump(bytes)) => m.continue_at(op.byte_offset(bytes as isize)),
            Ok(Next::Transferred) => m.continue_at(m.op),
            Err(exit) => {
                std::hint::cold_path();
                (*m.context.top).op = op;
                Some(exit)
            }
        }
    }
}

impl<const COMPACT: bool> Registers<'_, '_, COMPACT> {
    /// # Safety
    /// `op` is an operation of the top frame.
    #[inline(always)]
    unsafe fn continue_at(&mut self, op: *const Op) -> Option<Exit> {
        // SAFETY: by the caller's promise; all code of this VM was compiled for this machine.
        unsafe {
            if cfg!(tail_calls) {
                function((*op).function())(op, self.slots, self.memory, self.context)
            } else {
                (*self.context.top).op = op;
                None
            }
        }
    }

    pub(super) fn current_thread(&self) -> Ref {
        self.context.thread
    }

    /// Reads direct memory. `None` leaves it to the native to report why it cannot.
    #[inline(always)]
    pub(super) fn load_direct(&self, address: u64, kind: Kind) -> Option<u64> {
        #[inline(never)]
        fn load(direct: &DirectMemory, address: u64, kind: Kind) -> Option<u64> {
            direct.load(address as i64, kind).ok()
        }
        load(self.context.direct, address, kind)
    }

    pub(super) fn release(&self) -> Release {
        self.context.release
    }

    /// Like `store`, and only for a field or element that the caller has made sure of.
    #[inline(always)]
    pub(super) fn compare_and_set(&mut self, object: Ref, offset: usize, kind: Kind, current: u64, new: u64) -> bool {
        // SAFETY: as for `load`.
        unsafe { self.memory.compare_exchange(object, offset, kind, current, new) == current }
    }

    /// Copies elements that the caller has found in bounds, given as array and index.
    #[inline(always)]
    pub(super) fn copy_elements(&mut self, from: (Ref, u32), to: (Ref, u32), count: u32, kind: Kind) {
        // All arguments fit in registers. One on the stack would stand in the way of the caller's tail call.
        #[inline(never)]
        fn copy(mutator: &mut RawMutator, from: Ref, to: Ref, indices: u64, count: u32, kind: Kind) {
            let format = mutator.format();
            let offset = |index: u64| format.element_offset(kind, index as u32);
            // The optimized heap reports no violations.
            _ = mutator.copy((from, offset(indices)), (to, offset(indices >> 32)), kind, count as usize);
        }
        copy(self.context.mutator, from.0, to.0, u64::from(from.1) | u64::from(to.1) << 32, count, kind);
    }

    /// With these headers, the offsets are the same in every release.
    const FORMAT: Format =
        Format { header: if COMPACT { Header::Compact } else { Header::Compressed }, ..Format::of(Release::Jdk25) };
}

impl<const COMPACT: bool> Machine for Registers<'_, '_, COMPACT> {
    #[inline(always)]
    fn format(&self) -> Format {
        Self::FORMAT
    }

    #[inline(always)]
    fn classes(&self) -> &ClassTable {
        self.context.classes
    }

    #[inline(always)]
    fn get(&mut self, slot: Slot, _kind: Kind) -> Step<u64> {
        // SAFETY: the slot lies in the frame, which fitted the buffer when it was pushed.
        Ok(unsafe { *self.slots.add(slot.into()) })
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, _kind: Kind, bits: u64) -> Step<()> {
        // SAFETY: as for `get`.
        unsafe { *self.slots.add(slot.into()) = bits };
        Ok(())
    }

    #[inline(always)]
    fn copy(&mut self, to: Slot, from: Slot, kind: Kind) -> Step<()> {
        let bits = self.get(from, kind)?;
        self.set(to, kind, bits)
    }

    #[inline(always)]
    fn copy_any(&mut self, to: Slot, from: Slot) -> Step<()> {
        self.copy(to, from, Kind::Int)
    }

    #[inline(always)]
    fn swap_any(&mut self, a: Slot, b: Slot) -> Step<()> {
        let bits = self.get(a, Kind::Int)?;
        self.copy_any(a, b)?;
        self.set(b, Kind::Int, bits)
    }

    #[inline(always)]
    fn set_return_address(&mut self, slot: Slot, pc: u32) -> Step<()> {
        self.set(slot, Kind::Int, pc.into())
    }

    #[inline(always)]
    fn ahead(&self, distance: usize) -> &'static Op {
        // SAFETY: a switch is followed by its cases.
        unsafe { &*self.op.add(distance) }
    }

    #[inline(always)]
    fn shape_of(&mut self, object: Ref) -> Step<ShapeId> {
        Ok(ShapeId(if COMPACT { self.mark(object)?.class() } else { self.load(object, 8, Kind::Int)? as u32 }))
    }

    #[inline(always)]
    fn class(&mut self, shape: ShapeId) -> Step<ClassRef> {
        // SAFETY: the shape in a header is below the limit, and bound to a class before any object has it.
        Ok(unsafe { self.context.links.get_unchecked(shape.0 as usize).get().unwrap_unchecked() })
    }

    #[inline(always)]
    fn length(&mut self, array: Ref) -> Step<u32> {
        Ok(self.load(array, Self::FORMAT.header_size() as usize, Kind::Int)? as u32)
    }

    #[inline(always)]
    fn load(&mut self, object: Ref, offset: usize, kind: Kind) -> Step<u64> {
        // SAFETY: operations test for null and bounds; the verifier and the linker vouch for the rest.
        Ok(unsafe { self.memory.load(object, offset, kind) })
    }

    #[inline(always)]
    fn store(&mut self, object: Ref, offset: usize, kind: Kind, bits: u64) -> Step<()> {
        // SAFETY: as for `load`.
        unsafe { self.memory.store(object, offset, kind, bits) };
        Ok(())
    }

    #[inline(always)]
    fn mark(&mut self, object: Ref) -> Step<MarkWord> {
        self.load(object, 0, Kind::Long).map(MarkWord)
    }

    #[inline(always)]
    fn replace_mark(&mut self, object: Ref, current: MarkWord, new: MarkWord) -> Step<bool> {
        Ok(self.compare_and_set(object, 0, Kind::Long, current.0, new.0))
    }

    #[inline(always)]
    fn allocate(&mut self, class: ClassRef, length: Option<u32>) -> Step<Ref> {
        let size = length.map_or(class.base_size as usize, |length| class.size(Self::FORMAT, length));
        // SAFETY: the size is that of the object whose header is written next.
        let object = unsafe { self.context.mutator.bump(size) }.ok_or(Exit::Allocate)?;
        if COMPACT {
            self.store(object, 0, Kind::Long, MarkWord::FRESH.with_class(class.id.0).0)?;
        } else {
            self.store(object, 0, Kind::Long, MarkWord::FRESH.0)?;
            self.store(object, 8, Kind::Int, class.id.0.into())?;
        }
        if let Some(length) = length {
            self.store(object, Self::FORMAT.header_size() as usize, Kind::Int, length.into())?;
        }
        Ok(object)
    }

    #[inline(always)]
    fn call(&mut self, op: &Op, callee: MethodRef) -> Step<Next> {
        let (top, slots) = (self.context.top, self.slots.wrapping_add(op.b.into()));
        if slots.addr() + callee.frame_bytes() + RECORD_BYTES + STACK_RESERVE > top.addr() {
            self.set_callee(callee);
            return Err(Exit::Call);
        }
        // Recursion can go on for as long as a loop can.
        if self.must_poll() {
            return Err(Exit::Poll);
        }
        // SAFETY: the frame fits, so the method is translated and there is room for its record.
        unsafe {
            (*top).op = op;
            let record = top.sub(1);
            ((*record).method, (*record).slots) = (Some(callee), slots);
            self.context.top = record;
            (self.op, self.slots) = (callee.entry().unwrap_unchecked(), slots);
        }
        Ok(Next::Transferred)
    }

    #[inline(always)]
    fn set_callee(&mut self, callee: MethodRef) {
        self.context.callee = Some(callee);
    }

    #[inline(always)]
    fn finish(&mut self, result: Option<(Kind, u64)>) -> Step<Next> {
        // SAFETY: under every frame is a record that stands at a call, and another operation follows that.
        let call = unsafe {
            self.context.top = self.context.top.add(1);
            let caller = *self.context.top;
            (self.op, self.slots) = (caller.op.add(1), caller.slots);
            &*caller.op
        };
        if let Some((kind, bits)) = result {
            self.set(call.a, kind, bits)?;
        }
        Ok(Next::Transferred)
    }

    #[inline(always)]
    fn depth(&self) -> usize {
        // SAFETY: both are records of one buffer, and the top one is the lower.
        unsafe { self.context.end.offset_from_unsigned(self.context.top) }
    }

    #[inline(always)]
    fn locks(&mut self) -> &mut LockStack {
        self.context.locks
    }

    #[inline(always)]
    fn must_poll(&self) -> bool {
        // SAFETY: the mutator keeps the heap alive.
        unsafe { self.memory.must_poll() }
    }

    #[inline(always)]
    fn intrinsic(&mut self, op: &Op, intrinsic: Intrinsic, call: &IntrinsicCall) -> Step<Next> {
        let method = call.method;
        match intrinsics::perform(self, op, intrinsic, call) {
            Ok(next) => Ok(next),
            Err(_) if method.is_static() => self.call(op, method),
            Err(_) => self.object(op.b).and_then(|_| self.call(op, method)),
        }
    }
}

impl RawFrames {
    /// Interprets until an operation exits. `first` is the code for the current operation, if not its own.
    pub fn run(
        &mut self,
        first: Option<usize>,
        mutator: &mut RawMutator,
        (classes, direct): (&ClassTable, &DirectMemory),
        (locks, thread): (&mut LockStack, Ref),
    ) -> Exit {
        assert!(self.top != self.end, "there is a frame to run");
        let (top, end, memory, mut first) = (self.top, self.end, mutator.memory(), first);
        let (links, release) = (classes.links(), mutator.format().release);
        let mut context = Context { top, links, mutator, locks, classes, direct, end, callee: None, thread, release };
        let exit = loop {
            // SAFETY: the top record is up to date, and its code was compiled for this machine.
            let exit = unsafe {
                let Record { op, slots, .. } = *context.top;
                function(first.take().unwrap_or_else(|| (*op).function()))(op, slots, memory, &mut context)
            };
            if let Some(exit) = exit {
                break exit;
            }
        };
        (self.top, self.callee) = (context.top, context.callee);
        exit
    }
}
