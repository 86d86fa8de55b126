//! `jvmem diff`.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use super::common::{Outcome, OutputFormat};
use super::inspect::{HeapOptions, LAYOUT_HELP, parse_again, print, progress_bar};
use crate::report::heap::{Budget, Growth, Heap, Usage};

const EXAMPLES: &str = "\
Examples:
  jvmem diff before.hprof after.hprof
  jvmem diff --budget 2% main.heap branch.heap";

/// Show what grew between two snapshots or hprof dumps
#[derive(clap::Parser)]
#[command(
    name = "jvmem diff",
    override_usage = "jvmem diff [OPTIONS] OLD NEW",
    after_help = format!("{LAYOUT_HELP}\n\n{EXAMPLES}")
)]
pub struct Diff {
    /// Exit with status 1 if the live bytes grew by more than this: 4096, 64k, 2m or 1.5%
    #[arg(long, value_name = "BYTES")]
    budget: Option<Budget>,
    #[command(flatten)]
    options: HeapOptions,
    /// The old heap and the new one
    #[arg(value_name = "FILE", required = true, allow_hyphen_values = true)]
    files: Vec<PathBuf>,
}

impl Diff {
    pub fn execute(self) -> Outcome {
        let (Diff { budget, options, files }, java) = parse_again(2)?;
        let bar = progress_bar(&files, 2);
        // One at a time, so that only one is in memory.
        let usage = |file| Heap::open(file, options.overrides(&java)).map(|heap| Usage::new(&heap));
        let old = usage(&files[0])?;
        bar.inc(1);
        let growth = Growth::new(old, usage(&files[1])?, budget, options.top);
        bar.finish_and_clear();
        let report = match options.format {
            OutputFormat::Text => growth.to_string(),
            OutputFormat::Tsv => growth.tsv(),
            OutputFormat::Json => growth.json(),
        };
        // A reader that has seen enough must not turn a failure into a pass.
        print(&report, options.format).or_else(|e| if e.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(e) })?;
        if let Some(verdict) = growth.verdict().filter(|_| options.format != OutputFormat::Text) {
            anstream::eprintln!("{verdict}");
        }
        Ok(ExitCode::from(u8::from(growth.is_over_budget())))
    }
}
