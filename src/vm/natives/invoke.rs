//! `MethodHandleNatives`: ties a `MemberName` to the field or method that it names.

use super::{nothing, reflect};
use crate::Kind;
use crate::classfile::{Flags, HandleKind, Text, TextBuf};
use crate::vm::link::Reference;
use crate::vm::meta::{ClassRef, FieldRef, InterfaceCall, MethodRef, Selector};
use crate::vm::runtime::{Env, NativeClass, Obj, Result, Value, class, field, native, raise};

const MEMBER_NAME: &str = "java/lang/invoke/MemberName";
const METHOD_TYPE: &str = "java/lang/invoke/MethodType";

/// The bits of `MemberName.flags` above the modifiers.
const IS_METHOD: i32 = 0x1_0000;
const IS_CONSTRUCTOR: i32 = 0x2_0000;
const IS_FIELD: i32 = 0x4_0000;
const CALLER_SENSITIVE: i32 = 0x10_0000;
const TRUSTED_FINAL: i32 = 0x20_0000;
const HIDDEN: i32 = 0x40_0000;
const KIND_SHIFT: i32 = 24;
/// The mode of `MethodHandles.publicLookup`, which acts for no class.
const UNCONDITIONAL: i32 = 0x20;

pub const NATIVES: &[NativeClass] = &[NativeClass(
    "java/lang/invoke/MethodHandleNatives",
    &[
        native!("init", init),
        native!("expand", expand),
        native!("resolve", resolve),
        native!("objectFieldOffset|staticFieldOffset", |env: &mut Env, name| env
            .get::<i64>(name, field!(MEMBER_NAME, "vmindex"))),
        native!("staticFieldBase", |env: &mut Env, name| env.get::<Value>(name, field!(MEMBER_NAME, "clazz"))),
        native!("setCallSiteTargetNormal|setCallSiteTargetVolatile", set_target),
        native!("getMemberVMInfo", vm_info),
        native!("clearCallSiteContext", nothing),
        // The library asks only to compare its constants with the VM's, under -esa. It stops at the first without a name.
        native!("getNamedCon", |_: &mut Env| Ok(0)),
    ],
)];

fn set_target(env: &mut Env, site: Obj, target: Option<Obj>) -> Result<()> {
    env.set(site, field!("java/lang/invoke/CallSite", "target"), target)?;
    std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
    Ok(())
}

/// What the library's assertions compare a member name with: an index, negative for a direct call, and a target.
fn vm_info(env: &mut Env, name: Obj) -> Result<Obj> {
    let flags: i32 = env.get(name, field!(MEMBER_NAME, "flags"))?;
    let index: i64 = env.get(name, field!(MEMBER_NAME, "vmindex"))?;
    let (index, target) = match kind_of(flags) {
        _ if flags & IS_FIELD != 0 => (index, env.get(name, field!(MEMBER_NAME, "clazz"))?),
        Some(HandleKind::InvokeVirtual | HandleKind::InvokeInterface) => (index, name),
        _ => (-1, name),
    };
    let index = env.boxed(Some(Kind::Long), index.into())?;
    env.array_of(class!("[Ljava/lang/Object;"), [index, Some(target)])
}

fn kind_of(flags: i32) -> Option<HandleKind> {
    HandleKind::from_number((flags >> KIND_SHIFT & 0xF) as u8)
}

/// A method's modifiers and its other properties, without a reference kind.
pub fn method_flags(method: MethodRef) -> i32 {
    let modifiers = method.flags.0 & if method.is_signature_polymorphic() { !Flags::VARARGS.0 } else { !0 };
    let mut flags = i32::from(modifiers) | if method.is_constructor() { IS_CONSTRUCTOR } else { IS_METHOD };
    flags |= if method.annotations().caller_sensitive { CALLER_SENSITIVE } else { 0 };
    flags | if method.is_hidden() { HIDDEN } else { 0 }
}

/// Makes a member name stand for a method. `asked` is how it was to be called, and through which class.
pub fn bind_method(env: &mut Env, name: Obj, method: MethodRef, asked: Option<(HandleKind, ClassRef)>) -> Result<()> {
    let (kind, class) = match (method.selector, asked) {
        _ if method.is_static() => (HandleKind::InvokeStatic, method.class()),
        (Selector::Direct, _) | (_, Some((HandleKind::InvokeSpecial, _))) => {
            (HandleKind::InvokeSpecial, method.class())
        }
        (Selector::Virtual, _) => (HandleKind::InvokeVirtual, method.class()),
        (Selector::Interface, Some((_, named))) if !named.is_interface() => (HandleKind::InvokeVirtual, named),
        (Selector::Interface, _) => (HandleKind::InvokeInterface, method.class()),
    };
    env.set(name, field!(MEMBER_NAME, "flags"), method_flags(method) | (kind as i32) << KIND_SHIFT)?;
    env.set(name, field!(MEMBER_NAME, "clazz"), class)?;
    env.set(name, field!(MEMBER_NAME, "vmindex"), method.id().0 as i64)
}

