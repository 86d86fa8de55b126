//! Runs `jvmem` and the JDK's tools.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// What a process left behind.
#[derive(Debug, PartialEq)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Ran {
    let output = command
        .env("LC_ALL", "C.UTF-8")
        .env("TZ", "UTC")
        .env_remove("CLASSPATH")
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ran { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

pub fn jvmem(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jvmem"));
    command.args(arguments);
    command
}

/// A tool of the JDK in `JAVA_HOME`, which `jvmem` then uses too.
pub fn jdk_tool(name: &str) -> Command {
    Command::new(PathBuf::from(std::env::var_os("JAVA_HOME").expect("JAVA_HOME names a JDK")).join("bin").join(name))
}

pub fn compile(sources: &[PathBuf], class_path: &str, into: &Path) {
    let mut javac = jdk_tool("javac");
    javac.args([
        "-J-XX:TieredStopAtLevel=1",
        "--release",
        "17",
        "-encoding",
        "UTF-8",
        "-g",
        "-proc:none",
        "-cp",
        class_path,
    ]);
    let ran = run(javac.arg("-d").arg(into).args(sources));
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
}
