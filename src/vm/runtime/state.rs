//! What all threads of a VM share.

use std::any::{Any, TypeId};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::known::Known;
use super::loaders::Loaders;
use super::monitors::Monitors;
use super::scheduler::Scheduler;
use super::threads::{Registry, Thread};
use super::throwing::Spares;
use super::{Env, Natives, Obj, Result};
use crate::areas::{DirectMemory, HeapConfig, MethodArea, SharedHeap, StringTable};
use crate::classfile::{ClassFile, ParseOptions, Text};
use crate::gc;
use crate::layout::Format;
use crate::memory::{Ref, ShapeId};
use crate::vm::escape::Placements;
use crate::vm::interpreter::{Engine, Operation};
use crate::vm::library::Library;
use crate::vm::meta::{Builder, Class, ClassRef, ClassTable, Link, MethodRef};
use crate::vm::translate::Stops;
use crate::vm::{Ending, Options, StartError};

pub enum SomeHeap {
    Fast(gc::Heap),
    Model(SharedHeap),
}

/// Looks at a running VM.
pub trait Observer: Send + Sync {
    /// A demo has called `jvmem.Show.areas`.
    fn show(&self, _env: &mut Env, _caption: &str, _areas: &str, _objects: &[Obj]) -> Result<()> {
        Ok(())
    }

    /// An exception has left the last frame of the current thread, and is about to be reported.
    fn uncaught(&self, _env: &mut Env, _exception: Obj) -> Result<()> {
        Ok(())
    }

    /// The program is over, and the VM is about to halt.
    fn exiting(&self, _env: &mut Env) -> Result<()> {
        Ok(())
    }

    /// Whether it must see every allocation and every call, which then take the slow way.
    ///
    /// Unless a seed is given, the threads of the model then run in order.
    fn watches(&self) -> bool {
        false
    }

    /// Where a method that is about to be translated is to call [`Observer::stopped`].
    fn stops(&self, _env: &mut Env, _method: MethodRef) -> Stops {
        Stops::default()
    }

    /// The top frame has come to a stop.
    fn stopped(&self, _env: &mut Env) -> Result<()> {
        Ok(())
    }

    /// The runtime has allocated an object.
    fn allocated(&self, _env: &mut Env, _object: Obj) -> Result<()> {
        Ok(())
    }

    /// An allocation has failed for good, and an OutOfMemoryError is about to be thrown.
    fn exhausted(&self, _env: &mut Env) -> Result<()> {
        Ok(())
    }

    /// A collection says where each object is now, if it survives.
    fn collected(&self, _survivor: &mut dyn FnMut(Ref) -> Option<Ref>) {}
}

/// Reference objects that the library's handler thread has yet to take.
#[derive(Default)]
pub struct Pending {
    pub references: Vec<Ref>,
    pub handler: Option<Arc<Thread>>,
}

/// No thread holds one of these locks while it is [parked](Env::parked), so a collection can take any of them.
pub struct Vm {
    pub options: Options,
    pub format: Format,
    pub engine: Engine,
    /// The function of every operation that is not linked yet.
    pub(super) unlinked: usize,
    pub library: Library,
    pub observer: Option<Arc<dyn Observer>>,

    pub heap: SomeHeap,
    pub method_area: Mutex<MethodArea<ClassRef>>,
    pub strings: Mutex<StringTable>,
    pub direct: DirectMemory,

    pub builder: Builder,
    pub loaders: Mutex<Loaders>,
    pub known: Known,
    /// `java.lang.Class`, once it is loaded.
    pub class_class: Link<Class>,
    /// The offset of the field in which a `Class` object has its class's id.
    pub mirrored_offset: usize,
    /// By `Kind`, then `void`.
    pub primitives: [Link<Class>; 10],
    /// The shapes of unloaded classes, which the heap has yet to take back.
    pub dead_shapes: Mutex<Vec<ShapeId>>,
    /// When the method area grows past this, it is time to look for classes to unload.
    pub unloading_threshold: AtomicUsize,
    pub hidden_classes: AtomicU64,
    /// The threads that wait for another to initialise a class.
    pub initialization_waiters: Mutex<Vec<Arc<Thread>>>,
    pub natives: &'static Natives,
    pub placements: Mutex<Placements>,

    pub scheduler: Scheduler,
    pub threads: Mutex<Registry>,
    pub(super) monitors: Mutex<Monitors>,
    pub pending: Mutex<Pending>,
    pub(super) spares: Mutex<Spares>,
    /// Counts toward `--gc-stress`.
    pub(super) allocations: AtomicU64,
    pub(super) collections: AtomicU64,
    pub(super) steps: AtomicU64,
    /// Whether the library is far enough along to construct exceptions.
    pub can_throw: AtomicBool,
    pub(super) halted: AtomicBool,
    pub(super) ending: Arc<OnceLock<Ending>>,
    states: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    // Dropped last: all of the above may refer to classes.
    pub classes: ClassTable,
}

