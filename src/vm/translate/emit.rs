//! Chooses the operations for each instruction.

use std::sync::OnceLock;

use super::drafts::{Draft, Drafts, Target};
use super::flow::{Effect, Graph, Untranslatable};
use crate::Kind;
use crate::classfile::{BinaryOp, Condition, Constant, Instruction, InvokeKind, StackOp, Switch, descriptor};
use crate::vm::interpreter::{Bits, Engine, Operation, Shuffle, Source};
use crate::vm::meta::{Code, MethodRef, Site, Slot, is_signature_polymorphic_class};

/// Where a method exits to an observer.
#[derive(Default)]
pub struct Stops {
    /// Once in each call, before any instruction.
    pub entry: bool,
    /// Before the instructions at these pcs.
    pub before: Vec<u32>,
}

/// Translates a method that has code, and that is verified or trusted.
pub fn translate(method: MethodRef, engine: Engine, stops: &Stops) -> Result<Code, Untranslatable> {
    let code = method.declared.code().ok_or(Untranslatable::Malformed)?;
    let graph = Graph::new(method.declared.class(), &code)?;
    let argument_slots = method.argument_kinds().map(Kind::slots).sum();
    let (locals, operands) = frame_size(method, &graph, argument_slots, (code.max_locals, code.max_stack))?;
    // A folded instruction has no operation to stop before.
    let fold = engine.folds() && stops.before.is_empty();
    let mut emitter = Emitter {
        method,
        graph: &graph,
        fold,
        locals,
        uses_monitors: method.flags.is_synchronized()
            || graph.steps.iter().any(|step| matches!(step.instruction, Instruction::MonitorEnter)),
        node: 0,
        stack: Vec::new(),
        drafts: Drafts::new(graph.nodes.len(), fold),
    };
    emitter.method(stops);

    let drafts = emitter.drafts;
    let copies = (0..graph.nodes.len() as u32).step_by(graph.steps.len());
    let handlers = copies.flat_map(|first| graph.handlers.iter().map(move |handler| (first, handler.target)));
    let handlers = handlers.map(|(first, target)| drafts.label_of(graph.node(first, target))).collect();
    let site_of = |node: u32| {
        let depth = graph.nodes[node as usize].depth.unwrap_or(0);
        Site { node, pc: graph.step(node).pc as u16, depth, folded: 0 }
    };
    let (ops, sites) = drafts.finish(engine.compiler(), site_of);
    let (annotations, steps) = (method.annotations(), graph.steps.len() as u32);
    Ok(Code { ops, sites, handlers, steps, locals, operands, argument_slots, annotations, root_maps: OnceLock::new() })
}

/// The numbers of locals and operands: as declared, unless that is more than a slot number reaches.
fn frame_size(
    method: MethodRef,
    graph: &Graph<'_>,
    arguments: u16,
    declared: (u16, u16),
) -> Result<(u16, u16), Untranslatable> {
    let needed = (graph.used_locals().max(arguments.into()), usize::from(graph.max_depth));
    if needed.0 > declared.0.into() || needed.1 > declared.1.into() {
        return Err(Untranslatable::Malformed);
    }
    // A linked call has one more argument, and its callee may return a value that the caller did not ask for.
    let is_linked = |instruction| match instruction {
        Instruction::Invoke(InvokeKind::Dynamic, _) => true,
        Instruction::Invoke(_, index) => {
            method.declared.class().member_ref(index).is_some_and(|m| is_signature_polymorphic_class(m.class))
        }
        _ => false,
    };
    let may_link = method.class().constants.has_call_sites;
    let spare = if may_link && graph.steps.iter().any(|step| is_linked(step.instruction)) { 2 } else { 0 };
    let fits = |&(locals, operands): &(usize, usize)| locals + operands + spare <= usize::from(Slot::MAX);
    let size = [(declared.0.into(), declared.1.into()), needed].into_iter().find(fits);
    size.map(|(locals, operands)| (locals as u16, (operands + spare) as u16)).ok_or(Untranslatable::FrameTooLarge)
}

