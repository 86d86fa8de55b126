//! The cases that a JVM is known to fail.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::{Case, Error, Suite};

/// The contents of a known-failures file: an id on each line, with `#` before a comment.
#[derive(Clone, Debug, Default)]
pub struct KnownFailures(BTreeSet<String>);

impl KnownFailures {
    /// Reads the file. An id that the suite lacks is an error, for it would excuse nothing.
    pub fn open(path: &Path, suite: &Suite) -> Result<KnownFailures, Error> {
        let text = fs::read_to_string(path).map_err(|error| Error::at(path, error))?;
        let ids = || suite.cases().iter().map(|case| case.id.as_str());
        let mut known = BTreeSet::new();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let id = line.split('#').next().unwrap_or_default().trim();
            if !id.is_empty() && !ids().any(|other| other == id) {
                let hint = crate::vm::nearest(id, ids()).map(|id| format!(" Did you mean {id}?")).unwrap_or_default();
                return Err(Error(format!("{}:{number}: there is no case {id:?}.{hint}", path.display())));
            }
            known.insert(id.into());
        }
        Ok(KnownFailures(known))
    }

    /// Whether the case is listed.
    pub fn contains(&self, case: &Case) -> bool {
        self.0.contains(&case.id)
    }
}
