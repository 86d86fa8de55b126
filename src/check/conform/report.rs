//! The results of a run, by area, as text, TSV, JSON and JUnit XML.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::time::Duration;

use serde_json::{Value, json};

use super::{Case, Failure};

/// How many failures the text report explains. It gives the others a line each.
const EXPLAINED: usize = 20;

/// What became of one case.
#[derive(Clone, Debug)]
pub struct Entry<'a> {
    /// The case.
    pub case: &'a Case,
    /// Why it was not run, if it was not.
    pub skipped: Option<&'static str>,
    /// One for each JVM that failed it.
    pub failures: Vec<Failure>,
    /// Whether the known-failures file lists it.
    pub known: bool,
    /// How long it took on all JVMs together.
    pub time: Duration,
}

/// How a case counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every JVM passed it.
    Passed,
    /// A JVM failed it.
    Failed,
    /// A JVM failed it, as the known-failures file says.
    Known,
    /// It was not run.
    Skipped,
}

impl Verdict {
    const ALL: [Verdict; 4] = [Verdict::Passed, Verdict::Failed, Verdict::Known, Verdict::Skipped];

    fn word(self) -> &'static str {
        ["passed", "failed", "known", "skipped"][self as usize]
    }
}

impl Entry<'_> {
    /// How it counts.
    pub fn verdict(&self) -> Verdict {
        match self {
            Entry { skipped: Some(_), .. } => Verdict::Skipped,
            _ if self.failures.is_empty() => Verdict::Passed,
            Entry { known: true, .. } => Verdict::Known,
            _ => Verdict::Failed,
        }
    }

    fn cause(&self) -> &str {
        self.skipped.or(self.failures.first().map(|failure| failure.cause.as_str())).unwrap_or_default()
    }

    /// All that a reader needs to find the fault.
    fn explanation(&self) -> String {
        let (case, mut lines) = (self.case, vec![self.case.summary.clone()]);
        for failure in &self.failures {
            lines.push(format!("on {}: {}", failure.jvm, failure.cause));
            let line = failure.line.unwrap_or(case.line);
            lines.push(format!("  {}.cases:{line}: {}", case.area(), case.source_line(line).trim()));
            lines.extend(failure.stderr.iter().map(|line| format!("  stderr: {line}")));
        }
        for rule in case.rules.iter().map(|rule| rule.statement()) {
            let text = format!("rule {} ({}, {}): {}", rule.id, rule.basis, rule.section, rule.text);
            lines.push(textwrap::fill(&text, textwrap::Options::new(96).subsequent_indent("  ")));
        }
        lines.join("\n") + "\n"
    }
}

impl Case {
    /// A document that describes these cases.
    pub fn index(cases: &[&Case]) -> Value {
        json!({ "version": 1, "cases": Vec::from_iter(cases.iter().map(|case| case.to_json())) })
    }

    fn to_json(&self) -> Value {
        json!({
            "id": self.id, "summary": self.summary, "tier": self.tier.to_string(), "basis": self.basis(),
            "rules": self.rule_ids(), "options": self.options, "status": self.status,
        })
    }
}

/// The results of a run, in the suite's order.
#[derive(Clone, Debug)]
pub struct Report<'a>(pub Vec<Entry<'a>>);

fn count(entries: &[Entry], verdict: Verdict) -> usize {
    entries.iter().filter(|entry| entry.verdict() == verdict).count()
}

impl<'a> Report<'a> {
    /// Whether no case failed, known failures aside.
    pub fn is_clean(&self) -> bool {
        count(&self.0, Verdict::Failed) == 0
    }

    /// The line that a run ends with.
    pub fn total(&self) -> String {
        format!("{} passed, {} failed", count(&self.0, Verdict::Passed), count(&self.0, Verdict::Failed))
    }

