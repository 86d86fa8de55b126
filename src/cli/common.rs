//! What the commands share: how they fail, and their common options.

use std::process::ExitCode;
use std::{fmt, io};

pub use crate::vm::nearest;

/// What a command ends with: its exit status, or why it could not start or finish.
pub type Outcome = Result<ExitCode, Failure>;

/// Bad usage or an unreadable argument. Any error converts to it with `?`.
#[derive(Debug)]
pub enum Failure {
    Message(String),
    /// Whoever read our output has seen enough, as `head` does.
    ClosedPipe,
}

impl Failure {
    pub fn new(message: impl fmt::Display) -> Failure {
        Failure::Message(message.to_string())
    }

    pub fn report(self) -> ExitCode {
        match self {
            Failure::Message(message) => {
                anstream::eprintln!("Error: {message}");
                ExitCode::from(2)
            }
            Failure::ClosedPipe => ExitCode::SUCCESS,
        }
    }
}

impl<E: std::error::Error + 'static> From<E> for Failure {
    fn from(error: E) -> Failure {
        match (&error as &dyn std::error::Error).downcast_ref::<io::Error>() {
            Some(error) if error.kind() == io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => Failure::new(error),
        }
    }
}

/// The value of `--format`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[allow(dead_code)]
pub enum OutputFormat {
    #[default]
    Text,
    Tsv,
    Json,
}
