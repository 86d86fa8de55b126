//! Runs a case on both machines, and says where they first part.

use serde_json::{Value, json};

use super::Case;
use super::machine::{self, Run};
use crate::check::graph::Node;

/// What a case may have exercised, in the order of [`Agreement::events`].
pub const EVENTS: [&str; 4] = ["collected with live data", "promoted", "refilled a TLAB", "ran threads"];

/// The errors that generated programs provoke.
const INTENDED_ERRORS: [&str; 3] =
    ["java.lang.Error", "java.lang.ExceptionInInitializerError", "java.lang.NoClassDefFoundError"];

/// What both machines did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Agreement {
    /// What the program printed.
    pub output: String,
    /// Which of [`EVENTS`] happened between its start and its last checkpoint.
    pub events: [bool; EVENTS.len()],
}

/// An agreement, or the first difference in words.
pub type Verdict = Result<Agreement, String>;

impl Case {
    /// Runs it on both machines in this process, which a fault of the fast one may crash.
    pub fn check(&self) -> Verdict {
        let run = |name, words| {
            let run = machine::run(&self.program, words);
            match &run.ending {
                Err(error) => Err(format!("{name} failed: {error}")),
                Ok(0) if run.stderr.is_empty() => Ok(run),
                Ok(status) => Err(format!("{name} ended with status {status}: {}", run.stderr.trim_end())),
            }
        };
        compare(run("the model", &self.settings.model)?, run("the fast machine", &self.settings.fast)?)
    }
}

pub(super) fn compare(model: Run, fast: Run) -> Verdict {
    compare_heaps(&model, &fast)?;
    compare_output(("the model", &model.stdout), ("the fast machine", &fast.stdout))?;
    // The machines share their linker, and would agree on its faults.
    let is_expected = |line: &&str| !line.ends_with("Error") || INTENDED_ERRORS.contains(line);
    if let Some(error) = model.stdout.lines().find(|line| !is_expected(line)) {
        return Err(format!("both machines threw {error}, which no generated program does"));
    }
    let collected = |run: &Run| {
        let [before, after] = run.sights.usage.map(|usage| usage.young_collections + usage.full_collections);
        after > before && run.sights.heaps.last().is_some_and(|heap| !heap.nodes.is_empty())
    };
    let [before, after] = fast.sights.usage;
    let events = [
        collected(&model) && collected(&fast),
        after.promoted > before.promoted,
        after.tlab_refills > before.tlab_refills,
        fast.sights.ran_threads,
    ];
    Ok(Agreement { output: model.stdout, events })
}

/// Names the first line in which two outputs differ.
pub(super) fn compare_output((name, output): (&str, &str), (other_name, other): (&str, &str)) -> Result<(), String> {
    let Some((line, a, b)) = first_difference(output.lines(), other.lines()) else { return Ok(()) };
    let [a, b] = [a, b].map(|line| line.map_or("nothing".into(), |line| format!("{line:?}")));
    Err(format!("in line {} of the output, {name} prints {a} and {other_name} prints {b}", line + 1))
}

/// An output differs too if one machine reaches fewer checkpoints, and says more about why.
fn compare_heaps(model: &Run, fast: &Run) -> Result<(), String> {
    for (checkpoint, (a, b)) in (1..).zip(model.sights.heaps.iter().zip(&fast.sights.heaps)) {
        let (what, a, b) = match first_difference(&a.nodes, &b.nodes) {
            _ if a.roots != b.roots => ("the roots are".into(), numbers(&a.roots), numbers(&b.roots)),
            Some((number, a, b)) => (format!("object #{number} is"), describe(a, model), describe(b, fast)),
            None => continue,
        };
        return Err(format!(
            "at checkpoint {checkpoint}, {what}\n  in the model:        {a}\n  in the fast machine: {b}"
        ));
    }
    Ok(())
}

fn first_difference<T: PartialEq>(
    a: impl IntoIterator<Item = T>,
    b: impl IntoIterator<Item = T>,
) -> Option<(usize, Option<T>, Option<T>)> {
    let (mut a, mut b) = (a.into_iter().fuse(), b.into_iter().fuse());
    let pairs = (0..).map(|at| (at, a.next(), b.next()));
    pairs.take_while(|(_, a, b)| a.is_some() || b.is_some()).find(|(_, a, b)| a != b)
}

fn numbers(objects: &[Option<usize>]) -> String {
    let number = |object: &Option<usize>| object.map_or("null".into(), |number| format!("#{number}"));
    format!("[{}]", objects.iter().take(SHOWN).map(number).collect::<Vec<String>>().join(", "))
}

/// How many fields or elements a description has.
const SHOWN: usize = 24;

fn describe(node: Option<&Node>, run: &Run) -> String {
    let Some(Node { class, hash, values, edges, .. }) = node else { return "missing".into() };
    let (hashed, values) = (if *hash == 0 { "" } else { " with a hash" }, &values[..values.len().min(SHOWN)]);
    format!("{}{hashed}, values {values:x?}, references {}", run.sights.names[class], numbers(edges))
}

pub(super) fn to_json(verdict: &Verdict) -> Value {
    match verdict {
        Ok(Agreement { output, events }) => json!({ "output": output, "events": events }),
        Err(difference) => json!({ "difference": difference }),
    }
}

pub(super) fn from_json(line: &str) -> Option<Verdict> {
    let mut value: Value = serde_json::from_str(line).ok()?;
    if let Some(difference) = value["difference"].as_str() {
        return Some(Err(difference.into()));
    }
    let events = serde_json::from_value(value.get_mut("events")?.take()).ok()?;
    Some(Ok(Agreement { output: value["output"].as_str()?.into(), events }))
}
