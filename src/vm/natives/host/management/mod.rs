//! The management beans of `java.lang.management`, which report the VM's real areas.

pub mod memory;
pub mod runtime;
pub mod threads;

use crate::vm::runtime::{Env, Result, raise};

fn read_only(_: &mut Env) -> Result<()> {
    Err(raise("UnsupportedOperationException", "jvmem cannot change this while it runs"))
}
