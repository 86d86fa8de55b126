//! Verification by type inference (JVMS §4.10.2), for class files with no stack maps. It alone allows subroutines.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::Classes;
use super::fault::{Checked, Fault};
use super::frame::Frame;
use super::types::Type;
use super::verifier::{COST_OF_KEEPING, Verifier};
use crate::classfile::{Instruction, InvokeKind, decode};

/// A subroutine that is under way on every path to a pc (JVMS §4.10.2.5).
#[derive(Clone)]
struct Subroutine {
    entry: u32,
    /// By index, whether it has used a local variable.
    used: Vec<bool>,
}

#[derive(Clone)]
struct State {
    frame: Frame,
    /// Outermost first.
    subroutines: Vec<Subroutine>,
}

impl State {
    fn size(&self) -> usize {
        8 + self.frame.size() + self.subroutines.iter().map(|subroutine| 4 + subroutine.used.len()).sum::<usize>()
    }

    /// An uninitialized object may neither enter nor leave a subroutine.
    fn forget_new_objects(&mut self) {
        self.frame.slots_mut().filter(|slot| matches!(slot, Type::Uninitialized(_))).for_each(|slot| *slot = Type::Top);
    }
}

#[derive(Default)]
struct Flow {
    /// The pcs at which a state is kept: where paths join, and at each `jsr` and `ret`.
    joins: HashSet<u32>,
    states: HashMap<u32, State>,
    changed: BTreeSet<u32>,
    /// By entry, the pc of each `jsr` to a subroutine and the pc after it.
    callers: HashMap<u32, Vec<(u32, u32)>>,
    /// By entry, the pc of a subroutine's one `ret`.
    exits: HashMap<u32, u32>,
    /// Those under way at the current instruction.
    subroutines: Vec<Subroutine>,
}

impl Flow {
    fn mark_used(&mut self, index: usize, slots: usize) {
        for Subroutine { used, .. } in &mut self.subroutines {
            used.resize(used.len().max(index + slots), false);
            used[index..index + slots].fill(true);
        }
    }
}

