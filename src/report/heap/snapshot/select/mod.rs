//! Makes a snapshot of the program's part of a dump.

mod folding;
mod naming;
mod view;

use std::collections::BTreeMap;

use foldhash::HashMap;

use self::folding::Folded;
use self::naming::{Link, Naming};
use self::view::{View, statics};
use super::capture::{BASE, Capture};
use super::values::{self, escape};
use super::{ALL_ROOTS, ClassEntry, Entry, Fact, Request, Snapshot};
use crate::Kind;
use crate::areas::{self, ExtentKind};
use crate::memory::Ref;
use crate::report::heap::dominators::Tree;
use crate::report::heap::graph::{Contents, Graph, Node};
use crate::report::heap::hprof::ClassId;
use crate::report::heap::inspection::{Amount, Finding};
use crate::report::heap::{Heap, Overrides, is_called};
use crate::vm::nearest;

/// `--show bytes` gives up to this many of an object.
const BYTES_SHOWN: usize = 64;

pub fn snapshot(capture: &Capture, request: &Request) -> Result<Snapshot, String> {
    let heap = Heap::read(capture.hprof.clone(), Overrides::default())?;
    let graph = &Graph::new(&heap);
    let mut view = View::new(graph, capture);
    let chosen = chosen_roots(&view, &request.roots)?;
    chosen.iter().for_each(|(_, node)| _ = view.jdk_statics.remove(node));
    let view = &view;
    let mut naming = Naming::new(view, request.fold);
    if request.roots.is_empty() {
        naming.add_all();
    } else {
        naming.add(chosen);
    }
    let tree =
        Tree::new(graph.len(), naming.root_nodes.iter().copied(), |node, first| view.own_references(node, first));
    let folded = folding::fold(view, &naming, &tree);

    let (mut total, mut classes, mut sites) = (Amount::default(), Classes::default(), HashMap::<_, Amount>::default());
    for (_, node) in tree.live() {
        let (object, size) = (graph.object(node), graph.size(node));
        total.add(1, size);
        classes.entry(view, object.class).amount.add(1, size);
        sites.entry((object.trace, object.class)).or_default().add(1, size);
    }
    let mut by_place: BTreeMap<_, Amount> = BTreeMap::new();
    for ((trace, class), amount) in sites {
        let Some(frame) = heap.dump.frame(trace, 0) else { continue };
        let line = (request.lines && frame.line > 0).then(|| (escape(&frame.file), frame.line));
        let key = (escape(&frame.method), line, classes.name(class));
        by_place.entry(key).or_default().add(amount.objects, amount.bytes);
    }
    let sites = by_place.into_iter().map(|((method, line, what), amount)| {
        let place = line.map_or_else(|| method.clone(), |(file, line)| format!("{method}({file}:{line})"));
        Finding { what, amount, place }
    });

    let model = capture.model.as_ref();
    let references =
        model.iter().flat_map(|heap| heap.objects()).map(|(object, at)| (BASE + at as u64, object)).collect();
    let mut writer =
        Entries { view, naming: &naming, classes: &classes, folded, request, references, entries: Vec::new() };
    writer.write_all();
    let entries = writer.entries;
    let mut classes: Vec<_> = classes.entries.into_values().collect();
    classes.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(Snapshot {
        point: request.point.to_string(),
        format: heap.sizes.format,
        total,
        classes,
        entries,
        sites: sites.collect(),
        space: model.filter(|_| request.space).map(space).transpose()?.unwrap_or_default(),
    })
}

