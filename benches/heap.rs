//! What the optimized heap's basic operations cost: `cargo bench --no-default-features --bench heap`.
//!
//! Each figure is the best of several runs. `examples/heap_workloads` has the workloads to compare with a JVM.

use std::hint::black_box;
use std::time::{Duration, Instant};

use jvmem::gc::Config;
use jvmem::gc::managed::{Array, Class, Gc, Managed, Thread};
use jvmem::memory::Scope;

const RUNS: usize = 5;

jvmem::record! {
    struct Node { value: i32, left: Node, right: Node }
}

fn heap(workers: usize) -> Managed {
    Managed::new(Config { workers: Some(workers), ..Config::default() }).expect("the configuration is valid")
}

/// The best time of `run`, in nanoseconds for each of `count`.
fn best(count: usize, mut run: impl FnMut() -> Duration) -> f64 {
    (0..RUNS).map(|_| run()).min().unwrap_or_default().as_secs_f64() * 1e9 / count as f64
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Wall time for each object, when each of the threads makes `count`.
fn allocation(threads: usize, count: usize, work: fn(&mut Thread<'_>, usize)) -> f64 {
    let heap = heap(threads);
    let spawn_all = || {
        std::thread::scope(|scope| {
            (0..threads).for_each(|_| _ = scope.spawn(|| heap.run(|thread| work(thread, count))))
        });
    };
    best(threads * count, || timed(spawn_all))
}

fn garbage(thread: &mut Thread<'_>, count: usize) {
    let nodes = thread.class();
    (0..count).for_each(|value| thread.allocate(nodes).unwrap().set(Node::value, value as i32));
}

fn ring(thread: &mut Thread<'_>, count: usize) {
    let (nodes, arrays, ring) = (thread.class(), thread.class::<Array<Node>>(), thread.root());
    ring.set(Some(thread.allocate_array(arrays, 1024).unwrap()));
    for index in 0..count {
        let node = thread.allocate(nodes).unwrap();
        ring.get(node.view()).unwrap().put(index % 1024, Some(node));
    }
}

fn arrays(thread: &mut Thread<'_>, count: usize) {
    let bytes = thread.class::<Array<u8>>();
    (0..count).for_each(|index| thread.allocate_array(bytes, 1 + index % 128).unwrap().put(0, 1));
}

fn tree<'a>(thread: &'a mut Thread<'_>, nodes: Class<'_, Node>, depth: u32) -> Option<Gc<'a, Node>> {
    let (below, left, right) = (depth.checked_sub(1)?, thread.root(), thread.root());
    left.set(tree(thread, nodes, below));
    right.set(tree(thread, nodes, below));
    let node = thread.allocate(nodes).unwrap();
    node.set(Node::left, left.get(node.view()));
    node.set(Node::right, right.get(node.view()));
    Some(node)
}

/// The pause for each live object, when a new tree replaces the last.
fn collection(workers: usize, scope: Scope) -> f64 {
    const DEPTH: u32 = 20;
    let config =
        Config { young: Some(64 << 20), initial: Some(256 << 20), workers: Some(workers), ..Config::default() };
    Managed::pretouched(config).expect("the configuration is valid").run(|thread| {
        let (nodes, root) = (thread.class(), thread.root());
        best(1 << DEPTH, || {
            root.set(tree(thread, nodes, DEPTH));
            timed(|| thread.collect(scope).unwrap())
        })
    })
}

fn main() {
    println!("{:<44}{:>10}{:>11}", "nanoseconds", "1 thread", "2 threads");
    let row =
        |name: &str, measure: &dyn Fn(usize) -> f64| println!("{name:<44}{:>10.2}{:>11.2}", measure(1), measure(2));
    row("a 24-byte object that dies at once", &|threads| allocation(threads, 40_000_000, garbage));
    row("the same, stored in an old ring of 1024", &|threads| allocation(threads, 20_000_000, ring));
    row("a byte array of 1 to 128 elements", &|threads| allocation(threads, 10_000_000, arrays));
    row("a live object in a young collection", &|workers| collection(workers, Scope::Young));
    row("a live object in a full collection", &|workers| collection(workers, Scope::Full));

    let once = |name: &str, nanoseconds: f64| println!("{name:<44}{nanoseconds:>10.0}");
    for (name, scope) in [("a young collection of one object", Scope::Young), ("a full one", Scope::Full)] {
        heap(1).run(|thread| {
            let (nodes, root) = (thread.class::<Node>(), thread.root());
            let mut step = || {
                root.set(Some(thread.allocate(nodes).unwrap()));
                thread.collect(scope).unwrap();
            };
            once(name, best(10_000, || timed(|| (0..10_000).for_each(|_| step()))));
        });
    }
    let create = || Managed::new(black_box(Config::default())).unwrap().run(|thread| garbage(thread, 1));
    once("making, using and dropping a heap", best(1000, || timed(|| (0..1000).for_each(|_| create()))));
}
