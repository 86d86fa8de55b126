//! How many threads there are, what each holds and waits for, and which are deadlocked.

use foldhash::HashMap;
use rustix::time::{ClockId, clock_gettime};

use super::read_only;
use crate::memory::Ref;
use crate::vm::natives::thread::all_threads;
use crate::vm::natives::yes;
use crate::vm::runtime::{Env, NativeClass, Obj, Result, Status, Value, class, field, method, native, raise};

const THREAD: &str = "java/lang/Thread";
const SYNCHRONIZER: &str = "java/util/concurrent/locks/AbstractOwnableSynchronizer";
const OBJECTS: &str = "[Ljava/lang/Object;";

pub const NATIVES: &[NativeClass] = &[
    NativeClass(
        "sun/management/VMManagementImpl",
        &[
            native!("getLiveThreadCount", |env: &mut Env| Ok(env.vm.threads.lock().all().len() as i32)),
            native!("getDaemonThreadCount", |env: &mut Env| Ok(env
                .vm
                .threads
                .lock()
                .all()
                .iter()
                .filter(|thread| thread.daemon)
                .count() as i32)),
            native!("getPeakThreadCount", |env: &mut Env| Ok(env.vm.threads.lock().peak as i32)),
            native!("getTotalThreadCount", |env: &mut Env| Ok(i64::from(env.vm.threads.lock().started))),
            native!("isThreadCpuTimeEnabled", yes),
        ],
    ),
    NativeClass(
        "sun/management/ThreadImpl",
        &[
            native!("getThreads", all_threads),
            native!("resetPeakThreadCount0", |env: &mut Env| {
                let mut registry = env.vm.threads.lock();
                registry.peak = registry.all().len();
                Ok(())
            }),
            native!("getThreadTotalCpuTime0|getThreadUserCpuTime0", cpu_time),
            native!("setThreadCpuTimeEnabled0", |env: &mut Env, on| if on { Ok(()) } else { read_only(env) }),
            native!("getThreadInfo1", |env: &mut Env, ids, depth, into| {
                let infos = dump(env, Some(ids), false, false, depth)?;
                let count = env.length(infos)?;
                env.copy_elements((infos, 0), (into, 0), count)
            }),
            native!("dumpThreads0", dump),
            native!("findMonitorDeadlockedThreads0", |env: &mut Env| deadlocked(env, false)),
            native!("findDeadlockedThreads0", |env: &mut Env| deadlocked(env, true)),
        ],
    ),
];

/// That of the current thread, the only one for which the bean says it is known. Time in the kernel is not told
/// apart, and the model has just its own clock.
fn cpu_time(env: &mut Env, id: i64) -> Result<i64> {
    let current = env.current_thread().map(|thread| id_of(env, thread)).transpose()?;
    if id != 0 && Some(id) != current {
        return Err(raise("UnsupportedOperationException", "jvmem knows the CPU time of the current thread only"));
    }
    let time = clock_gettime(ClockId::ThreadCPUTime);
    Ok(if env.vm.options.checked { env.vm.scheduler.now() as i64 } else { time.tv_sec * 1_000_000_000 + time.tv_nsec })
}

fn id_of(env: &mut Env, thread: Obj) -> Result<i64> {
    env.get(thread, field!(THREAD, "tid"))
}

/// A thread at one moment.
struct Seen {
    thread: Obj,
    id: i64,
    status: i32,
    /// The monitor or the synchronizer that it waits for, and the thread that has it.
    lock: Option<Obj>,
    owner: Option<Obj>,
    is_parked: bool,
    monitors: Vec<Obj>,
}

fn look(env: &mut Env) -> Result<Vec<Seen>> {
    let raw = env.stop_world(|_, vm| {
        let threads = vm.threads.lock().all();
        let view = |thread| {
            let (awaited, stacks) = (vm.monitor_awaited_by(thread), thread.stacks.lock());
            let held = stacks.locks.0.iter().filter(|held| !held.again).map(|held| held.object);
            (stacks.object, awaited, held.rev().collect::<Vec<_>>())
        };
        threads.iter().map(view).collect::<Vec<_>>()
    })?;
    // Nothing moves until all have handles.
    let mut all = Vec::new();
    for (thread, awaited, held) in &raw {
        let Some(thread) = env.handle(*thread) else { continue };
        let owner = raw.iter().find(|(.., held)| awaited.is_some_and(|awaited| held.contains(&awaited)));
        let (lock, owner) = (env.handle(awaited.unwrap_or(Ref::NULL)), owner.and_then(|owner| env.handle(owner.0)));
        let monitors = held.iter().filter_map(|&object| env.handle(object)).collect();
        all.push(Seen { thread, id: 0, status: 0, lock, owner, is_parked: false, monitors });
    }
    let synchronizer = env.class(class!(SYNCHRONIZER))?;
    for seen in &mut all {
        (seen.id, seen.status) = (id_of(env, seen.thread)?, env.status_of(seen.thread)?);
        seen.is_parked = [Status::Parked, Status::TimedParked].map(|status| status as i32).contains(&seen.status);
        if seen.is_parked {
            seen.lock = env.get(seen.thread, field!(THREAD, "parkBlocker"))?;
            if let Some(lock) = seen.lock
                && env.is_instance(lock, synchronizer)?
            {
                seen.owner = env.get(lock, field!(SYNCHRONIZER, "exclusiveOwnerThread"))?;
            }
        }
    }
    Ok(all)
}

