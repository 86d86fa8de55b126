//! Why verification of a method stopped.

use std::fmt;

use super::frame::Frame;
use crate::classfile::ErrorKind;

pub(super) type Checked<T = ()> = Result<T, Box<Fault>>;

pub(super) struct Fault {
    pub kind: ErrorKind,
    pub section: &'static str,
    pub message: String,
    pub reason: String,
    pub expected: Option<Frame>,
    /// Whether the inference verifier gets no second say at version 50.
    pub is_final: bool,
}

impl Fault {
    /// A `VerifyError`.
    #[cold]
    pub fn new(section: &'static str, message: impl fmt::Display) -> Box<Fault> {
        let (kind, message) = (ErrorKind::Verify, message.to_string());
        Box::new(Fault { kind, section, message, reason: String::new(), expected: None, is_final: false })
    }

    /// A `ClassFormatError` that is only found at link time.
    #[cold]
    pub fn malformed(section: &'static str, message: impl fmt::Display) -> Box<Fault> {
        Box::new(Fault { kind: ErrorKind::ClassFormat, ..*Fault::new(section, message) })
    }

    pub fn because(mut self: Box<Self>, reason: String) -> Box<Fault> {
        self.reason = reason;
        self
    }

    pub fn finally(mut self: Box<Self>) -> Box<Fault> {
        self.is_final = true;
        self
    }
}
