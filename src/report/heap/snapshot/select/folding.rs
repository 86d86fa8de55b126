//! Sums up the objects that have no name.
//!
//! Each counts for the nearest named object that dominates it, and its references to named objects become that
//! holder's. The dominators among the named objects stay as they were, so a snapshot gives their retained sizes exactly.

use std::collections::{BTreeMap, BTreeSet};

use super::naming::{Link, Naming};
use super::view::View;
use crate::report::heap::dominators::Tree;
use crate::report::heap::hprof::ClassId;

#[derive(Default)]
pub struct Folded {
    /// The number of objects of each class, by length. That of an instance is 0.
    pub holds: BTreeMap<ClassId, BTreeMap<u32, u64>>,
    /// Named objects, by number.
    pub reaches: BTreeSet<usize>,
}

/// What is folded into each named object, and last, into all the roots together.
pub fn fold(view: &View<'_>, naming: &Naming<'_>, tree: &Tree) -> Vec<Folded> {
    let top = naming.named.len();
    let mut folded: Vec<_> = (0..=top).map(|_| Folded::default()).collect();
    // By place, the named object that stands for it. By number, the nearest named object that dominates it.
    let (mut holders, mut dominators) = (vec![top; tree.nodes.len()], vec![top; top]);
    for (place, node) in tree.live() {
        let above = holders[tree.dominators[place] as usize];
        holders[place] = match naming.numbers.get(&node) {
            Some(&number) => {
                dominators[number] = above;
                number
            }
            None => {
                let lengths = folded[above].holds.entry(view.graph.class_of(node)).or_default();
                *lengths.entry(view.graph.object(node).length().unwrap_or(0)).or_default() += 1;
                above
            }
        };
        let targets = view.own_references(node, 0).filter_map(|(_, target)| naming.numbers.get(&target));
        folded[holders[place]].reaches.extend(targets);
    }
    folded[top].reaches.extend(naming.root_nodes.iter().filter_map(|node| naming.numbers.get(node)));

    // A reference says nothing new if it is written, or if it leads to a root's object or back to a dominator.
    for (holder, Folded { reaches, .. }) in folded.iter_mut().enumerate() {
        for (_, link) in naming.named.get(holder).map_or(&naming.roots, |named| &named.links) {
            if let Link::Names(target) | Link::Same(target) = link {
                reaches.remove(target);
            }
        }
        std::iter::successors(Some(holder), |&at| dominators.get(at).copied()).for_each(|at| _ = reaches.remove(&at));
        reaches.retain(|&target| naming.named[target].parent.is_some());
    }
    folded
}
