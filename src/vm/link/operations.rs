//! Links one instruction: the checks that JVMS §6.5 lists as its linking exceptions, and the operation that it becomes.

use super::constants::primitive_kind;
use super::resolve::{file_of, wrong_constant};
use crate::Kind;
use crate::classfile::{Constant, Instruction, InvokeKind};
use crate::memory::Ref;
use crate::vm::interpreter::Operation;
use crate::vm::meta::{
    ClassRef, ExpectedCall, FieldRef, MethodRef, Resolved, Selector, is_signature_polymorphic_class,
};
use crate::vm::runtime::{Env, Result, raise};

impl Env {
    /// The operation for an instruction, and whether it may stay. It may not while the class that it needs is still
    /// being initialised, for another thread that came to it would have to wait.
    pub fn operation_for(
        &mut self,
        method: MethodRef,
        pc: u16,
        instruction: Instruction<'_>,
    ) -> Result<(Operation, bool)> {
        let (from, stressed) = (method.class(), self.vm.options.gc_stress.is_some() || self.vm.is_watched());
        let (operation, needed) = match instruction {
            Instruction::Constant(index) | Instruction::WideConstant(index) => (self.constant(from, index)?, None),
            Instruction::GetField(index) | Instruction::PutField(index) => {
                let field = self.accessed_field(method, index, instruction)?;
                (instance_access(field, matches!(instruction, Instruction::PutField(_))), None)
            }
            Instruction::GetStatic(index) | Instruction::PutStatic(index) => {
                let field = self.accessed_field(method, index, instruction)?;
                let (kind, place, volatile) = (field.kind, &field.place, field.flags.is_volatile());
                match instruction {
                    Instruction::GetStatic(_) => (Operation::GetStatic { kind, place, volatile }, Some(field.class())),
                    _ => (Operation::PutStatic { kind, place, volatile }, Some(field.class())),
                }
            }
            Instruction::New(_) => {
                let class = self.allocated_class(from, instruction)?;
                if class.flags.is_abstract() {
                    return Err(raise("InstantiationError", class));
                }
                (if stressed { Operation::SlowAllocate } else { Operation::New(class) }, Some(class))
            }
            Instruction::NewArray(_) | Instruction::NewReferenceArray(_) | Instruction::NewMultiArray(..) => {
                let class = self.allocated_class(from, instruction)?;
                let slow = stressed || matches!(instruction, Instruction::NewMultiArray(..));
                (if slow { Operation::SlowAllocate } else { Operation::NewArray(class) }, None)
            }
            Instruction::CheckCast(index) | Instruction::InstanceOf(index) if self.tests_null(from, index)? => {
                // Null is tested without resolving the class. Neither of these has a word to leave behind.
                let is_cast = matches!(instruction, Instruction::CheckCast(_));
                return Ok((if is_cast { Operation::Nop } else { Operation::NotAnInstance }, false));
            }
            Instruction::CheckCast(index) => (Operation::CheckCast(self.resolve_class(from, index)?), None),
            Instruction::InstanceOf(index) => (Operation::InstanceOf(self.resolve_class(from, index)?), None),
            Instruction::Invoke(InvokeKind::Dynamic, index) => {
                (Operation::InvokeSite(self.dynamic_call_site(method, pc, index)?), None)
            }
            Instruction::Invoke(kind, index) => self.invocation(from, kind, index)?,
            _ => return Err(raise("VerifyError", format_args!("Bad instruction at {pc} in {method}"))),
        };
        needed.map(|class| self.initialize(class)).transpose()?;
        let allocates = matches!(operation, Operation::New(_) | Operation::NewArray(_) | Operation::SlowAllocate);
        let operation =
            if allocates && self.may_stay_in_frame(method, pc) { Operation::FrameAllocate } else { operation };
        Ok((operation, needed.is_none_or(|class| class.is_initialized())))
    }

    /// Whether the current `checkcast` or `instanceof` has null as its operand, and an unresolved class.
    fn tests_null(&self, from: ClassRef, index: u16) -> Result<bool> {
        let resolved = from.constants.pool.get(index).is_some_and(|outcome| outcome.is_ok());
        Ok(!resolved && self.stacks.frames().get(self.position().op().b, Kind::Reference)? == 0)
    }

    /// The class of the object that an instruction makes.
    pub fn allocated_class(&mut self, from: ClassRef, instruction: Instruction<'_>) -> Result<ClassRef> {
        match instruction {
            Instruction::New(index) | Instruction::NewMultiArray(index, _) => self.resolve_class(from, index),
            Instruction::NewReferenceArray(index) => {
                self.resolve_class(from, index).and_then(|class| self.array_class(class))
            }
            Instruction::NewArray(kind) => self.primitive_array_class(kind),
            _ => Err(raise("InternalError", "the instruction makes no object")),
        }
    }

    fn constant(&mut self, from: ClassRef, index: u16) -> Result<Operation> {
        let constant = file_of(from).constant(index);
        if let Some(Constant::Class(_)) = constant {
            return Ok(Operation::Mirror(self.resolve_class(from, index)?));
        }
        match (self.resolve_constant(from, index)?, constant.and_then(primitive_kind)) {
            (Resolved::Object(place), _) => Ok(Operation::GetStatic { kind: Kind::Reference, place, volatile: false }),
            (&Resolved::Primitive(bits), Some(kind)) => Ok(Operation::Constant(kind, bits)),
            _ => Err(wrong_constant(from, index)),
        }
    }

