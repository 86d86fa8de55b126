//! Runs the programs of `cases/`, whose classes `scripts/compile-java` writes.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::classfile::Text;
use crate::memory::Scope;
use crate::vm::runtime::{Env, Obj, Observer, Result};
use crate::vm::{Console, Options, run_observed};

/// For each `inFrames`, what it claims and what is so.
#[derive(Default)]
struct Claims {
    seen: Mutex<Vec<(String, String)>>,
    loaded_too_much: Mutex<bool>,
}

impl Observer for Claims {
    fn show(&self, env: &mut Env, claim: &str, _: &str, _: &[Obj]) -> Result<()> {
        env.collect(Scope::Full)?;
        let stack = env.stacks.typed().unwrap();
        let objects = (0..stack.frame_count()).flat_map(|frame| stack.objects_of(frame));
        let classes: Vec<_> = objects.map(|object| env.vm.classes.get(object.shape()).unwrap().source_name()).collect();
        self.seen.lock().push((claim.into(), classes.join(" ").replace("Cases$", "").replace("java.lang.", "")));
        let loader = stack.current_method().unwrap().class().loader;
        *self.loaded_too_much.lock() |= env.loaded_class(loader, Text::new("Cases$Never")).is_some();
        Ok(())
    }
}

fn run(words: &str) -> (String, Arc<Claims>) {
    let classes = concat!(env!("CARGO_MANIFEST_DIR"), "/src/vm/escape/cases/classes");
    let words = ["--jdk", "embedded", "-cp", classes].into_iter().chain(words.split_whitespace()).map(String::from);
    let ((console, captured), claims) = (Console::capture(), Arc::new(Claims::default()));
    let options = Options { console, ..Options::parse(words.collect::<Vec<_>>(), |_| false).unwrap() };
    let ending = run_observed(options, Some(claims.clone())).map_err(|error| error.to_string());
    assert_eq!(ending, Ok(0), "{}", String::from_utf8_lossy(&captured.stderr()));
    (String::from_utf8(captured.stdout()).unwrap(), claims)
}

#[test]
fn just_the_objects_that_cannot_escape_are_in_frames() {
    let claims = run("--stack-allocation Cases").1;
    let (claimed, found): (Vec<_>, Vec<_>) = claims.seen.lock().iter().cloned().unzip();
    assert_eq!(found, claimed);
    assert_eq!(found.len(), 17);
    assert!(!*claims.loaded_too_much.lock());
}

#[test]
fn without_the_option_no_object_is_in_a_frame() {
    assert!(run("--checked Cases").1.seen.lock().iter().all(|(_, found)| found.is_empty()));
}

#[test]
fn a_program_cannot_tell_where_its_objects_are() {
    let expected = run("--checked Cases").0;
    for variant in [
        "",
        "--gc-stress 1",
        "--references handles --allocator free-list",
        "-XX:-UseCompressedOops -XX:ObjectAlignmentInBytes=16",
        "-XX:+UseCompactObjectHeaders",
    ] {
        assert_eq!(run(&format!("--stack-allocation {variant} Cases")).0, expected, "{variant}");
    }
}

#[test]
fn the_stack_overflows_at_the_same_depth() {
    assert_eq!(run("--stack-allocation -Xss256k Overflow").0, run("--checked -Xss256k Overflow").0);
}
