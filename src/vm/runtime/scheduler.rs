//! Who runs when. Every wait of a Java thread ends up in [`Scheduler::park`].
//!
//! The fast machine leaves this to the host. In the model one thread runs at a time and passes a baton, the next
//! thread and the length of its turn come from the seed, and time is counted in instructions. So a run replays.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::{Condvar, Mutex, MutexGuard};

/// Nanoseconds since the VM started.
pub type Time = u64;

/// The model's time for one instruction.
const INSTRUCTION: Time = 10;
/// The instructions in a turn, if there is no seed.
const LONG_TURN: u32 = 1 << 23;
/// Reading the model's clock takes time too, so that two readings differ.
const CLOCK_READING: Time = 100;
/// The model's runs all start at 2025-01-01T00:00:00Z.
const MODEL_EPOCH: Duration = Duration::from_secs(1_735_689_600);

/// A thread, as the scheduler knows it.
#[derive(Default)]
pub struct Seat {
    /// Set by `unpark` and taken by `park`, so that no wake-up is lost.
    woken: Mutex<bool>,
    signal: Condvar,
}

/// No thread of the model can ever run again.
#[derive(Debug)]
pub struct Deadlock;

pub enum Scheduler {
    Parallel { start: Instant, origin: Time },
    Baton(Mutex<Baton>),
}

pub struct Baton {
    /// `None` if the threads take long turns in order.
    random: Option<fastrand::Rng>,
    now: Time,
    threads: Vec<Waiter>,
    holder: Option<Arc<Seat>>,
    /// The VM has halted, and every thread is let go to end.
    released: bool,
}

struct Waiter {
    seat: Arc<Seat>,
    parked: bool,
    deadline: Option<Time>,
    /// Its timed waits only repeat themselves, so they are no way out of a deadlock.
    housekeeping: bool,
}

impl Scheduler {
    pub fn parallel() -> Scheduler {
        let origin = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as Time;
        Scheduler::Parallel { start: Instant::now(), origin }
    }

    /// Without a seed the threads take long turns in order, so that a few more instructions seldom change the schedule.
    pub fn seeded(seed: Option<u64>) -> Scheduler {
        let random = seed.map(fastrand::Rng::with_seed);
        Scheduler::Baton(Mutex::new(Baton { random, now: 0, threads: Vec::new(), holder: None, released: false }))
    }

    /// Adds a thread that is ready to run. The first gets the baton.
    pub fn admit(&self, housekeeping: bool) -> Arc<Seat> {
        let seat = Arc::<Seat>::default();
        if let Scheduler::Baton(baton) = self {
            let mut baton = baton.lock();
            baton.threads.push(Waiter { seat: seat.clone(), parked: false, deadline: None, housekeeping });
            baton.holder.get_or_insert_with(|| seat.clone());
        }
        seat
    }

    /// Waits for a new thread's first turn.
    pub fn begin(&self, seat: &Arc<Seat>) {
        if let Scheduler::Baton(baton) = self {
            await_turn(&mut baton.lock(), seat);
        }
    }

    /// Removes a thread. If it has the baton, it passes it on.
    pub fn retire(&self, seat: &Arc<Seat>) -> Result<(), Deadlock> {
        let Scheduler::Baton(baton) = self else { return Ok(()) };
        let mut baton = baton.lock();
        baton.threads.retain(|waiter| !Arc::ptr_eq(&waiter.seat, seat));
        if baton.is_held_by(seat) { baton.pass() } else { Ok(()) }
    }

    /// Ends a turn of `steps` instructions, waits for the next, and says how many instructions that has.
    pub fn next_turn(&self, seat: &Arc<Seat>, steps: u32) -> u32 {
        let Scheduler::Baton(baton) = self else {
            std::thread::yield_now();
            return 0;
        };
        let mut baton = baton.lock();
        baton.now += Time::from(steps) * INSTRUCTION;
        if baton.pass().is_ok() {
            await_turn(&mut baton, seat);
        }
        let Some(random) = &mut baton.random else { return LONG_TURN };
        // Short turns find races; long ones keep the cost of switching host threads down.
        let longest = if random.u8(..4) == 0 { 32 } else { 8192 };
        random.u32(1..=longest)
    }

    /// Waits for `unpark` or the deadline. It may also return for no reason.
    pub fn park(&self, seat: &Arc<Seat>, deadline: Option<Time>) -> Result<(), Deadlock> {
        match self {
            Scheduler::Parallel { start, .. } => {
                let mut woken = seat.woken.lock();
                match deadline.and_then(|deadline| start.checked_add(Duration::from_nanos(deadline))) {
                    _ if *woken => {}
                    Some(deadline) => _ = seat.signal.wait_until(&mut woken, deadline),
                    None => seat.signal.wait(&mut woken),
                }
                *woken = false;
            }
            Scheduler::Baton(baton) => {
                let mut baton = baton.lock();
                if !*seat.woken.lock() {
                    baton.update(seat, true, deadline);
                    baton.pass()?;
                    await_turn(&mut baton, seat);
                }
                *seat.woken.lock() = false;
            }
        }
        Ok(())
    }

