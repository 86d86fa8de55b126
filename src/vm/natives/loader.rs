//! Class loaders, modules and native libraries.

use std::collections::BTreeSet;

use super::class::internal_name;
use super::nothing;
use crate::Kind;
use crate::areas::LoaderId;
use crate::classfile::TextBuf;
use crate::vm::link::Definition;
use crate::vm::meta::ClassRef;
use crate::vm::runtime::{Env, NativeClass, Obj, Result, Value, class, field, native, raise};

const MODULE: &str = "java/lang/Module";
const STRINGS: &str = "[Ljava/lang/String;";

/// The JDK's libraries whose natives are in the VM, as far as it has them.
const BUILT_IN_LIBRARIES: [&str; 9] =
    ["java", "nio", "net", "extnet", "zip", "jimage", "management", "management_ext", "prefs"];

pub const NATIVES: &[NativeClass] = &[
    NativeClass(
        "java/lang/ClassLoader",
        &[
            native!("defineClass0", define_for_lookup),
            native!("defineClass1", define_from_array),
            native!("defineClass2", define_from_buffer),
            native!("findBootstrapClass", find_boot_class),
            native!("findLoadedClass0", find_loaded_class),
            native!("retrieveDirectives", assertion_directives),
        ],
    ),
    NativeClass("jdk/internal/misc/Unsafe", &[native!("defineClass0", define_for_unsafe)]),
    // The library keeps the module graph, and access checks ask it.
    NativeClass(
        MODULE,
        &[
            native!("defineModule0", define_module),
            native!("addReads0|addExports0|addExportsToAll0|addExportsToAllUnnamed0", nothing),
        ],
    ),
    NativeClass(
        "jdk/internal/loader/BootLoader",
        &[
            native!("setBootLoaderUnnamedModule0", set_boot_unnamed_module),
            native!("getSystemPackageLocation", boot_package_location),
            native!("getSystemPackageNames", boot_package_names),
        ],
    ),
    NativeClass(
        "jdk/internal/loader/NativeLibraries|jdk/internal/loader/NativeLibrary",
        &[
            native!("findBuiltinLib", built_in_library),
            native!("load", load_library),
            native!("findEntry0", |_: &mut Env| Ok(0i64)),
            native!("unload", nothing),
        ],
    ),
];

fn definition<'a>(
    env: &mut Env,
    loader: Option<Obj>,
    name: &'a Option<TextBuf>,
    bytes: Vec<u8>,
    domain: Option<Obj>,
) -> Result<Definition<'a>> {
    let definition = Definition::new(env.loader_id(loader)?, name.as_ref().map(TextBuf::as_text), bytes.into());
    Ok(Definition { protection_domain: domain, ..definition })
}

/// Callers give names with dots or with slashes.
fn slashed(name: Option<TextBuf>) -> Option<TextBuf> {
    name.map(|name| internal_name(&name).unwrap_or(name))
}

fn define_from_array(
    env: &mut Env,
    loader: Option<Obj>,
    name: Option<TextBuf>,
    bytes: Obj,
    start: i32,
    count: i32,
    domain: Option<Obj>,
) -> Result<ClassRef> {
    let (name, bytes) = (slashed(name), env.read_bytes(bytes, start, count)?);
    definition(env, loader, &name, bytes, domain).and_then(|definition| env.define_class(definition))
}

#[allow(clippy::too_many_arguments, reason = "those of the Java method")]
fn define_for_unsafe(
    env: &mut Env,
    _: Obj,
    name: Option<TextBuf>,
    bytes: Obj,
    start: i32,
    count: i32,
    loader: Option<Obj>,
    domain: Option<Obj>,
) -> Result<ClassRef> {
    define_from_array(env, loader, name, bytes, start, count, domain)
}

fn define_from_buffer(
    env: &mut Env,
    loader: Option<Obj>,
    name: Option<TextBuf>,
    buffer: Obj,
    start: i32,
    count: i32,
    domain: Option<Obj>,
) -> Result<ClassRef> {
    let (name, mut bytes) = (slashed(name), vec![0; count.max(0) as usize]);
    let address: i64 = env.get(buffer, field!("java/nio/Buffer", "address"))?;
    env.vm.direct.read_bytes(address + i64::from(start), &mut bytes)?;
    definition(env, loader, &name, bytes, domain).and_then(|definition| env.define_class(definition))
}

#[allow(clippy::too_many_arguments, reason = "those of the Java method")]
fn define_for_lookup(
    env: &mut Env,
    loader: Option<Obj>,
    lookup: ClassRef,
    name: Option<TextBuf>,
    bytes: Obj,
    start: i32,
    count: i32,
    domain: Option<Obj>,
    initialize: bool,
    flags: i32,
    class_data: Value,
) -> Result<ClassRef> {
    let [nestmate, hidden, strong, privileged] = [1, 2, 4, 8].map(|bit| flags & bit != 0);
    let (name, bytes) = (slashed(name), env.read_bytes(bytes, start, count)?);
    let host = nestmate.then(|| env.nest_host(lookup)).transpose()?;
    let definition =
        Definition { hidden, strong: strong || !hidden, privileged, ..definition(env, loader, &name, bytes, domain)? };
    let class = env.define_class(definition)?;
    if let Some(host) = host {
        let mirror = env.mirror(host);
        env.store_place(class.constants.nest_host_place(), Kind::Reference, mirror.into())?;
        class.nest_host.set(Some(host));
    }
    let mirror = env.mirror(class);
    env.set_mirror_field(mirror, "classData", class_data)?;
    if initialize { env.initialize(class) } else { env.link(class) }.map(|()| class)
}

