//! A class, an interface, an array class or a primitive type.

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use parking_lot::Mutex;

use super::pool::Constants;
use super::table::{Link, Part};
use super::{Failure, Field, FieldRef, Method, MethodRef, Selector};
use crate::Kind;
use crate::areas::LoaderId;
use crate::classfile::{ClassFile, Flags, Text, TextBuf, descriptor};
use crate::layout::{ClassLayout, Format};
use crate::memory::{Ref, ShapeId, Strength};

/// A class, for as long as its `Class` object is reachable: see [`table`](super::table).
pub type ClassRef = &'static Class;

/// The longest array that HotSpot makes.
pub const MAX_ARRAY_LENGTH: u32 = i32::MAX as u32 - 2;

/// Where a class's `Class` object (its mirror) is now. Only a collection changes it once it is set.
#[derive(Default)]
pub struct MirrorCell {
    object: AtomicU32,
    dead: AtomicBool,
}

impl MirrorCell {
    #[inline(always)]
    pub fn get(&self) -> Ref {
        Ref(self.object.load(Relaxed))
    }

    /// `None` says that the object is dead.
    pub fn set(&self, object: Option<Ref>) {
        self.object.store(object.unwrap_or_default().0, Relaxed);
        self.dead.store(object.is_none(), Relaxed);
    }

    pub fn is_dead(&self) -> bool {
        self.dead.load(Relaxed)
    }
}

/// An interface that a class implements, directly or not.
#[derive(Clone, Copy)]
pub struct Implemented {
    pub id: ShapeId,
    /// Where the interface's methods start in the class's dispatch table.
    pub(super) first: u32,
    pub interface: ClassRef,
}

/// A loaded class. What the interpreter reads comes first.
#[repr(C)]
pub struct Class {
    /// The class pointer in its instances.
    pub id: ShapeId,
    /// The size of an instance, or of an array without elements and padding.
    pub base_size: u32,
    pub element_size: u8,
    /// The kind of an array's elements.
    pub element: Option<Kind>,
    pub has_finalizer: bool,
    pub flags: Flags,
    /// The method that each inherited method selects here, filled in by the first call (JVMS §5.4.6).
    pub(super) dispatch: Box<[Link<Method>]>,
    /// `Object` first and this class last.
    pub(super) ancestors: Box<[ShapeId]>,
    pub implemented: Box<[Implemented]>,
    pub component: Option<ClassRef>,
    pub mirror: &'static MirrorCell,

    /// As a class file has it. A hidden class has `+` and a number after that.
    pub(super) name: TextBuf,
    pub loader: LoaderId,
    pub superclass: Option<ClassRef>,
    pub interfaces: Box<[ClassRef]>,
    /// `Some(None)` is `void`.
    pub primitive: Option<Option<Kind>>,
    pub hidden: bool,
    /// Whether it comes from the JDK, so that its annotations speak to the VM.
    pub privileged: bool,
    /// Whether it is exempt from verification, and from access checks too if it is a reflection accessor.
    pub trusted: bool,
    pub is_accessor: bool,
    pub strength: Option<Strength>,
    pub layout: Option<ClassLayout>,
    /// How many entries of the dispatch table belong to it and its superclasses, or to an interface's own methods.
    pub(super) virtual_count: u32,
    pub constants: Constants,
    /// What the calls in its code are linked to.
    pub(super) kept: Mutex<Vec<Box<dyn Send>>>,
    pub(super) fields: Box<[Field]>,
    pub(super) methods: Part<[Method]>,
    pub(super) file: Option<Part<ClassFile>>,
    pub(super) _mirror: Part<MirrorCell>,

    pub(super) mirror_shape: AtomicU32,
    /// Whether it can never be unloaded.
    pub immortal: AtomicBool,
    /// Copies of the method area's state, which need no lock.
    pub(super) linked: AtomicBool,
    pub(super) initialized: AtomicBool,
    /// Why its verification failed, and why its initialisation did.
    pub link_failure: OnceLock<Box<Failure>>,
    pub initialization_failure: OnceLock<Box<Failure>>,
    pub array_class: Link<Class>,
    pub nest_host: Link<Class>,
}

