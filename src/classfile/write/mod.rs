//! Writing class files. Nothing is checked on the way out, so that tests can write bad ones too.
//!
//! ```
//! use jvmem::classfile::write::{Assembler, ClassBuilder, FrameType};
//! use jvmem::classfile::{ClassFile, Condition, Flags, Instruction::*, ParseOptions};
//! use jvmem::Kind;
//!
//! let mut class = ClassBuilder::new(61, Flags::PUBLIC, "Sign", "java/lang/Object");
//! let mut code = Assembler::default();
//! let negative = code.label();
//! code.emit_all([Load(Kind::Int, 0), If(Condition::Lt, negative), Int(1), Return(Some(Kind::Int))]);
//! code.place(negative).frame(&[FrameType::Int], &[]);
//! code.emit_all([Int(-1), Return(Some(Kind::Int))]);
//! let code = code.finish(&mut class, 1, 1).unwrap();
//! class.add_method(Flags::STATIC, "sign", "(I)I", Some(code));
//!
//! let file = ClassFile::parse(class.to_bytes(), ParseOptions::CHECKED).unwrap();
//! assert_eq!(file.method(0).code().unwrap().instructions().nth(1), Some((1, If(Condition::Lt, 6))));
//! ```

mod assembler;
mod builder;
mod encode;

pub use assembler::{Assembler, AssemblyError, FrameType, Label};
pub use builder::{Attribute, Body, ClassBuilder, CodeBuilder, MemberBuilder, RawConstant};
