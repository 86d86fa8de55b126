//! Reference objects, weak roots and the owners of shapes.

use super::*;
use crate::memory::Strength;

const FINAL: Strength = Strength::Final { next: NEXT as u32 };
const SCOPES: [Scope; 3] = [Scope::Young, Scope::Full, Scope::LastResort];

/// A heap in which nothing moves until a test collects.
fn thread() -> Thread {
    Runtime::new(config(1 << 20), 4).attach()
}

impl Thread {
    /// A node whose `OTHER` field is a referent.
    fn reference(&mut self, strength: Strength, target: Ref) -> Ref {
        let shape = self.raw.define_shape(node_shape(Some(Referent { offset: OTHER as u32, strength }))).unwrap();
        let reference = self.allocate(Request::instance(shape)).unwrap();
        self.set(reference, OTHER, target);
        reference
    }

    fn rooted_reference(&mut self, root: usize, strength: Strength, target: Ref) {
        let reference = self.reference(strength, target);
        self.set_root(root, reference);
    }

    /// The tag of the referent of the reference at a root.
    fn referent(&self, root: usize) -> Option<u32> {
        Some(self.get(self.root(root), OTHER)).filter(|target| !target.is_null()).map(|target| self.tag(target))
    }

    /// The roots whose references the last collection reported, in order.
    fn pending(&self) -> Vec<usize> {
        let root_of = |&reference| (0..4).find(|&root| self.root(root) == reference).unwrap();
        let mut roots: Vec<_> = self.runtime.pending.lock().unwrap().iter().map(root_of).collect();
        roots.sort_unstable();
        roots
    }
}

#[test]
fn a_referent_that_is_strongly_reachable_is_kept_and_followed() {
    for (scope, strength) in SCOPES
        .into_iter()
        .flat_map(|scope| [Strength::Soft, Strength::Weak, FINAL, Strength::Phantom].map(|strength| (scope, strength)))
    {
        let mut thread = thread();
        thread.push(1, 7).unwrap();
        thread.rooted_reference(0, strength, thread.root(1));
        thread.collect(scope);
        assert_eq!((thread.get(thread.root(0), OTHER), thread.pending()), (thread.root(1), vec![]));
    }
}

#[test]
fn weak_and_phantom_references_are_cleared_and_reported_once() {
    for scope in SCOPES {
        let mut thread = thread();
        let target = thread.node(7);
        thread.rooted_reference(0, Strength::Weak, target);
        thread.rooted_reference(1, Strength::Phantom, target);
        thread.reference(Strength::Weak, target);
        thread.collect(scope);
        assert_eq!((thread.referent(0), thread.referent(1), thread.pending()), (None, None, vec![0, 1]));
        thread.collect(scope);
        assert!(thread.pending().is_empty());
    }
}

#[test]
fn a_soft_referent_goes_only_in_the_last_resort_and_holds_weak_references_until_then() {
    let mut thread = thread();
    let target = thread.node(7);
    thread.rooted_reference(0, Strength::Soft, target);
    thread.rooted_reference(1, Strength::Weak, target);
    for (scope, expected) in SCOPES.into_iter().zip([Some(7), Some(7), None]) {
        thread.collect(scope);
        assert_eq!((thread.referent(0), thread.referent(1)), (expected, expected));
    }
    assert_eq!(thread.pending(), [0, 1]);
}

#[test]
fn soft_referents_make_way_before_the_heap_is_exhausted() {
    let mut thread = thread();
    let large = Request::array(thread.array_shape(Kind::Byte), 600 << 10);
    let array = thread.allocate(large).unwrap();
    thread.rooted_reference(0, Strength::Soft, array);
    thread.allocate(large).unwrap();
    assert_eq!(thread.pending(), [0]);
}

#[test]
fn a_finalizer_comes_after_weak_references_and_before_phantom_ones() {
    for scope in SCOPES {
        let mut thread = thread();
        let (target, part) = (thread.node(7), thread.node(8));
        thread.set(target, NEXT, part);
        thread.rooted_reference(0, Strength::Weak, part);
        thread.rooted_reference(1, FINAL, target);
        thread.rooted_reference(2, Strength::Phantom, part);
        thread.rooted_reference(3, FINAL, part);
        for pending in [vec![0, 1, 3], vec![]] {
            thread.collect(scope);
            assert_eq!([0, 1, 2, 3].map(|root| thread.referent(root)), [None, Some(7), Some(8), Some(8)]);
            assert_eq!((thread.pending(), thread.get(thread.root(1), NEXT)), (pending, thread.root(1)));
        }
        [1, 3].into_iter().for_each(|root| thread.set(thread.root(root), OTHER, Ref::NULL));
        thread.collect(scope);
        assert_eq!((thread.referent(2), thread.pending()), (None, vec![2]));
    }
}

