//! `Object`, `System`, `Runtime`, numbers, references, and what the library asks about the VM.

use super::{no, nothing, null, yes};
use crate::Kind;
use crate::memory::Scope;
use crate::vm::meta::ClassRef;
use crate::vm::runtime::{Abrupt, Env, NativeClass, Obj, Result, class, field, method, native, raise};

const SYSTEM: &str = "java/lang/System";
const REFERENCE: &str = "java/lang/ref/Reference";

/// What the model says, so that a run does not depend on its host.
const MODEL_PROCESSORS: i32 = 2;

pub const NATIVES: &[NativeClass] = &[
    NativeClass("*", &[native!("registerNatives|initIDs|initNative", nothing)]),
    NativeClass(
        "java/lang/Object",
        &[
            native!("getClass", Env::class_of),
            native!("hashCode", Env::identity_hash),
            native!("clone", clone),
            native!("notify", |env: &mut Env, this| env.notify(this, false)),
            native!("notifyAll", |env: &mut Env, this| env.notify(this, true)),
            native!("wait|wait0", wait),
        ],
    ),
    NativeClass(
        SYSTEM,
        &[
            native!("arraycopy", array_copy),
            native!("identityHashCode", |env: &mut Env, object: Option<Obj>| object
                .map_or(Ok(0), |o| env.identity_hash(o))),
            native!("nanoTime", nano_time),
            native!("currentTimeMillis", |env: &mut Env| Ok(env.vm.scheduler.date().as_millis() as i64)),
            native!("setIn0", |env: &mut Env, stream: Option<Obj>| env.set_static(field!(SYSTEM, "in"), stream)),
            native!("setOut0", |env: &mut Env, stream: Option<Obj>| env.set_static(field!(SYSTEM, "out"), stream)),
            native!("setErr0", |env: &mut Env, stream: Option<Obj>| env.set_static(field!(SYSTEM, "err"), stream)),
            native!("mapLibraryName", |_: &mut Env, name: String| Ok(format!("lib{name}.so"))),
        ],
    ),
    NativeClass(
        "java/lang/Runtime",
        &[
            native!("availableProcessors", available_processors),
            native!("maxMemory", |env: &mut Env| Ok(env.heap().usage().max as i64)),
            native!("totalMemory", |env: &mut Env| Ok(env.heap().usage().committed as i64)),
            native!("freeMemory", free_memory),
            native!("gc", |env: &mut Env| if env.vm.options.explicit_gc { env.collect(Scope::Full) } else { Ok(()) }),
        ],
    ),
    NativeClass("java/lang/Shutdown", &[native!("beforeHalt", nothing), native!("halt0", Env::exit)]),
    NativeClass("java/lang/String", &[native!("intern", Env::intern)]),
    NativeClass("java/lang/StringUTF16", &[native!("isBigEndian", |_: &mut Env| Ok(cfg!(target_endian = "big")))]),
    NativeClass(
        "java/lang/Float",
        &[
            native!("floatToRawIntBits", |_: &mut Env, x: f32| Ok(x.to_bits() as i32)),
            native!("intBitsToFloat", |_: &mut Env, bits: i32| Ok(f32::from_bits(bits as u32))),
            native!("toText", |_: &mut Env, x: f32| Ok(decimal(x.into(), format!("{x:e}"), format!("{x:.1e}")))),
        ],
    ),
    NativeClass(
        "java/lang/Double",
        &[
            native!("doubleToRawLongBits", |_: &mut Env, x: f64| Ok(x.to_bits() as i64)),
            native!("longBitsToDouble", |_: &mut Env, bits: i64| Ok(f64::from_bits(bits as u64))),
            native!("toText", |_: &mut Env, x: f64| Ok(decimal(x, format!("{x:e}"), format!("{x:.1e}")))),
        ],
    ),
    NativeClass("java/lang/StrictMath", &[native!("sqrt(D)D", |_: &mut Env, x: f64| Ok(x.sqrt()))]),
    NativeClass(
        "java/lang/ref/Reference|java/lang/ref/PhantomReference",
        &[
            native!("refersTo0", refers_to),
            native!("clear0", |env: &mut Env, this| env.set(this, field!(REFERENCE, "referent"), None::<Obj>)),
            native!("hasReferencePendingList", |env: &mut Env| Ok(!env.vm.pending.lock().references.is_empty())),
            native!("getAndClearReferencePendingList", take_pending),
            native!("waitForReferencePendingList", Env::await_pending_references),
        ],
    ),
    NativeClass(
        "java/lang/ref/Finalizer",
        &[native!("isFinalizationEnabled", yes), native!("reportComplete", nothing)],
    ),
    NativeClass("java/util/concurrent/atomic/AtomicLong", &[native!("VMSupportsCS8", yes)]),
    NativeClass(
        "java/security/AccessController",
        &[
            native!("getStackAccessControlContext|getInheritedAccessControlContext", null),
            native!("ensureMaterializedForStackWalk", nothing),
        ],
    ),
    NativeClass(
        "jdk/internal/misc/VM",
        &[
            native!("initialize", nothing),
            native!("getNanoTimeAdjustment", nano_time_adjustment),
            native!("getRuntimeArguments", runtime_arguments),
        ],
    ),
    NativeClass(
        "jdk/internal/misc/CDS",
        &[
            native!(
                "isDumpingClassList0|isDumpingArchive0|isSharingEnabled0|needsClassInitBarrier0|getCDSConfigStatus",
                no
            ),
            native!("initializeFromArchive|logLambdaFormInvoker", nothing),
            // Unless this is zero, the clock does not salt the order of `Set.of` and `Map.of`, and runs repeat.
            native!("getRandomSeedForDumping", |env: &mut Env| Ok((env.vm.options.seed << 1 | 1) as i64)),
        ],
    ),
    NativeClass(
        "jdk/internal/misc/PreviewFeatures",
        &[native!("isPreviewEnabled", |env: &mut Env| Ok(env.vm.options.preview))],
    ),
    // An access to closed memory is caught by the direct memory area, so no thread needs to be stopped.
    NativeClass("jdk/internal/misc/ScopedMemoryAccess", &[native!("closeScope0", yes)]),
    NativeClass(
        "jdk/internal/perf/Perf",
        &[
            native!("createLong", performance_counter),
            native!("highResCounter", nano_time),
            native!("highResFrequency", |_: &mut Env| Ok(1_000_000_000i64)),
        ],
    ),
    NativeClass("jvmem/Show", &[native!("areas", show)]),
];

