//! `jvmem gen`.

use std::path::PathBuf;
use std::process::ExitCode;

use rayon::prelude::*;

use super::common::{Failure, Outcome};
use crate::check::generate::{Plan, from_seed};

/// Write random programs that verify, end, and print the same on every JVM
#[derive(clap::Args)]
#[command(after_help = "Example:\n  jvmem gen --seed 1 --count 100 -o programs\n  java -cp programs/1 Main")]
pub struct Gen {
    /// The seed of the first program. The others count up from it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to write
    #[arg(long, default_value_t = 1)]
    count: u64,
    /// Each program goes to DIR/<seed>/
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

impl Gen {
    pub fn execute(self) -> Outcome {
        let end = self.seed.checked_add(self.count).ok_or_else(|| Failure::new("--seed plus --count is too large"))?;
        let write = |seed: u64| from_seed::<Plan>(seed).program().write(&self.output.join(seed.to_string()));
        (self.seed..end).into_par_iter().try_for_each(write)?;
        let plural = if self.count == 1 { "" } else { "s" };
        anstream::eprintln!("Wrote {} program{plural} to {}", self.count, self.output.display());
        Ok(ExitCode::SUCCESS)
    }
}
