use std::cell::RefCell;

use super::*;
use crate::areas::tests::assert_breaks;
use crate::layout::{LockState, MarkWord, Release};
use crate::memory::{AllocationError, Field, Ref, Referent, Request, Roots, Scope, Strength};
use crate::{Checked, Kind, Rule};

const THREAD: TlabId = TlabId(1);
/// An int at 12 and a reference at 16, in 24 bytes.
const NODE: Request = Request::instance(ShapeId(1));
const BYTES: ShapeId = ShapeId(2);

#[derive(Default)]
struct Held(RefCell<Vec<Ref>>);

impl Roots for Held {
    fn strong(&self, _: Scope, visit: &mut dyn FnMut(Ref) -> Ref) -> Checked<()> {
        self.0.borrow_mut().iter_mut().for_each(|root| *root = visit(*root));
        Ok(())
    }
}

fn instance(size: u32, fields: &[(u32, Kind)], referent: Option<Referent>) -> Shape {
    Shape::Instance { size, fields: fields.iter().map(|&(offset, kind)| Field { offset, kind }).collect(), referent }
}

fn heap(config: HeapConfig) -> Heap {
    let mut heap = Heap::new(config);
    heap.define_shape(instance(24, &[(12, Kind::Int), (16, Kind::Reference)], None));
    heap.define_shape(Shape::Array(Kind::Byte));
    heap
}

/// Five nodes, at 8, 32, 56, 80 and 104.
fn five_nodes(allocator: Allocator, references: References) -> (Heap, [Ref; 5]) {
    let mut heap = heap(HeapConfig { max: 256, allocator, references, tlabs: false, ..HeapConfig::default() });
    let nodes = [(); 5].map(|()| heap.try_allocate(THREAD, NODE).unwrap());
    (heap, nodes)
}

fn collect(heap: &mut Heap, roots: &[Ref]) -> Checked<Vec<Ref>> {
    let held = Held(roots.to_vec().into());
    heap.collect(Scope::Full, &held).map(|()| held.0.into_inner())
}

#[test]
fn a_move_rewrites_direct_references_or_only_the_handle() {
    for (references, expected) in [(References::Direct, [Ref(1), Ref(4)]), (References::Handles, [Ref(2), Ref(5)])] {
        let (mut heap, nodes) = five_nodes(Allocator::Bump, references);
        heap.store(nodes[1], 16, Kind::Reference, nodes[4].0.into()).unwrap();
        assert_eq!(collect(&mut heap, &[nodes[1]]).unwrap(), [expected[0]]);
        assert_eq!(heap.load(expected[0], 16, Kind::Reference), Ok(expected[1].0.into()));
        assert_eq!(heap.objects(), [(expected[0], 8), (expected[1], 32)]);
        assert_eq!(heap.mark(expected[1]), Ok(MarkWord::FRESH.aged()));
    }
}

