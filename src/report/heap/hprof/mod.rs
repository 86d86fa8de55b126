//! The hprof format of HotSpot's heap dumps. Its bytes are also how every heap is held while it is analysed.

mod classes;
mod read;
mod records;
mod write;

pub use classes::{Class, ClassId, Field, Tally};
pub use read::{Dump, Root, RootKind};
pub use records::{Body, Record, big_endian, record_at};
pub use write::{ClassDump, Writer};

use crate::Kind;

/// What a dump starts with, but for the last digit of its version.
pub const MAGIC: &[u8] = b"JAVA PROFILE 1.0.";

/// Starts the string in which one of our own dumps names its layout.
const LAYOUT_NOTE: &str = "jvmem layout: ";

/// The tags of the records of a file.
mod tag {
    pub const STRING: u8 = 0x01;
    pub const LOAD_CLASS: u8 = 0x02;
    pub const FRAME: u8 = 0x04;
    pub const TRACE: u8 = 0x05;
    pub const HEAP: u8 = 0x0C;
    pub const SEGMENT: u8 = 0x1C;
    pub const END: u8 = 0x2C;
}

/// The tags of the records inside a segment.
mod heap_tag {
    pub const JNI_GLOBAL: u8 = 0x01;
    pub const JNI_LOCAL: u8 = 0x02;
    pub const JAVA_FRAME: u8 = 0x03;
    pub const NATIVE_STACK: u8 = 0x04;
    pub const STICKY_CLASS: u8 = 0x05;
    pub const THREAD_BLOCK: u8 = 0x06;
    pub const MONITOR: u8 = 0x07;
    pub const THREAD: u8 = 0x08;
    pub const CLASS: u8 = 0x20;
    pub const INSTANCE: u8 = 0x21;
    pub const REFERENCE_ARRAY: u8 = 0x22;
    pub const PRIMITIVE_ARRAY: u8 = 0x23;
    pub const UNKNOWN_ROOT: u8 = 0xFF;
}

/// The code of each kind, in the order of [`Kind::ALL`].
const TYPE_CODES: [u8; 9] = [4, 8, 5, 9, 10, 6, 11, 7, 2];

/// The bytes that a value takes in a dump.
#[inline]
pub const fn width(kind: Kind) -> usize {
    [1, 1, 2, 2, 4, 4, 8, 8, 8][kind as usize]
}

/// What is wrong with a dump, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at offset {offset}: {cause}")]
pub struct Damage {
    pub offset: usize,
    pub cause: String,
}

impl Damage {
    #[cold]
    pub fn new(offset: usize, cause: impl Into<String>) -> Damage {
        Damage { offset, cause: cause.into() }
    }
}
