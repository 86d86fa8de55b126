//! Why a run has no exit status. A Java exception is not among the reasons: the program deals with those.

use crate::Violation;
use crate::classpath::ReadError;
use crate::layout::FlagError;

/// The program's exit status, or why it has none.
pub type Ending = Result<i32, RunError>;

/// A run that did not end as a Java program does.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RunError {
    /// The options or the JDK cannot be used.
    #[error(transparent)]
    Start(#[from] StartError),
    /// The class library failed while it was starting.
    #[error("Error occurred during initialization of VM\n{0}")]
    Boot(String),
    /// A rule of the spec is broken.
    #[error(transparent)]
    Violation(#[from] Violation),
    /// No thread of the model can go on.
    #[error("Deadlock: no thread can go on.{0}")]
    Deadlock(String),
    /// The model has run as many instructions as [`Options::fuel`](super::Options::fuel) allows.
    #[error("the program did not end within {0} instructions")]
    OutOfFuel(u64),
    /// A thread of the VM has panicked, which is a bug in jvmem.
    #[error("jvmem has crashed")]
    Panic,
}

/// Bad input: what it is, and why it cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct StartError(pub String);

impl StartError {
    pub(super) fn new(cause: impl std::fmt::Display) -> StartError {
        StartError(cause.to_string())
    }
}

impl From<ReadError> for StartError {
    fn from(error: ReadError) -> StartError {
        StartError::new(error)
    }
}

impl From<FlagError> for StartError {
    fn from(error: FlagError) -> StartError {
        StartError::new(error)
    }
}
