//! Objects that live in a frame, and the rule that nothing longer-lived points at one.

use foldhash::{HashMap, HashSet};

use super::{Slot, VmStack};
use crate::areas::heap::Outside;
use crate::areas::{Heap, MethodInfo, bits};
use crate::memory::{Ref, Request, ShapeId};
use crate::rule::require;
use crate::{Checked, Kind, Rule, Violation};

/// A thread's frame objects may take this share of `-Xss` on top of it, up to the size below.
const SHARE: usize = 4;
/// So little that they cannot use up their references.
const MOST_BYTES: usize = 16 << 20;

/// An object in a frame. It has the bytes that it would have in the heap.
///
/// ```
/// use jvmem::areas::{Heap, HeapConfig, SimpleMethod, VmStack};
/// use jvmem::memory::{Request, Shape};
/// use jvmem::{Kind, Rule};
///
/// let (mut heap, mut stack) = (Heap::new(HeapConfig::default()), VmStack::new(1024));
/// let ints = heap.define_shape(Shape::Array(Kind::Int)).unwrap();
/// stack.push_entry_frame(SimpleMethod::new("main", 1, 1, &[0]), &[])??;
/// let array = stack.new_object(&heap, Request::array(ints, 3), 0)?.unwrap();
/// stack.store(&heap, array, 16, Kind::Int, 7)?;
/// assert_eq!(stack.check_return(array).unwrap_err().rule(), Rule::VmStackNoEscape);
/// stack.pop_frame()?;
/// assert_eq!(stack.load(&heap, array, 16, Kind::Int).unwrap_err().rule(), Rule::VmStackObjectLifetime);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct FrameObject {
    name: Ref,
    frame: usize,
    site: u32,
    body: Outside,
}

impl FrameObject {
    /// The references from this one up name frame objects. The model heap uses only those below.
    pub const FIRST: Ref = Ref(0xFF00_0000);
    /// The size of the largest frame object, in bytes.
    pub const MAX_SIZE: usize = 512;

    /// Whether a reference of the model is to a frame object.
    #[inline(always)]
    pub fn is_named_by(object: Ref) -> bool {
        object >= Self::FIRST
    }

    /// The reference to it.
    pub fn name(&self) -> Ref {
        self.name
    }

    /// The number that its maker gave to the instruction that made it.
    pub fn site(&self) -> u32 {
        self.site
    }

    /// The class pointer in its header.
    pub fn shape(&self) -> ShapeId {
        self.body.shape
    }

    /// The number of elements of an array.
    pub fn length(&self) -> Checked<u32> {
        let no_array = || Violation::new(Rule::HeapTypedAccess, format_args!("{:?} is not an array", self.name));
        self.body.length.ok_or_else(no_array)
    }

    /// What to ask the heap for, to get one like it.
    pub fn request(&self) -> Request {
        Request::array(self.body.shape, self.body.length.unwrap_or(0))
    }

    /// All its bytes, from its mark word to its padding.
    pub fn bytes(&self) -> &[u8] {
        &self.body.bytes
    }
}

/// The objects of all the frames of one stack.
#[derive(Clone, Debug)]
pub(super) struct FrameObjects {
    by_name: HashMap<Ref, FrameObject>,
    /// Only frames that have made an object, oldest first.
    makers: Vec<Maker>,
    /// References are handed out in turn, so that one that has outlived its object does not name the next.
    last: Ref,
    bytes: usize,
    limit: usize,
}

#[derive(Clone, Debug)]
struct Maker {
    frame: usize,
    objects: Vec<Ref>,
    /// The sites that have made an object in the heap.
    heap_sites: Vec<u32>,
}

impl FrameObjects {
    pub(super) fn new(stack_limit: usize) -> Self {
        let limit = (stack_limit / SHARE).min(MOST_BYTES);
        FrameObjects { by_name: HashMap::default(), makers: Vec::new(), last: FrameObject::FIRST, bytes: 0, limit }
    }

    #[inline]
    pub(super) fn end_frame(&mut self, frame: usize) {
        if self.makers.last().is_some_and(|maker| maker.frame == frame) {
            self.keep_only(frame, |_| false);
            self.makers.pop();
        }
    }

