use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use super::*;

fn java_home() -> PathBuf {
    env::var_os("JAVA_HOME").expect("JAVA_HOME names a JDK").into()
}

fn jdk_tool(name: &str) -> Command {
    Command::new(java_home().join("bin").join(name))
}

fn stdout_of(command: &mut Command) -> String {
    let output = command.output().expect("the tool starts");
    let stdout = String::from_utf8_lossy(&output.stdout).replace('\r', "");
    assert!(output.status.success(), "{command:?}\n{stdout}{}", String::from_utf8_lossy(&output.stderr));
    stdout
}

#[test]
fn every_listed_class_is_found_and_no_other() {
    assert!(names().any(|name| name == "java/lang/Object"));
    for name in names() {
        assert!(find(name.as_bytes()).is_some_and(|bytes| bytes.starts_with(b"\xca\xfe\xba\xbe")), "{name}");
    }
    assert_eq!(find(b"java/lang/Objec"), None);
    assert_eq!(find(b"Tour"), None);
}

#[test]
fn a_demo_takes_its_name_from_its_class_and_its_options_from_its_header() {
    assert_eq!(demos()[0].name, "tour");
    let demo = demos().iter().find(|demo| demo.name == "moving-handles").unwrap();
    assert_eq!((demo.main_class, demo.options), ("MovingHandles", &["--references", "handles"][..]));
    assert!(demos().iter().all(|demo| demo.find(demo.main_class.as_bytes()).is_some()));
}

/// Only javac 17 writes the bytes that are checked in, so with any other the script must refuse.
#[test]
#[cfg(unix)]
#[ignore = "needs a JDK"]
fn the_checked_in_classes_are_what_javac_17_writes() {
    let is_17 = stdout_of(jdk_tool("javac").arg("-version")).contains("javac 17");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/compile-java");
    let output = Command::new("bash").args([script, "--check"]).output().unwrap();
    assert_eq!(output.status.code(), Some(if is_17 { 0 } else { 2 }), "{output:?}");
}

#[test]
#[ignore = "needs a JDK"]
fn the_demos_print_their_recorded_output_on_hotspot() {
    let show = tempfile::tempdir().unwrap();
    let source = show.path().join("Show.java");
    fs::write(
        &source,
        "package jvmem; public class Show { public static void areas(String c, String a, Object... o) {} }",
    )
    .unwrap();
    stdout_of(jdk_tool("javac").arg("-d").arg(show.path()).arg(source));
    for demo in demos() {
        let classes = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("examples/demos/classes").join(demo.main_class);
        let mut java = jdk_tool("java");
        java.args(["-Xint", "-XX:+UseSerialGC", "-cp"]).arg(env::join_paths([show.path(), &classes]).unwrap());
        java.args(demo.options.iter().filter(|option| option.starts_with("-X"))).arg(demo.main_class);
        assert_eq!(stdout_of(&mut java), demo.output, "{}", demo.name);
    }
}
