//! A VM's open files.
//!
//! The numbers that Java sees are the VM's own. So a program reaches only what it opened, a run of the model has the
//! same numbers everywhere, and whatever is left open is closed with the VM.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use rustix::event::PollFlags;
use rustix::fs::{FileType, SeekFrom};
use rustix::io::{Errno, retry_on_intr};

use super::errors::{Host, errno_of};
use super::waiting::{announce, await_ready};
use crate::vm::runtime::{Env, Obj, Result, Vm, field};

pub const FILE_DESCRIPTOR: &str = "java/io/FileDescriptor";
/// What a pipe that is ready for writing takes without blocking.
const PIPE_BUFFER: usize = rustix::pipe::PIPE_BUF;

/// An open file. It is closed once it has no number and no call uses it.
pub struct Open {
    handle: Handle,
    pub source: Source,
    /// Whether a call waits until it can proceed. On the host it always would.
    pub blocking: AtomicBool,
    /// Set before a channel is closed, to end the calls that wait on it.
    pub closing: AtomicBool,
}

enum Handle {
    Standard(i32),
    Owned(OwnedFd),
}

/// Who decides when a file is ready.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// It always is.
    Disk,
    /// Another process, or the user.
    Outside,
    /// This VM, which has both ends.
    Inside,
}

impl AsFd for Open {
    fn as_fd(&self) -> BorrowedFd<'_> {
        match &self.handle {
            Handle::Standard(0) => rustix::stdio::stdin(),
            Handle::Standard(1) => rustix::stdio::stdout(),
            Handle::Standard(_) => rustix::stdio::stderr(),
            Handle::Owned(file) => file.as_fd(),
        }
    }
}

impl Open {
    fn new(handle: Handle, source: Source) -> Arc<Open> {
        Arc::new(Open { handle, source, blocking: AtomicBool::new(true), closing: AtomicBool::new(false) })
    }

    pub fn file_type(&self) -> Host<FileType> {
        Ok(FileType::from_raw_mode(rustix::fs::fstat(self)?.st_mode))
    }

    pub fn size(&self) -> Host<i64> {
        Ok(rustix::fs::fstat(self)?.st_size)
    }

    pub fn seek(&self, to: SeekFrom) -> Host<i64> {
        Ok(rustix::fs::seek(self, to)? as i64)
    }

    pub fn position(&self) -> Host<i64> {
        self.seek(SeekFrom::Current(0))
    }

    /// How many bytes can be read without blocking.
    pub fn available(&self) -> Host<i32> {
        let count = match self.source {
            Source::Disk => self.size()? - self.position()?,
            _ => match rustix::io::ioctl_fionread(self) {
                Ok(count) => count as i64,
                Err(_) => self.size()? - self.position()?,
            },
        };
        Ok(count.clamp(0, i32::MAX.into()) as i32)
    }

    /// Reads at least a byte, or none at the end. Only a thread that is `interruptible` can get `EINTR`.
    pub fn read(&self, env: &mut Env, into: &mut [u8], interruptible: bool) -> Result<Host<usize>> {
        if let Err(errno) = self.ready(env, PollFlags::IN, interruptible)? {
            return Ok(if self.closing.load(Ordering::SeqCst) { Ok(0) } else { Err(errno) });
        }
        let count = env.blocking(|_| retry_on_intr(|| rustix::io::read(self, &mut *into)))?;
        self.changed(&env.vm);
        Ok(count)
    }