fn clone(env: &mut Env, this: Obj) -> Result<Obj> {
    let (class, cloneable, reference) =
        (env.class_of(this)?, env.class(class!("java/lang/Cloneable"))?, env.class(class!(REFERENCE))?);
    if !class.is_subtype_of(cloneable) || class.is_subclass_of(reference) {
        return Err(raise("CloneNotSupportedException", class));
    }
    env.shallow_copy(this)
}

fn wait(env: &mut Env, this: Obj, millis: i64) -> Result<()> {
    env.wait(this, Some(super::thread::nanos_of(millis)?).filter(|&nanos| nanos > 0))
}

/// It seeds `new Random()`, so on the fast machine it must not start from the same value in every run.
fn nano_time(env: &mut Env) -> Result<i64> {
    Ok((env.vm.scheduler.origin() + env.vm.scheduler.now()) as i64)
}

/// The time since a second after 1970, or -1 if that is more than 2^32 seconds away.
fn nano_time_adjustment(env: &mut Env, second: i64) -> Result<i64> {
    let nanos = env.vm.scheduler.date().as_nanos() as i128 - i128::from(second) * 1_000_000_000;
    Ok(if nanos.abs() < (1 << 32) * 1_000_000_000 { nanos as i64 } else { -1 })
}

fn available_processors(env: &mut Env) -> Result<i32> {
    Ok(if env.vm.options.checked { MODEL_PROCESSORS } else { crate::os::processors() as i32 })
}

fn free_memory(env: &mut Env) -> Result<i64> {
    let usage = env.heap().usage();
    Ok(usage.committed.saturating_sub(usage.used) as i64)
}

fn runtime_arguments(env: &mut Env) -> Result<Obj> {
    env.array_of(class!("[Ljava/lang/String;"), env.vm.options.command_line.clone())
}

/// Nothing outside the process reads these counters, so the heap will do.
fn performance_counter(env: &mut Env) -> Result<Obj> {
    env.call(method!("java/nio/ByteBuffer", "allocate"), &[8.into()])
}

fn show(env: &mut Env, caption: String, areas: String, objects: Obj) -> Result<()> {
    let Some(observer) = env.vm.observer.clone() else { return Ok(()) };
    let objects: Vec<_> = env.elements::<Option<Obj>>(objects)?.into_iter().flatten().collect();
    observer.show(env, &caption, &areas, &objects)
}

fn refers_to(env: &mut Env, this: Obj, object: Option<Obj>) -> Result<bool> {
    let referent = env.get(this, field!(REFERENCE, "referent"))?;
    env.same(referent, object)
}

