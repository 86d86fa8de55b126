//! Which instruction pushed each operand. Instructions go by their numbers in the flow graph.

use std::collections::BTreeSet;

use crate::classfile::Instruction;
use crate::vm::translate::Graph;

/// The search ends once it holds this many operands, and the message then names no cause.
const MAX_OPERANDS: usize = 1_000_000;

/// What is known before an instruction.
#[derive(Clone, Default)]
struct State {
    /// The source of each slot of the operand stack, unless paths differ on it.
    operands: Vec<Option<u16>>,
    /// A bit for each of the first locals that has been stored to, and so may no longer be a parameter.
    written: u64,
}

pub struct Sources(Vec<Option<State>>);

impl Sources {
    /// Follows the code in the order of its pcs as far as `goal`.
    ///
    /// This is no fixed point, for HotSpot's is none: a store later in a loop goes unseen, and a handler starts with
    /// no local written.
    pub fn up_to(graph: &Graph<'_>, goal: usize) -> Sources {
        let mut states = vec![None; graph.steps.len()];
        let mut waiting = BTreeSet::from([0]);
        states[0] = Some(State::default());
        for handler in &graph.handlers {
            states[handler.target as usize] = Some(State { operands: vec![None], written: 0 });
            waiting.insert(handler.target as usize);
        }
        let (mut at, mut held) = (0, 0);
        while let Some(&step) = waiting.range(at..).next().or(waiting.first())
            && step != goal
            && held <= MAX_OPERANDS
        {
            waiting.remove(&step);
            at = step;
            let Some(mut after) = states[step].clone() else { continue };
            after.apply(graph, step);
            let instruction = graph.steps[step].instruction;
            let jumps = instruction.targets().filter_map(|pc| graph.number(pc).ok()).map(|number| number as usize);
            for next in instruction.falls_through().then_some(step + 1).into_iter().chain(jumps) {
                match states.get_mut(next) {
                    Some(Some(known)) if waiting.contains(&next) => known.join(&after),
                    Some(unknown @ None) => {
                        held += after.operands.len();
                        *unknown = Some(after.clone());
                        waiting.insert(next);
                    }
                    _ => {}
                }
            }
        }
        Sources(states)
    }

    /// The instruction that pushed the slot `depth` below the top of the stack that `user` finds.
    pub fn of(&self, user: usize, depth: usize) -> Option<usize> {
        self.0[user].as_ref()?.operands.iter().nth_back(depth)?.map(usize::from)
    }

    /// Whether a local may have been stored to before `user`. Those past the 64th count as written.
    pub fn is_written(&self, user: usize, local: u16) -> bool {
        self.0[user].as_ref().and_then(|state| state.written.checked_shr(local.into())).is_none_or(|bits| bits & 1 == 1)
    }
}

impl State {
    fn apply(&mut self, graph: &Graph<'_>, step: usize) {
        let (instruction, effect) = (graph.steps[step].instruction, graph.steps[step].effect);
        match instruction {
            Instruction::CheckCast(_) => return,
            Instruction::Stack(shuffle) => {
                let (pops, pushes) = shuffle.effect();
                let popped = self.operands.split_off(self.operands.len().saturating_sub(pops));
                return self.operands.extend(pushes.iter().map(|&index| *popped.get(index)?));
            }
            Instruction::Store(kind, local) => {
                let halves = if kind.slots() == 2 { 0b11u64 } else { 0b1 };
                self.written |= halves.checked_shl(local.into()).unwrap_or(0);
            }
            _ => {}
        }
        self.operands.truncate(self.operands.len().saturating_sub(effect.pops.into()));
        let pushes = effect.push.map_or(0, |kind| kind.slots().into());
        self.operands.extend(std::iter::repeat_n(Some(step as u16), pushes));
    }

    fn join(&mut self, other: &State) {
        for (own, other) in self.operands.iter_mut().zip(&other.operands) {
            *own = own.filter(|_| own == other);
        }
        self.written |= other.written;
    }
}
