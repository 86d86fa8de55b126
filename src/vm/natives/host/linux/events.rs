//! Selectors and watch services.

use std::os::unix::net::UnixStream;
use std::sync::atomic::Ordering;

use rustix::event::epoll::{self, EventData, EventFlags};
use rustix::event::{EventfdFlags, PollFlags, Timespec};
use rustix::fs::inotify;
use rustix::io::Errno;

use super::channels::{File, INTERRUPTED, status};
use super::{Name, Numbered};
use crate::Kind;
use crate::vm::natives::host::descriptors::{self, Open, Source};
use crate::vm::natives::host::errors::{Host, OrThrow, errno_of};
use crate::vm::natives::host::waiting::{announce, await_ready};
use crate::vm::runtime::{Env, NativeClass, Obj, Result, class, native};

/// An event of a selector, as the library reads it from direct memory, is its kinds and then its file's number.
const EVENT_SIZE: i32 = 8;
const EVENT_NUMBER: i32 = 4;

pub const NATIVES: &[NativeClass] = &[
    NativeClass(
        "sun/nio/ch/EPoll",
        &[
            native!("eventSize", |_: &mut Env| Ok(EVENT_SIZE)),
            native!("eventsOffset", |_: &mut Env| Ok(0)),
            native!("dataOffset", |_: &mut Env| Ok(EVENT_NUMBER)),
            // With no sockets, all that it can watch is inside the VM.
            native!("create", |env: &mut Env| {
                Ok(descriptors::add_from(
                    &env.vm,
                    epoll::create(epoll::CreateFlags::CLOEXEC).or_throw()?,
                    Source::Inside,
                ))
            }),
            native!("ctl", control),
            native!("wait", select),
        ],
    ),
    NativeClass(
        "sun/nio/ch/EventFD",
        &[
            native!("eventfd0", |env: &mut Env| {
                let counter = rustix::event::eventfd(0, EventfdFlags::CLOEXEC).or_throw()?;
                Ok(descriptors::add_from(&env.vm, counter, Source::Inside))
            }),
            native!("set0", |env: &mut Env, Numbered(file)| status(file.write(env, &1u64.to_ne_bytes(), false)?)),
        ],
    ),
    NativeClass(
        "sun/nio/ch/IOUtil",
        &[
            native!("write1", |env: &mut Env, Numbered(file), byte: i8| status(file.write(
                env,
                &[byte as u8],
                false
            )?)),
            native!("drain1", |env: &mut Env, Numbered(file)| take(env, &file, &mut [0]).map(|count| count as i32)),
            native!("drain", drain),
        ],
    ),
    NativeClass(
        "sun/nio/ch/Net",
        &[
            native!("pollinValue", |_: &mut Env| Ok(libc::POLLIN)),
            native!("polloutValue|pollconnValue", |_: &mut Env| Ok(libc::POLLOUT)),
            native!("pollerrValue", |_: &mut Env| Ok(libc::POLLERR)),
            native!("pollhupValue", |_: &mut Env| Ok(libc::POLLHUP)),
            native!("pollnvalValue", |_: &mut Env| Ok(libc::POLLNVAL)),
            native!("poll", |env: &mut Env, File(file), events: i32, millis| {
                let ready =
                    await_ready(env, &[(&file, PollFlags::from_bits_retain(events as u16))], timeout(millis), true)?;
                Ok(ready.map_or(0, |events| i32::from(events[0].bits())))
            }),
        ],
    ),
    NativeClass(
        "sun/nio/fs/LinuxWatchService",
        &[
            // The kernel's `inotify_event`: four ints, and a name.
            native!("eventSize", |_: &mut Env| Ok(16)),
            native!("eventOffsets", |env: &mut Env| env.array_of(class!("[I"), [0, 4, 8, 12, 16])),
            native!("inotifyInit", |env: &mut Env| {
                let watcher = inotify::init(inotify::CreateFlags::CLOEXEC);
                Ok(watcher.map(|watcher| descriptors::add_from(&env.vm, watcher, Source::Outside)))
            }),
            native!("inotifyAddWatch", |_: &mut Env, Numbered(watcher), Name(path), kinds: i32| {
                Ok(inotify::add_watch(watcher, path, inotify::WatchFlags::from_bits_retain(kinds as u32)))
            }),
            native!("inotifyRmWatch", |_: &mut Env, Numbered(watcher), watch| Ok(inotify::remove_watch(
                watcher, watch
            ))),
            native!("configureBlocking", |_: &mut Env, Numbered(file), blocking| {
                file.blocking.store(blocking, Ordering::Relaxed);
                Ok(())
            }),
            native!("socketpair", connect_pair),
            native!("poll", |env: &mut Env, Numbered(a), Numbered(b)| {
                let ready = await_ready(env, &[(&a, PollFlags::IN), (&b, PollFlags::IN)], None, false)?;
                Ok(ready.map(|events| events.iter().filter(|events| !events.is_empty()).count() as i32))
            }),
        ],
    ),
];

