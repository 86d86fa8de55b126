//! The class loaders and named modules that the VM has met.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use crate::areas::LoaderId;
use crate::classfile::{Text, TextBuf};
use crate::layout::Origin;
use crate::memory::Ref;

/// What the VM knows of a loader.
#[derive(Clone, Copy)]
pub struct Loader {
    /// Its `ClassLoader`. The boot loader has none, nor has the embedded library's application loader.
    pub object: Ref,
    pub origin: Origin,
    /// Whether it is one of the JDK's own three, which are never unloaded.
    pub built_in: bool,
    /// Whether it defines the accessors that reflection generates, which are exempt from all checks.
    pub makes_accessors: bool,
}

impl Loader {
    pub const fn without_object(origin: Origin) -> Loader {
        Loader { object: Ref::NULL, origin, built_in: true, makes_accessors: false }
    }
}

struct Module {
    name: Arc<str>,
    version: Option<TextBuf>,
    object: Ref,
    loader: LoaderId,
}

#[derive(Default)]
pub struct Loaders {
    loaders: BTreeMap<LoaderId, Loader>,
    /// By number. Those of dead loaders are gone.
    modules: BTreeMap<u32, Module>,
    packages: HashMap<LoaderId, HashMap<TextBuf, u32>>,
    pub boot_unnamed_module: Ref,
    /// The loader of the embedded library's applications.
    pub application: Option<LoaderId>,
}

impl Loaders {
    pub fn add(&mut self, id: LoaderId, loader: Loader) {
        self.loaders.insert(id, loader);
    }

    pub fn get(&self, id: LoaderId) -> Loader {
        self.loaders.get(&id).copied().unwrap_or(Loader::without_object(Origin::Boot))
    }

    pub fn add_module(
        &mut self,
        loader: LoaderId,
        (name, version): (&str, Option<TextBuf>),
        object: Ref,
        packages: Vec<TextBuf>,
    ) {
        let number = self.modules.last_key_value().map_or(0, |(last, _)| last + 1);
        self.modules.insert(number, Module { name: name.into(), version, object, loader });
        self.packages.entry(loader).or_default().extend(packages.into_iter().map(|package| (package, number)));
    }

    /// The name and the `Module` object of the named module that a loader has a package in.
    pub fn module_of(&self, loader: LoaderId, package: Text<'_>) -> Option<(Arc<str>, Ref)> {
        self.module(loader, package).map(|module| (module.name.clone(), module.object))
    }

    pub fn module_version(&self, loader: LoaderId, package: Text<'_>) -> Option<TextBuf> {
        self.module(loader, package)?.version.clone()
    }

    fn module(&self, loader: LoaderId, package: Text<'_>) -> Option<&Module> {
        self.modules.get(self.packages.get(&loader)?.get(package.as_bytes())?)
    }

    pub fn has_modules(&self) -> bool {
        !self.modules.is_empty()
    }

    /// Shows a collection what is never unloaded. All is updated by [`Loaders::sweep`].
    pub(super) fn visit_immortal(&self, visit: &mut dyn FnMut(Ref)) {
        let built_in = self.loaders.values().filter(|loader| loader.built_in).map(|loader| loader.object);
        let modules =
            self.modules.values().filter(|module| self.get(module.loader).built_in).map(|module| module.object);
        built_in.chain(modules).chain([self.boot_unnamed_module]).filter(|object| !object.is_null()).for_each(visit);
    }

    /// Shows a young collection everything, since it unloads nothing.
    pub(super) fn visit_all(&self, visit: &mut dyn FnMut(Ref)) {
        let objects = self.loaders.values().map(|loader| loader.object).chain(self.modules.values().map(|m| m.object));
        objects.chain([self.boot_unnamed_module]).filter(|object| !object.is_null()).for_each(visit);
    }

    /// Follows the objects that have moved, and returns the loaders that are dead.
    pub(super) fn sweep(&mut self, survivor: &mut dyn FnMut(Ref) -> Option<Ref>) -> BTreeSet<LoaderId> {
        let mut update =
            |object: &mut Ref| object.is_null() || survivor(*object).map(|moved| *object = moved).is_some();
        let dead: BTreeSet<_> =
            self.loaders.extract_if(.., |_, loader| !update(&mut loader.object)).map(|(id, _)| id).collect();
        self.modules.retain(|_, module| !dead.contains(&module.loader) && update(&mut module.object));
        dead.iter().for_each(|loader| _ = self.packages.remove(loader));
        update(&mut self.boot_unnamed_module);
        dead
    }
}
