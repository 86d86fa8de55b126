//! The method area (`spec/method-area.md`): classes by loader, and the bytes they take.

mod constraints;
mod states;
mod unloading;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use constraints::Constraints;
use foldhash::HashMap;
pub use states::{ClassState, Initialization};

use super::{DefinitionError, LinkageError, OutOfMemoryError, picture};
use crate::memory::ShapeId;
use crate::rule::require;
use crate::{Checked, Rule, Violation};

type Name = Arc<[u8]>;

/// The loaded classes (JVMS §2.5.4, §5.3). `C` is the runtime's own handle to a class.
///
/// ```
/// use jvmem::areas::{Definition, Initialization, LoaderId, MethodArea};
/// use jvmem::memory::ShapeId;
///
/// let mut area = MethodArea::new(1 << 20);
/// let (object, app) = (ShapeId(1), area.add_loader());
/// area.define(Definition::new(object, LoaderId::BOOT, b"java/lang/Object", 600), "Object")??;
/// area.record_initiating(app, object)??;
/// assert_eq!(area.find(app, b"java/lang/Object"), Some("Object"));
///
/// area.link(object)?;
/// assert_eq!(area.begin_initialization(object, 1)?, Initialization::Run);
/// assert_eq!(area.begin_initialization(object, 2)?, Initialization::Wait { thread: 1 });
/// area.finish_initialization(object, 1, true)?;
/// area.check()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct MethodArea<C> {
    classes: HashMap<ShapeId, ClassEntry<C>>,
    /// For each loader, the classes of which it is the defining or an initiating loader.
    names: HashMap<LoaderId, HashMap<Name, ShapeId>>,
    constraints: Constraints,
    loaders_made: u32,
    classes_defined: u64,
    bytes: usize,
    limit: usize,
}

/// A class loader. No id is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoaderId(pub u32);

impl LoaderId {
    /// The bootstrap loader, which every method area has.
    pub const BOOT: LoaderId = LoaderId(0);
}

impl fmt::Display for LoaderId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == LoaderId::BOOT { f.write_str("loader 'bootstrap'") } else { write!(f, "loader {}", self.0) }
    }
}

/// A class to define.
#[derive(Clone, Copy, Debug)]
pub struct Definition<'a> {
    /// The class pointer of its instances, by which it is known from now on.
    pub id: ShapeId,
    /// Its defining loader.
    pub loader: LoaderId,
    /// Its name as a class file has it.
    pub name: &'a [u8],
    /// Whether no loader knows it by name, so that it can be unloaded alone.
    pub hidden: bool,
    /// Whether it is an interface, whose initialisation does not involve its superclass.
    pub is_interface: bool,
    /// Its direct superclass.
    pub superclass: Option<ShapeId>,
    /// Its direct superinterfaces.
    pub interfaces: &'a [ShapeId],
    /// What it takes of the limit.
    pub bytes: usize,
}

impl<'a> Definition<'a> {
    /// An ordinary class with no supertypes.
    pub const fn new(id: ShapeId, loader: LoaderId, name: &'a [u8], bytes: usize) -> Self {
        Definition { id, loader, name, hidden: false, is_interface: false, superclass: None, interfaces: &[], bytes }
    }
}

/// A loaded class. The fields are those of its [`Definition`].
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct ClassEntry<C> {
    pub id: ShapeId,
    pub loader: LoaderId,
    pub name: Arc<[u8]>,
    pub hidden: bool,
    pub is_interface: bool,
    pub superclass: Option<ShapeId>,
    pub interfaces: Box<[ShapeId]>,
    /// With all that was charged since.
    pub bytes: usize,
    /// How far it has come.
    pub state: ClassState,
    /// The runtime's handle.
    pub handle: C,
    serial: u64,
}

impl<C> ClassEntry<C> {
    fn supertypes(&self) -> impl Iterator<Item = ShapeId> {
        self.superclass.into_iter().chain(self.interfaces.iter().copied())
    }
}

impl<C> fmt::Display for ClassEntry<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", binary_name(&self.name).escape_debug())
    }
}

fn binary_name(name: &[u8]) -> String {
    String::from_utf8_lossy(name).replace('/', ".")
}

impl<C: Copy> MethodArea<C> {
    /// An area with the bootstrap loader alone, that may take `limit` bytes: `-XX:MaxMetaspaceSize`.
    pub fn new(limit: usize) -> Self {
        MethodArea {
            classes: HashMap::default(),
            names: [(LoaderId::BOOT, HashMap::default())].into_iter().collect(),
            constraints: Constraints::default(),
            loaders_made: 0,
            classes_defined: 0,
            bytes: 0,
            limit,
        }
    }

