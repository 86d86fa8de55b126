//! What jvmem shows people: layouts and pictures of the areas.

pub mod areas;
pub mod heap;
pub mod layout;
pub(crate) mod run;
