//! Checks cases in another process, so that a crash or a hang is one more difference.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use super::{Case, Verdict, compare};

/// The hidden option of `jvmem crosscheck` that calls [`serve`].
const ARGUMENTS: [&str; 2] = ["crosscheck", "--worker"];

/// The other end of a [`Worker`]: answers each case on standard input with a line.
pub fn serve() -> io::Result<()> {
    let mut input = io::stdin().lock();
    while let Some(case) = Case::receive(&mut input)? {
        writeln!(io::stdout(), "{}", compare::to_json(&case.check()))?;
    }
    Ok(())
}

/// A process that is started when it is needed, and again after each difference.
pub struct Worker<'a> {
    jvmem: &'a Path,
    process: Option<Process>,
}

struct Process {
    child: Child,
    answers: Receiver<io::Result<String>>,
    stderr: File,
}

impl<'a> Worker<'a> {
    /// `jvmem` is the executable.
    pub fn new(jvmem: &'a Path) -> Worker<'a> {
        Worker { jvmem, process: None }
    }

    /// As [`Case::check`]. An error says that the case could not be tried.
    pub fn check(&mut self, case: &Case, timeout: Duration) -> io::Result<Verdict> {
        let mut process = self.process.take().map_or_else(|| Process::start(self.jvmem), Ok)?;
        // If this fails the process is dead, which the missing answer shows.
        _ = case.send(process.child.stdin.as_mut().expect("it is piped"));
        let difference = match process.answers.recv_timeout(timeout) {
            Ok(line) => match compare::from_json(&line?) {
                Some(Ok(agreement)) => {
                    self.process = Some(process);
                    return Ok(Ok(agreement));
                }
                Some(Err(difference)) => difference,
                None => "a machine wrote to the process's own output".into(),
            },
            Err(RecvTimeoutError::Timeout) => format!("a machine did not end within {} s", timeout.as_secs()),
            Err(RecvTimeoutError::Disconnected) => format!("a machine crashed ({})", process.child.wait()?),
        };
        Ok(Err(format!("{difference}\n{}", head(&mut process.stderr, 2000)?).trim_end().into()))
    }
}

impl Process {
    fn start(jvmem: &Path) -> io::Result<Process> {
        let (stderr, mut command) = (tempfile::tempfile()?, Command::new(jvmem));
        command.args(ARGUMENTS).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.try_clone()?);
        let mut child = spawn(&mut command)?;
        let (lines, (sender, answers)) =
            (BufReader::new(child.stdout.take().expect("it is piped")).lines(), mpsc::channel());
        std::thread::spawn(move || lines.into_iter().try_for_each(|line| sender.send(line)));
        Ok(Process { child, answers, stderr })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// An error names the program.
pub(super) fn spawn(command: &mut Command) -> io::Result<Child> {
    command
        .spawn()
        .map_err(|error| io::Error::other(format!("cannot run {}: {error}", command.get_program().display())))
}

/// The start of what a process has written to a file.
pub(super) fn head(file: &mut File, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}
