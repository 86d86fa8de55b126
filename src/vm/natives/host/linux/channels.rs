//! The channels of files and pipes, with their locks and mappings.

use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rustix::fs::{FileType, SeekFrom};
use rustix::io::{Errno, retry_on_intr};
use rustix::pipe::PipeFlags;
use rustix::process::Resource;

use crate::Kind;
use crate::areas::Block;
use crate::os::linux::{self, Lock};
use crate::vm::natives::host::descriptors::{self, Open, Source, file_of, number_of, set_number};
use crate::vm::natives::host::errors::{Host, IO_EXCEPTION, OrThrow, errno_of, io_exception};
use crate::vm::natives::host::streams::close_number;
use crate::vm::natives::host::waiting::{announce, await_ready, interrupt};
use crate::vm::runtime::{Env, FromJava, NativeClass, Obj, Result, Value, field, native, raise};

/// The library's `IOStatus`.
const END: i32 = -1;
const UNAVAILABLE: i32 = -2;
pub const INTERRUPTED: i32 = -3;
pub const UNSUPPORTED: i32 = -4;

/// The most bytes that one call moves to or from a stream.
const STREAM_PIECE: usize = 1 << 20;
/// Nanoseconds between two tries for a lock that another process has.
const LOCK_RETRY: u64 = 10_000_000;

pub const NATIVES: &[NativeClass] = &[
    NativeClass(
        "sun/nio/ch/IOUtil",
        &[
            native!("fdVal", number_of),
            native!("setfdVal", set_number),
            native!("fdLimit", |_: &mut Env| Ok(descriptor_limit().min(i32::MAX.into()) as i32)),
            native!("iovMax", |_: &mut Env| Ok(1024)),
            native!("writevMax", |_: &mut Env| Ok(i64::from(i32::MAX))),
            native!("makePipe", make_pipe),
            native!("configureBlocking", |_: &mut Env, File(file), blocking| {
                file.blocking.store(blocking, Ordering::Relaxed);
                Ok(())
            }),
        ],
    ),
    NativeClass(
        "sun/nio/ch/NativeThread",
        &[
            native!("current|current0", |env: &mut Env| Ok(i64::from(env.thread.id))),
            native!("signal|signal0", |env: &mut Env, thread: i64| {
                interrupt(&env.vm, thread as u32);
                Ok(())
            }),
            native!("supportPendingSignals0", |_: &mut Env| Ok(false)),
        ],
    ),
    NativeClass(
        "sun/nio/ch/NativeThread|sun/nio/ch/FileDispatcherImpl|sun/nio/ch/UnixDispatcher",
        &[native!("init|init0", |_: &mut Env| Ok(()))],
    ),
    NativeClass(
        // On JDK 25 a pipe has the dispatcher of sockets.
        "sun/nio/ch/FileDispatcherImpl|sun/nio/ch/UnixFileDispatcherImpl|sun/nio/ch/UnixDispatcher|\
         sun/nio/ch/SocketDispatcher",
        &[
            native!("read0", |env: &mut Env, File(file), address, size: i32| read_status(read_direct(
                env,
                &file,
                address,
                size as usize
            )?)),
            native!("write0", |env: &mut Env, File(file), address, size: i32| status(write_direct(
                env,
                &file,
                address,
                size as usize
            )?)),
            native!("pread0", read_at),
            native!("pwrite0", write_at),
            native!("readv0", scatter),
            native!("writev0", gather),
            native!("seek0", seek),
            native!("size0", |_: &mut Env, File(file)| file.size().or_throw()),
            native!("available0", |_: &mut Env, File(file)| file.available().or_throw()),
            native!("isOther0", is_other),
            native!("truncate0", |env: &mut Env, File(file), size: i64| {
                status(env.blocking(|_| rustix::fs::ftruncate(file, size as u64))?.map(|()| 0))
            }),
            native!("force0", |env: &mut Env, File(file), with_metadata: bool| {
                let sync = if with_metadata { rustix::fs::fsync } else { rustix::fs::fdatasync };
                status(env.blocking(|_| sync(file))?.map(|()| 0))
            }),
            native!("lock0", lock),
            native!("release0", |_: &mut Env, File(file), start, size| set_lock(&file, start, size, Lock::None)
                .or_throw()),
            native!("setDirect0", |_: &mut Env, File(file)| Ok(rustix::fs::fstatvfs(file).or_throw()?.f_frsize as i32)),
            native!("preClose0", prepare_to_close),
            native!("close0", |env: &mut Env, descriptor| number_of(env, descriptor)
                .and_then(|number| close_number(env, number))),
            native!("closeIntFD", close_number),
            native!("canTransferToFromOverlappedMap0", |_: &mut Env| Ok(true)),
            native!("allocationGranularity0", granularity),
            native!("map0", map),
        ],
    ),
    NativeClass(
        "sun/nio/ch/FileChannelImpl",
        &[
            native!("initIDs", granularity),
            native!("maxDirectTransferSize0", |_: &mut Env| Ok(i32::MAX)),
            native!("map0", |env: &mut Env, this: Obj, mode, offset, size, sync| {
                let file = env.get(this, field!("sun/nio/ch/FileChannelImpl", "fd"))?;
                map(env, file, mode, offset, size, sync)
            }),
        ],
    ),
    NativeClass(
        "sun/nio/ch/FileChannelImpl|sun/nio/ch/FileDispatcherImpl|sun/nio/ch/UnixFileDispatcherImpl",
        &[
            // The library then transfers through a mapping or a buffer.
            native!("transferTo0|transferFrom0", |_: &mut Env| Ok(i64::from(UNSUPPORTED))),
            native!("unmap0", |env: &mut Env, address| Ok(env.vm.direct.unregister(address).map(|()| 0)?)),
        ],
    ),
    NativeClass(
        "sun/nio/ch/FileKey",
        &[
            native!("init(Ljava/io/FileDescriptor;[J)V", |env: &mut Env, File(file), into| {
                (0..).zip(key_of(&file)?).try_for_each(|(index, part)| env.set_element(into, index, part))
            }),
            native!("init", |env: &mut Env, this, File(file)| {
                let [device, inode] = key_of(&file)?;
                env.set(this, field!("sun/nio/ch/FileKey", "st_dev"), device)?;
                env.set(this, field!("sun/nio/ch/FileKey", "st_ino"), inode)
            }),
        ],
    ),
    NativeClass(
        "java/nio/MappedMemoryUtils",
        &[
            native!("isLoaded0", |env: &mut Env, address, size: i64| Ok(env.vm.direct.with_bytes(
                address,
                size as usize,
                linux::is_resident
            )?)),
            // Both are only advice: the library loads the pages by reading them.
            native!("load0|unload0", |_: &mut Env| Ok(())),
            native!("force0", |env: &mut Env, _: (), address| env
                .blocking(|vm| vm.direct.flush(address))??
                .map_err(errno_of)
                .or_throw()),
        ],
    ),
];

