//! `jvmem snapshot`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use anstyle::{AnsiColor, Style};

use super::common::{Failure, Outcome};
use super::run::exit_code;
use crate::os::file::replace;
use crate::report::heap::{self, Recording, Request, SnapshotError};
use crate::report::layout::printable;
use crate::vm::Options;

const OPTIONS: &str = "\
Options of snapshot:
  -o, --output FILE          Write the snapshot there
  --check FILE               Compare with a stored snapshot instead, and exit with status 1 if it differs
  --format text|json|hprof   [default: by the extension .json or .hprof, otherwise text]
  --at POINT                 main              The end of main [default]
                             Shop.fill         The start of a method; Shop.fill:end is its return
                             Shop.java:12      Before a line. These three take a hit count: Shop.fill#3
                             peak              When the program holds most
                             oom               When the heap is full
  --stop                     End the run at the point
  --root Class.field         Only what this static field holds; may be repeated
  --fold N                   Write N elements of an array, and paths of N steps [default: 20]
  --show WHAT,...            lines of allocation; addresses; bytes; space, which is TLABs and free blocks
  --fast                     Run on the fast machine, where races and the clock differ from run to run

All options of `jvmem run` are accepted too. Options come before the class.

Examples:
  jvmem snapshot -cp out -o shop.heap Shop
  jvmem snapshot -cp out --check shop.heap Shop
  jvmem snapshot --fast -Xmx64m --at oom -o leak.hprof -jar app.jar";

/// Paths grow with the square of this, and their number too.
const MAX_FOLD: usize = 10_000;

/// `--check` prints this many lines of a diff.
const DIFF_LINES: usize = 200;

/// Run a Java program, and record its heap at a point
#[derive(clap::Args)]
#[command(
    override_usage = "jvmem snapshot [OPTIONS] -o FILE | --check FILE  MAIN_CLASS | -jar FILE | FILE.java [ARGS]...",
    after_help = OPTIONS,
    arg_required_else_help = true
)]
pub struct Snapshot {
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Text,
    Json,
    Hprof,
}

#[derive(Default)]
struct Choices {
    request: Request,
    output: Option<PathBuf>,
    check: Option<PathBuf>,
    form: Option<Form>,
    fast: bool,
}

impl Choices {
    /// Says whether the option is one of ours.
    fn take(&mut self, word: &str, next: &mut dyn FnMut() -> Option<String>) -> Result<bool, String> {
        let (name, attached) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        let mut value = || attached.map(str::to_owned).or_else(&mut *next).ok_or(format!("{name} needs a value"));
        let request = &mut self.request;
        match name {
            "-o" | "--output" => self.output = Some(value()?.into()),
            "--check" => self.check = Some(value()?.into()),
            "--at" => request.point = value()?.parse().map_err(|advice| format!("--at: {advice}"))?,
            "--root" => request.roots.push(value()?),
            "--stop" if attached.is_none() => request.stop = true,
            "--fast" if attached.is_none() => self.fast = true,
            "--fold" => {
                let fold = value()?.parse().ok().filter(|fold| (1..=MAX_FOLD).contains(fold));
                request.fold = fold.ok_or(format!("--fold takes a number from 1 to {MAX_FOLD}"))?;
            }
            "--format" => {
                self.form = Some(match &*value()? {
                    "text" => Form::Text,
                    "json" => Form::Json,
                    "hprof" => Form::Hprof,
                    _ => return Err("--format takes text, json or hprof".into()),
                })
            }
            "--show" => {
                for what in value()?.split(',') {
                    *match what {
                        "lines" => &mut request.lines,
                        "addresses" => &mut request.addresses,
                        "bytes" => &mut request.bytes,
                        "space" | "tlabs" | "free" => &mut request.space,
                        _ => return Err("--show takes lines, addresses, bytes or space, with commas between".into()),
                    } = true;
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn about(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |error| Failure::new(format!("{}: {error}", path.display()))
}

impl Snapshot {
    pub fn execute(self) -> Outcome {
        let mut choices = Choices::default();
        let mut options = Options::parse_with(self.words, |word, next| choices.take(word, next))?;
        let Choices { mut request, output, check, form, fast } = choices;
        if request.stop && request.point.to_string() == "peak" {
            return Err(Failure::new("--stop cannot be used with --at peak, which is known only at the end"));
        }
        options.checked |= !fast;
        let outcome = match (output, check) {
            (Some(path), None) => {
                let form = form.unwrap_or(match path.extension().and_then(|extension| extension.to_str()) {
                    Some("json") => Form::Json,
                    Some("hprof") => Form::Hprof,
                    _ => Form::Text,
                });
                request.lines |= form == Form::Json;
                write(options, &request, &path, form)?
            }
            (None, Some(path)) => compare(options, request, &path)?,
            _ => return Err(Failure::new("pass either -o FILE or --check FILE, before the class to run")),
        };
        match outcome {
            Ok(status) => Ok(status),
            Err(SnapshotError::Run(error)) => exit_code(Err(error)),
            Err(error) => Err(Failure::new(format!("no snapshot was taken: {}", printable(&error.to_string())))),
        }
    }
}

/// The outer error comes from a file, and the inner from the run.
type Attempt = Result<Result<ExitCode, SnapshotError>, Failure>;

fn write(options: Options, request: &Request, path: &Path, form: Form) -> Attempt {
    if form == Form::Hprof && !request.roots.is_empty() {
        return Err(Failure::new("an hprof dump has the whole heap: use --root with text or JSON"));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if path.is_dir() || !folder.is_dir() {
        return Err(Failure::new(format!("{}: it is a folder, or its folder does not exist", path.display())));
    }
    let saved = Recording::run(options, request).and_then(|recording| match form {
        Form::Text => Ok(replace(path, recording.snapshot(request)?.to_string().as_bytes())),
        Form::Json => Ok(replace(path, recording.snapshot(request)?.json().as_bytes())),
        Form::Hprof => Ok(replace(path, recording.hprof())),
    });
    match saved {
        Ok(saved) => saved.map(|()| Ok(ExitCode::SUCCESS)).map_err(about(path)),
        Err(error) => Ok(Err(error)),
    }
}

fn compare(options: Options, mut request: Request, path: &Path) -> Attempt {
    let stored = fs::read(path).map_err(about(path))?;
    if !heap::Snapshot::starts(&stored) {
        return Err(Failure::new(format!("{}: at offset 0: this is no text or JSON of a snapshot", path.display())));
    }
    let stored = String::from_utf8_lossy(&stored);
    request.lines |= heap::Snapshot::is_json(&stored);
    Ok(heap::Snapshot::take(options, &request).map(|snapshot| {
        let Some(diff) = snapshot.differences(&stored) else { return ExitCode::SUCCESS };
        for line in diff.lines().take(DIFF_LINES) {
            let colour =
                [('-', AnsiColor::Red), ('+', AnsiColor::Green)].into_iter().find(|&(c, _)| line.starts_with(c));
            let style = colour.map_or(Style::new(), |(_, colour)| colour.on_default());
            anstream::eprintln!("{style}{}{style:#}", printable(line));
        }
        if let Some(rest @ 1..) = diff.lines().count().checked_sub(DIFF_LINES) {
            anstream::eprintln!("and {rest} more lines");
        }
        anstream::eprintln!("The heap differs from {}. To accept it, run with -o in place of --check.", path.display());
        ExitCode::FAILURE
    }))
}
