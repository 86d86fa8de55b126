//! Calls and array accesses through reflection, with their unboxing and widening.

use super::reflect::method_of;
use crate::Kind;
use crate::classfile::descriptor;
use crate::vm::interpreter::convert;
use crate::vm::meta::{ClassRef, MethodRef};
use crate::vm::runtime::{Abrupt, Env, NativeClass, Obj, Result, Value, method, native, raise};

macro_rules! getter {
    ($name:literal, $kind:ident) => {
        native!($name, |env: &mut Env, array, index| get_primitive(env, array, index, Kind::$kind))
    };
}

macro_rules! setter {
    ($name:literal, $kind:ident) => {
        native!($name, |env: &mut Env, array, index, value| set_primitive(env, array, index, (Kind::$kind, value)))
    };
}

pub const NATIVES: &[NativeClass] = &[
    NativeClass(
        "jdk/internal/reflect/NativeMethodAccessorImpl|jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor",
        &[native!("invoke0", invoke)],
    ),
    NativeClass(
        "jdk/internal/reflect/NativeConstructorAccessorImpl|jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor",
        &[native!("newInstance0", new_instance)],
    ),
    NativeClass(
        "java/lang/reflect/Array",
        &[
            native!("getLength", |env: &mut Env, array| Ok(env.length(array)? as i32)),
            native!("newArray", |env: &mut Env, component, length| new_array(env, component, &[length])),
            native!("multiNewArray", new_multi_array),
            native!("get", get),
            native!("set", set),
            getter!("getBoolean", Boolean),
            getter!("getByte", Byte),
            getter!("getChar", Char),
            getter!("getShort", Short),
            getter!("getInt", Int),
            getter!("getLong", Long),
            getter!("getFloat", Float),
            getter!("getDouble", Double),
            setter!("setBoolean", Boolean),
            setter!("setByte", Byte),
            setter!("setChar", Char),
            setter!("setShort", Short),
            setter!("setInt", Int),
            setter!("setLong", Long),
            setter!("setFloat", Float),
            setter!("setDouble", Double),
        ],
    ),
];

fn mismatch() -> Abrupt {
    raise("IllegalArgumentException", "argument type mismatch")
}

/// An identity or widening primitive conversion (JLS §5.1.2).
fn widen((from, value): (Kind, Value), to: Kind) -> Result<Value> {
    let rank = |kind| {
        [Kind::Byte, Kind::Short, Kind::Int, Kind::Long, Kind::Float, Kind::Double].iter().position(|&k| k == kind)
    };
    match (rank(if from == Kind::Char { Kind::Short } else { from }), rank(to)) {
        _ if from == to && from != Kind::Reference => Ok(value),
        (Some(narrow), Some(wide)) if narrow < wide => {
            let to = to.computational();
            Ok(Value::primitive(to, convert(from.computational(), to, value.bits())))
        }
        _ => Err(mismatch()),
    }
}

/// An object as a value of a type.
fn fit(env: &mut Env, object: Option<Obj>, class: ClassRef) -> Result<Value> {
    match (class.primitive.flatten(), object) {
        (Some(kind), Some(object)) => widen(env.unboxed(object)?.ok_or_else(mismatch)?, kind),
        (Some(_), None) => Err(Abrupt::bare("IllegalArgumentException")),
        (None, Some(object)) if !env.is_instance(object, class)? => Err(mismatch()),
        (None, _) => Ok(object.into()),
    }
}

/// Calls a method on the elements of an `Object[]`, and wraps what it throws.
fn call(
    env: &mut Env,
    (declared, selected): (MethodRef, MethodRef),
    receiver: Option<Obj>,
    objects: Option<Obj>,
) -> Result<Value> {
    let objects: Vec<Option<Obj>> = objects.map_or(Ok(Vec::new()), |objects| env.elements(objects))?;
    let parameters: Vec<_> = descriptor::parameters(declared.descriptor()).collect();
    if objects.len() != parameters.len() {
        let counts = format!(": {} expected: {}", objects.len(), parameters.len());
        return Err(raise(
            "IllegalArgumentException",
            format_args!("wrong number of arguments{}", if env.vm.release() > 17 { &counts } else { "" }),
        ));
    }
    let mut arguments: Vec<Value> = receiver.into_iter().map(Value::from).collect();
    for (object, (_, parameter)) in objects.into_iter().zip(parameters) {
        let class = env.load_type(declared.class().loader, parameter)?;
        arguments.push(fit(env, object, class)?);
    }
    env.invoke(selected, &arguments).map_err(|abrupt| wrap(env, abrupt))
}

