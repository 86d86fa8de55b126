//! HotSpot's object layouts (`spec/layout.md`). Both heaps and the `layout` command use this one engine.
#![forbid(unsafe_code)]

mod format;
mod mark;

pub use format::{Format, Header, Release};
pub use mark::{LockState, MarkWord};
