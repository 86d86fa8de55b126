//! Objects that are laid out and checked as the heap's are, but kept elsewhere: in a frame.

use std::ops::Range;

use super::Heap;
use super::access::{Object, no_class};
use super::creation::write_header;
use crate::areas::bits;
use crate::memory::{Ref, Request, Shape, ShapeId};
use crate::rule::require;
use crate::{Checked, Kind, Rule};

/// An object's bytes, with what a collector needs to know of them while it may not ask the heap.
#[derive(Clone, Debug)]
pub(in crate::areas) struct Outside {
    pub(in crate::areas) bytes: Box<[u8]>,
    pub(in crate::areas) shape: ShapeId,
    /// `None` for an instance.
    pub(in crate::areas) length: Option<u32>,
    references: Box<[usize]>,
}

impl Outside {
    /// What its reference fields or elements hold, nulls aside.
    pub(in crate::areas) fn references(&self) -> impl Iterator<Item = Ref> {
        let targets = self.references.iter().map(|&offset| Ref(bits::get(&self.bytes[offset..][..4]) as u32));
        targets.filter(|target| !target.is_null())
    }

    /// Replaces each of those, `r`, by `visit(r)`.
    pub(in crate::areas) fn visit(&mut self, mut visit: impl FnMut(Ref) -> Ref) {
        for &offset in &self.references {
            let place = &mut self.bytes[offset..][..4];
            let target = Ref(bits::get(place) as u32);
            if !target.is_null() {
                bits::put(place, visit(target).0.into());
            }
        }
    }
}

impl Heap {
    /// A zeroed object with its header, unless it would take more than `room` bytes.
    pub(in crate::areas) fn lay_out(&self, request: Request, room: usize) -> Checked<Option<Outside>> {
        let (size, format, shape) = (self.check_class(request)?, self.config.format, request.shape);
        let Some(map) = self.shapes.get(shape).filter(|_| size <= room) else { return Ok(None) };
        let mut bytes = vec![0; size].into_boxed_slice();
        write_header(&mut bytes, format, request);
        let length = matches!(map.shape, Shape::Array(_)).then_some(request.length);
        Ok(Some(Outside { bytes, shape, length, references: map.reference_offsets(format, request.length).collect() }))
    }

    /// Which of its bytes a field or an element takes.
    pub(in crate::areas) fn place_outside(
        &self,
        (name, object): (Ref, &Outside),
        offset: usize,
        kind: Kind,
    ) -> Checked<Range<usize>> {
        let map = self.shapes.get(object.shape).ok_or_else(|| no_class(0, object.shape))?;
        let found = Object { address: 0, shape: object.shape, map };
        self.place_in(name, found, || object.length.unwrap_or(0), offset, kind)
    }

    /// Gives `copy`, which is of the same class and length, the fields or elements of `object`.
    pub(in crate::areas) fn adopt(&mut self, copy: Ref, object: &Outside) -> Checked<()> {
        let found = self.find(copy)?;
        let alike = found.shape == object.shape && object.length.is_none_or(|length| self.length(copy) == Ok(length));
        require!(Rule::HeapTypedAccess, alike, "{copy:?} is not like the object that moves into it");
        object.references().try_for_each(|target| self.check_storable(Kind::Reference, target.0.into()))?;
        let (address, header) = (found.address, self.config.format.header_size() as usize);
        self.space.bytes[address..][header..object.bytes.len()].copy_from_slice(&object.bytes[header..]);
        Ok(())
    }
}
