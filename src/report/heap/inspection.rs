//! Works out everything that `jvmem inspect` reports.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::dominators::Tree;
use super::graph::{Graph, Node};
use super::holders::holders;
use super::paths::Paths;
use super::sizes::{Sizes, Split};
use super::{Heap, Progress, is_called, waste};
use crate::layout::{Format, Header, Release};

/// What to report, beside what always is.
#[derive(Clone, Debug)]
pub struct Query {
    /// The most rows in a table.
    pub top: usize,
    /// A class, or an address such as `0x7ff0c8`, whose objects' paths are wanted.
    pub path: Option<String>,
}

impl Default for Query {
    fn default() -> Self {
        Query { top: 20, path: None }
    }
}

/// A number of objects and their bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Amount {
    pub objects: u64,
    pub bytes: u64,
}

impl Amount {
    pub fn add(&mut self, objects: u64, bytes: u64) {
        *self = Amount { objects: self.objects + objects, bytes: self.bytes + bytes };
    }
}

pub(super) struct ClassRow {
    /// As `Class.getName` gives it, and as source spells it.
    pub names: (String, String),
    pub objects: u64,
    pub split: Split,
    pub live: Amount,
    pub retained: u64,
}

/// An object, or several of one class, with the path to the largest.
pub(super) struct HolderRow {
    pub depth: usize,
    pub what: String,
    pub objects: u64,
    pub retained: u64,
    pub address: u64,
    pub path: String,
}

/// Bytes that a text, an owner or an allocating line accounts for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Finding {
    pub what: String,
    pub amount: Amount,
    /// A path, or a place in the source.
    pub place: String,
}

/// The largest findings of one kind, and the bytes of all.
#[derive(Default)]
pub(super) struct Findings {
    pub rows: Vec<Finding>,
    pub bytes: u64,
}

/// The same objects under another layout.
pub(super) struct Alternative {
    pub format: Format,
    /// For each row of [`Inspection::classes`].
    pub bytes: Vec<u64>,
}

/// What is in a heap, and why. It prints as the report of `jvmem inspect`.
pub struct Inspection {
    pub(super) query: Query,
    pub(super) format: Format,
    pub(super) layout_source: String,
    pub(super) live: Amount,
    pub(super) unreachable: Amount,
    /// How many objects are known by class and size alone.
    pub(super) folded: u64,
    /// Largest first.
    pub(super) classes: Vec<ClassRow>,
    pub(super) holders: Vec<HolderRow>,
    /// The objects that [`Query::path`] names.
    pub(super) found: Vec<HolderRow>,
    pub(super) duplicates: Findings,
    pub(super) unused: Findings,
    pub(super) sites: Findings,
    pub(super) alternatives: Vec<Alternative>,
}

/// A duplicated string is quoted up to this length.
const QUOTED: usize = 60;

impl Inspection {
    /// How many stages [`Inspection::new`] tells of.
    pub const STAGES: u64 = 5;

    /// Analyses a heap.
    pub fn new(heap: &Heap, query: Query, progress: Progress<'_>) -> Inspection {
        let (dump, top) = (&heap.dump, query.top);
        progress("indexing objects");
        let graph = &Graph::new(heap);
        progress("finding dominators");
        let roots = graph.class_roots.iter().copied().chain(graph.roots.iter().map(|&(node, _)| node));
        let references = |node, first| graph.references(node, first).map(|(slot, _, target)| (slot, target));
        let tree = Tree::new(graph.len(), roots, references);

        progress("adding up sizes");
        let mut live = vec![Amount::default(); dump.classes.len()];
        let retained = tree.retained(|node| {
            let size = graph.size(node);
            live[graph.counted_as(node)].add(1, size);
            size
        });
        let by_class = tree.retained_by_class(&retained, dump.classes.len(), |node| graph.counted_as(node));
        let holders = holders(graph, &tree, &retained, top.saturating_mul(2));
        let found = query.path.as_deref().map(|wanted| find(graph, &tree, &retained, wanted, top));
        drop(retained);

        progress("looking for waste");
        let mut unused: Vec<_> = waste::unused_capacity(graph, &tree).into_iter().collect();
        unused.sort_unstable_by_key(|(_, unused)| (Reverse(unused.bytes), unused.largest));
        let live_nodes = || tree.live().map(|(_, node)| node);
        let duplicates = waste::duplicates(graph, live_nodes());
        let mut sites = heap.sites.clone().unwrap_or_else(|| sites(graph, live_nodes()));
        sites.sort_by(|a, b| (b.amount.bytes, &a.place, &a.what).cmp(&(a.amount.bytes, &b.place, &b.what)));
        drop(tree);

        progress("finding paths");
        let paths = Paths::new(graph);
        let row = |depth, node, objects, retained| {
            let what = match objects {
                1 => graph.describe(node),
                _ => dump.classes[graph.counted_as(node)].source_name(),
            };
            HolderRow { depth, what, objects, retained, address: graph.object(node).id, path: paths.name(graph, node) }
        };
        let finding = |what, objects, bytes, node| Finding {
            what,
            amount: Amount { objects, bytes },
            place: paths.name(graph, node),
        };
        let quoted = duplicates.iter().take(top).map(|equal| {
            let units: Vec<u16> = graph.units(equal.node).into_iter().flatten().take(QUOTED + 1).collect();
            let more = if units.len() > QUOTED { "..." } else { "" };
            let text = String::from_utf16_lossy(&units[..units.len().min(QUOTED)]);
            finding(format!("{text:?}{more}"), equal.copies, equal.bytes, equal.node)
        });
        let owners = unused.iter().take(top).map(|(owner, unused)| {
            let owner = owner.map_or("(static, local or shared)".into(), |class| dump.classes[class].source_name());
            finding(owner, unused.arrays, unused.bytes, unused.largest.1)
        });

        let totals = heap.sizes.totals(dump);
        let mut order: Vec<_> = (0..totals.len()).filter(|&class| totals[class].0 > 0).collect();
        order.sort_by_key(|&class| (Reverse(totals[class].1.size()), &dump.classes[class].name));
        let (mut all_live, mut unreachable) = (Amount::default(), Amount::default());
        let classes = order.iter().map(|&id| {
            let (class, (objects, split), live) = (&dump.classes[id], totals[id], live[id]);
            all_live.add(live.objects, live.bytes);
            unreachable.add(objects - live.objects, split.size() - live.bytes);
            ClassRow { names: (class.name.clone(), class.source_name()), objects, split, live, retained: by_class[id] }
        });
        let classes = classes.collect();
        let alternatives = alternatives(heap.sizes.format).map(|format| {
            let totals = Sizes::new(dump, format, heap.sizes.contention).totals(dump);
            Alternative { format, bytes: order.iter().map(|&class| totals[class].1.size()).collect() }
        });
        Inspection {
            format: heap.sizes.format,
            layout_source: heap.layout_source.clone(),
            live: all_live,
            unreachable,
            folded: heap.folded,
            classes,
            holders: holders.iter().map(|held| row(held.depth - 1, held.node, held.objects, held.retained)).collect(),
            found: found.into_iter().flatten().map(|(retained, node)| row(0, node, 1, retained)).collect(),
            duplicates: Findings { rows: quoted.collect(), bytes: duplicates.iter().map(|equal| equal.bytes).sum() },
            unused: Findings { rows: owners.collect(), bytes: unused.iter().map(|(_, unused)| unused.bytes).sum() },
            sites: Findings {
                bytes: sites.iter().map(|site| site.amount.bytes).sum(),
                rows: sites.into_iter().take(top).collect(),
            },
            alternatives: alternatives.collect(),
            query,
        }
    }

