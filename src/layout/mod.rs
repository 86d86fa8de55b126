//! HotSpot's object layouts (`spec/layout.md`). Both heaps and the `layout` command use this one engine.
#![forbid(unsafe_code)]

mod added;
mod class;
mod flags;
mod format;
mod mark;
mod place;
#[cfg(test)]
mod tests;

pub use class::{AddedField, ClassFields, ClassLayout, Contention, DeclaredField, Group, Origin};
pub use flags::{FlagError, Flags, Settings, parse_size};
pub use format::{Format, Header, Release};
pub use mark::{LockState, MarkWord};
