//! The seven run-time areas of a JVM, as types that check the rules of `spec/`.
//!
//! | Area | Type | Shared | At its limit |
//! |---|---|---|---|
//! | pc register | [`PcRegister`] | no | |
//! | VM stack | [`VmStack`] | no | [`StackOverflowError`] |
//! | native stack | [`NativeStack`] | no | [`StackOverflowError`] |
//! | heap | [`Heap`], [`SharedHeap`] | yes | [`AllocationError::Exhausted`](crate::memory::AllocationError) |
//! | method area | [`MethodArea`] | yes | [`OutOfMemoryError::Metaspace`] |
//! | run-time constant pool | [`RuntimeConstantPool`], [`StringTable`] | yes | that of the method area |
//! | direct memory | [`DirectMemory`] | yes | [`OutOfMemoryError::Direct`] |
//!
//! An operation that can fail in both ways returns `Checked<Result<T, E>>`. The outer error is a
//! [`Violation`](crate::Violation), a fault of the JVM; the inner one is for the Java program to catch.
#![forbid(unsafe_code)]

mod bits;
mod constant_pool;
mod direct_memory;
mod errors;
mod heap;
mod method;
mod method_area;
mod native_stack;
mod pc_register;
mod picture;
mod string_table;
mod vm_stack;

pub use constant_pool::RuntimeConstantPool;
pub use direct_memory::{Block, DirectMemory, DirectUsage, Origin, ReadOnly, RegionInfo};
pub use errors::{DefinitionError, LinkageError, OutOfMemoryError, StackOverflowError};
pub use heap::{Allocator, Extent, ExtentKind, Handle, Heap, HeapConfig, ModelMutator, References, SharedHeap, TlabId};
pub use method::{MethodInfo, SimpleMethod};
pub use method_area::{ClassEntry, ClassState, Definition, Initialization, LoaderId, MethodArea};
pub use native_stack::{Local, LocalScope, NativeFrame, NativeStack};
pub use pc_register::PcRegister;
pub use string_table::StringTable;
pub use vm_stack::{Frame, FrameObject, Slot, VmStack};

#[cfg(test)]
mod tests;
