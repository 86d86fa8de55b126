//! Checks that compare implementations: generated input, drivers and comparisons.
#![forbid(unsafe_code)]

pub mod conform;
pub mod crosscheck;
pub mod generate;
pub mod graph;
pub mod heap_driver;
pub mod loader_properties;
pub mod mutate;
pub mod sample_archives;
pub mod soundness;
