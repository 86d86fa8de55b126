//! The seven areas at one moment, as plain data that outlives the VM.
//!
//! Names are as Java source spells them, with their packages. Names and strings come from the program, unescaped.

use std::ops::Range;

use crate::Kind;
use crate::areas::{Allocator, ClassState, DirectUsage, RegionInfo};
use crate::layout::{Format, MarkWord};
use crate::memory::Usage;

/// All areas of one VM.
#[derive(Clone, Debug)]
pub struct Picture {
    /// The sizes and offsets in force.
    pub format: Format,
    /// The three areas that each thread has, oldest thread first.
    pub threads: Vec<Thread>,
    /// The heap.
    pub heap: Heap,
    /// The objects that were asked for. Only the model has their bytes.
    pub objects: Vec<Object>,
    /// The method area.
    pub method_area: MethodArea,
    /// The run-time constant pools.
    pub constants: Constants,
    /// Direct memory.
    pub direct: Direct,
}

/// Bytes in use, against a limit if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Gauge {
    pub used: usize,
    pub limit: Option<usize>,
}

/// What a slot or a field holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A number, a character or a truth value, as raw bits.
    Primitive(Kind, u64),
    /// A `long` that is an address in direct memory.
    DirectAddress(i64),
    /// The offset of the instruction after a `jsr`.
    ReturnAddress(u32),
    /// The reference to no object.
    Null,
    /// A reference to an object.
    Reference(Target),
}

/// An object, as a reference to it shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// Its class.
    pub class: String,
    /// What the reference is. The fast machine does not say.
    pub pointer: Option<Pointer>,
    /// What tells it from others of its class.
    pub gist: Option<Gist>,
}

/// A reference of the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointer {
    /// The object's address.
    Direct(usize),
    /// The number of its handle.
    Handle(u32),
    /// The object is in a frame. Each thread numbers those as it makes them.
    InFrame(u32),
}

/// A word on an object's content.
#[derive(Clone, Debug, PartialEq)]
pub enum Gist {
    /// The start of a `String`, and whether that is all of it.
    Text(String, bool),
    /// The class that a `Class` object stands for.
    Class(String),
    /// The number of elements of an array.
    Length(u32),
}

/// A local variable or a field.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Its name in the source, `local3` if the class file has none, or `[3]` for an element.
    pub name: String,
    /// Its declared type, if that is known.
    pub declared: Option<String>,
    /// What it holds.
    pub value: Value,
}

/// A thread's pc register, VM stack and native stack.
#[derive(Clone, Debug)]
pub struct Thread {
    /// Its name when it started.
    pub name: String,
    /// Whether a method of the program, and not only of the library, is under way.
    pub runs_program: bool,
    /// The frames of both stacks, newest first; the pc is that of the first. A deep stack's middle is left out.
    pub frames: Vec<Frame>,
    /// The VM stack, with the frames of a merged native stack.
    pub stack: Gauge,
    /// The native stack. It has a limit only if it is separate.
    pub native_stack: Gauge,
}

/// One call.
#[derive(Clone, Debug)]
pub struct Frame {
    /// How many frames of both stacks lie below it.
    pub below: usize,
    /// The method's class.
    pub class: String,
    /// The method's name.
    pub method: String,
    /// Whether the method is the program's: neither the library's nor generated for a lambda.
    pub in_program: bool,
    /// The current instruction. A native method has none.
    pub pc: Option<Pc>,
    /// In the model, the local variables that are in scope.
    pub locals: Vec<Variable>,
    /// In the model, the operand stack from the bottom.
    pub operands: Vec<Value>,
    /// With stack allocation, the objects that live in it.
    pub objects: Vec<FrameObject>,
    /// The references that a native method keeps alive.
    pub roots: Vec<Value>,
}

/// An object that lives in a frame.
#[derive(Clone, Debug)]
pub struct FrameObject {
    /// Its class, and the reference to it.
    pub target: Target,
    /// In bytes, with header and padding.
    pub size: usize,
    /// Its fields, or its first elements.
    pub members: Vec<Variable>,
}

/// An instruction of a method.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pc {
    /// In the method's bytecode.
    pub offset: u16,
    /// Much as `javap` prints it.
    pub instruction: String,
    /// The source file and the line, if the class file has them.
    pub source: Option<(String, u16)>,
}

/// The heap.
#[derive(Clone, Debug)]
pub struct Heap {
    /// Sizes and counts.
    pub usage: Usage,
    /// How the model finds space. `None` is the optimized heap.
    pub allocator: Option<Allocator>,
    /// Each class that has objects, most bytes first.
    pub classes: Vec<Population>,
    /// The model's whole address space by rising address, if it was asked for.
    pub map: Vec<Stretch>,
    /// With a map, the handles in use, by rising number.
    pub handles: Vec<Handle>,
}

/// The objects of one class.
#[derive(Clone, Debug, Default)]
pub struct Population {
    /// The class.
    pub class: String,
    /// Whether it, or its element class, is the program's and not the library's.
    pub in_program: bool,
    /// Those in the heap, live or not.
    pub all: Tally,
    /// Those that strong and soft references lead to from the roots.
    pub reachable: Tally,
}

