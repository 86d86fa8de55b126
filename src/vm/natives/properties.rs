//! The system properties that the library gets from the VM.

use std::env;

use crate::classpath::ClassPath;
use crate::vm::library::Library;
use crate::vm::runtime::{Env, NativeClass, Obj, Result, Vm, class, native};
use crate::vm::{Main, Options};

const RAW: &str = "jdk/internal/util/SystemProps$Raw";
const STRINGS: &str = "[Ljava/lang/String;";

pub const NATIVES: &[NativeClass] =
    &[NativeClass(RAW, &[native!("vmProperties", vm_properties), native!("platformProperties", platform_properties)])];

fn vm_properties(env: &mut Env) -> Result<Obj> {
    let flat: Vec<String> = of_vm(&env.vm).into_iter().flat_map(|(name, value)| [name, value]).collect();
    env.array_of(class!(STRINGS), flat)
}

fn of_vm(vm: &Vm) -> Vec<(String, String)> {
    let (options, Library::Jdk(jdk)) = (&vm.options, &vm.library) else { return Vec::new() };
    let home = std::path::absolute(jdk.home()).unwrap_or_else(|_| jdk.home().into());
    let (what, class_path) = match &options.main {
        Main::Jar(jar) => (jar.display().to_string(), jar.display().to_string()),
        Main::Class(name) | Main::Module(name) => (name.clone(), class_path(options)),
        Main::Source(file) => (file.display().to_string(), class_path(options)),
    };
    let own = [
        ("java.home", home.display().to_string()),
        ("java.class.path", class_path),
        ("java.library.path", "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib".into()),
        ("sun.boot.library.path", home.join("lib").display().to_string()),
        ("java.vm.name", "jvmem".into()),
        ("java.vm.vendor", "jvmem".into()),
        ("java.vm.version", env!("CARGO_PKG_VERSION").into()),
        ("java.vm.info", if options.checked { "checked model" } else { "interpreted mode" }.into()),
        ("java.vm.specification.name", "Java Virtual Machine Specification".into()),
        ("java.vm.specification.vendor", "Oracle Corporation".into()),
        ("java.vm.specification.version", vm.release().to_string()),
        ("jdk.debug", "release".into()),
        ("sun.java.launcher", "SUN_STANDARD".into()),
        ("sun.java.command", [std::slice::from_ref(&what), &options.arguments].concat().join(" ")),
    ];
    let direct = options.max_direct_memory.map(|bytes| ("sun.nio.MaxDirectMemorySize", bytes.to_string()));
    let module = matches!(options.main, Main::Module(_)).then(|| what.split('/').next().unwrap_or_default().to_owned());
    let own = own
        .into_iter()
        .chain(direct)
        .chain(module.map(|name| ("jdk.module.main", name)))
        .map(|(name, value)| (name.to_owned(), value));
    own.chain(options.properties.iter().cloned()).collect()
}

/// With each `dir/*` replaced by its jars, which the library does not do.
fn class_path(options: &Options) -> String {
    let Some(path) = &options.class_path else { return String::new() };
    let elements: Vec<_> = ClassPath::expand(path).iter().map(|element| element.display().to_string()).collect();
    elements.join(":")
}

/// The library says where each property goes, in constants such as `_user_home_NDX`.
fn platform_properties(env: &mut Env) -> Result<Obj> {
    let (raw, strings) = (env.class(class!(RAW))?, env.class(class!(STRINGS))?);
    let places: Vec<_> = raw.fields().iter().filter(|field| field.name.as_bytes().ends_with(b"_NDX")).collect();
    let array = env.new_array(strings, places.len())?;
    for place in places {
        let name = place.name.to_string();
        let index: i32 = env.get_static(place)?;
        env.set_element(array, index as u32, of_platform(&name[1..name.len() - 4]))?;
    }
    Ok(array)
}

fn of_platform(name: &str) -> Option<String> {
    let locale = |part: usize| {
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"]
            .into_iter()
            .find_map(|name| env::var(name).ok().filter(|v| !v.is_empty()))?;
        let (language, country) = locale.split(['.', '@']).next()?.split_once('_')?;
        Some([language, country][part].to_owned())
    };
    Some(match name {
        "display_language" | "format_language" => locale(0).unwrap_or_else(|| "en".into()),
        "display_country" | "format_country" => locale(1)?,
        // Whatever the locale, so that no name or text is ever garbled.
        "file_encoding" | "native_encoding" | "sun_jnu_encoding" => "UTF-8".into(),
        "file_separator" => "/".into(),
        "path_separator" => ":".into(),
        "line_separator" => "\n".into(),
        "java_io_tmpdir" => "/tmp".into(),
        "os_name" => crate::os::system_name(),
        "os_version" => crate::os::system_version(),
        "os_arch" => env::consts::ARCH.replace("x86_64", "amd64"),
        "sun_arch_data_model" => "64".into(),
        "sun_cpu_endian" => if cfg!(target_endian = "big") { "big" } else { "little" }.into(),
        "sun_io_unicode_encoding" => if cfg!(target_endian = "big") { "UnicodeBig" } else { "UnicodeLittle" }.into(),
        "user_dir" => env::current_dir().unwrap_or_default().display().to_string(),
        "user_home" => env::home_dir().map_or("?".into(), |home| home.display().to_string()),
        "user_name" => {
            ["USER", "LOGNAME"].into_iter().find_map(|name| env::var(name).ok()).unwrap_or_else(|| "?".into())
        }
        _ => return None,
    })
}
