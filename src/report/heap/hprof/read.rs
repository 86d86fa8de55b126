//! Checks a dump and counts its objects, in one parallel pass that keeps nothing per object.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use foldhash::HashMap;
use rayon::prelude::*;

use super::classes::{self, java_name};
use super::records::{Cursor, RawClass};
use super::{Body, Class, ClassId, Damage, Field, LAYOUT_NOTE, MAGIC, Record, Tally, tag, width};
use crate::Kind;
use crate::classfile::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RootKind {
    Thread,
    Frame,
    JniGlobal,
    Monitor,
    Vm,
}

#[derive(Clone)]
pub struct Root {
    pub id: u64,
    pub kind: RootKind,
    pub thread: u32,
    /// The number of a frame from the top, or the serial number of a thread's trace.
    pub detail: u32,
    /// What a snapshot calls it.
    pub name: Option<String>,
}

pub struct Frame {
    /// `Class.method`.
    pub method: String,
    pub file: Arc<str>,
    /// Not positive if it is unknown.
    pub line: i32,
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.method)?;
        if self.line > 0 { write!(f, "({}:{})", self.file, self.line) } else { Ok(()) }
    }
}

pub struct Dump {
    pub bytes: Bytes,
    segments: Vec<Range<usize>>,
    pub classes: Vec<Class>,
    by_id: HashMap<u64, ClassId>,
    /// `java.lang.Class`.
    pub class_class: ClassId,
    /// By kind.
    primitive_arrays: Vec<ClassId>,
    pub roots: Vec<Root>,
    frames: HashMap<u64, Frame>,
    traces: HashMap<u32, Vec<u64>>,
    /// The bits that are set in any object's id, which is its address.
    pub id_bits: u64,
    /// The layout that one of our own dumps names.
    pub layout_note: Option<String>,
    /// What an object of a restored snapshot holds through references that were folded away.
    pub folded: HashMap<u64, Vec<u64>>,
}

/// The records outside the segments.
#[derive(Default)]
struct Outline<'a> {
    strings: HashMap<u64, &'a [u8]>,
    /// The id of each class's name, by the class's id and by its serial number.
    names: HashMap<u64, u64>,
    serials: HashMap<u32, u64>,
    /// Its id, the ids of its method and its file, its class's serial number and its line.
    frames: Vec<(u64, u64, u64, u32, i32)>,
    traces: HashMap<u32, Vec<u64>>,
    segments: Vec<Range<usize>>,
    layout_note: Option<String>,
}

fn outline(bytes: &[u8]) -> Result<Outline<'_>, Damage> {
    const HEADER: usize = MAGIC.len() + 2 + 4 + 8;
    if !bytes.starts_with(MAGIC) {
        return Err(Damage::new(0, "this is neither an hprof dump nor a jvmem snapshot"));
    } else if bytes.len() < HEADER {
        return Err(Damage::new(bytes.len(), "the file is cut off inside its header"));
    } else if !matches!(&bytes[MAGIC.len()..][..2], b"1\0" | b"2\0") {
        return Err(Damage::new(MAGIC.len(), "only HotSpot's versions of hprof, 1.0.1 and 1.0.2, are read"));
    }
    let id_size = Cursor { bytes, at: MAGIC.len() + 2 }.u32()?;
    if id_size != 8 {
        return Err(Damage::new(MAGIC.len() + 2, format!("ids have {id_size} bytes; only 64-bit JVMs are modelled")));
    }
    let (mut file, mut outline, mut ended) = (Cursor { bytes, at: HEADER }, Outline::default(), false);
    while file.at < bytes.len() {
        let start = file.at;
        let cut =
            |_| Damage::new(start, format!("the file is cut off: it ends at {}, inside this record", bytes.len()));
        let (tag, _time, length) = (file.u8()?, file.u32().map_err(cut)?, file.u32().map_err(cut)?);
        let body = file.take(length as usize).map_err(cut)?;
        let mut record = Cursor { bytes: &bytes[..file.at], at: file.at - body.len() };
        match tag {
            tag::STRING => {
                outline.strings.insert(record.id()?, &body[8..]);
                if let Some(note) = body[8..].strip_prefix(LAYOUT_NOTE.as_bytes()) {
                    outline.layout_note = Some(String::from_utf8_lossy(note).into());
                }
            }
            tag::LOAD_CLASS => {
                let (serial, id, _trace, name) = (record.u32()?, record.id()?, record.u32()?, record.id()?);
                outline.names.insert(id, name);
                outline.serials.insert(serial, name);
            }
            tag::FRAME => {
                let (id, method, _descriptor, file) = (record.id()?, record.id()?, record.id()?, record.id()?);
                outline.frames.push((id, method, file, record.u32()?, record.u32()? as i32));
            }
            tag::TRACE => {
                let (serial, _thread, count) = (record.u32()?, record.u32()?, record.u32()?);
                outline.traces.insert(serial, (0..count).map(|_| record.id()).collect::<Result<_, _>>()?);
            }
            tag::HEAP | tag::SEGMENT => {
                outline.segments.push(record.at..file.at);
                ended = tag == tag::HEAP;
            }
            tag::END => ended = true,
            // What the old profiling agent wrote about threads, sites and samples.
            0x03 | 0x06 | 0x07 | 0x0A | 0x0B | 0x0D | 0x0E => {}
            _ => return Err(Damage::new(start, format!("0x{tag:02x} is the tag of no record"))),
        }
    }
    if ended { Ok(outline) } else { Err(Damage::new(bytes.len(), "the file is cut off: the heap has no end record")) }
}