/// HotSpot's `-XX:MetaspaceSize`.
pub const FIRST_UNLOADING: usize = 21 << 20;

impl Vm {
    pub fn new(
        mut options: Options,
        observer: Option<Arc<dyn Observer>>,
        natives: &'static Natives,
    ) -> std::result::Result<Vm, StartError> {
        let library = Library::open(&options)?;
        let release = library.release()?;
        let settings = options.layout.finish(release, options.max_heap.map(|bytes| bytes as u64))?;
        settings.warnings.iter().for_each(|warning| options.console.say(format_args!("jvmem warning: {warning}")));
        let format = settings.format;
        options.checked |= options.needs_model(format);

        let damaged = || StartError("the JDK's java.lang.Class is missing or damaged".into());
        let class_file = library.boot_bytes("java.base", Text::new("java/lang/Class"))?.ok_or_else(damaged)?;
        let class_file = ClassFile::parse(class_file, ParseOptions::TRUSTED).map_err(|_| damaged())?;
        let builder = Builder::new(format, settings.contention, &class_file);
        let engine = Engine::new(options.checked, format);
        let is_watched = observer.as_ref().is_some_and(|observer| observer.watches());
        let seed = Some(options.seed).filter(|&seed| seed != 0 || !is_watched);
        Ok(Vm {
            format,
            engine,
            unlinked: engine.compiler()(Operation::Unlinked).function,
            observer,
            heap: new_heap(&options, format)?,
            method_area: Mutex::new(MethodArea::new(options.max_metaspace.unwrap_or(usize::MAX))),
            strings: Mutex::new(StringTable::new()),
            // The library counts direct buffers against their limit itself, as it does on HotSpot.
            direct: DirectMemory::new(None),
            mirrored_offset: builder.mirror_field("klass").ok_or_else(damaged)?.offset as usize,
            builder,
            library,
            loaders: Mutex::default(),
            known: Known::new(),
            class_class: Link::default(),
            primitives: Default::default(),
            dead_shapes: Mutex::default(),
            unloading_threshold: AtomicUsize::new(FIRST_UNLOADING),
            hidden_classes: AtomicU64::new(0),
            initialization_waiters: Mutex::default(),
            natives,
            placements: Mutex::default(),
            scheduler: if options.checked { Scheduler::seeded(seed) } else { Scheduler::parallel() },
            threads: Mutex::default(),
            monitors: Mutex::default(),
            pending: Mutex::default(),
            spares: Mutex::default(),
            allocations: AtomicU64::new(0),
            collections: AtomicU64::new(0),
            steps: AtomicU64::new(0),
            can_throw: AtomicBool::new(false),
            halted: AtomicBool::new(false),
            ending: Arc::default(),
            states: Mutex::default(),
            classes: ClassTable::new(),
            options,
        })
    }

    /// The JDK whose natives and field names the library has. The embedded one follows 17.
    #[inline]
    pub fn release(&self) -> u32 {
        if self.is_embedded() { 17 } else { self.format.release.feature() }
    }

    #[inline]
    pub fn is_embedded(&self) -> bool {
        matches!(self.library, Library::Embedded(_))
    }

    /// Whether an observer [watches](Observer::watches).
    pub fn is_watched(&self) -> bool {
        self.observer.as_ref().is_some_and(|observer| observer.watches())
    }

    #[inline]
    pub fn is_halted(&self) -> bool {
        self.halted.load(Ordering::Acquire)
    }

    /// This VM's one value of a type, for natives to keep their state in. It must hold no references to objects.
    pub fn state<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let state = self.states.lock().entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default())).clone();
        state.downcast().expect("the key is the type")
    }
}

fn new_heap(options: &Options, format: Format) -> std::result::Result<SomeHeap, StartError> {
    let (max, tlabs) = (options.heap_limit(), options.tlabs);
    if options.initial_heap.is_some_and(|initial| initial > max) {
        return Err(StartError("Initial heap size set to a larger value than the maximum heap size".into()));
    }
    if options.checked {
        let config = HeapConfig { format, max, allocator: options.allocator, references: options.references, tlabs };
        return Ok(SomeHeap::Model(SharedHeap::new(config)));
    }
    let (initial, young, verify) = (options.initial_heap, options.young_heap, options.verify_heap);
    let heap = gc::Heap::new(gc::Config { format, max, initial, young, tlabs, verify, workers: None });
    heap.map(SomeHeap::Fast).map_err(StartError::new)
}
