//! Members as `java.lang.reflect` sees them, and the constant pool that annotations refer to.

use crate::classfile::{Constant, Text, descriptor};
use crate::vm::meta::{ClassRef, FieldRef, MethodRef};
use crate::vm::runtime::{Env, IntoJava, NativeClass, Obj, Result, Value, class, field, method, native, raise};

pub const FIELD: &str = "java/lang/reflect/Field";
const METHOD: &str = "java/lang/reflect/Method";
const CONSTRUCTOR: &str = "java/lang/reflect/Constructor";
const COMPONENT: &str = "java/lang/reflect/RecordComponent";
const POOL: &str = "jdk/internal/reflect/ConstantPool";

pub const NATIVES: &[NativeClass] = &[
    NativeClass(
        "java/lang/Class",
        &[
            native!("getDeclaredFields0", declared_fields),
            native!("getDeclaredMethods0", |env: &mut Env, class, public| declared_methods(env, class, public, false)),
            native!("getDeclaredConstructors0", |env: &mut Env, class, public| declared_methods(
                env, class, public, true
            )),
            native!("getRecordComponents0", record_components),
            native!("getConstantPool", constant_pool),
        ],
    ),
    NativeClass(
        "java/lang/reflect/Executable",
        &[
            native!("getParameters0", parameters),
            native!("getTypeAnnotationBytes0", |env: &mut Env, this| Ok(method_of(env, this)?
                .declared
                .type_annotations())),
        ],
    ),
    NativeClass(
        FIELD,
        &[native!("getTypeAnnotationBytes0", |env: &mut Env, this| Ok(field_of(env, this)?
            .declared
            .and_then(|f| f.type_annotations())))],
    ),
    NativeClass(
        POOL,
        &[
            native!("getSize0", |_: &mut Env, _: Obj, class: ClassRef| Ok(class
                .file()
                .map_or(0, |file| file.constant_count()))),
            native!("getIntAt0|getLongAt0|getFloatAt0|getDoubleAt0|getStringAt0|getUTF8At0|getClassAt0", constant),
        ],
    ),
];

/// Calls a constructor with arguments of mixed Rust types.
macro_rules! construct {
    ($env:ident, $class:expr, $($argument:expr),*) => {{
        let arguments = [$({
            let argument = $argument;
            argument.into_java($env)?
        }),*];
        $env.construct(method!($class, "<init>"), &arguments)
    }};
}

pub fn field_of(env: &mut Env, field: Obj) -> Result<FieldRef> {
    let (class, slot): (ClassRef, i32) =
        (env.get(field, field!(FIELD, "clazz"))?, env.get(field, field!(FIELD, "slot"))?);
    class.fields().get(slot as usize).ok_or_else(|| raise("InternalError", "a Field has no field"))
}

/// The method of a `Method` or a `Constructor`.
pub fn method_of(env: &mut Env, member: Obj) -> Result<MethodRef> {
    let (class, slot) = match env.class_of(member)?.is(METHOD) {
        true => (field!(METHOD, "clazz"), field!(METHOD, "slot")),
        false => (field!(CONSTRUCTOR, "clazz"), field!(CONSTRUCTOR, "slot")),
    };
    let (class, slot): (ClassRef, i32) = (env.get(member, class)?, env.get(member, slot)?);
    class.methods().get(slot as usize).ok_or_else(|| raise("InternalError", "a Method has no method"))
}

fn declared_fields(env: &mut Env, class: ClassRef, only_public: bool) -> Result<Obj> {
    env.link(class)?;
    let declared = class.fields().iter().filter_map(|field| Some((field, field.declared?)));
    let fields: Vec<_> = declared.filter(|(field, _)| !only_public || field.flags.is_public()).collect();
    env.array_from(class!("[Ljava/lang/reflect/Field;"), fields, |env, (field, declared)| {
        let (field_type, slot) = (env.load_type(class.loader, field.descriptor())?, declared.index() as i32);
        let (signature, annotations) = (declared.signature(), declared.annotations());
        construct!(
            env,
            FIELD,
            class,
            field.name,
            field_type,
            field.flags.0,
            field.is_trusted_final(),
            slot,
            signature,
            annotations
        )
    })
}

fn declared_methods(env: &mut Env, class: ClassRef, only_public: bool, constructors: bool) -> Result<Obj> {
    env.link(class)?;
    let wanted =
        |method: &MethodRef| if constructors { method.is_constructor() } else { !method.name().starts_with("<") };
    let methods: Vec<_> =
        class.methods().iter().filter(wanted).filter(|m| !only_public || m.flags.is_public()).collect();
    let array =
        if constructors { class!("[Ljava/lang/reflect/Constructor;") } else { class!("[Ljava/lang/reflect/Method;") };
    env.array_from(array, methods, reflect_method)
}

