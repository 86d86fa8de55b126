//! Laws of the mark word and of array layouts.

use jvmem::Kind;
use jvmem::layout::{Format, Header, LockState, MarkWord, Release};
use quickcheck::{Gen, QuickCheck, Testable};

fn holds(law: impl Testable) {
    QuickCheck::new().rng(Gen::from_size_and_seed(100, 1)).tests(2000).quickcheck(law);
}

fn pick<T: Copy>(choices: &[T], number: u8) -> T {
    choices[number as usize % choices.len()]
}

#[test]
fn each_part_of_a_mark_word_changes_alone() {
    fn law(bits: u64, release: u8, lock: u8, hash: u32, class: u32) -> bool {
        let (mark, release) = (MarkWord(bits), pick(&Release::ALL, release));
        let lock = pick(&[LockState::Locked, LockState::Unlocked, LockState::Inflated, LockState::Marked], lock);
        let parts = |mark: MarkWord| (mark.lock(), mark.age(), mark.hash(release), mark.class());
        let (l, a, h, c) = parts(mark);
        parts(mark.with_lock(lock)) == (lock, a, h, c)
            && parts(mark.aged()) == (l, (a + 1).min(15), h, c)
            && parts(mark.with_hash(release, hash)) == (l, a, hash % (1 << 31), c)
            && parts(mark.with_class(class)) == (l, a, h, class % (1 << 22))
    }
    holds(law as fn(u64, u8, u8, u32, u32) -> bool);
}

#[test]
fn an_array_has_aligned_elements_after_its_length_and_the_least_padding() {
    fn law(release: u8, header: u8, compressed_references: bool, alignment: u8, kind: u8, length: u32) -> bool {
        let header = pick(&[Header::Compressed, Header::Uncompressed, Header::Compact], header);
        let (release, alignment) = (pick(&Release::ALL, release), 8 << (alignment % 6));
        let (format, kind) = (Format { release, header, compressed_references, alignment }, pick(&Kind::ALL, kind));
        let (base, width, size) = (format.array_base(kind), format.size_of(kind), format.array_size(kind, length));
        let end = base as usize + length as usize * width as usize;
        (4..12).contains(&(base - format.header_size()))
            && base.is_multiple_of(width)
            && size.is_multiple_of(alignment as usize)
            && (end..end + alignment as usize).contains(&size)
    }
    holds(law as fn(u8, u8, bool, u8, u8, u32) -> bool);
}
