//! What a driver can do to a heap.

use arbitrary::{Arbitrary, Result, Unstructured};

use crate::memory::Scope;

/// One thing to do to a heap. Every step is valid in every state: numbers wrap around, and null is skipped.
///
/// `to`, `object`, `value` and `from` are registers. `place` picks a field or an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Step {
    /// Allocates an object, whose first reference, or referent, is `value`.
    New { to: u8, class: u8, length: u8, long_lived: bool, value: u8 },
    /// Allocates arrays full of ones, and drops them.
    Garbage { count: u8, length: u8 },
    /// Writes `value` to a reference, or `bits` to a primitive.
    Store { object: u8, place: u8, value: u8, bits: u64, atomic: bool },
    /// Reads a reference.
    Load { to: u8, object: u8, place: u8 },
    /// Copies elements between two arrays of one class, or else within the first.
    Copy { from: u8, to: u8, start: u8, count: u8 },
    /// Sets a register to null.
    Forget { to: u8 },
    /// Gives an object an identity hash, unless it has one.
    Hash { object: u8, hash: u32 },
    /// Moves an object to its next lock state.
    Lock { object: u8 },
    /// Makes an object a weak root.
    Watch { object: u8 },
    /// Gives a class that has no owner one, which refers to `value`.
    Own { class: u8, value: u8 },
    /// Goes on in the next thread.
    Switch,
    /// Collects.
    Collect(Scope),
}

impl<'a> Arbitrary<'a> for Step {
    fn arbitrary(u: &mut Unstructured<'a>) -> Result<Step> {
        let [choice, a, b, c, d, e] = u.arbitrary::<[u8; 6]>()?;
        Ok(match choice % 32 {
            0..=8 => Step::New { to: a, class: b, length: c, long_lived: d % 8 == 7, value: e },
            9..=15 => Step::Store { object: a, place: b, value: c, bits: u.arbitrary()?, atomic: d % 4 == 3 },
            16..=17 => Step::Load { to: a, object: b, place: c },
            18..=20 => Step::Garbage { count: a, length: b },
            21 => Step::Copy { from: a, to: b, start: c, count: d },
            22 => Step::Forget { to: a },
            23 => Step::Hash { object: a, hash: u.arbitrary()? },
            24 => Step::Lock { object: a },
            25 => Step::Watch { object: a },
            26 => Step::Own { class: a, value: b },
            27 => Step::Switch,
            28..=29 => Step::Collect(Scope::Young),
            30 => Step::Collect(Scope::Full),
            _ => Step::Collect(Scope::LastResort),
        })
    }
}
