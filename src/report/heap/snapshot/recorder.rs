//! Watches a run, and dumps its heap when the point comes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::capture::{Allocations, Capture, Site, capture, program_bytes};
use super::point::Moment;
use super::scope::is_program;
use super::{Point, Snapshot, select};
use crate::memory::Ref;
use crate::vm::meta::MethodRef;
use crate::vm::runtime::{Env, Obj, Observer, Result, Stops};
use crate::vm::{self, Options, RunError};

/// When to take a snapshot, and what to put in it.
#[derive(Clone, Debug)]
pub struct Request {
    /// The moment.
    pub point: Point,
    /// Whether the run ends there.
    pub stop: bool,
    /// The only roots to start from, such as `Shop.orders`. If there are none, all are taken.
    pub roots: Vec<String>,
    /// How many elements of an array, and how many steps of a path, are written. A root gets the square in objects.
    pub fold: usize,
    /// Whether an allocating method comes with its line.
    pub lines: bool,
    /// Whether objects come with their addresses. This and the next two need the model, and turn it on.
    pub addresses: bool,
    /// Whether objects come with their first bytes.
    pub bytes: bool,
    /// Whether TLABs and free blocks are listed.
    pub space: bool,
}

impl Default for Request {
    fn default() -> Self {
        let (point, roots) = Default::default();
        Request { point, stop: false, roots, fold: 20, lines: false, addresses: false, bytes: false, space: false }
    }
}

/// Why there is no snapshot.
#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    /// The run could not start, or broke down.
    #[error(transparent)]
    Run(#[from] RunError),
    /// The program ended with this status, which is not 0.
    #[error("the program failed with status {0}")]
    Failed(i32),
    /// The point never came, or a root does not exist.
    #[error("{0}")]
    NotFound(String),
}

/// The whole heap at a point of a run, the JDK's objects and unreachable ones too.
pub struct Recording(Capture);

impl Recording {
    /// Runs a program. Unless the point is an `OutOfMemoryError`, the program must succeed.
    pub fn run(mut options: Options, request: &Request) -> std::result::Result<Recording, SnapshotError> {
        let with_model = request.addresses || request.bytes || request.space;
        options.checked |= with_model;
        // An object that is kept in its frame would be missing.
        options.stack_allocation = false;
        let moment = request.point.0.clone();
        let (started, state) = Default::default();
        let recorder = Arc::new(Recorder { moment, stop: request.stop, with_model, started, state });
        let status = vm::run_observed(options, Some(recorder.clone()))?;
        let mut state = recorder.state.lock();
        let why = match (state.capture.take(), &recorder.moment) {
            (Some(capture), Moment::OutOfMemory) => return Ok(Recording(capture)),
            _ if status != 0 => return Err(SnapshotError::Failed(status)),
            (Some(capture), _) => return Ok(Recording(capture)),
            (None, Moment::OutOfMemory) => "the heap was never full; -Xmx sets its size".into(),
            (None, Moment::Code { .. }) if state.hits > 0 => format!("the last hit was #{}", state.hits),
            (None, _) => "no code that the program ran is there".to_owned(),
        };
        Err(SnapshotError::NotFound(format!("the point {} never came: {why}", request.point)))
    }

    /// The heap as an hprof dump.
    pub fn hprof(&self) -> &[u8] {
        &self.0.hprof
    }

    /// The program's part of the heap.
    pub fn snapshot(&self, request: &Request) -> std::result::Result<Snapshot, SnapshotError> {
        select::snapshot(&self.0, request).map_err(SnapshotError::NotFound)
    }
}

/// The heap of a running VM as an hprof dump.
pub fn dump(env: &mut Env) -> Result<bytes::Bytes> {
    Ok(env.stop_world(|heap, vm| capture(heap, vm, &Allocations::default(), false, false))??.hprof)
}

struct Recorder {
    moment: Moment,
    stop: bool,
    with_model: bool,
    /// Whether any of the program's code has been called.
    started: AtomicBool,
    /// Never held while its thread is parked, but for the one that has stopped the world.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    allocations: Allocations,
    site_numbers: HashMap<(u64, u16), u32>,
    hits: u64,
    /// Whether the capture is, or is about to be, the final one.
    done: bool,
    capture: Option<Capture>,
    /// The most live bytes so far, the bytes that the program has allocated, and when to measure again.
    peak: u64,
    allocated: u64,
    next_sample: u64,
    /// Whether the capture has a large object that was too new to have a name.
    unnamed: bool,
}

impl Recorder {
    fn take_once(&self, env: &mut Env) -> Result<()> {
        if std::mem::replace(&mut self.state.lock().done, true) {
            return Ok(());
        }
        env.stop_world(|heap, vm| -> crate::Checked<()> {
            let mut state = self.state.lock();
            state.capture = Some(capture(heap, vm, &state.allocations, false, self.with_model)?);
            state.allocations = Allocations::default();
            Ok(())
        })??;
        if self.stop { Err(env.halt(Ok(0))) } else { Ok(()) }
    }

