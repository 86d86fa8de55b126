//! The instruction set (JVMS chapter 6), grouped by meaning.

use crate::Kind;

/// One instruction, with `wide` and the short forms folded in. Targets are absolute pcs; a `u16` that is not a local
/// variable is an index into the constant pool.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction<'a> {
    /// `nop`.
    Nop,
    /// `aconst_null`.
    Null,
    /// `iconst_<i>`, `bipush`, `sipush`.
    Int(i32),
    /// `lconst_<l>`.
    Long(i64),
    /// `fconst_<f>`.
    Float(f32),
    /// `dconst_<d>`.
    Double(f64),
    /// `ldc`, `ldc_w`: a constant of one slot.
    Constant(u16),
    /// `ldc2_w`: a constant of two slots.
    WideConstant(u16),
    /// `iload` and the like.
    Load(Kind, u16),
    /// `istore` and the like. `astore` also takes a return address.
    Store(Kind, u16),
    /// `iaload` and the like. `Byte` also serves arrays of boolean.
    ArrayLoad(Kind),
    /// `iastore` and the like. `Byte` also serves arrays of boolean.
    ArrayStore(Kind),
    /// `pop`, `dup`, `swap` and their variants.
    Stack(StackOp),
    /// `iadd` and the like. The distance of a shift is an int.
    Binary(BinaryOp, Kind),
    /// `ineg` and the like.
    Negate(Kind),
    /// `iinc`: the local variable and the amount.
    Increment(u16, i16),
    /// `i2l` and the like: from, to. `i2b`, `i2c` and `i2s` go to `Byte`, `Char` and `Short`.
    Convert(Kind, Kind),
    /// `lcmp`, `fcmp<op>`, `dcmp<op>`, with the result if an operand is NaN: -1 or 1, and 0 for `lcmp`.
    Compare(Kind, i8),
    /// `if<cond>`: an int against zero.
    If(Condition, u32),
    /// `if_icmp<cond>`.
    IfInts(Condition, u32),
    /// `if_acmp<cond>`: `Eq` or `Ne`.
    IfReferences(Condition, u32),
    /// `ifnull` (`Eq`) and `ifnonnull` (`Ne`).
    IfNull(Condition, u32),
    /// `goto`, `goto_w`.
    Goto(u32),
    /// `jsr`, `jsr_w`.
    Jsr(u32),
    /// `ret`, with the local variable.
    Ret(u16),
    /// `tableswitch`, `lookupswitch`.
    Switch(Switch<'a>),
    /// `ireturn` and the like; `None` is `return`.
    Return(Option<Kind>),
    /// `getstatic`.
    GetStatic(u16),
    /// `putstatic`.
    PutStatic(u16),
    /// `getfield`.
    GetField(u16),
    /// `putfield`.
    PutField(u16),
    /// The five `invoke` instructions.
    Invoke(InvokeKind, u16),
    /// `new`.
    New(u16),
    /// `newarray`.
    NewArray(Kind),
    /// `anewarray`, with the class of the components.
    NewReferenceArray(u16),
    /// `multianewarray`: the class of the array, and how many dimensions to create.
    NewMultiArray(u16, u8),
    /// `arraylength`.
    ArrayLength,
    /// `athrow`.
    Throw,
    /// `checkcast`.
    CheckCast(u16),
    /// `instanceof`.
    InstanceOf(u16),
    /// `monitorenter`.
    MonitorEnter,
    /// `monitorexit`.
    MonitorExit,
    /// Bytes that are no instruction, with the first of them. Verified code has none.
    Illegal(u8),
}

/// The instructions that shuffle slots of the operand stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum StackOp {
    Pop,
    Pop2,
    Dup,
    DupX1,
    DupX2,
    Dup2,
    Dup2X1,
    Dup2X2,
    Swap,
}

impl StackOp {
    /// How many slots it pops, and which of them it pushes, in order, with 0 for the deepest.
    #[inline]
    pub const fn effect(self) -> (usize, &'static [usize]) {
        match self {
            StackOp::Pop => (1, &[]),
            StackOp::Pop2 => (2, &[]),
            StackOp::Dup => (1, &[0, 0]),
            StackOp::DupX1 => (2, &[1, 0, 1]),
            StackOp::DupX2 => (3, &[2, 0, 1, 2]),
            StackOp::Dup2 => (2, &[0, 1, 0, 1]),
            StackOp::Dup2X1 => (3, &[1, 2, 0, 1, 2]),
            StackOp::Dup2X2 => (4, &[2, 3, 0, 1, 2, 3]),
            StackOp::Swap => (2, &[1, 0]),
        }
    }
}

/// Arithmetic on two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Ushr,
    And,
    Or,
    Xor,
}

impl BinaryOp {
    /// Whether the second operand is an int whatever the first is.
    #[inline]
    pub const fn is_shift(self) -> bool {
        matches!(self, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr)
    }
}

/// When a branch is taken, in the order of the opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

/// How a method is invoked, in the order of the opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum InvokeKind {
    Virtual,
    Special,
    Static,
    Interface,
    Dynamic,
}

/// The cases of a switch, read in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch<'a> {
    pub(super) pc: u32,
    pub(super) is_table: bool,
    /// The operands after the padding.
    pub(super) words: &'a [[u8; 4]],
}

impl<'a> Switch<'a> {
    /// Whether it is a `tableswitch`, whose keys are consecutive.
    pub fn is_table(self) -> bool {
        self.is_table
    }

    /// Where to go if no key matches.
    pub fn default(self) -> u32 {
        self.pc.wrapping_add_signed(self.word(0))
    }

    /// Each key with its target. In verified code the keys ascend.
    pub fn cases(self) -> impl ExactSizeIterator<Item = (i32, u32)> + Clone + 'a {
        let count = if self.is_table { self.words.len() - 3 } else { self.words.len() / 2 - 1 };
        (0..count).map(move |case| {
            let (key, offset) = match self.is_table {
                true => (self.word(1) + case as i32, self.word(3 + case)),
                false => (self.word(2 + 2 * case), self.word(3 + 2 * case)),
            };
            (key, self.pc.wrapping_add_signed(offset))
        })
    }

    fn word(self, index: usize) -> i32 {
        i32::from_be_bytes(self.words[index])
    }
}

impl<'a> Instruction<'a> {
    /// Whether the next instruction may run straight after this one. After `jsr` it does not.
    #[inline]
    pub fn falls_through(self) -> bool {
        use Instruction::*;
        !matches!(self, Goto(_) | Jsr(_) | Ret(_) | Switch(_) | Return(_) | Throw | Illegal(_))
    }

    /// Every pc that the instruction names.
    pub fn targets(self) -> impl Iterator<Item = u32> + Clone + 'a {
        use Instruction::*;
        let (first, switch) = match self {
            If(_, to) | IfInts(_, to) | IfReferences(_, to) | IfNull(_, to) | Goto(to) | Jsr(to) => (Some(to), None),
            Switch(switch) => (Some(switch.default()), Some(switch)),
            _ => (None, None),
        };
        first.into_iter().chain(switch.into_iter().flat_map(|switch| switch.cases().map(|(_, target)| target)))
    }
}
