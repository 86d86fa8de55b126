//! The system calls behind `java.nio.file`.

use std::ffi::{CStr, OsStr};
use std::os::fd::AsFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use rustix::fs::{self, Access, AtFlags, CWD, Dir, FileType, Gid, Mode, OFlags, StatxFlags, Timespec, Timestamps, Uid};
use rustix::io::{Errno, retry_on_intr};

use super::channels::{UNSUPPORTED, read_direct, write_direct};
use super::{At, Bytes, Name, Numbered};
use crate::Kind;
use crate::os::linux;
use crate::vm::natives::host::descriptors;
use crate::vm::natives::host::errors::{Host, describe, errno_of};
use crate::vm::natives::host::handles::Held;
use crate::vm::runtime::{Env, IntoJava, NativeClass, Obj, Result, Value, field, native};

const ATTRIBUTES: &str = "sun/nio/fs/UnixFileAttributes";
const STORE: &str = "sun/nio/fs/UnixFileStoreAttributes";
const FOLLOW: AtFlags = AtFlags::empty();
const NO_FOLLOW: AtFlags = AtFlags::SYMLINK_NOFOLLOW;

pub const NATIVES: &[NativeClass] = &[
    NativeClass(
        "sun/nio/fs/UnixNativeDispatcher",
        &[
            native!("init", capabilities),
            native!("strerror", |_: &mut Env, errno: i32| Ok(Bytes(strerror(errno).into()))),
            native!("getcwd", |_: &mut Env| Ok(rustix::process::getcwd([]).map(|path| Bytes(path.into())))),
            native!("open0", |env: &mut Env, path, flags, mode| open(env, At(None), path, flags, mode)),
            native!("openat0", open),
            native!("dup", |env: &mut Env, Numbered(file)| Ok(descriptors::add_shared(&env.vm, file))),
            native!("close0", |env: &mut Env, number| Ok(descriptors::close(&env.vm, number))),
            native!("read|read0", |env: &mut Env, Numbered(file), address, size: i32| {
                Ok(read_direct(env, &file, address, size as usize)?.map(|count| count as i32))
            }),
            native!("write|write0", |env: &mut Env, Numbered(file), address, size: i32| {
                Ok(write_direct(env, &file, address, size as usize)?.map(|count| count as i32))
            }),
            native!("link0", |_: &mut Env, Name(old), Name(new)| Ok(fs::link(old, new))),
            native!("symlink0", |_: &mut Env, Name(target), Name(link)| Ok(fs::symlink(target, link))),
            native!("readlink0", |_: &mut Env, Name(path)| Ok(
                fs::readlink(path, []).map(|target| Bytes(target.into()))
            )),
            native!("realpath0", real_path),
            native!("unlink0", |_: &mut Env, Name(path)| Ok(fs::unlink(path))),
            native!("unlinkat0", |_: &mut Env, at: At, Name(path), flags| Ok(fs::unlinkat(at, path, at_flags(flags)))),
            native!("rename0", |_: &mut Env, Name(from), Name(to)| Ok(fs::rename(from, to))),
            native!("renameat0", |_: &mut Env, a: At, Name(from), b: At, Name(to)| Ok(fs::renameat(a, from, b, to))),
            native!("mkdir0", |_: &mut Env, Name(path), bits| Ok(fs::mkdir(path, mode(bits)))),
            native!("rmdir0", |_: &mut Env, Name(path)| Ok(fs::rmdir(path))),
            native!("mknod0", |_: &mut Env, Name(path), bits: i32, device: i64| {
                Ok(fs::mknodat(CWD, path, FileType::from_raw_mode(bits as u32), mode(bits), device as u64))
            }),
            native!("opendir0", |env: &mut Env, Name(path)| {
                let folder = fs::open(path, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty());
                Ok(folder.and_then(Dir::new).map(|listing| Held::add(&env.vm, listing)))
            }),
            native!("fdopendir", list_open_folder),
            native!("readdir|readdir0", |_: &mut Env, Held::<Dir>(listing)| {
                Ok(listing
                    .lock()
                    .read()
                    .transpose()
                    .map(|entry| entry.map(|entry| Bytes(entry.file_name().to_bytes().into()))))
            }),
            native!("closedir", Held::<Dir>::remove),
            native!("stat0(JLsun/nio/fs/UnixFileAttributes;)V", |env: &mut Env, Name(path), into| status(
                env, CWD, &path, FOLLOW, into
            )),
            native!("stat0", |env: &mut Env, Name(path), into| status(env, CWD, &path, FOLLOW, into).map(number)),
            native!("lstat0", |env: &mut Env, Name(path), into| status(env, CWD, &path, NO_FOLLOW, into)),
            native!("fstat|fstat0", |env: &mut Env, Numbered(file), into| status(
                env,
                file,
                c"",
                AtFlags::EMPTY_PATH,
                into
            )),
            native!("fstatat0", |env: &mut Env, at: At, Name(path), flags, into| status(
                env,
                at,
                &path,
                at_flags(flags),
                into
            )),
            native!("stat1", |_: &mut Env, Name(path)| Ok(fs::stat(path).map_or(0, |status| status.st_mode as i32))),
            native!("statvfs0", store_status),
            native!("exists0", |_: &mut Env, Name(path)| Ok(fs::access(path, Access::EXISTS).is_ok())),
            native!("access0(JI)V", access),
            native!("access0", |env: &mut Env, path, wanted| access(env, path, wanted).map(number)),
            native!("chmod0", |_: &mut Env, Name(path), bits| Ok(fs::chmod(path, mode(bits)))),
            native!("fchmod|fchmod0", |_: &mut Env, Numbered(file), bits| Ok(fs::fchmod(file, mode(bits)))),
            native!("fchmodat0", |_: &mut Env, at: At, Name(path), bits, flags| Ok(fs::chmodat(
                at,
                path,
                mode(bits),
                at_flags(flags)
            ))),
            native!("fchmodatNoFollowSupported0", |_: &mut Env| Ok(false)),
            native!("chown0", |_: &mut Env, Name(path), user, group| Ok(set_owner(CWD, &path, user, group, FOLLOW))),
            native!("lchown0", |_: &mut Env, Name(path), user, group| Ok(set_owner(
                CWD, &path, user, group, NO_FOLLOW
            ))),
            native!("fchown|fchown0", |_: &mut Env, Numbered(file), user, group| Ok(set_owner(
                file,
                c"",
                user,
                group,
                AtFlags::EMPTY_PATH
            ))),
            native!("utimes0", |_: &mut Env, Name(path), a, m| Ok(fs::utimensat(
                CWD,
                path,
                &times(a, m, MICROS),
                FOLLOW
            ))),
            native!("lutimes0", |_: &mut Env, Name(path), a, m| Ok(fs::utimensat(
                CWD,
                path,
                &times(a, m, MICROS),
                NO_FOLLOW
            ))),
            native!("futimes|futimes0", |_: &mut Env, Numbered(file), a, m| Ok(fs::futimens(
                file,
                &times(a, m, MICROS)
            ))),
            native!("futimens|futimens0", |_: &mut Env, Numbered(file), a, m| Ok(fs::futimens(
                file,
                &times(a, m, NANOS)
            ))),
            native!("utimensat0", |_: &mut Env, at: At, Name(path), a, m, flags| Ok(fs::utimensat(
                at,
                path,
                &times(a, m, NANOS),
                at_flags(flags)
            ))),
            native!("getpwuid", |_: &mut Env, id: i32| Ok(linux::user_name(id as u32).map(Bytes).ok_or(Errno::NOENT))),
            native!("getgrgid", |_: &mut Env, id: i32| Ok(linux::group_name(id as u32).map(Bytes).ok_or(Errno::NOENT))),
            native!("getpwnam0", |_: &mut Env, Name(name)| Ok(linux::user_id(&name).map_or(-1, |id| id as i32))),
            native!("getgrnam0", |_: &mut Env, Name(name)| Ok(linux::group_id(&name).map_or(-1, |id| id as i32))),
            native!("fgetxattr0", |env: &mut Env, Numbered(file), Name(name), address, size: i32| {
                let get = |into: &mut [u8]| fs::fgetxattr(file, name, into).map(|size| size as i32);
                Ok(env.vm.direct.with_bytes_mut(address, size as usize, get)?)
            }),
            native!("fsetxattr0", |env: &mut Env, Numbered(file), Name(name), address, size: i32| {
                let set = |value: &[u8]| fs::fsetxattr(file, name, value, fs::XattrFlags::empty());
                Ok(env.vm.direct.with_bytes(address, size as usize, set)?)
            }),
            native!("fremovexattr0", |_: &mut Env, Numbered(file), Name(name)| Ok(fs::fremovexattr(file, name))),
            native!("flistxattr", |env: &mut Env, Numbered(file), address, size: i32| {
                let list = |into: &mut [u8]| fs::flistxattr(file, into).map(|size| size as i32);
                Ok(env.vm.direct.with_bytes_mut(address, size as usize, list)?)
            }),
        ],
    ),
    NativeClass(
        "sun/nio/fs/LinuxNativeDispatcher",
        &[
            native!("init", crate::vm::natives::nothing),
            // The first is only advice. Without the second the library copies through a buffer.
            native!("posix_fadvise", |_: &mut Env| Ok(0)),
            native!("directCopy0", |_: &mut Env| Ok(UNSUPPORTED)),
        ],
    ),
    NativeClass("sun/nio/fs/UnixCopyFile", &[native!("transfer", copy)]),
    NativeClass(
        "sun/nio/fs/UnixFileSystem",
        &[native!("bufferedCopy0", |env: &mut Env, to, from, _: (), _: (), cancel| copy(env, to, from, cancel))],
    ),
];