    fn accessed_field(&mut self, method: MethodRef, index: u16, instruction: Instruction<'_>) -> Result<FieldRef> {
        let (from, field) = (method.class(), self.resolve_field(method.class(), index)?);
        let is_static = matches!(instruction, Instruction::GetStatic(_) | Instruction::PutStatic(_));
        let (sort, initializer) = if is_static { ("static", "<clinit>") } else { ("non-static", "<init>") };
        let name = || format!("{}.{}", field.class(), field.name);
        if field.flags.is_static() != is_static {
            return Err(raise("IncompatibleClassChangeError", format_args!("Expected {sort} field {}", name())));
        }
        if field.flags.is_final() && matches!(instruction, Instruction::PutStatic(_) | Instruction::PutField(_)) {
            let place = if field.class() != from {
                format!("class ({from}) than the field's declaring class")
            } else if file_of(from).version().major >= 53 && method.name() != initializer {
                format!("method ({}) than the initializer method {initializer} ", method.name())
            } else {
                return Ok(field);
            };
            let message = format!("Update to {sort} final field {} attempted from a different {place}", name());
            return Err(raise("IllegalAccessError", message));
        }
        Ok(field)
    }

    /// The operation for an `invoke` instruction, and the class that must be initialised first.
    fn invocation(&mut self, from: ClassRef, kind: InvokeKind, index: u16) -> Result<(Operation, Option<ClassRef>)> {
        let names_invoker_class =
            file_of(from).member_ref(index).is_some_and(|m| is_signature_polymorphic_class(m.class));
        // The pool's entry for a signature-polymorphic method is kept for its invoker.
        let found = names_invoker_class.then(|| self.find_referenced_method(from, index)).transpose()?;
        let polymorphic = found.map(|call| call.method).filter(|method| method.is_signature_polymorphic());
        let method = polymorphic.map_or_else(|| self.resolve_method(from, index).map(|call| call.method), Ok)?;
        if method.is_static() != (kind == InvokeKind::Static) {
            let expected = match kind {
                InvokeKind::Static => "Expected static",
                InvokeKind::Special => "Expected instance not static",
                _ => "Expecting non-static",
            };
            return Err(raise(
                "IncompatibleClassChangeError",
                format_args!("{expected} method '{}'", method.signature()),
            ));
        }
        if polymorphic.is_some() {
            return Ok((self.polymorphic(from, index, method)?, None));
        }
        let call = self.resolve_method(from, index)?;
        let operation = match (kind, method.selector) {
            (InvokeKind::Static, _) => return Ok((self.direct_call(from, method)?, Some(method.class()))),
            (InvokeKind::Special, _) => {
                self.select_special(from, call).and_then(|selected| self.direct_call(from, selected))?
            }
            (InvokeKind::Interface, Selector::Interface) if method.class() == call.interface => {
                self.selecting_call(from, method)?
            }
            (InvokeKind::Interface, _) => Operation::InvokeInherited(call),
            (_, Selector::Direct) => self.direct_call(from, method)?,
            (_, Selector::Virtual) if call.interface.flags.is_final() && !call.interface.is_array() => {
                self.select(call.interface, method).and_then(|selected| self.direct_call(from, selected))?
            }
            _ => self.selecting_call(from, method)?,
        };
        Ok((operation, None))
    }

    /// A call whose target depends on its receiver. The fast machine remembers that of the first.
    fn selecting_call(&mut self, from: ClassRef, resolved: MethodRef) -> Result<Operation> {
        let receiver = self.stacks.frames().get(self.position().op().b, Kind::Reference)?;
        if let Some(receiver) = self.handle(Ref(receiver as u32)).filter(|_| self.vm.engine.folds()) {
            let (class, raw) = (self.class_of(receiver)?, self.raw(receiver)?);
            let shape = self.heap().shape_of(raw)?;
            // The class must outlive the call, or another could get its shape.
            if shape == class.id
                && (class.is_immortal() || class.loader == from.loader && !class.element_class().hidden)
            {
                let selected = self.select(class, resolved)?;
                return Ok(Operation::InvokeExpected(from.keep(ExpectedCall { shape, selected, resolved })));
            }
        }
        let is_virtual = resolved.selector == Selector::Virtual;
        Ok(if is_virtual { Operation::InvokeVirtual(resolved) } else { Operation::InvokeInterface(resolved) })
    }

    fn polymorphic(&mut self, from: ClassRef, index: u16, method: MethodRef) -> Result<Operation> {
        let fields = self.handle_fields()?;
        Ok(match method.name().as_bytes() {
            b"invokeBasic" => Operation::InvokeBasic(fields),
            b"linkToStatic" | b"linkToSpecial" => Operation::LinkTo { fields, select: false },
            b"linkToVirtual" | b"linkToInterface" => Operation::LinkTo { fields, select: true },
            b"linkToNative" => {
                return Err(raise("UnsupportedOperationException", "jvmem cannot call foreign functions"));
            }
            _ => Operation::InvokeSite(self.polymorphic_call_site(from, index)?),
        })
    }

    /// A call whose target is known.
    fn direct_call(&mut self, from: ClassRef, method: MethodRef) -> Result<Operation> {
        if method.class().is_object() && method.is_constructor() {
            return Ok(Operation::InitObject);
        }
        let call = if method.is_static() { Operation::InvokeStatic(method) } else { Operation::InvokeDirect(method) };
        Ok(if self.vm.engine.folds() { self.shortcut(from, method)?.unwrap_or(call) } else { call })
    }
}

pub(super) fn instance_access(field: FieldRef, writes: bool) -> Operation {
    let (kind, offset, volatile) = (field.kind, field.place.offset, field.flags.is_volatile());
    if writes { Operation::PutField { kind, offset, volatile } } else { Operation::GetField { kind, offset, volatile } }
}
