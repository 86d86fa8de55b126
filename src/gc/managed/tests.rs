//! The safe interface: values keep their types, roots their objects, and misuse is a panic.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::channel;

use super::*;
use crate::areas::{HeapConfig, SharedHeap};
use crate::layout::Header;
use crate::memory::{AllocationError, Scope};

crate::record! {
    struct Link { value: i32, next: Link }
    struct Empty {}
    struct Mixed { a: bool, b: f64, c: i16, d: Any, e: i8, f: u64, g: f32, h: u16, i: Array<Link> }
}

fn config() -> Config {
    Config { max: 1 << 20, verify: true, ..Config::default() }
}

fn list<'t, M: Backend>(thread: &mut Thread<'t, M>, length: i32) -> Result<Root<'t, Link>, AllocationError> {
    let (links, list) = (thread.class(), thread.root());
    for value in 0..length {
        let link = thread.allocate(links)?;
        link.set(Link::value, value);
        link.set(Link::next, list.get(link.view()));
        list.set(Some(link));
    }
    Ok(list)
}

fn sum<M: Backend>(first: Option<Gc<'_, Link, M>>) -> i32 {
    std::iter::successors(first, |link| link.get(Link::next)).map(|link| link.get(Link::value)).sum()
}

/// A program that uses every kind of value and root.
fn exercise<M: Backend>(thread: &mut Thread<'_, M>) {
    let (mixed, arrays, links, root) = (thread.class(), thread.class(), thread.class::<Link>(), thread.root());
    let object = thread.allocate(mixed).unwrap();
    object.set(Mixed::a, true);
    object.set(Mixed::b, -0.5);
    object.set(Mixed::c, -2);
    object.set(Mixed::e, -3);
    object.set(Mixed::f, u64::MAX);
    object.set(Mixed::g, 1.5);
    object.set(Mixed::h, 0xfffe);
    root.set(Some(object));
    let array = thread.allocate_array(arrays, 100).unwrap();
    root.get(array.view()).unwrap().set(Mixed::i, Some(array));

    let lists: Vec<_> = (0..100).map(|length| list(thread, length % 10).unwrap()).collect();
    let object = root.get(thread.view()).unwrap();
    lists
        .iter()
        .enumerate()
        .for_each(|(index, list)| object.get(Mixed::i).unwrap().put(index, list.get(object.view())));
    object.set(Mixed::d, lists[5].get(object.view()).map(Gc::erase));
    let (global, weak) = (Global::new(object), Weak::new(object));
    drop((lists, root));
    thread.collect(Scope::Full).unwrap();

    let object = global.get(thread.view());
    assert_eq!((object.get(Mixed::a), object.get(Mixed::b), object.get(Mixed::c)), (true, -0.5, -2));
    assert_eq!((object.get(Mixed::e), object.get(Mixed::f)), (-3, u64::MAX));
    assert_eq!((object.get(Mixed::g), object.get(Mixed::h)), (1.5, 0xfffe));
    let (any, array) = (object.get(Mixed::d).unwrap(), object.get(Mixed::i).unwrap());
    assert_eq!((any.downcast(links), any.downcast(mixed)), (array.at(5), None));
    assert_eq!((0..array.len()).map(|index| sum(array.at(index))).sum::<i32>(), 1200);
    assert_eq!(weak.get(thread.view()), Some(object));
    drop(global);
    thread.collect(Scope::Full).unwrap();
    assert_eq!((thread.usage().used, weak.get(thread.view())), (0, None));
}

#[test]
fn values_and_roots_survive_a_collection_at_every_allocation() {
    Managed::new(config()).unwrap().run(exercise);
    let collections = Arc::new(Mutex::new(0));
    let counter = Arc::clone(&collections);
    Managed::new(config()).unwrap().with_stress(1).with_observer(move |_| *counter.lock().unwrap() += 1).run(exercise);
    assert_eq!(*collections.lock().unwrap(), 2 + 450 + 2);
}

#[test]
fn every_model_heap_can_stand_behind_the_interface() {
    for config in HeapConfig::variants(Format::default(), 1 << 20) {
        let model = SharedHeap::new(config);
        Managed::over(move || model.attach()).with_stress(7).run(exercise);
    }
}

#[test]
fn records_are_packed_as_tightly_as_in_a_jvm() {
    let sizes = [types::size_of_record::<Empty>(), types::size_of_record::<Link>(), types::size_of_record::<Mixed>()];
    assert_eq!(sizes, [16, 24, 48]);
}

