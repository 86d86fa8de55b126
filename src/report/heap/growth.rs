//! What changed between two heaps.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::str::FromStr;

use foldhash::HashMap;
use serde_json::{Value, json};

use super::graph::Graph;
use super::inspection::Amount;
use super::print::layout_json;
use super::table::{change, grouped, relative_change, table};
use super::{Heap, paths};
use crate::layout::{Format, parse_size};
use crate::report::layout::{describe, printable};

/// The live objects of a heap, by class and by path.
pub struct Usage {
    format: Format,
    is_snapshot: bool,
    live: Amount,
    classes: HashMap<String, Amount>,
    paths: HashMap<String, Amount>,
}

impl Usage {
    /// Measures a heap, which need not be kept.
    pub fn new(heap: &Heap) -> Usage {
        let graph = Graph::new(heap);
        let mut by_class = vec![Amount::default(); heap.dump.classes.len()];
        let paths = paths::bytes_by_path(&graph, |node, size| by_class[graph.counted_as(node)].add(1, size));
        let (mut live, mut classes) = (Amount::default(), HashMap::<_, Amount>::default());
        for (class, Amount { objects, bytes }) in heap.dump.classes.iter().zip(by_class) {
            classes.entry(class.stable_name()).or_default().add(objects, bytes);
            live.add(objects, bytes);
        }
        Usage { format: heap.sizes.format, is_snapshot: heap.sites.is_some(), live, classes, paths }
    }
}

/// How much the live bytes may grow: `4096`, `64k`, `2MiB` or `1.5%`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Budget {
    /// By this many bytes.
    Bytes(u64),
    /// By this many hundredths of the old size.
    Percent(f64),
}

impl FromStr for Budget {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Budget, Self::Err> {
        let budget = match text.strip_suffix('%') {
            Some(number) => number.parse().ok().filter(|n: &f64| n.is_finite() && *n >= 0.0).map(Budget::Percent),
            None => {
                let size =
                    text.strip_suffix("iB").or(text.strip_suffix(['B', 'b']).filter(|_| !text.starts_with("0x")));
                parse_size(size.unwrap_or(text)).map(Budget::Bytes)
            }
        };
        budget.ok_or("write a number of bytes, such as 4096 or 64k, or a percentage, such as 2.5%")
    }
}

/// A class or a path, with what it had before and has now.
type Row = (String, Amount, Amount);

/// The difference between two heaps. It prints as the report of `jvmem diff`.
pub struct Growth {
    formats: [Format; 2],
    /// Whether one is a snapshot and the other a dump.
    mixed: bool,
    live: [Amount; 2],
    classes: Vec<Row>,
    paths: Vec<Row>,
    /// In bytes.
    budget: Option<u64>,
    top: usize,
}

/// The rows that differ, largest change first.
fn compare(old: HashMap<String, Amount>, new: HashMap<String, Amount>) -> Vec<Row> {
    let mut both: BTreeMap<_, _> = old.into_iter().map(|(name, old)| (name, (old, Amount::default()))).collect();
    new.into_iter().for_each(|(name, new)| both.entry(name).or_default().1 = new);
    let mut rows: Vec<_> = both.into_iter().filter(|(_, (a, b))| a != b).map(|(name, (a, b))| (name, a, b)).collect();
    rows.sort_by_key(|(_, old, new)| Reverse(old.bytes.abs_diff(new.bytes)));
    rows
}

impl Growth {
    /// Compares two heaps. The text has at most `top` rows in a table.
    pub fn new(old: Usage, new: Usage, budget: Option<Budget>, top: usize) -> Growth {
        let budget = budget.map(|budget| match budget {
            Budget::Bytes(bytes) => bytes,
            Budget::Percent(percent) => (old.live.bytes as f64 * percent / 100.0) as u64,
        });
        let (formats, live) = ([old.format, new.format], [old.live, new.live]);
        let (classes, paths) = (compare(old.classes, new.classes), compare(old.paths, new.paths));
        Growth { formats, mixed: old.is_snapshot != new.is_snapshot, live, classes, paths, budget, top }
    }

    /// Whether the live bytes grew by more than the budget.
    pub fn is_over_budget(&self) -> bool {
        self.budget.is_some_and(|budget| self.live[1].bytes.saturating_sub(self.live[0].bytes) > budget)
    }

    /// A line for each class that changed: its name, the change in objects and the change in bytes.
    pub fn tsv(&self) -> String {
        let mut text = String::new();
        for (name, old, new) in &self.classes {
            let (objects, bytes) = (new.objects as i64 - old.objects as i64, new.bytes as i64 - old.bytes as i64);
            _ = writeln!(text, "{}\t{objects}\t{bytes}", printable(name));
        }
        text
    }

    /// Every change, as JSON.
    pub fn json(&self) -> String {
        let row = |(name, old, new): &Row| json!({"name": name, "old": old.json(), "new": new.json()});
        let side = |side: usize| json!({"layout": layout_json(self.formats[side]), "live": self.live[side].json()});
        let report = json!({
            "version": 1, "old": side(0), "new": side(1),
            "budget_bytes": self.budget, "over_budget": self.is_over_budget(),
            "classes": Value::from_iter(self.classes.iter().map(row)),
            "paths": Value::from_iter(self.paths.iter().map(row)),
        });
        format!("{report:#}\n")
    }

    /// How the growth compares with the budget, if there is one.
    pub fn verdict(&self) -> Option<String> {
        let word = if self.is_over_budget() { "Over" } else { "Within" };
        let (growth, budget) = (change(self.live[0].bytes, self.live[1].bytes), grouped(self.budget?));
        Some(format!("{word} budget: {growth} bytes, and {budget} are allowed."))
    }
}

impl fmt::Display for Growth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [old, new] = self.live;
        let (bytes, relative) = (change(old.bytes, new.bytes), relative_change(old.bytes, new.bytes));
        writeln!(f, "Live before  {old}\nLive after   {new}\nChange       {bytes} bytes ({relative})")?;
        if self.formats[0] != self.formats[1] {
            writeln!(f, "The layouts differ.\n  {}\n  {}", describe(self.formats[0]), describe(self.formats[1]))?;
        }
        if self.mixed {
            writeln!(f, "A dump has the JDK's objects too, and a snapshot has only the program's.")?;
        }
        for (what, rows) in [("class", &self.classes), ("path", &self.paths)] {
            let rows = rows.iter().map(|(name, old, new)| {
                let (bytes, objects) = (change(old.bytes, new.bytes), change(old.objects, new.objects));
                [bytes, objects, grouped(old.bytes), grouped(new.bytes), name.clone()]
            });
            table(f, &format!("Growth by {what}"), ["bytes", "objects", "before", "after", what], self.top, rows)?;
        }
        self.verdict().map_or(Ok(()), |verdict| writeln!(f, "\n{verdict}"))
    }
}
