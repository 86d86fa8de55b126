//! A parsed class and its attributes (JVMS §4.1, §4.7).

use std::fmt;

use bytes::Bytes;

use super::member::Member;
use super::pool::Entry;
use super::reader::{Reader, indices, rows, u16_at};
use super::{Field, Flags, Method, Text, annotations};

/// The version of a class file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// 44 plus the Java release.
    pub major: u16,
    /// 65535 marks preview features.
    pub minor: u16,
}

/// A class file that has passed format checking (JVMS §4.8).
#[derive(Clone, Default)]
pub struct ClassFile {
    pub(super) bytes: Bytes,
    pub(super) version: Version,
    /// The Java release whose rules it was parsed by, and is to be verified by.
    pub(crate) release: u16,
    /// Whether it was derived as a hidden class, which only its `this_class` constant stands for.
    pub(crate) hidden: bool,
    pub(super) pool: Vec<Entry>,
    pub(super) flags: Flags,
    pub(super) this_class: u16,
    pub(super) super_class: u16,
    /// The offsets of the counts of interfaces and of attributes.
    pub(super) interfaces: u32,
    pub(super) attributes: u32,
    pub(super) fields: Vec<Member>,
    pub(super) methods: Vec<Member>,
    /// The offset of each bootstrap method.
    pub(super) bootstrap_methods: Vec<u32>,
    /// The offsets of these attributes' bodies, or 0.
    pub(super) inner_classes: u32,
    pub(super) permitted_subclasses: u32,
}

/// An entry of `InnerClasses` (JVMS §4.7.6).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InnerClass<'a> {
    /// The nested class.
    pub inner: Text<'a>,
    /// Its index in the pool.
    pub inner_index: u16,
    /// The class that it is a member of.
    pub outer: Option<Text<'a>>,
    /// That class's index in the pool, or 0.
    pub outer_index: u16,
    /// Its name in the source, unless it is anonymous.
    pub simple_name: Option<Text<'a>>,
    /// Its modifiers in the source.
    pub flags: Flags,
}

/// Where a local or anonymous class is declared (JVMS §4.7.7).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EnclosingMethod<'a> {
    /// The enclosing class.
    pub class: Text<'a>,
    /// Its index in the pool.
    pub class_index: u16,
    /// The name and descriptor of the method, unless it is an initializer.
    pub method: Option<(Text<'a>, Text<'a>)>,
}

/// A component of a record (JVMS §4.7.30).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct RecordComponent<'a> {
    pub name: Text<'a>,
    pub descriptor: Text<'a>,
    pub signature: Option<Text<'a>>,
    pub annotations: Option<&'a [u8]>,
    pub type_annotations: Option<&'a [u8]>,
}

/// An entry of `BootstrapMethods` (JVMS §4.7.23).
#[derive(Clone, Copy, Debug)]
pub struct BootstrapMethod<'a> {
    /// The index of a MethodHandle.
    pub handle: u16,
    arguments: &'a [u8],
}

impl<'a> BootstrapMethod<'a> {
    /// The indices of the static arguments, all loadable constants.
    pub fn arguments(self) -> impl ExactSizeIterator<Item = u16> + Clone + 'a {
        indices(self.arguments)
    }
}

/// A table of attributes.
#[derive(Clone, Copy)]
pub(super) struct Attributes<'a> {
    pub file: &'a ClassFile,
    /// From the count on.
    pub bytes: &'a [u8],
}

