//! Derives from the project's own files what the compiler cannot read by itself.

mod cases;
mod embedded;
mod rules;

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("rules.rs"), rules::generate()).expect("OUT_DIR is writable");
    fs::write(out.join("embedded.rs"), embedded::generate()).expect("OUT_DIR is writable");
    fs::write(out.join("cases.rs"), cases::generate()).expect("OUT_DIR is writable");
    if compiles_tail_calls() {
        println!("cargo::rustc-cfg=tail_calls");
    }
}

/// Stable Rust does not promise tail calls, so the interpreter relies on them only where they are tested.
fn compiles_tail_calls() -> bool {
    let var = |name: &str| env::var(name).unwrap_or_default();
    let instrumented = ["sanitize", "sancov", "instrument"].iter().any(|f| var("CARGO_ENCODED_RUSTFLAGS").contains(f));
    matches!(var("OPT_LEVEL").as_str(), "2" | "3")
        && var("CARGO_CFG_TARGET_ARCH") == "x86_64"
        && env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none()
        && !instrumented
}
