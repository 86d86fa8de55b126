//! Selects the method that a call runs (JVMS §5.4.5, §5.4.6, and `invokespecial` in §6.5).

use super::resolve::maximally_specific;
use crate::vm::meta::{ClassRef, InterfaceCall, MethodRef, Selector};
use crate::vm::runtime::{Abrupt, Env, Result, does_not_implement, raise};

impl Env {
    /// The method that `invokevirtual` or `invokeinterface` of `resolved` runs on an instance of `class`.
    pub fn select(&mut self, class: ClassRef, resolved: MethodRef) -> Result<MethodRef> {
        if let Some(selected) = class.selected(resolved, resolved.selector) {
            return Ok(selected);
        }
        if !class.is_subtype_of(resolved.class()) {
            return Err(does_not_implement(class, resolved.class()));
        }
        let selected = selection(class, resolved)?;
        if resolved.selector == Selector::Interface && !selected.flags.is_public() {
            return Err(raise("IllegalAccessError", format_args!("'{}'", selected.signature())));
        }
        if selected.flags.is_abstract() {
            return Err(not_implemented(class, resolved, Some(selected)));
        }
        let action = || format!("selecting overriding method '{}'", selected.signature());
        self.check_constraints((selected.class(), resolved.class()), resolved.descriptor(), action)?;
        class.set_selected(resolved, selected);
        Ok(selected)
    }

    /// The method that `invokespecial` runs in a method of `from`.
    pub fn select_special(&mut self, from: ClassRef, call: &InterfaceCall) -> Result<MethodRef> {
        let (resolved, selected) = (call.method, special_selection(from, call)?);
        let action = || format!("selecting overriding method '{}'", selected.signature());
        self.check_constraints((selected.class(), resolved.class()), resolved.descriptor(), action)?;
        Ok(selected)
    }
}

/// What [`Env::select`] finds, before its checks. It has no effect.
pub fn selection(class: ClassRef, resolved: MethodRef) -> Result<MethodRef> {
    match overrider(class, resolved) {
        Some(method) => Ok(method),
        None => default_method(class, resolved)?.ok_or_else(|| not_implemented(class, resolved, None)),
    }
}

/// What [`Env::select_special`] finds, before its checks. It has no effect.
pub fn special_selection(from: ClassRef, call: &InterfaceCall) -> Result<MethodRef> {
    let &InterfaceCall { interface: named, method: resolved } = call;
    let is_super_call =
        !resolved.is_constructor() && !named.is_interface() && named != from && from.is_subclass_of(named);
    let start = from.superclass.filter(|_| is_super_call && !from.is_accessor).unwrap_or(named);
    let declared = |class: ClassRef| class.declared_method(resolved.name(), resolved.descriptor());
    let inherited = |method: &MethodRef| method.class() == start || !start.is_interface() || method.flags.is_public();
    let selected = match start.lineage().filter_map(declared).find(|method| !method.is_static()).filter(inherited) {
        Some(method) => Some(method),
        None => default_method(start, resolved)?,
    };
    let selected = selected.filter(|method| !method.flags.is_abstract());
    selected.ok_or_else(|| raise("AbstractMethodError", format_args!("'{}'", resolved.signature())))
}

/// The lowest method of the class or a superclass that can override `resolved`, directly or through others.
fn overrider(class: ClassRef, resolved: MethodRef) -> Option<MethodRef> {
    let declared = class.lineage().filter_map(|class| class.declared_method(resolved.name(), resolved.descriptor()));
    let mut candidates = declared.filter(|method| !method.is_static() && !method.flags.is_private());
    if is_inherited_everywhere(resolved) {
        return candidates.next();
    }
    let below: Vec<_> = candidates.take_while(|&method| method != resolved).collect();
    let mut overriders = vec![resolved];
    for &method in below.iter().rev() {
        if overriders
            .iter()
            .any(|&above| is_inherited_everywhere(above) || above.class().shares_package(method.class()))
        {
            overriders.push(method);
        }
    }
    overriders.pop()
}

fn is_inherited_everywhere(method: MethodRef) -> bool {
    method.flags.is_public() || method.flags.is_protected()
}

/// The one maximally-specific superinterface method that has code, if there is one.
fn default_method(class: ClassRef, resolved: MethodRef) -> Result<Option<MethodRef>> {
    let mut candidates = maximally_specific(class, resolved.name(), resolved.descriptor());
    candidates.retain(|method| !method.flags.is_abstract());
    if candidates.len() > 1 {
        let names: Vec<_> =
            candidates.iter().map(|method| format!("{}.{}", method.class().name(), method.name())).collect();
        return Err(raise(
            "IncompatibleClassChangeError",
            format_args!("Conflicting default methods: {}", names.join(" ")),
        ));
    }
    Ok(candidates.pop())
}

fn not_implemented(class: ClassRef, resolved: MethodRef, selected: Option<MethodRef>) -> Abrupt {
    let declaring = resolved.class();
    let kind = match (declaring.is_interface(), declaring.flags.is_abstract()) {
        (true, _) => "interface",
        (false, true) => "abstract class",
        (false, false) => "class",
    };
    let modifier = if resolved.flags.is_abstract() { "abstract " } else { "" };
    let method = resolved.signature().replacen(&format!("{declaring}."), "", 1);
    let selected = selected.filter(|&selected| selected != resolved);
    let selected = selected.map(|method| format!(" Selected method is 'abstract {}'.", method.signature()));
    raise(
        "AbstractMethodError",
        format_args!(
            "Receiver class {class} does not define or inherit an implementation of the resolved method \
             '{modifier}{method}' of {kind} {declaring}.{}",
            selected.unwrap_or_default()
        ),
    )
}