impl<'a> Attributes<'a> {
    /// The name and body of each.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (Text<'a>, &'a [u8])> + Clone {
        let mut reader = Reader(self.bytes);
        (0..reader.u16().unwrap_or(0))
            .map_while(move |_| reader.attribute())
            .map(|(name, body)| (self.file.text(name), body))
    }

    /// The bodies of those called `name`. In a class older than `since` the name means nothing.
    #[inline]
    pub fn all(self, name: &'static str, since: u16) -> impl Iterator<Item = &'a [u8]> + Clone {
        let known = self.file.version.major >= since;
        self.iter().filter(move |(found, _)| known && found.as_bytes() == name.as_bytes()).map(|(_, body)| body)
    }

    #[inline]
    pub fn get(self, name: &'static str, since: u16) -> Option<&'a [u8]> {
        self.all(name, since).next()
    }

    pub fn signature(self) -> Option<Text<'a>> {
        self.file.utf8(u16_at(self.get("Signature", 49)?, 0))
    }

    pub fn annotations(self) -> Option<&'a [u8]> {
        self.get("RuntimeVisibleAnnotations", 49)
    }

    pub fn type_annotations(self) -> Option<&'a [u8]> {
        self.get("RuntimeVisibleTypeAnnotations", 49)
    }
}

impl ClassFile {
    /// The bytes that were parsed.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The version of the format.
    #[inline]
    pub fn version(&self) -> Version {
        self.version
    }

