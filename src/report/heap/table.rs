//! Tables of numbers for a terminal.

use std::fmt;

use anstyle::Style;

use crate::report::layout::printable;

const BOLD: Style = Style::new().bold();

/// `1,234,567`
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `+1,234`
pub fn change(old: u64, new: u64) -> String {
    let sign = ["-", "", "+"][(new.cmp(&old) as isize + 1) as usize];
    format!("{sign}{}", grouped(old.abs_diff(new)))
}

/// `12.5%`
pub fn share(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// `-12.5%`
pub fn relative_change(old: u64, new: u64) -> String {
    match old {
        _ if old == new => "0%".into(),
        0 => "new".into(),
        _ => format!("{}{}", if new < old { '-' } else { '+' }, share(old.abs_diff(new), old)),
    }
}

/// Writes a title and up to `top` rows, unless there are none. All columns but the last are aligned to the right.
pub fn table<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    headings: [&str; N],
    top: usize,
    mut rows: impl Iterator<Item = [String; N]>,
) -> fmt::Result {
    let lines: Vec<_> = [headings.map(String::from)].into_iter().chain(rows.by_ref().take(top)).collect();
    if lines.len() == 1 {
        return Ok(());
    }
    writeln!(f, "\n{BOLD}{}{BOLD:#}", printable(title))?;
    let widths: Vec<_> = (0..N - 1).map(|column| lines.iter().map(|line| line[column].len()).max()).collect();
    for line in &lines {
        line.iter().zip(&widths).try_for_each(|(cell, width)| write!(f, "  {cell:>0$}", width.unwrap_or(0)))?;
        writeln!(f, "  {}", printable(&line[N - 1]))?;
    }
    match rows.count() {
        0 => Ok(()),
        rest => writeln!(f, "  and {} more", grouped(rest as u64)),
    }
}
