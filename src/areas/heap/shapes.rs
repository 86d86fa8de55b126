//! The shapes that the heap was told of, each with a map of what lies at which offset.

use std::collections::VecDeque;

use crate::layout::Format;
use crate::memory::{Field, Referent, Shape, ShapeId, Strength};
use crate::rule::require;
use crate::{Checked, Kind, Rule};

#[derive(Clone, Debug, Default)]
pub(super) struct Shapes {
    /// Indexed by id, less one.
    maps: Vec<Option<TypeMap>>,
    released: VecDeque<ShapeId>,
}

#[derive(Clone, Debug)]
pub(super) struct TypeMap {
    pub(super) shape: Shape,
    /// Whether the shape keeps the rules of layout. If not, the tables below are empty.
    pub(super) soundness: Checked<()>,
    /// For each offset in an instance, the field that starts there.
    pub(super) fields: Box<[Option<Kind>]>,
    /// The offsets of its reference fields.
    pub(super) references: Box<[u32]>,
}

impl Shapes {
    pub(super) fn define(&mut self, shape: Shape, format: Format) -> Option<ShapeId> {
        let id = self.released.pop_front().unwrap_or(ShapeId(self.maps.len() as u32 + 1));
        if id.0 >= ShapeId::LIMIT {
            return None;
        }
        self.maps.resize(self.maps.len().max(id.0 as usize), None);
        self.maps[id.0 as usize - 1] = Some(TypeMap::new(shape, format));
        Some(id)
    }

    pub(super) fn release(&mut self, id: ShapeId) {
        if self.get(id).is_some() {
            self.maps[id.0 as usize - 1] = None;
            self.released.push_back(id);
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, id: ShapeId) -> Option<&TypeMap> {
        self.maps.get((id.0 as usize).wrapping_sub(1))?.as_ref()
    }

    /// Every id is below this.
    pub(super) fn id_bound(&self) -> usize {
        self.maps.len() + 1
    }
}

impl TypeMap {
    fn new(shape: Shape, format: Format) -> Self {
        let (soundness, fields) = match &shape {
            Shape::Instance { size, fields, referent } => (check_layout(*size, fields, *referent, format), &fields[..]),
            Shape::Array(_) => (Ok(()), &[][..]),
        };
        let fields = if soundness.is_ok() { fields } else { &[] };
        let mut kinds = vec![None; fields.last().map_or(0, |last| last.offset as usize + 1)];
        fields.iter().for_each(|field| kinds[field.offset as usize] = Some(field.kind));
        let references = fields.iter().filter(|field| field.kind == Kind::Reference).map(|f| f.offset).collect();
        TypeMap { shape, soundness, fields: kinds.into(), references }
    }

    /// The offsets of the reference fields or elements of an object of this shape.
    pub(super) fn reference_offsets(&self, format: Format, length: u32) -> impl Iterator<Item = usize> {
        let length = if let Shape::Array(Kind::Reference) = self.shape { length } else { 0 };
        let elements = (0..length).map(move |index| format.element_offset(Kind::Reference, index));
        self.references.iter().map(|&offset| offset as usize).chain(elements)
    }

    /// The size of an object of this shape, with its padding.
    #[inline]
    pub(super) fn size(&self, format: Format, length: u32) -> usize {
        match self.shape {
            Shape::Instance { size, .. } => size as usize,
            Shape::Array(element) => format.array_size(element, length),
        }
    }
}

fn check_layout(size: u32, fields: &[Field], referent: Option<Referent>, format: Format) -> Checked<()> {
    let mut end = format.header_size();
    for &Field { offset, kind } in fields {
        let width = format.size_of(kind);
        require!(Rule::LayoutFields, offset >= end, "the {kind} at {offset} overlaps what ends at {end}");
        require!(Rule::LayoutFields, offset.is_multiple_of(width), "the {kind} at {offset} is misaligned");
        end = offset.saturating_add(width);
    }
    let padded = size >= end && size.is_multiple_of(format.alignment);
    require!(Rule::LayoutPadding, padded, "an instance whose fields end at {end} has the size {size}");

    let is_reference = |offset| fields.contains(&Field { offset, kind: Kind::Reference });
    if let Some(Referent { offset, strength }) = referent {
        require!(Rule::ReferenceReferent, is_reference(offset), "the referent at {offset} is no reference field");
        if let Strength::Final { next } = strength {
            require!(Rule::ReferenceReferent, is_reference(next) && next != offset, "next, at {next}, is no other one");
        }
    }
    Ok(())
}
