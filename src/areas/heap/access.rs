//! Headers, fields and elements, checked at each use.

use std::ops::Range;

use super::Heap;
use super::shapes::TypeMap;
use crate::areas::{FrameObject, bits};
use crate::layout::{Header, LockState, MarkWord};
use crate::memory::{Ref, Shape, ShapeId};
use crate::rule::require;
use crate::{Checked, Kind, Rule, Violation};

/// The class pointer follows the mark word, unless the header is compact.
pub(super) const CLASS_OFFSET: usize = 8;

/// An object that has been found.
#[derive(Clone, Copy)]
pub(super) struct Object<'a> {
    pub(super) address: usize,
    pub(super) shape: ShapeId,
    pub(super) map: &'a TypeMap,
}

impl Heap {
    /// The address of an object.
    #[inline(always)]
    pub fn address_of(&self, object: Ref) -> Checked<usize> {
        self.pointers.address(object).ok_or_else(|| no_object(object))
    }

    /// All the bytes of an object, from its mark word to its padding.
    pub fn bytes_of(&self, object: Ref) -> Checked<&[u8]> {
        let found = self.find(object)?;
        Ok(&self.space.bytes[found.address..][..self.size(found)])
    }

    /// The class pointer in the header.
    #[inline(always)]
    pub fn shape_of(&self, object: Ref) -> Checked<ShapeId> {
        Ok(self.shape_at(self.address_of(object)?))
    }

    /// The number of elements of an array.
    #[inline(always)]
    pub fn length(&self, array: Ref) -> Checked<u32> {
        let found = self.find(array)?;
        require!(Rule::HeapTypedAccess, matches!(found.map.shape, Shape::Array(_)), "{array:?} is not an array");
        Ok(self.length_at(found.address))
    }

    /// The mark word.
    #[inline]
    pub fn mark(&self, object: Ref) -> Checked<MarkWord> {
        Ok(self.mark_at(self.address_of(object)?))
    }

    /// Sets the mark word to `new` if it is `current`. Says whether it did.
    #[inline]
    pub fn replace_mark(&mut self, object: Ref, current: MarkWord, new: MarkWord) -> Checked<bool> {
        let (address, release) = (self.address_of(object)?, self.config.format.release);
        if self.mark_at(address) != current {
            return Ok(false);
        }
        let (hash, new_hash) = (current.hash(release), new.hash(release));
        require!(Rule::LayoutHashStable, hash == 0 || hash == new_hash, "the hash of {object:?} changes from {hash}");
        let allowed =
            new.lock() != LockState::Marked && new == current.with_lock(new.lock()).with_hash(release, new_hash);
        require!(Rule::LayoutMarkWord, allowed, "the mark of {object:?} goes from {:#x} to {:#x}", current.0, new.0);
        self.set_mark_at(address, new);
        Ok(true)
    }

    /// Reads a field, an element, or a part of the header.
    #[inline(always)]
    pub fn load(&self, object: Ref, offset: usize, kind: Kind) -> Checked<u64> {
        let place = self.place(object, offset, kind).or_else(|fault| self.in_header(object, offset, kind).ok_or(fault));
        Ok(bits::get(&self.space.bytes[place?]))
    }

    /// The addresses of a primitive in the header or an array's length, which tools read through `Unsafe`.
    #[cold]
    fn in_header(&self, object: Ref, offset: usize, kind: Kind) -> Option<Range<usize>> {
        let (found, format) = (self.find(object).ok()?, self.config.format);
        let length = if matches!(found.map.shape, Shape::Array(_)) { size_of::<u32>() } else { 0 };
        let end = offset.checked_add(format.size_of(kind) as usize)?;
        let fits = kind != Kind::Reference && end <= format.header_size() as usize + length;
        fits.then(|| found.address + offset..found.address + end)
    }

    /// Writes a field or an element.
    #[inline(always)]
    pub fn store(&mut self, object: Ref, offset: usize, kind: Kind, value: u64) -> Checked<()> {
        let place = self.place(object, offset, kind)?;
        self.check_storable(kind, value)?;
        bits::put(&mut self.space.bytes[place], value);
        Ok(())
    }

