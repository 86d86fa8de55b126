//! Both heaps, in every variant, take the same steps and hold the same graph after each.
#![allow(unsafe_code)]

use arbitrary::Unstructured;
use jvmem::areas::{HeapConfig, SharedHeap};
use jvmem::check::heap_driver::{HeapDriver, Step, check_new};
use jvmem::layout::{Format, Header, LockState, Release};
use jvmem::memory::{Mutator, Request, Scope, Shape};
use jvmem::{Kind, Rule, gc};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use proptest_state_machine::{ReferenceStateMachine, StateMachineTest, prop_state_machine};

const MAX: usize = 96 << 10;

fn model(config: HeapConfig) -> HeapDriver {
    let heap = SharedHeap::new(config);
    HeapDriver::new(vec![Box::new(heap.attach()), Box::new(heap.attach())])
}

fn optimized(config: gc::Config) -> HeapDriver {
    let heap = gc::Heap::new(config).unwrap();
    // SAFETY: the driver roots every reference that it keeps, and accesses only the fields of its own shapes.
    let attach = || Box::new(unsafe { heap.attach() }) as Box<dyn Mutator>;
    HeapDriver::new(vec![attach(), attach()])
}

/// Two optimized heaps, and the eight models. The graph depends on no format, so the models may have their own.
fn heaps(header: Header, model_format: Format) -> Vec<(String, HeapDriver)> {
    let format = Format { header, ..Format::default() };
    let fast = [(true, Some(2 << 10), 1), (false, None, 2)].map(|(tlabs, young, workers)| {
        let config = gc::Config { format, max: MAX, young, tlabs, verify: true, workers: Some(workers), initial: None };
        (format!("{config:?}"), optimized(config))
    });
    let max = MAX * (model_format.alignment as usize).div_ceil(64);
    fast.into_iter().chain(HeapConfig::variants(model_format, max).map(|c| (format!("{c:?}"), model(c)))).collect()
}

fn apply(heaps: &mut [(String, HeapDriver)], step: Step) {
    let mut first = None;
    for (name, heap) in heaps.iter_mut().rev() {
        heap.apply(step).unwrap_or_else(|error| panic!("{name}, {step:?}: {error}"));
        let seen = heap.observe().unwrap_or_else(|error| panic!("{name}, {step:?}: {error}"));
        let compared = first.get_or_insert_with(|| seen.clone()).compare(&seen);
        compared.unwrap_or_else(|error| panic!("{name}, {step:?}: {error}"));
    }
}

/// Every step is valid in every state, so the reference state is only the choice of formats.
struct Formats;

impl ReferenceStateMachine for Formats {
    type State = (Header, Format);
    type Transition = Step;

    fn init_state() -> BoxedStrategy<Self::State> {
        use prop::sample::select;
        let headers = &[Header::Compressed, Header::Compact, Header::Uncompressed];
        let choices = (select(&Release::ALL[..]), select(&headers[..]), any::<bool>(), select(&[8, 16, 256][..]));
        let format = choices.prop_map(|(release, header, compressed_references, alignment)| {
            let release = if header == Header::Compact { Release::Jdk25 } else { release };
            Format { release, header, compressed_references, alignment }
        });
        (select(&headers[..2]), format).boxed()
    }

    fn transitions(_: &Self::State) -> BoxedStrategy<Step> {
        any::<[u8; 14]>().prop_map(|bytes| Unstructured::new(&bytes).arbitrary().unwrap()).boxed()
    }

    fn apply(formats: Self::State, _: &Step) -> Self::State {
        formats
    }
}

struct HeapsAgree;

impl StateMachineTest for HeapsAgree {
    type SystemUnderTest = Vec<(String, HeapDriver)>;
    type Reference = Formats;

    fn init_test(&(header, format): &(Header, Format)) -> Self::SystemUnderTest {
        heaps(header, format)
    }

    fn apply(mut heaps: Self::SystemUnderTest, _: &(Header, Format), step: Step) -> Self::SystemUnderTest {
        apply(&mut heaps, step);
        heaps
    }
}

prop_state_machine! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn all_heaps_hold_the_same_graph(sequential 1..200 => HeapsAgree);
}

#[test]
fn a_long_run_collects_promotes_and_clears_references() {
    let (mut heaps, mut random) = (heaps(Header::Compact, Format::default()), fastrand::Rng::with_seed(1));
    let mut asked = 0;
    for _ in 0..3000 {
        let bytes: [u8; 14] = std::array::from_fn(|_| random.u8(..));
        let step = Unstructured::new(&bytes).arbitrary().unwrap();
        asked += matches!(step, Step::Collect(_)) as u64;
        apply(&mut heaps, step);
    }
    for (name, heap) in &heaps {
        let usage = heap.usage();
        assert!(usage.young_collections + usage.full_collections > asked, "{name} never filled up");
        assert!(heap.observe().unwrap().reported.len() > 10, "{name}");
    }
    assert!(heaps[0].1.usage().promoted > 0 && heaps[0].1.usage().tlab_refills > 0);
}

fn new(class: u8, value: u8) -> Step {
    Step::New { to: 0, class, length: 0, long_lived: false, value }
}

fn difference(a: &[Step], b: &[Step]) -> Rule {
    let [a, b] = [a, b].map(|steps| {
        let mut heap = model(HeapConfig::default());
        steps.iter().for_each(|&step| heap.apply(step).unwrap());
        heap.observe().unwrap()
    });
    a.compare(&b).unwrap_err().rule()
}

#[test]
fn a_lost_hash_lock_or_edge_is_a_difference() {
    let cycle = Step::Store { object: 0, place: 0, value: 0, bits: 0, atomic: false };
    for change in [Step::Hash { object: 0, hash: 5 }, Step::Lock { object: 0 }, cycle] {
        assert_eq!(difference(&[new(1, 1)], &[new(1, 1), change]), Rule::HeapReachableKept);
    }
}

#[test]
fn a_soft_reference_that_only_one_heap_clears_is_a_difference() {
    let [kept, cleared] = [Scope::Full, Scope::LastResort].map(|scope| [new(1, 1), new(2, 0), Step::Collect(scope)]);
    assert_eq!(difference(&kept, &cleared), Rule::ReferenceStrengths);
}

#[test]
fn a_used_object_does_not_pass_for_a_new_one() {
    let (mut heap, shape) = (SharedHeap::new(HeapConfig::default()).attach(), Shape::Array(Kind::Int));
    let request = Request::array(heap.define_shape(shape.clone()).unwrap(), 2);
    let array = heap.try_allocate(request).unwrap();
    heap.store(array, 20, Kind::Int, 1).unwrap();
    assert_eq!(check_new(&heap, array, request, &shape).unwrap_err().rule(), Rule::NewZeroed);
    let mark = heap.mark(array).unwrap();
    heap.replace_mark(array, mark, mark.with_lock(LockState::Locked)).unwrap();
    assert_eq!(check_new(&heap, array, request, &shape).unwrap_err().rule(), Rule::NewFreshHeader);
}
