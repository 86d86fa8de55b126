//! `jvmem crosscheck`.

use std::io::Write;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::common::{Failure, Outcome};
use crate::check::crosscheck::{self, Campaign, Case, Finding, Java, SAVED, Summary};

const EXAMPLES: &str = "\
Examples:
  jvmem crosscheck --seed 1 --count 10000
  jvmem crosscheck --time 10m --shard 2/4
  jvmem crosscheck --count 500 --java 'java -XX:+UseSerialGC'";

/// Run generated programs on both machines, and on another JVM, and compare them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Crosscheck {
    /// The seed of the first program. The others count up from it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs [default: 1000, or no limit with --time]
    #[arg(long)]
    count: Option<u64>,
    /// Start no program after this long, such as 90s, 10m or 2h
    #[arg(long, value_parser = duration)]
    time: Option<Duration>,
    /// Take only the Ith of every N seeds, with I from 1 to N
    #[arg(long, value_name = "I/N", value_parser = shard, default_value = "1/1")]
    shard: (u64, NonZero<u64>),
    /// Also run each program with this command, which takes `-cp DIR Main`
    #[arg(long, value_name = "CMD")]
    java: Option<Java>,
    /// How many programs to run at once [default: one a core]
    #[arg(short, long)]
    jobs: Option<NonZero<usize>>,
    /// A difference is saved in DIR/<seed>/
    #[arg(short, long, value_name = "DIR", default_value = "crosscheck-failures")]
    output: PathBuf,
    /// Check a saved case again
    #[arg(long, value_name = "DIR", conflicts_with_all = ["seed", "count", "time", "shard"])]
    replay: Option<PathBuf>,
    #[arg(long, hide = true)]
    worker: bool,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let unit = [("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = unit.iter().find_map(|(unit, seconds)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * seconds));
    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or("write a time such as 90s, 10m or 2h")
}

fn shard(text: &str) -> Result<(u64, NonZero<u64>), &'static str> {
    let parse = |(index, count): (&str, &str)| Some((index.parse::<u64>().ok()?.checked_sub(1)?, count.parse().ok()?));
    let is_valid = |(index, count): &(u64, NonZero<u64>)| *index < count.get();
    text.split_once('/').and_then(parse).filter(is_valid).ok_or("write I/N, with I from 1 to N")
}

impl Crosscheck {
    pub fn execute(self) -> Outcome {
        if self.worker {
            crosscheck::serve()?;
            return Ok(ExitCode::SUCCESS);
        }
        let count = self.count.or(self.time.is_none().then_some(1000));
        let end = count.map_or(Some(u64::MAX), |count| self.seed.checked_add(count));
        let campaign = Campaign {
            jvmem: std::env::current_exe()?,
            seeds: self.seed..end.ok_or_else(|| Failure::new("--seed plus --count is too large"))?,
            shard: self.shard,
            time: self.time,
            jobs: self.jobs.map_or_else(std::thread::available_parallelism, Ok)?,
            java: self.java,
            output: self.output,
        };
        let summary = match self.replay {
            None => run(&campaign, count)?,
            Some(folder) => {
                let mut summary = Summary::default();
                match campaign.replay(&Case::load(&folder)?)? {
                    Ok(agreement) => summary.add(&agreement),
                    Err(difference) => {
                        say(difference);
                        summary.failed += 1;
                    }
                }
                summary
            }
        };
        say(&summary);
        Ok(ExitCode::from(u8::from(summary.failed > 0)))
    }
}

/// Prints a line, with no control character of another JVM's. A closed pipe must not change the exit status.
fn say(text: impl ToString) {
    let text = text.to_string().replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}");
    _ = writeln!(std::io::stdout(), "{text}");
}

fn run(campaign: &Campaign, count: Option<u64>) -> Result<Summary, Failure> {
    let (index, shards) = campaign.shard;
    let (bar, template) = match count.map(|count| count.saturating_sub(index).div_ceil(shards.get())) {
        Some(total) => (ProgressBar::new(total), "{bar:30} {pos}/{len} programs, {msg} failed, {eta} left"),
        None => (ProgressBar::no_length(), "{pos} programs, {msg} failed, {elapsed}"),
    };
    let (bar, started) = (bar.with_style(ProgressStyle::with_template(template)?), Instant::now());
    let summary = campaign.run(|summary, finding| {
        bar.set_message(summary.failed.to_string());
        bar.set_position(summary.passed + summary.failed);
        finding.into_iter().for_each(|finding| bar.suspend(|| say(describe(finding, campaign))));
    });
    bar.finish_and_clear();
    let (summary, seconds) = (summary?, started.elapsed().as_secs_f64());
    if summary.failed > SAVED {
        say(format_args!("Only the first {SAVED} differences were shrunk and saved."));
    }
    let programs = summary.passed + summary.failed;
    say(format_args!("{programs} programs in {seconds:.1} s, {:.0} a second", programs as f64 / seconds));
    Ok(summary)
}

fn describe(finding: &Finding, campaign: &Campaign) -> String {
    let Finding { seed, difference, sizes: [before, after], folder } = finding;
    let quote = |word: String| shlex::try_quote(&word).map_or_else(|_| word.clone(), Into::into);
    let java = campaign.java.as_ref().map(|java| format!(" --java {}", quote(java.to_string()))).unwrap_or_default();
    format!(
        "Seed {seed}: {difference}\n  Shrunk from {before} to {after} instructions: {}\n  Replay: jvmem crosscheck --replay {}{java}\n",
        folder.join("listing.txt").display(),
        quote(folder.display().to_string()),
    )
}
