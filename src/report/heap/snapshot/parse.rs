//! Reads the text of a snapshot.

use std::str::FromStr;

use super::{ClassEntry, Entry, Fact, MAGIC, Snapshot, VERSION};
use crate::Kind;
use crate::report::heap::inspection::{Amount, Finding};
use crate::report::heap::sizes::parse_note;

/// A text as it was written, whatever an editor or a checkout has done to its start, its end and its line ends.
pub fn normalized(text: &str) -> String {
    text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n") + "\n"
}

pub fn unknown_version(version: impl std::fmt::Display) -> String {
    format!("the snapshot has version {version}, and this jvmem reads version {VERSION}")
}

impl Snapshot {
    /// Whether these are the first bytes of a snapshot's text or JSON.
    pub fn starts(bytes: &[u8]) -> bool {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
        bytes.starts_with(MAGIC.as_bytes()) || bytes.starts_with(b"{")
    }

    /// Whether a stored snapshot is JSON.
    pub fn is_json(stored: &str) -> bool {
        stored.trim_start_matches('\u{feff}').trim_start().starts_with('{')
    }
}

/// Reads the text or the JSON.
impl FromStr for Snapshot {
    type Err = String;

    fn from_str(whole: &str) -> Result<Snapshot, String> {
        let text = whole.trim_start_matches('\u{feff}').trim_start();
        if Snapshot::is_json(text) {
            return super::json::parse(text);
        }
        if !text.trim_end().ends_with("\n[end]") && text.starts_with(&format!("{MAGIC}{VERSION}")) {
            return Err(format!("at offset {}: the snapshot is cut off: its last line is not [end]", whole.len()));
        }
        let (point, format, total, classes, entries, sites, space) = Default::default();
        let mut snapshot = Snapshot { point, format, total, classes, entries, sites, space };
        let (mut section, mut offset, mut count) = ("", whole.len() - text.len(), 0);
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            let start = offset;
            offset += line.len();
            let line = line.trim_end_matches(['\r', '\n']);
            if line.is_empty() {
                continue;
            }
            count += 1;
            let read = match (count, line) {
                (1, _) => match line.strip_prefix(MAGIC) {
                    Some(version) if version != VERSION.to_string() => return Err(unknown_version(version)),
                    version => version.map(drop),
                },
                (2, _) => line.strip_prefix("at ").map(|point| snapshot.point = point.into()),
                (3, _) => line.strip_prefix("layout ").and_then(parse_note).map(|format| snapshot.format = format),
                (4, _) => amount(line).filter(|(word, _)| *word == "total").map(|(_, total)| snapshot.total = total),
                (_, "[classes]" | "[objects]" | "[allocated]" | "[space]" | "[end]") => {
                    section = line;
                    continue;
                }
                _ => snapshot.read_line(section, line),
            };
            let excerpt = || line.chars().take(60).collect::<String>();
            read.ok_or_else(|| {
                format!("at offset {start} (line {number}): a snapshot has no line like `{}`", excerpt())
            })?;
        }
        Ok(snapshot)
    }
}

impl Snapshot {
    fn read_line(&mut self, section: &str, line: &str) -> Option<()> {
        match (section, line.strip_prefix("  ")) {
            ("[classes]", None) => self.classes.push(class(line)?),
            ("[classes]", Some(field)) => {
                let [offset, kind, name] = field.split(' ').collect::<Vec<_>>()[..] else { return None };
                self.classes.last_mut()?.fields.push((offset.parse().ok()?, kind_named(kind)?, name.into()));
            }
            ("[objects]", Some(note)) if note.starts_with("  # ") => {
                self.entries.last_mut()?.notes.push(note[4..].into())
            }
            ("[objects]", indented) => {
                let (path, rest) = indented.unwrap_or(line).split_once(' ')?;
                let (path, is_root) = (path.into(), indented.is_none());
                self.entries.push(Entry { path, is_root, fact: fact(rest)?, notes: Vec::new() });
            }
            ("[allocated]", None) => {
                let (start, amount) = amount(line)?;
                let (place, what) = start.split_once(' ')?;
                self.sites.push(Finding { what: what.into(), amount, place: place.into() });
            }
            ("[space]", None) => self.space.push(line.into()),
            _ => return None,
        }
        Some(())
    }
}

pub fn kind_named(name: &str) -> Option<Kind> {
    Kind::ALL.into_iter().find(|kind| kind.name() == name)
}

/// The start of a line, and the amount at its end.
fn amount(line: &str) -> Option<(&str, Amount)> {
    let (start, numbers) = line.rsplit_once(" objects=")?;
    let (objects, bytes) = numbers.split_once(" bytes=")?;
    Some((start, Amount { objects: objects.parse().ok()?, bytes: bytes.parse().ok()? }))
}

fn class(line: &str) -> Option<ClassEntry> {
    let (start, amount) = amount(line)?;
    let (start, superclass) =
        start.split_once(" extends ").map_or((start, None), |(own, above)| (own, Some(above.into())));
    let name = start.strip_suffix(" boot");
    Some(ClassEntry {
        name: name.unwrap_or(start).into(),
        boot: name.is_some(),
        superclass,
        amount,
        fields: Vec::new(),
    })
}

/// `int[]` and 5 for `int[5]`.
fn array(text: &str) -> Option<(String, u32)> {
    let (element, length) = text.strip_suffix(']')?.rsplit_once('[')?;
    Some((format!("{element}[]"), length.parse().ok()?))
}

fn fact(text: &str) -> Option<Fact> {
    let (verb, rest) = text.split_once(' ')?;
    let (subject, details) = rest.strip_suffix('}').and_then(|rest| rest.split_once(" {")).unwrap_or((rest, ""));
    let items = || details.split(", ").filter(|item| !item.is_empty());
    Some(match verb {
        "=" if rest.starts_with('"') => match rest.rsplit_once(' ').filter(|_| rest.ends_with(']')) {
            Some((literal, last)) => Fact::Text { literal: literal.into(), array: Some(array(last)?) },
            None => Fact::Text { literal: rest.into(), array: None },
        },
        "=" if subject.ends_with(']') => {
            array(subject).map(|(class, length)| Fact::Array { class, length, contents: details.into() })?
        }
        "=" => {
            let values = items().map(|item| item.split_once('=').map(|(name, value)| (name.into(), value.into())));
            Fact::Instance { class: subject.into(), values: values.collect::<Option<_>>()? }
        }
        "->" => rest.strip_prefix("JDK ").map_or_else(|| Fact::Same(rest.into()), |name| Fact::Jdk(name.into())),
        "holds" => {
            let (count, class) = subject.split_once(' ')?;
            let lengths = items().map(|item| {
                let (count, length) = item.strip_suffix(']')?.split_once("x[")?;
                Some((length.parse().ok()?, count.parse().ok()?))
            });
            Fact::Holds { class: class.into(), count: count.parse().ok()?, lengths: lengths.collect::<Option<_>>()? }
        }
        "reaches" => Fact::Reaches(rest.into()),
        _ => return None,
    })
}
