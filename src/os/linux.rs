//! The calls of Linux that `rustix` has no safe form of, and what `/proc` says about a process.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd};

use memmap2::{Mmap, MmapMut, MmapOptions};

/// Part of a file, mapped read-only.
pub fn map(file: BorrowedFd<'_>, offset: u64, size: usize) -> io::Result<Mmap> {
    // SAFETY: others may change these bytes, which is what a Java program maps a file for. They are only ever copied
    // as plain data, and no check depends on their staying the same.
    unsafe { MmapOptions::new().offset(offset).len(size).map(file.as_raw_fd()) }
}

/// Part of a file, mapped for writing. Changes to a mapping that is not `shared` never reach the file.
pub fn map_mut(file: BorrowedFd<'_>, offset: u64, size: usize, shared: bool) -> io::Result<MmapMut> {
    let mut options = MmapOptions::new();
    options.offset(offset).len(size);
    // SAFETY: as for `map`.
    unsafe { if shared { options.map_mut(file.as_raw_fd()) } else { options.map_copy(file.as_raw_fd()) } }
}

/// Whether all pages of a mapping, from the start of one on, are in memory.
pub fn is_resident(bytes: &[u8]) -> bool {
    let mut pages = vec![0u8; bytes.len().div_ceil(rustix::param::page_size())];
    // SAFETY: it reads no byte of the range, and writes one byte for each of its pages.
    let status = unsafe { libc::mincore(bytes.as_ptr().cast_mut().cast(), bytes.len(), pages.as_mut_ptr()) };
    status == 0 && pages.iter().all(|page| page & 1 != 0)
}

/// What a process holds of a range of a file.
#[derive(Clone, Copy)]
pub enum Lock {
    None = libc::F_UNLCK as isize,
    Shared = libc::F_RDLCK as isize,
    Exclusive = libc::F_WRLCK as isize,
}

/// Sets the lock on a range, without waiting. A size of 0 reaches to any end that the file will have.
pub fn set_lock(file: BorrowedFd<'_>, start: i64, size: i64, lock: Lock) -> io::Result<()> {
    let range = libc::flock { l_type: lock as _, l_whence: libc::SEEK_SET as _, l_start: start, l_len: size, l_pid: 0 };
    // SAFETY: the descriptor is open, and the command reads one `flock`.
    let status = unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETLK, &raw const range) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

type Search<K, E> = unsafe extern "C" fn(K, *mut E, *mut c_char, usize, *mut *mut E) -> c_int;

/// Finds an entry of the user or group database, and reads it while the strings that it points to last.
///
/// # Safety
/// `search` is one of the `get…_r` functions, and `key` is valid for it.
unsafe fn look_up<K: Copy, E, T>(search: Search<K, E>, key: K, read: impl FnOnce(&E) -> T) -> Option<T> {
    let (mut entry, mut strings, mut found) = (MaybeUninit::uninit(), vec![0; 1024], std::ptr::null_mut());
    // SAFETY: each pointer is to as much room as the function is told of.
    while unsafe { search(key, entry.as_mut_ptr(), strings.as_mut_ptr(), strings.len(), &mut found) } == libc::ERANGE {
        strings.resize(2 * strings.len(), 0);
    }
    // SAFETY: `found` is null, or points to `entry`, which is then filled.
    unsafe { found.as_ref() }.map(read)
}

/// The name of a user.
pub fn user_name(id: u32) -> Option<Vec<u8>> {
    // SAFETY: any id is valid, and an entry has a name.
    unsafe { look_up(libc::getpwuid_r, id, |user| CStr::from_ptr(user.pw_name).to_bytes().to_vec()) }
}

/// The name of a group.
pub fn group_name(id: u32) -> Option<Vec<u8>> {
    // SAFETY: any id is valid, and an entry has a name.
    unsafe { look_up(libc::getgrgid_r, id, |group| CStr::from_ptr(group.gr_name).to_bytes().to_vec()) }
}

/// The id of a user.
pub fn user_id(name: &CStr) -> Option<u32> {
    // SAFETY: the name is a C string.
    unsafe { look_up(libc::getpwnam_r, name.as_ptr(), |user| user.pw_uid) }
}

/// The id of a group.
pub fn group_id(name: &CStr) -> Option<u32> {
    // SAFETY: the name is a C string.
    unsafe { look_up(libc::getgrnam_r, name.as_ptr(), |group| group.gr_gid) }
}

/// How many seconds the local time is ahead of UTC now.
pub fn utc_offset() -> i64 {
    let mut time = MaybeUninit::uninit();
    // SAFETY: the result is null, or points to `time`, which is then filled. jvmem never changes its environment.
    let time = unsafe { libc::localtime_r(&libc::time(std::ptr::null_mut()), time.as_mut_ptr()).as_ref() };
    time.map_or(0, |time| time.tm_gmtoff)
}

/// A process that is running.
pub struct Process {
    pub parent: i64,
    /// In milliseconds since 1970.
    pub started: i64,
    pub cpu_nanos: i64,
    pub virtual_bytes: i64,
}

impl Process {
    /// The process with this id, if there is one.
    pub fn find(id: i64) -> Option<Process> {
        let status = std::fs::read(format!("/proc/{id}/stat")).ok()?;
        let status = String::from_utf8_lossy(&status);
        // The second field is a name in brackets, which may hold anything. They are numbered from 1, as in proc(5).
        let fields: Vec<_> = status.rsplit_once(')')?.1.split_whitespace().collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<i64>().ok();
        let system = std::fs::read_to_string("/proc/stat").ok()?;
        let booted: i64 = system.lines().find_map(|line| line.strip_prefix("btime ")?.parse().ok())?;
        let ticks = rustix::param::clock_ticks_per_second() as i64;
        Some(Process {
            parent: field(4)?,
            virtual_bytes: field(23)?,
            started: booted * 1000 + field(22)? * 1000 / ticks,
            cpu_nanos: (field(14)? + field(15)?) * (1_000_000_000 / ticks),
        })
    }

    /// The id of every process.
    pub fn ids() -> Vec<i64> {
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
    }

    /// The program of a process, the words of its command line, and its user.
    pub fn command(id: i64) -> (Option<String>, Vec<String>, Option<String>) {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let program = std::fs::read_link(format!("/proc/{id}/exe")).ok().map(|path| path.display().to_string());
        let line = std::fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
        let words = line.strip_suffix(&[0]).into_iter().flat_map(|line| line.split(|&byte| byte == 0)).map(text);
        let user = rustix::fs::stat(format!("/proc/{id}")).ok().and_then(|status| user_name(status.st_uid));
        (program, words.collect(), user.as_deref().map(text))
    }
}
