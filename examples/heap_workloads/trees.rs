//! Binary trees of 24-byte nodes, depth 4 to 16, built, walked and dropped beside one that stays.

use jvmem::gc::managed::{Class, Gc, Root, Thread};

use crate::harness::{Result, Workload};

const MAX_DEPTH: u32 = 16;

jvmem::record! {
    pub struct Node { value: i32, left: Node, right: Node }
}

pub struct Trees {
    pub nodes: i32,
}

#[inline(always)]
fn build<'a>(thread: &'a mut Thread<'_>, nodes: Class<'_, Node>, depth: u32, value: i32) -> Result<Gc<'a, Node>> {
    if depth > 0 {
        return branch(thread, nodes, depth, value);
    }
    let leaf = thread.allocate(nodes)?;
    leaf.set(Node::value, value);
    Ok(leaf)
}

fn branch<'a>(thread: &'a mut Thread<'_>, nodes: Class<'_, Node>, depth: u32, value: i32) -> Result<Gc<'a, Node>> {
    let (left, right) = (thread.root(), thread.root());
    left.set(Some(build(thread, nodes, depth - 1, value.wrapping_mul(2))?));
    right.set(Some(build(thread, nodes, depth - 1, value.wrapping_mul(2).wrapping_add(1))?));
    let node = thread.allocate(nodes)?;
    node.set(Node::value, value);
    node.set(Node::left, left.get(node.view()));
    node.set(Node::right, right.get(node.view()));
    Ok(node)
}

#[inline(always)]
fn walk(node: Gc<'_, Node>) -> i64 {
    i64::from(node.get(Node::value)) + node.get(Node::left).map_or(0, |left| walk_children(node, left))
}

fn walk_children(node: Gc<'_, Node>, left: Gc<'_, Node>) -> i64 {
    walk(left) + walk(node.get(Node::right).unwrap())
}

impl Workload for Trees {
    type State<'t> = Root<'t, Node>;

    fn start<'t>(&self, thread: &mut Thread<'t>, _: usize) -> Result<Self::State<'t>> {
        let (nodes, kept) = (thread.class(), thread.root());
        kept.set(Some(build(thread, nodes, MAX_DEPTH, 1)?));
        Ok(kept)
    }

    fn round(&self, thread: &mut Thread<'_>, kept: &mut Self::State<'_>) -> Result<i64> {
        let (nodes, mut sum) = (thread.class(), 0i64);
        for depth in (4..=MAX_DEPTH).step_by(4) {
            for tree in 0..((self.nodes / 4) >> (depth + 1)).max(1) {
                sum = sum.wrapping_add(walk(build(thread, nodes, depth, tree)?));
            }
        }
        Ok(sum.wrapping_add(walk(kept.get(thread.view()).unwrap())))
    }
}
