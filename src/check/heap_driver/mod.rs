//! Takes any heap through the same steps, so that what two of them hold can be compared.
//!
//! Heaps collect at different moments, and a weak reference would show when. So the driver holds every referent
//! strongly, and lets go only during the full collections that a step asks for, where all heaps have to agree.

mod runtime;
mod step;

use runtime::{BYTES, PAIR, REGISTERS, Runtime, SERIAL_FIELD};
pub use step::Step;

use super::graph::{Graph, places};
use crate::layout::LockState;
use crate::memory::{AllocationError, Mutator, Ref, Request, Scope, Shape, ShapeId, Strength, Usage};
use crate::rule::require;
use crate::{Checked, Kind, Rule, Violation};

/// A tiny runtime on one heap: a few classes of every sort, eight registers, and threads that take turns.
pub struct HeapDriver {
    /// The first is running. The others have left the heap.
    threads: Vec<Box<dyn Mutator>>,
    classes: Vec<(ShapeId, Shape)>,
    runtime: Runtime,
    references_made: u64,
    /// The serial numbers of the reference objects that collections have reported.
    reported: Vec<u64>,
}

/// All that two heaps have to agree on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    /// What the registers, the weak roots and the owners reach.
    pub graph: Graph,
    /// The reference objects that collections have cleared or found due, by serial number.
    pub reported: Vec<u64>,
}

impl Observation {
    /// Names the first difference.
    pub fn compare(&self, other: &Observation) -> Checked<()> {
        let (a, b) = (&self.reported, &other.reported);
        require!(Rule::ReferenceStrengths, a == b, "one heap has reported the references {a:?}, the other {b:?}");
        self.graph.compare(&other.graph)
    }
}

/// Checks an object that has just been allocated as `request` asked.
pub fn check_new(heap: &dyn Mutator, object: Ref, request: Request, shape: &Shape) -> Checked<()> {
    let (mark, class) = (heap.mark(object)?, heap.shape_of(object)?);
    let length = if let Shape::Array(_) = shape { heap.length(object)? } else { 0 };
    let header = (class, length, mark.lock(), mark.age(), mark.hash(heap.format().release));
    let fresh = header == (request.shape, request.length, LockState::Unlocked, 0, 0);
    require!(Rule::NewFreshHeader, fresh, "{request:?} gave the class, length, lock, age and hash {header:?}");
    for (offset, kind) in places(heap, object, shape)? {
        let bits = heap.load(object, offset, kind)?;
        require!(Rule::NewZeroed, bits == 0, "a new object has {bits:#x} at {offset}");
    }
    Ok(())
}

impl HeapDriver {
    /// Takes over the threads of a new heap: at least one, and none that has entered it.
    pub fn new(mut threads: Vec<Box<dyn Mutator>>) -> Self {
        threads[0].enter();
        let shapes = runtime::shapes(threads[0].format());
        let define = |shape: Shape| (threads[0].define_shape(shape.clone()).expect("the heap is new"), shape);
        let classes: Vec<_> = shapes.into_iter().map(define).collect();
        let runtime = Runtime::default();
        runtime.0.borrow_mut().owners = classes.iter().map(|&(id, _)| (id, Ref::NULL)).collect();
        HeapDriver { threads, classes, runtime, references_made: 0, reported: Vec::new() }
    }

    /// Takes a step. Heaps run out at different moments, so after [`AllocationError::Exhausted`] compare no more.
    pub fn apply(&mut self, step: Step) -> Result<(), AllocationError> {
        match step {
            Step::New { to, class, length, long_lived, value } => {
                let object = self.allocate(class as usize, length, long_lived)?;
                self.construct(object, value)?;
                self.set(to, object);
            }
            Step::Garbage { count, length } => (0..count).try_for_each(|_| self.litter(length))?,
            Step::Store { object, place, value, bits, atomic } => {
                if let Some(place) = self.place(self.get(object), place)? {
                    self.store(self.get(object), place, self.get(value), bits, atomic)?;
                }
            }
            Step::Load { to, object, place } => {
                if let Some((offset, kind @ Kind::Reference)) = self.place(self.get(object), place)? {
                    self.set(to, Ref(self.heap().load(self.get(object), offset, kind)? as u32));
                }
            }
            Step::Copy { from, to, start, count } => self.copy(self.get(from), self.get(to), start, count)?,
            Step::Forget { to } => self.set(to, Ref::NULL),
            Step::Hash { object, hash } => self.change_mark(self.get(object), Some(hash))?,
            Step::Lock { object } => self.change_mark(self.get(object), None)?,
            Step::Watch { object } => {
                let object = self.pin(self.get(object));
                self.runtime.0.get_mut().watched.push(object);
            }
            Step::Own { class, value } => self.own(class as usize % self.classes.len(), value)?,
            Step::Switch => {
                self.threads[0].leave();
                self.threads.rotate_left(1);
                self.threads[0].enter();
            }
            Step::Collect(Scope::Young) => self.threads[0].collect(Scope::Young, &self.runtime)?,
            Step::Collect(scope) => self.collect_unpinned(scope)?,
        }
        Ok(self.take_pending()?)
    }

