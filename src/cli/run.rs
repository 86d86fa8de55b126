//! `jvmem run`.

use std::process::ExitCode;
use std::sync::Arc;

use super::common::{Failure, Outcome};
use crate::report::run::Watch;
use crate::vm::{self, Ending, Options, RunError};

/// The exit status after a Violation: `EX_SOFTWARE`.
const VIOLATION: u8 = 70;

const OPTIONS: &str = "\
Options of java:
  -cp, -classpath, --class-path PATH   Folders, jars and dir/*
  -p, --module-path PATH
  -Dname=value  -ea  -da  -esa  @file  --add-opens  --add-exports  --add-modules  --enable-preview
  -Xms, -Xmx, -Xmn SIZE                The heap: initial size, limit, young generation
  -Xss SIZE                            The limit of each thread's stack [default: 1m]
  -XX:MaxMetaspaceSize=SIZE            The limit of the method area
  -XX:MaxDirectMemorySize=SIZE         The limit of direct buffers
  -XX:+HeapDumpOnOutOfMemoryError  -XX:HeapDumpPath=FILE
  -Xlog:gc                             Log each collection on stderr
  -XX:±UseTLAB  -XX:±DisableExplicitGC  -XX:+VerifyAfterGC
  -XX:±UseCompactObjectHeaders  -XX:±UseCompressedOops  -XX:±UseCompressedClassPointers
  -XX:ObjectAlignmentInBytes=N
  Choices of compiler and collector, such as -Xint and -XX:+UseG1GC, are accepted and change nothing.

Options of jvmem:
  --jdk HOME|embedded                  The class library [default: JAVA_HOME, java on PATH, embedded]
  --report                             Show the seven areas on stderr at exit
  --checked                            Run on the model, which checks every step against the spec
  --seed N                             Decide the model's schedule of threads [default: 0]
  --gc-stress N                        Collect at every Nth allocation
  --allocator bump|free-list           These four are choices of the model, and turn on --checked
  --references direct|handles
  --native-stack merged|separate
  --stack-allocation                   Put objects that cannot escape in their frame

Examples:
  jvmem run -cp app.jar:lib/* com.example.Main input.txt
  jvmem run -Xmx16m --report -jar app.jar
  jvmem run --checked --seed 7 Race.java";

/// Run a Java program, as `java` does
#[derive(clap::Args)]
#[command(
    override_usage = "jvmem run [OPTIONS] MAIN_CLASS | -jar FILE | -m MODULE | FILE.java [ARGS]...",
    after_help = OPTIONS,
    arg_required_else_help = true
)]
pub struct Run {
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let mut watch = Watch::default();
        let options = Options::parse(self.words, |option| watch.take(option))?;
        exit_code(vm::run_observed(Options { signals: true, ..options }, Some(Arc::new(watch))))
    }
}

/// The status that the process ends with after a run.
pub fn exit_code(ending: Ending) -> Outcome {
    let error = match ending {
        Ok(status) => return Ok(ExitCode::from(status as u8)),
        Err(RunError::Start(error)) => return Err(Failure::new(error)),
        Err(error) => error,
    };
    anstream::eprintln!("{error}");
    let RunError::Violation(violation) = &error else { return Ok(ExitCode::FAILURE) };
    anstream::eprintln!("`jvmem explain {}` states the rule.", violation.rule().id());
    Ok(ExitCode::from(VIOLATION))
}
