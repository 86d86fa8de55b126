//! The method area and what belongs to it.

use super::assert_breaks;
use crate::Rule;
use crate::areas::*;
use crate::memory::{Ref, Scope, ShapeId};

const BASE: ShapeId = ShapeId(1);
const DERIVED: ShapeId = ShapeId(2);

fn class(id: u32, loader: LoaderId, name: &str) -> Definition<'_> {
    Definition::new(ShapeId(id), loader, name.as_bytes(), 100)
}

/// A class and its subclass, each with a loader of its own.
fn two_classes() -> (MethodArea<()>, LoaderId, LoaderId) {
    let mut area = MethodArea::new(400);
    let (parent, child) = (area.add_loader(), area.add_loader());
    area.define(class(1, parent, "p/Base"), ()).unwrap().unwrap();
    area.define(Definition { superclass: Some(BASE), ..class(2, child, "Derived") }, ()).unwrap().unwrap();
    (area, parent, child)
}

#[test]
fn a_loader_means_one_class_by_a_name() {
    let (mut area, parent, child) = two_classes();
    let again = area.define(class(3, parent, "p/Base"), ()).unwrap().unwrap_err();
    assert_eq!(again.to_string(), "loader 1 attempted duplicate class definition for p.Base.");
    assert_breaks!(Rule::MethodAreaOneClassPerName, area.define(class(1, child, "Other"), ()));
    assert_breaks!(Rule::MethodAreaLoaded, area.define(class(3, LoaderId(9), "Other"), ()));
    area.define(Definition { hidden: true, ..class(3, parent, "p/Base") }, ()).unwrap().unwrap();
    assert_breaks!(Rule::MethodAreaHidden, area.record_initiating(child, ShapeId(3)));
    assert_eq!((area.find_id(parent, b"p/Base"), area.find_id(child, b"p/Base")), (Some(BASE), None));
    assert_eq!(area.charge(BASE, 101), Ok(Err(OutOfMemoryError::Metaspace)));
    insta::assert_snapshot!(area, @r"
    method area: 300 of 400 bytes
      p.Base: loader 1, loaded, 100 bytes
      Derived: loader 2, loaded, 100 bytes
      p.Base: loader 1, hidden, loaded, 100 bytes
    ");
}

#[test]
fn states_advance_in_order_and_supertypes_first() {
    let (mut area, _, child) = two_classes();
    let orphan = Definition { interfaces: &[ShapeId(8)], ..class(3, child, "Orphan") };
    assert_breaks!(Rule::MethodAreaSupertypesFirst, area.define(orphan, ()));
    assert_breaks!(Rule::MethodAreaSupertypesFirst, area.link(DERIVED));
    assert_breaks!(Rule::MethodAreaStateOrder, area.begin_initialization(BASE, 1));
    area.link(BASE).and(area.link(DERIVED)).unwrap();
    assert_eq!(area.begin_initialization(DERIVED, 1), Ok(Initialization::Run));
    assert_eq!(area.begin_initialization(DERIVED, 1), Ok(Initialization::Recursive));
    assert_breaks!(Rule::MethodAreaInitializedOnce, area.finish_initialization(DERIVED, 2, true));
    assert_breaks!(Rule::MethodAreaSupertypesFirst, area.finish_initialization(DERIVED, 1, true));
    area.finish_initialization(DERIVED, 1, false).unwrap();
    assert_eq!((area.begin_initialization(DERIVED, 2), area.check()), (Ok(Initialization::Erroneous), Ok(())));
}

#[test]
fn a_constraint_binds_loaders_through_others() {
    let mut area = MethodArea::new(1000);
    let [a, b, c, d, e] = [(); 5].map(|()| area.add_loader());
    for (x, y) in [(a, b), (c, d), (b, c), (a, d)] {
        area.constrain(b"T", x, y).unwrap().unwrap();
    }
    area.define(class(1, a, "T"), ()).unwrap().unwrap();
    let refused = LinkageError::Constraint { loader: d, name: "T".into() };
    assert_eq!(area.define(class(2, d, "T"), ()), Ok(Err(refused.clone().into())));
    area.define(class(2, e, "T"), ()).unwrap().unwrap();
    assert_eq!(area.constrain(b"T", d, e), Ok(Err(refused)));
    area.unload(&[ShapeId(1)], &[a]).unwrap();
    assert_eq!((area.record_initiating(d, ShapeId(2)), area.check()), (Ok(Ok(())), Ok(())));
}

#[test]
fn only_what_nothing_needs_is_unloaded() {
    let (mut area, parent, child) = two_classes();
    assert_breaks!(Rule::MethodAreaUnloading, area.unload(&[], &[LoaderId::BOOT]));
    assert_breaks!(Rule::MethodAreaUnloading, area.unload(&[BASE], &[parent]));
    assert_breaks!(Rule::MethodAreaUnloading, area.unload(&[DERIVED], &[]));
    assert_breaks!(Rule::MethodAreaUnloading, area.unload(&[], &[child]));
    let mut known = area.clone();
    known.record_initiating(parent, DERIVED).unwrap().unwrap();
    assert_breaks!(Rule::MethodAreaUnloading, known.unload(&[DERIVED], &[child]));
    area.unload(&[DERIVED], &[child]).unwrap();
    assert_eq!((area.bytes(), area.unloaded_count(), area.check()), (100, 1, Ok(())));
    assert_breaks!(Rule::MethodAreaLoaded, area.link(DERIVED));
}

#[test]
fn racing_threads_all_take_the_first_outcome() {
    let pool = RuntimeConstantPool::<u32, u32>::new(u16::MAX, |index| index != 7);
    let resolve = |thread| [1, 16, 65534].map(|index| *pool.resolve(index, Ok(thread)).unwrap());
    let seen =
        std::thread::scope(|s| [1, 2, 3].map(|thread| s.spawn(move || resolve(thread))).map(|t| t.join().unwrap()));
    assert!(seen[0] == seen[1] && seen[1] == seen[2]);
    assert_eq!(pool.outcomes().map(|(index, _)| index).collect::<Vec<_>>(), [1, 16, 65534]);
    assert_eq!((pool.confirm(1, &seen[0][0]), pool.check()), (Ok(()), Ok(())));
    assert_breaks!(Rule::ConstantPoolResolvedOnce, pool.confirm(1, &Err(0)));
    assert_breaks!(Rule::ConstantPoolSymbolic, pool.resolve(7, Ok(0)));
    assert_breaks!(Rule::ConstantPoolIndex, pool.resolve(0, Ok(0)));
}

#[test]
fn a_young_collection_updates_only_movable_strings() {
    let mut table = StringTable::new();
    table.intern(&[1], Ref(1), true);
    table.intern(&[0xd800], Ref(2), false);
    table.update(Scope::Young, &mut |string| Some(Ref(string.0 + 10)));
    assert_eq!((table.get(&[1]), table.get(&[0xd800]), table.check()), (Some(Ref(1)), Some(Ref(12)), Ok(())));
    assert_breaks!(Rule::ConstantPoolInterned, table.check_contents(|_| Ok(vec![1])));
    table.update(Scope::Full, &mut |_| Some(Ref(3)));
    assert_breaks!(Rule::ConstantPoolInterned, table.check());
}
