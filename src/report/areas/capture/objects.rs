//! Reads objects while the world stands still.

use foldhash::HashMap;

use crate::areas::{self, References, VmStack};
use crate::classfile::{Text, descriptor};
use crate::layout::Header;
use crate::memory::{Mutator, Ref, ShapeId, Strength};
use crate::report::areas::picture::{FrameObject, Gist, Object, Part, Pointer, Role, Target, Value, Variable};
use crate::vm::meta::{ClassRef, FieldRef, MethodRef, Place};
use crate::vm::runtime::{SomeHeap, Vm};
use crate::{Checked, Kind, Rule, Violation};

/// How many characters of a string, and how many elements of an array, a picture has.
const CHARACTERS: usize = 40;
const ELEMENTS: u32 = 16;

struct Member {
    name: String,
    offset: usize,
    kind: Kind,
    field: Option<FieldRef>,
}

pub struct Reader<'a> {
    pub vm: &'a Vm,
    pub heap: &'a dyn Mutator,
    /// While a thread that has frame objects is being read, its stack.
    pub stack: Option<VmStack<MethodRef>>,
    /// For some objects, an expression of the program that leads to them.
    names: HashMap<Ref, String>,
    /// The same objects, in the order in which they were named.
    named: Vec<Ref>,
}

impl<'a> Reader<'a> {
    pub fn new(vm: &'a Vm, heap: &'a dyn Mutator) -> Self {
        Reader { vm, heap, stack: None, names: HashMap::default(), named: Vec::new() }
    }

    /// Gives an object a name, unless it has one.
    pub fn name(&mut self, object: Ref, name: &str) {
        if !object.is_null() && self.stack_of(object).is_none() && !self.names.contains_key(&object) {
            self.names.insert(object, name.into());
            self.named.push(object);
        }
    }

    /// Names the elements of named arrays, and what the program's own fields of named objects hold.
    pub fn name_members(&mut self) -> Checked<()> {
        for object in self.named.clone() {
            let (class, owner) = (self.class_of(object)?, self.names[&object].clone());
            let dot = if class.is_array() { "" } else { "." };
            for Member { name, offset, kind, field } in self.members(object)? {
                if kind == Kind::Reference && field.is_none_or(|field| super::in_program(field.class())) {
                    self.name(self.follow(object, offset)?, &format!("{owner}{dot}{name}"));
                }
            }
        }
        Ok(())
    }

    pub fn name_of(&self, object: Ref) -> Option<String> {
        self.names.get(&object).cloned()
    }

    pub fn class_of(&self, object: Ref) -> Checked<ClassRef> {
        let unloaded = || Violation::new(Rule::MethodAreaLoaded, format_args!("the class of {object:?} is not loaded"));
        let shape =
            self.stack_of(object).map_or_else(|| self.heap.shape_of(object), |stack| Ok(stack.object(object)?.shape()));
        self.vm.classes.get(shape?).ok_or_else(unloaded)
    }

    /// The stack that holds an object, unless the heap does.
    fn stack_of(&self, object: Ref) -> Option<&VmStack<MethodRef>> {
        self.stack.as_ref().filter(|_| areas::FrameObject::is_named_by(object))
    }

    fn length(&self, array: Ref) -> Checked<u32> {
        self.stack_of(array).map_or_else(|| self.heap.length(array), |stack| stack.object(array)?.length())
    }

    fn load(&self, object: Ref, offset: usize, kind: Kind) -> Checked<u64> {
        match (self.stack_of(object), &self.vm.heap) {
            (Some(stack), SomeHeap::Model(model)) => stack.load(&model.lock(), object, offset, kind),
            _ => self.heap.load(object, offset, kind),
        }
    }

    /// The class that an object stands for, if it is a `Class` object.
    fn mirrored(&self, object: Ref, class: ClassRef) -> Checked<Option<ClassRef>> {
        if self.vm.class_class.get() != Some(class) {
            return Ok(None);
        }
        Ok(self.vm.classes.get(ShapeId(self.heap.load(object, self.vm.mirrored_offset, Kind::Long)? as u32)))
    }

