//! Opens a heap, whatever kind of file it is in.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use flate2::bufread::MultiGzDecoder;

use super::Snapshot;
use super::graph::CLASS_BITS;
use super::hprof::{self, Dump};
use super::inspection::Finding;
use super::sizes::{self, Overrides, Sizes};
use crate::os;
use crate::report::layout::printable;

/// A file that holds no usable heap.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}", path.display(), printable(cause))]
pub struct OpenError {
    path: PathBuf,
    cause: String,
}

/// The objects of an hprof dump or of a snapshot, with their sizes.
pub struct Heap {
    pub(super) dump: Dump,
    pub(super) sizes: Sizes,
    /// Where the layout comes from.
    pub(super) layout_source: String,
    /// For a snapshot, how many of its objects are folded, and where its objects were allocated.
    pub(super) folded: u64,
    pub(super) sites: Option<Vec<Finding>>,
}

/// Offsets have 40 bits in the graph.
const MAX_BYTES: u64 = 1 << (64 - CLASS_BITS);

const GZIP: &[u8] = &[0x1f, 0x8b];

impl Heap {
    /// Reads and checks a file, which may be gzipped.
    pub fn open(path: &Path, overrides: Overrides) -> Result<Heap, OpenError> {
        let heap = contents(path).map_err(|error| error.to_string()).and_then(|bytes| Heap::read(bytes, overrides));
        heap.map_err(|cause| OpenError { path: path.to_owned(), cause })
    }

    pub(super) fn read(bytes: Bytes, overrides: Overrides) -> Result<Heap, String> {
        if Snapshot::starts(&bytes) {
            let text = str::from_utf8(&bytes)
                .map_err(|error| format!("at offset {}: it is not UTF-8", error.valid_up_to()))?;
            return text.parse::<Snapshot>()?.heap(overrides);
        }
        Heap::new(Dump::read(bytes).map_err(|damage| damage.to_string())?, overrides)
    }

    pub(super) fn new(dump: Dump, overrides: Overrides) -> Result<Heap, String> {
        let objects: u64 = dump.classes.iter().map(|class| class.tally.count + 1).sum();
        if objects >= u32::MAX.into() || dump.classes.len() >> CLASS_BITS != 0 || dump.bytes.len() as u64 >= MAX_BYTES {
            return Err("it is over the limit of 1 TiB, 4 billion objects or 16 million classes".into());
        }
        let (sizes, layout_source) = sizes::choose(&dump, overrides).map_err(|error| error.to_string())?;
        Ok(Heap { dump, sizes, layout_source, folded: 0, sites: None })
    }

    /// A line for each class name, largest first: the name, the number of objects and their bytes.
    pub fn tsv(&self) -> String {
        let mut by_name: BTreeMap<&str, (u64, u64)> = BTreeMap::new();
        for (class, (count, bytes)) in self.dump.classes.iter().zip(self.sizes.totals(&self.dump)) {
            let total = by_name.entry(&class.name).or_default();
            *total = (total.0 + count, total.1 + bytes.size());
        }
        let mut rows: Vec<_> = by_name.into_iter().filter(|(_, (count, _))| *count > 0).collect();
        rows.sort_by_key(|&(_, (_, bytes))| std::cmp::Reverse(bytes));
        let mut text = String::new();
        rows.iter().for_each(|(name, (count, bytes))| _ = writeln!(text, "{}\t{count}\t{bytes}", printable(name)));
        text
    }
}

/// A file as memory that the system can page out. What cannot be mapped as it is goes through a temporary file.
fn contents(path: &Path) -> io::Result<Bytes> {
    let file = File::open(path)?;
    let is_plain_file = file.metadata()?.is_file();
    let mut input = BufReader::with_capacity(1 << 18, file);
    let mut input: Box<dyn Read> = match input.fill_buf()?.starts_with(GZIP) {
        true => Box::new(MultiGzDecoder::new(input)),
        false if is_plain_file => return os::file::map(path),
        false => Box::new(input),
    };
    let (mut copy, mut piece, mut length) = (tempfile::NamedTempFile::new()?, Vec::new(), 0);
    loop {
        piece.clear();
        let read = input.by_ref().take(1 << 20).read_to_end(&mut piece);
        read.map_err(|error| {
            io::Error::other(format!("at offset {} of what it unpacks to: {error}", length + piece.len() as u64))
        })?;
        io::Write::write_all(&mut copy, &piece)?;
        let is_foreign = length == 0 && !piece.starts_with(hprof::MAGIC) && !Snapshot::starts(&piece);
        length += piece.len() as u64;
        if piece.is_empty() || is_foreign || length >= MAX_BYTES {
            return os::file::map(copy.path());
        }
    }
}
