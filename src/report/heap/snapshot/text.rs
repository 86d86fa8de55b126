//! The text of a snapshot (`docs/heap-review.md`).

use std::fmt;

use super::{ClassEntry, Entry, Fact, Snapshot, VERSION};
use crate::report::heap::inspection::Amount;
use crate::report::heap::sizes::note;

/// What the text starts with, before its version.
pub const MAGIC: &str = "jvmem snapshot ";

/// Without separators, so that a number can be searched for.
struct Plain(Amount);

impl fmt::Display for Plain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "objects={} bytes={}", self.0.objects, self.0.bytes)
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{MAGIC}{VERSION}\nat {}\nlayout {}\ntotal {}", self.point, note(self.format), Plain(self.total))?;
        writeln!(f, "\n[classes]")?;
        self.classes.iter().try_for_each(|class| class.fmt(f))?;
        writeln!(f, "\n[objects]")?;
        self.entries.iter().try_for_each(|entry| entry.fmt(f))?;
        writeln!(f, "\n[allocated]")?;
        self.sites.iter().try_for_each(|site| writeln!(f, "{} {} {}", site.place, site.what, Plain(site.amount)))?;
        if !self.space.is_empty() {
            writeln!(f, "\n[space]\n{}", self.space.join("\n"))?;
        }
        writeln!(f, "\n[end]")
    }
}

impl fmt::Display for ClassEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, if self.boot { " boot" } else { "" })?;
        self.superclass.iter().try_for_each(|superclass| write!(f, " extends {superclass}"))?;
        writeln!(f, " {}", Plain(self.amount))?;
        self.fields.iter().try_for_each(|(offset, kind, name)| writeln!(f, "  {offset} {kind} {name}"))
    }
}

/// `int[5]` for `int[]`.
fn sized(class: &str, length: u32) -> String {
    format!("{}[{length}]", class.strip_suffix("[]").unwrap_or(class))
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let braced = |items: Vec<String>| Some(items.join(", ")).filter(|items| !items.is_empty());
        let (verb, subject, details) = match &self.fact {
            Fact::Instance { class, values } => {
                ("=", class.clone(), braced(values.iter().map(|(name, value)| format!("{name}={value}")).collect()))
            }
            Fact::Array { class, length, contents } => ("=", sized(class, *length), braced(vec![contents.clone()])),
            Fact::Text { literal, array: None } => ("=", literal.clone(), None),
            Fact::Text { literal, array: Some((class, length)) } => {
                ("=", format!("{literal} {}", sized(class, *length)), None)
            }
            Fact::Same(path) => ("->", path.clone(), None),
            Fact::Jdk(name) => ("->", format!("JDK {name}"), None),
            Fact::Holds { class, count, lengths } => {
                let lengths = lengths.iter().map(|(length, count)| format!("{count}x[{length}]"));
                ("holds", format!("{count} {class}"), braced(lengths.collect()))
            }
            Fact::Reaches(path) => ("reaches", path.clone(), None),
        };
        write!(f, "{}{} {verb} {subject}", if self.is_root { "" } else { "  " }, self.path)?;
        details.iter().try_for_each(|details| write!(f, " {{{details}}}"))?;
        self.notes.iter().try_for_each(|note| write!(f, "\n    # {note}"))?;
        writeln!(f)
    }
}

impl Snapshot {
    /// A unified diff from a stored text or JSON to this snapshot in the same form, if they differ in more than the
    /// ends of their lines.
    pub fn differences(&self, stored: &str) -> Option<String> {
        let stored = super::parse::normalized(stored);
        let new = if Snapshot::is_json(&stored) { self.json() } else { self.to_string() };
        (stored != new).then(|| {
            let diff =
                similar::TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(&stored, &new);
            diff.unified_diff().context_radius(1).header("stored", "this run").to_string()
        })
    }
}
