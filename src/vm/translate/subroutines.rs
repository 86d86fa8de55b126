//! Inlines `jsr` subroutines: each call gets a copy of the code, in which `ret` has one place to go.

use foldhash::HashMap;

use super::{Graph, Untranslatable};
use crate::classfile::Instruction;

/// The code as one call of a subroutine sees it. Copy 0 is the method itself.
struct Call {
    caller: u32,
    /// The number of the `jsr`.
    from: u32,
    /// The number of the subroutine's first instruction.
    start: u32,
}

/// Where a return address is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Local(u16),
    Operand(u16),
}

pub struct Subroutines {
    calls: Vec<Call>,
    /// By first instruction: which instructions belong to the subroutine, or to the method outside all of them.
    bodies: HashMap<u32, Vec<bool>>,
    jumps: HashMap<u32, u32>,
    /// After each node, the call that each return address leads back from. Only verified uses of it matter.
    addresses: HashMap<u32, HashMap<Holder, u32>>,
}

impl Subroutines {
    pub fn new(graph: &Graph<'_>) -> Subroutines {
        let mut bodies = HashMap::default();
        bodies.insert(0, body(graph, 0));
        let calls = vec![Call { caller: 0, from: 0, start: 0 }];
        Subroutines { calls, bodies, jumps: HashMap::default(), addresses: HashMap::default() }
    }

    /// The copy in which an instruction runs when control comes from `copy`: the outermost that has it, since a
    /// jump or an exception may leave subroutines without `ret`.
    pub fn owner(&self, copy: u32, step: u32) -> u32 {
        let chain = std::iter::successors(Some(copy), |&copy| (copy != 0).then(|| self.calls[copy as usize].caller));
        chain.filter(|&copy| self.bodies[&self.calls[copy as usize].start][step as usize]).last().unwrap_or(copy)
    }

    pub fn jump(&self, from: u32) -> u32 {
        self.jumps[&from]
    }

    /// Follows return addresses through a node first reached from `from`. Returns the number of copies.
    pub fn visit(&mut self, graph: &Graph<'_>, node: u32, from: u32, depth: u16) -> Result<usize, Untranslatable> {
        let count = graph.steps.len() as u32;
        let mut held = self.addresses.get(&from).cloned().unwrap_or_default();
        match graph.step(node).instruction {
            Instruction::Jsr(pc) => {
                let (start, copy) = (graph.number(pc)?, self.calls.len() as u32);
                if (copy as usize + 1) * graph.steps.len() > Graph::MAX_NODES {
                    return Err(Untranslatable::TooManySubroutines);
                }
                self.bodies.entry(start).or_insert_with(|| body(graph, start));
                self.calls.push(Call { caller: node / count, from: node % count, start });
                self.jumps.insert(node, copy * count + start);
                held.insert(Holder::Operand(depth), copy);
            }
            Instruction::Ret(local) => {
                let call = &self.calls[*held.get(&Holder::Local(local)).ok_or(Untranslatable::Malformed)? as usize];
                let back = Some(call.from + 1).filter(|&back| back < count).ok_or(Untranslatable::Malformed)?;
                self.jumps.insert(node, self.owner(call.caller, back) * count + back);
            }
            Instruction::Store(_, local) => {
                if let Some(copy) = held.remove(&Holder::Operand(depth - 1)) {
                    held.insert(Holder::Local(local), copy);
                }
            }
            Instruction::Stack(shuffle) => {
                let (pops, pushes) = shuffle.effect();
                let bottom = depth - pops as u16;
                let popped: Vec<_> = (bottom..depth).map(|slot| held.remove(&Holder::Operand(slot))).collect();
                let pushed = pushes.iter().zip(bottom..);
                held.extend(pushed.filter_map(|(&source, slot)| Some((Holder::Operand(slot), popped[source]?))));
            }
            _ => {}
        }
        self.addresses.insert(node, held);
        Ok(self.calls.len())
    }
}

/// The instructions that can be reached from `start` without entering a subroutine.
fn body(graph: &Graph<'_>, start: u32) -> Vec<bool> {
    let mut body = vec![false; graph.steps.len()];
    let mut reached = vec![start];
    while let Some(step) = reached.pop() {
        if body.get_mut(step as usize).is_none_or(|seen| std::mem::replace(seen, true)) {
            continue;
        }
        reached.extend(graph.handlers.iter().filter(|handler| handler.covers(step)).map(|handler| handler.target));
        match graph.steps[step as usize].instruction {
            Instruction::Jsr(_) => reached.push(step + 1),
            other => {
                reached.extend(other.targets().filter_map(|pc| graph.number(pc).ok()));
                reached.extend(other.falls_through().then_some(step + 1));
            }
        }
    }
    body
}
