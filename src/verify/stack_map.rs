//! Reading a `StackMapTable` (JVMS §4.7.4).

use std::ops::Range;

use super::Classes;
use super::fault::{Checked, Fault};
use super::types::Type;
use super::verifier::{COST_OF_KEEPING, Start, Verifier};
use crate::classfile::Handler;
use crate::classfile::reader::Reader;

/// What the type checker knows of a method before it walks the code.
#[derive(Default)]
pub(super) struct StackMap {
    /// In order of pc.
    pub frames: Vec<Declared>,
    /// The slots of all frames. Frames share the locals that they have in common.
    pub slots: Vec<Type>,
    pub handlers: Vec<Guard>,
}

/// A frame that the stack map declares.
#[derive(Clone, Default)]
pub(super) struct Declared {
    pub pc: u32,
    pub locals: Range<usize>,
    pub stack: Range<usize>,
    pub this_uninitialized: bool,
}

/// An exception handler.
#[derive(Clone, Copy)]
pub(super) struct Guard {
    pub handler: Handler,
    pub caught: Type,
    /// The version of the locals that last matched its frame.
    pub matched: Option<u64>,
}

/// A table that cannot be read is refused even at version 50.
#[cold]
fn unreadable(what: &str) -> Box<Fault> {
    Fault::malformed("4.7.4", format_args!("StackMapTable format error: {what}")).finally()
}

#[inline]
fn read<T>(value: Option<T>) -> Checked<T> {
    value.ok_or_else(|| unreadable("access beyond the end of attribute"))
}

impl<C: Classes> Verifier<'_, C> {
    pub fn read_stack_map(&mut self) -> Checked {
        self.stack_map.frames.clear();
        let mut reader = Reader(self.code.stack_map_table());
        if reader.0.is_empty() {
            return Ok(());
        }
        self.stack_map.slots.clone_from(&self.frame.locals);
        let (locals, this_uninitialized) = (0..self.frame.locals.len(), self.frame.this_uninitialized);
        let mut frame = Declared { locals, this_uninitialized, ..Declared::default() };
        for index in 0..read(reader.u16())? {
            frame.pc += u32::from(self.read_frame(&mut reader, &mut frame)?) + u32::from(index > 0);
            ensure!(self.starts_instruction(frame.pc), "4.7.4", "StackMapTable error: bad offset");
            self.stack_map.frames.push(frame.clone());
        }
        // JDK 25 does not look at what follows a count of zero.
        let is_skipped = self.stack_map.frames.is_empty() && self.file.release >= 25;
        if reader.0.is_empty() || is_skipped { Ok(()) } else { Err(unreadable("wrong attribute size")) }
    }

    /// Turns `frame` into the next one, and gives the offset delta.
    fn read_frame(&mut self, reader: &mut Reader<'_>, frame: &mut Declared) -> Checked<u16> {
        let frame_type = read(reader.u8())?;
        let delta = if frame_type < 128 { u16::from(frame_type % 64) } else { read(reader.u16())? };
        let (max_locals, mut stack_items) = (self.code.max_locals, 0);
        match frame_type {
            0..64 | 251 => {}
            64..128 | 247 => stack_items = 1,
            128..247 => return Err(unreadable("reserved frame type")),
            248..251 => {
                for _ in frame_type..251 {
                    let last = self.stack_map.slots[frame.locals.clone()].last().ok_or_else(bad_size)?;
                    frame.locals.end -= if last.is_high() { 2 } else { 1 };
                }
                self.spend(frame.locals.len())?;
                frame.this_uninitialized =
                    self.stack_map.slots[frame.locals.clone()].contains(&Type::UninitializedThis);
            }
            252..255 => {
                let mut start = frame.locals.start;
                if frame.locals.end != self.stack_map.slots.len() {
                    self.spend(frame.locals.len() * COST_OF_KEEPING)?;
                    start = self.stack_map.slots.len();
                    self.stack_map.slots.extend_from_within(frame.locals.clone());
                }
                frame.locals = self.read_slots(reader, (frame_type - 251).into(), start, max_locals, frame)?;
            }
            255 => {
                frame.this_uninitialized = false;
                let count = read(reader.u16())?;
                frame.locals = self.read_slots(reader, count, self.stack_map.slots.len(), max_locals, frame)?;
                stack_items = read(reader.u16())?;
            }
        }
        frame.stack = self.read_slots(reader, stack_items, self.stack_map.slots.len(), self.code.max_stack, frame)?;
        Ok(delta)
    }

    /// Appends `count` types to the slots, and gives those from `start` on.
    #[inline]
    fn read_slots(
        &mut self,
        reader: &mut Reader<'_>,
        count: u16,
        start: usize,
        limit: u16,
        frame: &mut Declared,
    ) -> Checked<Range<usize>> {
        for _ in 0..count {
            let value = self.read_type(reader)?;
            frame.this_uninitialized |= value == Type::UninitializedThis;
            self.stack_map.slots.extend(value.slots());
        }
        let slots = start..self.stack_map.slots.len();
        if slots.len() <= limit.into() { Ok(slots) } else { Err(bad_size()) }
    }

    fn read_type(&mut self, reader: &mut Reader<'_>) -> Checked<Type> {
        Ok(match read(reader.u8())? {
            0 => Type::Top,
            1 => Type::Int,
            2 => Type::Float,
            3 => Type::Double,
            4 => Type::Long,
            5 => Type::Null,
            6 => Type::UninitializedThis,
            7 => Type::Object(self.class_operand(read(reader.u16())?).map_err(|_| unreadable("bad class index"))?),
            8 => match read(reader.u16())? {
                pc if self.starts.get(usize::from(pc)) == Some(&Start::New) => Type::Uninitialized(pc.into()),
                _ => return Err(Fault::malformed("4.7.4", "StackMapTable format error: bad offset for Uninitialized")),
            },
            _ => return Err(unreadable("bad verification type")),
        })
    }
}

fn bad_size() -> Box<Fault> {
    Fault::malformed("4.7.4", "StackMapTable format error: bad type array size")
}
