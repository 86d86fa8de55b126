//! `jvmem run` as a command: its options, and what it says of bad input.

use std::fs;
use std::path::Path;

use jvmem::Kind;
use jvmem::classfile::Instruction::*;
use jvmem::classfile::{InvokeKind, StackOp};

use crate::support::{Ran, jdk_tool, jvmem, run};

/// A folder with a class `Main` that prints 42, and a damaged one.
fn folder() -> tempfile::TempDir {
    let folder = tempfile::Builder::new().prefix("mes classes é ").tempdir().unwrap();
    let class = crate::machines::program(0, |code, _| _ = code.emit_all([Int(42), Return(Some(Kind::Int))]));
    fs::write(folder.path().join("Cut.class"), &class[..class.len() / 2]).unwrap();
    fs::write(folder.path().join("Misnamed.class"), &class).unwrap();
    fs::write(folder.path().join("Main.class"), class).unwrap();
    folder
}

fn embedded(folder: &Path, words: &[&str]) -> Ran {
    run(jvmem(["run", "--jdk", "embedded"]).args(words).current_dir(folder))
}

#[test]
fn with_no_jdk_on_the_machine_a_program_runs_on_the_embedded_library() {
    let folder = folder();
    let ran = run(jvmem(["run", "-cp"]).arg(folder.path()).arg("Main").env_remove("JAVA_HOME").env("PATH", ""));
    assert_eq!(ran, Ran { status: Some(0), stdout: "42\n".into(), stderr: String::new() });
}

#[test]
fn options_of_java_mix_with_ours_and_may_come_from_a_file_with_crlf() {
    let folder = folder();
    fs::write(
        folder.path().join("options"),
        format!("# limits\r\n-Xmx8m -Xint\r\n\r\n-cp \"{}\"\r\n", folder.path().display()),
    )
    .unwrap();
    let ran = embedded(
        folder.path(),
        &["--seed=3", "@options", "-XX:+UseG1GC", "--references", "handles", "Main", "--help", "-Xbad"],
    );
    assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (Some(0), "42\n", ""));
}

#[test]
fn bad_usage_is_status_2_with_its_cause() {
    let folder = folder();
    for (words, cause) in [
        (&["--chekced", "Main"][..], "Unrecognized option: --chekced\nDid you mean --checked?"),
        (
            &["-XX:MaxMetaSpaceSize=1m", "Main"],
            "Unrecognized VM option 'MaxMetaSpaceSize=1m'\nDid you mean -XX:MaxMetaspaceSize=?",
        ),
        (&["-Xmx1.5g", "Main"], "Invalid maximum heap size: -Xmx1.5g"),
        (&["-Xss1k", "Main"], "Invalid thread stack size: -Xss1k (the least is 32k)"),
        (&["-Xms2g", "-Xmx1g", "Main"], "Initial heap size set to a larger value than the maximum heap size"),
        (&["--allocator", "best-fit", "Main"], "--allocator takes bump or free-list"),
        (&["--gc-stress", "0", "Main"], "--gc-stress takes a number from 1 up"),
        (&["-cp"], "-cp needs a value"),
        (&["-Xmx8m"], "there is nothing to run"),
        (&["@absent", "Main"], "absent"),
        (&["-jar", "absent.jar"], "Unable to access jarfile absent.jar"),
        (&["-jar", "Main.class"], "Main.class"),
        (&["--jdk", "/no/such/jdk", "Main"], "/no/such/jdk"),
    ] {
        let ran = embedded(folder.path(), words);
        assert!(ran.status == Some(2) && ran.stdout.is_empty() && ran.stderr.contains(cause), "{words:?}: {ran:?}");
    }
}

const UNLOADABLE: [(&str, &str); 3] = [
    (
        "Absent",
        "Error: Could not find or load main class Absent\nCaused by: java.lang.ClassNotFoundException: Absent\n",
    ),
    (
        "Cut",
        "Error: LinkageError occurred while loading main class Cut\n\tjava.lang.ClassFormatError: Truncated class file\n",
    ),
    (
        "Misnamed",
        "Error: Could not find or load main class Misnamed\nCaused by: java.lang.NoClassDefFoundError: Misnamed (wrong name: Main)",
    ),
];