    /// A new loader, which knows no class.
    pub fn add_loader(&mut self) -> LoaderId {
        self.loaders_made += 1;
        self.names.insert(LoaderId(self.loaders_made), HashMap::default());
        LoaderId(self.loaders_made)
    }

    /// Adds a class in the state [`ClassState::Loaded`] (JVMS §5.3.5). After an error nothing has changed.
    pub fn define(&mut self, class: Definition<'_>, handle: C) -> Checked<Result<(), DefinitionError>> {
        let Definition { id, loader, name, hidden, is_interface, superclass, interfaces, bytes } = class;
        let (name, interfaces, serial) = (Name::from(name), interfaces.into(), self.classes_defined);
        let state = ClassState::Loaded;
        let class =
            ClassEntry { id, loader, name, hidden, is_interface, superclass, interfaces, bytes, state, handle, serial };
        self.names_of(loader)?;
        require!(
            Rule::MethodAreaOneClassPerName,
            !self.classes.contains_key(&id),
            "{class} has the id of another class"
        );
        self.check_supertypes(&class)?;

        if !hidden && let Err(error) = self.may_name(loader, &class) {
            return Ok(Err(error.into()));
        }
        if let Err(error) = self.take(bytes) {
            return Ok(Err(error.into()));
        }
        if !hidden {
            self.name(loader, class.name.clone(), id);
        }
        self.classes_defined += 1;
        self.classes.insert(id, class);
        Ok(Ok(()))
    }

    /// Records that `loader` answered with this class when asked for its name (JVMS §5.3.2).
    pub fn record_initiating(&mut self, loader: LoaderId, id: ShapeId) -> Checked<Result<(), LinkageError>> {
        let class = self.entry(id)?;
        require!(Rule::MethodAreaHidden, !class.hidden, "{loader} finds the hidden class {class} by name");
        if self.names_of(loader)?.get(&class.name) == Some(&id) {
            return Ok(Ok(()));
        }
        let name = class.name.clone();
        Ok(self.may_name(loader, class).map(|()| self.name(loader, name, id)))
    }

    fn may_name(&self, loader: LoaderId, class: &ClassEntry<C>) -> Result<(), LinkageError> {
        if self.find_id(loader, &class.name).is_some() {
            Err(LinkageError::Duplicate { loader, name: binary_name(&class.name) })
        } else if self.constraints.required(loader, &class.name).is_some_and(|required| required != class.id) {
            Err(LinkageError::Constraint { loader, name: binary_name(&class.name) })
        } else {
            Ok(())
        }
    }

    fn name(&mut self, loader: LoaderId, name: Name, id: ShapeId) {
        self.constraints.settle(loader, &name, id);
        self.names.entry(loader).or_default().insert(name, id);
    }

    /// Requires that two loaders mean the same class by `name`, now and later (JVMS §5.3.4).
    pub fn constrain(&mut self, name: &[u8], a: LoaderId, b: LoaderId) -> Checked<Result<(), LinkageError>> {
        let meaning = |loader| -> Checked<_> {
            Ok(self.names_of(loader)?.get(name).copied().or_else(|| self.constraints.required(loader, name)))
        };
        match (meaning(a)?, meaning(b)?) {
            (Some(x), Some(y)) if x != y => {
                return Ok(Err(LinkageError::Constraint { loader: a, name: binary_name(name) }));
            }
            (x, y) => self.constraints.join(name, a, b, x.or(y)),
        }
        Ok(Ok(()))
    }

    /// Charges more bytes to a class, as for its translated code.
    pub fn charge(&mut self, id: ShapeId, bytes: usize) -> Checked<Result<(), OutOfMemoryError>> {
        self.entry(id)?;
        let taken = self.take(bytes);
        if taken.is_ok() {
            self.entry_mut(id)?.bytes += bytes;
        }
        Ok(taken)
    }

    fn take(&mut self, bytes: usize) -> Result<(), OutOfMemoryError> {
        self.bytes =
            self.bytes.checked_add(bytes).filter(|&sum| sum <= self.limit).ok_or(OutOfMemoryError::Metaspace)?;
        Ok(())
    }