    pub fn size(&self, object: Ref, class: ClassRef) -> Checked<usize> {
        Ok(match self.mirrored(object, class)? {
            Some(mirrored) => mirrored.mirror_size(self.vm.format),
            None => class.size(self.vm.format, if class.is_array() { self.heap.length(object)? } else { 0 }),
        })
    }

    fn follow(&self, object: Ref, offset: usize) -> Checked<Ref> {
        Ok(Ref(self.load(object, offset, Kind::Reference)? as u32))
    }

    /// The offsets of the fields by which an instance keeps other objects alive. Soft references count.
    pub fn strong_offsets(class: ClassRef) -> Vec<usize> {
        let lets_go = |field: FieldRef| {
            class.strength.is_some_and(|strength| strength != Strength::Soft)
                && field.name == "referent"
                && field.class().is("java/lang/ref/Reference")
        };
        let fields = instance_fields(class).filter(|&field| field.kind == Kind::Reference && !lets_go(field));
        fields.map(|field| field.offset()).collect()
    }

    /// Visits what an object keeps alive, given the [`strong_offsets`](Self::strong_offsets) of its class.
    pub fn held_by(&self, object: Ref, class: ClassRef, offsets: &[usize], mut visit: impl FnMut(Ref)) -> Checked<()> {
        visit(class.mirror.get());
        let mut follow = |offset| self.follow(object, offset).map(&mut visit);
        offsets.iter().try_for_each(|&offset| follow(offset))?;
        if class.element == Some(Kind::Reference) {
            let offset = |index| self.vm.format.element_offset(Kind::Reference, index);
            (0..self.heap.length(object)?).try_for_each(|index| follow(offset(index)))?;
        }
        if let Some(mirrored) = self.mirrored(object, class)? {
            let statics = mirrored.fields().iter().filter(|f| f.flags.is_static() && f.kind == Kind::Reference);
            let constants = (0..*mirrored.constants.taken.lock()).map(|number| mirrored.constants.place(number));
            statics.map(|field| field.place).chain(constants).try_for_each(|place| follow(place.offset as usize))?;
        }
        Ok(())
    }

    pub fn value(&self, kind: Kind, bits: u64) -> Checked<Value> {
        Ok(match kind {
            Kind::Reference if bits == 0 => Value::Null,
            Kind::Reference => Value::Reference(self.target(Ref(bits as u32))?),
            _ => Value::Primitive(kind, bits),
        })
    }

    /// The bits of a static field or a resolved constant.
    pub fn bits_at(&self, place: Place, kind: Kind) -> Checked<u64> {
        let mirror = place.mirror.get();
        if mirror.is_null() { Ok(0) } else { self.heap.load(mirror, place.offset as usize, kind) }
    }

    pub fn target(&self, object: Ref) -> Checked<Target> {
        let class = self.class_of(object)?;
        let pointer = match &self.vm.heap {
            _ if self.stack_of(object).is_some() => Some(Pointer::InFrame(object.0 - areas::FrameObject::FIRST.0)),
            SomeHeap::Model(_) if self.vm.options.references == References::Handles => Some(Pointer::Handle(object.0)),
            SomeHeap::Model(heap) => Some(Pointer::Direct(heap.lock().address_of(object)?)),
            SomeHeap::Fast(_) => None,
        };
        let gist = if class.is_array() {
            Some(Gist::Length(self.length(object)?))
        } else if class.is("java/lang/String") {
            self.text(object, class)?
        } else {
            self.mirrored(object, class)?.map(|mirrored| Gist::Class(mirrored.source_name()))
        };
        Ok(Target { class: class.source_name(), pointer, gist })
    }

    /// `None` for a string whose constructor has yet to run.
    fn text(&self, string: Ref, class: ClassRef) -> Checked<Option<Gist>> {
        let [Some(value), Some(coder)] = ["value", "coder"].map(|name| class.field_named(Text::new(name))) else {
            return Ok(None);
        };
        let array = self.follow(string, value.offset())?;
        if array.is_null() {
            return Ok(None);
        }
        let width = if self.load(string, coder.offset(), Kind::Byte)? == 0 { 1 } else { 2 };
        let length = self.length(array)? as usize / width;
        let byte = |index| Ok(self.load(array, self.vm.format.element_offset(Kind::Byte, index), Kind::Byte)? as u8);
        let bytes = (0..(length.min(CHARACTERS) * width) as u32).map(byte).collect::<Checked<Vec<_>>>()?;
        let unit = |bytes: &[u8]| bytes.try_into().map_or(bytes[0].into(), u16::from_ne_bytes);
        let units: Vec<u16> = bytes.chunks(width).map(unit).collect();
        Ok(Some(Gist::Text(String::from_utf16_lossy(&units), length <= CHARACTERS)))
    }