/// The objects that name one class.
struct Seen {
    tally: Tally,
    /// The offset of the first.
    offset: usize,
    /// The length of an instance's data.
    data_length: Option<usize>,
}

#[derive(Default)]
struct Census {
    seen: HashMap<u64, Seen>,
    primitives: [Tally; 8],
    classes: Vec<RawClass>,
    roots: Vec<Root>,
    id_bits: u64,
}

const MISFIT: &str = "an object does not have the fields of its class";

impl Census {
    fn count(mut self, bytes: &[u8], segment: &Range<usize>) -> Result<Census, Damage> {
        let mut cursor = Cursor { bytes: &bytes[..segment.end], at: segment.start };
        while cursor.at < segment.end {
            let offset = cursor.at;
            let (id, body) = match cursor.record()? {
                Record::Object { id, body, .. } => (id, body),
                Record::Class(class) => {
                    self.id_bits |= class.id;
                    self.classes.push(*class);
                    continue;
                }
                Record::Root { id, kind, thread, detail } => {
                    self.roots.push(Root { id, kind, thread, detail, name: None });
                    continue;
                }
            };
            self.id_bits |= id;
            match body {
                Body::Instance { class, data } => self.tally(class, offset, Some(data.len()))?.count += 1,
                Body::References { class, data } => self.tally(class, offset, None)?.add_array((data.len() / 8) as u32),
                Body::Primitives { kind, length, .. } => self.primitives[kind as usize].add_array(length),
            }
        }
        Ok(self)
    }

    #[inline(always)]
    fn tally(&mut self, class: u64, offset: usize, data_length: Option<usize>) -> Result<&mut Tally, Damage> {
        let seen = self.seen.entry(class).or_insert_with(|| Seen { tally: Tally::default(), offset, data_length });
        if seen.data_length == data_length { Ok(&mut seen.tally) } else { Err(Damage::new(offset, MISFIT)) }
    }

    fn merge(mut self, other: Census) -> Result<Census, Damage> {
        for (class, seen) in other.seen {
            self.tally(class, seen.offset, seen.data_length)?.merge(&seen.tally);
        }
        self.primitives.iter_mut().zip(&other.primitives).for_each(|(own, other)| own.merge(other));
        self.classes.extend(other.classes);
        self.roots.extend(other.roots);
        self.id_bits |= other.id_bits;
        Ok(self)
    }
}

