//! The heaps that can stand behind the safe interface.

use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;

use super::types::FORMAT;
use crate::gc::{Memory, RawMutator};
use crate::layout::MarkWord;
use crate::memory::{Mutator, Ref, ShapeId};
use crate::os::memory::prefetch_to_write;
use crate::{Checked, Kind};

/// The offset of the class pointer.
const SHAPE: usize = 8;
/// Instances up to this size are zeroed by a few stores where they are made.
const ZEROED_INLINE: usize = 128;
/// How far ahead of new objects eden is brought into the cache, in bytes.
const PREFETCH_DISTANCE: usize = 1536;

/// The optimized heap's [`RawMutator`], or [`Other`].
pub trait Backend: Operations {}
impl Backend for RawMutator {}
impl Backend for Other {}

/// One pointer with which to reach objects. Equal ones reach the same heap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Access(NonNull<u8>);

/// What the interface needs of a backend.
///
/// Each unsafe function needs a thread that has entered and is not in `mutator`, and references and offsets as
/// [`Memory`] does.
pub trait Operations: 'static {
    /// For all but the fast paths.
    fn mutator(&mut self) -> &mut dyn Mutator;

    /// Valid as long as `self`, wherever that moves.
    fn access(&self) -> Access;

    /// Leaves a pointer where `context` finds it.
    fn set_context(&mut self, context: *const ());

    unsafe fn context(access: Access) -> *const ();

    /// A new object of `size` bytes, if that takes only a few instructions. An instance has no length.
    unsafe fn allocate_quickly(&mut self, shape: ShapeId, length: Option<u32>, size: usize) -> Option<Ref>;

    unsafe fn shape(access: Access, object: Ref) -> ShapeId;

    unsafe fn length(access: Access, array: Ref) -> u32;

    unsafe fn load(access: Access, object: Ref, offset: usize, kind: Kind) -> u64;

    unsafe fn store(access: Access, object: Ref, offset: usize, kind: Kind, bits: u64);
}

/// The access is the heap's base.
impl Operations for RawMutator {
    fn mutator(&mut self) -> &mut dyn Mutator {
        self
    }

    #[inline(always)]
    fn access(&self) -> Access {
        Access(self.memory().0)
    }

    fn set_context(&mut self, context: *const ()) {
        // SAFETY: the mutator keeps the heap alive.
        unsafe { self.memory().control() }.context.store(context.cast_mut(), Relaxed);
    }

    #[inline]
    unsafe fn context(access: Access) -> *const () {
        // SAFETY: the thread keeps the heap alive.
        unsafe { Memory(access.0).control() }.context.load(Relaxed)
    }

    #[inline(always)]
    unsafe fn allocate_quickly(&mut self, shape: ShapeId, length: Option<u32>, size: usize) -> Option<Ref> {
        let (memory, unzeroed) = (self.memory(), length.is_none() && size <= ZEROED_INLINE);
        // SAFETY: the size is right, and the words are this thread's alone until it has written all that need it.
        unsafe {
            let object = if unzeroed { self.bump_unzeroed(size) } else { self.bump(size) }?;
            let start = memory.address(object, 0).cast::<u64>();
            prefetch_to_write::<PREFETCH_DISTANCE>(start.cast());
            let second = std::mem::transmute::<[u32; 2], u64>([shape.0, length.unwrap_or(0)]);
            start.cast::<[u64; 2]>().write([MarkWord::FRESH.0, second]);
            if unzeroed {
                start.add(2).write_bytes(0, size / 8 - 2);
            }
            Some(object)
        }
    }

    #[inline(always)]
    unsafe fn shape(access: Access, object: Ref) -> ShapeId {
        // SAFETY: the caller keeps the contract of `Operations`.
        ShapeId(unsafe { Memory(access.0).load(object, SHAPE, Kind::Int) } as u32)
    }

    #[inline(always)]
    unsafe fn length(access: Access, array: Ref) -> u32 {
        // SAFETY: the caller keeps the contract of `Operations`. A length is written before its array is published
        // and never again, so this plain read does not race, and the compiler may reuse it.
        unsafe { Memory(access.0).address(array, FORMAT.header_size() as usize).cast::<u32>().read() }
    }

    #[inline(always)]
    unsafe fn load(access: Access, object: Ref, offset: usize, kind: Kind) -> u64 {
        // SAFETY: the caller keeps the contract of `Operations`.
        unsafe { Memory(access.0).load(object, offset, kind) }
    }

    #[inline(always)]
    unsafe fn store(access: Access, object: Ref, offset: usize, kind: Kind, bits: u64) {
        // SAFETY: the caller keeps the contract of `Operations`.
        unsafe { Memory(access.0).store(object, offset, kind, bits) }
    }
}

/// Any other heap, through its [`Mutator`]. It is slower, and it is how a runtime runs on the model.
// A raw pointer, because references keep copies of it.
pub struct Other(NonNull<Attachment>);

struct Attachment {
    mutator: Box<dyn Mutator>,
    context: *const (),
}

impl Other {
    pub(super) fn new(mutator: Box<dyn Mutator>) -> Other {
        Other(NonNull::from(Box::leak(Box::new(Attachment { mutator, context: std::ptr::null() }))))
    }

    unsafe fn with<T>(access: Access, operation: impl FnOnce(&mut Attachment) -> Checked<T>) -> T {
        // SAFETY: the access is an `Other`'s, it stays on its thread, and the caller is not in `mutator`.
        let result = operation(unsafe { access.0.cast().as_mut() });
        result.unwrap_or_else(|violation| panic!("the types allowed what the heap refuses: {violation}"))
    }
}

impl Drop for Other {
    fn drop(&mut self) {
        // SAFETY: `new` leaked this box, and no reference outlives its thread.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

impl Operations for Other {
    fn mutator(&mut self) -> &mut dyn Mutator {
        // SAFETY: no access is used while the result lives.
        unsafe { &mut *self.0.as_mut().mutator }
    }

    fn access(&self) -> Access {
        Access(self.0.cast())
    }

    fn set_context(&mut self, context: *const ()) {
        // SAFETY: nothing else uses the attachment during this call.
        unsafe { self.0.as_mut() }.context = context;
    }

    unsafe fn context(access: Access) -> *const () {
        // SAFETY: the caller keeps the contract of `Operations`.
        unsafe { Self::with(access, |this| Ok(this.context)) }
    }

    unsafe fn allocate_quickly(&mut self, _: ShapeId, _: Option<u32>, _: usize) -> Option<Ref> {
        None
    }

    unsafe fn shape(access: Access, object: Ref) -> ShapeId {
        // SAFETY: the caller keeps the contract of `Operations`.
        unsafe { Self::with(access, |this| this.mutator.shape_of(object)) }
    }

    unsafe fn length(access: Access, array: Ref) -> u32 {
        // SAFETY: the caller keeps the contract of `Operations`.
        unsafe { Self::with(access, |this| this.mutator.length(array)) }
    }

    unsafe fn load(access: Access, object: Ref, offset: usize, kind: Kind) -> u64 {
        // SAFETY: the caller keeps the contract of `Operations`.
        unsafe { Self::with(access, |this| this.mutator.load(object, offset, kind)) }
    }

    unsafe fn store(access: Access, object: Ref, offset: usize, kind: Kind, bits: u64) {
        // SAFETY: the caller keeps the contract of `Operations`.
        unsafe { Self::with(access, |this| this.mutator.store(object, offset, kind, bits)) }
    }
}
