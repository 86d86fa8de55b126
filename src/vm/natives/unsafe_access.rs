//! `jdk.internal.misc.Unsafe`. A place is an object and an offset in it, or null and an address in direct memory.

use std::sync::atomic::{Ordering, fence};

use super::{nothing, reflect};
use crate::Kind;
use crate::classfile::TextBuf;
use crate::vm::interpreter::truncate;
use crate::vm::meta::ClassRef;
use crate::vm::runtime::{Abrupt, Env, NativeClass, Obj, Result, Value, native, raise};

type Place = (Option<Obj>, i64);

/// Bulk operations on the heap go through a buffer of this size.
const CHUNK: usize = 64 << 10;

macro_rules! get {
    ($names:literal, $kind:ident) => {
        native!($names, |env: &mut Env, _: Obj, base, offset| get(env, (base, offset), Kind::$kind))
    };
}

macro_rules! put {
    ($names:literal, $kind:ident) => {
        native!($names, |env: &mut Env, _: Obj, base, offset, value| put(env, (base, offset), Kind::$kind, value))
    };
}

macro_rules! exchange {
    ($names:literal, $kind:ident, $part:tt) => {
        native!($names, |env: &mut Env, _: Obj, base, offset, current, new| {
            Ok(compare_exchange(env, (base, offset), Kind::$kind, current, new)?.$part)
        })
    };
}

pub const NATIVES: &[NativeClass] = &[NativeClass(
    "jdk/internal/misc/Unsafe",
    &[
        get!("getBoolean|getBooleanVolatile", Boolean),
        get!("getByte|getByteVolatile", Byte),
        get!("getChar|getCharVolatile", Char),
        get!("getShort|getShortVolatile", Short),
        get!("getInt|getIntVolatile|getIntUnaligned(Ljava/lang/Object;J)I", Int),
        get!("getLong|getLongVolatile|getLongUnaligned(Ljava/lang/Object;J)J", Long),
        get!("getFloat|getFloatVolatile", Float),
        get!("getDouble|getDoubleVolatile", Double),
        get!("getReference|getReferenceVolatile", Reference),
        put!("putBoolean|putBooleanVolatile", Boolean),
        put!("putByte|putByteVolatile", Byte),
        put!("putChar|putCharVolatile", Char),
        put!("putShort|putShortVolatile", Short),
        put!("putInt|putIntVolatile", Int),
        put!("putLong|putLongVolatile", Long),
        put!("putFloat|putFloatVolatile", Float),
        put!("putDouble|putDoubleVolatile", Double),
        put!("putReference|putReferenceVolatile", Reference),
        exchange!("compareAndSetInt", Int, 0),
        exchange!("compareAndSetLong", Long, 0),
        exchange!("compareAndSetReference", Reference, 0),
        exchange!("compareAndExchangeInt", Int, 1),
        exchange!("compareAndExchangeLong", Long, 1),
        exchange!("compareAndExchangeReference", Reference, 1),
        // The library's own code for these works on the int around the field, and so touches its neighbours.
        exchange!("compareAndExchangeByte(Ljava/lang/Object;JBB)B", Byte, 1),
        exchange!("compareAndExchangeShort(Ljava/lang/Object;JSS)S", Short, 1),
        native!("loadFence|storeFence|fullFence", full_fence),
        native!("writeback0|writebackPreSync0|writebackPostSync0", nothing),
        native!("allocateMemory0", |env: &mut Env, _: Obj, size: i64| Ok(env
            .vm
            .direct
            .allocate(size as usize)
            .unwrap_or(0))),
        native!("reallocateMemory0", |env: &mut Env, _: Obj, address, size: i64| Ok(env
            .vm
            .direct
            .reallocate(address, size as usize)?
            .unwrap_or(0))),
        native!("freeMemory0", |env: &mut Env, _: Obj, address| Ok(env.vm.direct.free(address)?)),
        native!("setMemory0", set_memory),
        native!("copyMemory0", |env: &mut Env, _: Obj, from, start, to, place, size| copy_memory(
            env,
            (from, start),
            (to, place),
            size,
            1
        )),
        native!("copySwapMemory0", |env: &mut Env, _: Obj, from, start, to, place, size, unit: i64| {
            copy_memory(env, (from, start), (to, place), size, unit as usize)
        }),
        native!("objectFieldOffset0|staticFieldOffset0", |env: &mut Env, _: Obj, field| Ok(reflect::field_of(
            env, field
        )?
        .offset() as i64)),
        native!("objectFieldOffset1|knownObjectFieldOffset0", field_offset),
        native!("staticFieldBase0", |env: &mut Env, _: Obj, field| Ok(reflect::field_of(env, field)?.class())),
        native!("arrayBaseOffset0", |env: &mut Env, _: Obj, class| Ok(
            env.vm.format.array_base(element_of(class)?) as i32
        )),
        native!(
            "arrayIndexScale0",
            |env: &mut Env, _: Obj, class| Ok(env.vm.format.size_of(element_of(class)?) as i32)
        ),
        native!("allocateInstance", |env: &mut Env, _: Obj, class| allocate_instance(env, class)),
        native!("ensureClassInitialized0", |env: &mut Env, _: Obj, class| env.initialize(class)),
        native!("shouldBeInitialized0", |_: &mut Env, _: Obj, class: ClassRef| Ok(!class.is_initialized())),
        native!("throwException", |env: &mut Env, _: Obj, exception| Err::<(), _>(env.throw(exception))),
        native!("getLoadAverage0", |_: &mut Env| Ok(-1)),
        native!("park", park),
        native!("unpark", unpark),
    ],
)];

