//! The types of the local variables and operand stack at one pc (JVMS §4.10.1.3).

use super::types::{Names, Type};

#[derive(Clone, Debug, Default)]
pub(super) struct Frame {
    /// Those past the end are `Top`.
    pub locals: Vec<Type>,
    pub stack: Vec<Type>,
    /// The constructor has yet to call another.
    pub this_uninitialized: bool,
}

impl Frame {
    #[inline]
    pub fn local(&self, index: usize) -> Type {
        self.locals.get(index).copied().unwrap_or(Type::Top)
    }

    /// Sets one slot. A long or double that loses a half loses the other too.
    #[inline]
    pub fn set_local(&mut self, index: usize, value: Type) {
        if self.locals.len() < index + 2 {
            self.locals.resize(index + 2, Type::Top);
        }
        let old = std::mem::replace(&mut self.locals[index], value);
        if old.high().is_some() {
            self.locals[index + 1] = Type::Top;
        } else if old.is_high() && index > 0 && !value.is_high() {
            self.locals[index - 1] = Type::Top;
        }
    }

    /// Discards every half of a long or double whose other half is gone.
    pub fn drop_broken_halves(&mut self) {
        for index in 0..self.locals.len() {
            let value = self.locals[index];
            let lost_high = value.high().is_some_and(|high| self.local(index + 1) != high);
            let lost_low = value.is_high() && self.local(index.wrapping_sub(1)).high() != Some(value);
            if lost_high || lost_low {
                self.locals[index] = Type::Top;
            }
        }
    }

    pub fn slots_mut(&mut self) -> impl Iterator<Item = &mut Type> {
        self.locals.iter_mut().chain(&mut self.stack)
    }

    pub fn size(&self) -> usize {
        self.locals.len() + self.stack.len()
    }

    pub fn show(&self, names: &Names<'_>) -> String {
        let list = |slots: &[Type]| slots.iter().map(|&slot| names.show(slot)).collect::<Vec<_>>().join(", ");
        let used = self.locals.iter().rposition(|&slot| slot != Type::Top).map_or(0, |last| last + 1);
        let flag = if self.this_uninitialized { " flagThisUninit" } else { "" };
        format!("locals [{}] stack [{}]{flag}", list(&self.locals[..used]), list(&self.stack))
    }
}
