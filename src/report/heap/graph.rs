//! A heap as a graph. It keeps 8 bytes for each object, and reads references from the dump when they are asked for.

use foldhash::{HashMap, HashSet};

use super::Heap;
use super::hprof::{Body, Class, ClassId, Dump, Record, Root, RootKind, big_endian, record_at};
use super::index::Index;
use super::sizes::Sizes;
use crate::Kind;

/// An object's number, in the order of addresses.
pub type Node = u32;

/// An entry has a class in this many low bits, and the offset of its record above them.
pub const CLASS_BITS: u32 = 24;

/// The loaders whose classes are never unloaded, beside the bootstrap loader.
const BUILT_IN_LOADERS: [&str; 4] = [
    "jdk.internal.loader.ClassLoaders$AppClassLoader",
    "jdk.internal.loader.ClassLoaders$PlatformClassLoader",
    "sun.misc.Launcher$AppClassLoader",
    "sun.misc.Launcher$ExtClassLoader",
];

/// How one object holds another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step<'a> {
    Field(&'a str),
    Static(&'a str),
    Element(u32),
    /// An object keeps its class from being unloaded.
    Class,
    /// Through references that a snapshot has folded away.
    Folded,
}

/// What an object holds. Its slots are its strong references, then its class, then what is folded.
#[derive(Clone, Copy)]
pub enum Contents<'a> {
    Fields(&'a [u8]),
    Elements {
        kind: Kind,
        length: u32,
        data: &'a [u8],
    },
    /// It is the `Class` object of [`Object::class`].
    Statics,
}

#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub id: u64,
    pub class: ClassId,
    pub contents: Contents<'a>,
    /// The serial number of the trace that allocated it.
    pub trace: u32,
}

impl Object<'_> {
    pub fn length(&self) -> Option<u32> {
        if let Contents::Elements { length, .. } = self.contents { Some(length) } else { None }
    }
}