    fn areas(&self) -> impl Iterator<Item = (&str, &[Entry<'a>])> {
        self.0.chunk_by(|a, b| a.case.area() == b.case.area()).map(|entries| (entries[0].case.area(), entries))
    }

    /// The failures, a table of the areas, and the total.
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let failed = || self.0.iter().filter(|entry| entry.verdict() == Verdict::Failed);
        for Entry { case, .. } in self.0.iter().filter(|entry| entry.known && entry.verdict() == Verdict::Passed) {
            writeln!(out, "FIXED {} passes: take it off the known failures", case.id)?;
        }
        for (index, entry @ Entry { case, .. }) in failed().enumerate() {
            write!(out, "FAIL {} ({}, {})", case.id, case.tier, case.basis())?;
            match index < EXPLAINED {
                true => writeln!(out, "\n{}", textwrap::indent(&entry.explanation(), "  "))?,
                false => writeln!(out, ": {}", entry.cause())?,
            }
        }
        if !self.is_clean() {
            writeln!(out, "To run one case again, add its id. `--export DIR` writes its source and classes.\n")?;
        }

        writeln!(
            out,
            "{:<16}{:>10}{:>10}{:>8}{:>8}{:>9}",
            "area", "required", "hotspot", "failed", "known", "skipped"
        )?;
        for (area, entries) in self.areas().chain([("all", &self.0[..])]) {
            let [required, habits] = [true, false].map(|required| {
                let run =
                    entries.iter().filter(|entry| entry.skipped.is_none() && entry.case.is_required() == required);
                format!("{}/{}", run.clone().filter(|entry| entry.failures.is_empty()).count(), run.count())
            });
            let [_, failed, known, skipped] = Verdict::ALL.map(|verdict| count(entries, verdict));
            writeln!(out, "{area:<16}{required:>10}{habits:>10}{failed:>8}{known:>8}{skipped:>9}")?;
        }
        writeln!(out)?;
        for reason in BTreeSet::from_iter(self.0.iter().filter_map(|entry| entry.skipped)) {
            writeln!(out, "{} skipped: {reason}", self.0.iter().filter(|entry| entry.skipped == Some(reason)).count())?;
        }
        writeln!(out, "{}", self.total())
    }

    /// A line for each case: id, tier, basis, verdict and cause.
    pub fn write_tsv(&self, out: &mut dyn Write) -> io::Result<()> {
        self.0.iter().try_for_each(|entry @ Entry { case, .. }| {
            let (verdict, cause) = (entry.verdict().word(), entry.cause().replace('\t', " "));
            writeln!(out, "{}\t{}\t{}\t{verdict}\t{cause}", case.id, case.tier, case.basis())
        })
    }

    /// One document, with counts for the whole and for each area.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let counted = |mut object: Value, entries: &[Entry]| {
            Verdict::ALL.iter().for_each(|&verdict| object[verdict.word()] = count(entries, verdict).into());
            object
        };
        let failure = |f: &Failure| json!({ "jvm": f.jvm, "cause": f.cause, "line": f.line, "stderr": f.stderr });
        let case = |entry: &Entry| {
            let mut case = entry.case.to_json();
            case["verdict"] = entry.verdict().word().into();
            case["seconds"] = (entry.time.as_millis() as f64 / 1e3).into();
            case["failures"] = entry.failures.iter().map(failure).collect();
            case
        };
        let area = |(name, entries): (&str, &[Entry])| {
            let mut area = counted(json!({ "name": name }), entries);
            area["cases"] = entries.iter().map(case).collect();
            area
        };
        let mut document = counted(json!({ "version": 1 }), &self.0);
        document["areas"] = self.areas().map(area).collect();
        writeln!(out, "{document:#}")
    }

    /// JUnit XML with a test suite for each area. A known failure counts as skipped.
    pub fn write_junit(&self, out: &mut dyn Write) -> io::Result<()> {
        let counts = |entries: &[Entry]| {
            let [_, failed, known, skipped] = Verdict::ALL.map(|verdict| count(entries, verdict));
            format!(r#"tests="{}" failures="{failed}" skipped="{}""#, entries.len(), known + skipped)
        };
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(out, r#"<testsuites name="jvmem conform" {}>"#, counts(&self.0))?;
        for (area, entries) in self.areas() {
            let area = xml(area);
            writeln!(out, r#"  <testsuite name="{area}" {}>"#, counts(entries))?;
            for entry @ Entry { case, .. } in entries {
                let (name, basis, time) = (case.name(), case.basis(), entry.time.as_secs_f64());
                write!(out, r#"    <testcase classname="{area}.{basis}" name="{name}" time="{time:.3}">"#)?;
                let cause = xml(entry.cause());
                match entry.verdict() {
                    Verdict::Passed => {}
                    Verdict::Failed => {
                        write!(out, r#"<failure message="{cause}">{}</failure>"#, xml(&entry.explanation()))?
                    }
                    Verdict::Known => write!(out, r#"<skipped message="known failure: {cause}"/>"#)?,
                    Verdict::Skipped => write!(out, r#"<skipped message="{cause}"/>"#)?,
                }
                writeln!(out, "</testcase>")?;
            }
            writeln!(out, "  </testsuite>")?;
        }
        writeln!(out, "</testsuites>")
    }

    /// A known-failures file that lists every case which failed, known or not.
    pub fn write_failures(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut failed = self.0.iter().filter(|entry| !entry.failures.is_empty());
        failed.try_for_each(|entry| writeln!(out, "{}  # {}", entry.case.id, entry.cause()))
    }
}

fn xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