#[test]
fn a_main_class_that_cannot_be_loaded_is_reported_in_the_words_of_java() {
    let folder = folder();
    for (class, message) in UNLOADABLE {
        let ran = embedded(folder.path(), &[class]);
        assert!(ran.status == Some(1) && ran.stderr.starts_with(message), "{ran:?}");
    }
}

#[test]
#[ignore = "needs a JDK"]
fn on_a_jdk_those_words_are_exactly_hotspots() {
    let folder = folder();
    // Updates of JDK 17 differ on the third.
    for (class, _) in &UNLOADABLE[..2] {
        let expected = run(jdk_tool("java").arg(class).current_dir(&folder));
        assert_eq!(run(jvmem(["run", class]).current_dir(&folder)), expected);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_jar_and_a_source_file_run() {
    let folder = folder();
    let packed = run(jdk_tool("jar").args(["cfe", "app.jar", "Main", "Main.class"]).current_dir(&folder));
    assert_eq!(packed.status, Some(0));
    let source = "class Greet { public static void main(String[] a) { assert a.length == 0 : a[0] + System.getProperty(\"p\"); } }";
    fs::write(folder.path().join("Greet.java"), source).unwrap();

    assert_eq!(run(jvmem(["run", "-jar", "app.jar"]).current_dir(&folder)).stdout, "42\n");
    assert_eq!(embedded(folder.path(), &["-jar", "app.jar"]).stdout, "42\n");
    let ran = run(jvmem(["run", "-ea", "-Dp=!", "Greet.java", "é"]).current_dir(&folder));
    assert!(ran.status == Some(1) && ran.stderr.contains("java.lang.AssertionError: é!"), "{ran:?}");
}

#[test]
fn a_full_heap_is_shown_with_what_filled_it_and_dumped_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let hoard = crate::machines::program(1, |code, class| {
        let again = code.label();
        code.emit_all([Null, Store(Kind::Reference, 0)]).place(again);
        code.emit_all([Int(100), NewReferenceArray(class.class("java/lang/Object")), Stack(StackOp::Dup), Int(0)]);
        code.emit_all([Load(Kind::Reference, 0), ArrayStore(Kind::Reference), Store(Kind::Reference, 0), Goto(again)]);
    });
    fs::write(folder.path().join("Main.class"), hoard).unwrap();
    let ran =
        embedded(folder.path(), &["-Xmx2m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=full.hprof", "Main"]);
    let (trace, advice) = ran.stderr.split_once("The heap was full").unwrap();
    assert!(ran.status == Some(1) && trace.contains("java.lang.OutOfMemoryError: Java heap space"), "{ran:?}");
    assert!(advice.contains("MiB") && advice.contains("java.lang.Object[]"), "{advice}");

    let histogram = run(jvmem(["inspect", "--format", "tsv", "full.hprof"]).current_dir(&folder)).stdout;
    let arrays = histogram.lines().find_map(|line| line.strip_prefix("[Ljava.lang.Object;\t")).unwrap();
    assert!(arrays.split('\t').next().unwrap().parse::<u32>().unwrap() > 4000, "{histogram}");
}

#[test]
fn a_full_stack_is_blamed_on_the_method_that_filled_it() {
    let folder = tempfile::tempdir().unwrap();
    let recursion = crate::machines::program(0, |code, class| {
        code.emit_all([Invoke(InvokeKind::Static, class.method_ref("Main", "body", "()I")), Return(Some(Kind::Int))]);
    });
    fs::write(folder.path().join("Main.class"), recursion).unwrap();
    let stderr = embedded(folder.path(), &["-Xss256k", "Main"]).stderr;
    let advice = "The VM stack was full (-Xss256k): 1024 of its newest 1024 frames were calls of Main.body.";
    assert_eq!(stderr.lines().last(), Some(advice));
}
