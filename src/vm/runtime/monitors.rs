//! Monitors when threads compete for them, and `wait` and `notify` (JVMS §2.11.10, JLS §17.2).
//!
//! A thread that has to wait marks the object as inflated and queues in a table beside the heap. The owner then
//! cannot release the monitor in the interpreter, and wakes the first in the queue instead. So the mark word never
//! holds a pointer, and there is nothing to deflate.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;

use super::scheduler::Time;
use super::{Abrupt, Env, Obj, Result, Status, Thread, raise};
use crate::layout::LockState;
use crate::memory::Ref;
use crate::vm::interpreter::Held;
use crate::vm::meta::MethodRef;

/// How often a thread looks at a held monitor before it sleeps. Most are held briefly.
const SPINS: u32 = 200;

#[derive(Default)]
struct Queues {
    entering: VecDeque<Arc<Thread>>,
    /// Each with its `Thread` object.
    waiting: VecDeque<(Arc<Thread>, Ref)>,
}

/// The threads that are queued for each object, which they keep alive.
#[derive(Default)]
pub struct Monitors(HashMap<Ref, Queues>);

impl Monitors {
    pub(super) fn update(&mut self, survivor: &mut dyn FnMut(Ref) -> Option<Ref>) {
        let moved = self.0.drain().filter_map(|(object, queues)| Some((survivor(object)?, queues)));
        self.0 = moved.collect();
        for (_, object) in self.0.values_mut().flat_map(|queues| &mut queues.waiting) {
            *object = survivor(*object).unwrap_or_default();
        }
    }

    /// Takes a thread out of an object's queues. Says whether others are queued to enter.
    fn withdraw(&mut self, object: Ref, thread: &Arc<Thread>) -> bool {
        let Some(queues) = self.0.get_mut(&object) else { return false };
        queues.entering.retain(|queued| !Arc::ptr_eq(queued, thread));
        queues.waiting.retain(|(queued, _)| !Arc::ptr_eq(queued, thread));
        let others = !queues.entering.is_empty();
        if !others && queues.waiting.is_empty() {
            self.0.remove(&object);
        }
        others
    }

    fn is_waiting(&self, object: Ref, thread: &Arc<Thread>) -> bool {
        self.0.get(&object).is_some_and(|queues| queues.waiting.iter().any(|(queued, _)| Arc::ptr_eq(queued, thread)))
    }

    /// The object whose monitor a thread is queued to enter.
    pub(super) fn wanted_by(&self, thread: &Arc<Thread>) -> Option<Ref> {
        let wants = |queues: &Queues| queues.entering.iter().any(|queued| Arc::ptr_eq(queued, thread));
        self.0.iter().find(|(_, queues)| wants(queues)).map(|(&object, _)| object)
    }
}

impl super::Vm {
    /// The object whose monitor a thread is queued to enter, or waits on.
    pub fn monitor_awaited_by(&self, thread: &Arc<Thread>) -> Option<Ref> {
        let monitors = self.monitors.lock();
        monitors.wanted_by(thread).or_else(|| monitors.0.keys().copied().find(|&key| monitors.is_waiting(key, thread)))
    }
}

impl Env {
    pub fn holds_lock(&self, object: Obj) -> Result<bool> {
        Ok(self.stacks.locks.owns(self.raw(object)?))
    }

    pub fn synchronized<T>(&mut self, object: Obj, body: impl FnOnce(&mut Env) -> Result<T>) -> Result<T> {
        self.monitor_enter(object)?;
        let result = body(self);
        if result.as_ref().err().is_none_or(Abrupt::is_exception) {
            self.monitor_exit(object)?;
        }
        result
    }

    pub(super) fn monitor_enter(&mut self, object: Obj) -> Result<()> {
        let again = self.holds_lock(object)?;
        if !again && !self.spin_for(object)? {
            self.acquire(object)?;
        }
        let held = Held { object: self.raw(object)?, depth: self.stacks.frames().depth() as u32, again };
        self.stacks.locks.0.push(held);
        Ok(())
    }

    /// Leaves a monitor that the top frame has entered.
    pub(super) fn monitor_exit(&mut self, object: Obj) -> Result<()> {
        let (object, locks) = (self.raw(object)?, &self.stacks.locks);
        let newer = locks.of_frame(self.stacks.frames().depth()).position(|held| held.object == object);
        let index = newer.map(|newer| locks.0.len() - 1 - newer).ok_or_else(not_owner)?;
        let held = self.stacks.locks.0.remove(index);
        if held.again { Ok(()) } else { self.release(object) }
    }

    /// Leaves every monitor of the top frame. Says whether that was just the method's own, if it is synchronized.
    pub(super) fn leave_monitors(&mut self, method: MethodRef) -> Result<bool> {
        let count = self.stacks.locks.of_frame(self.stacks.frames().depth()).count();
        for _ in 0..count {
            if let Some(held) = self.stacks.locks.0.pop().filter(|held| !held.again) {
                self.release(held.object)?;
            }
        }
        Ok(count == usize::from(method.flags.is_synchronized()))
    }

