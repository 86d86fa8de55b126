//! `jvmem conform`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use rayon::prelude::*;

use super::common::{Failure, Outcome, nearest};
use crate::Rule;
use crate::check::conform::{Case, Entry, Jvm, KnownFailures, Report, Suite, Tier};
use crate::check::crosscheck::Java;
use crate::classpath::Jdk;

const EXAMPLES: &str = "\
Examples:
  jvmem conform
  jvmem conform --java 'java -XX:+UseSerialGC' heap/ link.access
  jvmem conform --java ./myvm --tier core --basis required --known-failures known.txt
  jvmem conform --java ./myvm --format junit -o results.xml";

/// Run the conformance suite on both machines, or on any JVM
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Conform {
    /// Only the cases with this text in their id, or that test this rule
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,

    /// The JVM to test. It is run as `CMD [OPTIONS] -cp FOLDER Main`
    #[arg(long, value_name = "CMD", conflicts_with = "jdk")]
    java: Option<Java>,

    /// The JDK for the jdk tier on our machines [default: JAVA_HOME, then the java on PATH]
    #[arg(long, value_name = "HOME|embedded")]
    jdk: Option<PathBuf>,

    /// Only these tiers, with commas between them
    #[arg(long, value_enum, value_delimiter = ',')]
    tier: Vec<Tier>,

    /// Only what every JVM must do, or only HotSpot's habits
    #[arg(long, value_parser = ["required", "hotspot"])]
    basis: Option<String>,

    /// Leave out the cases that match this filter
    #[arg(long, value_name = "FILTER")]
    exclude: Vec<String>,

    /// Fail a case that takes longer
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,

    /// How many cases to run at once [default: one for each processor]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,

    /// A file of ids, one on each line, whose failure does not fail the run
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,

    /// Write the ids of the cases that fail, for --known-failures
    #[arg(long, value_name = "FILE")]
    save_failures: Option<PathBuf>,

    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,

    /// Write the report to a file, and print it as text
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// List the cases, and run none
    #[arg(long, conflicts_with_all = ["export", "output", "save_failures"])]
    list: bool,

    /// Write the cases as class files with their expected output, and run none
    #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "save_failures"])]
    export: Option<PathBuf>,

    /// Take the cases from a folder laid out as spec/cases is
    #[arg(long, value_name = "DIR")]
    cases: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Tsv,
    Json,
    Junit,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

impl Conform {
    pub fn execute(self) -> Outcome {
        let suite = self.cases.as_deref().map_or_else(Suite::built_in, Suite::open)?;
        let cases = self.select(&suite)?;
        if self.list {
            self.print_list(&cases)?;
            return Ok(ExitCode::SUCCESS);
        }
        if let Some(folder) = &self.export {
            suite.export(&cases, folder)?;
            writeln!(io::stdout(), "Wrote {} cases to {}", cases.len(), folder.display())?;
            return Ok(ExitCode::SUCCESS);
        }
        // Before the run, which may take minutes, find out whether its results can be kept.
        self.output.iter().chain(&self.save_failures).try_for_each(|path| check_writable(path))?;
        let report = self.run(&suite, &cases)?;
        // A reader that has seen enough must not turn a failure into success.
        match self.publish(&report) {
            Ok(()) | Err(Failure::ClosedPipe) => Ok(ExitCode::from(u8::from(!report.is_clean()))),
            Err(failure) => Err(failure),
        }
    }

    fn select<'a>(&self, suite: &'a Suite) -> Result<Vec<&'a Case>, Failure> {
        let all = || suite.cases().iter();
        if let Some(filter) = self.filters.iter().chain(&self.exclude).find(|f| !all().any(|case| case.matches(f))) {
            let names = all().flat_map(|case| [case.area(), &case.id]).chain(Rule::ALL.iter().map(|rule| rule.id()));
            let hint = nearest(filter, names).filter(|name| name != filter);
            let hint = hint.map(|name| format!(" Did you mean {name}?")).unwrap_or_default();
            return Err(Failure::new(format!("no case matches {filter:?}.{hint} `jvmem conform --list` lists them.")));
        }
        let is_wanted = |case: &&Case| {
            (self.filters.is_empty() || self.filters.iter().any(|filter| case.matches(filter)))
                && !self.exclude.iter().any(|filter| case.matches(filter))
                && (self.tier.is_empty() || self.tier.contains(&case.tier))
                && self.basis.as_ref().is_none_or(|basis| basis == case.basis())
        };
        let cases: Vec<_> = all().filter(is_wanted).collect();
        if cases.is_empty() { Err(Failure::new("no case is left by these filters together")) } else { Ok(cases) }
    }

    fn print_list(&self, cases: &[&Case]) -> Result<(), Failure> {
        let mut out = anstream::stdout().lock();
        let width = cases.iter().map(|case| case.id.len()).max().unwrap_or(0);
        Ok(match self.format {
            Format::Text => cases.iter().try_for_each(|case| {
                writeln!(out, "{:width$}  {:7}  {:8}  {}", case.id, case.tier, case.basis(), case.summary)
            }),
            Format::Tsv => cases.iter().try_for_each(|case| {
                let rules = case.rule_ids().join(" ");
                writeln!(out, "{}\t{}\t{}\t{rules}\t{}", case.id, case.tier, case.basis(), case.summary)
            }),
            Format::Json => writeln!(out, "{:#}", Case::index(cases)),
            Format::Junit => return Err(Failure::new("a list has no results for --format junit")),
        }?)
    }

    /// The JVMs for the two lower tiers, and those for the jdk tier.
    fn jvms(&self, cases: &[&Case]) -> Result<[Vec<Jvm>; 2], Failure> {
        if let Some(command) = &self.java {
            let arguments = command.words[1..].iter().map(OsString::from).collect();
            let jvm = Jvm { name: command.to_string(), program: command.words[0].clone().into(), arguments };
            return Ok([vec![jvm.clone()], vec![jvm]]);
        }
        let program = std::env::current_exe()?.into_os_string();
        let machines = |library: &Path| {
            Vec::from([("the fast machine", None), ("the model", Some("--checked"))].map(|(name, option)| {
                let words = ["run".into(), "--jdk".into(), library.into()].into_iter().chain(option.map(Into::into));
                Jvm { name: name.into(), program: program.clone(), arguments: words.collect() }
            }))
        };
        let is_needed = cases.iter().any(|case| case.tier == Tier::Jdk);
        let jdk = match &self.jdk {
            Some(home) if home.as_os_str() == "embedded" => None,
            Some(home) => Some(usable(home)?),
            None => Jdk::locate().filter(|_| is_needed).and_then(|home| usable(&home).ok()),
        };
        Ok([machines(Path::new("embedded")), jdk.map(|jdk| machines(jdk.home())).unwrap_or_default()])
    }

    fn run<'a>(&self, suite: &Suite, cases: &[&'a Case]) -> Result<Report<'a>, Failure> {
        let known = self.known_failures.as_deref().map(|path| KnownFailures::open(path, suite)).transpose()?;
        let jvms = self.jvms(cases)?;
        let bar = ProgressBar::new(cases.len() as u64);
        let run = |&case: &&'a Case| -> Result<Entry<'a>, Failure> {
            let (jvms, folder) = (&jvms[usize::from(case.tier == Tier::Jdk)], tempfile::tempdir()?);
            suite.write_classes(case, folder.path())?;
            let start = Instant::now();
            let failures = jvms.iter().filter_map(|jvm| jvm.run(case, folder.path(), self.timeout).transpose());
            let failures = failures.collect::<Result<_, _>>()?;
            bar.inc(1);
            let skipped = jvms.is_empty().then_some("the jdk tier needs JDK 17, 21 or 25; pass --jdk with its home");
            let known = known.as_ref().is_some_and(|known| known.contains(case));
            Ok(Entry { case, skipped, failures, known, time: start.elapsed() })
        };
        let threads = self.jobs.map_or(0, |jobs| jobs.get().min(cases.len()));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let entries = pool.install(|| cases.par_iter().with_max_len(1).map(run).collect::<Result<_, _>>());
        bar.finish_and_clear();
        entries.map(Report)
    }

    fn publish(&self, report: &Report) -> Result<(), Failure> {
        let formatted = |out: &mut dyn Write| match self.format {
            Format::Text => report.write_text(out),
            Format::Tsv => report.write_tsv(out),
            Format::Json => report.write_json(out),
            Format::Junit => report.write_junit(out),
        };
        if let Some(path) = &self.save_failures {
            save(path, |out| report.write_failures(out))?;
        }
        let mut out = io::stdout().lock();
        match &self.output {
            Some(path) => save(path, formatted).and_then(|()| Ok(report.write_text(&mut out)?)),
            None if self.format == Format::Text => Ok(formatted(&mut out)?),
            // Standard output is the document's alone.
            None => Ok(formatted(&mut out).and_then(|()| writeln!(io::stderr(), "{}", report.total()))?),
        }
    }
}

/// The JDK at `home`, if our machines run on it.
fn usable(home: &Path) -> Result<Jdk, Failure> {
    match Jdk::open(home)? {
        jdk if matches!(jdk.release(), 17 | 21 | 25) => Ok(jdk),
        jdk => {
            Err(Failure::new(format!("{} is JDK {}, and jvmem runs on 17, 21 and 25", home.display(), jdk.release())))
        }
    }
}

fn check_writable(path: &Path) -> Result<(), Failure> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let probe = tempfile::tempfile_in(folder).map(drop);
    probe.map_err(|error| Failure::new(format!("cannot write {}: {}", path.display(), error.kind())))
}

fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut bytes = Vec::new();
    let saved = write(&mut bytes).and_then(|()| crate::os::file::replace(path, &bytes));
    saved.map_err(|error| Failure::new(format!("cannot write {}: {error}", path.display())))
}
