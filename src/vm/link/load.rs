//! Finds a class by name, through a loader (JVMS §5.3).

use super::Definition;
use crate::Kind;
use crate::areas::LoaderId;
use crate::classfile::{Text, descriptor};
use crate::layout::Origin;
use crate::vm::library::Library;
use crate::vm::meta::{ClassRef, ClassSource};
use crate::vm::runtime::{Abrupt, Env, IntoJava, Loader, Obj, Result, class, field, method, raise};

const CLASS_LOADER: &str = "java/lang/ClassLoader";
const MAX_DIMENSIONS: usize = 255;

impl Env {
    /// The class that a loader means by a name. Its absence is a NoClassDefFoundError.
    pub fn load_class(&mut self, loader: LoaderId, name: Text<'_>) -> Result<ClassRef> {
        let missing = || raise("NoClassDefFoundError", name);
        let cause = match self.find_class(loader, name) {
            Ok(Some(class)) => return Ok(class),
            Ok(None) if self.vm.is_embedded() && name.starts_with("java") => {
                let hint = "the embedded class library does not have it; pass --jdk with the home of a JDK";
                return Err(raise("NoClassDefFoundError", format_args!("{name} ({hint})")));
            }
            Ok(None) if loader == LoaderId::BOOT => return Err(missing()),
            Ok(None) => self.catch(raise("ClassNotFoundException", name.dotted()))?,
            Err(Abrupt::Thrown) => self.catch(Abrupt::Thrown)?,
            Err(other) => return Err(other),
        };
        let not_found = self.class(class!("java/lang/ClassNotFoundException"))?;
        Err(if self.is_instance(cause, not_found)? { self.caused_by(missing(), cause) } else { self.throw(cause) })
    }

    /// The class of a field descriptor, or of `V`.
    pub fn load_type(&mut self, loader: LoaderId, field: Text<'_>) -> Result<ClassRef> {
        match descriptor::class_name(field) {
            Some(name) => self.load_class(loader, name),
            None => Ok(self.primitive_class(descriptor::kind(field))),
        }
    }

    /// Like `load_class`, but a loader's ClassNotFoundException is passed on, and the VM's own loaders give `None`.
    pub fn find_class(&mut self, loader: LoaderId, name: Text<'_>) -> Result<Option<ClassRef>> {
        if name.starts_with("[") {
            return self.find_array_class(loader, name);
        }
        if let Some(class) = self.loaded_class(loader, name) {
            return Ok(Some(class));
        }
        self.check_host_stack()?;
        let known = self.vm.loaders.lock().get(loader);
        self.scope(|env| match env.handle(known.object) {
            None if loader == LoaderId::BOOT => env.find_boot_class(name),
            None => env.find_embedded_application_class(loader, name),
            // The JDK's own loaders leave the boot loader's packages to it, and asking them would only take longer.
            Some(_) if known.built_in && env.vm.loaders.lock().module_of(LoaderId::BOOT, name.package()).is_some() => {
                env.find_class(LoaderId::BOOT, name)?.map(|class| env.record_initiating(loader, class)).transpose()
            }
            Some(object) => env.ask_loader(loader, object, name),
        })
    }

    pub fn loaded_class(&self, loader: LoaderId, name: Text<'_>) -> Option<ClassRef> {
        self.vm.method_area.lock().find(loader, name.as_bytes())
    }

    fn find_array_class(&mut self, loader: LoaderId, name: Text<'_>) -> Result<Option<ClassRef>> {
        let dimensions = descriptor::dimensions(name);
        let element = match &name.as_bytes()[dimensions..] {
            _ if dimensions > MAX_DIMENSIONS => None,
            [b'L', element @ .., b';'] if !element.starts_with(b"[") => {
                self.find_class(loader, Text::from_bytes(element))?
            }
            &[letter] => Kind::from_descriptor(letter)
                .filter(|&kind| kind != Kind::Reference)
                .map(|kind| self.primitive_class(Some(kind))),
            _ => None,
        };
        element.map(|element| (0..dimensions).try_fold(element, |class, _| self.array_class(class))).transpose()
    }