    /// The access flags.
    #[inline]
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The internal name, such as `java/lang/String`.
    #[inline]
    pub fn name(&self) -> Text<'_> {
        self.class_text(self.this_class)
    }

    /// The index of `this_class` in the pool.
    pub fn this_class_index(&self) -> u16 {
        self.this_class
    }

    /// The name of the superclass. Only `java/lang/Object` has none.
    #[inline]
    pub fn super_name(&self) -> Option<Text<'_>> {
        self.class_name(self.super_class)
    }

    /// The names of the direct superinterfaces.
    pub fn interfaces(&self) -> impl ExactSizeIterator<Item = Text<'_>> + Clone {
        self.class_list(self.tail(self.interfaces))
    }

    /// The fields, in file order.
    #[inline]
    pub fn fields(&self) -> impl ExactSizeIterator<Item = Field<'_>> + DoubleEndedIterator + Clone {
        (0..self.fields.len()).map(|index| self.field(index))
    }

    /// The methods, in file order.
    #[inline]
    pub fn methods(&self) -> impl ExactSizeIterator<Item = Method<'_>> + DoubleEndedIterator + Clone {
        (0..self.methods.len()).map(|index| self.method(index))
    }

    /// The field at a position in [`fields`](Self::fields). Panics if there is none.
    #[inline]
    pub fn field(&self, index: usize) -> Field<'_> {
        Field { file: self, member: &self.fields[index] }
    }

    /// The method at a position in [`methods`](Self::methods). Panics if there is none.
    #[inline]
    pub fn method(&self, index: usize) -> Method<'_> {
        Method { file: self, member: &self.methods[index] }
    }

    /// The field that this class itself declares with that name and descriptor.
    pub fn find_field(&self, name: Text<'_>, descriptor: Text<'_>) -> Option<Field<'_>> {
        self.fields().find(|field| field.name() == name && field.descriptor() == descriptor)
    }

    /// The method that this class itself declares with that name and descriptor.
    pub fn find_method(&self, name: Text<'_>, descriptor: Text<'_>) -> Option<Method<'_>> {
        self.methods().find(|method| method.name() == name && method.descriptor() == descriptor)
    }

    /// The name and body of every attribute of the class.
    pub fn attributes(&self) -> impl Iterator<Item = (Text<'_>, &[u8])> {
        self.own_attributes().iter()
    }

    /// The name of the source file.
    pub fn source_file(&self) -> Option<Text<'_>> {
        self.utf8(u16_at(self.own_attributes().get("SourceFile", 45)?, 0))
    }

    /// The generic signature.
    pub fn signature(&self) -> Option<Text<'_>> {
        self.own_attributes().signature()
    }

    /// The body of `RuntimeVisibleAnnotations`, unchecked.
    pub fn annotations(&self) -> Option<&[u8]> {
        self.own_attributes().annotations()
    }

    /// The body of `RuntimeVisibleTypeAnnotations`, unchecked.
    pub fn type_annotations(&self) -> Option<&[u8]> {
        self.own_attributes().type_annotations()
    }

    /// Whether the class is annotated `@Contended`.
    pub fn is_contended(&self) -> bool {
        annotations::contended_group(self, self.annotations()).is_some()
    }

    /// The entries of `InnerClasses`; none if they form a cycle.
    pub fn inner_classes(&self) -> impl ExactSizeIterator<Item = InnerClass<'_>> + Clone {
        rows::<8>(self.tail(self.inner_classes)).iter().map(|row| InnerClass {
            inner: self.class_text(u16_at(row, 0)),
            inner_index: u16_at(row, 0),
            outer: self.class_name(u16_at(row, 2)),
            outer_index: u16_at(row, 2),
            simple_name: self.utf8(u16_at(row, 4)),
            flags: Flags(u16_at(row, 6) & Flags::OF_INNER_CLASS).with_implied(self.version.major),
        })
    }

    /// Where the class is declared, if it is local or anonymous.
    pub fn enclosing_method(&self) -> Option<EnclosingMethod<'_>> {
        let body = self.own_attributes().get("EnclosingMethod", 49)?;
        let (class_index, method) = (u16_at(body, 0), u16_at(body, 2));
        let method = (method != 0).then(|| self.name_and_type(method));
        Some(EnclosingMethod { class: self.class_text(class_index), class_index, method })
    }

    /// The host of the nest that the class claims to be in.
    pub fn nest_host(&self) -> Option<Text<'_>> {
        self.class_name(u16_at(self.own_attributes().get("NestHost", 55)?, 0))
    }

    /// The classes that may claim this one as their host.
    pub fn nest_members(&self) -> impl ExactSizeIterator<Item = Text<'_>> + Clone {
        self.class_list(self.own_attributes().get("NestMembers", 55).unwrap_or_default())
    }

    /// The classes that may extend this one, if it is sealed.
    pub fn permitted_subclasses(&self) -> Option<impl ExactSizeIterator<Item = Text<'_>> + Clone> {
        (self.permitted_subclasses != 0).then(|| self.class_list(self.tail(self.permitted_subclasses)))
    }

    /// The components, if the class has a `Record` attribute.
    pub fn record_components(&self) -> Option<Vec<RecordComponent<'_>>> {
        let mut reader = Reader(self.own_attributes().get("Record", 60)?);
        let components = (0..reader.u16()?).map(|_| {
            let (name, descriptor) = (self.text(reader.u16()?), self.text(reader.u16()?));
            let table = Attributes { file: self, bytes: reader.0 };
            for _ in 0..reader.u16()? {
                reader.attribute()?;
            }
            let (annotations, type_annotations) = (table.annotations(), table.type_annotations());
            Some(RecordComponent { name, descriptor, signature: table.signature(), annotations, type_annotations })
        });
        components.collect()
    }

    /// The bootstrap method that a [`CallSite`](super::CallSite) names.
    pub fn bootstrap_method(&self, index: u16) -> Option<BootstrapMethod<'_>> {
        let at = *self.bootstrap_methods.get(usize::from(index))?;
        Some(BootstrapMethod { handle: u16_at(self.tail(at), 0), arguments: self.tail(at + 2) })
    }

    /// The bytes from `at` on; none if `at` is 0, which marks something absent.
    #[inline]
    pub(super) fn tail(&self, at: u32) -> &[u8] {
        if at == 0 { &[] } else { self.bytes.get(at as usize..).unwrap_or_default() }
    }

    #[inline]
    pub(super) fn attributes_at(&self, at: u32) -> Attributes<'_> {
        Attributes { file: self, bytes: self.tail(at) }
    }

    pub(super) fn class_list<'a>(&'a self, table: &'a [u8]) -> impl ExactSizeIterator<Item = Text<'a>> + Clone {
        indices(table).map(|index| self.class_text(index))
    }

    fn own_attributes(&self) -> Attributes<'_> {
        self.attributes_at(self.attributes)
    }
}

impl fmt::Debug for ClassFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ClassFile({})", self.name())
    }
}
