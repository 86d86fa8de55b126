//! A class loader that keeps class files and nothing else. Threads may share it.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use parking_lot::RwLock;

use super::Library;
use crate::classfile::{Bytes, ClassFile, ErrorKind, LinkageError, ParseOptions, Text, TextBuf};
use crate::classpath::ClassPath;
use crate::verify::{Classes, DeriveOptions, Derived, derive, verify};

/// How many supertypes may be on their way in at once. HotSpot's stack runs out well before.
pub(super) const MAX_DEPTH: usize = 10_000;

/// Why a class was not loaded and linked.
#[derive(Clone, Debug)]
pub struct Rejection {
    /// What HotSpot throws.
    pub error: LinkageError,
    /// The class at fault, if it is another that the judged one needs.
    pub culprit: Option<TextBuf>,
}

impl From<LinkageError> for Box<Rejection> {
    fn from(error: LinkageError) -> Self {
        Box::new(Rejection { error, culprit: None })
    }
}

type Outcome<T = ()> = Result<T, Box<Rejection>>;

/// Puts a fault down to the class `name`, unless it is already put down to another.
fn blame(mut rejection: Box<Rejection>, name: Text<'_>) -> Box<Rejection> {
    rejection.culprit.get_or_insert_with(|| name.to_buf());
    rejection
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Class {
    in_library: bool,
    index: usize,
}

/// The classes that one loader defines. Threads that race to define one all get the first result.
#[derive(Default)]
pub(super) struct Table {
    classes: boxcar::Vec<(Derived<Class>, OnceLock<Outcome>)>,
    by_name: RwLock<HashMap<TextBuf, Outcome<Class>>>,
}

impl Table {
    fn get(&self, name: Text<'_>) -> Option<Outcome<Class>> {
        self.by_name.read().get(name.as_bytes()).cloned()
    }

    fn define(&self, name: Text<'_>, derived: Outcome<Derived<Class>>, in_library: bool) -> Outcome<Class> {
        let add = |derived| Class { in_library, index: self.classes.push((derived, OnceLock::new())) };
        self.by_name.write().entry(name.to_buf()).or_insert_with(|| derived.map(add)).clone()
    }
}

pub(super) struct Loader<'a> {
    library: &'a Library,
    class_path: &'a ClassPath,
    table: Table,
}

impl<'a> Loader<'a> {
    pub fn new(library: &'a Library, class_path: &'a ClassPath) -> Self {
        Loader { library, class_path, table: Table::default() }
    }

    /// Judges the class that a lookup of `name` finds, sharing the work with the other classes of the class path. That
    /// gives the verdict of a new loader, unless the file is itself refused: it may declare another name.
    pub fn judge_shared(&self, name: Text<'_>) -> Option<Outcome> {
        if self.library.owns(name) {
            return None;
        }
        let mut view = View::new(self);
        match view.load(name) {
            Ok(class) => Some(view.link(class)),
            Err(rejection) => {
                rejection.culprit.as_ref().is_some_and(|other| other.as_text() != name).then_some(Err(rejection))
            }
        }
    }

    pub fn judge_alone(bytes: Bytes, library: &Library, class_path: &ClassPath) -> Outcome {
        let loader = Loader::new(library, class_path);
        let mut view = View::new(&loader);
        let options = view.options();
        // The name is needed before the first interface is loaded, which may lead back to it.
        let mut declared = None;
        let parsed = ClassFile::parse_with(bytes.clone(), None, options.parse, |name, _| {
            declared.get_or_insert_with(|| name.to_buf());
            Ok::<_, LinkageError>(())
        });
        let name = declared.map_or_else(|| parsed.map(|file| file.name().to_buf()), Ok)?;
        view.under_way.insert(name.clone());
        let derived = derive(bytes, None, options, &mut view)?;
        let class = loader.table.define(name.as_text(), Ok(derived), false)?;
        view.link(class)
    }

    fn entry(&self, class: Class) -> &(Derived<Class>, OnceLock<Outcome>) {
        &(if class.in_library { &self.library.table } else { &self.table }).classes[class.index]
    }
}

/// One thread's use of a loader.
struct View<'a> {
    loader: &'a Loader<'a>,
    /// The classes whose supertypes are being loaded.
    under_way: HashSet<TextBuf>,
    /// Whether the class at hand is the library's.
    in_library: bool,
}

impl<'a> View<'a> {
    fn new(loader: &'a Loader<'a>) -> Self {
        View { loader, under_way: HashSet::default(), in_library: false }
    }

    fn options(&self) -> DeriveOptions {
        let parse = ParseOptions { release: self.loader.library.release(), ..ParseOptions::CHECKED };
        if self.in_library { DeriveOptions::BOOT } else { DeriveOptions { parse, ..DeriveOptions::default() } }
    }

    /// Verifies a class after its supertypes (JVMS §5.4). The library is trusted.
    fn link(&mut self, class: Class) -> Outcome {
        if class.in_library {
            return Ok(());
        }
        let loader = self.loader;
        let (derived, linked) = loader.entry(class);
        if let Some(outcome) = linked.get() {
            return outcome.clone();
        }
        for &supertype in derived.superclass.iter().chain(&derived.interfaces) {
            let outcome = self.link(supertype).map_err(|rejection| blame(rejection, self.file(supertype).name()));
            if outcome.is_err() {
                return linked.get_or_init(|| outcome).clone();
            }
        }
        linked.get_or_init(|| verify(&derived.file, class, self)).clone()
    }

    fn define(&mut self, name: Text<'_>) -> Outcome<Class> {
        let Loader { library, class_path, table } = self.loader;
        let (table, found) = match self.in_library {
            true => (&library.table, library.find(name)),
            false => (table, class_path.find_class(name).map(|found| found.map(|found| found.bytes))),
        };
        let unreadable = |error| LinkageError::new(ErrorKind::NoClassDefFound, format!("{name} ({error})"));
        let bytes = found.map_err(unreadable)?.ok_or_else(|| LinkageError::missing(name))?;
        if self.under_way.len() == MAX_DEPTH {
            return Err(LinkageError::new(
                ErrorKind::StackOverflow,
                format!("more than {MAX_DEPTH} levels of supertypes"),
            )
            .into());
        }
        self.under_way.insert(name.to_buf());
        let derived = derive(bytes, Some(name), self.options(), self).map_err(|rejection| blame(rejection, name));
        self.under_way.remove(name.as_bytes());
        table.define(name, derived, self.in_library)
    }
}

impl Classes for View<'_> {
    type Class = Class;
    type Error = Box<Rejection>;

    fn load(&mut self, name: Text<'_>) -> Outcome<Class> {
        let Loader { library, table, .. } = self.loader;
        if !self.in_library {
            if let Some(outcome) = table.get(name) {
                return outcome;
            }
            if self.under_way.contains(name.as_bytes()) {
                return Err(LinkageError::new(ErrorKind::ClassCircularity, name.to_string()).citing("5.3.5").into());
            }
        }
        if let Some(outcome) = library.table.get(name) {
            return outcome;
        }
        if self.in_library || !library.owns(name) {
            return self.define(name);
        }
        View { in_library: true, ..View::new(self.loader) }.define(name)
    }

    fn file(&self, class: Class) -> &ClassFile {
        &self.loader.entry(class).0.file
    }

    fn superclass(&self, class: Class) -> Option<Class> {
        self.loader.entry(class).0.superclass
    }

    fn same_loader(&self, class: Class) -> bool {
        class.in_library == self.in_library
    }

    fn is_exported(&self, class: Class, _: Text<'_>) -> bool {
        self.loader.library.exports(self.file(class).name().package())
    }
}
