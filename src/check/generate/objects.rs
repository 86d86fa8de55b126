//! The steps that make, read and write objects and arrays.

use super::body::Body;
use super::plan::Block;
use super::world::{Field, INT, MIN_LENGTH, Type};
use crate::Kind;
use crate::classfile::Instruction::*;
use crate::classfile::{BinaryOp, InvokeKind, StackOp};

impl Body<'_> {
    /// Pushes a new object.
    pub fn create(&mut self, made: Type) {
        if let Type::Array(kind) = made {
            let length = self.draw.int(MIN_LENGTH..=9);
            self.int(length);
            return self.allocate_array(kind, made);
        }
        let class = self.class.class(&made.class_name());
        self.op(New(class), 0, made);
        self.shuffle(StackOp::Dup);
        self.invoke(InvokeKind::Special, [&made.class_name(), "<init>", "()V"], 1, None);
    }

    fn allocate_array(&mut self, kind: Kind, known: Type) {
        match kind {
            Kind::Reference => {
                let class = self.class.class(&Type::Object.class_name());
                self.op(NewReferenceArray(class), 1, known);
            }
            _ => self.op(NewArray(kind), 1, known),
        }
    }

    /// Puts an object to work on at the top. With a handler at hand it may be null, or fail a cast.
    pub fn subject(&mut self, wanted: Type) {
        if self.takes_risk() {
            if self.draw.chance(50) {
                self.op(Null, 0, Type::Object)
            } else {
                self.need(&[Type::Object])
            }
            let class = self.class.class(&wanted.class_name());
            self.op(CheckCast(class), 1, wanted);
        } else {
            self.need(&[wanted]);
        }
    }

    /// Mostly the class of the top operand, if it has one.
    pub fn node_class(&mut self) -> Option<usize> {
        match self.top() {
            Some(Type::Node(class)) if self.draw.chance(80) => Some(class),
            _ => self.draw.among(0..self.scope.classes),
        }
    }

    fn element_kind(&mut self) -> Kind {
        match self.top() {
            Some(Type::Array(kind)) if self.draw.chance(80) => kind,
            _ => self.draw.kind(),
        }
    }

    /// Runs a block between `new` and the constructor.
    pub fn construct(&mut self, block: &Block) {
        let Some(class) = self.draw.among(0..self.scope.classes) else { return self.block(block) };
        self.probe();
        let (name, label) = (Type::Node(class).class_name(), self.here());
        let index = self.class.class(&name);
        self.code.emit(New(index));
        self.replace(0, [Type::Uninitialized(label)]);
        self.shuffle(StackOp::Dup);
        let (floor, parameter) = (self.stack.len(), self.world.first_field(class).map(|field| field.declared));
        let operands: Vec<_> = self.stack.iter().copied().chain(parameter).collect();
        let enter = |scope: &mut super::body::Scope| {
            scope.confine();
            (scope.floor, scope.room) = (floor, floor + 4);
        };
        self.within(enter, |body| {
            body.block(block);
            body.conform(&operands);
        });
        let descriptor = format!("({})V", parameter.map(Type::descriptor).unwrap_or_default());
        self.invoke(InvokeKind::Special, [&name, "<init>", &descriptor], operands.len() - floor + 1, None);
        self.replace(1, [Type::Node(class)]);
    }

    /// Masks the top int, or with a handler at hand lets it stray a little to either side.
    fn limit(&mut self, mask: i32) {
        let (operator, operand) = if self.takes_risk() { (BinaryOp::Rem, 12) } else { (BinaryOp::And, mask) };
        self.int(operand);
        self.op(Binary(operator, Kind::Int), 2, INT);
    }

    /// An array of a computed length, which may be 0, or a large one.
    pub fn new_array(&mut self) {
        let (kind, large) = (self.draw.kind(), self.draw.int(100..=1500));
        if self.draw.chance(10) && self.affords(large as u32 / 8) {
            self.int(large);
            self.allocate_array(kind, Type::Array(kind));
        } else {
            self.need(&[INT]);
            self.limit(15);
            self.allocate_array(kind, Type::Object);
        }
    }

    /// An array of arrays, or of a generated class.
    pub fn nested_array(&mut self) {
        let element = self.draw.object_type(self.scope.classes);
        if self.draw.chance(40) {
            let class = self.class.class(&element.class_name());
            self.need(&[if self.scope.may_throw { Type::Object } else { element }]);
            self.int(MIN_LENGTH);
            self.op(NewReferenceArray(class), 1, Type::Object);
            self.store_in_top();
        } else if self.affords(8) {
            let dimensions = self.draw.below(3) + 1;
            for _ in 0..dimensions {
                let length = if self.takes_risk() { -1 } else { self.draw.pick(&[0, 1, 2, 2, 3]) };
                self.int(length);
            }
            let class = self.class.class(&("[".repeat(dimensions) + &element.descriptor()));
            self.op(NewMultiArray(class, dimensions as u8), dimensions, Type::Object);
        }
    }

    pub fn field_ref(&mut self, field: &Field) -> u16 {
        self.class.field_ref(&Type::Node(field.class).class_name(), &field.name, &field.declared.descriptor())
    }

    pub fn get_field(&mut self) {
        let (world, Some(class)) = (self.world, self.node_class()) else { return };
        let Some(field) = self.draw.among(world.instance_fields(class)) else { return };
        let read = field.declared.as_read();
        self.subject(Type::Node(class));
        if world.first_field(field.class).is_some_and(|first| first.name == field.name) && self.draw.chance(40) {
            let (owner, getter) = (Type::Node(class).class_name(), format!("get{}", field.class));
            let descriptor = format!("(){}", field.declared.descriptor());
            self.invoke(InvokeKind::Virtual, [&owner, &getter, &descriptor], 1, Some(read));
        } else {
            let field = self.field_ref(field);
            self.op(GetField(field), 1, read);
        }
    }

    pub fn put_field(&mut self) {
        let (world, Some(class)) = (self.world, self.node_class()) else { return };
        let Some(field) = self.draw.among(world.instance_fields(class)) else { return };
        self.subject(Type::Node(class));
        // After the store the object is known to be there, and of its class.
        self.shuffle(StackOp::Dup);
        self.produce(field.declared);
        let field = self.field_ref(field);
        self.op(PutField(field), 2, None);
    }

    /// Makes an object and an array point at each other.
    pub fn link(&mut self) {
        let (world, Some(class)) = (self.world, self.node_class()) else { return };
        let array = Type::Array(Kind::Reference);
        let fields = world.instance_fields(class).filter(|field| world.is_assignable(array, field.declared));
        self.need(&[Type::Node(class), array]);
        if let Some(field) = self.draw.among(fields) {
            let field = self.field_ref(field);
            self.shuffle(StackOp::Dup2);
            self.op(PutField(field), 2, None);
        }
        self.store_in_top();
    }

    /// Stores a reference in the array above it, and leaves the array.
    fn store_in_top(&mut self) {
        self.shuffle(StackOp::DupX1);
        self.shuffle(StackOp::Swap);
        self.index();
        self.shuffle(StackOp::Swap);
        self.op(ArrayStore(Kind::Reference), 3, None);
    }

    /// An initialiser may run on any thread, and so keeps to its own class.
    fn static_field(&mut self) -> Option<(u16, Type)> {
        let usable = |field: &&Field| self.scope.may_use_statics || self.scope.initializes == Some(field.class);
        let field = self.draw.among(self.world.statics().filter(usable))?;
        Some((self.field_ref(field), field.declared))
    }

    pub fn get_static(&mut self) {
        if let Some((field, declared)) = self.static_field() {
            self.op(GetStatic(field), 0, declared.as_read());
        }
    }

    pub fn put_static(&mut self) {
        if let Some((field, declared)) = self.static_field() {
            self.need(&[declared]);
            self.op(PutStatic(field), 1, None);
        }
    }

    fn index(&mut self) {
        if self.draw.chance(50) {
            let index = self.draw.int(0..=MIN_LENGTH - 1);
            self.int(index);
        } else {
            self.produce(INT);
            self.limit(MIN_LENGTH - 1);
        }
    }

    /// Pushes an index into the array at the top, which may be its last.
    fn index_into_top(&mut self) {
        if self.draw.chance(25) {
            self.shuffle(StackOp::Dup);
            self.op(ArrayLength, 1, INT);
            let back = i32::from(!self.takes_risk());
            self.int(back);
            self.op(Binary(BinaryOp::Sub, Kind::Int), 2, INT);
        } else {
            self.index();
        }
    }

    pub fn array_load(&mut self) {
        let kind = self.element_kind();
        self.subject(Type::Array(kind));
        self.index_into_top();
        self.op(ArrayLoad(kind), 2, Type::element(kind));
    }

    pub fn array_store(&mut self) {
        let (kind, keeps) = (self.element_kind(), !self.scope.may_throw || self.draw.chance(50));
        if keeps {
            self.need(&[Type::Array(kind)]);
            self.shuffle(StackOp::Dup);
        } else {
            self.subject(Type::Array(kind));
        }
        self.index_into_top();
        self.produce(Type::element(kind));
        self.op(ArrayStore(kind), 3, None);
    }

    /// `clone` or `System.arraycopy`.
    pub fn copy(&mut self) {
        let original = self.draw.object_type(self.scope.classes);
        let name = original.class_name();
        self.need(&[original]);
        if matches!(original, Type::Node(_)) || self.draw.chance(30) {
            let class = self.class.class(&name);
            self.invoke(InvokeKind::Virtual, [&name, "clone", "()Ljava/lang/Object;"], 1, Some(Type::Object));
            return self.op(CheckCast(class), 1, original);
        }
        self.shuffle(StackOp::Dup);
        let [from, to] = [self.draw.int(0..=2), self.draw.int(0..=2)];
        let target = if self.takes_risk() { Type::Object } else { original };
        self.produce(original);
        self.shuffle(StackOp::Swap);
        if target != original {
            self.shuffle(StackOp::Pop);
            self.produce(target);
        }
        self.int(from);
        self.shuffle(StackOp::Swap);
        self.int(to);
        let count = if self.takes_risk() { 7 } else { MIN_LENGTH - from.max(to) };
        self.int(count);
        let method = ["java/lang/System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V"];
        self.invoke(InvokeKind::Static, method, 5, None);
    }

    pub fn type_test(&mut self) {
        let some = self.draw.object_type(self.scope.classes);
        let names = [&*some.class_name(), &format!("[{}", some.descriptor()), "java/lang/Cloneable"].map(String::from);
        let class = self.class.class(&names[self.draw.pick(&[0, 0, 1, 2])]);
        self.need(&[Type::Object]);
        self.op(InstanceOf(class), 1, INT);
    }
}
