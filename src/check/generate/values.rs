//! Where operands come from and go to, and the steps that compute with them.

use super::body::{Body, Variable};
use super::world::{INT, MIN_LENGTH, NUMBERS, RUN, Type};
use crate::Kind;
use crate::classfile::Instruction::*;
use crate::classfile::{BinaryOp, Condition, InvokeKind, StackOp, opcode};

const LONGS: [i64; 12] =
    [i64::MIN, i64::MAX, i32::MIN as i64, i32::MAX as i64, -1, 32, 64, 128, -129, 0x8000, 0xFFFF, 1 << 32];
const DOUBLES: [f64; 12] =
    [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.5, -1.5, 1e-42, 5e-324, 3e9, -1e19, 3e38, f64::MAX];

impl Body<'_> {
    pub fn int(&mut self, value: i32) {
        self.op(Int(value), 0, INT);
    }

    /// Pushes a whole number as a value of any kind.
    pub fn number(&mut self, kind: Kind, value: i64) {
        let instruction = match kind {
            Kind::Long => Long(value),
            Kind::Float => Float(value as f32),
            Kind::Double => Double(value as f64),
            _ => Int(value as i32),
        };
        self.op(instruction, 0, Type::Primitive(kind));
    }

    fn constant(&mut self, kind: Kind) {
        let (bits, edge) = (self.draw.bits() as i64, self.draw.pick(&DOUBLES));
        let whole = [self.draw.int(-1..=5).into(), self.draw.pick(&LONGS), bits >> self.draw.below(64)];
        match (kind, self.draw.below(3)) {
            (Kind::Float, 1) => self.op(Float(edge as f32), 0, Type::Primitive(kind)),
            (Kind::Double, 1) => self.op(Double(edge), 0, Type::Primitive(kind)),
            (Kind::Int, 2) if self.draw.chance(15) => {
                let [high, low] = self.class.int(bits as i32).to_be_bytes();
                self.bytes(&[opcode::LDC_W, high, low]);
                self.replace(0, [INT]);
            }
            (_, choice) => self.number(kind, whole[choice]),
        }
    }

    fn variable(&mut self, wanted: impl Fn(Variable, Type) -> bool) -> Option<Variable> {
        let is_wanted = |variable: &Variable| variable.holds.is_some_and(|holds| wanted(*variable, holds));
        self.draw.among(self.variables.iter().copied().filter(is_wanted))
    }

    /// Pushes a value of a type: from a variable, from what the thread keeps, or a new one.
    pub fn produce(&mut self, wanted: Type) {
        let world = self.world;
        let variable = self.variable(|_, holds| world.is_assignable(holds, wanted));
        match (variable.filter(|_| self.draw.chance(65)), wanted, self.draw.below(10)) {
            (Some(variable), ..) => self.load(variable),
            (_, Type::Primitive(kind), _) => self.constant(kind.computational()),
            (_, Type::Object, 0) => self.op(Null, 0, Type::Object),
            (_, Type::Object, 1) => self.literal(),
            (_, _, 2..=4) => {
                self.load_run();
                let age = self.draw.int(0..=7);
                self.int(age);
                self.invoke(InvokeKind::Virtual, [RUN, "recall", "(I)Ljava/lang/Object;"], 2, Some(Type::Object));
                self.narrow(wanted);
            }
            (_, Type::Object, _) => {
                let some = self.draw.object_type(self.scope.classes);
                self.create(some);
            }
            _ => self.create(wanted),
        }
    }

    /// Keeps the top reference if it is of a type, and else puts a new object in its place.
    pub fn narrow(&mut self, wanted: Type) {
        if wanted == Type::Object {
            return;
        }
        let (before, class) = (self.stack.clone(), self.class.class(&wanted.class_name()));
        let [unfit, end] = [self.code.label(), self.code.label()];
        self.shuffle(StackOp::Dup);
        if wanted == Type::Array(Kind::Reference) {
            self.invoke(InvokeKind::Static, [RUN, "isPlainArray", "(Ljava/lang/Object;)Z"], 1, Some(INT));
        } else {
            self.op(InstanceOf(class), 1, INT);
        }
        self.op(If(Condition::Eq, unfit), 1, None);
        self.op(CheckCast(class), 1, wanted);
        let after = self.stack.clone();
        if let Type::Array(_) = wanted {
            self.shuffle(StackOp::Dup);
            self.op(ArrayLength, 1, INT);
            self.int(MIN_LENGTH);
            self.op(IfInts(Condition::Ge, end), 2, None);
        } else {
            self.jump(Goto(end));
        }
        self.place(unfit, &before);
        self.shuffle(StackOp::Pop);
        self.create(wanted);
        self.place(end, &after);
    }

    /// Makes the top operands have these types, mostly by using those that are there.
    pub fn need(&mut self, wanted: &[Type]) {
        let own = &self.stack[self.scope.floor..];
        let fits = |&count: &usize| {
            own[own.len() - count..].iter().zip(wanted).all(|(&from, &to)| self.world.is_assignable(from, to))
        };
        let mut there = (1..=wanted.len().min(own.len())).rev().find(fits).unwrap_or(0);
        if self.draw.chance(15) {
            there = 0;
        } else if let (0, Some(Type::Object), [first @ (Type::Node(_) | Type::Array(_)), ..]) =
            (there, self.top(), wanted)
        {
            self.narrow(*first);
            there = 1;
        }
        wanted[there..].iter().for_each(|&missing| self.produce(missing));
    }

    /// Uses up the top operand, in a way that shows in the checksum.
    pub fn sink(&mut self) {
        match self.stack.last() {
            Some(&number @ Type::Primitive(_)) => self.hand_over("mix", number),
            _ => self.hand_over("keep", Type::Object),
        }
    }

    pub fn sink_to(&mut self, depth: usize) {
        while self.stack.len() > depth.max(self.scope.floor) {
            self.sink();
        }
    }

    /// Makes all operands have these types, for a jump to a place that expects them.
    pub fn conform(&mut self, wanted: &[Type]) {
        let same = self.stack.iter().zip(wanted).take_while(|&(&from, &to)| self.world.is_assignable(from, to)).count();
        self.sink_to(same);
        wanted[same..].iter().for_each(|&missing| self.produce(missing));
    }

    pub fn any_type(&mut self) -> Type {
        match self.draw.below(10) {
            0..=5 => Type::Primitive(self.draw.pick(&NUMBERS)),
            6 => Type::Object,
            _ => self.draw.object_type(self.scope.classes),
        }
    }

    /// Mostly the kind of the top operand, if that is a number.
    pub fn number_kind(&mut self) -> Kind {
        match self.top() {
            Some(Type::Primitive(kind)) if self.draw.chance(80) => kind,
            _ => self.draw.pick(&NUMBERS),
        }
    }

    pub fn push_any(&mut self) {
        if self.draw.chance(5) {
            self.emit(Nop);
        }
        match self.variable(|variable, _| variable.is_free).filter(|_| self.draw.chance(60)) {
            Some(variable) => self.load(variable),
            None => {
                let some = self.any_type();
                self.produce(some);
            }
        }
    }

    pub fn declare(&mut self) {
        let holds = self.top().filter(|_| self.draw.chance(60)).unwrap_or_else(|| self.any_type());
        self.need(&[holds]);
        self.bind(Some(holds), true);
    }

    /// Stores to a variable, often while its old value is still an operand.
    pub fn assign(&mut self) {
        let (world, top) = (self.world, self.top());
        let fitting =
            self.variable(|variable, to| variable.is_free && top.is_some_and(|top| world.is_assignable(top, to)));
        if let Some(variable) = fitting.filter(|_| self.draw.chance(60)) {
            return self.store(variable);
        }
        let Some(variable @ Variable { holds: Some(holds), .. }) = self.variable(|variable, _| variable.is_free) else {
            return self.declare();
        };
        self.load(variable);
        self.produce(holds);
        if let (Type::Primitive(kind), true) = (holds, self.draw.chance(60)) {
            self.load(variable);
            self.op(Binary(BinaryOp::Sub, kind), 2, holds);
        }
        self.store(variable);
    }

    pub fn increment(&mut self) {
        let variable = self.variable(|variable, holds| variable.is_free && holds == INT).unwrap_or_else(|| {
            self.need(&[INT]);
            self.bind(Some(INT), true)
        });
        if self.draw.chance(50) {
            self.load(variable);
        }
        let amount = self.draw.pick(&[1, -1, 127, -128, 128, i16::MIN, i16::MAX]);
        self.emit(Increment(variable.slot, amount));
    }

    /// Any form of any stack instruction.
    pub fn shuffle_any(&mut self) {
        use StackOp::*;
        // The slots that it moves, then the slots that it moves them past.
        let forms = [
            (Pop, [1, 0]),
            (Pop2, [2, 0]),
            (Dup, [1, 0]),
            (DupX1, [1, 1]),
            (DupX2, [1, 2]),
            (Dup2, [2, 0]),
            (Dup2X1, [2, 1]),
            (Dup2X2, [2, 2]),
            (Swap, [1, 1]),
        ];
        let (shuffle, groups) = self.draw.pick(&forms);
        loop {
            let mut sizes = self.stack[self.scope.floor..].iter().rev().map(|value| value.kind().slots());
            let is_whole = |slots| match slots {
                0 => true,
                _ => sizes.next().is_some_and(|first| first == slots || first < slots && sizes.next() == Some(1)),
            };
            if groups.into_iter().all(is_whole) {
                return self.shuffle(shuffle);
            }
            self.push_any();
        }
    }

    pub fn arithmetic(&mut self) {
        use BinaryOp::*;
        let kind = self.number_kind();
        let (number, is_whole) = (Type::Primitive(kind), matches!(kind, Kind::Int | Kind::Long));
        if self.draw.chance(8) {
            self.need(&[number]);
            return self.op(Negate(kind), 1, number);
        }
        let operators = [Add, Sub, Mul, Div, Rem, Shl, Shr, Ushr, And, Or, Xor];
        let operator = self.draw.pick(&operators[..if is_whole { 11 } else { 5 }]);
        let is_unsafe = is_whole && matches!(operator, Div | Rem) && !self.scope.may_throw;
        if is_unsafe && self.draw.chance(50) {
            let divisor = self.draw.pick(&[-1, 1, 2, -8, 10, i32::MIN]);
            self.need(&[number]);
            self.number(kind, divisor.into());
        } else {
            self.need(&[number, if operator.is_shift() { INT } else { number }]);
            if is_unsafe {
                self.number(kind, 1);
                self.op(Binary(Or, kind), 2, number);
            }
        }
        self.op(Binary(operator, kind), 2, number);
    }

    pub fn convert(&mut self) {
        let from = self.number_kind();
        let small = [Kind::Byte, Kind::Char, Kind::Short].into_iter().filter(|_| from == Kind::Int);
        let to = self.draw.among(NUMBERS.into_iter().filter(|&to| to != from).chain(small)).expect("there are others");
        self.need(&[Type::Primitive(from)]);
        self.op(Convert(from, to), 1, Type::Primitive(to));
    }

    pub fn compare(&mut self) {
        let kind = Some(self.number_kind()).filter(|&kind| kind != Kind::Int).unwrap_or(Kind::Long);
        self.need(&[Type::Primitive(kind); 2]);
        let if_nan = if kind == Kind::Long { 0 } else { self.draw.pick(&[-1, 1]) };
        self.op(Compare(kind, if_nan), 2, INT);
    }

    /// Pushes more operands than the fast machine folds, and runs a block on top of them.
    pub fn deep(&mut self, block: &super::plan::Block) {
        let count = self.draw.int(12..=36);
        if self.stack.len() < 12 && self.affords(count as u32) {
            (0..count).for_each(|_| self.push_any());
        }
        let room = self.stack.len() + 4;
        self.within(|scope| scope.room = room, |body| body.block(block));
    }
}
