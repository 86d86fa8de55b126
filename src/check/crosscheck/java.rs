//! Another JVM, as the third opinion.

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::time::{Duration, Instant};

use super::compare::compare_output;
use super::worker::{head, spawn};
use crate::check::generate::{Program, write_file};

/// A command that takes `-cp DIR Main` as `java` does, with its own options.
#[derive(Clone, Debug)]
pub struct Java {
    /// At least the program.
    pub(crate) words: Vec<String>,
}

impl FromStr for Java {
    type Err = String;

    /// A path as it is, or words as a shell would split them.
    fn from_str(command: &str) -> Result<Java, String> {
        let words = if Path::new(command).is_file() { Some(vec![command.into()]) } else { shlex::split(command) };
        let words = words.ok_or("a quote is not closed")?;
        if words.is_empty() { Err("it names no command".into()) } else { Ok(Java { words }) }
    }
}

impl std::fmt::Display for Java {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&shlex::try_join(self.words.iter().map(String::as_str)).map_err(|_| std::fmt::Error)?)
    }
}

struct Finished {
    stdout: String,
    /// How it ended, unless that was with status 0.
    trouble: Option<String>,
    stderr: String,
}

impl Java {
    /// Runs one program in a JVM of its own, and gives the difference from the machines' output, if any.
    pub fn check(&self, program: &Program, expected: &str, timeout: Duration) -> io::Result<Option<String>> {
        let folder = tempfile::tempdir()?;
        program.write(folder.path())?;
        let Finished { stdout, trouble, stderr } = self.run(folder.path(), ["Main"], timeout)?;
        let difference = trouble.or_else(|| self.compare(expected, &stdout));
        Ok(difference.map(|difference| format!("{difference}\n{stderr}").trim_end().into()))
    }

    /// The same for many programs in one JVM. Those that it does not finish, for a crash or for want of class
    /// loaders, then get one each.
    pub fn check_all(&self, programs: &[(&Program, &str)], timeout: Duration) -> io::Result<Vec<Option<String>>> {
        let folder = tempfile::tempdir()?;
        write_file(folder.path(), "Batch.class", include_bytes!("../generate/support/classes/Batch.class"))?;
        let mut arguments = vec!["Batch".into()];
        for (number, (program, _)) in programs.iter().enumerate() {
            program.write(arguments.push_mut(folder.path().join(number.to_string())))?;
        }
        let stdout = self.run(folder.path(), arguments, timeout + timeout / 100 * programs.len() as u32)?.stdout;
        let stdout = stdout.replace('\r', "");
        let mut outputs = stdout.split_inclusive("=\n").map_while(|output| output.strip_suffix("=\n"));
        let check = |&(program, expected): &(&Program, &str)| match outputs.next() {
            Some(output) => Ok(self.compare(expected, output)),
            None => self.check(program, expected, timeout),
        };
        programs.iter().map(check).collect()
    }

    fn compare(&self, expected: &str, output: &str) -> Option<String> {
        compare_output(("jvmem", expected), (&format!("`{self}`"), output)).err()
    }

    fn run(
        &self,
        class_path: &Path,
        words: impl IntoIterator<Item: AsRef<OsStr>>,
        timeout: Duration,
    ) -> io::Result<Finished> {
        let (mut stdout, mut stderr, mut command) =
            (tempfile::tempfile()?, tempfile::tempfile()?, Command::new(&self.words[0]));
        command.args(&self.words[1..]).arg("-cp").arg(class_path).args(words);
        let mut child = spawn(command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?))?;
        let started = Instant::now();
        let trouble = loop {
            match child.try_wait()? {
                Some(status) => break (!status.success()).then(|| format!("`{self}` failed ({status})")),
                None if started.elapsed() < timeout => std::thread::sleep(Duration::from_millis(2)),
                None => {
                    child.kill().and_then(|()| child.wait())?;
                    break Some(format!("`{self}` did not end within {} s", timeout.as_secs()));
                }
            }
        };
        Ok(Finished { stdout: head(&mut stdout, 16 << 20)?, trouble, stderr: head(&mut stderr, 2000)? })
    }
}
