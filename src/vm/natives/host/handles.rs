//! Host objects that the library knows by a `long`, where HotSpot would give it a pointer.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::vm::runtime::{Env, FromJava, Result, Value, Vm, raise};

type Objects<T> = HashMap<i64, Arc<Mutex<T>>>;

/// The last handle given out, and the objects of those that are open.
struct Table<T>(Mutex<(i64, Objects<T>)>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table(Mutex::default())
    }
}

/// The object of a handle, as a native's argument.
pub struct Held<T>(pub Arc<Mutex<T>>);

impl<T: Send + 'static> Held<T> {
    /// A new handle, which is never 0.
    pub fn add(vm: &Vm, object: T) -> i64 {
        let table = vm.state::<Table<T>>();
        let (last, objects) = &mut *table.0.lock();
        *last += 1;
        objects.insert(*last, Arc::new(Mutex::new(object)));
        *last
    }

    /// The native that ends a handle.
    pub fn remove(env: &mut Env, handle: i64) -> Result<()> {
        env.vm.state::<Table<T>>().0.lock().1.remove(&handle);
        Ok(())
    }
}

impl<T: Send + 'static> FromJava for Held<T> {
    fn from_java(env: &mut Env, value: Value) -> Result<Self> {
        let handle = i64::from_java(env, value)?;
        let object = env.vm.state::<Table<T>>().0.lock().1.get(&handle).cloned();
        object.map(Held).ok_or_else(|| raise("InternalError", format_args!("the native handle {handle} is not open")))
    }
}
