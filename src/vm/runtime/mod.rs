//! The VM around the interpreter: its shared state, and [`Env`], one thread's access to it.
//!
//! Nothing here is generic over the machine. Code that may collect holds objects only as [`Obj`] handles, which are
//! roots on the thread's native stack.

mod abrupt;
mod allocation;
mod arrays;
mod backtrace;
mod calls;
mod driver;
mod env;
mod faults;
mod fields;
mod halt;
mod history;
mod known;
mod loaders;
mod monitors;
mod native;
mod roots;
mod scheduler;
mod state;
mod strings;
mod threads;
mod throwing;
mod value;

pub use super::interpreter::ThreadFrames;
pub use super::translate::Stops;
pub use abrupt::{Abrupt, Result, raise};
pub use backtrace::{Activation, Backtrace};
pub use env::{Env, Stacks};
pub use faults::does_not_implement;
pub use fields::WRAPPERS;
pub use history::{History, Series};
pub use known::{ClassKey, FieldKey, MethodKey};
pub(crate) use known::{class, field, method};
pub use loaders::Loader;
pub(crate) use native::native;
pub use native::{Native, NativeClass, NativeFunction, Natives};
pub use state::{Observer, SomeHeap, Vm};
pub use threads::{Start, Status, Thread};
pub use value::{FromJava, IntoJava, Obj, Value};
