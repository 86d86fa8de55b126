//! Memory pools and collectors. The heap is one pool, and the method area is the other.

use super::read_only;
use crate::vm::natives::nothing;
use crate::vm::runtime::{
    Env, FromJava, History, IntoJava, NativeClass, Obj, Result, Series, Value, class, field, method, native,
};

const MEMORY: &str = "sun/management/MemoryImpl";
const POOL: &str = "sun/management/MemoryPoolImpl";
const MANAGER: &str = "sun/management/MemoryManagerImpl";
const HELPER: &str = "sun/management/ManagementFactoryHelper";
const COLLECTOR: &str = "com/sun/management/internal/GarbageCollectorExtImpl";
const POOLS: &str = "[Ljava/lang/management/MemoryPoolMXBean;";
const MANAGERS: &str = "[Ljava/lang/management/MemoryManagerMXBean;";

/// The two collectors, in the order of [`History`], and what manages the method area.
const MANAGER_NAMES: [&str; 3] = ["Young Collector", "Full Collector", "Metaspace Manager"];

pub const NATIVES: &[NativeClass] = &[
    NativeClass(
        MEMORY,
        &[
            native!("getMemoryPools0", |env: &mut Env| env.array_from(class!(POOLS), Pool::ALL, new_pool)),
            native!("getMemoryManagers0", |env: &mut Env| env.array_from(
                class!(MANAGERS),
                [0, 1, 2].map(Manager),
                new_manager
            )),
            native!("getMemoryUsage0", |env: &mut Env, _: (), heap| current(
                env,
                if heap { Pool::Heap } else { Pool::Metaspace }
            )),
            native!("setVerboseGC", read_only),
        ],
    ),
    NativeClass(
        POOL,
        &[
            native!("getUsage0", current),
            native!("getPeakUsage0", peak),
            native!("resetPeakUsage0", |env: &mut Env, pool: Pool| {
                env.vm.state::<History>().0.lock().peaks[pool as usize] = 0;
                Ok(())
            }),
            native!("getCollectionUsage0", |env: &mut Env, pool: Pool| {
                let survived = env.vm.state::<History>().0.lock().survived;
                (pool == Pool::Heap).then(|| usage(env, pool, survived)).transpose()
            }),
            native!("getMemoryManagers0", |env: &mut Env, pool: Pool| {
                let all = env.call(method!(MEMORY, "getMemoryManagers"), &[])?;
                let all = (0..).map(Manager).zip(env.elements::<Obj>(all)?);
                let own: Vec<_> = all.filter(|(manager, _)| manager.pool() == pool).map(|(_, bean)| bean).collect();
                env.array_of(class!(MANAGERS), own)
            }),
        ],
    ),
    NativeClass(
        MANAGER,
        &[native!("getMemoryPools0", |env: &mut Env, manager: Manager| {
            let all = env.call(method!(MEMORY, "getMemoryPools"), &[])?;
            env.array_from(class!(POOLS), [manager.pool()], |env, pool| env.element::<Obj>(all, pool as u32))
        })],
    ),
    NativeClass(
        "sun/management/GarbageCollectorImpl",
        &[
            native!("getCollectionCount", |env: &mut Env, collector: Manager| Ok(collector.series(env).count as i64)),
            native!("getCollectionTime", |env: &mut Env, collector: Manager| Ok(
                collector.series(env).time.as_millis() as i64
            )),
        ],
    ),
    // The beans say that they send no notifications.
    NativeClass(COLLECTOR, &[native!("setNotificationEnabled", nothing)]),
    NativeClass(
        "com/sun/management/internal/GcInfoBuilder",
        &[
            native!("getNumGcExtAttributes", |_: &mut Env| Ok(0)),
            native!("fillGcAttributeInfo", nothing),
            native!("getLastGcInfo0", |env: &mut Env, this, collector, _: (), extras, _: (), before, after| {
                last_collection(env, this, collector, extras, [before, after])
            }),
        ],
    ),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pool {
    Heap,
    Metaspace,
}

impl Pool {
    const ALL: [Pool; 2] = [Pool::Heap, Pool::Metaspace];

    fn used(self, env: &mut Env) -> usize {
        if self == Pool::Heap { env.heap().usage().used } else { env.vm.method_area.lock().bytes() }
    }
}

impl FromJava for Pool {
    fn from_java(env: &mut Env, value: Value) -> Result<Pool> {
        let bean = Obj::from_java(env, value)?;
        Ok(if env.get(bean, field!(POOL, "isHeap"))? { Pool::Heap } else { Pool::Metaspace })
    }
}

/// An index of [`MANAGER_NAMES`].
#[derive(Clone, Copy)]
struct Manager(usize);

impl Manager {
    fn pool(self) -> Pool {
        if self.0 < 2 { Pool::Heap } else { Pool::Metaspace }
    }

    fn series(self, env: &Env) -> Series {
        env.vm.state::<History>().0.lock().kinds.get(self.0).copied().unwrap_or_default()
    }
}

impl FromJava for Manager {
    fn from_java(env: &mut Env, value: Value) -> Result<Manager> {
        let bean = Obj::from_java(env, value)?;
        let name: String = env.get(bean, field!(MANAGER, "name"))?;
        Ok(Manager(MANAGER_NAMES.iter().position(|known| *known == name).unwrap_or(MANAGER_NAMES.len())))
    }
}

fn new_pool(env: &mut Env, pool: Pool) -> Result<Obj> {
    let (name, no_threshold) = (["Heap", "Metaspace"][pool as usize].into_java(env)?, Value::Long(-1));
    env.call(method!(HELPER, "createMemoryPool"), &[name, (pool == Pool::Heap).into(), no_threshold, no_threshold])
}

fn new_manager(env: &mut Env, manager: Manager) -> Result<Obj> {
    let name = MANAGER_NAMES[manager.0].into_java(env)?;
    if manager.pool() == Pool::Metaspace {
        return env.call(method!(HELPER, "createMemoryManager"), &[name]);
    }
    // A run-time image may lack the module of the richer bean.
    let make = match env.find_class(crate::areas::LoaderId::BOOT, crate::classfile::Text::new(COLLECTOR))? {
        Some(_) => method!(COLLECTOR, "createGarbageCollector"),
        None => method!(HELPER, "createGarbageCollector"),
    };
    env.call(make, &[name, Value::NULL])
}

/// A `MemoryUsage` of a pool that holds `used` bytes.
fn usage(env: &mut Env, pool: Pool, used: usize) -> Result<Obj> {
    let (heap, options) = (env.heap().usage(), &env.vm.options);
    let (initial, committed, limit) = match pool {
        Pool::Heap => (options.initial_heap, heap.committed.max(used), Some(heap.max)),
        Pool::Metaspace => (Some(0), used, options.max_metaspace),
    };
    let sizes = [initial, Some(used), Some(committed), limit.map(|limit| limit.max(committed))];
    let sizes = sizes.map(|bytes| Value::Long(bytes.map_or(-1, |bytes| bytes as i64)));
    env.construct(method!("java/lang/management/MemoryUsage", "<init>", "(JJJJ)V"), &sizes)
}

fn current(env: &mut Env, pool: Pool) -> Result<Obj> {
    let used = observe(env, pool).0;
    usage(env, pool, used)
}

fn peak(env: &mut Env, pool: Pool) -> Result<Obj> {
    let most = observe(env, pool).1;
    usage(env, pool, most)
}

/// The bytes in use, and the most that there have been.
fn observe(env: &mut Env, pool: Pool) -> (usize, usize) {
    let (used, history) = (pool.used(env), env.vm.state::<History>());
    let peak = &mut history.0.lock().peaks[pool as usize];
    *peak = used.max(*peak);
    (used, *peak)
}

fn last_collection(
    env: &mut Env,
    builder: Obj,
    collector: Manager,
    extras: Value,
    usages: [Obj; 2],
) -> Result<Option<Obj>> {
    let Series { count, last: Some((collection, end)), .. } = collector.series(env) else { return Ok(None) };
    for (array, used) in usages.into_iter().zip([collection.before, collection.after]) {
        let (heap, metaspace) = (usage(env, Pool::Heap, used)?, current(env, Pool::Metaspace)?);
        env.set_element(array, Pool::Heap as u32, heap)?;
        env.set_element(array, Pool::Metaspace as u32, metaspace)?;
    }
    let times = [end.saturating_sub(collection.pause.as_nanos() as u64), end];
    let ([start, end], [before, after]) =
        (times.map(|nanos| Value::Long(nanos as i64 / 1_000_000)), usages.map(Value::from));
    let constructor = method!(
        "com/sun/management/GcInfo",
        "<init>",
        "(Lcom/sun/management/internal/GcInfoBuilder;JJJ\
         [Ljava/lang/management/MemoryUsage;[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V"
    );
    env.construct(constructor, &[builder.into(), (count as i64).into(), start, end, before, after, extras]).map(Some)
}
