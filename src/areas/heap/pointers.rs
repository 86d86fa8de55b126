//! From a reference to an address: directly, or through the handle pool.

use super::References;
use crate::memory::{Ref, ShapeId};

/// An entry of the handle pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle {
    /// The instance pointer: the object's address.
    pub address: usize,
    /// The type pointer.
    pub shape: ShapeId,
}

/// Which references are valid, and where their objects are.
#[derive(Clone, Debug)]
pub(super) enum Pointers {
    /// A bit for each reference, which is an address without its `shift` low zeros.
    Direct { starts: Vec<u64>, shift: u32 },
    /// Entry 0, for null, stays empty. `free` has the lowest reference last.
    Handles { pool: Vec<Option<Handle>>, free: Vec<Ref> },
}

impl Pointers {
    pub(super) fn new(references: References, alignment: usize) -> Self {
        match references {
            References::Direct => Pointers::Direct { starts: Vec::new(), shift: alignment.trailing_zeros() },
            References::Handles => Pointers::Handles { pool: vec![None], free: Vec::new() },
        }
    }

    /// The address of the object, if there is one.
    #[inline(always)]
    pub(super) fn address(&self, object: Ref) -> Option<usize> {
        let number = object.0 as usize;
        match self {
            Pointers::Direct { starts, shift } => {
                (starts.get(number / 64)? >> (number % 64) & 1 == 1).then_some(number << shift)
            }
            Pointers::Handles { pool, .. } => Some(pool.get(number)?.as_ref()?.address),
        }
    }

    /// Makes the reference to a new object.
    #[inline]
    pub(super) fn add(&mut self, handle: Handle) -> Ref {
        let next = match self {
            Pointers::Direct { .. } => Ref::NULL,
            Pointers::Handles { pool, free } => free.pop().unwrap_or(Ref(pool.len() as u32)),
        };
        let object = self.after_move(next, handle.address);
        self.set(object, handle);
        object
    }

    /// What a reference becomes if its object moves to `address`.
    #[inline]
    pub(super) fn after_move(&self, object: Ref, address: usize) -> Ref {
        match self {
            Pointers::Direct { shift, .. } => Ref((address >> shift) as u32),
            Pointers::Handles { .. } => object,
        }
    }

    #[inline]
    fn set(&mut self, object: Ref, handle: Handle) {
        let number = object.0 as usize;
        match self {
            Pointers::Direct { starts, .. } => {
                starts.resize(starts.len().max(number / 64 + 1), 0);
                starts[number / 64] |= 1 << (number % 64);
            }
            Pointers::Handles { pool, .. } => {
                pool.resize(pool.len().max(number + 1), None);
                pool[number] = Some(handle);
            }
        }
    }

    /// Makes every reference invalid but the given ones.
    pub(super) fn keep_only(&mut self, objects: impl Iterator<Item = (Ref, Handle)>) {
        match self {
            Pointers::Direct { starts, .. } => starts.clear(),
            Pointers::Handles { pool, .. } => pool.truncate(1),
        }
        objects.for_each(|(object, handle)| self.set(object, handle));
        if let Pointers::Handles { pool, free } = self {
            *free = (1..pool.len()).rev().filter(|&number| pool[number].is_none()).map(|n| Ref(n as u32)).collect();
        }
    }

    /// Every object with its address, by rising address.
    pub(super) fn objects(&self) -> Vec<(Ref, usize)> {
        let mut objects = Vec::new();
        if let Pointers::Direct { starts, shift } = self {
            for (index, mut word) in starts.iter().copied().enumerate() {
                while word != 0 {
                    let number = index * 64 + word.trailing_zeros() as usize;
                    objects.push((Ref(number as u32), number << shift));
                    word &= word - 1;
                }
            }
        } else {
            objects.extend(self.handles().map(|(object, handle)| (object, handle.address)));
            objects.sort_by_key(|&(_, address)| address);
        }
        objects
    }

    pub(super) fn handles(&self) -> impl Iterator<Item = (Ref, Handle)> {
        let pool = if let Pointers::Handles { pool, .. } = self { &pool[..] } else { &[] };
        pool.iter().zip(0..).filter_map(|(handle, number)| Some((Ref(number), (*handle)?)))
    }
}
