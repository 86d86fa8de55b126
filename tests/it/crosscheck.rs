//! `jvmem gen` and `jvmem crosscheck`.

use std::path::Path;
use std::process::Command;

const JVMEM: &str = env!("CARGO_BIN_EXE_jvmem");

/// The exit status, and stdout followed by stderr.
fn jvmem(folder: &Path, arguments: &[&str]) -> (i32, String) {
    let output = Command::new(JVMEM).args(arguments).current_dir(folder).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn ending(arguments: &[&str]) -> (i32, String) {
    let (status, output) = jvmem(tempfile::tempdir().unwrap().path(), arguments);
    (status, output.lines().last().unwrap().into())
}

#[test]
fn gen_writes_a_runnable_program_for_each_seed() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(jvmem(folder.path(), &["gen", "--seed", "8", "--count", "2", "-o", "é dir"]).0, 0);
    let run = |path| jvmem(folder.path(), &["run", "--jdk", "embedded", "-cp", path, "Main"]);
    let (first, second) = (run("é dir/8"), run("é dir/9"));
    assert_eq!((first.0, second.0), (0, 0));
    assert_ne!(first.1, second.1);
}

#[test]
fn shards_divide_the_seeds() {
    assert_eq!(ending(&["crosscheck", "--count", "11", "--shard", "1/2"]), (0, "6 passed, 0 failed".into()));
    assert_eq!(ending(&["crosscheck", "--count", "11", "--shard", "2/2"]), (0, "5 passed, 0 failed".into()));
    assert_eq!(ending(&["crosscheck", "--shard", "0/2"]).0, 2);
}

#[test]
fn a_time_limit_ends_a_campaign_that_has_no_count() {
    assert_eq!(ending(&["crosscheck", "--time", "0.1s"]).0, 0);
}

#[test]
fn a_jvm_with_no_class_loaders_gets_one_program_at_a_time() {
    let java = format!("'{JVMEM}' run --jdk embedded");
    assert_eq!(ending(&["crosscheck", "--count", "4", "--java", &java]), (0, "4 passed, 0 failed".into()));
}

#[test]
fn a_difference_is_shrunk_and_saved_and_replays() {
    let (folder, java) = (tempfile::tempdir().unwrap(), format!("'{JVMEM}' run --jdk embedded -Xmx1"));
    let (status, output) = jvmem(folder.path(), &["crosscheck", "--seed", "5", "--count", "1", "--java", &java]);
    assert!(
        status == 1 && output.ends_with("0 passed, 1 failed\n") && output.contains(" to 2 instructions"),
        "{output}"
    );
    let replay = shlex::split(output.lines().find_map(|line| line.strip_prefix("  Replay: jvmem ")).unwrap()).unwrap();
    let replay: Vec<_> = replay.iter().map(String::as_str).collect();
    assert_eq!(jvmem(folder.path(), &replay).0, 1);
    assert_eq!(jvmem(folder.path(), &replay[..3]).0, 0);
}

#[test]
fn what_cannot_be_run_or_read_is_bad_usage() {
    for arguments in [["crosscheck", "--java", "./absent"], ["crosscheck", "--replay", "./absent"]] {
        let (status, message) = ending(&arguments);
        assert!(status == 2 && message.contains("./absent"), "{message}");
    }
}

#[test]
#[ignore = "needs a JDK"]
fn hotspot_prints_the_same() {
    let java = Path::new(&std::env::var_os("JAVA_HOME").expect("JAVA_HOME is set")).join("bin/java");
    let arguments = ["crosscheck", "--count", "300", "--java", java.to_str().unwrap()];
    assert_eq!(ending(&arguments), (0, "300 passed, 0 failed".into()));
}
