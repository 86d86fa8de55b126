//! Small classes with one fault each, and their valid neighbours.

use super::offline::{Library, judge};
use super::{Classes, DeriveOptions, derive, verify};
use crate::Kind::{Int as I, Long as J, Reference as A};
use crate::classfile::Instruction::{self, *};
use crate::classfile::write::{Assembler, Body, ClassBuilder, CodeBuilder, FrameType};
use crate::classfile::{ClassFile, Condition, ErrorKind, Flags, InvokeKind, LinkageError, ParseOptions, StackOp, Text};
use crate::classpath::{ClassPath, embedded};

const VOID: Instruction<'static> = Return(None);

fn class(
    major: u16,
    name: &str,
    descriptor: &str,
    write: impl FnOnce(&mut Assembler, &mut ClassBuilder),
) -> ClassBuilder {
    let mut class = ClassBuilder::new(major, Flags::PUBLIC, "T", "java/lang/Object");
    let mut code = Assembler::default();
    write(&mut code, &mut class);
    let code = code.finish(&mut class, 4, 4).unwrap();
    class.add_method(if name == "<init>" { Flags::PUBLIC } else { Flags::STATIC }, name, descriptor, Some(code));
    class
}

fn straight(major: u16, descriptor: &str, code: &[Instruction<'static>]) -> ClassBuilder {
    class(major, "m", descriptor, |assembler, _| _ = assembler.emit_all(code.to_vec()))
}

fn code_of(class: &mut ClassBuilder) -> &mut CodeBuilder {
    let Body::Code(code) = &mut class.methods[0].attributes[0].body else { unreachable!() };
    code
}

fn error(class: &ClassBuilder) -> Option<LinkageError> {
    judge(class.to_bytes().into(), &Library::embedded(), &ClassPath::new(Vec::new(), 25))
        .err()
        .map(|rejection| rejection.error)
}

fn verdict(class: &ClassBuilder) -> String {
    error(class).map_or("ok".into(), |error| error.message)
}

#[test]
fn both_verifiers_keep_values_to_their_types() {
    let cases: &[(&str, &[Instruction<'_>], &str)] = &[
        ("(J)J", &[Load(J, 0), Stack(StackOp::Dup2), Stack(StackOp::Pop2), Return(Some(J))], "ok"),
        ("(I)Ljava/lang/Object;", &[Load(A, 0), Return(Some(A))], "Bad local variable type"),
        ("()V", &[Load(I, 0), VOID], "Bad local variable type"),
        ("(J)J", &[Int(0), Store(I, 1), Load(J, 0), Return(Some(J))], "Bad local variable type"),
        ("(J)V", &[Long(0), Store(J, 1), Load(J, 0), VOID], "Bad local variable type"),
        ("()V", &[Long(0), Store(J, 3), VOID], "Illegal local variable number"),
        ("()V", &[Long(0), Stack(StackOp::Pop), VOID], "Bad type on operand stack"),
        ("()V", &[Int(0), Long(0), Stack(StackOp::DupX2), VOID], "Bad type on operand stack"),
        ("()V", &[Long(0), Int(0), Stack(StackOp::Swap), VOID], "Bad type on operand stack"),
        ("()V", &[Long(0), Long(0), Int(0), VOID], "Operand stack overflow"),
        ("()V", &[Stack(StackOp::Pop), VOID], "Operand stack underflow"),
        ("([J)V", &[Load(A, 0), Int(0), ArrayLoad(I), VOID], "Bad type on operand stack"),
        ("([I)V", &[Load(A, 0), Int(0), ArrayLoad(A), VOID], "Bad type on operand stack"),
        ("([Z)[B", &[Load(A, 0), Return(Some(A))], "Bad return type"),
        ("([I)[Ljava/lang/Object;", &[Load(A, 0), Return(Some(A))], "Bad return type"),
        ("([[I)[Ljava/lang/Object;", &[Load(A, 0), Return(Some(A))], "ok"),
        ("(Ljava/lang/Object;)Ljava/lang/String;", &[Load(A, 0), Return(Some(A))], "Bad return type"),
        ("(Ljava/lang/String;)V", &[Load(A, 0), Throw], "Bad type on operand stack"),
        ("()I", &[VOID], "Method expects a return value"),
    ];
    for (descriptor, code, expected) in cases {
        for major in [49, 61] {
            assert_eq!(verdict(&straight(major, descriptor, code)), *expected, "{code:?} at version {major}");
        }
    }
    assert_eq!(verdict(&straight(49, "()V", &[Nop])), "Falling off the end of the code");
    assert_eq!(verdict(&straight(61, "()V", &[Nop])), "Control flow falls through code end");
}

#[test]
fn a_class_is_loaded_only_when_the_answer_depends_on_it() {
    let passes = |major, descriptor| verdict(&straight(major, descriptor, &[Load(A, 0), Return(Some(A))]));
    assert_eq!(passes(61, "(Lno/Such;)Lno/Such;"), "ok");
    assert_eq!(passes(61, "(Lno/Such;)Ljava/lang/Runnable;"), "ok");
    assert_eq!(passes(61, "(Lno/Such;)Ljava/lang/Thread;"), "no/Such");
    assert_eq!(passes(61, "([I)Ljava/lang/Runnable;"), "Bad return type");
    assert_eq!(passes(49, "([I)Ljava/lang/Runnable;"), "ok");
}

#[test]
fn an_object_is_used_only_after_its_constructor() {
    for major in [49, 61] {
        let early = class(major, "m", "()Ljava/lang/Object;", |code, class| {
            _ = code.emit_all([New(class.class("T")), Return(Some(A))])
        });
        assert_eq!(verdict(&early), "Bad return type");
        let constructs = |owner: &str| {
            verdict(&class(major, "<init>", "()V", |code, class| {
                code.emit_all([
                    Load(A, 0),
                    Invoke(InvokeKind::Special, class.method_ref(owner, "<init>", "()V")),
                    VOID,
                ]);
            }))
        };
        assert_eq!(constructs("java/lang/Object"), "ok");
        assert_eq!(constructs("java/lang/String"), "Bad <init> method call");
        let skips = class(major, "<init>", "()V", |code, _| _ = code.emit(VOID));
        assert_eq!(verdict(&skips), "Constructor must call super() or this() before return");
    }
}

#[test]
fn only_the_inference_verifier_lets_a_constructor_store_itself_early() {
    let stores = |major| {
        verdict(&class(major, "<init>", "()V", |code, class| {
            class.add_field(Flags::PRIVATE, "me", "LT;");
            code.emit_all([Load(A, 0), Load(A, 0), PutField(class.field_ref("T", "me", "LT;")), Null, Throw]);
        }))
    };
    assert_eq!([stores(49), stores(61)], ["ok", "Bad type on operand stack"]);
}

#[test]
fn a_protected_method_is_called_only_on_our_own_objects() {
    let clones = |descriptor| {
        verdict(&class(61, "m", descriptor, |code, class| {
            let clone = class.method_ref("java/lang/Object", "clone", "()Ljava/lang/Object;");
            code.emit_all([Load(A, 0), Invoke(InvokeKind::Virtual, clone), VOID]);
        }))
    };
    assert_eq!([clones("(LT;)V"), clones("([I)V")], ["ok", "ok"]);
    assert_eq!(clones("(Ljava/lang/String;)V"), "Bad access to protected data in invokevirtual");
}

fn branching(major: u16, frame: Option<FrameType>) -> ClassBuilder {
    class(major, "m", "(I)V", |code, _| {
        let end = code.label();
        code.emit_all([Load(I, 0), If(Condition::Eq, end), Load(I, 0)]).switch([(1, end), (7, end)], end).place(end);
        if let Some(local) = frame {
            code.frame(&[local], &[]);
        }
        code.emit(VOID);
    })
}

#[test]
fn only_version_50_falls_back_on_inference() {
    assert_eq!(verdict(&branching(51, Some(FrameType::Int))), "ok");
    assert_eq!(verdict(&branching(50, None)), "ok");
    assert_eq!(verdict(&branching(51, None)), "Expecting a stackmap frame at branch target 32");
    let mut unreadable = branching(50, Some(FrameType::Int));
    code_of(&mut unreadable).attributes[0].body = Body::Bytes(vec![0, 1, 32, 0]);
    assert_eq!(verdict(&unreadable), "StackMapTable format error: wrong attribute size");
}

#[test]
fn a_fault_shows_its_place_and_both_frames() {
    let code = error(&branching(61, Some(FrameType::Float))).unwrap().code.unwrap();
    assert_eq!((&*code.method, code.pc), ("T.m(I)V", Some(1)));
    assert_eq!(code.listing[1], (1, "ifeq 32".into()));
    assert_eq!(code.found.unwrap(), "locals [integer] stack [integer]");
    assert_eq!(code.expected.unwrap(), "locals [float] stack []");
}

#[test]
fn a_handler_sees_the_locals_of_every_instruction_that_it_covers() {
    for major in [49, 61] {
        let guarded = class(major, "m", "(I)I", |code, _| {
            let [start, end] = [code.label(), code.label()];
            code.place(start).emit_all([Null, Store(A, 0), Null, Throw]).place(end).handler(start, end, end, 0);
            code.frame(&[FrameType::Int], &[FrameType::Object("java/lang/Throwable".into())]);
            code.emit_all([Load(I, 0), Return(Some(I))]);
        });
        assert_eq!(error(&guarded).unwrap().kind, ErrorKind::Verify);
    }
}

#[test]
fn a_subroutine_keeps_the_types_of_the_locals_that_it_leaves_alone() {
    let calls = |major, body: &[Instruction<'static>]| {
        verdict(&class(major, "m", "()V", |code, _| {
            let entry = code.label();
            code.emit_all([
                Int(0),
                Store(I, 0),
                Jsr(entry),
                Load(I, 0),
                Null,
                Store(A, 0),
                Store(I, 2),
                Jsr(entry),
                Load(A, 0),
                VOID,
            ]);
            code.place(entry).frame(&[], &[FrameType::Top]).emit(Store(A, 1)).emit_all(body.to_vec());
        }))
    };
    assert_eq!(calls(49, &[Ret(1)]), "ok");
    assert_eq!(calls(51, &[Ret(1)]), "Bad instruction");
    assert_eq!(calls(49, &[Int(1), Store(I, 0), Ret(1)]), "Bad local variable type");
    assert_eq!(calls(49, &[Load(A, 1), Ret(1)]), "Bad local variable type");
    assert_eq!(calls(49, &[Ret(0)]), "Register 0 does not contain return address");
    assert_eq!(calls(49, &[Jsr(0)]), "Recursive call to jsr entry");
}

#[test]
fn format_faults_are_worded_as_hotspot_words_them() {
    let changed = |change: fn(&mut ClassBuilder)| {
        let mut class = straight(61, "()V", &[VOID]);
        change(&mut class);
        verdict(&class)
    };
    assert_eq!(changed(|class| class.flags = Flags::INTERFACE), "Illegal class modifiers in class T: 0x200");
    assert_eq!(
        changed(|class| _ = class.add_field(Flags::PUBLIC, "a.b", "I")),
        "Illegal field name \"a.b\" in class T"
    );
    assert_eq!(changed(|class| _ = class.add_field(Flags::PUBLIC, "a-b \0 \u{1F600}", "I")), "ok");
    assert_eq!(
        changed(|class| class.super_class = class.class("java/lang/String")),
        "class T cannot inherit from final class java.lang.String"
    );
    assert_eq!(
        changed(|class| class.methods.push(class.methods[0].clone())),
        "Duplicate method name \"m\" with signature \"()V\" in class file T"
    );
    let twice = changed(|class| {
        let exceptions = class.attribute("Exceptions", [0, 0]);
        class.methods[0].attributes.extend([exceptions.clone(), exceptions]);
    });
    assert_eq!(twice, "Multiple 'Exceptions' attributes in class file T");
    // Interfaces are loaded before the fields are read.
    let both = changed(|class| {
        class.add_interface("no/Such");
        class.add_field(Flags::PUBLIC, "a.b", "I");
    });
    assert_eq!(both, "no/Such");
}

/// Object, then a class `T`, then a hidden class that calls itself `T`.
struct Namesakes(Vec<ClassFile>);

impl Classes for Namesakes {
    type Class = usize;
    type Error = LinkageError;

    fn load(&mut self, name: Text<'_>) -> Result<usize, LinkageError> {
        self.0.iter().position(|file| file.name() == name).ok_or_else(|| LinkageError::missing(name))
    }

    fn file(&self, class: usize) -> &ClassFile {
        &self.0[class]
    }

    fn superclass(&self, class: usize) -> Option<usize> {
        (class > 0).then_some(0)
    }

    fn same_loader(&self, _: usize) -> bool {
        true
    }

    fn is_exported(&self, _: usize, _: Text<'_>) -> bool {
        true
    }
}

#[test]
fn a_hidden_class_is_not_the_class_of_the_same_name() {
    let reads = class(61, "m", "(LT;)I", |code, class| {
        code.emit_all([Load(A, 0), GetField(class.field_ref("T", "x", "I")), Return(Some(I))]);
    });
    assert_eq!(verdict(&reads), "ok");
    let known = [embedded::find(b"java/lang/Object").unwrap().to_vec(), reads.to_bytes()];
    let mut classes = Namesakes(known.map(|bytes| ClassFile::parse(bytes, ParseOptions::CHECKED).unwrap()).into());
    let options = DeriveOptions { hidden: true, ..DeriveOptions::default() };
    let hidden = derive(reads.to_bytes().into(), None, options, &mut classes).unwrap().file;
    classes.0.push(hidden.clone());
    assert_eq!(verify(&hidden, 2, &mut classes).unwrap_err().message, "Bad type on operand stack");
}

#[test]
fn a_small_class_cannot_take_unbounded_memory() {
    let mut wide = class(49, "m", "()V", |code, _| {
        code.emit_all([Int(0), Store(I, 65_000)]);
        for _ in 0..20_000 {
            let next = code.label();
            code.emit(Goto(next)).place(next);
        }
        code.emit(VOID);
    });
    code_of(&mut wide).max_locals = 65_535;
    assert!(verdict(&wide).starts_with("Class is too complex to verify"));
}
