//! Where a program's standard output and standard error go.

use std::io::{self, Write};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::memory::{Collection, Scope};

/// The process's own streams, or two buffers.
#[derive(Clone, Debug, Default)]
pub struct Console(Option<Captured>);

/// What a program has written.
#[derive(Clone, Debug, Default)]
pub struct Captured(Arc<Mutex<[Vec<u8>; 2]>>);

impl Captured {
    /// The standard output so far.
    pub fn stdout(&self) -> Vec<u8> {
        self.0.lock()[0].clone()
    }

    /// The standard error so far.
    pub fn stderr(&self) -> Vec<u8> {
        self.0.lock()[1].clone()
    }
}

impl Console {
    /// A console that keeps what is written to it.
    pub fn capture() -> (Console, Captured) {
        let captured = Captured::default();
        (Console(Some(captured.clone())), captured)
    }

    /// Writes to standard output if `descriptor` is 1, and else to standard error.
    pub fn write(&self, descriptor: i32, bytes: &[u8]) -> io::Result<()> {
        match &self.0 {
            Some(captured) => captured.0.lock()[usize::from(descriptor != 1)].write_all(bytes),
            None if descriptor == 1 => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            None => io::stderr().write_all(bytes),
        }
    }

    /// A line of the VM's own. It goes to standard error, for standard output is the program's alone.
    pub(crate) fn say(&self, line: impl std::fmt::Display) {
        _ = self.write(2, format!("{line}\n").as_bytes());
    }

    /// A line of `-Xlog:gc`, in HotSpot's form.
    pub(super) fn log_collection(&self, nanos: u64, number: u64, collection: &Collection) {
        let scope = if collection.scope == Scope::Young { "Young" } else { "Full" };
        let (before, after, pause) =
            (collection.before >> 10, collection.after >> 10, collection.pause.as_secs_f64() * 1e3);
        self.say(format_args!(
            "[{:.3}s][info][gc] GC({number}) Pause {scope} {before}K->{after}K {pause:.3}ms",
            nanos as f64 / 1e9
        ));
    }
}
