//! The programs of `tests/programs`, whose right answer is HotSpot's standard output and exit status.
//!
//! A program's opening comments may give `// options:` for both VMs, and `// classpath:` jars of Debian's.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::support::{Ran, compile, jdk_tool, jvmem, run};

struct Program {
    name: String,
    /// Options, class path and main class.
    words: Vec<String>,
}

fn header(source: &str, key: &str) -> Vec<String> {
    let lines = source.lines().take_while(|line| line.starts_with("//")).filter_map(|line| line.strip_prefix(key));
    lines.flat_map(str::split_whitespace).map(str::to_owned).collect()
}

/// Compiles a folder of programs.
fn programs(folder: &str, classes: &Path) -> Vec<Program> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(folder)).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "java"));
    paths.sort();
    let sources: Vec<_> = paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let jars =
        sources.iter().flat_map(|source| header(source, "// classpath:")).map(|jar| format!("/usr/share/java/{jar}"));
    let class_path = [classes.display().to_string()].into_iter().chain(jars).collect::<Vec<_>>().join(":");
    compile(&paths, &class_path, classes);
    let program = |(path, source): (&PathBuf, &String)| {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        Program {
            words: [header(source, "// options:"), vec!["-cp".into(), class_path.clone(), name.clone()]].concat(),
            name,
        }
    };
    paths.iter().zip(&sources).map(program).collect()
}

fn on_jvmem(program: &Program, options: &str) -> Ran {
    run(jvmem(["run"]).args(options.split_whitespace()).args(&program.words))
}

fn agree_with_hotspot(folder: &str, variants: &[&str]) {
    let classes = tempfile::tempdir().unwrap();
    let programs = programs(folder, classes.path());
    assert!(!programs.is_empty());
    let differences = |program: &Program| {
        let expected = run(jdk_tool("java").args(&program.words));
        assert!(!expected.stdout.is_empty(), "{} printed nothing on HotSpot: {}", program.name, expected.stderr);
        let difference = |options: &&str| {
            let actual = on_jvmem(program, options);
            let line = expected.stdout.lines().zip(actual.stdout.lines()).find(|(want, got)| want != got);
            let same = (actual.status, &actual.stdout) == (expected.status, &expected.stdout);
            (!same)
                .then(|| format!("{} {options}: {line:?}, status {:?}\n{}", program.name, actual.status, actual.stderr))
        };
        variants.iter().filter_map(difference).collect::<Vec<_>>()
    };
    let failures: Vec<_> = programs.par_iter().flat_map(differences).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "needs a JDK"]
fn the_areas_behave_as_hotspots_on_both_machines_and_every_heap() {
    let model = ["--checked", "--allocator free-list --native-stack separate", "--references handles --seed 1"];
    agree_with_hotspot("areas", &[&["", "-XX:+VerifyAfterGC --gc-stress 1000"][..], &model].concat());
}

#[test]
#[ignore = "needs a JDK"]
fn the_language_behaves_as_on_hotspot() {
    // The library's own assertions check what the VM tells it.
    agree_with_hotspot("language", &["-esa", "--gc-stress 1000", "--checked"]);
}

#[test]
#[ignore = "needs a JDK"]
fn hard_cases_end_as_on_hotspot() {
    agree_with_hotspot("hard", &["", "--checked"]);
}

#[test]
#[ignore = "needs a JDK"]
fn the_hosts_files_and_services_behave_as_on_hotspot() {
    agree_with_hotspot("host", &["", "--checked"]);
}

#[test]
#[ignore = "needs a JDK"]
fn libraries_work_as_on_hotspot() {
    agree_with_hotspot("libraries", &["", "--checked"]);
}

#[test]
#[ignore = "needs a JDK"]
fn the_embedded_library_computes_what_the_jdk_does() {
    agree_with_hotspot("", &["--jdk embedded", "--jdk embedded --checked"]);
}

fn model_program(name: &str, classes: &Path) -> Program {
    programs("model", classes).into_iter().find(|program| program.name == name).unwrap()
}

#[test]
#[ignore = "needs a JDK"]
fn a_seed_replays_a_race_and_another_seed_changes_it() {
    let classes = tempfile::tempdir().unwrap();
    let race = model_program("Race", classes.path());
    let first = on_jvmem(&race, "--checked --seed 1");
    assert_eq!((first.status, &*first.stderr), (Some(0), ""));
    assert_eq!(on_jvmem(&race, "--checked --seed 1"), first);
    assert_ne!(on_jvmem(&race, "--checked --seed 2").stdout, first.stdout);
}

#[test]
#[ignore = "needs a JDK"]
fn an_overflow_inside_a_library_lock_leaves_it_whole() {
    let classes = tempfile::tempdir().unwrap();
    let program = model_program("ReservedStack", classes.path());
    for machine in ["", "--checked"] {
        assert_eq!(on_jvmem(&program, machine).stdout, "overflows inside: 0\n");
    }
}

#[test]
#[ignore = "needs a JDK"]
fn the_model_reports_a_deadlock_with_its_cycle() {
    let classes = tempfile::tempdir().unwrap();
    let ran = on_jvmem(&model_program("Deadlock", classes.path()), "--checked");
    assert_eq!(ran.status, Some(1));
    for link in [r#""left" waits for a monitor that "right" owns"#, r#""right" waits for a monitor that "left" owns"#] {
        assert!(ran.stderr.contains(link), "{}", ran.stderr);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn misuse_of_unsafe_is_a_violation_with_the_java_stack() {
    let classes = tempfile::tempdir().unwrap();
    let mut misuse = model_program("Misuse", classes.path());
    for (case, rule) in [
        ("overrun", "direct-memory.bounds"),
        ("use-after-free", "direct-memory.live"),
        ("double-free", "direct-memory.freed-once"),
        ("forged-reference", "heap."),
        ("past-the-object", "heap."),
    ] {
        misuse.words.push(case.into());
        let ran = on_jvmem(&misuse, "--checked");
        misuse.words.pop();
        assert_eq!(ran.status, Some(70), "{case}: {}", ran.stderr);
        assert!(
            ran.stderr.contains(&format!("Violation of {rule}")) && ran.stderr.contains("Misuse.main(Misuse.java:"),
            "{}",
            ran.stderr
        );
    }
}
