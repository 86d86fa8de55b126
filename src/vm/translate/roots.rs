//! Root maps: which slots of a frame the collector must look at.
//!
//! A slot is a root where it holds a reference on every path. Both machines go by this rule, and the model checks
//! each map against the types that its slots carry.

use smallvec::SmallVec;

use super::Graph;
use crate::Kind;
use crate::classfile::Instruction;
use crate::vm::meta::{MethodRef, RootMaps};

/// A bit for each slot of a frame.
pub type SlotSet = SmallVec<[u64; 2]>;

/// The roots of a frame that stands at operation `op`, among its slots below `limit`.
pub fn root_map(method: MethodRef, op: usize, limit: usize) -> SlotSet {
    let code = method.running_code();
    let (maps, site) = (code.root_maps.get_or_init(|| analyse(method)), code.sites[op]);
    let mut roots = SlotSet::from_slice(&maps.bits[site.node as usize * maps.words_per_node..][..maps.words_per_node]);
    let (locals, depth) = (usize::from(code.locals), usize::from(site.depth));
    for operand in (0..depth).filter(|&operand| locals + operand >= limit || is_folded(site.folded, operand)) {
        set(&mut roots, locals + operand, false);
    }
    roots
}

fn is_folded(folded: u32, operand: usize) -> bool {
    operand < 32 && folded >> operand & 1 == 1
}

fn get(bits: &[u64], slot: usize) -> bool {
    bits[slot / 64] >> (slot % 64) & 1 == 1
}

fn set(bits: &mut [u64], slot: usize, reference: bool) {
    bits[slot / 64] = bits[slot / 64] & !(1 << (slot % 64)) | u64::from(reference) << (slot % 64);
}

fn analyse(method: MethodRef) -> RootMaps {
    let graph = method.declared.code().and_then(|code| Graph::new(method.declared.class(), &code).ok());
    let graph = graph.expect("the method was translated from this same graph");
    let code = method.running_code();
    let (locals, words) = (usize::from(code.locals), code.frame_slots().div_ceil(64).max(1));
    let mut maps = Maps { words, bits: vec![0; words * graph.nodes.len()], reached: vec![false; graph.nodes.len()] };

    let mut state: SlotSet = smallvec::smallvec![0; words];
    let mut slot = 0;
    for kind in method.argument_kinds() {
        set(&mut state, slot, kind == Kind::Reference);
        slot += usize::from(kind.slots());
    }
    let mut changed = Vec::new();
    maps.merge(0, &state, &mut changed);
    while let Some(node) = changed.pop() {
        state.copy_from_slice(&maps.bits[node as usize * words..][..words]);
        let top = locals + usize::from(graph.nodes[node as usize].depth.unwrap_or(0));
        for handler in graph.catchers(node) {
            let mut caught = state.clone();
            (locals..top).for_each(|slot| set(&mut caught, slot, false));
            set(&mut caught, locals, true);
            maps.merge(handler, &caught, &mut changed);
        }
        apply(&graph, node, top, &mut state);
        graph.jumps(node, |target| maps.merge(target, &state, &mut changed));
        if graph.step(node).instruction.falls_through() {
            maps.merge(graph.next(node), &state, &mut changed);
        }
    }
    RootMaps { words_per_node: words, bits: maps.bits.into() }
}

/// Takes `state` past a node whose operand stack ends at slot `top`.
fn apply(graph: &Graph<'_>, node: u32, top: usize, state: &mut [u64]) {
    let step = graph.step(node);
    if let Instruction::Stack(shuffle) = step.instruction {
        let (pops, pushes) = shuffle.effect();
        let popped: SmallVec<[bool; 4]> = (top - pops..top).map(|slot| get(state, slot)).collect();
        (top - pops..top).for_each(|slot| set(state, slot, false));
        pushes.iter().zip(top - pops..).for_each(|(&source, slot)| set(state, slot, popped[source]));
        return;
    }
    let bottom = top - usize::from(step.effect.pops);
    if let Instruction::Store(kind, local) = step.instruction {
        for half in 0..usize::from(kind.slots()) {
            set(state, usize::from(local) + half, get(state, bottom + half));
        }
    }
    (bottom..top).for_each(|slot| set(state, slot, false));
    if step.effect.push == Some(Kind::Reference) {
        set(state, bottom, true);
    }
}

struct Maps {
    words: usize,
    bits: Vec<u64>,
    reached: Vec<bool>,
}

impl Maps {
    fn merge(&mut self, node: u32, state: &[u64], changed: &mut Vec<u32>) {
        let known = &mut self.bits[node as usize * self.words..][..self.words];
        if !std::mem::replace(&mut self.reached[node as usize], true) {
            known.copy_from_slice(state);
            changed.push(node);
        } else if known.iter().zip(state).any(|(known, new)| known & !new != 0) {
            known.iter_mut().zip(state).for_each(|(known, new)| *known &= new);
            changed.push(node);
        }
    }
}