/// The file of a `FileDescriptor`.
pub struct File(pub Arc<Open>);

impl FromJava for File {
    fn from_java(env: &mut Env, value: Value) -> Result<File> {
        let descriptor = Obj::from_java(env, value)?;
        file_of(env, descriptor)?.map(File).or_throw()
    }
}

/// How many files the process may have open.
pub fn descriptor_limit() -> i64 {
    rustix::process::getrlimit(Resource::Nofile).current.map_or(i64::MAX, |limit| limit as i64)
}

/// A count of bytes, or the reason why there is none.
pub fn status(outcome: Host<usize>) -> Result<i32> {
    match outcome {
        Ok(count) => Ok(count as i32),
        Err(Errno::AGAIN) => Ok(UNAVAILABLE),
        Err(Errno::INTR) => Ok(INTERRUPTED),
        Err(errno) => Err(io_exception(errno)),
    }
}

fn read_status(outcome: Host<usize>) -> Result<i32> {
    if outcome == Ok(0) { Ok(END) } else { status(outcome) }
}

/// A disk reads straight into direct memory. A stream may take for ever, so it must not keep others out of the region.
pub fn read_direct(env: &mut Env, file: &Open, address: i64, size: usize) -> Result<Host<usize>> {
    if file.source == Source::Disk {
        let read = |into: &mut [u8]| retry_on_intr(|| rustix::io::read(file, &mut *into));
        return Ok(env.blocking(|vm| vm.direct.with_bytes_mut(address, size, read))??);
    }
    let mut bytes = vec![0; size.min(STREAM_PIECE)];
    let outcome = file.read(env, &mut bytes, true)?;
    env.vm.direct.write_bytes(address, &bytes[..outcome.unwrap_or(0)])?;
    Ok(outcome)
}

pub fn write_direct(env: &mut Env, file: &Open, address: i64, size: usize) -> Result<Host<usize>> {
    if file.source == Source::Disk {
        let write = |bytes: &[u8]| retry_on_intr(|| rustix::io::write(file, bytes));
        return Ok(env.blocking(|vm| vm.direct.with_bytes(address, size, write))??);
    }
    let size = if file.blocking.load(Ordering::Relaxed) { size } else { size.min(STREAM_PIECE) };
    let bytes = env.vm.direct.with_bytes(address, size, <[u8]>::to_vec)?;
    file.write(env, &bytes, true)
}

fn read_at(env: &mut Env, File(file): File, address: i64, size: i32, position: i64) -> Result<i32> {
    let read = |into: &mut [u8]| rustix::io::pread(file, into, position as u64);
    read_status(env.blocking(|vm| vm.direct.with_bytes_mut(address, size as usize, read))??)
}

fn write_at(env: &mut Env, File(file): File, address: i64, size: i32, position: i64) -> Result<i32> {
    let write = |bytes: &[u8]| rustix::io::pwrite(file, bytes, position as u64);
    status(env.blocking(|vm| vm.direct.with_bytes(address, size as usize, write))??)
}

