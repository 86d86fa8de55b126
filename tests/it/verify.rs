//! `jvmem verify`.

use std::fs;
use std::path::Path;
use std::process::Command;

use jvmem::check::sample_archives::jar;
use jvmem::classfile::Flags;
use jvmem::classfile::write::ClassBuilder;

const OBJECT: &str = "java/lang/Object";

fn class(name: &str, superclass: &str) -> Vec<u8> {
    ClassBuilder::new(52, Flags::PUBLIC, name, superclass).to_bytes()
}

/// The exit status, and stdout followed by stderr.
fn verify(folder: &Path, jdk: &str, arguments: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jvmem"));
    let output = command.current_dir(folder).args(["verify", "--jdk", jdk]).args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn a_missing_dependency_is_told_apart_from_a_bad_class() {
    let folder = tempfile::tempdir().unwrap();
    let (a, b, cut) = (class("A", "lib/Base"), class("B", "A"), class("Cut", OBJECT));
    fs::write(
        folder.path().join("my äpp.JAR"),
        jar(&[("A.class", &a), ("B.class", &b), ("Cut.class", &cut[..20])], true),
    )
    .unwrap();
    fs::write(folder.path().join("lib.jar"), jar(&[("lib/Base.class", &class("lib/Base", OBJECT))], false)).unwrap();

    let (status, text) = verify(folder.path(), "embedded", &["my äpp.JAR"]);
    assert_eq!(status, 1);
    insta::assert_snapshot!(text, @r"
    my äpp.JAR!Cut.class
      ClassFormatError: Truncated class file (JVMS §4.8)
      near byte 19 (0x13)

    Missing classes (add them with -cp):
      lib.Base, needed by my äpp.JAR!A.class and 1 more

    3 classes: 0 ok, 1 rejected, 2 with a missing dependency
    ");
    let (_, json) = verify(folder.path(), "embedded", &["-cp", "lib.jar", "--format", "json", "my äpp.JAR"]);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["ok"], 2);
    assert_eq!(verify(folder.path(), "embedded", &["lib.jar"]).0, 0);
    let (status, text) = verify(folder.path(), "embedded", &["absent.jar"]);
    assert!(status == 2 && text.starts_with("Error: absent.jar: "), "{text}");
}

#[test]
fn a_multi_release_jar_behind_a_script_gives_the_highest_version_that_fits() {
    let folder = tempfile::tempdir().unwrap();
    let entries: [(&str, &[u8]); 5] = [
        ("META-INF/MANIFEST.MF", b"Multi-Release: true\r\n"),
        ("A.class", &class("A", "B")),
        ("B.class", &class("B", "B")),
        ("META-INF/versions/11/B.class", &class("B", OBJECT)),
        ("META-INF/versions/99/B.class", b""),
    ];
    fs::write(folder.path().join("x.jar"), [b"#!/bin/sh\nexit\n".to_vec(), jar(&entries, true)].concat()).unwrap();
    let expected = "x.jar!A.class\tok\nx.jar!B.class\tClassCircularityError\nx.jar!META-INF/versions/11/B.class\tok\n";
    assert_eq!(verify(folder.path(), "embedded", &["--format", "tsv", "x.jar"]), (1, expected.into()));
}

#[test]
fn a_hierarchy_thousands_deep_links() {
    let folder = tempfile::tempdir().unwrap();
    let parent = |level| if level == 4999 { OBJECT.into() } else { format!("C{}", level + 1) };
    let classes: Vec<_> =
        (0..5000).map(|level| (format!("C{level}.class"), class(&format!("C{level}"), &parent(level)))).collect();
    let entries: Vec<_> = classes.iter().map(|(name, bytes)| (&**name, &**bytes)).collect();
    fs::write(folder.path().join("deep.jar"), jar(&entries, false)).unwrap();
    assert_eq!(
        verify(folder.path(), "embedded", &["deep.jar"]).1,
        "5000 classes: 5000 ok, 0 rejected, 0 with a missing dependency\n"
    );
}

#[test]
#[ignore = "needs a JDK"]
fn the_jdk_keeps_its_sealed_types_and_internal_packages_to_itself() {
    let folder = tempfile::tempdir().unwrap();
    let mut sealed = ClassBuilder::new(52, Flags::PUBLIC, "C", OBJECT);
    sealed.add_interface("java/lang/constant/ConstantDesc");
    let classes = [
        class("A", "java/util/AbstractList"),
        class("B", "jdk/internal/misc/VM"),
        sealed.to_bytes(),
        class("java/x/D", OBJECT),
    ];
    for (number, bytes) in classes.iter().enumerate() {
        fs::write(folder.path().join(format!("{number}.class")), bytes).unwrap();
    }
    let (_, tsv) = verify(folder.path(), &std::env::var("JAVA_HOME").unwrap(), &["--format", "tsv", "."]);
    let verdicts: Vec<_> = tsv.lines().map(|line| line.split_once('\t').unwrap().1).collect();
    assert_eq!(verdicts, ["ok", "IllegalAccessError", "IncompatibleClassChangeError", "SecurityException"]);
}
