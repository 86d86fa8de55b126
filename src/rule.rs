//! The rules of `spec/`, and the error that names a broken one.

use std::fmt;

/// Why a rule holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// Every JVM must keep it.
    Required,
    /// The language or the class library's API demands it of every JVM.
    Platform,
    /// HotSpot does so; another JVM need not.
    HotSpot,
    /// The JVMS leaves it open, and this is what jvmem does.
    Choice,
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Basis::Required => "Required by the JVMS",
            Basis::Platform => "Required by Java SE",
            Basis::HotSpot => "HotSpot's behaviour",
            Basis::Choice => "Our choice",
        })
    }
}

/// A rule as `spec/` states it.
#[derive(Clone, Copy, Debug)]
pub struct Statement {
    /// The stable id, such as `heap.aligned`.
    pub id: &'static str,
    /// The file in `spec/`.
    pub page: &'static str,
    /// Why it holds.
    pub basis: Basis,
    /// The section it belongs to, such as `JVMS §2.5.3`.
    pub section: &'static str,
    /// The rule itself.
    pub text: &'static str,
}

macro_rules! rules {
    ($($name:ident($id:literal, $page:literal, $basis:ident, $section:literal, $text:literal))*) => {
        /// A rule of `spec/`. The build derives this list from its pages.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = $text] $name,)*
        }

        impl Rule {
            /// Every rule, page by page.
            pub const ALL: &[Rule] = &[$(Rule::$name),*];

            /// What the spec says.
            pub fn statement(self) -> Statement {
                match self {
                    $(Rule::$name => {
                        Statement { id: $id, page: $page, basis: Basis::$basis, section: $section, text: $text }
                    })*
                }
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/rules.rs"));

impl Rule {
    /// The stable id, such as `heap.aligned`.
    pub fn id(self) -> &'static str {
        self.statement().id
    }

    /// The rule with this id.
    pub fn from_id(id: &str) -> Option<Rule> {
        Rule::ALL.iter().copied().find(|rule| rule.id() == id)
    }
}

/// A broken rule: a state that no correct JVM reaches. It is never a Java exception.
// Boxed, so that a `Checked` word comes back in registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    rule: Rule,
    evidence: String,
    place: Option<String>,
}

/// The result of an operation that checks its rules.
pub type Checked<T> = Result<T, Violation>;

impl Violation {
    /// Says that `rule` is broken, as `evidence` shows.
    #[cold]
    pub fn new(rule: Rule, evidence: impl fmt::Display) -> Self {
        Violation(Box::new(Details { rule, evidence: evidence.to_string(), place: None }))
    }

    /// Adds the thread and its stack, unless they are known already.
    pub fn at(mut self, place: impl FnOnce() -> String) -> Self {
        self.0.place.get_or_insert_with(place);
        self
    }

    /// The rule that is broken.
    pub fn rule(&self) -> Rule {
        self.0.rule
    }

    /// What was found.
    pub fn evidence(&self) -> &str {
        &self.0.evidence
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Violation of {}: {}", self.0.rule.id(), self.0.evidence)?;
        self.0.place.iter().try_for_each(|place| write!(f, "\n{place}"))
    }
}

impl std::error::Error for Violation {}

/// Returns a [`Violation`] of the rule, with formatted evidence, unless the condition holds.
macro_rules! require {
    ($rule:expr, $condition:expr, $($evidence:tt)+) => {
        if !$condition {
            return Err($crate::Violation::new($rule, format_args!($($evidence)+)).into());
        }
    };
}
pub(crate) use require;
