//! Maps files, and replaces them safely.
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

/// Replaces a file all at once, so that a failure leaves the old one whole. A pipe or a device is written to.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return std::fs::write(path, bytes);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Unlike the default, this leaves the file's permissions to the umask.
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    io::Write::write_all(&mut draft, bytes)?;
    draft.persist(path).map(drop).map_err(|error| error.error)
}