/// Transfers each of `count` pairs of an address and a size, until one falls short. `transfer` is told the total so far.
fn each_vector(
    env: &mut Env,
    (vectors, count): (i64, i32),
    mut transfer: impl FnMut(&mut Env, i64, usize, usize) -> Result<Host<usize>>,
) -> Result<Host<usize>> {
    let mut total = 0;
    for vector in (0..count).map(|index| vectors + 16 * i64::from(index)) {
        let (address, size) = (env.vm.direct.load(vector, Kind::Long)?, env.vm.direct.load(vector + 8, Kind::Long)?);
        let size = (size as usize).min(i32::MAX as usize - total);
        match transfer(env, address as i64, size, total)? {
            Ok(moved) if moved == size => total += moved,
            Err(errno) if total == 0 => return Ok(Err(errno)),
            last => return Ok(Ok(total + last.unwrap_or(0))),
        }
    }
    Ok(Ok(total))
}

fn scatter(env: &mut Env, File(file): File, vectors: i64, count: i32) -> Result<i64> {
    let outcome = each_vector(env, (vectors, count), |env, address, size, total| {
        let would_wait = total > 0 && file.source != Source::Disk && file.available() == Ok(0);
        if would_wait { Ok(Ok(0)) } else { read_direct(env, &file, address, size) }
    })?;
    read_status(outcome).map(i64::from)
}

fn gather(env: &mut Env, File(file): File, vectors: i64, count: i32) -> Result<i64> {
    let outcome = each_vector(env, (vectors, count), |env, address, size, _| write_direct(env, &file, address, size))?;
    status(outcome).map(i64::from)
}

/// A negative position only asks for the current one.
fn seek(_: &mut Env, File(file): File, position: i64) -> Result<i64> {
    file.seek(u64::try_from(position).map_or(SeekFrom::Current(0), SeekFrom::Start)).or_throw()
}

fn is_other(_: &mut Env, File(file): File) -> Result<bool> {
    Ok(!matches!(file.file_type().or_throw()?, FileType::RegularFile | FileType::Directory | FileType::Symlink))
}

fn key_of(file: &Open) -> Result<[i64; 2]> {
    rustix::fs::fstat(file).map(|status| [status.st_dev as i64, status.st_ino as i64]).or_throw()
}

/// The numbers of the two ends, that for reading in the high half.
fn make_pipe(env: &mut Env, blocking: bool) -> Result<i64> {
    let ends: [_; 2] = rustix::pipe::pipe_with(PipeFlags::CLOEXEC).or_throw()?.into();
    let [source, sink] = ends.map(|end| descriptors::add_from(&env.vm, end, Source::Inside));
    for end in [source, sink] {
        descriptors::get(&env.vm, end).or_throw()?.blocking.store(blocking, Ordering::Relaxed);
    }
    Ok(i64::from(source) << 32 | i64::from(sink))
}

fn prepare_to_close(env: &mut Env, File(file): File) -> Result<()> {
    file.closing.store(true, Ordering::SeqCst);
    announce(&env.vm);
    Ok(())
}

fn set_lock(file: &Open, start: i64, size: i64, lock: Lock) -> Host<()> {
    linux::set_lock(file.as_fd(), start, if size == i64::MAX { 0 } else { size }, lock).map_err(errno_of)
}

/// 0 once it has the lock, -1 if another process has, and 2 if the wait is interrupted.
fn lock(env: &mut Env, File(file): File, wait: bool, start: i64, size: i64, shared: bool) -> Result<i32> {
    loop {
        match set_lock(&file, start, size, if shared { Lock::Shared } else { Lock::Exclusive }) {
            Err(Errno::AGAIN | Errno::ACCESS) if !wait => return Ok(-1),
            Err(Errno::AGAIN | Errno::ACCESS) => {}
            outcome => return outcome.or_throw().map(|()| 0),
        }
        if await_ready(env, &[], Some(LOCK_RETRY), true)? == Err(Errno::INTR) {
            return Ok(2);
        }
    }
}

fn granularity(_: &mut Env) -> Result<i64> {
    Ok(rustix::param::page_size() as i64)
}

/// The modes are read-only (0), shared (1) and private.
fn map(env: &mut Env, File(file): File, mode: i32, offset: i64, size: i64, sync: bool) -> Result<i64> {
    if sync {
        return Err(raise(IO_EXCEPTION, "map with mode MAP_SYNC unsupported"));
    }
    let (file, offset, size) = (file.as_fd(), offset as u64, size as usize);
    let block = match mode {
        0 => linux::map(file, offset, size).map(|block| Box::new(block) as Box<dyn Block>),
        _ => linux::map_mut(file, offset, size, mode == 1).map(|block| Box::new(block) as _),
    };
    let address = match block.map_err(errno_of) {
        Err(Errno::NOMEM) => None,
        block => env.vm.direct.register(block.or_throw()?).ok(),
    };
    address.ok_or_else(|| raise("OutOfMemoryError", "Map failed"))
}
