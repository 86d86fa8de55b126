//! Accounts for every byte of an object.

use super::{Catalog, ClassId, Subject};
use crate::Kind;
use crate::classfile::{Text, descriptor};
use crate::layout::{ClassLayout, Format, Header, Settings};

/// A field of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldPart<'a> {
    /// The binary name of the class that has it.
    pub class: &'a str,
    /// Its name.
    pub name: Text<'a>,
    /// What it holds.
    pub kind: Kind,
    /// Its descriptor. One that the VM adds has none.
    pub descriptor: Option<Text<'a>>,
}

impl FieldPart<'_> {
    /// The type as Java source spells it.
    pub fn type_name(&self) -> String {
        self.descriptor.map_or_else(|| self.kind.to_string(), descriptor::source_name)
    }
}

/// What some bytes of an object are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role<'a> {
    /// The mark word.
    Mark,
    /// The class pointer, unless it is in the mark word.
    Class,
    /// An array's length.
    Length,
    /// A field.
    Field(FieldPart<'a>),
    /// An array's elements, with their type and count.
    Elements(&'a str, u32),
    /// Nothing: what follows must be aligned.
    Gap,
    /// Nothing: `@Contended` keeps its neighbours apart.
    Contended,
    /// Nothing: the next object must be aligned.
    Padding,
}

/// A run of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part<'a> {
    /// From the start of the object.
    pub offset: u64,
    /// In bytes.
    pub size: u64,
    /// What they are for.
    pub role: Role<'a>,
}

/// An object from its first byte to its last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectLayout<'a> {
    /// A binary name, or an array such as `int[5]`.
    pub name: String,
    /// The format that it is laid out in.
    pub format: Format,
    /// In bytes, with header and padding.
    pub size: u64,
    /// End to end, by rising offset.
    pub parts: Vec<Part<'a>>,
}

impl ObjectLayout<'_> {
    /// The bytes of the header, of the data, and of neither.
    pub fn split(&self) -> [u64; 3] {
        let mut bytes = [0; 3];
        for part in &self.parts {
            bytes[match part.role {
                Role::Mark | Role::Class | Role::Length => 0,
                Role::Field(_) | Role::Elements(..) => 1,
                Role::Gap | Role::Contended | Role::Padding => 2,
            }] += part.size;
        }
        bytes
    }
}

/// Every class of a catalog, laid out under one choice of settings.
pub struct Layouts<'a> {
    catalog: &'a Catalog<'a>,
    settings: &'a Settings,
    classes: Vec<ClassLayout>,
}

impl<'a> Layouts<'a> {
    /// Lays them all out.
    pub fn new(catalog: &'a Catalog<'a>, settings: &'a Settings) -> Self {
        let mut classes: Vec<ClassLayout> = Vec::with_capacity(catalog.classes.len());
        for class in &catalog.classes {
            let fields = class.file.layout_fields(class.origin, settings.format.release);
            let superclass = class.superclass.map(|superclass| &classes[superclass.0]);
            classes.push(ClassLayout::new(settings.format, settings.contention, superclass, &fields));
        }
        Layouts { catalog, settings, classes }
    }

    /// The layout of one object.
    pub fn of(&self, subject: &'a Subject) -> ObjectLayout<'a> {
        let format = self.settings.format;
        let header = u64::from(format.header_size());
        let mut used = vec![Part { offset: 0, size: 8, role: Role::Mark }];
        if format.header != Header::Compact {
            used.push(Part { offset: 8, size: header - 8, role: Role::Class });
        }
        let (name, size, padded) = match *subject {
            Subject::Instance(class) => {
                self.push_fields(class, &mut used);
                let layout = &self.classes[class.0];
                (self.catalog.name(class).to_owned(), layout.size().into(), layout.is_padded())
            }
            Subject::Array { ref element, kind, length } => {
                let size = u64::from(length) * u64::from(format.size_of(kind));
                used.push(Part { offset: header, size: 4, role: Role::Length });
                used.push(Part { offset: format.array_base(kind).into(), size, role: Role::Elements(element, length) });
                (format!("{element}[{length}]"), format.array_size(kind, length) as u64, false)
            }
        };
        used.sort_by_key(|part| part.offset);

        let width = u64::from(self.settings.contention.padding);
        let mut parts = Vec::with_capacity(used.len() + 2);
        let mut end = 0;
        for part in used.into_iter().map(Some).chain([None]) {
            let unused = part.map_or(size, |part| part.offset).saturating_sub(end);
            let role = match part {
                _ if padded && width > 0 && unused >= width => Role::Contended,
                Some(_) => Role::Gap,
                None => Role::Padding,
            };
            parts.extend((unused > 0).then_some(Part { offset: end, size: unused, role }));
            parts.extend(part);
            end = part.map_or(size, |part| part.offset + part.size);
        }
        ObjectLayout { name, format, size, parts }
    }

    fn push_fields(&self, class: ClassId, parts: &mut Vec<Part<'a>>) {
        for id in std::iter::successors(Some(class), |class| self.catalog.classes[class.0].superclass) {
            let (class, layout) = (&self.catalog.classes[id.0], &self.classes[id.0]);
            let mut push = |offset: u32, name, kind, descriptor| {
                let role = Role::Field(FieldPart { class: &class.name, name, kind, descriptor });
                parts.push(Part { offset: offset.into(), size: self.settings.format.size_of(kind).into(), role });
            };
            let declared = class.file.fields().filter(|field| !field.flags().is_static());
            for (field, &offset) in declared.zip(layout.offsets()) {
                push(offset, field.name(), field.kind(), Some(field.descriptor()));
            }
            for field in layout.added() {
                push(field.offset, Text::new(field.name), field.kind, None);
            }
        }
    }
}
