//! os

pub mod memory;

#[cfg(feature = "jvm")]
pub mod file;
