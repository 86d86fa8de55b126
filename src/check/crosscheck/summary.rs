//! What a campaign has covered.

use std::collections::BTreeSet;
use std::fmt;

use super::{Agreement, EVENTS};
use crate::check::generate::Program;
use crate::classfile::opcode;

/// Counts over the cases so far.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The cases on which all agree.
    pub passed: u64,
    /// The others.
    pub failed: u64,
    /// Of those that passed, how many had each of [`EVENTS`].
    pub events: [u64; EVENTS.len()],
    probed: u64,
    executed: BTreeSet<u8>,
}

impl Summary {
    /// Counts a case that passed.
    pub fn add(&mut self, agreement: &Agreement) {
        self.passed += 1;
        self.events.iter_mut().zip(agreement.events).for_each(|(count, happened)| *count += u64::from(happened));
        if let Some(opcodes) = Program::executed(&agreement.output) {
            self.probed += 1;
            self.executed.extend(opcodes);
        }
    }

    /// The instructions that no probed program has executed. `invokedynamic` needs a JDK, and is not among them.
    pub fn never_reached(&self) -> Vec<String> {
        let is_missing = |opcode: &u8| *opcode != opcode::INVOKEDYNAMIC && !self.executed.contains(opcode);
        (0..=opcode::JSR_W).filter(is_missing).filter_map(opcode::mnemonic).collect()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (event, count) in EVENTS.iter().zip(self.events).filter(|_| self.passed > 0) {
            writeln!(f, "{:5.1}% {event}", 100.0 * count as f64 / self.passed as f64)?;
        }
        if self.probed > 0 {
            let missing = Some(self.never_reached().join(" ")).filter(|list| !list.is_empty());
            let list = missing.unwrap_or_else(|| "none".into());
            let line = format!("Instructions never reached in the {} programs with probes: {list}", self.probed);
            writeln!(f, "{}", textwrap::fill(&line, textwrap::Options::new(100).subsequent_indent("  ")))?;
        }
        write!(f, "{} passed, {} failed", self.passed, self.failed)
    }
}
