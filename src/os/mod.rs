//! os

pub mod memory;
