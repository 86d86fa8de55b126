//! Linking and initialisation (JVMS §5.4, §5.5).

use std::fmt;

use super::{ClassEntry, MethodArea};
use crate::memory::ShapeId;
use crate::rule::require;
use crate::{Checked, Rule, Violation};

/// How far a class has come. It never goes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassState {
    /// Defined, with its supertypes.
    Loaded,
    /// Verified and prepared.
    Linked,
    /// Its initialiser, or that of a supertype, is running.
    BeingInitialized {
        /// The thread that runs it.
        thread: u64,
    },
    /// Ready for use.
    Initialized,
    /// Its initialisation failed, and is never tried again.
    Erroneous,
}

/// What a thread that needs a class initialised has to do: steps 2 to 6 of JVMS §5.5.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Initialization {
    /// Initialise the supertypes, run `<clinit>`, then call [`MethodArea::finish_initialization`].
    Run,
    /// Go on: this very thread is initialising it.
    Recursive,
    /// Wait until another thread has finished, then ask again.
    Wait {
        /// That thread.
        thread: u64,
    },
    /// Go on: it is initialised.
    Done,
    /// Throw `NoClassDefFoundError`.
    Erroneous,
}

impl<C: Copy> MethodArea<C> {
    /// Records that a class is linked, unless it is already. Its supertypes have to be.
    pub fn link(&mut self, id: ShapeId) -> Checked<()> {
        let class = self.entry(id)?;
        if class.state == ClassState::Loaded {
            self.check_linked_after_supertypes(class, ClassState::Linked)?;
            self.entry_mut(id)?.state = ClassState::Linked;
        }
        Ok(())
    }

    /// Decides what `thread` does about a linked class. On [`Initialization::Run`] the class is that thread's.
    pub fn begin_initialization(&mut self, id: ShapeId, thread: u64) -> Checked<Initialization> {
        let class = self.entry_mut(id)?;
        Ok(match class.state {
            ClassState::Loaded => {
                return Err(Violation::new(Rule::MethodAreaStateOrder, format_args!("{class} is not linked")));
            }
            ClassState::BeingInitialized { thread: other } if other != thread => Initialization::Wait { thread: other },
            ClassState::BeingInitialized { .. } => Initialization::Recursive,
            ClassState::Initialized => Initialization::Done,
            ClassState::Erroneous => Initialization::Erroneous,
            ClassState::Linked => {
                class.state = ClassState::BeingInitialized { thread };
                Initialization::Run
            }
        })
    }

    /// Ends the initialisation that `thread` was told to run. The runtime then wakes those who wait.
    pub fn finish_initialization(&mut self, id: ShapeId, thread: u64, succeeded: bool) -> Checked<()> {
        let (class, running) = (self.entry(id)?, ClassState::BeingInitialized { thread });
        let state = class.state;
        require!(
            Rule::MethodAreaInitializedOnce,
            state == running,
            "thread {thread} finishes {class}, which is {state}"
        );
        if let Some(superclass) = class.superclass.filter(|_| succeeded && !class.is_interface) {
            let state = self.entry(superclass)?.state;
            let ready = state == ClassState::Initialized || state == running;
            require!(Rule::MethodAreaSupertypesFirst, ready, "{class} is initialised, but its superclass is {state}");
        }
        self.entry_mut(id)?.state = if succeeded { ClassState::Initialized } else { ClassState::Erroneous };
        Ok(())
    }

    pub(super) fn check_linked_after_supertypes(&self, class: &ClassEntry<C>, state: ClassState) -> Checked<()> {
        for id in class.supertypes().filter(|_| state != ClassState::Loaded) {
            let supertype = self.entry(id)?;
            let linked = supertype.state != ClassState::Loaded;
            require!(Rule::MethodAreaSupertypesFirst, linked, "{class} is linked before {supertype}");
        }
        Ok(())
    }
}

impl fmt::Display for ClassState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ClassState::Loaded => f.write_str("loaded"),
            ClassState::Linked => f.write_str("linked"),
            ClassState::BeingInitialized { thread } => write!(f, "being initialised by thread {thread}"),
            ClassState::Initialized => f.write_str("initialised"),
            ClassState::Erroneous => f.write_str("erroneous"),
        }
    }
}
