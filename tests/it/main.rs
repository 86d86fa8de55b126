//! Tests of the `jvmem` command.
#![cfg(feature = "jvm")]

mod layout;
