//! What `jvmem run` says beside the program: the areas at exit, the area whose limit ended it, and a heap dump.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::layout::printable;
use super::{areas, heap};
use crate::vm::runtime::{Env, Obj, Observer, Result, field};

#[derive(Default)]
pub struct Watch {
    /// `--report`
    pub report: bool,
    /// `-XX:+HeapDumpOnOutOfMemoryError`. Only the first error gets a dump.
    pub dump: AtomicBool,
    /// `-XX:HeapDumpPath`: a file, or a folder for one.
    pub dump_path: Option<PathBuf>,
    /// What to say of the area that was full when `main` died.
    last_words: Mutex<Option<String>>,
}

impl Watch {
    /// Says whether an option is one of these three.
    pub fn take(&mut self, option: &str) -> bool {
        match option.split_once('=').unwrap_or((option, "")) {
            ("--report", "") => self.report = true,
            ("-XX:+HeapDumpOnOutOfMemoryError", "") => self.dump = true.into(),
            ("-XX:-HeapDumpOnOutOfMemoryError", "") => self.dump = false.into(),
            ("-XX:HeapDumpPath", path) if !path.is_empty() => self.dump_path = Some(path.into()),
            _ => return false,
        }
        true
    }
}

impl Observer for Watch {
    fn exhausted(&self, env: &mut Env) -> Result<()> {
        if !self.dump.swap(false, Ordering::Relaxed) {
            return Ok(());
        }
        let (place, name) =
            (self.dump_path.as_deref().unwrap_or(Path::new(".")), format!("java_pid{}.hprof", std::process::id()));
        let path = if place.is_dir() { place.join(name) } else { place.into() };
        // As on HotSpot, an earlier dump is never replaced.
        let written = match path.is_file() {
            true => Err(std::io::ErrorKind::AlreadyExists.into()),
            false => crate::os::file::replace(&path, &heap::dump(env)?),
        };
        env.vm.options.console.say(match written {
            Ok(()) => format!("The heap is full. `jvmem inspect {}` says why.", path.display()),
            Err(error) => format!("Unable to create {}: {error}", path.display()),
        });
        Ok(())
    }

    /// No collection has run since the error, so the heap still holds what only `main`'s frames kept alive.
    fn uncaught(&self, env: &mut Env, exception: Obj) -> Result<()> {
        let (class, message) = (env.class_of(exception)?, env.message_of(exception)?.unwrap_or_default());
        let is_full = |what: &str| class.is("java/lang/OutOfMemoryError") && message.contains(what);
        let words = match () {
            () if env.thread.id != 1 => return Ok(()),
            () if class.is("java/lang/StackOverflowError") => overflow(env, exception)?,
            () if is_full("Java heap space") => areas::draw(env, "heap", "The heap was full")?,
            () if is_full("Metaspace") => areas::draw(env, "methods", "The method area was full")?,
            () if is_full("direct buffer memory") => areas::draw(env, "direct", "Direct memory was full")?,
            () => return Ok(()),
        };
        *self.last_words.lock() = Some(words);
        Ok(())
    }

    fn exiting(&self, env: &mut Env) -> Result<()> {
        let mut page = self.last_words.lock().take().unwrap_or_default();
        if self.report {
            page += &areas::draw(env, areas::ALL_AREAS, "The seven areas at exit")?;
        }
        // Nobody could be told that stderr is closed, and the program's exit status stands.
        _ = anstream::stderr().write_all(page.as_bytes());
        Ok(())
    }
}

/// The frames are gone by now, so what filled the stack comes from the error's trace.
fn overflow(env: &mut Env, error: Obj) -> Result<String> {
    let Some(stored) = env.get(error, field!("java/lang/Throwable", "backtrace"))? else { return Ok(String::new()) };
    let (trace, mut counts) = (env.load_backtrace(stored)?.activations, BTreeMap::<String, usize>::new());
    trace.iter().for_each(|frame| *counts.entry(frame.method.to_string()).or_default() += 1);
    let Some((method, count)) = counts.iter().max_by_key(|&(_, count)| count) else { return Ok(String::new()) };
    let (limit, method, all) = (env.vm.options.stack >> 10, printable(method), trace.len());
    Ok(format!("\nThe VM stack was full (-Xss{limit}k): {count} of its newest {all} frames were calls of {method}.\n"))
}
