//! The JDK's run-time image, which the library reads resources from.

use std::sync::OnceLock;

use crate::areas::ReadOnly;
use crate::vm::library::Library;
use crate::vm::runtime::{Env, NativeClass, Obj, Result, method, native, raise};

pub const NATIVES: &[NativeClass] =
    &[NativeClass("jdk/internal/jimage/NativeImageBuffer", &[native!("getNativeMap", native_map)])];

/// Where the image is in direct memory.
#[derive(Default)]
struct Mapped(OnceLock<Option<i64>>);

/// The image as a buffer, if the path is its own. The library maps any other image itself.
fn native_map(env: &mut Env, path: String) -> Result<Option<Obj>> {
    let vm = env.vm.clone();
    let Library::Jdk(jdk) = &vm.library else { return Ok(None) };
    let is_own = std::fs::canonicalize(path).ok() == jdk.home().join("lib/modules").canonicalize().ok();
    let Some(bytes) = jdk.image().filter(|_| is_own).map(|image| image.bytes()) else { return Ok(None) };
    let address = *vm.state::<Mapped>().0.get_or_init(|| vm.direct.register(Box::new(ReadOnly(bytes.clone()))).ok());
    let address = address.ok_or_else(|| raise("OutOfMemoryError", "Map failed"))?;
    let (constructor, size) = match vm.release() {
        ..21 => (method!("java/nio/DirectByteBuffer", "<init>", "(JI)V"), (bytes.len() as i32).into()),
        _ => (method!("java/nio/DirectByteBuffer", "<init>", "(JJ)V"), (bytes.len() as i64).into()),
    };
    env.construct(constructor, &[address.into(), size]).map(Some)
}
