//! Full heaps, long lists and huge arrays.

use super::*;

fn unverified(max: usize) -> Config {
    Config { verify: false, ..config(max) }
}

#[test]
fn a_heap_fills_almost_to_its_limit_in_few_collections_and_recovers() {
    for (max, garbage) in [(256 << 10, 0), (16 << 20, 0), (16 << 20, 3)] {
        let mut thread = Runtime::new(unverified(max), 1).attach();
        let mut count = 0;
        while thread.push(0, count).is_ok() {
            count += 1;
            if (0..garbage).any(|_| thread.allocate(Request::instance(thread.node)).is_err()) {
                break;
            }
        }
        let (live, usage) = (count as usize * 24, thread.raw.usage());
        assert!(live > max / 100 * 97 && live <= max, "{live} of {max}");
        assert!(usage.full_collections < 10 && usage.young_collections < 60, "{usage:?}");
        assert!(usage.used <= usage.committed && usage.committed <= usage.max);
        assert_eq!(thread.runtime.log.lock().unwrap().last().unwrap().scope, Scope::LastResort);
        assert!(thread.tags(0).eq((0..count).rev()));

        thread.set_root(0, Ref::NULL);
        (0..count / 2).for_each(|tag| thread.push(0, tag).unwrap());
    }
}

#[test]
fn long_lived_and_large_objects_fill_a_heap_too() {
    for (length, long_lived) in [(1000, true), (100_000, false), (900_000, false)] {
        let mut thread = Runtime::new(config(4 << 20), 2000).attach();
        let (shape, mut count) = (thread.array_shape(Kind::Int), 0);
        while let Ok(array) = thread.allocate(Request { shape, length, long_lived }) {
            thread.set_root(count, array);
            count += 1;
        }
        let size = 16 + 4 * length as usize;
        assert!(count * size <= 4 << 20 && (count + 1) * size > (4 << 20) / 100 * 97, "{count} of {length}");
    }
}

#[test]
fn large_garbage_is_collected() {
    let mut thread = Runtime::new(config(16 << 20), 1).attach();
    let shape = thread.array_shape(Kind::Byte);
    for length in [1 << 20, 5 << 20, 15 << 20, 3 << 20].repeat(4) {
        thread.allocate(Request::array(shape, length)).unwrap();
    }
    assert_eq!(thread.allocate(Request::array(shape, 16 << 20)), Err(AllocationError::Exhausted));
    assert_eq!(thread.allocate(Request::array(shape, u32::MAX)), Err(AllocationError::Exhausted));
}

#[test]
fn a_list_of_millions_of_nodes_survives() {
    let mut thread = Runtime::new(unverified(128 << 20), 1).attach();
    (0..2_000_000).for_each(|tag| thread.push(0, tag).unwrap());
    thread.collect(Scope::Full);
    assert!(thread.tags(0).eq((0..2_000_000).rev()));
    assert_eq!(thread.raw.usage().used, 48_000_000);
}

#[test]
fn the_longest_array_can_be_used_to_its_end() {
    let mut thread = Runtime::new(unverified(9 << 30), 0).attach();
    let (shape, length) = (thread.array_shape(Kind::Reference), i32::MAX as u32);
    let array = thread.allocate(Request::array(shape, length)).unwrap();
    let (node, last) = (thread.node(7), Format::default().element_offset(Kind::Reference, length - 1));
    thread.set(array, last, node);
    thread.collect(Scope::Young);
    assert_eq!((thread.raw.length(array), thread.tag(thread.get(array, last))), (Ok(length), 7));
    assert_ne!(thread.get(array, last), node);
}

#[test]
fn workers_that_race_for_shared_objects_copy_each_once() {
    const WIDTH: u32 = 60_000;
    const SHARED: u32 = 4000;
    // The first nodes are copied before other workers wake, so they leave the arrays alone.
    let number = |index: u32| index.saturating_sub(WIDTH / 5) % SHARED;
    let length = |number: u32| if number % 8 == 1 { 2000 } else { number % 50 };
    let mut thread = Runtime::new(Config { young: Some(16 << 20), workers: Some(4), ..config(64 << 20) }, 1).attach();
    let (references, bytes) = (thread.array_shape(Kind::Reference), thread.array_shape(Kind::Byte));
    let at = |index| Format::default().element_offset(Kind::Reference, index);
    for scope in [Scope::Young, Scope::Full].repeat(3) {
        // Nothing here fills eden, so nothing moves.
        let table = thread.allocate(Request::array(references, WIDTH)).unwrap();
        let shared: Vec<_> = (0..SHARED).map(|i| thread.allocate(Request::array(bytes, length(i))).unwrap()).collect();
        for index in 0..WIDTH {
            let node = thread.node(index);
            thread.set(table, at(index), node);
            thread.set(node, OTHER, shared[number(index) as usize]);
        }
        thread.set_root(0, table);
        thread.collect(scope);
        let mut places = vec![None; SHARED as usize];
        for index in 0..WIDTH {
            let (node, number) = (thread.get(thread.root(0), at(index)), number(index));
            let array = thread.get(node, OTHER);
            assert_eq!((thread.tag(node), thread.raw.length(array)), (index, Ok(length(number))));
            assert_eq!(*places[number as usize].get_or_insert(array), array);
        }
    }
}

#[test]
fn a_large_limit_costs_nothing_until_it_is_needed() {
    let mut thread = Runtime::new(unverified(16 << 30), 1).attach();
    (0..1_000_000).for_each(|tag| _ = thread.node(tag));
    let usage = thread.raw.usage();
    assert!(usage.committed <= 80 << 20 && usage.young_collections >= 4 && usage.full_collections == 0, "{usage:?}");
}

#[test]
fn dropped_heaps_return_their_address_space() {
    // Together they are more than a process can map.
    for _ in 0..10_000 {
        Runtime::new(unverified(Config::LARGEST), 0).attach().node(0);
    }
}

#[test]
fn eden_grows_while_much_survives_and_shrinks_when_little_does() {
    let mut thread = Runtime::new(unverified(256 << 20), 1).attach();
    let (heap, bytes) = (thread.runtime.heap.clone(), thread.array_shape(Kind::Byte));
    let start = heap.0.eden.capacity();
    (0..1_000_000).for_each(|tag| thread.push(0, tag).unwrap());
    assert!(heap.0.eden.capacity() >= 8 * start);
    thread.set_root(0, Ref::NULL);
    (0..40).for_each(|_| thread.collect(Scope::Young));
    assert_eq!(heap.0.eden.capacity(), start);

    thread.allocate(Request::array(bytes, 200 << 20)).unwrap();
    thread.collect(Scope::Full);
    let touched = heap.0.spaces().map(|space| space.touched() - space.reserved.start);
    assert!(touched.iter().sum::<usize>() * 8 <= 32 << 20 || !cfg!(target_os = "linux"), "{touched:?}");
}

#[test]
fn a_fixed_eden_does_not_adapt() {
    let mut thread = Runtime::new(Config { young: Some(240_000), ..unverified(64 << 20) }, 1).attach();
    (0..205_000).for_each(|tag| thread.push(0, tag).unwrap());
    assert_eq!(thread.raw.usage().young_collections, 20);
}
