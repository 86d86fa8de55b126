//! One interpreter, two machines.
//!
//! `semantics` says what each operation means, in terms of a [`Machine`]. The model's has typed slots and the checked
//! heap; the fast one has raw slots and the optimized heap. Whatever is slow or may block is an [`Exit`] to the runtime.

mod arithmetic;
mod compile;
mod fast;
mod frames;
mod intrinsics;
mod locks;
mod machine;
mod model;
mod operation;
mod raw_frames;
mod semantics;

pub use arithmetic::{Bits, convert, truncate, widen};
pub use frames::{Engine, Frames, Position, Pushed, STACK_RESERVE, ThreadFrames};
pub use locks::{Held, LockStack};
pub use machine::Exit;
use machine::{Machine, Next, Step};
pub use model::TypedFrames;
pub use operation::{HandleFields, Intrinsic, IntrinsicCall, Operation, Shuffle, Source};
pub use raw_frames::RawFrames;
