//! `jvmem explain`.

use std::io::Write;
use std::process::ExitCode;

use super::common::{Failure, Outcome, nearest};
use crate::Rule;

/// Print a rule of the spec, or list the rules
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  jvmem explain heap.aligned\n  jvmem explain heap\n  jvmem explain")]
pub struct Explain {
    /// A rule's id, or the area before its dot for all rules of that area
    rule: Option<String>,
}

impl Explain {
    pub fn execute(self) -> Outcome {
        let mut out = anstream::stdout().lock();
        let ids = || Rule::ALL.iter().map(|rule| rule.id());
        let Some(typed) = self.rule.map(|typed| typed.trim().to_lowercase()) else {
            ids().try_for_each(|id| writeln!(out, "{id}"))?;
            return Ok(ExitCode::SUCCESS);
        };
        let wanted = |id: &str| id == typed || id.split('.').next() == Some(&typed);
        let rules: Vec<_> = Rule::ALL.iter().filter(|rule| wanted(rule.id())).map(|rule| rule.statement()).collect();
        if rules.is_empty() {
            let hint = nearest(&typed, ids()).map(|id| format!(" Did you mean {id}?")).unwrap_or_default();
            return Err(Failure::new(format!("there is no rule {typed:?}.{hint} `jvmem explain` lists them.")));
        }
        for (index, rule) in rules.iter().enumerate() {
            let gap = if index == 0 { "" } else { "\n" };
            writeln!(out, "{gap}{}\n{}", rule.id, textwrap::indent(&textwrap::fill(rule.text, 96), "  "))?;
            writeln!(out, "  {} · {} · spec/{}", rule.basis, rule.section, rule.page)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