    /// Changes the lock state if it is one that `when` accepts, and returns the state that it found.
    fn set_lock(&mut self, object: Ref, when: impl Fn(LockState) -> Option<LockState>) -> Result<LockState> {
        loop {
            let mark = self.heap().mark(object)?;
            let Some(new) = when(mark.lock()) else { return Ok(mark.lock()) };
            if self.heap().replace_mark(object, mark, mark.with_lock(new))? {
                return Ok(mark.lock());
            }
        }
    }

    fn spin_for(&mut self, object: Obj) -> Result<bool> {
        let object = self.raw(object)?;
        for _ in 0..if self.vm.options.checked { 1 } else { SPINS } {
            if self.set_lock(object, |state| (state == LockState::Unlocked).then_some(LockState::Locked))?
                == LockState::Unlocked
            {
                return Ok(true);
            }
            std::hint::spin_loop();
        }
        Ok(false)
    }

    fn acquire(&mut self, object: Obj) -> Result<()> {
        let (vm, mut blocked) = (self.vm.clone(), false);
        loop {
            let (raw, mut monitors) = (self.raw(object)?, vm.monitors.lock());
            // A woken thread answers for those still queued: it keeps the monitor inflated for them.
            let taken = if monitors.withdraw(raw, &self.thread) { LockState::Inflated } else { LockState::Locked };
            let found = self
                .set_lock(raw, |state| Some(if state == LockState::Unlocked { taken } else { LockState::Inflated }))?;
            if found == LockState::Unlocked {
                break;
            }
            monitors.0.entry(raw).or_default().entering.push_back(self.thread.clone());
            drop(monitors);
            blocked = true;
            self.set_status(Status::Blocked)?;
            self.park(None)?;
        }
        if blocked { self.set_status(Status::Runnable) } else { Ok(()) }
    }

    fn release(&mut self, object: Ref) -> Result<()> {
        if self.set_lock(object, |_| Some(LockState::Unlocked))? == LockState::Inflated {
            // Whoever inflated it held the table's lock until it was queued.
            let next = self.vm.monitors.lock().0.get_mut(&object).and_then(|queues| queues.entering.pop_front());
            next.iter().for_each(|thread| self.vm.scheduler.unpark(&thread.seat));
        }
        Ok(())
    }

    /// `Object.wait`. The thread's entries stay on its lock stack, so it ends up owning the monitor as often as before.
    pub fn wait(&mut self, object: Obj, timeout: Option<u64>) -> Result<()> {
        if !self.holds_lock(object)? {
            return Err(not_owner());
        }
        if self.take_interrupt()? {
            return Err(Abrupt::bare("InterruptedException"));
        }
        let deadline: Option<Time> = timeout.and_then(|nanos| self.vm.scheduler.after(nanos));
        self.set_status(if timeout.is_some() { Status::TimedWaiting } else { Status::Waiting })?;
        let raw = self.raw(object)?;
        self.vm.monitors.lock().0.entry(raw).or_default().waiting.push_back((self.thread.clone(), self.stacks.object));
        self.release(raw)?;
        let notified = loop {
            let gives_up = self.is_interrupted()? || self.vm.scheduler.has_passed(deadline);
            let (raw, mut monitors) = (self.raw(object)?, self.vm.monitors.lock());
            if !monitors.is_waiting(raw, &self.thread) {
                break true;
            }
            // Leaving under the same lock means that no notification is spent on a thread that has given up.
            if gives_up {
                monitors.withdraw(raw, &self.thread);
                break false;
            }
            drop(monitors);
            self.park(deadline)?;
        };
        self.acquire(object)?;
        self.set_status(Status::Runnable)?;
        if !notified && self.take_interrupt()? { Err(Abrupt::bare("InterruptedException")) } else { Ok(()) }
    }

    /// `Object.notify` and `notifyAll`: waiters move to the entry queue, and wake when the monitor is released.
    pub fn notify(&mut self, object: Obj, all: bool) -> Result<()> {
        if !self.holds_lock(object)? {
            return Err(not_owner());
        }
        let (raw, vm) = (self.raw(object)?, self.vm.clone());
        let mut monitors = vm.monitors.lock();
        let Some(queues) = monitors.0.get_mut(&raw).filter(|queues| !queues.waiting.is_empty()) else { return Ok(()) };
        let count = if all { queues.waiting.len() } else { 1 };
        for (thread, object) in queues.waiting.drain(..count) {
            queues.entering.push_back(thread);
            self.handle(object).map(|object| self.set_status_of(object, Status::Blocked)).transpose()?;
        }
        self.set_lock(raw, |_| Some(LockState::Inflated)).map(drop)
    }
}

fn not_owner() -> Abrupt {
    raise("IllegalMonitorStateException", "current thread is not owner")
}
