//! Lists the files of the conformance suite, so that they can be compiled into the binary.

use std::path::Path;

use crate::embedded::files;

const CASES: &str = "spec/cases";

/// Returns the source of the static `FILES`: each file's path in the suite, and its bytes.
pub fn generate() -> String {
    println!("cargo::rerun-if-changed={CASES}");
    let entry = |name: String| {
        let path = format!("/{CASES}/{name}");
        format!("({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),\n")
    };
    let with = |suffix| files(Path::new(CASES), "", suffix).into_iter().map(move |stem| stem + suffix);
    let entries: String = [".cases", ".jar", ".java"].into_iter().flat_map(with).map(entry).collect();
    format!("static FILES: &[(&str, &[u8])] = &[\n{entries}];\n")
}
