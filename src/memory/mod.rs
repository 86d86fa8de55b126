//! What the two heaps have in common: an interface and an object format, and no logic.
//!
//! A runtime describes its objects with a [`Shape`], reaches the heap through one [`Mutator`] per thread, and
//! shows the collector where else it keeps references through [`Roots`].
#![forbid(unsafe_code)]

mod mutator;
mod object;
mod roots;

pub use mutator::{AllocationError, Collection, Mutator, Request, Scope, Usage};
pub use object::{Field, Ref, Referent, Shape, ShapeId, Strength};
pub use roots::Roots;
