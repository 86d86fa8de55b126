//! Stopping the world.
//!
//! The protocol counts threads and keeps no list of them. It is fair: requests are served in order, and a thread
//! that stood still for one request runs to its next poll before the next is served.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::sync::{AtomicUsize, Condvar, Mutex, MutexGuard, spin_until, unpoisoned};

/// With more threads than this at a stop, spinning only takes cores from those that have yet to reach a poll.
const CROWD: usize = 8;

/// The meeting point of a heap's threads. The atomics change only under the lock; waiters spin on them without it.
#[derive(Default)]
pub struct Safepoint {
    queue: Mutex<Queue>,
    /// Threads that may touch the heap.
    running: AtomicUsize,
    /// Stops that have ended, which is also the ticket whose turn it is.
    served: AtomicUsize,
    all_still: Condvar,
    resumed: Condvar,
}

#[derive(Default)]
struct Queue {
    /// Stops that have been asked for.
    tickets: usize,
    /// Threads that run again when the current stop ends.
    standing: usize,
}

impl Safepoint {
    /// Starts running, after the current stop if there is one.
    pub fn enter(&self) {
        let queue = unpoisoned(self.queue.lock());
        if self.requests(&queue) == 0 {
            self.running.fetch_add(1, Relaxed);
        } else {
            self.stand(queue);
        }
    }

    /// Stops running.
    pub fn leave(&self) {
        let queue = unpoisoned(self.queue.lock());
        self.step_out(&queue);
    }

    /// Stands still for one stop, if any has been asked for.
    pub fn poll(&self) {
        let queue = unpoisoned(self.queue.lock());
        if self.requests(&queue) > 0 {
            self.step_out(&queue);
            self.stand(queue);
        }
    }

    /// Returns when no other thread runs. `signal` sets the flag that tells threads to poll.
    pub fn stop(&self, signal: impl FnOnce(bool)) {
        let mut queue = unpoisoned(self.queue.lock());
        self.step_out(&queue);
        let ticket = queue.tickets;
        queue.tickets += 1;
        signal(true);
        self.wait(queue, &self.all_still, || self.served.load(Acquire) == ticket && self.running.load(Acquire) == 0);
    }

    /// Ends this thread's stop.
    pub fn resume(&self, signal: impl FnOnce(bool)) {
        let mut queue = unpoisoned(self.queue.lock());
        let standing = std::mem::take(&mut queue.standing);
        signal(self.requests(&queue) > 1);
        // They count as running before they wake, so that the next stop cannot overtake them.
        self.running.store(standing + 1, Release);
        self.served.fetch_add(1, Release);
        drop(queue);
        if standing > 0 {
            self.resumed.notify_all();
        }
    }

    fn requests(&self, queue: &Queue) -> usize {
        queue.tickets - self.served.load(Relaxed)
    }

    fn step_out(&self, queue: &Queue) {
        if self.running.fetch_sub(1, AcqRel) == 1 && self.requests(queue) > 0 {
            self.all_still.notify_all();
        }
    }

    fn stand(&self, mut queue: MutexGuard<'_, Queue>) {
        queue.standing += 1;
        let served = self.served.load(Relaxed);
        self.wait(queue, &self.resumed, || self.served.load(Acquire) != served);
    }

    fn wait<'a>(&'a self, mut queue: MutexGuard<'a, Queue>, change: &Condvar, done: impl Fn() -> bool) {
        if self.running.load(Relaxed) + queue.standing + self.requests(&queue) <= CROWD {
            drop(queue);
            if spin_until(&done) {
                return;
            }
            queue = unpoisoned(self.queue.lock());
        }
        while !done() {
            queue = unpoisoned(change.wait(queue));
        }
    }
}
