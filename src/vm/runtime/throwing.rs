//! Gives exceptions their objects.

use std::sync::atomic::Ordering;

use super::abrupt::Raise;
use super::{Abrupt, Backtrace, Env, IntoJava, Obj, Result, Value, class, field};
use crate::Kind;
use crate::classfile::Text;
use crate::memory::Ref;
use crate::vm::RunError;
use crate::vm::meta::{ClassRef, Failure};

const THROWABLE: &str = "java/lang/Throwable";
/// How many OutOfMemoryErrors can have a stack trace, and how long it can be.
const SPARE_ERRORS: usize = 4;
const SPARE_DEPTH: usize = 32;
/// Building one exception may raise another. Deeper than this, it never ends.
const MAX_RAISING: u32 = 8;

/// OutOfMemoryErrors made beforehand, since there is no room when they are needed.
#[derive(Default)]
pub struct Spares {
    with_trace: Vec<Ref>,
    shared: Ref,
}

impl Spares {
    pub(super) fn roots(&mut self) -> impl Iterator<Item = &mut Ref> {
        self.with_trace.iter_mut().chain([&mut self.shared])
    }
}

impl Env {
    /// Makes an object the pending exception.
    pub fn throw(&mut self, exception: Obj) -> Abrupt {
        match self.raw(exception) {
            Ok(exception) => {
                self.stacks.exception = exception;
                Abrupt::Thrown
            }
            Err(abrupt) => abrupt,
        }
    }

    /// The object of an exception, which is then no longer pending. What is no exception is passed on.
    pub fn catch(&mut self, abrupt: Abrupt) -> Result<Obj> {
        match self.make_pending(abrupt) {
            Abrupt::Thrown => {
                let exception = std::mem::take(&mut self.stacks.exception);
                Ok(self.root(exception))
            }
            other => Err(other),
        }
    }

    /// Turns any exception into [`Abrupt::Thrown`], and tells a Violation where it happened.
    #[cold]
    pub(super) fn make_pending(&mut self, mut abrupt: Abrupt) -> Abrupt {
        self.raising += 1;
        let abrupt = loop {
            let built = match abrupt {
                Abrupt::Thrown | Abrupt::Halt => break abrupt,
                Abrupt::Violation(violation) => break violation.at(|| self.stacks.describe(&self.thread)).into(),
                _ if !self.vm.can_throw.load(Ordering::Relaxed) => break self.fail_to_boot(&abrupt),
                Abrupt::Raise(raise) if self.raising <= MAX_RAISING => self.throw_new(|env| env.build(&raise)),
                Abrupt::HeapExhausted => self.throw_new(Env::spare_error),
                Abrupt::Raise(_) | Abrupt::StackOverflow => self.throw_new(Env::stack_overflow),
            };
            abrupt = built;
        };
        self.raising -= 1;
        abrupt
    }

    /// Throws what `make` makes, or else whatever stopped it.
    pub fn throw_new(&mut self, make: impl FnOnce(&mut Env) -> Result<Obj>) -> Abrupt {
        let Err(abrupt) = self.scope::<std::convert::Infallible>(|env| {
            let exception = make(env)?;
            Err(env.throw(exception))
        });
        abrupt
    }

    fn fail_to_boot(&mut self, abrupt: &Abrupt) -> Abrupt {
        let what = match abrupt {
            Abrupt::Raise(raise) => format!("{}: {}", raise.class, raise.message.as_deref().unwrap_or_default()),
            Abrupt::HeapExhausted => "java.lang.OutOfMemoryError: Java heap space: the heap is too small".into(),
            _ => "java.lang.StackOverflowError: the stack is too small".into(),
        };
        self.halt(Err(RunError::Boot(format!("{what}\n{}", self.stacks.describe(&self.thread)))))
    }

    fn build(&mut self, Raise { class, message }: &Raise) -> Result<Obj> {
        let class =
            if class.contains('/') { self.boot_class(class) } else { self.boot_class(&format!("java/lang/{class}")) };
        self.new_exception(class?, message.as_deref())
    }

    fn new_exception(&mut self, class: ClassRef, message: Option<&str>) -> Result<Obj> {
        let descriptor = if message.is_some() { "(Ljava/lang/String;)V" } else { "()V" };
        match class.declared_method(Text::new("<init>"), Text::new(descriptor)) {
            Some(constructor) => {
                let message = message.map(|message| message.into_java(self)).transpose()?;
                self.construct_with(constructor, message.as_slice())
            }
            None => {
                self.initialize(class)?;
                let exception = self.without_constructor(class)?;
                self.set(exception, field!(THROWABLE, "detailMessage"), message).map(|()| exception)
            }
        }
    }

    fn stack_overflow(&mut self) -> Result<Obj> {
        let class = self.class(class!("java/lang/StackOverflowError"))?;
        self.without_constructor(class)
    }

