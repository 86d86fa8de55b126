//! The attributes that HotSpot knows, and the checks that classes, members and record components share (JVMS §4.7).

use super::{Parsed, Parser};
use crate::classfile::Flags;
use crate::classfile::pool::tag;

macro_rules! known {
    ($($name:ident $since:literal,)*) => {
        /// An attribute, by its name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Name { $($name,)* Unknown }

        impl Name {
            /// In a class older than the attribute, its name means nothing.
            #[inline(always)]
            fn of(text: &[u8], major: u16) -> Name {
                $(if text == stringify!($name).as_bytes() && major >= $since { return Name::$name; })*
                Name::Unknown
            }
        }
    };
}

known! {
    Code 45,
    LineNumberTable 45,
    LocalVariableTable 45,
    StackMapTable 50,
    Signature 49,
    LocalVariableTypeTable 49,
    Exceptions 45,
    ConstantValue 45,
    MethodParameters 45,
    SourceFile 45,
    SourceDebugExtension 45,
    InnerClasses 45,
    Synthetic 45,
    Deprecated 45,
    EnclosingMethod 49,
    AnnotationDefault 49,
    RuntimeVisibleAnnotations 49,
    RuntimeInvisibleAnnotations 49,
    RuntimeVisibleParameterAnnotations 49,
    RuntimeInvisibleParameterAnnotations 49,
    RuntimeVisibleTypeAnnotations 49,
    RuntimeInvisibleTypeAnnotations 49,
    BootstrapMethods 51,
    NestHost 55,
    NestMembers 55,
    Record 60,
    PermittedSubclasses 61,
}

/// The header of an attribute whose body is next to be read.
#[derive(Clone, Copy)]
pub(super) struct Attribute {
    pub name: Name,
    pub start: u32,
    pub length: u32,
}

/// The attributes met so far in one table.
#[derive(Default)]
pub(super) struct Seen(u32);

impl Seen {
    pub fn has(&self, name: Name) -> bool {
        self.0 & 1 << name as u32 != 0
    }
}

impl Parser<'_> {
    #[inline(always)]
    pub(super) fn attribute(&mut self) -> Parsed<Attribute> {
        let (index, length) = (self.u16()?, self.u32()?);
        require!(self, self.is(index, tag::UTF8), "4.7", "Invalid attribute name at {index}");
        if length as usize > self.reader.0.len() {
            return Err(self.truncated());
        }
        Ok(Attribute { name: Name::of(self.text(index).as_bytes(), self.major()), start: self.offset(), length })
    }

    #[inline]
    pub(super) fn skip(&mut self, attribute: Attribute) -> Parsed {
        self.take(attribute.length as usize).map(drop)
    }

    /// Requires that all of the body has been read, and no more.
    #[inline]
    pub(super) fn finish(&self, attribute: Attribute) -> Parsed {
        let Attribute { name, start, length } = attribute;
        require!(self, self.offset() - start == length, "4.7", "Wrong {name:?} attribute length {length}");
        Ok(())
    }

    #[inline]
    pub(super) fn only_once(&self, attribute: Attribute, seen: &mut Seen) -> Parsed {
        require!(self, !seen.has(attribute.name), "4.7", "Multiple '{:?}' attributes", attribute.name);
        seen.0 |= 1 << attribute.name as u32;
        Ok(())
    }

    /// Reads a body that is one index.
    #[inline]
    pub(super) fn index_attribute(&mut self, attribute: Attribute, tag: u8) -> Parsed {
        let index = self.u16()?;
        require!(
            self,
            self.is(index, tag),
            "4.7",
            "Invalid constant pool index {index} in {:?} attribute",
            attribute.name
        );
        self.finish(attribute)
    }

    /// Reads a body that is a list of classes.
    pub(super) fn class_list_attribute(&mut self, attribute: Attribute) -> Parsed {
        for &row in self.table()? {
            let index = u16::from_be_bytes(row);
            require!(
                self,
                self.is(index, tag::CLASS),
                "4.7",
                "{:?} entry {index} has bad constant type",
                attribute.name
            );
        }
        self.finish(attribute)
    }

    /// Reads an attribute that a class, field or method may have, or skips one that means nothing here.
    pub(super) fn declaration_attribute(&mut self, attribute: Attribute, seen: &mut Seen, flags: &mut Flags) -> Parsed {
        match attribute.name {
            Name::Synthetic => {
                *flags = *flags | Flags::SYNTHETIC;
                self.finish(attribute)
            }
            Name::Deprecated => self.finish(attribute),
            _ => self.reflective_attribute(attribute, seen),
        }
    }

    /// Reads an attribute that a record component may have too, or skips one that means nothing here.
    pub(super) fn reflective_attribute(&mut self, attribute: Attribute, seen: &mut Seen) -> Parsed {
        use Name::*;
        match attribute.name {
            Signature => {
                self.only_once(attribute, seen)?;
                return self.index_attribute(attribute, tag::UTF8);
            }
            RuntimeVisibleAnnotations
            | RuntimeInvisibleAnnotations
            | RuntimeVisibleTypeAnnotations
            | RuntimeInvisibleTypeAnnotations => self.only_once(attribute, seen)?,
            _ => {}
        }
        self.skip(attribute)
    }
}
