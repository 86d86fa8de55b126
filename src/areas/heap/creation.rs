//! The stages of `new` (`spec/object-creation.md`), all but the constructor.

use super::access::CLASS_OFFSET;
use super::{Handle, Heap, Tlab, TlabId};
use crate::areas::bits;
use crate::layout::{Format, Header, MarkWord};
use crate::memory::{AllocationError, Ref, Request, Roots, Scope, Shape};
use crate::rule::require;
use crate::{Checked, Rule, Violation};

/// A TLAB is this share of the heap, within the sizes below.
const TLAB_SHARE: usize = 32;
const MIN_TLAB: usize = 128;
const MAX_TLAB: usize = 32 << 10;

impl Heap {
    /// A new object, if the request is sound and there is room without collecting.
    #[inline]
    pub fn try_allocate(&mut self, thread: TlabId, request: Request) -> Option<Ref> {
        let size = self.check_class(request).ok()?;
        let address = self.find_space(thread, size)?;
        self.zero(address, size);
        write_header(&mut self.space.bytes[address..], self.config.format, request);
        Some(self.pointers.add(Handle { address, shape: request.shape }))
    }

    /// A new object, after as many collections as it takes.
    pub fn allocate(&mut self, thread: TlabId, request: Request, roots: &dyn Roots) -> Result<Ref, AllocationError> {
        let size = self.check_class(request)?;
        for scope in [Scope::Full, Scope::LastResort] {
            if let Some(object) = self.try_allocate(thread, request) {
                return Ok(object);
            }
            self.collect(scope, roots)?;
            if size <= self.config.max - self.space.used() {
                self.threshold = self.threshold.max(self.space.used() + size);
            }
        }
        self.try_allocate(thread, request).ok_or(AllocationError::Exhausted)
    }

    /// Stage 1: the class is known, and gives the size.
    #[inline]
    pub(super) fn check_class(&self, Request { shape, length, .. }: Request) -> Checked<usize> {
        let Some(map) = self.shapes.get(shape) else {
            return Err(Violation::new(Rule::NewClassKnown, format_args!("there is no class {}", shape.0)));
        };
        map.soundness.clone()?;
        let longest = if let Shape::Array(_) = map.shape { i32::MAX as u32 } else { 0 };
        require!(Rule::NewLength, length <= longest, "an object of class {} is given the length {length}", shape.0);
        Ok(map.size(self.config.format, length))
    }

    /// Stage 2: space, from the thread's TLAB if it can be, or else from the shared heap.
    #[inline]
    fn find_space(&mut self, thread: TlabId, size: usize) -> Option<usize> {
        self.take_from_tlab(thread, size)
            .or_else(|| self.refill_tlab(thread, size).and_then(|()| self.take_from_tlab(thread, size)))
            .or_else(|| self.take_shared(size))
    }

    #[inline]
    fn take_from_tlab(&mut self, thread: TlabId, size: usize) -> Option<usize> {
        let unused = &mut self.tlabs.get_mut(&thread).filter(|tlab| size <= tlab.unused.len())?.unused;
        unused.start += size;
        Some(unused.start - size)
    }

    /// Gets a new TLAB, unless the object is so large that too much of the old one could be wasted.
    fn refill_tlab(&mut self, thread: TlabId, size: usize) -> Option<()> {
        let wanted = self.config.format.align((self.config.max / TLAB_SHARE).clamp(MIN_TLAB, MAX_TLAB));
        if !self.config.tlabs || size > wanted / 4 {
            return None;
        }
        self.retire_tlab(thread);
        let unused = self.has_room(wanted).then(|| self.space.take_buffer(size, wanted))??;
        self.tlabs.insert(thread, Tlab { start: unused.start, unused });
        self.tlab_refills += 1;
        Some(())
    }

    fn take_shared(&mut self, size: usize) -> Option<usize> {
        self.has_room(size).then(|| self.space.take(size))?
    }

    fn has_room(&self, size: usize) -> bool {
        self.space.used().saturating_add(size) <= self.threshold
    }

    /// Stage 3: every field gets its default value.
    #[inline]
    fn zero(&mut self, address: usize, size: usize) {
        self.space.bytes[address..address + size].fill(0);
    }
}

/// Stage 4: the mark word, the class pointer, and an array's length.
#[inline]
pub(super) fn write_header(object: &mut [u8], format: Format, Request { shape, length, .. }: Request) {
    if format.header == Header::Compact {
        bits::put(&mut object[..8], MarkWord::FRESH.with_class(shape.0).0);
    } else {
        bits::put(&mut object[..8], MarkWord::FRESH.0);
        bits::put(&mut object[CLASS_OFFSET..][..4], shape.0.into());
    }
    if length > 0 {
        bits::put(&mut object[format.header_size() as usize..][..4], length.into());
    }
}
