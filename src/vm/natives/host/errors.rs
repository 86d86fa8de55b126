//! The host's errors, as the class library words them.

use rustix::io::Errno;

use crate::vm::runtime::{Abrupt, Result, raise};

pub const IO_EXCEPTION: &str = "java/io/IOException";

/// The outcome of a host call.
pub type Host<T> = std::result::Result<T, Errno>;

/// What `strerror` says.
pub fn describe(errno: Errno) -> String {
    let text = errno.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}

pub fn errno_of(error: std::io::Error) -> Errno {
    Errno::from_io_error(&error).unwrap_or(Errno::INVAL)
}

pub fn io_exception(errno: Errno) -> Abrupt {
    raise(IO_EXCEPTION, describe(errno))
}

pub trait OrThrow<T> {
    /// Makes a failure an IOException.
    fn or_throw(self) -> Result<T>;
}

impl<T> OrThrow<T> for Host<T> {
    fn or_throw(self) -> Result<T> {
        self.map_err(io_exception)
    }
}
