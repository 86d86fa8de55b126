//! The rules for using fields, methods and constructors, with the check on protected members (JVMS §4.10.1.8).

use super::fault::{Checked, Fault};
use super::types::{Reference, Type};
use super::verifier::Verifier;
use super::{Classes, ancestry, same_package};
use crate::classfile::{Instruction, InvokeKind, MemberRef, Text, decode};

impl<C: Classes> Verifier<'_, C> {
    /// Pops the operands of `getfield` or `putfield`, and gives the type of the field.
    pub fn access_field(&mut self, index: u16, is_put: bool) -> Checked<Type> {
        let (field, signature) = self.field_operand(index)?;
        ensure!(
            self.inferring || !signature.class.is_array(),
            "4.9.1",
            "Expecting reference to class at constant pool index {index}"
        );
        // HotSpot's inference verifier extends to the value what is meant for the object.
        if is_put && self.inferring && self.frame.stack.last() == Some(&Type::UninitializedThis) {
            let value = self.pop_for_put(field, signature.class)?;
            self.expect(value, signature.result)?;
        } else if is_put {
            self.pop(signature.result)?;
        }
        let object = if is_put { self.pop_for_put(field, signature.class)? } else { self.pop_any()? };
        self.expect(object, Type::Object(signature.class))?;
        self.check_protected(field, object, if is_put { "data in putfield" } else { "data in getfield" })?;
        Ok(signature.result)
    }

    /// A constructor may set the fields of its own class before it calls another.
    fn pop_for_put(&mut self, field: MemberRef<'_>, class: Reference) -> Checked<Type> {
        let object = self.pop_any()?;
        if object != Type::UninitializedThis || class != self.this {
            return Ok(object);
        }
        self.spend(self.file.fields().len())?;
        Ok(self.file.find_field(field.name, field.descriptor).map_or(object, |_| Type::Object(self.this)))
    }

    /// Pops the arguments of a call, and gives the type of its result.
    pub fn invoke(&mut self, pc: u32, kind: InvokeKind, index: u16) -> Checked<Type> {
        let (method, signature) = self.method_operand(pc, kind, index)?;
        self.spend(signature.slots as usize)?;
        for parameter in (signature.first..signature.first + signature.slots).rev() {
            self.pop_slot(self.parameters[parameter as usize])?;
        }
        match kind {
            InvokeKind::Static | InvokeKind::Dynamic => {}
            InvokeKind::Special if method.name.starts_with("<") => self.construct(pc, method, signature.class)?,
            InvokeKind::Special => _ = self.pop(Type::Object(self.this))?,
            InvokeKind::Interface => _ = self.pop(Type::Object(signature.class))?,
            InvokeKind::Virtual => {
                let receiver = self.pop(Type::Object(signature.class))?;
                let is_array = matches!(receiver, Type::Object(class) if class.is_array());
                // Arrays make `clone` public.
                if !(is_array && signature.class == Reference::OBJECT && method.name == "clone") {
                    self.check_protected(method, receiver, "data in invokevirtual")?;
                }
            }
        }
        Ok(signature.result)
    }

    fn construct(&mut self, pc: u32, constructor: MemberRef<'_>, class: Reference) -> Checked {
        let object = self.pop_reference()?;
        let made = match object {
            Type::UninitializedThis => {
                ensure!(
                    class == self.this || self.file.super_name() == Some(constructor.class),
                    "4.10.1.9",
                    "Bad <init> method call"
                );
                self.this
            }
            Type::Uninitialized(at) => {
                let (Instruction::New(index), _) = decode(self.code.bytecode, at) else {
                    return Err(Fault::new("4.10.1.9", "Expecting new instruction"));
                };
                ensure!(self.class_operand(index)? == class, "4.10.1.9", "Call to wrong <init> method");
                self.check_protected(constructor, Type::Object(class), "<init> method")?;
                class
            }
            _ => {
                let reason = format!("Type {} is not an uninitialized object", self.names.show(object));
                return Err(Fault::new("4.10.1.9", "Bad operand type when invoking <init>").because(reason));
            }
        };
        // A constructor can throw with its object in either state, so a handler must suit both.
        if !self.inferring {
            self.match_handlers(pc)?;
        }
        self.spend(self.frame.size())?;
        self.frame.slots_mut().filter(|slot| **slot == object).for_each(|slot| *slot = Type::Object(made));
        self.locals_version += 1;
        if object == Type::UninitializedThis {
            if !self.inferring {
                self.match_handlers(pc)?;
            }
            self.frame.this_uninitialized = false;
        }
        Ok(())
    }

    /// The superclass of this class that has a name.
    pub fn superclass_named(&mut self, name: Text<'_>) -> Checked<Option<C::Class>> {
        let mut steps = 0;
        let mut superclasses = ancestry(self.classes, self.classes.superclass(self.class)).inspect(|_| steps += 1);
        let found = superclasses.find(|&class| self.classes.file(class).name() == name);
        drop(superclasses);
        self.spend(steps).map(|()| found)
    }

    /// A protected member of a superclass in another package may be used only on objects of this class.
    fn check_protected(&mut self, member: MemberRef<'_>, object: Type, what: &str) -> Checked {
        if object == Type::Object(self.this) {
            return Ok(());
        }
        let Some(named) = self.superclass_named(member.class)? else { return Ok(()) };
        let mut steps = 0;
        let declared = ancestry(self.classes, Some(named)).find_map(|class| {
            let file = self.classes.file(class);
            steps += file.methods().len() + file.fields().len();
            let flags = match member.descriptor.starts_with("(") {
                true => file.find_method(member.name, member.descriptor)?.flags(),
                false => file.find_field(member.name, member.descriptor)?.flags(),
            };
            Some(flags.is_protected() && !same_package(self.classes, class, self.file.name()))
        });
        self.spend(steps)?;
        if declared != Some(true) {
            return Ok(());
        }
        // Were this class an interface, any Object would otherwise pass for it.
        let is_any_object = !self.inferring && object == Type::Object(Reference::OBJECT);
        if !is_any_object && self.is_assignable(object, Type::Object(self.this))? {
            return Ok(());
        }
        let reason = format!("Type {} is not assignable to '{}'", self.names.show(object), self.file.name());
        Err(Fault::new("4.10.1.8", format_args!("Bad access to protected {what}")).because(reason))
    }
}
