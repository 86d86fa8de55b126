//! An executable model of the JVM's memory.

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
