use proptest::prelude::*;

use super::Release::{Jdk8, Jdk11, Jdk17, Jdk21, Jdk25};
use super::*;
use crate::Kind;

/// A descriptor letter per field; `*` before one makes it contended alone, and a digit names its group.
fn class(fields: &str) -> ClassFields<'static> {
    let mut class = ClassFields { origin: Origin::Boot, ..ClassFields::default() };
    let mut contended = None;
    for letter in fields.bytes() {
        match Kind::from_descriptor(letter) {
            Some(kind) => class.fields.push(DeclaredField { kind, contended: contended.take() }),
            None if letter == b'*' => contended = Some(Group::Alone),
            None => contended = Some(Group::Named(letter.into())),
        }
    }
    class
}

fn chain(release: Release, classes: &[ClassFields]) -> ClassLayout {
    let next = |above: Option<ClassLayout>, class| {
        Some(ClassLayout::new(Format::of(release), Contention::default(), above.as_ref(), class))
    };
    classes.iter().fold(None, next).unwrap()
}

fn settings(release: Release, options: &str, max_heap: Option<u64>) -> Result<Settings, FlagError> {
    let mut flags = Flags::default();
    for option in options.split_whitespace() {
        assert!(flags.parse(option)?, "{option}");
    }
    flags.finish(release, max_heap)
}

#[test]
fn references_follow_an_inherited_reference_only_on_25() {
    let hash_map = [class("LL"), class("LLIIIF")];
    assert_eq!(chain(Jdk21, &hash_map).offsets(), [36, 40, 20, 24, 28, 32]);
    assert_eq!(chain(Jdk25, &hash_map).offsets(), [20, 24, 28, 32, 36, 40]);
}

#[test]
fn a_hole_in_a_superclass_is_filled_only_from_17() {
    let classes = [class("J"), class("SB")];
    assert_eq!(chain(Jdk11, &classes).offsets(), [24, 26]);
    assert_eq!(chain(Jdk17, &classes).offsets(), [12, 14]);
}

#[test]
fn on_8_a_reference_takes_the_gap_only_if_nothing_else_does() {
    assert_eq!(chain(Jdk8, &[class("JL")]).offsets(), [16, 12]);
    assert_eq!(chain(Jdk8, &[class("JLB")]).offsets(), [16, 24, 12]);
    assert_eq!(chain(Jdk8, &[class("JBBBS")]).offsets(), [16, 14, 15, 24, 12]);
}

#[test]
fn contended_groups_go_by_name_on_8_and_by_declaration_on_17() {
    let classes = [class("2B1I*I2JI")];
    assert_eq!(chain(Jdk8, &classes).offsets(), [408, 276, 144, 416, 12]);
    assert_eq!(chain(Jdk17, &classes).offsets(), [152, 284, 416, 144, 12]);
}

#[test]
fn contended_is_ignored_in_application_classes() {
    let application = ClassFields { origin: Origin::Application, contended: true, ..class("*I") };
    assert_eq!(chain(Jdk17, &[application]).size(), 16);
}

#[test]
fn the_vm_adds_fields_to_boot_classes_only() {
    let string = ClassFields { name: b"java/lang/String", ..class("LBIZ") };
    let flags = AddedField { name: "flags", kind: Kind::Byte, offset: 18 };
    assert_eq!(chain(Jdk17, std::slice::from_ref(&string)).added(), [flags]);
    assert_eq!(chain(Jdk17, &[ClassFields { origin: Origin::Application, ..string }]).added(), []);
}

#[test]
fn each_concrete_event_gets_its_own_time_fields() {
    let root = ClassFields { name: b"jdk/internal/event/Event", untimed: true, ..class("") };
    let classes = [root, ClassFields { untimed: true, ..class("") }, class(""), class("")];
    assert_eq!([2, 3, 4].map(|depth| chain(Jdk21, &classes[..depth]).size()), [16, 32, 48]);
}