    fn without_constructor(&mut self, class: ClassRef) -> Result<Obj> {
        let exception = self.new_instance(class)?;
        self.set_backtrace(exception, &Backtrace::of(self.stacks.activations()))?;
        Ok(exception)
    }

    pub fn set_backtrace(&mut self, exception: Obj, trace: &Backtrace) -> Result<()> {
        let stored = self.store_backtrace(trace)?;
        self.set(exception, field!(THROWABLE, "backtrace"), stored)?;
        self.set(exception, field!(THROWABLE, "depth"), trace.activations.len() as i32)
    }

    /// Allocates nothing.
    fn spare_error(&mut self) -> Result<Obj> {
        let (traced, shared) = {
            let mut spares = self.vm.spares.lock();
            (spares.with_trace.pop(), spares.shared)
        };
        let error = self.root(traced.unwrap_or(shared));
        if traced.is_some() {
            let trace = Backtrace::of(self.stacks.activations()).encode_within(SPARE_DEPTH);
            let room = self.get(error, field!(THROWABLE, "backtrace"))?;
            self.write_bytes(room, 0, &trace)?;
            self.set(error, field!(THROWABLE, "depth"), trace.len() as i32 / 8)?;
        }
        Ok(error)
    }

    /// Gets ready for the errors that leave no room to load or make anything. From then on exceptions can be thrown.
    pub fn prepare_errors(&mut self) -> Result<()> {
        let (overflow, exhausted) =
            (self.class(class!("java/lang/StackOverflowError"))?, self.class(class!("java/lang/OutOfMemoryError"))?);
        self.initialize(overflow)?;
        self.initialize(exhausted)?;
        let (longs, message) = (self.primitive_array_class(Kind::Long)?, self.literal(Text::new("Java heap space"))?);
        for number in 0..=SPARE_ERRORS {
            let error = self.new_instance(exhausted)?;
            self.set(error, field!(THROWABLE, "detailMessage"), message)?;
            if number == SPARE_ERRORS {
                self.vm.spares.lock().shared = self.raw(error)?;
            } else {
                let room = self.new_array(longs, SPARE_DEPTH)?;
                self.set(error, field!(THROWABLE, "backtrace"), room)?;
                self.vm.spares.lock().with_trace.push(self.raw(error)?);
            }
        }
        self.vm.can_throw.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// Throws `abrupt` with `cause` as its cause.
    pub fn caused_by(&mut self, abrupt: Abrupt, cause: Obj) -> Abrupt {
        self.throw_new(|env| {
            let is_new = matches!(abrupt, Abrupt::Raise(_));
            let exception = env.catch(abrupt)?;
            if is_new {
                env.set(exception, field!(THROWABLE, "cause"), cause)?;
            }
            Ok(exception)
        })
    }

    pub fn message_of(&mut self, exception: Obj) -> Result<Option<String>> {
        self.get(exception, field!(THROWABLE, "detailMessage"))
    }

    /// What has to be remembered to throw the like of an exception again.
    pub fn failure_of(&mut self, exception: Obj) -> Result<Failure> {
        let cause: Option<Obj> = self.get(exception, field!(THROWABLE, "cause"))?;
        let cause = if self.same(cause, Some(exception))? { None } else { cause };
        let mut describe = |exception| -> Result<Failure> {
            let class = self.class_of(exception)?.lineage().find(|class| class.is_boot());
            let class = class.map_or(THROWABLE.into(), |class| class.name().to_string());
            Ok(Failure { class, message: self.message_of(exception)?, cause: None })
        };
        let cause = cause.map(&mut describe).transpose()?.map(Box::new);
        Ok(Failure { cause, ..describe(exception)? })
    }

    pub fn exception_from(&mut self, failure: &Failure) -> Result<Obj> {
        let class = self.boot_class(&failure.class)?;
        let exception = self.new_exception(class, failure.message.as_deref())?;
        if let Some(cause) = &failure.cause {
            let cause = self.exception_from(cause)?;
            self.set(exception, field!(THROWABLE, "cause"), Value::from(cause))?;
        }
        Ok(exception)
    }

    /// An exception with its trace and causes, read without running Java code.
    pub fn describe_exception(&mut self, mut exception: Obj) -> Result<String> {
        let mut text = String::new();
        for _ in 0..MAX_RAISING {
            text += &self.class_of(exception)?.to_string();
            text.extend(self.message_of(exception)?.map(|message| format!(": {message}")));
            if let Some(stored) = self.get(exception, field!(THROWABLE, "backtrace"))? {
                text.extend(self.load_backtrace(stored)?.activations.iter().take(24).map(|at| format!("\n\tat {at}")));
            }
            match self.get(exception, field!(THROWABLE, "cause"))? {
                Some(cause) if !self.same(Some(cause), Some(exception))? => exception = cause,
                _ => break,
            }
            text += "\nCaused by: ";
        }
        Ok(text)
    }
}
