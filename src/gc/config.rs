//! What a heap is made from, and why it may not be.

use std::io;

use crate::layout::{Format, Header};

/// The choices for a [`Heap`](super::Heap). Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// Any release, with compressed references, 8-byte alignment, and a compressed or compact header.
    pub format: Format,
    /// The most that objects may take: `-Xmx`. The default is 256 MiB.
    pub max: usize,
    /// How far the heap may grow before its first full collection: `-Xms`. No memory is touched for it.
    pub initial: Option<usize>,
    /// A fixed size for eden, cut to half of the free space: `-Xmn`. By default it adapts.
    pub young: Option<usize>,
    /// Whether threads allocate from buffers of their own: `-XX:+UseTLAB`.
    pub tlabs: bool,
    /// Whether to check the whole heap before and after each collection: `-XX:+VerifyAfterGC`.
    pub verify: bool,
    /// The threads that share a large collection, with the one that asked for it. By default one a core, up to 16.
    pub workers: Option<usize>,
}

impl Default for Config {
    fn default() -> Self {
        let format = Format::default();
        Config { format, max: 256 << 20, initial: None, young: None, tlabs: true, verify: false, workers: None }
    }
}

impl Config {
    /// The lowest `max`.
    pub const SMALLEST: usize = 4 << 10;
    /// The highest `max`: what a compressed reference reaches, less room for the young generation.
    pub const LARGEST: usize = (32 << 30) - (256 << 20);
    /// The most `workers`.
    pub const MAX_WORKERS: usize = 256;

    pub(super) fn check(&self) -> Result<(), Error> {
        let Config { format, max, .. } = *self;
        if !format.compressed_references {
            return Err(Error::Format("uncompressed references"));
        }
        if format.header == Header::Uncompressed {
            return Err(Error::Format("uncompressed class pointers"));
        }
        if format.alignment != 8 {
            return Err(Error::Format("an object alignment other than 8"));
        }
        if !(Self::SMALLEST..=Self::LARGEST).contains(&max) {
            return Err(Error::Max(max));
        }
        if let Some(initial) = self.initial.filter(|&initial| initial > max) {
            return Err(Error::Initial { initial, max });
        }
        match self.workers {
            Some(workers) if !(1..=Self::MAX_WORKERS).contains(&workers) => Err(Error::Workers(workers)),
            _ => Ok(()),
        }
    }
}

/// Why there is no heap.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The format has something that only the model heap supports.
    #[error("the optimized heap does not support {0}")]
    Format(&'static str),
    /// `max` is out of range.
    #[error("a heap of {0} bytes is not possible: the range is {min} to {max}", min = Config::SMALLEST, max = Config::LARGEST)]
    Max(usize),
    /// `initial` is above `max`.
    #[error("the initial heap size, {initial} bytes, is larger than the maximum, {max}")]
    #[allow(missing_docs)]
    Initial { initial: usize, max: usize },
    /// `workers` is out of range.
    #[error("{0} collector threads are not possible: the range is 1 to {max}", max = Config::MAX_WORKERS)]
    Workers(usize),
    /// The system refused the address space.
    #[error("could not reserve address space for the heap: {0}")]
    Reserve(#[from] io::Error),
}
