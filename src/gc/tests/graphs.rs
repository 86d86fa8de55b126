//! Random graphs, built in the heap and in plain vectors, and compared as collections move them.

use std::collections::HashMap;
use std::ops::Range;

use fastrand::Rng;

use super::*;
use crate::layout::{LockState, MarkWord, Release};

const ROOTS: usize = 64;
/// The references of an instance too wide for a descriptor's mask.
const WIDE: Range<usize> = 3..48;

/// What an object should hold. Its identity hash is its index in `Graph::shadows`.
struct Shadow {
    shape: ShapeId,
    lock: LockState,
    /// Offsets, with the index of the target or 0.
    edges: Vec<(usize, usize)>,
    bytes: Vec<u8>,
}

/// One thread's graph.
struct Graph {
    thread: Thread,
    first_root: usize,
    rng: Rng,
    shadows: Vec<Shadow>,
    roots: [usize; ROOTS],
    /// A wide instance, a reference array and a byte array.
    shapes: [ShapeId; 3],
}

impl Graph {
    fn new(runtime: &Arc<Runtime>, number: usize, seed: u64) -> Graph {
        let mut thread = runtime.attach();
        let fields = WIDE.map(|slot| Field { offset: 4 * slot as u32, kind: Kind::Reference }).collect();
        let wide = thread.raw.define_shape(Shape::Instance { size: 4 * WIDE.end as u32, fields, referent: None });
        let shapes = [wide.unwrap(), thread.array_shape(Kind::Reference), thread.array_shape(Kind::Byte)];
        let null = Shadow { shape: ShapeId(0), lock: LockState::Unlocked, edges: Vec::new(), bytes: Vec::new() };
        let (rng, first_root) = (Rng::with_seed(seed), number * ROOTS);
        Graph { thread, first_root, rng, shadows: vec![null], roots: [0; ROOTS], shapes }
    }

    fn run(&mut self, steps: usize) {
        for step in 1..=steps {
            self.thread.raw.poll();
            match self.rng.usize(..2000) {
                0 => self.thread.collect(Scope::Full),
                1..6 => self.thread.collect(Scope::Young),
                6..40 => {
                    self.thread.raw.leave();
                    self.thread.raw.enter();
                }
                40..900 => self.allocate(),
                _ => self.link(),
            }
            if step % 2000 == 0 {
                self.compare();
            }
        }
    }

    fn allocate(&mut self) {
        let (format, [wide, references, bytes]) = (self.thread.raw.format(), self.shapes);
        let longest = if self.rng.usize(..50) == 0 { 6000 } else { 20 };
        let length = self.rng.u32(..longest);
        let (shape, offsets, data): (_, Vec<_>, Vec<_>) = match self.rng.usize(..10) {
            0 => (wide, WIDE.map(|slot| 4 * slot).collect(), Vec::new()),
            1 | 2 => (references, (0..length).map(|i| format.element_offset(Kind::Reference, i)).collect(), Vec::new()),
            3 | 4 => (bytes, Vec::new(), (0..length).map(|_| self.rng.u8(..)).collect()),
            _ => (self.thread.node, vec![NEXT, OTHER], Vec::new()),
        };
        let length = if shape == references || shape == bytes { length } else { 0 };
        let object = match self.thread.allocate(Request { shape, length, long_lived: self.rng.usize(..40) == 0 }) {
            Ok(object) => object,
            Err(AllocationError::Exhausted) => return (0..ROOTS).for_each(|root| self.set_root(root, (Ref::NULL, 0))),
            Err(violation) => panic!("{violation}"),
        };
        assert!(offsets.iter().all(|&offset| self.thread.get(object, offset).is_null()));
        assert!(self.bytes(object, data.len()).iter().all(|&byte| byte == 0));
        self.thread.raw.write_bytes(object, format.element_offset(Kind::Byte, 0), &data).unwrap();

        let (id, lock) = (self.shadows.len(), [LockState::Locked, LockState::Unlocked, LockState::Inflated]);
        let (fresh, lock) = (self.thread.raw.mark(object).unwrap(), lock[self.rng.usize(..3)]);
        assert_eq!(fresh.with_class(0), MarkWord::FRESH);
        let mark = fresh.with_hash(format.release, id as u32).with_lock(lock);
        assert!(self.thread.raw.replace_mark(object, fresh, mark).unwrap());
        self.shadows.push(Shadow { shape, lock, edges: offsets.into_iter().map(|at| (at, 0)).collect(), bytes: data });

        let root = self.rng.usize(..ROOTS);
        let replaced = (self.thread.root(self.first_root + root), self.roots[root]);
        self.write_edge((object, id), replaced);
        self.set_root(root, (object, id));
    }

