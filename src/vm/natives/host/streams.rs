//! The streams and descriptors of `java.io`, and its console.

use std::sync::Arc;

use rustix::fs::{FileType, Mode, OFlags, SeekFrom};
use rustix::io::{Errno, retry_on_intr};
use rustix::termios::{self, LocalModes, OptionalActions, isatty};

use super::descriptors::{self, FILE_DESCRIPTOR, Open, file_of, number_of, set_number};
use super::errors::{IO_EXCEPTION, OrThrow, describe};
use crate::vm::runtime::{Abrupt, Env, FromJava, NativeClass, Obj, Result, Value, field, native, raise};

const INPUT: &str = "java/io/FileInputStream";
const OUTPUT: &str = "java/io/FileOutputStream";
const RANDOM_ACCESS: &str = "java/io/RandomAccessFile";

pub const NATIVES: &[NativeClass] = &[
    NativeClass(
        FILE_DESCRIPTOR,
        &[
            native!("getHandle", |_: &mut Env| Ok(-1i64)),
            native!("getAppend", appends),
            native!("close0", close),
            native!("sync|sync0", sync),
        ],
    ),
    NativeClass("java/io/FileCleanable", &[native!("cleanupClose0", close_number)]),
    NativeClass(INPUT, &[native!("open0", open_input), native!("isRegularFile0", is_regular_file)]),
    NativeClass(OUTPUT, &[native!("open0", open_output)]),
    NativeClass(RANDOM_ACCESS, &[native!("open0", open_random_access)]),
    NativeClass(
        "java/io/FileInputStream|java/io/FileOutputStream|java/io/RandomAccessFile",
        &[
            native!("read0", read_byte),
            native!("readBytes|readBytes0", read_bytes),
            native!("write|write0", |env: &mut Env, this: Stream, byte: i8| write_all(env, &this, &[byte as u8])),
            native!("writeBytes|writeBytes0", write_bytes),
            native!("length|length0", |_: &mut Env, this: Stream| this.open()?.size().or_throw()),
            native!("position0|getFilePointer", |_: &mut Env, this: Stream| this.open()?.position().or_throw()),
            native!("available0", |_: &mut Env, this: Stream| this.open()?.available().or_throw()),
            native!("skip0", skip),
            native!("seek0", seek),
            native!("setLength|setLength0", set_length),
        ],
    ),
    NativeClass(
        "java/io/Console|jdk/internal/io/JdkConsoleImpl",
        &[
            native!("encoding", |_: &mut Env| Ok(Value::NULL)),
            native!("istty", |env: &mut Env| Ok(terminals(env)? & 0b110 == 0b110)),
            native!("ttyStatus", terminals),
            native!("echo", echo),
        ],
    ),
];

/// The file of a `FileInputStream`, a `FileOutputStream` or a `RandomAccessFile`, unless it is closed.
struct Stream(Option<Arc<Open>>);

impl FromJava for Stream {
    fn from_java(env: &mut Env, value: Value) -> Result<Stream> {
        let stream = Obj::from_java(env, value)?;
        let descriptor = descriptor_of(env, stream)?;
        Ok(Stream(file_of(env, descriptor)?.ok()))
    }
}

impl Stream {
    fn open(&self) -> Result<&Open> {
        self.0.as_deref().ok_or_else(|| raise(IO_EXCEPTION, "Stream Closed"))
    }
}

fn descriptor_of(env: &mut Env, stream: Obj) -> Result<Obj> {
    let key = env.class_of(stream)?.lineage().find_map(|class| match () {
        () if class.is(OUTPUT) => Some(field!(OUTPUT, "fd")),
        () if class.is(INPUT) => Some(field!(INPUT, "fd")),
        () => None,
    });
    env.get(stream, key.unwrap_or(field!(RANDOM_ACCESS, "fd")))
}

fn appends(env: &mut Env, number: i32) -> Result<bool> {
    let flags = descriptors::get(&env.vm, number).and_then(rustix::fs::fcntl_getfl);
    Ok(flags.is_ok_and(|flags| flags.contains(OFlags::APPEND)))
}

fn close(env: &mut Env, descriptor: Obj) -> Result<()> {
    let number = number_of(env, descriptor)?;
    set_number(env, descriptor, -1)?;
    close_number(env, number)
}

pub fn close_number(env: &mut Env, number: i32) -> Result<()> {
    if number == -1 { Ok(()) } else { descriptors::close(&env.vm, number).or_throw() }
}

fn sync(env: &mut Env, descriptor: Obj) -> Result<()> {
    let file = file_of(env, descriptor)?;
    env.blocking(|_| file.and_then(rustix::fs::fsync))?.map_err(|_| raise("java/io/SyncFailedException", "sync failed"))
}

