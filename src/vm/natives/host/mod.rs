//! The natives that talk to the host.

mod descriptors;
mod errors;
mod files;
mod handles;
mod image;
#[cfg(target_os = "linux")]
mod linux;
mod management;
mod signals;
mod streams;
mod unsupported;
mod waiting;
mod zip;

use crate::vm::runtime::NativeClass;

pub const NATIVES: &[&[NativeClass]] = &[
    files::NATIVES,
    image::NATIVES,
    management::memory::NATIVES,
    management::runtime::NATIVES,
    management::threads::NATIVES,
    signals::NATIVES,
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
