//! Stack allocation in the model (`spec/vm-stack.md`).
//!
//! `analysis` finds which of a method's allocation sites make objects that cannot outlive the call, with `targets` to
//! tell it what calls run. `plan` remembers that, and `placement` decides for each object. None of it is trusted:
//! the VM stack and the heap check every store, return and throw.

mod analysis;
mod placement;
mod plan;
mod sites;
mod targets;
#[cfg(test)]
mod tests;

pub use plan::Placements;