fn bind_field(env: &mut Env, name: Obj, field: FieldRef, writes: bool) -> Result<()> {
    let kind = match (writes, field.flags.is_static()) {
        (false, false) => HandleKind::GetField,
        (false, true) => HandleKind::GetStatic,
        (true, false) => HandleKind::PutField,
        (true, true) => HandleKind::PutStatic,
    };
    let flags = i32::from(field.flags.0) | IS_FIELD | if field.is_trusted_final() { TRUSTED_FINAL } else { 0 };
    env.set(name, field!(MEMBER_NAME, "flags"), flags | (kind as i32) << KIND_SHIFT)?;
    env.set(name, field!(MEMBER_NAME, "clazz"), field.class())?;
    env.set(name, field!(MEMBER_NAME, "vmindex"), field.offset() as i64)
}

/// `member` is a `Field`, a `Method` or a `Constructor`.
fn init(env: &mut Env, name: Obj, member: Obj) -> Result<()> {
    if env.class_of(member)?.is(reflect::FIELD) {
        return reflect::field_of(env, member).and_then(|field| bind_field(env, name, field, false));
    }
    let method = reflect::method_of(env, member)?;
    // The library deals with these itself, when it finds the name left blank.
    if method.is_signature_polymorphic() { Ok(()) } else { bind_method(env, name, method, None) }
}

/// Fills in the name and type of a method that the VM has bound.
fn expand(env: &mut Env, name: Obj) -> Result<()> {
    let is_field = env.get::<i32>(name, field!(MEMBER_NAME, "flags"))? & IS_FIELD != 0;
    let Some(method) = env.member_target(name)?.filter(|_| !is_field) else { return Ok(()) };
    for (key, text) in
        [(field!(MEMBER_NAME, "name"), method.name()), (field!(MEMBER_NAME, "type"), method.descriptor())]
    {
        if env.get::<Option<Obj>>(name, key)?.is_none() {
            env.set(name, key, text)?;
        }
    }
    Ok(())
}

fn resolve(env: &mut Env, name: Obj, caller: Option<ClassRef>, mode: i32, speculative: bool) -> Result<Option<Obj>> {
    match bind(env, name, caller.filter(|_| mode == -1 || mode & UNCONDITIONAL == 0)) {
        Ok(()) => Ok(Some(name)),
        Err(crate::vm::runtime::Abrupt::Raise(_)) if speculative => Ok(None),
        Err(abrupt) if speculative => env.catch(abrupt).map(|_| None),
        Err(abrupt) => Err(abrupt),
    }
}

/// Resolves a member name as the instruction of its reference kind would.
fn bind(env: &mut Env, name: Obj, from: Option<ClassRef>) -> Result<()> {
    let flags: i32 = env.get(name, field!(MEMBER_NAME, "flags"))?;
    if flags & IS_FIELD == 0 && env.member_target(name)?.is_some() {
        return Ok(());
    }
    let kind = kind_of(flags).ok_or_else(|| raise("InternalError", "obsolete MemberName format"))?;
    let (class, member): (ClassRef, TextBuf) =
        (env.get(name, field!(MEMBER_NAME, "clazz"))?, env.get(name, field!(MEMBER_NAME, "name"))?);
    let signature =
        env.get(name, field!(MEMBER_NAME, "type")).and_then(|member_type| descriptor_of(env, member_type))?;
    from.map(|from| env.check_class_access(from, class)).transpose()?;
    env.link(class)?;
    let reference = Reference { from, class, name: member.as_text(), descriptor: Text::from_bytes(&signature) };
    if flags & IS_FIELD != 0 {
        let field = env.find_field(reference)?;
        return bind_field(env, name, field, matches!(kind, HandleKind::PutField | HandleKind::PutStatic));
    }
    let in_interface = match kind {
        HandleKind::InvokeInterface => true,
        HandleKind::InvokeVirtual => false,
        _ => class.is_interface(),
    };
    let mut method = env.find_method(reference, in_interface)?;
    if method.is_static() != (kind == HandleKind::InvokeStatic) {
        let expected = if method.is_static() { "Expecting non-static" } else { "Expected static" };
        return Err(raise("IncompatibleClassChangeError", format_args!("{expected} method '{}'", method.signature())));
    }
    if let Some(from) = from.filter(|_| kind == HandleKind::InvokeSpecial && !method.is_signature_polymorphic()) {
        method = env.select_special(from, &InterfaceCall { interface: class, method })?;
    }
    bind_method(env, name, method, Some((kind, class)))
}

/// The descriptor of a `MethodType`, a `Class`, or a string that is one already.
fn descriptor_of(env: &mut Env, member_type: Obj) -> Result<Vec<u8>> {
    let class = env.class_of(member_type)?;
    if class.is("java/lang/String") {
        return Ok(env.convert::<TextBuf>(member_type)?.as_bytes().to_vec());
    }
    if !class.is(METHOD_TYPE) {
        return Ok(env.mirrored(member_type)?.descriptor());
    }
    let parameters = env.get(member_type, field!(METHOD_TYPE, "ptypes"))?;
    let parameters: Vec<u8> =
        env.elements::<ClassRef>(parameters)?.into_iter().flat_map(|class| class.descriptor()).collect();
    let result: ClassRef = env.get(member_type, field!(METHOD_TYPE, "rtype"))?;
    Ok([b"(", &parameters[..], b")", &result.descriptor()].concat())
}
