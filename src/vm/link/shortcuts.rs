//! The calls that the fast machine does in place, with no frame. The model makes them all, and so checks these.

use super::operations::instance_access;
use super::resolve::file_of;
use crate::Kind;
use crate::classfile::{Instruction, InvokeKind, descriptor};
use crate::vm::interpreter::{Intrinsic, IntrinsicCall, Operation};
use crate::vm::meta::{ClassRef, FieldRef, MethodRef};
use crate::vm::runtime::{Env, Result, field};

impl Env {
    /// An operation that does what a call of `method` from a class would, if there is one.
    pub(super) fn shortcut(&mut self, from: ClassRef, method: MethodRef) -> Result<Option<Operation>> {
        if self.vm.is_watched() && !method.class().is_boot() {
            return Ok(None);
        }
        if let Some(intrinsic) = intrinsic(method) {
            let value = self.field(field!("java/lang/String", "value"))?.place.offset;
            let coder = self.field(field!("java/lang/String", "coder"))?.place.offset;
            return Ok(Some(Operation::Intrinsic(intrinsic, from.keep(IntrinsicCall { method, value, coder }))));
        }
        Ok(match getter(method) {
            Some(field) => Some(instance_access(field, false)),
            None if only_calls_super(method) => Some(Operation::InitObject),
            // A slot holds the same bits either way.
            None => reinterprets(method).then_some(Operation::Move(Kind::Long)),
        })
    }
}

fn reinterprets(method: MethodRef) -> bool {
    let names = ["floatToRawIntBits", "intBitsToFloat", "doubleToRawLongBits", "longBitsToDouble"];
    method.flags.is_native() && method.class().is_boot() && names.iter().any(|&name| method.name() == name)
}

/// The middle instruction of a method that is `aload_0`, that instruction, and a return.
fn only_instruction(method: MethodRef) -> Option<Instruction<'static>> {
    let plain = method.class().is_linked() && !method.is_static() && !method.flags.is_synchronized();
    let code = method.declared.code().filter(|code| plain && code.bytecode.len() == 5 && code.handlers().len() == 0)?;
    let mut instructions = code.instructions().map(|(_, instruction)| instruction);
    match (instructions.next()?, instructions.next()?, instructions.next()?) {
        (Instruction::Load(Kind::Reference, 0), instruction, Instruction::Return(_)) => Some(instruction),
        _ => None,
    }
}

/// Whether a constructor, and each one above it, does nothing but call the next.
fn only_calls_super(constructor: MethodRef) -> bool {
    let next = |method: &MethodRef| {
        let Instruction::Invoke(InvokeKind::Special, index) = only_instruction(method)? else { return None };
        let (class, callee) = (method.class(), file_of(method.class()).member_ref(index)?);
        let above = class.superclass.filter(|above| above.name() == callee.class)?;
        let callee = above.declared_method(callee.name, callee.descriptor).filter(|callee| callee.is_constructor())?;
        let open = callee.flags.is_public() || callee.flags.is_protected();
        (open || !callee.flags.is_private() && class.shares_package(above)).then_some(callee)
    };
    constructor.is_constructor() && std::iter::successors(Some(constructor), next).any(|last| last.class().is_object())
}

/// The field of its own class that a method only returns. Such a method can throw nothing, so it needs no frame.
fn getter(method: MethodRef) -> Option<FieldRef> {
    let (class, Instruction::GetField(index)) = (method.class(), only_instruction(method)?) else { return None };
    let reference =
        file_of(class).member_ref(index).filter(|field| field.class_index == file_of(class).this_class_index())?;
    let field = class.declared_field(reference.name, reference.descriptor).filter(|field| !field.flags.is_static())?;
    (descriptor::return_kind(method.descriptor()) == Some(field.kind)).then_some(field)
}

fn intrinsic(method: MethodRef) -> Option<Intrinsic> {
    if !method.class().is_boot() {
        return None;
    }
    let put = |kind, volatile| Intrinsic::UnsafePut { kind, volatile };
    let takes = |parameters| method.descriptor().starts_with(parameters);
    let intrinsic = match (method.class().name().as_bytes(), method.name().as_bytes()) {
        (b"java/lang/Math", b"min") if takes("(II)") => Intrinsic::Minimum,
        (b"java/lang/Math", b"max") if takes("(II)") => Intrinsic::Maximum,
        (b"java/util/Objects" | b"jdk/internal/util/Preconditions" | b"java/lang/String", b"checkIndex")
            if takes("(II") =>
        {
            Intrinsic::CheckIndex
        }
        (b"java/util/Objects", b"requireNonNull") => Intrinsic::RequireNonNull,
        (b"java/lang/String", b"length") if takes("()") => Intrinsic::StringLength,
        (b"java/lang/String", b"charAt") => Intrinsic::StringCharAt,
        (b"java/lang/StringLatin1", b"equals") => Intrinsic::BytesEqual,
        (b"java/lang/Math" | b"java/lang/StrictMath", b"sqrt") => Intrinsic::SquareRoot,
        (b"java/lang/Object", b"getClass") => Intrinsic::GetClass,
        (b"java/lang/Object", b"hashCode") | (b"java/lang/System", b"identityHashCode") => Intrinsic::IdentityHash,
        (b"java/lang/System", b"arraycopy") => Intrinsic::ArrayCopy,
        (b"java/lang/Thread", b"currentThread" | b"currentCarrierThread") => Intrinsic::CurrentThread,
        (b"jdk/internal/misc/Unsafe", name) if takes("(Ljava/lang/Object;J") => match name {
            b"getByte" => Intrinsic::UnsafeGet(Kind::Byte),
            b"getInt" | b"getIntVolatile" | b"getIntAcquire" => Intrinsic::UnsafeGet(Kind::Int),
            b"getLong" | b"getLongVolatile" | b"getLongAcquire" => Intrinsic::UnsafeGet(Kind::Long),
            b"getReference" | b"getReferenceVolatile" | b"getReferenceAcquire" => Intrinsic::UnsafeGet(Kind::Reference),
            b"putByte" => put(Kind::Byte, false),
            b"putInt" => put(Kind::Int, false),
            b"putReference" | b"putReferenceRelease" => put(Kind::Reference, false),
            b"putReferenceVolatile" => put(Kind::Reference, true),
            b"compareAndSetInt" | b"weakCompareAndSetInt" => Intrinsic::UnsafeCompareAndSet(Kind::Int),
            b"compareAndSetLong" | b"weakCompareAndSetLong" => Intrinsic::UnsafeCompareAndSet(Kind::Long),
            b"compareAndSetReference" | b"weakCompareAndSetReference" => {
                Intrinsic::UnsafeCompareAndSet(Kind::Reference)
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(intrinsic)
}
