//! HotSpot's verdict on class files, without running any: what `jvmem verify` does.
//!
//! Each file is judged as if a new loader defined it and every class that it needs from outside the class library.

mod inputs;
mod library;
mod loader;
mod report;

use rayon::prelude::*;

pub use inputs::Input;
pub use library::Library;
pub use loader::Rejection;
pub use report::Report;

use crate::classfile::Bytes;
use crate::classpath::{ClassPath, ReadError, Source};
use loader::Loader;

/// Loading recurses through supertypes, down to [`loader::MAX_DEPTH`]. Only the part of a stack that is used takes memory.
const STACK_BYTES: usize = 256 << 20;

/// The judgement of one class file.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The path, or `jar!entry`.
    pub label: String,
    /// Why the class cannot be loaded and linked, if it cannot.
    pub rejection: Option<Box<Rejection>>,
}

/// Loads and links one class, with `class_path` for those it needs. It runs on the caller's stack.
pub fn judge(bytes: Bytes, library: &Library, class_path: &ClassPath) -> Result<(), Box<Rejection>> {
    Loader::judge_alone(bytes, library, class_path)
}

/// Judges every class file of `inputs` on all cores, calling `progress` after each.
pub fn judge_all(
    inputs: &[Input],
    library: &Library,
    class_path: &[Source],
    progress: impl Fn() + Sync,
) -> Result<Report, ReadError> {
    let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    let threads = threads.map_err(|error| ReadError::new("worker threads".as_ref(), error))?;
    let judge_input = |input: &Input| {
        let class_path =
            ClassPath::new(input.source().into_iter().chain(class_path).cloned().collect(), library.release());
        let shared = Loader::new(library, &class_path);
        let verdicts = input.entries().par_iter().map(|entry| {
            let outcome =
                match input.class_name(entry, library.release()).and_then(|name| shared.judge_shared(name.as_text())) {
                    Some(outcome) => outcome,
                    None => judge(input.read(entry)?, library, &class_path),
                };
            progress();
            Ok(Verdict { label: input.label(entry), rejection: outcome.err() })
        });
        verdicts.collect::<Result<Vec<_>, ReadError>>()
    };
    let verdicts: Vec<_> = threads.install(|| inputs.par_iter().map(judge_input).collect::<Result<_, _>>())?;
    Ok(Report::new(verdicts.into_iter().flatten().collect()))
}
