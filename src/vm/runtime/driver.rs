//! Runs the interpreter, and does for it whatever is slow, may block or may throw.

use super::env::SomeMutator;
use super::{Abrupt, Env, Obj, Result, ThreadFrames, Value, raise};
use crate::Kind;
use crate::classfile::{self, Instruction};
use crate::vm::interpreter::{Exit, Position};
use crate::vm::meta::{MethodRef, Slot};

impl Position {
    /// The instruction that the operation stands for.
    pub fn instruction(self) -> Instruction<'static> {
        let bytecode = self.method.declared.code().map_or(&[][..], |code| code.bytecode);
        classfile::decode(bytecode, self.site().pc.into()).0
    }
}

impl Env {
    /// Runs the entry frame on top of the stack until it returns or throws.
    pub(super) fn interpret(&mut self) -> Result<u64> {
        let mut first = None;
        loop {
            let outcome = match self.run(first.take()) {
                Ok(Exit::Return) => return Ok(self.stacks.frames_mut().take_result()),
                Ok(exit) => self.scope(|env| env.serve(exit)),
                Err(violation) => Err(violation.into()),
            };
            match outcome {
                Ok(function) => first = function,
                Err(abrupt) => self.unwind(abrupt)?,
            }
        }
    }

    #[inline]
    fn run(&mut self, first: Option<usize>) -> crate::Checked<Exit> {
        let (stacks, classes) = (&mut *self.stacks, &self.vm.classes);
        match (&mut stacks.frames, &mut self.mutator) {
            (ThreadFrames::Fast(frames), SomeMutator::Fast(mutator)) => {
                Ok(frames.run(first, mutator, (classes, &self.vm.direct), (&mut stacks.locks, stacks.object)))
            }
            (ThreadFrames::Model(frames), SomeMutator::Model(mutator)) => {
                let heap = (&mut *mutator.heap().lock(), mutator.tlab());
                frames.run(first, heap, classes, (&mut stacks.locks, &mut self.steps))
            }
            _ => unreachable!("a thread's frames and its heap belong to one machine"),
        }
    }

    /// Where the top frame stands.
    #[inline]
    pub fn position(&self) -> Position {
        let frames = self.stacks.frames();
        frames.position(frames.depth()).expect("only a frame can exit")
    }

    /// Deals with an exit. The operation then runs again, unless this has completed it; the result is the code to
    /// run it with, if not its own.
    #[inline]
    fn serve(&mut self, exit: Exit) -> Result<Option<usize>> {
        let at = self.position();
        match exit {
            Exit::Call => self.slow_call(at, self.callee())?,
            Exit::Poll => self.poll()?,
            Exit::Link => return self.link_operation(at),
            Exit::Select => {
                let (resolved, receiver) = (self.callee(), self.operand(at.op().b)?);
                let class = self.class_of(receiver)?;
                self.select(class, resolved)?;
            }
            Exit::Allocate => {
                let object = self.allocate_for(at)?;
                self.complete(at, Some((Kind::Reference, self.bits(object.into())?)))?;
            }
            Exit::AllocateInFrame => {
                let object = self.allocate_unescaping(at)?;
                self.complete(at, Some((Kind::Reference, object.0.into())))?;
            }
            Exit::RegisterFinalizer => {
                let object = self.operand(at.op().b)?;
                self.register_finalizer(object)?;
                self.complete(at, None)?;
            }
            Exit::Lock => {
                let is_class_lock = at.index == 0 && at.method.flags.is_synchronized() && at.method.is_static();
                let object = if is_class_lock { self.mirror(at.method.class()) } else { self.operand(at.op().b)? };
                self.monitor_enter(object)?;
                self.complete(at, None)?;
            }
            Exit::Unlock => {
                if at.instruction() == Instruction::MonitorExit {
                    let object = self.operand(at.op().b)?;
                    self.monitor_exit(object)?;
                } else if !self.leave_monitors(at.method)? {
                    return Err(Abrupt::bare("IllegalMonitorStateException"));
                }
                self.complete(at, None)?;
            }
            Exit::Stop => {
                self.vm.observer.clone().map_or(Ok(()), |observer| observer.stopped(self))?;
                self.complete(at, None)?;
            }
            Exit::Throw => {
                let exception = self.operand(at.op().b)?;
                self.check_thrown(exception)?;
                return Err(self.throw(exception));
            }
            _ => return Err(self.fault(at, exit)?),
        }
        Ok(None)
    }

    fn callee(&self) -> MethodRef {
        self.stacks.frames().callee().expect("the exit names its callee")
    }

    /// The object in a slot of the top frame.
    pub(super) fn operand(&mut self, slot: Slot) -> Result<Obj> {
        let bits = self.stacks.frames().get(slot, Kind::Reference)?;
        let value = self.value(Kind::Reference, bits);
        self.convert(value)
    }

    pub fn int_operand(&self, slot: Slot) -> Result<i32> {
        Ok(self.stacks.frames().get(slot, Kind::Int)? as i32)
    }

