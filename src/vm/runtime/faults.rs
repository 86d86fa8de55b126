//! The exceptions that instructions throw, in HotSpot's words.

use super::arrays::out_of_bounds;
use super::{Abrupt, Env, Obj, Result, field, raise};
use crate::areas::LoaderId;
use crate::classfile::Instruction;
use crate::layout::Origin;
use crate::vm::interpreter::{Exit, Position};
use crate::vm::meta::ClassRef;

impl Env {
    /// The exception for an operation that has exited with a fault.
    pub(super) fn fault(&mut self, at: Position, exit: Exit) -> Result<Abrupt> {
        let (op, from) = (at.op(), at.method.class());
        Ok(match (exit, at.instruction()) {
            (Exit::NullPointer, _) => Abrupt::null_pointer(),
            (Exit::DivideByZero, _) => raise("ArithmeticException", "/ by zero"),
            (Exit::OutOfBounds, _) => {
                let array = self.operand(op.b)?;
                out_of_bounds(self.int_operand(op.c)?, self.length(array)?)
            }
            (Exit::ArrayStore, _) => raise("ArrayStoreException", self.operand_class(op.a)?),
            (Exit::ClassCast, Instruction::CheckCast(index)) => {
                let (source, target) = (self.operand_class(op.b)?, self.resolve_class(from, index)?);
                let places = self.describe_places(source, target)?;
                raise("ClassCastException", format_args!("class {source} cannot be cast to class {target} ({places})"))
            }
            (Exit::Incompatible, Instruction::Invoke(crate::classfile::InvokeKind::Interface, index)) => {
                does_not_implement(self.operand_class(op.b)?, self.resolve_method(from, index)?.interface)
            }
            _ => raise("InternalError", format_args!("{exit:?} in {}", at.method)),
        })
    }

    fn operand_class(&mut self, slot: u16) -> Result<ClassRef> {
        let object = self.operand(slot)?;
        self.class_of(object)
    }

    /// Says which module and loader each of two classes is in.
    pub fn describe_places(&mut self, a: ClassRef, b: ClassRef) -> Result<String> {
        let (first, second) = (self.describe_place(a)?, self.describe_place(b)?);
        Ok(match first == second {
            true => format!("{a} and {b} are in {first}"),
            false => format!("{a} is in {first}; {b} is in {second}"),
        })
    }

    pub fn describe_place(&mut self, class: ClassRef) -> Result<String> {
        let module = self.module_name(class).map_or("unnamed module".into(), |name| format!("module {name}"));
        Ok(format!("{module} of loader {}", self.describe_loader(class.loader)?))
    }

    pub fn describe_loader(&mut self, id: LoaderId) -> Result<String> {
        let loader = self.vm.loaders.lock().get(id);
        let Some(object): Option<Obj> = self.handle(loader.object) else {
            return Ok(if loader.origin == Origin::Boot { "'bootstrap'" } else { "'app'" }.into());
        };
        let name: Option<String> = self.get(object, field!("java/lang/ClassLoader", "nameAndId"))?;
        Ok(name.unwrap_or_default())
    }
}

pub fn does_not_implement(class: ClassRef, interface: ClassRef) -> Abrupt {
    let message = format_args!("Class {class} does not implement the requested interface {interface}");
    raise("IncompatibleClassChangeError", message)
}