    /// Each field, or the first elements.
    fn members(&self, object: Ref) -> Checked<Vec<Member>> {
        let class = self.class_of(object)?;
        Ok(match class.element {
            Some(kind) => {
                let element = |index| Member {
                    name: format!("[{index}]"),
                    offset: self.vm.format.element_offset(kind, index),
                    kind,
                    field: None,
                };
                (0..self.length(object)?.min(ELEMENTS)).map(element).collect()
            }
            None => instance_fields(class)
                .map(|field| Member {
                    name: field.name.to_string(),
                    offset: field.offset(),
                    kind: field.kind,
                    field: Some(field),
                })
                .collect(),
        })
    }

    pub fn frame_object(&self, object: &areas::FrameObject) -> Checked<FrameObject> {
        let variable = |Member { name, offset, kind, field }| {
            let value = self.value(kind, self.load(object.name(), offset, kind)?)?;
            Ok(Variable { name, declared: field.and_then(declared_type), value })
        };
        let members = self.members(object.name())?.into_iter().map(variable).collect::<Checked<_>>()?;
        Ok(FrameObject { target: self.target(object.name())?, size: object.bytes().len(), members })
    }

    /// An object of the model with its bytes.
    pub fn object(&self, object: Ref) -> Checked<Option<Object>> {
        let SomeHeap::Model(model) = &self.vm.heap else { return Ok(None) };
        let (format, target) = (self.vm.format, self.target(object)?);
        let header = format.header_size() as usize;
        let mut roles = vec![(0..8, Role::Mark(self.heap.mark(object)?))];
        roles.extend((format.header != Header::Compact).then_some((8..header, Role::ClassPointer)));
        let length = if let Some(Gist::Length(length)) = target.gist { Some(length) } else { None };
        roles.extend(length.map(|length| (header..header + 4, Role::Length(length))));
        for Member { name, offset, kind, field } in self.members(object)? {
            let bits = self.heap.load(object, offset, kind)?;
            let is_address = kind == Kind::Long && name == "address" && self.vm.direct.region(bits as i64).is_some();
            let value = if is_address { Value::DirectAddress(bits as i64) } else { self.value(kind, bits)? };
            let known = (kind == Kind::Reference).then(|| self.name_of(Ref(bits as u32))).flatten();
            let role = Role::Variable(Variable { name, declared: field.and_then(declared_type), value }, known);
            roles.push((offset..offset + format.size_of(kind) as usize, role));
        }
        roles.sort_by_key(|(range, _)| range.start);

        let model = model.lock();
        let (bytes, mut parts, mut end) = (model.bytes_of(object)?, Vec::new(), 0);
        let is_whole = length.is_none_or(|length| length <= ELEMENTS);
        for (range, role) in roles.into_iter().chain(is_whole.then_some((bytes.len()..bytes.len(), Role::Padding))) {
            for (range, role) in [(end..range.start, Role::Padding), (range, role)] {
                end = range.end;
                parts.extend((!range.is_empty()).then(|| Part {
                    offset: range.start,
                    bytes: bytes[range].into(),
                    role,
                }));
            }
        }
        let (name, address) = (self.name_of(object), model.address_of(object)?);
        Ok(Some(Object { target, name, address, size: bytes.len(), parts }))
    }
}

/// A field that the VM has added has none.
pub fn declared_type(field: FieldRef) -> Option<String> {
    field.declared.map(|field| descriptor::source_name(field.descriptor()))
}

fn instance_fields(class: ClassRef) -> impl Iterator<Item = FieldRef> {
    class.lineage().flat_map(|class| class.fields()).filter(|field| !field.flags.is_static())
}
