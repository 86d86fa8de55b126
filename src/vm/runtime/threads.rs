//! Java threads: their start, their state, their sleep and their end.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering, fence};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::scheduler::Seat;
use super::{Abrupt, Env, FieldKey, Obj, Result, Stacks, ThreadFrames, Vm, field, method, raise};
use crate::areas::{NativeStack, TlabId};
use crate::memory::Ref;
use crate::vm::interpreter::{LockStack, RawFrames, TypedFrames};
use crate::vm::{MAX_STACK, MIN_STACK};

const THREAD: &str = "java/lang/Thread";
const HOLDER: &str = "java/lang/Thread$FieldHolder";

/// A thread that has started and not ended.
pub struct Thread {
    /// In the order of starting, from 1. `Thread.eetop` holds it.
    pub id: u32,
    /// Its name when it started.
    pub name: String,
    pub daemon: bool,
    pub stacks: Arc<Mutex<Stacks>>,
    /// In the model, the id by which the heap knows it.
    pub tlab: OnceLock<TlabId>,
    pub(super) seat: Arc<Seat>,
    /// The permit of `LockSupport`.
    permit: AtomicBool,
}

/// The values of `Thread.threadStatus`.
#[derive(Clone, Copy, Debug)]
pub enum Status {
    Terminated = 2,
    Runnable = 5,
    Sleeping = 0xE1,
    Waiting = 0x191,
    TimedWaiting = 0x1A1,
    Parked = 0x291,
    TimedParked = 0x2A1,
    Blocked = 0x401,
}

#[derive(Default)]
pub struct Registry {
    threads: BTreeMap<u32, Arc<Thread>>,
    pub started: u32,
    /// The most that there have been at once.
    pub peak: usize,
    /// The main thread, once it only waits for the others.
    last: Option<Arc<Thread>>,
}

impl Registry {
    pub fn all(&self) -> Vec<Arc<Thread>> {
        self.threads.values().cloned().collect()
    }
}

/// What a thread starts with.
pub struct Start {
    pub name: String,
    pub object: Ref,
    pub daemon: bool,
    pub housekeeping: bool,
    pub stack: usize,
}

impl Vm {
    /// Adds a thread, which does not run until it is spawned.
    pub fn admit(&self, start: Start) -> std::io::Result<Arc<Thread>> {
        let (options, Start { name, object, daemon, housekeeping, stack }) = (&self.options, start);
        let frames = match options.checked {
            true => ThreadFrames::Model(TypedFrames::new(stack)),
            false => ThreadFrames::Fast(RawFrames::new(stack, self.engine)?),
        };
        let native = if options.separate_native_stack { NativeStack::separate(stack) } else { NativeStack::merged() };
        let (locks, exception, scoped_values) = (LockStack::default(), Ref::NULL, Ref::NULL);
        let stacks = Arc::new(Mutex::new(Stacks { frames, native, locks, object, exception, scoped_values }));
        let (seat, permit, mut registry) =
            (self.scheduler.admit(housekeeping), AtomicBool::new(false), self.threads.lock());
        registry.started += 1;
        let thread =
            Arc::new(Thread { id: registry.started, name, daemon, stacks, tlab: OnceLock::new(), seat, permit });
        registry.threads.insert(thread.id, thread.clone());
        registry.peak = registry.peak.max(registry.threads.len());
        Ok(thread)
    }

    /// Runs `body` as a thread, on a new thread of the host.
    pub fn spawn(
        self: &Arc<Vm>,
        thread: &Arc<Thread>,
        body: impl FnOnce(&mut Env) -> Result<()> + Send + 'static,
    ) -> std::io::Result<()> {
        // A call through a native takes far more of the host's stack than of ours. Pages are mapped as they are used.
        let host_stack = (2 << 20) + 24 * thread.stacks.lock().frames().usage().1.min(32 << 20);
        let (vm, own) = (self.clone(), thread.clone());
        let spawned = std::thread::Builder::new().stack_size(host_stack).spawn(move || {
            let _panic = super::halt::PanicGuard(vm.clone());
            let mut env = Env::attach(vm, own, host_stack);
            if let Err(Abrupt::Violation(violation)) = body(&mut env).map_err(|abrupt| env.make_pending(abrupt)) {
                env.halt(Err(violation.into()));
            }
            env.retire();
        });
        spawned.map(drop).inspect_err(|_| _ = self.remove(thread))
    }

