//! No rule of `spec/` is without a test or a conformance case.

use std::fs;
use std::path::Path;

use jvmem::Rule;
use jvmem::check::conform::Suite;

/// Appends the test code under `path`: whole files named for tests, and the test modules of the others.
fn gather(path: &Path, in_tests: bool, code: &mut String) {
    let in_tests = in_tests || path.file_stem().is_some_and(|name| name.to_string_lossy().ends_with("tests"));
    if path.is_dir() {
        fs::read_dir(path).unwrap().for_each(|entry| gather(&entry.unwrap().path(), in_tests, code));
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        let source = fs::read_to_string(path).unwrap();
        let tests = if in_tests { &source } else { source.split_once("mod tests {").unwrap_or_default().1 };
        code.extend(tests.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| [line, "\n"]));
    }
}

#[test]
fn every_rule_is_named_by_a_test_or_a_case() {
    let mut code = String::new();
    for folder in ["src", "tests"] {
        gather(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), false, &mut code);
    }
    let named: Vec<_> =
        code.split("Rule::").filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next()).collect();
    // A case that names no rule, or one that does not exist, keeps the suite from loading.
    let suite = Suite::built_in().unwrap();
    let has_case = |rule: &Rule| suite.cases().iter().any(|case| case.rules.contains(rule));
    let untested: Vec<_> =
        Rule::ALL.iter().filter(|rule| !has_case(rule) && !named.contains(&&*format!("{rule:?}"))).collect();
    assert!(untested.is_empty(), "no test breaks, and no case tests, {untested:?}");
}
