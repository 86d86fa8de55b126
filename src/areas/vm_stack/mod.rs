//! The Java Virtual Machine stack (`spec/vm-stack.md`): its frames, and what a collector sees of them.

mod access;
mod objects;
mod slot;

use std::fmt;
use std::ops::Range;

pub use objects::FrameObject;
use objects::FrameObjects;
pub use slot::Slot;

use super::{MethodInfo, StackOverflowError};
use crate::memory::Ref;
use crate::rule::require;
use crate::{Checked, Rule, Violation};

/// The frames of one thread (JVMS §2.5.2, §2.6).
///
/// A frame's slots are numbered from 0: first its locals, then its operand stack from `max_locals` upwards.
///
/// ```
/// use jvmem::areas::{SimpleMethod, Slot, VmStack};
/// use jvmem::{Kind, Rule};
///
/// let main = SimpleMethod::new("main", 1, 2, &[0]);
/// let square = SimpleMethod::new("square", 1, 2, &[0]);
/// let mut stack = VmStack::new(1024);
/// stack.push_entry_frame(main, &[])??;
/// stack.push(Slot::Int(7))?;
/// stack.push_frame(square, 1, 1, 3)??; // Slot 1 of main becomes local 0 of square.
/// assert_eq!(stack.local(0, Kind::Int)?, Slot::Int(7));
/// assert_eq!(stack.local(0, Kind::Float).unwrap_err().rule(), Rule::VmStackTyped);
/// assert_eq!(stack.pop_frame()?, Some(3));
/// stack.check()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct VmStack<M> {
    calls: Vec<Call<M>>,
    /// The slots of every frame, end to end. Those of the current frame are the last.
    slots: Vec<Slot>,
    current: Window,
    native_bytes: usize,
    limit: usize,
    objects: FrameObjects,
}

#[derive(Clone, Copy, Debug)]
struct Call<M> {
    method: M,
    way_back: Option<u32>,
    caller: Window,
}

/// Where a frame lies among the slots of its stack. Its operand slots from `top` on are unset.
#[derive(Clone, Copy, Debug, Default)]
struct Window {
    locals: usize,
    operands: usize,
    top: usize,
}

/// A view of one frame.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a, M> {
    /// The method that was called, which leads to its class's constant pool.
    pub method: M,
    /// Where the caller goes on, or `None` if no bytecode made the call.
    pub way_back: Option<u32>,
    /// The local variables.
    pub locals: &'a [Slot],
    /// The operand stack, bottom first.
    pub operands: &'a [Slot],
}

/// The method, the link to the constant pool and the way back.
const FRAME_BYTES: usize = 24;
const SLOT_BYTES: usize = 8;

impl<M: MethodInfo> VmStack<M> {
    /// An empty stack that may take `limit` bytes: `-Xss`.
    pub fn new(limit: usize) -> Self {
        let objects = FrameObjects::new(limit);
        VmStack { calls: Vec::new(), slots: Vec::new(), current: Window::default(), native_bytes: 0, limit, objects }
    }

    /// What a frame of this method costs.
    #[inline]
    pub fn frame_bytes(method: M) -> usize {
        FRAME_BYTES + SLOT_BYTES * (method.max_locals() as usize + method.max_stack() as usize)
    }

    /// Calls `method` from the current frame, whose `count` slots from `first` on move into the new locals.
    ///
    /// The caller's operand stack then ends below `first`. After an overflow nothing has changed.
    #[inline]
    pub fn push_frame(
        &mut self,
        method: M,
        first: usize,
        count: usize,
        way_back: u32,
    ) -> Checked<Result<(), StackOverflowError>> {
        require!(Rule::VmStackFramePerCall, !self.calls.is_empty(), "{method} is called, but by no frame");
        let Window { locals, operands, top } = self.current;
        let start = locals.saturating_add(first);
        let arguments = start..start.saturating_add(count);
        require!(
            Rule::VmStackArguments,
            operands <= start && arguments.end <= top && whole_values(&self.slots[arguments.clone()]),
            "the {count} slots from {first} on are not operands that {method} can take"
        );
        Self::check_callee(method, count)?;
        if let Err(overflow) = self.open(method, Some(way_back), start) {
            return Ok(Err(overflow));
        }
        self.slots.copy_within(arguments, self.current.locals);
        self.slots[start..top].fill(Slot::Unset);
        Ok(Ok(()))
    }