/// Every optional call: those at a folder, those that set times, extended attributes, and the time of birth.
fn capabilities(env: &mut Env) -> Result<i32> {
    Ok(1 << 16 | if env.vm.release() < 25 { 0b11_1110 } else { 0b1010 })
}

fn strerror(errno: i32) -> String {
    if (1..4096).contains(&errno) {
        describe(Errno::from_raw_os_error(errno))
    } else {
        format!("Unknown error {errno}")
    }
}

/// The error's number, or 0.
fn number(outcome: Host<()>) -> i32 {
    outcome.err().map_or(0, Errno::raw_os_error)
}

fn mode(bits: i32) -> Mode {
    Mode::from_raw_mode(bits as u32)
}

fn at_flags(bits: i32) -> AtFlags {
    AtFlags::from_bits_retain(bits as u32)
}

fn open(env: &mut Env, at: At, Name(path): Name, flags: i32, bits: i32) -> Result<Host<i32>> {
    // Direct memory is not aligned on the host as unbuffered transfers need.
    let flags = OFlags::from_bits_retain(flags as u32).difference(OFlags::DIRECT) | OFlags::CLOEXEC;
    let file = env.blocking(|_| retry_on_intr(|| fs::openat(&at, &path, flags, mode(bits))))?;
    Ok(file.map(|file| descriptors::add(&env.vm, file)))
}

