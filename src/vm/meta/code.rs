//! A method's translated code.

use std::sync::OnceLock;

use super::Op;
use crate::classfile::VmAnnotations;

pub struct Code {
    pub ops: Box<[Op]>,
    /// One for each operation.
    pub sites: Box<[Site]>,
    /// Where exceptions go: for each inlined copy of the code, the first operation of each handler.
    pub handlers: Box<[u32]>,
    /// The number of instructions, which is the number of nodes in each copy.
    pub steps: u32,
    pub locals: u16,
    pub operands: u16,
    pub argument_slots: u16,
    pub annotations: VmAnnotations,
    /// Made when a collection first finds the method on a stack.
    pub root_maps: OnceLock<RootMaps>,
}

/// Where an operation comes from, and what the frame is like before it.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// The instruction's number in the method's flow graph.
    pub node: u32,
    pub pc: u16,
    /// The depth of the operand stack.
    pub depth: u16,
    /// A bit for each of the lowest operands that was folded into its user, and so is not in its slot.
    pub folded: u32,
}

/// For each node of the flow graph, a bit for each slot that holds a reference before it.
pub struct RootMaps {
    pub words_per_node: usize,
    pub bits: Box<[u64]>,
}

impl Code {
    pub fn frame_slots(&self) -> usize {
        usize::from(self.locals) + usize::from(self.operands)
    }

    /// The host memory that it takes.
    pub fn footprint(&self) -> usize {
        size_of::<Code>() + size_of_val(&*self.ops) + size_of_val(&*self.sites)
    }
}
