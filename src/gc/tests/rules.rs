//! Each rule of `spec/collector.md`, broken.

use super::*;
use crate::Rule;

/// The rule that a collection reports after `damage` is done to a rooted node.
fn broken_by(damage: impl Fn(&mut Thread, Ref)) -> Rule {
    let mut thread = Runtime::new(config(1 << 20), 1).attach();
    thread.push(0, 1).unwrap();
    thread.collect(Scope::Full);
    let node = thread.root(0);
    damage(&mut thread, node);
    thread.raw.collect(Scope::Young, &*thread.runtime).unwrap_err().rule()
}

#[test]
fn an_array_that_runs_past_its_space_is_not_parsable() {
    let rule = broken_by(|thread, _| {
        let shape = thread.array_shape(Kind::Long);
        let array = thread.allocate(Request::array(shape, 1)).unwrap();
        thread.raw.store(array, 12, Kind::Int, 1 << 20).unwrap();
    });
    assert_eq!(rule, Rule::GcParsable);
}

#[test]
fn a_shape_must_not_be_released_while_it_has_objects() {
    assert_eq!(broken_by(|thread, _| thread.raw.release_shape(thread.node)), Rule::GcShapeDefined);
}

#[test]
fn a_root_must_not_point_into_an_object() {
    assert_eq!(broken_by(|thread, node| thread.set_root(0, Ref(node.0 + 1))), Rule::GcRootValid);
}

#[test]
fn a_reference_that_was_no_root_must_not_be_stored() {
    let rule = broken_by(|thread, node| {
        let stale = thread.node(2);
        thread.collect(Scope::Young);
        thread.set(node, NEXT, stale);
    });
    assert_eq!(rule, Rule::GcFieldValid);
}

#[test]
fn a_store_must_not_skip_the_barrier() {
    let rule = broken_by(|thread, node| {
        let young = thread.node(2);
        thread.raw.store(node, NEXT, Kind::Int, young.0.into()).unwrap();
    });
    assert_eq!(rule, Rule::GcRemembered);
}

#[test]
fn damage_done_during_a_collection_is_found_after_it() {
    /// Writes a bad reference into an old node once the collector has updated the roots.
    struct Vandal(crate::gc::Memory, Ref);
    impl Roots for Vandal {
        fn strong(&self, _: Scope, _: &mut dyn FnMut(Ref) -> Ref) -> Checked<()> {
            Ok(())
        }

        fn weak(&self, _: Scope, _: &mut dyn FnMut(Ref) -> Option<Ref>) {
            // SAFETY: the node does not move, and nothing follows the reference.
            unsafe { self.0.store(self.1, NEXT, Kind::Reference, 3) };
        }
    }
    let mut thread = Runtime::new(config(1 << 20), 0).attach();
    let node = thread.allocate(Request { long_lived: true, ..Request::instance(thread.node) }).unwrap();
    let violation = thread.raw.collect(Scope::Young, &Vandal(thread.raw.memory(), node)).unwrap_err();
    assert!(violation.rule() == Rule::GcFieldValid && violation.evidence().starts_with("after"), "{violation}");
}

#[test]
fn allocation_reports_a_broken_heap_and_lets_the_world_go_on() {
    let mut thread = Runtime::new(config(64 << 10), 1).attach();
    thread.set_root(0, Ref(3));
    let error = std::iter::repeat_with(|| thread.allocate(Request::instance(thread.node))).find_map(Result::err);
    assert!(matches!(error, Some(AllocationError::Violation(violation)) if violation.rule() == Rule::GcRootValid));
    thread.runtime.attach().raw.leave();
}
