//! The top of the dominator tree, made short enough to read: small objects of one class are taken together.

use foldhash::HashMap;

use super::dominators::Tree;
use super::graph::{Graph, Node};

/// One large object, or the objects of one class under one holder.
pub struct Holder {
    pub depth: usize,
    /// The object, or the one of them that retains most.
    pub node: Node,
    pub objects: u64,
    pub retained: u64,
}

const MAX_DEPTH: usize = 12;

/// The `most` largest holders, if they have a hundredth of the live bytes: each, then those under it, largest first.
pub fn holders(graph: &Graph<'_>, tree: &Tree, retained: &[u64], most: usize) -> Vec<Holder> {
    let least = retained[0].div_ceil(100);
    let class = |node| if graph.is_class(node) { u32::MAX } else { graph.class_of(node) as u32 };
    // With the holder above it, and what its `node` retains.
    let mut holders = vec![(Holder { depth: 0, node: 0, objects: 0, retained: 0 }, 0, 0)];
    let mut by_class: HashMap<(u32, u32), u32> = HashMap::default();
    // `TOO_DEEP` for the objects that count for no holder of their own.
    const TOO_DEEP: u32 = u32::MAX;
    let mut holder_of = vec![0; tree.nodes.len()];
    for (place, node) in tree.live() {
        let (dominator, bytes) = (tree.dominators[place] as usize, retained[place]);
        let above = holder_of[dominator];
        // The links of a list or a tree go with the first.
        if above != TOO_DEEP && dominator != 0 && class(node) == class(tree.nodes[dominator]) {
            holder_of[place] = above;
            holders[above as usize].0.objects += 1;
            continue;
        }
        if above == TOO_DEEP || holders[above as usize].0.depth == MAX_DEPTH {
            holder_of[place] = TOO_DEEP;
            continue;
        }
        let mut add = || {
            let depth = holders[above as usize].0.depth + 1;
            holders.push((Holder { depth, node, objects: 0, retained: 0 }, above, 0));
            holders.len() as u32 - 1
        };
        // In a small heap every object is large, but the many elements of an array still belong together.
        let is_named = || dominator == 0 || graph.is_class(tree.nodes[dominator]);
        let stands_alone = bytes >= least && (bytes >= retained[dominator] / 4 || is_named());
        holder_of[place] = if stands_alone { add() } else { *by_class.entry((above, class(node))).or_insert_with(add) };
        let (holder, _, largest) = &mut holders[holder_of[place] as usize];
        holder.objects += 1;
        holder.retained += bytes;
        if bytes > *largest {
            (holder.node, *largest) = (node, bytes);
        }
    }

    let mut under: HashMap<u32, Vec<(u32, Holder)>> = HashMap::default();
    let mut large: Vec<_> =
        holders.into_iter().zip(0..).skip(1).filter(|((held, ..), _)| held.retained >= least).collect();
    // None retains more than the one above it, which the stable sort keeps first.
    large.sort_by_key(|((holder, ..), _)| std::cmp::Reverse(holder.retained));
    for ((holder, above, _), number) in large.into_iter().take(most) {
        under.entry(above).or_default().push((number, holder));
    }
    under.values_mut().for_each(|holders| holders.sort_by_key(|(number, holder)| (holder.retained, !number)));
    let (mut open, mut shown) = (under.remove(&0).unwrap_or_default(), Vec::new());
    while let Some((number, holder)) = open.pop() {
        shown.push(holder);
        open.extend(under.remove(&number).into_iter().flatten());
    }
    shown
}
