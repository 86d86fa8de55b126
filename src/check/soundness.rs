//! Whatever the verifier lets through is safe to run. The fast machine's `unsafe` code rests on this.

use arbitrary::{Arbitrary, Unstructured};

use super::generate::{Plan, Program};
use super::mutate::mutate;
use crate::vm::{self, Console, Main, Options, RunError};

/// A mutant may loop for ever. No generated program takes this many instructions.
const FUEL: u64 = 1_000_000;

/// How far a mutant got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reached {
    /// It was refused, did not end, or ended differently under another schedule, stack or heap.
    Model,
    /// It ran to a normal end on both machines.
    End,
    /// It threw an exception on both.
    Exception,
}

/// Changes one class of a generated program, as `choices` decide, and runs it. Panics if the model finds a rule
/// broken, or if the fast machine does not do what the model does.
pub fn verified_code_runs_safely(plan: &Plan, choices: &[u8]) -> Reached {
    let (mut program, mut choices) = (plan.program(), Unstructured::new(choices));
    let generated: Vec<_> = program.generated().map(|(name, file)| (name.to_owned(), file)).collect();
    let (name, file) = choices.choose(&generated).expect("every program has a class of its own");
    let mutant = mutate(file, &mut choices).into();
    program.classes.iter_mut().find(|(known, _)| known == name).expect("it is the program's").1 = mutant;

    let Some(expected) = outcome(&program, "--checked -Xmx4m --gc-stress 40") else { return Reached::Model };
    let refused = ["VerifyError", "ClassFormatError"].iter().any(|error| expected.2.contains(error));
    if refused || outcome(&program, "--references handles --seed 1 -Xmx8m -Xss200k").as_ref() != Some(&expected) {
        return Reached::Model;
    }
    assert_eq!(outcome(&program, "-Xmx4m --gc-stress 30 -XX:+VerifyAfterGC"), Some(expected.clone()));
    if expected.0 == 0 { Reached::End } else { Reached::Exception }
}

/// The exit status, the output, and the first lines of errors.
fn outcome(program: &Program, words: &str) -> Option<(i32, Vec<u8>, String)> {
    let (console, captured) = Console::capture();
    let mut options = Options { classes: program.classes.clone(), console, ..Options::new(Main::Class("Main".into())) };
    options.apply(&words.split(' ').collect::<Vec<_>>()).expect("the options are right");
    options.fuel = options.checked.then_some(FUEL);
    match vm::run(options) {
        Ok(status) => {
            let errors = String::from_utf8_lossy(&captured.stderr()).lines().take(2).collect();
            Some((status, captured.stdout(), errors))
        }
        Err(RunError::OutOfFuel(_) | RunError::Deadlock(_)) => None,
        Err(error) => panic!("{words}: {error}\n{}", program.listing()),
    }
}

/// An input of the fuzzer.
#[derive(Debug)]
pub struct Mutant {
    /// The program before the change.
    pub plan: Plan,
    /// What decides the change.
    pub choices: [u8; 128],
}

impl<'a> Arbitrary<'a> for Mutant {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Mutant> {
        Ok(Mutant { choices: input.arbitrary()?, plan: input.arbitrary()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::generate::from_seed;

    #[test]
    fn mutants_that_verify_break_no_rule_and_run_alike_on_both_machines() {
        let count = std::env::var("JVMEM_MUTANTS").map_or(200, |count| count.parse().unwrap());
        let run = |seed| {
            let Mutant { plan, choices } = from_seed(seed);
            std::panic::catch_unwind(|| verified_code_runs_safely(&plan, &choices))
                .unwrap_or_else(|_| panic!("seed {seed}"))
        };
        let reached: Vec<_> = (0..count).map(run).collect();
        let share = |how: Reached| reached.iter().filter(|&&reached| reached == how).count();
        assert!(share(Reached::End) > reached.len() / 10 && share(Reached::Exception) > 0, "{reached:?}");
    }
}
