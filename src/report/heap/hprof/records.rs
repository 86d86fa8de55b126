//! Decodes the records inside a segment.

use super::{Damage, RootKind, TYPE_CODES, heap_tag, width};
use crate::Kind;

/// Reads big-endian values. `bytes` starts where the file does, and ends where the enclosing record does.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

/// A value of up to 8 bytes.
#[inline]
pub fn big_endian(bytes: &[u8]) -> u64 {
    match bytes.try_into() {
        Ok(word) => u64::from_be_bytes(word),
        Err(_) => bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)),
    }
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn take(&mut self, count: usize) -> Result<&'a [u8], Damage> {
        let Some(taken) = self.bytes.get(self.at..self.at + count) else { return Err(self.overrun(count)) };
        self.at += count;
        Ok(taken)
    }

    #[cold]
    fn overrun(self, count: usize) -> Damage {
        let left = self.bytes.len().saturating_sub(self.at);
        Damage::new(self.at, format!("{count} bytes are expected, and the record has {left} left"))
    }

    #[inline(always)]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], Damage> {
        Ok(self.take(N)?.try_into().expect("N bytes were taken"))
    }

    #[inline(always)]
    pub fn u8(&mut self) -> Result<u8, Damage> {
        self.array().map(u8::from_be_bytes)
    }

    pub fn u16(&mut self) -> Result<u16, Damage> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline(always)]
    pub fn u32(&mut self) -> Result<u32, Damage> {
        self.array().map(u32::from_be_bytes)
    }

    #[inline(always)]
    pub fn id(&mut self) -> Result<u64, Damage> {
        self.array().map(u64::from_be_bytes)
    }

    #[inline(always)]
    fn kind(&mut self) -> Result<Kind, Damage> {
        let code = self.u8()?;
        match TYPE_CODES.iter().position(|&known| known == code) {
            Some(position) => Ok(Kind::ALL[position]),
            None => Err(Damage::new(self.at - 1, format!("{code} is the code of no type"))),
        }
    }

    fn value(&mut self) -> Result<(Kind, u64), Damage> {
        let kind = self.kind()?;
        Ok((kind, big_endian(self.take(width(kind))?)))
    }

    /// The next record of a segment.
    #[inline(always)]
    pub fn record(&mut self) -> Result<Record<'a>, Damage> {
        let tag = self.u8()?;
        if !(heap_tag::INSTANCE..=heap_tag::PRIMITIVE_ARRAY).contains(&tag) {
            return self.rare_record(tag);
        }
        let (id, trace) = (self.id()?, self.u32()?);
        let body = if tag == heap_tag::INSTANCE {
            let (class, length) = (self.id()?, self.u32()?);
            Body::Instance { class, data: self.take(length as usize)? }
        } else if tag == heap_tag::REFERENCE_ARRAY {
            let (length, class) = (self.u32()?, self.id()?);
            Body::References { class, data: self.take(length as usize * 8)? }
        } else {
            let (length, kind) = (self.u32()?, self.kind()?);
            if kind == Kind::Reference {
                return Err(Damage::new(self.at - 1, "a primitive array holds references"));
            }
            Body::Primitives { kind, length, data: self.take(length as usize * width(kind))? }
        };
        Ok(Record::Object { id, trace, body })
    }

    #[inline(never)]
    fn rare_record(&mut self, tag: u8) -> Result<Record<'a>, Damage> {
        let (kind, numbers, skipped) = match tag {
            heap_tag::CLASS => return Ok(Record::Class(Box::new(self.class()?))),
            heap_tag::JNI_GLOBAL => (RootKind::JniGlobal, 0, 8),
            heap_tag::JNI_LOCAL | heap_tag::JAVA_FRAME => (RootKind::Frame, 2, 0),
            heap_tag::NATIVE_STACK | heap_tag::THREAD_BLOCK => (RootKind::Vm, 1, 0),
            heap_tag::STICKY_CLASS | heap_tag::UNKNOWN_ROOT => (RootKind::Vm, 0, 0),
            heap_tag::MONITOR => (RootKind::Monitor, 0, 0),
            heap_tag::THREAD => (RootKind::Thread, 2, 0),
            _ => return Err(Damage::new(self.at - 1, format!("0x{tag:02x} is the tag of no record of a heap"))),
        };
        let (id, mut read) = (self.id()?, [0; 2]);
        for number in &mut read[..numbers] {
            *number = self.u32()?;
        }
        self.take(skipped)?;
        Ok(Record::Root { id, kind, thread: read[0], detail: read[1] })
    }

    fn class(&mut self) -> Result<RawClass, Damage> {
        let (offset, id, _trace) = (self.at - 1, self.id()?, self.u32()?);
        let (superclass, loader, signers, domain) = (self.id()?, self.id()?, self.id()?, self.id()?);
        self.take(2 * 8 + 4)?;
        for _ in 0..self.u16()? {
            self.u16().and_then(|_| self.value())?;
        }
        let statics = (0..self.u16()?).map(|_| Ok((self.id()?, self.value()?))).collect::<Result<_, _>>()?;
        let fields = (0..self.u16()?).map(|_| Ok((self.id()?, self.kind()?))).collect::<Result<_, _>>()?;
        Ok(RawClass { offset, id, superclass, loader, signers, domain, statics, fields })
    }
}

/// The record at an offset of a dump that has been read without damage.
#[inline(always)]
pub fn record_at(bytes: &[u8], at: usize) -> Record<'_> {
    Cursor { bytes, at }.record().expect("the dump was checked when it was read")
}

/// A class, with ids in place of names.
pub struct RawClass {
    pub offset: usize,
    pub id: u64,
    pub superclass: u64,
    pub loader: u64,
    pub signers: u64,
    pub domain: u64,
    pub statics: Vec<(u64, (Kind, u64))>,
    pub fields: Vec<(u64, Kind)>,
}

pub enum Record<'a> {
    /// `detail` is the number of a frame, or the serial number of a thread's trace.
    Root {
        id: u64,
        kind: RootKind,
        thread: u32,
        detail: u32,
    },
    Class(Box<RawClass>),
    /// `trace` is where it was allocated.
    Object {
        id: u64,
        trace: u32,
        body: Body<'a>,
    },
}

#[derive(Clone, Copy)]
pub enum Body<'a> {
    /// The values of the class's own fields, then those of its superclass, and so on.
    Instance {
        class: u64,
        data: &'a [u8],
    },
    References {
        class: u64,
        data: &'a [u8],
    },
    Primitives {
        kind: Kind,
        length: u32,
        data: &'a [u8],
    },
}
