//! The `Code` attribute (JVMS §4.7.3) and its tables.

use super::class::Attributes;
use super::reader::{Reader, rows, u16_at};
use super::{ClassFile, Instructions, Text};

/// The code of a method.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    /// The deepest that the operand stack gets, with a long or double counting twice.
    pub max_stack: u16,
    /// The number of local variables, the arguments included.
    pub max_locals: u16,
    /// The instructions: 1 to 65,535 bytes.
    pub bytecode: &'a [u8],
    handlers: &'a [[u8; 8]],
    pub(super) attributes: Attributes<'a>,
}

/// An entry of the exception table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    /// The first pc covered.
    pub start: u32,
    /// The first pc no longer covered.
    pub end: u32,
    /// Where the handler starts.
    pub target: u32,
    /// The pool index of the class caught, or 0 for any.
    pub catch_type: u16,
}

impl Handler {
    /// Whether an exception at `pc` may go here.
    #[inline]
    pub fn covers(&self, pc: u32) -> bool {
        self.start <= pc && pc < self.end
    }
}

/// An entry of `LocalVariableTable` (JVMS §4.7.13).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalVariable<'a> {
    /// The first pc in scope.
    pub start: u32,
    /// The first pc no longer in scope.
    pub end: u32,
    /// The name in the source.
    pub name: Text<'a>,
    /// A field descriptor.
    pub descriptor: Text<'a>,
    /// The index of the local variable.
    pub slot: u16,
}

impl<'a> Code<'a> {
    #[inline]
    pub(super) fn read(file: &'a ClassFile, body: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(body);
        let (max_stack, max_locals, length) = (reader.u16()?, reader.u16()?, reader.u32()?);
        let bytecode = reader.take(length as usize)?;
        let count = usize::from(reader.u16()?);
        let handlers = reader.take(count * 8)?.as_chunks().0;
        Some(Code { max_stack, max_locals, bytecode, handlers, attributes: Attributes { file, bytes: reader.0 } })
    }

    /// Each instruction with its pc.
    #[inline]
    pub fn instructions(&self) -> Instructions<'a> {
        Instructions::new(self.bytecode)
    }

    /// The exception table, in the order of search.
    #[inline]
    pub fn handlers(&self) -> impl ExactSizeIterator<Item = Handler> + Clone + use<'a> {
        self.handlers.iter().map(|row| Handler {
            start: u16_at(row, 0).into(),
            end: u16_at(row, 2).into(),
            target: u16_at(row, 4).into(),
            catch_type: u16_at(row, 6),
        })
    }

    /// Each pc at which a line of the source starts, with that line, in file order.
    #[inline]
    pub fn lines(&self) -> impl Iterator<Item = (u32, u16)> + use<'a> {
        self.attributes
            .all("LineNumberTable", 45)
            .flat_map(rows::<4>)
            .map(|row| (u16_at(row, 0).into(), u16_at(row, 2)))
    }

    /// The line of the source that `pc` belongs to.
    pub fn line_at(&self, pc: u32) -> Option<u16> {
        // Of entries for the same pc, HotSpot takes the first if that is `pc` itself, and else the last.
        let exact = self.lines().find(|&(start, _)| start == pc);
        let nearest = || self.lines().filter(|&(start, _)| start < pc).max_by_key(|&(start, _)| start);
        exact.or_else(nearest).map(|(_, line)| line)
    }

    /// The variables of the source, if the class was compiled with them.
    #[inline]
    pub fn local_variables(&self) -> impl Iterator<Item = LocalVariable<'a>> + use<'a> {
        let file = self.attributes.file;
        self.attributes.all("LocalVariableTable", 45).flat_map(rows::<10>).map(|row| LocalVariable {
            start: u16_at(row, 0).into(),
            end: u32::from(u16_at(row, 0)) + u32::from(u16_at(row, 2)),
            name: file.text(u16_at(row, 4)),
            descriptor: file.text(u16_at(row, 6)),
            slot: u16_at(row, 8),
        })
    }

    /// The variable of the source that `slot` holds at `pc`.
    pub fn local_variable_at(&self, slot: u16, pc: u32) -> Option<LocalVariable<'a>> {
        self.local_variables().find(|local| local.slot == slot && (local.start..local.end).contains(&pc))
    }

    /// The body of `StackMapTable`, unchecked; empty if there is none.
    #[inline]
    pub fn stack_map_table(&self) -> &'a [u8] {
        self.attributes.get("StackMapTable", 50).unwrap_or_default()
    }

    /// The name and body of every attribute of the code.
    #[inline]
    pub fn attributes(&self) -> impl Iterator<Item = (Text<'a>, &'a [u8])> + use<'a> {
        self.attributes.iter()
    }
}