    /// Says whether the threads that are left can go on.
    fn remove(&self, thread: &Thread) -> bool {
        let mut registry = self.threads.lock();
        registry.threads.remove(&thread.id);
        registry.last.iter().filter(|_| !thread.daemon).for_each(|last| self.scheduler.unpark(&last.seat));
        drop(registry);
        self.scheduler.retire(&thread.seat).is_ok()
    }

    /// Notes that a thread polls the host, which can end what would otherwise be a deadlock.
    pub fn expect_input(&self, thread: &Thread) {
        self.scheduler.end_housekeeping(&thread.seat);
    }

    pub fn wake(&self, thread: &Thread) {
        self.scheduler.unpark(&thread.seat);
    }

    /// `LockSupport.unpark`.
    pub fn give_permit(&self, thread: &Thread) {
        thread.permit.store(true, Ordering::SeqCst);
        self.wake(thread);
    }
}

fn no_more_threads() -> Abrupt {
    raise(
        "OutOfMemoryError",
        "unable to create native thread: possibly out of memory or process/resource limits reached",
    )
}

/// A field of `Thread` that moved to its holder in JDK 21.
macro_rules! held {
    ($name:literal) => {
        [field!(THREAD, $name), field!(HOLDER, $name)]
    };
}

impl Env {
    pub fn current_thread(&mut self) -> Option<Obj> {
        self.handle(self.stacks.object)
    }

    /// The running thread of a `Thread` object.
    pub fn thread_of(&mut self, object: Obj) -> Result<Option<Arc<Thread>>> {
        let id: i64 = self.get(object, field!(THREAD, "eetop"))?;
        Ok(self.vm.threads.lock().threads.get(&(id as u32)).cloned())
    }

