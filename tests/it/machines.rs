//! Both machines on bytecode that javac does not write. These need no JDK.

use jvmem::Kind;
use jvmem::classfile::Instruction::{self, *};
use jvmem::classfile::write::{Assembler, ClassBuilder};
use jvmem::classfile::{BinaryOp, Condition, Flags, InvokeKind, StackOp};
use jvmem::vm::{self, Console, Main, Options, RunError};

const PUBLIC_STATIC: Flags = Flags(Flags::PUBLIC.0 | Flags::STATIC.0);

/// A class `Main` of version 49, which needs no stack maps, whose `main` prints what `body` returns.
pub fn program(max_locals: u16, body: impl FnOnce(&mut Assembler, &mut ClassBuilder)) -> Vec<u8> {
    let mut class = ClassBuilder::new(49, Flags::PUBLIC | Flags::SUPER, "Main", "java/lang/Object");
    let (mut code, mut main) = (Assembler::default(), Assembler::default());
    body(&mut code, &mut class);
    let code = code.finish(&mut class, 64, max_locals).unwrap();
    class.add_method(PUBLIC_STATIC, "body", "()I", Some(code));
    main.emit_all([
        GetStatic(class.field_ref("java/lang/System", "out", "Ljava/io/PrintStream;")),
        Invoke(InvokeKind::Static, class.method_ref("Main", "body", "()I")),
        Invoke(InvokeKind::Virtual, class.method_ref("java/io/PrintStream", "println", "(I)V")),
        Return(None),
    ]);
    let main = main.finish(&mut class, 2, 1).unwrap();
    class.add_method(PUBLIC_STATIC, "main", "([Ljava/lang/String;)V", Some(main));
    class.to_bytes()
}

fn options(classes: &[(String, Vec<u8>)]) -> Options {
    let classes = classes.iter().map(|(name, bytes)| (name.clone(), bytes.clone().into())).collect();
    Options { classes, ..Options::new(Main::Class("Main".into())) }
}

/// The exit status, output and first line of errors, which must be the same on both machines, with and without stress.
fn outcome_of(classes: &[(String, Vec<u8>)], stress: bool) -> (i32, String, String) {
    let outcomes = [(false, false), (true, false), (false, stress), (true, stress)].map(|(checked, stress)| {
        let (console, captured) = Console::capture();
        let status = vm::run(Options { checked, gc_stress: stress.then_some(1), console, ..options(classes) }).unwrap();
        let (stdout, stderr) =
            (String::from_utf8(captured.stdout()).unwrap(), String::from_utf8(captured.stderr()).unwrap());
        (status, stdout.trim().to_owned(), stderr.lines().take(2).collect::<Vec<_>>().join(" "))
    });
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{outcomes:?}");
    outcomes[0].clone()
}

fn outcome(class: Vec<u8>) -> (i32, String, String) {
    outcome_of(&[("Main".into(), class)], true)
}

