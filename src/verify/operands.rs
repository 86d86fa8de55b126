//! The static constraints on an instruction's operands (JVMS §4.9.1), and the types that the operands stand for.

use super::Classes;
use super::fault::{Checked, Fault};
use super::types::{Reference, Type};
use super::verifier::Verifier;
use crate::classfile::{Constant, Instruction, InvokeKind, MemberRef, Switch, Text, descriptor};

/// The types in a constant: of a class only `class`, of a field also `result`, of a method all.
#[derive(Clone, Copy)]
pub(super) struct Signature {
    pub class: Reference,
    /// A range of [`Verifier::parameters`], one entry for each slot.
    pub first: u32,
    pub slots: u32,
    /// `Top` for void.
    pub result: Type,
}

impl<'a, C: Classes> Verifier<'a, C> {
    /// Checks what can be checked of an instruction that may never run.
    pub fn check_operands(&mut self, pc: u32, instruction: Instruction<'_>) -> Checked {
        use Instruction::*;
        for target in instruction.targets() {
            ensure!(self.starts_instruction(target), "4.9.1", "Illegal target of jump or branch");
        }
        match instruction {
            Load(kind, index) | Store(kind, index) => self.local_index(index, kind.slots()).map(drop),
            Increment(index, _) | Ret(index) => self.local_index(index, 1).map(drop),
            Constant(index) => self.constant_type(index, false).map(drop),
            WideConstant(index) => self.constant_type(index, true).map(drop),
            Switch(switch) => self.check_switch(pc, switch),
            GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => {
                self.field_operand(index).map(drop)
            }
            Invoke(kind, index) => self.method_operand(pc, kind, index).map(drop),
            New(index) => self.new_operand(index).map(drop),
            NewReferenceArray(index) => self.array_operand(index).map(drop),
            NewMultiArray(index, dimensions) => self.multi_array_operand(index, dimensions).map(drop),
            CheckCast(index) | InstanceOf(index) => self.class_operand(index).map(drop),
            Illegal(_) => Err(Fault::new("4.9.1", "Illegal primitive array type")),
            _ => Ok(()),
        }
    }

    #[inline]
    pub fn local_index(&self, index: u16, slots: u16) -> Checked<usize> {
        let fits = u32::from(index) + u32::from(slots) <= self.code.max_locals.into();
        ensure!(fits, "4.9.1", "Illegal local variable number");
        Ok(index.into())
    }

    pub fn check_switch(&self, pc: u32, switch: Switch<'_>) -> Checked {
        let padding = &self.code.bytecode[pc as usize + 1..][..3 - pc as usize % 4];
        let is_padded = self.file.version().major >= 51 || padding.iter().all(|&byte| byte == 0);
        ensure!(is_padded, "4.9.1", "Nonzero padding byte in lookupswitch or tableswitch");
        ensure!(switch.cases().is_sorted_by(|a, b| a.0 < b.0), "4.9.1", "Bad lookupswitch instruction");
        Ok(())
    }

    #[cold]
    fn wrong_constant(&self, index: u16) -> Box<Fault> {
        let class = self.file.name().dotted();
        match (1..self.file.constant_count()).contains(&index) {
            true => Fault::new("4.9.1", format_args!("Illegal type at constant pool entry {index} in class {class}")),
            false => Fault::new("4.9.1", format_args!("Illegal constant pool index {index} in class {class}")),
        }
    }

    /// What `ldc` or, if `wide`, `ldc2_w` pushes.
    pub fn constant_type(&mut self, index: u16, wide: bool) -> Checked<Type> {
        let mut object = |name| Type::Object(self.names.class(Text::new(name)));
        let found = match self.file.constant(index) {
            Some(Constant::Integer(_)) => Type::Int,
            Some(Constant::Float(_)) => Type::Float,
            Some(Constant::Long(_)) => Type::Long,
            Some(Constant::Double(_)) => Type::Double,
            Some(Constant::String(_)) => object("java/lang/String"),
            Some(Constant::Class(_)) if self.file.version().major >= 49 => object("java/lang/Class"),
            Some(Constant::MethodHandle { .. }) => object("java/lang/invoke/MethodHandle"),
            Some(Constant::MethodType(_)) => object("java/lang/invoke/MethodType"),
            Some(Constant::Dynamic(site)) => self.signature(index, None, site.descriptor)?.result,
            _ => return Err(self.wrong_constant(index)),
        };
        if found.high().is_some() == wide { Ok(found) } else { Err(self.wrong_constant(index)) }
    }

    #[inline]
    pub fn class_operand(&mut self, index: u16) -> Checked<Reference> {
        let name = self.file.class_name(index).ok_or_else(|| self.wrong_constant(index))?;
        Ok(match self.cached(index) {
            Some(signature) => signature.class,
            None => {
                let class =
                    if index == self.file.this_class_index() { self.this } else { self.names.class_or_array(name) };
                self.remember(index, Signature { class, first: 0, slots: 0, result: Type::Top }).class
            }
        })
    }

    pub fn new_operand(&mut self, index: u16) -> Checked<Reference> {
        let class = self.class_operand(index)?;
        ensure!(!class.is_array(), "4.9.1", "Illegal new instruction");
        Ok(class)
    }

