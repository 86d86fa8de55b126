//! Finds the program's roots, and names the objects near them by their shortest paths.

use foldhash::HashMap;

use super::view::{View, statics};
use crate::report::heap::graph::Node;
use crate::report::heap::hprof::Class;
use crate::report::heap::paths::breadth_first;
use crate::report::heap::snapshot::values::{escape, extend};

/// Where a written reference leads.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    /// To an object that is named after this reference, by its number among the named.
    Names(usize),
    Same(usize),
    Jdk(Node),
}

pub struct Named {
    pub node: Node,
    pub path: String,
    /// The object that it is named after.
    pub parent: Option<usize>,
    /// Its written references, each with its path.
    pub links: Vec<(String, Link)>,
    depth: usize,
    /// The object that its path starts at.
    root: usize,
    /// For the object of a root, how many are named after it.
    descendants: usize,
}

pub struct Naming<'a> {
    view: &'a View<'a>,
    fold: usize,
    /// The written roots, and the objects of all roots.
    pub roots: Vec<(String, Link)>,
    pub root_nodes: Vec<Node>,
    pub named: Vec<Named>,
    pub numbers: HashMap<Node, usize>,
    reached: Vec<bool>,
    /// How many roots have asked for each name.
    uses: HashMap<String, usize>,
}

type Roots = Vec<(String, Node)>;

/// The static fields of the program's classes, by name.
pub fn static_roots(view: &View<'_>) -> Roots {
    let graph = view.graph;
    let classes =
        graph.dump.classes.iter().enumerate().filter(|(id, class)| view.is_own(*id) && !class.name.contains('/'));
    let fields = classes.flat_map(|(_, class)| statics(class));
    let mut roots: Roots = fields.filter_map(|(name, id)| Some((name, graph.node(id)?))).collect();
    roots.sort_by(|a, b| a.0.cmp(&b.0));
    roots
}

impl<'a> Naming<'a> {
    pub fn new(view: &'a View<'a>, fold: usize) -> Naming<'a> {
        let (roots, root_nodes, named, numbers, uses) = Default::default();
        Naming { view, fold, roots, root_nodes, named, numbers, uses, reached: vec![false; view.graph.len()] }
    }

    /// Takes every root of the program. An object is named after the first kind of root that leads to it.
    pub fn add_all(&mut self) {
        let (view, graph) = (self.view, self.view.graph);
        let locals = |operands| {
            let locals = view.capture.locals.iter().filter(move |local| local.is_operand == operands);
            locals.filter_map(|local| Some((local.name.clone(), graph.node(local.id)?)))
        };
        self.add(static_roots(view));
        self.add(locals(false).collect());
        self.add(self.thread_locals());
        locals(true).for_each(|(name, node)| self.add_if_new(node, || name));
        // A lambda that captures nothing is made once by linking, and is no object that the program keeps.
        let counts =
            |(id, class): (usize, &Class)| view.is_own(id) && (class.data_length > 0 || !class.name.contains('/'));
        let counted: Vec<_> = graph.dump.classes.iter().enumerate().map(counts).collect();
        breadth_first(graph, |node, _| {
            let class = graph.counted_as(node);
            if counted[class] {
                self.add_if_new(node, || format!("<JDK>/{}", escape(&graph.dump.classes[class].stable_name())));
            }
        });
    }

    fn add_if_new(&mut self, node: Node, name: impl FnOnce() -> String) {
        if !self.reached[node as usize] && !self.view.is_jdks(node) {
            self.add(vec![(name(), node)]);
        }
    }

    /// What each thread has in the program's `ThreadLocal`s.
    fn thread_locals(&self) -> Roots {
        let graph = self.view.graph;
        let field = |node, name| graph.node(graph.field(node, name)?);
        let mut roots = Vec::new();
        for (thread_name, thread) in &self.view.capture.threads {
            let maps = ["threadLocals", "inheritableThreadLocals"].map(|map| field(graph.node(*thread)?, map));
            let tables = maps.into_iter().filter_map(|map| field(map?, "table"));
            for (_, entry) in tables.flat_map(|table| self.view.references(table, 0)) {
                let key = field(entry, "referent").filter(|&key| self.reached[key as usize]);
                if let (Some(key), Some(value)) = (key, field(entry, "value")) {
                    let key = self.numbers.get(&key).map_or("<folded>", |&number| &self.named[number].path);
                    roots.push((format!("{thread_name}/{key}.get()"), value));
                }
            }
        }
        roots.sort_by(|a, b| a.0.cmp(&b.0));
        roots
    }

    /// Adds roots, and names what is near them, breadth first.
    pub fn add(&mut self, roots: Roots) {
        let (view, mut next) = (self.view, self.named.len());
        for (name, node) in roots {
            let uses = self.uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
            let (uses, name) = (*uses, if *uses == 1 { name } else { format!("{name}#{uses}") });
            if !view.is_jdks(node) {
                self.root_nodes.push(node);
                self.reach(node);
            }
            if uses <= self.fold {
                let link = self.link(node).unwrap_or_else(|| self.name(node, name.clone(), None));
                self.roots.push((name, link));
            }
        }
        while let Some(&Named { node, depth, root, .. }) = self.named.get(next) {
            let (is_array, is_string) = (view.graph.object(node).length().is_some(), view.is_string(node));
            for (slot, target) in view.references(node, 0).take(if is_array { self.fold } else { usize::MAX }) {
                let path = extend(&self.named[next].path, depth == 0, &view.step(node, slot));
                let has_room = is_string || depth < self.fold && self.named[root].descendants < self.fold * self.fold;
                let link = self.link(target).or_else(|| has_room.then(|| self.name(target, path.clone(), Some(next))));
                self.named[next].links.extend(link.map(|link| (path, link)));
            }
            next += 1;
        }
    }

    /// The link to an object that needs no new name.
    fn link(&self, node: Node) -> Option<Link> {
        if self.view.is_jdks(node) { Some(Link::Jdk(node)) } else { self.numbers.get(&node).copied().map(Link::Same) }
    }

    fn name(&mut self, node: Node, path: String, parent: Option<usize>) -> Link {
        let number = self.named.len();
        let (depth, root) =
            parent.map_or((0, number), |parent| (self.named[parent].depth + 1, self.named[parent].root));
        self.named.push(Named { node, path, parent, links: Vec::new(), depth, root, descendants: 0 });
        self.named[root].descendants += 1;
        self.numbers.insert(node, number);
        Link::Names(number)
    }

    fn reach(&mut self, root: Node) {
        let mut open = vec![root];
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut self.reached[node as usize], true) {
                open.extend(self.view.own_references(node, 0).map(|(_, target)| target));
            }
        }
    }
}
