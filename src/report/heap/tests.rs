//! Inspects small dumps whose answers are known.

use std::io::Write;

use super::hprof::{ClassDump, RootKind, Writer, width};
use super::*;
use crate::Kind::{self, Byte, Int, Long, Reference};

const OBJECT: u64 = 0x10;
const STRING: u64 = 0x20;
const LIST: u64 = 0x30;
const OBJECTS: u64 = 0x40;
const SHOP: u64 = 0x50;
const REFERENCE: u64 = 0x60;
const LINK: u64 = 0x70;

/// `Shop.names` is a list of `names` with two spare places, and `Shop.head` starts a chain of `links`.
/// A weak reference and nothing else refers to one more link.
fn shop(names: &[&str], links: u64) -> Vec<u8> {
    let mut dump = Writer::new("hotspot=17 header=12 references=4 alignment=8");
    let mut class = |id, name: &str, fields: &[(&str, Kind)], statics: &[(&str, u64)]| {
        dump.class(&ClassDump {
            id,
            name: name.as_bytes(),
            superclass: if id == OBJECT { 0 } else { OBJECT },
            fields: fields.iter().map(|&(name, kind)| (name.as_bytes(), kind)).collect(),
            statics: statics.iter().map(|&(name, bits)| (name.as_bytes(), Reference, bits)).collect(),
            data_length: fields.iter().map(|&(_, kind)| width(kind)).sum(),
            ..ClassDump::default()
        })
    };
    class(OBJECT, "java/lang/Object", &[], &[]);
    class(STRING, "java/lang/String", &[("value", Reference), ("coder", Byte), ("hash", Int)], &[]);
    class(LIST, "java/util/ArrayList", &[("elementData", Reference)], &[]);
    class(OBJECTS, "[Ljava/lang/Object;", &[], &[]);
    class(SHOP, "Shop", &[], &[("names", 0x100), ("head", 0x10000)]);
    class(REFERENCE, "java/lang/ref/Reference", &[("referent", Reference)], &[]);
    class(LINK, "Link", &[("next", Reference), ("id", Long)], &[]);

    let strings: Vec<u64> = (0..names.len() as u64).map(|number| 0x1000 + 16 * number).collect();
    dump.instance(0x100, None, LIST, [(Reference, 0x108)].into_iter());
    dump.array(0x108, None, (OBJECTS, Reference), [&strings[..], &[0, 0]].concat().into_iter());
    for (&id, name) in strings.iter().zip(names) {
        dump.instance(id, None, STRING, [(Reference, id + 8), (Byte, 0), (Int, 0)].into_iter());
        dump.array(id + 8, None, (0, Byte), name.bytes().map(u64::from));
    }
    for number in 0..=links {
        let (id, is_last) = (0x10000 + 8 * number, number + 1 >= links);
        dump.instance(id, None, LINK, [(Reference, if is_last { 0 } else { id + 8 }), (Long, number)].into_iter());
    }
    dump.instance(0x110, None, REFERENCE, [(Reference, 0x10000 + 8 * links)].into_iter());
    dump.root(0x110, RootKind::JniGlobal, 0, 0);
    dump.finish()
}

fn open(bytes: &[u8]) -> Result<Heap, String> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    Heap::open(file.path(), Overrides::default()).map_err(|error| error.to_string())
}

fn report(bytes: &[u8], path: Option<&str>) -> String {
    let query = Query { path: path.map(String::from), ..Query::default() };
    anstream::adapter::strip_str(&Inspection::new(&open(bytes).unwrap(), query, &|_| ()).to_string()).to_string()
}

#[test]
fn the_report_accounts_for_every_byte() {
    insta::assert_snapshot!(report(&shop(&["ann", "b\x1b[0m", "ann", "ann", "b\x1b[0m", "cy"], 100), None));
}

