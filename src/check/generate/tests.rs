use std::collections::BTreeSet;

use arbitrary::{Arbitrary, Unstructured};

use super::{Plan, from_seed};
use crate::classfile::opcode;
use crate::classpath::{ClassPath, Source};
use crate::verify::offline::{Library, judge};

/// Verifies every class, those too that a run would never load.
fn assert_verifies(plan: &Plan) {
    let (program, folder, library) = (plan.program(), tempfile::tempdir().unwrap(), Library::embedded());
    program.write(folder.path()).unwrap();
    let class_path = ClassPath::new(vec![Source::open(folder.path()).unwrap()], library.release());
    for (name, bytes) in &program.classes {
        let verdict = judge(bytes.clone(), &library, &class_path);
        assert!(verdict.is_ok(), "{name}: {verdict:?}\n{}", program.listing());
    }
}

#[test]
fn every_program_verifies() {
    (0..200).for_each(|seed| assert_verifies(&from_seed(seed)));
}

#[test]
fn any_bytes_make_a_program_that_verifies() {
    for bytes in [&[][..], &[0; 999], &[255; 999], &[7; 40]] {
        assert_verifies(&Plan::arbitrary(&mut Unstructured::new(bytes)).unwrap());
    }
}

#[test]
fn a_seed_always_gives_the_same_program_and_another_seed_another() {
    let program = |seed| from_seed::<Plan>(seed).program();
    assert_eq!(program(5), program(5));
    assert_ne!(program(5), program(6));
}

#[test]
fn every_instruction_but_invokedynamic_is_written() {
    let mut missing: BTreeSet<u8> = (0..=opcode::JSR_W).collect();
    for program in (0..1000).map(|seed| from_seed::<Plan>(seed).program()) {
        for (_, class) in program.generated() {
            for code in class.methods().filter_map(|method| method.code()) {
                code.instructions().for_each(|(pc, _)| _ = missing.remove(&code.bytecode[pc as usize]));
            }
        }
    }
    assert_eq!(missing.into_iter().filter_map(opcode::mnemonic).collect::<Vec<_>>(), ["invokedynamic"]);
}

#[test]
fn shrinking_keeps_what_the_failure_needs_and_little_else() {
    let fails = |plan: &Plan| plan.program().listing().contains(": ldiv");
    let plan = (0..).map(from_seed::<Plan>).find(fails).unwrap();
    let shrunk = plan.clone().shrink(|smaller| {
        assert_verifies(smaller);
        fails(smaller)
    });
    assert!(fails(&shrunk));
    assert!(plan.program().size() > 300 && shrunk.program().size() < 30, "{}", shrunk.program().listing());
}
