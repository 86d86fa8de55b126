//! An inspection as text and as JSON.

use std::cmp::Reverse;
use std::fmt;

use serde_json::{Value, json};

use super::Inspection;
use super::inspection::{Alternative, Amount, ClassRow, Findings, HolderRow};
use super::sizes::Split;
use super::table::{change, grouped, relative_change, share, table};
use crate::Kind;
use crate::layout::{Format, Header};
use crate::report::layout::{describe, printable};

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.objects == 1 { "" } else { "s" };
        write!(f, "{} bytes in {} object{plural}", grouped(self.bytes), grouped(self.objects))
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let split = self.classes.iter().fold(Split::default(), |sum, class| sum + class.split);
        let [header, fields, padding] =
            [split.header, split.fields, split.padding].map(|part| share(part, split.size()));
        let total = Amount { objects: self.live.objects + self.unreachable.objects, bytes: split.size() };
        writeln!(f, "Total        {total}: headers {header}, fields {fields}, padding {padding}")?;
        writeln!(f, "Live         {}\nUnreachable  {}", self.live, self.unreachable)?;
        writeln!(f, "Layout       {} ({})", describe(self.format), self.layout_source)?;
        if self.folded > 0 {
            let count = grouped(self.folded);
            writeln!(f, "Folded       {count} objects count in sizes, but not in duplicates or unused capacity")?;
        }
        if let Some(wanted) = &self.query.path {
            if self.found.is_empty() {
                return writeln!(f, "\nNo live object matches {}.", printable(wanted));
            }
            let rows = self.found.iter().map(|row| {
                [grouped(row.retained), format!("{:#x}", row.address), format!("{} = {}", row.path, row.what)]
            });
            return table(f, &format!("Paths to {wanted}"), ["retained", "address", "path"], usize::MAX, rows);
        }
        self.print_classes(f)?;
        self.print_holders(f)?;
        self.print_findings(f, &self.sites, "Where live objects were allocated", ["objects", "class", "in"])?;
        self.print_findings(f, &self.duplicates, "Duplicate strings", ["copies", "text", "as in"])?;
        self.print_findings(f, &self.unused, "Unused array capacity", ["arrays", "owner", "most in"])?;
        self.print_alternatives(f, total.bytes)
    }
}