fn result(instructions: &[Instruction<'static>]) -> String {
    outcome(program(4, |code, _| _ = code.emit_all(instructions.iter().copied()).emit(Return(Some(Kind::Int))))).1
}

const ADD: Instruction = Binary(BinaryOp::Add, Kind::Int);
const SUB: Instruction = Binary(BinaryOp::Sub, Kind::Int);

#[test]
fn an_operand_keeps_the_value_that_its_local_had() {
    assert_eq!(
        result(&[Int(7), Store(Kind::Int, 0), Load(Kind::Int, 0), Increment(0, 5), Load(Kind::Int, 0), SUB]),
        "-5"
    );
    assert_eq!(
        result(&[Int(7), Store(Kind::Int, 0), Load(Kind::Int, 0), Int(1), Int(2), ADD, Store(Kind::Int, 0)]),
        "7"
    );
}

#[test]
fn a_reference_survives_when_a_long_overwrites_its_local() {
    let array = [Int(3), NewArray(Kind::Int), Store(Kind::Reference, 1), Load(Kind::Reference, 1)];
    let overwrite_and_collect =
        [Long(-1), Store(Kind::Long, 0), Int(9), NewArray(Kind::Int), Stack(StackOp::Pop), ArrayLength];
    assert_eq!(result(&[&array[..], &overwrite_and_collect].concat()), "3");
}

#[test]
fn every_shuffle_orders_the_operands_as_the_jvms_says() {
    use StackOp::*;
    for (shuffle, expected) in [
        (Dup, "12344"),
        (DupX1, "12434"),
        (DupX2, "14234"),
        (Dup2, "123434"),
        (Dup2X1, "134234"),
        (Dup2X2, "341234"),
        (Swap, "1243"),
    ] {
        let mut code = vec![Int(1), Int(2), Int(3), Int(4), Stack(shuffle)];
        for place in 1..expected.len() as u32 {
            code.extend([Stack(Swap), Int(10i32.pow(place)), Binary(BinaryOp::Mul, Kind::Int), ADD]);
        }
        assert_eq!(result(&code), expected, "{shuffle:?}");
    }
}

#[test]
fn operands_too_deep_to_fold_are_roots_too() {
    let arrays =
        (1..=40).flat_map(|length| [Int(length), NewArray(Kind::Byte), Stack(StackOp::Dup), Store(Kind::Reference, 0)]);
    let lengths = (1..40).flat_map(|_| [Stack(StackOp::Swap), ArrayLength, ADD]);
    assert_eq!(result(&arrays.chain([ArrayLength]).chain(lengths).collect::<Vec<_>>()), "820");
}

#[test]
fn a_subroutine_returns_to_each_caller_with_that_callers_locals() {
    let class = program(4, |code, _| {
        let (outer, inner) = (code.label(), code.label());
        // Local 1 is an int at the first call and a reference at the second, and a collection happens in both.
        code.emit_all([Int(0), Store(Kind::Int, 0), Int(100), Store(Kind::Int, 1), Jsr(outer), Load(Kind::Int, 1)]);
        code.emit_all([
            Load(Kind::Int, 0),
            ADD,
            Store(Kind::Int, 0),
            Int(20),
            NewArray(Kind::Int),
            Store(Kind::Reference, 1),
        ]);
        code.emit_all([
            Jsr(outer),
            Load(Kind::Reference, 1),
            ArrayLength,
            Load(Kind::Int, 0),
            ADD,
            Return(Some(Kind::Int)),
        ]);
        code.place(outer).emit_all([Store(Kind::Reference, 2), Jsr(inner), Ret(2)]);
        code.place(inner).emit_all([
            Store(Kind::Reference, 3),
            Int(1),
            NewArray(Kind::Int),
            Stack(StackOp::Pop),
            Increment(0, 1),
            Ret(3),
        ]);
    });
    assert_eq!(outcome(class).1, "122");
}

#[test]
fn the_largest_declared_frame_runs() {
    let class = program(u16::MAX, |code, _| {
        _ = code.emit_all([Int(5), Store(Kind::Int, 60_000), Load(Kind::Int, 60_000), Return(Some(Kind::Int))])
    });
    assert_eq!(outcome(class).1, "5");
}

#[test]
fn code_that_fails_verification_does_not_run() {
    let (status, stdout, stderr) =
        outcome(program(1, |code, _| _ = code.emit_all([Int(8), ArrayLength, Return(Some(Kind::Int))])));
    assert_eq!((status, &*stdout), (1, ""));
    assert!(
        stderr.starts_with("Error: Unable to initialize main class Main Caused by: java.lang.VerifyError"),
        "{stderr}"
    );
}

#[test]
fn endless_recursion_is_a_java_error() {
    let (status, _, stderr) = outcome_of(
        &[(
            "Main".into(),
            program(0, |code, class| {
                code.emit_all([
                    Invoke(InvokeKind::Static, class.method_ref("Main", "body", "()I")),
                    Return(Some(Kind::Int)),
                ]);
            }),
        )],
        false,
    );
    assert_eq!(status, 1);
    assert!(stderr.starts_with("Exception in thread \"main\" java.lang.StackOverflowError"), "{stderr}");
}

#[test]
fn a_return_with_a_monitor_held_is_an_illegal_monitor_state() {
    let (_, _, stderr) = outcome(program(0, |code, _| {
        _ = code.emit_all([Int(0), NewArray(Kind::Int), MonitorEnter, Int(0), Return(Some(Kind::Int))])
    }));
    assert!(stderr.contains("java.lang.IllegalMonitorStateException"), "{stderr}");
}

#[test]
fn a_native_that_is_missing_is_named() {
    let (_, _, stderr) = outcome(program(0, |code, class| {
        class.add_method(PUBLIC_STATIC | Flags::NATIVE, "absent", "(J)I", None);
        code.emit_all([
            Long(0),
            Invoke(InvokeKind::Static, class.method_ref("Main", "absent", "(J)I")),
            Return(Some(Kind::Int)),
        ]);
    }));
    assert!(stderr.contains("java.lang.UnsatisfiedLinkError: 'int Main.absent(long)'"), "{stderr}");
}

#[test]
fn a_class_that_the_embedded_library_lacks_asks_for_a_jdk() {
    let (_, _, stderr) = outcome(program(0, |code, class| {
        _ = code.emit_all([New(class.class("java/util/TreeMap")), Int(0), Return(Some(Kind::Int))])
    }));
    assert!(stderr.contains("NoClassDefFoundError: java/util/TreeMap") && stderr.contains("--jdk"), "{stderr}");
}

#[test]
fn a_hierarchy_thousands_deep_loads() {
    let link = |level: u32| {
        let superclass = if level == 0 { "java/lang/Object".into() } else { format!("C{}", level - 1) };
        (format!("C{level}"), ClassBuilder::new(49, Flags::PUBLIC, &format!("C{level}"), &superclass).to_bytes())
    };
    let main = program(0, |code, class| {
        _ = code.emit_all([Int(2), NewReferenceArray(class.class("C2999")), ArrayLength, Return(Some(Kind::Int))])
    });
    let classes: Vec<_> = (0..3000).map(link).chain([("Main".into(), main)]).collect();
    assert_eq!(outcome_of(&classes, false).1, "2");
}

#[test]
fn fuel_ends_a_loop_that_does_not() {
    let class = program(0, |code, _| {
        let again = code.label();
        code.place(again).emit_all([Int(0), If(Condition::Eq, again), Int(0), Return(Some(Kind::Int))]);
    });
    let ending = vm::run(Options { fuel: Some(100_000), ..options(&[("Main".into(), class)]) });
    assert!(matches!(ending, Err(RunError::OutOfFuel(100_000))), "{ending:?}");
}