/// Chains the pending references through their `discovered` fields.
fn take_pending(env: &mut Env) -> Result<Option<Obj>> {
    let discovered = env.field(field!(REFERENCE, "discovered"))?.offset();
    let references = std::mem::take(&mut env.vm.pending.lock().references);
    for pair in references.windows(2) {
        env.heap().store(pair[0], discovered, Kind::Reference, pair[1].0.into())?;
    }
    Ok(references.first().and_then(|&first| env.handle(first)))
}

fn array_copy(env: &mut Env, from: Obj, start: i32, to: Obj, place: i32, count: i32) -> Result<()> {
    let (source, target) = (env.class_of(from)?, env.class_of(to)?);
    let wrong_type = |message: String| raise("ArrayStoreException", format_args!("arraycopy: {message}"));
    let kind_of = |role: &str, class: ClassRef| {
        class.element.ok_or_else(|| wrong_type(format!("{role} type {class} is not an array")))
    };
    let (kind, target_kind) = (kind_of("source", source)?, kind_of("destination", target)?);
    let name = |kind: Kind| if kind == Kind::Reference { "object array" } else { kind.name() };
    if kind != target_kind {
        return Err(wrong_type(format!("type mismatch: can not copy {}[] into {}[]", name(kind), name(target_kind))));
    }

    let ends = [("source", start, env.length(from)?), ("destination", place, env.length(to)?)];
    let out_of_bounds = |message: String| raise("ArrayIndexOutOfBoundsException", format_args!("arraycopy: {message}"));
    if let Some((role, index, length)) = ends.into_iter().find(|&(_, index, _)| index < 0) {
        return Err(out_of_bounds(format!("{role} index {index} out of bounds for {}[{length}]", name(kind))));
    }
    if count < 0 {
        return Err(out_of_bounds(format!("length {count} is negative")));
    }
    let (start, place, count) = (start as u32, place as u32, count as u32);
    if let Some((role, index, length)) = ends.into_iter().find(|&(_, index, length)| index as u32 + count > length) {
        let last = index as u32 + count;
        return Err(out_of_bounds(format!("last {role} index {last} out of bounds for {}[{length}]", name(kind))));
    }

    let (Some(from_type), Some(to_type)) = (source.component, target.component) else {
        return Err(Abrupt::null_pointer());
    };
    if from_type.is_subtype_of(to_type) {
        return env.copy_elements((from, start), (to, place), count);
    }
    for index in 0..count {
        env.scope(|env| {
            let element: Option<Obj> = env.element(from, start + index)?;
            if element.map_or(Ok(true), |element| env.is_instance(element, to_type))? {
                env.set_element(to, place + index, element)
            } else if to_type.is_subtype_of(from_type) {
                let elements = format!("one of the elements of {from_type}[]");
                Err(wrong_type(format!(
                    "element type mismatch: can not cast {elements} to the type of the destination array, {to_type}"
                )))
            } else {
                Err(wrong_type(format!("type mismatch: can not copy {from_type}[] into {to_type}[]")))
            }
        })?;
    }
    Ok(())
}

/// `Double.toString`, from the shortest digits that identify the value and from its first two.
fn decimal(value: f64, shortest: String, two_digits: String) -> String {
    if !value.is_finite() {
        return if value.is_nan() {
            "NaN"
        } else if value > 0.0 {
            "Infinity"
        } else {
            "-Infinity"
        }
        .into();
    }
    let scientific = if shortest.contains('.') { shortest } else { two_digits };
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let (sign, digits) = (if value.is_sign_negative() { "-" } else { "" }, mantissa.replace(['-', '.'], ""));
    match exponent.parse::<isize>().unwrap_or(0) {
        exponent @ -3..0 => {
            format!("{sign}0.{}{}", "0".repeat(exponent.unsigned_abs() - 1), digits.trim_end_matches('0'))
        }
        exponent @ 0..7 => {
            let digits = format!("{digits:0<width$}", width = exponent as usize + 2);
            let (whole, fraction) = digits.split_at(exponent as usize + 1);
            format!("{sign}{whole}.{fraction}")
        }
        exponent => format!("{mantissa}E{exponent}"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn doubles_are_written_as_java_writes_them() {
        let cases =
            [(0.0, "0.0"), (-0.0, "-0.0"), (1.0, "1.0"), (100.0, "100.0"), (123.456, "123.456"), (0.001, "0.001")];
        let more =
            [(9999999.0, "9999999.0"), (1e7, "1.0E7"), (-1.25e-4, "-1.25E-4"), (5e-324, "4.9E-324"), (0.05, "0.05")];
        for (x, text) in cases.into_iter().chain(more) {
            assert_eq!(super::decimal(x, format!("{x:e}"), format!("{x:.1e}")), text);
        }
    }
}
