//! What each instruction needs of the frame and does to it (JVMS §4.10.1.9). Both verifiers use these rules, and
//! follow the branches themselves.

use super::Classes;
use super::fault::{Checked, Fault};
use super::types::{Reference, Type};
use super::verifier::Verifier;
use crate::Kind;
use crate::classfile::{Instruction, StackOp};

const OBJECT: Type = Type::Object(Reference::OBJECT);

impl<C: Classes> Verifier<'_, C> {
    #[inline(always)]
    pub fn step(&mut self, pc: u32, instruction: Instruction<'_>) -> Checked {
        use Instruction::*;
        let pushed = match instruction {
            Nop | Goto(_) => return Ok(()),
            Null => Type::Null,
            Int(_) => Type::Int,
            Long(_) => Type::Long,
            Float(_) => Type::Float,
            Double(_) => Type::Double,
            Constant(index) => self.constant_type(index, false)?,
            WideConstant(index) => self.constant_type(index, true)?,
            Load(kind, index) => self.read_local(kind, index)?,
            Store(kind, index) => return self.store(kind, index),
            Increment(index, _) => return self.read_local(Kind::Int, index).map(drop),
            ArrayLoad(kind) => self.pop_element(kind)?,
            ArrayStore(kind) => {
                self.pop(Type::of(kind))?;
                return self.pop_element(kind).map(drop);
            }
            Stack(operation) => return self.shuffle(operation),
            Binary(operation, kind) => {
                self.pop(if operation.is_shift() { Type::Int } else { Type::of(kind) })?;
                self.pop(Type::of(kind))?
            }
            Negate(kind) => self.pop(Type::of(kind))?,
            Convert(from, to) => self.pop(Type::of(from)).map(|_| Type::of(to))?,
            Compare(kind, _) => self.pop_several(Type::of(kind), 2).map(|()| Type::Int)?,
            If(..) => return self.pop_several(Type::Int, 1),
            IfInts(..) => return self.pop_several(Type::Int, 2),
            IfReferences(..) => return self.pop_identity().and_then(|()| self.pop_identity()),
            IfNull(..) => return self.pop_reference().map(drop),
            MonitorEnter | MonitorExit => return self.pop_identity(),
            Switch(switch) => return self.check_switch(pc, switch).and_then(|()| self.pop_several(Type::Int, 1)),
            Jsr(target) if self.inferring => Type::ReturnAddress(target),
            Ret(_) if self.inferring => return Ok(()),
            Jsr(_) | Ret(_) => return Err(Fault::new("4.9.1", "Bad instruction")),
            Return(kind) => return self.leave(kind),
            GetStatic(index) => self.field_operand(index)?.1.result,
            PutStatic(index) => {
                return self.field_operand(index).and_then(|(_, field)| self.pop(field.result)).map(drop);
            }
            GetField(index) => self.access_field(index, false)?,
            PutField(index) => return self.access_field(index, true).map(drop),
            Invoke(kind, index) => match self.invoke(pc, kind, index)? {
                Type::Top => return Ok(()),
                result => result,
            },
            New(index) => self.new_operand(index).map(|_| Type::Uninitialized(pc))?,
            NewArray(kind) => self.new_array(Reference::array_of(kind), 1)?,
            NewReferenceArray(index) => self.array_operand(index).and_then(|array| self.new_array(array, 1))?,
            NewMultiArray(index, count) => {
                self.multi_array_operand(index, count).and_then(|array| self.new_array(array, count))?
            }
            ArrayLength => match self.pop_reference()? {
                Type::Null => Type::Int,
                Type::Object(array) if array.is_array() => Type::Int,
                other => return Err(self.bad_operand(other, "an array")),
            },
            Throw => return self.pop(Type::Object(Reference::THROWABLE)).map(drop),
            CheckCast(index) => {
                self.class_operand(index).and_then(|class| self.pop(OBJECT).map(|_| Type::Object(class)))?
            }
            InstanceOf(index) => self.class_operand(index).and_then(|_| self.pop(OBJECT)).map(|_| Type::Int)?,
            Illegal(_) => return Err(Fault::new("4.9.1", "Illegal primitive array type")),
        };
        self.frame.stack.push(pushed);
        if let Some(high) = pushed.high() {
            self.frame.stack.push(high);
        }
        self.check_depth()
    }

    #[inline]
    fn check_depth(&self) -> Checked {
        ensure!(self.frame.stack.len() <= self.code.max_stack.into(), "4.9.2", "Operand stack overflow");
        Ok(())
    }

    /// Pops one slot, whatever is in it.
    #[inline]
    pub fn pop_any(&mut self) -> Checked<Type> {
        self.frame.stack.pop().ok_or_else(|| Fault::new("4.9.2", "Operand stack underflow"))
    }

    #[inline]
    pub fn pop_slot(&mut self, wanted: Type) -> Checked<Type> {
        let found = self.pop_any()?;
        self.expect(found, wanted).map(|()| found)
    }

    /// Requires that a value just popped is assignable to `wanted`.
    #[inline]
    pub fn expect(&mut self, found: Type, wanted: Type) -> Checked {
        if self.is_assignable(found, wanted)? { Ok(()) } else { Err(self.bad_operand(found, &self.names.show(wanted))) }
    }

    /// Pops a value of one or two slots.
    #[inline]
    pub fn pop(&mut self, wanted: Type) -> Checked<Type> {
        if let Some(high) = wanted.high() {
            self.pop_slot(high)?;
        }
        self.pop_slot(wanted)
    }

    #[inline]
    fn pop_several(&mut self, wanted: Type, count: u8) -> Checked {
        (0..count).try_for_each(|_| self.pop(wanted).map(drop))
    }

    /// Pops a reference, initialized or not.
    #[inline]
    pub fn pop_reference(&mut self) -> Checked<Type> {
        let found = self.pop_any()?;
        if found.is_reference() { Ok(found) } else { Err(self.bad_operand(found, "a reference")) }
    }

    /// Pops an object to compare or lock. Only the inference verifier wants it initialized.
    fn pop_identity(&mut self) -> Checked {
        if self.inferring { self.pop(OBJECT) } else { self.pop_reference() }.map(drop)
    }

    #[cold]
    pub fn bad_operand(&self, found: Type, wanted: &str) -> Box<Fault> {
        let place = format!("stack[{}]", self.frame.stack.len());
        Fault::new("4.10.1.9", "Bad type on operand stack").because(self.mismatch(found, &place, wanted))
    }

    #[cold]
    pub fn mismatch(&self, found: Type, place: &str, wanted: &str) -> String {
        format!("Type {} (current frame, {place}) is not assignable to {wanted}", self.names.show(found))
    }

    #[inline]
    fn read_local(&self, kind: Kind, index: u16) -> Checked<Type> {
        let index = self.local_index(index, kind.slots())?;
        let found = self.frame.local(index);
        let fits = match kind {
            Kind::Reference => found.is_reference(),
            _ => found == Type::of(kind) && found.high().is_none_or(|high| self.frame.local(index + 1) == high),
        };
        if fits {
            return Ok(found);
        }
        Err(Fault::new("4.10.1.9", "Bad local variable type").because(self.mismatch(
            found,
            &format!("locals[{index}]"),
            kind.name(),
        )))
    }

    #[inline]
    fn store(&mut self, kind: Kind, index: u16) -> Checked {
        let value = match (kind, self.frame.stack.last()) {
            (Kind::Reference, Some(Type::ReturnAddress(_))) => self.pop_any()?,
            (Kind::Reference, _) => self.pop_reference()?,
            _ => self.pop(Type::of(kind))?,
        };
        let index = self.local_index(index, kind.slots())?;
        self.spend(index.saturating_sub(self.frame.locals.len()))?;
        self.frame.set_local(index, value);
        if let Some(high) = value.high() {
            self.frame.set_local(index + 1, high);
        }
        self.locals_version += 1;
        Ok(())
    }

    /// Pops an index and an array of `kind`, and gives the type of its components.
    #[inline]
    fn pop_element(&mut self, kind: Kind) -> Checked<Type> {
        self.pop(Type::Int)?;
        let found = self.pop_reference()?;
        let component = match (found, kind) {
            (Type::Null, Kind::Reference) => Some(Type::Null),
            (Type::Null, _) => Some(Type::of(kind)),
            (Type::Object(array), Kind::Reference) => array.component().map(Type::Object),
            (Type::Object(array), Kind::Byte) if array == Reference::array_of(Kind::Boolean) => Some(Type::Int),
            (Type::Object(array), _) if array == Reference::array_of(kind) => Some(Type::of(kind)),
            _ => None,
        };
        component.ok_or_else(|| self.bad_operand(found, &format!("an array of {kind}")))
    }

    fn new_array(&mut self, array: Reference, lengths: u8) -> Checked<Type> {
        self.pop_several(Type::Int, lengths).map(|()| Type::Object(array))
    }

    #[inline]
    fn shuffle(&mut self, operation: StackOp) -> Checked {
        let (count, pushed) = operation.effect();
        let mut popped = [Type::Top; 4];
        for slot in (0..count).rev() {
            popped[slot] = self.pop_any()?;
            // A long or double must not be cut in two: not at the bottom, and not where the copied part starts.
            let is_cut = popped[slot].is_high() && (slot == 0 || pushed.first() == Some(&slot));
            if is_cut || popped[slot] == Type::Top {
                return Err(self.bad_operand(popped[slot], "a value of one slot"));
            }
        }
        self.frame.stack.extend(pushed.iter().map(|&slot| popped[slot]));
        self.check_depth()
    }

    fn leave(&mut self, kind: Option<Kind>) -> Checked {
        let Some(kind) = kind else {
            ensure!(self.result == Type::Top, "4.10.1.9", "Method expects a return value");
            let is_early = self.frame.this_uninitialized && self.method.name() == "<init>";
            ensure!(!is_early, "4.10.1.9", "Constructor must call super() or this() before return");
            return Ok(());
        };
        let found = if kind == Kind::Reference { self.pop_reference()? } else { self.pop(Type::of(kind))? };
        ensure!(self.result != Type::Top, "4.10.1.9", "Method does not expect a return value");
        if self.is_assignable(found, self.result)? {
            return Ok(());
        }
        let reason = self.mismatch(found, &format!("stack[{}]", self.frame.stack.len()), &self.names.show(self.result));
        Err(Fault::new("4.10.1.9", "Bad return type").because(reason + " (from method signature)"))
    }
}
