//! `jvmem verify`.

use std::ffi::OsString;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use indicatif::ProgressBar;

use super::common::{Failure, Outcome, OutputFormat};
use crate::classpath::{ClassPath, Jdk};
use crate::verify::offline::{Input, Library, judge_all};

/// Runs with fewer classes are over before a progress bar could be read.
const CLASSES_FOR_PROGRESS: usize = 5000;

/// Load and link class files as HotSpot would, without running them
#[derive(clap::Args)]
pub struct Verify {
    /// Class files, folders and jars
    #[arg(required = true, value_name = "FILE|DIR|JAR")]
    inputs: Vec<PathBuf>,

    /// Folders and jars with the classes that they need (also -cp)
    #[arg(long, value_name = "PATH")]
    class_path: Option<OsString>,

    /// The JDK to link against [default: JAVA_HOME, then the java on PATH]
    #[arg(long, value_name = "HOME|embedded")]
    jdk: Option<PathBuf>,

    /// How to print the verdicts
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
}

/// The arguments of the process, with `-cp` of this command spelt as clap can parse it.
pub fn arguments() -> Vec<OsString> {
    let is_verify = std::env::args_os().nth(1).is_some_and(|command| command == "verify");
    let respell = |word: OsString| {
        if is_verify && (word == "-cp" || word == "-classpath") { "--class-path".into() } else { word }
    };
    std::env::args_os().map(respell).collect()
}

impl Verify {
    pub fn execute(self) -> Outcome {
        let library = match self.jdk.or_else(Jdk::locate) {
            Some(home) if home.as_os_str() != "embedded" => Library::of(Jdk::open(&home)?),
            Some(_) => Library::embedded(),
            None => {
                anstream::eprintln!(
                    "No JDK found: linking against the small embedded library. Pass --jdk for a real one."
                );
                Library::embedded()
            }
        };
        let release = library.release();
        let class_path = self.class_path.map(|list| ClassPath::open(list, release)).transpose()?;
        let inputs = self.inputs.iter().map(|path| Input::open(path, release)).collect::<Result<Vec<_>, _>>()?;

        let total: usize = inputs.iter().map(|input| input.entries().len()).sum();
        let bar = if total < CLASSES_FOR_PROGRESS { ProgressBar::hidden() } else { ProgressBar::new(total as u64) };
        let report = judge_all(&inputs, &library, class_path.as_ref().map_or(&[], ClassPath::sources), || bar.inc(1));
        bar.finish_and_clear();
        let report = report?;

        let mut out = BufWriter::new(std::io::stdout().lock());
        let written = match self.format {
            OutputFormat::Text => report.write_text(&mut out),
            OutputFormat::Tsv => report.write_tsv(&mut out),
            OutputFormat::Json => report.write_json(&mut out),
        };
        // A reader that has seen enough must not turn a rejection into success.
        match written.and_then(|()| out.flush()).map_err(Failure::from) {
            Ok(()) | Err(Failure::ClosedPipe) => Ok(ExitCode::from(u8::from(!report.is_clean()))),
            Err(failure) => Err(failure),
        }
    }
}
