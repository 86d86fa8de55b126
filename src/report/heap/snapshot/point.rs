//! The moment of a run at which a snapshot is taken.

use std::fmt;
use std::str::FromStr;

use crate::classfile::Instruction;
use crate::report::heap::is_called;
use crate::vm::meta::MethodRef;
use crate::vm::runtime::Stops;

/// When to take a snapshot, written as for `--at`: `main`, `peak`, `oom`, `Shop.fill`, `Shop.fill:end` or
/// `Shop.java:12`. The last three may end in a hit count, such as `#3`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Point(pub(super) Moment);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Moment {
    #[default]
    EndOfMain,
    Peak,
    OutOfMemory,
    /// The `hit`th time that any thread comes to a place in the code of a class or a source file.
    Code {
        owner: String,
        place: Place,
        hit: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Entry(String),
    Return(String),
    Line(u16),
}

impl FromStr for Point {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Point, Self::Err> {
        let code = || {
            let (text, hit) = text.rsplit_once('#').unwrap_or((text, "1"));
            let (owner, place) = match text.rsplit_once(':') {
                Some((method, "end")) => {
                    method.rsplit_once('.').map(|(class, name)| (class, Place::Return(name.into())))?
                }
                Some((owner, line)) => (owner, Place::Line(line.parse().ok()?)),
                None => text.rsplit_once('.').map(|(class, name)| (class, Place::Entry(name.into())))?,
            };
            Some(Moment::Code { owner: owner.into(), place, hit: hit.parse().ok().filter(|&hit| hit > 0)? })
        };
        Ok(Point(match text {
            "main" => Moment::EndOfMain,
            "peak" => Moment::Peak,
            "oom" | "OutOfMemoryError" => Moment::OutOfMemory,
            _ => code().ok_or(
                "write main, peak, oom, Class.method, Class.method:end or File.java:LINE; \
                 the last three may end in a hit count such as #3",
            )?,
        }))
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (owner, place, hit) = match &self.0 {
            Moment::EndOfMain => return f.write_str("main"),
            Moment::Peak => return f.write_str("peak"),
            Moment::OutOfMemory => return f.write_str("oom"),
            Moment::Code { owner, place, hit } => (owner, place, *hit),
        };
        match place {
            Place::Entry(method) => write!(f, "{owner}.{method}")?,
            Place::Return(method) => write!(f, "{owner}.{method}:end")?,
            Place::Line(line) => write!(f, "{owner}:{line}")?,
        }
        if hit > 1 { write!(f, "#{hit}") } else { Ok(()) }
    }
}

impl Moment {
    /// Where one of the program's methods has to stop.
    pub fn stops(&self, method: MethodRef) -> Stops {
        // A bridge would count each call twice.
        let Some(code) = method.declared.code().filter(|_| !method.flags.is_bridge()) else { return Stops::default() };
        let returns = || {
            let returns = code.instructions().filter(|(_, instruction)| matches!(instruction, Instruction::Return(_)));
            Stops { entry: false, before: returns.map(|(pc, _)| pc).collect() }
        };
        let is_named = |name: &str| method.name() == name;
        match self {
            Moment::EndOfMain | Moment::Peak if is_named("main") => returns(),
            Moment::Code { owner, place, .. } if owns(owner, method) => match place {
                Place::Entry(name) => Stops { entry: is_named(name), before: Vec::new() },
                Place::Return(name) if is_named(name) => returns(),
                Place::Return(_) => Stops::default(),
                Place::Line(wanted) => {
                    let first = code.lines().filter(|(_, line)| line == wanted).map(|(pc, _)| pc).min();
                    Stops { entry: false, before: first.into_iter().collect() }
                }
            },
            _ => Stops::default(),
        }
    }
}

/// Whether a method is in the class or the source file that someone typed, with or without its package.
fn owns(owner: &str, method: MethodRef) -> bool {
    let class = method.class();
    let file = method.declared.class().source_file().map(|file| format!("{}/{file}", class.name().package()));
    [class.to_string()].into_iter().chain(file).any(|name| is_called(&name, owner))
}