/// The static fields and the locals that `--root` names. One that is null is left out.
fn chosen_roots(view: &View<'_>, wanted: &[String]) -> Result<Vec<(String, Node)>, String> {
    let classes = || view.graph.dump.classes.iter().enumerate();
    let statics_of =
        |own| classes().filter(move |&(id, _)| view.is_own(id) == own).flat_map(|(_, class)| statics(class));
    let locals =
        view.capture.locals.iter().filter(|local| !local.is_operand).map(|local| (local.name.clone(), local.id));
    let (own, mut roots): (Vec<_>, _) = (statics_of(true).chain(locals).collect(), Vec::new());
    for wanted in wanted {
        let mut found: Vec<_> = own.iter().filter(|(name, _)| is_called(name, wanted)).cloned().collect();
        if found.is_empty() {
            found.extend(statics_of(false).filter(|(name, _)| is_called(name, wanted)));
        }
        if found.is_empty() {
            let hint =
                nearest(wanted, own.iter().map(|(name, _)| &**name)).map(|name| format!(" Did you mean {name}?"));
            let hint = hint.unwrap_or_default();
            return Err(format!(
                "the root {wanted} is no reference in a static field of a loaded class, or in a local.{hint}"
            ));
        }
        roots.extend(found.into_iter().filter_map(|(name, id)| Some((name, view.graph.node(id)?))));
    }
    roots.sort_by(|a, b| a.0.cmp(&b.0));
    roots.dedup();
    Ok(roots)
}

#[derive(Default)]
struct Classes {
    entries: HashMap<ClassId, ClassEntry>,
    /// How many classes have each name. The later ones to be met get a number.
    uses: HashMap<String, usize>,
}

impl Classes {
    fn entry(&mut self, view: &View<'_>, class: ClassId) -> &mut ClassEntry {
        let (graph, dump) = (view.graph, view.graph.dump);
        let is_listed = |&id: &ClassId| id == class || dump.classes[id].superclass.is_some();
        let missing = dump.lineage(class).filter(is_listed).take_while(|id| !self.entries.contains_key(id));
        for id in missing.collect::<Vec<_>>().into_iter().rev() {
            let described = &dump.classes[id];
            let mut name = escape(&described.stable_name());
            let uses = *self.uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
            if uses > 1 {
                name.insert_str(name.find('[').unwrap_or(name.len()), &format!("#{uses}"));
            }
            let superclass = described.superclass.filter(|&above| dump.classes[above].superclass.is_some());
            let fields = described.fields.iter().zip(graph.sizes.offsets(id));
            let mut fields: Vec<_> = fields.map(|(field, &offset)| (offset, field.kind, escape(&field.name))).collect();
            fields.sort_unstable();
            let entry = ClassEntry {
                boot: described.loader == 0 && described.element.is_none() && !view.is_own(id),
                name,
                superclass: superclass.map(|above| self.name(above)),
                amount: Amount::default(),
                fields,
            };
            self.entries.insert(id, entry);
        }
        self.entries.get_mut(&class).expect("it has been entered")
    }

    fn name(&self, class: ClassId) -> String {
        self.entries[&class].name.clone()
    }
}

/// Writes the entries in the order of the text.
struct Entries<'a> {
    view: &'a View<'a>,
    naming: &'a Naming<'a>,
    classes: &'a Classes,
    folded: Vec<Folded>,
    request: &'a Request,
    /// The model's reference for each id.
    references: HashMap<u64, Ref>,
    entries: Vec<Entry>,
}

