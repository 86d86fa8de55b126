//! Resolves strings, method types, method handles, dynamic constants and call sites (JVMS §5.4.3.5, §5.4.3.6).
//!
//! All but strings are the work of `java.lang.invoke`, which the VM calls as HotSpot does.

use super::resolve::{file_of, wrong_constant};
use crate::Kind;
use crate::classfile::{self, Constant, HandleKind, Text, descriptor};
use crate::vm::interpreter::HandleFields;
use crate::vm::meta::{CallSite, ClassRef, MethodId, MethodRef, Place, Resolved};
use crate::vm::runtime::{Env, IntoJava, Obj, Result, Value, class, field, method, raise};

const NATIVES: &str = "java/lang/invoke/MethodHandleNatives";
const OBJECTS: &str = "[Ljava/lang/Object;";

/// What the library has linked a call to.
#[derive(Clone, Copy)]
struct Linked {
    invoker: MethodRef,
    /// Keeps the invoker's class alive.
    owner: Obj,
    appendix: Option<Obj>,
}

impl Env {
    /// The value of a loadable constant.
    pub fn constant_value(&mut self, from: ClassRef, index: u16) -> Result<Value> {
        Ok(match file_of(from).constant(index) {
            Some(Constant::Integer(value)) => value.into(),
            Some(Constant::Float(value)) => value.into(),
            Some(Constant::Long(value)) => value.into(),
            Some(Constant::Double(value)) => value.into(),
            Some(Constant::Class(_)) => self.resolve_class(from, index)?.into_java(self)?,
            constant => match (self.resolve_constant(from, index)?, constant.and_then(primitive_kind)) {
                (&Resolved::Primitive(bits), Some(kind)) => Value::primitive(kind, bits),
                (&Resolved::Object(place), _) => self.load_place(place, Kind::Reference)?,
                _ => return Err(wrong_constant(from, index)),
            },
        })
    }

