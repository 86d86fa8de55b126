//! Writes a dump.

use foldhash::HashMap;

use super::{LAYOUT_NOTE, MAGIC, RootKind, TYPE_CODES, heap_tag, tag, width};
use crate::Kind;

/// A segment is closed once it is this long.
const SEGMENT: usize = 1 << 20;

/// The serial number of the trace that has no frames.
const NO_TRACE: u32 = 1;

/// A class to write. Names are in modified UTF-8, and the class's is its internal one.
#[derive(Default)]
pub struct ClassDump<'a> {
    pub id: u64,
    pub name: &'a [u8],
    pub superclass: u64,
    pub loader: u64,
    pub statics: Vec<(&'a [u8], Kind, u64)>,
    pub fields: Vec<(&'a [u8], Kind)>,
    /// The bytes that the fields of an instance take in the dump, inherited ones too.
    pub data_length: usize,
}

#[derive(Default)]
pub struct Writer {
    /// The records that come before the heap.
    head: Vec<u8>,
    heap: Vec<u8>,
    /// Where the open segment starts in `heap`.
    segment: Option<usize>,
    strings: HashMap<Vec<u8>, u64>,
    serials: HashMap<u64, u32>,
    frames: u64,
    traces: u32,
}

fn put(out: &mut Vec<u8>, kind: Kind, bits: u64) {
    out.extend_from_slice(&bits.to_be_bytes()[8 - width(kind)..]);
}

impl Writer {
    /// Starts a dump that names its layout. It has no time stamp, so that equal heaps give equal files.
    pub fn new(layout: &str) -> Writer {
        let head = [MAGIC, b"2\0", &8u32.to_be_bytes(), &[0; 8]].concat();
        let mut writer = Writer { head, ..Writer::default() };
        writer.string(format!("{LAYOUT_NOTE}{layout}").as_bytes());
        writer.trace(0, &[]);
        writer
    }

    fn record(&mut self, tag: u8, parts: &[&[u8]]) {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        self.head.extend([tag, 0, 0, 0, 0].into_iter().chain((length as u32).to_be_bytes()));
        parts.iter().for_each(|part| self.head.extend_from_slice(part));
    }

    fn string(&mut self, text: &[u8]) -> [u8; 8] {
        if let Some(id) = self.strings.get(text) {
            return id.to_be_bytes();
        }
        let id = self.strings.len() as u64 + 1;
        self.strings.insert(text.to_vec(), id);
        self.record(tag::STRING, &[&id.to_be_bytes(), text]);
        id.to_be_bytes()
    }

    /// Returns the id of a new frame of a class that has been written. `names` are of method, descriptor and file.
    pub fn frame(&mut self, class: u64, names: [&[u8]; 3], line: i32) -> u64 {
        let (names, serial) = (names.map(|name| self.string(name)), self.serials.get(&class).copied().unwrap_or(0));
        self.frames += 1;
        let id = self.frames.to_be_bytes();
        self.record(tag::FRAME, &[&id, names.as_flattened(), &serial.to_be_bytes(), &line.to_be_bytes()]);
        self.frames
    }

    /// Returns the serial number of a new trace.
    pub fn trace(&mut self, thread: u32, frames: &[u64]) -> u32 {
        self.traces += 1;
        let numbers = [self.traces, thread, frames.len() as u32].map(u32::to_be_bytes);
        let frames: Vec<u8> = frames.iter().flat_map(|frame| frame.to_be_bytes()).collect();
        self.record(tag::TRACE, &[numbers.as_flattened(), &frames]);
        self.traces
    }

    fn close_segment(&mut self) {
        if let Some(start) = self.segment.take() {
            let length = (self.heap.len() - start) as u32;
            self.heap[start - 4..start].copy_from_slice(&length.to_be_bytes());
        }
    }

    fn begin(&mut self, tag: u8, id: u64, numbers: &[u32]) {
        if self.segment.is_none_or(|start| self.heap.len() - start >= SEGMENT) {
            self.close_segment();
            self.heap.extend([tag::SEGMENT, 0, 0, 0, 0, 0, 0, 0, 0]);
            self.segment = Some(self.heap.len());
        }
        self.heap.push(tag);
        self.heap.extend(id.to_be_bytes());
        self.heap.extend(numbers.iter().flat_map(|number| number.to_be_bytes()));
    }

    /// `detail` is the number of a frame from the top, or the serial number of a thread's trace.
    pub fn root(&mut self, id: u64, kind: RootKind, thread: u32, detail: u32) {
        match kind {
            RootKind::Thread => self.begin(heap_tag::THREAD, id, &[thread, detail]),
            RootKind::Frame => self.begin(heap_tag::JAVA_FRAME, id, &[thread, detail]),
            RootKind::JniGlobal => self.begin(heap_tag::JNI_GLOBAL, id, &[0, 0]),
            RootKind::Monitor => self.begin(heap_tag::MONITOR, id, &[]),
            RootKind::Vm if self.serials.contains_key(&id) => self.begin(heap_tag::STICKY_CLASS, id, &[]),
            RootKind::Vm => self.begin(heap_tag::UNKNOWN_ROOT, id, &[]),
        }
    }

    pub fn class(&mut self, class: &ClassDump<'_>) {
        let (serial, name) = (self.serials.len() as u32 + 1, self.string(class.name));
        self.serials.insert(class.id, serial);
        self.record(tag::LOAD_CLASS, &[&serial.to_be_bytes(), &class.id.to_be_bytes(), &NO_TRACE.to_be_bytes(), &name]);

        self.begin(heap_tag::CLASS, class.id, &[NO_TRACE]);
        self.heap.extend([class.superclass, class.loader, 0, 0, 0, 0].map(u64::to_be_bytes).as_flattened());
        self.heap.extend((class.data_length as u32).to_be_bytes());
        let statics = &class.statics[..class.statics.len().min(u16::MAX.into())];
        self.heap.extend([0, statics.len() as u16].map(u16::to_be_bytes).as_flattened());
        for &(name, kind, bits) in statics {
            self.member(name, kind);
            put(&mut self.heap, kind, bits);
        }
        self.heap.extend((class.fields.len() as u16).to_be_bytes());
        class.fields.iter().for_each(|&(name, kind)| self.member(name, kind));
    }

    fn member(&mut self, name: &[u8], kind: Kind) {
        let name = self.string(name);
        self.heap.extend(name.into_iter().chain([TYPE_CODES[kind as usize]]));
    }

    /// `values` are those of the class's own fields, then those of its superclass, and so on.
    pub fn instance(&mut self, id: u64, trace: Option<u32>, class: u64, values: impl Iterator<Item = (Kind, u64)>) {
        self.begin(heap_tag::INSTANCE, id, &[trace.unwrap_or(NO_TRACE), (class >> 32) as u32, class as u32, 0]);
        let start = self.heap.len();
        values.for_each(|(kind, bits)| put(&mut self.heap, kind, bits));
        let length = (self.heap.len() - start) as u32;
        self.heap[start - 4..start].copy_from_slice(&length.to_be_bytes());
    }

    /// An array that does not fit a segment of 4 GiB is cut short, as HotSpot cuts it.
    pub fn array(
        &mut self,
        id: u64,
        trace: Option<u32>,
        (class, kind): (u64, Kind),
        elements: impl ExactSizeIterator<Item = u64>,
    ) {
        let length = elements.len().min((u32::MAX as usize - 2 * SEGMENT) / width(kind));
        let numbers = [trace.unwrap_or(NO_TRACE), length as u32];
        if kind == Kind::Reference {
            self.begin(heap_tag::REFERENCE_ARRAY, id, &numbers);
            self.heap.extend(class.to_be_bytes());
        } else {
            self.begin(heap_tag::PRIMITIVE_ARRAY, id, &numbers);
            self.heap.push(TYPE_CODES[kind as usize]);
        }
        elements.take(length).for_each(|bits| put(&mut self.heap, kind, bits));
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.close_segment();
        self.heap.extend([tag::END, 0, 0, 0, 0, 0, 0, 0, 0]);
        self.heap.splice(..0, self.head);
        self.heap
    }
}