fn find_boot_class(env: &mut Env, name: Option<TextBuf>) -> Result<Option<ClassRef>> {
    slashed(name).map_or(Ok(None), |name| env.find_class(LoaderId::BOOT, name.as_text()))
}

fn find_loaded_class(env: &mut Env, loader: Obj, name: Option<TextBuf>) -> Result<Option<ClassRef>> {
    let loader = env.loader_id(Some(loader))?;
    Ok(slashed(name).and_then(|name| env.loaded_class(loader, name.as_text())))
}

fn assertion_directives(env: &mut Env) -> Result<Obj> {
    const DIRECTIVES: &str = "java/lang/AssertionStatusDirectives";
    let (vm, directives) = (env.vm.clone(), env.construct(crate::vm::runtime::method!(DIRECTIVES, "<init>"), &[])?);
    let scoped = vm.options.assertions.iter().filter(|(scope, _)| !scope.is_empty());
    let (packages, classes): (Vec<_>, Vec<_>) = scoped.partition(|(scope, _)| scope.ends_with("..."));
    for (options, names, states) in [
        (packages, field!(DIRECTIVES, "packages"), field!(DIRECTIVES, "packageEnabled")),
        (classes, field!(DIRECTIVES, "classes"), field!(DIRECTIVES, "classEnabled")),
    ] {
        let array = env.array_of(class!(STRINGS), options.iter().map(|(scope, _)| scope.trim_end_matches("...")))?;
        env.set(directives, names, array)?;
        let array = env.array_of(class!("[Z"), options.iter().map(|(_, enabled)| *enabled))?;
        env.set(directives, states, array)?;
    }
    let default =
        vm.options.assertions.iter().rfind(|(scope, _)| scope.is_empty()).is_some_and(|(_, enabled)| *enabled);
    env.set(directives, field!(DIRECTIVES, "deflt"), default).map(|()| directives)
}

fn define_module(
    env: &mut Env,
    module: Obj,
    _open: bool,
    version: Option<TextBuf>,
    _location: Value,
    packages: Obj,
) -> Result<()> {
    let (name, loader): (String, _) =
        (env.get(module, field!(MODULE, "name"))?, env.get(module, field!(MODULE, "loader"))?);
    let loader = env.loader_id(loader)?;
    let packages = env.elements::<TextBuf>(packages)?.iter().filter_map(internal_name).collect();
    if !env.vm.loaders.lock().get(loader).built_in {
        env.keep_alive(loader, module)?;
    }
    env.vm.loaders.lock().add_module(loader, (&name, version), env.raw(module)?, packages);
    if loader == LoaderId::BOOT && name == "java.base" {
        // Lets a thread that is making a `Class` object without a module finish it.
        env.stop_world(|_, _| ())?;
        let mut earlier = Vec::new();
        env.vm.classes.for_each(|class| earlier.extend(Some(class).filter(|class| !class.mirror.get().is_null())));
        for class in earlier {
            let mirror = env.mirror(class);
            env.set_mirror_field(mirror, "module", module.into())?;
        }
    }
    Ok(())
}

fn set_boot_unnamed_module(env: &mut Env, module: Obj) -> Result<()> {
    env.vm.loaders.lock().boot_unnamed_module = env.raw(module)?;
    Ok(())
}

/// The packages of which the boot loader has loaded a class.
fn boot_packages(env: &Env) -> BTreeSet<String> {
    let mut packages = BTreeSet::new();
    env.vm.classes.for_each(|class| {
        packages.extend(class.file().filter(|_| class.is_boot()).map(|file| file.name().package().to_string()));
    });
    packages
}

fn boot_package_location(env: &mut Env, package: TextBuf) -> Result<Option<String>> {
    let module = env.vm.loaders.lock().module_of(LoaderId::BOOT, package.as_text());
    Ok(module.filter(|_| boot_packages(env).contains(&package.to_string())).map(|(name, _)| format!("jrt:/{name}")))
}

fn boot_package_names(env: &mut Env) -> Result<Obj> {
    env.array_of(class!(STRINGS), boot_packages(env))
}

fn built_in_library(_: &mut Env, file: String) -> Result<Option<&'static str>> {
    Ok(BUILT_IN_LIBRARIES.into_iter().find(|name| file == format!("lib{name}.so")))
}

fn load_library(_: &mut Env, _library: Obj, name: String, built_in: bool) -> Result<bool> {
    built_in
        .then_some(true)
        .ok_or_else(|| raise("UnsatisfiedLinkError", format_args!("{name}: jvmem cannot load native libraries (JNI)")))
}
