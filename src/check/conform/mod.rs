//! The conformance suite: small programs with known output, for any JVM. `docs/conformance.md` is its manual.
//!
//! ```
//! use jvmem::check::conform::{Suite, Tier};
//!
//! let suite = Suite::built_in()?;
//! let for_a_young_jvm = suite.cases().iter().filter(|case| case.tier == Tier::Core && case.is_required());
//! assert!(for_a_young_jvm.count() > 10);
//! # Ok::<(), jvmem::check::conform::Error>(())
//! ```

mod case;
mod known;
mod report;
mod run;
mod suite;

use std::fmt;
use std::path::Path;

pub use case::{Case, Expected, Tier};
pub use known::KnownFailures;
pub use report::{Entry, Report, Verdict};
pub use run::{Failure, Jvm};
pub use suite::Suite;

/// Why cases cannot be read or run. A case that fails is a [`Failure`] instead.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn at(path: &Path, cause: impl fmt::Display) -> Error {
        Error(format!("{}: {cause}", path.display()))
    }
}

#[cfg(test)]
mod tests;
