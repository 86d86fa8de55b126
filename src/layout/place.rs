//! The two algorithms that place fields: HotSpot replaced the first with the second in JDK 15.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{ClassLayout, Format, Group, Release};
use crate::Kind;

/// On 8 and 11 the VM has the offsets of these classes built in, and keeps their references first.
const REFERENCES_FIRST: [&[u8]; 6] = [
    b"java/lang/Class",
    b"java/lang/ClassLoader",
    b"java/lang/String",
    b"java/lang/Throwable",
    b"java/lang/StackTraceElement",
    b"java/lang/AssertionStatusDirectives",
];

/// A class, with the VM's fields appended and only those annotations that are in effect.
pub(super) struct Input<'a> {
    pub format: Format,
    pub padding: u32,
    /// Empty unless it is a boot class.
    pub boot_name: &'a [u8],
    pub fields: SmallVec<[(Kind, Option<Group>); 16]>,
    pub contended: bool,
    pub contended_static: bool,
}

/// The bytes of an object that are taken so far.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Space {
    /// After the last field or `@Contended` padding.
    end: u32,
    /// The field with the highest offset: where it ends and what it holds.
    last: Option<(u32, Kind)>,
    /// The gaps that a field may still fill, by rising offset.
    holes: SmallVec<[Range<u32>; 3]>,
    padded: bool,
}

impl Space {
    pub fn after_header(format: Format) -> Space {
        Space { end: format.header_size(), last: None, holes: SmallVec::new(), padded: false }
    }

    pub fn end(&self) -> u32 {
        self.end
    }

    pub fn is_padded(&self) -> bool {
        self.padded
    }
}

/// Returns the offset of each field, and the space that a subclass inherits.
pub(super) fn place(input: &Input, inherited: Space) -> (Vec<u32>, Space) {
    let mut placer = Placer { input, offsets: vec![0; input.fields.len()], space: inherited };
    let mut plain: Order = (0..input.fields.len()).filter(|&field| input.fields[field].1.is_none()).collect();
    let has_groups = plain.len() < input.fields.len();
    placer.sort(&mut plain);
    let groups = if has_groups { groups(input) } else { Vec::new() };
    if input.format.release < Release::Jdk17 {
        placer.by_appending(plain, groups);
    } else {
        placer.by_filling_holes(plain, groups);
    }
    placer.space.padded |= input.contended || input.contended_static || has_groups;
    (placer.offsets, placer.space)
}

/// Indices into [`Input::fields`].
type Order = SmallVec<[usize; 16]>;

/// The contended fields by group, both in order of first declaration.
fn groups(input: &Input) -> Vec<(Group, Order)> {
    let mut groups: Vec<(Group, Order)> = Vec::new();
    let mut named = HashMap::default();
    for (field, &(_, group)) in input.fields.iter().enumerate() {
        let Some(group) = group else { continue };
        let index = match group {
            Group::Alone => groups.len(),
            Group::Named(name) => *named.entry(name).or_insert(groups.len()),
        };
        if index == groups.len() {
            groups.push((group, Order::new()));
        }
        groups[index].1.push(field);
    }
    groups
}

struct Placer<'a> {
    input: &'a Input<'a>,
    offsets: Vec<u32>,
    space: Space,
}

impl Placer<'_> {
    /// JDK 8 and 11: only the gap before the first 8-byte primitive is ever filled.
    fn by_appending(&mut self, mut plain: Order, mut groups: Vec<(Group, Order)>) {
        let input = self.input;
        self.space.end = self.space.end.next_multiple_of(input.format.size_of(Kind::Reference));
        if input.contended {
            self.pad();
        }
        if REFERENCES_FIRST.contains(&input.boot_name) {
            self.put_references_first(&mut plain);
        } else if plain.first().is_some_and(|&first| !self.is_reference(first) && self.size(first) == 8) {
            self.fill_gap_before_longs(&mut plain);
        }
        plain.iter().for_each(|&field| self.append(field));

        if !groups.is_empty() {
            self.pad();
        }
        groups.sort_by_key(|&(group, _)| match group {
            Group::Alone => None,
            Group::Named(name) => Some(name),
        });
        for (_, fields) in groups {
            fields.iter().for_each(|&field| self.append(field));
            self.pad();
        }
        if input.contended {
            self.pad();
        }
        self.space.holes.clear();
    }

    /// Takes the first fields that fit. In sorted order a reference comes last, so it gets only an empty gap.
    fn fill_gap_before_longs(&mut self, plain: &mut Order) {
        let gap_end = self.space.end.next_multiple_of(8);
        plain.retain(|&mut field| {
            let fits = self.space.end + self.size(field) <= gap_end;
            if fits {
                self.append(field);
            }
            !fits
        });
    }

    /// JDK 15 and later: any gap is filled, whichever class left it.
    fn by_filling_holes(&mut self, mut plain: Order, groups: Vec<(Group, Order)>) {
        let input = self.input;
        let last_inherited = self.space.last;
        self.space.end = last_inherited.map_or(input.format.header_size(), |(end, _)| end);
        if self.space.padded {
            self.pad();
        }
        if input.contended {
            self.pad();
        }
        // Keeps the references of a class and its superclass in one run, which collectors scan faster.
        if input.format.release >= Release::Jdk25 && matches!(last_inherited, Some((_, Kind::Reference))) {
            self.put_references_first(&mut plain);
        }
        let append_only = input.contended || self.space.padded && last_inherited.is_some();
        for field in plain {
            if append_only || !self.fill_hole(field) {
                self.append(field);
            }
        }

        let ends_padded = input.contended || !groups.is_empty();
        for (_, mut fields) in groups {
            self.pad();
            self.sort(&mut fields);
            fields.iter().for_each(|&field| self.append(field));
        }
        if ends_padded {
            self.pad();
        }
    }

    fn fill_hole(&mut self, field: usize) -> bool {
        let size = self.size(field);
        let holes = &mut self.space.holes;
        let Some(index) = holes.iter().position(|hole| hole.start.next_multiple_of(size) + size <= hole.end) else {
            return false;
        };
        let hole = holes.remove(index);
        let offset = hole.start.next_multiple_of(size);
        for rest in [offset + size..hole.end, hole.start..offset] {
            if !rest.is_empty() {
                holes.insert(index, rest);
            }
        }
        self.offsets[field] = offset;
        true
    }

    fn append(&mut self, field: usize) {
        let size = self.size(field);
        let offset = self.space.end.next_multiple_of(size);
        if offset > self.space.end {
            self.space.holes.push(self.space.end..offset);
        }
        self.offsets[field] = offset;
        self.space.end = (offset + size).min(ClassLayout::TOO_LARGE);
        self.space.last = Some((self.space.end, self.input.fields[field].0));
    }

    /// Nothing is ever placed below padding.
    fn pad(&mut self) {
        self.space.end = self.space.end.saturating_add(self.input.padding).min(ClassLayout::TOO_LARGE);
        self.space.holes.clear();
    }

    /// Primitives by falling size, then references; equals keep their order.
    fn sort(&self, fields: &mut Order) {
        fields.sort_by_key(|&field| (self.is_reference(field), Reverse(self.size(field))));
    }

    fn put_references_first(&self, sorted: &mut Order) {
        let primitives = sorted.partition_point(|&field| !self.is_reference(field));
        sorted.rotate_left(primitives);
    }

    fn size(&self, field: usize) -> u32 {
        self.input.format.size_of(self.input.fields[field].0)
    }

    fn is_reference(&self, field: usize) -> bool {
        self.input.fields[field].0 == Kind::Reference
    }
}