    /// From now on the thread's timed waits count as a way out of a deadlock.
    pub fn end_housekeeping(&self, seat: &Arc<Seat>) {
        if let Scheduler::Baton(baton) = self
            && let Some(waiter) = baton.lock().threads.iter_mut().find(|waiter| Arc::ptr_eq(&waiter.seat, seat))
        {
            waiter.housekeeping = false;
        }
    }

    pub fn unpark(&self, seat: &Arc<Seat>) {
        *seat.woken.lock() = true;
        match self {
            Scheduler::Parallel { .. } => _ = seat.signal.notify_one(),
            Scheduler::Baton(baton) => baton.lock().update(seat, false, None),
        }
    }

    /// Moves the model's clock on to a whole second.
    pub fn round_clock(&self) {
        if let Scheduler::Baton(baton) = self {
            let mut baton = baton.lock();
            baton.now = (baton.now + 1).next_multiple_of(1_000_000_000);
        }
    }

    /// Stops scheduling, so that all threads can end.
    pub fn release_all(&self) {
        if let Scheduler::Baton(baton) = self {
            let mut baton = baton.lock();
            baton.released = true;
            baton.threads.iter().for_each(|waiter| _ = waiter.seat.signal.notify_one());
        }
    }

    pub fn now(&self) -> Time {
        match self {
            Scheduler::Parallel { start, .. } => start.elapsed().as_nanos() as Time,
            Scheduler::Baton(baton) => {
                let mut baton = baton.lock();
                baton.now += CLOCK_READING;
                baton.now
            }
        }
    }

    /// An arbitrary reading of the clock for the moment that the VM started: 0 in the model.
    pub fn origin(&self) -> Time {
        if let Scheduler::Parallel { origin, .. } = self { *origin } else { 0 }
    }

    /// The time since 1970.
    pub fn date(&self) -> Duration {
        match self {
            Scheduler::Parallel { .. } => SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(),
            Scheduler::Baton(_) => MODEL_EPOCH + Duration::from_nanos(self.now()),
        }
    }

    /// The moment that is `nanos` away. One that is centuries away never comes.
    pub fn after(&self, nanos: u64) -> Option<Time> {
        self.now().checked_add(nanos).filter(|&deadline| deadline < i64::MAX as Time)
    }

    pub fn has_passed(&self, deadline: Option<Time>) -> bool {
        deadline.is_some_and(|deadline| deadline <= self.now())
    }
}

fn await_turn(baton: &mut MutexGuard<'_, Baton>, seat: &Arc<Seat>) {
    while !baton.released && !baton.is_held_by(seat) {
        seat.signal.wait(baton);
    }
}

impl Baton {
    fn is_held_by(&self, seat: &Arc<Seat>) -> bool {
        self.holder.as_ref().is_some_and(|holder| Arc::ptr_eq(holder, seat))
    }

    fn update(&mut self, seat: &Arc<Seat>, parked: bool, deadline: Option<Time>) {
        if let Some(waiter) = self.threads.iter_mut().find(|waiter| Arc::ptr_eq(&waiter.seat, seat)) {
            (waiter.parked, waiter.deadline) = (parked, deadline);
        }
    }

    /// Gives the baton to a random thread that can run, or to the next. If none can, time jumps to the first deadline.
    fn pass(&mut self) -> Result<(), Deadlock> {
        if self.released {
            return Ok(());
        }
        if self.threads.iter().all(|waiter| waiter.parked) {
            self.threads.iter().find(|waiter| waiter.deadline.is_some() && !waiter.housekeeping).ok_or(Deadlock)?;
            self.now = self.threads.iter().filter_map(|waiter| waiter.deadline).min().ok_or(Deadlock)?.max(self.now);
        }
        for waiter in &mut self.threads {
            if waiter.deadline.take_if(|deadline| *deadline <= self.now).is_some() {
                waiter.parked = false;
            }
        }
        if self.random.is_none()
            && let Some(holder) = self.threads.iter().position(|waiter| self.is_held_by(&waiter.seat))
        {
            self.threads[holder..].rotate_left(1);
        }
        let ready = || self.threads.iter().filter(|waiter| !waiter.parked);
        let choice = self.random.as_mut().map_or(0, |random| random.u32(..ready().count() as u32));
        let next = ready().nth(choice as usize).ok_or(Deadlock)?;
        next.seat.signal.notify_one();
        self.holder = Some(next.seat.clone());
        Ok(())
    }
}