    pub(super) fn resolve_constant(&mut self, from: ClassRef, index: u16) -> Result<&'static Resolved> {
        let resolve = |env: &mut Env| match file_of(from).constant(index) {
            Some(Constant::String(text)) => text.into_java(env),
            Some(Constant::MethodType(signature)) => env.method_type(from, signature).map(Value::from),
            Some(Constant::MethodHandle { kind, reference }) => env.method_handle(from, kind, reference),
            Some(Constant::Dynamic(site)) => env.dynamic_constant(from, index, site),
            _ => Err(wrong_constant(from, index)),
        };
        self.resolve_entry((from, index), resolve, |env, value, taken| match value {
            Value::Object(object) => env.keep_constant(from, object, taken).map(Resolved::Object),
            primitive => Ok(Resolved::Primitive(primitive.bits())),
        })
    }

    /// Puts an object in the next free field of a class's `Class` object.
    fn keep_constant(&mut self, class: ClassRef, object: Option<Obj>, taken: &mut u32) -> Result<Place> {
        let place = class.constants.place(*taken);
        *taken += 1;
        self.store_place(place, Kind::Reference, object.into()).map(|()| place)
    }

    /// A type as a class names it. It must have access to it.
    fn accessible_type(&mut self, from: ClassRef, field: Text<'_>) -> Result<ClassRef> {
        let class = self.load_type(from.loader, field)?;
        self.check_class_access(from, class).map(|()| class)
    }

    fn method_type(&mut self, from: ClassRef, signature: Text<'_>) -> Result<Obj> {
        let find_type = self.method(method!(NATIVES, "findMethodHandleType"))?;
        let parameters: Vec<_> = descriptor::parameters(signature).collect();
        let parameters =
            self.array_from(class!("[Ljava/lang/Class;"), parameters, |env, (_, p)| env.accessible_type(from, p))?;
        let result = self.accessible_type(from, descriptor::return_type(signature))?.into_java(self)?;
        self.initialize(find_type.class())?;
        let method_type = self.invoke(find_type, &[result, parameters.into()])?;
        self.convert(method_type)
    }

    fn method_handle(&mut self, from: ClassRef, kind: HandleKind, index: u16) -> Result<Value> {
        let reference = self.reference(from, index)?;
        let member_type = match reference.descriptor.starts_with("(") {
            true => self.method_type(from, reference.descriptor)?.into(),
            false => self.accessible_type(from, reference.descriptor)?.into_java(self)?,
        };
        let (caller, class, name) =
            (from.into_java(self)?, reference.class.into_java(self)?, reference.name.into_java(self)?);
        self.call(
            method!(NATIVES, "linkMethodHandleConstant"),
            &[caller, (kind as i32).into(), class, name, member_type],
        )
    }

    /// The arguments that `linkCallSite` and `linkDynamicConstant` start with.
    fn bootstrap_arguments(&mut self, from: ClassRef, index: u16, site: classfile::CallSite<'_>) -> Result<Vec<Value>> {
        let bootstrap = file_of(from).bootstrap_method(site.bootstrap).ok_or_else(|| wrong_constant(from, index))?;
        let mut arguments = vec![from.into_java(self)?];
        arguments.extend((self.vm.release() == 17).then_some(Value::Int(index.into())));
        arguments.extend([self.constant_value(from, bootstrap.handle)?, site.name.into_java(self)?]);
        arguments.push(match site.descriptor.starts_with("(") {
            true => self.method_type(from, site.descriptor)?.into(),
            false => self.accessible_type(from, site.descriptor)?.into_java(self)?,
        });
        let statics = self.array_from(class!(OBJECTS), bootstrap.arguments(), |env, index| {
            let value = env.constant_value(from, index)?;
            env.boxed(file_of(from).constant(index).and_then(primitive_kind).or(value.kind()), value)
        })?;
        arguments.push(statics.into());
        Ok(arguments)
    }

    fn dynamic_constant(&mut self, from: ClassRef, index: u16, site: classfile::CallSite<'_>) -> Result<Value> {
        let arguments = self.bootstrap_arguments(from, index, site)?;
        let object: Option<Obj> = self.call(method!(NATIVES, "linkDynamicConstant"), &arguments)?;
        let Some(kind) = primitive_kind(Constant::Dynamic(site)) else { return Ok(object.into()) };
        let unboxed =
            object.map(|object| self.unboxed(object)).transpose()?.flatten().filter(|(found, _)| *found == kind);
        unboxed.map(|(_, value)| value).ok_or_else(|| raise("InternalError", "a dynamic constant has the wrong type"))
    }

    /// Links the `invokedynamic` at `pc`. Each such instruction has an outcome of its own.
    pub(super) fn dynamic_call_site(&mut self, method: MethodRef, pc: u16, index: u16) -> Result<&'static CallSite> {
        let from = method.class();
        let (cell, Some(Constant::InvokeDynamic(site))) =
            (from.constants.dynamic_site(method, pc), file_of(from).constant(index))
        else {
            return Err(wrong_constant(from, index));
        };
        if cell.get().is_none() {
            let linked = match self.link_dynamic(from, index, site) {
                Ok(linked) => Ok(linked),
                Err(abrupt) => Err(self.linkage_failure(abrupt)?),
            };
            let mut taken = from.constants.taken.lock();
            match linked {
                _ if cell.get().is_some() => {}
                Ok(linked) => _ = cell.set(Ok(self.keep_call_site(from, linked, false, &mut taken)?)),
                Err((exception, failure)) => {
                    _ = cell.set(Err(*failure));
                    return Err(self.throw(exception));
                }
            }
        }
        cell.wait().as_ref().map_err(|failure| self.throw_new(|env| env.exception_from(failure)))
    }

    fn link_dynamic(&mut self, from: ClassRef, index: u16, site: classfile::CallSite<'_>) -> Result<Linked> {
        if self.vm.is_embedded()
            && let Some(invoker) = self.embedded_invoker(from, site)?
        {
            return Ok(Linked { invoker, owner: self.mirror(invoker.class()), appendix: None });
        }
        let arguments = self.bootstrap_arguments(from, index, site)?;
        self.link_call(method!(NATIVES, "linkCallSite"), arguments)
    }

    /// Links a call of `MethodHandle.invoke`, `invokeExact` or an access mode of `VarHandle`.
    pub(super) fn polymorphic_call_site(&mut self, from: ClassRef, index: u16) -> Result<&'static CallSite> {
        let resolve = |env: &mut Env| {
            let (method, signature) =
                (env.find_referenced_method(from, index)?.method, env.reference(from, index)?.descriptor);
            let method_type = env.method_type(from, signature)?;
            let (caller, class, name) =
                (from.into_java(env)?, method.class().into_java(env)?, method.name().into_java(env)?);
            let arguments = vec![caller, (HandleKind::InvokeVirtual as i32).into(), class, name, method_type.into()];
            env.link_call(method!(NATIVES, "linkMethod"), arguments)
        };
        let publish = |env: &mut Env, linked, taken: &mut u32| {
            env.keep_call_site(from, linked, true, taken).map(Resolved::Invoker)
        };
        match self.resolve_entry((from, index), resolve, publish)? {
            Resolved::Invoker(site) => Ok(site),
            _ => Err(wrong_constant(from, index)),
        }
    }

    fn link_call(&mut self, linker: &crate::vm::runtime::MethodKey, mut arguments: Vec<Value>) -> Result<Linked> {
        let appendix = self.array_of(class!(OBJECTS), [Value::NULL])?;
        arguments.push(appendix.into());
        let member_name = self.call(linker, &arguments)?;
        let invoker =
            self.member_target(member_name)?.ok_or_else(|| raise("InternalError", "an invoker has no code"))?;
        self.initialize(invoker.class())?;
        Ok(Linked { invoker, owner: member_name, appendix: self.element(appendix, 0)? })
    }

    fn keep_call_site(
        &mut self,
        from: ClassRef,
        linked: Linked,
        has_receiver: bool,
        taken: &mut u32,
    ) -> Result<CallSite> {
        self.keep_constant(from, Some(linked.owner), taken)?;
        Ok(CallSite {
            invoker: linked.invoker,
            appendix: self.keep_constant(from, linked.appendix, taken)?,
            has_receiver,
        })
    }

    /// The method that a resolved `MemberName` stands for.
    pub fn member_target(&mut self, member_name: Obj) -> Result<Option<MethodRef>> {
        let id: i64 = self.get(member_name, field!("java/lang/invoke/MemberName", "vmindex"))?;
        Ok(self.vm.classes.method(MethodId(id as u64)))
    }

    pub fn handle_fields(&mut self) -> Result<HandleFields> {
        Ok(HandleFields {
            form: self.field(field!("java/lang/invoke/MethodHandle", "form"))?.offset() as u16,
            entry: self.field(field!("java/lang/invoke/LambdaForm", "vmentry"))?.offset() as u16,
            target: self.field(field!("java/lang/invoke/MemberName", "vmindex"))?.offset() as u16,
        })
    }
}

/// The type of a dynamic constant, if it is primitive.
pub(super) fn primitive_kind(constant: Constant<'_>) -> Option<Kind> {
    let Constant::Dynamic(site) = constant else { return None };
    descriptor::kind(site.descriptor).filter(|&kind| kind != Kind::Reference)
}
