//! One thread's access to the VM, and the protocol by which it lets a collection happen.

use std::sync::Arc;

use parking_lot::{ArcMutexGuard, RawMutex};

use super::scheduler::Time;
use super::{Abrupt, FromJava, Obj, Result, SomeHeap, Thread, Value, Vm};
use crate::Kind;
use crate::areas::{ModelMutator, NativeStack};
use crate::gc::RawMutator;
use crate::memory::{Mutator, Ref};
use crate::vm::interpreter::{LockStack, ThreadFrames};
use crate::vm::meta::MethodRef;

/// Everything of a thread that holds references.
pub struct Stacks {
    pub frames: ThreadFrames,
    pub native: NativeStack<MethodRef>,
    pub locks: LockStack,
    /// Its `java.lang.Thread`.
    pub object: Ref,
    /// The exception of an [`Abrupt::Thrown`].
    pub exception: Ref,
    /// The library's cache of scoped values.
    pub scoped_values: Ref,
}

impl Stacks {
    #[inline]
    pub fn frames(&self) -> &ThreadFrames {
        &self.frames
    }

    #[inline]
    pub fn frames_mut(&mut self) -> &mut ThreadFrames {
        &mut self.frames
    }
}

pub(super) enum SomeMutator {
    Fast(RawMutator),
    Model(ModelMutator),
}

impl SomeMutator {
    #[inline]
    pub(super) fn get(&mut self) -> &mut dyn Mutator {
        match self {
            SomeMutator::Fast(mutator) => mutator,
            SomeMutator::Model(mutator) => mutator,
        }
    }
}

/// A running thread.
///
/// It holds the lock on its stacks at all times, except in [`Env::parked`]. Only there can objects move, and there
/// the collector finds the stacks of every thread unlocked.
pub struct Env {
    // Dropped first, so that no collection waits for a thread that is gone.
    pub stacks: ArcMutexGuard<RawMutex, Stacks>,
    pub(super) mutator: SomeMutator,
    pub thread: Arc<Thread>,
    pub vm: Arc<Vm>,
    /// In the model, the length of this turn and what is left of it.
    pub(super) turn: u32,
    pub(super) steps: u32,
    /// Below this address the host's stack is too low to go on.
    host_stack_floor: usize,
    pub(super) hashes: fastrand::Rng,
    /// How many exceptions are being built, one inside the other.
    pub(super) raising: u32,
    /// The classes whose supertypes this thread is loading.
    pub deriving: foldhash::HashSet<(crate::areas::LoaderId, crate::classfile::TextBuf)>,
}

/// What the VM's own code may need of the host's stack between two checks.
pub(super) const HOST_STACK_MARGIN: usize = 512 << 10;

fn host_stack_pointer() -> usize {
    let here = 0u8;
    std::ptr::from_ref(std::hint::black_box(&here)).addr()
}

fn hashes(vm: &Vm, thread: &Thread) -> fastrand::Rng {
    fastrand::Rng::with_seed(vm.options.seed ^ u64::from(thread.id) << 32)
}

impl Env {
    /// Starts running on a host thread that has a stack of `host_stack` bytes.
    #[allow(unsafe_code)]
    pub(super) fn attach(vm: Arc<Vm>, thread: Arc<Thread>, host_stack: usize) -> Env {
        vm.scheduler.begin(&thread.seat);
        let mut mutator = match &vm.heap {
            // SAFETY: the model runs this same code on a heap that checks each of these promises. Raw references stay
            // inside this module and the interpreter, neither keeps one across `parked`, and `roots` lists the rest.
            SomeHeap::Fast(heap) => SomeMutator::Fast(unsafe { heap.attach() }),
            SomeHeap::Model(heap) => SomeMutator::Model(heap.attach()),
        };
        if let SomeMutator::Model(mutator) = &mutator {
            _ = thread.tlab.set(mutator.tlab());
        }
        mutator.get().enter();
        Env {
            stacks: thread.stacks.lock_arc(),
            mutator,
            turn: 0,
            steps: 0,
            host_stack_floor: host_stack_pointer().saturating_sub(host_stack - HOST_STACK_MARGIN),
            hashes: hashes(&vm, &thread),
            raising: 0,
            deriving: Default::default(),
            thread,
            vm,
        }
    }

    /// Makes this thread's next identity hashes, its turn and the model's clock independent of the work done so far.
    pub fn forget_start_up(&mut self) {
        self.steps = self.turn;
        self.vm.scheduler.round_clock();
        self.hashes = hashes(&self.vm, &self.thread).fork();
    }

