//! A class's fields, and where they go.

use super::place::{self, Space};
use super::{Format, added};
use crate::Kind;

/// How `@Contended` is treated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Contention {
    /// Whether it counts at all: `-XX:+EnableContended`.
    pub enabled: bool,
    /// Whether it counts only in the JDK's own classes: `-XX:+RestrictContended`.
    pub restricted: bool,
    /// The bytes on each side of what it marks: `-XX:ContendedPaddingWidth`.
    pub padding: u32,
}

impl Default for Contention {
    fn default() -> Self {
        Contention { enabled: true, restricted: true, padding: 128 }
    }
}

/// Which loader defines a class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// The bootstrap loader.
    Boot,
    /// The platform loader.
    Platform,
    /// Any other.
    #[default]
    Application,
}

/// The fields that share one stretch of `@Contended` padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// The annotation names no group, so the field is alone.
    Alone,
    /// The constant-pool index of the group's name.
    Named(u16),
}

/// An instance field as its class declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeclaredField {
    /// What it holds.
    pub kind: Kind,
    /// Its `@Contended` annotation, whether or not that is in effect.
    pub contended: Option<Group>,
}

impl From<Kind> for DeclaredField {
    fn from(kind: Kind) -> Self {
        DeclaredField { kind, contended: None }
    }
}

/// All that the rules ask of one class.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ClassFields<'a> {
    /// The internal name, such as `java/lang/Thread`. Only those of boot classes matter.
    pub name: &'a [u8],
    /// Who defines it.
    pub origin: Origin,
    /// Its own instance fields, in class-file order.
    pub fields: Vec<DeclaredField>,
    /// Whether the class itself is `@Contended`.
    pub contended: bool,
    /// Whether any static field is.
    pub contended_static: bool,
    /// Whether it gets no time fields even as a Flight Recorder event: it is abstract, or declares one itself.
    pub untimed: bool,
}

/// A field that the VM adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddedField {
    /// What HotSpot calls it.
    pub name: &'static str,
    /// What it holds.
    pub kind: Kind,
    /// From the start of the object.
    pub offset: u32,
}

/// Where a class's own fields are, and what its subclasses need to know of it.
///
/// ```
/// use jvmem::Kind;
/// use jvmem::layout::{ClassFields, ClassLayout, Contention, Format};
///
/// let class = ClassFields { fields: vec![Kind::Long.into(), Kind::Byte.into()], ..ClassFields::default() };
/// let layout = ClassLayout::new(Format::default(), Contention::default(), None, &class);
/// assert_eq!((layout.offsets(), layout.size()), (&[16, 12][..], 24));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassLayout {
    offsets: Vec<u32>,
    added: Vec<AddedField>,
    size: u32,
    space: Space,
    event: bool,
}

impl ClassLayout {
    /// Lays out a class. Its superclass must have been laid out with the same format; `None` stands for no fields.
    ///
    /// Offsets and sizes stop growing at [`ClassLayout::TOO_LARGE`].
    pub fn new(
        format: Format,
        contention: Contention,
        superclass: Option<&ClassLayout>,
        class: &ClassFields,
    ) -> ClassLayout {
        let boot = class.origin == Origin::Boot;
        let below_event = superclass.is_some_and(|superclass| superclass.event);
        let added = match (below_event && !class.untimed, boot) {
            (true, _) => added::EVENT,
            (false, true) => added::to_boot_class(class.name, format.release),
            (false, false) => &[],
        };

        let honoured = contention.enabled && !(contention.restricted && class.origin == Origin::Application);
        let declared = class.fields.iter().map(|field| (field.kind, field.contended.filter(|_| honoured)));
        let input = place::Input {
            format,
            padding: contention.padding,
            boot_name: if boot { class.name } else { b"" },
            fields: declared.chain(added.iter().map(|&(_, kind)| (kind, None))).collect(),
            contended: honoured && class.contended,
            contended_static: honoured && class.contended_static,
        };
        let inherited = superclass.map_or_else(|| Space::after_header(format), |superclass| superclass.space.clone());
        let (mut offsets, space) = place::place(&input, inherited);

        let added = added.iter().zip(offsets.drain(class.fields.len()..));
        ClassLayout {
            added: added.map(|(&(name, kind), offset)| AddedField { name, kind, offset }).collect(),
            offsets,
            size: format.align(space.end() as usize) as u32,
            space,
            event: below_event || boot && class.name == added::event_root(format.release),
        }
    }

    /// A class of this size cannot be instantiated, and its offsets mean nothing.
    pub const TOO_LARGE: u32 = 1 << 31;

    /// The offset of each of [`ClassFields::fields`], in the same order.
    pub fn offsets(&self) -> &[u32] {
        &self.offsets
    }

    /// The fields that the VM adds to this class itself, in the order that it declares them.
    pub fn added(&self) -> &[AddedField] {
        &self.added
    }

    /// The size of an instance, with header and padding.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// Whether `@Contended` is in effect anywhere in the class or its superclasses.
    pub fn is_padded(&self) -> bool {
        self.space.is_padded()
    }
}
