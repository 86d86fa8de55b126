//! A class file as an editable tree.

use foldhash::HashMap;

use crate::classfile::member::Member;
use crate::classfile::pool::tag;
use crate::classfile::reader::{Reader, indices, u16_at};
use crate::classfile::{ClassFile, Code, Flags, HandleKind, Handler, Text, TextBuf, Version};

/// An entry of the pool. Tag 0 marks index 0 and the slot after a long or double.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RawConstant {
    /// As in JVMS table 4.4-B.
    pub tag: u8,
    /// What follows the tag; for a Utf8, just the text.
    pub bytes: Vec<u8>,
}

/// A class file whose every part can be changed.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct ClassBuilder {
    pub version: Version,
    pub pool: Vec<RawConstant>,
    pub flags: Flags,
    pub this_class: u16,
    pub super_class: u16,
    pub interfaces: Vec<u16>,
    pub fields: Vec<MemberBuilder>,
    pub methods: Vec<MemberBuilder>,
    pub attributes: Vec<Attribute>,
    /// The constants that were added, so that each is added once.
    added: HashMap<RawConstant, u16>,
}

/// A field or method.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct MemberBuilder {
    pub flags: Flags,
    pub name: u16,
    pub descriptor: u16,
    pub attributes: Vec<Attribute>,
}

/// An attribute, with the pool index of its name.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Attribute {
    pub name: u16,
    pub body: Body,
}

/// What follows the length of an attribute.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Body {
    Bytes(Vec<u8>),
    Code(CodeBuilder),
}

/// The body of a `Code` attribute.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct CodeBuilder {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytecode: Vec<u8>,
    pub handlers: Vec<Handler>,
    pub attributes: Vec<Attribute>,
}

pub(super) fn u16s(values: impl IntoIterator<Item = u16>) -> Vec<u8> {
    values.into_iter().flat_map(u16::to_be_bytes).collect()
}

impl ClassBuilder {
    /// A class with no members.
    pub fn new(major: u16, flags: Flags, name: &str, superclass: &str) -> Self {
        let (version, pool) = (Version { major, minor: 0 }, vec![RawConstant::default()]);
        let mut class = ClassBuilder { version, pool, flags, ..ClassBuilder::default() };
        (class.this_class, class.super_class) = (class.class(name), class.class(superclass));
        class
    }

    /// The index of a constant, which is added if it is new. Panics if the pool is full.
    pub fn constant(&mut self, tag: u8, bytes: impl Into<Vec<u8>>) -> u16 {
        *self.added.entry(RawConstant { tag, bytes: bytes.into() }).or_insert_with_key(|constant| {
            let index = self.pool.len() as u16;
            self.pool.push(constant.clone());
            self.pool.extend(matches!(tag, tag::LONG | tag::DOUBLE).then(RawConstant::default));
            assert!(self.pool.len() <= 65535, "the constant pool is full");
            index
        })
    }

