//! What the method area holds of each class: its members, its resolved constants and its translated code.

mod build;
mod class;
mod code;
mod member;
mod op;
mod pool;
mod table;

pub use build::{Builder, ClassSource, FromFile};
pub use class::{Class, ClassRef, MAX_ARRAY_LENGTH, MirrorCell};
pub use code::{Code, RootMaps, Site};
pub use member::{Binding, Field, FieldRef, Method, MethodId, MethodRef, Place, Selector};
pub use op::{Handler, Op, Slot};
pub use pool::{CallSite, ExpectedCall, Failure, InterfaceCall, Resolved, is_signature_polymorphic_class};
pub use table::{ClassTable, Link};
