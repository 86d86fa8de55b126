//! Runs a demo on both machines, and tells the story of the model's run.

use std::sync::Arc;

use parking_lot::Mutex;

use super::picture::Picture;
use super::text::{Page, Purpose, View, bold, dim, notice, plain, wants};
use super::{Extras, capture};
use crate::classpath::embedded::Demo;
use crate::layout::Format;
use crate::vm::runtime::{Env, Obj, Observer, Result};
use crate::vm::{self, Captured, Console, Ending, Options};

/// A picture that a demo has asked for.
#[derive(Clone, Debug)]
pub struct Scene {
    /// What the demo says of it.
    pub caption: String,
    /// The words for the areas to show.
    pub areas: String,
    /// All areas.
    pub picture: Picture,
    /// How many bytes the program had written to standard output.
    pub printed: usize,
}

/// All that can be seen of a run from outside.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub ending: Ending,
}

/// One program on both machines.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The model's pictures, in order.
    pub scenes: Vec<Scene>,
    /// The run on the model.
    pub model: Output,
    /// The run on the fast machine.
    pub fast: Output,
}

struct Recorder {
    console: Captured,
    scenes: Mutex<Vec<Scene>>,
}

impl Observer for Recorder {
    fn show(&self, env: &mut Env, caption: &str, areas: &str, objects: &[Obj]) -> Result<()> {
        let picture = capture(env, Extras { map: wants(areas, "map"), objects })?;
        let printed = self.console.stdout().len();
        self.scenes.lock().push(Scene { caption: caption.into(), areas: areas.into(), picture, printed });
        Ok(())
    }
}

/// Runs a program on the model, and on the fast machine without the choices that only the model has.
pub fn compare(options: &Options) -> Comparison {
    let output = |ending, console: &Captured| Output { stdout: console.stdout(), stderr: console.stderr(), ending };
    let (console, captured) = Console::capture();
    let recorder = Arc::new(Recorder { console: captured, scenes: Mutex::default() });
    let ending = vm::run_observed(Options { checked: true, console, ..options.clone() }, Some(recorder.clone()));
    let model = output(ending, &recorder.console);

    let scenes = std::mem::take(&mut *recorder.scenes.lock());

    let (console, captured) = Console::capture();
    let fast = Options { console, ..without_model(options, scenes.first().map(|scene| scene.picture.format)) };
    Comparison { scenes, model, fast: output(vm::run(fast), &captured) }
}

/// `format` is what the layout flags have come to in the model.
fn without_model(options: &Options, format: Option<Format>) -> Options {
    let Options { checked, allocator, references, separate_native_stack, stack_allocation, fuel, layout, .. } =
        Options::new(options.main.clone());
    let fast =
        Options { checked, allocator, references, separate_native_stack, stack_allocation, fuel, ..options.clone() };
    // A huge heap turns compressed references off, as the flags can.
    let max_heap = fast.max_heap.filter(|&bytes| bytes <= 30 << 30);
    if format.is_some_and(|format| fast.needs_model(format)) { Options { layout, max_heap, ..fast } } else { fast }
}

impl Comparison {
    /// Whether both machines ran to the end, with the same standard output and exit status.
    pub fn agrees(&self) -> bool {
        let same_status = matches!((&self.model.ending, &self.fast.ending), (Ok(model), Ok(fast)) if model == fast);
        same_status && self.model.stdout == self.fast.stdout
    }

    /// The pictures, the program's output between them, and the verdict, with ANSI styles. `options` are for show.
    pub fn story(&self, demo: &Demo, options: &[String]) -> String {
        let (mut page, is_tour, mut printed) = (Page::default(), demo.name == "tour", 0);
        if !is_tour {
            page.line(0, plain(demo.summary));
            let options = if options.is_empty() { String::new() } else { format!(", run with {}", options.join(" ")) };
            page.line(0, dim(format!("{}.java{options}", demo.main_class)));
        }
        let pictures: Vec<_> = self.scenes.iter().map(|scene| (&*scene.areas, &scene.picture)).collect();
        for (index, Scene { caption, areas, picture, printed: so_far }) in self.scenes.iter().enumerate() {
            print(&mut page, &self.model.stdout[printed..*so_far]);
            printed = *so_far;
            if is_tour {
                page.line(0, bold("A JVM keeps its memory in seven areas. ") + caption);
            } else {
                page.blank();
                page.rule(bold(format!("{}. {caption}", index + 1)));
            }
            let purpose = if is_tour { Purpose::Tour } else { Purpose::Demo };
            View { picture, earlier: &pictures[..index], areas, purpose }.draw(&mut page);
        }
        if !(is_tour && self.agrees()) {
            print(&mut page, &self.model.stdout[printed..]);
        }
        print(&mut page, &self.model.stderr);
        page.blank();
        self.verdict(&mut page);
        if is_tour {
            let next = [("demo --code", " (its source), "), ("demo --list", ", "), ("run --report Main.java", "")];
            let step = |line, (command, what)| line + bold(format!("jvmem {command}")) + what;
            page.line(0, next.into_iter().fold(plain("Next: "), step));
        }
        page.0
    }

    fn verdict(&self, page: &mut Page) {
        if let (true, Ok(status)) = (self.agrees(), &self.model.ending) {
            let same = format!("the same output, and exit status {status}.");
            return page.line(0, plain("The checked model and the fast machine agree: ") + same);
        }
        page.line(0, notice("The machines do not agree."));
        let lines = |output: &Output| String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect();
        let (model, fast): (Vec<_>, Vec<_>) = (lines(&self.model), lines(&self.fast));
        let differing = (0..model.len().max(fast.len())).find(|&line| model.get(line) != fast.get(line));
        for (name, output, lines) in [("model", &self.model, &model), ("fast machine", &self.fast, &fast)] {
            let ending =
                output.ending.as_ref().map_or_else(|error| error.to_string(), |status| format!("exit status {status}"));
            page.line(2, plain(format!("the {name}: {}", ending.lines().next().unwrap_or_default())));
            if let Some(line) = differing {
                page.line(4, dim(format!("line {}: ", line + 1)) + lines.get(line).map_or("(none)", String::as_str));
            }
            String::from_utf8_lossy(&output.stderr)
                .lines()
                .take(1)
                .for_each(|line| page.line(4, dim("stderr: ") + line));
        }
    }
}

/// What the program has written, set off from the pictures.
fn print(page: &mut Page, output: &[u8]) {
    if !output.is_empty() {
        page.blank();
    }
    for line in String::from_utf8_lossy(output).replace('\t', "    ").lines() {
        textwrap::wrap(line, Page::WIDTH - 2).iter().for_each(|part| page.line(0, dim("> ") + part));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::classpath::embedded;
    use crate::{Rule, Violation};

    #[test]
    fn another_line_another_status_or_a_violation_is_a_disagreement() {
        let output = |stdout: &str, ending| Output { stdout: stdout.into(), stderr: Vec::new(), ending };
        let against = |fast| Comparison { scenes: Vec::new(), model: output("a\nb\n", Ok(0)), fast };
        assert!(against(output("a\nb\n", Ok(0))).agrees());
        assert!(!against(output("a\nb\n", Ok(1))).agrees());
        assert!(!against(output("a\nb\n", Err(Violation::new(Rule::HeapAligned, "odd").into()))).agrees());

        let differing = against(output("a\nc\n", Ok(0)));
        assert!(!differing.agrees());
        let story = anstream::adapter::strip_str(&differing.story(&embedded::demos()[1], &[])).to_string();
        assert!(story.ends_with("line 2: b\n  the fast machine: exit status 0\n    line 2: c\n"), "{story}");
    }
}