#[test]
fn a_free_list_coalesces_and_splits_the_best_fit() {
    let (mut heap, nodes) = five_nodes(Allocator::FreeList, References::Direct);
    collect(&mut heap, &[nodes[2], nodes[4]]).unwrap();
    heap.try_allocate(THREAD, Request::array(BYTES, 0)).unwrap();
    insta::assert_snapshot!(heap, @r"
    heap: 64 of 256 bytes
      8..56 free
      56..80 object @7 of class 1
      80..96 object @a of class 2
      96..104 free
      104..128 object @d of class 1
      128..264 free
    ");
}

#[test]
fn each_thread_allocates_from_its_own_tlab() {
    let mut heap = heap(HeapConfig { max: 4096, ..HeapConfig::default() });
    for thread in [1, 2, 1] {
        heap.try_allocate(TlabId(thread), NODE).unwrap();
    }
    heap.retire_tlab(TlabId(1));
    heap.check().unwrap();
    insta::assert_snapshot!(heap, @r"
    heap: 256 of 4096 bytes
      8..32 object @1 of class 1
      32..56 object @4 of class 1
      56..136 filler
      136..160 object @11 of class 1
      160..264 unused in TLAB 2
      264..4104 free
    ");
}

#[test]
fn a_long_chain_fills_every_variant_to_its_last_byte() {
    const LENGTH: usize = 50_000;
    for config in HeapConfig::variants(Format::default(), 24 * LENGTH) {
        let (mut heap, held) = (heap(config), Held::default());
        for _ in 0..LENGTH {
            let node = heap.allocate(THREAD, NODE, &held).unwrap();
            let next = held.0.replace(vec![node]).pop().unwrap_or_default();
            heap.store(node, 16, Kind::Reference, next.0.into()).unwrap();
            // With no slack left in TLABs, a free list has no gaps either.
            heap.retire_tlab(THREAD);
        }
        assert_eq!(heap.allocate(THREAD, NODE, &held), Err(AllocationError::Exhausted), "{config:?}");
        assert_eq!(heap.usage().used, 24 * LENGTH);
    }
}

#[test]
fn the_threshold_grows_to_fit_a_large_array() {
    let mut heap = heap(HeapConfig::default());
    let request = Request::array(BYTES, FIRST_THRESHOLD as u32);
    assert_eq!(heap.try_allocate(THREAD, request), None);
    heap.allocate(THREAD, request, &Held::default()).unwrap();
    assert_eq!(heap.usage().full_collections, 1);
}

#[test]
fn every_access_is_checked() {
    let (mut heap, [node, ..]) = five_nodes(Allocator::Bump, References::Direct);
    let array = heap.try_allocate(THREAD, Request::array(BYTES, 9)).unwrap();
    assert_eq!((heap.load(node, 12, Kind::Float), heap.load(array, 17, Kind::Long)), (Ok(0), Ok(0)));
    for (offset, kind) in [(12, Kind::Short), (12, Kind::Reference), (16, Kind::Int), (20, Kind::Int), (8, Kind::Long)]
    {
        assert_breaks!(Rule::HeapTypedAccess, heap.load(node, offset, kind));
    }
    assert_eq!(heap.load(array, 12, Kind::Int), Ok(9));
    assert_breaks!(Rule::HeapTypedAccess, heap.load(node, 8, Kind::Reference));
    assert_breaks!(Rule::HeapTypedAccess, heap.store(node, 8, Kind::Int, 0));
    assert_breaks!(Rule::HeapTypedAccess, heap.length(node));
    assert_breaks!(Rule::HeapTypedAccess, heap.load(array, 16, Kind::Reference));
    assert_breaks!(Rule::HeapArrayBounds, heap.load(array, 18, Kind::Long));
    assert_breaks!(Rule::HeapArrayBounds, heap.write_bytes(array, 15, &[0]));
    assert_breaks!(Rule::ReferenceNotNull, heap.shape_of(Ref::NULL));
    assert_breaks!(Rule::ReferenceValid, heap.store(node, 16, Kind::Reference, 2));
    assert_breaks!(Rule::ReferenceValid, collect(&mut heap, &[Ref(2)]));
}

#[test]
fn a_program_changes_only_the_lock_and_sets_the_hash_once() {
    let (mut heap, [node, ..]) = five_nodes(Allocator::Bump, References::Direct);
    let [hashed, rehashed] = [5, 6].map(|hash| MarkWord::FRESH.with_hash(Release::Jdk25, hash));
    assert_eq!([(); 2].map(|()| heap.replace_mark(node, MarkWord::FRESH, hashed)), [Ok(true), Ok(false)]);
    assert_breaks!(Rule::LayoutHashStable, heap.replace_mark(node, hashed, rehashed));
    assert_breaks!(Rule::LayoutMarkWord, heap.replace_mark(node, hashed, hashed.with_lock(LockState::Marked)));
    assert_breaks!(Rule::LayoutMarkWord, heap.replace_mark(node, hashed, hashed.with_class(1)));
}

#[test]
fn an_unsound_request_makes_no_object() {
    let refusal = |shape: Option<Shape>, length| {
        let mut heap = heap(HeapConfig::default());
        let id = shape.and_then(|shape| heap.define_shape(shape)).unwrap_or(ShapeId(9));
        match heap.allocate(THREAD, Request::array(id, length), &Held::default()) {
            Err(AllocationError::Violation(violation)) => Err(violation),
            other => Ok(other),
        }
    };
    let weak = Some(Referent { offset: 12, strength: Strength::Weak });
    assert_breaks!(Rule::NewClassKnown, refusal(None, 0));
    assert_breaks!(Rule::NewLength, refusal(Some(Shape::Array(Kind::Int)), u32::MAX));
    assert_breaks!(Rule::LayoutFields, refusal(Some(instance(16, &[(8, Kind::Int)], None)), 0));
    assert_breaks!(Rule::LayoutFields, refusal(Some(instance(24, &[(12, Kind::Long)], None)), 0));
    assert_breaks!(Rule::LayoutPadding, refusal(Some(instance(12, &[], None)), 0));
    assert_breaks!(Rule::ReferenceReferent, refusal(Some(instance(16, &[(12, Kind::Int)], weak)), 0));
}

#[test]
fn the_walk_finds_each_sort_of_damage() {
    let damaged = |damage: &dyn Fn(&mut Heap)| {
        let (mut heap, _) = five_nodes(Allocator::FreeList, References::Handles);
        damage(&mut heap);
        heap.check()
    };
    assert_eq!(damaged(&|_| {}), Ok(()));
    assert_breaks!(Rule::HeapAligned, damaged(&|heap| _ = heap.space.take(4)));
    assert_breaks!(Rule::HeapParsable, damaged(&|heap| _ = heap.space.take(8)));
    assert_breaks!(Rule::HeapDisjoint, damaged(&|heap| heap.space.give_back(16..24)));
    assert_breaks!(Rule::HeapLimit, damaged(&|heap| heap.config.max = 64));
    assert_breaks!(
        Rule::HeapCoalesced,
        damaged(&|heap| heap.space.take(8).map_or((), |at| heap.space.add_hole(at..at + 8)))
    );
    assert_breaks!(Rule::LayoutClassPointer, damaged(&|heap| heap.release_shape(NODE.shape)));
    assert_breaks!(Rule::LayoutMarkWord, damaged(&|heap| heap.set_mark_at(8, MarkWord(0b101))));
    assert_breaks!(Rule::ReferenceValid, damaged(&|heap| heap.set_u32_at(8 + 16, 99)));
    let reclass =
        |heap: &mut Heap| heap.define_shape(instance(24, &[], None)).map_or((), |id| heap.set_u32_at(16, id.0));
    assert_breaks!(Rule::ReferenceHandle, damaged(&reclass));
}
