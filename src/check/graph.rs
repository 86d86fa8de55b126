//! The objects that some roots reach, in a form that has no addresses.

use foldhash::HashMap;

use crate::layout::LockState;
use crate::memory::{Mutator, Ref, Shape, ShapeId};
use crate::rule::require;
use crate::{Checked, Kind, Rule, Violation};

/// A reachable graph. Objects are numbered as a breadth-first walk meets them, so equal graphs compare equal.
///
/// Referents count as edges. Ages are left out, for they depend on when a heap collects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    /// The object of each root.
    pub roots: Vec<Option<usize>>,
    /// The objects, by number.
    pub nodes: Vec<Node>,
}

/// One object of a [`Graph`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// The caller's number for its class, which is the same for every heap.
    pub class: usize,
    /// Its identity hash, or 0.
    pub hash: u32,
    /// Its lock bits.
    pub lock: LockState,
    /// The bits of its primitive fields or elements.
    pub values: Vec<u64>,
    /// The object of each reference field or element.
    pub edges: Vec<Option<usize>>,
}

/// The offset and kind of every field or element of an object.
pub(super) fn places(heap: &dyn Mutator, object: Ref, shape: &Shape) -> Checked<Vec<(usize, Kind)>> {
    let format = heap.format();
    Ok(match *shape {
        Shape::Instance { ref fields, .. } => fields.iter().map(|field| (field.offset as usize, field.kind)).collect(),
        Shape::Array(kind) => (0..heap.length(object)?).map(|i| (format.element_offset(kind, i), kind)).collect(),
    })
}

impl Graph {
    /// Walks a heap through its [`Mutator`] alone. `class_of` gives a shape's number and description.
    ///
    /// Also returns the reference to each object, by number.
    pub fn capture<'a>(
        heap: &dyn Mutator,
        roots: impl IntoIterator<Item = Ref>,
        class_of: impl Fn(ShapeId) -> Option<(usize, &'a Shape)>,
    ) -> Checked<(Graph, Vec<Ref>)> {
        let mut met = Numbering::default();
        let mut graph = Graph { roots: roots.into_iter().map(|root| met.number(root)).collect(), nodes: Vec::new() };
        while let Some(&object) = met.objects.get(graph.nodes.len()) {
            let unknown = || Violation::new(Rule::LayoutClassPointer, format_args!("{object:?} has an unknown class"));
            let ((class, shape), mark) = (class_of(heap.shape_of(object)?).ok_or_else(unknown)?, heap.mark(object)?);
            let (mut values, mut edges) = (Vec::new(), Vec::new());
            for (offset, kind) in places(heap, object, shape)? {
                let bits = heap.load(object, offset, kind)?;
                if kind == Kind::Reference { edges.push(met.number(Ref(bits as u32))) } else { values.push(bits) }
            }
            graph.nodes.push(Node { class, hash: mark.hash(heap.format().release), lock: mark.lock(), values, edges });
        }
        Ok((graph, met.objects))
    }

    /// Checks that two heaps hold the same, and names the first difference.
    pub fn compare(&self, other: &Graph) -> Checked<()> {
        let (a, b) = (&self.roots, &other.roots);
        require!(Rule::HeapReachableKept, a == b, "the roots are {a:?} in one heap and {b:?} in the other");
        for number in 0..self.nodes.len().max(other.nodes.len()) {
            let (a, b) = (self.nodes.get(number), other.nodes.get(number));
            require!(Rule::HeapReachableKept, a == b, "object {number} is {a:?} in one heap and {b:?} in the other");
        }
        Ok(())
    }
}

#[derive(Default)]
struct Numbering {
    numbers: HashMap<Ref, usize>,
    objects: Vec<Ref>,
}

impl Numbering {
    fn number(&mut self, object: Ref) -> Option<usize> {
        (!object.is_null()).then(|| {
            *self.numbers.entry(object).or_insert_with(|| {
                self.objects.push(object);
                self.objects.len() - 1
            })
        })
    }
}
