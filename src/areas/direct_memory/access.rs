//! Reading and writing direct memory.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::{Block, DirectMemory, Region, split};
use crate::areas::bits;
use crate::layout::Format;
use crate::rule::require;
use crate::{Checked, Kind, Rule, Violation};

/// Values are raw bits, zero-extended, at any alignment. An access of no bytes is allowed at any address.
impl DirectMemory {
    /// Reads a primitive value.
    #[inline]
    pub fn load(&self, address: i64, kind: Kind) -> Checked<u64> {
        self.with_bytes(address, width(kind)?, bits::get)
    }

    /// Writes a primitive value.
    #[inline]
    pub fn store(&self, address: i64, kind: Kind, value: u64) -> Checked<()> {
        self.with_bytes_mut(address, width(kind)?, |bytes| bits::put(bytes, value))
    }

    /// Writes `new` if the value is `current`, atomically. Returns the value that was there.
    pub fn compare_exchange(&self, address: i64, kind: Kind, current: u64, new: u64) -> Checked<u64> {
        self.with_bytes_mut(address, width(kind)?, |bytes| bits::compare_exchange(bytes, current, new))
    }

    /// Copies bytes out.
    pub fn read_bytes(&self, address: i64, into: &mut [u8]) -> Checked<()> {
        self.with_bytes(address, into.len(), |bytes| into.copy_from_slice(bytes))
    }

    /// Copies bytes in.
    pub fn write_bytes(&self, address: i64, from: &[u8]) -> Checked<()> {
        self.with_bytes_mut(address, from.len(), |bytes| bytes.copy_from_slice(from))
    }

    /// Sets `size` bytes to one value.
    pub fn fill(&self, address: i64, size: usize, value: u8) -> Checked<()> {
        self.with_bytes_mut(address, size, |bytes| bytes.fill(value))
    }

    /// Copies `size` bytes between ranges that may overlap.
    pub fn copy(&self, from: i64, to: i64, size: usize) -> Checked<()> {
        if size == 0 {
            return Ok(());
        }
        let ((source, source_range), (target, target_range)) = (self.locate(from, size)?, self.locate(to, size)?);
        if Arc::ptr_eq(&source, &target) {
            writable(&mut **target.block.write(), to)?.copy_within(source_range, target_range.start);
            return Ok(());
        }
        // Locks are taken by rising address, so that two opposite copies cannot deadlock.
        let early = (from < to).then(|| source.block.read());
        let mut target = target.block.write();
        let source = early.unwrap_or_else(|| source.block.read());
        writable(&mut **target, to)?[target_range].copy_from_slice(&source.bytes()[source_range]);
        Ok(())
    }

    /// Lends out `size` bytes in place, as to a channel. Writers to their region wait until `action` returns.
    #[inline]
    pub fn with_bytes<T>(&self, address: i64, size: usize, action: impl FnOnce(&[u8]) -> T) -> Checked<T> {
        if size == 0 {
            return Ok(action(&[]));
        }
        let (region, range) = self.locate(address, size)?;
        Ok(action(&region.block.read().bytes()[range]))
    }

    /// Lends out `size` bytes to be written in place. All other users of their region wait until `action` returns.
    #[inline]
    pub fn with_bytes_mut<T>(&self, address: i64, size: usize, action: impl FnOnce(&mut [u8]) -> T) -> Checked<T> {
        if size == 0 {
            return Ok(action(&mut []));
        }
        let (region, range) = self.locate(address, size)?;
        Ok(action(&mut writable(&mut **region.block.write(), address)?[range]))
    }

    /// Writes the region that an address lies in through to its file, if it has one.
    pub fn flush(&self, address: i64) -> Checked<io::Result<()>> {
        Ok(self.locate(address, 0)?.0.block.read().flush())
    }

    #[inline]
    fn locate(&self, address: i64, size: usize) -> Checked<(Arc<Region>, Range<usize>)> {
        let (number, offset) = split(address);
        let Some(region) = self.table.read().regions.get(&number).cloned() else {
            return Err(Violation::new(Rule::DirectMemoryLive, format_args!("{address:#x} is in no live region")));
        };
        let (end, limit) = (offset.saturating_add(size as u64), region.info.size as u64);
        require!(Rule::DirectMemoryBounds, end <= limit, "{size} bytes at {address:#x} overrun a region of {limit}");
        Ok((region, offset as usize..end as usize))
    }
}

#[inline]
fn width(kind: Kind) -> Checked<usize> {
    require!(Rule::DirectMemoryNoReferences, kind != Kind::Reference, "direct memory is accessed as a reference");
    Ok(Format::default().size_of(kind) as usize)
}

#[inline]
fn writable(block: &mut dyn Block, address: i64) -> Checked<&mut [u8]> {
    block.bytes_mut().ok_or_else(|| Violation::new(Rule::DirectMemoryReadOnly, format_args!("{address:#x} is written")))
}
