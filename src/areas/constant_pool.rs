//! The run-time constant pool (`spec/constant-pool.md`).

use std::fmt;
use std::sync::OnceLock;

use super::picture;
use crate::rule::require;
use crate::{Checked, Rule};

/// Most entries are never resolved, so room for outcomes is made a page at a time.
const PAGE: usize = 16;

type Page<T, E> = OnceLock<Box<[OnceLock<Result<T, E>>; PAGE]>>;

/// What the symbolic references of one class have resolved to (JVMS §2.5.5, §5.1): a `T`, or the error `E`.
///
/// Threads share it by reference, and reading takes no lock.
///
/// ```
/// use jvmem::areas::RuntimeConstantPool;
///
/// let pool = RuntimeConstantPool::<&str, &str>::new(4, |index| index == 2);
/// assert_eq!(pool.get(2), None);
/// assert_eq!(pool.resolve(2, Err("NoClassDefFoundError"))?, &Err("NoClassDefFoundError"));
/// // The class has turned up since, but the first outcome stands.
/// assert_eq!(pool.resolve(2, Ok("Point"))?, &Err("NoClassDefFoundError"));
/// # Ok::<(), jvmem::Violation>(())
/// ```
#[derive(Debug)]
pub struct RuntimeConstantPool<T, E> {
    count: u16,
    /// A bit for each entry.
    symbolic: Box<[u64]>,
    pages: OnceLock<Box<[Page<T, E>]>>,
}

impl<T, E> RuntimeConstantPool<T, E> {
    /// A pool with the entries `1..count`. Those that need resolving, string literals too, are `symbolic`.
    pub fn new(count: u16, mut symbolic: impl FnMut(u16) -> bool) -> Self {
        let mut words = vec![0; (count as usize).div_ceil(64)];
        for index in 1..count {
            words[index as usize / 64] |= (symbolic(index) as u64) << (index % 64);
        }
        RuntimeConstantPool { count, symbolic: words.into(), pages: OnceLock::new() }
    }

    /// The outcome of resolving an entry, if there is one yet.
    #[inline]
    pub fn get(&self, index: u16) -> Option<&Result<T, E>> {
        self.pages.get()?.get(index as usize / PAGE)?.get()?[index as usize % PAGE].get()
    }

    /// Records an outcome, unless the entry has one. Returns the one that stands, which the caller has to use.
    pub fn resolve(&self, index: u16, outcome: Result<T, E>) -> Checked<&Result<T, E>> {
        self.check_index(index)?;
        let pages = self.pages.get_or_init(|| (0..self.count).step_by(PAGE).map(|_| OnceLock::new()).collect());
        let page = pages[index as usize / PAGE].get_or_init(|| Box::new([const { OnceLock::new() }; PAGE]));
        Ok(page[index as usize % PAGE].get_or_init(|| outcome))
    }

    /// Checks that an outcome kept elsewhere, as in translated code, is the entry's own.
    pub fn confirm(&self, index: u16, outcome: &Result<T, E>) -> Checked<()>
    where
        T: PartialEq,
        E: PartialEq,
    {
        self.check_index(index)?;
        require!(
            Rule::ConstantPoolResolvedOnce,
            self.get(index) == Some(outcome),
            "#{index} is used with another outcome"
        );
        Ok(())
    }

    /// Checks that only symbolic references have outcomes.
    pub fn check(&self) -> Checked<()> {
        self.outcomes().try_for_each(|(index, _)| self.check_index(index))
    }

    fn check_index(&self, index: u16) -> Checked<()> {
        require!(Rule::ConstantPoolIndex, (1..self.count).contains(&index), "#{index} is not in 1..{}", self.count);
        require!(Rule::ConstantPoolSymbolic, self.is_symbolic(index), "#{index} is not a symbolic reference");
        Ok(())
    }

    /// Whether the entry is a symbolic reference, resolved or not.
    #[inline]
    pub fn is_symbolic(&self, index: u16) -> bool {
        self.symbolic.get(index as usize / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    /// One more than the last index: `constant_pool_count`.
    pub fn count(&self) -> u16 {
        self.count
    }

    /// How many entries are symbolic references, resolved or not.
    pub fn symbolic_count(&self) -> usize {
        self.symbolic.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The entries that are resolved or have failed, by rising index.
    pub fn outcomes(&self) -> impl Iterator<Item = (u16, &Result<T, E>)> {
        let pages = self.pages.get().into_iter().flatten().enumerate();
        pages.filter_map(|(number, page)| Some((number * PAGE, page.get()?))).flat_map(|(first, page)| {
            page.iter().zip(first..).filter_map(|(entry, index)| Some((index as u16, entry.get()?)))
        })
    }
}

impl<T: fmt::Display, E: fmt::Display> fmt::Display for RuntimeConstantPool<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "constant pool: entries {}, symbolic {}", self.count.saturating_sub(1), self.symbolic_count())?;
        picture::lines(f, (1..self.count).filter(|&index| self.is_symbolic(index)), |f, index| match self.get(index) {
            None => write!(f, "#{index} unresolved"),
            Some(Ok(value)) => write!(f, "#{index} resolved: {value}"),
            Some(Err(error)) => write!(f, "#{index} failed: {error}"),
        })
    }
}
