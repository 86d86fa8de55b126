//! How names and values are spelt. Nothing here depends on the version of Unicode or of Rust.

use std::fmt::Write;

use flate2::Crc;

use crate::Kind;
use crate::report::heap::hprof::{big_endian, width};

/// A string is written up to this many UTF-16 units, and a primitive array up to this many elements.
const UNITS: usize = 80;
const ELEMENTS: usize = 16;

/// Control characters, and those that break a line or reorder it unseen.
fn is_invisible(c: char) -> bool {
    matches!(c, '\0'..='\x1f' | '\x7f'..='\u{a0}' | '\u{ad}' | '\u{61c}' | '\u{2000}'..='\u{200f}')
        || matches!(c, '\u{2028}'..='\u{202f}' | '\u{205f}'..='\u{206f}' | '\u{feff}')
}

/// A name without spaces or the punctuation of the format.
pub fn escape(name: &str) -> String {
    let mut text = String::new();
    for c in name.chars() {
        match is_invisible(c) || " \"#*,:={}\\^".contains(c) {
            true => _ = write!(text, "\\u{:04x}", c as u32),
            false => text.push(c),
        }
    }
    text
}

fn quote(units: impl Iterator<Item = u16>, mark: char) -> String {
    let mut text = String::from(mark);
    for decoded in char::decode_utf16(units) {
        _ = match decoded {
            Ok('\n') => write!(text, "\\n"),
            Ok(c) if c == mark || c == '\\' => write!(text, "\\{c}"),
            Ok(c) if is_invisible(c) => write!(text, "\\u{:04x}", c as u32),
            Ok(c) => write!(text, "{c}"),
            Err(lone) => write!(text, "\\u{:04x}", lone.unpaired_surrogate()),
        };
    }
    text + mark.encode_utf8(&mut [0; 4])
}

fn checksum(bytes: &[u8]) -> String {
    let mut crc = Crc::new();
    crc.update(bytes);
    format!("...{:08x}", crc.sum())
}

/// A string in quotes. A long one is cut, and followed by the CRC-32 of it all.
pub fn literal(units: impl Iterator<Item = u16>) -> String {
    let units: Vec<_> = units.collect();
    let bytes = || units.iter().flat_map(|unit| unit.to_be_bytes()).collect::<Vec<_>>();
    quote(units.iter().copied().take(UNITS), '"')
        + &if units.len() > UNITS { checksum(&bytes()) } else { String::new() }
}

/// The units of a literal. Its checksum stands in for the part that is cut.
pub fn units_of(literal: &str) -> Vec<u16> {
    let (mut units, mut chars) = (Vec::new(), literal.chars());
    while let Some(c) = chars.next() {
        match (c, if c == '\\' { chars.next() } else { None }) {
            ('"', _) => {}
            (_, Some('n')) => units.push(b'\n'.into()),
            (_, Some('u')) => units.extend(u16::from_str_radix(&chars.by_ref().take(4).collect::<String>(), 16)),
            (c, escaped) => units.extend_from_slice(escaped.unwrap_or(c).encode_utf16(&mut [0; 2])),
        }
    }
    units
}

/// The fewest digits that give a number back, with an exponent only if it is very large or small.
fn real<T: std::fmt::Display + std::fmt::LowerExp + Into<f64> + Copy>(value: T) -> String {
    match value.into() {
        number if number.is_nan() => "NaN".into(),
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        number if number != 0.0 && !(1e-4..1e15).contains(&number.abs()) => format!("{value:e}"),
        number if number.fract() == 0.0 => format!("{value}.0"),
        _ => value.to_string(),
    }
}

/// A primitive value, from its bytes in a dump. It has no space in it.
pub fn primitive(kind: Kind, bytes: &[u8]) -> String {
    let bits = big_endian(bytes);
    match kind {
        Kind::Boolean => (bits != 0).to_string(),
        Kind::Byte => (bits as i8).to_string(),
        Kind::Char => quote([bits as u16].into_iter(), '\'').replace(' ', "\\u0020"),
        Kind::Short => (bits as i16).to_string(),
        Kind::Int => (bits as i32).to_string(),
        Kind::Float => real(f32::from_bits(bits as u32)),
        Kind::Double => real(f64::from_bits(bits)),
        Kind::Long | Kind::Reference => (bits as i64).to_string(),
    }
}

/// How many references of an array are set, or its first elements without the zeros at its end.
pub fn contents(kind: Kind, data: &[u8]) -> String {
    let mut elements = data.chunks_exact(width(kind));
    if kind == Kind::Reference {
        return format!("{} set", elements.filter(|&id| id != [0; 8]).count());
    }
    let used = elements.clone().rposition(|element| big_endian(element) != 0).map_or(0, |last| last + 1);
    let first = elements.by_ref().take(used.min(ELEMENTS)).map(|element| primitive(kind, element));
    first.chain((used > ELEMENTS).then(|| checksum(data))).collect::<Vec<_>>().join(", ")
}

/// What paths call the fields of an instance, given from `Object` down: a hidden one has a `^` for each that hides it.
pub fn labels(names: &[String]) -> Vec<String> {
    let mut hiding = foldhash::HashMap::default();
    let labels = names.iter().rev().map(|name| {
        let count: &mut usize = hiding.entry(name).and_modify(|count| *count += 1).or_default();
        name.clone() + &"^".repeat(*count)
    });
    let mut labels: Vec<_> = labels.collect();
    labels.reverse();
    labels
}

/// A path with one more step, which is `[index]` or `.field`. A field that repeats is counted: `.next{3}`.
pub fn extend(path: &str, is_root: bool, step: &str) -> String {
    match split(path).filter(|&(_, last)| !is_root && last == step && step.starts_with('.')) {
        Some(_) => {
            let (stem, times) = repeats(path);
            format!("{stem}{{{}}}", times + 1)
        }
        None => format!("{path}{step}"),
    }
}

fn repeats(path: &str) -> (&str, u64) {
    let counted = path.strip_suffix('}').and_then(|rest| rest.rsplit_once('{'));
    counted.and_then(|(stem, times)| Some((stem, times.parse().ok()?))).unwrap_or((path, 1))
}

/// The path before the last step, and that step.
pub fn split(path: &str) -> Option<(String, &str)> {
    let (stem, times) = repeats(path);
    let (before, step) = stem.split_at(stem.rfind(['.', '['])?);
    let before = match times {
        0 | 1 => before.into(),
        2 => stem.into(),
        _ => format!("{stem}{{{}}}", times - 1),
    };
    Some((before, step))
}