    /// What the heap holds now.
    pub fn observe(&self) -> Checked<Observation> {
        Ok(Observation { graph: self.capture()?.0, reported: self.reported.clone() })
    }

    /// The heap's sizes and counts, which tell whether the steps made it work.
    pub fn usage(&self) -> Usage {
        self.heap().usage()
    }

    fn capture(&self) -> Checked<(Graph, Vec<Ref>)> {
        let state = self.runtime.0.borrow();
        let roots = state.registers.iter().chain(&state.watched).chain(state.owners.iter().map(|(_, owner)| owner));
        Graph::capture(self.heap(), roots.copied(), |id| self.class(id))
    }

    fn allocate(&mut self, class: usize, length: u8, long_lived: bool) -> Result<Ref, AllocationError> {
        let (id, shape) = &self.classes[class % self.classes.len()];
        // Mostly short, so that stores and loads meet.
        let length = if length < 224 { length % 8 } else { length };
        let length = if let Shape::Array(_) = shape { length.into() } else { 0 };
        let request = Request { shape: *id, length, long_lived };
        let object = self.threads[0].allocate(request, &self.runtime)?;
        check_new(self.heap(), object, request, shape)?;
        Ok(object)
    }

    fn litter(&mut self, length: u8) -> Result<(), AllocationError> {
        let heap = &mut self.threads[0];
        let array = heap.allocate(Request::array(self.classes[BYTES].0, length.into()), &self.runtime)?;
        let base = heap.format().element_offset(Kind::Byte, 0);
        Ok(heap.write_bytes(array, base, &[0xff; 255][..length as usize])?)
    }

    fn construct(&mut self, object: Ref, value: u8) -> Checked<()> {
        if let Some(place @ (_, Kind::Reference)) = self.place(object, 0)? {
            self.store(object, place, self.get(value), 0, false)?;
        }
        if let Some(offset) = self.serial_offset(object)? {
            self.references_made += 1;
            self.threads[0].store(object, offset, Kind::Long, self.references_made)?;
        }
        Ok(())
    }

    fn store(
        &mut self,
        object: Ref,
        (offset, kind): (usize, Kind),
        value: Ref,
        bits: u64,
        atomic: bool,
    ) -> Checked<()> {
        if let Shape::Instance { referent: Some(referent), .. } = *self.shape(object)? {
            let is_next = referent.strength == Strength::Final { next: offset as u32 };
            if is_next || self.serial_offset(object)? == Some(offset) {
                return Ok(());
            } else if offset == referent.offset as usize {
                self.pin(value);
            }
        }
        let heap = &mut self.threads[0];
        let bits =
            if kind == Kind::Reference { value.0.into() } else { bits >> (64 - 8 * heap.format().size_of(kind)) };
        if atomic {
            let current = heap.load(object, offset, kind)?;
            heap.compare_exchange(object, offset, kind, current, bits).map(drop)
        } else {
            heap.store(object, offset, kind, bits)
        }
    }

    fn copy(&mut self, from: Ref, to: Ref, start: u8, count: u8) -> Checked<()> {
        if from.is_null() {
            return Ok(());
        }
        let &Shape::Array(kind) = self.shape(from)? else { return Ok(()) };
        let to = if !to.is_null() && self.shape(to)? == self.shape(from)? { to } else { from };
        let heap = &mut self.threads[0];
        let (format, room) = (heap.format(), heap.length(to)?);
        let start = u32::from(start) % (room + 1);
        let count = u32::from(count).min(room - start).min(heap.length(from)?);
        heap.copy(
            (from, format.element_offset(kind, 0)),
            (to, format.element_offset(kind, start)),
            kind,
            count as usize,
        )
    }

