//! What to run, and on what.

use std::ffi::OsString;
use std::path::PathBuf;

use super::Console;
use crate::areas::{Allocator, References};
use crate::classfile::Bytes;
use crate::classpath::embedded::Demo;
use crate::layout::{self, Format, Header};

/// The least and the most that `-Xss` may be.
pub const MIN_STACK: usize = 32 << 10;
/// See [`MIN_STACK`].
pub const MAX_STACK: usize = 1 << 30;

/// The model's heap when no limit is given. It does not depend on the host, so that a run replays anywhere.
const MODEL_HEAP: usize = 2 << 30;

/// Where a program starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Main {
    /// A class on the class path, such as `p.Main`.
    Class(String),
    /// The `Main-Class` of a jar.
    Jar(PathBuf),
    /// A module on the module path, or `module/class`.
    Module(String),
    /// A source file, which the JDK's compiler compiles first.
    Source(PathBuf),
}

/// Everything that decides a run. The default is the fast machine with the embedded library.
#[derive(Clone, Debug)]
pub struct Options {
    /// The program.
    pub main: Main,
    /// The arguments of its `main`.
    pub arguments: Vec<String>,
    /// The home of the JDK whose class library to use. `None` is the embedded library.
    pub jdk: Option<PathBuf>,
    /// As `-cp` takes it. `None` is the current folder, unless there are `classes`.
    pub class_path: Option<OsString>,
    /// With the embedded library: class files by internal name, found before those of the class path.
    pub classes: Vec<(String, Bytes)>,
    /// System properties. The last of each name counts.
    pub properties: Vec<(String, String)>,
    /// `-ea` and `-da`, in order: a class, a package followed by `...`, or nothing for all but the system's.
    pub assertions: Vec<(String, bool)>,
    /// `-esa`
    pub system_assertions: bool,
    /// `--enable-preview`
    pub preview: bool,
    /// The options as they were typed, for the program to ask for.
    pub command_line: Vec<String>,
    /// Where the program's output goes.
    pub console: Console,
    /// Whether the program gets the process's signals, so that Ctrl-C runs its shutdown hooks.
    pub signals: bool,

    /// `-Xmx`. The default is a quarter of the host's memory, and 2 GiB in the model.
    pub max_heap: Option<usize>,
    /// `-Xms`
    pub initial_heap: Option<usize>,
    /// `-Xmn`
    pub young_heap: Option<usize>,
    /// `-Xss`
    pub stack: usize,
    /// `-XX:MaxMetaspaceSize`
    pub max_metaspace: Option<usize>,
    /// `-XX:MaxDirectMemorySize`. The default is the heap's limit.
    pub max_direct_memory: Option<usize>,
    /// `-XX:+UseTLAB`
    pub tlabs: bool,
    /// Whether `System.gc` collects: `-XX:-DisableExplicitGC`.
    pub explicit_gc: bool,
    /// `-XX:+VerifyAfterGC`. The model always does.
    pub verify_heap: bool,
    /// `-Xlog:gc`
    pub log_gc: bool,
    /// The flags that change object layouts.
    pub layout: layout::Flags,

    /// Whether to run on the model. Any choice that only the model has does so too.
    pub checked: bool,
    /// Decides the model's schedule, and both machines' identity hashes.
    pub seed: u64,
    /// Collect at every so many allocations.
    pub gc_stress: Option<u64>,
    /// How the model's heap finds space.
    pub allocator: Allocator,
    /// What the model's references are.
    pub references: References,
    /// Whether native frames have a stack and a limit of their own.
    pub separate_native_stack: bool,
    /// Whether objects that cannot escape are put in their frame.
    pub stack_allocation: bool,
    /// About how many instructions the model may run.
    pub fuel: Option<u64>,
}

impl Options {
    /// The defaults for a program.
    pub fn new(main: Main) -> Options {
        Options {
            main,
            arguments: Vec::new(),
            jdk: None,
            class_path: None,
            classes: Vec::new(),
            properties: Vec::new(),
            assertions: Vec::new(),
            system_assertions: false,
            preview: false,
            command_line: Vec::new(),
            console: Console::default(),
            signals: false,
            max_heap: None,
            initial_heap: None,
            young_heap: None,
            stack: 1 << 20,
            max_metaspace: None,
            max_direct_memory: None,
            tlabs: true,
            explicit_gc: true,
            verify_heap: false,
            log_gc: false,
            layout: layout::Flags::default(),
            checked: false,
            seed: 0,
            gc_stress: None,
            allocator: Allocator::Bump,
            references: References::Direct,
            separate_native_stack: false,
            stack_allocation: false,
            fuel: None,
        }
    }

    /// A built-in demo's classes. Its own [`options`](Demo::options) are for [`Options::parse`].
    pub fn demo(demo: &Demo) -> Options {
        let class = |name: &str| Some((name.to_owned(), Bytes::from_static(demo.find(name.as_bytes())?)));
        Options {
            classes: demo.names().filter_map(class).collect(),
            ..Options::new(Main::Class(demo.main_class.into()))
        }
    }

    pub(crate) fn needs_model(&self, format: Format) -> bool {
        let fast_format =
            format.compressed_references && format.alignment == 8 && format.header != Header::Uncompressed;
        !fast_format
            || self.allocator != Allocator::Bump
            || self.references != References::Direct
            || self.separate_native_stack
            || self.stack_allocation
            || self.fuel.is_some()
    }

    pub(crate) fn heap_limit(&self) -> usize {
        let default = || if self.checked { MODEL_HEAP } else { (crate::os::physical_memory() / 4).min(30 << 30) };
        self.max_heap.unwrap_or_else(|| default().max(self.initial_heap.unwrap_or(0)))
    }

    /// Whether `assert` statements run in a class, as the `-ea` and `-da` options decide.
    pub(super) fn asserts_in(&self, class: &str, is_system: bool) -> bool {
        let closeness = |scope: &str| match scope.strip_suffix("...") {
            None if scope.is_empty() => (!is_system).then_some(0),
            None => (scope == class).then_some(usize::MAX),
            Some("") => (!class.contains('.')).then_some(1),
            Some(package) => class.strip_prefix(package)?.starts_with('.').then_some(package.len()),
        };
        let applying = self.assertions.iter().filter_map(|(scope, enabled)| Some((closeness(scope)?, *enabled)));
        applying
            .max_by_key(|&(closeness, _)| closeness)
            .map_or(is_system && self.system_assertions, |(_, enabled)| enabled)
    }
}
