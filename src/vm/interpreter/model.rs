//! The model machine: typed slots, the checked heap, and one operation for each instruction.

use std::ptr;

use super::compile::{Dispatch, Perform};
use super::{Exit, Frames, LockStack, Machine, Next, Position, Pushed, STACK_RESERVE, Step};
use crate::areas::{self, FrameObject, Heap, PcRegister, StackOverflowError, TlabId, VmStack};
use crate::layout::{Format, MarkWord};
use crate::memory::{Ref, Request, ShapeId};
use crate::vm::meta::{ClassRef, ClassTable, Code, MethodRef, Op, Slot};
use crate::{Checked, Kind, Rule, Violation};

/// A thread's pc register and VM stack.
pub struct TypedFrames {
    pub pc: PcRegister<MethodRef>,
    pub stack: VmStack<MethodRef>,
    /// The current operation of each frame.
    indices: Vec<u32>,
    limit: usize,
    callee: Option<MethodRef>,
    result: u64,
}

/// The machine while it runs.
struct Model<'a> {
    frames: &'a mut TypedFrames,
    heap: &'a mut Heap,
    tlab: TlabId,
    classes: &'a ClassTable,
    locks: &'a mut LockStack,
    method: MethodRef,
    code: &'static Code,
    index: usize,
    violation: Option<Violation>,
}

type Function = fn(&mut Model<'_>, &Op) -> Step<Next>;

/// A loop calls the code of each operation, and does the checks between them.
pub struct Looped;

impl Dispatch for Looped {
    fn function<P: Perform>() -> usize {
        let function: Function = |m, op| P::perform(m, op);
        (function as *const ()).expose_provenance()
    }
}

#[allow(unsafe_code)]
fn function(address: usize) -> Function {
    // SAFETY: all code of this VM was compiled by `Looped`, so the address is one that it returned.
    unsafe { std::mem::transmute::<*const (), Function>(ptr::with_exposed_provenance(address)) }
}

impl TypedFrames {
    pub fn new(limit: usize) -> TypedFrames {
        let (pc, stack) = (PcRegister::new(), VmStack::new(limit));
        TypedFrames { pc, stack, indices: Vec::new(), limit, callee: None, result: 0 }
    }

    /// Interprets until an operation exits or `steps` runs out. `first` is the code for the current operation, if
    /// not its own.
    pub fn run(
        &mut self,
        first: Option<usize>,
        (heap, tlab): (&mut Heap, TlabId),
        classes: &ClassTable,
        (locks, steps): (&mut LockStack, &mut u32),
    ) -> Checked<Exit> {
        let Position { method, index, .. } = self.position(self.depth()).expect("there is a frame to run");
        let code = method.running_code();
        let mut model = Model { frames: self, heap, tlab, classes, locks, method, code, index, violation: None };
        let Err(exit) = model.run(first, steps);
        let (index, violation) = (model.index, model.violation);
        if exit != Exit::Return {
            self.go_to(index);
        }
        violation.map_or(Ok(exit), Err)
    }

    fn push(&mut self, caller: Position, callee: MethodRef) -> Pushed {
        let (first, count) = (caller.op().b.into(), callee.running_code().argument_slots.into());
        let pushed = self.stack.push_frame(callee, first, count, caller.site().pc.into())?;
        Ok(pushed.map(|()| {
            self.go_to(caller.index);
            self.indices.push(0);
        }))
    }

    /// Says whether bytecode had made the call.
    fn pop_frame(&mut self) -> Checked<bool> {
        let way_back = self.stack.pop_frame()?;
        self.indices.pop();
        if self.stack.limit() != self.limit && self.stack.bytes() <= self.limit {
            self.stack.set_limit(self.limit);
        }
        Ok(way_back.is_some())
    }
}

impl Model<'_> {
    fn run(&mut self, mut first: Option<usize>, steps: &mut u32) -> Step<std::convert::Infallible> {
        loop {
            let (op, site) = (&self.code.ops[self.index], self.code.sites[self.index]);
            self.frames.pc.set(self.method, site.pc.into());
            let settled = self.frames.stack.set_depth(site.depth.into());
            self.checked(settled)?;
            if first.is_none() {
                *steps = steps.checked_sub(1).ok_or(Exit::Poll)?;
            }
            match function(first.take().unwrap_or_else(|| op.function()))(self, op)? {
                Next::Following => self.index += 1,
                Next::Jump(bytes) => self.index = self.index.wrapping_add_signed((bytes / Op::SIZE) as isize),
                Next::Transferred => {}
            }
        }
    }

    #[inline(always)]
    fn checked<T>(&mut self, result: Checked<T>) -> Step<T> {
        result.map_err(|violation| self.broken(violation))
    }

    #[cold]
    #[inline(never)]
    fn broken(&mut self, violation: Violation) -> Exit {
        self.violation = Some(violation);
        Exit::Violation
    }

    fn enter(&mut self, method: MethodRef, index: usize) {
        (self.method, self.code, self.index) = (method, method.running_code(), index);
    }
}

