//! Any bytes as a run-time image.
#![no_main]

use jvmem::check::loader_properties::image_lookups_are_bounded;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    image_lookups_are_bounded(data);
});
