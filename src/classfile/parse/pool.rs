//! Reading and checking the constant pool (JVMS §4.4).

use super::{Parsed, Parser};
use crate::classfile::names::{is_utf8, starts_with_ascii};
use crate::classfile::pool::{Entry, tag};
use crate::classfile::reader::Reader;
use crate::classfile::{ErrorKind, HandleKind, LinkageError, descriptor};

/// Bits of [`Entry::known`]: the roles in which a Utf8 has been found legal, so that each is checked once.
const FIELD_NAME: u8 = 1;
const METHOD_NAME: u8 = 2;
const FIELD_DESCRIPTOR: u8 = 4;
const METHOD_DESCRIPTOR: u8 = 8;

/// By tag, the size of a constant without its text, and the version that brought it in.
static FORMS: [(u8, u16); 256] = {
    let mut forms = [(0, u16::MAX); 256];
    #[rustfmt::skip]
    let known = [
        (tag::UTF8, 3, 45), (tag::INTEGER, 5, 45), (tag::FLOAT, 5, 45), (tag::LONG, 9, 45), (tag::DOUBLE, 9, 45),
        (tag::CLASS, 3, 45), (tag::STRING, 3, 45), (tag::FIELDREF, 5, 45), (tag::METHODREF, 5, 45),
        (tag::INTERFACE_METHODREF, 5, 45), (tag::NAME_AND_TYPE, 5, 45), (tag::METHOD_HANDLE, 4, 51),
        (tag::METHOD_TYPE, 3, 51), (tag::DYNAMIC, 5, 55), (tag::INVOKE_DYNAMIC, 5, 51), (tag::MODULE, 3, 53),
        (tag::PACKAGE, 3, 53),
    ];
    let mut row = 0;
    while row < known.len() {
        forms[known[row].0 as usize] = (known[row].1, known[row].2);
        row += 1;
    }
    forms
};

