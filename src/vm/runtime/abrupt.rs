//! The ways in which the VM's own code ends early.

use std::borrow::Cow;

use crate::Violation;
use crate::areas::StackOverflowError;
use crate::classfile::LinkageError;

pub type Result<T> = std::result::Result<T, Abrupt>;

#[derive(Debug)]
pub enum Abrupt {
    /// A Java exception that has no object yet.
    Raise(Box<Raise>),
    /// A Java exception, whose object is the thread's pending one.
    Thrown,
    /// These two are made without running Java code, for there may be no room to.
    StackOverflow,
    HeapExhausted,
    /// A rule of the spec is broken. It ends the run.
    Violation(Violation),
    /// The VM has halted, and the thread must end without running anything.
    Halt,
}

#[derive(Debug)]
pub struct Raise {
    /// The name of a boot class. One with no package is in `java.lang`.
    pub class: Cow<'static, str>,
    pub message: Option<String>,
}

/// A Java exception, such as `raise("java/io/IOException", "Stream Closed")` or `raise("InternalError", …)`.
#[cold]
pub fn raise(class: impl Into<Cow<'static, str>>, message: impl std::fmt::Display) -> Abrupt {
    Abrupt::Raise(Box::new(Raise { class: class.into(), message: Some(message.to_string()) }))
}

impl Abrupt {
    /// A Java exception with no message.
    #[cold]
    pub fn bare(class: &'static str) -> Abrupt {
        Abrupt::Raise(Box::new(Raise { class: class.into(), message: None }))
    }

    pub fn null_pointer() -> Abrupt {
        Abrupt::bare("NullPointerException")
    }

    /// Whether Java code could catch it.
    pub fn is_exception(&self) -> bool {
        !matches!(self, Abrupt::Violation(_) | Abrupt::Halt)
    }
}

impl From<Violation> for Abrupt {
    fn from(violation: Violation) -> Abrupt {
        Abrupt::Violation(violation)
    }
}

impl From<StackOverflowError> for Abrupt {
    fn from(_: StackOverflowError) -> Abrupt {
        Abrupt::StackOverflow
    }
}

impl From<LinkageError> for Abrupt {
    fn from(error: LinkageError) -> Abrupt {
        raise(error.kind.class_name(), error.detailed_message())
    }
}
