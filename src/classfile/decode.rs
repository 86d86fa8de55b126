//! From bytecode to [`Instruction`]s.

use super::opcode::*;
use super::reader::Reader;
use super::{BinaryOp, Condition, Instruction, InvokeKind, StackOp, Switch};
use crate::Kind::{self, Boolean, Byte, Char, Double, Float, Int, Long, Reference, Short};

/// The order in which a family of opcodes goes through the types.
pub(super) const KINDS: [Kind; 8] = [Int, Long, Float, Double, Reference, Byte, Char, Short];
/// The operands of `newarray`, from 4 on.
pub(super) const ARRAY_TYPES: [Kind; 8] = [Boolean, Char, Float, Double, Byte, Short, Int, Long];
#[rustfmt::skip]
pub(super) const CONVERSIONS: [(Kind, Kind); 15] = [
    (Int, Long), (Int, Float), (Int, Double), (Long, Int), (Long, Float), (Long, Double),
    (Float, Int), (Float, Long), (Float, Double), (Double, Int), (Double, Long), (Double, Float),
    (Int, Byte), (Int, Char), (Int, Short),
];
pub(super) const COMPARISONS: [(Kind, i8); 5] = [(Long, 0), (Float, -1), (Float, 1), (Double, -1), (Double, 1)];
const CONDITIONS: [Condition; 6] = {
    use Condition::*;
    [Eq, Ne, Lt, Ge, Gt, Le]
};
const STACK_OPS: [StackOp; 9] = {
    use StackOp::*;
    [Pop, Pop2, Dup, DupX1, DupX2, Dup2, Dup2X1, Dup2X2, Swap]
};
const BINARY_OPS: [BinaryOp; 11] = {
    use BinaryOp::*;
    [Add, Sub, Mul, Div, Rem, Shl, Shr, Ushr, And, Or, Xor]
};

/// By opcode; the others are `Illegal` here. Half of all instructions are these, and a look-up has no branch to mispredict.
static WITHOUT_OPERANDS: [Instruction<'static>; 256] = {
    let (mut table, mut opcode) = ([Instruction::Nop; 256], 0);
    while opcode < table.len() {
        table[opcode] = without_operands(opcode as u8);
        opcode += 1;
    }
    table
};

const fn without_operands(opcode: u8) -> Instruction<'static> {
    use Instruction as I;
    const fn from(opcode: u8, first: u8) -> usize {
        (opcode - first) as usize
    }
    match opcode {
        NOP => I::Nop,
        ACONST_NULL => I::Null,
        ICONST_M1..=ICONST_5 => I::Int(from(opcode, ICONST_M1) as i32 - 1),
        LCONST_0..=LCONST_1 => I::Long(from(opcode, LCONST_0) as i64),
        FCONST_0..=FCONST_2 => I::Float((opcode - FCONST_0) as f32),
        DCONST_0..=DCONST_1 => I::Double((opcode - DCONST_0) as f64),
        ILOAD_0..=ALOAD_3 => I::Load(KINDS[from(opcode, ILOAD_0) / 4], from(opcode, ILOAD_0) as u16 % 4),
        IALOAD..=SALOAD => I::ArrayLoad(KINDS[from(opcode, IALOAD)]),
        ISTORE_0..=ASTORE_3 => I::Store(KINDS[from(opcode, ISTORE_0) / 4], from(opcode, ISTORE_0) as u16 % 4),
        IASTORE..=SASTORE => I::ArrayStore(KINDS[from(opcode, IASTORE)]),
        POP..=SWAP => I::Stack(STACK_OPS[from(opcode, POP)]),
        IADD..=DREM => I::Binary(BINARY_OPS[from(opcode, IADD) / 4], KINDS[from(opcode, IADD) % 4]),
        INEG..=DNEG => I::Negate(KINDS[from(opcode, INEG)]),
        ISHL..=LXOR => {
            I::Binary(BINARY_OPS[BinaryOp::Shl as usize + from(opcode, ISHL) / 2], KINDS[from(opcode, ISHL) % 2])
        }
        I2L..=I2S => I::Convert(CONVERSIONS[from(opcode, I2L)].0, CONVERSIONS[from(opcode, I2L)].1),
        LCMP..=DCMPG => I::Compare(COMPARISONS[from(opcode, LCMP)].0, COMPARISONS[from(opcode, LCMP)].1),
        IRETURN..=ARETURN => I::Return(Some(KINDS[from(opcode, IRETURN)])),
        RETURN => I::Return(None),
        ARRAYLENGTH => I::ArrayLength,
        ATHROW => I::Throw,
        MONITORENTER => I::MonitorEnter,
        MONITOREXIT => I::MonitorExit,
        _ => I::Illegal(opcode),
    }
}

/// The instruction at `pc`, and the pc after it. If its length is unknown, it is `Illegal` and ends the code.
#[inline(always)]
pub fn decode(code: &[u8], pc: u32) -> (Instruction<'_>, u32) {
    let mut reader = Reader(code.get(pc as usize..).unwrap_or_default());
    let opcode = reader.u8().unwrap_or(u8::MAX);
    let mut instruction = WITHOUT_OPERANDS[usize::from(opcode)];
    if !matches!(instruction, Instruction::Illegal(_)) {
        return (instruction, pc + 1);
    }
    match read(opcode, &mut reader, pc) {
        Some(read) => instruction = read,
        None => reader.0 = &[],
    }
    (instruction, (code.len() - reader.0.len()) as u32)
}

