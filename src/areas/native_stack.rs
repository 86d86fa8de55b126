//! The native method stack (`spec/native-stack.md`).

use std::fmt;

use super::{MethodInfo, StackOverflowError, picture};
use crate::memory::Ref;
use crate::rule::require;
use crate::{Checked, Rule, Violation};

/// The native calls of one thread, and the references that they hold (JVMS §2.5.6).
///
/// ```
/// use jvmem::Rule;
/// use jvmem::areas::{NativeStack, SimpleMethod};
/// use jvmem::memory::Ref;
///
/// let mut stack = NativeStack::merged();
/// stack.push_frame(SimpleMethod::native("clone"), 1)?;
/// let this = stack.root(Ref(2));
/// stack.visit_roots(&mut |_| Ref(9)); // A collection moves the object.
/// assert_eq!(stack.get(this)?, Ref(9));
/// stack.pop_frame()?;
/// assert_eq!(stack.get(this).unwrap_err().rule(), Rule::NativeStackLiveLocal);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct NativeStack<M> {
    frames: Vec<NativeFrame<M>>,
    calls: Vec<Callback>,
    /// The first is [`Local::NULL`], and is never released.
    roots: Vec<Root>,
    last_stamp: u32,
    /// `None` if the frames count against the VM stack's limit.
    limit: Option<usize>,
}

/// The call of a native method.
#[derive(Clone, Copy, Debug)]
pub struct NativeFrame<M> {
    /// The method.
    pub method: M,
    /// How many VM frames lie below it.
    pub vm_frames: usize,
    first_root: usize,
}

/// A call back into Java, with what lay below it when it began.
#[derive(Clone, Copy, Debug)]
struct Callback {
    native_frames: usize,
    vm_frames: usize,
    roots: usize,
}

/// The stamp tells a root from an earlier one in the same place.
#[derive(Clone, Copy, Debug)]
struct Root {
    object: Ref,
    stamp: u32,
}

/// A reference that stays right across collections, until its frame or scope ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local {
    index: u32,
    stamp: u32,
}

impl Local {
    /// Null, on every stack and at all times.
    pub const NULL: Local = Local { index: 0, stamp: 0 };
}

/// A point to release locals back to.
#[derive(Clone, Copy, Debug)]
pub struct LocalScope(usize);

impl<M: MethodInfo> NativeStack<M> {
    /// What a native frame costs.
    pub const FRAME_BYTES: usize = 64;

    /// A stack whose frames count against the VM stack, as in HotSpot: see [`merged_bytes`](Self::merged_bytes).
    pub fn merged() -> Self {
        let roots = vec![Root { object: Ref::NULL, stamp: 0 }];
        NativeStack { frames: Vec::new(), calls: Vec::new(), roots, last_stamp: 0, limit: None }
    }

    /// A stack with a limit of its own, in bytes.
    pub fn separate(limit: usize) -> Self {
        NativeStack { limit: Some(limit), ..Self::merged() }
    }

    /// Enters a native method, above `vm_frames` frames of the VM stack.
    #[inline]
    pub fn push_frame(&mut self, method: M, vm_frames: usize) -> Result<(), StackOverflowError> {
        if self.limit.is_some_and(|limit| self.bytes() + Self::FRAME_BYTES > limit) {
            return Err(StackOverflowError);
        }
        self.frames.push(NativeFrame { method, vm_frames, first_root: self.roots.len() });
        Ok(())
    }

    /// Leaves the newest native method, and releases its locals.
    #[inline]
    pub fn pop_frame(&mut self) -> Checked<()> {
        let Some(&NativeFrame { method, first_root, .. }) = self.frames.last() else {
            return Err(Violation::new(Rule::NativeStackNested, "a native method returns, but none was called"));
        };
        let calling = self.calls.last().is_some_and(|call| call.native_frames == self.frames.len());
        require!(Rule::NativeStackNested, !calling, "{method} returns before its call into Java does");
        self.frames.pop();
        self.roots.truncate(first_root);
        Ok(())
    }

    /// Begins a call into Java, by a native method or by the VM itself, above `vm_frames` VM frames.
    #[inline]
    pub fn begin_call(&mut self, vm_frames: usize) {
        self.calls.push(Callback { native_frames: self.frames.len(), vm_frames, roots: self.roots.len() });
    }

    /// Ends the newest call into Java, which has to leave both stacks as it found them.
    #[inline]
    pub fn end_call(&mut self, vm_frames: usize) -> Checked<()> {
        let (began, ends) = (self.calls.last().map(|c| (c.native_frames, c.vm_frames)), (self.frames.len(), vm_frames));
        require!(
            Rule::NativeStackNested,
            began == Some(ends),
            "a call into Java ends above {ends:?} native and VM frames, but began above {began:?}"
        );
        self.calls.pop();
        Ok(())
    }

    /// Makes a reference a root. With no native frame, it lasts until its scope is released.
    #[inline]
    pub fn root(&mut self, object: Ref) -> Local {
        self.last_stamp = self.last_stamp.wrapping_add(1);
        self.roots.push(Root { object, stamp: self.last_stamp });
        Local { index: self.roots.len() as u32 - 1, stamp: self.last_stamp }
    }

