//! Direct memory (`spec/direct-memory.md`): its regions and their lifetimes.

mod access;
mod block;

use std::fmt;
use std::sync::Arc;

pub use block::{Block, ReadOnly};
use foldhash::HashMap;
use parking_lot::RwLock;

use super::{OutOfMemoryError, picture};
use crate::rule::require;
use crate::{Checked, Rule, Violation};

/// An address is a region's number above this many bits of offset.
const OFFSET_BITS: u32 = 38;
/// Region 0 would hold the null address. Beyond the last, addresses would be negative.
const LAST_REGION: u32 = (1 << (63 - OFFSET_BITS)) - 1;

/// Memory outside the heap, as `Unsafe` and direct buffers see it. Threads share it by reference.
///
/// An address is a region and an offset, packed into a positive `long`. Adding to it moves the offset.
///
/// ```
/// use jvmem::areas::DirectMemory;
/// use jvmem::{Kind, Rule};
///
/// let memory = DirectMemory::new(Some(1024));
/// let buffer = memory.allocate(16)?;
/// memory.store(buffer + 8, Kind::Long, 42)?;
/// assert_eq!(memory.load(buffer + 8, Kind::Int)?, 42);
/// assert_eq!(memory.load(buffer + 9, Kind::Long).unwrap_err().rule(), Rule::DirectMemoryBounds);
/// assert!(memory.allocate(1024).is_err());
/// memory.free(buffer)?;
/// assert_eq!(memory.load(buffer, Kind::Byte).unwrap_err().rule(), Rule::DirectMemoryLive);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct DirectMemory {
    table: RwLock<Table>,
}

#[derive(Default)]
struct Table {
    regions: HashMap<u32, Arc<Region>>,
    /// Numbers go round before any is used again, so that a stale address is caught.
    last_number: u32,
    usage: DirectUsage,
}

struct Region {
    info: RegionInfo,
    block: RwLock<Box<dyn Block>>,
}

/// A view of one region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionInfo {
    /// Where it starts.
    pub address: i64,
    /// In bytes.
    pub size: usize,
    /// Where its bytes come from.
    pub origin: Origin,
    /// Whether it may be written.
    pub writable: bool,
}

/// Where a region's bytes come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// From [`DirectMemory::allocate`]. They count against the limit.
    Allocated,
    /// From [`DirectMemory::register`], as those of a mapped file.
    Registered,
}

/// How much direct memory is in use, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DirectUsage {
    /// Allocated and not freed.
    pub used: usize,
    /// The most that `used` has been.
    pub peak: usize,
    /// In registered blocks.
    pub registered: usize,
    /// The most that `used` may be.
    pub limit: Option<usize>,
}

impl DirectMemory {
    /// The size of the largest region.
    pub const MAX_REGION: u64 = (1 << OFFSET_BITS) - 1;

    /// Direct memory in which at most `limit` bytes are allocated at a time.
    pub fn new(limit: Option<usize>) -> Self {
        DirectMemory {
            table: RwLock::new(Table { usage: DirectUsage { limit, ..Default::default() }, ..Default::default() }),
        }
    }

    /// The address of `size` new zeros.
    pub fn allocate(&self, size: usize) -> Result<i64, OutOfMemoryError> {
        let mut table = self.table.write();
        let block = table.new_block(size, 0)?;
        table.add(block, Origin::Allocated)
    }

    /// Ends an allocated region. Address 0 is ignored.
    pub fn free(&self, address: i64) -> Checked<()> {
        if address == 0 { Ok(()) } else { self.table.write().remove(address, Origin::Allocated) }
    }

    /// Moves an allocated region, or none for address 0, to a new one of `size` bytes. After an error the old one stays.
    pub fn reallocate(&self, address: i64, size: usize) -> Checked<Result<i64, OutOfMemoryError>> {
        if address == 0 {
            return Ok(self.allocate(size));
        }
        let old = self.table.read().starting_at(address, Origin::Allocated)?.clone();
        let old_block = old.block.read();
        let mut table = self.table.write();
        let mut block = match table.new_block(size, old.info.size) {
            Ok(block) => block,
            Err(error) => return Ok(Err(error)),
        };
        let kept = size.min(old.info.size);
        block.bytes_mut().expect("a new block is writable")[..kept].copy_from_slice(&old_block.bytes()[..kept]);
        table.remove(address, Origin::Allocated)?;
        Ok(table.add(block, Origin::Allocated))
    }

    /// Gives an address to bytes from elsewhere, such as a mapped file. They do not count against the limit.
    pub fn register(&self, block: Box<dyn Block>) -> Result<i64, OutOfMemoryError> {
        self.table.write().add(block, Origin::Registered)
    }

    /// Ends a registered region, and drops its block.
    pub fn unregister(&self, address: i64) -> Checked<()> {
        self.table.write().remove(address, Origin::Registered)
    }