fn reflect_method(env: &mut Env, method: MethodRef) -> Result<Obj> {
    let (class, declared, classes) = (method.class(), method.declared, class!("[Ljava/lang/Class;"));
    let parameters: Vec<_> = descriptor::parameters(method.descriptor()).collect();
    let parameters =
        env.array_from(classes, parameters, |env, (_, parameter)| env.load_type(class.loader, parameter))?;
    let throws = env.array_from(classes, declared.exceptions(), |env, name| env.load_class(class.loader, name))?;
    let (flags, slot, signature) = (method.flags.0, declared.index() as i32, declared.signature());
    let (own, of_parameters) = (declared.annotations(), declared.parameter_annotations());
    if method.is_constructor() {
        return construct!(env, CONSTRUCTOR, class, parameters, throws, flags, slot, signature, own, of_parameters);
    }
    let (name, default) = (method.name(), declared.annotation_default());
    let result = env.load_type(class.loader, descriptor::return_type(method.descriptor()))?;
    construct!(
        env,
        METHOD,
        class,
        name,
        parameters,
        result,
        throws,
        flags,
        slot,
        signature,
        own,
        of_parameters,
        default
    )
}

fn parameters(env: &mut Env, executable: Obj) -> Result<Option<Obj>> {
    let method = method_of(env, executable)?.declared;
    let Some(parameters) = method.parameters() else { return Ok(None) };
    let array =
        env.array_from(class!("[Ljava/lang/reflect/Parameter;"), parameters.enumerate(), |env, (index, parameter)| {
            let name = method.class().utf8(parameter.name_index);
            if name.is_none() && parameter.name_index != 0 {
                return Err(raise("IllegalArgumentException", "Wrong type at constant pool index"));
            }
            construct!(env, "java/lang/reflect/Parameter", name, parameter.flags.0, executable, index as i32)
        });
    array.map(Some)
}

fn record_components(env: &mut Env, class: ClassRef) -> Result<Option<Obj>> {
    let Some(components) = class.file().and_then(|file| file.record_components()) else { return Ok(None) };
    let array = env.array_from(class!("[Ljava/lang/reflect/RecordComponent;"), components, |env, component| {
        let object = env.construct(method!(COMPONENT, "<init>"), &[])?;
        let getter = [b"()", component.descriptor.as_bytes()].concat();
        let accessor = class.declared_method(component.name, Text::from_bytes(&getter));
        let accessor = accessor.map(|accessor| reflect_method(env, accessor)).transpose()?;
        let component_type = env.load_type(class.loader, component.descriptor)?;
        env.set(object, field!(COMPONENT, "clazz"), class)?;
        env.set(object, field!(COMPONENT, "name"), component.name)?;
        env.set(object, field!(COMPONENT, "type"), component_type)?;
        env.set(object, field!(COMPONENT, "accessor"), accessor)?;
        env.set(object, field!(COMPONENT, "signature"), component.signature)?;
        env.set(object, field!(COMPONENT, "annotations"), component.annotations)?;
        env.set(object, field!(COMPONENT, "typeAnnotations"), component.type_annotations).map(|()| object)
    });
    array.map(Some)
}

fn constant_pool(env: &mut Env, class: ClassRef) -> Result<Option<Obj>> {
    let Some(_) = class.file() else { return Ok(None) };
    let pool = env.construct(method!(POOL, "<init>"), &[])?;
    env.set(pool, field!(POOL, "constantPoolOop"), class).map(|()| Some(pool))
}

/// Serves all the getters: the name of the native says what the entry must be.
fn constant(env: &mut Env, _: Obj, class: ClassRef, index: i32) -> Result<Value> {
    let index = u16::try_from(index)
        .ok()
        .filter(|&index| index > 0 && class.file().is_some_and(|file| index < file.constant_count()));
    let index = index.ok_or_else(|| raise("IllegalArgumentException", "Constant pool index out of bounds"))?;
    let getter = env.stacks.activations().next().map_or(&[][..], |at| at.method.name().as_bytes());
    match (getter, class.file().and_then(|file| file.constant(index))) {
        (b"getUTF8At0", Some(Constant::Utf8(text))) => text.into_java(env),
        (b"getIntAt0", Some(Constant::Integer(_)))
        | (b"getLongAt0", Some(Constant::Long(_)))
        | (b"getFloatAt0", Some(Constant::Float(_)))
        | (b"getDoubleAt0", Some(Constant::Double(_)))
        | (b"getStringAt0", Some(Constant::String(_)))
        | (b"getClassAt0", Some(Constant::Class(_))) => env.constant_value(class, index),
        _ => Err(raise("IllegalArgumentException", "Wrong type at constant pool index")),
    }
}
