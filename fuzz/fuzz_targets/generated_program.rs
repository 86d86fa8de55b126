//! Any bytes make a program that verifies and ends, and on which the two machines agree.
#![no_main]

use jvmem::check::crosscheck::Recipe;

libfuzzer_sys::fuzz_target!(|recipe: Recipe| {
    let case = recipe.case();
    if let Err(difference) = case.check() {
        case.save("crosscheck-failures/fuzz".as_ref(), &difference).unwrap();
        panic!("{difference}\nReplay: jvmem crosscheck --replay crosscheck-failures/fuzz");
    }
});
