//! Signals. The library handles Ctrl-C and SIGTERM by running the shutdown hooks and exiting.
//!
//! Only a VM that is its process's whole purpose takes the host's signals. Any can raise its own.

use std::sync::{Arc, Weak};

use foldhash::HashMap;
use parking_lot::Mutex;
use signal_hook::consts::{FORBIDDEN, SIGBUS, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::{Handle, Signals};
use signal_hook::low_level::{emulate_default_handler, signal_name};

use crate::memory::Ref;
use crate::vm::natives::thread::all_threads;
use crate::vm::runtime::{Abrupt, Env, NativeClass, Obj, Result, Start, Value, Vm, field, method, native};

/// What the library says to do with a signal. Anything else is a handler in Java.
const DEFAULT: i64 = 0;
const IGNORE: i64 = 1;
const REFUSED: i64 = -1;

pub const NATIVES: &[NativeClass] = &[NativeClass(
    "jdk/internal/misc/Signal",
    &[native!("findSignal0", number_of), native!("handle0", handle), native!("raise0", raise)],
)];

#[derive(Default)]
struct Handlers {
    actions: Mutex<HashMap<i32, i64>>,
    listener: Mutex<Option<Handle>>,
}

impl Drop for Handlers {
    fn drop(&mut self) {
        self.listener.get_mut().iter().for_each(Handle::close);
    }
}

fn number_of(_: &mut Env, name: String) -> Result<i32> {
    let has_name = |number: &i32| signal_name(*number).is_some_and(|full| full == name || full[3..] == name);
    Ok((1..32).find(has_name).unwrap_or(-1))
}

/// Sets what is done with a signal, and says what was before.
fn handle(env: &mut Env, signal: i32, action: i64) -> Result<i64> {
    if FORBIDDEN.contains(&signal) || [SIGBUS, SIGQUIT].contains(&signal) {
        return Ok(REFUSED);
    }
    let handlers = env.vm.state::<Handlers>();
    if env.vm.options.signals {
        // As under `nohup`: whoever started the process does not want it to end on these.
        if [SIGHUP, SIGINT, SIGTERM].contains(&signal) && crate::os::is_ignored(signal) {
            return Ok(IGNORE);
        }
        let mut listener = handlers.listener.lock();
        *listener = listener.take().or_else(|| listen(Arc::downgrade(&env.vm)).ok());
        if listener.as_ref().is_none_or(|listener| listener.add_signal(signal).is_err()) {
            return Ok(REFUSED);
        }
    }
    Ok(handlers.actions.lock().insert(signal, action).unwrap_or(DEFAULT))
}

fn listen(vm: Weak<Vm>) -> std::io::Result<Handle> {
    let mut signals = Signals::new([0; 0])?;
    let handle = signals.handle();
    let wait = move || signals.forever().for_each(|signal| vm.upgrade().iter().for_each(|vm| deliver(vm, signal)));
    std::thread::Builder::new().name("signals".into()).spawn(wait).map(|_| handle)
}

fn raise(env: &mut Env, signal: i32) -> Result<()> {
    deliver(&env.vm, signal);
    Ok(())
}

/// Tells the library from a new thread. If not even that can run, as with a full heap, the signal still ends the process.
fn deliver(vm: &Arc<Vm>, signal: i32) {
    let takes_signals = vm.options.signals;
    let by_default = move || _ = takes_signals.then(|| emulate_default_handler(signal));
    match vm.state::<Handlers>().actions.lock().get(&signal).copied().unwrap_or(DEFAULT) {
        DEFAULT => return by_default(),
        IGNORE => return,
        _ => {}
    }
    let name = "Signal Dispatcher".into();
    let run = move |env: &mut Env| {
        let outcome = dispatch(env, signal);
        if outcome.as_ref().is_err_and(|abrupt| abrupt.is_exception()) {
            by_default();
        }
        env.end_thread(outcome)
    };
    let thread =
        vm.admit(Start { name, object: Ref::NULL, daemon: true, housekeeping: false, stack: vm.options.stack });
    let spawned = thread.and_then(|thread| vm.spawn(&thread, run));
    spawned.unwrap_or_else(|_| by_default());
}

fn dispatch(env: &mut Env, signal: i32) -> Result<()> {
    // The only way to the system's thread group is upward from that of some thread.
    let threads = all_threads(env)?;
    let mut group = None;
    for thread in env.elements::<Value>(threads)? {
        group = group.or(env.call::<Option<Obj>>(method!("java/lang/Thread", "getThreadGroup"), &[thread])?);
    }
    let mut group = group.ok_or_else(Abrupt::null_pointer)?;
    while let Some(parent) = env.get(group, field!("java/lang/ThreadGroup", "parent"))? {
        group = parent;
    }
    env.become_thread(Some(group), &env.thread.name.clone())?;
    env.call(method!("jdk/internal/misc/Signal", "dispatch"), &[signal.into()])
}
