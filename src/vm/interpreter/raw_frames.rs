//! The fast machine's VM stack: slots with no types, in one buffer.
#![allow(unsafe_code)]

use std::{io, ptr};

use memmap2::{MmapMut, MmapRaw};

use super::{Engine, Frames, Operation, Position, Pushed, STACK_RESERVE};
use crate::areas::StackOverflowError;
use crate::memory::Ref;
use crate::vm::meta::{MethodRef, Op, Slot};
use crate::{Checked, Kind};

/// The bookkeeping of one call.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Record {
    /// `None` marks where the runtime called in.
    pub method: Option<MethodRef>,
    /// For the top frame, right only while the interpreter is not running.
    pub op: *const Op,
    pub slots: *mut u64,
}

pub(super) const RECORD_BYTES: usize = size_of::<Record>();

/// One buffer of `-Xss` bytes. Slots grow up from its start, a callee's locals overlapping its caller's arguments, and
/// records grow down from its end. So one comparison finds an overflow.
pub struct RawFrames {
    buffer: MmapRaw,
    /// The record of the top frame. At `end` is one that stands for the thread itself.
    pub(super) top: *mut Record,
    pub(super) end: *mut Record,
    pub(super) callee: Option<MethodRef>,
    /// The bytes of native frames, and how many of them lie as gaps under the calls that natives have made.
    native_bytes: usize,
    gaps: Vec<usize>,
    /// A call that the runtime has made, and the operation that it returns to.
    leave: Box<[Op; 2]>,
}

// SAFETY: its pointers lead into its own buffer and to code, which any thread may read.
unsafe impl Send for RawFrames {}

impl RawFrames {
    pub fn new(limit: usize, engine: Engine) -> io::Result<RawFrames> {
        let words = (limit + STACK_RESERVE + RECORD_BYTES) / 8;
        let buffer = MmapRaw::from(MmapMut::map_anon(8 * words)?);
        let start = buffer.as_mut_ptr().cast::<u64>();
        let leave = Box::new([(); 2].map(|()| Op::new(engine.compiler()(Operation::Leave), [0; 4])));
        // SAFETY: the buffer has room for this record at its end.
        let end = unsafe {
            let end = start.add(words).cast::<Record>().sub(1);
            end.write(Record { method: None, op: ptr::null(), slots: start });
            end
        };
        Ok(RawFrames { buffer, top: end, end, callee: None, native_bytes: 0, gaps: Vec::new(), leave })
    }

    #[inline]
    fn record(&self, depth: usize) -> Record {
        assert!(depth <= self.depth());
        // SAFETY: the records from the top one to the end are written.
        unsafe { *self.end.sub(depth) }
    }

    /// The address of a slot of a frame.
    #[inline]
    fn slot(&self, depth: usize, slot: usize) -> *mut u64 {
        let address = self.record(depth).slots.wrapping_add(slot);
        assert!(address.addr() < self.top.addr());
        address
    }

    /// The first slot above the top frame.
    fn free(&self) -> *mut u64 {
        let top = self.record(self.depth());
        top.slots.wrapping_add(top.method.map_or(0, |method| method.frame_bytes() / 8))
    }

    /// Pushes records, the last of them for a frame at `slots`, if that leaves `spare` bytes.
    fn push(&mut self, records: &[Record], slots: *mut u64, spare: usize) -> Result<(), StackOverflowError> {
        if slots.addr() + spare + size_of_val(records) > self.top.addr() {
            return Err(StackOverflowError);
        }
        for &record in records {
            // SAFETY: there is room, as just tested.
            unsafe {
                self.top = self.top.sub(1);
                self.top.write(record);
            }
        }
        Ok(())
    }

    fn pop_record(&mut self) {
        assert!(self.top != self.end);
        self.top = self.top.wrapping_add(1);
    }
}

fn frame_record(method: MethodRef, slots: *mut u64) -> Record {
    Record { method: Some(method), op: method.running_code().ops.as_ptr(), slots }
}

impl Frames for RawFrames {
    #[inline]
    fn depth(&self) -> usize {
        (self.end.addr() - self.top.addr()) / RECORD_BYTES
    }