    /// Checks every class, name and constraint, and the limit.
    pub fn check(&self) -> Checked<()> {
        for class in self.classes() {
            self.names_of(class.loader)?;
            self.check_supertypes(class)?;
            self.check_linked_after_supertypes(class, class.state)?;
            let named = self.find_id(class.loader, &class.name) == Some(class.id);
            require!(Rule::MethodAreaOneClassPerName, named || class.hidden, "the loader of {class} does not know it");
        }
        for (&loader, names) in &self.names {
            for (name, &id) in names {
                let class = self.entry(id)?;
                require!(Rule::MethodAreaHidden, !class.hidden, "{loader} knows the hidden class {class} by name");
                let agrees = self.constraints.required(loader, name).is_none_or(|required| required == id);
                require!(Rule::MethodAreaLoaderConstraints, agrees, "{loader} has to mean another {class}");
            }
        }
        let (sum, limit) = (self.classes.values().map(|class| class.bytes).sum::<usize>(), self.limit);
        let bytes = self.bytes;
        require!(
            Rule::MethodAreaLimit,
            sum == bytes && sum <= limit,
            "classes take {sum} bytes, counted as {bytes} of {limit}"
        );
        Ok(())
    }

    fn check_supertypes(&self, class: &ClassEntry<C>) -> Checked<()> {
        let loaded = |id| self.class(id).is_some_and(|supertype| supertype.serial < class.serial);
        require!(
            Rule::MethodAreaSupertypesFirst,
            class.supertypes().all(loaded),
            "a supertype of {class} is not loaded"
        );
        Ok(())
    }

    fn names_of(&self, loader: LoaderId) -> Checked<&HashMap<Name, ShapeId>> {
        self.names
            .get(&loader)
            .ok_or_else(|| Violation::new(Rule::MethodAreaLoaded, format_args!("there is no {loader}")))
    }

    fn entry(&self, id: ShapeId) -> Checked<&ClassEntry<C>> {
        self.classes.get(&id).ok_or_else(|| not_loaded(id))
    }

    fn entry_mut(&mut self, id: ShapeId) -> Checked<&mut ClassEntry<C>> {
        self.classes.get_mut(&id).ok_or_else(|| not_loaded(id))
    }

    /// The class that `loader` means by `name`, if it has defined or initiated one.
    #[inline]
    pub fn find(&self, loader: LoaderId, name: &[u8]) -> Option<C> {
        Some(self.class(self.find_id(loader, name)?)?.handle)
    }

    /// The id of the class that [`find`](Self::find) gives.
    #[inline]
    pub fn find_id(&self, loader: LoaderId, name: &[u8]) -> Option<ShapeId> {
        self.names.get(&loader)?.get(name).copied()
    }

    /// The class with this id.
    #[inline]
    pub fn class(&self, id: ShapeId) -> Option<&ClassEntry<C>> {
        self.classes.get(&id)
    }

    /// Every class, in the order of definition.
    pub fn classes(&self) -> Vec<&ClassEntry<C>> {
        let mut classes: Vec<_> = self.classes.values().collect();
        classes.sort_unstable_by_key(|class| class.serial);
        classes
    }

    /// Every loader, oldest first.
    pub fn loaders(&self) -> BTreeSet<LoaderId> {
        self.names.keys().copied().collect()
    }

    /// How many classes are loaded now.
    pub fn class_count(&self) -> usize {
        self.classes.len()
    }

    /// How many classes have been unloaded.
    pub fn unloaded_count(&self) -> u64 {
        self.classes_defined - self.classes.len() as u64
    }

    /// The bytes in use.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The bytes it may take.
    pub fn limit(&self) -> usize {
        self.limit
    }
}

fn not_loaded(id: ShapeId) -> Violation {
    Violation::new(Rule::MethodAreaLoaded, format_args!("no loaded class has the id {}", id.0))
}

impl<C: Copy> fmt::Display for MethodArea<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.limit {
            usize::MAX => write!(f, "method area: {} bytes", self.bytes)?,
            limit => write!(f, "method area: {} of {limit} bytes", self.bytes)?,
        }
        picture::lines(f, self.classes(), |f, class| {
            let hidden = if class.hidden { "hidden, " } else { "" };
            write!(f, "{class}: {}, {hidden}{}, {} bytes", class.loader, class.state, class.bytes)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::areas::tests::assert_breaks;

    #[test]
    fn the_check_finds_a_lost_byte_and_a_broken_constraint() {
        let mut area = MethodArea::new(100);
        let loader = area.add_loader();
        area.define(Definition::new(ShapeId(1), loader, b"T", 10), ()).unwrap().unwrap();
        area.bytes += 1;
        assert_breaks!(Rule::MethodAreaLimit, area.check());
        area.constraints.join(b"T", loader, LoaderId::BOOT, Some(ShapeId(2)));
        assert_breaks!(Rule::MethodAreaLoaderConstraints, area.check());
    }
}
