//! What copying and marking have in common: following the references of an object.

use super::objects::{Objects, masked, slot_of};
use super::references::Discovered;
use super::shapes::{Descriptor, References};
use super::stealing::{Task, Worker};
use crate::memory::{Ref, ShapeId, Strength};

/// The elements of an array that make one task, so that workers can share a long one.
const SLICE: usize = 512;

/// The task of scanning an object, or a later slice of an array. The low bits of its `part` are 01.
#[inline(always)]
pub fn task(object: Ref, slice: usize) -> Task {
    Task::new(object.0 as usize, (slice as u32) << 2 | 1)
}

/// Undoes [`task`].
#[inline(always)]
pub fn slice_of(task: Task) -> usize {
    task.part() as usize >> 2
}

/// A worker that finds the live objects.
pub trait Tracer<'a>: Worker {
    /// The heap.
    fn objects(&self) -> &Objects<'a>;

    /// Keeps `object` alive, and returns its place. No other worker is running.
    fn keep(&mut self, object: Ref) -> Ref;

    /// Keeps the target of a slot alive.
    fn follow<const SHARED: bool>(&mut self, slot: usize);

    /// The place of `object` if it is known to be alive.
    fn survivor(&self, object: Ref) -> Option<Ref>;

    /// Whether this collection lets go of soft referents.
    fn clears_soft(&self) -> bool;

    /// The reference objects whose referent is undecided.
    fn discovered(&mut self) -> &mut Vec<Discovered>;
}

/// Follows the strong references of a task's object, and returns the effort.
#[inline(always)]
pub fn scan<'a, const SHARED: bool>(
    tracer: &mut impl Tracer<'a>,
    task: Task,
    shape: ShapeId,
    descriptor: Descriptor,
) -> usize {
    match descriptor.references() {
        References::Masked(mask) => {
            masked(slot_of(task.at(), 0), mask, |slot| tracer.follow::<SHARED>(slot));
            2
        }
        References::Elements(base) => scan_slice::<SHARED>(tracer, task, base),
        References::Listed => scan_listed::<SHARED>(tracer, task.at(), shape),
    }
}

#[inline(never)]
fn scan_slice<'a, const SHARED: bool>(tracer: &mut impl Tracer<'a>, task: Task, base: usize) -> usize {
    let length = tracer.objects().length(task.at()) as usize;
    if slice_of(task) == 0 {
        tracer.stack().extend((1..length.div_ceil(SLICE)).rev().map(|slice| self::task(Ref(task.at() as u32), slice)));
    }
    let (first, start) = (slot_of(task.at(), 0) + base, slice_of(task) * SLICE);
    let slots = first + start..first + length.min(start + SLICE);
    slots.clone().for_each(|slot| tracer.follow::<SHARED>(slot));
    1 + slots.len()
}

#[inline(never)]
fn scan_listed<'a, const SHARED: bool>(tracer: &mut impl Tracer<'a>, at: usize, shape: ShapeId) -> usize {
    let objects = *tracer.objects();
    let entry = objects.entry(shape);
    entry.strong.iter().for_each(|&slot| tracer.follow::<SHARED>(slot_of(at, 0) + slot as usize));
    if let Some(referent) = entry.referent {
        let slot = slot_of(at, referent.offset);
        let is_strong = match referent.strength {
            Strength::Soft => !tracer.clears_soft(),
            Strength::Final { next } => !objects.get(slot_of(at, next)).is_null(),
            Strength::Weak | Strength::Phantom => false,
        };
        if is_strong {
            tracer.follow::<SHARED>(slot);
        } else if !objects.get(slot).is_null() {
            tracer.discovered().push(Discovered { object: Ref(at as u32), referent });
        }
    }
    1 + entry.strong.len()
}
