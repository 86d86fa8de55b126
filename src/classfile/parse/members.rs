//! Reading and checking fields and methods (JVMS §4.5, §4.6).

use std::hash::BuildHasher;

use super::attributes::{Attribute, Name, Seen};
use super::{Parsed, Parser};
use crate::classfile::member::Member;
use crate::classfile::pool::tag;
use crate::classfile::{ErrorKind, Flags};

impl Parser<'_> {
    pub(super) fn fields(&mut self) -> Parsed {
        self.file.fields = self.members("field", Self::field)?;
        Ok(())
    }

    pub(super) fn methods(&mut self) -> Parsed {
        self.file.methods = self.members("method", Self::method)?;
        Ok(())
    }

    #[inline]
    fn members(&mut self, what: &str, read_rest: impl Fn(&mut Self, &mut Member) -> Parsed) -> Parsed<Vec<Member>> {
        let count = self.u16()?;
        let mut members = Vec::with_capacity(self.reader.0.len().min(count.into()));
        for index in 0..count {
            let [flags, name, descriptor] = self.u16s()?;
            require!(self, self.is(name, tag::UTF8), "4.5", "Invalid constant pool index {name} for {what} name");
            let is_utf8 = self.is(descriptor, tag::UTF8);
            require!(self, is_utf8, "4.5", "Invalid constant pool index {descriptor} for {what} signature");
            let mut member =
                Member { index, flags: Flags(flags), name, descriptor, attributes: self.offset(), value: 0 };
            read_rest(self, &mut member)?;
            members.push(member);
        }
        if !self.options.trusted && count > 1 {
            self.check_distinct(what, &members)?;
        }
        Ok(members)
    }

    /// A pool may hold one text twice, so members are compared by text and not by index.
    fn check_distinct(&mut self, what: &str, members: &[Member]) -> Parsed {
        let hasher = foldhash::fast::RandomState::default();
        let mask = (2 * members.len()).next_power_of_two() - 1;
        // An open hash table of positions plus one.
        let mut table = std::mem::take(&mut self.keys);
        table.clear();
        table.resize(mask + 1, 0);
        let key = |member: &Member| (self.text(member.name), self.text(member.descriptor));
        for (position, member) in (1..).zip(members) {
            let (name, descriptor) = key(member);
            let mut slot = hasher.hash_one((name, descriptor)) as usize & mask;
            while table[slot] != 0 {
                let differs = key(&members[table[slot] as usize - 1]) != (name, descriptor);
                require!(self, differs, "4.5", "Duplicate {what} name \"{name}\" with signature \"{descriptor}\"");
                slot = (slot + 1) & mask;
            }
            table[slot] = position;
        }
        self.keys = table;
        Ok(())
    }

    #[inline]
    fn field(&mut self, field: &mut Member) -> Parsed {
        field.flags.0 &= Flags::OF_FIELD;
        if !self.options.trusted && !field.flags.suit_field(self.file.flags.is_interface(), self.major()) {
            let message =
                format!("Illegal field modifiers in class {}: 0x{:X}", self.name_for_messages(), field.flags.0);
            return Err(self.error(ErrorKind::ClassFormat, "4.5", message));
        }
        self.check_field_name(field.name)?;
        self.check_field_descriptor(field.name, field.descriptor)?;
        let mut seen = Seen::default();
        for _ in 0..self.u16()? {
            let attribute = self.attribute()?;
            if attribute.name == Name::ConstantValue && field.flags.is_static() {
                self.only_once(attribute, &mut seen)?;
                self.constant_value(attribute, field.descriptor)?;
                field.value = attribute.start;
            } else {
                self.declaration_attribute(attribute, &mut seen, &mut field.flags)?;
            }
        }
        Ok(())
    }

    fn constant_value(&mut self, attribute: Attribute, descriptor: u16) -> Parsed {
        let wanted = match self.text(descriptor).as_bytes() {
            b"J" => tag::LONG,
            b"F" => tag::FLOAT,
            b"D" => tag::DOUBLE,
            b"Z" | b"B" | b"C" | b"S" | b"I" => tag::INTEGER,
            b"Ljava/lang/String;" => tag::STRING,
            _ => return Err(self.malformed("4.7.2", format_args!("Bad string initial value"))),
        };
        let index = self.u16()?;
        require!(self, self.is(index, wanted), "4.7.2", "Inconsistent constant value type");
        self.finish(attribute)
    }

    #[inline]
    fn method(&mut self, method: &mut Member) -> Parsed {
        self.check_method_name(method.name)?;
        method.flags = self.method_flags(method)?;
        self.check_method_descriptor(method.name, method.descriptor)?;
        self.check_initializer_descriptor(method.name, method.descriptor)?;
        require!(self, self.arguments_fit(method, 255), "4.3.3", "Too many arguments in method signature");
        let needs_code = !method.flags.any(Flags::NATIVE | Flags::ABSTRACT);
        let mut seen = Seen::default();
        for _ in 0..self.u16()? {
            let attribute = self.attribute()?;
            match attribute.name {
                Name::Code => {
                    require!(self, needs_code, "4.7.3", "Code attribute in native or abstract methods");
                    self.only_once(attribute, &mut seen)?;
                    self.code(attribute, method)?;
                    method.value = attribute.start;
                }
                Name::Exceptions => {
                    self.only_once(attribute, &mut seen)?;
                    self.class_list_attribute(attribute)?;
                }
                Name::MethodParameters => {
                    self.only_once(attribute, &mut seen)?;
                    let count = self.take(1)?[0];
                    self.take(4 * usize::from(count))?;
                    self.finish(attribute)?;
                }
                Name::AnnotationDefault
                | Name::RuntimeVisibleParameterAnnotations
                | Name::RuntimeInvisibleParameterAnnotations => {
                    self.only_once(attribute, &mut seen)?;
                    self.skip(attribute)?;
                }
                _ => self.declaration_attribute(attribute, &mut seen, &mut method.flags)?,
            }
        }
        let has_code = method.value != 0;
        require!(
            self,
            has_code == needs_code,
            "4.7.3",
            "Absent Code attribute in method that is not native or abstract"
        );
        Ok(())
    }

    /// Whether the arguments, `this` included, fit in `limit` slots.
    #[inline]
    pub(super) fn arguments_fit(&self, method: &Member, limit: usize) -> bool {
        let Some(limit) = limit.checked_sub(usize::from(!method.flags.is_static())) else { return false };
        // No letter stands for more than two slots, so a short descriptor need not be read.
        let letters = usize::from(self.entry(method.descriptor).first).saturating_sub(3);
        self.options.trusted || 2 * letters <= limit || self.parameters_fit(method.descriptor, limit)
    }

    #[inline]
    fn method_flags(&self, method: &Member) -> Parsed<Flags> {
        let (flags, name, major) = (Flags(method.flags.0 & Flags::OF_METHOD), self.text(method.name), self.major());
        if name.as_bytes() == b"<clinit>" {
            require!(self, major < 51 || flags.is_static(), "4.6", "Method <clinit> is not static");
            return Ok(if flags.is_strict() && (51..61).contains(&major) {
                Flags::STATIC | Flags::STRICT
            } else {
                Flags::STATIC
            });
        }
        let (in_interface, is_constructor) = (self.file.flags.is_interface(), name.as_bytes() == b"<init>");
        if !self.options.trusted && !flags.suit_method(in_interface, is_constructor, major) {
            let class = self.name_for_messages();
            let message = format!("Method {name} in class {class} has illegal modifiers: 0x{:X}", method.flags.0);
            return Err(self.error(ErrorKind::ClassFormat, "4.6", message));
        }
        require!(self, !(in_interface && is_constructor), "4.6", "Interface cannot have a method named <init>");
        Ok(flags)
    }
}