/// Runs a checked operation of an area, and turns a Violation into an exit.
macro_rules! checked {
    ($model:ident.$($call:tt)+) => {{
        let result = $model.$($call)+;
        $model.checked(result)
    }};
}

impl Machine for Model<'_> {
    #[inline]
    fn format(&self) -> Format {
        self.heap.format()
    }

    fn classes(&self) -> &ClassTable {
        self.classes
    }

    #[inline]
    fn get(&mut self, slot: Slot, kind: Kind) -> Step<u64> {
        checked!(self.frames.stack.read(slot.into(), kind))
    }

    #[inline]
    fn set(&mut self, slot: Slot, kind: Kind, bits: u64) -> Step<()> {
        checked!(self.frames.stack.write(slot.into(), kind, bits))
    }

    #[inline]
    fn copy(&mut self, to: Slot, from: Slot, kind: Kind) -> Step<()> {
        let is_store = to < self.code.locals;
        if kind == Kind::Reference
            && is_store
            && let address @ areas::Slot::ReturnAddress(_) = checked!(self.frames.stack.slot(from.into()))?
        {
            return checked!(self.frames.stack.put(to.into(), address));
        }
        let bits = self.get(from, kind)?;
        self.set(to, kind, bits)
    }

    fn copy_any(&mut self, to: Slot, from: Slot) -> Step<()> {
        let value = checked!(self.frames.stack.slot(from.into()))?;
        checked!(self.frames.stack.set_slot(to.into(), value))
    }

    fn swap_any(&mut self, a: Slot, b: Slot) -> Step<()> {
        let value = checked!(self.frames.stack.slot(a.into()))?;
        self.copy_any(a, b)?;
        checked!(self.frames.stack.set_slot(b.into(), value))
    }

    fn set_return_address(&mut self, slot: Slot, pc: u32) -> Step<()> {
        checked!(self.frames.stack.put(slot.into(), areas::Slot::ReturnAddress(pc)))
    }

    fn ahead(&self, distance: usize) -> &'static Op {
        &self.code.ops[self.index + distance]
    }

    fn shape_of(&mut self, object: Ref) -> Step<ShapeId> {
        if FrameObject::is_named_by(object) {
            return checked!(self.frames.stack.object(object).map(FrameObject::shape));
        }
        checked!(self.heap.shape_of(object))
    }

    fn class(&mut self, shape: ShapeId) -> Step<ClassRef> {
        self.classes.get(shape).ok_or_else(|| {
            self.broken(Violation::new(Rule::MethodAreaLoaded, format_args!("the class of {shape:?} is not loaded")))
        })
    }

    fn length(&mut self, array: Ref) -> Step<u32> {
        if FrameObject::is_named_by(array) {
            return checked!(self.frames.stack.object(array).and_then(FrameObject::length));
        }
        checked!(self.heap.length(array))
    }

    fn load(&mut self, object: Ref, offset: usize, kind: Kind) -> Step<u64> {
        if FrameObject::is_named_by(object) {
            return checked!(self.frames.stack.load(self.heap, object, offset, kind));
        }
        checked!(self.heap.load(object, offset, kind))
    }

    fn store(&mut self, object: Ref, offset: usize, kind: Kind, bits: u64) -> Step<()> {
        if FrameObject::is_named_by(object) {
            return checked!(self.frames.stack.store(self.heap, object, offset, kind, bits));
        }
        checked!(self.heap.store(object, offset, kind, bits))
    }

    fn mark(&mut self, object: Ref) -> Step<MarkWord> {
        checked!(self.heap.mark(object))
    }

    fn replace_mark(&mut self, object: Ref, current: MarkWord, new: MarkWord) -> Step<bool> {
        checked!(self.heap.replace_mark(object, current, new))
    }

    fn allocate(&mut self, class: ClassRef, length: Option<u32>) -> Step<Ref> {
        self.heap.try_allocate(self.tlab, Request::array(class.id, length.unwrap_or(0))).ok_or(Exit::Allocate)
    }

    fn call(&mut self, _op: &Op, callee: MethodRef) -> Step<Next> {
        let caller = Position { method: self.method, index: self.index, is_entry: false };
        if callee.code().is_none() || checked!(self.frames.push(caller, callee))?.is_err() {
            self.set_callee(callee);
            return Err(Exit::Call);
        }
        self.enter(callee, 0);
        Ok(Next::Transferred)
    }

    fn set_callee(&mut self, callee: MethodRef) {
        self.frames.callee = Some(callee);
    }

    fn finish(&mut self, result: Option<(Kind, u64)>) -> Step<Next> {
        if let Some((Kind::Reference, bits)) = result {
            checked!(self.frames.stack.check_return(Ref(bits as u32)))?;
        }
        let called = checked!(self.frames.pop_frame())?;
        let (true, Some(caller), Some(&index)) =
            (called, self.frames.stack.current_method(), self.frames.indices.last())
        else {
            self.frames.result = result.map_or(0, |(_, bits)| bits);
            return Err(Exit::Return);
        };
        self.enter(caller, index as usize);
        if let Some((kind, bits)) = result {
            self.set(self.code.ops[self.index].a, kind, bits)?;
        }
        Ok(Next::Following)
    }

    fn depth(&self) -> usize {
        self.frames.depth()
    }

    fn locks(&mut self) -> &mut LockStack {
        self.locks
    }

    /// The loop counts steps instead, so that a thread can lose its turn anywhere.
    #[inline]
    fn must_poll(&self) -> bool {
        false
    }
}