/// The listing takes the place of the folder's number.
fn list_open_folder(env: &mut Env, number: i32) -> Result<Host<i64>> {
    let listing = descriptors::get(&env.vm, number).and_then(Dir::read_from);
    Ok(listing.and_then(|listing| descriptors::close(&env.vm, number).map(|()| Held::add(&env.vm, listing))))
}

fn real_path(_: &mut Env, Name(path): Name) -> Result<Host<Bytes>> {
    let real = std::fs::canonicalize(OsStr::from_bytes(path.as_bytes())).map_err(errno_of);
    Ok(real.map(|real| Bytes(real.into_os_string().into_vec())))
}

fn access(_: &mut Env, Name(path): Name, wanted: i32) -> Result<Host<()>> {
    Ok(fs::access(path, Access::from_bits_retain(wanted as _)))
}

fn status(env: &mut Env, at: impl AsFd, path: &CStr, flags: AtFlags, into: Obj) -> Result<Host<()>> {
    let status = match fs::statx(at, path, flags, StatxFlags::BASIC_STATS | StatxFlags::BTIME) {
        Ok(status) => status,
        Err(errno) => return Ok(Err(errno)),
    };
    let has_birth = status.stx_mask & StatxFlags::BTIME.bits() != 0;
    let birth = if has_birth { status.stx_btime } else { status.stx_mtime };
    macro_rules! set {
        ($type:ty: $($name:literal = $value:expr),*) => { $(env.set(into, field!(ATTRIBUTES, $name), $value as $type)?;)* };
    }
    set!(i32: "st_mode" = status.stx_mode, "st_nlink" = status.stx_nlink);
    set!(i32: "st_uid" = status.stx_uid, "st_gid" = status.stx_gid);
    set!(i64: "st_ino" = status.stx_ino, "st_size" = status.stx_size);
    set!(i64: "st_dev" = fs::makedev(status.stx_dev_major, status.stx_dev_minor));
    set!(i64: "st_rdev" = fs::makedev(status.stx_rdev_major, status.stx_rdev_minor));
    set!(i64: "st_atime_sec" = status.stx_atime.tv_sec, "st_atime_nsec" = status.stx_atime.tv_nsec);
    set!(i64: "st_mtime_sec" = status.stx_mtime.tv_sec, "st_mtime_nsec" = status.stx_mtime.tv_nsec);
    set!(i64: "st_ctime_sec" = status.stx_ctime.tv_sec, "st_ctime_nsec" = status.stx_ctime.tv_nsec);
    set!(i64: "st_birthtime_sec" = birth.tv_sec);
    // Updates of a release added these.
    for (name, value) in
        [("st_birthtime_nsec", Value::Long(birth.tv_nsec.into())), ("birthtime_available", has_birth.into())]
    {
        if let Some(field) = env.class_of(into)?.field_named(crate::classfile::Text::new(name)) {
            env.store(into, field.offset(), field.kind, value)?;
        }
    }
    Ok(Ok(()))
}

