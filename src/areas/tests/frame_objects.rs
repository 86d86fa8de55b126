//! Objects in frames.

use super::assert_breaks;
use crate::areas::{FrameObject, Heap, HeapConfig, SimpleMethod, Slot, VmStack};
use crate::memory::{Field, Ref, Request, Shape};
use crate::{Checked, Kind, Rule};

const METHOD: SimpleMethod = SimpleMethod::new("method", 2, 2, &[0]);
/// The offsets of a node's fields.
const VALUE: usize = 12;
const NEXT: usize = 16;

struct World {
    heap: Heap,
    stack: VmStack<SimpleMethod<'static>>,
    node: Request,
}

impl World {
    fn new() -> World {
        let (mut heap, mut stack) = (Heap::new(HeapConfig::default()), VmStack::new(4096));
        let fields = [(VALUE, Kind::Int), (NEXT, Kind::Reference)];
        let fields = fields.map(|(offset, kind)| Field { offset: offset as u32, kind }).into();
        let node = Request::instance(heap.define_shape(Shape::Instance { size: 24, fields, referent: None }).unwrap());
        stack.push_entry_frame(METHOD, &[]).unwrap().unwrap();
        World { heap, stack, node }
    }

    fn in_frame(&mut self) -> Ref {
        self.stack.new_object(&self.heap, self.node, 0).unwrap().unwrap()
    }

    fn in_heap(&mut self) -> Ref {
        let thread = self.heap.attach();
        self.heap.try_allocate(thread, self.node).unwrap()
    }

    fn link(&mut self, from: Ref, to: Ref) -> Checked<()> {
        self.stack.store(&self.heap, from, NEXT, Kind::Reference, to.0.into())
    }

    fn call(&mut self) {
        self.stack.push_frame(METHOD, 2, 0, 0).unwrap().unwrap();
    }
}

#[test]
fn a_frame_object_has_the_bytes_and_the_checks_of_a_heap_object() {
    let mut world = World::new();
    let (near, far) = (world.in_frame(), world.in_heap());
    world.stack.store(&world.heap, near, VALUE, Kind::Int, 7).unwrap();
    world.heap.store(far, VALUE, Kind::Int, 7).unwrap();
    assert_eq!(world.stack.object(near).unwrap().bytes(), world.heap.bytes_of(far).unwrap());
    assert_breaks!(Rule::HeapTypedAccess, world.stack.load(&world.heap, near, VALUE, Kind::Reference));
    assert_breaks!(Rule::HeapTypedAccess, world.stack.object(near).unwrap().length());
    assert_breaks!(Rule::ReferenceValid, world.link(near, Ref(far.0 + 1)));

    let ints = world.heap.define_shape(Shape::Array(Kind::Int)).unwrap();
    let array = world.stack.new_object(&world.heap, Request::array(ints, 3), 1).unwrap().unwrap();
    assert_eq!(world.stack.load(&world.heap, array, 24, Kind::Int), Ok(0));
    assert_breaks!(Rule::HeapArrayBounds, world.stack.load(&world.heap, array, 28, Kind::Int));
}

#[test]
fn the_heap_never_holds_or_locks_a_frame_object() {
    let mut world = World::new();
    let (near, far) = (world.in_frame(), world.in_heap());
    assert_breaks!(Rule::VmStackNoEscape, world.heap.store(far, NEXT, Kind::Reference, near.0.into()));
    assert_breaks!(Rule::VmStackNoEscape, world.heap.compare_exchange(far, NEXT, Kind::Reference, 0, near.0.into()));
    assert_breaks!(Rule::VmStackNoEscape, world.heap.mark(near));
}

#[test]
fn a_frame_object_points_only_at_what_lives_as_long() {
    let mut world = World::new();
    let (older, far) = (world.in_frame(), world.in_heap());
    world.call();
    let (newer, sibling) = (world.in_frame(), world.in_frame());
    for target in [older, sibling, newer, far] {
        assert_eq!(world.link(newer, target), Ok(()));
    }
    assert_breaks!(Rule::VmStackNoEscape, world.link(older, newer));
}