impl Dump {
    pub fn read(bytes: Bytes) -> Result<Dump, Damage> {
        let Outline { strings, names, serials, frames, traces, segments, layout_note } = outline(&bytes)?;
        let parts = segments.par_iter().try_fold(Census::default, |census, segment| census.count(&bytes, segment));
        let census = parts.try_reduce(Census::default, Census::merge)?;

        let mut decoded: HashMap<u64, Arc<str>> = HashMap::default();
        let mut text = |id| {
            let bytes = strings.get(&id)?;
            Some(decoded.entry(id).or_insert_with(|| Text::from_bytes(bytes).to_string().into()).clone())
        };
        let (mut classes, by_id) = classes::link(&census.classes, &names, &mut text)?;
        let mut seen: Vec<_> = census.seen.into_iter().collect();
        seen.sort_unstable_by_key(|(_, seen)| seen.offset);
        for (id, seen) in seen {
            let missing = || Damage::new(seen.offset, format!("the class 0x{id:x} of an object is not in the dump"));
            let class = &mut classes[*by_id.get(&id).ok_or_else(missing)?];
            if (class.element, seen.data_length) != (None, Some(class.data_length))
                && (class.element, seen.data_length) != (Some(Kind::Reference), None)
            {
                return Err(Damage::new(seen.offset, MISFIT));
            }
            class.tally = seen.tally;
        }
        let mut primitive_arrays = Vec::new();
        for (tally, kind) in census.primitives.into_iter().zip(Kind::ALL) {
            let id = classes.iter().position(|class| class.element == Some(kind)).unwrap_or_else(|| {
                classes.push(Class::undescribed(format!("[{}", kind.descriptor() as char), Some(kind)));
                classes.len() - 1
            });
            classes[id].tally = tally;
            primitive_arrays.push(id);
        }
        let class_class = classes.iter().position(|class| class.is("java.lang.Class")).unwrap_or_else(|| {
            classes.push(Class::undescribed("java.lang.Class".into(), None));
            classes.len() - 1
        });
        let frames = frames.into_iter().filter_map(|(id, method, file, class, line)| {
            let method = format!("{}.{}", java_name(&text(*serials.get(&class)?)?), text(method)?);
            Some((id, Frame { method, file: text(file).unwrap_or_default(), line }))
        });
        let (frames, folded) = (frames.collect(), HashMap::default());
        let Census { roots, id_bits, .. } = census;
        Ok(Dump {
            bytes,
            segments,
            classes,
            by_id,
            class_class,
            primitive_arrays,
            roots,
            frames,
            traces,
            id_bits,
            layout_note,
            folded,
        })
    }

    /// Visits the offset, the id and the body of each object.
    #[inline]
    pub fn objects(&self, mut visit: impl FnMut(usize, u64, Body<'_>)) {
        for segment in &self.segments {
            let mut cursor = Cursor { bytes: &self.bytes, at: segment.start };
            while cursor.at < segment.end {
                let offset = cursor.at;
                if let Record::Object { id, body, .. } = cursor.record().expect("the dump was checked") {
                    visit(offset, id, body);
                }
            }
        }
    }

    #[inline]
    pub fn class_of(&self, body: Body<'_>) -> ClassId {
        match body {
            Body::Instance { class, .. } | Body::References { class, .. } => self.by_id[&class],
            Body::Primitives { kind, .. } => self.primitive_arrays[kind as usize],
        }
    }

    /// The boot class of this name.
    pub fn find(&self, name: &str) -> Option<ClassId> {
        self.classes.iter().position(|class| class.is(name))
    }

    /// A class and its superclasses, upwards.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.classes[class].superclass)
    }

    /// Whether a class is, or extends, the boot class of this name.
    pub fn extends(&self, class: ClassId, name: &str) -> bool {
        self.lineage(class).any(|class| self.classes[class].is(name))
    }

    /// Each field of an instance, with its place in the data and the class that declares it.
    pub fn fields(&self, class: ClassId) -> impl Iterator<Item = (Range<usize>, ClassId, &Field)> {
        let fields = self.lineage(class).flat_map(|id| self.classes[id].fields.iter().map(move |field| (id, field)));
        fields.scan(0, |end, (id, field)| {
            *end += width(field.kind);
            Some((*end - width(field.kind)..*end, id, field))
        })
    }

    /// The place in the data of the field of this name that is declared highest up.
    pub fn field(&self, class: ClassId, name: &str) -> Option<Range<usize>> {
        self.fields(class).filter(|(_, _, field)| &*field.name == name).last().map(|(place, ..)| place)
    }

    /// A frame of a trace, counted from the top.
    pub fn frame(&self, trace: u32, number: u32) -> Option<&Frame> {
        self.frames.get(self.traces.get(&trace)?.get(number as usize)?)
    }
}
