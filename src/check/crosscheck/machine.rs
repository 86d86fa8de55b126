//! One run on one machine, and what can be seen of it.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::Kind;
use crate::check::generate::Program;
use crate::check::graph::{Graph, Node};
use crate::layout::LockState;
use crate::memory::{Field, Ref, Shape, Usage};
use crate::vm::meta::ClassRef;
use crate::vm::runtime::{Env, Obj, Observer, Result};
use crate::vm::{self, Console, Ending, Main, Options, StartError};

/// Far more instructions than any generated program takes.
const FUEL: u64 = 20_000_000;

/// What a checkpoint finds reachable, from the objects that the program keeps and from its static fields.
#[derive(Default)]
pub struct Sights {
    pub heaps: Vec<Graph>,
    /// By [`Node::class`].
    pub names: HashMap<usize, String>,
    /// When the program starts, and at its last checkpoint.
    pub usage: [Usage; 2],
    pub ran_threads: bool,
}

pub struct Run {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
    pub sights: Sights,
}

pub fn options(program: &Program, words: &[String]) -> std::result::Result<Options, StartError> {
    let mut options = Options { classes: program.classes.clone(), ..Options::new(Main::Class("Main".into())) };
    options.apply(words)?;
    options.fuel = options.checked.then_some(FUEL);
    // With an argument, the program shows its heap at each checkpoint.
    options.arguments.push("watched".into());
    Ok(options)
}

pub fn run(program: &Program, words: &[String]) -> Run {
    let ((console, captured), watcher) = (Console::capture(), Arc::new(Watcher::default()));
    let run = |options| vm::run_observed(Options { console, ..options }, Some(watcher.clone()));
    let ending = options(program, words).map_err(Into::into).and_then(run);
    let [stdout, stderr] = [captured.stdout(), captured.stderr()].map(|bytes| String::from_utf8_lossy(&bytes).into());
    Run { ending, stdout, stderr, sights: std::mem::take(&mut watcher.0.lock()) }
}

#[derive(Default)]
struct Watcher(Mutex<Sights>);

impl Observer for Watcher {
    fn show(&self, env: &mut Env, caption: &str, _areas: &str, objects: &[Obj]) -> Result<()> {
        let mut sights = self.0.lock();
        sights.usage[usize::from(caption != "start")] = env.heap().usage();
        sights.ran_threads |= caption == "threads";
        if caption != "start" {
            let heap = capture(env, objects, &mut sights.names)?;
            sights.heaps.push(heap);
        }
        Ok(())
    }
}

/// Fields go in the order of declaration, which no layout changes.
fn shape(class: ClassRef) -> Shape {
    let fields = class.lineage().flat_map(|class| class.fields()).filter(|field| !field.flags.is_static());
    // Whether a string has cached its hash depends on whether an equal interned one was collected.
    let fields = fields.filter(|field| !(class.is_boot() && field.name.as_bytes().starts_with(b"hash")));
    let fields = fields.map(|field| Field { offset: field.offset() as u32, kind: field.kind });
    class.element.map_or_else(|| Shape::Instance { size: 0, fields: fields.collect(), referent: None }, Shape::Array)
}

fn capture(env: &mut Env, objects: &[Obj], names: &mut HashMap<usize, String>) -> Result<Graph> {
    let mut roots = objects.iter().map(|&object| env.raw(object)).collect::<Result<Vec<_>>>()?;
    let (vm, mut classes) = (env.vm.clone(), Vec::new());
    // The library's other objects hold what may differ, such as cached names. Only their identity counts.
    vm.classes.for_each(|class| {
        classes.extend((!class.is_boot() || class.is_array() || class.is("java/lang/String")).then_some(class));
    });
    classes.sort_by_key(|class| class.name().as_bytes());
    for class in classes.iter().filter(|class| class.is_initialized() && !class.is_boot() && class.name() != "Run") {
        let statics = class.fields().iter().filter(|field| field.flags.is_static() && field.kind == Kind::Reference);
        for field in statics {
            roots.push(Ref(env.heap().load(field.place.mirror.get(), field.offset(), field.kind)? as u32));
        }
    }
    let number = |class: ClassRef| foldhash::fast::FixedState::default().hash_one(class.name().as_bytes()) as usize;
    let shapes: HashMap<_, _> = classes.iter().map(|&class| (number(class), shape(class))).collect();
    let opaque = Shape::Instance { size: 0, fields: Vec::new(), referent: None };
    let class_of = |id| vm.classes.get(id).map(number).map(|class| (class, shapes.get(&class).unwrap_or(&opaque)));
    let (mut graph, references) = Graph::capture(env.heap(), roots, class_of)?;
    for (node, object) in graph.nodes.iter_mut().zip(references) {
        let class = vm.classes.get(env.heap().shape_of(object)?).expect("the walk has met it");
        names.entry(node.class).or_insert_with(|| class.source_name());
        forget_what_may_differ(node, shapes.get(&node.class).unwrap_or(&opaque));
    }
    Ok(graph)
}

/// See `spec/differences.md`. Whether an object has a hash is the program's doing, and stays.
fn forget_what_may_differ(node: &mut Node, shape: &Shape) {
    (node.hash, node.lock) = (node.hash.min(1), LockState::Unlocked);
    let kinds: Vec<Kind> = match shape {
        Shape::Instance { fields, .. } => fields.iter().map(|field| field.kind).collect(),
        Shape::Array(kind) => vec![*kind],
    };
    for (bits, kind) in node.values.iter_mut().zip(kinds.into_iter().filter(|&kind| kind != Kind::Reference).cycle()) {
        match kind {
            Kind::Float if f32::from_bits(*bits as u32).is_nan() => *bits = f32::NAN.to_bits().into(),
            Kind::Double if f64::from_bits(*bits).is_nan() => *bits = f64::NAN.to_bits(),
            _ => {}
        }
    }
}
