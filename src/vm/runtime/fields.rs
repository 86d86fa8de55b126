//! An object's class, fields and identity hash.

use std::sync::atomic::{Ordering, fence};

use super::{Abrupt, Env, FieldKey, FromJava, IntoJava, Obj, Result, Value, raise};
use crate::layout::MarkWord;
use crate::memory::ShapeId;
use crate::vm::interpreter::truncate;
use crate::vm::meta::{ClassRef, FieldRef, Place};
use crate::{Kind, Rule, Violation};

impl Env {
    pub fn class_of(&mut self, object: Obj) -> Result<ClassRef> {
        let object = self.raw(object)?;
        let shape = match self.stacks.frame_object(object) {
            Some(found) => found?.shape(),
            None => self.heap().shape_of(object)?,
        };
        let unloaded = || Violation::new(Rule::MethodAreaLoaded, format_args!("the class of {object:?} is not loaded"));
        Ok(self.vm.classes.get(shape).ok_or_else(unloaded)?)
    }

    pub fn is_instance(&mut self, object: Obj, class: ClassRef) -> Result<bool> {
        Ok(self.class_of(object)?.is_subtype_of(class))
    }

    /// A class's `Class` object. While the handle lasts, the class is not unloaded.
    pub fn mirror(&mut self, class: ClassRef) -> Obj {
        self.root(class.mirror.get())
    }

    /// The class that a `Class` object stands for.
    pub fn mirrored(&mut self, mirror: Obj) -> Result<ClassRef> {
        let id = self.load(mirror, self.vm.mirrored_offset, Kind::Long)?.bits();
        self.vm.classes.get(ShapeId(id as u32)).ok_or_else(|| raise("InternalError", "a Class object has no class"))
    }

    /// Reads a field or an element, as if it were volatile.
    #[inline]
    pub fn load(&mut self, object: Obj, offset: usize, kind: Kind) -> Result<Value> {
        let object = self.raw(object)?;
        let bits = self.heap().load(object, offset, kind)?;
        fence(Ordering::Acquire);
        Ok(self.value(kind, bits))
    }

    /// Writes a field or an element, after all earlier writes.
    #[inline]
    pub fn store(&mut self, object: Obj, offset: usize, kind: Kind, value: Value) -> Result<()> {
        if value.kind() != Some(kind.computational()) {
            return Err(value.mismatch(kind));
        }
        let (object, bits) = (self.raw(object)?, truncate(kind, self.bits(value)?));
        fence(Ordering::Release);
        Ok(self.heap().store(object, offset, kind, bits)?)
    }

    /// Reads an instance field of an object that is known to have it.
    pub fn get<T: FromJava>(&mut self, object: Obj, key: &FieldKey) -> Result<T> {
        let field = self.field(key)?;
        let value = self.load(object, field.offset(), field.kind)?;
        T::from_java(self, value)
    }

    pub fn set(&mut self, object: Obj, key: &FieldKey, value: impl IntoJava) -> Result<()> {
        let (field, value) = (self.field(key)?, value.into_java(self)?);
        self.store(object, field.offset(), field.kind, value)
    }

    /// Reads a static field, without initialising its class.
    pub fn get_static<T: FromJava>(&mut self, field: FieldRef) -> Result<T> {
        let value = self.load_place(field.place, field.kind)?;
        T::from_java(self, value)
    }

    pub fn set_static(&mut self, key: &FieldKey, value: impl IntoJava) -> Result<()> {
        let (field, value) = (self.field(key)?, value.into_java(self)?);
        self.store_place(field.place, field.kind, value)
    }

    pub fn load_place(&mut self, place: Place, kind: Kind) -> Result<Value> {
        let mirror = self.root(place.mirror.get());
        self.load(mirror, place.offset as usize, kind)
    }

    pub fn store_place(&mut self, place: Place, kind: Kind, value: Value) -> Result<()> {
        let mirror = self.root(place.mirror.get());
        self.store(mirror, place.offset as usize, kind, value)
    }

    /// The identity hash, which is written into the mark word on first use.
    pub fn identity_hash(&mut self, object: Obj) -> Result<i32> {
        let (object, release) = (self.raw(object)?, self.vm.format.release);
        loop {
            let mark = self.heap().mark(object)?;
            if mark.hash(release) != 0 {
                return Ok(mark.hash(release) as i32);
            }
            let hashed = mark.with_hash(release, self.hashes.u32(1..=MarkWord::MAX_HASH));
            self.heap().replace_mark(object, mark, hashed)?;
        }
    }

    /// A primitive value as an object of its wrapper class. A reference stays as it is, and void is null.
    pub fn boxed(&mut self, kind: Option<Kind>, value: Value) -> Result<Option<Obj>> {
        let Some(field) = kind.map(|kind| self.box_field(kind)).transpose()?.flatten() else {
            return Ok(if let Value::Object(object) = value { object } else { None });
        };
        self.initialize(field.class())?;
        let object = self.new_instance(field.class())?;
        self.store(object, field.offset(), field.kind, value)?;
        Ok(Some(object))
    }

    /// The value in an object of a wrapper class.
    pub fn unboxed(&mut self, object: Obj) -> Result<Option<(Kind, Value)>> {
        let class = self.class_of(object)?;
        let Some(index) = WRAPPERS.iter().position(|name| class.is(name)) else { return Ok(None) };
        let field = self.box_field(Kind::ALL[index])?.ok_or_else(Abrupt::null_pointer)?;
        Ok(Some((field.kind, self.load(object, field.offset(), field.kind)?)))
    }

    fn box_field(&mut self, kind: Kind) -> Result<Option<FieldRef>> {
        let Some(name) = WRAPPERS.get(kind as usize) else { return Ok(None) };
        Ok(self.boot_class(name)?.field_named(crate::classfile::Text::new("value")))
    }
}

/// The classes that box primitive values, in the order of [`Kind`].
pub const WRAPPERS: [&str; 8] = [
    "java/lang/Boolean",
    "java/lang/Byte",
    "java/lang/Character",
    "java/lang/Short",
    "java/lang/Integer",
    "java/lang/Float",
    "java/lang/Long",
    "java/lang/Double",
];
