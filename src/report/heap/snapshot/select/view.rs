//! A dumped heap as the program sees it: with no way into the JDK's own objects.

use std::ops::Range;

use foldhash::HashMap;

use crate::Kind;
use crate::report::heap::graph::{Contents, Graph, Node, Object};
use crate::report::heap::hprof::{Class, ClassId, big_endian};
use crate::report::heap::snapshot::capture::Capture;
use crate::report::heap::snapshot::scope::{is_closed, is_machinery, is_value};
use crate::report::heap::snapshot::values::{escape, labels};

/// A field that a snapshot writes or follows.
pub struct Open {
    pub place: Range<usize>,
    pub kind: Kind,
    pub label: String,
}

pub struct View<'a> {
    pub graph: &'a Graph<'a>,
    pub capture: &'a Capture,
    /// For each class, from `Object` down.
    pub fields: Vec<Vec<Open>>,
    machinery: Vec<bool>,
    /// The objects that a static field of the JDK refers to, each with the first such field by name.
    pub jdk_statics: HashMap<Node, String>,
}

/// The static fields of a class that can hold an object, by name.
pub fn statics(class: &Class) -> impl Iterator<Item = (String, u64)> {
    let fields = class.statics.iter().filter(|field| field.kind == Kind::Reference && !field.name.starts_with('<'));
    fields.map(|field| (escape(&format!("{}.{}", class.stable_name(), field.name)), field.bits))
}

impl<'a> View<'a> {
    pub fn new(graph: &'a Graph<'a>, capture: &'a Capture) -> View<'a> {
        let dump = graph.dump;
        let open_fields = |class: ClassId| {
            let mut fields: Vec<_> = dump.fields(class).take_while(|_| dump.classes[class].tally.count > 0).collect();
            fields.sort_by_key(|&(_, declaring, _)| declaring);
            let names: Vec<_> = fields.iter().map(|(_, _, field)| escape(&field.name)).collect();
            let is_soft = dump.extends(class, "java.lang.ref.SoftReference");
            let open = fields.into_iter().zip(labels(&names)).filter(|&((_, declaring, field), _)| {
                let declaring = &dump.classes[declaring];
                declaring.loader != 0 || !is_closed(&declaring.name, &field.name, is_soft)
            });
            open.map(|((place, _, field), label)| Open { place, kind: field.kind, label }).collect()
        };
        let fields = (0..dump.classes.len()).map(open_fields).collect();
        let machinery = dump.classes.iter().map(|class| class.loader == 0 && is_machinery(&class.name)).collect();
        let mut view = View { graph, capture, fields, machinery, jdk_statics: HashMap::default() };

        let of_jdk = dump.classes.iter().filter(|class| !capture.classes.contains(&class.id));
        let mut held: Vec<_> =
            of_jdk.flat_map(statics).filter_map(|(name, id)| Some((name, graph.node(id)?))).collect();
        held.sort_unstable();
        held.retain(|&(_, node)| {
            let class = graph.counted_as(node);
            !(view.machinery[class] || view.is_own(class) || is_value(&dump.classes[class].name))
        });
        view.jdk_statics = held.into_iter().rev().map(|(name, node)| (node, name)).collect();
        view
    }

    pub fn is_own(&self, class: ClassId) -> bool {
        self.capture.classes.contains(&self.graph.dump.classes[class].id)
    }

    pub fn is_string(&self, node: Node) -> bool {
        self.graph.dump.classes[self.graph.counted_as(node)].is("java.lang.String")
    }

    pub fn is_jdks(&self, node: Node) -> bool {
        self.machinery[self.graph.counted_as(node)] || self.jdk_statics.contains_key(&node)
    }

    /// What a snapshot calls an object of the JDK's.
    pub fn jdk_name(&self, node: Node) -> String {
        let class = escape(&self.graph.dump.classes[self.graph.class_of(node)].stable_name());
        match self.jdk_statics.get(&node) {
            _ if self.graph.is_class(node) => format!("{class}.class"),
            Some(name) => name.clone(),
            None => format!("({class})"),
        }
    }

    /// The references of an object from a slot on, which is an index or the number of an open field.
    pub fn references(&self, node: Node, first: u32) -> impl Iterator<Item = (u32, Node)> {
        let Object { class, contents, .. } = self.graph.object(node);
        let id = move |slot: usize| match contents {
            Contents::Fields(data) => self.fields[class].get(slot).map(|field| match field.kind {
                Kind::Reference => big_endian(&data[field.place.clone()]),
                _ => 0,
            }),
            Contents::Elements { kind: Kind::Reference, data, .. } => data.get(8 * slot..8 * slot + 8).map(big_endian),
            _ => None,
        };
        let slots = (first..).map_while(move |slot| Some((slot, id(slot as usize)?)));
        slots.filter_map(|(slot, id)| Some((slot, self.graph.node(id)?)))
    }

    /// Those of them that lead to the program's objects.
    pub fn own_references(&self, node: Node, first: u32) -> impl Iterator<Item = (u32, Node)> {
        self.references(node, first).filter(|&(_, target)| !self.is_jdks(target))
    }

    /// A slot as the step of a path.
    pub fn step(&self, node: Node, slot: u32) -> String {
        match self.graph.object(node).contents {
            Contents::Fields(_) => format!(".{}", self.fields[self.graph.class_of(node)][slot as usize].label),
            _ => format!("[{slot}]"),
        }
    }
}
