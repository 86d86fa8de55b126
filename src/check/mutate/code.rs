//! Changes to the code of a method.

use arbitrary::{Result, Unstructured};

use super::{damage, like, pick};
use crate::classfile::opcode::*;
use crate::classfile::write::{Body, ClassBuilder, CodeBuilder};
use crate::classfile::{Handler, Instructions, decode};

/// The code of one of the methods.
pub(super) fn of<'a>(class: &'a mut ClassBuilder, u: &mut Unstructured<'_>) -> Result<&'a mut CodeBuilder> {
    let attributes = class.methods.iter_mut().flat_map(|method| &mut method.attributes);
    let mut all: Vec<_> = attributes
        .filter_map(|attribute| match &mut attribute.body {
            Body::Code(code) => Some(code),
            Body::Bytes(_) => None,
        })
        .collect();
    Ok(all.swap_remove(u.choose_index(all.len())?))
}

pub(super) fn change(class: &mut ClassBuilder, u: &mut Unstructured<'_>) -> Result<()> {
    let original = class.clone();
    let code = of(class, u)?;
    let pcs: Vec<u32> = Instructions::new(&code.bytecode).map(|(pc, _)| pc).collect();
    let (pc, other) = (*u.choose(&pcs)?, *u.choose(&pcs)?);
    let (instruction, next) = decode(&code.bytecode, pc);
    let is_branch = instruction.targets().count() == 1;
    let (offset, nudge) = (other.wrapping_sub(pc) as u16, *u.choose(&[-1, 1])?);
    let bytes = &mut code.bytecode[pc as usize..next as usize];
    match (u.int_in_range(0..=15)?, bytes) {
        (0, _) => code.max_stack = code.max_stack.wrapping_add_signed(nudge),
        (1, _) => code.max_locals = code.max_locals.wrapping_add_signed(nudge),
        (2, _) => {
            let catch_type = if u.ratio(1, 4)? { like(&original, original.this_class, u)? } else { 0 };
            let target = code.handlers.first().map_or(other, |handler| handler.target);
            code.handlers.push(Handler { start: pc.min(other), end: next.max(other), target, catch_type });
        }
        (3, _) if !code.handlers.is_empty() => {
            let (handler, place) = (pick(&mut code.handlers, u)?, other + u32::from(u.ratio(1, 5)?));
            match u.int_in_range(0..=3)? {
                0 => handler.start = place,
                1 => handler.end = place,
                2 => handler.target = place,
                _ => handler.catch_type = like(&original, handler.catch_type, u)?,
            }
        }
        (4..=6, _)
            if let Some(table) =
                code.attributes.iter_mut().find(|table| original.text(table.name) == "StackMapTable") =>
        {
            if let Body::Bytes(bytes) = &mut table.body {
                damage(bytes, u)?;
            }
        }
        (7, bytes) => bytes.fill(NOP),
        (8, bytes) => bytes[0] = u.int_in_range(0..=JSR_W + 1)?,
        (9, [first, high, low]) => {
            [*first, *high, *low] = [*u.choose(&[GOTO, JSR, IFNULL])?, (offset >> 8) as u8, offset as u8]
        }
        (9, [first, _]) => *first = *u.choose(&[RET, ASTORE, ALOAD, LSTORE, LDC, NEWARRAY])?,
        (9 | 10, [only]) => *only = u.int_in_range(POP..=SWAP)?,
        (11, [only]) => {
            *only =
                *u.choose(&[ACONST_NULL, ALOAD_0, ASTORE_0, ASTORE_1, ATHROW, RETURN, ARETURN, MONITORENTER, AALOAD])?
        }
        (11 | 12, bytes) | (_, bytes @ [_]) => {
            bytes[0] = bytes[0].wrapping_add_signed(nudge as i8 * *u.choose(&[1, 1, 2, 4])?)
        }
        (_, [_, high, low]) if is_branch => [*high, *low] = offset.to_be_bytes(),
        (_, [_, high, low] | [_, high, low, _, _]) => {
            [*high, *low] = like(&original, u16::from_be_bytes([*high, *low]), u)?.to_be_bytes()
        }
        (_, bytes) => {
            let operand = pick(&mut bytes[1..], u)?;
            *operand = operand.wrapping_add_signed(nudge as i8);
        }
    }
    Ok(())
}
