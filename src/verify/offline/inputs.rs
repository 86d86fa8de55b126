//! The class files that an argument stands for.

use std::fs;
use std::path::{Path, PathBuf};

use crate::classfile::{Bytes, TextBuf};
use crate::classpath::{Jar, ReadError, Source};

/// A class file, or a folder or jar of them.
pub struct Input {
    path: PathBuf,
    source: Option<Source>,
    /// Relative to the source. A lone file has one empty entry.
    entries: Vec<PathBuf>,
}

fn is_class(entry: &Path) -> bool {
    entry.file_name().is_some_and(|name| name.as_encoded_bytes().ends_with(b".class") && name != "module-info.class")
}

impl Input {
    /// Lists the class files at `path` that a Java release would see.
    pub fn open(path: &Path, release: u16) -> Result<Input, ReadError> {
        let source = (path.is_dir() || Source::is_jar_name(path)).then(|| Source::open(path)).transpose()?;
        let mut entries = Vec::new();
        match &source {
            None => entries.push(PathBuf::new()),
            Some(Source::Folder(root)) => walk(root, Path::new(""), &mut Vec::new(), &mut entries)?,
            Some(Source::Jar(jar)) => {
                let visible = jar.names().filter(|name| Jar::release_of(name).is_none_or(|version| version <= release));
                entries.extend(visible.map(PathBuf::from).filter(|entry| is_class(entry)));
            }
        }
        // Neighbours by name need the same classes.
        entries.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        Ok(Input { path: path.into(), source, entries })
    }

    /// The class files in it.
    pub fn entries(&self) -> &[PathBuf] {
        &self.entries
    }

    pub(super) fn source(&self) -> Option<&Source> {
        self.source.as_ref()
    }

    /// The name under which a lookup finds this very entry.
    pub(super) fn class_name(&self, entry: &Path, release: u16) -> Option<TextBuf> {
        let entry = entry.to_str()?;
        let is_found = match self.source.as_ref()? {
            Source::Jar(jar) => jar.resolve(entry, release) == Some(entry),
            Source::Folder(_) => true,
        };
        entry.strip_suffix(".class").filter(|_| is_found).map(TextBuf::from)
    }

    /// The bytes of one of the entries.
    pub fn read(&self, entry: &Path) -> Result<Bytes, ReadError> {
        match &self.source {
            None => Source::read_file(&self.path),
            Some(Source::Folder(root)) => Source::read_file(&root.join(entry)),
            Some(Source::Jar(jar)) => Ok(jar.read(&entry.to_string_lossy())?.unwrap_or_default()),
        }
    }

    pub(super) fn label(&self, entry: &Path) -> String {
        let label = match &self.source {
            None => self.path.display().to_string(),
            Some(Source::Folder(root)) => root.join(entry).display().to_string(),
            Some(Source::Jar(_)) => format!("{}!{}", self.path.display(), entry.display()),
        };
        super::report::printable(&label)
    }
}

/// Follows links, but not back into a folder that is `open`.
fn walk(root: &Path, relative: &Path, open: &mut Vec<PathBuf>, entries: &mut Vec<PathBuf>) -> Result<(), ReadError> {
    let folder = root.join(relative);
    let unreadable = |error| ReadError::new(&folder, error);
    let real = folder.canonicalize().map_err(unreadable)?;
    if open.contains(&real) {
        return Ok(());
    }
    open.push(real);
    for child in fs::read_dir(&folder).map_err(unreadable)? {
        let entry = relative.join(child.map_err(unreadable)?.file_name());
        match root.join(&entry).metadata() {
            Ok(found) if found.is_dir() => walk(root, &entry, open, entries)?,
            Ok(found) if found.is_file() && is_class(&entry) => entries.push(entry),
            _ => {}
        }
    }
    open.pop();
    Ok(())
}
