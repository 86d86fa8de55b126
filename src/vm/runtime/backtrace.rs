//! Walks a thread's VM stack and native stack as one, and keeps the result in a `Throwable`.

use std::fmt::{self, Write};

use super::{Env, Obj, Result, Stacks, Thread, class};
use crate::Kind;
use crate::vm::meta::{MethodId, MethodRef};

/// A method that has been called and has not ended.
#[derive(Clone, Copy)]
pub struct Activation {
    pub method: MethodRef,
    /// The offset of its current instruction; 0 in a native method.
    pub pc: u16,
}

/// HotSpot's `-XX:MaxJavaStackTraceDepth`.
const MAX_DEPTH: usize = 1024;

/// A stack trace, newest first.
pub struct Backtrace {
    pub activations: Vec<Activation>,
    /// Whether the newest method was left out as hidden.
    pub starts_hidden: bool,
}

/// That flag, in each stored activation.
const STARTS_HIDDEN: u64 = 1 << 63;

impl Activation {
    /// As `StackTraceElement` has it: -2 in a native method, and -1 if it is unknown.
    pub fn line(self) -> i32 {
        match self.method.declared.code() {
            Some(code) => code.line_at(self.pc.into()).map_or(-1, i32::from),
            None => -2,
        }
    }

    fn encode(self, flags: u64) -> [u8; 8] {
        (flags | self.method.id().0 << 16 | u64::from(self.pc)).to_ne_bytes()
    }
}

impl fmt::Display for Activation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.method)?;
        match (self.method.declared.class().source_file(), self.line()) {
            (_, -2) => f.write_str("(Native Method)"),
            (Some(file), line @ 0..) => write!(f, "({file}:{line}) pc {}", self.pc),
            _ => write!(f, " pc {}", self.pc),
        }
    }
}

impl Stacks {
    /// Every method under way, newest first.
    pub fn activations(&self) -> impl Iterator<Item = Activation> {
        let frames = self.frames();
        let (mut depth, mut natives) = (frames.depth(), self.native.frames().iter().rev().peekable());
        std::iter::from_fn(move || {
            loop {
                if let Some(native) = natives.next_if(|native| native.vm_frames >= depth) {
                    return Some(Activation { method: native.method, pc: 0 });
                }
                depth = depth.checked_sub(1)?;
                if let Some(position) = frames.position(depth + 1) {
                    return Some(Activation { method: position.method, pc: position.site().pc });
                }
            }
        })
    }

    /// The top of the stack, for a message.
    pub fn describe(&self, thread: &Thread) -> String {
        let mut text = format!("in thread {:?}", thread.name);
        self.activations().take(24).for_each(|activation| _ = write!(text, "\n\tat {activation}"));
        text
    }
}

impl Backtrace {
    /// The activations that a stack trace shows.
    pub fn of(activations: impl Iterator<Item = Activation>) -> Backtrace {
        let mut activations = activations.peekable();
        let starts_hidden = activations.peek().is_some_and(|newest| newest.method.is_hidden());
        let shown = activations.filter(|activation| !activation.method.is_hidden());
        Backtrace { activations: shown.take(MAX_DEPTH).collect(), starts_hidden }
    }

    /// Keeps the newest `room` activations that need nothing kept alive, as the bytes of a `long[]`.
    pub(super) fn encode_within(&self, room: usize) -> Vec<u8> {
        let immortal = self.activations.iter().filter(|activation| activation.method.class().is_immortal());
        immortal.take(room).flat_map(|activation| activation.encode(0)).collect()
    }
}

impl Env {
    /// The object that stands for a trace: a `long[]`, or an `Object[]` of that and the classes that it must keep
    /// from being unloaded.
    pub fn store_backtrace(&mut self, trace: &Backtrace) -> Result<Obj> {
        let mut mortal: Vec<_> =
            trace.activations.iter().map(|a| a.method.class()).filter(|class| !class.is_immortal()).collect();
        mortal.dedup();
        let mirrors: Vec<_> = mortal.into_iter().map(|class| self.mirror(class)).collect();
        let class = self.primitive_array_class(Kind::Long)?;
        let flags = if trace.starts_hidden { STARTS_HIDDEN } else { 0 };
        let array = self.new_array(class, trace.activations.len())?;
        self.write_bytes(
            array,
            0,
            &trace.activations.iter().flat_map(|activation| activation.encode(flags)).collect::<Vec<_>>(),
        )?;
        if mirrors.is_empty() {
            return Ok(array);
        }
        self.array_of(class!("[Ljava/lang/Object;"), [vec![array], mirrors].concat())
    }

    pub fn load_backtrace(&mut self, stored: Obj) -> Result<Backtrace> {
        let array = if self.element_kind(stored)? == Kind::Long { stored } else { self.element(stored, 0)? };
        let bytes = self.all_bytes(array)?;
        let mut words = bytes.as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word)).peekable();
        let starts_hidden = words.peek().is_some_and(|word| word & STARTS_HIDDEN != 0);
        let decode = |word: u64| {
            let method = self.vm.classes.method(MethodId((word & !STARTS_HIDDEN) >> 16))?;
            Some(Activation { method, pc: word as u16 })
        };
        Ok(Backtrace { activations: words.map_while(decode).collect(), starts_hidden })
    }
}