    #[inline]
    fn position(&self, depth: usize) -> Option<Position> {
        let Record { method, op, .. } = self.record(depth);
        let method = method?;
        let index = (op.addr() - method.running_code().ops.as_ptr().addr()) / size_of::<Op>();
        Some(Position { method, index, is_entry: self.record(depth - 1).method.is_none() })
    }

    #[inline]
    fn get(&self, slot: Slot, _kind: Kind) -> Checked<u64> {
        // SAFETY: `slot` has tested that it is in the buffer.
        Ok(unsafe { *self.slot(self.depth(), slot.into()) })
    }

    #[inline]
    fn set(&mut self, slot: Slot, _kind: Kind, bits: u64) -> Checked<()> {
        // SAFETY: as for `get`.
        unsafe { *self.slot(self.depth(), slot.into()) = bits };
        Ok(())
    }

    #[inline]
    fn go_to(&mut self, index: usize) {
        if let Some(method) = self.record(self.depth()).method {
            // SAFETY: the top record is in the buffer.
            unsafe { (*self.top).op = method.running_code().ops[index..].as_ptr() };
        }
    }

    fn catch(&mut self, exception: Ref) -> Checked<()> {
        let locals = self.record(self.depth()).method.map_or(0, |method| method.running_code().locals);
        self.set(locals, Kind::Reference, exception.0.into())
    }

    fn push_call(&mut self, callee: MethodRef, reserve: bool) -> Pushed {
        let arguments = self.position(self.depth()).map_or(0, |caller| caller.op().b);
        let slots = self.record(self.depth()).slots.wrapping_add(arguments.into());
        let spare = callee.frame_bytes() + if reserve { 0 } else { STACK_RESERVE };
        Ok(self.push(&[frame_record(callee, slots)], slots, spare))
    }

    fn push_entry(&mut self, callee: MethodRef, arguments: &[(Kind, u64)]) -> Pushed {
        let gap = self.native_bytes.saturating_sub(self.gaps.last().copied().unwrap_or(0));
        let slots = self.free().wrapping_byte_add(gap);
        let marker = Record { method: None, op: self.leave.as_ptr(), slots };
        if let Err(overflow) =
            self.push(&[marker, frame_record(callee, slots)], slots, callee.frame_bytes() + STACK_RESERVE)
        {
            return Ok(Err(overflow));
        }
        self.gaps.push(self.native_bytes);
        let mut slot = 0;
        for &(kind, bits) in arguments {
            self.set(slot, kind, bits)?;
            slot += kind.slots();
        }
        Ok(Ok(()))
    }

    fn take_result(&mut self) -> u64 {
        let result = self.get(0, Kind::Long).unwrap_or_default();
        self.gaps.pop();
        self.pop_record();
        result
    }

    fn pop(&mut self) -> Checked<()> {
        self.pop_record();
        if self.record(self.depth()).method.is_none() {
            self.take_result();
        }
        Ok(())
    }

    #[inline]
    fn callee(&self) -> Option<MethodRef> {
        self.callee
    }

    #[inline]
    fn charge_native(&mut self, bytes: usize, _reserve: bool) -> Result<(), StackOverflowError> {
        self.native_bytes = bytes;
        Ok(())
    }

    fn reference(&self, depth: usize, slot: usize) -> Ref {
        // SAFETY: `slot` has tested that it is in the buffer.
        Ref(unsafe { *self.slot(depth, slot) } as u32)
    }

    fn visit(&mut self, depth: usize, roots: &[u64], visit: &mut dyn FnMut(Ref) -> Ref) -> Checked<()> {
        for (word, &bits) in roots.iter().enumerate() {
            let mut bits = bits;
            while bits != 0 {
                let slot = self.slot(depth, word * 64 + bits.trailing_zeros() as usize);
                bits &= bits - 1;
                // SAFETY: `slot` has tested that it is in the buffer.
                let slot = unsafe { &mut *slot };
                if *slot != 0 {
                    *slot = visit(Ref(*slot as u32)).0.into();
                }
            }
        }
        Ok(())
    }

    fn usage(&self) -> (usize, usize) {
        let start = self.buffer.as_ptr().addr();
        (self.free().addr() - start + self.depth() * RECORD_BYTES, self.end.addr() - start - STACK_RESERVE)
    }
}
