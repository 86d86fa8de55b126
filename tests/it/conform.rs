//! `jvmem conform`, on our machines, on HotSpot, and on scripts that stand for broken JVMs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use jvmem::check::conform::{Suite, Tier};
use serde_json::Value;

/// It prints `123`.
const CASE: &str = "pc-register/resumes-after-call";

fn conform(arguments: &[&str]) -> (Option<i32>, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_jvmem")).arg("conform").args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn count(is_wanted: impl Fn(Tier) -> bool) -> usize {
    Suite::built_in().unwrap().cases().iter().filter(|case| is_wanted(case.tier)).count()
}

fn assert_passes(arguments: &[&str], cases: usize) -> String {
    let (status, stdout, stderr) = conform(arguments);
    assert!(status == Some(0) && stdout.ends_with(&format!("\n{cases} passed, 0 failed\n")), "{stdout}{stderr}");
    stdout
}

fn java_home() -> PathBuf {
    env::var_os("JAVA_HOME").expect("JAVA_HOME names a JDK").into()
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[test]
fn both_machines_pass_the_lower_tiers_and_skip_the_rest_without_a_jdk() {
    let stdout = assert_passes(&["--jdk", "embedded"], count(|tier| tier != Tier::Jdk));
    assert!(stdout.contains(&format!("\n{} skipped: ", count(|tier| tier == Tier::Jdk))), "{stdout}");
}

#[test]
#[ignore = "needs a JDK"]
fn both_machines_pass_the_jdk_tier() {
    assert_passes(&["--jdk", text(&java_home()), "--tier", "jdk"], count(|tier| tier == Tier::Jdk));
}

#[test]
#[ignore = "needs a JDK"]
fn hotspot_passes_every_case() {
    let java = format!("'{}' -XX:TieredStopAtLevel=1", java_home().join("bin/java").display());
    assert_passes(&["--java", &java], count(|_| true));
}

/// Only javac 17 writes the bytes that are checked in, so with any other the script must refuse.
#[test]
#[cfg(unix)]
#[ignore = "needs a JDK"]
fn the_checked_in_classes_are_those_of_the_cases() {
    let is_17 = jvmem::classpath::Jdk::open(&java_home()).unwrap().release() == 17;
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/compile-cases");
    let output = Command::new("bash").args([script, "--check"]).output().unwrap();
    assert_eq!(output.status.code(), Some(if is_17 { 0 } else { 2 }), "{output:?}");
}

#[test]
fn filters_narrow_the_list() {
    let list = |filters: &[&str]| conform(&[&["--list", "--format", "tsv"], filters].concat()).1;
    let by_rule = list(&["pc.handler-search", "--exclude", "range-"]);
    assert!(by_rule.contains("table-order-decides") && !by_rule.contains("range-"), "{by_rule}");
    assert!(by_rule.lines().all(|line| line.contains("pc.handler-search")), "{by_rule}");
    let habits = list(&["--tier", "library,jdk", "--basis", "hotspot"]);
    assert!(habits.contains("\tlibrary\t") && !habits.contains("\tcore\t") && !habits.contains("\trequired\t"));
}

#[test]
fn bad_usage_is_status_2_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let known = folder.path().join("known.txt");
    fs::write(&known, "\npc-register/resumes-after-cal\n").unwrap();
    for (arguments, cause) in [
        (&["vm-stak"][..], "Did you mean vm-stack?"),
        (&[CASE, "--tier", "jdk"], "no case is left"),
        (&["--timeout", "0"], "above 0"),
        (&["--java", " "], "names no command"),
        (&["--java", "no-such-jvm"], "cannot run no-such-jvm"),
        (&["--known-failures", text(&known)], "known.txt:2: there is no case"),
        (&["--output", text(&folder.path().join("no/report"))], "cannot write"),
        (&["--cases", text(folder.path())], "no file AREA.cases"),
    ] {
        let (status, _, stderr) = conform(arguments);
        assert!(status == Some(2) && stderr.contains(cause), "{arguments:?}: {stderr}");
    }
}

