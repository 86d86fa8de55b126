//! Snapshots of `Shop.java`.

use std::fs;
use std::path::Path;

use jvmem::report::heap::{Inspection, Overrides, Query, Recording, Request, Snapshot};
use jvmem::vm::{Main, Options};
use serde_json::Value;

use super::jvmem;

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/heap_review");

fn options(folders: &[&str], words: &[&str]) -> Options {
    let class_path = std::env::join_paths(folders.iter().map(|folder| Path::new(HERE).join(folder))).ok();
    let mut options = Options { class_path, ..Options::new(Main::Class("Shop".into())) };
    options.apply(words).unwrap();
    options
}

fn shop(words: &[&str], request: &Request) -> Snapshot {
    Snapshot::take(options(&["classes"], words), request).unwrap()
}

fn at(point: &str) -> Request {
    Request { point: point.parse().unwrap(), ..Request::default() }
}

fn folded(fold: usize) -> Request {
    Request { fold, ..Request::default() }
}

/// `jvmem snapshot` with these words before `Shop` and after it.
fn command(folder: &Path, before: &[&str], after: &[&str]) -> (i32, String) {
    let classes = format!("{HERE}/classes");
    let (status, _, stderr) =
        jvmem(folder, &[&["snapshot", "--jdk", "embedded", "-cp", &classes], before, &["Shop"], after].concat());
    (status, stderr)
}

#[test]
fn version_1_of_the_text_is_this() {
    insta::assert_snapshot!(shop(&[], &folded(6)));
}

#[test]
fn two_threads_give_the_same_text_on_every_run_machine_and_collector() {
    let ways: [&[&str]; 6] = [
        &["--checked"],
        &["--seed", "7", "--checked"],
        &["--allocator", "free-list", "--references", "handles"],
        &["--gc-stress", "50"],
        &["--gc-stress", "200", "--checked"],
        &["-XX:-UseTLAB"],
    ];
    for request in [at("main"), at("peak"), at("Shop.java:34")] {
        let first = shop(&[], &request).to_string();
        for words in ways.into_iter().chain([&[][..]; 14]) {
            assert_eq!(shop(words, &request).differences(&first), None, "{words:?} at {}", request.point);
        }
    }
}

#[test]
fn without_a_seed_threads_run_in_order() {
    // `main` fills its own list before it waits, so the first hundred orders are its own.
    let request = Request { roots: vec!["Shop.main:second".into()], ..at("Shop.add:end#100") };
    let second_has = |seed: u64| shop(&["--checked", "--seed", &seed.to_string()], &request).objects_of("Shop$Order");
    assert!(second_has(0) == 0 && (1..20).any(|seed| second_has(seed) > 0));
}

#[test]
fn a_new_field_changes_only_the_lines_of_its_class_and_the_total() {
    let wider = Snapshot::take(options(&["wider", "classes"], &[]), &folded(6)).unwrap();
    let diff = wider.differences(&shop(&[], &folded(6)).to_string()).unwrap();
    let changed: Vec<_> = diff.lines().skip(2).filter(|line| line.starts_with(['+', '-'])).collect();
    let concerned =
        |line: &&str| ["Shop$Link", "total", " long added", " reference next"].iter().any(|s| line.contains(s));
    assert!(changed.len() > 10 && changed.iter().all(concerned), "{diff}");
}

#[test]
fn each_point_is_where_it_says() {
    for words in [&["--checked"][..], &[]] {
        let count = |point, class| shop(words, &at(point)).objects_of(class);
        assert_eq!([count("Shop.main", "Shop$Filler"), count("Shop.java:27", "Shop$Filler")], [0, 2]);
        assert_eq!([count("Shop.java:40", "Shop$Link"), count("Shop:40#8", "Shop$Link")], [0, 7]);
        assert_eq!([count("Link.<init>#3", "Shop$Link"), count("Shop.main:end", "Shop$Link")], [3, 50]);
        let has_scratch = |point| shop(words, &at(point)).to_string().contains("main/Shop.main:scratch = byte[100000]");
        assert_eq!([has_scratch("peak"), has_scratch("main")], [true, false]);
    }
}

fn inspect(snapshot: &Snapshot, path: &str) -> Value {
    let query = Query { top: 1000, path: Some(path.into()) };
    let heap = snapshot.heap(Overrides::default()).unwrap();
    serde_json::from_str(&Inspection::new(&heap, query, &|_| ()).json()).unwrap()
}

#[test]
fn folding_changes_no_size_of_a_class_or_a_layout_and_no_retained_size_of_a_named_object() {
    let recording = Recording::run(options(&["classes"], &[]), &Request::default()).unwrap();
    let whole = recording.snapshot(&folded(1000)).unwrap();
    assert!(!whole.to_string().contains(" holds "));
    for fold in [2, 3, 7, 20] {
        let snapshot = recording.snapshot(&folded(fold)).unwrap();
        assert_eq!(snapshot.to_string().parse().as_ref(), Ok(&snapshot));
        assert_eq!(snapshot.json().parse().as_ref(), Ok(&snapshot));
        for class in ["Shop$Filler", "ArrayList", "HashMap"] {
            let (short, long) = (inspect(&snapshot, class), inspect(&whole, class));
            assert_eq!((&short["live"]["bytes"], &short["layouts"]), (&snapshot.bytes().into(), &long["layouts"]));
            let retained = |report: &Value| -> Vec<_> {
                report["paths"].as_array().unwrap().iter().map(|row| row["retained_bytes"].as_u64().unwrap()).collect()
            };
            assert!(!retained(&long).is_empty() && retained(&short) == retained(&long), "{class} at {fold}");
        }
    }
}

