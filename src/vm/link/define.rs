//! Creates a class, with its `Class` object, and enters it in the method area (JVMS §5.3.5).

use std::sync::atomic::Ordering;

use super::seen::Seen;
use crate::Kind;
use crate::areas::{self, DefinitionError, LinkageError, LoaderId};
use crate::classfile::{Bytes, ClassFile, Flags, ParseOptions, Text};
use crate::layout::Origin;
use crate::memory::{Request, Scope};
use crate::verify::{self, DeriveOptions};
use crate::vm::meta::{ClassRef, ClassSource, FromFile};
use crate::vm::runtime::{Abrupt, Env, Obj, Result, Value, raise};

/// A request to define a class.
pub struct Definition<'a> {
    pub loader: LoaderId,
    /// The name that the class file must have, or that a hidden class gets.
    pub name: Option<Text<'a>>,
    pub bytes: Bytes,
    pub protection_domain: Option<Obj>,
    pub hidden: bool,
    /// Whether it lives as long as its loader. Only a hidden class may not.
    pub strong: bool,
    /// Whether its annotations speak to the VM, whoever its loader is.
    pub privileged: bool,
}

impl<'a> Definition<'a> {
    pub fn new(loader: LoaderId, name: Option<Text<'a>>, bytes: Bytes) -> Self {
        Definition { loader, name, bytes, protection_domain: None, hidden: false, strong: true, privileged: false }
    }
}

/// A class that no loader knows yet, with a handle that keeps it alive.
#[derive(Clone, Copy)]
pub(super) struct Created {
    class: ClassRef,
    mirror: Obj,
    strong: bool,
}

impl Env {
    /// Defines a class for a Java loader or a lookup.
    pub fn define_class(&mut self, definition: Definition<'_>) -> Result<ClassRef> {
        let created = self.derive(definition)?;
        if created.strong {
            self.keep_alive(created.class.loader, created.mirror)?;
        }
        self.register(created)?.or_else(|earlier| {
            let (loader, kind) = (
                self.describe_loader(created.class.loader)?,
                if earlier.is_interface() { "interface" } else { "class" },
            );
            let place = self.describe_place(earlier)?;
            let message = format!(
                "loader {loader} attempted duplicate {kind} definition for {earlier}. ({earlier} is in {place})"
            );
            Err(raise("LinkageError", message))
        })
    }

    /// Defines a class for one of the VM's own loaders. Threads may race to, and all get the first one's.
    pub(super) fn define_once(&mut self, definition: Definition<'_>) -> Result<ClassRef> {
        let created = self.derive(definition)?;
        Ok(self.register(created)?.unwrap_or_else(|winner| winner))
    }

    fn derive(&mut self, definition: Definition<'_>) -> Result<Created> {
        let Definition { loader, name, bytes, protection_domain, hidden, strong, privileged } = definition;
        let known = self.vm.loaders.lock().get(loader);
        let parse = ParseOptions {
            trusted: known.origin == Origin::Boot || known.makes_accessors,
            release: self.vm.format.release.feature() as u16,
            preview: known.origin == Origin::Boot || self.vm.options.preview,
        };
        let (in_jdk, skip_access_checks) = (known.origin != Origin::Application, parse.trusted);
        let options = DeriveOptions { parse, hidden, privileged: in_jdk, skip_access_checks };
        let key = name.filter(|_| !hidden).map(|name| (loader, name.to_buf()));
        if let Some(key) = key.as_ref().filter(|&key| !self.deriving.insert(key.clone())) {
            return Err(raise("ClassCircularityError", &key.1));
        }
        let derived = Seen::by(self, loader, |classes| verify::derive(bytes, name, options, classes));
        key.iter().for_each(|key| _ = self.deriving.remove(key));
        let derived = derived?;
        let source = FromFile {
            file: derived.file,
            loader,
            origin: known.origin,
            superclass: derived.superclass,
            interfaces: derived.interfaces,
            hidden: hidden.then(|| 0x8_0000_0000 + 0x400 * self.vm.hidden_classes.fetch_add(1, Ordering::Relaxed)),
            privileged: privileged || in_jdk,
            is_accessor: known.makes_accessors,
        };
        Ok(Created { strong, ..self.create(ClassSource::File(Box::new(source)), protection_domain)? })
    }