fn full_fence(_: &mut Env) -> Result<()> {
    fence(Ordering::SeqCst);
    Ok(())
}

fn get(env: &mut Env, (base, offset): Place, kind: Kind) -> Result<Value> {
    let value = match base {
        Some(object) => env.load(object, offset as usize, kind)?,
        None => Value::primitive(kind, env.vm.direct.load(offset, kind)?),
    };
    Ok(if kind == Kind::Boolean { (value.bits() != 0).into() } else { value })
}

fn put(env: &mut Env, (base, offset): Place, kind: Kind, value: Value) -> Result<()> {
    match base {
        Some(object) => env.store(object, offset as usize, kind, value)?,
        None => env.vm.direct.store(offset, kind, truncate(kind, value.bits()))?,
    }
    full_fence(env)
}

/// Whether the value was replaced, and what it was.
fn compare_exchange(
    env: &mut Env,
    (base, offset): Place,
    kind: Kind,
    current: Value,
    new: Value,
) -> Result<(bool, Value)> {
    let (current, new) = (truncate(kind, env.bits(current)?), truncate(kind, env.bits(new)?));
    let found = match base.map(|object| env.raw(object)).transpose()? {
        Some(object) => env.heap().compare_exchange(object, offset as usize, kind, current, new)?,
        None => env.vm.direct.compare_exchange(offset, kind, current, new)?,
    };
    Ok((found == current, env.value(kind, found)))
}

fn read(env: &mut Env, (base, offset): Place, into: &mut [u8]) -> Result<()> {
    Ok(match base.map(|array| env.raw(array)).transpose()? {
        Some(array) => env.heap().read_bytes(array, offset as usize, into),
        None => env.vm.direct.read_bytes(offset, into),
    }?)
}

fn write(env: &mut Env, (base, offset): Place, bytes: &[u8]) -> Result<()> {
    Ok(match base.map(|array| env.raw(array)).transpose()? {
        Some(array) => env.heap().write_bytes(array, offset as usize, bytes),
        None => env.vm.direct.write_bytes(offset, bytes),
    }?)
}

fn set_memory(env: &mut Env, _: Obj, base: Option<Obj>, offset: i64, size: i64, value: i8) -> Result<()> {
    let size = size as usize;
    if base.is_none() {
        return Ok(env.vm.direct.fill(offset, size, value as u8)?);
    }
    let chunk = vec![value as u8; size.min(CHUNK)];
    (0..size)
        .step_by(CHUNK)
        .try_for_each(|done| write(env, (base, offset + done as i64), &chunk[..CHUNK.min(size - done)]))
}

/// Copies bytes, and reverses them in groups of `unit`.
fn copy_memory(env: &mut Env, from: Place, to: Place, size: i64, unit: usize) -> Result<()> {
    let size = size as usize;
    let (mut buffer, mut starts): (_, Vec<_>) = (vec![0; size.min(CHUNK)], (0..size).step_by(CHUNK).collect());
    // The two may overlap.
    if to.1 > from.1 {
        starts.reverse();
    }
    for start in starts {
        let chunk = &mut buffer[..CHUNK.min(size - start)];
        read(env, (from.0, from.1 + start as i64), chunk)?;
        if unit > 1 {
            chunk.chunks_mut(unit).for_each(<[u8]>::reverse);
        }
        write(env, (to.0, to.1 + start as i64), chunk)?;
    }
    Ok(())
}

fn field_offset(_: &mut Env, _: Obj, class: ClassRef, name: TextBuf) -> Result<i64> {
    class.field_named(name.as_text()).map(|field| field.offset() as i64).ok_or_else(|| raise("InternalError", name))
}

fn element_of(class: ClassRef) -> Result<Kind> {
    class.element.ok_or_else(|| raise("java/io/InvalidClassException", class))
}

pub fn allocate_instance(env: &mut Env, class: ClassRef) -> Result<Obj> {
    if class.flags.is_abstract() {
        return Err(raise("InstantiationException", class));
    }
    if class.is("java/lang/Class") {
        return Err(Abrupt::bare("IllegalAccessException"));
    }
    env.initialize(class)?;
    env.new_instance(class)
}

/// `time` is in milliseconds since 1970 if it is absolute, and else in nanoseconds from now, with 0 for no limit.
fn park(env: &mut Env, _: Obj, absolute: bool, time: i64) -> Result<()> {
    let nanos = match absolute {
        true => {
            (time.max(0) as u64).saturating_mul(1_000_000).saturating_sub(env.vm.scheduler.date().as_nanos() as u64)
        }
        false => time.max(0) as u64,
    };
    env.await_permit((absolute || time != 0).then_some(nanos))
}

fn unpark(env: &mut Env, _: Obj, thread: Option<Obj>) -> Result<()> {
    let thread = thread.map(|thread| env.thread_of(thread)).transpose()?.flatten();
    thread.iter().for_each(|thread| env.vm.give_permit(thread));
    Ok(())
}
