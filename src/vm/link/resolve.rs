//! Resolves symbolic references to classes, fields and methods (JVMS §5.4.3).

use foldhash::HashSet;

use crate::classfile::{ClassFile, Constant, Text, descriptor};
use crate::vm::meta::{ClassRef, FieldRef, InterfaceCall, Method, MethodRef, Resolved};
use crate::vm::runtime::{Abrupt, Env, Result, raise};

/// A reference to a member, with its class resolved.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    /// The class whose access is checked, if any is.
    pub from: Option<ClassRef>,
    pub class: ClassRef,
    pub name: Text<'a>,
    pub descriptor: Text<'a>,
}

pub(super) fn file_of(class: ClassRef) -> &'static ClassFile {
    class.file().expect("only a class with a class file has symbolic references")
}

/// Unverified code has named a constant of the wrong kind.
pub(super) fn wrong_constant(class: ClassRef, index: u16) -> Abrupt {
    raise("VerifyError", format_args!("Illegal type at constant pool entry {index} in class {class}"))
}

impl Env {
    /// The outcome of an entry of a run-time constant pool: that of `resolve` the first time, and the same ever after.
    ///
    /// `publish` runs only for the outcome that stands, and must not collect.
    pub(super) fn resolve_entry<T>(
        &mut self,
        (from, index): (ClassRef, u16),
        resolve: impl FnOnce(&mut Env) -> Result<T>,
        publish: impl FnOnce(&mut Env, T, &mut u32) -> Result<Resolved>,
    ) -> Result<&'static Resolved> {
        let pool = &from.constants.pool;
        self.scope(|env| {
            let outcome = match pool.get(index) {
                Some(outcome) => outcome,
                None => {
                    env.check_host_stack()?;
                    let attempt = match resolve(env) {
                        Ok(found) => Ok(found),
                        Err(abrupt) => Err(env.linkage_failure(abrupt)?),
                    };
                    let mut taken = from.constants.taken.lock();
                    match (pool.get(index), attempt) {
                        (Some(earlier), _) => earlier,
                        (None, Ok(found)) => pool.resolve(index, Ok(publish(env, found, &mut taken)?))?,
                        (None, Err((exception, failure))) => {
                            pool.resolve(index, Err(failure))?;
                            return Err(env.throw(exception));
                        }
                    }
                }
            };
            outcome.as_ref().map_err(|failure| env.throw_new(|env| env.exception_from(failure)))
        })
    }

    fn resolve_plain(
        &mut self,
        entry: (ClassRef, u16),
        resolve: impl FnOnce(&mut Env) -> Result<Resolved>,
    ) -> Result<&'static Resolved> {
        self.resolve_entry(entry, resolve, |_, resolved, _| Ok(resolved))
    }

    pub fn resolve_class(&mut self, from: ClassRef, index: u16) -> Result<ClassRef> {
        let resolved = self.resolve_plain((from, index), |env| {
            let name = file_of(from).class_name(index).ok_or_else(|| wrong_constant(from, index))?;
            // No loader knows a hidden class, and any other entry with its name means an ordinary class.
            let class =
                if index == file_of(from).this_class_index() { from } else { env.load_class(from.loader, name)? };
            env.check_class_access(from, class).map(|()| Resolved::Class(class))
        })?;
        if let Resolved::Class(class) = resolved { Ok(class) } else { Err(wrong_constant(from, index)) }
    }

    /// The member reference at an index, with its class resolved.
    pub(super) fn reference(&mut self, from: ClassRef, index: u16) -> Result<Reference<'static>> {
        let member = file_of(from).member_ref(index).ok_or_else(|| wrong_constant(from, index))?;
        let class = self.resolve_class(from, member.class_index)?;
        Ok(Reference { from: Some(from), class, name: member.name, descriptor: member.descriptor })
    }

    pub fn resolve_field(&mut self, from: ClassRef, index: u16) -> Result<FieldRef> {
        let resolved = self.resolve_plain((from, index), |env| {
            let reference = env.reference(from, index)?;
            env.find_field(reference).map(Resolved::Field)
        })?;
        if let Resolved::Field(field) = resolved { Ok(field) } else { Err(wrong_constant(from, index)) }
    }

    pub fn resolve_method(&mut self, from: ClassRef, index: u16) -> Result<&'static InterfaceCall> {
        let resolved =
            self.resolve_plain((from, index), |env| env.find_referenced_method(from, index).map(Resolved::Method))?;
        if let Resolved::Method(call) = resolved { Ok(call) } else { Err(wrong_constant(from, index)) }
    }

    pub(super) fn find_referenced_method(&mut self, from: ClassRef, index: u16) -> Result<InterfaceCall> {
        let reference = self.reference(from, index)?;
        let in_interface = matches!(file_of(from).constant(index), Some(Constant::InterfaceMethodref(_)));
        Ok(InterfaceCall { interface: reference.class, method: self.find_method(reference, in_interface)? })
    }

    /// Field resolution (JVMS §5.4.3.2).
    pub fn find_field(&mut self, reference: Reference<'_>) -> Result<FieldRef> {
        let Reference { from, class, name, descriptor } = reference;
        let field = look_up_field(class, name, descriptor).ok_or_else(|| match self.vm.release() {
            17 => raise("NoSuchFieldError", name),
            _ => {
                let member = format_args!("member field '{} {name}'", descriptor::source_name(descriptor));
                raise("NoSuchFieldError", format_args!("Class {class} does not have {member}"))
            }
        })?;
        let (Some(from), declaring) = (from, field.class()) else { return Ok(field) };
        if !self.may_access(from, class, declaring, field.flags)? {
            let (access, places) = (visibility(field.flags), self.describe_places(from, declaring)?);
            let message = format_args!("class {from} tried to access {access}field {declaring}.{name} ({places})");
            return Err(raise("IllegalAccessError", message));
        }
        self.check_constraints((from, declaring), descriptor, || format!("resolving field \"{name}\""))?;
        Ok(field)
    }

    /// Method resolution (JVMS §5.4.3.3), or interface method resolution (§5.4.3.4).
    pub fn find_method(&mut self, reference: Reference<'_>, in_interface: bool) -> Result<MethodRef> {
        let Reference { from, class, name, descriptor } = reference;
        if class.is_interface() != in_interface {
            let (found, expected) = if in_interface { ("class", "interface") } else { ("interface", "class") };
            return Err(raise(
                "IncompatibleClassChangeError",
                format_args!("Found {found} {class}, but {expected} was expected"),
            ));
        }
        let inherited = |method: &MethodRef| match method.class() == class {
            true => true,
            false if in_interface => method.flags.is_public() && !method.is_static(),
            false => !method.is_constructor(),
        };
        let polymorphic = || {
            let candidates = crate::vm::meta::is_signature_polymorphic_class(class.name()).then(|| class.methods())?;
            candidates.iter().find(|method| method.name() == name && method.is_signature_polymorphic())
        };
        let from_interfaces = || {
            let candidates = maximally_specific(class, name, descriptor);
            candidates.iter().find(|method| !method.flags.is_abstract()).or(candidates.first()).copied()
        };
        let method = polymorphic()
            .or_else(|| class.lineage().find_map(|class| class.declared_method(name, descriptor)).filter(inherited))
            .or_else(from_interfaces)
            .ok_or_else(|| self.no_such_method(reference))?;

        let (Some(from), declaring) = (from, method.class()) else { return Ok(method) };
        let is_array_clone = class.is_array() && name == "clone";
        if !is_array_clone && !self.may_access(from, class, declaring, method.flags)? {
            let (access, places) = (visibility(method.flags), self.describe_places(from, declaring)?);
            let message = format!("class {from} tried to access {access}method '{}' ({places})", method.signature());
            return Err(raise("IllegalAccessError", message));
        }
        let action = || format!("resolving method '{}'", method.signature());
        self.check_constraints((from, declaring), method.descriptor(), action)?;
        Ok(method)
    }

    fn no_such_method(&self, Reference { class, name, descriptor, .. }: Reference<'_>) -> Abrupt {
        let hint = " (the embedded class library does not have it; pass --jdk with the home of a JDK)";
        let hint = if self.vm.is_embedded() && class.is_boot() { hint } else { "" };
        raise("NoSuchMethodError", format_args!("'{}'{hint}", Method::signature_of(class, name, descriptor)))
    }
}

