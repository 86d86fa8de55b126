//! Threads, rounds and timing.

use std::fmt::Display;
use std::sync::{Arc, Barrier, Mutex};
use std::time::{Duration, Instant};

use jvmem::gc::managed::{Managed, Thread};
use jvmem::gc::{Config, Error};
use jvmem::memory::{AllocationError, Collection, Scope};

pub type Result<T, E = AllocationError> = std::result::Result<T, E>;

const TIMED_ROUNDS: usize = 3;

pub trait Workload: Sync {
    /// What a thread keeps between rounds.
    type State<'t>;

    fn start<'t>(&self, thread: &mut Thread<'t>, number: usize) -> Result<Self::State<'t>>;

    fn round(&self, thread: &mut Thread<'_>, state: &mut Self::State<'_>) -> Result<i64>;
}

/// The random sequence of every workload.
pub fn next(seed: u64) -> u64 {
    seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407)
}

pub fn fail(error: &dyn Display) -> ! {
    eprintln!("{error}");
    std::process::exit(1)
}

/// The times are of the timed rounds; the checksum and the collections are of the whole run.
pub struct Report {
    pub checksum: i64,
    wall: Duration,
    cpu: Duration,
    collections: Vec<Collection>,
}

impl Report {
    pub fn print(&self) {
        println!("{}", self.checksum);
        eprintln!("steady_ms {} cpu_ms {}", self.wall.as_millis(), self.cpu.as_millis());
        let young = self.collections.iter().filter(|collection| collection.scope == Scope::Young).count();
        let pauses = self.collections.iter().map(|collection| collection.pause.as_secs_f64() * 1e3);
        let (full, total, longest) =
            (self.collections.len() - young, pauses.clone().sum::<f64>(), pauses.fold(0.0, f64::max));
        eprintln!("young {young} full {full} paused_ms {total:.1} longest_ms {longest:.2}");
    }
}

pub fn run(workload: &impl Workload, threads: usize, mib: usize) -> Result<Report, Error> {
    let log = Arc::new(Mutex::new(Vec::<Collection>::new()));
    let heap = Managed::pretouched(Config { max: mib << 20, initial: Some(mib << 20), ..Config::default() })?
        .with_observer({
            let log = Arc::clone(&log);
            move |collection| log.lock().unwrap().push(*collection)
        });
    let (barrier, start) = (Barrier::new(threads), Mutex::new((Instant::now(), Duration::ZERO)));
    let work = |thread: &mut Thread<'_>, number| {
        let (mut state, mut results) = (workload.start(thread, number)?, Vec::new());
        for round in 0..=TIMED_ROUNDS {
            if thread.blocking(|| barrier.wait()).is_leader() && round == 1 {
                *start.lock().unwrap() = (Instant::now(), cpu_time());
            }
            thread.blocking(|| barrier.wait());
            results.push(workload.round(thread, &mut state)?);
        }
        Result::<_>::Ok(results)
    };
    let results: Vec<Vec<i64>> = std::thread::scope(|scope| {
        let (heap, work) = (&heap, &work);
        let spawn = |number| scope.spawn(move || heap.run(|thread| work(thread, number)).unwrap_or_else(|e| fail(&e)));
        let workers: Vec<_> = (0..threads).map(spawn).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).collect()
    });
    let (wall, cpu) = *start.lock().unwrap();
    let (wall, cpu) = (wall.elapsed(), cpu_time() - cpu);

    let in_order = (0..=TIMED_ROUNDS).flat_map(|round| results.iter().map(move |results| results[round]));
    let checksum = in_order.fold(0i64, |checksum, result| checksum.wrapping_mul(31).wrapping_add(result));
    Ok(Report { checksum, wall, cpu, collections: log.lock().unwrap().clone() })
}

/// Of the whole process, collector threads included.
#[cfg(unix)]
#[allow(unsafe_code)]
fn cpu_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes one `timespec`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// As in the Java harness, 0 where the system does not tell.
#[cfg(not(unix))]
fn cpu_time() -> Duration {
    Duration::ZERO
}
