//! Allocation, headers, fields and elements, on one thread.

use super::*;
use crate::gc::Error;
use crate::layout::{MarkWord, Release};

#[test]
fn a_bad_configuration_is_an_error_that_names_the_cause() {
    let refusal = |config| Heap::new(config).unwrap_err().to_string();
    let with = |format| Config { format, ..Config::default() };
    let format = Format::default();
    assert!(refusal(with(Format { compressed_references: false, ..format })).contains("uncompressed references"));
    assert!(refusal(with(Format { header: Header::Uncompressed, ..format })).contains("class pointers"));
    assert!(refusal(with(Format { alignment: 16, ..format })).contains("alignment"));
    for max in [0, Config::SMALLEST - 1, Config::LARGEST + 1, usize::MAX] {
        assert!(matches!(Heap::new(config(max)), Err(Error::Max(_))));
    }
    assert!(matches!(Heap::new(Config { initial: Some(2 << 20), ..config(1 << 20) }), Err(Error::Initial { .. })));
    assert!(matches!(Heap::new(Config { workers: Some(0), ..config(1 << 20) }), Err(Error::Workers(0))));
}

#[test]
fn extreme_configurations_work() {
    for max in [Config::SMALLEST, 5001, 1 << 20, Config::LARGEST] {
        for (young, workers) in [(None, None), (Some(0), Some(1)), (Some(usize::MAX), Some(Config::MAX_WORKERS))] {
            let runtime = Runtime::new(Config { young, workers, ..config(max) }, 1);
            assert!(runtime.heap.0.eden.reserved.end <= 1 << 32, "every word has a reference");
            let mut thread = runtime.attach();
            for tag in 0..100 {
                thread.push(0, tag).unwrap();
                (0..10).for_each(|garbage| _ = thread.node(garbage));
            }
            for scope in [Scope::Young, Scope::Full] {
                thread.collect(scope);
                assert!(thread.tags(0).eq((0..100).rev()));
            }
        }
    }
}

#[test]
fn bumped_memory_is_zero_after_eden_was_dirty_and_the_thread_was_away() {
    let mut thread = Runtime::new(config(256 << 10), 1).attach();
    let (memory, mut bumped) = (thread.raw.memory(), 0);
    for round in 0..50_000 {
        if round % 7 == 0 {
            thread.raw.leave();
            thread.raw.enter();
        }
        // SAFETY: a node has 24 bytes, and its header is written at once.
        unsafe {
            let Some(node) = thread.raw.bump(24) else {
                thread.node(u32::MAX);
                continue;
            };
            assert_eq!([0, 8, 16].map(|offset| memory.load(node, offset, Kind::Long)), [0; 3]);
            memory.store(node, 0, Kind::Long, MarkWord::FRESH.0);
            memory.store(node, 8, Kind::Int, thread.node.0.into());
            memory.store(node, TAG, Kind::Int, u32::MAX.into());
        }
        bumped += 1;
    }
    assert!(bumped > 45_000 && thread.raw.usage().young_collections > 10);
}

#[test]
fn old_memory_is_zero_when_it_is_used_again() {
    let mut thread = Runtime::new(config(64 << 20), 1).attach();
    let shape = thread.array_shape(Kind::Byte);
    // The long ones make the heap return memory to the system.
    for length in [100, 70_000, 40 << 20, 3000, 30 << 20] {
        let array = thread.allocate(Request { shape, length, long_lived: true }).unwrap();
        let mut bytes = vec![1; length as usize];
        thread.raw.read_bytes(array, 16, &mut bytes).unwrap();
        assert!(bytes == vec![0; bytes.len()]);
        bytes.fill(0xff);
        thread.raw.write_bytes(array, 16, &bytes).unwrap();
        thread.collect(Scope::Full);
    }
}

#[test]
fn a_primitive_array_can_be_used_at_any_width_and_alignment() {
    let mut thread = Runtime::new(config(1 << 20), 0).attach();
    let shape = thread.array_shape(Kind::Byte);
    for (kind, bits) in [(Kind::Byte, 0x81), (Kind::Char, 0x8182), (Kind::Int, 0x8182_8384), (Kind::Long, !7 << 3)] {
        for offset in 16..25 {
            let (array, raw) = (thread.allocate(Request::array(shape, 24)).unwrap(), &mut thread.raw);
            raw.store(array, offset, kind, bits).unwrap();
            let (mut actual, mut expected) = ([0; 24], [0; 24]);
            raw.read_bytes(array, 16, &mut actual).unwrap();
            expected[offset - 16..][..8].copy_from_slice(&bits.to_le_bytes());
            assert_eq!(actual, expected);
            assert_eq!(raw.compare_exchange(array, offset, kind, 1, 2), Ok(bits));
            assert_eq!(raw.compare_exchange(array, offset, kind, bits, 3), Ok(bits));
            assert_eq!((raw.load(array, offset, kind), raw.length(array)), (Ok(3), Ok(24)));
        }
    }
}

