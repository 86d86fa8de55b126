//! Runs generated programs on both machines, and on another JVM, and compares what `spec/differences.md` does not excuse.
//!
//! ```
//! use jvmem::check::{crosscheck::Recipe, generate::from_seed};
//!
//! let agreement = from_seed::<Recipe>(7).case().check()?;
//! assert!(!agreement.output.is_empty());
//! # Ok::<(), String>(())
//! ```

mod campaign;
mod case;
mod compare;
mod java;
mod machine;
mod summary;
#[cfg(test)]
mod tests;
mod worker;

pub use campaign::{Campaign, Finding, SAVED};
pub use case::{Case, Recipe, Settings};
pub use compare::{Agreement, EVENTS, Verdict};
pub use java::Java;
pub use summary::Summary;
pub use worker::{Worker, serve};
