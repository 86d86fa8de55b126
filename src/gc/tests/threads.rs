//! Safepoints, and threads that share a heap.

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread::{scope, yield_now};

use super::*;

/// Runs `body` on `count` attached threads at once.
fn in_parallel(runtime: &Arc<Runtime>, count: usize, body: impl Fn(&mut Thread, usize) + Sync) {
    let (body, start) = (&body, &Barrier::new(count));
    scope(|scope| {
        for number in 0..count {
            scope.spawn(move || {
                start.wait();
                body(&mut runtime.attach(), number);
            });
        }
    });
}

#[test]
fn no_thread_runs_while_another_has_stopped_the_world() {
    let (steps, stops) = (AtomicUsize::new(0), AtomicUsize::new(0));
    in_parallel(&Runtime::new(config(1 << 20), 0), 6, |thread, number| {
        for round in 0..300 {
            steps.fetch_add(1, Relaxed);
            match (round + number) % 3 {
                0 => thread.raw.poll(),
                1 => {
                    thread.raw.leave();
                    thread.raw.enter();
                }
                _ => thread.raw.stop_world(&mut |alone| {
                    let before = (steps.load(Relaxed), stops.load(Relaxed));
                    yield_now();
                    assert!(!alone.must_poll() && steps.load(Relaxed) == before.0);
                    stops.store(before.1 + 1, Relaxed);
                }),
            }
        }
    });
    assert_eq!(stops.into_inner(), 600);
}

#[test]
fn a_thread_that_collects_without_pause_does_not_starve_the_others() {
    let finished = AtomicUsize::new(0);
    in_parallel(&Runtime::new(config(64 << 10), 0), 3, |thread, number| match number {
        0 => {
            while finished.load(Relaxed) < 2 {
                thread.collect(Scope::Young);
            }
        }
        _ => {
            for tag in 0..200 {
                thread.node(tag);
                if number == 1 { thread.raw.poll() } else { thread.collect(Scope::Full) }
            }
            finished.fetch_add(1, Relaxed);
        }
    });
}

#[test]
fn threads_that_keep_little_are_never_told_that_the_heap_is_full() {
    in_parallel(&Runtime::new(Config { verify: false, ..config(256 << 10) }, 0), 24, |thread, number| {
        let shape = thread.array_shape(Kind::Byte);
        for round in 0..600 {
            let length = if (round + number) % 100 == 0 { 200 << 10 } else { 300 };
            thread.allocate(Request::array(shape, length)).unwrap();
        }
    });
}

#[test]
fn a_stack_that_threads_share_loses_no_node() {
    let runtime = Runtime::new(Config { young: Some(64 << 10), verify: false, ..config(8 << 20) }, 1);
    let mut main = runtime.attach();
    main.push(0, 0).unwrap();
    main.raw.leave();
    in_parallel(&runtime, 4, |thread, number| {
        for tag in 0..20_000 {
            let (node, head) = (thread.node(1 + number as u32 + 4 * tag), thread.root(0));
            loop {
                let top = thread.get(head, NEXT);
                thread.set(node, NEXT, top);
                let found = thread.raw.compare_exchange(head, NEXT, Kind::Reference, top.0.into(), node.0.into());
                if found == Ok(top.0.into()) {
                    break;
                }
            }
            thread.raw.poll();
        }
    });
    main.raw.enter();
    let mut tags: Vec<_> = main.tags(0).collect();
    tags.sort_unstable();
    assert!(tags.into_iter().eq(0..=80_000));
}

#[test]
fn a_walk_finds_the_objects_in_every_tlab_and_leaves_the_tlabs_usable() {
    let runtime = Runtime::new(config(1 << 20), 1);
    let (mut first, mut second) = (runtime.attach(), runtime.attach());
    second.raw.leave();
    first.push(0, 0).unwrap();
    first.collect(Scope::Young);
    let mut expected = vec![first.root(0), first.node(1)];
    second.raw.enter();
    expected.push(second.node(2));
    second.raw.leave();

    let mut found = Vec::new();
    first.raw.stop_world(&mut |alone| alone.objects(&mut |object, address| found.push((object, address))));
    assert!(found.iter().map(|found| found.0).eq(expected.iter().copied()));
    assert!(found.is_sorted_by_key(|found| found.1));
    second.raw.enter();
    assert_eq!((first.node(3).0, second.node(4).0), (expected[1].0 + 3, expected[2].0 + 3));
}

#[test]
fn a_thread_can_allocate_and_collect_inside_its_own_stop() {
    let runtime = Runtime::new(config(64 << 10), 1);
    let mut thread = runtime.attach();
    thread.push(0, 7).unwrap();
    let request = Request::instance(thread.node);
    thread.raw.stop_world(&mut |alone| {
        (0..10_000).for_each(|_| _ = alone.allocate(request, &*runtime).unwrap());
        alone.stop_world(&mut |alone| alone.collect(Scope::Full, &*runtime).unwrap());
    });
    assert!(thread.tags(0).eq([7]) && thread.raw.usage().used == 24);
}

#[test]
fn a_panic_while_the_world_stands_lets_the_others_go_on() {
    let (runtime, stopped) = (Runtime::new(config(1 << 20), 0), AtomicBool::new(false));
    let mut survivor = runtime.attach();
    scope(|scope| {
        let doomed = scope.spawn(|| {
            runtime.attach().raw.stop_world(&mut |_| {
                stopped.store(true, Relaxed);
                panic!("on purpose");
            });
        });
        while !stopped.load(Relaxed) {
            survivor.raw.poll();
            yield_now();
        }
        assert!(doomed.join().is_err());
    });
    survivor.collect(Scope::Full);
}
