//! What `java.lang.Class` knows of a class, apart from its members.

use crate::Kind;
use crate::classfile::{ClassFile, InnerClass, Text, TextBuf};
use crate::vm::meta::ClassRef;
use crate::vm::runtime::{Env, IntoJava, NativeClass, Obj, Result, Value, class, field, native, raise};

const CLASS: &str = "java/lang/Class";
const CLASSES: &str = "[Ljava/lang/Class;";

pub const NATIVES: &[NativeClass] = &[
    NativeClass(
        CLASS,
        &[
            native!("forName0", for_name),
            native!("getPrimitiveClass", primitive),
            native!("initClassName", init_name),
            native!("isInstance", |env: &mut Env, class, object: Option<Obj>| object
                .map_or(Ok(false), |o| env.is_instance(o, class))),
            native!("isAssignableFrom", |_: &mut Env, class: ClassRef, other: ClassRef| Ok(other.is_subtype_of(class))),
            native!("isInterface", |_: &mut Env, class: ClassRef| Ok(class.is_interface())),
            native!("isArray", |_: &mut Env, class: ClassRef| Ok(class.is_array())),
            native!("isPrimitive", |_: &mut Env, class: ClassRef| Ok(class.primitive.is_some())),
            native!("isHidden", |_: &mut Env, class: ClassRef| Ok(class.hidden)),
            native!("isRecord0", |_: &mut Env, class: ClassRef| Ok(class.is_record())),
            native!("getSuperclass", |_: &mut Env, class: ClassRef| Ok(class
                .superclass
                .filter(|_| !class.is_interface()))),
            native!("getInterfaces0", |env: &mut Env, class: ClassRef| env
                .array_of(class!(CLASSES), class.interfaces.iter().copied())),
            native!("getModifiers", |_: &mut Env, class: ClassRef| Ok(class.modifiers().0)),
            native!("getClassAccessFlagsRaw0", access_flags),
            native!("getClassFileVersion0", version),
            native!("getSigners", |env: &mut Env, mirror| env.get::<Value>(mirror, field!(CLASS, "signers"))),
            native!("setSigners", |env: &mut Env, mirror, signers: Value| env.set(
                mirror,
                field!(CLASS, "signers"),
                signers
            )),
            native!("getProtectionDomain0", protection_domain),
            native!("getGenericSignature0", |_: &mut Env, class: ClassRef| Ok(class
                .file()
                .and_then(ClassFile::signature))),
            native!("getRawAnnotations", |_: &mut Env, class: ClassRef| Ok(class
                .file()
                .and_then(ClassFile::annotations))),
            native!("getRawTypeAnnotations", |_: &mut Env, class: ClassRef| Ok(class
                .file()
                .and_then(ClassFile::type_annotations))),
            native!("getSimpleBinaryName0", |_: &mut Env, class| Ok(
                own_entry(class).and_then(|entry| entry.simple_name)
            )),
            native!("getDeclaringClass0", declaring_class),
            native!("getDeclaredClasses0", declared_classes),
            native!("getEnclosingMethod0", enclosing_method),
            native!("getNestHost0", Env::nest_host),
            native!("getNestMembers0", nest_members),
            native!("getPermittedSubclasses0", permitted_subclasses),
            native!("desiredAssertionStatus0", |env: &mut Env, class: ClassRef| Ok(env
                .vm
                .options
                .asserts_in(&class.to_string(), class.is_boot()))),
        ],
    ),
    NativeClass("java/io/ObjectStreamClass", &[native!("hasStaticInitializer", has_initializer)]),
    NativeClass("java/security/AccessController", &[native!("getProtectionDomain", protection_domain)]),
    NativeClass(
        "jdk/internal/reflect/Reflection",
        &[
            native!("getClassAccessFlags", access_flags),
            native!("areNestMates", |env: &mut Env, a, b| Ok(env.nest_host(a)? == env.nest_host(b)?)),
        ],
    ),
];

/// A binary name in its internal form, unless it already has a slash.
pub fn internal_name(name: &TextBuf) -> Option<TextBuf> {
    let slashed = || name.as_bytes().iter().map(|&byte| if byte == b'.' { b'/' } else { byte }).collect::<Vec<_>>();
    (!name.as_bytes().contains(&b'/')).then(|| TextBuf::from_bytes(slashed()))
}