impl Entries<'_> {
    fn write_all(&mut self) {
        enum Task<'a> {
            Link(&'a (String, Link), bool),
            Folded(usize),
        }
        let naming = self.naming;
        let mut tasks = vec![Task::Folded(naming.named.len())];
        tasks.extend(naming.roots.iter().rev().map(|root| Task::Link(root, true)));
        while let Some(task) = tasks.pop() {
            let ((path, link), is_root) = match task {
                Task::Link(link, is_root) => (link, is_root),
                Task::Folded(number) => {
                    self.write_folded(number);
                    continue;
                }
            };
            let (fact, notes) = match *link {
                Link::Same(number) => (Fact::Same(naming.named[number].path.clone()), Vec::new()),
                Link::Jdk(node) => (Fact::Jdk(self.view.jdk_name(node)), Vec::new()),
                Link::Names(number) => {
                    let fact = self.fact(number);
                    tasks.push(Task::Folded(number));
                    if !matches!(fact, Fact::Text { array: Some(_), .. }) {
                        tasks.extend(naming.named[number].links.iter().rev().map(|link| Task::Link(link, false)));
                    }
                    (fact, self.notes(naming.named[number].node))
                }
            };
            self.entries.push(Entry { path: path.clone(), is_root, fact, notes });
        }
    }

    fn fact(&self, number: usize) -> Fact {
        let (graph, named) = (self.view.graph, &self.naming.named[number]);
        let object = graph.object(named.node);
        let class = self.classes.name(object.class);
        // A string that is still being constructed has no array.
        if let (true, [(_, link)]) = (self.view.is_string(named.node), &named.links[..]) {
            let array =
                if let Link::Names(array) = *link { Some(graph.object(self.naming.named[array].node)) } else { None };
            let array = array.map(|array| (self.classes.name(array.class), array.length().unwrap_or(0)));
            return Fact::Text { literal: values::literal(graph.units(named.node).into_iter().flatten()), array };
        }
        match object.contents {
            Contents::Elements { kind, length, data } => {
                Fact::Array { class, length, contents: values::contents(kind, data) }
            }
            Contents::Fields(data) => {
                let primitives = self.view.fields[object.class].iter().filter(|field| field.kind != Kind::Reference);
                let values = primitives.map(|f| (f.label.clone(), values::primitive(f.kind, &data[f.place.clone()])));
                Fact::Instance { class, values: values.collect() }
            }
            Contents::Statics => unreachable!("a `Class` object is the JDK's"),
        }
    }

    fn notes(&self, node: Node) -> Vec<String> {
        let id = self.view.graph.object(node).id;
        let address = self.request.addresses.then(|| format!("address {:#x}", id - BASE));
        let model = self.view.capture.model.as_ref().filter(|_| self.request.bytes);
        let bytes = model.and_then(|heap| heap.bytes_of(*self.references.get(&id)?).ok()).map(|bytes| {
            let hexadecimal = |word: &[u8]| word.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
            let words: Vec<_> = bytes[..bytes.len().min(BYTES_SHOWN)].chunks(4).map(hexadecimal).collect();
            format!("bytes {}{}", words.join(" "), if bytes.len() > BYTES_SHOWN { " ..." } else { "" })
        });
        address.into_iter().chain(bytes).collect()
    }

    fn write_folded(&mut self, number: usize) {
        let Folded { holds, reaches } = std::mem::take(&mut self.folded[number]);
        let is_array = |class: ClassId| self.view.graph.dump.classes[class].element.is_some();
        let holds = holds.into_iter().map(|(class, lengths)| (self.classes.name(class), (is_array(class), lengths)));
        let holds = holds.collect::<BTreeMap<_, _>>().into_iter().map(|(class, (is_array, lengths))| Fact::Holds {
            class,
            count: lengths.values().sum(),
            lengths: if is_array { lengths } else { BTreeMap::new() },
        });
        let mut reached: Vec<_> = reaches.into_iter().map(|target| self.naming.named[target].path.clone()).collect();
        reached.sort_unstable();
        let named = self.naming.named.get(number);
        let (path, is_root) = (named.map_or(ALL_ROOTS, |named| &named.path), named.is_none());
        let facts = holds.chain(reached.into_iter().map(Fact::Reaches));
        self.entries.extend(facts.map(|fact| Entry { path: path.into(), is_root, fact, notes: Vec::new() }));
    }
}

/// The model's TLABs, then its whole address space with neighbouring objects taken together.
fn space(heap: &areas::Heap) -> Result<Vec<String>, String> {
    let tlabs = heap.tlabs().filter(|(_, range, _)| !range.is_empty());
    let mut lines: Vec<_> =
        tlabs.map(|(id, range, _)| format!("{:#x}..{:#x} TLAB {}", range.start, range.end, id.0)).collect();
    let is_object = |extent: &areas::Extent| matches!(extent.kind, ExtentKind::Object { .. });
    for run in heap.extents().map_err(|violation| violation.to_string())?.chunk_by(|a, b| is_object(a) && is_object(b))
    {
        let what = match run[0].kind {
            ExtentKind::Object { .. } => format!("objects: {}", run.len()),
            ExtentKind::Tlab(id) => format!("unused in TLAB {}", id.0),
            ExtentKind::Filler => "filler".into(),
            ExtentKind::Free => "free".into(),
        };
        lines.push(format!("{:#x}..{:#x} {what}", run[0].range.start, run[run.len() - 1].range.end));
    }
    Ok(lines)
}