impl Parser<'_> {
    /// Gives the tag of a Module or Package constant, or 0. Whether that is an error depends on the flags that follow.
    pub(super) fn constant_pool(&mut self) -> Parsed<u8> {
        let module_tag = self.read_entries()?;
        if module_tag == 0 {
            self.check_constants()?;
        }
        Ok(module_tag)
    }

    /// Takes the constants kind by kind: in file order, the next one's kind is a branch that is hard to predict.
    fn check_constants(&mut self) -> Parsed {
        for first in (0..self.file.pool.len()).step_by(64) {
            // Which of the next 64 constants have each tag.
            let mut having = [0u64; 32];
            for (bit, entry) in self.file.pool[first..].iter().take(64).enumerate() {
                having[usize::from(entry.tag % 32)] |= 1 << bit;
            }
            let of = |tags: &[u8]| tags.iter().fold(0, |bits, &tag| bits | having[usize::from(tag)]);
            let references =
                of(&[tag::FIELDREF, tag::METHODREF, tag::INTERFACE_METHODREF, tag::DYNAMIC, tag::INVOKE_DYNAMIC]);
            self.check_each(first, of(&[tag::STRING]), |parser, _, entry| parser.expect(entry.first, tag::UTF8))?;
            self.check_each(first, of(&[tag::CLASS]), |parser, _, entry| parser.check_class(entry.first))?;
            self.check_each(first, of(&[tag::NAME_AND_TYPE]), |parser, _, entry| {
                parser.check_name_and_type(entry.first, entry.second(parser.bytes))
            })?;
            self.check_each(first, references, Self::check_reference)?;
            self.check_each(first, of(&[tag::METHOD_HANDLE]), |parser, index, entry| {
                parser.check_handle(index, entry)
            })?;
            self.check_each(first, of(&[tag::METHOD_TYPE]), |parser, _, entry| {
                parser.expect(entry.first, tag::UTF8)?;
                parser.check_method_descriptor(0, entry.first)
            })?;
        }
        Ok(())
    }

    #[inline(always)]
    fn check_each(&mut self, first: usize, mut bits: u64, check: impl Fn(&mut Self, u16, Entry) -> Parsed) -> Parsed {
        while bits != 0 {
            let index = first + bits.trailing_zeros() as usize;
            let entry = self.file.pool[index];
            check(self, index as u16, entry).map_err(|mut error| {
                error.offset = Some(entry.at - 1);
                error
            })?;
            bits &= bits - 1;
        }
        Ok(())
    }

    fn read_entries(&mut self) -> Parsed<u8> {
        let count = usize::from(self.u16()?);
        require!(self, count >= 1, "4.1", "Illegal constant pool size {count}");
        let (major, trusted, mut module_tag) = (self.major(), self.options.trusted, 0);
        let mut pool = Vec::with_capacity(count.min(self.bytes.len()));
        pool.push(Entry::default());
        let mut at = self.offset() as usize;
        while pool.len() < count {
            let rest = self.bytes.get(at..).unwrap_or_default();
            let Some((&[tag, high, low], text)) = rest.split_first_chunk() else {
                return Err(self.stop_at(at).truncated());
            };
            let (first, is_text) = (u16::from_be_bytes([high, low]), tag == tag::UTF8);
            let (size, since) = FORMS[usize::from(tag)];
            pool.push(Entry { at: at as u32 + if is_text { 3 } else { 1 }, first, tag, known: 0 });
            if is_text {
                // A text that is cut short is found when the next thing is read.
                let is_legal = trusted
                    || starts_with_ascii(text, first.into())
                    || text.get(..first.into()).is_none_or(|text| is_utf8(text, major));
                require!(self.stop_at(at), is_legal, "4.4.7", "Illegal UTF8 string in constant pool");
                at += usize::from(first);
            } else if major < since || tag >= tag::MODULE || size == 9 {
                require!(self.stop_at(at), size != 0, "4.4", "Unknown constant tag {tag}");
                require!(
                    self.stop_at(at),
                    major >= since,
                    "4.4",
                    "Class file version does not support constant tag {tag}"
                );
                if tag >= tag::MODULE {
                    module_tag = tag;
                } else {
                    require!(
                        self.stop_at(at),
                        pool.len() < count,
                        "4.4.5",
                        "Invalid constant pool entry {}",
                        count - 1
                    );
                    pool.push(Entry::default());
                }
            }
            at += usize::from(size);
        }
        self.take(at - self.offset() as usize)?;
        self.file.pool = pool;
        Ok(module_tag)
    }

    /// Makes an error point at `offset`.
    fn stop_at(&mut self, offset: usize) -> &Self {
        self.reader = Reader(self.bytes.get(offset..).unwrap_or_default());
        self
    }

    #[inline]
    fn expect(&self, index: u16, tag: u8) -> Parsed {
        require!(self, self.is(index, tag), "4.4", "Invalid constant pool index {index}");
        Ok(())
    }

    #[inline]
    fn check_class(&self, name: u16) -> Parsed {
        self.expect(name, tag::UTF8)?;
        let name = self.text(name);
        require!(
            self,
            self.options.trusted || self.grammar.is_class_name(name.as_bytes()),
            "4.2.1",
            "Illegal class name \"{name}\""
        );
        Ok(())
    }

    #[inline]
    fn check_name_and_type(&mut self, name: u16, descriptor: u16) -> Parsed {
        self.expect(name, tag::UTF8)?;
        self.expect(descriptor, tag::UTF8)?;
        if self.options.trusted {
            Ok(())
        } else if self.text(descriptor).starts_with("(") {
            self.check_method_name(name)?;
            self.check_method_descriptor(name, descriptor)?;
            if self.options.release <= 17 { self.check_initializer_descriptor(name, descriptor) } else { Ok(()) }
        } else {
            self.check_field_name(name)?;
            self.check_field_descriptor(name, descriptor)
        }
    }

    /// Checks a reference to a member, a call site or a dynamic constant.
    #[inline]
    fn check_reference(&mut self, index: u16, entry: Entry) -> Parsed {
        if matches!(entry.tag, tag::DYNAMIC | tag::INVOKE_DYNAMIC) {
            self.bootstrap_count = self.bootstrap_count.max(usize::from(entry.first) + 1);
        } else {
            self.expect(entry.first, tag::CLASS)?;
        }
        let name_and_type = entry.second(self.bytes);
        self.expect(name_and_type, tag::NAME_AND_TYPE)?;
        if self.options.trusted {
            return Ok(());
        }
        let name_and_type = self.entry(name_and_type);
        let (name, descriptor) = (name_and_type.first, name_and_type.second(self.bytes));
        let wants_method = !matches!(entry.tag, tag::FIELDREF | tag::DYNAMIC);
        if self.text(descriptor).starts_with("(") != wants_method {
            return Err(self.illegal_descriptor(if wants_method { "Method" } else { "Field" }, name, descriptor));
        }
        if entry.tag == tag::METHODREF && self.text(name).starts_with("<") {
            require!(self, self.text(name) == "<init>", "4.4.2", "Bad method name at constant pool index {index}");
            self.check_initializer_descriptor(name, descriptor)?;
        }
        Ok(())
    }

    fn check_handle(&self, index: u16, entry: Entry) -> Parsed {
        use HandleKind::*;
        let (Some(kind), reference) = entry.handle(self.bytes) else {
            return Err(self.malformed("4.4.8", format_args!("Bad method handle kind at constant pool index {index}")));
        };
        let target = self.entry(reference);
        let wanted = match kind {
            GetField | GetStatic | PutField | PutStatic => tag::FIELDREF,
            InvokeStatic | InvokeSpecial if self.major() >= 52 && target.tag == tag::INTERFACE_METHODREF => target.tag,
            InvokeVirtual | InvokeStatic | InvokeSpecial | NewInvokeSpecial => tag::METHODREF,
            InvokeInterface => tag::INTERFACE_METHODREF,
        };
        self.expect(reference, wanted)?;
        let is_constructor = self.text(self.entry(target.second(self.bytes)).first) == "<init>";
        match kind {
            NewInvokeSpecial => {
                require!(self, is_constructor, "4.4.8", "Bad constructor name at constant pool index {index}")
            }
            InvokeVirtual | InvokeStatic | InvokeSpecial => {
                require!(self, !is_constructor, "4.4.8", "Bad method name at constant pool index {index}");
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether the Utf8 at `index` is legal in a role.
    #[inline]
    fn is_legal(&mut self, index: u16, role: u8) -> bool {
        self.options.trusted || self.entry(index).known & role != 0 || self.learn(index, role)
    }

    #[inline]
    fn learn(&mut self, index: u16, role: u8) -> bool {
        let text = self.text(index).as_bytes();
        let legal = match role {
            FIELD_NAME => self.grammar.is_field_name(text),
            METHOD_NAME => self.grammar.is_method_name(text),
            FIELD_DESCRIPTOR => self.grammar.is_field_descriptor(text),
            _ => self.grammar.method_descriptor(text).is_some(),
        };
        if legal {
            self.file.pool[usize::from(index)].known |= role;
        }
        legal
    }

    #[inline]
    pub(super) fn check_field_name(&mut self, name: u16) -> Parsed {
        if self.is_legal(name, FIELD_NAME) { Ok(()) } else { Err(self.illegal_name("field", name)) }
    }

    #[inline]
    pub(super) fn check_method_name(&mut self, name: u16) -> Parsed {
        if self.is_legal(name, METHOD_NAME) { Ok(()) } else { Err(self.illegal_name("method", name)) }
    }

    #[inline]
    pub(super) fn check_field_descriptor(&mut self, name: u16, descriptor: u16) -> Parsed {
        let legal = self.is_legal(descriptor, FIELD_DESCRIPTOR);
        if legal { Ok(()) } else { Err(self.illegal_descriptor("Field", name, descriptor)) }
    }

    #[inline]
    pub(super) fn check_method_descriptor(&mut self, name: u16, descriptor: u16) -> Parsed {
        let legal = self.is_legal(descriptor, METHOD_DESCRIPTOR);
        if legal { Ok(()) } else { Err(self.illegal_descriptor("Method", name, descriptor)) }
    }

    /// Initializers are void, and from version 51 that of a class has no parameters.
    #[inline]
    pub(super) fn check_initializer_descriptor(&self, name: u16, descriptor: u16) -> Parsed {
        let text = self.text(descriptor);
        let legal = match self.text(name).as_bytes() {
            b"<clinit>" if self.major() >= 51 => text == "()V",
            [b'<', ..] => text.as_bytes().ends_with(b")V"),
            _ => true,
        };
        if legal || self.options.trusted { Ok(()) } else { Err(self.illegal_descriptor("Method", name, descriptor)) }
    }

    /// Whether the parameters in `descriptor` fit in `limit` slots.
    #[inline]
    pub(super) fn parameters_fit(&self, descriptor: u16, limit: usize) -> bool {
        descriptor::argument_slots(self.text(descriptor)) <= limit
    }

    #[cold]
    fn illegal_name(&self, what: &str, name: u16) -> Box<LinkageError> {
        let message = format!("Illegal {what} name \"{}\" in class {}", self.text(name), self.name_for_messages());
        self.error(ErrorKind::ClassFormat, "4.2.2", message)
    }

    #[cold]
    fn illegal_descriptor(&self, what: &str, name: u16, descriptor: u16) -> Box<LinkageError> {
        let (name, class, descriptor) = (self.text(name), self.name_for_messages(), self.text(descriptor));
        let message = format!("{what} \"{name}\" in class {class} has illegal signature \"{descriptor}\"");
        self.error(ErrorKind::ClassFormat, "4.3", message)
    }
}
