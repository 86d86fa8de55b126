//! Every interleaving of the lock-free protocols: `RUSTFLAGS="--cfg loom" cargo test --lib gc::loom_tests`.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;

use loom::cell::UnsafeCell;
use loom::sync::Arc;
use loom::sync::atomic::{AtomicBool, AtomicU64};
use loom::thread::{self, JoinHandle};

use super::forwarding::{self, MarkCell};
use super::safepoint::Safepoint;
use super::space::Space;
use super::tlab::Tlab;
use crate::layout::MarkWord;
use crate::memory::Ref;

fn spawn_with<S: 'static, T: 'static>(shared: &Arc<S>, body: impl FnOnce(&S) -> T + 'static) -> JoinHandle<T> {
    let shared = Arc::clone(shared);
    thread::spawn(move || body(&shared))
}

#[test]
fn refills_never_overlap_and_use_eden_to_its_end() {
    loom::model(|| {
        let eden = Space::new(0..64);
        eden.set_capacity(10);
        let shared = Arc::new((eden, [(); 64].map(|()| std::sync::atomic::AtomicU64::new(0))));
        let threads = [3, 4].map(|words| {
            spawn_with(&shared, move |(eden, heap)| {
                let (mut tlab, mut taken) = (Tlab::default(), Vec::new());
                while tlab.refill(heap, eden, words, 2).is_some() {
                    let at = tlab.extend(heap, words);
                    taken.extend(at..at + words);
                }
                taken
            })
        });
        let mut taken: Vec<_> = threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect();
        taken.sort_unstable();
        assert!(taken.len() > 10 - 3 && taken.len() <= 10);
        assert!(taken.into_iter().eq(shared.0.filled()));
    });
}

#[test]
fn giving_a_buffer_back_never_takes_away_anothers_claim() {
    loom::model(|| {
        let space = Arc::new(Space::new(0..64));
        space.set_capacity(64);
        let rest = 2..space.claim(8, 8).unwrap().end;
        let other = spawn_with(&space, |space| space.claim(8, 8).unwrap());
        let given = space.give_back(&rest);
        let claim = other.join().unwrap();
        assert_eq!((claim.start, claim.end), (if given { 2 } else { 8 }, space.filled().end));
    });
}

impl MarkCell for AtomicU64 {
    fn replace(&self, current: u64, new: u64) -> Result<u64, u64> {
        self.compare_exchange(current, new, Relaxed, Relaxed)
    }
}

#[test]
fn racing_workers_agree_on_one_copy() {
    loom::model(|| {
        let cell = Arc::new(AtomicU64::new(MarkWord::FRESH.0));
        let workers = [100, 200, 300].map(|place| {
            spawn_with(&cell, move |cell| {
                let mark = MarkWord(cell.load(Relaxed));
                let lost = forwarding::destination(mark).or_else(|| forwarding::race(cell, mark, Ref(place)).err());
                (lost.is_none(), lost.unwrap_or(Ref(place)))
            })
        });
        let results = workers.map(|worker| worker.join().unwrap());
        let copy = forwarding::destination(MarkWord(cell.load(Relaxed))).unwrap();
        assert_eq!(results.iter().filter(|result| result.0).count(), 1);
        assert!(results.iter().all(|result| result.1 == copy));
    });
}

/// A heap with an object for each thread. Loom reports any two accesses to one that nothing orders.
#[derive(Default)]
struct World {
    safepoint: Safepoint,
    must_poll: AtomicBool,
    objects: [UnsafeCell<u32>; 3],
}

impl World {
    fn touch(&self, object: usize) {
        // SAFETY: that the protocol makes this exclusive is what loom checks.
        self.objects[object].with_mut(|count| unsafe { *count += 1 });
    }

    fn mutate(&self, object: usize) {
        self.safepoint.enter();
        self.touch(object);
        if self.must_poll.load(Relaxed) {
            self.safepoint.poll();
        }
        self.touch(object);
        self.safepoint.leave();
    }

    fn collect(&self, object: usize) {
        self.safepoint.enter();
        self.safepoint.stop(|on| self.must_poll.store(on, Relaxed));
        assert!(self.must_poll.load(Relaxed));
        (0..3).for_each(|object| self.touch(object));
        self.safepoint.resume(|on| self.must_poll.store(on, Relaxed));
        self.touch(object);
        self.safepoint.leave();
    }
}

fn check_world(roles: &'static [fn(&World, usize)]) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = (roles.len() > 2).then_some(3);
    model.check(move || {
        let world = Arc::new(World::default());
        let others: Vec<_> = (1..roles.len()).map(|n| spawn_with(&world, move |world| roles[n](world, n))).collect();
        roles[0](&world, 0);
        others.into_iter().for_each(|thread| thread.join().unwrap());
        assert!(!world.must_poll.load(Relaxed));
    });
}

#[test]
fn a_stop_excludes_threads_that_enter_poll_and_leave() {
    check_world(&[World::collect, World::mutate]);
    check_world(&[World::collect, World::mutate, World::mutate]);
}

#[test]
fn concurrent_stops_take_turns() {
    check_world(&[World::collect, World::collect]);
    check_world(&[World::collect, World::collect, World::mutate]);
}
