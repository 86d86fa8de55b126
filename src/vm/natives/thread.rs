//! `Thread`. Virtual threads run on ordinary ones, since continuations are said to be unsupported.

use std::sync::OnceLock;

use super::{no, nothing, null};
use crate::Kind;
use crate::vm::runtime::{Env, NativeClass, Obj, Result, class, native, raise};

pub const NATIVES: &[NativeClass] = &[
    NativeClass(
        "java/lang/Thread",
        &[
            native!("currentThread|currentCarrierThread", |env: &mut Env| Ok(env.current_thread())),
            native!("start0", Env::start_thread),
            native!("yield|yield0", Env::yield_now),
            native!("sleep", |env: &mut Env, millis| env.sleep(nanos_of(millis)?)),
            native!("sleep0|sleepNanos0", |env: &mut Env, nanos: i64| env.sleep(nanos.max(0) as u64)),
            native!("interrupt0", interrupt),
            native!("holdsLock", |env: &mut Env, object| env.holds_lock(object)),
            native!("getThreads|getAllThreads", all_threads),
            native!("getNextThreadIdOffset", next_thread_id_address),
            native!("scopedValueCache", |env: &mut Env| Ok(env.handle(env.stacks.scoped_values))),
            native!("setScopedValueCache", set_scoped_value_cache),
            // The VM never clears a thread's bindings, so the library never has to look for them on the stack.
            native!("findScopedValueBindings", null),
            native!("setPriority0|setNativeName|clearInterruptEvent|ensureMaterializedForStackWalk", nothing),
            native!("stop0|suspend0|resume0", unsupported),
        ],
    ),
    NativeClass("jdk/internal/vm/ContinuationSupport", &[native!("isSupported0", no)]),
    NativeClass("jdk/internal/vm/Continuation", &[native!("pin|unpin", nothing)]),
];

pub fn nanos_of(millis: i64) -> Result<u64> {
    let millis = u64::try_from(millis).map_err(|_| raise("IllegalArgumentException", "timeout value is negative"))?;
    Ok(millis.saturating_mul(1_000_000))
}

/// The library has set the flag, which every wait looks at when it wakes.
fn interrupt(env: &mut Env, this: Obj) -> Result<()> {
    env.thread_of(this)?.iter().for_each(|thread| env.vm.give_permit(thread));
    Ok(())
}

pub fn all_threads(env: &mut Env) -> Result<Obj> {
    let objects = env.stop_world(|_, vm| {
        let threads = vm.threads.lock().all();
        threads.iter().map(|thread| thread.stacks.lock().object).collect::<Vec<_>>()
    })?;
    let mut alive = Vec::new();
    for thread in objects.into_iter().filter_map(|object| env.handle(object)).collect::<Vec<_>>() {
        alive.extend(env.thread_of(thread)?.map(|_| thread));
    }
    env.array_of(class!("[Ljava/lang/Thread;"), alive)
}

#[derive(Default)]
struct ThreadIds(OnceLock<i64>);

/// The library counts thread ids outside the heap.
fn next_thread_id_address(env: &mut Env) -> Result<i64> {
    let ids = env.vm.state::<ThreadIds>();
    if ids.0.get().is_none() {
        let address = env.vm.direct.allocate(8).map_err(|error| raise("OutOfMemoryError", error))?;
        env.vm.direct.store(address, Kind::Long, if env.vm.release() == 21 { 2 } else { 4 })?;
        _ = ids.0.set(address);
    }
    Ok(*ids.0.wait())
}

fn set_scoped_value_cache(env: &mut Env, cache: Option<Obj>) -> Result<()> {
    env.stacks.scoped_values = cache.map(|cache| env.raw(cache)).transpose()?.unwrap_or_default();
    Ok(())
}

fn unsupported(_: &mut Env) -> Result<()> {
    Err(raise("UnsupportedOperationException", "jvmem cannot stop, suspend or resume a thread"))
}