    /// Writes all bytes, unless something stops it after the first.
    pub fn write(&self, env: &mut Env, bytes: &[u8], interruptible: bool) -> Result<Host<usize>> {
        if let Handle::Standard(number @ 1..) = self.handle {
            return env.blocking(|vm| vm.options.console.write(number, bytes).map(|()| bytes.len()).map_err(errno_of));
        }
        let most = if self.source == Source::Disk { usize::MAX } else { PIPE_BUFFER };
        let mut written = 0;
        while written < bytes.len() {
            let piece = &bytes[written..][..most.min(bytes.len() - written)];
            let count = match self.ready(env, PollFlags::OUT, interruptible)? {
                Ok(()) => env.blocking(|_| retry_on_intr(|| rustix::io::write(self, piece)))?,
                Err(errno) => Err(errno),
            };
            match count {
                Ok(count) => written += count,
                Err(errno) if written == 0 => return Ok(Err(errno)),
                Err(_) => break,
            }
            self.changed(&env.vm);
        }
        Ok(Ok(written))
    }

    fn ready(&self, env: &mut Env, events: PollFlags, interruptible: bool) -> Result<Host<()>> {
        if self.source == Source::Disk {
            return Ok(Ok(()));
        }
        let timeout = (!self.blocking.load(Ordering::Relaxed)).then_some(0);
        Ok(await_ready(env, &[(self, events)], timeout, interruptible)?.map(drop))
    }

    fn changed(&self, vm: &Vm) {
        if self.source == Source::Inside {
            announce(vm);
        }
    }
}

fn source_of(file: impl AsFd) -> Source {
    match rustix::fs::fstat(file).map(|status| FileType::from_raw_mode(status.st_mode)) {
        Ok(FileType::Fifo | FileType::Socket | FileType::CharacterDevice | FileType::Unknown) => Source::Outside,
        _ => Source::Disk,
    }
}

/// Open files by number.
pub struct Descriptors(Mutex<Vec<Option<Arc<Open>>>>);

impl Default for Descriptors {
    fn default() -> Descriptors {
        let sources = [source_of(rustix::stdio::stdin()), Source::Outside, Source::Outside];
        let standard = (0..).zip(sources).map(|(number, source)| Some(Open::new(Handle::Standard(number), source)));
        Descriptors(Mutex::new(standard.collect()))
    }
}

/// Gives a file a number.
pub fn add(vm: &Vm, file: OwnedFd) -> i32 {
    let source = source_of(&file);
    add_from(vm, file, source)
}

pub fn add_from(vm: &Vm, file: OwnedFd, source: Source) -> i32 {
    add_shared(vm, Open::new(Handle::Owned(file), source))
}

/// Gives an open file the lowest free number after those of the standard streams.
pub fn add_shared(vm: &Vm, open: Arc<Open>) -> i32 {
    let descriptors = vm.state::<Descriptors>();
    let mut table = descriptors.0.lock();
    let number = (3..table.len()).find(|&number| table[number].is_none()).unwrap_or(table.len());
    if number == table.len() {
        table.push(None);
    }
    table[number] = Some(open);
    number as i32
}

pub fn get(vm: &Vm, number: i32) -> Host<Arc<Open>> {
    vm.state::<Descriptors>().0.lock().get(number as usize).cloned().flatten().ok_or(Errno::BADF)
}

pub fn count(vm: &Vm) -> usize {
    vm.state::<Descriptors>().0.lock().iter().flatten().count()
}

pub fn close(vm: &Vm, number: i32) -> Host<()> {
    let open = vm.state::<Descriptors>().0.lock().get_mut(number as usize).and_then(Option::take);
    if open.ok_or(Errno::BADF)?.source == Source::Inside {
        announce(vm);
    }
    Ok(())
}

/// The number in a `FileDescriptor`, which is -1 once it is closed.
pub fn number_of(env: &mut Env, descriptor: Obj) -> Result<i32> {
    env.get(descriptor, field!(FILE_DESCRIPTOR, "fd"))
}

pub fn set_number(env: &mut Env, descriptor: Obj, number: i32) -> Result<()> {
    env.set(descriptor, field!(FILE_DESCRIPTOR, "fd"), number)
}

/// The file of a `FileDescriptor`.
pub fn file_of(env: &mut Env, descriptor: Obj) -> Result<Host<Arc<Open>>> {
    let number = number_of(env, descriptor)?;
    Ok(get(&env.vm, number))
}