impl<C: Classes> Verifier<'_, C> {
    pub fn infer(&mut self) -> Checked {
        let mut flow = Flow::default();
        let mut instructions = self.code.instructions();
        while let Some((pc, instruction)) = instructions.next() {
            self.pc = Some(pc);
            self.check_operands(pc, instruction)?;
            flow.joins.extend(instruction.targets());
            if let Instruction::Jsr(entry) = instruction {
                flow.callers.entry(entry).or_default().push((pc, instructions.pc()));
            }
            if matches!(instruction, Instruction::Jsr(_) | Instruction::Ret(_)) {
                flow.joins.insert(pc);
            }
        }
        self.pc = None;
        ensure!(self.code.max_stack > 0 || self.code.handlers().len() == 0, "4.9.2", "Stack size too large");
        self.read_handlers()?;
        flow.joins.extend(self.code.handlers().map(|handler| handler.target));

        let first = self.state(&flow);
        self.flow_to(&mut flow, 0, first)?;
        let mut pc = 0;
        // Sweeping forwards, as HotSpot does, makes the same merges and so loads the same classes.
        while let Some(&next) = flow.changed.range(pc..).next().or(flow.changed.first()) {
            flow.changed.remove(&next);
            self.run_block(&mut flow, next)?;
            pc = next + 1;
        }
        Ok(())
    }

    fn state(&self, flow: &Flow) -> State {
        State { frame: self.frame.clone(), subroutines: flow.subroutines.clone() }
    }

    fn run_block(&mut self, flow: &mut Flow, mut pc: u32) -> Checked {
        self.spend(flow.states[&pc].size())?;
        State { frame: self.frame, subroutines: flow.subroutines } = flow.states[&pc].clone();
        self.locals_version += 1;
        loop {
            let (instruction, next) = decode(self.code.bytecode, pc);
            self.arrive(pc);
            self.spend(8 + flow.subroutines.len())?;
            self.run_instruction(flow, pc, instruction)?;
            match instruction {
                Instruction::Jsr(entry) => return self.call_subroutine(flow, entry),
                Instruction::Ret(index) => return self.leave_subroutine(flow, pc, index),
                _ => {}
            }
            let goes_on = instruction.falls_through();
            let is_inside = goes_on && !flow.joins.contains(&next) && self.starts_instruction(next);
            for target in (goes_on && !is_inside).then_some(next).into_iter().chain(instruction.targets()) {
                let state = self.state(flow);
                self.flow_to(flow, target, state)?;
            }
            if !is_inside {
                return Ok(());
            }
            pc = next;
        }
    }

    fn run_instruction(&mut self, flow: &mut Flow, pc: u32, instruction: Instruction<'_>) -> Checked {
        self.flow_to_handlers(flow, pc)?;
        let may_construct = matches!(instruction, Instruction::Invoke(InvokeKind::Special, _));
        let before = (may_construct && !flow.subroutines.is_empty()).then(|| self.frame.locals.clone());
        self.step(pc, instruction)?;
        let used = match instruction {
            Instruction::Load(kind, index) | Instruction::Store(kind, index) => Some((index, kind.slots())),
            Instruction::Increment(index, _) | Instruction::Ret(index) => Some((index, 1)),
            _ => None,
        };
        if let Some((index, slots)) = used.filter(|_| !flow.subroutines.is_empty()) {
            self.spend(flow.subroutines.len() * usize::from(index))?;
            flow.mark_used(index.into(), slots.into());
        }
        for (index, old) in before.into_iter().flatten().enumerate() {
            self.spend(flow.subroutines.len())?;
            if self.frame.local(index) != old {
                flow.mark_used(index, 1);
            }
        }
        // A constructor can throw with its object in either state.
        if may_construct { self.flow_to_handlers(flow, pc) } else { Ok(()) }
    }

    fn flow_to_handlers(&mut self, flow: &mut Flow, pc: u32) -> Checked {
        self.spend(self.stack_map.handlers.len())?;
        for index in 0..self.stack_map.handlers.len() {
            let guard = self.stack_map.handlers[index];
            if guard.handler.covers(pc) && (guard.matched != Some(self.locals_version) || !flow.subroutines.is_empty())
            {
                let mut state = self.state(flow);
                self.spend(state.size())?;
                state.frame.stack = vec![guard.caught];
                self.flow_to(flow, guard.handler.target, state)?;
                self.stack_map.handlers[index].matched = Some(self.locals_version);
            }
        }
        Ok(())
    }

    fn call_subroutine(&mut self, flow: &mut Flow, entry: u32) -> Checked {
        ensure!(flow.subroutines.iter().all(|active| active.entry != entry), "4.9.2", "Recursive call to jsr entry");
        let mut state = self.state(flow);
        state.forget_new_objects();
        state.subroutines.push(Subroutine { entry, used: Vec::new() });
        // What comes back depends on this caller too, even if the subroutine sees nothing new.
        flow.changed.extend(flow.exits.get(&entry));
        self.flow_to(flow, entry, state)
    }

    fn leave_subroutine(&mut self, flow: &mut Flow, pc: u32, index: u16) -> Checked {
        let Type::ReturnAddress(entry) = self.frame.local(index.into()) else {
            return Err(Fault::new("4.10.2.5", format_args!("Register {index} does not contain return address")));
        };
        ensure!(*flow.exits.entry(entry).or_insert(pc) == pc, "4.9.2", "Multiple returns to single jsr");
        let mut leaving = self.state(flow);
        leaving.forget_new_objects();
        let Some(depth) = leaving.subroutines.iter().rposition(|active| active.entry == entry) else {
            return Err(Fault::new("4.9.2", "Illegal return from subroutine"));
        };
        let used = leaving.subroutines.split_off(depth).swap_remove(0).used;
        for (call, next) in flow.callers.get(&entry).cloned().unwrap_or_default() {
            self.spend(1)?;
            let Some(caller) = flow.states.get(&call) else { continue };
            let mut state = leaving.clone();
            let local =
                |index| if used.get(index) == Some(&true) { &leaving.frame } else { &caller.frame }.local(index);
            state.frame.locals = (0..used.len().max(caller.frame.locals.len())).map(local).collect();
            state.frame.drop_broken_halves();
            self.flow_to(flow, next, state)?;
        }
        Ok(())
    }

    /// Merges `new` into the state at `target`.
    fn flow_to(&mut self, flow: &mut Flow, target: u32, new: State) -> Checked {
        ensure!(self.starts_instruction(target), "4.9.2", "Falling off the end of the code");
        let Some(old) = flow.states.get_mut(&target) else {
            self.spend(new.size() * COST_OF_KEEPING)?;
            flow.states.insert(target, new);
            flow.changed.insert(target);
            return Ok(());
        };
        self.spend(2 * new.size() + old.size())?;
        if self.merge_frames(&new.frame, &mut old.frame)? | merge_subroutines(&new.subroutines, &mut old.subroutines) {
            flow.changed.insert(target);
        }
        Ok(())
    }

    /// Gives whether `old` has changed.
    fn merge_frames(&mut self, new: &Frame, old: &mut Frame) -> Checked<bool> {
        ensure!(
            new.stack.len() == old.stack.len(),
            "4.10.2.2",
            "Inconsistent stack height {} != {}",
            new.stack.len(),
            old.stack.len()
        );
        let mut changed = new.this_uninitialized && !old.this_uninitialized;
        old.this_uninitialized |= changed;
        for (&value, slot) in new.stack.iter().zip(&mut old.stack).rev() {
            if !(value == *slot || (*slot != Type::Top && self.is_assignable(value, *slot)?)) {
                *slot = self.merge(value, *slot)?;
                ensure!(*slot != Type::Top, "4.10.2.2", "Mismatched stack types");
                changed = true;
            }
        }
        for (index, slot) in old.locals.iter_mut().enumerate() {
            if !self.is_assignable(new.local(index), *slot)? {
                *slot = self.merge(new.local(index), *slot)?;
                changed = true;
            }
        }
        Ok(changed)
    }
}

/// Keeps the subroutines that both paths are in, with the variables that either has used. Gives whether `old` has changed.
fn merge_subroutines(mut new: &[Subroutine], old: &mut Vec<Subroutine>) -> bool {
    let (before, mut grew) = (old.len(), false);
    old.retain_mut(|kept| {
        let Some(position) = new.iter().position(|other| other.entry == kept.entry) else { return false };
        let other = &new[position].used;
        new = &new[position + 1..];
        kept.used.resize(kept.used.len().max(other.len()), false);
        for (kept, &other) in kept.used.iter_mut().zip(other) {
            grew |= other && !*kept;
            *kept |= other;
        }
        true
    });
    grew || old.len() != before
}
