//! Jars, read in place.

use std::path::{Path, PathBuf};

use bytes::Bytes;
use foldhash::HashMap;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};

use super::inflate::inflate;
use super::{Manifest, ReadError};

const MANIFEST: &str = "META-INF/MANIFEST.MF";

/// A jar or zip file. It may be zip64, and may have a script in front.
pub struct Jar {
    path: PathBuf,
    archive: ZipSliceArchive<Bytes>,
    entries: HashMap<Box<str>, (ZipArchiveEntryWayfinder, CompressionMethod)>,
    manifest: Manifest,
    /// The releases that have a folder in `META-INF/versions`, highest first, if the jar is multi-release.
    releases: Vec<u16>,
}

impl Jar {
    /// Maps the file and reads its directory.
    pub fn open(path: &Path) -> Result<Jar, ReadError> {
        Jar::from_bytes(path, crate::os::file::map(path).map_err(|error| ReadError::new(path, error))?)
    }

    /// Reads a jar that is in memory. `path` is for messages.
    pub fn from_bytes(path: &Path, bytes: Bytes) -> Result<Jar, ReadError> {
        let damaged = |error: rawzip::Error| ReadError::new(path, format_args!("not a valid jar: {error}"));
        let archive = ZipArchive::from_slice(bytes).map_err(damaged)?;
        let mut entries = HashMap::default();
        entries.reserve(archive.entries_hint().min(archive.get_ref().len() as u64 / 46) as usize);
        for record in archive.entries() {
            let record = record.map_err(damaged)?;
            if !record.is_dir() {
                let name = String::from_utf8_lossy(record.file_path().as_ref()).into();
                entries.insert(name, (record.wayfinder(), record.compression_method()));
            }
        }
        let mut jar = Jar { path: path.into(), archive, entries, manifest: Manifest::default(), releases: Vec::new() };
        let manifest = jar.names().filter(|name| name.eq_ignore_ascii_case(MANIFEST)).min();
        if let Some(bytes) = manifest.map(|name| jar.read(name)).transpose()?.flatten() {
            jar.manifest = Manifest::parse(&bytes);
        }
        if jar.manifest.get("Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
            let releases: std::collections::BTreeSet<_> = jar.names().filter_map(Jar::release_of).collect();
            jar.releases = releases.range(8..).rev().copied().collect();
        }
        Ok(jar)
    }

    /// The `N` of an entry in `META-INF/versions/N/`.
    pub fn release_of(name: &str) -> Option<u16> {
        name.strip_prefix("META-INF/versions/")?.split_once('/')?.0.parse().ok()
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The main attributes; none if there is no manifest.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The name of every entry that is not a folder, in no particular order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(|name| &**name)
    }

    /// The entry that `name` stands for on a Java release: in a multi-release jar, the highest version that fits.
    pub fn resolve(&self, name: &str, release: u16) -> Option<&str> {
        let stored = |name: &str| self.entries.get_key_value(name).map(|(name, _)| &**name);
        let mut usable = self.releases.iter().filter(|&&version| release >= 9 && version <= release);
        usable.find_map(|version| stored(&format!("META-INF/versions/{version}/{name}"))).or_else(|| stored(name))
    }

    /// The contents of the entry with exactly that name.
    pub fn read(&self, name: &str) -> Result<Option<Bytes>, ReadError> {
        let Some(&(place, method)) = self.entries.get(name) else { return Ok(None) };
        let contents =
            self.archive.get_entry(place).map_err(|error| error.to_string()).and_then(|entry| match method {
                CompressionMethod::STORE => Ok(self.archive.get_ref().slice_ref(entry.data())),
                CompressionMethod::DEFLATE => inflate(entry.data(), place.uncompressed_size_hint(), false),
                other => Err(format!("compression method {other} is not one that jars may use")),
            });
        contents.map(Some).map_err(|cause| ReadError::new(&self.path, format_args!("cannot read {name}: {cause}")))
    }
}
