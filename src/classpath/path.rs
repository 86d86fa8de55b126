//! A list of folders and jars, searched in order.

use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;

use super::{Jar, MAX_ENTRY_BYTES, ReadError};
use crate::classfile::Text;

/// One element of a class path.
#[derive(Clone)]
pub enum Source {
    /// The root of a tree of packages.
    Folder(PathBuf),
    /// An archive.
    Jar(Arc<Jar>),
}

/// A file on a class path.
#[derive(Clone)]
pub struct Found<'a> {
    /// Its contents.
    pub bytes: Bytes,
    /// The element that holds it.
    pub source: &'a Source,
    /// Its name there.
    pub entry: String,
}

impl Source {
    /// Opens a folder, or any file as a jar.
    pub fn open(path: &Path) -> Result<Source, ReadError> {
        Ok(if path.is_dir() { Source::Folder(path.into()) } else { Source::Jar(Arc::new(Jar::open(path)?)) })
    }

    /// Whether a file is named as an archive is.
    pub fn is_jar_name(path: &Path) -> bool {
        path.extension().is_some_and(|end| end.eq_ignore_ascii_case("jar") || end.eq_ignore_ascii_case("zip"))
    }

    /// The folder or the jar.
    pub fn path(&self) -> &Path {
        match self {
            Source::Folder(path) => path,
            Source::Jar(jar) => jar.path(),
        }
    }

    /// Reads a file that is not in a jar, within the limit on size.
    pub fn read_file(path: &Path) -> Result<Bytes, ReadError> {
        use std::io::Read;
        let read = || {
            let file = fs::File::open(path)?;
            let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MAX_ENTRY_BYTES) as usize);
            if file.take(MAX_ENTRY_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_ENTRY_BYTES {
                return Err(std::io::Error::other(format!("larger than the limit of {} MiB", MAX_ENTRY_BYTES >> 20)));
            }
            Ok(bytes.into())
        };
        read().map_err(|error| ReadError::new(path, error))
    }

    /// The file with a relative name such as `p/C.class`, as a Java release would find it.
    pub fn find(&self, name: &str, release: u16) -> Result<Option<Found<'_>>, ReadError> {
        let found = |entry: &str, bytes| Found { bytes, source: self, entry: entry.into() };
        match self {
            Source::Jar(jar) => match jar.resolve(name, release) {
                Some(entry) => Ok(jar.read(entry)?.map(|bytes| found(entry, bytes))),
                None => Ok(None),
            },
            Source::Folder(folder) => {
                // Names come from class files, and must not lead out of the folder.
                let stays_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
                let path = folder.join(name);
                if stays_inside && path.is_file() { Ok(Some(found(name, Source::read_file(&path)?))) } else { Ok(None) }
            }
        }
    }
}

/// Folders and jars, searched in order.
#[derive(Clone)]
pub struct ClassPath {
    sources: Vec<Source>,
    release: u16,
}

impl ClassPath {
    /// `release` chooses among the versions in multi-release jars.
    pub fn new(sources: Vec<Source>, release: u16) -> Self {
        ClassPath { sources, release }
    }

    /// Opens every element of a `-cp` value. One that is missing is an error.
    pub fn open(list: impl AsRef<OsStr>, release: u16) -> Result<Self, ReadError> {
        let sources = ClassPath::expand(list).iter().map(|path| Source::open(path)).collect::<Result<_, _>>()?;
        Ok(ClassPath::new(sources, release))
    }

    /// The elements of a `-cp` value, as `java` reads it: an empty one is `.`, and `dir/*` is the jars in `dir`.
    pub fn expand(list: impl AsRef<OsStr>) -> Vec<PathBuf> {
        let or_here = |path: &Path| PathBuf::from(if path.as_os_str().is_empty() { Path::new(".") } else { path });
        let mut paths = Vec::new();
        for path in std::env::split_paths(&list) {
            match path.parent().filter(|_| path.ends_with("*")) {
                Some(folder) => {
                    let first = paths.len();
                    let files = fs::read_dir(or_here(folder)).into_iter().flatten().flatten().map(|entry| entry.path());
                    paths.extend(
                        files.filter(|file| file.extension().is_some_and(|end| end.eq_ignore_ascii_case("jar"))),
                    );
                    paths[first..].sort();
                }
                None => paths.push(or_here(&path)),
            }
        }
        paths
    }

    /// The elements, in order.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The first file with a relative name such as `p/data.txt`.
    pub fn find(&self, name: &str) -> Result<Option<Found<'_>>, ReadError> {
        self.sources.iter().find_map(|source| source.find(name, self.release).transpose()).transpose()
    }

    /// The first class file for an internal name such as `p/C`.
    pub fn find_class(&self, name: Text<'_>) -> Result<Option<Found<'_>>, ReadError> {
        self.find(&format!("{name}.class"))
    }
}
