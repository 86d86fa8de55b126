//! Real classes with a fault or two.
#![no_main]

use jvmem::check::loader_properties::{class_round_trips, near_valid_class, verified_code_is_well_formed};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let class = near_valid_class(data);
    class_round_trips(&class);
    verified_code_is_well_formed(&class);
});
