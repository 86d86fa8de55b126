//! The threads that help with a large collection. They start when first needed and end with the heap.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::OnceCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, JoinHandle};

use super::sync::{spin_until, unpoisoned};

/// The most workers that a heap takes without being told to.
pub const DEFAULT_LIMIT: usize = 16;

type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// Helper threads, numbered from 1.
pub struct Gang {
    workers: OnceCell<usize>,
    board: Arc<Board>,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Default)]
struct Board {
    state: Mutex<State>,
    posted: Condvar,
    finished: Condvar,
}

#[derive(Default)]
struct State {
    job: Option<Job<'static>>,
    /// Jobs posted so far, so that a helper takes each once.
    round: u64,
    busy: usize,
    panic: Option<Box<dyn Any + Send>>,
    dismissed: bool,
}

impl Gang {
    /// A gang of `workers`, counting the caller; by default one a core.
    pub fn new(workers: Option<usize>) -> Gang {
        Gang { workers: workers.map_or_else(OnceCell::new, OnceCell::from), board: Arc::default(), threads: Vec::new() }
    }

    /// How many threads can work at once, counting the caller.
    pub fn workers(&self) -> usize {
        // Counting cores reads files, which would be most of the cost of a small heap.
        *self.workers.get_or_init(|| thread::available_parallelism().map_or(1, |cores| cores.get().min(DEFAULT_LIMIT)))
    }

    /// Runs `lead` here, and `help` on each helper that wakes before `lead` ends. `lead` must not count on any.
    pub fn run(&mut self, lead: impl FnOnce(), help: Job<'_>) {
        self.hire();
        let board = &*self.board;
        // SAFETY: the job is withdrawn below, and no helper is busy with it when this function returns or unwinds.
        let job = unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(help) };
        let mut state = unpoisoned(board.state.lock());
        (state.job, state.round) = (Some(job), state.round + 1);
        drop(state);
        board.posted.notify_all();

        let led = panic::catch_unwind(AssertUnwindSafe(lead));

        unpoisoned(board.state.lock()).job = None;
        spin_until(|| board.state.try_lock().is_ok_and(|state| state.busy == 0));
        let mut state = unpoisoned(board.finished.wait_while(unpoisoned(board.state.lock()), |state| state.busy > 0));
        if let Some(payload) = led.err().or(state.panic.take()) {
            drop(state);
            panic::resume_unwind(payload);
        }
    }

    fn hire(&mut self) {
        for number in self.threads.len() + 1..self.workers() {
            let board = Arc::clone(&self.board);
            // If the system has no thread to give, the collection is only slower.
            let Ok(thread) = thread::Builder::new().name(format!("gc-{number}")).spawn(move || board.serve(number))
            else {
                return;
            };
            self.threads.push(thread);
        }
    }
}

impl Board {
    fn serve(&self, number: usize) {
        let mut state = unpoisoned(self.state.lock());
        let mut round = 0;
        while !state.dismissed {
            let Some(job) = state.job.filter(|_| state.round != round) else {
                state = unpoisoned(self.posted.wait(state));
                continue;
            };
            round = state.round;
            state.busy += 1;
            drop(state);
            let result = panic::catch_unwind(AssertUnwindSafe(|| job(number)));
            state = unpoisoned(self.state.lock());
            state.busy -= 1;
            state.panic = state.panic.take().or(result.err());
            self.finished.notify_one();
        }
    }
}

impl Drop for Gang {
    fn drop(&mut self) {
        if !self.threads.is_empty() {
            unpoisoned(self.board.state.lock()).dismissed = true;
            self.board.posted.notify_all();
            self.threads.drain(..).for_each(|thread| drop(thread.join()));
        }
    }
}