impl Class {
    pub fn name(&self) -> Text<'_> {
        self.name.as_text()
    }

    /// The name as `Class.getName` gives it.
    pub fn java_name(&self) -> TextBuf {
        let mut bytes: Vec<u8> = self.name.as_bytes().iter().map(|&b| if b == b'/' { b'.' } else { b }).collect();
        if self.element_class().hidden
            && let Some(plus) = bytes.iter_mut().rfind(|byte| **byte == b'+')
        {
            *plus = b'/';
        }
        TextBuf::from_bytes(bytes)
    }

    /// The name as Java source spells it: `int[]`.
    pub fn source_name(&self) -> String {
        format!("{}{}", self.element_class(), "[]".repeat(descriptor::dimensions(self.name())))
    }

    /// The field descriptor of the type.
    pub fn descriptor(&self) -> Vec<u8> {
        match self.primitive {
            Some(kind) => vec![kind.map_or(b'V', Kind::descriptor)],
            None if self.is_array() => self.name.as_bytes().to_vec(),
            None => [b"L", self.name.as_bytes(), b";"].concat(),
        }
    }

    /// The kind of a variable of this type. `void` has none.
    pub fn kind(&self) -> Option<Kind> {
        self.primitive.unwrap_or(Some(Kind::Reference))
    }

    /// The class itself, or the one that is left of an array class without its dimensions.
    pub fn element_class(&self) -> &Class {
        std::iter::successors(Some(self), |class| class.component).last().unwrap_or(self)
    }

    /// Arrays and primitive types have none.
    pub fn file(&self) -> Option<&'static ClassFile> {
        self.file.as_ref().map(Part::get)
    }

    #[inline(always)]
    pub fn is_interface(&self) -> bool {
        self.flags.is_interface()
    }

    #[inline(always)]
    pub fn is_array(&self) -> bool {
        self.element.is_some()
    }

    #[inline(always)]
    pub fn is_object(&self) -> bool {
        self.ancestors.len() == 1 && self.primitive.is_none()
    }

    pub fn is_boot(&self) -> bool {
        self.loader == LoaderId::BOOT
    }

    /// Whether this is the boot class of that name.
    pub fn is(&self, name: &str) -> bool {
        self.is_boot() && self.name() == name
    }

    pub fn is_immortal(&self) -> bool {
        self.immortal.load(Relaxed)
    }

    pub fn is_linked(&self) -> bool {
        self.linked.load(Acquire)
    }

    pub fn is_initialized(&self) -> bool {
        self.initialized.load(Acquire)
    }

    pub fn set_linked(&self) {
        self.linked.store(true, Release);
    }

    pub fn set_initialized(&self) {
        self.initialized.store(true, Release);
    }

    /// The shape of its `Class` object, which also holds its statics and resolved constants.
    pub fn mirror_shape(&self) -> ShapeId {
        ShapeId(self.mirror_shape.load(Relaxed))
    }

    /// The size of that object.
    pub fn mirror_size(&self, format: Format) -> usize {
        let constants = self.constants.place(self.constants.field_count - 1).offset + format.size_of(Kind::Reference);
        let statics = self.fields.iter().filter(|field| field.flags.is_static());
        let ends = statics.map(|field| field.place.offset + format.size_of(field.kind));
        format.align(ends.fold(constants, u32::max) as usize)
    }

    pub fn set_mirror_shape(&self, shape: ShapeId) {
        self.mirror_shape.store(shape.0, Relaxed);
    }

    /// The size of an object of this class. An instance has length 0.
    #[inline(always)]
    pub fn size(&self, format: Format, length: u32) -> usize {
        format.align(self.base_size as usize + length as usize * usize::from(self.element_size))
    }

    /// The class and its superclasses, upwards.
    pub fn lineage(&'static self) -> impl Iterator<Item = ClassRef> {
        std::iter::successors(Some(self), |class| class.superclass)
    }

    /// Whether this is `other` or extends it, interfaces aside.
    #[inline(always)]
    pub fn is_subclass_of(&self, other: &Class) -> bool {
        self.ancestors.get(other.ancestors.len().wrapping_sub(1)) == Some(&other.id)
    }

    /// Whether a value of this type may be cast to `other` (JVMS §6.5, `checkcast`).
    #[inline(always)]
    pub fn is_subtype_of(&self, other: &Class) -> bool {
        let (mut source, mut target) = (self, other);
        while !source.is_subclass_of(target) {
            match (source.component, target.component) {
                (Some(from), Some(to)) => (source, target) = (from, to),
                _ => return target.is_interface() && source.implemented.iter().any(|i| i.id == target.id),
            }
        }
        true
    }

    /// Whether both are in one run-time package (JVMS §5.3).
    pub fn shares_package(&self, other: &Class) -> bool {
        self.loader == other.loader && self.name().package() == other.name().package()
    }

    /// Those of the class file in its order, then those that the VM adds.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    #[inline(always)]
    pub fn methods(&self) -> &'static [Method] {
        self.methods.get()
    }

    /// The field of this name that the class itself declares, or that the VM has added to it.
    pub fn field_named(&'static self, name: Text<'_>) -> Option<FieldRef> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn declared_field(&'static self, name: Text<'_>, descriptor: Text<'_>) -> Option<FieldRef> {
        Some(&self.fields[self.file()?.find_field(name, descriptor)?.index()])
    }

    pub fn declared_method(&self, name: Text<'_>, descriptor: Text<'_>) -> Option<MethodRef> {
        Some(&self.methods()[self.file()?.find_method(name, descriptor)?.index()])
    }

    #[inline(always)]
    fn dispatch_entry(&self, resolved: &Method, selector: Selector) -> Option<&Link<Method>> {
        let first = match selector {
            Selector::Interface => self.implemented.iter().find(|i| i.id == resolved.class_id)?.first,
            _ => 0,
        };
        self.dispatch.get((first + resolved.dispatch_index) as usize)
    }

    /// The method that a call of `resolved` runs on an instance, if that has been worked out.
    #[inline(always)]
    pub fn selected(&self, resolved: MethodRef, selector: Selector) -> Option<MethodRef> {
        if selector == Selector::Direct { Some(resolved) } else { self.dispatch_entry(resolved, selector)?.get() }
    }

    pub fn set_selected(&self, resolved: MethodRef, selected: MethodRef) {
        if let Some(entry) = self.dispatch_entry(resolved, resolved.selector) {
            entry.set(Some(selected));
        }
    }

    /// Keeps what a call in this class's code is linked to, for as long as the class lives.
    pub fn keep<T: Send + Sync>(&self, call: T) -> &'static T {
        let part = Part::new(Box::new(call));
        let call = part.get();
        self.kept.lock().push(Box::new(part));
        call
    }

    pub(super) fn adopt_members(&'static self) {
        self.fields.iter().for_each(|field| field.class.set(Some(self)));
        self.methods().iter().for_each(|method| method.class.set(Some(self)));
    }

    /// The host memory that the class takes before any code is translated.
    pub fn footprint(&self) -> usize {
        // The JDK's class files are mapped, and shared between processes, as HotSpot's class data archive is.
        let file = self.file().map_or(0, |file| match self.is_boot() && !self.hidden {
            true => 0,
            false => file.bytes().len(),
        } + 8 * usize::from(file.constant_count()));
        size_of::<Class>()
            + file
            + size_of_val(&*self.dispatch)
            + size_of_val(&*self.ancestors)
            + size_of_val(&*self.implemented)
            + size_of_val(&*self.fields)
            + size_of_val(self.methods())
    }
}

impl PartialEq for Class {
    fn eq(&self, other: &Class) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Class {}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.java_name().fmt(f)
    }
}
