//! One case, and the text form of a file of them.

use std::fmt;

use super::Error;
use crate::{Basis, Rule};

/// What follows this in a program is the output that it should give, with ` | ` between lines.
const EXPECT: &str = "//>";

/// How much of the class library a case needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Tier {
    /// Objects, string literals, the JVM's own exceptions and println
    Core,
    /// Also strings, threads, reference objects and buffers
    Library,
    /// A whole JDK, 17 or later
    Jdk,
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Tier::Core => "core",
            Tier::Library => "library",
            Tier::Jdk => "jdk",
        })
    }
}

/// A line that a case should print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expected {
    /// The line, without its ending.
    pub text: String,
    /// Where the file of cases says so, from 1.
    pub line: usize,
}

/// A program whose main class is `Main`, and what it should do.
#[derive(Clone, Debug)]
pub struct Case {
    /// The area, a slash and a name, such as `heap/cycles`.
    pub id: String,
    /// What it shows.
    pub summary: String,
    /// How much of the class library it needs.
    pub tier: Tier,
    /// The rules that it tests: at least one.
    pub rules: Vec<Rule>,
    /// Options for the JVM, spelt as HotSpot does.
    pub options: Vec<String>,
    /// Its whole standard output: at least one line.
    pub output: Vec<Expected>,
    /// Its exit status.
    pub status: i32,
    /// The line of its file that it starts on, from 1.
    pub line: usize,
    /// The case as it is written.
    pub source: String,
}

impl Case {
    /// The part of the id before the slash, which also names its file.
    pub fn area(&self) -> &str {
        self.id.split_once('/').unwrap_or_default().0
    }

    /// The part of the id after the slash.
    pub fn name(&self) -> &str {
        self.id.split_once('/').unwrap_or_default().1
    }

    /// Whether every JVM has to pass it. If not, it records a habit of HotSpot's.
    pub fn is_required(&self) -> bool {
        self.rules.iter().all(|rule| matches!(rule.statement().basis, Basis::Required | Basis::Platform))
    }

    /// `required` or `hotspot`.
    pub fn basis(&self) -> &'static str {
        if self.is_required() { "required" } else { "hotspot" }
    }

    /// The ids of its rules.
    pub fn rule_ids(&self) -> Vec<&'static str> {
        self.rules.iter().map(|rule| rule.id()).collect()
    }

    /// Whether its id contains `filter`, or `filter` is the id of one of its rules.
    pub fn matches(&self, filter: &str) -> bool {
        self.id.contains(filter) || self.rules.iter().any(|rule| rule.id() == filter)
    }

    /// The text of a line of its file.
    pub(super) fn source_line(&self, line: usize) -> &str {
        self.source.lines().nth(line - self.line).unwrap_or_default()
    }

    /// Reads the file `AREA.cases`.
    pub(super) fn parse_all(area: &str, text: &str) -> Result<Vec<Case>, Error> {
        let lines: Vec<_> = (1..).zip(text.trim_start_matches('\u{feff}').lines()).collect();
        let starts = |line: &(usize, &str)| line.1.starts_with("===");
        let mut cases: Vec<Case> = Vec::new();
        for lines in lines.chunk_by(|_, next| !starts(next)).filter(|lines| starts(&lines[0])) {
            let fault = |cause| Error(format!("{area}.cases:{}: {cause}", lines[0].0));
            let case = Case::parse(area, lines).map_err(fault)?;
            if cases.iter().any(|earlier| earlier.id == case.id) {
                return Err(fault(format!("a second case is called {}", case.name())));
            }
            cases.push(case);
        }
        Ok(cases)
    }

    fn parse(area: &str, lines: &[(usize, &str)]) -> Result<Case, String> {
        let words: Vec<_> = lines[0].1.split_whitespace().collect();
        let ["===", name, tier, rules @ ..] = &words[..] else { return Err("expected `=== NAME TIER RULE...`".into()) };
        if !name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-') {
            return Err(format!("the name {name:?} has more than lower-case letters, digits and dashes"));
        }
        let tier = clap::ValueEnum::from_str(tier, false).map_err(|_| format!("there is no tier {tier:?}"))?;
        let rule = |id: &&str| match Rule::from_id(id) {
            Some(rule) if rule.statement().basis == Basis::Choice => Err(format!("{id} binds no other JVM")),
            rule => rule.ok_or_else(|| format!("there is no rule {id:?}")),
        };
        let expected = |&(line, text): &(usize, &str)| {
            let texts = text.split_once(EXPECT).into_iter().flat_map(|(_, texts)| texts.split(" | "));
            texts.map(|text| Expected { text: text.trim().into(), line }).collect::<Vec<_>>()
        };
        let mut head = lines[1..].iter().map(|(_, text)| text.trim()).take_while(|text| !text.starts_with("---"));
        let mut case = Case {
            id: format!("{area}/{name}"),
            summary: head.next().unwrap_or_default().into(),
            tier,
            rules: rules.iter().map(rule).collect::<Result<_, _>>()?,
            options: Vec::new(),
            output: lines.iter().flat_map(expected).collect(),
            status: 0,
            line: lines[0].0,
            source: lines.iter().map(|(_, text)| *text).collect::<Vec<_>>().join("\n").trim_end().into(),
        };
        for setting in head.filter(|text| !text.is_empty()) {
            match setting.split_once(':').map(|(key, value)| (key, value.trim())) {
                Some(("options", words)) => case.options = words.split_whitespace().map(str::to_owned).collect(),
                Some(("status", number)) => case.status = number.parse().map_err(|_| "the status is no number")?,
                // These are the compiler's.
                Some(("target" | "absent", _)) => {}
                _ => return Err(format!("{setting:?} is no setting")),
            }
        }
        let lacks = [
            (case.rules.is_empty(), "names no rule"),
            (case.summary.is_empty(), "has no summary"),
            (case.output.is_empty(), "expects no output, so a JVM that did nothing would pass"),
        ];
        lacks.iter().find(|(lacks, _)| *lacks).map_or(Ok(case), |(_, what)| Err(format!("{name} {what}")))
    }
}
