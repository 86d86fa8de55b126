//! Interned strings (`spec/constant-pool.md`).

use std::fmt;

use foldhash::{HashMap, HashSet};

use super::picture;
use crate::memory::{Ref, Scope};
use crate::rule::require;
use crate::{Checked, Rule};

/// The one `String` for each content that has been interned (JVMS §5.1). It keeps none of them alive.
///
/// ```
/// use jvmem::areas::StringTable;
/// use jvmem::memory::{Ref, Scope};
///
/// let text: Vec<u16> = "java".encode_utf16().collect();
/// let mut table = StringTable::new();
/// assert_eq!(table.intern(&text, Ref(2), false), Ref(2));
/// assert_eq!(table.intern(&text, Ref(5), false), Ref(2));
/// table.update(Scope::Full, &mut |_| None); // A collection frees the string.
/// assert_eq!(table.get(&text), None);
/// ```
#[derive(Clone, Debug, Default)]
pub struct StringTable {
    long_lived: HashMap<Box<[u16]>, Ref>,
    /// Kept apart, so that a young collection looks at these alone.
    movable: HashMap<Box<[u16]>, Ref>,
}

impl StringTable {
    /// An empty table.
    pub fn new() -> Self {
        Self::default()
    }

    /// The interned string with this content.
    #[inline]
    pub fn get(&self, content: &[u16]) -> Option<Ref> {
        self.long_lived.get(content).or_else(|| self.movable.get(content)).copied()
    }

    /// The interned string with this content, which is `string` if there was none.
    ///
    /// `long_lived` says that `string` was [requested so](crate::memory::Request::long_lived), as a literal is.
    pub fn intern(&mut self, content: &[u16], string: Ref, long_lived: bool) -> Ref {
        self.get(content).unwrap_or_else(|| {
            let strings = if long_lived { &mut self.long_lived } else { &mut self.movable };
            strings.insert(content.into(), string);
            string
        })
    }

    /// After a collection, replaces each string `s` by `survivor(s)`, and forgets it if that is `None`.
    pub fn update(&mut self, scope: Scope, survivor: &mut dyn FnMut(Ref) -> Option<Ref>) {
        let mut survives = |string: &mut Ref| survivor(*string).map(|moved| *string = moved).is_some();
        self.movable.retain(|_, string| survives(string));
        if scope != Scope::Young {
            self.long_lived.retain(|_, string| survives(string));
        }
    }

    /// Checks that each content has an object of its own.
    pub fn check(&self) -> Checked<()> {
        let mut seen = HashSet::default();
        for (content, string) in self.entries() {
            let own = !string.is_null() && seen.insert(string);
            require!(
                Rule::ConstantPoolInterned,
                own,
                "{:?} has no string of its own",
                String::from_utf16_lossy(content)
            );
        }
        Ok(())
    }

    /// Checks the table against the heap, where `content_of` reads a string.
    pub fn check_contents(&self, mut content_of: impl FnMut(Ref) -> Checked<Vec<u16>>) -> Checked<()> {
        for (content, string) in self.entries() {
            let same = content_of(string)? == content;
            require!(Rule::ConstantPoolInterned, same, "{string:?} is not {:?}", String::from_utf16_lossy(content));
        }
        Ok(())
    }

    /// Every content with its string, sorted by content.
    pub fn entries(&self) -> Vec<(&[u16], Ref)> {
        let mut entries: Vec<_> = self.long_lived.iter().chain(&self.movable).map(|(c, &s)| (&**c, s)).collect();
        entries.sort_unstable();
        entries
    }

    /// The number of strings.
    pub fn len(&self) -> usize {
        self.long_lived.len() + self.movable.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl fmt::Display for StringTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "interned strings: {}", self.len())?;
        picture::lines(f, self.entries(), |f, (content, string)| {
            write!(f, "{:?} {string:?}", String::from_utf16_lossy(content))
        })
    }
}
