//! Snapshots: a program's own objects at one point of a run, in a form that is the same on every run.

mod capture;
mod json;
mod parse;
mod point;
mod recorder;
mod restore;
mod scope;
mod select;
mod text;
mod values;

use std::collections::BTreeMap;

pub use point::Point;
pub(crate) use recorder::dump;
pub use recorder::{Recording, Request, SnapshotError};

use self::text::MAGIC;
use super::inspection::{Amount, Finding};
use crate::Kind;
use crate::layout::Format;

/// The version of the text and of the JSON. What a version writes for a heap never changes.
const VERSION: u64 = 1;

/// Stands for all the roots together, as the holder of folded objects.
const ALL_ROOTS: &str = "*";

/// A program's objects, each named by its path from a root. It prints as the text that `jvmem snapshot` writes.
///
/// ```
/// use jvmem::classpath::embedded;
/// use jvmem::report::heap::{Request, Snapshot};
/// use jvmem::vm::Options;
///
/// let demo = embedded::demos().iter().find(|demo| demo.name == "new").unwrap();
/// let snapshot = Snapshot::take(Options::demo(demo), &Request::default())?;
/// assert_eq!(snapshot.objects_of("Point"), 1);
/// assert_eq!(snapshot.to_string().parse::<Snapshot>().as_ref(), Ok(&snapshot));
/// # Ok::<(), jvmem::report::heap::SnapshotError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    point: String,
    format: Format,
    total: Amount,
    /// By name.
    classes: Vec<ClassEntry>,
    /// Each root, then what is named after it.
    entries: Vec<Entry>,
    /// The objects of a class that a method or a line allocated.
    sites: Vec<Finding>,
    /// The model's address space, in words.
    space: Vec<String>,
}

/// A class that has objects in the snapshot, or a superclass of one.
#[derive(Clone, Debug, PartialEq, Eq)]
struct ClassEntry {
    name: String,
    /// Whether the bootstrap loader defines it, so that HotSpot may add fields.
    boot: bool,
    /// `None` stands for `Object`.
    superclass: Option<String>,
    amount: Amount,
    /// Those that it declares, by rising offset: offset, kind and name.
    fields: Vec<(u32, Kind, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Entry {
    path: String,
    is_root: bool,
    fact: Fact,
    /// What was asked for with `--show`.
    notes: Vec<String>,
}

/// What a snapshot says of a path. Values are spelt as in the text.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Fact {
    Instance {
        class: String,
        values: Vec<(String, String)>,
    },
    /// `contents` are the first elements, or how many references are set.
    Array {
        class: String,
        length: u32,
        contents: String,
    },
    /// A `String`, with the class and the length of its array unless that is named elsewhere.
    Text {
        literal: String,
        array: Option<(String, u32)>,
    },
    /// It leads to the object that another path names.
    Same(String),
    /// It leads to an object of the JDK's own.
    Jdk(String),
    /// Folded objects that it is the nearest written dominator of. For arrays, how many there are of each length.
    Holds {
        class: String,
        count: u64,
        lengths: BTreeMap<u32, u64>,
    },
    /// Through references that are not written, it leads to the object that another path names.
    Reaches(String),
}

impl Snapshot {
    /// Runs a program and records its heap.
    pub fn take(options: crate::vm::Options, request: &Request) -> Result<Snapshot, SnapshotError> {
        Recording::run(options, request)?.snapshot(request)
    }

    /// The bytes of all its objects.
    pub fn bytes(&self) -> u64 {
        self.total.bytes
    }

    /// The number of its objects.
    pub fn objects(&self) -> u64 {
        self.total.objects
    }

    /// The number of its objects of a class, such as `java.util.HashMap$Node` or `int[]`.
    pub fn objects_of(&self, class: &str) -> u64 {
        self.classes.iter().find(|entry| entry.name == class).map_or(0, |entry| entry.amount.objects)
    }
}