    /// Frees the other objects of the frames from `first` on.
    #[inline(never)]
    fn keep_only(&mut self, first: usize, keeps: impl Fn(Ref) -> bool) {
        for maker in self.makers.iter_mut().rev().take_while(|maker| maker.frame >= first) {
            for name in maker.objects.extract_if(.., |name| !keeps(*name)) {
                self.bytes -= self.by_name.remove(&name).map_or(0, |object| object.bytes().len());
            }
        }
    }

    fn next_name(&mut self) -> Ref {
        loop {
            self.last = self.last.0.checked_add(1).map_or(FrameObject::FIRST, Ref);
            if !self.by_name.contains_key(&self.last) {
                return self.last;
            }
        }
    }

    fn maker(&self, frame: usize) -> Option<&Maker> {
        self.makers.binary_search_by_key(&frame, |maker| maker.frame).ok().map(|index| &self.makers[index])
    }

    fn get_mut(&mut self, object: Ref) -> Checked<&mut FrameObject> {
        self.by_name.get_mut(&object).ok_or_else(|| gone(object))
    }
}

impl<M: MethodInfo> VmStack<M> {
    /// A zeroed object in the current frame. `None` is no fault: it is too large, or there is no room.
    pub fn new_object(&mut self, heap: &Heap, request: Request, site: u32) -> Checked<Option<Ref>> {
        let (frame, room) = (self.current_frame()?, self.objects.limit - self.objects.bytes);
        let Some(body) = heap.lay_out(request, room.min(FrameObject::MAX_SIZE))? else { return Ok(None) };
        let name = self.objects.next_name();
        self.objects.bytes += body.bytes.len();
        self.objects.by_name.insert(name, FrameObject { name, frame, site, body });
        self.current_maker()?.objects.push(name);
        Ok(Some(name))
    }

    /// Notes that a site of the current frame has made an object in the heap.
    pub fn add_heap_site(&mut self, site: u32) -> Checked<()> {
        let sites = &mut self.current_maker()?.heap_sites;
        if !sites.contains(&site) {
            sites.push(site);
        }
        Ok(())
    }

    /// The sites that were noted so in a frame, counted from the oldest.
    pub fn heap_sites(&self, frame: usize) -> &[u32] {
        self.objects.maker(frame).map_or(&[], |maker| &maker.heap_sites)
    }

    /// The frame object that a reference names.
    pub fn object(&self, object: Ref) -> Checked<&FrameObject> {
        self.objects.by_name.get(&object).ok_or_else(|| gone(object))
    }

    /// The objects of a frame, in the order that they were made.
    pub fn objects_of(&self, frame: usize) -> impl Iterator<Item = &FrameObject> {
        let names = self.objects.maker(frame).map_or(&[][..], |maker| &maker.objects);
        names.iter().map(|name| &self.objects.by_name[name])
    }

    /// The bytes that frame objects take, and their limit. They are not part of [`bytes`](Self::bytes).
    pub fn object_usage(&self) -> (usize, usize) {
        (self.objects.bytes, self.objects.limit)
    }

    /// Reads a field or an element of a frame object.
    #[inline(never)]
    pub fn load(&self, heap: &Heap, object: Ref, offset: usize, kind: Kind) -> Checked<u64> {
        let body = &self.object(object)?.body;
        Ok(bits::get(&body.bytes[heap.place_outside((object, body), offset, kind)?]))
    }

    /// Writes a field or an element of a frame object.
    #[inline(never)]
    pub fn store(&mut self, heap: &Heap, object: Ref, offset: usize, kind: Kind, value: u64) -> Checked<()> {
        let holder = self.object(object)?;
        let place = heap.place_outside((object, &holder.body), offset, kind)?;
        match u32::try_from(value).map(Ref) {
            Ok(target) if kind == Kind::Reference && FrameObject::is_named_by(target) => {
                self.check_held(holder.frame, target)?
            }
            _ => heap.check_storable(kind, value)?,
        }
        bits::put(&mut self.objects.get_mut(object)?.body.bytes[place], value);
        Ok(())
    }

