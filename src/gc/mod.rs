//! The optimized heap: TLABs, a parallel copying young generation and a compacting old one (`docs/gc.md`).
//!
//! Inside this module, places and sizes are counted in 8-byte *words* from the heap's base, so an object's place is
//! its [`Ref`](crate::memory::Ref). A *slot* is the 4 bytes of a reference field, counted from the base too.

pub mod managed;

mod arena;
mod collector;
mod compact;
mod config;
mod forwarding;
mod gang;
mod heap;
mod live;
mod mark;
mod memory;
mod mutator;
mod objects;
mod policy;
mod references;
mod remembered;
mod safepoint;
mod shapes;
mod space;
mod stealing;
mod sync;
mod tlab;
mod trace;
mod verify;
mod young;

#[cfg(all(test, not(loom)))]
mod tests;

#[cfg(all(test, loom))]
mod loom_tests;

pub use config::{Config, Error};
pub use heap::Heap;
pub use memory::Memory;
pub use mutator::RawMutator;

/// The bytes in a word.
const WORD: usize = 8;
/// The bytes in a slot.
const SLOT: usize = 4;
/// The words in a KiB.
const KIB: usize = 1024 / WORD;
/// The words in a MiB.
const MIB: usize = 1024 * KIB;
