//! The mark word: the first 8 bytes of every object.

use super::Release;

/// The two lowest bits of a mark word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockState {
    /// A thread owns the object's monitor.
    Locked = 0b00,
    /// No thread does.
    Unlocked = 0b01,
    /// A thread owns it and others may be queued for it.
    Inflated = 0b10,
    /// The collector has reached the object. No program sees this.
    Marked = 0b11,
}

/// Lock state, age, identity hash and, in a compact header, the class pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MarkWord(pub u64);

impl MarkWord {
    /// Unlocked, of age 0, with no hash.
    pub const FRESH: MarkWord = MarkWord(LockState::Unlocked as u64);
    /// The age stops here.
    pub const MAX_AGE: u8 = 15;
    /// An identity hash has 31 bits.
    pub const MAX_HASH: u32 = (1 << 31) - 1;
    /// The lowest bit of the class pointer in a compact header.
    pub const CLASS_SHIFT: u32 = 42;
    const AGE_SHIFT: u32 = 3;

    /// The lowest bit of the identity hash.
    #[inline]
    pub const fn hash_shift(release: Release) -> u32 {
        if release.feature() >= 25 { 11 } else { 8 }
    }

    /// Whether a thread owns the object.
    #[inline]
    pub const fn lock(self) -> LockState {
        match self.0 & 0b11 {
            0b00 => LockState::Locked,
            0b01 => LockState::Unlocked,
            0b10 => LockState::Inflated,
            _ => LockState::Marked,
        }
    }

    /// The same word in another lock state.
    #[inline]
    pub const fn with_lock(self, lock: LockState) -> MarkWord {
        self.with(0, 0b11, lock as u64)
    }

    /// How many collections the object has survived.
    #[inline]
    pub const fn age(self) -> u8 {
        (self.0 >> Self::AGE_SHIFT) as u8 & Self::MAX_AGE
    }

    /// The same word after one more collection.
    #[inline]
    pub const fn aged(self) -> MarkWord {
        if self.age() == Self::MAX_AGE { self } else { MarkWord(self.0 + (1 << Self::AGE_SHIFT)) }
    }

    /// The identity hash, or 0 if none has been asked for.
    #[inline]
    pub const fn hash(self, release: Release) -> u32 {
        (self.0 >> Self::hash_shift(release)) as u32 & Self::MAX_HASH
    }

    /// The same word with the low 31 bits of `hash`.
    #[inline]
    pub const fn with_hash(self, release: Release, hash: u32) -> MarkWord {
        self.with(Self::hash_shift(release), Self::MAX_HASH as u64, hash as u64)
    }

    /// The class pointer of a compact header.
    #[inline]
    pub const fn class(self) -> u32 {
        (self.0 >> Self::CLASS_SHIFT) as u32
    }

    /// The same word with the class pointer of a compact header.
    #[inline]
    pub const fn with_class(self, class: u32) -> MarkWord {
        self.with(Self::CLASS_SHIFT, u64::MAX >> Self::CLASS_SHIFT, class as u64)
    }

    #[inline]
    const fn with(self, shift: u32, mask: u64, value: u64) -> MarkWord {
        MarkWord(self.0 & !(mask << shift) | (value & mask) << shift)
    }
}
