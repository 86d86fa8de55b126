//! `jvmem inspect`.

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::common::{Failure, Outcome, OutputFormat};
use super::layout::{JavaOptions, release};
use crate::layout::Release;
use crate::report::heap::{Heap, Inspection, Overrides, Query};

pub const LAYOUT_HELP: &str = "\
The layout is worked out from the file. These options of java override it:
  -XX:±UseCompressedOops   -XX:±UseCompressedClassPointers   -XX:±UseCompactObjectHeaders
  -XX:ObjectAlignmentInBytes=N   -XX:±EnableContended   -XX:ContendedPaddingWidth=N";

const EXAMPLES: &str = "\
Examples:
  jcmd PID GC.heap_dump $PWD/app.hprof && jvmem inspect app.hprof
  jvmem inspect --path com.example.Session app.hprof.gz
  jvmem inspect --format tsv -XX:+UseCompactObjectHeaders app.hprof";

/// Smaller files take too little time for a progress bar.
const BYTES_FOR_PROGRESS: u64 = 8 << 20;

/// Show what is in a snapshot or an hprof dump, and why
#[derive(clap::Parser)]
#[command(name = "jvmem inspect", after_help = format!("{LAYOUT_HELP}\n\n{EXAMPLES}"))]
pub struct Inspect {
    /// Show the paths from a root to the largest objects of a class, or to the object at an address
    #[arg(long, value_name = "CLASS|0xADDRESS")]
    path: Option<String>,
    #[command(flatten)]
    options: HeapOptions,
    /// A snapshot, or an hprof dump, which may be gzipped
    #[arg(value_name = "FILE", required = true, allow_hyphen_values = true)]
    files: Vec<PathBuf>,
}

// What `inspect` and `diff` share.
#[derive(clap::Args)]
pub struct HeapOptions {
    /// The most rows in a table
    #[arg(long, value_name = "N", default_value_t = Query::default().top)]
    pub top: usize,
    /// Apply the layout rules of this release: 8, 11, 17, 21 or 25
    #[arg(long, value_name = "N", value_parser = release)]
    hotspot: Option<Release>,
    /// How to print
    #[arg(long, value_enum, default_value_t)]
    pub format: OutputFormat,
}

impl HeapOptions {
    pub fn overrides(&self, java: &JavaOptions) -> Overrides {
        Overrides { release: self.hotspot, flags: java.flags, max_heap: java.max_heap }
    }
}

/// The first parse only got past java's options, by taking them and all that follows them for files.
pub fn parse_again<C: clap::Parser>(files: usize) -> Result<(C, JavaOptions), Failure> {
    let mut java = JavaOptions::default();
    let rest = java.take(env::args_os().skip(1))?;
    let name = C::command().get_name().to_owned();
    let strict = C::command()
        .bin_name(name)
        .mut_arg("files", |argument| argument.allow_hyphen_values(false).num_args(files).action(clap::ArgAction::Set));
    Ok((C::from_arg_matches(&strict.get_matches_from(rest))?, java))
}

/// A bar of so many stages on stderr, if that is a terminal and the files are large.
pub fn progress_bar(files: &[PathBuf], stages: u64) -> ProgressBar {
    if files.iter().filter_map(|file| file.metadata().ok()).all(|file| file.len() < BYTES_FOR_PROGRESS) {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{bar:30} {elapsed} {msg}").expect("the template is well formed");
    let bar = ProgressBar::new(stages).with_style(style).with_message("reading").with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

impl Inspect {
    pub fn execute(self) -> Outcome {
        let (Inspect { path, options, files }, java) = parse_again(1)?;
        if path.is_some() && options.format == OutputFormat::Tsv {
            return Err(Failure::new("TSV is the histogram alone: use --path with text or JSON"));
        }
        let bar = progress_bar(&files, Inspection::STAGES + 1);
        let heap = Heap::open(&files[0], options.overrides(&java))?;
        let progress = |stage| {
            bar.inc(1);
            bar.set_message(stage);
        };
        let inspect = || Inspection::new(&heap, Query { top: options.top, path }, &progress);
        let report = match options.format {
            OutputFormat::Text => inspect().to_string(),
            OutputFormat::Tsv => heap.tsv(),
            OutputFormat::Json => inspect().json(),
        };
        bar.finish_and_clear();
        print(&report, options.format)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Only text has styles to strip.
pub fn print(report: &str, format: OutputFormat) -> io::Result<()> {
    match format {
        OutputFormat::Text => anstream::stdout().write_all(report.as_bytes()),
        OutputFormat::Tsv | OutputFormat::Json => io::stdout().write_all(report.as_bytes()),
    }
}
