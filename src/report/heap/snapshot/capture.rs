//! Reads the heap of a VM that stands still.

use bytes::Bytes;
use foldhash::{HashMap, HashSet};

use super::scope::{is_closed, is_machinery, is_program};
use super::values::escape;
use crate::classfile::TextBuf;
use crate::memory::{Mutator, Ref, Roots, Scope, ShapeId, Strength};
use crate::report::heap::hprof::{ClassDump, RootKind, Writer, width};
use crate::report::heap::sizes;
use crate::vm::meta::{ClassRef, FieldRef, MethodRef};
use crate::vm::runtime::{Activation, SomeHeap, Vm};
use crate::{Checked, Kind, areas};

/// An object's id is its address plus this, so that none is 0.
pub const BASE: u64 = 1 << 40;

/// A place in the code, in a form that outlives its class.
pub struct Site {
    class: ShapeId,
    /// Of the method, its descriptor and its file.
    names: [TextBuf; 3],
    line: i32,
}

impl Site {
    pub fn new(method: MethodRef, pc: u16) -> Site {
        let file = method.declared.class().source_file().unwrap_or_default();
        let names = [method.name(), method.descriptor(), file].map(|name| name.to_buf());
        Site { class: method.class().id, names, line: Activation { method, pc }.line() }
    }
}

/// The objects that the program has allocated and no collection has freed, each with the number of its site.
#[derive(Default)]
pub struct Allocations {
    pub objects: Vec<(Ref, u32)>,
    pub sites: Vec<Site>,
}

/// A reference in a frame of one of the program's methods.
pub struct Local {
    pub name: String,
    pub id: u64,
    /// Whether it is on the operand stack, where the two machines keep different copies of a local.
    pub is_operand: bool,
}

/// A dump, and what hprof has no place for.
pub struct Capture {
    pub hprof: Bytes,
    /// The ids of the program's classes.
    pub classes: HashSet<u64>,
    /// By thread name, oldest frame first.
    pub locals: Vec<Local>,
    /// The name and the id of each thread, by name.
    pub threads: Vec<(String, u64)>,
    pub model: Option<areas::Heap>,
}

fn instance_fields(class: ClassRef) -> impl Iterator<Item = FieldRef> {
    class.fields().iter().filter(|field| field.declared.is_some() && !field.flags.is_static())
}

fn static_fields(class: ClassRef) -> impl Iterator<Item = FieldRef> {
    class.fields().iter().filter(|field| field.flags.is_static())
}

/// The classes that have been defined in full. Those of primitive types are ordinary objects in a dump.
fn loaded_classes(vm: &Vm) -> Vec<ClassRef> {
    let mut classes = Vec::new();
    vm.classes.for_each(|class| classes.push(class));
    classes.retain(|class| class.primitive.is_none() && !class.mirror.get().is_null());
    classes
}

/// Reads values, with ids for references. A read that fails gives 0, and is remembered.
struct Reader<'a> {
    heap: &'a dyn Mutator,
    ids: HashMap<Ref, u64>,
    outcome: Checked<()>,
}

impl Reader<'_> {
    fn id(&self, object: Ref) -> u64 {
        self.ids.get(&object).copied().unwrap_or(0)
    }

    fn class_id(&self, class: ClassRef) -> u64 {
        self.id(class.mirror.get())
    }

    fn value(&mut self, object: Ref, offset: usize, kind: Kind) -> u64 {
        let bits = self.heap.load(object, offset, kind).map_err(|violation| self.outcome = Err(violation)).unwrap_or(0);
        if kind == Kind::Reference { self.id(Ref(bits as u32)) } else { bits }
    }
}