impl Inspection {
    fn print_classes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.classes.iter().map(|&ClassRow { ref names, objects, split, live, retained }| {
            let numbers =
                [objects, split.size(), split.header, split.fields, split.padding, split.size() - live.bytes, retained];
            std::array::from_fn(|column| numbers.get(column).map_or_else(|| names.1.clone(), |&n| grouped(n)))
        });
        let headings = ["objects", "bytes", "header", "fields", "padding", "unreachable", "retained", "class"];
        table(f, "Bytes by class", headings, self.query.top, rows)
    }

    fn print_holders(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut above: Vec<Option<&str>> = Vec::new();
        let rows = self.holders.iter().map(|row| {
            above.truncate(row.depth);
            let rest = above.last().and_then(|holder| row.path.strip_prefix((*holder)?));
            let path = rest.filter(|rest| rest.starts_with(['.', '[', '('])).unwrap_or(&row.path);
            // A static field reads better with its class.
            above.push(Some(&*row.path).filter(|_| !row.what.starts_with("class ")));
            let what = match row.objects {
                1 if row.what.strip_prefix("class ") == Some(path) => row.what.clone(),
                1 => format!("{path} = {}", row.what),
                count => format!("{} x {}, such as {path}", grouped(count), row.what),
            };
            [grouped(row.retained), share(row.retained, self.live.bytes), "  ".repeat(row.depth) + &what]
        });
        let headings = ["retained", "share", "path from a root"];
        table(f, "What holds the live bytes (dominator tree)", headings, usize::MAX, rows)
    }

    fn print_findings(&self, f: &mut fmt::Formatter<'_>, all: &Findings, title: &str, words: [&str; 3]) -> fmt::Result {
        let [count, what, link] = words;
        let rows = all.rows.iter().map(|row| {
            [grouped(row.amount.bytes), grouped(row.amount.objects), format!("{}, {link} {}", row.what, row.place)]
        });
        let title = format!("{title}: {} bytes, {} of live", grouped(all.bytes), share(all.bytes, self.live.bytes));
        table(f, &title, ["bytes", count, what], self.query.top, rows)
    }

    fn print_alternatives(&self, f: &mut fmt::Formatter<'_>, total: u64) -> fmt::Result {
        let rows = self.alternatives.iter().map(|Alternative { format, bytes }| {
            let (bytes, own) = (bytes.iter().sum(), if *format == self.format { " (this heap)" } else { "" });
            [grouped(bytes), relative_change(total, bytes), describe(*format) + own]
        });
        table(f, "The same objects under each layout", ["bytes", "change", "layout"], usize::MAX, rows)?;
        for alternative in &self.alternatives {
            let title = match alternative.format {
                Format { compressed_references: true, .. } if !self.format.compressed_references => "4-byte references",
                Format { header: Header::Compact, .. } if self.format.header != Header::Compact => "compact headers",
                _ => continue,
            };
            let rows = self.gains(alternative).into_iter().map(|(class, bytes)| {
                let before = class.split.size();
                [change(before, bytes), relative_change(before, bytes), class.names.1.clone()]
            });
            table(f, &format!("Classes that gain most from {title}"), ["bytes", "change", "class"], usize::MAX, rows)?;
        }
        Ok(())
    }

    /// The classes that shrink most under a layout, with their bytes there.
    fn gains(&self, alternative: &Alternative) -> Vec<(&ClassRow, u64)> {
        let all = self.classes.iter().zip(alternative.bytes.iter().copied());
        let mut gains: Vec<_> = all.filter(|(class, bytes)| *bytes < class.split.size()).collect();
        gains.sort_by_key(|(class, bytes)| Reverse(class.split.size() - bytes));
        gains.truncate(self.query.top.div_ceil(2));
        gains
    }

    /// The report as JSON. It has every class.
    pub fn json(&self) -> String {
        let classes = self.classes.iter().map(|class| {
            json!({
                "name": class.names.0, "objects": class.objects, "bytes": class.split.size(),
                "header_bytes": class.split.header, "field_bytes": class.split.fields,
                "padding_bytes": class.split.padding, "live": class.live.json(), "retained_bytes": class.retained,
            })
        });
        let holder = |row: &HolderRow| {
            json!({
                "depth": row.depth, "type": row.what, "objects": row.objects, "retained_bytes": row.retained,
                "address": format!("{:#x}", row.address), "path": row.path,
            })
        };
        let findings = |all: &Findings, what: &str, place: &str| {
            let rows = all.rows.iter().map(|row| {
                json!({what: row.what, "objects": row.amount.objects, "bytes": row.amount.bytes, place: row.place})
            });
            json!({"bytes": all.bytes, "largest": Value::from_iter(rows)})
        };
        let alternatives = self.alternatives.iter().map(|alternative| {
            let gains = self.gains(alternative).into_iter();
            let gains = gains.map(|(class, bytes)| json!({"name": class.names.0, "bytes": bytes}));
            let bytes: u64 = alternative.bytes.iter().sum();
            json!({"layout": layout_json(alternative.format), "bytes": bytes, "gains": Value::from_iter(gains)})
        });
        let report = json!({
            "version": 1, "layout": layout_json(self.format), "layout_source": self.layout_source,
            "live": self.live.json(), "unreachable": self.unreachable.json(), "folded_objects": self.folded,
            "classes": Value::from_iter(classes),
            "holders": Value::from_iter(self.holders.iter().map(holder)),
            "paths": Value::from_iter(self.found.iter().map(holder)),
            "allocating_lines": findings(&self.sites, "class", "line"),
            "duplicate_strings": findings(&self.duplicates, "text", "path"),
            "unused_capacity": findings(&self.unused, "owner", "path"),
            "layouts": Value::from_iter(alternatives),
        });
        format!("{report:#}\n")
    }
}

impl Amount {
    pub fn json(self) -> Value {
        json!({"objects": self.objects, "bytes": self.bytes})
    }
}

pub fn layout_json(format: Format) -> Value {
    json!({
        "hotspot": format.release.feature(), "header": format.header_size(),
        "references": format.size_of(Kind::Reference), "alignment": format.alignment,
    })
}