#[inline(always)]
fn read<'a>(opcode: u8, reader: &mut Reader<'a>, pc: u32) -> Option<Instruction<'a>> {
    use Instruction as I;
    let from = |first: u8| usize::from(opcode - first);
    let near = |reader: &mut Reader<'_>| Some(pc.wrapping_add_signed((reader.u16()? as i16).into()));
    Some(match opcode {
        BIPUSH => I::Int((reader.u8()? as i8).into()),
        SIPUSH => I::Int((reader.u16()? as i16).into()),
        LDC => I::Constant(reader.u8()?.into()),
        LDC_W => I::Constant(reader.u16()?),
        LDC2_W => I::WideConstant(reader.u16()?),
        ILOAD..=ALOAD => I::Load(KINDS[from(ILOAD)], reader.u8()?.into()),
        ISTORE..=ASTORE => I::Store(KINDS[from(ISTORE)], reader.u8()?.into()),
        IINC => I::Increment(reader.u8()?.into(), (reader.u8()? as i8).into()),
        IFEQ..=IFLE => I::If(CONDITIONS[from(IFEQ)], near(reader)?),
        IF_ICMPEQ..=IF_ICMPLE => I::IfInts(CONDITIONS[from(IF_ICMPEQ)], near(reader)?),
        IF_ACMPEQ..=IF_ACMPNE => I::IfReferences(CONDITIONS[from(IF_ACMPEQ)], near(reader)?),
        IFNULL..=IFNONNULL => I::IfNull(CONDITIONS[from(IFNULL)], near(reader)?),
        GOTO => I::Goto(near(reader)?),
        JSR => I::Jsr(near(reader)?),
        GOTO_W => I::Goto(pc.wrapping_add(reader.u32()?)),
        JSR_W => I::Jsr(pc.wrapping_add(reader.u32()?)),
        RET => I::Ret(reader.u8()?.into()),
        TABLESWITCH | LOOKUPSWITCH => {
            reader.take(3 - pc as usize % 4)?;
            let words = reader.take(switch_length(*reader, opcode)?)?.as_chunks().0;
            I::Switch(Switch { pc, is_table: opcode == TABLESWITCH, words })
        }
        GETSTATIC => I::GetStatic(reader.u16()?),
        PUTSTATIC => I::PutStatic(reader.u16()?),
        GETFIELD => I::GetField(reader.u16()?),
        PUTFIELD => I::PutField(reader.u16()?),
        INVOKEVIRTUAL => I::Invoke(InvokeKind::Virtual, reader.u16()?),
        INVOKESPECIAL => I::Invoke(InvokeKind::Special, reader.u16()?),
        INVOKESTATIC => I::Invoke(InvokeKind::Static, reader.u16()?),
        INVOKEINTERFACE => I::Invoke(InvokeKind::Interface, (reader.u32()? >> 16) as u16),
        INVOKEDYNAMIC => I::Invoke(InvokeKind::Dynamic, (reader.u32()? >> 16) as u16),
        NEW => I::New(reader.u16()?),
        NEWARRAY => match ARRAY_TYPES.get(usize::from(reader.u8()?.wrapping_sub(4))) {
            Some(&kind) => I::NewArray(kind),
            None => I::Illegal(NEWARRAY),
        },
        ANEWARRAY => I::NewReferenceArray(reader.u16()?),
        MULTIANEWARRAY => I::NewMultiArray(reader.u16()?, reader.u8()?),
        CHECKCAST => I::CheckCast(reader.u16()?),
        INSTANCEOF => I::InstanceOf(reader.u16()?),
        WIDE => match (reader.u8()?, reader.u16()?) {
            (load @ ILOAD..=ALOAD, local) => I::Load(KINDS[usize::from(load - ILOAD)], local),
            (store @ ISTORE..=ASTORE, local) => I::Store(KINDS[usize::from(store - ISTORE)], local),
            (IINC, local) => I::Increment(local, reader.u16()? as i16),
            (RET, local) => I::Ret(local),
            _ => return None,
        },
        _ => return None,
    })
}

/// The bytes that a switch takes after its padding.
fn switch_length(mut operands: Reader<'_>, opcode: u8) -> Option<usize> {
    let mut word = || Some(i64::from(operands.u32()? as i32));
    let (_default, first) = (word()?, word()?);
    let words = match opcode {
        TABLESWITCH => 4 + u64::try_from(word()? - first).ok()?,
        _ => 2 + 2 * u64::try_from(first).ok()?,
    };
    usize::try_from(words * 4).ok()
}

/// The instructions of a method, each with its pc.
#[derive(Clone, Debug)]
pub struct Instructions<'a> {
    code: &'a [u8],
    pc: u32,
}

impl<'a> Instructions<'a> {
    /// Starts at pc 0.
    #[inline]
    pub fn new(code: &'a [u8]) -> Self {
        Instructions { code, pc: 0 }
    }

    /// The pc of the instruction that comes next.
    #[inline]
    pub fn pc(&self) -> u32 {
        self.pc
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = (u32, Instruction<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.pc as usize >= self.code.len() {
            return None;
        }
        let (instruction, next) = decode(self.code, self.pc);
        Some((std::mem::replace(&mut self.pc, next), instruction))
    }
}