/// Dumps every object. `keep_newest` makes a root of the program's latest allocation.
pub fn capture(
    heap: &mut dyn Mutator,
    vm: &Vm,
    allocations: &Allocations,
    keep_newest: bool,
    with_model: bool,
) -> Checked<Capture> {
    let mut objects = Vec::new();
    heap.objects(&mut |object, address| objects.push((object, BASE + address as u64)));
    let mut reader = Reader { heap, ids: objects.iter().copied().collect(), outcome: Ok(()) };
    let (mut out, classes) = (Writer::new(&sizes::note(vm.format)), loaded_classes(vm));
    classes.iter().for_each(|&class| write_class(&mut out, &mut reader, vm, class));

    let write_frame = |out: &mut Writer, site: &Site| {
        let class = vm.classes.get(site.class).map_or(0, |class| reader.class_id(class));
        out.frame(class, site.names.each_ref().map(TextBuf::as_bytes), site.line)
    };
    let mut trace_of = |site| {
        let frame = write_frame(&mut out, site);
        out.trace(0, &[frame])
    };
    let traces: Vec<_> = allocations.sites.iter().map(&mut trace_of).collect();
    let trace_of: HashMap<_, _> = allocations.objects.iter().map(|&(object, site)| (object, site)).collect();

    let mut all_threads = vm.threads.lock().all();
    all_threads.sort_by(|a, b| a.name.cmp(&b.name));
    let (mut locals, mut threads, mut rooted) = (Vec::new(), Vec::new(), HashSet::default());
    for thread in all_threads {
        let (stacks, thread_name) = (thread.stacks.lock(), escape(&thread.name));
        let frames: Vec<_> = stacks.frame_roots().collect();
        let ids = frames.iter().map(|(at, _)| write_frame(&mut out, &Site::new(at.method, at.site().pc)));
        let ids: Vec<_> = ids.collect();
        let trace = out.trace(thread.id, &ids);
        if !stacks.object.is_null() {
            out.root(reader.id(stacks.object), RootKind::Thread, thread.id, trace);
            rooted.insert(stacks.object);
            threads.push((thread_name.clone(), reader.id(stacks.object)));
        }
        for (number, (at, slots)) in frames.iter().enumerate().rev() {
            let (method, is_own) = (at.method, !at.method.class().hidden && is_program(vm, at.method.class()));
            for &(slot, object) in slots {
                out.root(reader.id(object), RootKind::Frame, thread.id, number as u32);
                rooted.insert(object);
                if is_own {
                    let is_operand = slot >= method.running_code().locals;
                    let variable = if is_operand { "<operand>".into() } else { variable(method, slot, at.site().pc) };
                    let name = format!("{thread_name}/{}:{variable}", escape(&method.to_string()));
                    locals.push(Local { name, id: reader.id(object), is_operand });
                }
            }
        }
    }
    if let Some(&(object, _)) = allocations.objects.last().filter(|_| keep_newest) {
        locals.push(Local { name: "<new>".into(), id: reader.id(object), is_operand: true });
    }
    vm.strong(Scope::Full, &mut |object| {
        if rooted.insert(object) {
            out.root(reader.id(object), RootKind::Vm, 0, 0);
        }
        object
    })?;

    let mirrors: HashSet<_> = classes.iter().map(|class| class.mirror.get()).collect();
    for &(object, id) in objects.iter().filter(|(object, _)| !mirrors.contains(object)) {
        let class = vm.classes.get(reader.heap.shape_of(object)?);
        let Some(class) = class.filter(|&class| reader.class_id(class) != 0) else { continue };
        let (class_id, trace) = (reader.class_id(class), trace_of.get(&object).map(|&site| traces[site as usize]));
        if let Some(kind) = class.element {
            let indices = 0..reader.heap.length(object)?;
            let elements = indices.map(|index| reader.value(object, vm.format.element_offset(kind, index), kind));
            out.array(id, trace, (class_id, kind), elements);
        } else {
            let fields = class.lineage().flat_map(instance_fields);
            out.instance(id, trace, class_id, fields.map(|f| (f.kind, reader.value(object, f.offset(), f.kind))));
        }
    }
    let classes =
        classes.into_iter().filter(|class| is_program(vm, class)).map(|class| reader.class_id(class)).collect();
    let model = match &vm.heap {
        SomeHeap::Model(heap) if with_model => Some(heap.lock().clone()),
        _ => None,
    };
    reader.outcome.map(|()| Capture { hprof: out.finish().into(), classes, locals, threads, model })
}

