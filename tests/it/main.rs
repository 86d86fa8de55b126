//! Tests of the `jvmem` command and of the public interface.
#![cfg(feature = "jvm")]

mod conform;
mod crosscheck;
mod demos;
mod heap_review;
mod heaps_agree;
mod host;
mod launcher;
mod layout;
mod layout_laws;
mod machines;
mod programs;
mod rules_tested;
mod support;
mod verify;
