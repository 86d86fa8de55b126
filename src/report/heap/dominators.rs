//! The dominator tree, by the algorithm of Lengauer and Tarjan with path compression. Nothing here recurses.
//!
//! An object dominates those that every path from a root reaches only through it. It *retains* their bytes and its own.

use rayon::prelude::*;

use super::graph::Node;

/// A live object's place in depth-first order. Place 0 stands for all the roots together.
pub type Place = u32;

pub struct Tree {
    /// The node at each place.
    pub nodes: Vec<Node>,
    /// For each place, that of its immediate dominator, which is an earlier one.
    pub dominators: Vec<Place>,
}

/// What a depth-first search finds out, by place.
struct Search {
    nodes: Vec<Node>,
    parents: Vec<Place>,
    /// The earliest place that refers to each.
    earliest: Vec<Place>,
    /// The references from later places to earlier ones: the target in the high half, the source in the low.
    backward: Vec<u64>,
}

fn search<I: Iterator<Item = (u32, Node)>>(
    count: usize,
    roots: impl Iterator<Item = Node>,
    references: impl Fn(Node, u32) -> I,
) -> Search {
    let start = || {
        let mut places = Vec::with_capacity(count + 1);
        places.push(0);
        places
    };
    let (mut nodes, mut parents, mut earliest, mut backward) = (start(), start(), start(), Vec::new());
    let mut places: Vec<Place> = vec![0; count];
    // For each object on the current path, the slot to go on from.
    let mut slots: Vec<u32> = Vec::new();
    for root in roots {
        if places[root as usize] != 0 {
            earliest[places[root as usize] as usize] = 0;
            continue;
        }
        let (mut current, mut found) = (0, Some(root));
        loop {
            if let Some(node) = found.take() {
                places[node as usize] = nodes.len() as Place;
                nodes.push(node);
                parents.push(current);
                earliest.push(current);
                slots.push(0);
                current = places[node as usize];
            }
            let Some(next_slot) = slots.last_mut() else { break };
            for (slot, target) in references(nodes[current as usize], *next_slot) {
                let place = places[target as usize];
                if place == 0 {
                    (*next_slot, found) = (slot + 1, Some(target));
                    break;
                } else if place > current {
                    earliest[place as usize] = earliest[place as usize].min(current);
                } else if earliest[place as usize] != 0 {
                    backward.push(u64::from(place) << 32 | u64::from(current));
                }
            }
            if found.is_none() {
                slots.pop();
                current = parents[current as usize];
            }
        }
    }
    Search { nodes, parents, earliest, backward }
}

/// The search tree above the places that are done, with its paths compressed.
struct Forest {
    ancestors: Vec<Place>,
    semidominators: Vec<Place>,
    /// For a place that is done, the one with the earliest semidominator on the way to its ancestor. For any other,
    /// the first of the list of places whose semidominator it is.
    labels: Vec<Place>,
}

impl Forest {
    /// The place with the earliest semidominator from `start` up, among those after `limit`.
    fn best(&mut self, start: Place, limit: Place) -> Place {
        // Going up turns the links round, so that coming down needs no stack.
        let (mut below, mut at) = (0, start);
        while self.ancestors[at as usize] > limit {
            (below, at) = (at, std::mem::replace(&mut self.ancestors[at as usize], below));
        }
        let top = self.ancestors[at as usize];
        while below != 0 {
            let (above, own) = (self.labels[at as usize], self.labels[below as usize]);
            if self.semidominators[above as usize] < self.semidominators[own as usize] {
                self.labels[below as usize] = above;
            }
            (at, below) = (below, std::mem::replace(&mut self.ancestors[below as usize], top));
        }
        self.labels[start as usize]
    }
}

impl Tree {
    /// `references` gives the slots of a node from some slot on, with their targets, which are below `count`.
    pub fn new<I: Iterator<Item = (u32, Node)>>(
        count: usize,
        roots: impl Iterator<Item = Node>,
        references: impl Fn(Node, u32) -> I,
    ) -> Tree {
        let Search { nodes, parents, earliest, mut backward } = search(count, roots, references);
        backward.par_sort_unstable();
        let mut forest = Forest { ancestors: parents, semidominators: earliest, labels: vec![0; nodes.len()] };
        // Until a place has a dominator, its entry links it into the list of its semidominator.
        let mut dominators: Vec<Place> = vec![0; nodes.len()];
        for place in (0..nodes.len() as Place).rev() {
            let mut waiting = std::mem::replace(&mut forest.labels[place as usize], place);
            while waiting != 0 {
                let best = forest.best(waiting, place);
                let dominator = if forest.semidominators[best as usize] < place { best } else { place };
                waiting = std::mem::replace(&mut dominators[waiting as usize], dominator);
            }
            let mut semidominator = forest.semidominators[place as usize];
            while let Some(edge) = backward.pop_if(|edge| (*edge >> 32) as Place == place) {
                if edge as Place != place {
                    let best = forest.best(edge as Place, place);
                    semidominator = semidominator.min(forest.semidominators[best as usize]);
                }
            }
            forest.semidominators[place as usize] = semidominator;
            if place != 0 {
                dominators[place as usize] = std::mem::replace(&mut forest.labels[semidominator as usize], place);
            }
        }
        for place in 1..nodes.len() {
            if dominators[place] != forest.semidominators[place] {
                dominators[place] = dominators[dominators[place] as usize];
            }
        }
        Tree { nodes, dominators }
    }