    /// The text at `index`, or none if that is no Utf8.
    pub fn text(&self, index: u16) -> Text<'_> {
        let constant = self.pool.get(usize::from(index)).filter(|constant| constant.tag == tag::UTF8);
        constant.map_or(Text::default(), |constant| Text::from_bytes(&constant.bytes))
    }

    /// A Utf8.
    pub fn utf8(&mut self, text: impl Into<TextBuf>) -> u16 {
        self.constant(tag::UTF8, text.into().as_bytes())
    }

    fn of_text(&mut self, tag: u8, text: impl Into<TextBuf>) -> u16 {
        let text = self.utf8(text);
        self.constant(tag, text.to_be_bytes())
    }

    /// A Class.
    pub fn class(&mut self, name: &str) -> u16 {
        self.of_text(tag::CLASS, name)
    }

    /// A String.
    pub fn string(&mut self, text: impl Into<TextBuf>) -> u16 {
        self.of_text(tag::STRING, text)
    }

    /// An Integer.
    pub fn int(&mut self, value: i32) -> u16 {
        self.constant(tag::INTEGER, value.to_be_bytes())
    }

    /// A Float.
    pub fn float(&mut self, value: f32) -> u16 {
        self.constant(tag::FLOAT, value.to_be_bytes())
    }

    /// A Long.
    pub fn long(&mut self, value: i64) -> u16 {
        self.constant(tag::LONG, value.to_be_bytes())
    }

    /// A Double.
    pub fn double(&mut self, value: f64) -> u16 {
        self.constant(tag::DOUBLE, value.to_be_bytes())
    }

    /// A MethodType.
    pub fn method_type(&mut self, descriptor: &str) -> u16 {
        self.of_text(tag::METHOD_TYPE, descriptor)
    }

    /// A MethodHandle.
    pub fn method_handle(&mut self, kind: HandleKind, reference: u16) -> u16 {
        self.constant(tag::METHOD_HANDLE, [&[kind as u8][..], &reference.to_be_bytes()].concat())
    }

    fn reference(&mut self, tag: u8, class: &str, name: &str, descriptor: &str) -> u16 {
        let texts = [self.utf8(name), self.utf8(descriptor)];
        let parts = [self.class(class), self.constant(tag::NAME_AND_TYPE, u16s(texts))];
        self.constant(tag, u16s(parts))
    }

    /// A Fieldref.
    pub fn field_ref(&mut self, class: &str, name: &str, descriptor: &str) -> u16 {
        self.reference(tag::FIELDREF, class, name, descriptor)
    }

    /// A Methodref.
    pub fn method_ref(&mut self, class: &str, name: &str, descriptor: &str) -> u16 {
        self.reference(tag::METHODREF, class, name, descriptor)
    }

    /// An InterfaceMethodref.
    pub fn interface_method_ref(&mut self, class: &str, name: &str, descriptor: &str) -> u16 {
        self.reference(tag::INTERFACE_METHODREF, class, name, descriptor)
    }

    /// The descriptor of the method reference or call site at `index`.
    pub(super) fn descriptor_at(&self, index: u16) -> Text<'_> {
        let second = |index: u16| self.pool.get(usize::from(index)).map_or(0, |constant| u16_at(&constant.bytes, 2));
        self.text(second(second(index)))
    }

    /// An attribute, for the caller to put in a table.
    pub fn attribute(&mut self, name: &str, body: impl Into<Vec<u8>>) -> Attribute {
        Attribute { name: self.utf8(name), body: Body::Bytes(body.into()) }
    }

    /// Adds a direct superinterface.
    pub fn add_interface(&mut self, name: &str) {
        let index = self.class(name);
        self.interfaces.push(index);
    }

    /// Adds a field.
    pub fn add_field(&mut self, flags: Flags, name: &str, descriptor: &str) -> &mut MemberBuilder {
        let (name, descriptor) = (self.utf8(name), self.utf8(descriptor));
        self.fields.push_mut(MemberBuilder { flags, name, descriptor, attributes: Vec::new() })
    }

    /// Adds a method.
    pub fn add_method(
        &mut self,
        flags: Flags,
        name: &str,
        descriptor: &str,
        code: Option<CodeBuilder>,
    ) -> &mut MemberBuilder {
        let attributes =
            code.map(|code| Attribute { name: self.utf8("Code"), body: Body::Code(code) }).into_iter().collect();
        let (name, descriptor) = (self.utf8(name), self.utf8(descriptor));
        self.methods.push_mut(MemberBuilder { flags, name, descriptor, attributes })
    }

    /// The class file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = u16s([0xCAFE, 0xBABE, self.version.minor, self.version.major, self.pool.len() as u16]);
        for constant in self.pool.iter().filter(|constant| constant.tag != 0) {
            out.push(constant.tag);
            out.extend(u16s((constant.tag == tag::UTF8).then_some(constant.bytes.len() as u16)));
            out.extend(&constant.bytes);
        }
        out.extend(u16s([self.flags.0, self.this_class, self.super_class, self.interfaces.len() as u16]));
        out.extend(u16s(self.interfaces.iter().copied()));
        for members in [&self.fields, &self.methods] {
            out.extend(u16s([members.len() as u16]));
            for member in members {
                out.extend(u16s([member.flags.0, member.name, member.descriptor]));
                write_attributes(&member.attributes, &mut out);
            }
        }
        write_attributes(&self.attributes, &mut out);
        out
    }
}

