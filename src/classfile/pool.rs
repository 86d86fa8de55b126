//! The constant pool (JVMS §4.4).

use super::reader::{array_at, u16_at};
use super::{ClassFile, Text};

/// The tags of JVMS table 4.4-B.
pub(crate) mod tag {
    pub const UTF8: u8 = 1;
    pub const INTEGER: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const LONG: u8 = 5;
    pub const DOUBLE: u8 = 6;
    pub const CLASS: u8 = 7;
    pub const STRING: u8 = 8;
    pub const FIELDREF: u8 = 9;
    pub const METHODREF: u8 = 10;
    pub const INTERFACE_METHODREF: u8 = 11;
    pub const NAME_AND_TYPE: u8 = 12;
    pub const METHOD_HANDLE: u8 = 15;
    pub const METHOD_TYPE: u8 = 16;
    pub const DYNAMIC: u8 = 17;
    pub const INVOKE_DYNAMIC: u8 = 18;
    pub const MODULE: u8 = 19;
    pub const PACKAGE: u8 = 20;
}

/// Where one constant is. Index 0 and the slot after a long or double have tag 0.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    /// The offset of what follows the tag; for a Utf8, of the text.
    pub at: u32,
    /// The first `u2` after the tag: the length of a Utf8, or an index.
    pub first: u16,
    pub tag: u8,
    /// What the parser has learnt about a Utf8.
    pub known: u8,
}

impl Entry {
    #[inline]
    pub fn text(self, bytes: &[u8]) -> &[u8] {
        let at = self.at as usize;
        bytes.get(at..at + usize::from(self.first)).unwrap_or_default()
    }

    /// The second `u2` after the tag.
    #[inline]
    pub fn second(self, bytes: &[u8]) -> u16 {
        u16_at(bytes, self.at as usize + 2)
    }

    /// The kind and reference of a MethodHandle.
    pub fn handle(self, bytes: &[u8]) -> (Option<HandleKind>, u16) {
        (HandleKind::from_number((self.first >> 8) as u8), u16_at(bytes, self.at as usize + 1))
    }
}

