//! The errors that an area raises in a Java program. Each displays as the message of its Java error.

use super::LoaderId;

/// A stack has no room for another frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the stack is full")]
pub struct StackOverflowError;

/// An area outside the heap is at its limit, or the host has no more to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OutOfMemoryError {
    /// The method area.
    #[error("Metaspace")]
    Metaspace,
    /// Direct memory.
    #[error("Unable to allocate {requested} bytes")]
    Direct {
        /// The size that was refused.
        requested: usize,
    },
}

/// A name would come to mean two classes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum LinkageError {
    /// The loader knows a class of this name already (JVMS §5.3.5).
    #[error("{loader} attempted duplicate class definition for {name}.")]
    Duplicate { loader: LoaderId, name: String },
    /// The loader has to agree with another one on this name, and does not (JVMS §5.3.4).
    #[error("loader constraint violation: {loader} and another loader have different classes named {name}")]
    Constraint { loader: LoaderId, name: String },
}

/// Why a class is not defined.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DefinitionError {
    /// Its name is taken, or constrained to another class.
    #[error(transparent)]
    Linkage(#[from] LinkageError),
    /// It does not fit.
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemoryError),
}