    /// Calls `method` from outside bytecode: first on a thread, or from a native. Each argument is one value.
    pub fn push_entry_frame(&mut self, method: M, arguments: &[Slot]) -> Checked<Result<(), StackOverflowError>> {
        require!(Rule::VmStackArguments, arguments.iter().all(|a| a.is_value()), "{method} is given {arguments:?}");
        let halves = |&value: &Slot| [value, Slot::SecondHalf].into_iter().take(1 + value.is_wide() as usize);
        Self::check_callee(method, arguments.iter().flat_map(halves).count())?;
        if let Err(overflow) = self.open(method, None, self.current.top) {
            return Ok(Err(overflow));
        }
        for (local, half) in self.slots[self.current.locals..].iter_mut().zip(arguments.iter().flat_map(halves)) {
            *local = half;
        }
        Ok(Ok(()))
    }

    #[inline]
    fn check_callee(method: M, arguments: usize) -> Checked<()> {
        require!(Rule::VmStackFramePerCall, !method.is_native(), "the native method {method} is given a VM frame");
        let locals = method.max_locals() as usize;
        require!(Rule::VmStackArguments, arguments <= locals, "{method} has {locals} locals for {arguments} arguments");
        Ok(())
    }

    #[inline]
    fn open(&mut self, method: M, way_back: Option<u32>, caller_top: usize) -> Result<(), StackOverflowError> {
        let slots = method.max_locals() as usize + method.max_stack() as usize;
        if self.bytes() + Self::frame_bytes(method) > self.limit {
            return Err(StackOverflowError);
        }
        self.calls.push(Call { method, way_back, caller: Window { top: caller_top, ..self.current } });
        let locals = self.slots.len();
        let operands = locals + method.max_locals() as usize;
        self.current = Window { locals, operands, top: operands };
        self.slots.resize(locals + slots, Slot::Unset);
        Ok(())
    }

    /// Ends the current call, normally or not. Returns its way back, which an entry frame lacks.
    ///
    /// The frame's objects end with it.
    #[inline]
    pub fn pop_frame(&mut self) -> Checked<Option<u32>> {
        let Some(call) = self.calls.pop() else {
            return Err(Violation::new(Rule::VmStackFramePerCall, "a call ends, but the stack is empty"));
        };
        self.slots.truncate(self.current.locals);
        self.current = call.caller;
        self.objects.end_frame(self.calls.len());
        Ok(call.way_back)
    }

    /// Sets the bytes taken by the frames of a merged native stack. Only growth can overflow.
    #[inline]
    pub fn charge_native(&mut self, bytes: usize) -> Result<(), StackOverflowError> {
        if bytes > self.native_bytes && (self.bytes() - self.native_bytes).saturating_add(bytes) > self.limit {
            return Err(StackOverflowError);
        }
        self.native_bytes = bytes;
        Ok(())
    }