    /// The live objects, each with its place.
    pub fn live(&self) -> impl Iterator<Item = (usize, Node)> {
        self.nodes.iter().copied().enumerate().skip(1)
    }

    /// The bytes that each place retains. Those of place 0 are all that are live.
    pub fn retained(&self, mut size: impl FnMut(Node) -> u64) -> Vec<u64> {
        let mut retained = vec![0; self.nodes.len()];
        for place in (1..self.nodes.len()).rev() {
            retained[place] += size(self.nodes[place]);
            retained[self.dominators[place] as usize] += retained[place];
        }
        retained
    }

    /// For each of `count` classes, what its objects retain, with no byte counted twice.
    pub fn retained_by_class(&self, retained: &[u64], count: usize, class: impl Fn(Node) -> usize) -> Vec<u64> {
        // First the number of objects under each place, then where they end in an order that keeps them together.
        let mut ends: Vec<u32> = vec![1; self.nodes.len()];
        (1..self.nodes.len()).rev().for_each(|place| ends[self.dominators[place] as usize] += ends[place]);
        let mut order: Vec<Place> = vec![0; self.nodes.len()];
        ends[0] = 1;
        for place in 1..self.nodes.len() {
            let (dominator, under) = (self.dominators[place] as usize, ends[place]);
            order[ends[dominator] as usize] = place as Place;
            ends[place] = ends[dominator] + 1;
            ends[dominator] += under;
        }
        let (mut totals, mut counted_until) = (vec![0; count], vec![0; count]);
        for (&place, position) in order.iter().zip(0..).skip(1) {
            let class = class(self.nodes[place as usize]);
            if position >= counted_until[class] {
                totals[class] += retained[place as usize];
                counted_until[class] = ends[place as usize];
            }
        }
        totals
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn tree(edges: &[Vec<Node>], roots: &[Node]) -> Tree {
        let references = |node: Node, first: u32| (first..).zip(edges[node as usize][first as usize..].iter().copied());
        Tree::new(edges.len(), roots.iter().copied(), references)
    }

    fn reachable(edges: &[Vec<Node>], roots: &[Node], removed: Option<Node>) -> Vec<bool> {
        let (mut seen, mut open) = (vec![false; edges.len()], roots.to_vec());
        while let Some(node) = open.pop() {
            if Some(node) != removed && !std::mem::replace(&mut seen[node as usize], true) {
                open.extend(&edges[node as usize]);
            }
        }
        seen
    }

    fn graphs() -> impl Strategy<Value = (Vec<Vec<Node>>, Vec<Node>)> {
        use proptest::collection::vec;
        (1..50u32, 2..6usize)
            .prop_flat_map(|(count, degree)| (vec(vec(0..count, 0..degree), count as usize), vec(0..count, 0..4)))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

        #[test]
        fn an_object_retains_what_removing_it_frees((edges, roots) in graphs()) {
            // A bit for each node, so that equal sums are equal sets.
            let bytes = |seen: Vec<bool>| seen.iter().zip(0..).map(|(&seen, node)| u64::from(seen) << node).sum::<u64>();
            let (tree, live) = (tree(&edges, &roots), bytes(reachable(&edges, &roots, None)));
            let retained = tree.retained(|node| 1 << node);
            prop_assert_eq!(retained[0], live);
            let mut by_class = vec![0; 3];
            for (place, node) in tree.live() {
                let freed = live - bytes(reachable(&edges, &roots, Some(node)));
                prop_assert_eq!(retained[place], freed);
                by_class[node as usize % 3] |= freed;
            }
            prop_assert_eq!(tree.retained_by_class(&retained, 3, |node| node as usize % 3), by_class);
        }
    }

    #[test]
    fn a_long_list_whose_items_are_also_in_an_array_takes_neither_stack_nor_quadratic_time() {
        const LENGTH: Node = 300_000;
        let mut edges: Vec<Vec<Node>> = (0..LENGTH).map(|link| vec![(link + 1) % LENGTH, LENGTH + link]).collect();
        edges.resize(2 * LENGTH as usize, Vec::new());
        edges.push((LENGTH..2 * LENGTH).collect());
        assert_eq!(tree(&edges, &[0, 2 * LENGTH]).retained(|_| 1)[1], u64::from(LENGTH));
    }
}
