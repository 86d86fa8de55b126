//! Sets of the allocation sites of one method.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// Where the objects that a value may refer to were made. It is empty for null and for what is no reference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sites(u64);

impl Sites {
    /// Sites are numbered in the order of the code. Those of a method from this one on always use the heap.
    pub const LIMIT: usize = 63;
    pub const NONE: Sites = Sites(0);
    /// Anywhere else: an object that may be older than the call, or shared.
    pub const ELSEWHERE: Sites = Sites(1 << Self::LIMIT);
    pub const ALL: Sites = Sites(Self::ELSEWHERE.0 - 1);

    pub fn of(site: usize) -> Sites {
        Sites(1 << site)
    }

    pub fn has(self, site: usize) -> bool {
        self.meets(Sites::of(site))
    }

    pub fn meets(self, other: Sites) -> bool {
        self & other != Sites::NONE
    }

    /// The numbered ones.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let mut rest = (self & Sites::ALL).0;
        std::iter::from_fn(move || {
            let site = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(site)
        })
    }
}

impl BitOr for Sites {
    type Output = Sites;
    fn bitor(self, other: Sites) -> Sites {
        Sites(self.0 | other.0)
    }
}

impl BitOrAssign for Sites {
    fn bitor_assign(&mut self, other: Sites) {
        self.0 |= other.0;
    }
}

impl BitAnd for Sites {
    type Output = Sites;
    fn bitand(self, other: Sites) -> Sites {
        Sites(self.0 & other.0)
    }
}

impl Sub for Sites {
    type Output = Sites;
    fn sub(self, other: Sites) -> Sites {
        Sites(self.0 & !other.0)
    }
}

impl FromIterator<Sites> for Sites {
    fn from_iter<I: IntoIterator<Item = Sites>>(sets: I) -> Sites {
        sets.into_iter().fold(Sites::NONE, Sites::bitor)
    }
}
