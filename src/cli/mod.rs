//! The command line. Each command parses its arguments, calls the library and prints.

mod common;
mod conform;
mod crosscheck;
mod demo;
mod diff;
mod explain;
mod r#gen;
mod inspect;
mod layout;
mod run;
mod snapshot;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// An executable model of the JVM's memory
#[derive(Parser)]
#[command(name = "jvmem", version, after_help = "Start with `jvmem demo`.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Demo),
    Run(run::Run),
    Layout(layout::Layout),
    Verify(verify::Verify),
    Conform(Box<conform::Conform>),
    Snapshot(snapshot::Snapshot),
    Inspect(inspect::Inspect),
    Diff(diff::Diff),
    Gen(r#gen::Gen),
    Crosscheck(crosscheck::Crosscheck),
    Explain(explain::Explain),
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse_from(verify::arguments()).command {
        Command::Demo(command) => command.execute(),
        Command::Run(command) => command.execute(),
        Command::Layout(command) => command.execute(),
        Command::Verify(command) => command.execute(),
        Command::Conform(command) => command.execute(),
        Command::Snapshot(command) => command.execute(),
        Command::Inspect(command) => command.execute(),
        Command::Diff(command) => command.execute(),
        Command::Gen(command) => command.execute(),
        Command::Crosscheck(command) => command.execute(),
        Command::Explain(command) => command.execute(),
    };
    outcome.unwrap_or_else(common::Failure::report)
}
