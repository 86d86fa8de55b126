//! From an [`Instruction`] to its shortest bytes.

use super::ClassBuilder;
use crate::Kind;
use crate::classfile::decode::{ARRAY_TYPES, COMPARISONS, CONVERSIONS, KINDS};
use crate::classfile::opcode::*;
use crate::classfile::{BinaryOp, Instruction, InvokeKind, descriptor};

fn place<T: PartialEq>(table: &[T], item: T) -> Option<u8> {
    table.iter().position(|found| *found == item).map(|index| index as u8)
}

fn with_u16(opcode: u8, operand: u16) -> Vec<u8> {
    [&[opcode][..], &operand.to_be_bytes()].concat()
}

fn with_local(opcode: u8, index: u16) -> Vec<u8> {
    u8::try_from(index).map_or_else(|_| [vec![WIDE], with_u16(opcode, index)].concat(), |index| vec![opcode, index])
}

fn local_access(general: u8, short: u8, kind: Kind, index: u16) -> Option<Vec<u8>> {
    let kind = place(&KINDS, kind.computational())?;
    Some(if index < 4 { vec![short + 4 * kind + index as u8] } else { with_local(general + kind, index) })
}

/// A branch gets offset 0. A number with no instruction of its own goes into the pool. `None` if there is no such
/// instruction, and for a switch.
pub(super) fn encode(instruction: Instruction<'_>, class: &mut ClassBuilder) -> Option<Vec<u8>> {
    use Instruction::*;
    let among = |count: usize, kind: Kind| place(&KINDS[..count], kind.computational());
    let element = |kind: Kind| place(&KINDS, if kind == Kind::Boolean { Kind::Byte } else { kind });
    Some(match instruction {
        Nop => vec![NOP],
        Null => vec![ACONST_NULL],
        Int(value @ -1..=5) => vec![ICONST_M1 + (value + 1) as u8],
        Int(value @ -128..=127) => vec![BIPUSH, value as u8],
        Int(value @ -32768..=32767) => with_u16(SIPUSH, value as u16),
        Int(value) => encode(Constant(class.int(value)), class)?,
        Long(value @ 0..=1) => vec![LCONST_0 + value as u8],
        Long(value) => with_u16(LDC2_W, class.long(value)),
        Float(value) => match place(&[0.0, 1.0, 2.0].map(f32::to_bits), value.to_bits()) {
            Some(small) => vec![FCONST_0 + small],
            None => encode(Constant(class.float(value)), class)?,
        },
        Double(value) => match place(&[0.0, 1.0].map(f64::to_bits), value.to_bits()) {
            Some(small) => vec![DCONST_0 + small],
            None => with_u16(LDC2_W, class.double(value)),
        },
        Constant(index @ 0..=255) => vec![LDC, index as u8],
        Constant(index) => with_u16(LDC_W, index),
        WideConstant(index) => with_u16(LDC2_W, index),
        Load(kind, index) => local_access(ILOAD, ILOAD_0, kind, index)?,
        Store(kind, index) => local_access(ISTORE, ISTORE_0, kind, index)?,
        ArrayLoad(kind) => vec![IALOAD + element(kind)?],
        ArrayStore(kind) => vec![IASTORE + element(kind)?],
        Stack(operation) => vec![POP + operation as u8],
        Binary(operation, kind) => match (operation as u8).checked_sub(BinaryOp::Shl as u8) {
            Some(bitwise) => vec![ISHL + 2 * bitwise + among(2, kind)?],
            None => vec![IADD + 4 * operation as u8 + among(4, kind)?],
        },
        Negate(kind) => vec![INEG + among(4, kind)?],
        Increment(index @ 0..=255, amount @ -128..=127) => vec![IINC, index as u8, amount as u8],
        Increment(index, amount) => [&[WIDE, IINC][..], &index.to_be_bytes(), &amount.to_be_bytes()].concat(),
        Convert(from, to) => vec![I2L + place(&CONVERSIONS, (from, to))?],
        Compare(kind, if_nan) => vec![LCMP + place(&COMPARISONS, (kind, if_nan))?],
        If(condition, _) => with_u16(IFEQ + condition as u8, 0),
        IfInts(condition, _) => with_u16(IF_ICMPEQ + condition as u8, 0),
        IfReferences(condition, _) => with_u16(*[IF_ACMPEQ, IF_ACMPNE].get(condition as usize)?, 0),
        IfNull(condition, _) => with_u16(*[IFNULL, IFNONNULL].get(condition as usize)?, 0),
        Goto(_) => with_u16(GOTO, 0),
        Jsr(_) => with_u16(JSR, 0),
        Ret(index) => with_local(RET, index),
        Switch(_) => return None,
        Return(Some(kind)) => vec![IRETURN + among(5, kind)?],
        Return(None) => vec![RETURN],
        GetStatic(index) => with_u16(GETSTATIC, index),
        PutStatic(index) => with_u16(PUTSTATIC, index),
        GetField(index) => with_u16(GETFIELD, index),
        PutField(index) => with_u16(PUTFIELD, index),
        Invoke(InvokeKind::Interface, index) => {
            let count = descriptor::argument_slots(class.descriptor_at(index)) + 1;
            [with_u16(INVOKEINTERFACE, index), vec![count as u8, 0]].concat()
        }
        Invoke(InvokeKind::Dynamic, index) => [with_u16(INVOKEDYNAMIC, index), vec![0, 0]].concat(),
        Invoke(kind, index) => with_u16(INVOKEVIRTUAL + kind as u8, index),
        New(index) => with_u16(NEW, index),
        NewArray(kind) => vec![NEWARRAY, 4 + place(&ARRAY_TYPES, kind)?],
        NewReferenceArray(index) => with_u16(ANEWARRAY, index),
        NewMultiArray(index, dimensions) => [with_u16(MULTIANEWARRAY, index), vec![dimensions]].concat(),
        ArrayLength => vec![ARRAYLENGTH],
        Throw => vec![ATHROW],
        CheckCast(index) => with_u16(CHECKCAST, index),
        InstanceOf(index) => with_u16(INSTANCEOF, index),
        MonitorEnter => vec![MONITORENTER],
        MonitorExit => vec![MONITOREXIT],
        Illegal(byte) => vec![byte],
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::classfile::decode;

    #[test]
    fn every_opcode_decodes_to_what_encodes_to_the_same_instruction() {
        for opcode in (0..=JSR_W).filter(|opcode| !matches!(*opcode, TABLESWITCH | LOOKUPSWITCH)) {
            for operands in [[0, 0, 0, 0, 0], [ILOAD, 0x91, 2, 3, 4], [IINC, 1, 2, 0xF3, 4], [10, 200, 0, 0, 0]] {
                let code = [&[opcode][..], &operands].concat();
                let (instruction, _) = decode(&code, 0);
                if instruction.targets().all(|target| target == 0) && !matches!(instruction, Instruction::Illegal(_)) {
                    let bytes = encode(instruction, &mut ClassBuilder::default()).unwrap();
                    assert_eq!(decode(&bytes, 0), (instruction, bytes.len() as u32));
                }
            }
        }
    }
}
