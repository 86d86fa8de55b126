//! The classes and methods that generated code may use, and the types of its values.

use super::plan::{Dice, Plan};
use crate::Kind;
use crate::classfile::Flags;
use crate::classfile::write::{FrameType, Label};

pub const OBJECT: &str = "java/lang/Object";
/// The class in `support/`.
pub const RUN: &str = "Run";
/// The first declares the virtual method. The second extends it, and has a default where the version allows.
pub const INTERFACES: [&str; 2] = ["Actor", "Understudy"];
/// The class whose initialiser throws.
pub const BROKEN: &str = "Broken";

pub const INT: Type = Type::Primitive(Kind::Int);
pub const NUMBERS: [Kind; 4] = [Kind::Int, Kind::Long, Kind::Float, Kind::Double];
/// No value of [`Type::Array`] is shorter.
pub const MIN_LENGTH: i32 = 4;

/// What the generator knows of a value. It is more than the verifier does, so that code throws only where it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Primitive(Kind),
    /// Any reference, or null.
    Object,
    /// An instance of a generated class, and not null.
    Node(usize),
    /// Not null, and at least [`MIN_LENGTH`] long. An array of references is exactly an `Object[]`.
    Array(Kind),
    /// An instance of a class that only one step deals with.
    Named(&'static str),
    /// Made by the `new` at a label.
    Uninitialized(Label),
}

impl Type {
    pub fn kind(self) -> Kind {
        if let Type::Primitive(kind) = self { kind } else { Kind::Reference }
    }

    /// The type in a frame.
    pub fn computational(self) -> Type {
        if let Type::Primitive(kind) = self { Type::Primitive(kind.computational()) } else { self }
    }

    /// What is known of a value that is read from a field of this type.
    pub fn as_read(self) -> Type {
        if let Type::Primitive(_) = self { self.computational() } else { Type::Object }
    }

    pub fn element(kind: Kind) -> Type {
        if kind == Kind::Reference { Type::Object } else { Type::Primitive(kind) }
    }

    /// As a Class constant has it.
    pub fn class_name(self) -> String {
        match self {
            Type::Node(class) => format!("C{class}"),
            Type::Array(kind) => format!("[{}", Type::element(kind).descriptor()),
            Type::Named(name) => name.into(),
            _ => OBJECT.into(),
        }
    }

    pub fn descriptor(self) -> String {
        match self {
            Type::Primitive(kind) => char::from(kind.descriptor()).into(),
            Type::Array(_) => self.class_name(),
            _ => format!("L{};", self.class_name()),
        }
    }

    pub fn in_frame(self) -> FrameType {
        match (self, self.kind().computational()) {
            (Type::Uninitialized(label), _) => FrameType::Uninitialized(label),
            (_, Kind::Int) => FrameType::Int,
            (_, Kind::Long) => FrameType::Long,
            (_, Kind::Float) => FrameType::Float,
            (_, Kind::Double) => FrameType::Double,
            _ => FrameType::Object(self.class_name()),
        }
    }
}

/// The choices that follow from one [`Dice`].
#[derive(Clone)]
pub struct Draw(fastrand::Rng);

impl Draw {
    pub fn new(dice: Dice) -> Draw {
        Draw(fastrand::Rng::with_seed(dice.into()))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.u64(..)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.u32(..limit as u32) as usize
    }

    pub fn int(&mut self, range: std::ops::RangeInclusive<i32>) -> i32 {
        self.0.i32(range)
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn among<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices: Vec<T> = choices.into_iter().collect();
        (!choices.is_empty()).then(|| choices.swap_remove(self.below(choices.len())))
    }

    /// A kind of field or element.
    pub fn kind(&mut self) -> Kind {
        if self.chance(35) { Kind::Reference } else { self.pick(&Kind::ALL) }
    }

    /// An array, or one of the first `classes` classes.
    pub fn object_type(&mut self, classes: usize) -> Type {
        if classes > 0 && self.chance(60) { Type::Node(self.below(classes)) } else { Type::Array(self.kind()) }
    }

    /// The type of a field or a result.
    pub fn declared_type(&mut self, classes: usize) -> Type {
        match self.kind() {
            Kind::Reference if self.chance(55) => self.object_type(classes),
            kind => Type::element(kind),
        }
    }
}

