//! The class library and the demos that are compiled into the binary, for use without a JDK.
//!
//! The library's source is in `embedded/source/`, and the demos' in `examples/demos/`. After changing either, run
//! `scripts/compile-java`.

/// Internal names and class files, sorted by name.
type Classes = &'static [(&'static str, &'static [u8])];

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

fn search(classes: Classes, name: &[u8]) -> Option<&'static [u8]> {
    classes.binary_search_by_key(&name, |(name, _)| name.as_bytes()).ok().map(|index| classes[index].1)
}

/// The library's class file of this internal name, such as `java/lang/Object`.
pub fn find(name: &[u8]) -> Option<&'static [u8]> {
    search(LIBRARY, name)
}

/// The internal name of every class in the library, sorted.
pub fn names() -> impl ExactSizeIterator<Item = &'static str> {
    LIBRARY.iter().map(|&(name, _)| name)
}

/// Every demo: the tour, then the others by name.
pub fn demos() -> &'static [Demo] {
    DEMOS
}

/// A built-in program that needs only the embedded library.
#[derive(Clone, Copy, Debug)]
pub struct Demo {
    /// What the user types, such as `free-list`.
    pub name: &'static str,
    /// What it shows, in one line.
    pub summary: &'static str,
    /// The class that has `main`, in the unnamed package.
    pub main_class: &'static str,
    /// The options of `jvmem run` that it needs, a word each.
    pub options: &'static [&'static str],
    /// Its Java source.
    pub source: &'static str,
    /// What it prints on HotSpot, and so must print here.
    pub output: &'static str,
    classes: Classes,
}

impl Demo {
    /// The demo's own class file of this internal name.
    pub fn find(&self, name: &[u8]) -> Option<&'static [u8]> {
        search(self.classes, name)
    }

    /// The internal name of each of its own classes, sorted.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &'static str> + use<> {
        self.classes.iter().map(|&(name, _)| name)
    }
}

#[cfg(test)]
mod tests;