    /// The array that `anewarray` makes.
    pub fn array_operand(&mut self, index: u16) -> Checked<Reference> {
        let component = self.class_operand(index)?;
        let dimensions = component.dimensions();
        ensure!(dimensions < 255, "4.9.1", "Illegal anewarray instruction, array has more than 255 dimensions");
        Ok(component.with_dimensions(dimensions + 1))
    }

    pub fn multi_array_operand(&mut self, index: u16, dimensions: u8) -> Checked<Reference> {
        let array = self.class_operand(index)?;
        ensure!(
            (1..=array.dimensions()).contains(&dimensions),
            "4.9.1",
            "Illegal dimension in multianewarray instruction: {dimensions}"
        );
        Ok(array)
    }

    #[inline]
    pub fn field_operand(&mut self, index: u16) -> Checked<(MemberRef<'a>, Signature)> {
        let Some(Constant::Fieldref(field)) = self.file.constant(index) else { return Err(self.wrong_constant(index)) };
        Ok((field, self.signature(index, Some(field.class_index), field.descriptor)?))
    }

    #[inline]
    pub fn method_operand(&mut self, pc: u32, kind: InvokeKind, index: u16) -> Checked<(MemberRef<'a>, Signature)> {
        use InvokeKind::*;
        let (method, of_interface) = match (kind, self.file.constant(index)) {
            (Virtual | Special | Static, Some(Constant::Methodref(method))) => (method, false),
            (Interface, Some(Constant::InterfaceMethodref(method))) => (method, true),
            (Special | Static, Some(Constant::InterfaceMethodref(method))) if self.file.version().major >= 52 => {
                (method, true)
            }
            (Dynamic, Some(Constant::InvokeDynamic(site))) => (
                MemberRef { class_index: 0, class: Text::default(), name: site.name, descriptor: site.descriptor },
                false,
            ),
            _ => return Err(self.wrong_constant(index)),
        };
        let signature = self.signature(index, (kind != Dynamic).then_some(method.class_index), method.descriptor)?;
        match (kind, &self.code.bytecode[pc as usize + 3..]) {
            (Interface, &[count, zero, ..]) => {
                ensure!(
                    u32::from(count) == signature.slots + 1,
                    "4.9.1",
                    "Inconsistent args count operand in invokeinterface"
                );
                ensure!(zero == 0, "4.9.1", "Fourth operand byte of invokeinterface must be zero");
            }
            (Dynamic, rest) => {
                ensure!(
                    rest.starts_with(&[0, 0]),
                    "4.9.1",
                    "Third and fourth operand bytes of invokedynamic must be zero"
                );
            }
            _ => {}
        }
        if method.name.starts_with("<") {
            ensure!(kind == Special && method.name == "<init>", "4.9.1", "Illegal call to internal method");
            ensure!(signature.result == Type::Top, "4.9.1", "Return type must be void in <init> method");
        } else if kind == Special {
            self.check_special_class(method.class, signature.class, of_interface)?;
        }
        Ok((method, signature))
    }

    /// `invokespecial` reaches only this class, its superclasses and its direct superinterfaces (JVMS §4.9.2).
    fn check_special_class(&mut self, name: Text<'_>, class: Reference, of_interface: bool) -> Checked {
        if class == self.this || self.file.super_name() == Some(name) {
            return Ok(());
        }
        if self.inferring {
            ensure!(self.superclass_named(name)?.is_some(), "4.9.2", "Illegal use of nonvirtual function call");
            return Ok(());
        }
        self.spend(self.file.interfaces().len())?;
        if !self.file.interfaces().any(|direct| direct == name) {
            let is_supertype = self.is_assignable(Type::Object(self.this), Type::Object(class))?;
            ensure!(
                is_supertype,
                "4.9.2",
                "Bad invokespecial instruction: current class isn't assignable to reference class."
            );
            ensure!(
                !of_interface,
                "4.9.2",
                "Bad invokespecial instruction: interface method reference is in an indirect superinterface."
            );
        }
        Ok(())
    }

    #[inline]
    fn signature(&mut self, index: u16, class: Option<u16>, text: Text<'a>) -> Checked<Signature> {
        if let Some(signature) = self.cached(index) {
            return Ok(signature);
        }
        let class = class.map_or(Ok(Reference::OBJECT), |class| self.class_operand(class))?;
        let (first, mut result) = (self.parameters.len(), text);
        if text.starts_with("(") {
            let mut parameters = descriptor::parameters(text);
            for (_, parameter) in &mut parameters {
                self.parameters.extend(self.names.field_type(parameter).slots());
            }
            result = parameters.return_type();
        }
        let (slots, result) = (self.parameters.len() - first, self.names.field_type(result));
        self.spend(text.len() + slots * super::verifier::COST_OF_KEEPING)?;
        Ok(self.remember(index, Signature { class, first: first as u32, slots: slots as u32, result }))
    }

    #[inline]
    fn cached(&self, index: u16) -> Option<Signature> {
        self.signatures.get(usize::from(self.resolved[usize::from(index)]).wrapping_sub(1)).copied()
    }

    fn remember(&mut self, index: u16, signature: Signature) -> Signature {
        self.signatures.push(signature);
        self.resolved[usize::from(index)] = self.signatures.len() as u16;
        signature
    }
}
