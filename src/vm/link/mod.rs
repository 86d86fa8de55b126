//! Loading, linking and initialising (JVMS chapter 5).

mod access;
mod constants;
mod define;
mod embedded_sites;
mod initialize;
mod load;
mod operations;
mod resolve;
mod seen;
mod select;
mod shortcuts;

pub use define::Definition;
pub use resolve::Reference;
pub use select::{selection, special_selection};
