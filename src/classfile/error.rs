//! Why a class cannot be loaded or linked.

use std::fmt;

use super::{Text, TextBuf};

/// The Java class that a failure is thrown as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum ErrorKind {
    ClassFormat,
    UnsupportedClassVersion,
    Verify,
    NoClassDefFound,
    IncompatibleClassChange,
    IllegalAccess,
    ClassCircularity,
    /// A class in a `java.*` package. Not a `LinkageError` in Java, but a reason not to load.
    Security,
    /// A hierarchy too deep to load.
    StackOverflow,
}

impl ErrorKind {
    /// The internal name of the class, such as `java/lang/VerifyError`.
    pub const fn class_name(self) -> &'static str {
        match self {
            ErrorKind::ClassFormat => "java/lang/ClassFormatError",
            ErrorKind::UnsupportedClassVersion => "java/lang/UnsupportedClassVersionError",
            ErrorKind::Verify => "java/lang/VerifyError",
            ErrorKind::NoClassDefFound => "java/lang/NoClassDefFoundError",
            ErrorKind::IncompatibleClassChange => "java/lang/IncompatibleClassChangeError",
            ErrorKind::IllegalAccess => "java/lang/IllegalAccessError",
            ErrorKind::ClassCircularity => "java/lang/ClassCircularityError",
            ErrorKind::Security => "java/lang/SecurityException",
            ErrorKind::StackOverflow => "java/lang/StackOverflowError",
        }
    }

    /// The name without its package.
    pub fn simple_name(self) -> &'static str {
        &self.class_name()["java/lang/".len()..]
    }
}

/// A class was refused. Displays as Java prints the exception.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkageError {
    /// What to throw.
    pub kind: ErrorKind,
    /// The exception's message, worded as HotSpot's.
    pub message: String,
    /// The section of the JVMS that is broken, such as `4.7.3`; empty if none is.
    pub section: &'static str,
    /// How far into the class file the parser had read.
    pub offset: Option<u32>,
    /// Where in the code the verifier stopped.
    pub code: Option<Box<CodeFault>>,
    /// The class that was looked for in vain, if that is the cause.
    pub missing: Option<TextBuf>,
}

/// The place of a fault in a method, and the evidence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CodeFault {
    /// The class, name and descriptor, as in `p/C.run(I)V`.
    pub method: String,
    /// The instruction at fault.
    pub pc: Option<u32>,
    /// What is wrong, where the message alone does not say.
    pub reason: String,
    /// The instructions around `pc`, each with its own pc.
    pub listing: Vec<(u32, String)>,
    /// The frame that the verifier derived.
    pub found: Option<String>,
    /// The frame that the stack map declares.
    pub expected: Option<String>,
}

impl LinkageError {
    /// An error with no more than a message.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        LinkageError { kind, message: message.into(), section: "", offset: None, code: None, missing: None }
    }

    /// No loader has a class called `name`.
    pub fn missing(name: Text<'_>) -> Self {
        let error = LinkageError::new(ErrorKind::NoClassDefFound, name.to_string());
        LinkageError { missing: Some(name.to_buf()), ..error.citing("5.3") }
    }

    /// Names the section of the JVMS that is broken.
    #[must_use]
    pub fn citing(self, section: &'static str) -> Self {
        LinkageError { section, ..self }
    }

    /// The message, followed by the place and evidence as in HotSpot's `VerifyError`.
    pub fn detailed_message(&self) -> String {
        let Some(code) = &self.code else { return self.message.clone() };
        let pc = code.pc.map(|pc| format!(" @{pc}")).unwrap_or_default();
        let mut text = format!("{}\nException Details:\n  Location:\n    {}{pc}\n", self.message, code.method);
        let reason = Some(&code.reason).filter(|reason| !reason.is_empty());
        let parts =
            [("Reason", reason), ("Current Frame", code.found.as_ref()), ("Stackmap Frame", code.expected.as_ref())];
        for (title, body) in parts {
            text.extend(body.map(|body| format!("  {title}:\n    {body}\n")));
        }
        text
    }
}

impl fmt::Display for LinkageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "java.lang.{}: {}", self.kind.simple_name(), self.message)
    }
}

impl std::error::Error for LinkageError {}

impl From<Box<LinkageError>> for LinkageError {
    fn from(boxed: Box<LinkageError>) -> Self {
        *boxed
    }
}