/// So many objects of so many bytes in all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Tally {
    pub objects: usize,
    pub bytes: usize,
}

/// Addresses of the heap that have one use.
#[derive(Clone, Debug)]
pub struct Stretch {
    /// The addresses.
    pub range: Range<usize>,
    /// The thread in whose TLAB they lie.
    pub tlab: Option<String>,
    /// The use.
    pub content: Content,
}

/// What a [`Stretch`] is used for.
#[derive(Clone, Debug)]
pub enum Content {
    /// An object of the program: one of its classes, one that it has a name for, or one that was asked for.
    Object {
        /// The object.
        target: Target,
        /// An expression of the program that leads to it.
        name: Option<String>,
        /// Whether it would survive a collection.
        reachable: bool,
    },
    /// Other objects, and the small gaps between them.
    Others {
        /// How many objects.
        objects: usize,
        /// How many gaps.
        gaps: usize,
    },
    /// The part of a TLAB that its thread has yet to use.
    Unused,
    /// What was left of a retired TLAB. It is lost until the next collection.
    Filler,
    /// Nothing.
    Free,
}

/// An entry of the handle pool.
#[derive(Clone, Debug)]
pub struct Handle {
    /// What references to the object hold.
    pub number: u32,
    /// The instance pointer.
    pub address: usize,
    /// The type pointer.
    pub class: String,
    /// An expression of the program that leads to the object.
    pub name: Option<String>,
}

/// An object with its bytes.
#[derive(Clone, Debug)]
pub struct Object {
    /// The object.
    pub target: Target,
    /// An expression of the program that leads to it.
    pub name: Option<String>,
    /// Where it starts.
    pub address: usize,
    /// With header and padding.
    pub size: usize,
    /// By rising offset. Only the first elements of an array are among them.
    pub parts: Vec<Part>,
}

/// Some bytes of an [`Object`].
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// From the start of the object.
    pub offset: usize,
    /// As they lie in memory.
    pub bytes: Vec<u8>,
    /// What they are for.
    pub role: Role,
}

/// What a [`Part`] is for.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// Hash, age and lock state.
    Mark(MarkWord),
    /// The number of the class.
    ClassPointer,
    /// The number of elements of an array.
    Length(u32),
    /// A field or an element, with the program's name for the object that it refers to.
    Variable(Variable, Option<String>),
    /// Nothing.
    Padding,
}

/// The method area.
#[derive(Clone, Debug)]
pub struct MethodArea {
    /// Its bytes.
    pub gauge: Gauge,
    /// How many classes have been unloaded.
    pub unloaded: u64,
    /// Every class, in the order of loading.
    pub classes: Vec<Class>,
}

/// A loaded class.
#[derive(Clone, Debug)]
pub struct Class {
    /// Its name.
    pub name: String,
    /// Its defining loader: `bootstrap`, `platform`, `application`, or the class of any other.
    pub loader: String,
    /// Whether it is the program's: neither the library's, nor an array class, nor hidden.
    pub in_program: bool,
    /// How far it has come.
    pub state: ClassState,
    /// What it takes of the limit.
    pub bytes: usize,
    /// The static fields of a class of the program.
    pub statics: Vec<Variable>,
}

/// The run-time constant pools, and the interned strings.
#[derive(Clone, Debug)]
pub struct Constants {
    /// The symbolic references of all classes.
    pub symbolic: usize,
    /// How many of them are resolved.
    pub resolved: usize,
    /// The number of interned strings.
    pub interned: usize,
    /// The pool of the class whose method the program is in.
    pub current: Option<Pool>,
}

/// One class's run-time constant pool.
#[derive(Clone, Debug)]
pub struct Pool {
    /// The class.
    pub class: String,
    /// The current method.
    pub method: String,
    /// The entries that the method uses, in the order of its code.
    pub entries: Vec<Entry>,
    /// How many of them it uses before its current instruction.
    pub passed: usize,
}

/// A symbolic reference.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// In the pool.
    pub index: u16,
    /// `class`, `field`, `method`, `string` or `constant`.
    pub kind: &'static str,
    /// What it names.
    pub name: String,
    /// What has become of it.
    pub resolution: Resolution,
}

/// What has become of an [`Entry`].
#[derive(Clone, Debug, PartialEq)]
pub enum Resolution {
    /// It is still only a name.
    Symbolic,
    /// It is this class, or a method that this class declares.
    Class(String),
    /// It is the field at this offset.
    Offset(usize),
    /// It is this value.
    Value(Value),
    /// Resolving it failed with this error, and always will.
    Failed(String),
}

/// Direct memory.
#[derive(Clone, Debug)]
pub struct Direct {
    /// Its bytes, against the limit for direct buffers.
    pub usage: DirectUsage,
    /// Every region, by rising address, with its first bytes.
    pub regions: Vec<(RegionInfo, Vec<u8>)>,
}
