//! Fields and methods (JVMS §4.5, §4.6).

use std::fmt;

use super::class::Attributes;
use super::reader::u16_at;
use super::{ClassFile, Code, Flags, Text, annotations, descriptor};
use crate::Kind;

/// What the parser keeps of a field or method.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Member {
    pub index: u16,
    pub flags: Flags,
    pub name: u16,
    pub descriptor: u16,
    /// The offset of the count of attributes.
    pub attributes: u32,
    /// The offset of the body of a method's `Code` or a static field's `ConstantValue`, or 0.
    pub value: u32,
}

/// A field that a class declares.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub(super) file: &'a ClassFile,
    pub(super) member: &'a Member,
}

/// A method that a class declares.
#[derive(Clone, Copy)]
pub struct Method<'a> {
    pub(super) file: &'a ClassFile,
    pub(super) member: &'a Member,
}

/// An entry of `MethodParameters` (JVMS §4.7.24). Reflection checks it, not the parser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodParameter {
    /// The index of the name in the pool, or 0.
    pub name_index: u16,
    /// The modifiers.
    pub flags: Flags,
}

/// The annotations on a method that speak to the VM. They count only in classes that the VM trusts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VmAnnotations {
    /// `@CallerSensitive`.
    pub caller_sensitive: bool,
    /// `@Hidden`: left out of stack traces.
    pub hidden: bool,
    /// `@LambdaForm.Compiled`.
    pub lambda_form_compiled: bool,
    /// `@ReservedStackAccess`.
    pub reserved_stack_access: bool,
}

macro_rules! shared_by {
    ($($view:ident),*) => {$(
        impl<'a> $view<'a> {
            /// The declaring class.
            #[inline]
            pub fn class(self) -> &'a ClassFile {
                self.file
            }

            /// The position in file order.
            #[inline]
            pub fn index(self) -> usize {
                self.member.index.into()
            }

            /// The access flags, with `ACC_SYNTHETIC` also for a `Synthetic` attribute.
            #[inline]
            pub fn flags(self) -> Flags {
                self.member.flags
            }

            /// The name.
            #[inline]
            pub fn name(self) -> Text<'a> {
                self.file.text(self.member.name)
            }

            /// The descriptor.
            #[inline]
            pub fn descriptor(self) -> Text<'a> {
                self.file.text(self.member.descriptor)
            }

            /// The generic signature.
            pub fn signature(self) -> Option<Text<'a>> {
                self.table().signature()
            }

            /// The body of `RuntimeVisibleAnnotations`, unchecked.
            pub fn annotations(self) -> Option<&'a [u8]> {
                self.table().annotations()
            }

            /// The body of `RuntimeVisibleTypeAnnotations`, unchecked.
            pub fn type_annotations(self) -> Option<&'a [u8]> {
                self.table().type_annotations()
            }

            /// The name and body of every attribute.
            #[inline]
            pub fn attributes(self) -> impl Iterator<Item = (Text<'a>, &'a [u8])> {
                self.table().iter()
            }

            #[inline]
            fn table(self) -> Attributes<'a> {
                self.file.attributes_at(self.member.attributes)
            }
        }

        impl fmt::Debug for $view<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}.{}:{}", self.file.name(), self.name(), self.descriptor())
            }
        }
    )*};
}

shared_by!(Field, Method);

impl Field<'_> {
    /// The kind of value it holds.
    #[inline]
    pub fn kind(self) -> Kind {
        descriptor::kind(self.descriptor()).unwrap_or(Kind::Reference)
    }

    /// The pool index of a static field's initial value, which is of the field's type.
    #[inline]
    pub fn constant_value(self) -> Option<u16> {
        (self.member.value != 0).then(|| u16_at(self.file.tail(self.member.value), 0))
    }

    /// If the field is `@Contended`, the pool index of its group's name, or 0 for a group of its own.
    pub fn contended_group(self) -> Option<u16> {
        annotations::contended_group(self.file, self.annotations())
    }
}

impl<'a> Method<'a> {
    /// The code, unless the method is native or abstract.
    #[inline]
    pub fn code(self) -> Option<Code<'a>> {
        Code::read(self.file, self.file.tail(self.member.value))
    }

    /// The classes in the `throws` clause.
    pub fn exceptions(self) -> impl ExactSizeIterator<Item = Text<'a>> + Clone {
        self.file.class_list(self.table().get("Exceptions", 45).unwrap_or_default())
    }

    /// The body of `RuntimeVisibleParameterAnnotations`, unchecked.
    pub fn parameter_annotations(self) -> Option<&'a [u8]> {
        self.table().get("RuntimeVisibleParameterAnnotations", 49)
    }

    /// The body of `AnnotationDefault`, unchecked.
    pub fn annotation_default(self) -> Option<&'a [u8]> {
        self.table().get("AnnotationDefault", 49)
    }

    /// The entries of `MethodParameters`, if there is such an attribute.
    pub fn parameters(self) -> Option<impl ExactSizeIterator<Item = MethodParameter> + 'a> {
        let (rows, _) = self.table().get("MethodParameters", 45)?.get(1..)?.as_chunks::<4>();
        Some(rows.iter().map(|row| MethodParameter { name_index: u16_at(row, 0), flags: Flags(u16_at(row, 2)) }))
    }

    /// The annotations that speak to the VM.
    pub fn vm_annotations(self) -> VmAnnotations {
        let mut found = VmAnnotations::default();
        for (name, _) in annotations::each(self.file, self.annotations()) {
            match name.as_bytes() {
                b"Ljdk/internal/reflect/CallerSensitive;" => found.caller_sensitive = true,
                b"Ljdk/internal/vm/annotation/Hidden;" => found.hidden = true,
                b"Ljava/lang/invoke/LambdaForm$Compiled;" => found.lambda_form_compiled = true,
                b"Ljdk/internal/vm/annotation/ReservedStackAccess;" => found.reserved_stack_access = true,
                _ => {}
            }
        }
        found
    }
}
