//! Verdicts as text, TSV and JSON.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Rejection, Verdict};
use crate::classfile::TextBuf;

/// The version of the JSON format.
const JSON_VERSION: u32 = 1;

/// The verdicts of one run, sorted by label.
#[derive(Clone, Debug)]
pub struct Report(Vec<Verdict>);

/// Text from a file, made safe for one line of a terminal.
pub(super) fn printable(text: &str) -> String {
    text.chars().map(|character| if character.is_control() { '?' } else { character }).collect()
}

impl Verdict {
    /// `ok`, or the simple name of what is thrown.
    pub fn word(&self) -> &'static str {
        self.rejection.as_ref().map_or("ok", |rejection| rejection.error.kind.simple_name())
    }

    /// The absent class that kept this one from being judged.
    pub fn missing(&self) -> Option<&TextBuf> {
        self.rejection.as_ref()?.error.missing.as_ref()
    }
}

impl Report {
    pub(super) fn new(mut verdicts: Vec<Verdict>) -> Report {
        verdicts.sort_by(|a, b| a.label.cmp(&b.label));
        verdicts.dedup_by(|a, b| a.label == b.label);
        Report(verdicts)
    }

    /// One for each class file.
    pub fn verdicts(&self) -> &[Verdict] {
        &self.0
    }

    /// Whether every class loads and links.
    pub fn is_clean(&self) -> bool {
        self.0.iter().all(|verdict| verdict.rejection.is_none())
    }

    /// How many classes are fine, bad, and in need of a missing class.
    fn counts(&self) -> [usize; 3] {
        let ok = self.0.iter().filter(|verdict| verdict.rejection.is_none()).count();
        let incomplete = self.0.iter().filter_map(Verdict::missing).count();
        [ok, self.0.len() - ok - incomplete, incomplete]
    }

    /// A line `LABEL<TAB>VERDICT` for each class file.
    pub fn write_tsv(&self, out: &mut dyn Write) -> io::Result<()> {
        self.0.iter().try_for_each(|verdict| writeln!(out, "{}\t{}", verdict.label, verdict.word()))
    }

    /// Each bad class with its evidence, then the missing classes, then a summary line.
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut needers: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for verdict in &self.0 {
            match (verdict.missing(), &verdict.rejection) {
                (Some(name), _) => needers.entry(name).or_default().push(&verdict.label),
                (None, Some(rejection)) => {
                    writeln!(out, "{}\n  {}\n", verdict.label, evidence(rejection).join("\n  "))?
                }
                (None, None) => {}
            }
        }
        if !needers.is_empty() {
            writeln!(out, "Missing classes (add them with -cp):")?;
            for (name, labels) in needers {
                let others = if labels.len() > 1 { format!(" and {} more", labels.len() - 1) } else { String::new() };
                writeln!(out, "  {}, needed by {}{others}", printable(&name.as_text().dotted()), labels[0])?;
            }
            writeln!(out)?;
        }
        let ([ok, bad, incomplete], total) = (self.counts(), self.0.len());
        let noun = if total == 1 { "class" } else { "classes" };
        writeln!(out, "{total} {noun}: {ok} ok, {bad} rejected, {incomplete} with a missing dependency")
    }

    /// One object with the counts and every verdict.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let [ok, bad, incomplete] = self.counts();
        let classes: Vec<_> = self.0.iter().map(to_json).collect();
        let report = json!({ "version": JSON_VERSION, "ok": ok, "rejected": bad, "missing_dependency": incomplete, "classes": classes });
        writeln!(out, "{report:#}")
    }
}

fn evidence(Rejection { error, culprit }: &Rejection) -> Vec<String> {
    let section = if error.section.is_empty() { String::new() } else { format!(" (JVMS §{})", error.section) };
    let mut lines = vec![format!("{}: {}{section}", error.kind.simple_name(), error.message)];
    lines.extend(culprit.iter().map(|name| format!("in {}, which this class needs", name.as_text().dotted())));
    lines.extend(error.offset.map(|offset| format!("near byte {offset} (0x{offset:x})")));
    if let Some(code) = &error.code {
        lines.push(format!("in {}{}", code.method, code.pc.map(|pc| format!(", at pc {pc}")).unwrap_or_default()));
        lines.extend(Some(code.reason.clone()).filter(|reason| !reason.is_empty()));
        let marker = |pc: u32| if Some(pc) == code.pc { '>' } else { ' ' };
        lines.extend(code.listing.iter().map(|(pc, text)| format!("{} {pc:5}: {text}", marker(*pc))));
        lines.extend(code.found.iter().map(|frame| format!("found:    {frame}")));
        lines.extend(code.expected.iter().map(|frame| format!("expected: {frame}")));
    }
    lines.iter().map(|line| printable(line)).collect()
}

fn to_json(verdict: &Verdict) -> Value {
    let mut object = json!({ "file": verdict.label, "verdict": verdict.word() });
    let Some(Rejection { error, culprit }) = verdict.rejection.as_deref() else { return object };
    object["message"] = json!(error.message);
    object["jvms"] = json!(Some(error.section).filter(|section| !section.is_empty()));
    object["missing"] = json!(error.missing.as_ref().map(TextBuf::to_string));
    object["culprit"] = json!(culprit.as_ref().map(TextBuf::to_string));
    object["offset"] = json!(error.offset);
    object["code"] = json!(error.code.as_ref().map(|code| {
        let listing: Vec<_> = code.listing.iter().map(|(pc, text)| json!({ "pc": pc, "instruction": text })).collect();
        json!({
            "method": code.method, "pc": code.pc, "reason": code.reason,
            "listing": listing, "found": code.found, "expected": code.expected,
        })
    }));
    object
}
