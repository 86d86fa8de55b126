//! What the stacks and the pc register know of a method.

use std::fmt;

/// A cheap handle to a method.
pub trait MethodInfo: Copy + Eq + fmt::Display {
    /// Whether it has no bytecode.
    fn is_native(&self) -> bool;

    /// How many local variables it has, its parameters among them.
    fn max_locals(&self) -> u16;

    /// How deep its operand stack gets.
    fn max_stack(&self) -> u16;

    /// Whether an instruction starts at this offset in its bytecode.
    fn is_instruction_start(&self, pc: u32) -> bool;
}

/// A [`MethodInfo`] for using the areas with no class file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SimpleMethod<'a> {
    name: &'a str,
    max_locals: u16,
    max_stack: u16,
    instruction_starts: Option<&'a [u32]>,
}

impl<'a> SimpleMethod<'a> {
    /// A method whose instructions start at the given offsets.
    pub const fn new(name: &'a str, max_locals: u16, max_stack: u16, instruction_starts: &'a [u32]) -> Self {
        SimpleMethod { name, max_locals, max_stack, instruction_starts: Some(instruction_starts) }
    }

    /// A native method.
    pub const fn native(name: &'a str) -> Self {
        SimpleMethod { name, max_locals: 0, max_stack: 0, instruction_starts: None }
    }
}

impl MethodInfo for SimpleMethod<'_> {
    fn is_native(&self) -> bool {
        self.instruction_starts.is_none()
    }

    fn max_locals(&self) -> u16 {
        self.max_locals
    }

    fn max_stack(&self) -> u16 {
        self.max_stack
    }

    fn is_instruction_start(&self, pc: u32) -> bool {
        self.instruction_starts.is_some_and(|starts| starts.contains(&pc))
    }
}

impl fmt::Display for SimpleMethod<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
