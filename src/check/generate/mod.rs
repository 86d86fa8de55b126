//! Random programs that verify and end by construction, and that print the same on every JVM.
//!
//! A [`Plan`] is a tree of steps, drawn by `arbitrary`. Writing a step adds whatever operands it lacks and leaves out
//! what is not allowed where it stands. So every plan gives a valid program, and shrinking one is cutting the tree.
//!
//! ```
//! use jvmem::check::generate::{Plan, from_seed};
//!
//! let program = from_seed::<Plan>(7).program();
//! assert!(program.listing().starts_with("class Main"));
//! ```

mod body;
mod classes;
mod control;
mod objects;
mod plan;
mod program;
mod services;
mod shrink;
#[cfg(test)]
mod tests;
mod values;
mod world;

use arbitrary::{Arbitrary, Unstructured};

pub use plan::Plan;
pub use program::Program;
pub(crate) use program::write_file;

use crate::classfile::Bytes;

/// More than any plan takes.
const SEED_BYTES: usize = 2048;

/// What `arbitrary` makes of the random bytes of a seed.
pub fn from_seed<T: for<'a> Arbitrary<'a>>(seed: u64) -> T {
    let mut random = fastrand::Rng::with_seed(seed);
    let bytes: Vec<u8> = (0..SEED_BYTES / 8).flat_map(|_| random.u64(..).to_le_bytes()).collect();
    T::arbitrary(&mut Unstructured::new(&bytes)).expect("any bytes make a plan")
}

impl Plan {
    /// The class files.
    pub fn program(&self) -> Program {
        let generated = classes::write(self).into_iter().map(|(name, class)| (name, class.to_bytes().into()));
        let support = (world::RUN.into(), Bytes::from_static(include_bytes!("support/classes/Run.class")));
        Program { classes: generated.chain([support]).collect() }
    }
}
