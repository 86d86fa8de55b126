//! Checks that compare implementations: generated input, drivers and comparisons.
#![forbid(unsafe_code)]

pub mod graph;
pub mod heap_driver;
