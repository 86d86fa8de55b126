//! Any bytes as a class file.
#![no_main]

use jvmem::check::loader_properties::{class_round_trips, verified_code_is_well_formed};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    class_round_trips(data);
    verified_code_is_well_formed(data);
});
