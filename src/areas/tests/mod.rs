mod classes;
mod direct_memory;
mod frame_objects;
mod threads;

/// Asserts that a checked operation fails, and names this rule.
macro_rules! assert_breaks {
    ($rule:expr, $checked:expr) => {
        assert_eq!($checked.err().map(|violation| violation.rule()), Some($rule))
    };
}
pub(super) use assert_breaks;