#[test]
fn a_damaged_snapshot_is_refused_or_read_and_a_cut_one_says_where_it_ends() {
    let (snapshot, mut random) = (shop(&[], &folded(4)), fastrand::Rng::with_seed(1));
    for text in [snapshot.to_string(), snapshot.json()] {
        for length in (0..text.len() - 1).step_by(97).filter(|&length| length > 0 && text.is_char_boundary(length)) {
            assert!(text[..length].parse::<Snapshot>().unwrap_err().starts_with("at offset "), "{length}");
        }
        let mut refused = 0;
        for _ in 0..500 {
            let mut damaged: Vec<char> = text.chars().collect();
            let place = random.usize(..damaged.len());
            damaged[place] = random.choice("09 \n.[]{}\"\\x\u{e9}".chars().collect::<Vec<_>>()).unwrap();
            let heap = String::from_iter(damaged).parse().and_then(|read: Snapshot| read.heap(Overrides::default()));
            refused += usize::from(heap.map(|heap| Inspection::new(&heap, Query::default(), &|_| ())).is_err());
        }
        assert!(refused > 100, "{refused}");
    }
    let later = snapshot.to_string().replacen("snapshot 1", "snapshot 2", 1);
    assert!(later.parse::<Snapshot>().unwrap_err().contains("has version 2"));
}

#[test]
fn check_forgives_line_ends_and_shows_any_other_difference() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["shop é.heap", "shop.json"] {
        let (folder, file) = (folder.path(), folder.path().join(name));
        assert_eq!(command(folder, &["-o", name], &[]), (0, String::new()));
        let text = fs::read_to_string(&file).unwrap().replace('\n', "\r\n");
        fs::write(&file, &text).unwrap();
        assert_eq!(command(folder, &["--check", name], &[]), (0, String::new()));
        assert_eq!(jvmem(folder, &["diff", name, "shop é.heap", "--budget", "0"]).0, 0);
        fs::write(&file, text.replace("1, -2", "1, -3")).unwrap();
        let (status, stderr) = command(folder, &["--check", name], &[]);
        assert!(status == 1 && stderr.contains("1, -3") && stderr.lines().count() < 10, "{stderr}");
    }
}

#[test]
fn a_failed_run_leaves_the_old_snapshot() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, file) = (folder.path(), folder.path().join("old"));
    fs::write(&file, "old").unwrap();
    for (before, after, cause) in [
        (&[][..], &["exit", "3"][..], "failed with status 3"),
        (&["--at", "Shop.add", "-Xmx2m"], &["hog"], "failed with status 1"),
        (&["--at", "Shop.add#201"], &[], "the last hit was #200"),
        (&["--at", "Shop.java:3"], &[], "never came"),
        (&["--at", "oom"], &[], "never full"),
        (&["--at", "noon"], &[], "write main, peak"),
        (&["--root", "Shop.thinks"], &[], "Did you mean Shop.things?"),
    ] {
        let (status, stderr) = command(folder, &[&["-o", "old"], before].concat(), after);
        assert!(status == 2 && stderr.contains(cause), "{before:?}: {stderr}");
    }
    assert_eq!((fs::read_to_string(&file).unwrap(), fs::read_dir(folder).unwrap().count()), ("old".into(), 1));
    assert_eq!(command(folder, &["-o", "old", "--root", "Shop.head"], &["exit", "0"]).0, 0);
    assert!(fs::read_to_string(&file).unwrap().contains("total objects=50 bytes=1600"));
    assert_eq!(command(folder, &["-o", "old", "--at", "Shop.add", "--stop"], &["exit", "3"]).0, 0);
}

#[test]
fn a_full_heap_is_traced_to_its_holder_and_its_line_and_breaks_a_budget() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (name, holder) in [("full.hprof", "(local of Shop.main in thread main)"), ("full", "main/Shop.main:hog")] {
        assert_eq!(command(folder, &["-o", name, "--at", "oom", "-Xmx2m", "--show", "lines"], &["hog"]).0, 0);
        let (_, report, _) = jvmem(folder, &["inspect", name]);
        assert!(report.contains(&format!("{holder} = java.util.ArrayList")), "{report}");
        assert!(report.contains("long[], in Shop.main(Shop.java:44)"), "{report}");
    }
    assert_eq!(command(folder, &["-o", "calm", "--show", "addresses,bytes,space"], &[]).0, 0);
    let calm = fs::read_to_string(folder.join("calm")).unwrap();
    assert!(
        ["# address 0x", "04000000 01000000 feffffff", "unused in TLAB"].iter().all(|s| calm.contains(s)),
        "{calm}"
    );
    let (status, report, _) = jvmem(folder, &["diff", "calm", "full", "--budget", "10%"]);
    assert!(status == 1 && report.contains("main/Shop.main:hog.elementData[]"), "{report}");
}

#[test]
#[ignore = "needs a JDK"]
fn on_a_jdk_the_text_is_the_same_on_both_machines_and_has_none_of_its_start_up() {
    let jdk = std::env::var("JAVA_HOME").expect("JAVA_HOME names a JDK");
    let fast = shop(&["--jdk", &jdk, "-Duser.language=tr", "-Dpadding=more"], &Request::default());
    assert_eq!(shop(&["--jdk", &jdk, "--checked"], &Request::default()).differences(&fast.to_string()), None);
    assert!(fast.objects_of("Shop$Order") == 200 && fast.objects() < 700, "{fast}");
    assert!(fast.to_string().contains("-> JDK java.lang.System."), "{fast}");
}