    /// Builds a class and its `Class` object. Unless it is then registered, a collection frees both.
    pub(super) fn create(&mut self, source: ClassSource, protection_domain: Option<Obj>) -> Result<Created> {
        let vm = self.vm.clone();
        let dead = std::mem::take(&mut *vm.dead_shapes.lock());
        dead.into_iter().for_each(|shape| self.heap().release_shape(shape));
        let class = vm.builder.build(source, &mut |shape| self.heap().define_shape(shape)).ok_or_else(metaspace)?;
        let class = vm.classes.add(class);
        if class.is("java/lang/Class") && vm.class_class.get().is_none() {
            vm.class_class.set(Some(class));
            vm.classes.for_each(|earlier| vm.classes.bind(earlier.mirror_shape(), class));
        }
        vm.class_class.get().iter().for_each(|class_class| vm.classes.bind(class.mirror_shape(), class_class));

        let mirror = self.allocate(Request { long_lived: true, ..Request::instance(class.mirror_shape()) });
        let mirror = mirror.inspect_err(|_| class.mirror.set(None))?;
        class.mirror.set(Some(self.raw(mirror)?));
        let (loader, module) = (self.loader_object(class.loader), self.module_of(class)?);
        let component = class.component.map(|component| self.mirror(component));
        for (name, value) in [
            ("klass", i64::from(class.id.0).into()),
            ("classLoader", loader.into()),
            ("module", module.into()),
            ("componentType", component.into()),
            ("protection_domain", protection_domain.into()),
            ("protectionDomain", protection_domain.into()),
            ("primitive", class.primitive.is_some().into()),
        ] {
            self.set_mirror_field(mirror, name, value)?;
        }
        if vm.release() >= 25 {
            self.set_mirror_field(mirror, "modifiers", class.modifiers().0.into())?;
        }
        Ok(Created { class, mirror, strong: true })
    }

    /// Sets an instance field of a `Class` object, in the releases that have it.
    pub fn set_mirror_field(&mut self, mirror: Obj, name: &str, value: Value) -> Result<()> {
        let field = self.vm.builder.mirror_field(name);
        field.map_or(Ok(()), |field| self.store(mirror, field.offset as usize, field.kind, value))
    }

    /// Enters a class in the method area. The inner error is the class that has its name already.
    pub(super) fn register(&mut self, created: Created) -> Result<std::result::Result<ClassRef, ClassRef>> {
        let (class, element) = (created.class, created.class.element_class());
        let interfaces: Vec<_> = class.interfaces.iter().map(|interface| interface.id).collect();
        let definition = areas::Definition {
            hidden: element.hidden || class.primitive.is_some(),
            is_interface: class.is_interface(),
            superclass: class.superclass.map(|superclass| superclass.id),
            interfaces: &interfaces,
            ..areas::Definition::new(class.id, class.loader, class.name().as_bytes(), class.footprint())
        };
        let immortal = match class.component {
            Some(component) => component.is_immortal(),
            None => created.strong && self.vm.loaders.lock().get(class.loader).built_in,
        };
        let crowded = self.vm.method_area.lock().bytes() > self.vm.unloading_threshold.load(Ordering::Relaxed);
        for collection in [crowded.then_some(Scope::Full), Some(Scope::Full), Some(Scope::LastResort)] {
            collection.map(|scope| self.collect(scope)).transpose()?;
            let mut area = self.vm.method_area.lock();
            if let Some(earlier) = class.component.and_then(|component| component.array_class.get()) {
                return Ok(Err(earlier));
            }
            match area.define(definition, class)? {
                Ok(()) => {
                    class.immortal.store(immortal, Ordering::Relaxed);
                    if class.file().is_none() {
                        class.component.iter().for_each(|component| component.array_class.set(Some(class)));
                        class.set_linked();
                        class.set_initialized();
                    }
                    return Ok(Ok(class));
                }
                Err(DefinitionError::Linkage(LinkageError::Duplicate { .. })) => {
                    return Ok(area.find(class.loader, class.name().as_bytes()).map_or(Ok(class), Err));
                }
                Err(DefinitionError::Linkage(LinkageError::Constraint { .. })) => {
                    drop(area);
                    return Err(self.constraint_violation(class.loader, class));
                }
                Err(DefinitionError::OutOfMemory(_)) => {}
            }
        }
        Err(metaspace())
    }

    /// Loads the classes that every other needs, and makes the primitive ones.
    pub fn load_first_classes(&mut self) -> Result<()> {
        self.boot_class("java/lang/Object")?;
        self.boot_class("java/lang/Class")?;
        let kinds = Kind::ALL.into_iter().filter(|&kind| kind != Kind::Reference).map(Some);
        for kind in kinds.chain([None]) {
            let created = self.create(ClassSource::Primitive(kind), None)?;
            self.vm.primitives[kind.map_or(9, |kind| kind as usize)].set(Some(created.class));
            _ = self.register(created)?;
        }
        Ok(())
    }
}

fn metaspace() -> Abrupt {
    raise("OutOfMemoryError", "Metaspace")
}

impl crate::vm::meta::Class {
    /// As `Class.getModifiers` gives them: those of the source, if the class is nested.
    pub fn modifiers(&self) -> Flags {
        const VISIBILITY: u16 = Flags::PUBLIC.0 | Flags::PRIVATE.0 | Flags::PROTECTED.0;
        if let Some(component) = self.component {
            return Flags(component.modifiers().0 & VISIBILITY) | Flags::ABSTRACT | Flags::FINAL;
        }
        let nested =
            |file: &ClassFile| file.inner_classes().find(|entry| entry.inner == file.name()).map(|entry| entry.flags);
        Flags(self.file().and_then(nested).unwrap_or(self.flags).0 & !Flags::SUPER.0)
    }
}
