//! Shortest paths from the roots.

use std::fmt::Write;

use foldhash::HashMap;

use super::graph::{Graph, Node, Step};
use super::hprof::Root;
use super::inspection::Amount;

/// How the search came to an object.
#[derive(Clone, Copy)]
pub enum Arrival<'a> {
    /// It is a class that is never unloaded.
    Class,
    Root(&'a Root),
    From(Node, Step<'a>),
}

/// Visits each live object once, nearest first. A static field wins against any other root.
pub fn breadth_first<'a>(graph: &Graph<'a>, mut visit: impl FnMut(Node, Arrival<'a>)) {
    let mut seen = vec![0u64; graph.len().div_ceil(64)];
    let mut arrive = |node: Node, arrival, level: &mut Vec<Node>| {
        let (word, bit) = (&mut seen[node as usize / 64], 1 << (node % 64));
        if *word & bit == 0 {
            *word |= bit;
            visit(node, arrival);
            level.push(node);
        }
    };
    let (mut level, mut next, mut roots) = (Vec::new(), Vec::new(), graph.roots.iter());
    graph.class_roots.iter().for_each(|&node| arrive(node, Arrival::Class, &mut level));
    loop {
        for node in level.drain(..) {
            graph.references(node, 0).for_each(|(_, step, to)| arrive(to, Arrival::From(node, step), &mut next));
        }
        roots.by_ref().for_each(|&(node, root)| arrive(node, Arrival::Root(root), &mut next));
        if next.is_empty() {
            return;
        }
        std::mem::swap(&mut level, &mut next);
    }
}

impl Step<'_> {
    /// Adds the step to a path, as taken `times` in a row.
    pub fn append(self, times: usize, path: &mut String) {
        _ = match self {
            Step::Field(name) | Step::Static(name) => write!(path, ".{name}"),
            Step::Element(u32::MAX) => write!(path, "[]"),
            Step::Element(index) => write!(path, "[{index}]"),
            Step::Class => write!(path, ".<class>"),
            Step::Folded => write!(path, ".<folded>"),
        };
        if times > 1 {
            _ = write!(path, "{{{times}}}");
        }
    }
}

/// A path shows this many steps at each end.
const ENDS: usize = 12;

const UNREACHED: Node = Node::MAX;

/// For each live object, the one before it on a shortest path. That of a root is itself.
pub struct Paths(Vec<Node>);

impl Paths {
    pub fn new(graph: &Graph<'_>) -> Paths {
        let mut before = vec![UNREACHED; graph.len()];
        breadth_first(graph, |node, arrival| {
            before[node as usize] = if let Arrival::From(holder, _) = arrival { holder } else { node };
        });
        Paths(before)
    }

    /// The path to a live object, such as `Shop.orders.table[3].next{2}.value`.
    pub fn name(&self, graph: &Graph<'_>, mut node: Node) -> String {
        // From the object back to the root: a step, how often it is repeated, and the object that it starts at.
        let (mut runs, mut skipped) = (Vec::<(Step<'_>, usize, Node)>::new(), 0);
        while self.0[node as usize] != node {
            let holder = self.0[node as usize];
            let found = graph.references(holder, 0).find(|&(_, _, target)| target == node);
            let (_, step, _) = found.expect("the search came this way");
            match runs.last_mut() {
                Some((last, times, _)) if *last == step && !matches!(step, Step::Static(_)) => *times += 1,
                _ => runs.push((step, 1, holder)),
            }
            if runs.len() > 2 * ENDS {
                skipped += runs.remove(ENDS).1;
            }
            node = holder;
        }
        let class_name = |node| graph.dump.classes[graph.class_of(node)].source_name();
        let mut path = match graph.roots.iter().find(|&&(root, _)| root == node) {
            Some((_, root)) if !graph.is_class(node) => graph.root_name(root),
            _ => class_name(node),
        };
        for (position, &(step, times, holder)) in runs.iter().enumerate().rev() {
            if graph.is_class(holder) && holder != node {
                _ = write!(path, "({})", class_name(holder));
            }
            step.append(times, &mut path);
            if position == ENDS && skipped > 0 {
                _ = write!(path, ".<{skipped} more steps>");
            }
        }
        path
    }
}

/// Objects further than this many different steps from a root count for the path that leads there.
const MAX_STEPS: usize = 16;

/// A path without its indices, and without the steps that go round in a recursive structure.
struct Pattern {
    name: String,
    steps: usize,
    amount: Amount,
}

/// The objects and bytes that each pattern of path leads to, such as `Shop.orders.table[].value`.
/// Each live object is also visited, with its size.
pub fn bytes_by_path(graph: &Graph<'_>, mut visit: impl FnMut(Node, u64)) -> HashMap<String, Amount> {
    let mut patterns: Vec<Pattern> = Vec::new();
    let mut extended: HashMap<(u32, Step<'_>), u32> = HashMap::default();
    let same_class = |a, b| graph.class_of(a) == graph.class_of(b);
    let mut pattern_of = vec![0u32; graph.len()];
    breadth_first(graph, |node, arrival| {
        let add = |patterns: &mut Vec<_>, name, steps| {
            patterns.push(Pattern { name, steps, amount: Amount::default() });
            patterns.len() as u32 - 1
        };
        let pattern = match arrival {
            Arrival::Root(root) if !graph.is_class(node) => add(&mut patterns, graph.root_name(root), 0),
            // The links of a list or a tree all count for the path to the first.
            Arrival::From(holder, Step::Field(_)) if !graph.is_class(node) && same_class(holder, node) => {
                pattern_of[holder as usize]
            }
            Arrival::From(holder, step) if !graph.is_class(node) => {
                let step = if let Step::Element(_) = step { Step::Element(u32::MAX) } else { step };
                let from = pattern_of[holder as usize];
                *extended.entry((from, step)).or_insert_with(|| match &patterns[from as usize] {
                    Pattern { steps: MAX_STEPS, .. } => from,
                    Pattern { name, steps, .. } => {
                        let (mut name, steps) = (name.clone(), steps + 1);
                        step.append(1, &mut name);
                        add(&mut patterns, name, steps)
                    }
                })
            }
            _ => add(&mut patterns, graph.dump.classes[graph.class_of(node)].stable_name(), 0),
        };
        pattern_of[node as usize] = pattern;
        let size = graph.size(node);
        patterns[pattern as usize].amount.add(1, size);
        visit(node, size);
    });
    let mut totals: HashMap<String, Amount> = HashMap::default();
    for Pattern { name, amount, .. } in patterns {
        totals.entry(name).or_default().add(amount.objects, amount.bytes);
    }
    totals
}
