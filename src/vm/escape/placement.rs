//! Puts an object in its frame if the plan and the room allow it, and shows the collector what frame objects hold.

use super::plan::Verdict;
use super::sites::Sites;
use crate::Checked;
use crate::areas::{FrameObject, SharedHeap, VmStack};
use crate::memory::{Ref, Request, Roots};
use crate::vm::interpreter::Position;
use crate::vm::meta::MethodRef;
use crate::vm::runtime::{Env, Obj, Result, SomeHeap, Stacks, ThreadFrames, Vm};
use crate::vm::translate::root_map;

/// How many objects of one site may be alive in one frame.
const MAX_PER_SITE: usize = 4;

type Visit<'a> = &'a mut dyn FnMut(Ref) -> Ref;

impl Env {
    /// Does an allocation that [may stay in its frame](Env::may_stay_in_frame).
    pub fn allocate_unescaping(&mut self, at: Position) -> Result<Ref> {
        let verdict = self.verdict(at.method, at.site().pc);
        if let Some(object) = self.try_frame(at, verdict)? {
            return Ok(object);
        }
        // The analysis took this object to be in the frame when it let others be stored in it.
        if self.stacks.own_objects().any(|object| verdict.holds.has(object.site() as usize)) {
            self.move_to_heap(at)?;
        }
        self.stacks.typed_mut().add_heap_site(verdict.site as u32)?;
        let object = self.allocate_for(at)?;
        self.raw(object)
    }

    fn try_frame(&mut self, at: Position, Verdict { site, stays, holders, .. }: Verdict) -> Result<Option<Ref>> {
        let stack = self.stacks.typed_mut();
        let in_heap = stack.heap_sites(stack.frame_count() - 1).iter().map(|&site| Sites::of(site as usize));
        if !stays || holders.meets(in_heap.collect()) {
            return Ok(None);
        }
        let earlier = |stacks: &Stacks| stacks.own_objects().filter(|object| object.site() == site as u32).count();
        if earlier(&self.stacks) > 0 {
            self.free_dead_objects(at)?;
        }
        let class = self.allocated_class(at.method.class(), at.instruction())?;
        let length = if class.is_array() { self.int_operand(at.op().b)? } else { 0 };
        if length < 0 || earlier(&self.stacks) >= MAX_PER_SITE {
            return Ok(None);
        }
        let request = Request::array(class.id, length as u32);
        Ok(self.stacks.typed_mut().new_object(&model_heap(&self.vm).lock(), request, site as u32)?)
    }

    /// Frees the objects of the top frame that its roots no longer lead to. No other frame can hold them.
    fn free_dead_objects(&mut self, at: Position) -> Result<()> {
        let (depth, mut roots) = (self.stacks.frames().depth(), Vec::new());
        let map = root_map(at.method, at.index, usize::MAX);
        self.stacks.frames_mut().visit(depth, &map, &mut |root| divert(root, &mut roots, &mut |other| other))?;
        self.stacks.typed_mut().trace_objects(depth - 1, roots, &mut |other| other)?;
        Ok(())
    }

    /// Moves the live objects of the top frame to the heap. If that is full, they stay as they are.
    fn move_to_heap(&mut self, at: Position) -> Result<()> {
        self.free_dead_objects(at)?;
        let requests: Vec<_> = self.stacks.own_objects().map(FrameObject::request).collect();
        let copies: Vec<Obj> = requests.into_iter().map(|request| self.allocate(request)).collect::<Result<_>>()?;
        let copies: Vec<Ref> = copies.into_iter().map(|copy| self.raw(copy)).collect::<Result<_>>()?;
        Ok(self.stacks.typed_mut().move_objects(&mut model_heap(&self.vm).lock(), &copies)?)
    }

    /// In the model, checks the operand of `athrow`.
    pub fn check_thrown(&self, exception: Obj) -> Result<()> {
        let exception = self.raw(exception)?;
        Ok(self.stacks.typed().map_or(Ok(()), |stack| stack.check_throw(exception))?)
    }
}

impl Stacks {
    /// The frame object that a reference names, unless it is one into the heap.
    #[inline]
    pub fn frame_object(&self, object: Ref) -> Option<Checked<&FrameObject>> {
        self.typed().filter(|_| FrameObject::is_named_by(object)).map(|stack| stack.object(object))
    }

    /// Runs `visit_roots` so that the collector's `visit` gets no frame object, but gets the class and the fields of
    /// each that is alive. The dead ones are freed, and so keep nothing alive that the heap would have let go.
    pub fn through_frame_objects(
        &mut self,
        vm: &Vm,
        visit: Visit<'_>,
        visit_roots: impl FnOnce(&mut Stacks, Visit<'_>) -> Checked<()>,
    ) -> Checked<()> {
        if !vm.options.stack_allocation {
            return visit_roots(self, visit);
        }
        let mut roots = Vec::new();
        visit_roots(self, &mut |root| divert(root, &mut roots, visit))?;
        for shape in self.typed_mut().trace_objects(0, roots, visit)? {
            visit(vm.owner(shape));
        }
        Ok(())
    }

    fn own_objects(&self) -> impl Iterator<Item = &FrameObject> {
        self.typed().into_iter().flat_map(|stack| stack.objects_of(stack.frame_count() - 1))
    }

    #[inline]
    pub(super) fn typed(&self) -> Option<&VmStack<MethodRef>> {
        if let ThreadFrames::Model(frames) = &self.frames { Some(&frames.stack) } else { None }
    }

    fn typed_mut(&mut self) -> &mut VmStack<MethodRef> {
        let ThreadFrames::Model(frames) = &mut self.frames else { unreachable!("only the model allocates in frames") };
        &mut frames.stack
    }
}

/// Sets a reference to a frame object aside, and visits any other.
fn divert(root: Ref, aside: &mut Vec<Ref>, visit: Visit<'_>) -> Ref {
    if !FrameObject::is_named_by(root) {
        return visit(root);
    }
    aside.push(root);
    root
}

fn model_heap(vm: &Vm) -> &SharedHeap {
    let SomeHeap::Model(heap) = &vm.heap else { unreachable!("only the model allocates in frames") };
    heap
}