#[test]
fn overlapping_copies_behave_as_memmove() {
    let mut thread = Runtime::new(Config { format: compact(), ..config(1 << 20) }, 0).attach();
    for kind in [Kind::Byte, Kind::Char, Kind::Int, Kind::Long] {
        let (shape, at) = (thread.array_shape(kind), |index: usize| compact().element_offset(kind, index as u32));
        for (from, to, count) in (0..9 * 9 * 14).map(|case| (case % 9, case / 9 % 9, case / 81)) {
            let (array, raw) = (thread.allocate(Request::array(shape, 24)).unwrap(), &mut thread.raw);
            let mut expected: Vec<u64> = (1..=24).collect();
            (0..24).for_each(|index| raw.store(array, at(index), kind, expected[index]).unwrap());
            raw.copy((array, at(from)), (array, at(to)), kind, count).unwrap();
            expected.copy_within(from..from + count, to);
            assert!((0..24).map(|index| raw.load(array, at(index), kind).unwrap()).eq(expected), "{kind} {from} {to}");
        }
    }
}

#[test]
fn references_copied_into_an_old_array_stay_alive() {
    let mut thread = Runtime::new(config(1 << 20), 2).attach();
    let shape = thread.array_shape(Kind::Reference);
    let [young, old] =
        [false, true].map(|long_lived| thread.allocate(Request { shape, length: 9, long_lived }).unwrap());
    for index in 0..9 {
        let node = thread.node(index as u32);
        thread.set(young, 16 + 4 * index, node);
    }
    thread.raw.copy((young, 16), (old, 16), Kind::Reference, 8).unwrap();
    thread.raw.copy((old, 16), (old, 20), Kind::Reference, 8).unwrap();
    thread.collect(Scope::Young);
    assert!((0..9).map(|index| thread.tag(thread.get(old, 16 + 4 * index))).eq([0, 0, 1, 2, 3, 4, 5, 6, 7]));
}

#[test]
fn an_object_ages_in_its_mark_word_until_it_is_promoted() {
    let mut thread = Runtime::new(Config { format: Format::of(Release::Jdk17), ..config(1 << 20) }, 1).attach();
    thread.push(0, 7).unwrap();
    for age in 1..=MarkWord::MAX_AGE {
        thread.collect(Scope::Young);
        assert_eq!(thread.raw.mark(thread.root(0)).unwrap().age(), age);
        assert!(!thread.is_old(thread.root(0)));
    }
    thread.collect(Scope::Young);
    assert!(thread.is_old(thread.root(0)));
    assert_eq!((thread.raw.usage().promoted, thread.raw.usage().used), (24, 24));
}

#[test]
fn a_young_collection_neither_moves_nor_frees_a_long_lived_object() {
    let mut thread = Runtime::new(config(1 << 20), 0).attach();
    let holder = thread.allocate(Request { long_lived: true, ..Request::instance(thread.node) }).unwrap();
    for tag in 0..20 {
        let node = thread.node(tag);
        thread.set(holder, NEXT, node);
        thread.collect(Scope::Young);
        thread.collect(Scope::Young);
        assert_eq!(thread.tag(thread.get(holder, NEXT)), tag);
    }
    thread.collect(Scope::Full);
    assert_eq!(thread.raw.usage().used, 0);
}

#[test]
fn a_released_shape_id_is_used_again_with_its_new_layout() {
    let mut thread = Runtime::new(config(1 << 20), 0).attach();
    let first = thread.array_shape(Kind::Long);
    thread.raw.release_shape(first);
    thread.raw.release_shape(first);
    let [second, third] = [(); 2].map(|()| thread.array_shape(Kind::Byte));
    assert!(second == first && third != first);
    let [a, b] = [(); 2].map(|()| thread.allocate(Request::array(second, 8)).unwrap());
    assert_eq!(b.0 - a.0, 3);
}
