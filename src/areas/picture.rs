//! What the `Display` pictures of the areas share.

use std::fmt;

/// A picture stays short however full its area is.
const MAX_LINES: usize = 40;

/// Writes an indented line for each of the first items, and counts the rest.
pub(super) fn lines<T>(
    f: &mut fmt::Formatter<'_>,
    items: impl IntoIterator<Item = T>,
    mut line: impl FnMut(&mut fmt::Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    let mut items = items.into_iter();
    for item in items.by_ref().take(MAX_LINES) {
        f.write_str("\n  ")?;
        line(f, item)?;
    }
    match items.count() {
        0 => Ok(()),
        rest => write!(f, "\n  and {rest} more"),
    }
}
