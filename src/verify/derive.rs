//! Deriving a class from a class file (JVMS §5.3.5), in HotSpot's order.

use foldhash::HashSet;

use super::{Classes, ancestry, same_package};
use crate::classfile::{Bytes, ClassFile, ErrorKind, Flags, LinkageError, Method, ParseOptions, Text};

/// How to derive a class. The default suits an application's loader on the latest release.
#[derive(Clone, Copy, Debug, Default)]
pub struct DeriveOptions {
    /// How to parse. A trusted class is also not checked for overriding a final method.
    pub parse: ParseOptions,
    /// The loader is the boot or platform loader, which may define classes in `java.*`.
    pub privileged: bool,
    /// The class is hidden, so the name that it declares need not be the one expected.
    pub hidden: bool,
    /// Supertypes need not be accessible.
    pub skip_access_checks: bool,
}

impl DeriveOptions {
    /// For the classes of a JDK.
    pub const BOOT: DeriveOptions =
        DeriveOptions { parse: ParseOptions::TRUSTED, privileged: true, hidden: false, skip_access_checks: true };
}

/// A class that may be defined, with its direct supertypes loaded.
#[derive(Debug)]
pub struct Derived<Class> {
    /// The class file.
    pub file: ClassFile,
    /// Only `java/lang/Object` has none.
    pub superclass: Option<Class>,
    /// In file order.
    pub interfaces: Vec<Class>,
}

/// Parses a class file, loads its supertypes and checks that it may have them.
pub fn derive<C: Classes>(
    bytes: Bytes,
    expected: Option<Text<'_>>,
    options: DeriveOptions,
    classes: &mut C,
) -> Result<Derived<C::Class>, C::Error> {
    let mut interfaces = Vec::new();
    let mut file =
        ClassFile::parse_with(bytes, expected.filter(|_| !options.hidden), options.parse, |name, wanted| {
            let interface = load_supertype(classes, name, wanted, options)?;
            if !classes.file(interface).flags().is_interface() {
                let (name, wanted) = (name.dotted(), wanted.dotted());
                return Err(incompatible(format!(
                    "class {name} can not implement {wanted}, because it is not an interface"
                ))
                .into());
            }
            interfaces.push(interface);
            Ok::<_, C::Error>(())
        })?;
    file.hidden = options.hidden;
    let superclass =
        file.super_name().map(|wanted| load_supertype(classes, file.name(), wanted, options)).transpose()?;
    let derived = Derived { file, superclass, interfaces };
    check(&derived, options, classes)?;
    Ok(derived)
}

fn load_supertype<C: Classes>(
    classes: &mut C,
    name: Text<'_>,
    wanted: Text<'_>,
    options: DeriveOptions,
) -> Result<C::Class, C::Error> {
    if wanted == name && !options.hidden {
        return Err(LinkageError::new(ErrorKind::ClassCircularity, name.to_string()).citing("5.3.5").into());
    }
    classes.load(wanted)
}

fn incompatible(message: String) -> LinkageError {
    LinkageError::new(ErrorKind::IncompatibleClassChange, message).citing("5.3.5")
}

fn check<C: Classes>(derived: &Derived<C::Class>, options: DeriveOptions, classes: &C) -> Result<(), LinkageError> {
    let name = derived.file.name();
    if let Some(parent) = derived.superclass.map(|class| classes.file(class)).filter(|file| file.flags().is_interface())
    {
        return Err(incompatible(format!(
            "class {} has interface {} as super class",
            name.dotted(),
            parent.name().dotted()
        )));
    }
    if !options.privileged && name.starts_with("java/") {
        return Err(LinkageError::new(
            ErrorKind::Security,
            format!("Prohibited package name: {}", name.package().dotted()),
        ));
    }
    for &supertype in derived.superclass.iter().chain(derived.interfaces.iter().rev()) {
        check_supertype(&derived.file, supertype, options, classes)?;
    }
    if options.parse.trusted { Ok(()) } else { check_final_methods(derived, classes) }
}

fn check_supertype<C: Classes>(
    file: &ClassFile,
    supertype: C::Class,
    options: DeriveOptions,
    classes: &C,
) -> Result<(), LinkageError> {
    let (name, parent) = (file.name(), classes.file(supertype));
    let is_interface = parent.flags().is_interface();
    let cannot = |what: &str| format!("class {} cannot {what} {}", name.dotted(), parent.name().dotted());
    if parent.flags().is_final() {
        return Err(incompatible(cannot("inherit from final class")));
    }
    if let Some(mut permitted) = parent.permitted_subclasses() {
        let is_visible = file.flags().is_public() || same_package(classes, supertype, name);
        if options.hidden
            || !classes.same_module(supertype, name)
            || !is_visible
            || !permitted.any(|listed| listed == name)
        {
            return Err(incompatible(cannot(match (is_interface, file.flags().is_interface()) {
                (false, _) => "inherit from sealed class",
                (true, false) => "implement sealed interface",
                (true, true) => "extend sealed interface",
            })));
        }
    }
    let role = if is_interface { "superinterface" } else { "superclass" };
    let message = if options.skip_access_checks || same_package(classes, supertype, name) {
        return Ok(());
    } else if !parent.flags().is_public() {
        let modifier = if !is_interface && parent.flags().is_abstract() { "abstract " } else { "" };
        cannot(&format!("access its {modifier}{role}"))
    } else if classes.same_module(supertype, name) || classes.is_exported(supertype, name) {
        return Ok(());
    } else {
        let package = parent.name().package().dotted();
        format!("{role} access check failed: {} because its module does not export {package}", cannot("access class"))
    };
    Err(LinkageError::new(ErrorKind::IllegalAccess, message).citing("5.4.4"))
}

fn check_final_methods<C: Classes>(derived: &Derived<C::Class>, classes: &C) -> Result<(), LinkageError> {
    let (file, not_virtual) = (&derived.file, Flags::PRIVATE | Flags::STATIC);
    let own = file.methods().filter(|method| !method.flags().any(not_virtual));
    // One bit for each length of name rules out most pairs, and spares most classes the set.
    let bit = |method: Method<'_>| 1u128 << ((method.name().len() * 11 + method.descriptor().len()) % 128);
    let lengths = own.clone().fold(0, |bits, method| bits | bit(method));
    let mut declared: Option<HashSet<_>> = None;
    for class in ancestry(classes, derived.superclass) {
        for method in classes.file(class).methods() {
            let flags = method.flags();
            if !flags.is_final() || flags.any(not_virtual) || lengths & bit(method) == 0 {
                continue;
            }
            let declared =
                declared.get_or_insert_with(|| own.clone().map(|own| (own.name(), own.descriptor())).collect());
            let is_accessible =
                flags.any(Flags::PUBLIC | Flags::PROTECTED) || same_package(classes, class, file.name());
            if is_accessible && declared.contains(&(method.name(), method.descriptor())) {
                let (name, owner) = (file.name().dotted(), method.class().name().dotted());
                return Err(incompatible(format!(
                    "class {name} overrides final method {owner}.{}{}",
                    method.name(),
                    method.descriptor()
                )));
            }
        }
    }
    Ok(())
}
