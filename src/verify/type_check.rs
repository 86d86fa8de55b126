//! Verification by type checking (JVMS §4.10.1): one pass over the code, against the declared frames.

use super::Classes;
use super::fault::{Checked, Fault};
use super::frame::Frame;
use super::stack_map::{Declared, Guard};
use super::types::{Reference, Type};
use super::verifier::Verifier;
use crate::classfile::Instruction;

impl<C: Classes> Verifier<'_, C> {
    pub fn type_check(&mut self) -> Checked {
        self.read_handlers()?;
        for local in self.code.local_variables() {
            if !self.starts_instruction(local.start) || !self.ends_instruction(local.end) {
                let message = format!("Illegal local variable table range {} to {}", local.start, local.end);
                return Err(Fault::malformed("4.7.13", message));
            }
        }
        self.read_stack_map()?;

        let (mut next_frame, mut falls_in) = (0, true);
        for (pc, instruction) in self.code.instructions() {
            if let Some(declared) = self.stack_map.frames.get(next_frame).filter(|frame| frame.pc == pc).cloned() {
                if falls_in {
                    self.arrive(pc);
                    self.match_frame(&declared, None, || "Instruction type does not match stack map".into())?;
                }
                self.adopt(&declared)?;
                next_frame += 1;
            } else if !falls_in {
                self.pc = Some(pc);
                return Err(Fault::new("4.10.1.6", "Expecting a stack map frame"));
            }
            self.arrive(pc);
            if !matches!(instruction, Instruction::Invoke(..)) {
                self.match_handlers(pc)?;
            }
            self.step(pc, instruction)?;
            match instruction {
                Instruction::Invoke(..) => self.match_handlers(pc)?,
                Instruction::If(_, target)
                | Instruction::IfInts(_, target)
                | Instruction::IfReferences(_, target)
                | Instruction::IfNull(_, target)
                | Instruction::Goto(target) => self.match_branch(target)?,
                Instruction::Switch(_) => instruction.targets().try_for_each(|target| self.match_branch(target))?,
                _ => {}
            }
            falls_in = instruction.falls_through();
        }
        ensure!(!falls_in, "4.10.1.6", "Control flow falls through code end");
        Ok(())
    }

    /// Checks the exception table, for either verifier.
    pub fn read_handlers(&mut self) -> Checked {
        self.stack_map.handlers.clear();
        for handler in self.code.handlers() {
            if !self.starts_instruction(handler.start) || !self.ends_instruction(handler.end) {
                return Err(Fault::malformed(
                    "4.7.3",
                    format_args!("Illegal exception table range {} to {}", handler.start, handler.end),
                ));
            }
            if !self.starts_instruction(handler.target) || (self.inferring && handler.target == 0) {
                return Err(Fault::malformed(
                    "4.7.3",
                    format_args!("Illegal exception table handler_pc {}", handler.target),
                ));
            }
            let throwable = Type::Object(Reference::THROWABLE);
            let caught =
                if handler.catch_type == 0 { throwable } else { Type::Object(self.class_operand(handler.catch_type)?) };
            let is_throwable = self.is_assignable(caught, throwable)?;
            ensure!(
                is_throwable,
                "4.10.1.6",
                "Catch type is not a subclass of Throwable in exception handler {}",
                handler.target
            );
            self.stack_map.handlers.push(Guard { handler, caught, matched: None });
        }
        Ok(())
    }

    fn adopt(&mut self, declared: &Declared) -> Checked {
        let (frame, slots) = (&mut self.frame, &self.stack_map.slots);
        slots[declared.locals.clone()].clone_into(&mut frame.locals);
        slots[declared.stack.clone()].clone_into(&mut frame.stack);
        frame.this_uninitialized = declared.this_uninitialized;
        self.locals_version += 1;
        self.spend(self.frame.size())
    }

    fn declared_at(&self, target: u32, place: &str) -> Checked<Declared> {
        match self.stack_map.frames.binary_search_by_key(&target, |frame| frame.pc) {
            Ok(index) => Ok(self.stack_map.frames[index].clone()),
            Err(_) => {
                Err(Fault::new("4.10.1.6", format_args!("Expecting a stackmap frame at {place} {}", target as i32)))
            }
        }
    }

    fn match_branch(&mut self, target: u32) -> Checked {
        let declared = self.declared_at(target, "branch target")?;
        self.match_frame(&declared, None, || format!("Inconsistent stackmap frames at branch target {target}"))
    }

    /// Requires that the current locals suit every handler that covers `pc`.
    #[inline]
    pub fn match_handlers(&mut self, pc: u32) -> Checked {
        if self.stack_map.handlers.is_empty() { Ok(()) } else { self.match_each_handler(pc) }
    }

    fn match_each_handler(&mut self, pc: u32) -> Checked {
        self.spend(self.stack_map.handlers.len())?;
        for index in 0..self.stack_map.handlers.len() {
            let Guard { handler, caught, matched } = self.stack_map.handlers[index];
            if handler.covers(pc) && matched != Some(self.locals_version) {
                let declared = self.declared_at(handler.target, "exception handler")?;
                let message = || format!("Stack map does not match the one at exception handler {}", handler.target);
                self.match_frame(&declared, Some(caught), message)?;
                self.stack_map.handlers[index].matched = Some(self.locals_version);
            }
        }
        Ok(())
    }

    /// Requires that the current frame is assignable to `declared` (JVMS §4.10.1.4). A `thrown` value replaces the stack.
    fn match_frame(&mut self, declared: &Declared, thrown: Option<Type>, message: impl Fn() -> String) -> Checked {
        let Some(reason) = self.difference(declared, thrown)? else { return Ok(()) };
        let [locals, stack] =
            [&declared.locals, &declared.stack].map(|range| self.stack_map.slots[range.clone()].to_vec());
        let mut fault = Fault::new("4.10.1.4", message()).because(reason);
        fault.expected = Some(Frame { locals, stack, this_uninitialized: declared.this_uninitialized });
        Err(fault)
    }

    fn difference(&mut self, declared: &Declared, thrown: Option<Type>) -> Checked<Option<String>> {
        if declared.stack.len() != if thrown.is_some() { 1 } else { self.frame.stack.len() } {
            return Ok(Some("Current frame's stack size doesn't match stackmap.".into()));
        }
        self.spend(8 + declared.locals.len() + declared.stack.len())?;
        for (is_local, slots) in [(true, &declared.locals), (false, &declared.stack)] {
            for (index, slot) in slots.clone().enumerate() {
                let found =
                    if is_local { self.frame.local(index) } else { thrown.unwrap_or_else(|| self.frame.stack[index]) };
                let wanted = self.stack_map.slots[slot];
                if !self.is_assignable(found, wanted)? {
                    let place = format!("{}[{index}]", if is_local { "locals" } else { "stack" });
                    return Ok(Some(self.mismatch(found, &place, &self.names.show(wanted))));
                }
            }
        }
        let loses_flag = self.frame.this_uninitialized && !declared.this_uninitialized;
        Ok(loses_flag.then(|| "Current frame's flags are not assignable to stack map frame's.".into()))
    }
}
