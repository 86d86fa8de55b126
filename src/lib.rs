//! An executable model of the JVM's memory.
//!
//! - [`areas`] has the seven run-time areas as checked types. A broken invariant is a [`Violation`] of a [`Rule`].
//! - [`gc`] is an optimized, parallel, generational heap for any runtime.
//! - [`memory`] is the interface that the two heaps share, and [`layout`] says where HotSpot puts each byte.
//!
//! Those build with `default-features = false`. The default feature `jvm` adds class files, the verifier, the two
//! machines that run Java programs (`vm`), and the checks that compare them (`check`).

mod kind;
mod rule;

pub mod layout;

pub mod memory;

mod os;

pub mod areas;

pub mod gc;

#[cfg(feature = "jvm")]
pub mod classfile;

#[cfg(feature = "jvm")]
pub mod verify;

#[cfg(feature = "jvm")]
pub mod classpath;

#[cfg(feature = "jvm")]
pub mod vm;

#[cfg(feature = "jvm")]
pub mod check;

#[cfg(feature = "jvm")]
pub mod report;

#[cfg(feature = "jvm")]
#[doc(hidden)]
pub mod cli;

pub use kind::Kind;
pub use rule::{Basis, Checked, Rule, Statement, Violation};
