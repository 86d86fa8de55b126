//! Files as memory.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::path::Path;

use bytes::Bytes;

/// The contents of a jar or a run-time image, mapped read-only.
pub fn map(path: &Path) -> io::Result<Bytes> {
    let file = File::open(path)?;
    // SAFETY: the bytes are sound to read as long as no process rewrites the file in place. HotSpot asks the same of
    // the archives that it runs from, and build tools replace an archive by renaming, which leaves this mapping whole.
    Ok(Bytes::from_owner(unsafe { memmap2::Mmap::map(&file) }?))
}
