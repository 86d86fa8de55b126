//! How a run ends, and how all its threads come to know.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Abrupt, Env, Result, Vm};
use crate::vm::{Ending, RunError};

impl Vm {
    /// Ends the run, unless it has ended. Threads that wait wake up to unwind.
    pub(super) fn end(&self, ending: Ending) {
        self.halted.store(true, Ordering::Release);
        _ = self.ending.set(ending);
        self.scheduler.release_all();
        let threads = self.threads.lock().all();
        threads.iter().for_each(|thread| self.wake(thread));
    }

    /// Where the run's ending will be. It outlives the VM, whose last thread frees it.
    pub fn ending(&self) -> Arc<std::sync::OnceLock<Ending>> {
        self.ending.clone()
    }

    /// Ends a run of the model in which no thread can go on. All stacks must be unlocked.
    pub(super) fn end_in_deadlock(&self) {
        let (threads, mut report) = (self.threads.lock().all(), String::new());
        for thread in threads.iter().filter(|thread| !thread.daemon || self.monitors.lock().wanted_by(thread).is_some())
        {
            let wanted = self.monitors.lock().wanted_by(thread);
            let owner = wanted.and_then(|object| {
                threads.iter().find(|other| other.id != thread.id && other.stacks.lock().locks.owns(object))
            });
            let stacks = thread.stacks.lock();
            if stacks.activations().next().is_some() {
                let why =
                    owner.map_or("waits".into(), |owner| format!("waits for a monitor that {:?} owns", owner.name));
                _ = write!(report, "\n{:?} {why}", thread.name);
                stacks.activations().take(12).for_each(|activation| _ = write!(report, "\n\tat {activation}"));
            }
        }
        self.end(Err(RunError::Deadlock(report)));
    }
}

impl Env {
    /// Ends the run. Every other thread stops at its next safepoint, and runs no more Java code.
    pub fn halt(&mut self, ending: Ending) -> Abrupt {
        _ = self.stop_world(|_, vm| vm.end(ending));
        Abrupt::Halt
    }

    /// Ends the run as the program asks.
    pub fn exit(&mut self, status: i32) -> Result<()> {
        if let Some(observer) = self.vm.observer.clone() {
            observer.exiting(self)?;
        }
        Err(self.halt(Ok(status)))
    }

    pub(super) fn deadlocked(&mut self) -> Abrupt {
        _ = self.parked(|_, vm| vm.end_in_deadlock());
        Abrupt::Halt
    }

    /// Counts instructions of the model against the run's fuel.
    pub(super) fn spend(&mut self, steps: u32) -> Result<()> {
        let spent = self.vm.steps.fetch_add(steps.into(), Ordering::Relaxed);
        match self.vm.options.fuel {
            Some(fuel) if spent > fuel => Err(self.halt(Err(RunError::OutOfFuel(fuel)))),
            _ => Ok(()),
        }
    }
}

/// Ends the run if its thread panics, so that a bug of ours is not also a hang.
pub(super) struct PanicGuard(pub Arc<Vm>);

impl Drop for PanicGuard {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.end(Err(RunError::Panic));
        }
    }
}
