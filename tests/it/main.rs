//! Tests of the `jvmem` command and of the public interface.
#![cfg(feature = "jvm")]

mod heaps_agree;
mod layout;
mod layout_laws;
mod rules_tested;
mod launcher;
mod machines;
mod programs;
mod support;