    /// Sets the hash if one is given, or else the next lock state.
    fn change_mark(&mut self, object: Ref, hash: Option<u32>) -> Checked<()> {
        if object.is_null() {
            return Ok(());
        }
        let heap = &mut self.threads[0];
        let (mark, release) = (heap.mark(object)?, heap.format().release);
        let new = match (hash, mark.lock()) {
            (Some(hash), _) if mark.hash(release) == 0 => mark.with_hash(release, hash),
            (Some(_), _) => mark,
            (None, LockState::Unlocked) => mark.with_lock(LockState::Locked),
            (None, LockState::Locked) => mark.with_lock(LockState::Inflated),
            (None, _) => mark.with_lock(LockState::Unlocked),
        };
        heap.replace_mark(object, mark, new).map(drop)
    }

    fn own(&mut self, class: usize, value: u8) -> Result<(), AllocationError> {
        if self.runtime.0.get_mut().owners[class].1.is_null() {
            let owner = self.allocate(PAIR, 0, true)?;
            self.construct(owner, value)?;
            self.runtime.0.get_mut().owners[class].1 = self.pin(owner);
        }
        Ok(())
    }

    fn collect_unpinned(&mut self, scope: Scope) -> Checked<()> {
        self.runtime.0.get_mut().pinned.clear();
        self.threads[0].collect(scope, &self.runtime)?;
        let (graph, objects) = self.capture()?;
        let weak_roots = graph.roots[REGISTERS..].iter();
        let references = graph.nodes.iter().filter(|node| has_referent(&self.classes[node.class].1));
        let held_weakly = weak_roots.chain(references.map(|node| &node.edges[0])).flatten();
        self.runtime.0.get_mut().pinned = held_weakly.map(|&number| objects[number]).collect();
        Ok(())
    }

    fn take_pending(&mut self) -> Checked<()> {
        let first = self.reported.len();
        for reference in std::mem::take(&mut self.runtime.0.get_mut().pending) {
            let offset = self.serial_offset(reference)?;
            require!(Rule::ReferenceStrengths, offset.is_some(), "{reference:?} is reported, but has no referent");
            self.reported.push(self.heap().load(reference, offset.unwrap_or_default(), Kind::Long)?);
        }
        self.reported[first..].sort_unstable();
        Ok(())
    }

    fn serial_offset(&self, object: Ref) -> Checked<Option<usize>> {
        Ok(match self.shape(object)? {
            Shape::Instance { fields, referent: Some(_), .. } => Some(fields[SERIAL_FIELD].offset as usize),
            _ => None,
        })
    }

    fn place(&self, object: Ref, place: u8) -> Checked<Option<(usize, Kind)>> {
        let all = if object.is_null() { Vec::new() } else { places(self.heap(), object, self.shape(object)?)? };
        Ok((place as usize).checked_rem(all.len()).map(|index| all[index]))
    }

    fn shape(&self, object: Ref) -> Checked<&Shape> {
        let class = self.class(self.heap().shape_of(object)?).map(|(_, shape)| shape);
        class.ok_or_else(|| Violation::new(Rule::LayoutClassPointer, format_args!("{object:?} has an unknown class")))
    }

    fn class(&self, id: ShapeId) -> Option<(usize, &Shape)> {
        self.classes.iter().position(|class| class.0 == id).map(|number| (number, &self.classes[number].1))
    }

    fn heap(&self) -> &dyn Mutator {
        &*self.threads[0]
    }

    fn pin(&self, object: Ref) -> Ref {
        self.runtime.0.borrow_mut().pinned.push(object);
        object
    }

    fn get(&self, register: u8) -> Ref {
        self.runtime.0.borrow().registers[register as usize % REGISTERS]
    }

    fn set(&self, register: u8, object: Ref) {
        self.runtime.0.borrow_mut().registers[register as usize % REGISTERS] = object;
    }
}

fn has_referent(shape: &Shape) -> bool {
    matches!(shape, Shape::Instance { referent: Some(_), .. })
}
