//! Waiting for a file to be ready, while other threads run.
//!
//! A pipe with both ends in the VM changes only when the program uses it, so its waiters park until then. That keeps
//! the model's runs repeatable, and lets it see a deadlock. Anything else is polled.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use foldhash::HashSet;
use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;

use super::descriptors::{Open, Source};
use super::errors::Host;
use crate::vm::runtime::{Env, Result, Thread, Vm};

/// How long a thread polls before it looks for another reason to stop.
const SLICE: Duration = Duration::from_millis(10);
/// How long the whole model waits for input before time passes, so that piped input does not change its schedule.
const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Default)]
struct Waiters {
    parked: Mutex<Vec<Arc<Thread>>>,
    /// The threads whose wait is to end with `EINTR`, by id.
    interrupted: Mutex<HashSet<u32>>,
}

/// Makes the waiting threads look again.
pub fn announce(vm: &Vm) {
    vm.state::<Waiters>().parked.lock().iter().for_each(|thread| vm.wake(thread));
}

/// Ends a thread's current or next interruptible wait, as a signal ends a system call.
pub fn interrupt(vm: &Vm, thread: u32) {
    vm.state::<Waiters>().interrupted.lock().insert(thread);
    announce(vm);
}

/// Waits until one of the files is ready, and gives the events of each. After `timeout` nanoseconds it is `EAGAIN`.
pub fn await_ready(
    env: &mut Env,
    files: &[(&Open, PollFlags)],
    timeout: Option<u64>,
    interruptible: bool,
) -> Result<Host<Vec<PollFlags>>> {
    let (waiters, thread) = (env.vm.state::<Waiters>(), env.thread.clone());
    waiters.parked.lock().push(thread.clone());
    let result = wait(env, files, timeout, || interruptible && waiters.interrupted.lock().remove(&thread.id));
    waiters.parked.lock().retain(|other| other.id != thread.id);
    result
}

fn wait(
    env: &mut Env,
    files: &[(&Open, PollFlags)],
    timeout: Option<u64>,
    is_interrupted: impl Fn() -> bool,
) -> Result<Host<Vec<PollFlags>>> {
    let deadline = timeout.and_then(|nanos| env.vm.scheduler.after(nanos));
    let inside = files.iter().all(|(file, _)| file.source == Source::Inside);
    let most = if inside { Duration::ZERO } else { timeout.map_or(Duration::MAX, Duration::from_nanos) };
    let mut slice = if env.vm.options.checked { PATIENCE } else { SLICE };
    loop {
        if files.iter().any(|(file, _)| file.closing.load(Ordering::SeqCst)) {
            return Ok(Err(Errno::PIPE));
        }
        match env.blocking(|_| poll(files, slice.min(most)))? {
            Ok(events) if events.iter().all(PollFlags::is_empty) => {}
            Err(Errno::INTR) => {}
            outcome => return Ok(outcome),
        }
        if env.vm.scheduler.has_passed(deadline) {
            return Ok(Err(Errno::AGAIN));
        }
        if is_interrupted() {
            return Ok(Err(Errno::INTR));
        }
        slice = SLICE;
        if inside {
            env.park(deadline)?;
        } else if env.vm.options.checked {
            env.vm.expect_input(&env.thread);
            env.park(env.vm.scheduler.after(SLICE.as_nanos() as u64))?;
        }
    }
}

fn poll(files: &[(&Open, PollFlags)], timeout: Duration) -> Host<Vec<PollFlags>> {
    let mut polled: Vec<_> = files.iter().map(|&(file, events)| PollFd::new(file, events)).collect();
    rustix::event::poll(&mut polled, Timespec::try_from(timeout).ok().as_ref())?;
    Ok(polled.iter().map(PollFd::revents).collect())
}