#[test]
fn a_huge_hierarchy_stops_at_the_limit() {
    let contention = Contention { padding: 8192, ..Contention::default() };
    let class = class(&"*J".repeat(65_535));
    let next =
        |above: Option<ClassLayout>, _| Some(ClassLayout::new(Format::default(), contention, above.as_ref(), &class));
    assert_eq!((0..9).fold(None, next).unwrap().size(), ClassLayout::TOO_LARGE);
}

#[test]
fn class_pointers_depend_on_compressed_references_until_11() {
    let header = |release| settings(release, "-XX:-UseCompressedOops", None).unwrap().format.header;
    assert_eq!([header(Jdk11), header(Jdk17)], [Header::Uncompressed, Header::Compressed]);
}

#[test]
fn a_large_heap_turns_compression_off_unless_the_alignment_grows() {
    let compressed =
        |options, gib: u64| settings(Jdk17, options, Some(gib << 30)).unwrap().format.compressed_references;
    assert!(compressed("", 31) && compressed("-XX:ObjectAlignmentInBytes=16", 63));
    assert!(!compressed("-XX:+UseCompressedOops", 32));
}

#[test]
fn compact_headers_need_25_and_compressed_class_pointers() {
    let compact = "-XX:+UseCompactObjectHeaders";
    assert_eq!(settings(Jdk25, compact, None).unwrap().format.header, Header::Compact);
    assert_eq!(settings(Jdk21, compact, None), Err(FlagError::NoCompactHeaders(Jdk21)));
    let dropped = settings(Jdk25, &format!("{compact} -XX:-UseCompressedClassPointers"), None).unwrap();
    assert_eq!((dropped.format.header, dropped.warnings.len()), (Header::Uncompressed, 1));
}

#[test]
fn malformed_flags_are_refused_and_foreign_ones_left_alone() {
    for option in [
        "-XX:UseCompressedOops",
        "-XX:+UseCompressedOops=1",
        "-XX:+ObjectAlignmentInBytes",
        "-XX:ObjectAlignmentInBytes=24",
        "-XX:ContendedPaddingWidth=é",
        "-XX:-CompactFields",
    ] {
        assert!(Flags::default().parse(option).is_err(), "{option}");
    }
    for option in ["-XX:+UseTLAB", "-Xmx1g", "-XX:", ""] {
        assert_eq!(Flags::default().parse(option), Ok(false));
    }
}

#[test]
fn sizes_take_units_and_never_overflow() {
    assert_eq!(["8", "2K", "0x10m", "1t"].map(parse_size), [8, 2 << 10, 16 << 20, 1 << 40].map(Some));
    assert_eq!(["", "k", "+1", "-1", "1.5g", "99999999999t"].map(parse_size), [None; 6]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn fields_are_aligned_inside_the_object_and_never_overlap(
        hierarchy in prop::collection::vec("([*12]{0,1}[ZSIJL]|[BCFDL]{1,3}){0,5}", 1..5),
        release in prop::sample::select(&Release::ALL[..]),
        header in prop::sample::select(&[Header::Compact, Header::Compressed, Header::Uncompressed][..]),
        compressed_references: bool,
    ) {
        let format = Format { release, header, compressed_references, alignment: 8 };
        let (mut above, mut taken) = (None, vec![(0, format.header_size())]);
        for fields in &hierarchy {
            let class = class(fields);
            let layout = ClassLayout::new(format, Contention::default(), above.as_ref(), &class);
            for (field, &offset) in class.fields.iter().zip(layout.offsets()) {
                prop_assert_eq!(offset % format.size_of(field.kind), 0);
                taken.push((offset, offset + format.size_of(field.kind)));
            }
            taken.sort();
            prop_assert!(taken.windows(2).all(|pair| pair[0].1 <= pair[1].0));
            prop_assert!(taken.last().unwrap().1 <= layout.size());
            above = Some(layout);
        }
    }
}
