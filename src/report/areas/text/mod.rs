//! A [`Picture`] as text for a terminal.

mod classes;
mod heap;
mod page;
mod threads;
mod words;

use page::Text;
pub use page::{Page, bold, dim, notice, plain};

use super::picture::Picture;

/// The indent of an area's content.
const INDENT: usize = 2;

/// Who reads a picture, which decides how much it says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// All areas on one screen, each explained.
    Tour,
    /// A few areas of a small program, in full.
    Demo,
    /// All areas of a program of any size.
    Report,
}

/// How to draw a picture.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub picture: &'a Picture,
    /// The pictures before it, oldest first, with their words. What differs from them is pointed out.
    pub earlier: &'a [(&'a str, &'a Picture)],
    /// The words of `jvmem.Show.areas`.
    pub areas: &'a str,
    pub purpose: Purpose,
}

/// The words for all seven areas.
pub const ALL_AREAS: &str = "pc stack native heap methods pool direct";

type Draw = fn(&View<'_>, &mut Page);

/// The word that asks for each area, its name, its explanation, and what draws it.
const AREAS: [(&str, &str, &str, Draw); 7] = [
    ("pc", "pc register", "Each thread has one: the instruction that it is running. It cannot overflow.", threads::pc),
    ("stack", "VM stack", "Each thread has one: a frame for each call, with its locals and operands.", threads::stacks),
    (
        "native",
        "Native stack",
        "Each thread has one, for calls of methods that are not written in Java.",
        threads::natives,
    ),
    ("heap", "Heap", "Shared. Every object and array lives here until it is collected.", heap::heap),
    ("methods", "Method area", "Shared. The loaded classes, with their code and static fields.", classes::method_area),
    (
        "pool",
        "Run-time constant pool",
        "Each class has one: names, looked up at first use and then kept.",
        classes::pool,
    ),
    ("direct", "Direct memory", "Shared. Bytes outside the heap, which I/O can use without a copy.", classes::direct),
];

impl<'a> View<'a> {
    /// Each area starts with a blank line.
    pub fn draw(&self, page: &mut Page) {
        for (index, (word, name, explanation, draw)) in AREAS.into_iter().enumerate() {
            let holds_objects = word == "heap" && (self.wants("map") || !self.picture.objects.is_empty());
            if self.wants(word) || holds_objects {
                page.blank();
                let heading = match self.purpose {
                    Purpose::Tour => bold(format!("{}. {name}", index + 1)) + dim(" · ") + explanation,
                    _ => bold(name),
                };
                page.line(0, heading);
                draw(self, page);
            }
        }
    }

    fn wants(&self, word: &str) -> bool {
        wants(self.areas, word)
    }

    /// The last picture in which the reader saw an area.
    fn last_with(&self, word: &str) -> Option<&'a Picture> {
        self.earlier.iter().rfind(|(areas, _)| wants(areas, word)).map(|&(_, picture)| picture)
    }

    /// How many rows a list may have in the tour, in a demo and in a report.
    fn room(&self, rows: [usize; 3]) -> usize {
        rows[self.purpose as usize]
    }
}

/// Whether `word` is among the words of `jvmem.Show.areas`.
pub fn wants(areas: &str, word: &str) -> bool {
    areas.split_whitespace().any(|asked| asked == word)
}

/// The row that stands for those that a table has no room for.
fn rest(total: usize, room: usize, noun: &str) -> Option<Vec<Text>> {
    (total > room).then(|| vec![dim(format!("and {}", words::count(total - room, &format!("more {noun}"))))])
}
