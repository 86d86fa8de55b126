//! Reading and checking a `Code` attribute (JVMS §4.7.3). The instructions are left to the verifier.

use super::attributes::{Attribute, Name, Seen};
use super::{Parsed, Parser};
use crate::classfile::member::Member;
use crate::classfile::pool::tag;
use crate::classfile::reader::u16_at;

impl Parser<'_> {
    #[inline]
    pub(super) fn code(&mut self, code: Attribute, method: &Member) -> Parsed {
        let ([_max_stack, max_locals], length) = (self.u16s()?, self.u32()?);
        require!(self, self.arguments_fit(method, max_locals.into()), "4.7.3", "Arguments can't fit into locals");
        require!(self, (1..=65535).contains(&length), "4.7.3", "Invalid method Code length {length}");
        self.take(length as usize)?;
        let length = length as u16;
        for row in self.table::<8>()? {
            let [start, end, target, class] = [0, 2, 4, 6].map(|at| u16_at(row, at));
            require!(self, start < end && end <= length, "4.7.3", "Illegal exception table range");
            require!(self, target < length, "4.7.3", "Illegal exception table handler");
            let is_class = class == 0 || self.is(class, tag::CLASS);
            require!(self, is_class, "4.7.3", "Catch type in exception table has bad constant type");
        }

        self.keys.clear();
        let (mut seen, mut generic) = (Seen::default(), smallvec::SmallVec::<[u64; 8]>::new());
        for _ in 0..self.u16()? {
            let attribute = self.attribute()?;
            match attribute.name {
                _ if self.options.trusted => self.skip(attribute)?,
                Name::LineNumberTable => {
                    let last = self.table::<4>()?.iter().map(|row| u16_at(row, 0)).max();
                    require!(self, last.unwrap_or(0) < length, "4.7.12", "Invalid pc in LineNumberTable");
                    self.finish(attribute)?;
                }
                Name::LocalVariableTable | Name::LocalVariableTypeTable => {
                    for row in self.table()? {
                        let key = self.local_variable(attribute.name, row, length, max_locals)?;
                        if attribute.name == Name::LocalVariableTable { self.keys.push(key) } else { generic.push(key) }
                    }
                    self.finish(attribute)?;
                }
                Name::StackMapTable => {
                    self.only_once(attribute, &mut seen)?;
                    self.skip(attribute)?;
                }
                _ => self.skip(attribute)?,
            }
        }
        self.finish(code)?;
        if self.keys.is_empty() || self.major() < 49 { Ok(()) } else { self.match_local_variables(&mut generic) }
    }

    /// Checks an entry of either table of local variables, and gives what identifies the variable.
    #[inline]
    fn local_variable(&mut self, table: Name, row: &[u8; 10], code_length: u16, max_locals: u16) -> Parsed<u64> {
        let [start, length, name, descriptor, slot] = [0, 2, 4, 6, 8].map(|at| u16_at(row, at));
        require!(self, start < code_length, "4.7.13", "Invalid pc {start} in {table:?}");
        require!(self, length <= code_length - start, "4.7.13", "Invalid length {length} in {table:?}");
        require!(self, self.is(name, tag::UTF8), "4.7.13", "Name index {name} in {table:?} has bad constant type");
        let is_utf8 = self.is(descriptor, tag::UTF8);
        require!(self, is_utf8, "4.7.13", "Signature index {descriptor} in {table:?} has bad constant type");
        self.check_field_name(name)?;
        let mut last = u32::from(slot);
        if table == Name::LocalVariableTable {
            self.check_field_descriptor(name, descriptor)?;
            last += u32::from(matches!(self.text(descriptor).as_bytes(), b"J" | b"D"));
        }
        require!(self, last < max_locals.into(), "4.7.13", "Invalid index {slot} in {table:?}");
        Ok([slot, start, length, name].into_iter().fold(0, |key, part| key << 16 | u64::from(part)))
    }

    fn match_local_variables(&mut self, generic: &mut [u64]) -> Parsed {
        self.keys.sort_unstable();
        generic.sort_unstable();
        let name = |key: u64| self.text(key as u16);
        for (table, keys) in [("LocalVariableTable", &self.keys[..]), ("LocalVariableTypeTable", generic)] {
            for pair in keys.windows(2) {
                require!(self, pair[0] != pair[1], "4.7.13", "Duplicated {table} attribute entry '{}'", name(pair[0]));
            }
        }
        for key in generic {
            let matches = self.keys.binary_search(key).is_ok();
            require!(self, matches, "4.7.14", "LVTT entry for '{}' does not match any LVT entry", name(*key));
        }
        Ok(())
    }
}
