//! Five workloads on the safe interface of the optimized heap: `heap_workloads NAME [SIZE [THREADS]]`.
//!
//! Each makes the objects, stores and reads of the program of that name in `java/`, and prints its checksum. One
//! untimed round comes before three timed ones. A fourth argument replaces the heap size of 256 MiB.

mod cache;
mod handoff;
mod harness;
mod mixed_arrays;
mod ring;
mod trees;

use std::process::ExitCode;

use harness::{Report, run};
use jvmem::gc::Error;

const USAGE: &str = "usage: heap_workloads Ring|Trees|MixedArrays|Cache|Handoff [SIZE [THREADS [HEAP_MIB]]]";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let numbers: Option<Vec<i32>> = arguments.iter().skip(1).map(|text| text.parse().ok().filter(|&n| n > 0)).collect();
    let (Some(name), Some(numbers)) = (arguments.first(), numbers.filter(|numbers| numbers.len() <= 3)) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    match run_named(name, &numbers) {
        Some(Ok(report)) => report.print(),
        Some(Err(error)) => harness::fail(&error),
        None => {
            eprintln!("there is no workload named {name}\n{USAGE}");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}

fn run_named(name: &str, numbers: &[i32]) -> Option<Result<Report, Error>> {
    let number = |index: usize, default: i32| numbers.get(index).copied().unwrap_or(default);
    let (threads, mib) = (number(1, 1) as usize, number(2, 256) as usize);
    Some(match name {
        "Ring" => run(&ring::Ring { steps: number(0, 40_000_000) }, threads, mib),
        "Trees" => run(&trees::Trees { nodes: number(0, 30_000_000) }, threads, mib),
        "MixedArrays" => run(&mixed_arrays::MixedArrays { steps: number(0, 6_000_000) }, threads, mib),
        "Cache" => run(&cache::Cache { steps: number(0, 1_000_000) }, threads, mib),
        "Handoff" => run(&handoff::Handoff::new(number(0, 40_000_000), threads), threads, mib),
        _ => return None,
    })
}

/// The checksums are what HotSpot 25 prints for the same size and two threads.
#[test]
fn each_workload_agrees_with_its_java_program_in_a_tight_heap() {
    for (name, size, mib, checksum) in [
        ("Ring", 300_000, 1, 6590232252503720448),
        ("Trees", 300_000, 16, -1379875234802573952),
        ("MixedArrays", 50_000, 4, 320782111609166993),
        ("Cache", 100_000, 84, -2052682750671522268),
        ("Handoff", 300_000, 2, 413966540788875264),
    ] {
        assert_eq!(run_named(name, &[size, 2, mib]).unwrap().unwrap().checksum, checksum, "{name}");
    }
}
