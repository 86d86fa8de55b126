//! Makes objects and arrays, and collects when the heap or the program asks for it.

use std::sync::atomic::Ordering;

use super::{Abrupt, Env, Obj, Result, Value, method, raise};
use crate::Kind;
use crate::memory::{AllocationError, Request, Scope};
use crate::vm::meta::{ClassRef, MAX_ARRAY_LENGTH};

/// Under `--gc-stress`, every so many collections is a full one.
const FULL_STRESS_INTERVAL: u64 = 64;

impl Env {
    /// A zeroed object with its header.
    pub fn allocate(&mut self, request: Request) -> Result<Obj> {
        if let Some(interval) = self.vm.options.gc_stress {
            let count = self.vm.allocations.fetch_add(1, Ordering::Relaxed) + 1;
            if count.is_multiple_of(interval) {
                let full = (count / interval).is_multiple_of(FULL_STRESS_INTERVAL);
                self.collect(if full { Scope::Full } else { Scope::Young })?;
            }
        }
        let object = match self.heap().try_allocate(request) {
            Some(object) => object,
            None => match self.parked(|heap, vm| heap.allocate(request, vm))? {
                Ok(object) => object,
                Err(AllocationError::Exhausted) => {
                    self.vm.observer.clone().map_or(Ok(()), |observer| observer.exhausted(self))?;
                    return Err(Abrupt::HeapExhausted);
                }
                Err(AllocationError::Violation(violation)) => return Err(violation.into()),
            },
        };
        let object = self.root(object);
        self.vm.observer.clone().map_or(Ok(()), |observer| observer.allocated(self, object))?;
        Ok(object)
    }

    pub fn collect(&mut self, scope: Scope) -> Result<()> {
        Ok(self.parked(|heap, vm| heap.collect(scope, vm))??)
    }

    /// An instance on which no constructor has run. The class need not be initialised.
    pub fn new_instance(&mut self, class: ClassRef) -> Result<Obj> {
        self.allocate(Request::instance(class.id))
    }

    /// An array of an array class.
    pub fn new_array(&mut self, class: ClassRef, length: impl TryInto<i64>) -> Result<Obj> {
        let length = length.try_into().unwrap_or(i64::MAX);
        if length < 0 {
            return Err(raise("NegativeArraySizeException", length));
        }
        if length > MAX_ARRAY_LENGTH.into() {
            return Err(raise("OutOfMemoryError", "Requested array size exceeds VM limit"));
        }
        self.allocate(Request::array(class.id, length as u32))
    }

    /// An array of arrays, as `multianewarray` makes.
    pub fn new_multi_array(&mut self, class: ClassRef, lengths: &[i32]) -> Result<Obj> {
        if let Some(negative) = lengths.iter().find(|&&length| length < 0) {
            return Err(raise("NegativeArraySizeException", negative));
        }
        let array = self.new_array(class, lengths[0])?;
        if let (Some(component), [length, inner @ ..]) = (class.component, lengths)
            && !inner.is_empty()
        {
            for index in 0..*length as u32 {
                self.scope(|env| {
                    let row = env.new_multi_array(component, inner)?;
                    env.set_element(array, index, row)
                })?;
            }
        }
        Ok(array)
    }

    /// `Object.clone`, but for its check of `Cloneable`.
    pub fn shallow_copy(&mut self, object: Obj) -> Result<Obj> {
        let class = self.class_of(object)?;
        if class.is_array() {
            let length = self.length(object)?;
            let copy = self.new_array(class, length)?;
            self.copy_elements((object, 0), (copy, 0), length)?;
            return Ok(copy);
        }
        let copy = self.new_instance(class)?;
        let (from, to) = (self.raw(object)?, self.raw(copy)?);
        for field in class.lineage().flat_map(|class| class.fields()).filter(|field| !field.flags.is_static()) {
            let bits = self.heap().load(from, field.offset(), field.kind)?;
            self.heap().store(to, field.offset(), field.kind, bits)?;
        }
        if class.has_finalizer {
            self.register_finalizer(copy)?;
        }
        Ok(copy)
    }

    pub(super) fn register_finalizer(&mut self, object: Obj) -> Result<()> {
        if self.vm.is_embedded() {
            return Ok(());
        }
        self.call(method!("java/lang/ref/Finalizer", "register"), &[Value::from(object)])
    }

    /// The class of arrays of a primitive kind.
    pub fn primitive_array_class(&mut self, kind: Kind) -> Result<ClassRef> {
        self.array_class(self.primitive_class(Some(kind)))
    }

    /// The class of a primitive kind, or of `void`.
    pub fn primitive_class(&self, kind: Option<Kind>) -> ClassRef {
        self.vm.primitives[kind.map_or(9, |kind| kind as usize)].get().expect("booting makes the primitive classes")
    }
}
