//! Checks many seeds on all cores, and shrinks and saves what differs.

use std::io;
use std::num::NonZero;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Agreement, Case, Java, Recipe, Summary, Verdict, Worker};
use crate::check::generate::from_seed;

/// How many differences are shrunk and saved. Later ones most likely have the same cause.
pub const SAVED: u64 = 3;
/// For one case, which takes milliseconds.
const TIMEOUT: Duration = Duration::from_secs(10);
/// For one start of another JVM.
const JAVA_TIMEOUT: Duration = Duration::from_secs(30);
/// While shrinking: for one case, and for all.
const SHRINKING: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(40));
/// How many programs share one start of another JVM.
const BATCH: usize = 250;

/// What to check, and how.
#[derive(Clone, Debug)]
pub struct Campaign {
    /// The `jvmem` executable, in whose processes the machines run.
    pub jvmem: PathBuf,
    /// Each stands for one case.
    pub seeds: Range<u64>,
    /// `(i, n)` takes every nth seed, from the ith on, counting from 0.
    pub shard: (u64, NonZero<u64>),
    /// After this long, no more cases are started.
    pub time: Option<Duration>,
    /// How many cases run at once.
    pub jobs: NonZero<usize>,
    /// Another JVM that must print the same.
    pub java: Option<Java>,
    /// A difference is saved in a folder of this, named for its seed.
    pub output: PathBuf,
}

/// A difference that was shrunk and saved.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The seed of the case that it came from.
    pub seed: u64,
    /// What differs in the saved case.
    pub difference: String,
    /// The numbers of instructions before and after shrinking.
    pub sizes: [usize; 2],
    /// Where it is saved.
    pub folder: PathBuf,
}

struct Progress<'a> {
    summary: Mutex<Summary>,
    next: AtomicU64,
    is_stopped: AtomicBool,
    started: Instant,
    report: &'a (dyn Fn(&Summary, Option<&Finding>) + Sync),
}

impl Campaign {
    /// Runs it, and calls `report` after each case and each finding. An error says that cases could not be tried.
    pub fn run(&self, report: impl Fn(&Summary, Option<&Finding>) + Sync) -> io::Result<Summary> {
        let (summary, next, is_stopped) = Default::default();
        let progress = Progress { summary, next, is_stopped, started: Instant::now(), report: &report };
        let job = || self.job(&progress).inspect_err(|_| progress.is_stopped.store(true, Relaxed));
        std::thread::scope(|threads| {
            let jobs: Vec<_> = (0..self.jobs.get()).map(|_| threads.spawn(job)).collect();
            jobs.into_iter().try_for_each(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        Ok(progress.summary.into_inner())
    }

    /// Checks one case as a campaign does.
    pub fn replay(&self, case: &Case) -> io::Result<Verdict> {
        check(&mut Worker::new(&self.jvmem), self.java.as_ref(), case, TIMEOUT)
    }

    fn next_seed(&self, progress: &Progress<'_>) -> Option<u64> {
        let is_over =
            progress.is_stopped.load(Relaxed) || self.time.is_some_and(|time| progress.started.elapsed() >= time);
        let offset = progress.next.fetch_add(1, Relaxed).checked_mul(self.shard.1.get())?.checked_add(self.shard.0)?;
        self.seeds.start.checked_add(offset).filter(|seed| self.seeds.contains(seed) && !is_over)
    }

    fn job(&self, progress: &Progress<'_>) -> io::Result<()> {
        let mut worker = Worker::new(&self.jvmem);
        let pass = |agreement: &Agreement| {
            let mut summary = progress.summary.lock();
            summary.add(agreement);
            (progress.report)(&summary, None);
        };
        let mut seeds = std::iter::from_fn(|| self.next_seed(progress)).peekable();
        while seeds.peek().is_some() {
            let mut agreed = Vec::new();
            for seed in seeds.by_ref().take(BATCH) {
                let case = from_seed::<Recipe>(seed).case();
                match worker.check(&case, TIMEOUT)? {
                    Ok(agreement) if self.java.is_some() => agreed.push((seed, case.program, agreement)),
                    Ok(agreement) => pass(&agreement),
                    Err(difference) => self.fail(progress, (&mut worker, None), seed, difference)?,
                }
            }
            let Some(java) = self.java.as_ref().filter(|_| !agreed.is_empty()) else { continue };
            let programs: Vec<_> = agreed.iter().map(|(_, program, agreement)| (program, &*agreement.output)).collect();
            for (difference, (seed, _, agreement)) in java.check_all(&programs, JAVA_TIMEOUT)?.into_iter().zip(&agreed)
            {
                match difference {
                    None => pass(agreement),
                    Some(difference) => self.fail(progress, (&mut worker, Some(java)), *seed, difference)?,
                }
            }
        }
        Ok(())
    }

    fn fail(
        &self,
        progress: &Progress<'_>,
        (worker, java): (&mut Worker<'_>, Option<&Java>),
        seed: u64,
        mut difference: String,
    ) -> io::Result<()> {
        let mut summary = progress.summary.lock();
        summary.failed += 1;
        (progress.report)(&summary, None);
        if summary.failed > SAVED {
            return Ok(());
        }
        drop(summary);
        let (Recipe { plan, mut settings }, started) = (from_seed(seed), Instant::now());
        let before = plan.program().size();
        // With a collection at every allocation, a fault needs no code that only makes garbage.
        let mut stressed = Case { program: plan.program(), settings: settings.clone() };
        stressed.settings.fast.push("--gc-stress=1".into());
        if let Err(found) = worker.check(&stressed, SHRINKING.0)? {
            (settings, difference) = (stressed.settings, found);
        }
        let plan = plan.shrink(|plan| {
            let case =
                (started.elapsed() < SHRINKING.1).then(|| Case { program: plan.program(), settings: settings.clone() });
            let found = case.and_then(|case| check(worker, java, &case, SHRINKING.0).ok()?.err());
            found.map(|found| difference = found).is_some()
        });
        let (case, folder) = (Case { program: plan.program(), settings }, self.output.join(seed.to_string()));
        case.save(&folder, &difference)?;
        let finding = Finding { seed, difference, sizes: [before, case.program.size()], folder };
        (progress.report)(&progress.summary.lock(), Some(&finding));
        Ok(())
    }
}

fn check(worker: &mut Worker<'_>, java: Option<&Java>, case: &Case, timeout: Duration) -> io::Result<Verdict> {
    Ok(match (worker.check(case, timeout)?, java) {
        (Ok(agreement), Some(java)) => {
            java.check(&case.program, &agreement.output, JAVA_TIMEOUT)?.map_or(Ok(agreement), Err)
        }
        (verdict, _) => verdict,
    })
}