#[test]
fn new_objects_are_zero_where_old_ones_were_not() {
    Managed::pretouched(config()).unwrap().run(|thread| {
        let (mixed, arrays) = (thread.class(), thread.class::<Array<i64>>());
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..30_000 {
            if rng.usize(..100) > 0 {
                let object = thread.allocate(mixed).unwrap();
                assert_eq!((object.get(Mixed::f), object.get(Mixed::d), object.get(Mixed::e)), (0, None, 0));
                object.set(Mixed::f, u64::MAX);
                object.set(Mixed::d, Some(object.erase()));
                object.set(Mixed::e, -1);
            } else {
                let array = thread.allocate_array(arrays, rng.usize(..900)).unwrap();
                assert!((0..array.len()).all(|index| array.at(index) == 0));
                (0..array.len()).for_each(|index| array.put(index, -1));
            }
        }
        assert!(thread.usage().young_collections > 3);
    });
}

#[test]
fn exhaustion_is_an_error_that_a_program_survives() {
    Managed::new(config()).unwrap().run(|thread| {
        let bytes = thread.class::<Array<u8>>();
        assert_eq!(thread.allocate_array(bytes, usize::MAX), Err(AllocationError::Exhausted));
        assert_eq!(list(thread, i32::MAX).err(), Some(AllocationError::Exhausted));
        assert_eq!(sum(list(thread, 30_000).unwrap().get(thread.view())), 449_985_000);
    });
}

#[test]
fn a_global_carries_objects_to_a_thread_that_was_blocked() {
    let (heap, (sender, receiver)) = (&Managed::new(config()).unwrap(), channel());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            heap.run(|thread| {
                for _ in 0..20 {
                    sender.send(Global::new(list(thread, 100).unwrap().get(thread.view()).unwrap())).unwrap();
                    thread.collect(Scope::Young).unwrap();
                }
            });
        });
        heap.run(|thread| {
            for _ in 0..20 {
                let global = thread.blocking(|| receiver.recv().unwrap());
                assert_eq!(sum(Some(global.get(thread.view()))), 4950);
            }
        });
    });
}

#[test]
fn a_thread_can_go_on_after_a_panic_in_the_observer_or_while_blocked() {
    let mut calls = 0;
    let observer = move |_: &Collection| {
        calls += 1;
        assert!(calls > 1, "on purpose");
    };
    Managed::new(config()).unwrap().with_observer(observer).run(|thread| {
        let before = list(thread, 10).unwrap();
        assert!(catch_unwind(AssertUnwindSafe(|| thread.collect(Scope::Young))).is_err());
        let after = list(thread, 10).unwrap();
        assert!(catch_unwind(AssertUnwindSafe(|| thread.blocking(|| panic!("on purpose")))).is_err());
        thread.collect(Scope::Young).unwrap();
        assert_eq!([before, after].map(|list| sum(list.get(thread.view()))), [45, 45]);
    });
}

#[test]
fn mixing_up_heaps_or_missing_an_array_is_a_panic() {
    fn panics<T>(misuse: impl FnOnce() -> T) {
        assert!(catch_unwind(AssertUnwindSafe(misuse)).is_err());
    }
    let (first, second) = (Managed::new(config()).unwrap(), Managed::new(config()).unwrap());
    first.run(|one| {
        second.run(|two| {
            let (class, roots) = (one.class::<Link>(), (list(one, 1).unwrap(), list(two, 1).unwrap()));
            panics(|| two.allocate(class).is_ok());
            let (ours, theirs) = (roots.0.get(one.view()).unwrap(), roots.1.get(two.view()).unwrap());
            assert_ne!(ours, theirs);
            panics(|| ours.set(Link::next, Some(theirs)));
            panics(|| roots.0.set(Some(theirs)));
            panics(|| roots.0.get(two.view()));
            panics(|| Global::new(ours).get(two.view()));
            panics(|| theirs.downcast(class));

            let arrays = two.class::<Array<u8>>();
            let array = two.allocate_array(arrays, 3).unwrap();
            panics(|| array.at(3));
            panics(|| array.put(1 << 32, 0));
        });
    });
    let format = Format { header: Header::Compact, ..Format::default() };
    assert!(matches!(Managed::new(Config { format, ..config() }), Err(Error::Format(_))));
}
