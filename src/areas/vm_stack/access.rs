//! The locals and operands of the current frame.

use super::{Slot, VmStack};
use crate::areas::MethodInfo;
use crate::rule::require;
use crate::{Checked, Kind, Rule, Violation};

/// As the JVMS words it: locals by index, operands by push and pop.
impl<M: MethodInfo> VmStack<M> {
    /// The value of `kind` in a local variable.
    pub fn local(&self, index: u16, kind: Kind) -> Checked<Slot> {
        Ok(Slot::from_bits(kind, self.read(self.local_slot(index)?, kind)?))
    }

    /// Sets a local variable, and the next one too for a `long` or `double`.
    pub fn set_local(&mut self, index: u16, value: Slot) -> Checked<()> {
        require!(Rule::VmStackTyped, value.is_value(), "{value} is not a value");
        self.put(self.local_slot(index)?, value)
    }

    /// Pushes a value on the operand stack.
    pub fn push(&mut self, value: Slot) -> Checked<()> {
        require!(Rule::VmStackTyped, value.is_value(), "{value} is not a value");
        self.put(self.current.top - self.current.locals, value)
    }

    /// Pops a value of `kind` from the operand stack.
    pub fn pop(&mut self, kind: Kind) -> Checked<Slot> {
        let (depth, size) = (self.depth(), kind.slots() as usize);
        require!(Rule::VmStackBounds, size <= depth, "{kind} is popped from an operand stack of depth {depth}");
        let bits = self.read(self.current.top - size - self.current.locals, kind)?;
        self.set_depth(depth - size)?;
        Ok(Slot::from_bits(kind, bits))
    }

    /// The depth of the operand stack.
    #[inline]
    pub fn depth(&self) -> usize {
        self.current.top - self.current.operands
    }

    fn local_slot(&self, index: u16) -> Checked<usize> {
        let locals = self.current.operands - self.current.locals;
        require!(Rule::VmStackBounds, (index as usize) < locals, "there is no local {index} among {locals}");
        Ok(index as usize)
    }
}

/// As an interpreter in register form needs it: any slot by its number in the frame.
impl<M: MethodInfo> VmStack<M> {
    /// The bits, zero-extended, of the value of `kind` in a slot.
    #[inline(always)]
    pub fn read(&self, slot: usize, kind: Kind) -> Checked<u64> {
        let at = self.current.locals.saturating_add(slot);
        match self.slots.get(at).and_then(|found| found.bits(kind)) {
            Some(bits) if kind.slots() == 1 || matches!(self.slots.get(at + 1), Some(Slot::SecondHalf)) => Ok(bits),
            _ => Err(self.unreadable(slot, kind)),
        }
    }

    /// Writes a value of `kind`, which spoils any `long` or `double` of which it covers a half.
    #[inline(always)]
    pub fn write(&mut self, slot: usize, kind: Kind, bits: u64) -> Checked<()> {
        self.put(slot, Slot::from_bits(kind, bits))
    }

    /// A slot as it is, for `dup`, `swap`, `astore` and `ret`.
    #[inline]
    pub fn slot(&self, slot: usize) -> Checked<Slot> {
        self.slots.get(self.current.locals.saturating_add(slot)).copied().ok_or_else(|| self.outside(slot))
    }

    /// Sets one slot and leaves its neighbours alone, so that a `long` can be moved half by half.
    #[inline]
    pub fn set_slot(&mut self, slot: usize, value: Slot) -> Checked<()> {
        let at = self.current.locals.saturating_add(slot);
        let Some(place) = self.slots.get_mut(at) else { return Err(self.outside(slot)) };
        *place = value;
        self.current.top = self.current.top.max(at + 1);
        Ok(())
    }

    /// Writes any value, a return address too, as [`write`](Self::write) does.
    #[inline(always)]
    pub fn put(&mut self, slot: usize, value: Slot) -> Checked<()> {
        let at = self.current.locals.saturating_add(slot);
        let last = at.saturating_add(value.is_wide() as usize);
        if last >= self.slots.len() || (value.is_wide() && last == self.current.operands) {
            return Err(self.outside(slot));
        }
        if self.slots[at].is_second_half() || self.slots[last].is_wide() {
            self.spoil_neighbours(at, last);
        }
        if value.is_wide() {
            self.slots[last] = Slot::SecondHalf;
        }
        self.slots[at] = value;
        self.current.top = self.current.top.max(last + 1);
        Ok(())
    }

    /// Unsets the halves that would be left over if the slots `first..=last` were overwritten.
    fn spoil_neighbours(&mut self, first: usize, last: usize) {
        if first > self.current.locals && self.slots[first - 1].is_wide() {
            self.slots[first - 1] = Slot::Unset;
        }
        if let Some(next @ Slot::SecondHalf) = self.slots.get_mut(last + 1) {
            *next = Slot::Unset;
        }
    }

    /// Sets the depth of the operand stack before an instruction. What lies above it is popped.
    #[inline(always)]
    pub fn set_depth(&mut self, depth: usize) -> Checked<()> {
        let top = self.current.operands.saturating_add(depth);
        if top < self.current.top {
            let popped = &mut self.slots[top..self.current.top];
            require!(Rule::VmStackTwoSlots, !popped[0].is_second_half(), "depth {depth} cuts a value in two");
            popped.fill(Slot::Unset);
        } else {
            require!(Rule::VmStackBounds, top <= self.slots.len(), "depth {depth} is more than max_stack");
        }
        self.current.top = top;
        Ok(())
    }

    #[cold]
    fn outside(&self, slot: usize) -> Violation {
        let Some(method) = self.current_method() else {
            return Violation::new(Rule::VmStackBounds, format_args!("slot {slot} is used, but there is no frame"));
        };
        let (locals, operands) = (method.max_locals(), method.max_stack());
        let evidence =
            format!("a value at slot {slot} is outside the {locals} locals or {operands} operands of {method}");
        Violation::new(Rule::VmStackBounds, evidence)
    }

    #[cold]
    fn unreadable(&self, slot: usize, kind: Kind) -> Violation {
        let found = match self.slot(slot) {
            Ok(found) => found,
            Err(outside) => return outside,
        };
        let rule = match found {
            Slot::Unset => Rule::VmStackSetBeforeUse,
            _ if found.is_second_half() || found.bits(kind).is_some() => Rule::VmStackTwoSlots,
            _ => Rule::VmStackTyped,
        };
        Violation::new(rule, format_args!("slot {slot} is read as {kind}, but is {found}"))
    }
}
