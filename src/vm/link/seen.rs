//! The loaded classes as the verifier sees them. `jvmem verify` makes the same checks on its own.

use std::cell::{Cell, RefCell};

use super::resolve::file_of;
use crate::areas::LoaderId;
use crate::classfile::{ClassFile, Text};
use crate::verify::Classes;
use crate::vm::meta::ClassRef;
use crate::vm::runtime::{Abrupt, Env, Result};

pub struct Seen<'a> {
    env: RefCell<&'a mut Env>,
    loader: LoaderId,
    /// What went wrong in a question that the verifier expects a plain answer to.
    failure: Cell<Option<Abrupt>>,
}

impl Seen<'_> {
    /// Runs a check on a class of this loader.
    pub fn by<T>(env: &mut Env, loader: LoaderId, check: impl FnOnce(&mut Seen<'_>) -> Result<T>) -> Result<T> {
        let mut seen = Seen { env: RefCell::new(env), loader, failure: Cell::new(None) };
        let result = check(&mut seen);
        seen.failure.take().map_or(result, Err)
    }
}

impl Classes for Seen<'_> {
    type Class = ClassRef;
    type Error = Abrupt;

    fn load(&mut self, name: Text<'_>) -> Result<ClassRef> {
        self.env.get_mut().load_class(self.loader, name)
    }

    fn file(&self, class: ClassRef) -> &ClassFile {
        file_of(class)
    }

    fn superclass(&self, class: ClassRef) -> Option<ClassRef> {
        class.superclass
    }

    fn same_loader(&self, class: ClassRef) -> bool {
        class.loader == self.loader
    }

    fn same_module(&self, class: ClassRef, name: Text<'_>) -> bool {
        let env = self.env.borrow();
        let loaders = env.vm.loaders.lock();
        let module_of = |name: Text<'_>| loaders.module_of(self.loader, name.package());
        self.same_loader(class) && module_of(name) == module_of(class.name())
    }

    fn is_exported(&self, class: ClassRef, name: Text<'_>) -> bool {
        let visible = self.env.borrow_mut().is_visible(self.loader, name.package(), class);
        visible.map_err(|abrupt| self.failure.set(Some(abrupt))).unwrap_or(false)
    }
}