    /// Writes `new` if the value is `current`. Returns the value that was there.
    #[inline]
    pub fn compare_exchange(&mut self, object: Ref, offset: usize, kind: Kind, current: u64, new: u64) -> Checked<u64> {
        let place = self.place(object, offset, kind)?;
        self.check_storable(kind, new)?;
        Ok(bits::compare_exchange(&mut self.space.bytes[place], current, new))
    }

    /// Copies bytes out of a primitive array.
    pub fn read_bytes(&self, array: Ref, offset: usize, into: &mut [u8]) -> Checked<()> {
        into.copy_from_slice(&self.space.bytes[self.elements(array, offset, Kind::Byte, into.len())?]);
        Ok(())
    }

    /// Copies bytes into a primitive array.
    pub fn write_bytes(&mut self, array: Ref, offset: usize, bytes: &[u8]) -> Checked<()> {
        let place = self.elements(array, offset, Kind::Byte, bytes.len())?;
        self.space.bytes[place].copy_from_slice(bytes);
        Ok(())
    }

    /// Copies `count` elements between arrays of `kind`, given as object and offset. They may overlap.
    pub fn copy(&mut self, from: (Ref, usize), to: (Ref, usize), kind: Kind, count: usize) -> Checked<()> {
        let (source, target) = (self.elements(from.0, from.1, kind, count)?, self.elements(to.0, to.1, kind, count)?);
        self.space.bytes.copy_within(source, target.start);
        Ok(())
    }

    #[inline(always)]
    pub(in crate::areas) fn check_storable(&self, kind: Kind, value: u64) -> Checked<()> {
        let is_valid = || u32::try_from(value).is_ok_and(|bits| self.pointers.address(Ref(bits)).is_some());
        if kind != Kind::Reference || value == 0 || is_valid() { Ok(()) } else { Err(not_storable(value)) }
    }

    /// The addresses of one field or element.
    #[inline(always)]
    fn place(&self, object: Ref, offset: usize, kind: Kind) -> Checked<Range<usize>> {
        let found = self.find(object)?;
        self.place_in(object, found, || self.length_at(found.address), offset, kind)
    }

    /// The same for an object that has been found, here or in a frame.
    #[inline(always)]
    pub(super) fn place_in(
        &self,
        object: Ref,
        found: Object<'_>,
        length: impl FnOnce() -> u32,
        offset: usize,
        kind: Kind,
    ) -> Checked<Range<usize>> {
        let format = self.config.format;
        if let Shape::Array(element) = found.map.shape {
            return self.within_array((found.address, length()), element, offset, kind, 1);
        }
        let (width, is_reference) = (format.size_of(kind), kind == Kind::Reference);
        let fits =
            |field| field == kind || (!is_reference && field != Kind::Reference && format.size_of(field) == width);
        let exists = matches!(found.map.fields.get(offset), Some(&Some(field)) if fits(field));
        require!(Rule::HeapTypedAccess, exists, "{object:?} has no {kind} field at {offset}");
        Ok(found.address + offset..found.address + offset + width as usize)
    }

    fn elements(&self, array: Ref, offset: usize, kind: Kind, count: usize) -> Checked<Range<usize>> {
        let found = self.find(array)?;
        let Shape::Array(element) = found.map.shape else {
            return Err(Violation::new(Rule::HeapTypedAccess, format_args!("{array:?} is not an array")));
        };
        self.within_array((found.address, self.length_at(found.address)), element, offset, kind, count)
    }