    /// Measures the live bytes, and keeps the heap if they are the most so far. `fresh` is the size of an object
    /// that the program's own code has just allocated, and has had no chance to store.
    fn sample(&self, env: &mut Env, fresh: Option<u64>, is_last: bool) -> Result<()> {
        Ok(env.stop_world(|heap, vm| -> crate::Checked<()> {
            let mut state = self.state.lock();
            let live = program_bytes(heap, vm)? + fresh.unwrap_or(0);
            let is_peak = live > state.peak || live == state.peak && (state.unnamed || is_last);
            if is_peak {
                state.capture = Some(capture(heap, vm, &state.allocations, fresh.is_some(), self.with_model)?);
                state.peak = live;
            }
            // No more can be live than was, plus what is allocated. A large object is looked at again once it has a name.
            let to_beat = (state.peak + state.peak / 16 - live).max(state.allocated / 64).max(1024);
            state.unnamed = is_peak && fresh.is_some_and(|size| size > to_beat);
            state.next_sample = state.allocated + if state.unnamed { 0 } else { to_beat };
            Ok(())
        })??)
    }

    fn at_end(&self, env: &mut Env) -> Result<()> {
        match self.moment {
            Moment::EndOfMain => self.take_once(env),
            Moment::Peak => self.sample(env, None, true),
            Moment::OutOfMemory | Moment::Code { .. } => Ok(()),
        }
    }
}

impl Observer for Recorder {
    fn stops(&self, env: &mut Env, method: MethodRef) -> Stops {
        if !is_program(&env.vm, method.class()) {
            return Stops::default();
        }
        // What the JDK's start-up does depends on the host.
        if !self.started.swap(true, Ordering::Relaxed) {
            env.forget_start_up();
        }
        self.moment.stops(method)
    }

    fn stopped(&self, env: &mut Env) -> Result<()> {
        if let Moment::Code { hit, .. } = self.moment {
            let mut state = self.state.lock();
            state.hits += 1;
            let is_time = state.hits == hit;
            drop(state);
            return if is_time { self.take_once(env) } else { Ok(()) };
        }
        let mut own = env.stacks.activations().filter(|activation| is_program(&env.vm, activation.method.class()));
        let is_outermost = env.thread.id == 1 && own.nth(1).is_none();
        drop(own);
        if is_outermost { self.at_end(env) } else { Ok(()) }
    }

    fn exiting(&self, env: &mut Env) -> Result<()> {
        // After `System.exit`, `main` is still there.
        if self.started.load(Ordering::Relaxed) { self.at_end(env) } else { Ok(()) }
    }

    fn watches(&self) -> bool {
        true
    }

    fn allocated(&self, env: &mut Env, object: Obj) -> Result<()> {
        if !self.started.load(Ordering::Relaxed) {
            return Ok(());
        }
        // What the VM calls the JDK for, such as loading and initialising classes, is not the program's doing.
        let frames = env.stacks.frames();
        let mut positions = (1..=frames.depth()).rev().filter_map(|depth| frames.position(depth)).enumerate();
        let is_own = |method: MethodRef| !method.class().hidden && is_program(&env.vm, method.class());
        let found = positions.find(|(_, position)| position.is_entry || is_own(position.method));
        let Some((callees, position)) = found.filter(|(_, position)| is_own(position.method)) else { return Ok(()) };

        let (method, pc, mut state) = (position.method, position.site().pc, self.state.lock());
        let State { allocations, site_numbers, done: false, .. } = &mut *state else { return Ok(()) };
        let site = *site_numbers.entry((method.id().0, pc)).or_insert_with(|| {
            allocations.sites.push(Site::new(method, pc));
            allocations.sites.len() as u32 - 1
        });
        allocations.objects.push((env.raw(object)?, site));
        if self.moment != Moment::Peak {
            return Ok(());
        }
        let class = env.class_of(object)?;
        let size = class.size(env.vm.format, if class.is_array() { env.length(object)? } else { 0 }) as u64;
        state.allocated += size;
        let is_due = state.allocated >= state.next_sample;
        drop(state);
        if is_due { self.sample(env, (callees == 0).then_some(size), false) } else { Ok(()) }
    }

    fn collected(&self, survivor: &mut dyn FnMut(Ref) -> Option<Ref>) {
        let objects = &mut self.state.lock().allocations.objects;
        objects.retain_mut(|(object, _)| survivor(*object).map(|moved| *object = moved).is_some());
    }

    fn exhausted(&self, env: &mut Env) -> Result<()> {
        if self.moment == Moment::OutOfMemory { self.take_once(env) } else { Ok(()) }
    }
}
