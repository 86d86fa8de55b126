//! Finishing a stack of tasks: alone while it is little, then with work stealing.
//!
//! Each worker runs from a private stack, which costs no atomics. It keeps the older half on a shelf, where idle
//! workers steal it. The work is done when no worker is active, for a worker empties its own shelf before it rests.

use std::sync::Mutex;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use super::gang::Gang;
use super::sync::{perturb, spin_until, unpoisoned};

/// The effort, in slots visited, that one thread spends before it wakes others: about the cost of waking them.
const SOLO_EFFORT: usize = 8192;
/// The effort between two looks at the shelf.
const BATCH_EFFORT: usize = 256;
/// Fewer tasks are not worth sharing: a linked list has no work for a second thread.
const SURPLUS: usize = 8;
/// The tasks that are prepared before their turn.
const LOOKAHEAD: usize = 8;

/// A piece of work: two numbers whose meaning is the worker's.
// One word, for a stack entry that is written in halves and read whole stalls the processor.
#[derive(Clone, Copy)]
pub struct Task(u64);

impl Task {
    /// `at` is below 2³².
    #[inline(always)]
    pub fn new(at: usize, part: u32) -> Task {
        Task(at as u64 | u64::from(part) << 32)
    }

    /// An object, a card or a chunk.
    #[inline(always)]
    pub fn at(self) -> usize {
        self.0 as u32 as usize
    }

    /// What to do there.
    #[inline(always)]
    pub fn part(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// One thread's part in a phase of a collection.
pub trait Worker: Send + Sized {
    /// The tasks that it has yet to do.
    fn stack(&mut self) -> &mut Vec<Task>;

    /// Starts loading what a task will need.
    fn prepare(&self, _task: Task) {}

    /// Does a task, perhaps adding more, and returns the effort. `SHARED` says whether other workers run too.
    fn perform<const SHARED: bool>(&mut self, task: Task) -> usize;

    /// A worker for another thread, with no tasks.
    fn fork(&self) -> Self;

    /// Takes over what a forked worker found.
    fn join(&mut self, other: Self);
}

/// Does all of a worker's tasks, and all that they lead to.
pub fn drain<W: Worker>(worker: &mut W, gang: &mut Gang) {
    while work::<W, false>(worker, SOLO_EFFORT) {
        if worker.stack().len() >= SURPLUS && gang.workers() > 1 {
            return drain_together(worker, gang);
        }
    }
}

/// Spends about `effort`, and says whether there may be more to do.
#[inline(never)]
fn work<W: Worker, const SHARED: bool>(worker: &mut W, effort: usize) -> bool {
    // Tasks wait in a short queue after `prepare`, so that their cache misses overlap.
    let (mut queue, mut taken, mut added, mut spent) = ([Task::new(0, 0); LOOKAHEAD], 0, 0, 0);
    while spent < effort {
        while added - taken < LOOKAHEAD
            && let Some(task) = worker.stack().pop()
        {
            worker.prepare(task);
            queue[added % LOOKAHEAD] = task;
            added += 1;
        }
        if taken == added {
            return false;
        }
        spent += worker.perform::<SHARED>(queue[taken % LOOKAHEAD]);
        taken += 1;
    }
    worker.stack().extend((taken..added).rev().map(|index| queue[index % LOOKAHEAD]));
    true
}

fn drain_together<W: Worker>(leader: &mut W, gang: &mut Gang) {
    let shelves = (0..gang.workers()).map(|_| Shelf::default()).collect();
    let team = Team { shelves, active: AtomicUsize::new(0) };
    let helpers: Vec<_> = (1..gang.workers()).map(|_| Mutex::new(Some(leader.fork()))).collect();
    let shift = team.clock_in();
    gang.run(|| team.take_part(leader, 0, shift), &|number| {
        // On this thread's stack it shares no cache line with another worker.
        let mut seat = unpoisoned(helpers[number - 1].lock());
        let mut helper = seat.take().expect("a helper comes once");
        team.take_part(&mut helper, number, team.clock_in());
        *seat = Some(helper);
    });
    helpers.into_iter().filter_map(|seat| unpoisoned(seat.into_inner())).for_each(|helper| leader.join(helper));
}

#[derive(Default)]
#[repr(align(128))]
struct Shelf {
    stocked: AtomicBool,
    tasks: Mutex<Vec<Task>>,
}

struct Team {
    shelves: Vec<Shelf>,
    /// Workers that have tasks or are stealing some.
    active: AtomicUsize,
}

/// A worker's time as an active one. It also ends in a panic, so that the others do not wait forever.
struct Shift<'a>(&'a AtomicUsize);

impl Drop for Shift<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

impl Team {
    fn clock_in(&self) -> Shift<'_> {
        self.active.fetch_add(1, SeqCst);
        Shift(&self.active)
    }

    fn take_part<'a, W: Worker>(&'a self, worker: &mut W, number: usize, mut shift: Shift<'a>) {
        let (before, from_own) = self.shelves.split_at(number);
        loop {
            while work::<W, true>(worker, BATCH_EFFORT) {
                from_own[0].stock(worker.stack());
                perturb(16);
            }
            if !from_own.iter().chain(before).any(|shelf| shelf.take(worker.stack())) {
                drop(shift);
                if !self.wait_for_tasks() {
                    return;
                }
                shift = self.clock_in();
            }
        }
    }

    fn wait_for_tasks(&self) -> bool {
        let done = || self.active.load(SeqCst) == 0;
        while !spin_until(|| done() || self.shelves.iter().any(|shelf| shelf.stocked.load(Relaxed))) {
            std::thread::sleep(Duration::from_micros(50));
        }
        !done()
    }
}

impl Shelf {
    fn stock(&self, stack: &mut Vec<Task>) {
        if stack.len() >= SURPLUS && !self.stocked.load(Relaxed) {
            let mut tasks = unpoisoned(self.tasks.lock());
            tasks.extend(stack.drain(..stack.len() / 2));
            self.stocked.store(true, Relaxed);
        }
    }

    fn take(&self, stack: &mut Vec<Task>) -> bool {
        if self.stocked.load(Relaxed) {
            let mut tasks = unpoisoned(self.tasks.lock());
            stack.append(&mut tasks);
            self.stocked.store(false, Relaxed);
        }
        !stack.is_empty()
    }
}