    /// Checks the size of every region, and the limit.
    pub fn check(&self) -> Checked<()> {
        let table = self.table.read();
        let (regions, DirectUsage { used, limit, .. }) = (table.sorted(), table.usage);
        drop(table);
        let mut sum = 0;
        for region in regions {
            let (RegionInfo { address, size, origin, .. }, real) = (region.info, region.block.read().bytes().len());
            require!(Rule::DirectMemoryBounds, real == size, "the region at {address:#x} has {real} bytes, not {size}");
            sum += if origin == Origin::Allocated { size } else { 0 };
        }
        let within = sum == used && limit.is_none_or(|limit| used <= limit);
        require!(Rule::DirectMemoryLimit, within, "regions take {sum} bytes, counted as {used} of {limit:?}");
        Ok(())
    }

    /// The region that an address lies in.
    pub fn region(&self, address: i64) -> Option<RegionInfo> {
        self.table.read().regions.get(&split(address).0).map(|region| region.info)
    }

    /// Every region, by rising address.
    pub fn regions(&self) -> Vec<RegionInfo> {
        self.table.read().sorted().iter().map(|region| region.info).collect()
    }

    /// Bytes in use, their peak and their limit.
    pub fn usage(&self) -> DirectUsage {
        self.table.read().usage
    }
}

/// The region's number and the offset. A negative address gives a number that no region has.
#[inline]
fn split(address: i64) -> (u32, u64) {
    ((address as u64 >> OFFSET_BITS) as u32, address as u64 & DirectMemory::MAX_REGION)
}

impl Table {
    /// Zeros that fit under the limit once `freed` bytes are given back.
    fn new_block(&self, size: usize, freed: usize) -> Result<Box<dyn Block>, OutOfMemoryError> {
        let room = self.usage.limit.unwrap_or(usize::MAX) - self.usage.used.saturating_sub(freed);
        let fits = size <= room && size as u64 <= DirectMemory::MAX_REGION;
        fits.then(|| block::zeroed(size)).flatten().ok_or(OutOfMemoryError::Direct { requested: size })
    }

    fn add(&mut self, mut block: Box<dyn Block>, origin: Origin) -> Result<i64, OutOfMemoryError> {
        let size = block.bytes().len();
        let mut numbers = (self.last_number + 1..=LAST_REGION).chain(1..=self.last_number);
        let number = numbers.find(|number| !self.regions.contains_key(number));
        let number = number.filter(|_| size as u64 <= DirectMemory::MAX_REGION);
        self.last_number = number.ok_or(OutOfMemoryError::Direct { requested: size })?;

        let address = (self.last_number as i64) << OFFSET_BITS;
        let info = RegionInfo { address, size, origin, writable: block.bytes_mut().is_some() };
        self.regions.insert(self.last_number, Arc::new(Region { info, block: RwLock::new(block) }));
        *self.count(origin) += size;
        self.usage.peak = self.usage.peak.max(self.usage.used);
        Ok(address)
    }

    fn remove(&mut self, address: i64, origin: Origin) -> Checked<()> {
        let size = self.starting_at(address, origin)?.info.size;
        *self.count(origin) -= size;
        self.regions.remove(&split(address).0);
        Ok(())
    }

    fn count(&mut self, origin: Origin) -> &mut usize {
        match origin {
            Origin::Allocated => &mut self.usage.used,
            Origin::Registered => &mut self.usage.registered,
        }
    }

    fn starting_at(&self, address: i64, origin: Origin) -> Checked<&Arc<Region>> {
        let region = self.regions.get(&split(address).0);
        region.filter(|region| (region.info.address, region.info.origin) == (address, origin)).ok_or_else(|| {
            let origin = if origin == Origin::Allocated { "allocated" } else { "registered" };
            Violation::new(Rule::DirectMemoryFreedOnce, format_args!("no live {origin} region starts at {address:#x}"))
        })
    }

    fn sorted(&self) -> Vec<Arc<Region>> {
        let mut regions: Vec<_> = self.regions.values().cloned().collect();
        regions.sort_unstable_by_key(|region| region.info.address);
        regions
    }
}

impl fmt::Display for DirectMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let DirectUsage { used, peak, limit, .. } = self.usage();
        let limit = limit.map_or(String::new(), |limit| format!(" of {limit}"));
        write!(f, "direct memory: {used}{limit} bytes, peak {peak}")?;
        picture::lines(f, self.regions(), |f, RegionInfo { address, size, origin, writable }| {
            let registered = if origin == Origin::Registered { ", registered" } else { "" };
            write!(f, "{address:#x}: {size} bytes{registered}{}", if writable { "" } else { ", read-only" })
        })
    }
}

impl fmt::Debug for DirectMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DirectMemory").field("usage", &self.usage()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::areas::tests::assert_breaks;

    #[test]
    fn the_check_finds_more_than_the_limit() {
        let memory = DirectMemory::new(None);
        memory.allocate(10).unwrap();
        memory.table.write().usage.limit = Some(9);
        assert_breaks!(Rule::DirectMemoryLimit, memory.check());
    }

    #[test]
    fn numbers_go_round_and_skip_live_regions() {
        let memory = DirectMemory::new(None);
        memory.allocate(1).unwrap();
        memory.table.write().last_number = LAST_REGION - 1;
        assert_eq!([(); 2].map(|()| split(memory.allocate(1).unwrap()).0), [LAST_REGION, 2]);
    }
}