    /// Checks that the current frame may return a reference.
    #[inline]
    pub fn check_return(&self, object: Ref) -> Checked<()> {
        if FrameObject::is_named_by(object) {
            let to_bytecode = self.calls.last().is_some_and(|call| call.way_back.is_some());
            let outlives = self.object(object)?.frame < self.current_frame()?;
            require!(Rule::VmStackNoEscape, to_bytecode && outlives, "{object:?} is returned out of its frame");
        }
        Ok(())
    }

    /// Checks that a reference may be thrown.
    pub fn check_throw(&self, object: Ref) -> Checked<()> {
        require!(Rule::VmStackNoEscape, !FrameObject::is_named_by(object), "{object:?} is in a frame, but is thrown");
        Ok(())
    }

    /// Frees the objects of the frames from `first` on that `roots` do not lead to, and returns the classes of the
    /// rest. Each reference `r` from those into the heap is replaced by `visit(r)`.
    pub fn trace_objects(
        &mut self,
        first: usize,
        mut roots: Vec<Ref>,
        visit: &mut dyn FnMut(Ref) -> Ref,
    ) -> Checked<Vec<ShapeId>> {
        let (mut live, mut shapes) = (HashSet::default(), Vec::new());
        while let Some(name) = roots.pop() {
            let object = self.objects.get_mut(name)?;
            if object.frame >= first && live.insert(name) {
                shapes.push(object.body.shape);
                roots.extend(object.body.references().filter(|&target| FrameObject::is_named_by(target)));
                object.body.visit(|target| if FrameObject::is_named_by(target) { target } else { visit(target) });
            }
        }
        self.objects.keep_only(first, |name| live.contains(&name));
        Ok(shapes)
    }

    /// Moves all objects of the current frame into `copies`, new heap objects like them and in their order.
    pub fn move_objects(&mut self, heap: &mut Heap, copies: &[Ref]) -> Checked<()> {
        let frame = self.current_frame()?;
        let objects: Vec<_> = self.objects_of(frame).cloned().collect();
        let (count, given) = (objects.len(), copies.len());
        require!(Rule::VmStackObjectLifetime, count == given, "{count} objects leave their frame for {given} copies");
        let moved = |old| objects.iter().position(|object| object.name == old).map_or(old, |index| copies[index]);
        for (object, &copy) in objects.iter().zip(copies) {
            let mut body = object.body.clone();
            body.visit(moved);
            heap.adopt(copy, &body)?;
            self.add_heap_site(object.site)?;
        }
        for slot in &mut self.slots[self.current.locals..] {
            if let Slot::Reference(object) = slot {
                *object = moved(*object);
            }
        }
        self.objects.keep_only(frame, |_| false);
        Ok(())
    }

    /// Checks every reference to a frame object.
    pub(super) fn check_objects(&self) -> Checked<()> {
        for (index, frame) in self.frames().enumerate() {
            let slots = frame.locals.iter().chain(frame.operands);
            let in_slots =
                slots.filter_map(|slot| if let &Slot::Reference(object) = slot { Some(object) } else { None });
            let in_objects = self.objects_of(index).flat_map(|object| object.body.references());
            let mut held = in_slots.chain(in_objects).filter(|&target| FrameObject::is_named_by(target));
            held.try_for_each(|target| self.check_held(index, target))?;
        }
        Ok(())
    }

    /// Checks that a frame, or an object of it, may point at `target`.
    fn check_held(&self, frame: usize, target: Ref) -> Checked<()> {
        let home = self.object(target)?.frame;
        require!(Rule::VmStackNoEscape, home <= frame, "{target:?} is in frame {home}, but frame {frame} holds it");
        Ok(())
    }

    fn current_frame(&self) -> Checked<usize> {
        let empty = || Violation::new(Rule::VmStackFramePerCall, "there is no frame to hold an object");
        self.calls.len().checked_sub(1).ok_or_else(empty)
    }

    fn current_maker(&mut self) -> Checked<&mut Maker> {
        let (frame, makers) = (self.current_frame()?, &mut self.objects.makers);
        if makers.last().is_none_or(|maker| maker.frame != frame) {
            makers.push(Maker { frame, objects: Vec::new(), heap_sites: Vec::new() });
        }
        Ok(makers.last_mut().expect("it has just been added"))
    }
}

#[cold]
fn gone(object: Ref) -> Violation {
    Violation::new(Rule::VmStackObjectLifetime, format_args!("{object:?} names no object in a frame of this thread"))
}
