//! The form of a native method, and the table that finds one by name.

use foldhash::HashMap;

use super::{Env, FromJava, IntoJava, Result, Value};
use crate::vm::meta::MethodRef;

/// A native method, or one that stands in for a library method's bytecode.
pub struct Native {
    /// Names separated by `|`. One with no descriptor after it matches every native of that name; only one with a
    /// descriptor can replace bytecode.
    pub names: &'static str,
    pub function: fn(&mut Env, &[Value]) -> Result<Value>,
}

/// The natives of one or more classes, whose names are separated by `|`.
pub struct NativeClass(pub &'static str, pub &'static [Native]);

/// Makes a [`Native`] from a function of an `&mut Env` and the method's arguments, receiver first. Each is converted
/// by [`FromJava`]; the function may leave out the last ones.
macro_rules! native {
    ($names:literal, $function:expr) => {
        $crate::vm::runtime::Native {
            names: $names,
            function: |env, arguments| $crate::vm::runtime::NativeFunction::call(&$function, env, arguments),
        }
    };
}
pub(crate) use native;

/// A function that [`native!`] takes. `A` is the tuple of its parameters.
pub trait NativeFunction<A> {
    fn call(&self, env: &mut Env, arguments: &[Value]) -> Result<Value>;
}

macro_rules! arities {
    () => {};
    ($_shorter:ident $($name:ident)*) => {
        impl<F, R: IntoJava, $($name: FromJava),*> NativeFunction<($($name,)*)> for F
        where
            F: Fn(&mut Env, $($name),*) -> Result<R>,
        {
            #[inline]
            #[allow(non_snake_case, unused_mut, unused_variables)]
            fn call(&self, env: &mut Env, arguments: &[Value]) -> Result<Value> {
                let mut arguments = arguments.iter().copied();
                $(let $name = $name::from_java(env, arguments.next().unwrap_or(Value::Void))?;)*
                self(env, $($name),*)?.into_java(env)
            }
        }

        arities!($($name)*);
    };
}

arities!(A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 A10 A11 A12);

/// Every native that the VM has.
pub struct Natives {
    all: Vec<&'static Native>,
    by_class: HashMap<&'static [u8], Vec<std::ops::Range<usize>>>,
}

impl Natives {
    pub fn new(classes: impl Iterator<Item = &'static NativeClass>) -> Natives {
        let mut natives = Natives { all: Vec::new(), by_class: HashMap::default() };
        for NativeClass(names, methods) in classes {
            let range = natives.all.len()..natives.all.len() + methods.len();
            natives.all.extend(*methods);
            names.split('|').for_each(|name| natives.by_class.entry(name.as_bytes()).or_default().push(range.clone()));
        }
        natives
    }

    /// The number of the native for a method of the JDK.
    pub fn find(&self, method: MethodRef) -> Option<usize> {
        let (name, descriptor) = (method.name().as_bytes(), method.descriptor().as_bytes());
        let fits = |key: &str| {
            key.as_bytes()
                .strip_prefix(name)
                .is_some_and(|rest| rest == descriptor || rest.is_empty() && method.flags.is_native())
        };
        let in_class = |class: &[u8]| {
            let mut numbers = self.by_class.get(class)?.iter().cloned().flatten();
            numbers.find(|&number| self.all[number].names.split('|').any(fits))
        };
        in_class(method.class().name().as_bytes())
            .or_else(|| method.flags.is_native().then(|| in_class(b"*")).flatten())
    }

    #[inline]
    pub fn get(&self, number: usize) -> &'static Native {
        self.all[number]
    }
}
