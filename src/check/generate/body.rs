//! A method while it is written: its instructions, and the types of its locals and operands.

use super::plan::{Action, Block, Dice, Step};
use super::world::{Draw, RUN, Type, World};
use crate::Kind;
use crate::classfile::Instruction::{self, *};
use crate::classfile::write::{Assembler, ClassBuilder, CodeBuilder, FrameType, Label};
use crate::classfile::{InvokeKind, StackOp, decode, opcode};

/// Two of these before a `goto` or `jsr` make room for its wide form. It is the reserved opcode `impdep1`.
const PADDING: u8 = 0xFE;
/// Stands for a `sipush` of the opcode that a probe is for, until that is known. It is `impdep2`.
const PROBE: u8 = 0xFF;

#[derive(Clone, Copy)]
pub struct Variable {
    pub slot: u16,
    /// `None` is a return address.
    pub holds: Option<Type>,
    /// Whether other steps may store to it. They may not to a loop's counter, for one.
    pub is_free: bool,
}

/// What the code at some point may do.
#[derive(Clone, Default)]
pub struct Scope {
    /// It may use this many of the generated classes.
    pub classes: usize,
    /// A handler here or in a caller takes any exception.
    pub may_throw: bool,
    pub may_return: bool,
    pub may_dispatch: bool,
    pub may_call: bool,
    /// No other thread runs this code.
    pub may_use_statics: bool,
    /// No worker is running.
    pub is_alone: bool,
    /// The class whose initialiser this is.
    pub initializes: Option<usize>,
    /// The ends of the loops that it may leave, with their operands.
    pub exits: Vec<(Label, Vec<Type>)>,
    /// The operands below this are not its own: an object that awaits its constructor is among them.
    pub floor: usize,
    /// Operands beyond this many are used up after each step.
    pub room: usize,
    /// How often it runs in one call, at most.
    pub rounds: u32,
}

pub struct Body<'a> {
    pub world: &'a World,
    pub class: &'a mut ClassBuilder,
    pub code: Assembler,
    pub draw: Draw,
    pub scope: Scope,
    pub stack: Vec<Type>,
    pub variables: Vec<Variable>,
    pub result: Option<Type>,
    /// The most steps that a call takes so far, and may take. Every loop and call is counted, so all of them end.
    pub cost: u32,
    pub budget: u32,
    /// The local that holds the thread's `Run`.
    pub run: u16,
    max_stack: u16,
    max_locals: u16,
}