#[test]
fn a_path_counts_its_repeated_steps() {
    let report = report(&shop(&[], 100_000), Some("0xd34f8"));
    assert!(report.ends_with("24  0xd34f8  Shop.head.next{99999} = Link\n"), "{report}");
}

#[test]
fn a_gzipped_dump_may_have_several_members() {
    let dump = shop(&["ann"], 3);
    let gzip = |part: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(part).and_then(|()| encoder.finish()).unwrap()
    };
    let packed = [gzip(&dump[..200]), gzip(&dump[200..])].concat();
    assert_eq!(open(&packed).unwrap().tsv(), open(&dump).unwrap().tsv());
    assert!(open(&packed[..packed.len() - 20]).err().unwrap().contains("of what it unpacks to"));
}

#[test]
fn a_dump_that_is_cut_anywhere_is_refused_with_an_offset() {
    let dump = shop(&["ann"], 2);
    for length in 0..dump.len() {
        let error = Heap::read(dump[..length].to_vec().into(), Overrides::default()).err().unwrap();
        assert!(error.starts_with("at offset ") && (length < 17 || error.contains("cut off")), "{length}: {error}");
    }
}

#[test]
fn a_damaged_dump_is_refused_or_adds_up() {
    let (dump, mut random) = (shop(&["ann", "ann"], 3), fastrand::Rng::with_seed(1));
    for _ in 0..5000 {
        let mut damaged = dump.clone();
        damaged[random.usize(..dump.len())] = [0, 1, 8, 0x10, 0x20, 0x40, 0xff, random.u8(..)][random.usize(..8)];
        match Heap::read(damaged.into(), Overrides::default()) {
            Ok(heap) => {
                let inspection = Inspection::new(&heap, Query::default(), &|_| ());
                let total: u64 = heap
                    .tsv()
                    .lines()
                    .map(|line| line.rsplit('\t').next()?.parse::<u64>().ok())
                    .sum::<Option<_>>()
                    .unwrap();
                assert_eq!(inspection.live.bytes + inspection.unreachable.bytes, total, "{inspection}");
            }
            Err(error) => assert!(error.starts_with("at offset "), "{error}"),
        }
    }
}

#[test]
fn growth_is_named_by_class_and_by_path_and_held_to_a_budget() {
    let growth = |budget: &str| {
        let usage = |dump: Vec<u8>| Usage::new(&open(&dump).unwrap());
        Growth::new(usage(shop(&["ann"], 10)), usage(shop(&["ann", "bob", "cy"], 12)), budget.parse().ok(), 20)
    };
    insta::assert_snapshot!(anstream::adapter::strip_str(&growth("151").to_string()));
    let over = ["151", "152", "1k", "1KiB", "0", "20%", "40%"].map(|budget| growth(budget).is_over_budget());
    assert_eq!(over, [true, false, false, false, true, true, false]);
    assert!(["", "-1", "-1%", "NaN%", "1.5", "ten"].iter().all(|budget| budget.parse::<Budget>().is_err()));
}

#[test]
fn hidden_classes_have_the_names_that_java_gives_them() {
    for (dumped, name, stable) in [
        ("p/A$$Lambda$14+0x0000000800c01000", "p.A$$Lambda$14/0x0000000800c01000", "p.A$$Lambda"),
        ("[Lp/A$$Lambda+0x7f;", "[Lp.A$$Lambda/0x7f;", "p.A$$Lambda[]"),
        ("p/A$$Lambda$1/1831932724", "p.A$$Lambda$1/1831932724", "p.A$$Lambda"),
        ("p/C+1", "p.C+1", "p.C+1"),
    ] {
        let mut dump = Writer::new("");
        dump.class(&ClassDump { id: 8, name: dumped.as_bytes(), ..ClassDump::default() });
        let heap = open(&dump.finish()).unwrap();
        assert_eq!((&*heap.dump.classes[0].name, &*heap.dump.classes[0].stable_name()), (name, stable));
    }
}