    /// The heap, for calls that move nothing.
    #[inline]
    pub fn heap(&mut self) -> &mut dyn Mutator {
        self.mutator.get()
    }

    /// Runs `action`, during which any thread may collect.
    pub fn parked<T>(&mut self, action: impl FnOnce(&mut dyn Mutator, &Vm) -> T) -> Result<T> {
        let Env { stacks, mutator, vm, .. } = self;
        if vm.is_halted() {
            return Err(Abrupt::Halt);
        }
        let result = ArcMutexGuard::unlocked(stacks, || action(mutator.get(), vm));
        if vm.is_halted() { Err(Abrupt::Halt) } else { Ok(result) }
    }

    /// Runs a host call that may block. No collection waits for it, so it must not touch the heap.
    ///
    /// In the model no other thread runs meanwhile: the schedule must not depend on the host.
    pub fn blocking<T>(&mut self, action: impl FnOnce(&Vm) -> T) -> Result<T> {
        self.parked(|mutator, vm| {
            mutator.leave();
            let result = action(vm);
            mutator.enter();
            result
        })
    }

    /// Runs `action` while every thread, this one too, stands still with its stacks unlocked.
    pub fn stop_world<T>(&mut self, action: impl FnOnce(&mut dyn Mutator, &Vm) -> T) -> Result<T> {
        let (mut action, mut result) = (Some(action), None);
        self.parked(|mutator, vm| {
            mutator.stop_world(&mut |heap| result = action.take().map(|action| action(heap, vm)))
        })?;
        Ok(result.expect("a heap runs the action"))
    }

    /// A safepoint. In the model it ends the thread's turn.
    pub fn poll(&mut self) -> Result<()> {
        if self.vm.options.checked { self.yield_now() } else { self.parked(|mutator, _| mutator.poll()) }
    }

    pub fn yield_now(&mut self) -> Result<()> {
        let (seat, used) = (self.thread.seat.clone(), self.turn - self.steps);
        self.turn = self.blocking(|vm| vm.scheduler.next_turn(&seat, used))?;
        self.steps = self.turn;
        self.spend(used)
    }

    /// Waits until the thread is woken or the deadline has passed. It may also return for no reason.
    pub fn park(&mut self, deadline: Option<Time>) -> Result<()> {
        let seat = self.thread.seat.clone();
        self.blocking(|vm| vm.scheduler.park(&seat, deadline))?.map_err(|_| self.deadlocked())
    }

    /// Recursion in the VM's own code calls this, so that it ends in a StackOverflowError.
    #[inline]
    pub fn check_host_stack(&self) -> Result<()> {
        if host_stack_pointer() < self.host_stack_floor { Err(Abrupt::StackOverflow) } else { Ok(()) }
    }

    /// Runs `action`, and releases the handles that it makes.
    #[inline]
    pub fn scope<T>(&mut self, action: impl FnOnce(&mut Env) -> Result<T>) -> Result<T> {
        let scope = self.stacks.native.mark();
        let result = action(self);
        if result.as_ref().err().is_none_or(Abrupt::is_exception) {
            self.stacks.native.release(scope)?;
        }
        result
    }

    /// A handle for a reference that was just read from the heap or from a root.
    #[inline]
    pub fn handle(&mut self, object: Ref) -> Option<Obj> {
        (!object.is_null()).then(|| self.root(object))
    }

    #[inline]
    pub(super) fn root(&mut self, object: Ref) -> Obj {
        Obj(self.stacks.native.root(object))
    }

    /// The reference as it is now. It is good until the next call that takes `&mut Env` and may collect.
    #[inline]
    pub fn raw(&self, object: Obj) -> Result<Ref> {
        Ok(self.stacks.native.get(object.0)?)
    }

    /// Java's `==`.
    pub fn same(&self, a: Option<Obj>, b: Option<Obj>) -> Result<bool> {
        Ok(self.bits(a.into())? == self.bits(b.into())?)
    }

    /// The value that a slot, a field or an element of this kind has when it holds these bits.
    #[inline]
    pub fn value(&mut self, kind: Kind, bits: u64) -> Value {
        if kind == Kind::Reference {
            Value::Object(self.handle(Ref(bits as u32)))
        } else {
            Value::primitive(kind, bits)
        }
    }

    #[inline]
    pub fn bits(&self, value: Value) -> Result<u64> {
        if let Value::Object(Some(object)) = value { Ok(self.raw(object)?.0.into()) } else { Ok(value.bits()) }
    }

    pub fn convert<T: FromJava>(&mut self, value: impl Into<Value>) -> Result<T> {
        T::from_java(self, value.into())
    }
}