    /// The class of arrays of a class (JVMS §5.3.3).
    #[inline]
    pub fn array_class(&mut self, component: ClassRef) -> Result<ClassRef> {
        component.array_class.get().map_or_else(|| self.scope(|env| env.create_array_class(component)), Ok)
    }

    fn create_array_class(&mut self, component: ClassRef) -> Result<ClassRef> {
        if descriptor::dimensions(component.name()) >= MAX_DIMENSIONS || component.kind().is_none() {
            return Err(Abrupt::bare("IllegalArgumentException"));
        }
        let supertypes = [
            self.class(class!("java/lang/Object"))?,
            self.class(class!("java/lang/Cloneable"))?,
            self.class(class!("java/io/Serializable"))?,
        ];
        let created = self.create(ClassSource::Array { component, supertypes }, None)?;
        // The component's `Class` object keeps the winner of a race alive; the loser is garbage.
        let class = self.register(created)?.unwrap_or_else(|winner| winner);
        let mirror = self.mirror(class);
        self.store_place(component.constants.array_class_place(), Kind::Reference, mirror.into())?;
        component.array_class.set(Some(class));
        Ok(class)
    }

    fn find_boot_class(&mut self, name: Text<'_>) -> Result<Option<ClassRef>> {
        let module = {
            let loaders = self.vm.loaders.lock();
            let module = loaders.module_of(LoaderId::BOOT, name.package()).map(|(module, _)| module);
            if loaders.has_modules() { module } else { Some("java.base".into()) }
        };
        let Some(module) = module else { return Ok(None) };
        let bytes = self.vm.library.boot_bytes(&module, name).map_err(|error| raise("InternalError", error))?;
        bytes.map(|bytes| self.define_once(Definition::new(LoaderId::BOOT, Some(name), bytes))).transpose()
    }

    fn find_embedded_application_class(&mut self, loader: LoaderId, name: Text<'_>) -> Result<Option<ClassRef>> {
        if let Some(class) = self.find_class(LoaderId::BOOT, name)? {
            return self.record_initiating(loader, class).map(Some);
        }
        let Library::Embedded(path) = &self.vm.library else { return Ok(None) };
        let bytes = match self.vm.options.classes.iter().find(|(known, _)| name == known.as_str()) {
            Some((_, bytes)) => Some(bytes.clone()),
            None => {
                path.find_class(name).map_err(|error| raise("NoClassDefFoundError", error))?.map(|found| found.bytes)
            }
        };
        bytes.map(|bytes| self.define_once(Definition::new(loader, Some(name), bytes))).transpose()
    }

