//! Shapes, digested for allocation and tracing.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::{SLOT, WORD};
use crate::Kind;
use crate::layout::Format;
use crate::memory::{Referent, Shape, ShapeId};

/// A shape in one word, readable without a lock; 0 for an id that is not in use.
///
/// The low half is an instance's size or an array's base, in bytes. The high half has a bit for each of the first 32
/// slots that is a reference. The mark word's two slots never are, so their bits say what kind of shape it is.
#[derive(Clone, Copy)]
pub struct Descriptor(u64);

/// Where the references of an object are.
pub enum References {
    /// In the slots whose bits are set.
    Masked(u32),
    /// Where the shape's [`Entry`] says.
    Listed,
    /// In the elements, which start at this slot of the array.
    Elements(usize),
}

impl Descriptor {
    const LISTED: u32 = 0b01;
    const PRIMITIVE_ARRAY: u32 = 0b10;
    const REFERENCE_ARRAY: u32 = 0b11;

    /// The descriptor of a shape.
    #[inline(always)]
    pub fn of(table: &[AtomicU64], shape: ShapeId) -> Descriptor {
        Descriptor(table[shape.0 as usize].load(Acquire))
    }

    fn new(entry: &Entry, format: Format) -> Descriptor {
        let (bytes, high) = match entry.shape {
            Shape::Array(kind) => {
                let tag = if kind == Kind::Reference { Self::REFERENCE_ARRAY } else { Self::PRIMITIVE_ARRAY };
                (format.array_base(kind), tag | format.size_of(kind).ilog2() << 2)
            }
            Shape::Instance { size, referent: None, .. } if entry.strong.iter().all(|&slot| slot < 32) => {
                (size, entry.strong.iter().fold(0, |mask, slot| mask | 1 << slot))
            }
            Shape::Instance { size, .. } => (size, Self::LISTED),
        };
        Descriptor(u64::from(high) << 32 | u64::from(bytes))
    }

    /// Whether the id is in use.
    #[inline(always)]
    pub fn is_defined(self) -> bool {
        self.0 != 0
    }

    /// Whether its objects have a length.
    #[inline(always)]
    pub fn is_array(self) -> bool {
        self.high() & Self::PRIMITIVE_ARRAY != 0
    }

    /// The words of an object. `length` is asked only of an array.
    #[inline(always)]
    pub fn words(self, length: impl FnOnce() -> u32) -> usize {
        let elements = if self.is_array() { (length() as usize) << (self.high() >> 2) } else { 0 };
        (self.0 as u32 as usize + elements + (WORD - 1)) >> WORD.ilog2()
    }

    /// Where its objects keep references.
    #[inline(always)]
    pub fn references(self) -> References {
        match self.high() & 0b11 {
            0 => References::Masked(self.high()),
            Self::LISTED => References::Listed,
            Self::PRIMITIVE_ARRAY => References::Masked(0),
            _ => References::Elements(self.0 as u32 as usize / SLOT),
        }
    }

    #[inline(always)]
    fn high(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// All that is known of a shape.
pub struct Entry {
    /// As the runtime gave it.
    pub shape: Shape,
    /// The slots of an instance that hold references, without the referent.
    pub strong: Box<[u32]>,
    /// The field that does not keep its target alive.
    pub referent: Option<Referent>,
}

/// The shapes of a heap, by id.
#[derive(Default)]
pub struct Shapes {
    entries: Vec<Option<Entry>>,
    free: Vec<ShapeId>,
}

impl Shapes {
    /// Gives `shape` an id, and publishes its descriptor in `table`.
    pub fn define(&mut self, shape: Shape, format: Format, table: &[AtomicU64]) -> Option<ShapeId> {
        let fresh = self.limit() as u32;
        let id = self.free.pop().or((fresh < ShapeId::LIMIT).then_some(ShapeId(fresh)))?;
        let (fields, referent) = match &shape {
            Shape::Instance { fields, referent, .. } => (fields.as_slice(), *referent),
            Shape::Array(_) => (&[][..], None),
        };
        let offsets = fields.iter().filter(|field| field.kind == Kind::Reference).map(|field| field.offset);
        let strong = offsets.filter(|&offset| referent.is_none_or(|referent| referent.offset != offset));
        let entry = Entry { strong: strong.map(|offset| offset / SLOT as u32).collect(), referent, shape };
        table[id.0 as usize].store(Descriptor::new(&entry, format).0, Release);
        self.entries.resize_with(self.entries.len().max(id.0 as usize + 1), || None);
        self.entries[id.0 as usize] = Some(entry);
        Some(id)
    }

    /// Frees an id, if it is in use.
    pub fn release(&mut self, id: ShapeId, table: &[AtomicU64]) {
        if self.entries.get_mut(id.0 as usize).and_then(Option::take).is_some() {
            table[id.0 as usize].store(0, Release);
            self.free.push(id);
        }
    }

    /// The shape with this id.
    pub fn get(&self, id: ShapeId) -> Option<&Entry> {
        self.entries.get(id.0 as usize)?.as_ref()
    }

    /// Every id in use is below this.
    pub fn limit(&self) -> usize {
        self.entries.len().max(1)
    }
}
