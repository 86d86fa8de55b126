//! `jvmem demo` and `jvmem run --report`. After a change to the pictures, `cargo insta review` updates the snapshots.

use std::process::Command;

use jvmem::classpath::embedded::{Demo, demos};
use jvmem::report::areas::picture::{Content, Picture, Role};
use jvmem::report::areas::{Comparison, compare};
use jvmem::vm::{self, Console, Options};
use unicode_width::UnicodeWidthStr;

fn jvmem(arguments: &[&str]) -> (Option<i32>, String, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_jvmem")).env_remove("CLICOLOR_FORCE").args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn options(demo: &Demo, more: &[&str]) -> Options {
    let mut options = Options::demo(demo);
    options.apply(&[demo.options, more].concat()).unwrap();
    options
}

/// Runs a demo on both machines, and expects of each what HotSpot prints.
fn compared(demo: &Demo, more: &[&str]) -> Comparison {
    let comparison = compare(&options(demo, more));
    for (machine, output) in [("model", &comparison.model), ("fast machine", &comparison.fast)] {
        let context = format!("{} {more:?} on the {machine}: {:?}", demo.name, output.ending);
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{context}");
        assert_eq!(String::from_utf8_lossy(&output.stdout), demo.output, "{context}");
        assert!(matches!(output.ending, Ok(0)), "{context}");
    }
    assert!(!comparison.scenes.is_empty(), "{} {more:?} shows nothing", demo.name);
    comparison
}

fn pictures(name: &str) -> Vec<Picture> {
    let demo = demos().iter().find(|demo| demo.name == name).unwrap();
    compared(demo, &[]).scenes.into_iter().map(|scene| scene.picture).collect()
}

#[test]
fn every_demo_prints_what_hotspot_does_with_a_collection_at_every_allocation() {
    demos().iter().for_each(|demo| _ = compared(demo, &["--gc-stress", "1"]));
}

#[test]
fn every_demo_prints_what_hotspot_does_on_every_model_heap() {
    for allocator in ["bump", "free-list"] {
        for references in ["direct", "handles"] {
            for tlabs in ["-XX:+UseTLAB", "-XX:-UseTLAB"] {
                let variant = ["--allocator", allocator, "--references", references, tlabs];
                demos().iter().for_each(|demo| _ = compared(demo, &variant));
            }
        }
    }
}

#[test]
fn every_demo_prints_what_hotspot_does_in_other_layouts_and_schedules() {
    let variants: [&[&str]; 3] = [
        &["-XX:+UseCompactObjectHeaders", "--seed", "1"],
        &["-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers", "--seed", "2"],
        &["-XX:ObjectAlignmentInBytes=32", "--native-stack", "separate", "--seed", "3"],
    ];
    variants.iter().for_each(|variant| demos().iter().for_each(|demo| _ = compared(demo, variant)));
}

#[test]
fn a_demo_prints_the_same_when_nobody_takes_its_pictures() {
    for demo in demos() {
        let (console, captured) = Console::capture();
        assert_eq!(vm::run(Options { checked: true, console, ..options(demo, &[]) }).unwrap(), 0);
        assert_eq!(captured.stdout(), demo.output.as_bytes(), "{}", demo.name);
    }
}

/// The method area counts the host's own structures, whose sizes differ between builds.
fn without_host_sizes(story: &str) -> String {
    let blur = |line: &str| {
        let is_size = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) || word.starts_with("KiB");
        line.split_whitespace()
            .filter(|word| !is_size(word))
            .fold("  [no sizes]".to_owned(), |line, word| line + " " + word)
    };
    let has_sizes = |line: &str| line.contains("(-XX:MaxMetaspaceSize)") || line.starts_with("  loader ");
    story.lines().map(|line| if has_sizes(line) { blur(line) } else { line.into() } + "\n").collect()
}

#[test]
fn the_pictures_are_those_of_the_snapshots() {
    for demo in demos() {
        let (status, story, stderr) = jvmem(&["demo", demo.name]);
        assert_eq!((status, &*stderr), (Some(0), ""), "{}", demo.name);
        assert!(story.lines().all(|line| line.width() <= 100 && !line.contains('\x1b')), "{story}");
        insta::assert_snapshot!(demo.name, without_host_sizes(&story));
    }
}

#[test]
fn the_tour_fits_one_screen_and_nothing_in_it_is_cut_off() {
    let (_, tour, _) = jvmem(&["demo"]);
    assert!(tour.lines().count() <= 46 && (1..=7).all(|area| tour.contains(&format!("\n{area}. "))), "{tour}");
    assert!(tour.lines().all(|line| line.width() < 100), "{tour}");
}