#[test]
fn an_object_is_neither_returned_out_of_its_frame_nor_thrown() {
    let mut world = World::new();
    let (older, far) = (world.in_frame(), world.in_heap());
    world.call();
    let own = world.in_frame();
    assert_eq!((world.stack.check_return(older), world.stack.check_throw(far)), (Ok(()), Ok(())));
    assert_breaks!(Rule::VmStackNoEscape, world.stack.check_return(own));
    assert_breaks!(Rule::VmStackNoEscape, world.stack.check_throw(older));
    world.stack.push_entry_frame(METHOD, &[]).unwrap().unwrap();
    assert_breaks!(Rule::VmStackNoEscape, world.stack.check_return(older));
}

#[test]
fn an_object_ends_with_its_frame_and_the_next_one_has_another_name() {
    let mut world = World::new();
    let kept = world.in_frame();
    world.call();
    let gone = world.in_frame();
    world.stack.pop_frame().unwrap();
    assert_eq!(world.stack.object_usage(), (24, 1024));
    world.call();
    world.in_frame();
    assert_breaks!(Rule::VmStackObjectLifetime, world.stack.load(&world.heap, gone, VALUE, Kind::Int));
    assert_breaks!(Rule::VmStackObjectLifetime, world.link(kept, gone));
    assert_eq!(world.stack.check(), Ok(()));
    world.stack.set_local(0, Slot::Reference(gone)).unwrap();
    assert_breaks!(Rule::VmStackObjectLifetime, world.stack.check());
}

#[test]
fn objects_stop_at_their_limits_and_take_no_room_from_calls() {
    let mut world = World::new();
    let (bytes, before) = (world.heap.define_shape(Shape::Array(Kind::Byte)).unwrap(), world.stack.bytes());
    let mut fits = |length| world.stack.new_object(&world.heap, Request::array(bytes, length), 0).unwrap().is_some();
    let longest = FrameObject::MAX_SIZE as u32 - 16;
    assert_eq!([longest + 1, longest, longest, 0].map(&mut fits), [false, true, true, false]);
    assert_eq!(world.stack.bytes(), before);
}

#[test]
fn tracing_visits_the_fields_of_live_objects_and_frees_the_rest() {
    let mut world = World::new();
    let (root, inner, dead) = (world.in_frame(), world.in_frame(), world.in_frame());
    let (held, dropped, moved) = (world.in_heap(), world.in_heap(), world.in_heap());
    for (from, to) in [(root, inner), (inner, held), (dead, dropped)] {
        world.link(from, to).unwrap();
    }
    let mut visited = Vec::new();
    let mut visit = |object| {
        visited.push(object);
        moved
    };
    assert_eq!(world.stack.trace_objects(0, vec![root, root], &mut visit), Ok(vec![world.node.shape; 2]));
    assert_eq!(visited, [held]);
    assert_eq!(world.stack.load(&world.heap, inner, NEXT, Kind::Reference), Ok(moved.0.into()));
    assert_breaks!(Rule::VmStackObjectLifetime, world.stack.object(dead));
}

#[test]
fn moving_to_the_heap_keeps_values_cycles_and_slots() {
    let mut world = World::new();
    let (a, b, copies) = (world.in_frame(), world.in_frame(), [world.in_heap(), world.in_heap()]);
    world.link(a, b).and(world.link(b, a)).and(world.stack.set_local(1, Slot::Reference(b))).unwrap();
    world.stack.store(&world.heap, b, VALUE, Kind::Int, 7).unwrap();
    world.stack.move_objects(&mut world.heap, &copies).unwrap();
    assert_eq!(world.stack.local(1, Kind::Reference), Ok(Slot::Reference(copies[1])));
    assert_eq!(world.heap.load(copies[1], VALUE, Kind::Int), Ok(7));
    assert_eq!(world.heap.load(copies[1], NEXT, Kind::Reference), Ok(copies[0].0.into()));
    assert_eq!((world.stack.object_usage().0, world.stack.heap_sites(0)), (0, &[0][..]));
    assert_eq!(world.heap.check(), Ok(()));
}