    fn holder<'k>(&mut self, thread: Obj, [own, held]: [&'k FieldKey; 2]) -> Result<(Obj, &'k FieldKey)> {
        if self.vm.release() < 21 { Ok((thread, own)) } else { Ok((self.get(thread, field!(THREAD, "holder"))?, held)) }
    }

    pub fn set_status(&mut self, status: Status) -> Result<()> {
        self.scope(|env| env.current_thread().map_or(Ok(()), |thread| env.set_status_of(thread, status)))
    }

    pub fn status_of(&mut self, thread: Obj) -> Result<i32> {
        let (holder, key) = self.holder(thread, held!("threadStatus"))?;
        self.get(holder, key)
    }

    pub(super) fn set_status_of(&mut self, thread: Obj, status: Status) -> Result<()> {
        let (holder, key) = self.holder(thread, held!("threadStatus"))?;
        self.set(holder, key, status as i32)
    }

    /// Makes a new `Thread` object stand for this thread, before its constructor runs.
    pub fn adopt(&mut self, thread: Obj) -> Result<()> {
        self.stacks.object = self.raw(thread)?;
        self.set(thread, field!(THREAD, "eetop"), i64::from(self.thread.id))?;
        if self.vm.release() < 21 { self.set(thread, field!(THREAD, "priority"), 5) } else { Ok(()) }
    }

    /// `Thread.start0`.
    pub fn start_thread(&mut self, object: Obj) -> Result<()> {
        let (holder, daemon) = self.holder(object, held!("daemon"))?;
        let (_, stack_size) = self.holder(object, held!("stackSize"))?;
        let (daemon, name) = (self.get(holder, daemon)?, self.get(object, field!(THREAD, "name"))?);
        let stack = match self.get::<i64>(holder, stack_size)? {
            ..=0 => self.vm.options.stack,
            asked => (asked as usize).clamp(MIN_STACK, MAX_STACK),
        };
        let housekeeping = self.class_of(object)?.is("jdk/internal/misc/InnocuousThread");
        let start = Start { name, object: self.raw(object)?, daemon, housekeeping, stack };
        let thread = self.vm.admit(start).map_err(|_| no_more_threads())?;
        self.set_status_of(object, Status::Runnable)?;
        self.set(object, field!(THREAD, "eetop"), i64::from(thread.id))?;
        let run = |env: &mut Env| {
            let this = env.current_thread();
            let outcome = env.scope(|env| env.call(method!(THREAD, "run", "()V"), &[this.into()]));
            env.end_thread(outcome)
        };
        if self.vm.spawn(&thread, run).is_err() {
            self.set(object, field!(THREAD, "eetop"), 0i64)?;
            return Err(no_more_threads());
        }
        Ok(())
    }

    /// Reports an uncaught exception, and tells those who wait in `join`.
    pub fn end_thread(&mut self, outcome: Result<()>) -> Result<()> {
        let this: Obj = self.current_thread().ok_or(Abrupt::Halt)?;
        if let Err(abrupt) = outcome {
            let exception = self.catch(abrupt)?;
            self.vm.observer.clone().map_or(Ok(()), |observer| observer.uncaught(self, exception))?;
            let handled =
                self.call::<()>(method!(THREAD, "dispatchUncaughtException"), &[this.into(), exception.into()]);
            if let Err(abrupt) = handled {
                let second = self.catch(abrupt)?;
                let (class, name) = (self.class_of(second)?, &self.thread.name);
                let line =
                    format!("\nException: {class} thrown from the UncaughtExceptionHandler in thread \"{name}\"\n");
                _ = self.vm.options.console.write(2, line.as_bytes());
            }
        }
        if let Err(abrupt) = self.call::<()>(method!(THREAD, "exit"), &[this.into()]) {
            self.catch(abrupt)?;
        }
        self.synchronized(this, |env| {
            env.set_status(Status::Terminated)?;
            env.set(this, field!(THREAD, "eetop"), 0i64)?;
            env.notify(this, true)
        })
    }

    /// Waits until this is the only thread that is no daemon.
    pub fn await_other_threads(&mut self) -> Result<()> {
        self.vm.threads.lock().last = Some(self.thread.clone());
        while self.vm.threads.lock().threads.values().any(|other| !other.daemon && other.id != self.thread.id) {
            self.park(None)?;
        }
        Ok(())
    }

    /// Waits until a collection has found references for the library to enqueue.
    pub fn await_pending_references(&mut self) -> Result<()> {
        loop {
            let mut pending = self.vm.pending.lock();
            if !pending.references.is_empty() {
                return Ok(());
            }
            pending.handler = Some(self.thread.clone());
            drop(pending);
            self.park(None)?;
        }
    }

    fn retire(self) {
        let (vm, thread) = (self.vm.clone(), self.thread.clone());
        // The next thread of the model must find these stacks unlocked, and the TLAB given back.
        drop(self);
        if !vm.remove(&thread) {
            vm.end_in_deadlock();
        }
    }

    pub fn is_interrupted(&mut self) -> Result<bool> {
        fence(Ordering::SeqCst);
        self.scope(|env| env.current_thread().map_or(Ok(false), |this| env.get(this, field!(THREAD, "interrupted"))))
    }

    /// Clears the interrupt status, and says whether it was set.
    pub fn take_interrupt(&mut self) -> Result<bool> {
        let interrupted = self.is_interrupted()?;
        if let Some(this) = self.current_thread().filter(|_| interrupted) {
            self.set(this, field!(THREAD, "interrupted"), false)?;
        }
        Ok(interrupted)
    }

    /// `Thread.sleep`.
    pub fn sleep(&mut self, nanos: u64) -> Result<()> {
        let deadline = self.vm.scheduler.after(nanos);
        self.set_status(Status::Sleeping)?;
        if nanos == 0 {
            self.yield_now()?;
        }
        while !self.is_interrupted()? && !self.vm.scheduler.has_passed(deadline) {
            self.park(deadline)?;
        }
        self.set_status(Status::Runnable)?;
        if self.take_interrupt()? { Err(raise("InterruptedException", "sleep interrupted")) } else { Ok(()) }
    }

    /// `LockSupport.park`.
    pub fn await_permit(&mut self, timeout: Option<u64>) -> Result<()> {
        let deadline = timeout.and_then(|nanos| self.vm.scheduler.after(nanos));
        self.set_status(if timeout.is_some() { Status::TimedParked } else { Status::Parked })?;
        while !(self.thread.permit.swap(false, Ordering::SeqCst)
            || self.is_interrupted()?
            || self.vm.scheduler.has_passed(deadline))
        {
            self.park(deadline)?;
        }
        self.set_status(Status::Runnable)
    }
}
