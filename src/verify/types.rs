//! Verification types (JVMS §4.10.1.2).

use std::borrow::Cow;

use foldhash::HashMap;

use crate::Kind;
use crate::classfile::{Text, descriptor};

/// The type of one slot. A long or double takes two, the second being its `High`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Top,
    Int,
    Float,
    Long,
    LongHigh,
    Double,
    DoubleHigh,
    Null,
    UninitializedThis,
    /// Made by the `new` at this pc.
    Uninitialized(u32),
    /// Pushed by a `jsr` to this pc.
    ReturnAddress(u32),
    Object(Reference),
}

/// A class or array type: the element's number in [`Names`] above, and the dimensions in the low byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Reference(u32);

const PRIMITIVES: u32 = 8;
const WELL_KNOWN: [&str; 4] =
    ["java/lang/Object", "java/lang/Throwable", "java/lang/Cloneable", "java/io/Serializable"];

impl Reference {
    pub const OBJECT: Reference = Reference(PRIMITIVES << 8);
    pub const THROWABLE: Reference = Reference((PRIMITIVES + 1) << 8);
    const CLONEABLE: Reference = Reference((PRIMITIVES + 2) << 8);
    const SERIALIZABLE: Reference = Reference((PRIMITIVES + 3) << 8);

    pub fn array_of(primitive: Kind) -> Reference {
        Reference((primitive as u32) << 8 | 1)
    }

    pub fn dimensions(self) -> u8 {
        self.0 as u8
    }

    pub fn is_array(self) -> bool {
        self.dimensions() > 0
    }

    pub fn with_dimensions(self, dimensions: u8) -> Reference {
        Reference(self.0 & !0xFF | u32::from(dimensions))
    }

    /// The number of the element type.
    pub fn element(self) -> usize {
        (self.0 >> 8) as usize
    }

    pub fn has_primitive_elements(self) -> bool {
        self.0 >> 8 < PRIMITIVES
    }

    /// The components of an array of references.
    pub fn component(self) -> Option<Reference> {
        (self.dimensions() > u8::from(self.has_primitive_elements())).then(|| Reference(self.0 - 1))
    }

    /// Whether it is one of the two interfaces that arrays implement.
    pub fn is_array_interface(self) -> bool {
        self == Reference::CLONEABLE || self == Reference::SERIALIZABLE
    }
}

impl Type {
    /// The type of a value of `kind`; `Object` for a reference.
    #[inline]
    pub fn of(kind: Kind) -> Type {
        match kind {
            Kind::Float => Type::Float,
            Kind::Long => Type::Long,
            Kind::Double => Type::Double,
            Kind::Reference => Type::Object(Reference::OBJECT),
            _ => Type::Int,
        }
    }

    /// The second slot of a long or double.
    #[inline]
    pub fn high(self) -> Option<Type> {
        match self {
            Type::Long => Some(Type::LongHigh),
            Type::Double => Some(Type::DoubleHigh),
            _ => None,
        }
    }

    #[inline]
    pub fn is_high(self) -> bool {
        matches!(self, Type::LongHigh | Type::DoubleHigh)
    }

    /// Whether it is a reference, initialized or not.
    #[inline]
    pub fn is_reference(self) -> bool {
        matches!(self, Type::Null | Type::Object(_) | Type::UninitializedThis | Type::Uninitialized(_))
    }

    /// The one or two slots of a value.
    #[inline]
    pub fn slots(self) -> impl Iterator<Item = Type> {
        std::iter::once(self).chain(self.high())
    }
}

/// Numbers the class names met in one class, so that types compare as integers.
pub(super) struct Names<'a> {
    texts: Vec<Cow<'a, [u8]>>,
    numbers: HashMap<Cow<'a, [u8]>, u32>,
}

impl<'a> Names<'a> {
    pub fn with_capacity(capacity: usize) -> Self {
        let mut names = Names { texts: Vec::with_capacity(capacity + 16), numbers: HashMap::default() };
        names.numbers.reserve(capacity + WELL_KNOWN.len());
        names.texts.extend(Kind::ALL[..PRIMITIVES as usize].iter().map(|kind| kind.name().as_bytes().into()));
        for name in WELL_KNOWN {
            names.class(Text::new(name));
        }
        names
    }

    /// A class or interface.
    pub fn class(&mut self, name: Text<'a>) -> Reference {
        self.number(name.as_bytes().into())
    }

    /// A class whose name is in another class file.
    pub fn copied_class(&mut self, name: Text<'_>) -> Reference {
        self.number(name.as_bytes().to_vec().into())
    }

    fn number(&mut self, name: Cow<'a, [u8]>) -> Reference {
        let number = self.numbers.entry(name).or_insert_with_key(|name| {
            self.texts.push(name.clone());
            self.texts.len() as u32 - 1
        });
        Reference(*number << 8)
    }

    /// What a `CONSTANT_Class` names.
    pub fn class_or_array(&mut self, name: Text<'a>) -> Reference {
        if name.starts_with("[") { self.reference(name) } else { self.class(name) }
    }

    /// The type of a field descriptor; `Top` for `V`.
    #[inline]
    pub fn field_type(&mut self, field: Text<'a>) -> Type {
        match descriptor::kind(field) {
            Some(Kind::Reference) => Type::Object(self.reference(field)),
            Some(primitive) => Type::of(primitive),
            None => Type::Top,
        }
    }

    fn reference(&mut self, field: Text<'a>) -> Reference {
        let dimensions = descriptor::dimensions(field);
        let element = Text::from_bytes(&field.as_bytes()[dimensions..]);
        let element = match descriptor::kind(element) {
            Some(Kind::Reference) | None => self.class(descriptor::class_name(element).unwrap_or_default()),
            Some(primitive) => Reference::array_of(primitive),
        };
        element.with_dimensions(dimensions as u8)
    }

    /// The name of the element type.
    pub fn text(&self, reference: Reference) -> Text<'_> {
        Text::from_bytes(&self.texts[reference.element()])
    }

    /// A type as HotSpot prints it.
    pub fn show(&self, value: Type) -> String {
        let word = match value {
            Type::Top => "top",
            Type::Int => "integer",
            Type::Float => "float",
            Type::Long => "long",
            Type::LongHigh => "long_2nd",
            Type::Double => "double",
            Type::DoubleHigh => "double_2nd",
            Type::Null => "null",
            Type::UninitializedThis => "uninitializedThis",
            Type::Uninitialized(pc) => return format!("uninitialized {pc}"),
            Type::ReturnAddress(pc) => return format!("returnAddress of {pc}"),
            Type::Object(class) if !class.is_array() => return format!("'{}'", self.text(class)),
            Type::Object(array) => {
                let brackets = "[".repeat(array.dimensions().into());
                return match array.has_primitive_elements() {
                    true => format!("'{brackets}{}'", char::from(Kind::ALL[array.element()].descriptor())),
                    false => format!("'{brackets}L{};'", self.text(array)),
                };
            }
        };
        word.into()
    }
}
