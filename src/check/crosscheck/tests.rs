use std::path::Path;

use super::compare::{compare, compare_output};
use super::{Case, Recipe, Summary, machine};
use crate::check::generate::{Plan, from_seed};

#[test]
fn the_machines_agree_and_most_programs_collect_with_live_data() {
    let mut summary = Summary::default();
    for seed in 0..150 {
        let verdict = from_seed::<Recipe>(seed).case().check();
        summary.add(&verdict.unwrap_or_else(|difference| panic!("seed {seed}: {difference}")));
    }
    assert!(summary.events[0] * 100 >= summary.passed * 80, "{summary}");
    assert!(summary.events.iter().all(|&count| count > 0), "{summary}");
    assert!(summary.never_reached().len() < 100, "a few probed programs execute most instructions: {summary}");
}

#[test]
fn the_machines_agree_on_every_case_that_once_differed() {
    let folders = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/crosscheck")).unwrap();
    let folders: Vec<_> = folders.map(|entry| entry.unwrap().path()).collect();
    assert!(!folders.is_empty());
    for folder in folders {
        assert_eq!(Case::load(&folder).unwrap().check().err(), None, "{}", folder.display());
    }
}

#[test]
fn a_seed_stands_for_the_same_program_as_in_gen() {
    assert_eq!(from_seed::<Recipe>(3).plan, from_seed::<Plan>(3));
}

#[test]
fn heaps_are_compared_even_if_the_output_is_the_same() {
    let run = |seed| {
        let case = from_seed::<Recipe>(seed).case();
        machine::Run { stdout: String::new(), ..machine::run(&case.program, &case.settings.model) }
    };
    assert!(compare(run(1), run(1)).is_ok());
    assert!(compare(run(1), run(2)).unwrap_err().starts_with("at checkpoint 1"));

    let mut damaged = run(1);
    let mut values = damaged.sights.heaps[0].nodes.iter_mut().flat_map(|node| &mut node.values);
    *values.next().unwrap() ^= 1;
    assert!(compare(run(1), damaged).unwrap_err().contains("object #"));
}

#[test]
fn a_missing_line_is_a_difference() {
    assert_eq!(compare_output(("a", "1\n2\n"), ("b", "1\r\n2\r\n")), Ok(()));
    let difference = compare_output(("a", "1\n2\n"), ("b", "1\n")).unwrap_err();
    assert_eq!(difference, "in line 2 of the output, a prints \"2\" and b prints nothing");
}

#[test]
fn a_saved_case_reads_back_unless_its_format_is_newer() {
    let (case, folder) = (from_seed::<Recipe>(1).case(), tempfile::tempdir().unwrap());
    case.save(folder.path(), "why").unwrap();
    assert_eq!(Case::load(folder.path()).unwrap(), case);
    std::fs::write(folder.path().join("case.json"), r#"{"format": 2}"#).unwrap();
    assert!(Case::load(folder.path()).unwrap_err().to_string().contains("its format is 2"));
}
