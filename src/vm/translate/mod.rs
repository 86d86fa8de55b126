//! From bytecode to operations in register form.
//!
//! The operand stack has a fixed depth at each instruction, so each operand is a fixed slot of the frame. The model
//! gets one operation for each instruction. The fast machine gets the same operations with loads, constants and
//! stores folded into them.

mod drafts;
mod emit;
mod flow;
mod roots;
mod subroutines;

pub use emit::{Stops, translate};
pub use flow::{Graph, Untranslatable};
pub use roots::{SlotSet, root_map};