/// The name of a local variable, which a class has if it was compiled with `-g`.
fn variable(method: MethodRef, slot: u16, pc: u16) -> String {
    match method.declared.code().and_then(|code| code.local_variable_at(slot, pc.into())) {
        Some(variable) => escape(&variable.name.to_string()),
        None if slot == 0 && !method.is_static() => "this".into(),
        None => format!("local{slot}"),
    }
}

fn write_class(out: &mut Writer, reader: &mut Reader<'_>, vm: &Vm, class: ClassRef) {
    let mirror = class.mirror.get();
    let mut value = |field: FieldRef| reader.value(mirror, field.offset(), field.kind);
    let mut statics: Vec<_> = static_fields(class).map(|f| (f.name.as_bytes(), f.kind, value(f))).collect();
    // The format has no place for the rest of what a `Class` object holds.
    let own_fields = vm.class_class.get().into_iter().flat_map(|class| class.fields());
    let own_fields = own_fields.filter(|field| field.kind == Kind::Reference && !field.flags.is_static());
    let constants = (0..*class.constants.taken.lock()).map(|number| class.constants.place(number).offset as usize);
    for offset in own_fields.map(|field| field.offset()).chain(constants) {
        let id = reader.value(mirror, offset, Kind::Reference);
        statics.extend((id != 0).then_some((&b"<held>"[..], Kind::Reference, id)));
    }
    let loader = vm.loaders.lock().get(class.loader).object;
    out.class(&ClassDump {
        id: reader.id(mirror),
        name: class.name().as_bytes(),
        superclass: class.superclass.map_or(0, |superclass| reader.class_id(superclass)),
        loader: reader.id(loader),
        statics,
        fields: instance_fields(class).map(|field| (field.name.as_bytes(), field.kind)).collect(),
        data_length: class.lineage().flat_map(instance_fields).map(|field| width(field.kind)).sum(),
    });
}

/// The bytes that the program's statics and frames keep alive.
pub fn program_bytes(heap: &mut dyn Mutator, vm: &Vm) -> Checked<u64> {
    let mut open = Vec::new();
    for class in loaded_classes(vm).into_iter().filter(|class| is_program(vm, class)) {
        for field in static_fields(class).filter(|field| field.kind == Kind::Reference) {
            open.push(Ref(heap.load(class.mirror.get(), field.offset(), field.kind)? as u32));
        }
    }
    let threads = vm.threads.lock().all();
    for thread in threads {
        let stacks = thread.stacks.lock();
        let own = stacks.frame_roots().filter(|(at, _)| is_program(vm, at.method.class()));
        open.extend(own.flat_map(|(_, slots)| slots).map(|(_, object)| object));
    }
    // For each class, the offsets of the references to follow; `None` if its objects do not count.
    let mut followed: HashMap<ShapeId, Option<Vec<usize>>> = HashMap::default();
    let (mut seen, mut bytes) = (HashSet::default(), 0);
    while let Some(object) = open.pop() {
        if object.is_null() || !seen.insert(object) {
            continue;
        }
        let Some(class) = vm.classes.get(heap.shape_of(object)?) else { continue };
        let Some(offsets) = followed.entry(class.id).or_insert_with(|| references_of(class)) else { continue };
        let length = if class.is_array() { heap.length(object)? } else { 0 };
        bytes += class.size(vm.format, length) as u64;
        let elements = 0..if class.element == Some(Kind::Reference) { length } else { 0 };
        let elements = elements.map(|index| vm.format.element_offset(Kind::Reference, index));
        for offset in offsets.iter().copied().chain(elements) {
            open.push(Ref(heap.load(object, offset, Kind::Reference)? as u32));
        }
    }
    Ok(bytes)
}

fn references_of(class: ClassRef) -> Option<Vec<usize>> {
    let is_soft = class.strength == Some(Strength::Soft);
    let closed = |f: FieldRef| f.class().is_boot() && is_closed(&f.class().to_string(), &f.name.to_string(), is_soft);
    let fields = class.lineage().flat_map(instance_fields).filter(|&f| f.kind == Kind::Reference && !closed(f));
    (!(class.is_boot() && is_machinery(&class.to_string()))).then(|| fields.map(|field| field.offset()).collect())
}