fn wrap(env: &mut Env, abrupt: Abrupt) -> Abrupt {
    env.throw_new(|env| {
        let cause = env.catch(abrupt)?;
        env.construct(
            method!("java/lang/reflect/InvocationTargetException", "<init>", "(Ljava/lang/Throwable;)V"),
            &[cause.into()],
        )
    })
}

fn invoke(env: &mut Env, reflected: Obj, receiver: Option<Obj>, arguments: Option<Obj>) -> Result<Option<Obj>> {
    let method = method_of(env, reflected)?;
    env.initialize(method.class())?;
    let (selected, receiver) = if method.is_static() {
        (method, None)
    } else {
        let class = receiver.ok_or_else(Abrupt::null_pointer).and_then(|receiver| env.class_of(receiver))?;
        if !class.is_subtype_of(method.class()) {
            return Err(raise("IllegalArgumentException", "object is not an instance of declaring class"));
        }
        (env.select(class, method).map_err(|abrupt| wrap(env, abrupt))?, receiver)
    };
    let result = call(env, (method, selected), receiver, arguments)?;
    env.boxed(descriptor::return_kind(method.descriptor()), result)
}

fn new_instance(env: &mut Env, reflected: Obj, arguments: Option<Obj>) -> Result<Obj> {
    let constructor = method_of(env, reflected)?;
    let object = super::unsafe_access::allocate_instance(env, constructor.class())?;
    call(env, (constructor, constructor), Some(object), arguments).map(|_| object)
}

fn new_array(env: &mut Env, component: ClassRef, lengths: &[i32]) -> Result<Obj> {
    let class = lengths.iter().try_fold(component, |class, _| env.array_class(class))?;
    env.new_multi_array(class, lengths)
}

fn new_multi_array(env: &mut Env, component: ClassRef, lengths: Obj) -> Result<Obj> {
    let lengths: Vec<i32> = env.elements(lengths)?;
    if lengths.is_empty() {
        return Err(raise("IllegalArgumentException", "Wrong number of dimensions"));
    }
    new_array(env, component, &lengths)
}

/// The kind of the elements, and an index in bounds.
fn place(env: &mut Env, array: Obj, index: i32) -> Result<(Kind, u32)> {
    let (kind, length) = (env.element_kind(array)?, env.length(array)?);
    if index as u32 >= length { Err(Abrupt::bare("ArrayIndexOutOfBoundsException")) } else { Ok((kind, index as u32)) }
}

fn get(env: &mut Env, array: Obj, index: i32) -> Result<Option<Obj>> {
    let (kind, index) = place(env, array, index)?;
    let value = env.element(array, index)?;
    env.boxed(Some(kind), value)
}

fn set(env: &mut Env, array: Obj, index: i32, object: Option<Obj>) -> Result<()> {
    let ((kind, index), component) = (place(env, array, index)?, env.class_of(array)?.component.ok_or_else(mismatch)?);
    let value = fit(env, object, component).map_err(|abrupt| match (abrupt, kind) {
        (Abrupt::Raise(_), Kind::Reference) => raise("IllegalArgumentException", "array element type mismatch"),
        (other, _) => other,
    })?;
    env.set_element(array, index, value)
}

fn get_primitive(env: &mut Env, array: Obj, index: i32, wanted: Kind) -> Result<Value> {
    let (kind, index) = place(env, array, index)?;
    widen((kind, env.element(array, index)?), wanted)
}

fn set_primitive(env: &mut Env, array: Obj, index: i32, value: (Kind, Value)) -> Result<()> {
    let (kind, index) = place(env, array, index)?;
    env.set_element(array, index, widen(value, kind)?)
}
