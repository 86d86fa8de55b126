//! The boot classes, fields and methods that the VM names. Each is looked up once per VM.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Env, Result, raise};
use crate::areas::LoaderId;
use crate::classfile::Text;
use crate::vm::meta::{Class, ClassRef, Field, FieldRef, Link, Method, MethodRef};

/// More than there are uses of any one of the macros below.
const KEYS: usize = 512;

/// The number of one use of a macro, among those of its kind.
pub struct Number(OnceLock<usize>);

pub struct ClassKey(pub Number, pub &'static str);
pub struct FieldKey(pub Number, pub &'static str, pub &'static str);
pub struct MethodKey(pub Number, pub &'static str, pub &'static str, pub &'static str);

/// A boot class or array class, by its internal name.
macro_rules! class {
    ($name:expr) => {{
        static KEY: $crate::vm::runtime::ClassKey = $crate::vm::runtime::ClassKey::new($name);
        &KEY
    }};
}

/// A field, by the class that declares it and its name.
macro_rules! field {
    ($class:expr, $name:expr) => {{
        static KEY: $crate::vm::runtime::FieldKey = $crate::vm::runtime::FieldKey::new($class, $name);
        &KEY
    }};
}

/// A method, by the class that declares it, its name, and its descriptor if the name is overloaded.
macro_rules! method {
    ($class:expr, $name:expr) => {
        $crate::vm::runtime::method!($class, $name, "")
    };
    ($class:expr, $name:expr, $descriptor:expr) => {{
        static KEY: $crate::vm::runtime::MethodKey = $crate::vm::runtime::MethodKey::new($class, $name, $descriptor);
        &KEY
    }};
}
pub(crate) use {class, field, method};

impl ClassKey {
    pub const fn new(name: &'static str) -> Self {
        ClassKey(Number(OnceLock::new()), name)
    }
}

impl FieldKey {
    pub const fn new(class: &'static str, name: &'static str) -> Self {
        FieldKey(Number(OnceLock::new()), class, name)
    }
}

impl MethodKey {
    pub const fn new(class: &'static str, name: &'static str, descriptor: &'static str) -> Self {
        MethodKey(Number(OnceLock::new()), class, name, descriptor)
    }
}

impl Number {
    #[inline]
    fn get(&self, counter: &AtomicUsize) -> usize {
        *self.0.get_or_init(|| counter.fetch_add(1, Ordering::Relaxed))
    }
}

/// What the keys have led to in one VM.
pub struct Known {
    classes: Box<[Link<Class>]>,
    fields: Box<[Link<Field>]>,
    methods: Box<[Link<Method>]>,
}

impl Known {
    pub fn new() -> Known {
        fn links<T>() -> Box<[Link<T>]> {
            (0..KEYS).map(|_| Link::default()).collect()
        }
        Known { classes: links(), fields: links(), methods: links() }
    }
}

/// Looks a key up in one of the tables, and fills its entry the first time.
macro_rules! remembered {
    ($env:ident.$table:ident[$key:ident], $find:expr) => {{
        static COUNTER: AtomicUsize = AtomicUsize::new(0);
        let number = $key.0.get(&COUNTER);
        if let Some(known) = $env.vm.known.$table[number].get() {
            return Ok(known);
        }
        let found = $find?;
        $env.vm.known.$table[number].set(Some(found));
        Ok(found)
    }};
}

impl Env {
    /// Loads the class, and does not initialise it.
    #[inline]
    pub fn class(&mut self, key: &ClassKey) -> Result<ClassRef> {
        remembered!(self.classes[key], self.boot_class(key.1))
    }

    #[inline]
    pub fn field(&mut self, key: &FieldKey) -> Result<FieldRef> {
        remembered!(self.fields[key], self.field_for(key))
    }

    #[inline]
    pub fn method(&mut self, key: &MethodKey) -> Result<MethodRef> {
        remembered!(self.methods[key], self.method_for(key))
    }

    pub fn boot_class(&mut self, name: &str) -> Result<ClassRef> {
        self.load_class(LoaderId::BOOT, Text::new(name))
    }

    fn field_for(&mut self, &FieldKey(_, class, name): &FieldKey) -> Result<FieldRef> {
        let field = self.boot_class(class)?.field_named(Text::new(name));
        field.ok_or_else(|| raise("NoSuchFieldError", format_args!("{class}.{name}, which jvmem needs")))
    }

    fn method_for(&mut self, &MethodKey(_, class, name, descriptor): &MethodKey) -> Result<MethodRef> {
        let fits =
            |method: &MethodRef| method.name() == name && (descriptor.is_empty() || method.descriptor() == descriptor);
        let method = self.boot_class(class)?.methods().iter().find(fits);
        method.ok_or_else(|| raise("NoSuchMethodError", format_args!("{class}.{name}{descriptor}, which jvmem needs")))
    }
}
