//! The class library's native methods, for JDK 17, 21 and 25 and the embedded library alike.

mod class;
mod host;
mod invoke;
mod lang;
mod loader;
mod null_pointer;
mod properties;
mod reflect;
mod reflect_calls;
mod stack;
mod strict_math;
mod thread;
mod unsafe_access;

use std::sync::LazyLock;

use super::runtime::{Env, NativeClass, Natives, Result};

const TABLES: &[&[NativeClass]] = &[
    class::NATIVES,
    invoke::NATIVES,
    lang::NATIVES,
    loader::NATIVES,
    properties::NATIVES,
    reflect::NATIVES,
    reflect_calls::NATIVES,
    stack::NATIVES,
    strict_math::NATIVES,
    thread::NATIVES,
    unsafe_access::NATIVES,
];

pub fn all() -> &'static Natives {
    static ALL: LazyLock<Natives> =
        LazyLock::new(|| Natives::new(TABLES.iter().chain(host::NATIVES).copied().flatten()));
    &ALL
}

fn nothing(_: &mut Env) -> Result<()> {
    Ok(())
}

fn no(_: &mut Env) -> Result<bool> {
    Ok(false)
}

fn yes(_: &mut Env) -> Result<bool> {
    Ok(true)
}

fn null(_: &mut Env) -> Result<Option<super::runtime::Obj>> {
    Ok(None)
}
