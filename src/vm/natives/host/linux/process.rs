//! The process's environment, user and time zone, and what it can see of other processes.

use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use rustix::process::{getegid, geteuid, getgid, getuid};
use rustix::system::{Sysinfo, sysinfo};

use super::Bytes;
use crate::os::linux::{self, Process};
use crate::vm::natives::host::descriptors;
use crate::vm::runtime::{Env, NativeClass, Obj, Result, class, field, native};

const INFO: &str = "java/lang/ProcessHandleImpl$Info";

pub const NATIVES: &[NativeClass] = &[
    NativeClass("java/lang/ProcessEnvironment", &[native!("environ", environment)]),
    NativeClass(
        "jdk/internal/misc/VM",
        &[
            native!("getuid", |_: &mut Env| Ok(i64::from(getuid().as_raw()))),
            native!("geteuid", |_: &mut Env| Ok(i64::from(geteuid().as_raw()))),
            native!("getgid", |_: &mut Env| Ok(i64::from(getgid().as_raw()))),
            native!("getegid", |_: &mut Env| Ok(i64::from(getegid().as_raw()))),
        ],
    ),
    NativeClass(
        "java/util/TimeZone",
        &[
            native!("getSystemTimeZoneID", |_: &mut Env| Ok(time_zone())),
            native!("getSystemGMTOffsetID", |_: &mut Env| Ok(offset_name(linux::utc_offset()))),
        ],
    ),
    NativeClass(
        "java/lang/ProcessHandleImpl",
        &[
            native!("getCurrentPid0", |_: &mut Env| Ok(i64::from(std::process::id()))),
            native!("isAlive0", |_: &mut Env, id| Ok(Process::find(id).map_or(-1, |process| process.started))),
            native!("parent0", parent),
            native!("getProcessPids0", children),
            // No process is a child of this one, which makes the library poll.
            native!("waitForProcessExit0", |_: &mut Env| Ok(-2)),
        ],
    ),
    NativeClass(
        "com/sun/management/internal/OperatingSystemImpl",
        &[
            native!("initialize0", crate::vm::natives::nothing),
            native!("getTotalMemorySize0", |_: &mut Env| Ok(crate::os::physical_memory() as i64)),
            native!("getFreeMemorySize0", |_: &mut Env| system_bytes(|system| system.freeram as i64)),
            native!("getTotalSwapSpaceSize0", |_: &mut Env| system_bytes(|system| system.totalswap as i64)),
            native!("getFreeSwapSpaceSize0", |_: &mut Env| system_bytes(|system| system.freeswap as i64)),
            native!("getCommittedVirtualMemorySize0", |_: &mut Env| own(|process| process.virtual_bytes)),
            native!("getProcessCpuTime0", |_: &mut Env| own(|process| process.cpu_nanos)),
            native!("getMaxFileDescriptorCount0", |_: &mut Env| Ok(super::channels::descriptor_limit())),
            native!("getOpenFileDescriptorCount0", |env: &mut Env| Ok(descriptors::count(&env.vm) as i64)),
            // The bean's way to say that a load is not known.
            native!("getCpuLoad0|getProcessCpuLoad0", |_: &mut Env| Ok(-1.0)),
        ],
    ),
    NativeClass(INFO, &[native!("info0", describe)]),
];

fn system_bytes(units: fn(&Sysinfo) -> i64) -> Result<i64> {
    let system = sysinfo();
    Ok(units(&system) * i64::from(system.mem_unit))
}

fn own(figure: fn(Process) -> i64) -> Result<i64> {
    Ok(Process::find(std::process::id().into()).map_or(-1, figure))
}

/// Names and values in turn.
fn environment(env: &mut Env) -> Result<Obj> {
    let words = std::env::vars_os().flat_map(<[_; 2]>::from).map(|word| Bytes(word.into_vec()));
    env.array_of(class!("[[B"), words.collect::<Vec<_>>())
}

/// The zone that `TZ` names, or else the system's.
fn time_zone() -> Option<String> {
    let linked = || Some(Path::new("/etc/localtime").read_link().ok()?.to_str()?.split_once("zoneinfo/")?.1.to_owned());
    let written = || Some(std::fs::read_to_string("/etc/timezone").ok()?.lines().next()?.to_owned());
    let name = std::env::var("TZ").ok().filter(|name| !name.is_empty()).or_else(linked).or_else(written)?;
    let name = name.strip_prefix(':').unwrap_or(&name);
    Some(name.strip_prefix("posix/").unwrap_or(name).to_owned())
}

fn offset_name(seconds: i64) -> String {
    let (sign, minutes) = (if seconds < 0 { '-' } else { '+' }, seconds.abs() / 60);
    if minutes == 0 { "GMT".into() } else { format!("GMT{sign}{:02}:{:02}", minutes / 60, minutes % 60) }
}

/// The time of the start, if known, tells a process from a later one with the same id.
fn parent(_: &mut Env, id: i64, started: i64) -> Result<i64> {
    Ok(Process::find(id)
        .filter(|process| started == 0 || process.started == started)
        .map_or(-1, |process| process.parent))
}

/// Lists the children of a process, or all for 0, as far as the arrays hold them. Gives their number.
fn children(env: &mut Env, parent: i64, ids: Obj, parents: Option<Obj>, starts: Option<Obj>) -> Result<i32> {
    let all = Process::ids().into_iter().filter_map(|id| Some((id, Process::find(id)?)));
    let found: Vec<_> = all.filter(|(_, process)| parent == 0 || process.parent == parent).collect();
    for (index, (id, process)) in (0..env.length(ids)?).zip(&found) {
        for (array, value) in [(Some(ids), *id), (parents, process.parent), (starts, process.started)] {
            array.map_or(Ok(()), |array| env.set_element(array, index, value))?;
        }
    }
    Ok(found.len() as i32)
}

fn describe(env: &mut Env, info: Obj, id: i64) -> Result<()> {
    let Some(process) = Process::find(id) else { return Ok(()) };
    env.set(info, field!(INFO, "startTime"), process.started)?;
    env.set(info, field!(INFO, "totalTime"), process.cpu_nanos)?;
    let (program, words, user) = Process::command(id);
    env.set(info, field!(INFO, "user"), user)?;
    let Some((first, rest)) = words.split_first() else { return Ok(()) };
    let program = program.as_ref().unwrap_or(first);
    env.set(info, field!(INFO, "command"), program.as_str())?;
    env.set(info, field!(INFO, "commandLine"), [std::slice::from_ref(program), rest].concat().join(" "))?;
    let arguments = env.array_of(class!("[Ljava/lang/String;"), rest.iter().map(String::as_str))?;
    env.set(info, field!(INFO, "arguments"), arguments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_is_named_as_a_custom_zone() {
        assert_eq!([0, 19_800, -12_600].map(offset_name), ["GMT", "GMT+05:30", "GMT-03:30"]);
    }
}
