//! The steps that ask something of the class library or the JVM. None lets out what `spec/differences.md` lists.

use super::body::{Body, Scope};
use super::plan::Block;
use super::world::{BROKEN, INT, OBJECT, Type};
use crate::Kind;
use crate::classfile::Instruction::*;
use crate::classfile::InvokeKind::{Special, Static, Virtual};
use crate::classfile::StackOp;

const STRING: &str = "java/lang/String";
const BUFFER: &str = "java/nio/ByteBuffer";
const WEAK: &str = "java/lang/ref/WeakReference";
/// Some are the concatenation of others.
const LITERALS: [&str; 6] = ["a", "b", "ab", "aa", "\u{e9}\0", "\u{1f600}"];

impl Body<'_> {
    pub fn literal(&mut self) {
        let string = self.class.string(self.draw.pick(&LITERALS));
        self.op(Constant(string), 0, Type::Object);
    }

    pub fn intern(&mut self) {
        self.literal();
        self.literal();
        self.invoke(Virtual, [STRING, "concat", "(Ljava/lang/String;)Ljava/lang/String;"], 2, Some(Type::Object));
        if self.draw.chance(75) {
            self.invoke(Virtual, [STRING, "intern", "()Ljava/lang/String;"], 1, Some(Type::Object));
        }
    }

    pub fn library(&mut self) {
        let (double, some) = (Type::Primitive(Kind::Double), self.draw.object_type(self.scope.classes));
        match self.draw.below(4) {
            0 => {
                self.need(&[double]);
                self.invoke(Static, ["java/lang/Math", "sqrt", "(D)D"], 1, Some(double));
            }
            1 => {
                let class = self.class.class(&some.class_name());
                self.op(Constant(class), 0, Type::Object);
            }
            _ => {
                self.subject(some);
                self.invoke(Virtual, [OBJECT, "getClass", "()Ljava/lang/Class;"], 1, Some(Type::Object));
            }
        }
    }

    pub fn hash(&mut self) {
        let some = self.draw.object_type(self.scope.classes);
        self.need(&[some]);
        self.shuffle(StackOp::Dup);
        self.hand_over("hash", Type::Object);
    }

    /// Holds an object both strongly and weakly during a block, and keeps what each then gives.
    pub fn weak(&mut self, block: &Block) {
        self.ask_run("abandon", "()V", None);
        let write = |body: &mut Self| {
            body.need(&[Type::Object]);
            let (strong, class) = (body.bind(Some(Type::Object), false), body.class.class(WEAK));
            body.op(New(class), 0, Type::Named(WEAK));
            body.shuffle(StackOp::Dup);
            body.load(strong);
            body.invoke(Special, [WEAK, "<init>", "(Ljava/lang/Object;)V"], 2, None);
            let weak = body.bind(Some(Type::Named(WEAK)), false);
            body.block(block);
            body.load(weak);
            body.invoke(Virtual, [WEAK, "get", "()Ljava/lang/Object;"], 1, Some(Type::Object));
            body.sink();
            body.load(strong);
            body.sink();
        };
        self.within(|_| {}, write);
    }

    /// Writes a direct buffer before a block, and reads it after.
    pub fn direct(&mut self, block: &Block) {
        if !self.affords(40) {
            return self.block(block);
        }
        let write = |body: &mut Self| {
            let (long, at) = (Type::Primitive(Kind::Long), body.draw.int(0..=8));
            body.int(16);
            body.invoke(Static, [BUFFER, "allocateDirect", "(I)Ljava/nio/ByteBuffer;"], 1, Some(Type::Named(BUFFER)));
            body.int(at);
            body.produce(long);
            body.invoke(Virtual, [BUFFER, "putLong", "(IJ)Ljava/nio/ByteBuffer;"], 3, Some(Type::Named(BUFFER)));
            let buffer = body.bind(Some(Type::Named(BUFFER)), false);
            body.block(block);
            body.load(buffer);
            let at = if body.takes_risk() { 13 } else { body.draw.int(0..=12) };
            body.int(at);
            body.invoke(Virtual, [BUFFER, "getInt", "(I)I"], 2, Some(INT));
        };
        self.within(|_| {}, write);
    }

    pub fn churn(&mut self) {
        let arrays = self.draw.int(2..=12);
        if self.affords(2 * arrays as u32) {
            self.ask_run("churn", "(I)V", Some(arrays));
        }
    }

    pub fn collect(&mut self) {
        if self.affords(200) {
            self.invoke(Static, ["java/lang/System", "gc", "()V"], 0, None);
        }
    }

    /// Runs a block while workers run.
    pub fn threads(&mut self, block: &Block) {
        let workers = self.draw.int(1..=3);
        if !self.scope.is_alone || !self.affords(workers as u32 * (100 + 2 * self.world.work_cost) / 2) {
            return self.block(block);
        }
        self.ask_run("fork", "(I)V", Some(workers));
        let enter = |scope: &mut Scope| {
            scope.confine();
            (scope.is_alone, scope.may_throw) = (false, false);
        };
        self.within(enter, |body| body.block(block));
        self.ask_run("join", "()V", None);
    }

    pub fn checkpoint(&mut self) {
        if self.scope.is_alone && self.affords(250) {
            self.ask_run("checkpoint", "(Z)V", Some(0));
        }
    }

    /// The first use gives one error and every later use another, so only one thread may try.
    pub fn fail_to_initialize(&mut self) {
        for _ in 0..if self.scope.may_use_statics { 2 } else { 0 } {
            let field = self.class.field_ref(BROKEN, "never", "I");
            self.attempt(|body| body.op(GetStatic(field), 0, INT), &Block::new());
        }
    }

    pub fn overflow(&mut self) {
        if self.scope.is_alone && self.affords(400) {
            self.ask_run("overflow", "()V", None);
        }
    }
}
