//! Where a program's objects end and the JDK's begin. These lists are part of the format of a snapshot.

use crate::vm::meta::ClassRef;
use crate::vm::runtime::Vm;

/// Whether a class is the program's, and not the JDK's.
pub fn is_program(vm: &Vm, class: ClassRef) -> bool {
    // The application loader also defines the JDK's tools, such as the compiler that runs a source file.
    let in_jdk_module = || {
        let module = vm.loaders.lock().module_of(class.loader, class.name().package());
        module.is_some_and(|(name, _)| name.starts_with("jdk.") || name.starts_with("java."))
    };
    !(class.privileged || class.is_accessor || class.file().is_none() || in_jdk_module())
}

/// Whether the objects of a boot class belong to the JVM's machinery, whoever refers to them.
pub fn is_machinery(class: &str) -> bool {
    const CLASSES: [&str; 7] = [
        "java.lang.Class",
        "java.lang.Module",
        "java.lang.ModuleLayer",
        "java.lang.Package",
        "java.lang.ThreadGroup",
        "java.security.AccessControlContext",
        "java.security.ProtectionDomain",
    ];
    const PACKAGES: [&str; 6] = [
        "java.lang.invoke.",
        "java.lang.reflect.",
        "jdk.internal.loader.",
        "jdk.internal.ref.",
        "jdk.internal.reflect.",
        "sun.reflect.",
    ];
    CLASSES.contains(&class) || PACKAGES.iter().any(|package| class.starts_with(package))
}

/// Whether the objects of a boot class are plain values. The JDK may have the same one, by interning or caching.
pub fn is_value(class: &str) -> bool {
    let name = class.strip_prefix("java.lang.");
    matches!(name, Some("String" | "Byte" | "Character" | "Short" | "Integer" | "Long" | "Float" | "Double"))
}

/// Whether a field of a boot class is neither written nor followed, as it depends on the host, the schedule or
/// the collector. `is_soft` says whether the object is a `SoftReference`.
pub fn is_closed(class: &str, field: &str, is_soft: bool) -> bool {
    match class {
        "java.lang.ClassLoader"
        | "java.lang.Thread"
        | "java.lang.ThreadLocal"
        | "java.lang.ref.ReferenceQueue"
        | "java.lang.ref.SoftReference"
        | "java.io.FileDescriptor"
        | "java.net.URLClassLoader"
        | "java.security.SecureClassLoader" => true,
        "java.lang.ref.Reference" => !(is_soft && field == "referent"),
        "java.lang.Enum" => field == "hash",
        "java.lang.String" => field != "value",
        "java.lang.Throwable" => matches!(field, "backtrace" | "depth"),
        "java.util.concurrent.locks.AbstractQueuedSynchronizer"
        | "java.util.concurrent.locks.AbstractQueuedLongSynchronizer" => matches!(field, "head" | "tail"),
        "java.nio.Buffer" => field == "address",
        _ => false,
    }
}
