//! Any bytes as a jar.
#![no_main]

use jvmem::check::loader_properties::jar_entries_are_found;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    jar_entries_are_found(data);
});