fn for_name(env: &mut Env, name: TextBuf, initialize: bool, loader: Option<Obj>) -> Result<ClassRef> {
    let application = env.vm.loaders.lock().application;
    let loader = application.map_or_else(|| env.loader_id(loader), Ok)?;
    let internal = internal_name(&name).ok_or_else(|| raise("ClassNotFoundException", &name))?;
    // The boot loader's message has slashes; those of the others, which the embedded library stands in for, have dots.
    let shown = if application.is_some() { &name } else { &internal };
    let class = env.find_class(loader, internal.as_text())?.ok_or_else(|| raise("ClassNotFoundException", shown))?;
    if initialize {
        env.initialize(class)?;
    }
    Ok(class)
}

fn primitive(env: &mut Env, name: String) -> Result<ClassRef> {
    Ok(env.primitive_class(Kind::ALL.into_iter().find(|kind| kind.name() == name)))
}

fn init_name(env: &mut Env, mirror: Obj) -> Result<Obj> {
    let name = env.mirrored(mirror)?.java_name();
    let name = env.literal(name.as_text())?;
    env.set(mirror, field!(CLASS, "name"), name).map(|()| name)
}

fn has_initializer(_: &mut Env, class: ClassRef) -> Result<bool> {
    Ok(class.declared_method(Text::new("<clinit>"), Text::new("()V")).is_some())
}

fn access_flags(_: &mut Env, class: ClassRef) -> Result<u16> {
    Ok(class.flags.0)
}

fn version(env: &mut Env, class: ClassRef) -> Result<i32> {
    let version = class.element_class().file().map(ClassFile::version);
    Ok(version
        .map_or(44 + env.vm.release() as i32, |version| i32::from(version.minor) << 16 | i32::from(version.major)))
}

fn protection_domain(env: &mut Env, mirror: Obj) -> Result<Value> {
    env.get(mirror, field!(CLASS, "protection_domain"))
}

/// What a class's `InnerClasses` attribute says of the class itself.
fn own_entry(class: ClassRef) -> Option<InnerClass<'static>> {
    let file = class.file()?;
    file.inner_classes().find(|entry| entry.inner == file.name())
}

fn declaring_class(env: &mut Env, class: ClassRef) -> Result<Option<ClassRef>> {
    let Some(entry) = own_entry(class).filter(|entry| entry.outer.is_some() && !class.hidden) else { return Ok(None) };
    let outer = env.resolve_class(class, entry.outer_index)?;
    if !outer.file().is_some_and(|file| file.inner_classes().any(|entry| entry.inner == class.name())) {
        return Err(raise(
            "IncompatibleClassChangeError",
            format_args!("{outer} and {class} disagree on InnerClasses attribute"),
        ));
    }
    Ok(Some(outer))
}

fn declared_classes(env: &mut Env, class: ClassRef) -> Result<Obj> {
    let entries = class.file().into_iter().flat_map(ClassFile::inner_classes);
    let members: Vec<_> = entries.filter(|entry| entry.outer == Some(class.name())).map(|entry| entry.inner).collect();
    env.array_from(class!(CLASSES), members, |env, name| env.load_class(class.loader, name))
}

fn enclosing_method(env: &mut Env, class: ClassRef) -> Result<Option<Obj>> {
    let Some(enclosing) = class.file().and_then(ClassFile::enclosing_method) else { return Ok(None) };
    let (name, descriptor) = enclosing.method.unzip();
    let outer = env.load_class(class.loader, enclosing.class)?;
    let parts = [outer.into_java(env)?, name.into_java(env)?, descriptor.into_java(env)?];
    env.array_of(class!("[Ljava/lang/Object;"), parts).map(Some)
}

/// Those of the named classes that can be loaded.
fn loadable(env: &mut Env, from: ClassRef, names: impl Iterator<Item = Text<'static>>) -> Result<Vec<ClassRef>> {
    let mut classes = Vec::new();
    for name in names {
        match env.load_class(from.loader, name) {
            Ok(class) => classes.push(class),
            Err(abrupt) => _ = env.linkage_failure(abrupt)?,
        }
    }
    Ok(classes)
}

fn nest_members(env: &mut Env, class: ClassRef) -> Result<Obj> {
    let host = env.nest_host(class)?;
    let mut members = vec![host];
    for member in loadable(env, host, host.file().into_iter().flat_map(ClassFile::nest_members))? {
        members.extend((env.nest_host(member)? == host).then_some(member));
    }
    env.array_of(class!(CLASSES), members)
}

fn permitted_subclasses(env: &mut Env, class: ClassRef) -> Result<Option<Obj>> {
    let Some(names) = class.file().and_then(ClassFile::permitted_subclasses) else { return Ok(None) };
    let subclasses = loadable(env, class, names)?;
    env.array_of(class!(CLASSES), subclasses).map(Some)
}
