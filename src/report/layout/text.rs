//! Layouts for people to read. The text has ANSI colours, which `anstream` strips where they are not wanted.

use std::borrow::Cow;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use foldhash::HashMap;

use super::{ObjectLayout, Part, Role};
use crate::layout::{Format, Header};

const BOLD: Style = Style::new().bold();
/// A part that is longer is drawn with an ellipsis.
const LONGEST_DRAWN: u64 = 16;

/// A name from a class file may hold control characters, which must not reach a terminal or split a line.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_plain = text.bytes().fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte));
    if is_plain || !text.contains(char::is_control) {
        return text.into();
    }
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}

/// A format in words.
pub fn describe(format: Format) -> String {
    let compact = if format.header == Header::Compact { "compact " } else { "" };
    format!(
        "HotSpot {}: {compact}{}-byte headers, {}-byte references, objects aligned to {} bytes",
        format.release.feature(),
        format.header_size(),
        format.size_of(crate::Kind::Reference),
        format.alignment
    )
}

/// A row for each part, with a map of its bytes that shows where in an 8-byte word they lie.
pub fn table(object: &ObjectLayout) -> String {
    let [header, data, unused] = object.split();
    let mut text = format!(
        "{BOLD}{}{BOLD:#}: {} bytes (header {header}, data {data}, unused {unused})\n",
        printable(&object.name),
        object.size
    );
    let rows: Vec<_> = object.parts.iter().map(|part| (part, byte_map(part), words(object, part.role))).collect();
    let number = object.size.to_string().len().max(6);
    let map_width = rows.iter().map(|(_, map, _)| map.chars().count()).fold(8, usize::max);
    let type_width = rows.iter().map(|(.., (kind, _))| kind.chars().count()).fold(4, usize::max).min(40);
    let size_width = object.parts.iter().map(|part| part.size.to_string().len()).fold(4, usize::max);
    _ = writeln!(
        text,
        "  {:>number$}  {:>size_width$}  {:map_width$}  {:type_width$}  what",
        "offset", "size", "bytes", "type"
    );
    for (Part { offset, size, role }, map, (kind, what)) in rows {
        let colour = look(*role).1;
        _ = writeln!(
            text,
            "  {offset:>number$}  {size:>size_width$}  {colour}{map:map_width$}{colour:#}  {kind:type_width$}  {what}"
        );
    }
    text
}

fn look(role: Role) -> (char, Style) {
    match role {
        Role::Mark | Role::Class | Role::Length => ('H', AnsiColor::Blue.on_default()),
        Role::Field(field) if field.descriptor.is_none() => ('v', AnsiColor::Magenta.on_default()),
        Role::Field(field) if field.kind == crate::Kind::Reference => ('r', AnsiColor::Cyan.on_default()),
        Role::Field(_) | Role::Elements(..) => ('#', AnsiColor::Green.on_default()),
        Role::Gap | Role::Contended | Role::Padding => ('.', AnsiColor::Red.on_default()),
    }
}

fn byte_map(part: &Part) -> String {
    let indent = part.offset % 8;
    let mut map = " ".repeat(indent as usize);
    let room = LONGEST_DRAWN - indent;
    map.extend(std::iter::repeat_n(look(part.role).0, part.size.min(room) as usize));
    if part.size > room {
        map.pop();
        map.push('>');
    }
    map
}

/// The type, and what the part is.
fn words(object: &ObjectLayout, role: Role) -> (String, String) {
    let short = |name: &str| printable(name.rsplit('.').next().unwrap_or(name)).into_owned();
    let plain = |what: &str| (String::new(), what.to_owned());
    match role {
        Role::Mark if object.format.header == Header::Compact => plain("mark word, with the class pointer"),
        Role::Mark => plain("mark word"),
        Role::Class => plain("class pointer"),
        Role::Length => ("int".into(), "length".into()),
        Role::Field(field) => {
            let added = if field.descriptor.is_none() { " (added by the VM)" } else { "" };
            (short(&field.type_name()), format!("{}.{}{added}", short(field.class), printable(&field.name.to_string())))
        }
        Role::Elements(element, 1) => (short(element), "1 element".into()),
        Role::Elements(element, length) => (short(element), format!("{length} elements")),
        Role::Gap => plain("(gap)"),
        Role::Contended => plain("(padding for @Contended)"),
        Role::Padding => plain("(padding)"),
    }
}

/// One object under several formats, a column each: where each field is, then what the object costs.
pub fn comparison(labels: &[String], objects: &[ObjectLayout]) -> String {
    let Some(first) = objects.first() else { return String::new() };
    let mut rows: Vec<(String, Vec<String>)> = Vec::new();
    let mut row_of = HashMap::default();
    for (column, object) in objects.iter().enumerate() {
        for part in &object.parts {
            let identity = match part.role {
                Role::Field(field) => {
                    Some((field.class, field.name.as_bytes(), field.descriptor.map(|d| d.as_bytes())))
                }
                Role::Elements(..) => None,
                _ => continue,
            };
            let row = *row_of.entry(identity).or_insert_with(|| {
                let (kind, what) = words(object, part.role);
                rows.push((format!("{kind} {what}"), vec!["-".into(); objects.len()]));
                rows.len() - 1
            });
            rows[row].1[column] = format!("@{}", part.offset);
        }
    }
    for (index, what) in ["header", "data", "unused"].into_iter().enumerate() {
        rows.push((format!("{what} bytes"), objects.iter().map(|object| object.split()[index].to_string()).collect()));
    }
    let sizes: Vec<u64> = objects.iter().map(|object| object.size).collect();
    grid(&printable(&first.name), labels, rows, &sizes)
}

/// What one of each of `count` objects costs under each format.
pub fn totals(labels: &[String], count: usize, sizes: &[u64]) -> String {
    grid(&format!("One of each of the {count}"), labels, Vec::new(), sizes)
}

/// Ends in the sizes, and how each differs from the first.
fn grid(title: &str, labels: &[String], mut rows: Vec<(String, Vec<String>)>, sizes: &[u64]) -> String {
    let change = |&size: &u64| match size == sizes[0] {
        true => String::new(),
        false => format!("{:+.1}%", (size as f64 / sizes[0] as f64 - 1.0) * 100.0),
    };
    rows.push(("size".into(), sizes.iter().map(u64::to_string).collect()));
    if sizes.iter().any(|&size| size != sizes[0]) {
        rows.push(("change".into(), sizes.iter().map(change).collect()));
    }
    let left = rows.iter().map(|(what, _)| what.chars().count()).fold(0, usize::max).min(80);
    let width =
        |column: usize| rows.iter().map(|(_, cells)| cells[column].len()).fold(labels[column].len(), usize::max);
    let widths: Vec<usize> = (0..labels.len()).map(width).collect();

    let mut text = format!("{BOLD}{title}{BOLD:#}\n");
    for (what, cells) in [("", labels)].into_iter().chain(rows.iter().map(|(what, cells)| (&**what, &**cells))) {
        let mut line = format!("  {what:left$}");
        cells.iter().zip(&widths).for_each(|(cell, width)| _ = write!(line, "  {cell:>width$}"));
        let style = if what == "size" { BOLD } else { Style::new() };
        _ = writeln!(text, "{style}{}{style:#}", line.trim_end());
    }
    text
}
