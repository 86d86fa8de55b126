//! The checks of loading (JVMS §5.3.5) and linking (§5.4.1, §4.10), for any way of keeping classes.

/// Fails with a `VerifyError` unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $section:literal, $($message:tt)+) => {
        if !$condition {
            return Err($crate::verify::fault::Fault::new($section, format_args!($($message)+)));
        }
    };
}

mod assign;
mod derive;
mod fault;
mod frame;
mod infer;
mod members;
pub mod offline;
mod operands;
mod stack_map;
mod step;
#[cfg(test)]
mod tests;
mod type_check;
mod types;
mod verifier;

pub use derive::{DeriveOptions, Derived, derive};
pub use verifier::verify;

use crate::classfile::{ClassFile, LinkageError, Text};

/// The loaded classes, as seen from the class at hand: the one being derived or verified.
pub trait Classes {
    /// A loaded class or interface. Arrays are never asked for.
    type Class: Copy + Eq;
    /// Why a class could not be had.
    type Error: From<LinkageError>;

    /// Loads a class, without linking it, through the defining loader of the class at hand. A class that is needed to
    /// derive itself is a `ClassCircularityError`, which is for this method to find.
    fn load(&mut self, name: Text<'_>) -> Result<Self::Class, Self::Error>;

    /// The class file of a loaded class.
    fn file(&self, class: Self::Class) -> &ClassFile;

    /// The direct superclass.
    fn superclass(&self, class: Self::Class) -> Option<Self::Class>;

    /// Whether `class` has the defining loader of the class at hand.
    fn same_loader(&self, class: Self::Class) -> bool;

    /// Whether `class` is in the run-time module of the class at hand, which is called `name`.
    fn same_module(&self, class: Self::Class, name: Text<'_>) -> bool {
        let _ = name;
        self.same_loader(class)
    }

    /// Whether the module of the class at hand, which is called `name`, reads that of `class` and has its package
    /// exported to it. Asked only of a public class in another module.
    fn is_exported(&self, class: Self::Class, name: Text<'_>) -> bool;
}

/// Whether `class` is in the run-time package of the class at hand, which is called `name` (JVMS §5.3).
fn same_package<C: Classes>(classes: &C, class: C::Class, name: Text<'_>) -> bool {
    classes.same_loader(class) && classes.file(class).name().package() == name.package()
}

/// `class` and its superclasses, upwards.
fn ancestry<C: Classes>(classes: &C, class: Option<C::Class>) -> impl Iterator<Item = C::Class> {
    std::iter::successors(class, |&class| classes.superclass(class))
}
