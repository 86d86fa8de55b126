//! Whole-process time of `jvmem run` on both machines, beside HotSpot's interpreter on the same JDK.
//!
//! It prints the tables of docs/performance.md. The commands run in turn, and each time is the best of its runs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use jvmem::classpath::Jdk;

const PROGRAMS: [&str; 8] = ["Calls", "Dispatch", "ArrayLoops", "Floats", "Maps", "Strings", "AllocTrees", "Pool"];

struct Bench {
    jdk: PathBuf,
    classes: tempfile::TempDir,
}

impl Bench {
    fn new(jdk: PathBuf) -> Bench {
        let classes = tempfile::tempdir().expect("a temporary folder");
        let folder =
            |name| Path::new(env!("CARGO_MANIFEST_DIR")).join("benches").join(name).read_dir().expect("sources");
        let sources = folder("programs").chain(folder("startup")).map(|entry| entry.expect("a source").path());
        let mut javac = Command::new(jdk.join("bin/javac"));
        javac.args(["--release", "17", "-d"]).arg(classes.path()).args(sources);
        assert!(javac.status().expect("javac starts").success());
        Bench { jdk, classes }
    }

    /// The seconds that HotSpot with these options, the fast machine and the model take. All must print the same.
    fn time(&self, program: &str, options: &[&str], runs: usize) -> [f64; 3] {
        let jvmem = |options: &[&str]| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_jvmem"));
            command.args(["run", "--jdk"]).arg(&self.jdk).args(options);
            command
        };
        let mut java = Command::new(self.jdk.join("bin/java"));
        java.args(options);
        let mut commands = [java, jvmem(&[]), jvmem(&["--checked"])];
        commands.iter_mut().for_each(|command| _ = command.arg("-cp").arg(self.classes.path()).arg(program));
        let (mut best, mut expected) = ([Duration::MAX; 3], None);
        for _ in 0..runs {
            for (command, best) in commands.iter_mut().zip(&mut best) {
                let start = Instant::now();
                let output = command.output().expect("the VM starts");
                *best = start.elapsed().min(*best);
                assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
                assert_eq!(&output.stdout, expected.get_or_insert_with(|| output.stdout.clone()), "{command:?}");
            }
        }
        best.map(|time| time.as_secs_f64())
    }

    fn table(&self, programs: &[&str], options: &[&str], runs: usize) {
        println!("| Program | `java {}`, ms | Fast, ms | Speed | Model, ms | Speed |", options.join(" "));
        println!("|---|---|---|---|---|---|");
        let mut logarithms = [0.0; 2];
        for program in programs {
            let [java, fast, model] = self.time(program, options, runs).map(|seconds| 1e3 * seconds);
            println!("| {program} | {java:.0} | {fast:.0} | {:.2}x | {model:.0} | {:.2}x |", java / fast, java / model);
            logarithms = [logarithms[0] + (java / fast).ln(), logarithms[1] + (java / model).ln()];
        }
        let [fast, model] = logarithms.map(|sum| (sum / programs.len() as f64).exp());
        println!("| Geometric mean | | | {fast:.2}x | | {model:.2}x |\n");
    }
}

fn main() {
    let Some(jdk) = Jdk::locate() else {
        return println!("Not measured: `jvmem run` is compared with a JDK, and neither JAVA_HOME nor PATH has one.");
    };
    let bench = Bench::new(jdk);
    bench.table(&["Hello", "HelloLambda"], &["-Xint", "-Xshare:off"], 20);
    bench.table(&PROGRAMS, &["-Xint"], 2);
}
