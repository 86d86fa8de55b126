//! The class file format (JVMS chapter 4): from bytes to a format-checked class.
//!
//! A [`ClassFile`] keeps the bytes it was parsed from and an index into them. Names, code and attributes are views of
//! those bytes, so parsing copies nothing.

mod annotations;
mod class;
mod code;
mod decode;
pub mod descriptor;
mod error;
mod flags;
mod instruction;
mod layout;
mod listing;
mod member;
mod names;
pub mod opcode;
mod parse;
mod pool;
pub(crate) mod reader;
mod text;
pub mod write;

pub use bytes::Bytes;
pub use class::{BootstrapMethod, ClassFile, EnclosingMethod, InnerClass, RecordComponent, Version};
pub use code::{Code, Handler, LocalVariable};
pub use decode::{Instructions, decode};
pub use error::{CodeFault, ErrorKind, LinkageError};
pub use flags::Flags;
pub use instruction::{BinaryOp, Condition, Instruction, InvokeKind, StackOp, Switch};
pub use member::{Field, Method, MethodParameter, VmAnnotations};
pub use parse::{LATEST_RELEASE, ParseOptions, exported_packages};
pub(crate) use pool::tag;
pub use pool::{CallSite, Constant, HandleKind, MemberRef};
pub use text::{Text, TextBuf};
