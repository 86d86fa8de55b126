//! Reading and checking the attributes of a class (JVMS §4.7).

use super::attributes::{Attribute, Name, Seen};
use super::{Parsed, Parser};
use crate::classfile::Flags;
use crate::classfile::pool::tag;
use crate::classfile::reader::{Reader, u16_at};

impl Parser<'_> {
    pub(super) fn class_attributes(&mut self) -> Parsed {
        use Name::*;
        self.file.attributes = self.offset();
        let (mut seen, mut flags) = (Seen::default(), self.file.flags);
        // HotSpot reads these last, which shows because InnerClasses can fail with another kind of error.
        let mut deferred = [None; 4];
        for _ in 0..self.u16()? {
            let attribute = self.attribute()?;
            let later = [InnerClasses, NestMembers, Record, PermittedSubclasses]
                .iter()
                .position(|&name| name == attribute.name);
            if later.is_some()
                || matches!(
                    attribute.name,
                    SourceFile | SourceDebugExtension | EnclosingMethod | BootstrapMethods | NestHost
                )
            {
                self.only_once(attribute, &mut seen)?;
            }
            match attribute.name {
                SourceFile => self.index_attribute(attribute, tag::UTF8)?,
                NestHost => self.index_attribute(attribute, tag::CLASS)?,
                EnclosingMethod => self.enclosing_method(attribute)?,
                BootstrapMethods => self.bootstrap_methods(attribute)?,
                _ => self.declaration_attribute(attribute, &mut seen, &mut flags)?,
            }
            if let Some(position) = later {
                deferred[position] = Some(attribute);
            }
        }
        self.file.flags = flags;
        require!(
            self,
            !(seen.has(NestHost) && seen.has(NestMembers)),
            "4.7.29",
            "Conflicting NestMembers and NestHost attributes"
        );
        require!(
            self,
            !(seen.has(PermittedSubclasses) && flags.is_final()),
            "4.7.31",
            "PermittedSubclasses attribute in final class"
        );

        let after = self.reader;
        for attribute in deferred.into_iter().flatten() {
            self.reader = Reader(&self.bytes[attribute.start as usize..]);
            match attribute.name {
                InnerClasses => self.inner_classes(attribute)?,
                Record => self.record(attribute)?,
                _ => self.class_list_attribute(attribute)?,
            }
            if attribute.name == PermittedSubclasses {
                self.file.permitted_subclasses = attribute.start;
            }
        }
        self.reader = after;
        require!(
            self,
            self.bootstrap_count == 0 || seen.has(BootstrapMethods),
            "4.7.23",
            "Missing BootstrapMethods attribute"
        );
        Ok(())
    }

    fn enclosing_method(&mut self, attribute: Attribute) -> Parsed {
        let [class, method] = self.u16s()?;
        require!(
            self,
            self.is(class, tag::CLASS),
            "4.7.7",
            "Invalid or out-of-range class index in EnclosingMethod attribute"
        );
        let is_method = method == 0 || self.is(method, tag::NAME_AND_TYPE);
        require!(self, is_method, "4.7.7", "Invalid or out-of-range method index in EnclosingMethod attribute");
        self.finish(attribute)
    }

    fn bootstrap_methods(&mut self, attribute: Attribute) -> Parsed {
        let count = self.u16()?;
        require!(self, self.bootstrap_count <= count.into(), "4.7.23", "Short length on BootstrapMethods");
        for _ in 0..count {
            self.file.bootstrap_methods.push(self.offset());
            let handle = self.u16()?;
            require!(
                self,
                self.is(handle, tag::METHOD_HANDLE),
                "4.7.23",
                "bootstrap_method_index {handle} has bad constant type"
            );
            for &row in self.table()? {
                let argument = u16::from_be_bytes(row);
                let loadable =
                    matches!(self.entry(argument).tag, tag::INTEGER..=tag::STRING | tag::METHOD_HANDLE..=tag::DYNAMIC);
                require!(self, loadable, "4.7.23", "argument_index {argument} has bad constant type");
            }
        }
        self.finish(attribute)
    }

    fn record(&mut self, attribute: Attribute) -> Parsed {
        for _ in 0..self.u16()? {
            let [name, descriptor, attributes] = self.u16s()?;
            for index in [name, descriptor] {
                require!(
                    self,
                    self.is(index, tag::UTF8),
                    "4.7.30",
                    "Invalid constant pool index {index} in Record attribute"
                );
            }
            self.check_field_name(name)?;
            self.check_field_descriptor(name, descriptor)?;
            let mut seen = Seen::default();
            for _ in 0..attributes {
                let attribute = self.attribute()?;
                self.reflective_attribute(attribute, &mut seen)?;
            }
        }
        self.finish(attribute)
    }

    fn inner_classes(&mut self, attribute: Attribute) -> Parsed {
        let table = self.table::<8>()?;
        let mut entries = smallvec::SmallVec::<[[u16; 4]; 16]>::new();
        for row in table {
            let [inner, outer, name, flags] = [0, 2, 4, 6].map(|at| u16_at(row, at));
            require!(self, self.is(inner, tag::CLASS), "4.7.6", "inner_class_info_index {inner} has bad constant type");
            require!(
                self,
                outer == 0 || self.is(outer, tag::CLASS),
                "4.7.6",
                "outer_class_info_index {outer} has bad constant type"
            );
            require!(
                self,
                !self.class_text(outer).starts_with("["),
                "4.7.6",
                "Outer class is an array class in InnerClasses attribute"
            );
            require!(
                self,
                name == 0 || self.is(name, tag::UTF8),
                "4.7.6",
                "inner_name_index {name} has bad constant type"
            );
            require!(self, inner != outer, "4.7.6", "Class is both outer and inner class");
            entries.push([inner, outer, name, self.class_flags(flags, Flags::OF_INNER_CLASS)?.0]);
        }
        self.file.inner_classes = attribute.start;
        if self.options.trusted || self.major() < 49 {
            return Ok(());
        }
        entries.sort_unstable();
        require!(
            self,
            entries.windows(2).all(|pair| pair[0] != pair[1]),
            "4.7.6",
            "Duplicate entry in InnerClasses attribute"
        );
        if self.has_cycle(&entries) {
            self.file.inner_classes = 0;
        }
        self.finish(attribute)
    }

    /// Whether some class encloses itself, by name.
    fn has_cycle(&self, entries: &[[u16; 4]]) -> bool {
        // Compilers give an inner class a longer name than its outer class, which rules out a cycle.
        if entries.iter().all(|&[inner, outer, ..]| self.class_text(inner).len() > self.class_text(outer).len()) {
            return false;
        }
        let pairs = entries.iter().map(|&[inner, outer, ..]| (self.class_text(inner), (self.class_text(outer), None)));
        let mut outer_of: foldhash::HashMap<_, _> = pairs.collect();
        entries.iter().enumerate().any(|(walk, entry)| {
            let mut class = self.class_text(entry[0]);
            while let Some((outer, visitor)) = outer_of.get_mut(&class) {
                match visitor.replace(walk) {
                    Some(earlier) => return earlier == walk,
                    None => class = *outer,
                }
            }
            false
        })
    }
}
