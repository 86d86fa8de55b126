//! The primitives of the protocols that loom checks, so that it can swap them.

#[cfg(all(test, loom))]
pub use loom::sync::{Condvar, Mutex, MutexGuard, atomic::AtomicUsize};
#[cfg(not(all(test, loom)))]
pub use std::sync::{Condvar, Mutex, MutexGuard, atomic::AtomicUsize};
use std::sync::{LockResult, PoisonError};
use std::time::{Duration, Instant};

/// Ignores poisoning: a thread that panics must still detach, or the others would wait for it forever.
pub fn unpoisoned<T>(result: LockResult<T>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}

/// In tests, naps once in `period` calls, so that workers steal and race however busy the machine is.
#[inline(always)]
pub fn perturb(_period: u32) {
    #[cfg(test)]
    {
        thread_local!(static CALLS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
        if CALLS.replace(CALLS.get().wrapping_add(1)).is_multiple_of(_period) {
            std::thread::sleep(Duration::from_micros(20));
        }
    }
}

/// Waits for `done` about as long as falling asleep and waking would take. Says whether it came true.
pub fn spin_until(done: impl Fn() -> bool) -> bool {
    const PATIENCE: Duration = Duration::from_micros(100);
    if done() {
        return true;
    }
    #[cfg(all(test, loom))]
    loom::thread::yield_now();
    if cfg!(all(test, loom)) {
        return done();
    }
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        for _ in 0..32 {
            if done() {
                return true;
            }
            std::hint::spin_loop();
        }
        // The thread that we wait for may need this core.
        std::thread::yield_now();
    }
    false
}