fn visibility(flags: crate::classfile::Flags) -> &'static str {
    match (flags.is_private(), flags.is_protected()) {
        (true, _) => "private ",
        (_, true) => "protected ",
        _ => "",
    }
}

/// The class, then its superinterfaces depth first, then its superclass in the same way.
fn look_up_field(class: ClassRef, name: Text<'_>, descriptor: Text<'_>) -> Option<FieldRef> {
    if let Some(field) = class.declared_field(name, descriptor) {
        return Some(field);
    }
    let (mut next, mut seen) = (vec![class], HashSet::default());
    while let Some(class) = next.pop() {
        if let Some(field) = class.declared_field(name, descriptor) {
            return Some(field);
        }
        if seen.insert(class.id) {
            next.extend(class.superclass.filter(|_| !class.is_interface()));
            next.extend(class.interfaces.iter().rev());
        }
    }
    None
}

/// The maximally-specific superinterface methods of a class (JVMS §5.4.3.3).
pub(super) fn maximally_specific(class: ClassRef, name: Text<'_>, descriptor: Text<'_>) -> Vec<MethodRef> {
    let declared = class.implemented.iter().filter_map(|i| i.interface.declared_method(name, descriptor));
    let all: Vec<_> = declared.filter(|method| !method.is_static() && !method.flags.is_private()).collect();
    let is_overridden =
        |method: MethodRef| all.iter().any(|&other| other != method && other.class().is_subtype_of(method.class()));
    all.iter().copied().filter(|method| !is_overridden(method)).collect()
}