/// In nanoseconds. A negative one never ends.
fn timeout(millis: i64) -> Option<u64> {
    u64::try_from(millis).ok().map(|millis| millis.saturating_mul(1_000_000))
}

/// Gives the error's number, or 0.
fn control(env: &mut Env, Numbered(selector): Numbered, operation: i32, number: i32, events: i32) -> Result<i32> {
    let (data, events) = (EventData::new_u64(number as u64), EventFlags::from_bits_retain(events as u32));
    let outcome = descriptors::get(&env.vm, number).and_then(|file| match operation {
        libc::EPOLL_CTL_ADD => epoll::add(selector, file, data, events),
        libc::EPOLL_CTL_MOD => epoll::modify(selector, file, data, events),
        _ => epoll::delete(selector, file),
    });
    announce(&env.vm);
    Ok(outcome.err().map_or(0, Errno::raw_os_error))
}

fn select(env: &mut Env, Numbered(selector): Numbered, address: i64, most: i32, millis: i32) -> Result<i32> {
    match await_ready(env, &[(&selector, PollFlags::IN)], timeout(millis.into()), false)? {
        Err(Errno::AGAIN) => return Ok(0),
        ready => ready.or_throw()?,
    };
    let mut events = vec![epoll::Event { flags: EventFlags::empty(), data: EventData::new_u64(0) }; most as usize];
    let count = epoll::wait(&*selector, &mut events[..], Some(&Timespec::default())).or_throw()?;
    for (event, at) in events[..count].iter().zip((address..).step_by(EVENT_SIZE as usize)) {
        let epoll::Event { flags, data } = *event;
        env.vm.direct.store(at, Kind::Int, flags.bits().into())?;
        env.vm.direct.store(at + i64::from(EVENT_NUMBER), Kind::Int, data.u64())?;
    }
    // Another thread took the event. The library waits again for what is left of the time.
    Ok(if count == 0 { INTERRUPTED } else { count as i32 })
}

/// Reads what is there, which may be nothing.
fn take(env: &mut Env, file: &Open, into: &mut [u8]) -> Result<usize> {
    file.read(env, into, false)?.or_else(|errno| if errno == Errno::AGAIN { Ok(0) } else { Err(errno) }).or_throw()
}

/// Says whether there was anything to read.
fn drain(env: &mut Env, Numbered(file): Numbered) -> Result<bool> {
    let (mut bytes, mut total) = ([0; 128], 0);
    loop {
        let count = take(env, &file, &mut bytes)?;
        total += count;
        if count < bytes.len() {
            return Ok(total > 0);
        }
    }
}

/// Two ends by which a watch service wakes its own thread.
fn connect_pair(env: &mut Env, into: Obj) -> Result<Host<()>> {
    let ends: [_; 2] = match UnixStream::pair() {
        Ok(ends) => ends.into(),
        Err(error) => return Ok(Err(errno_of(error))),
    };
    for (index, end) in (0..).zip(ends) {
        let number = descriptors::add_from(&env.vm, end.into(), Source::Inside);
        env.set_element(into, index, number)?;
    }
    Ok(Ok(()))
}