#[test]
fn an_exported_case_runs_by_itself() {
    let folder = tempfile::tempdir().unwrap();
    let export = folder.path().join("é x");
    assert_eq!(conform(&["--export", text(&export), CASE]).0, Some(0));
    let index: Value = serde_json::from_slice(&fs::read(export.join("cases.json")).unwrap()).unwrap();
    let case = export.join(index["cases"][0]["id"].as_str().unwrap());
    let run = ["run", "--jdk", "embedded", "-cp", text(&case), "Main"];
    assert_eq!(Command::new(env!("CARGO_BIN_EXE_jvmem")).args(run).output().unwrap().stdout, b"123\n");
    assert_eq!(fs::read(case.join("expected.txt")).unwrap(), b"123\n");
}

#[cfg(unix)]
mod scripts {
    use super::*;

    fn on_script(script: &str, arguments: &[&str]) -> (Option<i32>, String, String) {
        conform(&[&["--java", &format!("sh -c '{script}'"), CASE], arguments].concat())
    }

    #[test]
    fn a_jvm_that_does_nothing_fails_every_case() {
        let (status, stdout, _) = conform(&["--java", "true"]);
        assert!(status == Some(1) && stdout.ends_with(&format!("\n0 passed, {} failed\n", count(|_| true))));
    }

    #[test]
    fn each_way_of_failing_is_named() {
        assert_eq!(on_script(r#"printf "123\r\n"; echo noise >&2"#, &[]).0, Some(0));
        for (script, timeout, cause) in [
            ("echo 124", "60", "line 1: expected `123`, got `124`\n    pc-register.cases:"),
            ("echo 123; echo more", "60", "line 2: expected the end of the output, got `more`"),
            ("echo 123; exit 3", "60", "expected exit status 0, got 3"),
            ("echo 123; kill -9 $$", "60", "got signal: 9"),
            (r#"printf "a\033[2J" >&2"#, "60", "stderr: a\u{fffd}[2J"),
            ("echo 123; exec sleep 60", "0.2", "timed out after 0.2 s"),
            ("exec yes", "60", "more than 1 MiB of output"),
        ] {
            let (status, stdout, _) = on_script(script, &["--timeout", timeout]);
            assert!(status == Some(1) && stdout.contains(cause), "{script}: {stdout}");
            assert!(stdout.contains("rule pc.control-transfer") && stdout.ends_with("0 passed, 1 failed\n"));
        }
    }

    #[test]
    fn saved_failures_are_excused_until_they_pass() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("known.txt");
        assert_eq!(on_script("echo 1", &["--save-failures", text(&file)]).0, Some(1));
        let known = ["--known-failures", text(&file)];
        assert_eq!(on_script("echo 1", &known).0, Some(0));
        assert_eq!(on_script("echo 1", &[known[0], known[1], "tableswitch-edges"]).0, Some(1));
        assert!(on_script("echo 123", &known).1.starts_with(&format!("FIXED {CASE}")));
    }

    #[test]
    fn documents_hold_a_jvms_output_as_text() {
        let script = r#"echo "<&\">""#;
        let (_, json, stderr) = on_script(script, &["--format", "json"]);
        let json: Value = serde_json::from_str(&json).unwrap();
        assert_eq!((&json["failed"], &*stderr), (&1.into(), "0 passed, 1 failed\n"));
        assert_eq!(json["areas"][0]["cases"][0]["failures"][0]["cause"], "line 1: expected `123`, got `<&\">`");

        let (_, xml, _) = on_script(script, &["--format", "junit"]);
        assert!(xml.contains(r#"<testsuite name="pc-register" tests="1" failures="1" skipped="0">"#), "{xml}");
        assert!(xml.contains("got `&lt;&amp;&quot;&gt;`") && !xml.contains("<&"), "{xml}");
    }
}
