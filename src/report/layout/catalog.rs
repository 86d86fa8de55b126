//! The classes that are asked about, with their superclasses.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::Kind;
use crate::classfile::{Bytes, ClassFile, ParseOptions, Text, TextBuf};
use crate::layout::Origin;

/// Where class files come from.
pub trait Source: Sync {
    /// The class file of this internal name, or why it cannot be read.
    fn find(&self, name: Text<'_>) -> Result<Option<(Bytes, Origin)>, String>;

    /// The internal name of every class. Only asked for when a name is not found as it was typed.
    fn names(&self) -> Vec<TextBuf>;
}

/// A class in a [`Catalog`]. A superclass has a lower number than its subclasses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(pub(super) usize);

/// What a name stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// An instance of a class.
    Instance(ClassId),
    /// An array.
    Array {
        /// The type of the elements, such as `java.lang.String[]`.
        element: String,
        /// What they hold.
        kind: Kind,
        /// How many there are.
        length: u32,
    },
}

pub(super) struct Class {
    pub file: ClassFile,
    pub name: String,
    pub origin: Origin,
    pub superclass: Option<ClassId>,
}

type Read = Result<Option<(ClassFile, Origin)>, String>;

/// Reads each class once. No initialiser is run, and no interface or field type is loaded.
pub struct Catalog<'a> {
    pub(super) source: &'a dyn Source,
    pub(super) classes: Vec<Class>,
    /// Every name that the source has, once it has been asked.
    pub(super) all_names: Option<Vec<TextBuf>>,
    loaded: HashMap<TextBuf, Result<ClassId, String>>,
    read_ahead: HashMap<TextBuf, Read>,
}

impl<'a> Catalog<'a> {
    /// An empty catalog.
    pub fn new(source: &'a dyn Source) -> Self {
        let (loaded, read_ahead) = Default::default();
        Catalog { source, classes: Vec::new(), all_names: None, loaded, read_ahead }
    }

    /// Parses in parallel the classes of these internal names, which are about to be loaded.
    pub fn read_ahead(&mut self, names: Vec<TextBuf>) {
        let source = self.source;
        let read = |name: TextBuf| {
            let class = read(source, name.as_text());
            (name, class)
        };
        // Starting the pool costs more than a few classes do.
        if names.len() > 64 {
            self.read_ahead.extend(names.into_par_iter().map(read).collect::<Vec<_>>());
        }
    }

    /// The class of this internal name. `None` if there is none, and an error if it or a superclass is unusable.
    pub fn load(&mut self, name: Text<'_>) -> Result<Option<ClassId>, String> {
        if let Some(known) = self.loaded.get(name.as_bytes()) {
            return known.clone().map(Some);
        }
        // Up to the first class that is known, then down again: a hierarchy may be too deep to recurse over.
        let mut chain: Vec<(ClassFile, Origin)> = Vec::new();
        let mut seen = HashSet::default();
        let mut next = name.to_buf();
        let mut above = loop {
            if let Some(known) = self.loaded.get(&next) {
                break known.clone().map(Some);
            }
            if !seen.insert(next.clone()) {
                break Err(format!("{} is its own superclass", next.as_text().dotted()));
            }
            match self.read_ahead.remove(&next).unwrap_or_else(|| read(self.source, next.as_text())) {
                Ok(Some(class)) => chain.push(class),
                Ok(None) if chain.is_empty() => return Ok(None),
                Ok(None) => break Err(format!("its superclass {} is not on the class path", next.as_text().dotted())),
                Err(error) => break Err(error),
            }
            match chain.last().and_then(|(file, _)| file.super_name()) {
                Some(superclass) => next = superclass.to_buf(),
                None => break Ok(None),
            }
        };
        for (file, origin) in chain.into_iter().rev() {
            let name = file.name().to_buf();
            let added = above.and_then(|superclass| self.add(file, origin, superclass));
            self.loaded.insert(name, added.clone());
            above = added.map(Some);
        }
        above
    }

    fn add(&mut self, file: ClassFile, origin: Origin, superclass: Option<ClassId>) -> Result<ClassId, String> {
        if let Some(superclass) = superclass.filter(|&superclass| self.is_interface(superclass)) {
            return Err(format!("its superclass {} is an interface", self.name(superclass)));
        }
        self.classes.push(Class { name: file.name().dotted(), file, origin, superclass });
        Ok(ClassId(self.classes.len() - 1))
    }

    /// The binary name, such as `java.util.HashMap$Node`.
    pub fn name(&self, class: ClassId) -> &str {
        &self.classes[class.0].name
    }

    /// Whether it is an interface, and so has no layout.
    pub fn is_interface(&self, class: ClassId) -> bool {
        self.classes[class.0].file.flags().is_interface()
    }
}

fn read(source: &dyn Source, name: Text<'_>) -> Read {
    let Some((bytes, origin)) = source.find(name)? else { return Ok(None) };
    let options = ParseOptions { trusted: origin != Origin::Application, ..ParseOptions::TRUSTED };
    let file = ClassFile::parse_with(bytes, Some(name), options, |_, _| Ok(()));
    let file = file.map_err(|error: crate::classfile::LinkageError| error.to_string())?;
    Ok(Some((file, origin)))
}