fn store_status(env: &mut Env, Name(path): Name, into: Obj) -> Result<Value> {
    let status = fs::statvfs(path).map_err(|errno| super::unix_exception(env, errno))?;
    env.set(into, field!(STORE, "f_frsize"), status.f_frsize as i64)?;
    env.set(into, field!(STORE, "f_blocks"), status.f_blocks as i64)?;
    env.set(into, field!(STORE, "f_bfree"), status.f_bfree as i64)?;
    env.set(into, field!(STORE, "f_bavail"), status.f_bavail as i64)?.into_java(env)
}

/// An id of -1 stays as it is.
fn set_owner(at: impl AsFd, path: &CStr, user: i32, group: i32, flags: AtFlags) -> Host<()> {
    let (user, group) =
        ((user != -1).then(|| Uid::from_raw(user as u32)), (group != -1).then(|| Gid::from_raw(group as u32)));
    fs::chownat(at, path, user, group, flags)
}

/// How many of a unit there are in a second.
const MICROS: i64 = 1_000_000;
const NANOS: i64 = 1_000_000_000;

/// The host refuses a time before 1970 that is not a whole second, and the library expects it to.
fn times(accessed: i64, modified: i64, unit: i64) -> Timestamps {
    let time = |time: i64| Timespec { tv_sec: time / unit, tv_nsec: time % unit * (NANOS / unit) };
    Timestamps { last_access: time(accessed), last_modification: time(modified) }
}

/// Copies the rest of a file, unless the `int` at `cancel` is set meanwhile.
fn copy(env: &mut Env, Numbered(to): Numbered, Numbered(from): Numbered, cancel: i64) -> Result<Host<()>> {
    let mut buffer = vec![0; 128 << 10];
    loop {
        let mut rest = match from.read(env, &mut buffer, false)? {
            Ok(count @ 1..) => &buffer[..count],
            end => return Ok(end.map(drop)),
        };
        if cancel != 0 && env.vm.direct.load(cancel, Kind::Int)? != 0 {
            return Ok(Err(Errno::CANCELED));
        }
        while !rest.is_empty() {
            match to.write(env, rest, false)? {
                Ok(count) => rest = &rest[count..],
                Err(errno) => return Ok(Err(errno)),
            }
        }
    }
}
