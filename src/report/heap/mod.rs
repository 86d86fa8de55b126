//! What is in a heap and why: HotSpot's dumps, and snapshots of our own runs (`docs/heap-review.md`).
#![forbid(unsafe_code)]

mod dominators;
mod graph;
mod growth;
mod holders;
mod hprof;
mod index;
mod inspection;
mod open;
mod paths;
mod print;
mod sizes;
mod snapshot;
mod table;
#[cfg(test)]
mod tests;
mod waste;

pub use growth::{Budget, Growth, Usage};
pub use inspection::{Inspection, Query};
pub use open::{Heap, OpenError};
pub use sizes::Overrides;
pub(crate) use snapshot::dump;
pub use snapshot::{Point, Recording, Request, Snapshot, SnapshotError};

/// Is told the name of each stage of a long job as it starts.
pub type Progress<'a> = &'a dyn Fn(&'static str);

/// Whether a name is what someone typed: all of it or its last parts, with any of `.`, `$` and `/` between them.
fn is_called(name: &str, typed: &str) -> bool {
    let plain = |name: &str| format!(".{}", name.replace(['$', '/'], "."));
    plain(name).ends_with(&plain(typed))
}