    #[inline(always)]
    fn within_array(
        &self,
        (at, length): (usize, u32),
        element: Kind,
        offset: usize,
        kind: Kind,
        count: usize,
    ) -> Checked<Range<usize>> {
        let format = self.config.format;
        let width = format.size_of(kind) as usize;
        let typed = match (element, kind) {
            (Kind::Reference, Kind::Reference) => offset & (width - 1) == 0,
            _ => element != Kind::Reference && kind != Kind::Reference,
        };
        require!(Rule::HeapTypedAccess, typed, "an array of {element} has no {kind} at {offset}");
        let (first, last) = (format.array_base(element) as usize, format.element_offset(element, length));
        let end = offset.saturating_add(width.saturating_mul(count));
        require!(Rule::HeapArrayBounds, first <= offset && end <= last, "{offset}..{end} is outside {first}..{last}");
        Ok(at + offset..at + end)
    }

    #[inline(always)]
    pub(super) fn find(&self, object: Ref) -> Checked<Object<'_>> {
        self.object_at(self.address_of(object)?)
    }

    #[inline(always)]
    pub(super) fn object_at(&self, address: usize) -> Checked<Object<'_>> {
        let shape = self.shape_at(address);
        let map = self.shapes.get(shape).ok_or_else(|| no_class(address, shape))?;
        Ok(Object { address, shape, map })
    }

    pub(super) fn size(&self, object: Object<'_>) -> usize {
        let length = if let Shape::Array(_) = object.map.shape { self.length_at(object.address) } else { 0 };
        object.map.size(self.config.format, length)
    }

    /// The addresses of an object's reference fields or elements.
    pub(super) fn reference_places<'a>(&self, object: Object<'a>) -> impl Iterator<Item = usize> + use<'a> {
        let Object { address, map, .. } = object;
        let length = if let Shape::Array(_) = map.shape { self.length_at(address) } else { 0 };
        map.reference_offsets(self.config.format, length).map(move |offset| address + offset)
    }

    #[inline(always)]
    fn shape_at(&self, address: usize) -> ShapeId {
        ShapeId(match self.config.format.header {
            Header::Compact => self.mark_at(address).class(),
            Header::Compressed | Header::Uncompressed => self.u32_at(address + CLASS_OFFSET),
        })
    }

    #[inline(always)]
    fn length_at(&self, address: usize) -> u32 {
        self.u32_at(address + self.config.format.header_size() as usize)
    }

    #[inline(always)]
    pub(super) fn mark_at(&self, address: usize) -> MarkWord {
        MarkWord(bits::get(&self.space.bytes[address..address + 8]))
    }

    #[inline(always)]
    pub(super) fn set_mark_at(&mut self, address: usize, mark: MarkWord) {
        bits::put(&mut self.space.bytes[address..address + 8], mark.0);
    }

    /// Also reads a reference or a class pointer of 8 bytes, whose upper half is zero.
    #[inline(always)]
    pub(super) fn u32_at(&self, address: usize) -> u32 {
        bits::get(&self.space.bytes[address..address + 4]) as u32
    }

    #[inline(always)]
    pub(super) fn set_u32_at(&mut self, address: usize, value: u32) {
        bits::put(&mut self.space.bytes[address..address + 4], value.into());
    }
}

#[cold]
fn no_object(object: Ref) -> Violation {
    if object.is_null() {
        Violation::new(Rule::ReferenceNotNull, "null is followed")
    } else if FrameObject::is_named_by(object) {
        Violation::new(Rule::VmStackNoEscape, format_args!("{object:?} is in a frame, but is used as a heap object"))
    } else {
        Violation::new(Rule::ReferenceValid, format_args!("{object:?} refers to no object"))
    }
}

#[cold]
fn not_storable(value: u64) -> Violation {
    if u32::try_from(value).is_ok_and(|bits| FrameObject::is_named_by(Ref(bits))) {
        Violation::new(Rule::VmStackNoEscape, format_args!("@{value:x} is in a frame, but is stored in the heap"))
    } else {
        Violation::new(Rule::ReferenceValid, format_args!("@{value:x} is stored, but refers to no object"))
    }
}

#[cold]
pub(super) fn no_class(address: usize, shape: ShapeId) -> Violation {
    Violation::new(Rule::LayoutClassPointer, format_args!("the object at {address} has the unknown class {}", shape.0))
}
