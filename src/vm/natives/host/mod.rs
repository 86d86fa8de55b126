//! The natives that talk to the host.

use crate::vm::runtime::{Env, NativeClass, Obj, Result, field, native, raise};

pub const NATIVES: &[&[NativeClass]] = &[&[
    NativeClass("java/io/FileOutputStream", &[native!("writeBytes", write_bytes)]),
    NativeClass(
        "java/io/FileDescriptor",
        &[native!("getHandle", |_: &mut Env| Ok(-1i64)), native!("getAppend", super::no)],
    ),
    NativeClass("jdk/internal/misc/Signal", &[native!("findSignal0", |_: &mut Env| Ok(-1))]),
]];

fn write_bytes(env: &mut Env, this: Obj, bytes: Obj, start: i32, count: i32) -> Result<()> {
    let descriptor = env.get(this, field!("java/io/FileOutputStream", "fd"))?;
    let (descriptor, bytes) =
        (env.get(descriptor, field!("java/io/FileDescriptor", "fd"))?, env.read_bytes(bytes, start, count)?);
    env.blocking(|vm| vm.options.console.write(descriptor, &bytes))?
        .map_err(|error| raise("java/io/IOException", error))
}