    /// Changes the limit, as to open a reserve. Close it only once the frames that used it are gone.
    pub fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
    }

    /// Replaces each reference `r` that the root map of frame `index` names, if not null, by `visit(r)`.
    ///
    /// Frame 0 is the oldest. References that the map leaves out become unset, so that using one later is a
    /// Violation. The map's word on arguments that have moved to a callee is ignored.
    pub fn visit_frame(
        &mut self,
        index: usize,
        names: impl Fn(usize) -> bool,
        visit: &mut dyn FnMut(Ref) -> Ref,
    ) -> Checked<()> {
        require!(Rule::VmStackRootMap, index < self.calls.len(), "there is a root map for frame {index}, but no frame");
        let (method, extent) = (self.calls[index].method, self.extent(index));
        for (number, slot) in self.slots[extent].iter_mut().enumerate() {
            match (names(number), *slot) {
                (true, Slot::Reference(Ref::NULL)) => {}
                (true, Slot::Reference(object)) => *slot = Slot::Reference(visit(object)),
                (true, other) => {
                    let evidence = format!("the root map of {method} names slot {number}, which is {other}");
                    return Err(Violation::new(Rule::VmStackRootMap, evidence));
                }
                (false, Slot::Reference(_)) => *slot = Slot::Unset,
                (false, _) => {}
            }
        }
        Ok(())
    }

    /// Replaces every reference `r` that is not null by `visit(r)`, for a runtime with no root maps.
    pub fn visit_roots(&mut self, visit: &mut dyn FnMut(Ref) -> Ref) {
        for slot in &mut self.slots {
            if let Slot::Reference(object) = slot
                && !object.is_null()
            {
                *object = visit(*object);
            }
        }
    }

    /// The slots that the root map of a frame speaks of.
    fn extent(&self, index: usize) -> Range<usize> {
        match self.calls.get(index + 1) {
            Some(Call { caller, way_back: Some(_), .. }) => caller.locals..caller.top,
            Some(Call { caller, .. }) => caller.locals..self.window(index + 1).locals,
            None => self.current.locals..self.slots.len(),
        }
    }

    fn window(&self, index: usize) -> Window {
        self.calls.get(index + 1).map_or(self.current, |callee| callee.caller)
    }

    /// Checks the limit, and the slots and objects of every frame.
    pub fn check(&self) -> Checked<()> {
        let (bytes, limit) = (self.bytes(), self.limit);
        require!(Rule::VmStackLimit, bytes <= limit, "the stack takes {bytes} bytes of {limit}");
        for Frame { method, locals, operands, .. } in self.frames() {
            require!(Rule::VmStackTwoSlots, paired(locals) && paired(operands), "{method} holds half of a value");
            for slot in locals.iter().chain(operands) {
                if let &Slot::ReturnAddress(pc) = slot {
                    require!(Rule::VmStackReturnAddress, method.is_instruction_start(pc), "{method} holds {slot}");
                }
            }
        }
        self.check_objects()
    }

    /// The number of frames.
    #[inline]
    pub fn frame_count(&self) -> usize {
        self.calls.len()
    }

    /// The method of the current frame.
    #[inline]
    pub fn current_method(&self) -> Option<M> {
        self.calls.last().map(|call| call.method)
    }

    /// A frame, counted from the oldest.
    pub fn frame(&self, index: usize) -> Option<Frame<'_, M>> {
        (index < self.calls.len()).then(|| self.view(index))
    }

    /// The frames, oldest first.
    pub fn frames(&self) -> impl DoubleEndedIterator<Item = Frame<'_, M>> + ExactSizeIterator {
        (0..self.calls.len()).map(|index| self.view(index))
    }

    fn view(&self, index: usize) -> Frame<'_, M> {
        let (Call { method, way_back, .. }, Window { locals, operands, top }) = (self.calls[index], self.window(index));
        Frame { method, way_back, locals: &self.slots[locals..operands], operands: &self.slots[operands..top] }
    }

    /// The bytes in use, with those of merged native frames.
    #[inline]
    pub fn bytes(&self) -> usize {
        FRAME_BYTES * self.calls.len() + SLOT_BYTES * self.slots.len() + self.native_bytes
    }

    /// The bytes it may take.
    pub fn limit(&self) -> usize {
        self.limit
    }
}

/// Whether every first half is followed by a second half, and every second half follows a first.
#[inline]
fn paired(slots: &[Slot]) -> bool {
    let expects_half =
        slots.iter().try_fold(false, |half, slot| (slot.is_second_half() == half).then(|| slot.is_wide()));
    expects_half == Some(false)
}

#[inline]
fn whole_values(slots: &[Slot]) -> bool {
    paired(slots) && !slots.iter().any(|slot| matches!(slot, Slot::Unset))
}

impl<M: MethodInfo> fmt::Display for VmStack<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |slots: &[Slot]| {
            slots.iter().filter(|slot| !slot.is_second_half()).map(Slot::to_string).collect::<Vec<_>>().join(", ")
        };
        write!(f, "VM stack: {} of {} bytes", self.bytes(), self.limit)?;
        super::picture::lines(f, self.frames().rev(), |f, frame| {
            write!(f, "{}: locals [{}], operands [{}]", frame.method, list(frame.locals), list(frame.operands))
        })
    }
}
