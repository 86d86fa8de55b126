//! The natives that talk to the host.

mod descriptors;
mod errors;
mod files;
mod handles;
mod image;
#[cfg(target_os = "linux")]
mod linux;
mod streams;
mod unsupported;
mod waiting;
mod zip;

use crate::vm::runtime::{Env, NativeClass, native};

pub const NATIVES: &[&[NativeClass]] = &[
    &[NativeClass("jdk/internal/misc/Signal", &[native!("findSignal0", |_: &mut Env| Ok(-1))])],
    files::NATIVES,
    image::NATIVES,
    streams::NATIVES,
    unsupported::NATIVES,
    zip::NATIVES,
    #[cfg(target_os = "linux")]
    linux::channels::NATIVES,
    #[cfg(target_os = "linux")]
    linux::events::NATIVES,
    #[cfg(target_os = "linux")]
    linux::file_system::NATIVES,
    #[cfg(target_os = "linux")]
    linux::mounts::NATIVES,
    #[cfg(target_os = "linux")]
    linux::process::NATIVES,
];
