//! Links a class (JVMS §5.4) and initialises it (JVMS §5.5).

use super::resolve::file_of;
use super::seen::Seen;
use crate::areas::Initialization;
use crate::classfile::Text;
use crate::verify;
use crate::vm::meta::{ClassRef, Failure};
use crate::vm::runtime::{Abrupt, Env, Obj, Result, class, method, raise};

impl Env {
    /// Verifies a class and its supertypes, unless that has been done.
    pub fn link(&mut self, class: ClassRef) -> Result<()> {
        if class.is_linked() {
            return Ok(());
        }
        self.check_host_stack()?;
        class.superclass.iter().chain(&class.interfaces).try_for_each(|supertype| self.link(supertype))?;
        if let Some(failure) = class.link_failure.get() {
            return Err(self.throw_new(|env| env.exception_from(failure)));
        }
        if !class.trusted {
            let verified =
                self.scope(|env| Seen::by(env, class.loader, |classes| verify::verify(file_of(class), class, classes)));
            if let Err(abrupt) = verified {
                let (exception, failure) = self.linkage_failure(abrupt)?;
                _ = class.link_failure.set(failure);
                return Err(self.throw(exception));
            }
        }
        self.constrain_overrides(class)?;
        self.vm.method_area.lock().link(class.id)?;
        class.set_linked();
        Ok(())
    }

    /// A LinkageError and what is to be remembered of it. Any other exception is passed on, for it may not recur.
    pub fn linkage_failure(&mut self, abrupt: Abrupt) -> Result<(Obj, Box<Failure>)> {
        let (exception, linkage_error) = (self.catch(abrupt)?, self.class(class!("java/lang/LinkageError"))?);
        if !self.is_instance(exception, linkage_error)? {
            return Err(self.throw(exception));
        }
        Ok((exception, Box::new(self.failure_of(exception)?)))
    }

    /// Returns once the class is initialised, or at once if this thread is initialising it.
    #[inline]
    pub fn initialize(&mut self, class: ClassRef) -> Result<()> {
        if class.is_initialized() { Ok(()) } else { self.scope(|env| env.initialize_now(class)) }
    }

    fn initialize_now(&mut self, class: ClassRef) -> Result<()> {
        self.check_host_stack()?;
        self.link(class)?;
        let thread = u64::from(self.thread.id);
        loop {
            let mut area = self.vm.method_area.lock();
            match area.begin_initialization(class.id, thread)? {
                Initialization::Run => break,
                Initialization::Recursive | Initialization::Done => return Ok(()),
                Initialization::Wait { .. } => self.vm.initialization_waiters.lock().push(self.thread.clone()),
                Initialization::Erroneous => {
                    drop(area);
                    return Err(self.erroneous(class)?);
                }
            }
            drop(area);
            self.park(None)?;
        }

        let outcome = match self.run_initializers(class) {
            Err(abrupt) if abrupt.is_exception() => Err(self.catch(abrupt)?),
            other => Ok(other?),
        };
        if let Err(exception) = outcome {
            let (thrown, message) = (self.class_of(exception)?, self.message_of(exception)?);
            let message = message.map(|message| format!(": {message}")).unwrap_or_default();
            let message = Some(format!("Exception {thrown}{message} [in thread \"{}\"]", self.thread.name));
            let stand_in = Failure { class: "java/lang/ExceptionInInitializerError".into(), message, cause: None };
            _ = class.initialization_failure.set(Box::new(stand_in));
        }
        let mut area = self.vm.method_area.lock();
        area.finish_initialization(class.id, thread, outcome.is_ok())?;
        if outcome.is_ok() {
            class.set_initialized();
        }
        drop(area);
        let waiters = std::mem::take(&mut *self.vm.initialization_waiters.lock());
        waiters.iter().for_each(|waiter| self.vm.wake(waiter));
        outcome.map_err(|exception| self.throw_new(|env| env.as_error(exception)))
    }

    fn run_initializers(&mut self, class: ClassRef) -> Result<()> {
        for field in class.fields() {
            if let Some(index) = field.declared.filter(|_| field.flags.is_static()).and_then(|f| f.constant_value()) {
                self.scope(|env| {
                    let value = env.constant_value(class, index)?;
                    env.store_place(field.place, field.kind, value)
                })?;
            }
        }
        if !class.is_interface() {
            class.superclass.map(|superclass| self.initialize(superclass)).transpose()?;
            // Each interface comes after its own superinterfaces in this list.
            let inherited = class.superclass.map_or(0, |superclass| superclass.implemented.len());
            for implemented in &class.implemented[inherited..] {
                let interface = implemented.interface;
                if !interface.is_initialized()
                    && interface
                        .methods()
                        .iter()
                        .any(|m| !m.flags.is_abstract() && !m.is_static() && !m.name().starts_with("<"))
                {
                    self.initialize(interface)?;
                }
            }
        }
        let initializer = class.declared_method(Text::new("<clinit>"), Text::new("()V"));
        initializer.map(|initializer| self.invoke(initializer, &[])).transpose().map(drop)
    }

    fn as_error(&mut self, exception: Obj) -> Result<Obj> {
        let error = self.class(class!("java/lang/Error"))?;
        if self.is_instance(exception, error)? {
            return Ok(exception);
        }
        self.construct(
            method!("java/lang/ExceptionInInitializerError", "<init>", "(Ljava/lang/Throwable;)V"),
            &[exception.into()],
        )
    }

    fn erroneous(&mut self, class: ClassRef) -> Result<Abrupt> {
        let error = raise("NoClassDefFoundError", format_args!("Could not initialize class {class}"));
        let Some(failure) = class.initialization_failure.get() else { return Ok(error) };
        let cause = self.exception_from(failure)?;
        Ok(self.caused_by(error, cause))
    }
}