    fn link(&mut self) {
        let (holder, target) = (self.pick(), self.pick());
        self.write_edge(holder, target);
    }

    fn write_edge(&mut self, holder: (Ref, usize), target: (Ref, usize)) {
        let edges = &mut self.shadows[holder.1].edges;
        if let Some(index) = self.rng.choice(0..edges.len()) {
            let (offset, before) = (edges[index].0, self.thread.get(holder.0, edges[index].0).0.into());
            edges[index].1 = target.1;
            if self.rng.bool() {
                self.thread.set(holder.0, offset, target.0);
            } else {
                let found =
                    self.thread.raw.compare_exchange(holder.0, offset, Kind::Reference, before, target.0.0.into());
                assert_eq!(found, Ok(before));
            }
        }
    }

    /// The end of a short random walk from a root.
    fn pick(&mut self) -> (Ref, usize) {
        let root = self.rng.usize(..ROOTS);
        let mut here = (self.thread.root(self.first_root + root), self.roots[root]);
        for _ in 0..self.rng.usize(..4) {
            if let Some(&(offset, id)) = self.rng.choice(&self.shadows[here.1].edges).filter(|edge| edge.1 != 0) {
                here = (self.thread.get(here.0, offset), id);
            }
        }
        here
    }

    fn set_root(&mut self, root: usize, (object, id): (Ref, usize)) {
        self.thread.set_root(self.first_root + root, object);
        self.roots[root] = id;
    }

    fn bytes(&self, array: Ref, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.thread.raw.read_bytes(array, self.thread.raw.format().element_offset(Kind::Byte, 0), &mut bytes).unwrap();
        bytes
    }

    fn compare(&self) {
        let (raw, mut places) = (&self.thread.raw, HashMap::from([(0, Ref::NULL)]));
        let mut open: Vec<_> =
            (0..ROOTS).map(|root| (self.thread.root(self.first_root + root), self.roots[root])).collect();
        while let Some((object, id)) = open.pop() {
            if let Some(known) = places.insert(id, object) {
                assert_eq!(known, object, "object {id} is in two places");
                continue;
            }
            let (shadow, mark) = (&self.shadows[id], raw.mark(object).unwrap());
            assert_eq!((mark.hash(raw.format().release), mark.lock()), (id as u32, shadow.lock));
            assert_eq!(raw.shape_of(object), Ok(shadow.shape));
            assert_eq!(self.bytes(object, shadow.bytes.len()), shadow.bytes);
            open.extend(shadow.edges.iter().map(|&(offset, id)| (self.thread.get(object, offset), id)));
        }
    }
}

fn stress(config: Config, threads: usize, steps: usize) -> crate::memory::Usage {
    let runtime = Runtime::new(config, threads * ROOTS);
    std::thread::scope(|scope| {
        for number in 0..threads {
            let runtime = &runtime;
            scope.spawn(move || Graph::new(runtime, number, (config.max + number) as u64).run(steps));
        }
    });
    let usage = runtime.heap.usage();
    assert!(usage.young_collections > 0 && usage.full_collections > 0 && usage.promoted > 0, "{usage:?}");
    assert!(runtime.log.lock().unwrap().iter().all(|collection| collection.after <= config.max * 5 / 4));
    usage
}

#[test]
fn graphs_survive_in_every_format() {
    for (index, format) in [Format::of(Release::Jdk17), Format::of(Release::Jdk25), compact()].into_iter().enumerate() {
        assert!(stress(Config { format, ..config((index + 1) << 20) }, 1, 20_000).tlab_refills > 0);
    }
}

#[test]
fn graphs_survive_in_a_heap_that_keeps_running_out() {
    stress(config(64 << 10), 1, 30_000);
    stress(config(256 << 10), 4, 10_000);
}

#[test]
fn graphs_survive_with_a_tiny_eden() {
    stress(Config { young: Some(16 << 10), ..config(4 << 20) }, 2, 6_000);
}

#[test]
fn graphs_survive_without_tlabs() {
    assert_eq!(stress(Config { tlabs: false, ..config(2 << 20) }, 3, 6_000).tlab_refills, 0);
}

#[test]
fn large_graphs_survive_parallel_collections() {
    stress(Config { verify: false, ..config(48 << 20) }, 4, 60_000);
}

#[test]
fn graphs_survive_among_hundreds_of_threads() {
    stress(Config { verify: false, ..config(16 << 20) }, 200, 400);
}