    /// The bytes of the objects that a root keeps alive.
    pub fn live_bytes(&self) -> u64 {
        self.live.bytes
    }
}

/// The live objects of a class, or at an address, that retain most.
fn find(graph: &Graph<'_>, tree: &Tree, retained: &[u64], wanted: &str, top: usize) -> Vec<(u64, Node)> {
    let address = wanted.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
    let addressed = address.and_then(|address| graph.node(address));
    let classes = graph.dump.classes.iter();
    let named = classes.map(|class| class.name == wanted || is_called(&class.source_name(), wanted));
    let (named, mut largest) = (named.collect::<Vec<_>>(), BinaryHeap::new());
    for (place, node) in tree.live().filter(|&(_, node)| named[graph.counted_as(node)] || Some(node) == addressed) {
        largest.push((Reverse(retained[place]), place, node));
        if largest.len() > top {
            largest.pop();
        }
    }
    largest.into_sorted_vec().into_iter().map(|(Reverse(bytes), _, node)| (bytes, node)).collect()
}

/// Live objects by class and allocating line. Only our own runs record that.
fn sites(graph: &Graph<'_>, live: impl Iterator<Item = Node>) -> Vec<Finding> {
    let mut by_trace: HashMap<_, Amount> = HashMap::default();
    for node in live.take_while(|_| graph.dump.layout_note.is_some()) {
        by_trace.entry((graph.object(node).trace, graph.counted_as(node))).or_default().add(1, graph.size(node));
    }
    let rows = by_trace.into_iter().filter_map(|((trace, class), amount)| {
        let place = graph.dump.frame(trace, 0)?.to_string();
        Some(((graph.dump.classes[class].source_name(), place), amount))
    });
    // One line may allocate a class in several places.
    let mut by_line: HashMap<_, Amount> = HashMap::default();
    rows.for_each(|(line, amount)| by_line.entry(line).or_default().add(amount.objects, amount.bytes));
    by_line.into_iter().map(|((what, place), amount)| Finding { what, amount, place }).collect()
}

/// Each release, compact headers, the other size of reference, and the alignment that lets 4 bytes reach 64 GiB.
fn alternatives(own: Format) -> impl Iterator<Item = Format> {
    let plain = if own.header == Header::Compact { Format { header: Header::Compressed, ..own } } else { own };
    let releases = Release::ALL.map(|release| Format { release, ..plain });
    let compact = Format { release: Release::Jdk25, header: Header::Compact, ..own };
    let header = if own.header == Header::Uncompressed { Header::Compressed } else { own.header };
    let other_references = Format { compressed_references: !own.compressed_references, header, ..own };
    let realigned = Format { alignment: if own.alignment == 8 { 16 } else { 8 }, ..own };
    let possible = |format: Format| match format.release < Release::Jdk17 && !format.compressed_references {
        true => Format { header: Header::Uncompressed, ..format },
        false => format,
    };
    releases.into_iter().chain([compact, other_references, realigned]).map(possible)
}
