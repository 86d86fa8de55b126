//! Everything that depends on the host's operating system.

pub mod memory;

#[cfg(feature = "jvm")]
pub mod file;

#[cfg(feature = "jvm")]
mod signal;
#[cfg(feature = "jvm")]
pub use signal::is_ignored;

#[cfg(feature = "jvm")]
mod system;
#[cfg(feature = "jvm")]
pub use system::{physical_memory, processors, system_name, system_version};

#[cfg(all(feature = "jvm", target_os = "linux"))]
pub mod linux;