    fn ask_loader(&mut self, loader: LoaderId, object: Obj, name: Text<'_>) -> Result<Option<ClassRef>> {
        let dotted: Vec<_> =
            name.utf16().map(|unit| if unit == u16::from(b'/') { b'.'.into() } else { unit }).collect();
        let arguments = [object.into(), self.new_string(&dotted)?.into()];
        let load_class = method!(CLASS_LOADER, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");
        let ask = |env: &mut Env| env.call::<Option<ClassRef>>(load_class, &arguments);
        // A loader that has not said that it can load in parallel counts on the VM to lock it.
        let is_parallel = self.get::<Option<Obj>>(object, field!(CLASS_LOADER, "parallelLockMap"))?.is_some();
        let class = if is_parallel { ask(self) } else { self.synchronized(object, ask) }?;
        let class = class.filter(|class| class.name() == name && !class.hidden && class.file().is_some());
        class.map(|class| self.record_initiating(loader, class)).transpose()
    }

    /// From now on the loader means this class by its name, unless it has already answered with another.
    fn record_initiating(&mut self, loader: LoaderId, class: ClassRef) -> Result<ClassRef> {
        if class.loader != loader && !class.is_immortal() {
            let mirror = self.mirror(class);
            self.keep_alive(loader, mirror)?;
        }
        let mut area = self.vm.method_area.lock();
        if let Some(earlier) = area.find(loader, class.name().as_bytes()) {
            return Ok(earlier);
        }
        let recorded = area.record_initiating(loader, class.id)?;
        drop(area);
        recorded.map(|()| class).map_err(|_| self.constraint_violation(loader, class))
    }

    pub(super) fn constraint_violation(&mut self, loader: LoaderId, class: ClassRef) -> Abrupt {
        let kind = if class.is_interface() { "interface" } else { "class" };
        self.describe_loader(loader).map_or_else(std::convert::identity, |loader| {
            let why = format!("A different {kind} with the same name was previously loaded by another loader.");
            raise(
                "LinkageError",
                format_args!("loader constraint violation: loader {loader} wants to load {kind} {class}. {why}"),
            )
        })
    }

    /// Makes an object live as long as a loader, by way of the list in which the loader holds its classes.
    pub fn keep_alive(&mut self, loader: LoaderId, object: Obj) -> Result<()> {
        let loader = self.loader_object(loader);
        loader.map_or(Ok(()), |loader| self.call(method!(CLASS_LOADER, "addClass"), &[loader.into(), object.into()]))
    }

    pub fn loader_object(&mut self, loader: LoaderId) -> Option<Obj> {
        let object = self.vm.loaders.lock().get(loader).object;
        self.handle(object)
    }

    /// The VM's id for a `ClassLoader`, which it gets when it is first met.
    pub fn loader_id(&mut self, object: Option<Obj>) -> Result<LoaderId> {
        let Some(object) = object else { return Ok(LoaderId::BOOT) };
        let (slot, class) = (self.field(field!(CLASS_LOADER, "loader_data"))?, self.class_of(object)?);
        let vm = self.vm.clone();
        let mut loaders = vm.loaders.lock();
        let known = self.load(object, slot.offset(), Kind::Long)?.bits();
        if known != 0 {
            return Ok(LoaderId(known as u32));
        }
        let id = vm.method_area.lock().add_loader();
        let is_platform = class.is("jdk/internal/loader/ClassLoaders$PlatformClassLoader");
        let loader = Loader {
            object: self.raw(object)?,
            origin: if is_platform { Origin::Platform } else { Origin::Application },
            built_in: is_platform || class.is("jdk/internal/loader/ClassLoaders$AppClassLoader"),
            makes_accessors: class.is("jdk/internal/reflect/DelegatingClassLoader"),
        };
        loaders.add(id, loader);
        let number = i64::from(id.0).into_java(self)?;
        self.store(object, slot.offset(), Kind::Long, number).map(|()| id)
    }

    /// The name of a class's module, unless that is an unnamed one.
    pub fn module_name(&self, class: ClassRef) -> Option<std::sync::Arc<str>> {
        let element = class.element_class();
        if element.primitive.is_some() || self.vm.is_embedded() && element.is_boot() {
            return Some("java.base".into());
        }
        self.vm.loaders.lock().module_of(element.loader, element.name().package()).map(|(name, _)| name)
    }

    /// The `Module` object of a class, once the module system has started.
    pub fn module_of(&mut self, class: ClassRef) -> Result<Option<Obj>> {
        let element = class.element_class();
        let package = if element.primitive.is_some() { Text::new("java/lang") } else { element.name().package() };
        self.module_of_package(element.loader, package)
    }

    pub(super) fn module_of_package(&mut self, loader: LoaderId, package: Text<'_>) -> Result<Option<Obj>> {
        let (named, boot_unnamed) = {
            let loaders = self.vm.loaders.lock();
            // Until java.base is defined, all classes are its own, and get their module then.
            let boot_unnamed = if loaders.has_modules() { loaders.boot_unnamed_module } else { Default::default() };
            (loaders.module_of(loader, package), boot_unnamed)
        };
        match (named, self.loader_object(loader)) {
            (Some((_, module)), _) => Ok(self.handle(module)),
            (None, Some(loader)) => self.get(loader, field!(CLASS_LOADER, "unnamedModule")),
            (None, None) => Ok(self.handle(boot_unnamed)),
        }
    }
}
