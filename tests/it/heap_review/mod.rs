//! `jvmem inspect`, `diff` and `snapshot`, alone and against HotSpot.

mod hotspot;
mod snapshots;

use std::path::Path;
use std::process::Command;

/// The exit status, stdout and stderr of `jvmem` in a folder.
fn jvmem(folder: &Path, arguments: &[&str]) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_jvmem")).current_dir(folder).args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn bad_usage_and_foreign_files_are_status_2_with_their_cause() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("notes.txt"), "hello").unwrap();
    for (arguments, cause) in [
        (&["inspect", "notes.txt"][..], "notes.txt: at offset 0: this is neither"),
        (&["inspect", "absent.hprof"], "absent.hprof: "),
        (&["inspect", "-XX:+UseCompressdOops", "notes.txt"], "Did you mean UseCompressedOops?"),
        (&["inspect", "notes.txt", "--frmat", "tsv"], "--format"),
        (&["diff", "notes.txt"], "2 values required"),
        (&["diff", "notes.txt", "notes.txt", "--budget", "lots"], "a percentage"),
    ] {
        let (status, _, stderr) = jvmem(folder.path(), arguments);
        assert!(status == 2 && stderr.contains(cause), "{arguments:?}: {stderr}");
    }
}
