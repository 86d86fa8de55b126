//! What the host is.

/// The bytes of memory that the host has.
pub fn physical_memory() -> usize {
    let info = rustix::system::sysinfo();
    info.totalram as usize * info.mem_unit as usize
}

/// The processors that this process may use.
pub fn processors() -> usize {
    static COUNT: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *COUNT
}

/// Such as `Linux`.
pub fn system_name() -> String {
    rustix::system::uname().sysname().to_string_lossy().into_owned()
}

/// The kernel's release.
pub fn system_version() -> String {
    rustix::system::uname().release().to_string_lossy().into_owned()
}
