//! Where class files come from: folders, jars and a JDK's run-time image.

pub mod embedded;
mod inflate;
mod jar;
mod jdk;
mod jimage;
mod manifest;
mod path;

use std::fmt::Display;
use std::path::{Path, PathBuf};

pub use inflate::MAX_ENTRY_BYTES;
pub use jar::Jar;
pub use jdk::Jdk;
pub use jimage::JImage;
pub use manifest::Manifest;
pub use path::{ClassPath, Found, Source};

/// A file that cannot be read, or is not what it should be.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct ReadError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: String,
}

impl ReadError {
    /// An error about `path`.
    pub fn new(path: &Path, cause: impl Display) -> Self {
        ReadError { path: path.into(), cause: cause.to_string() }
    }
}
