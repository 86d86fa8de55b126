//! What a symbolic reference will mean if it links, found without loading, resolving or initialising anything.

use crate::areas::LoaderId;
use crate::classfile::{Constant, InvokeKind};
use crate::vm::link::{Reference, selection, special_selection};
use crate::vm::meta::{ClassRef, InterfaceCall, MethodRef, Resolved, Selector};
use crate::vm::runtime::Env;

/// Why there is no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknown {
    /// A class has yet to be loaded.
    NotYet,
    Never,
}

pub type Known<T> = Result<T, Unknown>;

pub fn class(env: &Env, from: ClassRef, index: u16) -> Known<ClassRef> {
    if let Some(outcome) = from.constants.pool.get(index) {
        return if let &Ok(Resolved::Class(class)) = outcome { Ok(class) } else { Err(Unknown::Never) };
    }
    let file = from.file().ok_or(Unknown::Never)?;
    let name = file.class_name(index).filter(|name| !name.starts_with("[")).ok_or(Unknown::Never)?;
    // No loader can mean a class of its own by a name in `java`.
    let from_boot = || name.starts_with("java/").then(|| env.loaded_class(LoaderId::BOOT, name))?;
    let own = (name == file.name()).then_some(from);
    own.or_else(|| env.loaded_class(from.loader, name)).or_else(from_boot).ok_or(Unknown::NotYet)
}

/// The method that an `invoke` instruction runs. `receiver` is the receiver's very class, if that is known.
pub fn method(
    env: &mut Env,
    from: ClassRef,
    (kind, index): (InvokeKind, u16),
    receiver: Option<ClassRef>,
) -> Known<MethodRef> {
    let file = from.file().ok_or(Unknown::Never)?;
    let member = file.member_ref(index).ok_or(Unknown::Never)?;
    let named = class(env, from, member.class_index)?;
    // With no class to check access from, resolution has no effect.
    let reference = Reference { from: None, class: named, name: member.name, descriptor: member.descriptor };
    let in_interface = matches!(file.constant(index), Some(Constant::InterfaceMethodref(_)));
    let resolved = env.find_method(reference, in_interface).map_err(|_| Unknown::Never)?;
    let selected = match kind {
        InvokeKind::Static => Some(resolved),
        InvokeKind::Special => special_selection(from, &InterfaceCall { interface: named, method: resolved }).ok(),
        _ if resolved.selector == Selector::Direct => Some(resolved),
        _ => receiver.or(named.flags.is_final().then_some(named)).and_then(|class| selection(class, resolved).ok()),
    };
    let is_replaced = |method: MethodRef| method.class().privileged && env.vm.natives.find(method).is_some();
    selected.filter(|&method| !is_replaced(method)).ok_or(Unknown::Never)
}