pub struct Graph<'a> {
    pub dump: &'a Dump,
    pub sizes: &'a Sizes,
    index: Index,
    /// The offset is 0 for a `Class` object.
    entries: Vec<u64>,
    /// For each class, the offsets and names of the fields that keep their targets alive.
    strong: Vec<Vec<(usize, &'a str)>>,
    /// For each class, its id if it can be unloaded, and otherwise 0.
    mortal: Vec<u64>,
    /// The classes that are never unloaded.
    pub class_roots: Vec<Node>,
    pub roots: Vec<(Node, &'a Root)>,
    threads: HashMap<u32, &'a Root>,
}

/// Whether a field is one through which a `java.lang.ref.Reference` keeps nothing alive.
fn is_weak(dump: &Dump, class: ClassId, declaring: &Class, field: &str) -> bool {
    declaring.is("java.lang.ref.Reference")
        && (field == "discovered" || field == "referent" && !dump.extends(class, "java.lang.ref.SoftReference"))
}

impl<'a> Graph<'a> {
    pub fn new(heap: &'a Heap) -> Graph<'a> {
        let dump = &heap.dump;
        let mirrors = || dump.classes.iter().zip(0..).filter(|(class, _)| class.id != 0);
        let mut index = Index::new(dump.id_bits);
        dump.objects(|_, id, _| index.insert(id));
        mirrors().for_each(|(class, _)| index.insert(class.id));
        let mut entries = vec![0; index.seal()];
        let mut enter = |id, entry| entries[index.get(id).expect("it was inserted") as usize] = entry;
        dump.objects(|offset, id, body| enter(id, (offset as u64) << CLASS_BITS | dump.class_of(body) as u64));
        mirrors().for_each(|(class, number)| enter(class.id, number));

        let strong = (0..dump.classes.len()).map(|class| {
            let fields = dump.fields(class).take_while(|_| dump.classes[class].tally.count > 0);
            let strong = fields.filter(|&(_, declaring, field)| {
                field.kind == Kind::Reference && !is_weak(dump, class, &dump.classes[declaring], &field.name)
            });
            strong.map(|(place, _, field)| (place.start, &*field.name)).collect()
        });
        let mut roots: Vec<_> = dump.roots.iter().filter_map(|root| Some((index.get(root.id)?, root))).collect();
        roots.sort_by_key(|(_, root)| root.kind);
        let threads = dump.roots.iter().filter(|root| root.kind == RootKind::Thread);
        let threads = threads.map(|root| (root.thread, root)).collect();
        let (strong, mortal, class_roots) = (strong.collect(), Vec::new(), Vec::new());
        let mut graph = Graph { dump, sizes: &heap.sizes, index, entries, strong, mortal, class_roots, roots, threads };

        let rooted: HashSet<u64> = dump.roots.iter().map(|root| root.id).collect();
        for class in &dump.classes {
            let loader = graph.node(class.loader).map(|loader| &dump.classes[graph.class_of(loader)]);
            let is_root = rooted.contains(&class.id)
                || loader.is_none_or(|loader| BUILT_IN_LOADERS.iter().any(|name| loader.is(name)));
            graph.mortal.push(if is_root { 0 } else { class.id });
            graph.class_roots.extend(graph.node(class.id).filter(|_| is_root));
        }
        // The order of classes in a dump differs from run to run.
        let mut class_roots = std::mem::take(&mut graph.class_roots);
        class_roots.sort_by_key(|&node| {
            let class = &dump.classes[graph.class_of(node)];
            (class.loader == 0, &class.name)
        });
        Graph { class_roots, ..graph }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn node(&self, id: u64) -> Option<Node> {
        if id == 0 { None } else { self.index.get(id) }
    }

    /// The class of an object, or the one that a `Class` object stands for.
    #[inline]
    pub fn class_of(&self, node: Node) -> ClassId {
        (self.entries[node as usize] & ((1 << CLASS_BITS) - 1)) as usize
    }

    /// The class that an object is an instance of.
    #[inline]
    pub fn counted_as(&self, node: Node) -> ClassId {
        if self.is_class(node) { self.dump.class_class } else { self.class_of(node) }
    }

    #[inline]
    pub fn is_class(&self, node: Node) -> bool {
        self.entries[node as usize] >> CLASS_BITS == 0
    }

    #[inline(always)]
    pub fn object(&self, node: Node) -> Object<'a> {
        let (class, offset) = (self.class_of(node), (self.entries[node as usize] >> CLASS_BITS) as usize);
        if offset == 0 {
            return Object { id: self.dump.classes[class].id, class, contents: Contents::Statics, trace: 0 };
        }
        let Record::Object { id, trace, body } = record_at(&self.dump.bytes, offset) else {
            unreachable!("an entry has the offset of an object")
        };
        let contents = match body {
            Body::Instance { data, .. } => Contents::Fields(data),
            Body::References { data, .. } => {
                Contents::Elements { kind: Kind::Reference, length: (data.len() / 8) as u32, data }
            }
            Body::Primitives { kind, length, data } => Contents::Elements { kind, length, data },
        };
        Object { id, class, contents, trace }
    }

    /// The bytes that an object takes in the heap.
    #[inline]
    pub fn size(&self, node: Node) -> u64 {
        let class = self.class_of(node);
        match self.dump.classes[class].element {
            _ if self.is_class(node) => self.sizes.mirror(class).size(),
            Some(kind) => self.sizes.format.array_size(kind, self.object(node).length().unwrap_or(0)) as u64,
            None => self.sizes.instance(class).size(),
        }
    }

    /// What is in a slot of an object: an id or 0. `None` past the last slot.
    #[inline(always)]
    fn slot(&self, object: &Object<'a>, slot: usize) -> Option<(Step<'a>, u64)> {
        let own = match object.contents {
            Contents::Fields(data) => match self.strong[object.class].get(slot) {
                Some(&(at, name)) => return Some((Step::Field(name), big_endian(&data[at..at + 8]))),
                None => self.strong[object.class].len(),
            },
            Contents::Elements { kind: Kind::Reference, length, data } => match data.get(8 * slot..8 * slot + 8) {
                Some(id) => return Some((Step::Element(slot as u32), big_endian(id))),
                None => length as usize,
            },
            Contents::Elements { .. } => 0,
            Contents::Statics => {
                let field = self.dump.classes[object.class].statics.get(slot)?;
                return Some((Step::Static(&field.name), if field.kind == Kind::Reference { field.bits } else { 0 }));
            }
        };
        match slot - own {
            0 => Some((Step::Class, self.mortal[object.class])),
            _ if self.dump.folded.is_empty() => None,
            extra => Some((Step::Folded, *self.dump.folded.get(&object.id)?.get(extra - 1)?)),
        }
    }

    /// The objects that a node keeps alive through its slots from `first` on, each with its slot.
    #[inline]
    pub fn references(&self, node: Node, first: u32) -> impl Iterator<Item = (u32, Step<'a>, Node)> {
        let object = self.object(node);
        let slots = (first..).map_while(move |slot| Some((slot, self.slot(&object, slot as usize)?)));
        slots.filter_map(|(slot, (step, id))| Some((slot, step, self.node(id)?)))
    }

    /// The value of an instance's field.
    pub fn field(&self, node: Node, name: &str) -> Option<u64> {
        let Object { class, contents: Contents::Fields(data), .. } = self.object(node) else { return None };
        Some(big_endian(&data[self.dump.field(class, name)?]))
    }

    /// The UTF-16 units of a `String`, or of an array of `char`.
    pub fn units(&self, node: Node) -> Option<impl ExactSizeIterator<Item = u16> + 'a> {
        let array = self.field(node, "value").map_or(Some(node), |id| self.node(id))?;
        let Contents::Elements { kind, data, .. } = self.object(array).contents else { return None };
        let wide = kind == Kind::Char || self.field(node, "coder") == Some(1);
        Some(data.chunks_exact(if wide { 2 } else { 1 }).map(move |unit| match *unit {
            // The bytes of a string are in the order of the JVM's processor, taken to be little-endian.
            [low, high] if kind != Kind::Char => u16::from_le_bytes([low, high]),
            _ => big_endian(unit) as u16,
        }))
    }

    /// An object's class as people read it, with the length of an array.
    pub fn describe(&self, node: Node) -> String {
        let object = self.object(node);
        let name = self.dump.classes[object.class].source_name();
        match object.contents {
            Contents::Fields(_) => name,
            Contents::Elements { length, .. } => format!("{}[{length}]", name.strip_suffix("[]").unwrap_or(&name)),
            Contents::Statics => format!("class {name}"),
        }
    }

    /// What a path that starts at a root is called. It is the same in each dump of one program.
    pub fn root_name(&self, root: &Root) -> String {
        let thread = self.threads.get(&root.thread);
        let thread_name = || {
            let name = thread.and_then(|thread| self.node(self.field(self.node(thread.id)?, "name")?));
            let units: Vec<u16> = name.and_then(|name| self.units(name)).into_iter().flatten().take(80).collect();
            String::from_utf16_lossy(&units)
        };
        root.name.clone().unwrap_or_else(|| match root.kind {
            RootKind::Thread => format!("(thread {})", thread_name()),
            RootKind::Frame => match thread.and_then(|thread| self.dump.frame(thread.detail, root.detail)) {
                Some(frame) => format!("(local of {} in thread {})", frame.method, thread_name()),
                None => format!("(local in thread {})", thread_name()),
            },
            RootKind::JniGlobal => "(JNI global)".into(),
            RootKind::Monitor => "(monitor)".into(),
            RootKind::Vm => "(VM)".into(),
        })
    }
}
