//! The driver's classes and roots.

use std::cell::RefCell;

use crate::layout::Format;
use crate::memory::{Collection, Field, Ref, Referent, Roots, Scope, Shape, ShapeId, Strength};
use crate::{Checked, Kind};

pub(super) const REGISTERS: usize = 8;
/// The class of garbage, and that of owners.
pub(super) const BYTES: usize = 0;
pub(super) const PAIR: usize = 1;
/// The fields of a reference object: its referent, `next`, an ordinary reference, and this serial number.
pub(super) const SERIAL_FIELD: usize = 3;

pub(super) fn shapes(format: Format) -> Vec<Shape> {
    use Kind::*;
    let instance = |kinds: &[Kind], strength: Option<fn(u32) -> Strength>| {
        let mut end = format.header_size();
        let place = |&kind: &Kind| {
            let offset = end.next_multiple_of(format.size_of(kind));
            end = offset + format.size_of(kind);
            Field { offset, kind }
        };
        let fields: Vec<Field> = kinds.iter().map(place).collect();
        let referent =
            strength.map(|strength| Referent { offset: fields[0].offset, strength: strength(fields[1].offset) });
        Shape::Instance { size: format.align(end as usize) as u32, fields, referent }
    };
    let strengths: [fn(u32) -> Strength; 4] =
        [|_| Strength::Soft, |_| Strength::Weak, |next| Strength::Final { next }, |_| Strength::Phantom];

    let mut shapes = vec![Shape::Array(Byte), instance(&[Reference, Reference], None)];
    shapes.extend(strengths.map(|strength| instance(&[Reference, Reference, Reference, Long], Some(strength))));
    shapes.extend([instance(&[], None), instance(&Kind::ALL, None), instance(&[Reference, Int], None)]);
    shapes.extend([Reference, Reference, Char, Int, Double].map(Shape::Array));
    shapes
}

#[derive(Debug, Default)]
pub(super) struct Runtime(pub(super) RefCell<State>);

#[derive(Debug, Default)]
pub(super) struct State {
    pub(super) registers: [Ref; REGISTERS],
    /// Whatever is held weakly is held here too, except in a full collection that a step asks for.
    pub(super) pinned: Vec<Ref>,
    pub(super) watched: Vec<Ref>,
    /// For each class.
    pub(super) owners: Vec<(ShapeId, Ref)>,
    pub(super) pending: Vec<Ref>,
}

impl Roots for Runtime {
    fn strong(&self, _: Scope, visit: &mut dyn FnMut(Ref) -> Ref) -> Checked<()> {
        let State { registers, pinned, pending, .. } = &mut *self.0.borrow_mut();
        let roots = registers.iter_mut().chain(pinned).chain(pending);
        roots.filter(|root| !root.is_null()).for_each(|root| *root = visit(*root));
        Ok(())
    }

    fn owner(&self, shape: ShapeId) -> Ref {
        self.0.borrow().owners.iter().find(|(id, _)| *id == shape).map_or(Ref::NULL, |&(_, owner)| owner)
    }

    fn weak(&self, _: Scope, survivor: &mut dyn FnMut(Ref) -> Option<Ref>) {
        let State { watched, owners, .. } = &mut *self.0.borrow_mut();
        let roots = watched.iter_mut().chain(owners.iter_mut().map(|(_, owner)| owner));
        roots.filter(|root| !root.is_null()).for_each(|root| *root = survivor(*root).unwrap_or_default());
    }

    fn finished(&self, _: &Collection, pending: &[Ref]) {
        self.0.borrow_mut().pending.extend(pending);
    }
}
