use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use super::*;
use crate::classfile::{ClassFile, Field, Flags, ParseOptions, Text};
use crate::classpath::Jdk;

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
    assert_eq!((demo.main_class, demo.options), ("MovingHandles", &["--references", "handles", "-XX:-UseTLAB"][..]));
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

/// A program that was compiled against a JDK must link, and each native must be one that the JDK has too.
#[test]
#[ignore = "needs a JDK"]
fn the_library_declares_nothing_public_or_native_that_the_jdk_lacks() {
    const OWN: [&str; 3] = ["jvmem/Show", "java/lang/ref/Cleanup", "jdk/internal/misc/DirectMemory"];
    let jdk = Jdk::open(&java_home()).unwrap();
    let real = |name: Text| jdk.find_class(name).unwrap().map(|b| ClassFile::parse(b, ParseOptions::TRUSTED).unwrap());
    let supertypes =
        |file: &ClassFile| file.super_name().into_iter().chain(file.interfaces()).filter_map(real).collect();
    let is_visible = |flags: Flags| flags.any(Flags::PUBLIC | Flags::PROTECTED) && !flags.is_synthetic();
    let mut faults = Vec::new();
    for name in names().filter(|name| !OWN.contains(name)) {
        let ours = ClassFile::parse(find(name.as_bytes()).unwrap(), ParseOptions::CHECKED).unwrap();
        // Internal classes and natives change with each release, and ours are those of 17.
        if !ours.flags().is_public() || name.starts_with("jdk/") && jdk.release() != 17 {
            continue;
        }
        let mut family = vec![real(ours.name()).unwrap_or_else(|| panic!("the JDK has no {name}"))];
        let mut next = 0;
        while let Some(above) = family.get(next).map::<Vec<_>, _>(supertypes) {
            family.extend(above);
            next += 1;
        }
        let first_public = family[1..].iter().find(|above| above.flags().is_public() && !above.flags().is_interface());
        assert_eq!(ours.super_name(), first_public.map(ClassFile::name), "{name}");
        assert!(ours.interfaces().all(|interface| family.iter().any(|above| above.name() == interface)), "{name}");

        for method in ours.methods().filter(|method| method.name() != "toText") {
            let must_be_native = method.flags().is_native() && jdk.release() == 17;
            let searched = if method.name() == "<init>" { &family[..1] } else { &family[..] };
            let theirs = searched.iter().find_map(|file| file.find_method(method.name(), method.descriptor()));
            let agrees = theirs.is_some_and(|theirs| {
                theirs.flags().is_static() == method.flags().is_static()
                    && (theirs.flags().is_native() || !must_be_native)
            });
            if (must_be_native || is_visible(method.flags())) && !agrees {
                faults.push(format!("{method:?}"));
            }
        }
        let absent = |field: &Field| family[0].find_field(field.name(), field.descriptor()).is_none();
        faults.extend(ours.fields().filter(|field| is_visible(field.flags())).filter(absent).map(|f| format!("{f:?}")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