#[test]
fn a_reference_that_only_a_finalizer_can_reach_is_decided_too() {
    for scope in SCOPES {
        let mut thread = thread();
        let lost = thread.node(1);
        let (inner, target) = (thread.reference(Strength::Weak, lost), thread.node(7));
        thread.set(target, NEXT, inner);
        thread.rooted_reference(0, FINAL, target);
        thread.collect(scope);
        thread.set_root(1, thread.get(thread.get(thread.root(0), OTHER), NEXT));
        assert_eq!((thread.referent(1), thread.pending()), (None, vec![0, 1]));
    }
}

#[test]
fn a_promoted_reference_follows_its_young_referent() {
    let mut thread = thread();
    thread.rooted_reference(0, Strength::Weak, Ref::NULL);
    (0..15).for_each(|_| thread.collect(Scope::Young));
    thread.push(1, 7).unwrap();
    thread.set(thread.root(0), OTHER, thread.root(1));
    (0..2).for_each(|_| thread.collect(Scope::Young));
    assert!(thread.is_old(thread.root(0)) && !thread.is_old(thread.root(1)));
    assert_eq!(thread.get(thread.root(0), OTHER), thread.root(1));
}

#[test]
fn references_and_shapes_found_by_every_worker_count() {
    for scope in SCOPES {
        let mut thread = Runtime::new(Config { young: Some(8 << 20), ..config(32 << 20) }, 1).attach();
        let arrays = thread.array_shape(Kind::Reference);
        let (table, mut shape) = (thread.allocate(Request::array(arrays, 50_000)).unwrap(), arrays);
        for index in 0..50_000 {
            if index % 500 == 0 {
                let owner = thread.allocate(Request { long_lived: true, ..Request::instance(thread.node) }).unwrap();
                let first = thread.reference(Strength::Weak, Ref::NULL);
                shape = thread.raw.shape_of(first).unwrap();
                thread.runtime.weak.lock().unwrap().push(owner);
                thread.runtime.owners.lock().unwrap().push((shape, index / 500));
            }
            let (reference, target) = (thread.allocate(Request::instance(shape)).unwrap(), thread.node(0));
            thread.set(reference, OTHER, target);
            thread.set(table, 16 + 4 * index, reference);
        }
        thread.set_root(0, table);
        thread.collect(scope);
        assert_eq!(thread.runtime.pending.lock().unwrap().len(), 50_000);
        assert!(!thread.runtime.weak.lock().unwrap().contains(&Ref::NULL));
    }
}

#[test]
fn weak_roots_follow_their_objects_or_are_forgotten() {
    for scope in SCOPES {
        let mut thread = thread();
        let lost = thread.node(1);
        thread.push(0, 2).unwrap();
        thread.runtime.weak.lock().unwrap().extend([lost, thread.root(0)]);
        thread.collect(scope);
        assert_eq!(*thread.runtime.weak.lock().unwrap(), [Ref::NULL, thread.root(0)]);
    }
}

#[test]
fn an_object_keeps_the_owner_of_its_shape_alive_and_so_on() {
    let mut thread = thread();
    // Each owner is of the shape that the one before it owns.
    let mut shape = thread.node;
    for index in 0..3 {
        let owner = thread.allocate(Request { long_lived: true, ..Request::instance(shape) }).unwrap();
        shape = thread.raw.define_shape(node_shape(None)).unwrap();
        thread.runtime.weak.lock().unwrap().push(owner);
        thread.runtime.owners.lock().unwrap().push((shape, index));
    }
    let alive = |thread: &mut Thread, root| {
        thread.set_root(0, root);
        thread.collect(Scope::Full);
        thread.runtime.weak.lock().unwrap().iter().filter(|owner| !owner.is_null()).count()
    };
    let instance = thread.allocate(Request::instance(shape)).unwrap();
    assert_eq!(alive(&mut thread, instance), 3);
    let second = thread.runtime.weak.lock().unwrap()[1];
    assert_eq!(alive(&mut thread, second), 2);
    assert_eq!(alive(&mut thread, Ref::NULL), 0);
}
