//! Fields and methods.

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::table::Link;
use super::{Class, ClassRef, Code, MirrorCell, Op};
use crate::Kind;
use crate::areas::MethodInfo;
use crate::classfile::{self, Flags, Text, VmAnnotations, descriptor};
use crate::memory::ShapeId;

/// A field, for as long as its class lives.
pub type FieldRef = &'static Field;
/// A method, for as long as its class lives.
pub type MethodRef = &'static Method;

/// Where a static field or a resolved constant is: in its class's `Class` object.
#[derive(Clone, Copy)]
pub struct Place {
    pub mirror: &'static MirrorCell,
    pub offset: u32,
}

pub struct Field {
    pub(super) class: Link<Class>,
    /// `None` for a field that the VM has added.
    pub declared: Option<classfile::Field<'static>>,
    pub name: Text<'static>,
    pub flags: Flags,
    pub kind: Kind,
    /// For an instance field only the offset counts.
    pub place: Place,
}

impl Field {
    pub fn class(&self) -> ClassRef {
        self.class.get().expect("a class adopts its members before anyone sees them")
    }

    pub fn descriptor(&self) -> Text<'static> {
        self.declared.map_or(Text::new(""), classfile::Field::descriptor)
    }

    pub fn offset(&self) -> usize {
        self.place.offset as usize
    }

    /// Whether not even reflection may write it.
    pub fn is_trusted_final(&self) -> bool {
        let class = self.class();
        self.flags.is_final() && (self.flags.is_static() || class.hidden || class.is_record())
    }
}

impl Class {
    pub fn is_record(&self) -> bool {
        self.flags.is_final()
            && self.superclass.is_some_and(|superclass| superclass.is("java/lang/Record"))
            && self.file().is_some_and(|file| file.record_components().is_some())
    }
}

/// How a call finds the method to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selector {
    /// Nothing can override the method.
    Direct,
    /// At the method's index in the dispatch table of the receiver's class.
    Virtual,
    /// The same, counted from where the method's interface starts in that table.
    Interface,
}

/// A method as a number that the heap can hold. It is the same in every run of the model, and never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodId(pub u64);

impl MethodId {
    #[inline(always)]
    pub(super) fn class(self) -> ShapeId {
        ShapeId((self.0 >> 16) as u32)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0 as u16)
    }
}

/// The native that a method is bound to.
pub struct Binding {
    /// Its number in the VM's table of natives.
    pub native: usize,
    pub arguments: Box<[Kind]>,
    pub result: Option<Kind>,
}

#[repr(C)]
pub struct Method {
    /// The first operation, once the method is translated.
    entry: Link<Op>,
    /// The bytes of the frame's slots. Until translation it is so large that no call fits.
    frame_bytes: AtomicU32,
    pub(super) dispatch_index: u32,
    pub(super) class_id: ShapeId,
    pub flags: Flags,
    pub selector: Selector,
    pub binding: OnceLock<Box<Binding>>,
    pub(super) class: Link<Class>,
    pub declared: classfile::Method<'static>,
    code: OnceLock<Box<Code>>,
}

impl Method {
    pub(super) fn new(declared: classfile::Method<'static>, class_id: ShapeId, selector: Selector, index: u32) -> Self {
        Method {
            entry: Link::default(),
            frame_bytes: AtomicU32::new(u32::MAX),
            dispatch_index: index,
            class_id,
            flags: declared.flags(),
            selector,
            binding: OnceLock::new(),
            class: Link::default(),
            declared,
            code: OnceLock::new(),
        }
    }

    pub fn class(&self) -> ClassRef {
        self.class.get().expect("a class adopts its members before anyone sees them")
    }

    pub fn id(&self) -> MethodId {
        MethodId(u64::from(self.class_id.0) << 16 | self.declared.index() as u64)
    }

    pub fn name(&self) -> Text<'static> {
        self.declared.name()
    }

    pub fn descriptor(&self) -> Text<'static> {
        self.declared.descriptor()
    }

    #[inline(always)]
    pub fn is_static(&self) -> bool {
        self.flags.is_static()
    }

    pub fn is_constructor(&self) -> bool {
        self.name() == "<init>"
    }

    /// The kinds of its arguments, with the receiver first.
    pub fn argument_kinds(&self) -> impl Iterator<Item = Kind> + use<> {
        let receiver = (!self.is_static()).then_some(Kind::Reference);
        receiver.into_iter().chain(descriptor::parameters(self.descriptor()).map(|(kind, _)| kind))
    }

    pub fn annotations(&self) -> VmAnnotations {
        if self.class().privileged { self.declared.vm_annotations() } else { VmAnnotations::default() }
    }

    /// Whether stack traces leave it out.
    pub fn is_hidden(&self) -> bool {
        self.class().hidden || self.code().map_or_else(|| self.annotations(), |code| code.annotations).hidden
    }

    /// Whether calls may give it any descriptor (JVMS §2.9.3).
    pub fn is_signature_polymorphic(&self) -> bool {
        self.flags.is_native()
            && self.flags.is_varargs()
            && super::is_signature_polymorphic_class(self.class().name())
            && self.descriptor().starts_with("([Ljava/lang/Object;)")
    }

    /// The translated code, once there is any.
    #[inline(always)]
    pub fn code(&self) -> Option<&Code> {
        self.code.get().map(|code| &**code)
    }

    /// The translated code of a method that has a frame.
    #[inline(always)]
    pub fn running_code(&self) -> &Code {
        self.code().expect("a method is translated before it gets a frame")
    }

    /// Keeps the first translation, and from then on lets calls through.
    pub fn install(&'static self, code: Code) {
        let code = self.code.get_or_init(|| Box::new(code));
        self.entry.set(code.ops.first());
        self.frame_bytes.store(8 * code.frame_slots() as u32, Release);
    }

    /// The bytes that a frame's slots take: more than any stack has if the method is not translated.
    #[inline(always)]
    pub fn frame_bytes(&self) -> usize {
        self.frame_bytes.load(Acquire) as usize
    }

    #[inline(always)]
    pub fn entry(&self) -> Option<&'static Op> {
        self.entry.get()
    }

    /// As HotSpot's messages name it: `int p.C.m(long, java.lang.String)`.
    pub fn signature(&self) -> String {
        Method::signature_of(self.class(), self.name(), self.descriptor())
    }

    pub fn signature_of(class: &dyn fmt::Display, name: Text<'_>, method: Text<'_>) -> String {
        let parameters: Vec<_> = descriptor::parameters(method).map(|(_, p)| descriptor::source_name(p)).collect();
        format!(
            "{} {class}.{name}({})",
            descriptor::source_name(descriptor::return_type(method)),
            parameters.join(", ")
        )
    }
}

impl PartialEq for Method {
    fn eq(&self, other: &Method) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Method {}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.class(), self.name())
    }
}

impl MethodInfo for MethodRef {
    #[inline]
    fn is_native(&self) -> bool {
        self.code().is_none()
    }

    #[inline]
    fn max_locals(&self) -> u16 {
        self.code().map_or(0, |code| code.locals)
    }

    #[inline]
    fn max_stack(&self) -> u16 {
        self.code().map_or(0, |code| code.operands)
    }

    fn is_instruction_start(&self, pc: u32) -> bool {
        self.declared.code().is_some_and(|code| code.instructions().any(|(start, _)| start == pc))
    }
}
