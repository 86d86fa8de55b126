//! The layouts of classes and arrays, from class files alone (`docs/layout.md`).
#![forbid(unsafe_code)]

mod catalog;
mod export;
mod names;
mod object;
mod search;
#[cfg(test)]
mod tests;
mod text;

pub use catalog::{Catalog, ClassId, Source, Subject};
pub use export::{json, tsv};
pub use object::{FieldPart, Layouts, ObjectLayout, Part, Role};
pub use search::Search;
pub use text::{comparison, describe, printable, table, totals};
