//! Running a case on a JVM, and judging what it did.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::{Case, Error};

/// A JVM that writes more than this to one stream is stopped. No case prints a hundredth of it.
const MAX_OUTPUT: u64 = 1 << 20;
/// How much of a stream a failure keeps.
const KEPT_LINES: usize = 12;
const KEPT_WIDTH: usize = 200;

/// A JVM under test. Each case is a process of its own, so one that crashes or hangs spoils no other.
#[derive(Clone, Debug)]
pub struct Jvm {
    /// What reports call it.
    pub name: String,
    /// The program to start.
    pub program: OsString,
    /// Its first arguments. A case adds its options, `-cp FOLDER` and `Main`.
    pub arguments: Vec<OsString>,
}

/// How a JVM failed a case.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The JVM's name.
    pub jvm: String,
    /// What went wrong, in a line.
    pub cause: String,
    /// The line of the case's file that expects the first line of output which is wrong.
    pub line: Option<usize>,
    /// The start of its standard error, safe to print.
    pub stderr: Vec<String>,
}

/// The end of a process: its status, or why it was stopped.
type Ending = Result<ExitStatus, String>;

impl Jvm {
    /// Runs a case whose class files are in `classes`, and says how it failed, if it did.
    pub fn run(&self, case: &Case, classes: &Path, timeout: Duration) -> Result<Option<Failure>, Error> {
        let (ending, [stdout, stderr]) = self
            .execute(case, classes, timeout)
            .map_err(|error| Error(format!("cannot run {}: {error}", self.program.display())))?;
        let printed: Vec<_> = stdout.lines().collect();
        let expected = |index: usize| case.output.get(index).map(|line| line.text.as_str());
        let wrong = (0..=printed.len()).find(|&index| printed.get(index).copied() != expected(index));

        let mut causes = Vec::from_iter(wrong.map(|index| {
            let quoted = |line: Option<&str>| line.map_or("the end of the output".into(), |l| format!("`{}`", tame(l)));
            let (expected, found) = (quoted(expected(index)), quoted(printed.get(index).copied()));
            format!("line {}: expected {expected}, got {found}", index + 1)
        }));
        match ending {
            Ok(status) if status.code() == Some(case.status) => {}
            Ok(status) => causes.push(format!("expected exit status {}, got {status}", case.status)),
            Err(why) => causes.insert(0, why),
        }
        Ok((!causes.is_empty()).then(|| Failure {
            jvm: self.name.clone(),
            cause: causes.join("; ").replace("got exit status: ", "got "),
            line: wrong.and_then(|index| case.output.get(index)).map(|expected| expected.line),
            stderr: stderr.lines().take(KEPT_LINES).map(tame).collect(),
        }))
    }

    fn execute(&self, case: &Case, classes: &Path, timeout: Duration) -> io::Result<(Ending, [String; 2])> {
        // Not pipes: a process that the JVM left behind could hold those open for ever.
        let streams = [tempfile::tempfile()?, tempfile::tempfile()?];
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).args(&case.options).arg("-cp").arg(classes).arg("Main");
        let mut child =
            command.stdin(Stdio::null()).stdout(streams[0].try_clone()?).stderr(streams[1].try_clone()?).spawn()?;
        let ending = watch(&mut child, &streams, timeout);
        if !matches!(ending, Ok(Ok(_))) {
            child.kill()?;
            child.wait()?;
        }
        Ok((ending?, [text_of(&streams[0])?, text_of(&streams[1])?]))
    }
}

fn watch(child: &mut Child, streams: &[File; 2], timeout: Duration) -> io::Result<Ending> {
    let start = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Ok(status));
        }
        if start.elapsed() >= timeout {
            return Ok(Err(format!("timed out after {} s", timeout.as_secs_f64())));
        }
        if streams[0].metadata()?.len().max(streams[1].metadata()?.len()) > MAX_OUTPUT {
            return Ok(Err(format!("stopped after more than {} MiB of output", MAX_OUTPUT >> 20)));
        }
        std::thread::sleep((start.elapsed() / 16).clamp(Duration::from_millis(1), Duration::from_millis(50)));
    }
}

fn text_of(mut stream: &File) -> io::Result<String> {
    let mut bytes = Vec::new();
    stream.rewind()?;
    stream.take(MAX_OUTPUT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The start of a line, with nothing that a terminal would act on or that XML forbids.
fn tame(line: &str) -> String {
    let is_unfit = |c: char| c.is_control() && c != '\t' || matches!(c, '\u{fffe}' | '\u{ffff}');
    line.chars().take(KEPT_WIDTH).map(|c| if is_unfit(c) { char::REPLACEMENT_CHARACTER } else { c }).collect()
}
