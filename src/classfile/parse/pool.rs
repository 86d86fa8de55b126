//! Reading and checking the constant pool (JVMS §4.4).

use super::{Parsed, Parser};
use crate::classfile::names::{is_utf8, starts_with_ascii};
use crate::classfile::pool::{Entry, tag};
use crate::classfile::reader::{Reader, u16_at};
use crate::classfile::{ErrorKind, HandleKind, LinkageError, descriptor};

/// Bits of [`Entry::known`]: the roles in which a Utf8 has been found legal, so that each is checked once.
const FIELD_NAME: u8 = 1;
const METHOD_NAME: u8 = 2;
const FIELD_DESCRIPTOR: u8 = 4;
const METHOD_DESCRIPTOR: u8 = 8;

impl Parser<'_> {
    /// Gives the tag of a Module or Package constant, or 0. Whether that is an error depends on the flags that follow.
    pub(super) fn constant_pool(&mut self) -> Parsed<u8> {
        let module_tag = self.read_entries()?;
        if module_tag == 0 {
            let after = self.reader;
            for index in 1..self.file.constant_count() {
                let entry = self.entry(index);
                if entry.tag > tag::DOUBLE {
                    // Errors then point at the constant.
                    self.reader = Reader(&self.bytes[entry.at as usize - 1..]);
                    self.check_constant(index, entry)?;
                }
            }
            self.reader = after;
        }
        Ok(module_tag)
    }

    fn read_entries(&mut self) -> Parsed<u8> {
        let count = usize::from(self.u16()?);
        require!(self, count >= 1, "4.1", "Illegal constant pool size {count}");
        let (major, mut module_tag) = (self.major(), 0);
        let mut pool = Vec::with_capacity(count.min(self.bytes.len()));
        pool.push(Entry::default());
        while pool.len() < count {
            let head = self.take(3)?;
            let mut entry = Entry { at: self.offset() - 2, first: u16_at(head, 1), tag: head[0], known: 0 };
            let (rest, since) = match entry.tag {
                tag::UTF8 => {
                    entry.at += 2;
                    let is_plain = self.options.trusted || starts_with_ascii(self.reader.0, entry.first.into());
                    let text = self.take(entry.first.into())?;
                    require!(self, is_plain || is_utf8(text, major), "4.4.7", "Illegal UTF8 string in constant pool");
                    pool.push(entry);
                    continue;
                }
                tag::CLASS | tag::STRING => (0, 45),
                tag::INTEGER | tag::FLOAT | tag::FIELDREF..=tag::NAME_AND_TYPE => (2, 45),
                tag::LONG | tag::DOUBLE => {
                    require!(self, pool.len() + 1 < count, "4.4.5", "Invalid constant pool entry {}", pool.len());
                    pool.push(std::mem::take(&mut entry));
                    (6, 45)
                }
                tag::METHOD_HANDLE => (1, 51),
                tag::METHOD_TYPE => (0, 51),
                tag::INVOKE_DYNAMIC => (2, 51),
                tag::DYNAMIC => (2, 55),
                tag::MODULE | tag::PACKAGE if major >= 53 => {
                    module_tag = entry.tag;
                    (0, 53)
                }
                unknown => return Err(self.malformed("4.4", format_args!("Unknown constant tag {unknown}"))),
            };
            require!(self, major >= since, "4.4", "Class file version does not support constant tag {}", head[0]);
            self.take(rest)?;
            pool.push(entry);
        }
        self.file.pool = pool;
        Ok(module_tag)
    }

    #[inline]
    fn expect(&self, index: u16, tag: u8) -> Parsed {
        require!(self, self.is(index, tag), "4.4", "Invalid constant pool index {index}");
        Ok(())
    }

    #[inline]
    fn check_constant(&mut self, index: u16, entry: Entry) -> Parsed {
        match entry.tag {
            tag::STRING => self.expect(entry.first, tag::UTF8),
            tag::CLASS => {
                self.expect(entry.first, tag::UTF8)?;
                let name = self.text(entry.first);
                let legal = self.options.trusted || self.grammar.is_class_name(name.as_bytes());
                require!(self, legal, "4.2.1", "Illegal class name \"{name}\"");
                Ok(())
            }
            tag::NAME_AND_TYPE => self.check_name_and_type(entry.first, entry.second(self.bytes)),
            tag::METHOD_TYPE => {
                self.expect(entry.first, tag::UTF8)?;
                self.check_method_descriptor(0, entry.first)
            }
            tag::METHOD_HANDLE => self.check_handle(index, entry),
            _ => self.check_reference(index, entry),
        }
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