/// The threads on a cycle of waiting for monitors, or for synchronizers too.
fn deadlocked(env: &mut Env, with_synchronizers: bool) -> Result<Option<Obj>> {
    let (all, mut waits_for) = (look(env)?, HashMap::default());
    for seen in all.iter().filter(|seen| seen.status == Status::Blocked as i32 || with_synchronizers && seen.is_parked)
    {
        waits_for.extend(seen.owner.map(|owner| id_of(env, owner)).transpose()?.map(|owner| (seen.id, owner)));
    }
    let owners =
        |id: i64| std::iter::successors(waits_for.get(&id), |owner| waits_for.get(owner)).take(waits_for.len());
    let stuck: Vec<_> =
        all.iter().filter(|seen| owners(seen.id).any(|&id| id == seen.id)).map(|seen| seen.thread).collect();
    (!stuck.is_empty()).then(|| env.array_of(class!("[Ljava/lang/Thread;"), stuck)).transpose()
}

/// Every synchronizer that is held, with its owner's id. Only the heap knows them.
fn held_synchronizers(env: &mut Env) -> Result<Vec<(i64, Obj)>> {
    let synchronizer = env.class(class!(SYNCHRONIZER))?;
    let found = env.stop_world(|heap, vm| {
        let mut objects = Vec::new();
        heap.objects(&mut |object, _| objects.push(object));
        let class_of = |object| vm.classes.get(heap.shape_of(object).ok()?);
        objects.retain(|&object| class_of(object).is_some_and(|class| class.is_subclass_of(synchronizer)));
        objects
    })?;
    let mut held = Vec::new();
    for lock in found.into_iter().filter_map(|object| env.handle(object)).collect::<Vec<_>>() {
        if let Some(owner) = env.get(lock, field!(SYNCHRONIZER, "exclusiveOwnerThread"))? {
            held.push((id_of(env, owner)?, lock));
        }
    }
    Ok(held)
}

/// A `ThreadInfo` for each id, null if its thread is not alive, or for all threads.
fn dump(env: &mut Env, ids: Option<Obj>, with_monitors: bool, with_synchronizers: bool, depth: i32) -> Result<Obj> {
    let (all, held) = (look(env)?, if with_synchronizers { held_synchronizers(env)? } else { Vec::new() });
    let ids = ids.map_or_else(|| Ok(all.iter().map(|seen| seen.id).collect()), |ids| env.elements::<i64>(ids))?;
    env.array_from(class!("[Ljava/lang/management/ThreadInfo;"), ids, |env, id| {
        let synchronizers = held.iter().filter(|(owner, _)| *owner == id).map(|&(_, lock)| lock).collect();
        let seen = all.iter().find(|seen| seen.id == id);
        seen.map(|seen| describe(env, seen, with_monitors, synchronizers, depth)).transpose()
    })
}

fn describe(env: &mut Env, seen: &Seen, with_monitors: bool, synchronizers: Vec<Obj>, depth: i32) -> Result<Obj> {
    let mut trace = Vec::new();
    if depth != 0 {
        let elements = env.call(method!(THREAD, "getStackTrace"), &[seen.thread.into()])?;
        trace = env.elements::<Obj>(elements)?;
        // A thread that traces itself is in the method just called.
        let current = env.current_thread();
        trace.drain(..usize::from(env.same(current, Some(seen.thread))?).min(trace.len()));
        trace.truncate(depth as usize);
    }
    let monitors = if with_monitors { &seen.monitors[..] } else { &[] };
    let arrays = [
        env.array_of(class!("[Ljava/lang/StackTraceElement;"), trace)?,
        env.array_of(class!(OBJECTS), monitors.iter().copied())?,
        env.array_of(class!("[I"), monitors.iter().map(|_| -1))?,
        env.array_of(class!(OBJECTS), synchronizers)?,
    ];
    // How often and how long it has blocked and waited is not counted.
    let mut arguments = vec![seen.thread.into(), seen.status.into(), seen.lock.into(), seen.owner.into()];
    arguments.extend([0, -1, 0, -1].map(Value::Long).into_iter().chain(arrays.map(Value::from)));
    let constructor = method!(
        "java/lang/management/ThreadInfo",
        "<init>",
        "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ\
         [Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V"
    );
    env.construct(constructor, &arguments)
}
