//! The bytes behind a region.

use std::io;

use memmap2::{Mmap, MmapMut};

/// Bytes outside the heap, whose number never changes.
pub trait Block: Send + Sync {
    /// The bytes.
    fn bytes(&self) -> &[u8];

    /// The bytes, if they may be written.
    fn bytes_mut(&mut self) -> Option<&mut [u8]> {
        None
    }

    /// Writes changes through to the file behind them, if there is one.
    fn flush(&self) -> io::Result<()> {
        Ok(())
    }
}

/// Any bytes, as a block that cannot be written.
#[derive(Clone, Debug)]
pub struct ReadOnly<T>(pub T);

impl<T: AsRef<[u8]> + Send + Sync> Block for ReadOnly<T> {
    fn bytes(&self) -> &[u8] {
        self.0.as_ref()
    }
}

impl Block for Mmap {
    fn bytes(&self) -> &[u8] {
        self
    }
}

impl Block for MmapMut {
    fn bytes(&self) -> &[u8] {
        self
    }

    fn bytes_mut(&mut self) -> Option<&mut [u8]> {
        Some(self)
    }

    fn flush(&self) -> io::Result<()> {
        MmapMut::flush(self)
    }
}

impl Block for Vec<u8> {
    fn bytes(&self) -> &[u8] {
        self
    }

    fn bytes_mut(&mut self) -> Option<&mut [u8]> {
        Some(self)
    }
}

/// From this size on, a block is mapped, so that pages which are never touched cost nothing.
const MAPPED_SIZE: usize = 256 << 10;

/// `size` zeros, unless the host refuses.
pub(super) fn zeroed(size: usize) -> Option<Box<dyn Block>> {
    if size >= MAPPED_SIZE {
        return Some(Box::new(MmapMut::map_anon(size).ok()?));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size).ok()?;
    bytes.resize(size, 0u8);
    Some(Box::new(bytes))
}