impl<'a> Body<'a> {
    pub fn new(world: &'a World, class: &'a mut ClassBuilder, dice: Dice, parameters: &[Type]) -> Body<'a> {
        let mut body = Body {
            world,
            class,
            code: Assembler::default(),
            draw: Draw::new(dice),
            scope: Scope { classes: world.classes.len(), may_return: true, room: 6, rounds: 1, ..Scope::default() },
            stack: Vec::new(),
            variables: Vec::new(),
            result: None,
            cost: 0,
            budget: 0,
            run: 0,
            max_stack: 0,
            max_locals: 0,
        };
        for &parameter in parameters {
            let variable = body.add_variable(Some(parameter), !matches!(parameter, Type::Named(_)), 0);
            if parameter == Type::Named(RUN) {
                body.run = variable.slot;
            }
        }
        body
    }

    pub fn finish(self) -> CodeBuilder {
        let max_stack = self.max_stack + u16::from(self.world.is_probed);
        let mut code = self.code.finish(self.class, max_stack, self.max_locals).expect("the method is small");
        fill_in(&mut code.bytecode);
        code
    }

    /// Writes the steps of a block. Its variables end with it, and most of them go into the checksum.
    pub fn block(&mut self, block: &Block) {
        let (variables, draw) = (self.variables.len(), self.draw.clone());
        for step in block {
            self.draw = Draw::new(step.dice);
            self.cost += self.scope.rounds;
            self.step(step);
            self.sink_to(self.scope.room);
        }
        self.draw = draw;
        for variable in self.variables.split_off(variables) {
            if self.draw.chance(75) {
                self.load(variable);
                self.sink();
            }
        }
    }

    fn step(&mut self, step: &Step) {
        let blocks = &step.blocks[..];
        match step.action {
            Action::Push => self.push_any(),
            Action::Declare => self.declare(),
            Action::Assign => self.assign(),
            Action::Increment => self.increment(),
            Action::Sink => self.sink_to(self.stack.len().saturating_sub(1)),
            Action::Shuffle => self.shuffle_any(),
            Action::Arithmetic => self.arithmetic(),
            Action::Convert => self.convert(),
            Action::Compare => self.compare(),
            Action::Library => self.library(),
            Action::Branch => self.branch(&blocks[0], &blocks[1]),
            Action::Switch => self.switch(blocks),
            Action::Loop => self.repeat(&blocks[0]),
            Action::Leave => self.leave(),
            Action::Subroutine => self.subroutine(&blocks[0]),
            Action::Deep => self.deep(&blocks[0]),
            Action::Try => self.attempt(|body| body.block(&blocks[0]), &blocks[1]),
            Action::Throw => self.throw(),
            Action::Call => self.call(),
            Action::Dispatch => self.dispatch(),
            Action::New => self.construct(&blocks[0]),
            Action::NewArray => self.new_array(),
            Action::Nest => self.nested_array(),
            Action::GetField => self.get_field(),
            Action::PutField => self.put_field(),
            Action::Link => self.link(),
            Action::GetStatic => self.get_static(),
            Action::PutStatic => self.put_static(),
            Action::ArrayLoad => self.array_load(),
            Action::ArrayStore => self.array_store(),
            Action::Copy => self.copy(),
            Action::TypeTest => self.type_test(),
            Action::Monitor => self.monitor(&blocks[0]),
            Action::Intern => self.intern(),
            Action::Hash => self.hash(),
            Action::Weak => self.weak(&blocks[0]),
            Action::Direct => self.direct(&blocks[0]),
            Action::Churn => self.churn(),
            Action::Collect => self.collect(),
            Action::Threads => self.threads(&blocks[0]),
            Action::Checkpoint => self.checkpoint(),
            Action::FailToInitialize => self.fail_to_initialize(),
            Action::Overflow => self.overflow(),
        }
    }

    /// Writes code under a changed scope. Its variables end with it.
    pub fn within(&mut self, change: impl FnOnce(&mut Scope), write: impl FnOnce(&mut Self)) {
        let (scope, variables) = (self.scope.clone(), self.variables.len());
        change(&mut self.scope);
        write(self);
        self.scope = scope;
        self.variables.truncate(variables);
    }

    /// Takes the cost of some steps from the budget, if it has that much.
    pub fn affords(&mut self, steps: u32) -> bool {
        let cost = self.cost + steps * self.scope.rounds;
        (cost <= self.budget).then(|| self.cost = cost).is_some()
    }

    /// Whether to write something that may throw.
    pub fn takes_risk(&mut self) -> bool {
        self.draw.chance(15) && self.scope.may_throw
    }

    /// An instruction that pops so many values, and may push one.
    pub fn op(&mut self, instruction: Instruction<'static>, pops: usize, push: impl Into<Option<Type>>) {
        self.emit(instruction);
        self.replace(pops, push.into().map(Type::computational));
    }

    /// Changes the types of the operands.
    pub fn replace(&mut self, pops: usize, pushes: impl IntoIterator<Item = Type>) {
        self.stack.truncate(self.stack.len() - pops);
        self.stack.extend(pushes);
        self.max_stack = self.max_stack.max(self.stack.iter().map(|value| value.kind().slots()).sum());
    }

    pub fn emit(&mut self, instruction: Instruction<'static>) {
        self.probe();
        self.code.emit(instruction);
    }

    /// In a probed program, tells `Run` that the next instruction is reached.
    pub fn probe(&mut self) {
        if self.world.is_probed {
            let reached = self.class.method_ref(RUN, "reached", "(I)V");
            self.code.emit_all([Illegal(PROBE), Nop, Nop, Invoke(InvokeKind::Static, reached)]);
        }
    }

    /// An encoding that the assembler would not choose.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.probe();
        self.code.emit_all(bytes.iter().copied().map(Illegal));
    }

    /// A `goto` or a `jsr`, now and then in its wide form.
    pub fn jump(&mut self, jump: Instruction<'static>) {
        if self.draw.chance(12) {
            self.bytes(&[PADDING; 2]);
        } else {
            self.probe();
        }
        self.code.emit(jump);
    }

    /// Places a label at which the operands have these types.
    pub fn place(&mut self, label: Label, stack: &[Type]) {
        self.replace(self.stack.len(), stack.iter().copied());
        self.code.place(label);
        if self.world.has_frames() {
            let (mut locals, mut next) = (Vec::new(), 0);
            for variable in &self.variables {
                locals.extend((next..variable.slot).map(|_| FrameType::Top));
                locals.push(variable.holds.map_or(FrameType::Top, Type::in_frame));
                next = variable.slot + variable.kind().slots();
            }
            self.code.frame(&locals, &stack.iter().map(|value| value.in_frame()).collect::<Vec<_>>());
        }
    }

    /// A label for the next instruction, to which nothing jumps.
    pub fn here(&mut self) -> Label {
        let label = self.code.label();
        self.code.place(label);
        label
    }

    pub fn add_variable(&mut self, holds: Option<Type>, is_free: bool, gap: u16) -> Variable {
        let slot = gap + self.variables.last().map_or(0, |last| last.slot + last.kind().slots());
        let variable = Variable { slot, holds, is_free };
        self.max_locals = self.max_locals.max(slot + variable.kind().slots());
        self.variables.push(variable);
        variable
    }

    /// Pops a value into a new variable, which may be so far up that it needs `wide`.
    pub fn bind(&mut self, holds: Option<Type>, is_free: bool) -> Variable {
        let gap = if self.draw.below(150) == 0 && self.max_locals < 256 { 255 } else { 0 };
        let variable = self.add_variable(holds, is_free, gap);
        self.store(variable);
        variable
    }

    pub fn load(&mut self, variable: Variable) {
        self.op(Load(variable.kind(), variable.slot), 0, variable.holds);
    }

    pub fn store(&mut self, variable: Variable) {
        self.op(Store(variable.kind(), variable.slot), 1, None);
    }

    pub fn load_run(&mut self) {
        self.op(Load(Kind::Reference, self.run), 0, Type::Named(RUN));
    }

    /// Calls a method. What it pops is for the caller to say, with the receiver.
    pub fn invoke(&mut self, kind: InvokeKind, [class, name, descriptor]: [&str; 3], pops: usize, push: Option<Type>) {
        let method = match kind {
            InvokeKind::Interface => self.class.interface_method_ref(class, name, descriptor),
            _ => self.class.method_ref(class, name, descriptor),
        };
        self.op(Invoke(kind, method), pops, push);
    }

    /// Passes the top operand to a static method of `Run`.
    pub fn hand_over(&mut self, name: &str, parameter: Type) {
        self.load_run();
        self.invoke(InvokeKind::Static, [RUN, name, &format!("({}L{RUN};)V", parameter.descriptor())], 2, None);
    }

    /// Calls a method of `Run` that returns nothing, and takes an int or nothing.
    pub fn ask_run(&mut self, name: &str, descriptor: &str, argument: Option<i32>) {
        self.load_run();
        argument.into_iter().for_each(|argument| self.int(argument));
        self.invoke(InvokeKind::Virtual, [RUN, name, descriptor], 1 + usize::from(argument.is_some()), None);
    }

    /// A stack instruction. The operands must not have a long or double that it would split.
    pub fn shuffle(&mut self, shuffle: StackOp) {
        let (pops, pushes) = shuffle.effect();
        let mut slots = Vec::new();
        while slots.len() < pops {
            let value = self.stack.pop().expect("the operands are there");
            slots.extend((value.kind().slots() == 2).then_some(None));
            slots.push(Some(value));
        }
        self.emit(Stack(shuffle));
        self.replace(0, pushes.iter().filter_map(|&slot| slots[pops - 1 - slot]));
    }

    /// The top operand, if this code may use it.
    pub fn top(&self) -> Option<Type> {
        self.stack[self.scope.floor..].last().copied()
    }
}

impl Variable {
    pub fn kind(self) -> Kind {
        self.holds.map_or(Kind::Reference, Type::kind)
    }
}

/// Turns each padded jump into `goto_w` or `jsr_w`, in the same five bytes, and gives each probe its opcode.
fn fill_in(code: &mut [u8]) {
    let mut pc = 0;
    while pc < code.len() {
        let probe = (code[pc] == PROBE).then_some(pc);
        pc += if probe.is_some() { 6 } else { 0 };
        if let [PADDING, PADDING, jump, high, low, ..] = code[pc..] {
            code[pc] = if jump == opcode::GOTO { opcode::GOTO_W } else { opcode::JSR_W };
            code[pc + 1..pc + 5].copy_from_slice(&(i32::from(i16::from_be_bytes([high, low])) + 2).to_be_bytes());
        }
        if let Some(probe) = probe {
            (code[probe], code[probe + 2]) = (opcode::SIPUSH, code[pc]);
        }
        pc = decode(code, pc as u32).1 as usize;
    }
}