fn write_attributes(attributes: &[Attribute], out: &mut Vec<u8>) {
    out.extend(u16s([attributes.len() as u16]));
    for attribute in attributes {
        out.extend(u16s([attribute.name, 0, 0]));
        let start = out.len();
        match &attribute.body {
            Body::Bytes(bytes) => out.extend(bytes),
            Body::Code(code) => {
                out.extend(u16s([code.max_stack, code.max_locals]));
                out.extend((code.bytecode.len() as u32).to_be_bytes());
                out.extend(&code.bytecode);
                out.extend(u16s([code.handlers.len() as u16]));
                for handler in &code.handlers {
                    out.extend(u16s([
                        handler.start as u16,
                        handler.end as u16,
                        handler.target as u16,
                        handler.catch_type,
                    ]));
                }
                write_attributes(&code.attributes, out);
            }
        }
        let length = (out.len() - start) as u32;
        out[start - 4..start].copy_from_slice(&length.to_be_bytes());
    }
}

/// Copies a table of attributes. In a method, `code` is what its `Code` attribute holds.
fn read_attributes(file: &ClassFile, table: &[u8], code: Option<Code<'_>>) -> Vec<Attribute> {
    let mut reader = Reader(table);
    let attributes = (0..reader.u16().unwrap_or(0)).map_while(|_| reader.attribute());
    let copy = |(name, bytes): (u16, &[u8])| {
        let body = match code.filter(|_| file.text(name) == "Code") {
            None => Body::Bytes(bytes.into()),
            Some(code) => Body::Code(CodeBuilder {
                max_stack: code.max_stack,
                max_locals: code.max_locals,
                bytecode: code.bytecode.into(),
                handlers: code.handlers().collect(),
                attributes: read_attributes(file, code.attributes.bytes, None),
            }),
        };
        Attribute { name, body }
    };
    attributes.map(copy).collect()
}

/// Written out unchanged, it gives the bytes that were parsed.
impl From<&ClassFile> for ClassBuilder {
    fn from(file: &ClassFile) -> Self {
        let constants = file.pool.iter().map(|entry| {
            let length = match entry.tag {
                0 => 0,
                tag::UTF8 => entry.first.into(),
                tag::CLASS | tag::STRING | tag::METHOD_TYPE => 2,
                tag::METHOD_HANDLE => 3,
                tag::LONG | tag::DOUBLE => 8,
                _ => 4,
            };
            RawConstant { tag: entry.tag, bytes: file.tail(entry.at)[..length].into() }
        });
        // The parser's flags are cleaned up, so these come from the bytes.
        let flags_before = |at: u32| Flags(u16_at(file.tail(at - 6), 0));
        let member = |member: &Member, code| MemberBuilder {
            flags: flags_before(member.attributes),
            name: member.name,
            descriptor: member.descriptor,
            attributes: read_attributes(file, file.tail(member.attributes), code),
        };
        ClassBuilder {
            version: file.version,
            pool: constants.collect(),
            flags: flags_before(file.interfaces),
            this_class: file.this_class,
            super_class: file.super_class,
            interfaces: indices(file.tail(file.interfaces)).collect(),
            fields: file.fields.iter().map(|field| member(field, None)).collect(),
            methods: file.methods().map(|method| member(method.member, method.code())).collect(),
            attributes: read_attributes(file, file.tail(file.attributes), None),
            added: HashMap::default(),
        }
    }
}
