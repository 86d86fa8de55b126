//! The two machines: the checked model and the fast one.
//!
//! ```
//! use jvmem::classpath::embedded;
//! use jvmem::vm::{self, Console, Options};
//!
//! let demo = &embedded::demos()[0];
//! let (console, captured) = Console::capture();
//! let options = Options { checked: true, console, ..Options::demo(demo) };
//! assert_eq!(vm::run(options)?, 0);
//! assert_eq!(captured.stdout(), demo.output.as_bytes());
//! # Ok::<(), vm::RunError>(())
//! ```

mod boot;
mod command_line;
mod console;
mod errors;
mod escape;
pub(crate) mod interpreter;
mod library;
mod link;
pub(crate) mod meta;
mod natives;
mod options;
pub(crate) mod runtime;
mod translate;

pub use boot::run;
pub(crate) use boot::run_observed;
pub use command_line::nearest;
pub use console::{Captured, Console};
pub use errors::{Ending, RunError, StartError};
pub use options::{MAX_STACK, MIN_STACK, Main, Options};