impl Frames for TypedFrames {
    #[inline]
    fn depth(&self) -> usize {
        self.indices.len()
    }

    fn position(&self, depth: usize) -> Option<Position> {
        let frame = self.stack.frame(depth.checked_sub(1)?)?;
        Some(Position {
            method: frame.method,
            index: self.indices[depth - 1] as usize,
            is_entry: frame.way_back.is_none(),
        })
    }

    fn get(&self, slot: Slot, kind: Kind) -> Checked<u64> {
        self.stack.read(slot.into(), kind)
    }

    fn set(&mut self, slot: Slot, kind: Kind, bits: u64) -> Checked<()> {
        self.stack.write(slot.into(), kind, bits)
    }

    #[inline]
    fn go_to(&mut self, index: usize) {
        if let Some(current) = self.indices.last_mut() {
            *current = index as u32;
        }
    }

    fn catch(&mut self, exception: Ref) -> Checked<()> {
        self.stack.set_depth(0)?;
        self.stack.push(areas::Slot::Reference(exception))
    }

    fn push_call(&mut self, callee: MethodRef, reserve: bool) -> Pushed {
        if reserve {
            self.stack.set_limit(self.limit + STACK_RESERVE);
        }
        self.push(self.position(self.depth()).expect("a frame makes the call"), callee)
    }

    fn push_entry(&mut self, callee: MethodRef, arguments: &[(Kind, u64)]) -> Pushed {
        let arguments: Vec<_> = arguments.iter().map(|&(kind, bits)| areas::Slot::from_bits(kind, bits)).collect();
        Ok(self.stack.push_entry_frame(callee, &arguments)?.map(|()| self.indices.push(0)))
    }

    fn take_result(&mut self) -> u64 {
        self.result
    }

    fn pop(&mut self) -> Checked<()> {
        self.pop_frame().map(drop)
    }

    fn callee(&self) -> Option<MethodRef> {
        self.callee
    }

    fn charge_native(&mut self, bytes: usize, reserve: bool) -> Result<(), StackOverflowError> {
        if reserve {
            self.stack.set_limit(self.limit + STACK_RESERVE);
        }
        self.stack.charge_native(bytes)
    }

    fn reference(&self, depth: usize, slot: usize) -> Ref {
        match self.stack.frame(depth - 1).and_then(|frame| frame.locals.iter().chain(frame.operands).nth(slot)) {
            Some(&areas::Slot::Reference(object)) => object,
            _ => Ref::NULL,
        }
    }

    fn visit(&mut self, depth: usize, roots: &[u64], visit: &mut dyn FnMut(Ref) -> Ref) -> Checked<()> {
        self.stack.visit_frame(depth - 1, |slot| roots[slot / 64] >> (slot % 64) & 1 == 1, visit)
    }

    fn usage(&self) -> (usize, usize) {
        (self.stack.bytes(), self.limit)
    }
}
