//! What `java.io.File` asks of the file system. Most failures are a plain `false` or 0.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

use rustix::fs::{Access, AtFlags, CWD, Mode, OFlags, Timespec, Timestamps, UTIME_OMIT};
use rustix::io::Errno;

use super::errors::{OrThrow, errno_of, io_exception};
use crate::vm::runtime::{Env, FromJava, NativeClass, Obj, Result, Value, class, field, native};

pub const NATIVES: &[NativeClass] = &[NativeClass(
    "java/io/UnixFileSystem",
    &[
        native!("canonicalize0", |_: &mut Env, _: (), path: String| canonicalize(Path::new(&path))),
        native!("getBooleanAttributes0", attributes),
        native!("checkAccess|checkAccess0", may_access),
        native!("getLastModifiedTime|getLastModifiedTime0", modified),
        native!("setLastModifiedTime|setLastModifiedTime0", set_modified),
        native!("getLength|getLength0", length),
        native!("setPermission|setPermission0", set_permission),
        native!("setReadOnly|setReadOnly0", |env: &mut Env, _: (), file| set_permission(
            env,
            (),
            file,
            2,
            false,
            false
        )),
        native!("createFileExclusively|createFileExclusively0", create),
        native!("createDirectory|createDirectory0", |_: &mut Env, _: (), File(path)| Ok(fs::create_dir(path).is_ok())),
        native!("delete0", delete),
        native!("rename0", |_: &mut Env, _: (), File(from), File(to)| Ok(fs::rename(from, to).is_ok())),
        native!("list|list0", list),
        native!("getSpace|getSpace0", space),
        native!("getNameMax0", longest_name),
    ],
)];

/// The path of a `java.io.File`.
struct File(String);

impl FromJava for File {
    fn from_java(env: &mut Env, value: Value) -> Result<File> {
        let file = Obj::from_java(env, value)?;
        env.get(file, field!("java/io/File", "path")).map(File)
    }
}

/// Resolves the links in as much of an absolute path as exists, and the dots in the rest.
fn canonicalize(path: &Path) -> Result<String> {
    let names: Vec<_> = path.components().collect();
    let (mut resolved, mut known) = (PathBuf::new(), names.len());
    while known > 0 {
        match names[..known].iter().collect::<PathBuf>().canonicalize() {
            Ok(real) => {
                resolved = real;
                break;
            }
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => known -= 1,
            Err(error) if error.kind() == ErrorKind::PermissionDenied || known == names.len() => known -= 1,
            Err(error) => return Err(io_exception(errno_of(error))),
        }
    }
    for name in &names[known..] {
        if *name == Component::ParentDir { _ = resolved.pop() } else { resolved.push(name) }
    }
    Ok(resolved.to_string_lossy().into_owned())
}

/// Whether it exists (1), and is a regular file (2) or a folder (4).
fn attributes(_: &mut Env, _: (), File(path): File) -> Result<i32> {
    Ok(fs::metadata(path).map_or(0, |status| 1 | i32::from(status.is_file()) << 1 | i32::from(status.is_dir()) << 2))
}

/// The library's bits for reading, writing and running are those of POSIX.
fn may_access(_: &mut Env, _: (), File(path): File, access: i32) -> Result<bool> {
    Ok(rustix::fs::access(path, Access::from_bits_truncate(access as _)).is_ok())
}

fn set_permission(_: &mut Env, _: (), File(path): File, access: i32, enable: bool, owner_only: bool) -> Result<bool> {
    let bits = access as u32 * if owner_only { 0o100 } else { 0o111 };
    let mode = fs::metadata(&path).map(|status| if enable { status.mode() | bits } else { status.mode() & !bits });
    Ok(mode.and_then(|mode| fs::set_permissions(path, fs::Permissions::from_mode(mode))).is_ok())
}

fn modified(_: &mut Env, _: (), File(path): File) -> Result<i64> {
    Ok(fs::metadata(path).map_or(0, |status| status.mtime().saturating_mul(1000) + status.mtime_nsec() / 1_000_000))
}

fn set_modified(_: &mut Env, _: (), File(path): File, millis: i64) -> Result<bool> {
    let times = Timestamps {
        last_access: Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT },
        last_modification: Timespec { tv_sec: millis / 1000, tv_nsec: millis % 1000 * 1_000_000 },
    };
    Ok(rustix::fs::utimensat(CWD, path, &times, AtFlags::empty()).is_ok())
}

fn length(_: &mut Env, _: (), File(path): File) -> Result<i64> {
    Ok(fs::metadata(path).map_or(0, |status| status.len() as i64))
}

fn create(_: &mut Env, _: (), path: String) -> Result<bool> {
    match rustix::fs::open(path, OFlags::RDWR | OFlags::CREATE | OFlags::EXCL, Mode::from_raw_mode(0o666)) {
        Err(Errno::EXIST) => Ok(false),
        outcome => outcome.or_throw().map(|_| true),
    }
}

fn delete(_: &mut Env, _: (), File(path): File) -> Result<bool> {
    Ok(fs::remove_file(&path).or_else(|_| fs::remove_dir(&path)).is_ok())
}

fn list(env: &mut Env, _: (), File(path): File) -> Result<Option<Obj>> {
    let names = env.blocking(|_| {
        let entries = fs::read_dir(path).ok()?.map_while(std::io::Result::ok);
        Some(entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect::<Vec<_>>())
    })?;
    names.map(|names| env.array_of(class!("[Ljava/lang/String;"), names)).transpose()
}

/// The total (0), free or usable bytes of a file's partition.
fn space(env: &mut Env, _: (), File(path): File, which: i32) -> Result<i64> {
    let free = env.field(field!("java/io/FileSystem", "SPACE_FREE"))?;
    let free: i32 = env.get_static(free)?;
    Ok(rustix::fs::statvfs(path).map_or(0, |store| {
        let blocks = match which {
            0 => store.f_blocks,
            _ if which == free => store.f_bfree,
            _ => store.f_bavail,
        };
        store.f_frsize.saturating_mul(blocks) as i64
    }))
}

fn longest_name(_: &mut Env, _: (), path: Option<String>) -> Result<i64> {
    Ok(path.and_then(|path| rustix::fs::statvfs(path).ok()).map_or(255, |store| store.f_namemax as i64))
}
