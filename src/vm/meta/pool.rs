//! What a class's symbolic references resolve to.

use std::fmt;
use std::sync::OnceLock;

use parking_lot::Mutex;

use super::{ClassRef, FieldRef, MethodRef, MirrorCell, Place};
use crate::areas::RuntimeConstantPool;
use crate::classfile::{ClassFile, Constant, Instruction, InvokeKind, Text};
use crate::memory::ShapeId;

/// What an entry of the run-time constant pool has resolved to (JVMS §5.4.3).
pub enum Resolved {
    Class(ClassRef),
    Field(FieldRef),
    Method(InterfaceCall),
    /// A string, a method type, a method handle or a dynamic constant.
    Object(Place),
    /// A dynamic constant of primitive type.
    Primitive(u64),
    /// A signature-polymorphic method at one descriptor.
    Invoker(CallSite),
}

/// A resolved method with the class or interface that the reference names.
pub struct InterfaceCall {
    pub interface: ClassRef,
    pub method: MethodRef,
}

/// A virtual or interface call, and the method that it selects for objects of one shape.
pub struct ExpectedCall {
    pub shape: ShapeId,
    pub selected: MethodRef,
    pub resolved: MethodRef,
}

/// A call that `java.lang.invoke` has linked: a static method, and one more argument for it.
pub struct CallSite {
    pub invoker: MethodRef,
    pub appendix: Place,
    pub has_receiver: bool,
}

/// An error that has to be thrown again, in a form that keeps no object alive.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The name of a boot class.
    pub class: String,
    pub message: Option<String>,
    pub cause: Option<Box<Failure>>,
}

impl fmt::Display for Resolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Resolved::Class(class) => write!(f, "class {class}"),
            Resolved::Field(field) => write!(f, "field {}.{} at offset {}", field.class(), field.name, field.offset()),
            Resolved::Method(call) => write!(f, "method {}", call.method),
            Resolved::Object(_) => f.write_str("an object"),
            Resolved::Primitive(bits) => write!(f, "the bits {bits:#x}"),
            Resolved::Invoker(site) => write!(f, "invoker {}", site.invoker),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.class.replace('/', "."))?;
        self.message.iter().try_for_each(|message| write!(f, ": {message}"))
    }
}

/// Whether a class may declare signature-polymorphic methods.
pub fn is_signature_polymorphic_class(name: Text<'_>) -> bool {
    name == "java/lang/invoke/MethodHandle" || name == "java/lang/invoke/VarHandle"
}

/// The outcome of linking one `invokedynamic` instruction, which the method's index and its pc name.
type DynamicSite = ((u16, u16), OnceLock<Result<CallSite, Failure>>);

/// A class's run-time constant pool. The objects that it resolves to are fields of the class's `Class` object, so
/// they live as long as the class and no longer.
pub struct Constants {
    pub pool: RuntimeConstantPool<Resolved, Box<Failure>>,
    /// Whether the class may have an `invokedynamic` or a signature-polymorphic call.
    pub has_call_sites: bool,
    dynamic_sites: Box<[DynamicSite]>,
    mirror: &'static MirrorCell,
    /// The offset of the first of those fields, and the size of each.
    pub(super) first_offset: u32,
    field_size: u32,
    pub(super) field_count: u32,
    /// How many are taken. Whoever publishes an outcome with objects holds this lock.
    pub taken: Mutex<u32>,
}

impl Constants {
    /// These fields keep alive the class of arrays of this class, and the nest host of a hidden class.
    const RESERVED: u32 = 2;

    pub(super) fn new(
        file: Option<&ClassFile>,
        mirror: &'static MirrorCell,
        offset: u32,
        field_size: u32,
    ) -> Constants {
        let (mut field_count, mut has_dynamic_sites) = (Self::RESERVED, false);
        let mut names_invoker_class = false;
        let pool = RuntimeConstantPool::new(file.map_or(1, ClassFile::constant_count), |index| {
            use crate::classfile::tag::*;
            let Some(file) = file else { return false };
            let tag = file.tag(index);
            match tag {
                STRING | METHOD_TYPE | METHOD_HANDLE | DYNAMIC => field_count += 1,
                INVOKE_DYNAMIC => has_dynamic_sites = true,
                CLASS => names_invoker_class |= file.class_name(index).is_some_and(is_signature_polymorphic_class),
                _ => {}
            }
            matches!(tag, CLASS..=INTERFACE_METHODREF | METHOD_HANDLE..=DYNAMIC)
        });
        let invokers = file.filter(|_| names_invoker_class).map_or(0, count_invokers);
        let dynamic_sites = file.filter(|_| has_dynamic_sites).map(find_dynamic_sites).unwrap_or_default();
        // A call site has its appendix, and the member name that keeps its invoker alive.
        field_count += 2 * (invokers + dynamic_sites.len()) as u32;
        let taken = Mutex::new(Self::RESERVED);
        Constants {
            pool,
            has_call_sites: has_dynamic_sites || names_invoker_class,
            dynamic_sites,
            mirror,
            first_offset: offset,
            field_size,
            field_count,
            taken,
        }
    }

    /// Field number `number` of those that hold objects.
    pub fn place(&self, number: u32) -> Place {
        assert!(number < self.field_count, "each constant is published once, so its field was counted");
        Place { mirror: self.mirror, offset: self.first_offset + number * self.field_size }
    }

    pub fn array_class_place(&self) -> Place {
        self.place(0)
    }

    pub fn nest_host_place(&self) -> Place {
        self.place(1)
    }

    /// The outcome of the `invokedynamic` at `pc` in `method`.
    pub fn dynamic_site(&self, method: MethodRef, pc: u16) -> &OnceLock<Result<CallSite, Failure>> {
        let key = (method.declared.index() as u16, pc);
        let found = self.dynamic_sites.binary_search_by_key(&key, |site| site.0);
        &self.dynamic_sites[found.expect("every invokedynamic was listed")].1
    }
}

fn count_invokers(file: &ClassFile) -> usize {
    let is_invoker = |index| matches!(file.constant(index), Some(Constant::Methodref(method)) if is_signature_polymorphic_class(method.class));
    (1..file.constant_count()).filter(|&index| is_invoker(index)).count()
}

fn find_dynamic_sites(file: &ClassFile) -> Box<[DynamicSite]> {
    let mut sites = Vec::new();
    for method in file.methods() {
        let has_opcode = |code: &crate::classfile::Code<'_>| code.bytecode.contains(&INVOKEDYNAMIC);
        for (pc, instruction) in method.code().filter(has_opcode).iter().flat_map(|code| code.instructions()) {
            if let Instruction::Invoke(InvokeKind::Dynamic, _) = instruction {
                sites.push(((method.index() as u16, pc as u16), OnceLock::new()));
            }
        }
    }
    sites.into()
}

const INVOKEDYNAMIC: u8 = 0xBA;
