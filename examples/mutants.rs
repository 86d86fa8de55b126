//! Writes near-valid mutants of real classes, for comparing verifiers: `mutants SEED COUNT OUT_DIR JAR_OR_DIR...`.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use arbitrary::Unstructured;
use jvmem::check::mutate::mutate;
use jvmem::classfile::{ClassFile, LATEST_RELEASE, ParseOptions};
use jvmem::verify::offline::Input;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [seed, count, out, sources @ ..] = &arguments[..] else {
        return Err("usage: mutants SEED COUNT OUT_DIR JAR_OR_DIR...".into());
    };
    let mut originals = Vec::new();
    for source in sources {
        let input = Input::open(Path::new(source), LATEST_RELEASE)?;
        for entry in input.entries() {
            originals.extend(ClassFile::parse(input.read(entry)?, ParseOptions::CHECKED));
        }
    }
    fs::create_dir_all(out)?;
    let (mut random, mut choices) = (fastrand::Rng::with_seed(seed.parse()?), [0; 256]);
    for number in 0..count.parse::<usize>()? {
        let mutant = loop {
            let original = random.choice(&originals).ok_or("there is no class to mutate")?;
            random.fill(&mut choices);
            let mutant = mutate(original, &mut Unstructured::new(&choices));
            if mutant != original.bytes()[..] {
                break mutant;
            }
        };
        fs::write(Path::new(out).join(format!("{number}.class")), mutant)?;
    }
    Ok(())
}
