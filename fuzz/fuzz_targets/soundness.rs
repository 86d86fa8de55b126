//! A changed program that still verifies breaks no rule of the model, and the fast machine agrees.
#![no_main]

use jvmem::check::soundness::{Mutant, verified_code_runs_safely};

libfuzzer_sys::fuzz_target!(|mutant: Mutant| {
    verified_code_runs_safely(&mutant.plan, &mutant.choices);
});
