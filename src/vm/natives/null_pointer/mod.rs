//! Says what was null.

use crate::vm::meta::MethodRef;

pub fn message(_method: MethodRef, _pc: u16) -> Option<String> {
    None
}