fn open_input(env: &mut Env, this: Obj, path: String) -> Result<()> {
    open(env, this, &path, OFlags::RDONLY)
}

fn open_output(env: &mut Env, this: Obj, path: String, append: bool) -> Result<()> {
    open(env, this, &path, OFlags::WRONLY | OFlags::CREATE | if append { OFlags::APPEND } else { OFlags::TRUNC })
}

fn open_random_access(env: &mut Env, this: Obj, path: String, mode: i32) -> Result<()> {
    let meanings = [(2, OFlags::RDWR | OFlags::CREATE), (4, OFlags::SYNC), (8, OFlags::DSYNC)];
    open(env, this, &path, meanings.into_iter().filter(|(bit, _)| mode & bit != 0).map(|(_, flags)| flags).collect())
}

fn open(env: &mut Env, stream: Obj, path: &str, flags: OFlags) -> Result<()> {
    let opened = env.blocking(|_| {
        let file = retry_on_intr(|| rustix::fs::open(path, flags | OFlags::CLOEXEC, Mode::from_raw_mode(0o666)))?;
        if FileType::from_raw_mode(rustix::fs::fstat(&file)?.st_mode).is_dir() { Err(Errno::ISDIR) } else { Ok(file) }
    })?;
    let file =
        opened.map_err(|errno| raise("java/io/FileNotFoundException", format_args!("{path} ({})", describe(errno))))?;
    let (descriptor, number) = (descriptor_of(env, stream)?, descriptors::add(&env.vm, file));
    set_number(env, descriptor, number)?;
    env.set(descriptor, field!(FILE_DESCRIPTOR, "append"), flags.contains(OFlags::APPEND))
}

fn is_regular_file(_: &mut Env, this: Stream) -> Result<bool> {
    Ok(this.0.is_some_and(|file| file.file_type() == Ok(FileType::RegularFile)))
}

fn check_range(env: &mut Env, array: Obj, start: i32, count: i32) -> Result<()> {
    let fits = start >= 0 && count >= 0 && start as u32 + count as u32 <= env.length(array)?;
    if fits { Ok(()) } else { Err(Abrupt::bare("IndexOutOfBoundsException")) }
}

fn read_byte(env: &mut Env, this: Stream) -> Result<i32> {
    let mut byte = [0];
    Ok(if this.open()?.read(env, &mut byte, false)?.or_throw()? == 0 { -1 } else { byte[0].into() })
}

fn read_bytes(env: &mut Env, this: Stream, array: Obj, start: i32, count: i32) -> Result<i32> {
    check_range(env, array, start, count)?;
    if count == 0 {
        return Ok(0);
    }
    let mut bytes = vec![0; count as usize];
    let count = this.open()?.read(env, &mut bytes, false)?.or_throw()?;
    env.write_bytes(array, start, &bytes[..count])?;
    Ok(if count == 0 { -1 } else { count as i32 })
}

fn write_bytes(env: &mut Env, this: Stream, array: Obj, start: i32, count: i32) -> Result<()> {
    check_range(env, array, start, count)?;
    let bytes = env.read_bytes(array, start, count)?;
    write_all(env, &this, &bytes)
}

fn write_all(env: &mut Env, stream: &Stream, mut bytes: &[u8]) -> Result<()> {
    while !bytes.is_empty() {
        bytes = &bytes[stream.open()?.write(env, bytes, false)?.or_throw()?..];
    }
    Ok(())
}

fn skip(_: &mut Env, this: Stream, count: i64) -> Result<i64> {
    this.open()?.seek(SeekFrom::Current(count)).or_throw().map(|_| count)
}

fn seek(_: &mut Env, this: Stream, position: i64) -> Result<()> {
    this.open()?.seek(SeekFrom::Start(position as u64)).or_throw().map(drop)
}

fn set_length(env: &mut Env, this: Stream, length: i64) -> Result<()> {
    let file = this.open()?;
    env.blocking(|_| rustix::fs::ftruncate(file, length as u64))?.or_throw()?;
    file.seek(SeekFrom::Start(file.position().or_throw()?.min(length) as u64)).or_throw().map(drop)
}

/// A bit for each standard stream that is a terminal, that of the input highest.
fn terminals(env: &mut Env) -> Result<i32> {
    Ok((0..3).fold(0, |bits, number| bits << 1 | i32::from(descriptors::get(&env.vm, number).is_ok_and(isatty))))
}

/// Says whether the terminal echoed before.
fn echo(_: &mut Env, on: bool) -> Result<bool> {
    let mut settings = termios::tcgetattr(rustix::stdio::stdin()).or_throw()?;
    let before = settings.local_modes.contains(LocalModes::ECHO);
    settings.local_modes.set(LocalModes::ECHO, on);
    termios::tcsetattr(rustix::stdio::stdin(), OptionalActions::Now, &settings).or_throw().map(|()| before)
}
