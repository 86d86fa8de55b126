use std::collections::BTreeSet;

use super::*;
use crate::classfile::{ClassFile, Constant, ParseOptions};
use crate::classpath::embedded;

const GOOD: &str = "About the area.\r\n\r\n=== one core heap.casts\r\nWhat it shows.\r\noptions: -Xmx8m -ea\r\n\
                    status: 3\r\n--- main\r\nf(); //> a b | c\r\n\r\ng(); //> d\r\n";

#[test]
fn a_case_is_read_with_the_line_of_each_expectation() {
    let [case] = &Case::parse_all("heap", GOOD).unwrap()[..] else { panic!("not one case") };
    assert_eq!((&*case.id, &*case.summary, case.tier, case.status), ("heap/one", "What it shows.", Tier::Core, 3));
    assert_eq!(case.options, ["-Xmx8m", "-ea"]);
    let output: Vec<_> = case.output.iter().map(|expected| (&*expected.text, expected.line)).collect();
    assert_eq!(output, [("a b", 8), ("c", 8), ("d", 10)]);
    assert_eq!(case.source_line(10), "g(); //> d");
}

#[test]
fn one_rule_of_hotspots_makes_a_case_a_habit() {
    let basis = |rules| Case::parse_all("heap", &GOOD.replace("heap.casts", rules)).unwrap()[0].basis();
    assert_eq!(basis("heap.casts heap.copies"), "required");
    assert_eq!(basis("heap.casts heap.aligned"), "hotspot");
}

#[test]
fn a_faulty_case_is_refused_with_its_place_and_cause() {
    for (from, to, cause) in [
        (" heap.casts", "", "names no rule"),
        ("heap.casts", "heap.cast", "no rule \"heap.cast\""),
        ("heap.casts", "heap.coalesced", "binds no other JVM"),
        ("core", "kernel", "no tier"),
        ("=== one", "=== ../one", "lower-case letters"),
        ("//>", "//", "expects no output"),
        ("status: 3", "state: 3", "is no setting"),
        ("status: 3", "status: three", "no number"),
    ] {
        let error = Case::parse_all("heap", &GOOD.replace(from, to)).unwrap_err().to_string();
        assert!(error.starts_with("heap.cases:3: ") && error.contains(cause), "{error}");
    }
    let twice = GOOD.repeat(2);
    assert!(Case::parse_all("heap", &twice).unwrap_err().to_string().contains("a second case"));
}

#[test]
fn no_two_cases_are_the_same_program() {
    let (suite, mut seen) = (Suite::built_in().unwrap(), BTreeSet::new());
    for case in suite.cases() {
        assert!(seen.insert((suite.classes(case).unwrap(), &case.options)), "{} is a copy", case.id);
    }
}

/// The members of the class library that a case refers to, from `Main` on.
fn library_members(suite: &Suite, case: &Case) -> BTreeSet<String> {
    let (mut classes, mut pending, mut members) = (suite.classes(case).unwrap(), Vec::new(), BTreeSet::new());
    pending.extend(classes.keys().filter(|name| !name.starts_with("conform/")).cloned());
    while let Some(name) = pending.pop() {
        // Some cases hold a class that is malformed on purpose.
        let parse = |bytes| ClassFile::parse(bytes, ParseOptions::CHECKED).ok();
        let Some(file) = classes.remove(&name).and_then(parse) else { continue };
        for constant in (1..file.constant_count()).filter_map(|index| file.constant(index)) {
            match constant {
                Constant::Class(name) => pending.push(format!("{name}.class")),
                Constant::Fieldref(member) | Constant::Methodref(member) | Constant::InterfaceMethodref(member) => {
                    members.insert(format!("{}.{}", member.class, member.name));
                }
                _ => {}
            }
        }
    }
    members.retain(|member| ["java/", "sun/", "jdk/"].iter().any(|package| member.starts_with(package)));
    members
}

#[test]
fn the_lower_tiers_keep_to_their_part_of_the_library() {
    const CORE: [&str; 5] = [
        "java/lang/Object.<init>",
        "java/lang/Object.getClass",
        "java/lang/Class.getName",
        "java/lang/System.out",
        "java/io/PrintStream.println",
    ];
    let suite = Suite::built_in().unwrap();
    for case in suite.cases() {
        for member in library_members(&suite, case) {
            let is_throwable = ["Error.<init>", "Exception.<init>"].iter().any(|end| member.ends_with(end));
            let is_allowed = match case.tier {
                Tier::Core => CORE.contains(&&*member) || is_throwable && member.starts_with("java/lang/"),
                Tier::Library => embedded::find(member.split('.').next().unwrap().as_bytes()).is_some(),
                Tier::Jdk => true,
            };
            assert!(is_allowed, "{} uses {member}, which the tier {} lacks", case.id, case.tier);
        }
    }
}