/// Where the value of one slot of the operand stack is.
#[derive(Clone, Copy, PartialEq)]
enum Operand {
    InPlace,
    /// Still in a local, or in an operand further down.
    Copy(Slot),
    Constant(u64),
}

/// [`Site::folded`] has a bit for this many operands.
const FOLDED_OPERANDS: usize = 32;

struct Emitter<'a> {
    method: MethodRef,
    graph: &'a Graph<'static>,
    fold: bool,
    locals: u16,
    uses_monitors: bool,
    /// The instruction being translated. `stack` is the operand stack before it until its operation is emitted.
    node: u32,
    stack: Vec<Operand>,
    drafts: Drafts,
}

impl Emitter<'_> {
    fn method(&mut self, stops: &Stops) {
        match (self.method.flags.is_synchronized(), self.method.is_static()) {
            (true, true) => self.emit(Operation::MonitorEnterClass(self.method.class()), []),
            (true, false) => self.emit(Operation::MonitorEnter, [0, 0]),
            (false, _) => {}
        }
        if stops.entry {
            self.emit(Operation::Stop, []);
        }
        self.drafts.label(0);
        while let Some(node) = self.graph.nodes.get(self.node as usize) {
            if let Some(depth) = node.depth {
                if node.is_target {
                    self.stack.clear();
                    self.stack.resize(depth.into(), Operand::InPlace);
                    self.drafts.label(self.node);
                }
                if stops.before.contains(&self.graph.step(self.node).pc) {
                    self.emit(Operation::Stop, []);
                }
                self.instruction();
                self.fall_through();
            }
            self.node += 1;
        }
    }

    fn fall_through(&mut self) {
        if !self.graph.step(self.node).instruction.falls_through() {
            return;
        }
        let next = self.graph.next(self.node);
        if self.graph.nodes[next as usize].is_target {
            self.place_below(self.stack.len());
        }
        if next != self.node + 1 {
            let node = std::mem::replace(&mut self.node, next);
            self.branch(Operation::Goto, [], next);
            self.node = node;
        }
    }

    fn instruction(&mut self) {
        use Instruction::*;
        let step = *self.graph.step(self.node);
        let effect = step.effect;
        // The position of the instruction's first operand.
        let first = self.stack.len() - usize::from(effect.pops);
        match step.instruction {
            Nop if self.fold => {}
            Nop | Illegal(_) => {
                self.emit(if step.instruction == Nop { Operation::Nop } else { Operation::Unlinked }, [])
            }
            Null => self.push(Operand::Constant(0), Kind::Reference),
            Int(value) => self.push(Operand::Constant(value.to_slot()), Kind::Int),
            Long(value) => self.push(Operand::Constant(value.to_slot()), Kind::Long),
            Float(value) => self.push(Operand::Constant(value.to_slot()), Kind::Float),
            Double(value) => self.push(Operand::Constant(value.to_slot()), Kind::Double),
            Constant(index) | WideConstant(index) => match (self.number(index), effect.push) {
                (Some(bits), Some(kind)) => self.push(Operand::Constant(bits), kind),
                _ => self.compute(Operation::Unlinked, effect, [0, 0]),
            },
            Load(kind, local) => self.push(Operand::Copy(local), kind),
            Store(kind, local) => {
                self.before_writing(local, kind, first);
                self.assign(local, self.stack[first], first, kind);
                self.stack.truncate(first);
            }
            Increment(local, amount) => {
                self.before_writing(local, Kind::Int, first);
                let amount = Source::Constant(i32::from(amount).to_slot());
                self.emit(Operation::Binary(BinaryOp::Add, Kind::Int, amount), [local, local]);
            }
            Stack(shuffle) => self.shuffle(shuffle),
            Binary(operator, kind) => {
                let (left, right) = (self.slot(first), first + usize::from(kind.slots()));
                let (source, right) = self.source(right);
                self.compute(Operation::Binary(operator, kind, source), effect, [left, right]);
            }
            Negate(kind) => self.compute_from(Operation::Negate(kind), effect, &[first]),
            Convert(from, to) => self.compute_from(Operation::Convert { from, to }, effect, &[first]),
            Compare(kind, nan) => {
                let (second, nan_greater) = (first + usize::from(kind.slots()), nan > 0);
                match self.following() {
                    Some(If(condition, target)) => {
                        self.compare((condition, kind, nan_greater), first, Some(second), target);
                        self.node += 1;
                    }
                    _ => self.compute_from(Operation::Compare { kind, nan_greater }, effect, &[first, second]),
                }
            }
            If(condition, target) => self.compare((condition, Kind::Int, true), first, None, target),
            IfNull(condition, target) => self.compare((condition, Kind::Reference, true), first, None, target),
            IfInts(condition, target) => self.compare((condition, Kind::Int, true), first, Some(first + 1), target),
            IfReferences(condition, target) => {
                self.compare((condition, Kind::Reference, true), first, Some(first + 1), target)
            }
            Goto(pc) => self.go_to(self.graph.target(self.node, pc)),
            Ret(_) => self.go_to(self.graph.subroutine_target(self.node)),
            Jsr(_) => {
                let code = self.method.declared.code().map_or(&[][..], |code| code.bytecode);
                let after = crate::classfile::decode(code, step.pc).1;
                self.place_below(first);
                self.emit(Operation::ReturnAddress(after), [self.home(first)]);
                self.stack.push(Operand::InPlace);
                // The jump is already part of the subroutine, whose operand stack has the address.
                let target = self.graph.subroutine_target(self.node);
                let node = std::mem::replace(&mut self.node, target);
                self.branch(Operation::Goto, [], target);
                self.node = node;
            }
            Switch(switch) => self.switch(switch, first),
            Return(kind) => self.return_(kind),
            ArrayLength => self.compute_from(Operation::ArrayLength, effect, &[first]),
            ArrayLoad(kind) => self.compute_from(Operation::ArrayLoad(kind), effect, &[first, first + 1]),
            ArrayStore(kind) => self.consume(Operation::ArrayStore(kind), first, [first + 2, first, first + 1]),
            GetStatic(_) | New(_) => self.compute_from(Operation::Unlinked, effect, &[]),
            GetField(_) | NewArray(_) | NewReferenceArray(_) | InstanceOf(_) => {
                self.compute_from(Operation::Unlinked, effect, &[first])
            }
            PutStatic(_) => self.consume(Operation::Unlinked, first, [first]),
            PutField(_) => self.consume(Operation::Unlinked, first, [first + 1, first]),
            CheckCast(_) => {
                let object = self.slot(first);
                self.emit(Operation::Unlinked, [0, object]);
            }
            Invoke(..) | NewMultiArray(..) => {
                (first..self.stack.len()).for_each(|position| self.place(position));
                self.compute(Operation::Unlinked, effect, [self.home(first), self.home(self.stack.len())]);
            }
            Throw => self.consume(Operation::Throw, first, [first, first]),
            MonitorEnter => self.consume(Operation::MonitorEnter, first, [first, first]),
            MonitorExit => self.consume(Operation::MonitorExit, first, [first, first]),
        }
    }

    fn number(&self, index: u16) -> Option<u64> {
        match self.method.declared.class().constant(index)? {
            Constant::Integer(value) => Some(value.to_slot()),
            Constant::Float(value) => Some(value.to_slot()),
            Constant::Long(value) => Some(value.to_slot()),
            Constant::Double(value) => Some(value.to_slot()),
            _ => None,
        }
    }

    /// The next instruction, if it may become part of this one's operation.
    fn following(&self) -> Option<Instruction<'static>> {
        let next = self.node + 1;
        let joins = self.fold && self.graph.next(self.node) == next && !self.graph.nodes[next as usize].is_target;
        joins.then(|| self.graph.step(next).instruction)
    }

    fn shuffle(&mut self, shuffle: StackOp) {
        let (pops, pushes) = shuffle.effect();
        let (depth, first) = (self.stack.len(), self.stack.len() - pops);
        match shuffle {
            StackOp::Pop | StackOp::Pop2 => {
                if !self.fold {
                    self.emit(Operation::Nop, []);
                }
                self.stack.truncate(first);
            }
            StackOp::Dup | StackOp::Dup2 if self.fold => {
                for position in first..depth {
                    let operand = self.stack[position];
                    self.push(
                        if operand == Operand::InPlace { Operand::Copy(self.home(position)) } else { operand },
                        Kind::Int,
                    );
                }
            }
            _ => {
                let count = (pushes.len() - pops) as u8;
                let shuffle =
                    if count == 0 { Shuffle::Swap } else { Shuffle::Dup { count, under: pops as u8 - count } };
                (first..depth).for_each(|position| self.place(position));
                self.emit(Operation::Shuffle(shuffle), [0, self.home(depth)]);
                self.stack.resize(first + pushes.len(), Operand::InPlace);
            }
        }
    }

    /// Branches on the operand at `left`, against that at `right` or against zero.
    fn compare(&mut self, test: (Condition, Kind, bool), left: usize, right: Option<usize>, pc: u32) {
        let (condition, kind, nan_greater) = test;
        self.place_below(left);
        let a = self.slot(left);
        let (right, b) = match right {
            None => (Source::Constant(0), 0),
            Some(right) if matches!(kind, Kind::Float | Kind::Double) => (Source::Slot, self.slot(right)),
            Some(right) => self.source(right),
        };
        self.branch(Operation::If { condition, kind, nan_greater, right }, [a, b], self.graph.target(self.node, pc));
        self.stack.truncate(left);
    }

    fn go_to(&mut self, target: u32) {
        if let (true, Instruction::Return(kind)) = (self.fold, self.graph.step(target).instruction) {
            let node = std::mem::replace(&mut self.node, target);
            self.return_(kind);
            self.node = node;
        } else {
            self.place_below(self.stack.len());
            self.branch(Operation::Goto, [], target);
        }
    }

    fn switch(&mut self, switch: Switch<'_>, first: usize) {
        self.place_below(first);
        let (key, count) = (self.slot(first), switch.cases().len() as u32);
        let operation = match switch.cases().next() {
            Some((low, _)) if switch.is_table() => Operation::TableSwitch { low, count },
            _ => Operation::LookupSwitch { count },
        };
        self.emit(operation, [key]);
        for (key, pc) in [(0, switch.default())].into_iter().chain(switch.cases()) {
            self.branch(Operation::Case(key), [], self.graph.target(self.node, pc));
        }
    }

    fn return_(&mut self, kind: Option<Kind>) {
        if self.uses_monitors {
            self.emit(Operation::BeforeReturn { synchronized: self.method.flags.is_synchronized() }, []);
        }
        let Some(kind) = kind else { return self.emit(Operation::Return(None), []) };
        let declared =
            descriptor::return_kind(self.method.descriptor()).filter(|result| result.computational() == kind);
        let (source, slot) = self.source(self.stack.len() - usize::from(kind.slots()));
        self.emit(Operation::Return(Some((declared.unwrap_or(kind), source))), [0, slot]);
    }

    /// Emits an operation with the operands at these positions as `b` and `c`, and any result in `a`.
    fn compute_from(&mut self, operation: Operation, effect: Effect, inputs: &[usize]) {
        let mut slots = [0; 2];
        slots.iter_mut().zip(inputs).for_each(|(slot, &position)| *slot = self.slot(position));
        self.compute(operation, effect, slots);
    }

    /// Emits an operation whose result goes to the operand stack, or straight to the local that it is stored in next.
    fn compute(&mut self, operation: Operation, effect: Effect, [b, c]: [Slot; 2]) {
        let first = self.stack.len() - usize::from(effect.pops);
        if let (Some(_), Some(Instruction::Store(kind, local))) = (effect.push, self.following()) {
            self.before_writing(local, kind, first);
            self.emit(operation, [local, b, c]);
            self.stack.truncate(first);
            self.node += 1;
        } else {
            self.emit(operation, [self.home(first), b, c]);
            self.stack.truncate(first);
            self.stack.resize(first + usize::from(effect.push.map_or(0, Kind::slots)), Operand::InPlace);
        }
    }

    /// Emits an operation with no result, whose fields are the operands at these positions.
    fn consume<const N: usize>(&mut self, operation: Operation, first: usize, inputs: [usize; N]) {
        let slots = inputs.map(|position| self.slot(position));
        self.emit(operation, slots);
        self.stack.truncate(first);
    }

    fn push(&mut self, operand: Operand, kind: Kind) {
        let position = self.stack.len();
        let folded = self.fold && position < FOLDED_OPERANDS;
        if !folded {
            self.assign(self.home(position), operand, position, kind);
        }
        self.stack.push(if folded { operand } else { Operand::InPlace });
        self.stack.resize(position + usize::from(kind.slots()), Operand::InPlace);
    }

    /// The slot that belongs to a position of the operand stack.
    fn home(&self, position: usize) -> Slot {
        self.locals + position as Slot
    }

    /// A slot that holds the operand at `position`.
    fn slot(&mut self, position: usize) -> Slot {
        if let Operand::Copy(slot) = self.stack[position] {
            return slot;
        }
        self.place(position);
        self.home(position)
    }

    fn source(&mut self, position: usize) -> (Source, Slot) {
        match self.stack[position] {
            Operand::Constant(bits) => (Source::Constant(bits), 0),
            _ => (Source::Slot, self.slot(position)),
        }
    }

    /// Puts an operand in its own slot. Only the fast machine has any to place, and its slots have no type.
    fn place(&mut self, position: usize) {
        if self.stack[position] != Operand::InPlace {
            self.assign(self.home(position), self.stack[position], position, Kind::Int);
            self.stack[position] = Operand::InPlace;
        }
    }

    fn place_below(&mut self, end: usize) {
        (0..end.min(FOLDED_OPERANDS)).for_each(|position| self.place(position));
    }

    /// Saves the old value of a local for the operands below `end` that still stand for it.
    fn before_writing(&mut self, local: u16, kind: Kind, end: usize) {
        for position in 0..end.min(FOLDED_OPERANDS) {
            if matches!(self.stack[position], Operand::Copy(slot) if slot.wrapping_sub(local) < kind.slots()) {
                self.place(position);
            }
        }
    }

    fn assign(&mut self, to: Slot, operand: Operand, position: usize, kind: Kind) {
        match operand {
            Operand::InPlace => self.emit(Operation::Move(kind), [to, self.home(position)]),
            Operand::Copy(from) => self.emit(Operation::Move(kind), [to, from]),
            Operand::Constant(bits) => self.emit(Operation::Constant(kind, bits), [to]),
        }
    }

    fn branch<const N: usize>(&mut self, operation: Operation, slots: [Slot; N], target: u32) {
        self.draft(operation, &slots, Target::Node(target));
    }

    fn emit<const N: usize>(&mut self, operation: Operation, slots: [Slot; N]) {
        self.draft(operation, &slots, Target::None);
    }

    fn draft(&mut self, operation: Operation, slots: &[Slot], target: Target) {
        let mut fields = [0; 4];
        fields[..slots.len()].copy_from_slice(slots);
        let lowest = self.stack.iter().take(FOLDED_OPERANDS).rev();
        let folded = lowest.fold(0, |folded, &operand| folded << 1 | u32::from(operand != Operand::InPlace));
        let (pc, depth) = (self.graph.step(self.node).pc as u16, self.stack.len() as u16);
        self.drafts.push(Draft { operation, fields, target, site: Site { node: self.node, pc, depth, folded } });
    }
}
