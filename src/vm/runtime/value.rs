//! Java values as the VM's own code holds them.

use super::{Abrupt, Env, Result, raise};
use crate::Kind;
use crate::areas::Local;
use crate::vm::interpreter::{Bits, widen};
use crate::vm::meta::ClassRef;

/// An object, not null. It stays right across collections until the native call or the [`Env::scope`] that made it
/// ends. Two handles of one object differ: compare with [`Env::same`].
#[derive(Clone, Copy, Debug)]
pub struct Obj(pub(super) Local);

/// A value of a computational type, or the result of a void method.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    Void,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Object(Option<Obj>),
}

impl Value {
    pub const NULL: Value = Value::Object(None);

    /// The primitive value that a field of this kind has when it holds these bits.
    #[inline]
    pub fn primitive(kind: Kind, bits: u64) -> Value {
        match kind {
            Kind::Long => Value::Long(i64::from_slot(bits)),
            Kind::Float => Value::Float(f32::from_slot(bits)),
            Kind::Double => Value::Double(f64::from_slot(bits)),
            _ => Value::Int(i32::from_slot(widen(kind, bits))),
        }
    }

    /// The bits of a primitive value.
    #[inline]
    pub fn bits(self) -> u64 {
        match self {
            Value::Void | Value::Object(_) => 0,
            Value::Int(value) => value.to_slot(),
            Value::Long(value) => value.to_slot(),
            Value::Float(value) => value.to_slot(),
            Value::Double(value) => value.to_slot(),
        }
    }

    #[inline]
    pub fn kind(self) -> Option<Kind> {
        Some(match self {
            Value::Void => return None,
            Value::Int(_) => Kind::Int,
            Value::Long(_) => Kind::Long,
            Value::Float(_) => Kind::Float,
            Value::Double(_) => Kind::Double,
            Value::Object(_) => Kind::Reference,
        })
    }

    /// The VM and the class library disagree on a type.
    #[cold]
    pub(super) fn mismatch(self, wanted: impl std::fmt::Display) -> Abrupt {
        raise("InternalError", format_args!("jvmem expected {wanted} here, and found {self:?}"))
    }
}

/// A Rust type that a Java value can be read as. Null, read as anything but an `Option`, is a NullPointerException.
pub trait FromJava: Sized {
    fn from_java(env: &mut Env, value: Value) -> Result<Self>;
}

/// A Rust type that stands for a Java value.
pub trait IntoJava {
    fn into_java(self, env: &mut Env) -> Result<Value>;
}

macro_rules! primitives {
    ($($type:ty: $variant:ident $from:expr;)*) => {$(
        impl From<$type> for Value {
            #[inline]
            fn from(value: $type) -> Value {
                Value::$variant(value.into())
            }
        }

        impl FromJava for $type {
            #[inline]
            fn from_java(_: &mut Env, value: Value) -> Result<$type> {
                if let Value::$variant(value) = value { Ok($from(value)) } else { Err(value.mismatch(stringify!($type))) }
            }
        }
    )*};
}

primitives! {
    bool: Int |value| value != 0;
    i8: Int |value| value as i8;
    u16: Int |value| value as u16;
    i16: Int |value| value as i16;
    i32: Int std::convert::identity;
    i64: Long std::convert::identity;
    f32: Float std::convert::identity;
    f64: Double std::convert::identity;
}

impl From<Obj> for Value {
    fn from(object: Obj) -> Value {
        Value::Object(Some(object))
    }
}

macro_rules! plain_values {
    ($($type:ty),*) => {$(
        impl IntoJava for $type {
            #[inline]
            fn into_java(self, _: &mut Env) -> Result<Value> {
                Ok(self.into())
            }
        }
    )*};
}

plain_values!(bool, i8, u16, i16, i32, i64, f32, f64, Obj, Value);

impl From<Option<Obj>> for Value {
    fn from(object: Option<Obj>) -> Value {
        Value::Object(object)
    }
}

impl IntoJava for () {
    fn into_java(self, _: &mut Env) -> Result<Value> {
        Ok(Value::Void)
    }
}

impl<T: IntoJava> IntoJava for Option<T> {
    fn into_java(self, env: &mut Env) -> Result<Value> {
        self.map_or(Ok(Value::NULL), |value| value.into_java(env))
    }
}

impl IntoJava for ClassRef {
    fn into_java(self, env: &mut Env) -> Result<Value> {
        Ok(env.mirror(self).into())
    }
}

impl IntoJava for &str {
    fn into_java(self, env: &mut Env) -> Result<Value> {
        env.new_string(&self.encode_utf16().collect::<Vec<_>>()).map(Value::from)
    }
}

impl IntoJava for String {
    fn into_java(self, env: &mut Env) -> Result<Value> {
        self.as_str().into_java(env)
    }
}

/// Names from class files are interned: the library compares them with `==`.
impl IntoJava for crate::classfile::Text<'_> {
    fn into_java(self, env: &mut Env) -> Result<Value> {
        env.literal(self).map(Value::from)
    }
}

/// As a new `byte[]`.
impl IntoJava for &[u8] {
    fn into_java(self, env: &mut Env) -> Result<Value> {
        env.new_bytes(self).map(Value::from)
    }
}

impl FromJava for () {
    fn from_java(_: &mut Env, _: Value) -> Result<()> {
        Ok(())
    }
}

impl FromJava for Value {
    fn from_java(_: &mut Env, value: Value) -> Result<Value> {
        Ok(value)
    }
}

impl FromJava for Obj {
    #[inline]
    fn from_java(_: &mut Env, value: Value) -> Result<Obj> {
        match value {
            Value::Object(object) => object.ok_or_else(Abrupt::null_pointer),
            other => Err(other.mismatch("an object")),
        }
    }
}

impl<T: FromJava> FromJava for Option<T> {
    #[inline]
    fn from_java(env: &mut Env, value: Value) -> Result<Option<T>> {
        if let Value::Object(None) = value { Ok(None) } else { T::from_java(env, value).map(Some) }
    }
}

/// From a `Class` object.
impl FromJava for ClassRef {
    fn from_java(env: &mut Env, value: Value) -> Result<ClassRef> {
        let mirror = Obj::from_java(env, value)?;
        env.mirrored(mirror)
    }
}

/// From a `String`, with U+FFFD for a lone surrogate.
impl FromJava for String {
    fn from_java(env: &mut Env, value: Value) -> Result<String> {
        let string = Obj::from_java(env, value)?;
        Ok(String::from_utf16_lossy(&env.string_units(string)?))
    }
}

/// From a `String`, losing nothing.
impl FromJava for crate::classfile::TextBuf {
    fn from_java(env: &mut Env, value: Value) -> Result<Self> {
        let string = Obj::from_java(env, value)?;
        Ok(Self::from_utf16(env.string_units(string)?))
    }
}
