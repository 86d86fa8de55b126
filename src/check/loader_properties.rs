//! What must hold of the readers and the verifier on any bytes. The fuzz targets and `cargo test` both run these.
//! Each panics if its property fails.

use std::hint::black_box;
use std::path::Path;
use std::sync::LazyLock;

use arbitrary::Unstructured;

use super::mutate::mutate;
use crate::classfile::write::ClassBuilder;
use crate::classfile::{Bytes, ClassFile, Instruction, LATEST_RELEASE, ParseOptions, Text, descriptor};
use crate::classpath::{ClassPath, JImage, Jar, MAX_ENTRY_BYTES, embedded};
use crate::verify::offline::{Library, judge};

/// The classes that the mutator starts from: the embedded library's, moved out of `java.*` so that they may be defined.
pub static SEEDS: LazyLock<Vec<ClassFile>> = LazyLock::new(|| {
    let seed = |name: &str| {
        let file = ClassFile::parse(embedded::find(name.as_bytes())?, ParseOptions::CHECKED).ok()?;
        let mut class = ClassBuilder::from(&file);
        let own = class.pool.iter_mut().filter(|constant| constant.tag == 1);
        for constant in own.filter(|_| name.starts_with("java/")) {
            if let Ok(text) = str::from_utf8(&constant.bytes) {
                let moved = format!("seed/{name}");
                constant.bytes =
                    if text == name { moved } else { text.replace(&format!("L{name};"), &format!("L{moved};")) }.into();
            }
        }
        let bytes = Bytes::from(class.to_bytes());
        links(bytes.clone()).then(|| ClassFile::parse(bytes, ParseOptions::CHECKED).ok())?
    };
    embedded::names().filter_map(seed).collect()
});

fn links(bytes: Bytes) -> bool {
    static LIBRARY: LazyLock<Library> = LazyLock::new(Library::embedded);
    judge(bytes, &LIBRARY, &ClassPath::new(Vec::new(), LATEST_RELEASE)).is_ok()
}

/// What passes every check also passes as trusted; what parses can be read in full, and is written back unchanged.
pub fn class_round_trips(data: &[u8]) {
    let checked = ClassFile::parse(data.to_vec(), ParseOptions::CHECKED);
    match ClassFile::parse(data.to_vec(), ParseOptions::TRUSTED) {
        Ok(file) => {
            read_everything(&file);
            assert!(ClassBuilder::from(&file).to_bytes() == data, "{file:?} is written back differently");
        }
        Err(error) => assert!(checked.is_err(), "only the trusting parser refuses it: {error}"),
    }
}

fn read_everything(file: &ClassFile) {
    for index in 0..=file.constant_count() {
        black_box((file.constant(index), file.bootstrap_method(index).map(|method| method.arguments().count())));
    }
    black_box((file.inner_classes().last(), file.enclosing_method(), file.record_components(), file.is_contended()));
    black_box((file.nest_host(), file.nest_members().last(), file.permitted_subclasses().map(Iterator::last)));
    for field in file.fields() {
        black_box((field.contended_group(), field.constant_value(), descriptor::source_name(field.descriptor())));
    }
    for method in file.methods() {
        black_box((method.vm_annotations(), method.exceptions().last(), method.parameters().map(Iterator::last)));
        black_box((method.signature(), descriptor::return_kind(method.descriptor())));
        let Some(code) = method.code() else { continue };
        black_box((code.line_at(1), code.local_variable_at(0, 0)));
        for (pc, _) in code.instructions().take(32) {
            black_box(file.instruction_text(code.bytecode, pc));
        }
    }
}

/// In a class that verifies, every instruction decodes, every branch and handler lands on one, and every local
/// variable is in the frame. Gives whether the class verifies.
pub fn verified_code_is_well_formed(data: &[u8]) -> bool {
    if !links(data.to_vec().into()) {
        return false;
    }
    let file = ClassFile::parse(data.to_vec(), ParseOptions::CHECKED).expect("a class that links parses");
    for code in file.methods().filter_map(|method| method.code()) {
        let pcs: Vec<_> = code.instructions().map(|(pc, _)| pc).collect();
        let is_instruction = |pc: u32| pcs.binary_search(&pc).is_ok();
        assert!(code.handlers().all(|handler| is_instruction(handler.target)));
        for (pc, instruction) in code.instructions() {
            let fits = match instruction {
                Instruction::Illegal(_) => false,
                Instruction::Load(kind, index) | Instruction::Store(kind, index) => {
                    u32::from(index) + u32::from(kind.slots()) <= code.max_locals.into()
                }
                Instruction::Increment(index, _) | Instruction::Ret(index) => index < code.max_locals,
                _ => instruction.targets().all(is_instruction),
            };
            assert!(fits, "{instruction:?} at {pc} in {file:?} passed the verifier");
        }
    }
    true
}

/// The mutant of one of the [`SEEDS`] that `choices` stands for.
pub fn near_valid_class(choices: &[u8]) -> Vec<u8> {
    let mut choices = Unstructured::new(choices);
    mutate(choices.choose(&SEEDS).expect("there are seeds"), &mut choices)
}

/// Every entry that a jar lists is read within the limit, or is an error. Gives how many were read.
pub fn jar_entries_are_found(data: &[u8]) -> usize {
    let Ok(jar) = Jar::from_bytes(Path::new("fuzz.jar"), data.to_vec().into()) else { return 0 };
    let is_read = |name: &&str| {
        assert!(jar.resolve(name, LATEST_RELEASE).is_some());
        let contents = jar.read(name).map(|contents| contents.expect("a listed entry is there"));
        contents.inspect(|bytes| assert!(bytes.len() as u64 <= MAX_ENTRY_BYTES)).is_ok()
    };
    jar.names().take(16).filter(is_read).count()
}

/// Whatever an image lists can be looked up, and is read within the limit. Gives how many resources were read.
pub fn image_lookups_are_bounded(data: &[u8]) -> usize {
    let Ok(image) = JImage::from_bytes(Path::new("modules"), data.to_vec().into()) else { return 0 };
    black_box((image.modules(), image.module_of(Text::new("java/lang"))));
    let found = image.resources().take(16).filter_map(|(module, path)| image.find(module, &path).ok()?);
    found.inspect(|bytes| assert!(bytes.len() as u64 <= MAX_ENTRY_BYTES)).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::sample_archives::{image, jar};

    #[test]
    fn near_valid_classes_round_trip_and_verify_only_if_well_formed() {
        assert!(SEEDS.len() > 20, "{}", SEEDS.len());
        let (mut random, mut choices, mut accepted) = (fastrand::Rng::with_seed(4), [0; 128], 0);
        for _ in 0..4000 {
            random.fill(&mut choices);
            let class = near_valid_class(&choices);
            class_round_trips(&class);
            accepted += usize::from(verified_code_is_well_formed(&class));
        }
        assert!((400..3000).contains(&accepted), "{accepted} mutants verify");
    }

    fn with_each_byte_damaged(original: &[u8], property: fn(&[u8]) -> usize) {
        assert_eq!(property(original), 1);
        for at in 0..original.len() {
            property(&original[..at]);
            for byte in [0, 1, 0x7F, 0xFF] {
                property(&[&original[..at], &[byte], &original[at + 1..]].concat());
            }
        }
    }

    #[test]
    fn damaged_archives_are_errors() {
        for compress in [false, true] {
            with_each_byte_damaged(
                &jar(&[("META-INF/MANIFEST.MF", b"Multi-Release: true\n")], compress),
                jar_entries_are_found,
            );
            with_each_byte_damaged(&image(b"some contents", compress), image_lookups_are_bounded);
        }
    }
}
