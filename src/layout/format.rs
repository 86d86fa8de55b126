//! Headers and arrays: the part of a layout that depends on no class.

use crate::Kind;

/// A HotSpot release whose layout rules are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Release {
    Jdk8 = 8,
    Jdk11 = 11,
    Jdk17 = 17,
    Jdk21 = 21,
    Jdk25 = 25,
}

impl Release {
    /// Every known release, oldest first.
    pub const ALL: [Release; 5] = [Release::Jdk8, Release::Jdk11, Release::Jdk17, Release::Jdk21, Release::Jdk25];

    /// The release with this feature version, such as 17.
    pub fn from_feature(feature: u32) -> Option<Release> {
        Release::ALL.into_iter().find(|release| release.feature() == feature)
    }

    /// The feature version, such as 17.
    pub const fn feature(self) -> u32 {
        self as u32
    }
}

/// Where an object keeps its class pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Header {
    /// In 4 bytes after the mark word: the default.
    Compressed,
    /// In 8 bytes after the mark word: `-XX:-UseCompressedClassPointers`.
    Uncompressed,
    /// In the top 22 bits of the mark word: `-XX:+UseCompactObjectHeaders`, from JDK 25.
    Compact,
}

/// The choices that fix every size and offset in a heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    /// Whose rules apply.
    pub release: Release,
    /// Where the class pointer is.
    pub header: Header,
    /// Whether a reference takes 4 bytes rather than 8: `-XX:+UseCompressedOops`.
    pub compressed_references: bool,
    /// A power of two from 8 to 256: `-XX:ObjectAlignmentInBytes`.
    pub alignment: u32,
}

impl Default for Format {
    fn default() -> Self {
        Format::of(Release::Jdk25)
    }
}

impl Format {
    /// What a release does when given no flags.
    pub const fn of(release: Release) -> Format {
        Format { release, header: Header::Compressed, compressed_references: true, alignment: 8 }
    }

    /// The bytes before the first field, which is also the offset of an array's length.
    #[inline]
    pub const fn header_size(self) -> u32 {
        match self.header {
            Header::Compact => 8,
            Header::Compressed => 12,
            Header::Uncompressed => 16,
        }
    }

    /// The bytes that a field or an element takes.
    #[inline]
    pub const fn size_of(self, kind: Kind) -> u32 {
        match kind {
            Kind::Boolean | Kind::Byte => 1,
            Kind::Char | Kind::Short => 2,
            Kind::Int | Kind::Float => 4,
            Kind::Reference if self.compressed_references => 4,
            Kind::Long | Kind::Double | Kind::Reference => 8,
        }
    }

    /// The offset of element 0.
    #[inline]
    pub const fn array_base(self, element: Kind) -> u32 {
        let after_length = self.header_size() + 4;
        after_length.next_multiple_of(if self.release.feature() >= 25 { self.size_of(element) } else { 8 })
    }

    /// The offset of an element.
    #[inline]
    pub const fn element_offset(self, element: Kind, index: u32) -> usize {
        self.array_base(element) as usize + index as usize * self.size_of(element) as usize
    }

    /// The size of an array, with its padding.
    #[inline]
    pub const fn array_size(self, element: Kind, length: u32) -> usize {
        self.align(self.element_offset(element, length))
    }

    /// The size of an object whose data ends at `end`.
    #[inline]
    pub const fn align(self, end: usize) -> usize {
        let mask = self.alignment as usize - 1;
        (end + mask) & !mask
    }
}
