//! Five workloads on the safe interface of the optimized heap: `heap_workloads NAME [SIZE [THREADS]]`.
//!
//! Each makes the objects, stores and reads of the Java program of that name, by default in a heap of
//! 256 MiB, and prints its checksum. One untimed round comes before three timed ones.

mod cache;
mod handoff;
mod harness;
mod mixed_arrays;
mod ring;
mod trees;

use std::process::ExitCode;

use harness::run;

const USAGE: &str = "usage: heap_workloads Ring|Trees|MixedArrays|Cache|Handoff [SIZE [THREADS [HEAP_MIB]]]";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let numbers: Option<Vec<i32>> = arguments.iter().skip(1).map(|text| text.parse().ok().filter(|&n| n > 0)).collect();
    let (Some(name), Some(numbers)) = (arguments.first(), numbers.filter(|numbers| numbers.len() <= 3)) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    let number = |index: usize, default: i32| numbers.get(index).copied().unwrap_or(default);
    let (threads, mib) = (number(1, 1) as usize, number(2, 256) as usize);
    let result = match name.as_str() {
        "Ring" => run(&ring::Ring { steps: number(0, 40_000_000) }, threads, mib),
        "Trees" => run(&trees::Trees { nodes: number(0, 30_000_000) }, threads, mib),
        "MixedArrays" => run(&mixed_arrays::MixedArrays { steps: number(0, 6_000_000) }, threads, mib),
        "Cache" => run(&cache::Cache { steps: number(0, 1_000_000) }, threads, mib),
        "Handoff" => run(&handoff::Handoff::new(number(0, 40_000_000), threads), threads, mib),
        _ => {
            eprintln!("there is no workload named {name}\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    result.map_or_else(|error| harness::fail(&error), |()| ExitCode::SUCCESS)
}
