//! Parses `java.base` of the default JDK on one thread. With `--features peers`, other parsers take turns with ours.

use std::hint::black_box;
use std::time::Instant;

use jvmem::classfile::{Bytes, ClassFile, ParseOptions};
use jvmem::classpath::Jdk;

const ROUNDS: usize = 9;

/// Gives the number of instructions that it decoded.
type Parser = fn(&Bytes) -> usize;

fn parse(bytes: &Bytes, options: ParseOptions) -> ClassFile {
    black_box(ClassFile::parse(bytes.clone(), options).unwrap())
}

/// Parses, then visits every member, attribute, handler and instruction.
fn walk(bytes: &Bytes, options: ParseOptions) -> usize {
    let file = parse(bytes, options);
    let mut instructions = 0;
    file.attributes().for_each(keep);
    for field in file.fields() {
        keep((field.name(), field.descriptor()));
        field.attributes().for_each(keep);
    }
    for method in file.methods() {
        keep((method.name(), method.descriptor()));
        method.attributes().for_each(keep);
        let Some(code) = method.code() else { continue };
        code.attributes().for_each(keep);
        code.handlers().for_each(keep);
        instructions += code.instructions().map(keep).count();
    }
    instructions
}

fn keep<T>(value: T) {
    black_box(&value);
}

#[cfg(feature = "peers")]
mod peers {
    use noak::reader::{Attribute, AttributeContent, Class};

    use super::{Bytes, Parser, keep};

    pub const ALL: [(&str, Parser); 3] =
        [("noak, walked", noak), ("ristretto_classfile", ristretto), ("cafebabe", cafebabe)];

    /// Visits what `walk` does. It leaves the debug tables unread, which our parser checks row by row.
    fn noak(bytes: &Bytes) -> usize {
        let class = Class::new(bytes).unwrap();
        let (pool, mut instructions) = (class.pool(), 0);
        let mut visit = |attribute: Result<Attribute<'_>, _>| match attribute.unwrap().read_content(pool) {
            Ok(AttributeContent::Code(code)) => {
                code.attributes().into_iter().for_each(|inner| keep(inner.unwrap().read_content(pool)));
                code.exception_handlers().for_each(keep);
                instructions += code.raw_instructions().map(keep).count();
            }
            other => keep(other),
        };
        class.attributes().into_iter().for_each(&mut visit);
        for field in class.fields().into_iter().map(Result::unwrap) {
            keep((pool.get(field.name()), pool.get(field.descriptor())));
            field.attributes().into_iter().for_each(&mut visit);
        }
        for method in class.methods().into_iter().map(Result::unwrap) {
            keep((pool.get(method.name()), pool.get(method.descriptor())));
            method.attributes().into_iter().for_each(&mut visit);
        }
        instructions
    }

    fn ristretto(bytes: &Bytes) -> usize {
        let class = ristretto_classfile::ClassFile::from_slice(bytes).unwrap();
        let attributes = class.methods.iter().flat_map(|method| &method.attributes);
        let length = |attribute: &_| match attribute {
            ristretto_classfile::attributes::Attribute::Code { code, .. } => code.len(),
            _ => 0,
        };
        attributes.map(length).sum()
    }

    fn cafebabe(bytes: &Bytes) -> usize {
        let class = cafebabe::parse_class(bytes).unwrap();
        let attributes = class.methods.iter().flat_map(|method| &method.attributes);
        let length = |attribute: &cafebabe::attributes::AttributeInfo<'_>| match &attribute.data {
            cafebabe::attributes::AttributeData::Code(code) => {
                code.bytecode.as_ref().map_or(0, |code| code.opcodes.len())
            }
            _ => 0,
        };
        attributes.map(length).sum()
    }
}

fn main() {
    let jdk = Jdk::open(&Jdk::locate().expect("this benchmark needs a JDK")).unwrap();
    let image = jdk.image().expect("this benchmark needs JDK 9 or later");
    let wanted = image
        .resources()
        .filter(|(module, path)| *module == "java.base" && path.ends_with(".class") && path.contains('/'));
    let classes: Vec<Bytes> = wanted.map(|(module, path)| image.find(module, &path).unwrap().unwrap()).collect();
    let megabytes = classes.iter().map(Bytes::len).sum::<usize>() as f64 / 1e6;
    println!("JDK {}: {} classes, {megabytes:.1} MB, best of {ROUNDS} rounds", jdk.release(), classes.len());

    let ours: [(&str, Parser); 4] = [
        ("jvmem, trusted", |bytes| (parse(bytes, ParseOptions::TRUSTED), 0).1),
        ("jvmem, checked", |bytes| (parse(bytes, ParseOptions::CHECKED), 0).1),
        ("jvmem, trusted and walked", |bytes| walk(bytes, ParseOptions::TRUSTED)),
        ("jvmem, checked and walked", |bytes| walk(bytes, ParseOptions::CHECKED)),
    ];
    let parsers = ours.into_iter();
    #[cfg(feature = "peers")]
    let parsers = parsers.chain(peers::ALL);
    let mut rows: Vec<_> = parsers.map(|(name, parser)| (name, parser, f64::MAX, 0)).collect();
    for _ in 0..ROUNDS {
        for (_, parser, best, instructions) in &mut rows {
            let start = Instant::now();
            *instructions = classes.iter().map(*parser).sum::<usize>();
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    for (name, _, seconds, instructions) in rows {
        println!("{name:26} {:6.0} MB/s {instructions:9} instructions decoded", megabytes / seconds);
    }
}
