//! `jvmem demo`.

use std::io::Write;
use std::process::ExitCode;

use super::common::{Failure, Outcome};
use super::run::exit_code;
use crate::classpath::embedded;
use crate::report::areas::compare;
use crate::vm::{Options, RunError, nearest};

const MORE: &str = "\
The options are those of `jvmem run`, and come after the demo's own. The pictures are the model's.

Examples:
  jvmem demo
  jvmem demo moving-handles
  jvmem demo new -XX:+UseCompactObjectHeaders
  jvmem demo tlabs --gc-stress 1";

/// Run a built-in program on both machines, and show the seven areas
#[derive(clap::Args)]
#[command(override_usage = "jvmem demo [NAME] [OPTIONS]", after_help = MORE)]
pub struct Demo {
    /// List the demos
    #[arg(long)]
    list: bool,

    /// Print the demo's Java source instead of running it
    #[arg(long)]
    code: bool,

    /// A demo, then options of `jvmem run` [default: tour]
    #[arg(value_name = "NAME", allow_hyphen_values = true)]
    words: Vec<String>,
}

impl Demo {
    pub fn execute(mut self) -> Outcome {
        let mut out = anstream::stdout().lock();
        // After the first word, clap leaves our own flags among the others.
        let mut has = |flag: &str| self.words.extract_if(.., |word| word == flag).count() > 0;
        let (list, code) = (has("--list") || self.list, has("--code") || self.code);
        if list {
            let width = embedded::demos().iter().map(|demo| demo.name.len()).max().unwrap_or(0);
            embedded::demos().iter().try_for_each(|demo| writeln!(out, "{:width$}  {}", demo.name, demo.summary))?;
            return Ok(ExitCode::SUCCESS);
        }
        let (demo, given) = match self.words.split_first() {
            Some((name, rest)) if !name.starts_with('-') => (find(name)?, rest),
            _ => (&embedded::demos()[0], &self.words[..]),
        };
        if code {
            out.write_all(demo.source.as_bytes())?;
            return Ok(ExitCode::SUCCESS);
        }
        if let Some(late) = given.iter().find(|word| embedded::demos().iter().any(|demo| demo.name == *word))
            && !given.windows(2).any(|pair| pair[0] == "--allocator" && pair[1] == *late)
        {
            return Err(Failure::new(format!("name one demo, before the options: jvmem demo {late} [OPTIONS]")));
        }

        if given.iter().any(|word| word == "--report") {
            return Err(Failure::new("a demo draws its own pictures: --report is for `jvmem run`"));
        }

        let words: Vec<String> = demo.options.iter().map(|&word| word.into()).chain(given.iter().cloned()).collect();
        let mut options = Options::demo(demo);
        options.apply(&words)?;
        if options.jdk.is_some() {
            return Err(Failure::new("the demos run on the embedded library only: leave out --jdk"));
        }
        let comparison = compare(&options);
        if let Err(RunError::Start(error)) = &comparison.model.ending {
            return Err(error.clone().into());
        }
        out.write_all(comparison.story(demo, &words).as_bytes())?;
        match (comparison.agrees(), comparison.model.ending.and_then(|model| Ok(model | comparison.fast.ending?))) {
            (false, Ok(_)) => Ok(ExitCode::FAILURE),
            (_, ending) => exit_code(ending),
        }
    }
}

fn find(typed: &str) -> Result<&'static embedded::Demo, Failure> {
    let (demos, name) = (embedded::demos(), typed.trim().to_lowercase());
    demos.iter().find(|demo| demo.name == name || demo.main_class == typed).ok_or_else(|| {
        let names = || demos.iter().map(|demo| demo.name);
        let near = nearest(&name, names()).or_else(|| names().find(|known| known.contains(&name)));
        let hint = near.map(|near| format!(" Did you mean {near}?")).unwrap_or_default();
        Failure::new(format!("there is no demo {typed:?}.{hint} `jvmem demo --list` lists them."))
    })
}