    /// The reference as it is now.
    #[inline]
    pub fn get(&self, local: Local) -> Checked<Ref> {
        match self.roots.get(local.index as usize) {
            Some(root) if root.stamp == local.stamp => Ok(root.object),
            _ => Err(Violation::new(Rule::NativeStackLiveLocal, format_args!("local {} is released", local.index))),
        }
    }

    /// Makes a local refer to another object.
    #[inline]
    pub fn set(&mut self, local: Local, object: Ref) -> Checked<()> {
        self.get(local)?;
        require!(Rule::NativeStackLiveLocal, local != Local::NULL, "the null local is set");
        self.roots[local.index as usize].object = object;
        Ok(())
    }

    /// Opens a scope for the locals made from now on.
    #[inline]
    pub fn mark(&self) -> LocalScope {
        LocalScope(self.roots.len())
    }

    /// Releases the locals made since `scope` was opened.
    #[inline]
    pub fn release(&mut self, scope: LocalScope) -> Checked<()> {
        let frame = self.frames.last().map_or(0, |frame| frame.first_root);
        let own = frame.max(self.calls.last().map_or(0, |call| call.roots))..=self.roots.len();
        require!(Rule::NativeStackNested, own.contains(&scope.0), "a scope of locals is released out of turn");
        self.roots.truncate(scope.0);
        Ok(())
    }

    /// Replaces each rooted reference `r` that is not null by `visit(r)`.
    pub fn visit_roots(&mut self, visit: &mut dyn FnMut(Ref) -> Ref) {
        for root in self.roots.iter_mut().filter(|root| !root.object.is_null()) {
            root.object = visit(root.object);
        }
    }

    /// Changes the limit of a separate stack, as to open a reserve.
    pub fn set_limit(&mut self, limit: usize) {
        self.limit = self.limit.map(|_| limit);
    }

    /// Checks the limit, and that the frames interleave with the `vm_frames` frames of the VM stack.
    pub fn check(&self, vm_frames: usize) -> Checked<()> {
        let (bytes, limit) = (self.bytes(), self.limit.unwrap_or(usize::MAX));
        require!(Rule::NativeStackLimit, bytes <= limit, "the stack takes {bytes} bytes of {limit}");
        let mut above = vm_frames;
        for (index, &NativeFrame { method, vm_frames: below, .. }) in self.frames.iter().enumerate().rev() {
            require!(Rule::NativeStackNativeOnly, method.is_native(), "{method} is not native");
            require!(Rule::NativeStackNested, below <= above, "{method} outlives the VM frame that called it");
            let calls = self.calls.binary_search_by_key(&(index + 1), |call| call.native_frames).is_ok();
            require!(Rule::NativeStackNested, below == above || calls, "VM frames lie on {method}, which called none");
            above = below;
        }
        Ok(())
    }

    /// The thread's current method if it is native, given the number of VM frames.
    #[inline]
    pub fn current_method(&self, vm_frames: usize) -> Option<M> {
        self.frames.last().filter(|frame| frame.vm_frames == vm_frames).map(|frame| frame.method)
    }

    /// The frames, oldest first.
    #[inline]
    pub fn frames(&self) -> &[NativeFrame<M>] {
        &self.frames
    }

    /// The references rooted since frame `index` began and before the next did.
    pub fn roots_of(&self, index: usize) -> impl Iterator<Item = Ref> {
        let start = |index: usize| self.frames.get(index).map_or(self.roots.len(), |frame| frame.first_root);
        self.roots[start(index)..start(index.saturating_add(1))].iter().map(|root| root.object)
    }

    /// How many locals there are, in frames or not.
    pub fn root_count(&self) -> usize {
        self.roots.len() - 1
    }

    /// How many calls into Java are under way.
    #[inline]
    pub fn call_count(&self) -> usize {
        self.calls.len()
    }

    /// The bytes that the frames take.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.frames.len() * Self::FRAME_BYTES
    }

    /// The bytes to pass to [`VmStack::charge_native`](super::VmStack::charge_native): none if it is separate.
    #[inline]
    pub fn merged_bytes(&self) -> usize {
        if self.limit.is_some() { 0 } else { self.bytes() }
    }

    /// The limit of a separate stack.
    pub fn limit(&self) -> Option<usize> {
        self.limit
    }
}

impl<M: MethodInfo> fmt::Display for NativeStack<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.limit {
            Some(limit) => write!(f, "native stack: {} of {limit} bytes", self.bytes())?,
            None => write!(f, "native stack: {} bytes of the VM stack", self.bytes())?,
        }
        picture::lines(f, self.frames.iter().enumerate().rev(), |f, (index, frame)| {
            let roots: Vec<Ref> = self.roots_of(index).collect();
            write!(f, "{}: roots {roots:?}, VM frames below {}", frame.method, frame.vm_frames)
        })
    }
}
