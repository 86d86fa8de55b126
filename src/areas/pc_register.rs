//! The pc register (`spec/pc-register.md`).

use std::fmt;

use super::MethodInfo;
use crate::rule::require;
use crate::{Checked, Rule, Violation};

/// The instruction that one thread is executing (JVMS §2.5.1).
///
/// ```
/// use jvmem::Rule;
/// use jvmem::areas::{PcRegister, SimpleMethod};
///
/// let main = SimpleMethod::new("main", 1, 1, &[0, 3]);
/// let mut pc = PcRegister::new();
/// pc.set(main, 3);
/// assert_eq!(pc.to_string(), "main @3");
/// assert_eq!(pc.check(Some(main)), Ok(()));
///
/// let native = SimpleMethod::native("nanoTime");
/// assert_eq!(pc.check(Some(native)).unwrap_err().rule(), Rule::PcUndefinedInNative);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PcRegister<M>(Option<(M, u32)>);

impl<M: MethodInfo> PcRegister<M> {
    /// The register of a thread that has run nothing: undefined.
    pub const fn new() -> Self {
        PcRegister(None)
    }

    /// Points at the instruction that starts executing.
    #[inline]
    pub fn set(&mut self, method: M, offset: u32) {
        self.0 = Some((method, offset));
    }

    /// Makes it undefined, as on entering a native method.
    #[inline]
    pub fn undefine(&mut self) {
        self.0 = None;
    }

    /// The method and the offset in its bytecode, unless it is undefined.
    #[inline]
    pub fn get(&self) -> Option<(M, u32)> {
        self.0
    }

    /// Checks it against the thread's current method, which may be native.
    #[inline]
    pub fn check(&self, current: Option<M>) -> Checked<()> {
        match (current, self.0) {
            (None, None) => {}
            (Some(current), pc) if current.is_native() => {
                require!(Rule::PcUndefinedInNative, pc.is_none(), "the pc is {self} in the native method {current}");
            }
            (Some(current), Some((method, offset))) if method == current => {
                require!(Rule::PcAtInstruction, method.is_instruction_start(offset), "no instruction starts at {self}");
            }
            (current, _) => {
                let current = current.map_or("none".into(), |method| method.to_string());
                let evidence = format!("the pc is {self}, but the current method is {current}");
                return Err(Violation::new(Rule::PcInCurrentMethod, evidence));
            }
        }
        Ok(())
    }
}

impl<M: MethodInfo> Default for PcRegister<M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<M: MethodInfo> fmt::Display for PcRegister<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some((method, offset)) => write!(f, "{method} @{offset}"),
            None => f.write_str("undefined"),
        }
    }
}