#[test]
fn a_move_rewrites_a_direct_reference_but_not_a_handle() {
    for (name, is_rewritten) in [("moving-direct", true), ("moving-handles", false)] {
        let [before, after] = &pictures(name)[..] else { panic!("{name} has two pictures") };
        assert!(before.objects.iter().zip(&after.objects).all(|(before, after)| after.address < before.address));
        let next = |picture: &Picture| {
            let is_next = |role: &Role| matches!(role, Role::Variable(field, _) if field.name == "next");
            picture.objects[1].parts.iter().find(|part| is_next(&part.role)).unwrap().bytes.clone()
        };
        assert_eq!(next(before) != next(after), is_rewritten, "{name}");
    }
}

#[test]
fn each_cell_lies_in_the_tlab_of_the_thread_that_made_it() {
    let cell = |stretch: &jvmem::report::areas::picture::Stretch| match &stretch.content {
        Content::Object { target, name, .. } if target.class == "Cell" => name.clone().zip(stretch.tlab.clone()),
        _ => None,
    };
    let mut cells: Vec<_> = pictures("tlabs")[0].heap.map.iter().filter_map(cell).collect();
    cells.sort();
    assert_eq!(cells, Vec::from_iter((0..8).map(|n| (format!("cells[{n}]"), ["even", "odd"][n % 2].to_owned()))));
}

/// The census sizes objects from their classes, and the heap from their shapes.
#[test]
fn without_tlabs_the_census_adds_up_to_the_heaps_own_count() {
    for demo in demos() {
        for scene in compared(demo, &["-XX:-UseTLAB"]).scenes {
            let heap = scene.picture.heap;
            assert_eq!(heap.classes.iter().map(|class| class.all.bytes).sum::<usize>(), heap.usage.used);
        }
    }
}

#[test]
fn bad_usage_is_status_2_with_its_cause() {
    for (arguments, cause) in [
        (&["demo", "freelist"][..], "Did you mean free-list?"),
        (&["demo", "handles"], "Did you mean moving-handles?"),
        (&["demo", "--gc-stress", "1", "frames"], "jvmem demo frames [OPTIONS]"),
        (&["demo", "frames", "--references", "handle"], "direct or handles"),
        (&["demo", "frames", "--report"], "for `jvmem run`"),
        (&["demo", "--jdk", "somewhere"], "embedded library"),
    ] {
        let (status, stdout, stderr) = jvmem(arguments);
        assert!(status == Some(2) && stdout.is_empty() && stderr.contains(cause), "{arguments:?}: {stderr}");
    }
}

#[test]
fn the_list_has_a_line_for_each_demo_and_code_prints_its_source() {
    let (_, list, _) = jvmem(&["demo", "--list"]);
    assert!(list.lines().map(|line| line.split(' ').next().unwrap()).eq(demos().iter().map(|demo| demo.name)));
    assert!(list.lines().all(|line| line.width() <= 100), "{list}");
    assert!(jvmem(&["demo", "frames", "--code"]).1.contains("public class Frames"));
}

#[test]
fn a_report_goes_to_stderr_and_both_machines_count_the_same_objects() {
    let classes = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/demos/classes/HeapOverflow");
    for machine in ["-Xint", "--checked"] {
        let (status, stdout, report) =
            jvmem(&["run", "--jdk", "embedded", machine, "--report", "-Xmx4m", "-cp", classes, "HeapOverflow"]);
        assert_eq!((status, stdout.lines().count()), (Some(0), 2), "{report}");
        let chunks = report.lines().find(|line| line.ends_with("  Chunk")).unwrap_or_else(|| panic!("{report}"));
        assert!(chunks.split_whitespace().eq("1 24 B 1 24 B Chunk".split(' ')), "{report}");
        assert!(report.contains("static Chunk kept") && report.lines().count() < 50, "{report}");
    }
}

#[test]
fn objects_in_frames_are_shown_there_and_take_no_heap() {
    let pictures = pictures("stack-allocation");
    let in_frames = |picture: &Picture| -> Vec<_> {
        let objects = picture.threads[0].frames.iter().flat_map(|frame| &frame.objects);
        objects.map(|object| (object.target.class.clone(), object.size)).collect()
    };
    assert_eq!(in_frames(&pictures[0]), [("Point".into(), 24), ("Point[]".into(), 24)]);
    assert_eq!(in_frames(&pictures[1]), []);
    assert_eq!(in_frames(&pictures[2]), [("Point".into(), 24)]);
    assert_eq!(pictures[2].heap.usage.used, pictures[1].heap.usage.used);
}