    /// Ends the current operation, with its result if it has one.
    #[inline]
    fn complete(&mut self, at: Position, result: Option<(Kind, u64)>) -> Result<()> {
        let frames = self.stacks.frames_mut();
        if let Some((kind, bits)) = result {
            frames.set(at.op().a, kind.computational(), bits)?;
        }
        frames.go_to(at.index + 1);
        Ok(())
    }

    fn link_operation(&mut self, at: Position) -> Result<Option<usize>> {
        let (operation, stay) = self.operation_for(at.method, at.site().pc, at.instruction())?;
        let (compile, _linking) = (self.vm.engine.compiler(), at.method.class().constants.taken.lock());
        Ok(Some(at.op().link(self.vm.unlinked, compile(operation), stay)))
    }

    #[inline]
    fn slow_call(&mut self, at: Position, mut callee: MethodRef) -> Result<()> {
        if let Some(binding) = callee.binding.get() {
            let bits = self.call_native(callee, binding, at.op().b)?;
            return self.complete(at, binding.result.map(|kind| (kind, bits)));
        }
        // A method handle may have `invokeBasic` itself as its target.
        if callee.is_signature_polymorphic() && callee.name() == "invokeBasic" {
            let handle = self.operand(at.op().b)?;
            callee = self.handle_target(handle)?;
        }
        if callee.code().is_none() {
            return self.prepare(callee);
        }
        if self.stacks.frames_mut().push_call(callee, false)?.is_ok() {
            return Ok(());
        }
        let frames = self.stacks.frames_mut();
        let reserve = callee.running_code().annotations.reserved_stack_access || frames.may_use_reserve();
        Ok(frames.push_call(callee, reserve)??)
    }

    pub fn allocate_for(&mut self, at: Position) -> Result<Obj> {
        let (class, instruction) = (self.allocated_class(at.method.class(), at.instruction())?, at.instruction());
        match instruction {
            Instruction::New(_) => self.new_instance(class),
            Instruction::NewMultiArray(_, dimensions) => {
                let slots = at.op().b..at.op().b + Slot::from(dimensions);
                let lengths: Vec<_> = slots.map(|slot| self.int_operand(slot)).collect::<Result<_>>()?;
                self.new_multi_array(class, &lengths)
            }
            _ => self.new_array(class, self.int_operand(at.op().b)?),
        }
    }

    /// Finds the handler of an exception, popping frames on the way (JVMS §2.10). It fails with the exception if
    /// that leaves the entry frame.
    fn unwind(&mut self, abrupt: Abrupt) -> Result<()> {
        self.make_pending(abrupt).into_thrown()?;
        loop {
            let at = self.position();
            if self.scope(|env| env.find_handler(at))? {
                return Ok(());
            }
            if !self.leave_monitors(at.method)? {
                self.make_pending(Abrupt::bare("IllegalMonitorStateException")).into_thrown()?;
            }
            self.stacks.frames_mut().pop()?;
            if at.is_entry {
                return Err(Abrupt::Thrown);
            }
            // The arguments were the callee's, and what it left in them is no root.
            let caller = self.position();
            for slot in caller.op().b..caller.method.running_code().locals + caller.site().depth {
                self.stacks.frames_mut().set(slot, Kind::Reference, 0)?;
            }
            self.restore_pc();
        }
    }

    /// Goes to the frame's first handler for the pending exception, if it has one.
    fn find_handler(&mut self, at: Position) -> Result<bool> {
        let (code, site) = (at.method.running_code(), at.site());
        let Some(handlers) =
            at.method.declared.code().filter(|_| !code.handlers.is_empty()).map(|code| code.handlers())
        else {
            return Ok(false);
        };
        let first = (site.node / code.steps) as usize * handlers.len();
        let mut exception = self.catch(Abrupt::Thrown)?;
        for (number, handler) in handlers.enumerate().filter(|(_, handler)| handler.covers(site.pc.into())) {
            let catches = handler.catch_type == 0
                || match self.resolve_class(at.method.class(), handler.catch_type) {
                    Ok(class) => self.is_instance(exception, class)?,
                    Err(failure) => {
                        exception = self.catch(failure)?;
                        false
                    }
                };
            if catches {
                let (exception, frames) = (self.raw(exception)?, self.stacks.frames_mut());
                frames.catch(exception)?;
                frames.go_to(code.handlers[first + number] as usize);
                return Ok(true);
            }
        }
        self.throw(exception).into_thrown().map(|()| false)
    }

    /// The method that a method handle's lambda form runs.
    fn handle_target(&mut self, handle: Obj) -> Result<MethodRef> {
        let fields = self.handle_fields()?;
        let mut object = handle;
        for offset in [fields.form, fields.entry] {
            let next: Value = self.load(object, offset.into(), Kind::Reference)?;
            object = self.convert(next)?;
        }
        self.member_target(object)?.ok_or_else(|| raise("InternalError", "a lambda form has no code"))
    }
}

impl Abrupt {
    /// Passes on anything but a pending exception.
    fn into_thrown(self) -> Result<()> {
        if let Abrupt::Thrown = self { Ok(()) } else { Err(self) }
    }
}
