//! The steps that branch, loop, call and throw.

use super::body::{Body, Scope};
use super::plan::Block;
use super::world::{Callee, INT, INTERFACES, Type};
use crate::Kind;
use crate::classfile::Condition::{self, *};
use crate::classfile::Instruction::*;
use crate::classfile::write::Label;
use crate::classfile::{BinaryOp, InvokeKind, StackOp};

const CONDITIONS: [Condition; 6] = [Eq, Ne, Lt, Ge, Gt, Le];
const THROWABLE: Type = Type::Named("java/lang/Throwable");
const CAUGHT: [&str; 6] = [
    "java/lang/ArithmeticException",
    "java/lang/NullPointerException",
    "java/lang/IndexOutOfBoundsException",
    "java/lang/ClassCastException",
    "java/lang/RuntimeException",
    "java/lang/Error",
];

impl Scope {
    /// The code must run to its end or throw, because something follows that may not be skipped.
    pub fn confine(&mut self) {
        self.may_return = false;
        self.exits.clear();
    }
}

impl Body<'_> {
    /// Jumps or not, by any kind of test.
    fn maybe_jump(&mut self, target: Label) {
        let (condition, equality) = (self.draw.pick(&CONDITIONS), self.draw.pick(&[Eq, Ne]));
        let (operands, jump): (&[Type], _) = match self.draw.below(9) {
            0 | 1 => (&[INT], If(condition, target)),
            2..=4 => (&[INT, INT], IfInts(condition, target)),
            5 => (&[Type::Object], IfNull(equality, target)),
            6 => (&[Type::Object; 2], IfReferences(equality, target)),
            _ => {
                self.compare();
                return self.op(If(condition, target), 1, None);
            }
        };
        self.need(operands);
        self.op(jump, operands.len(), None);
    }

    /// The operands as they are, and often one more for each way to supply.
    fn joined(&mut self) -> Vec<Type> {
        let result = self.draw.chance(50).then(|| self.any_type());
        self.stack.iter().copied().chain(result).collect()
    }

    pub fn branch(&mut self, then: &Block, otherwise: &Block) {
        let [other, end] = [self.code.label(), self.code.label()];
        self.maybe_jump(other);
        let (before, after) = (self.stack.clone(), self.joined());
        self.block(then);
        self.conform(&after);
        if !otherwise.is_empty() || before != after {
            self.jump(Goto(end));
        }
        self.place(other, &before);
        self.block(otherwise);
        self.conform(&after);
        self.place(end, &after);
    }

    /// The last block is the default. Some fall through to the next.
    pub fn switch(&mut self, blocks: &[Block]) {
        self.need(&[INT]);
        if self.draw.chance(75) {
            self.int(3);
            self.op(Binary(BinaryOp::Rem, Kind::Int), 2, INT);
        }
        self.replace(1, None);
        let (labels, end): (Vec<_>, _) = (blocks.iter().map(|_| self.code.label()).collect(), self.code.label());
        let keys: [&[i32]; 6] =
            [&[0, 1, 2], &[-2, -1, 0, 1], &[i32::MAX - 1, i32::MAX], &[-1, 0, 2], &[i32::MIN, 0, 1, i32::MAX], &[]];
        let cases: Vec<_> = self.draw.pick(&keys).iter().map(|&key| (key, self.draw.pick(&labels))).collect();
        let default = labels[labels.len() - 1];
        let used: Vec<_> = cases.iter().map(|case| case.1).chain([default]).collect();
        self.probe();
        self.code.switch(cases, default);
        let (before, after) = (self.stack.clone(), self.joined());
        for (&label, block) in labels.iter().zip(blocks).filter(|(label, _)| used.contains(label)) {
            self.place(label, &before);
            self.block(block);
            if label != default && self.draw.chance(30) {
                self.conform(&before);
            } else {
                self.conform(&after);
                self.jump(Goto(end));
            }
        }
        self.place(end, &after);
    }

    /// A counted loop, with its test at the head or at the tail.
    pub fn repeat(&mut self, block: &Block) {
        let rounds = self.draw.int(2..=7);
        let fits = self.cost + self.scope.rounds * rounds as u32 * (block.len() as u32 + 1) <= self.budget;
        // The older verifier lets no uninitialised object cross a backward branch.
        if !fits || self.scope.floor > 0 {
            return self.block(block);
        }
        let kind = self.draw.pick(&[Kind::Int, Kind::Int, Kind::Int, Kind::Int, Kind::Long, Kind::Float, Kind::Double]);
        let (step, form) = (self.draw.pick(&[1, -1]), self.draw.below(4));
        let (first, last, done, not_done) = if step > 0 { (0, rounds, Ge, Lt) } else { (rounds, 0, Le, Gt) };
        let ([head, test, end], operands) = ([(); 3].map(|()| self.code.label()), self.stack.clone());
        let enter = |scope: &mut Scope| {
            scope.rounds *= rounds as u32;
            scope.exits.push((end, operands.clone()));
        };
        self.within(enter, |body| {
            body.number(kind, first.into());
            let counter = body.bind(Some(Type::Primitive(kind)), false);
            let jump_if = |body: &mut Self, condition, target| {
                body.load(counter);
                body.jump_by_bound(kind, last, condition, target);
            };
            if form == 0 {
                body.jump(Goto(test));
            }
            body.place(head, &operands);
            if form >= 2 {
                jump_if(body, done, end);
            }
            body.block(block);
            body.conform(&operands);
            if kind == Kind::Int {
                body.emit(Increment(counter.slot, step));
            } else {
                body.load(counter);
                body.number(kind, step.into());
                body.op(Binary(BinaryOp::Add, kind), 2, Type::Primitive(kind));
                body.store(counter);
            }
            if form == 0 {
                body.place(test, &operands);
            }
            if form >= 2 { body.jump(Goto(head)) } else { jump_if(body, not_done, head) }
        });
        self.place(end, &operands);
    }

    /// Compares the top operand with a bound. Some tests allocate, so that a collection can come in the middle.
    fn jump_by_bound(&mut self, kind: Kind, bound: i32, condition: Condition, target: Label) {
        if kind == Kind::Int && bound == 0 {
            return self.op(If(condition, target), 1, None);
        }
        self.number(kind, bound.into());
        if kind != Kind::Int {
            let if_nan = if kind == Kind::Long { 0 } else { self.draw.pick(&[-1, 1]) };
            self.op(Compare(kind, if_nan), 2, INT);
            return self.op(If(condition, target), 1, None);
        }
        if self.draw.chance(35) {
            self.op(NewArray(Kind::Long), 1, Type::Object);
            self.op(ArrayLength, 1, INT);
        }
        self.op(IfInts(condition, target), 2, None);
    }

    /// Writes code that does not fall through, behind a test.
    fn sometimes(&mut self, write: impl FnOnce(&mut Self)) {
        let skip = self.code.label();
        self.maybe_jump(skip);
        let operands = self.stack.clone();
        write(self);
        self.place(skip, &operands);
    }

    /// Leaves a loop or the method early.
    pub fn leave(&mut self) {
        if let Some((end, operands)) = self.draw.among(self.scope.exits.clone()) {
            self.sometimes(|body| {
                body.conform(&operands);
                body.jump(Goto(end));
            });
        } else if self.scope.may_return {
            self.sometimes(Self::return_);
        }
    }

    /// Returns, with whatever else is on the stack.
    pub fn return_(&mut self) {
        self.need(self.result.clone().as_slice());
        self.emit(Return(self.result.map(Type::kind)));
    }

    /// Calls a block twice by `jsr`, with a local that is a number one time and a reference the other.
    pub fn subroutine(&mut self, block: &Block) {
        if self.world.has_frames() || self.scope.floor > 0 || !self.affords(block.len() as u32) {
            return self.block(block);
        }
        let ([start, end], operands) = ([self.code.label(), self.code.label()], self.stack.clone());
        let enter = |scope: &mut Scope| {
            scope.confine();
            scope.rounds *= 2;
        };
        self.within(enter, |body| {
            let shared = body.add_variable(None, false, 0).slot;
            for holds in [INT, Type::Object] {
                body.produce(holds);
                body.op(Store(holds.kind(), shared), 1, None);
                body.jump(Jsr(start));
                body.op(Load(holds.kind(), shared), 0, holds);
                body.sink();
            }
            body.jump(Goto(end));
            body.place(start, &[&operands[..], &[Type::Object]].concat());
            let address = body.bind(None, false);
            body.block(block);
            body.conform(&operands);
            body.emit(Ret(address.slot));
        });
        self.place(end, &operands);
    }

    /// Writes code that may throw. A handler finds the stack empty, and has to fill it again.
    pub fn attempt(&mut self, write: impl FnOnce(&mut Self), recovery: &Block) {
        if self.scope.floor > 0 {
            return;
        }
        let (operands, end, start) = (self.stack.clone(), self.code.label(), self.here());
        let particular = self.draw.chance(40).then(|| self.draw.pick(&CAUGHT)).map(|name| self.class.class(name));
        let any = (particular.is_none() || !self.scope.may_throw).then_some(0);
        // A handler's range may not be empty.
        self.emit(Nop);
        self.within(|scope| scope.may_throw = true, write);
        self.conform(&operands);
        let stop = self.here();
        for (number, catch_type) in particular.into_iter().chain(any).enumerate() {
            self.jump(Goto(end));
            let handler = self.code.label();
            self.code.handler(start, stop, handler, catch_type);
            self.place(handler, &[THROWABLE]);
            self.hand_over("caught", THROWABLE);
            if number == 0 {
                self.block(recovery);
            }
            self.conform(&operands);
        }
        self.place(end, &operands);
    }

    /// Writes code that is likely to throw, with a handler if it has none.
    pub fn guarded(&mut self, write: impl FnOnce(&mut Self)) {
        if self.scope.may_throw { write(self) } else { self.attempt(write, &Block::new()) }
    }

    pub fn throw(&mut self) {
        self.guarded(|body| {
            body.sometimes(|body| {
                match body.draw.below(8) {
                    0 => body.op(Null, 0, THROWABLE),
                    1 => {
                        body.create(Type::Array(Kind::Int));
                        body.op(MonitorExit, 1, None);
                        body.op(Null, 0, THROWABLE);
                    }
                    _ => {
                        let class = body.draw.pick(&CAUGHT);
                        body.create(Type::Named(class));
                    }
                }
                body.op(Throw, 1, None);
            });
        });
    }

    /// Holds a monitor during a block. The object is never one that threads share, so no two wait for each other.
    pub fn monitor(&mut self, block: &Block) {
        let locked = self.draw.object_type(self.scope.classes);
        self.need(&[locked]);
        let [handler, end] = [self.code.label(), self.code.label()];
        let mut operands = Vec::new();
        self.within(Scope::confine, |body| {
            body.shuffle(StackOp::Dup);
            let object = body.bind(Some(locked), false);
            body.op(MonitorEnter, 1, None);
            let start = body.here();
            body.block(block);
            body.load(object);
            body.op(MonitorExit, 1, None);
            let stop = body.here();
            body.jump(Goto(end));
            operands = body.stack.clone();
            body.code.handler(start, stop, handler, 0);
            body.place(handler, &[THROWABLE]);
            body.load(object);
            body.op(MonitorExit, 1, None);
            body.op(Throw, 1, None);
        });
        self.place(end, &operands);
    }

    pub fn call(&mut self) {
        let callable = |callee: &&Callee| self.scope.may_call && (self.scope.may_use_statics || !callee.uses_statics);
        if let Some(callee) = self.draw.among(self.world.methods.iter().filter(callable)) {
            self.call_with(callee, InvokeKind::Static, "Main", |_| {});
        }
    }

    /// Calls the virtual method through a class or an interface.
    pub fn dispatch(&mut self) {
        let (world, true) = (self.world, self.scope.may_dispatch) else { return };
        let Some(class) = self.node_class() else { return };
        let class = self.draw.among(world.lineage(class)).unwrap_or(class);
        let interface = self.draw.among(world.lineage(class).filter_map(|class| world.classes[class].interface));
        let (kind, owner) = match interface.filter(|_| self.draw.chance(50)) {
            Some(interface) => (InvokeKind::Interface, INTERFACES[interface].into()),
            None => (InvokeKind::Virtual, Type::Node(class).class_name()),
        };
        self.call_with(&world.act, kind, &owner, |body| body.subject(Type::Node(class)));
    }

    pub fn call_with(&mut self, callee: &Callee, kind: InvokeKind, owner: &str, receiver: impl FnOnce(&mut Self)) {
        let write = |body: &mut Self| {
            receiver(body);
            if kind == InvokeKind::Static {
                body.need(&callee.parameters);
            } else {
                callee.parameters.iter().for_each(|&parameter| body.produce(parameter));
            }
            body.load_run();
            let pops = callee.parameters.len() + if kind == InvokeKind::Static { 1 } else { 2 };
            body.invoke(kind, [owner, &callee.name, &callee.descriptor()], pops, callee.result);
        };
        match (self.affords(callee.cost), callee.may_throw) {
            (false, _) => {}
            (true, false) => write(self),
            (true, true) => self.guarded(write),
        }
    }
}
