//! Dumps of a real JVM, against its own histogram.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::jvmem;

type Histogram = BTreeMap<String, (u64, u64)>;

fn tool(name: &str) -> Command {
    Command::new(PathBuf::from(std::env::var_os("JAVA_HOME").expect("JAVA_HOME names a JDK")).join("bin").join(name))
}

/// Adds up rows of a name, a count and bytes. A dump has fillers as `int[]`, and only the classes that are loaded.
fn histogram<'a>(rows: impl Iterator<Item = [&'a str; 3]>) -> Histogram {
    let mut histogram = Histogram::new();
    for [name, count, bytes] in rows.filter(|[name, ..]| *name != "java.lang.Class") {
        let total = histogram.entry(if name.contains("vm.Filler") && name.contains('[') { "[I" } else { name }.into());
        let total = total.or_default();
        *total = (total.0 + count.parse::<u64>().unwrap(), total.1 + bytes.parse::<u64>().unwrap());
    }
    histogram
}

/// Dumps `Held` to a file, and returns HotSpot's histogram of the same heap.
fn dump(folder: &Path, file: &str, flags: &[&str]) -> Histogram {
    let mut java = tool("java");
    java.args(flags).args(["-Xshare:off", "-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0", "-cp"]).arg(folder);
    let mut java = java.arg("Held").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    assert!(BufReader::new(java.stdout.take().unwrap()).lines().any(|line| line.unwrap() == "ready"));
    let jcmd = |words: &[&str]| tool("jcmd").arg(java.id().to_string()).args(words).output().unwrap().stdout;
    // The first collections let cleaners run.
    (0..2).for_each(|_| drop(jcmd(&["GC.class_histogram"])));
    jcmd(&["GC.heap_dump", folder.join(file).to_str().unwrap()]);
    let text = String::from_utf8(jcmd(&["GC.class_histogram"])).unwrap();
    drop(java.stdin.take());
    java.wait().unwrap();
    histogram(text.lines().filter_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [rank, count, bytes, name, ..] if rank.ends_with(':') => Some([name, count, bytes]),
        _ => None,
    }))
}

fn inspect(folder: &Path, arguments: &[&str]) -> Histogram {
    let (status, stdout, stderr) = jvmem(folder, &[&["inspect", "--format", "tsv"], arguments].concat());
    assert_eq!(status, 0, "{stderr}");
    histogram(stdout.lines().map(|line| line.split('\t').collect::<Vec<_>>().try_into().unwrap()))
}

#[test]
#[ignore = "needs a JDK"]
fn the_histogram_of_a_dump_is_hotspots_and_predicts_other_layouts() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/heap_review/Held.java");
    assert!(tool("javac").arg("-d").arg(folder).arg(source).status().unwrap().success());
    let mut modes = vec!["-XX:+UseCompressedOops", "-XX:-UseCompressedOops", "-XX:ObjectAlignmentInBytes=16"];
    let compact = "-XX:+UseCompactObjectHeaders";
    modes.extend(tool("java").args([compact, "-version"]).output().unwrap().status.success().then_some(compact));
    for (number, flag) in modes.into_iter().enumerate() {
        let file = format!("{number}.hprof");
        let (real, read) = (dump(folder, &file, &[flag]), inspect(folder, &[&file]));
        let differing: Vec<_> =
            real.keys().chain(read.keys()).filter(|&name| real.get(name) != read.get(name)).collect();
        let differing: Vec<_> = differing.into_iter().map(|name| (name, real.get(name), read.get(name))).collect();
        assert!(real.len() > 100 && differing.is_empty(), "{flag}: {differing:?}");

        let predicted = inspect(folder, &["0.hprof", flag]);
        for name in ["Held$Order", "Held$Worker", "[LHeld$Order;", "[S", "java.util.concurrent.ForkJoinPool"] {
            assert_eq!(predicted[name], real[name], "{flag}: {name}");
        }
    }
    let (_, report, _) = jvmem(folder, &["inspect", "0.hprof"]);
    assert!(report.contains("Held.orders = java.util.HashMap") && report.contains("300  \"customer3\""), "{report}");
}
