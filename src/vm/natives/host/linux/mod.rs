//! The natives of the class library's Linux edition. Its flags and error numbers are the host's own.

pub mod channels;
pub mod events;
pub mod file_system;
pub mod mounts;
pub mod process;

use std::ffi::{CStr, CString};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;

use rustix::io::Errno;

use super::descriptors::{self, Open};
use super::errors::Host;
use crate::vm::runtime::{Abrupt, Env, FromJava, IntoJava, Result, Value, method};

fn unix_exception(env: &mut Env, errno: Errno) -> Abrupt {
    let constructor = method!("sun/nio/fs/UnixException", "<init>", "(I)V");
    env.throw_new(|env| env.construct(constructor, &[errno.raw_os_error().into()]))
}

/// As a native's result, a failure is a UnixException.
impl<T: IntoJava> IntoJava for Host<T> {
    fn into_java(self, env: &mut Env) -> Result<Value> {
        self.map_err(|errno| unix_exception(env, errno))?.into_java(env)
    }
}

/// A new `byte[]`.
struct Bytes(Vec<u8>);

impl IntoJava for Bytes {
    fn into_java(self, env: &mut Env) -> Result<Value> {
        self.0.as_slice().into_java(env)
    }
}

/// A C string, from its address in direct memory.
struct Name(CString);

impl FromJava for Name {
    fn from_java(env: &mut Env, value: Value) -> Result<Name> {
        let (address, direct) = (i64::from_java(env, value)?, &env.vm.direct);
        let room = direct.region(address).map_or(1, |region| region.address + region.size as i64 - address).max(1);
        let name =
            direct.with_bytes(address, room as usize, |bytes| CStr::from_bytes_until_nul(bytes).map(Into::into))?;
        name.map(Name).map_err(|_| unix_exception(env, Errno::FAULT))
    }
}

/// An open file, from its number.
struct Numbered(Arc<Open>);

impl FromJava for Numbered {
    fn from_java(env: &mut Env, value: Value) -> Result<Numbered> {
        let number = i32::from_java(env, value)?;
        descriptors::get(&env.vm, number).map(Numbered).map_err(|errno| unix_exception(env, errno))
    }
}

/// The folder that a relative path starts in: an open one, or the current one.
struct At(Option<Arc<Open>>);

impl FromJava for At {
    fn from_java(env: &mut Env, value: Value) -> Result<At> {
        Ok(At(if let Value::Int(libc::AT_FDCWD) = value { None } else { Some(Numbered::from_java(env, value)?.0) }))
    }
}

impl AsFd for At {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_ref().map_or(rustix::fs::CWD, |folder| folder.as_fd())
    }
}