/// A constant, with its indices followed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Constant<'a> {
    Utf8(Text<'a>),
    Integer(i32),
    Float(f32),
    Long(i64),
    Double(f64),
    Class(Text<'a>),
    String(Text<'a>),
    Fieldref(MemberRef<'a>),
    Methodref(MemberRef<'a>),
    InterfaceMethodref(MemberRef<'a>),
    NameAndType {
        name: Text<'a>,
        descriptor: Text<'a>,
    },
    /// `reference` is the index of a field or method reference.
    MethodHandle {
        kind: HandleKind,
        reference: u16,
    },
    MethodType(Text<'a>),
    Dynamic(CallSite<'a>),
    InvokeDynamic(CallSite<'a>),
}

/// A symbolic reference to a field or method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberRef<'a> {
    /// The index of the `CONSTANT_Class`.
    pub class_index: u16,
    /// The name of that class.
    pub class: Text<'a>,
    /// The member's name.
    pub name: Text<'a>,
    /// The member's descriptor.
    pub descriptor: Text<'a>,
}

/// A dynamically computed call site or constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallSite<'a> {
    /// The argument for [`ClassFile::bootstrap_method`].
    pub bootstrap: u16,
    /// The name passed to the bootstrap method.
    pub name: Text<'a>,
    /// A method descriptor for a call site, a field descriptor for a constant.
    pub descriptor: Text<'a>,
}

/// What a method handle does (JVMS §5.4.3.5). `as u8` gives the reference kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum HandleKind {
    GetField = 1,
    GetStatic,
    PutField,
    PutStatic,
    InvokeVirtual,
    InvokeStatic,
    InvokeSpecial,
    NewInvokeSpecial,
    InvokeInterface,
}

impl HandleKind {
    /// The kind numbered 1 to 9.
    pub fn from_number(number: u8) -> Option<HandleKind> {
        use HandleKind::*;
        let fields = [GetField, GetStatic, PutField, PutStatic];
        let methods = [InvokeVirtual, InvokeStatic, InvokeSpecial, NewInvokeSpecial, InvokeInterface];
        fields.into_iter().chain(methods).find(|&kind| kind as u8 == number)
    }
}

impl ClassFile {
    /// One more than the highest index in the pool.
    #[inline]
    pub fn constant_count(&self) -> u16 {
        self.pool.len() as u16
    }

    /// The tag of the constant at `index`, or 0.
    #[inline]
    pub(crate) fn tag(&self, index: u16) -> u8 {
        self.pool.get(usize::from(index)).map_or(0, |entry| entry.tag)
    }

    /// The constant at `index`, if there is one.
    #[inline]
    pub fn constant(&self, index: u16) -> Option<Constant<'_>> {
        let entry = self.entry(index);
        let (bytes, at) = (&*self.bytes, entry.at as usize);
        Some(match entry.tag {
            tag::UTF8 => Constant::Utf8(self.text(index)),
            tag::INTEGER => Constant::Integer(i32::from_be_bytes(array_at(bytes, at))),
            tag::FLOAT => Constant::Float(f32::from_be_bytes(array_at(bytes, at))),
            tag::LONG => Constant::Long(i64::from_be_bytes(array_at(bytes, at))),
            tag::DOUBLE => Constant::Double(f64::from_be_bytes(array_at(bytes, at))),
            tag::CLASS => Constant::Class(self.text(entry.first)),
            tag::STRING => Constant::String(self.text(entry.first)),
            tag::FIELDREF => Constant::Fieldref(self.member_at(entry)),
            tag::METHODREF => Constant::Methodref(self.member_at(entry)),
            tag::INTERFACE_METHODREF => Constant::InterfaceMethodref(self.member_at(entry)),
            tag::NAME_AND_TYPE => {
                let (name, descriptor) = self.name_and_type(index);
                Constant::NameAndType { name, descriptor }
            }
            tag::METHOD_HANDLE => {
                let (kind, reference) = entry.handle(bytes);
                Constant::MethodHandle { kind: kind?, reference }
            }
            tag::METHOD_TYPE => Constant::MethodType(self.text(entry.first)),
            tag::DYNAMIC => Constant::Dynamic(self.call_site_at(entry)),
            tag::INVOKE_DYNAMIC => Constant::InvokeDynamic(self.call_site_at(entry)),
            _ => return None,
        })
    }

    /// The text at `index`, if that is a Utf8.
    #[inline]
    pub fn utf8(&self, index: u16) -> Option<Text<'_>> {
        let entry = self.entry(index);
        (entry.tag == tag::UTF8).then(|| Text::from_bytes(entry.text(&self.bytes)))
    }

    /// The name at `index`, if that is a Class.
    #[inline]
    pub fn class_name(&self, index: u16) -> Option<Text<'_>> {
        let entry = self.entry(index);
        (entry.tag == tag::CLASS).then(|| self.text(entry.first))
    }

    /// The reference at `index`, if that is a Fieldref, Methodref or InterfaceMethodref.
    #[inline]
    pub fn member_ref(&self, index: u16) -> Option<MemberRef<'_>> {
        let entry = self.entry(index);
        (tag::FIELDREF..=tag::INTERFACE_METHODREF).contains(&entry.tag).then(|| self.member_at(entry))
    }

    #[inline]
    pub(super) fn entry(&self, index: u16) -> Entry {
        self.pool.get(usize::from(index)).copied().unwrap_or_default()
    }

    /// The Utf8 at an index that the parser has checked.
    #[inline]
    pub(super) fn text(&self, index: u16) -> Text<'_> {
        Text::from_bytes(self.entry(index).text(&self.bytes))
    }

    /// The name of the Class at an index that the parser has checked.
    #[inline]
    pub(super) fn class_text(&self, index: u16) -> Text<'_> {
        self.text(self.entry(index).first)
    }

    #[inline]
    pub(super) fn name_and_type(&self, index: u16) -> (Text<'_>, Text<'_>) {
        let entry = self.entry(index);
        (self.text(entry.first), self.text(entry.second(&self.bytes)))
    }

    #[inline]
    fn member_at(&self, entry: Entry) -> MemberRef<'_> {
        let (name, descriptor) = self.name_and_type(entry.second(&self.bytes));
        MemberRef { class_index: entry.first, class: self.class_text(entry.first), name, descriptor }
    }

    fn call_site_at(&self, entry: Entry) -> CallSite<'_> {
        let (name, descriptor) = self.name_and_type(entry.second(&self.bytes));
        CallSite { bootstrap: entry.first, name, descriptor }
    }
}
