//! Live bytes that a program could do without: copies of a string, and capacity that holds nothing.

use std::hash::BuildHasher;

use foldhash::HashMap;
use rayon::prelude::*;

use super::dominators::Tree;
use super::graph::{Contents, Graph, Node};
use super::hprof::{ClassId, big_endian};
use crate::Kind;

/// Equal strings.
pub struct Duplicates {
    /// One of them.
    pub node: Node,
    pub copies: u64,
    /// What keeping only one would free.
    pub bytes: u64,
}

/// Each text that several of these strings have, largest saving first. Strings that share an array count it once.
pub fn duplicates(graph: &Graph<'_>, live: impl Iterator<Item = Node>) -> Vec<Duplicates> {
    let Some(string) = graph.dump.find("java.lang.String") else { return Vec::new() };
    let (Some(value), coder) = (graph.dump.field(string, "value"), graph.dump.field(string, "coder")) else {
        return Vec::new();
    };
    // The array of a string, and what tells its text from others.
    let text = |node| {
        let Contents::Fields(fields) = graph.object(node).contents else { return None };
        let array = graph.node(big_endian(&fields[value.clone()]))?;
        let Contents::Elements { data, .. } = graph.object(array).contents else { return None };
        Some((array, (data, coder.clone().map(|coder| &fields[coder]))))
    };
    let hasher = foldhash::quality::RandomState::default();
    let strings = live.filter(|&node| graph.class_of(node) == string);
    let strings = strings.filter_map(|node| text(node).map(|(array, text)| (hasher.hash_one(text), array, node)));
    let mut strings: Vec<_> = strings.collect();
    strings.par_sort_unstable();

    let mut found = Vec::new();
    for alike in strings.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
        let (_, mut last_array, node) = alike[0];
        let text_of = |node| text(node).map(|(_, text)| text);
        let (first, mut duplicates) = (text_of(node), Duplicates { node, copies: 1, bytes: 0 });
        for &(_, array, copy) in alike[1..].iter().filter(|&&(.., copy)| text_of(copy) == first) {
            duplicates.copies += 1;
            duplicates.bytes += graph.size(copy) + if array == last_array { 0 } else { graph.size(array) };
            last_array = array;
        }
        found.push(duplicates);
    }
    found.sort_unstable_by_key(|duplicates| (std::cmp::Reverse(duplicates.bytes), duplicates.node));
    found
}

/// The unused part of the arrays that objects of one class own.
#[derive(Default)]
pub struct Unused {
    pub arrays: u64,
    pub bytes: u64,
    /// The array with the most, and how much that is.
    pub largest: (u64, Node),
}

/// The classes that fill a primitive array from its start, with the names of the array and of the count.
const BUFFERS: [(&str, &str, &str); 3] = [
    ("java.lang.AbstractStringBuilder", "value", "count"),
    ("java.io.ByteArrayOutputStream", "buf", "count"),
    ("java.io.CharArrayWriter", "buf", "count"),
];

/// Null elements and the spare room of buffers, by the class of the instance that dominates the array, if one does.
pub fn unused_capacity(graph: &Graph<'_>, tree: &Tree) -> HashMap<Option<ClassId>, Unused> {
    let dump = graph.dump;
    let buffer = |class| BUFFERS.iter().find(|(name, ..)| dump.extends(class, name));
    let buffers: Vec<_> = (0..dump.classes.len()).map(buffer).collect();
    let mut unused: HashMap<_, Unused> = HashMap::default();
    for (place, node) in tree.live().filter(|&(_, node)| dump.classes[graph.class_of(node)].element.is_some()) {
        let dominator = tree.dominators[place] as usize;
        let owner = Some(tree.nodes[dominator]).filter(|&owner| dominator != 0 && !graph.is_class(owner));
        let buffer = owner.and_then(|owner| Some((owner, buffers[graph.class_of(owner)]?)));
        if buffer.is_none() && dump.classes[graph.class_of(node)].element != Some(Kind::Reference) {
            continue;
        }
        let array = graph.object(node);
        let Contents::Elements { kind, length, data } = array.contents else { continue };
        let elements = match buffer {
            _ if kind == Kind::Reference => data.chunks_exact(8).filter(|&id| id == [0; 8]).count() as u64,
            Some((owner, &(_, field, count))) if graph.field(owner, field) == Some(array.id) => {
                let wide = graph.field(owner, "coder") == Some(1);
                u64::from(length).saturating_sub(graph.field(owner, count).unwrap_or(0) << u8::from(wide))
            }
            _ => 0,
        };
        let bytes = elements * u64::from(graph.sizes.format.size_of(kind));
        if bytes > 0 {
            let unused = unused.entry(owner.map(|owner| graph.class_of(owner))).or_default();
            unused.arrays += 1;
            unused.bytes += bytes;
            if bytes > unused.largest.0 {
                unused.largest = (bytes, node);
            }
        }
    }
    unused
}