#[derive(Clone)]
pub struct Field {
    pub class: usize,
    pub name: String,
    pub declared: Type,
    pub flags: Flags,
}

pub struct Class {
    pub parent: Option<usize>,
    /// Which of [`INTERFACES`] it names. A class with no parent names one.
    pub interface: Option<usize>,
    pub fields: Vec<Field>,
}

/// A generated method. Each takes the thread's `Run` after its parameters.
#[derive(Clone)]
pub struct Callee {
    pub name: String,
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
    pub may_throw: bool,
    /// Whether only the main thread may call it, because it uses static fields.
    pub uses_statics: bool,
    /// The most steps that a call takes.
    pub cost: u32,
}

impl Callee {
    pub fn new(name: impl Into<String>, draw: &mut Draw, classes: usize) -> Callee {
        let parameters = (0..draw.below(4)).map(|_| draw.declared_type(classes).computational()).collect();
        let result = draw.chance(85).then(|| draw.declared_type(classes));
        Callee { name: name.into(), parameters, result, may_throw: draw.chance(20), uses_statics: false, cost: 0 }
    }

    pub fn descriptor(&self) -> String {
        let parameters: String = self.parameters.iter().map(|parameter| parameter.descriptor()).collect();
        format!("({parameters}L{RUN};){}", self.result.map_or("V".into(), Type::descriptor))
    }
}

pub struct World {
    pub version: u16,
    pub is_probed: bool,
    pub classes: Vec<Class>,
    /// The virtual method.
    pub act: Callee,
    /// The static methods of `Main` that are written so far.
    pub methods: Vec<Callee>,
    /// The most steps that a worker takes.
    pub work_cost: u32,
}

impl World {
    pub fn new(plan: &Plan) -> World {
        let classes = plan.classes.iter().enumerate().map(|(class, plan)| {
            let field = |(number, &dice): (usize, &Dice)| {
                let mut draw = Draw::new(dice);
                let flags = [(Flags::STATIC, 25), (Flags::VOLATILE, 10)].into_iter().filter(|row| draw.chance(row.1));
                let flags = Flags(flags.fold(0, |all, (flag, _)| all | flag.0));
                // Subclasses use the same names, and so hide fields.
                Field { class, name: format!("f{number}"), declared: draw.declared_type(class + 1), flags }
            };
            let mut draw = Draw::new(plan.dice);
            let parent = (class > 0 && draw.chance(70)).then(|| draw.below(class));
            let interface = (parent.is_none() || draw.chance(25)).then(|| usize::from(draw.chance(35)));
            Class { parent, interface, fields: plan.fields.iter().enumerate().map(field).collect() }
        });
        let act = Callee::new("act", &mut Draw::new(plan.dice), plan.classes.len().min(1));
        let Plan { version, is_probed, .. } = *plan;
        World { version, is_probed, classes: classes.collect(), act, methods: Vec::new(), work_cost: 0 }
    }

    pub fn has_frames(&self) -> bool {
        self.version >= 50
    }

    pub fn has_defaults(&self) -> bool {
        self.version >= 52
    }

    /// A class, then its superclasses.
    pub fn lineage(&self, class: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(class), |&class| self.classes[class].parent)
    }

    /// The instance fields of a class, with the inherited ones.
    pub fn instance_fields(&self, class: usize) -> impl Iterator<Item = &Field> {
        self.lineage(class).flat_map(|class| &self.classes[class].fields).filter(|field| !field.flags.is_static())
    }

    /// The field that a class has a constructor and a getter for.
    pub fn first_field(&self, class: usize) -> Option<&Field> {
        self.instance_fields(class).next().filter(|field| field.class == class)
    }

    pub fn statics(&self) -> impl Iterator<Item = &Field> {
        self.classes.iter().flat_map(|class| &class.fields).filter(|field| field.flags.is_static())
    }

    pub fn is_assignable(&self, from: Type, to: Type) -> bool {
        match (from, to) {
            (Type::Node(from), Type::Node(to)) => self.lineage(from).any(|class| class == to),
            (Type::Node(_) | Type::Array(_), Type::Object) => true,
            _ => from.computational() == to.computational(),
        }
    }
}
