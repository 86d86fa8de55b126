//! The VM's start, options and classes.

use std::sync::OnceLock;

use super::read_only;
use crate::Kind;
use crate::layout::Header;
use crate::vm::natives::{no, nothing};
use crate::vm::runtime::{Env, IntoJava, NativeClass, Obj, Result, Value, class, field, method, native};

const MANAGEMENT: &str = "sun/management/VMManagementImpl";
const FLAG: &str = "com/sun/management/internal/Flag";
const ORIGIN: &str = "com/sun/management/VMOption$Origin";

pub const NATIVES: &[NativeClass] = &[
    NativeClass(
        MANAGEMENT,
        &[
            native!("getVersion0", |_: &mut Env| Ok("4.0")),
            native!("initOptionalSupportFields", |env: &mut Env| {
                env.set_static(field!(MANAGEMENT, "currentThreadCpuTimeSupport"), true)?;
                env.set_static(field!(MANAGEMENT, "objectMonitorUsageSupport"), true)?;
                env.set_static(field!(MANAGEMENT, "synchronizerUsageSupport"), true)
            }),
            native!("isThreadContentionMonitoringEnabled|isThreadAllocatedMemoryEnabled|getVerboseClass", no),
            native!("getVerboseGC", |env: &mut Env| Ok(env.vm.options.log_gc)),
            native!("getTotalClassCount", loaded_classes),
            native!("getUnloadedClassCount", |env: &mut Env| Ok(env.vm.method_area.lock().unloaded_count() as i64)),
            native!("getProcessId", |_: &mut Env| Ok(std::process::id() as i32)),
            native!("getVmArguments0", |env: &mut Env| env
                .call::<Obj>(method!("jdk/internal/misc/VM", "getRuntimeArguments"), &[])),
            native!("getStartupTime", start_time),
            native!("getUptime0", |env: &mut Env| Ok(uptime(env))),
            native!("getAvailableProcessors", |env: &mut Env| {
                let runtime = env.call(method!("java/lang/Runtime", "getRuntime"), &[])?;
                env.call::<i32>(method!("java/lang/Runtime", "availableProcessors"), &[runtime])
            }),
        ],
    ),
    NativeClass("sun/management/ClassLoadingImpl", &[native!("setVerboseClass", read_only)]),
    NativeClass("jdk/internal/platform/CgroupMetrics", &[native!("isUseContainerSupport|isContainerized0", no)]),
    NativeClass(
        FLAG,
        &[
            native!("initialize", nothing),
            native!("getInternalFlagCount", |env: &mut Env| Ok(flags(env).len() as i32)),
            native!("getAllFlagNames", |env: &mut Env| {
                let names = flags(env).map(|(name, ..)| name);
                env.array_of(class!("[Ljava/lang/String;"), names)
            }),
            native!("getFlags", find_flags),
        ],
    ),
];

fn uptime(env: &Env) -> i64 {
    (env.vm.scheduler.now() / 1_000_000) as i64
}

#[derive(Default)]
struct StartTime(OnceLock<i64>);

fn start_time(env: &mut Env) -> Result<i64> {
    Ok(*env.vm.state::<StartTime>().0.get_or_init(|| env.vm.scheduler.date().as_millis() as i64 - uptime(env)))
}

/// Array classes are made, not loaded.
fn loaded_classes(env: &mut Env) -> Result<i64> {
    let area = env.vm.method_area.lock();
    let loaded = area.classes().iter().filter(|class| !class.name.starts_with(b"[")).count();
    Ok(loaded as i64 + area.unloaded_count() as i64)
}

/// The `-XX` options that libraries read to work out sizes and limits.
fn flags(env: &mut Env) -> [(&'static str, Kind, Value); 9] {
    let (heap, format, options) = (env.heap().usage().max, env.vm.format, &env.vm.options);
    let switch = |name, on: bool| (name, Kind::Boolean, on.into());
    let size = |name, bytes: usize| (name, Kind::Long, Value::Long(bytes as i64));
    [
        switch("UseCompressedOops", format.compressed_references),
        switch("UseCompressedClassPointers", format.header != Header::Uncompressed),
        switch("UseCompactObjectHeaders", format.header == Header::Compact),
        switch("UseTLAB", options.tlabs),
        switch("DisableExplicitGC", !options.explicit_gc),
        size("ObjectAlignmentInBytes", format.alignment as usize),
        size("MaxHeapSize", heap),
        size("MaxDirectMemorySize", options.max_direct_memory.unwrap_or(0)),
        size("ThreadStackSize", options.stack >> 10),
    ]
}

/// Fills `into` with the flags that have these names, or with all, and says how many there are.
fn find_flags(env: &mut Env, names: Option<Obj>, into: Obj) -> Result<i32> {
    let names = names.map(|names| env.elements::<String>(names)).transpose()?;
    let wanted = |name: &str| names.as_ref().is_none_or(|names| names.iter().any(|wanted| wanted == name));
    let found: Vec<_> = flags(env).into_iter().filter(|(name, ..)| wanted(name)).collect();
    for (index, &(name, kind, value)) in (0..).zip(&found) {
        let is_given = env.vm.options.command_line.iter().any(|word| word.starts_with("-XX:") && word.contains(name));
        let origin = if is_given { "VM_CREATION" } else { "DEFAULT" }.into_java(env)?;
        let origin = env.call(method!(ORIGIN, "valueOf"), &[origin])?;
        let arguments =
            [name.into_java(env)?, env.boxed(Some(kind), value)?.into(), false.into(), false.into(), origin];
        let flag = env.construct(method!(FLAG, "<init>"), &arguments)?;
        env.set_element(into, index, flag)?;
    }
    Ok(found.len() as i32)
}
