//! Big-endian reading that cannot go out of bounds.

/// The `u2` at `at`, or 0 past the end.
#[inline]
pub(crate) fn u16_at(bytes: &[u8], at: usize) -> u16 {
    u16::from_be_bytes(array_at(bytes, at))
}

/// The `N` bytes at `at`, or zeros if they are not all there.
#[inline]
pub(crate) fn array_at<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    bytes.get(at..at + N).and_then(|slice| slice.try_into().ok()).unwrap_or([0; N])
}

/// The rows of a table that starts with a `u2` count, as far as `bytes` holds them.
#[inline]
pub(crate) fn rows<const WIDTH: usize>(bytes: &[u8]) -> &[[u8; WIDTH]] {
    let (all, _) = bytes.get(2..).unwrap_or_default().as_chunks();
    &all[..all.len().min(u16_at(bytes, 0).into())]
}

/// The items of a table of `u2` that starts with its count.
pub(crate) fn indices(bytes: &[u8]) -> impl ExactSizeIterator<Item = u16> + Clone + '_ {
    rows(bytes).iter().map(|&row| u16::from_be_bytes(row))
}

/// A cursor whose reads give `None` at the end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*first)
    }

    #[inline]
    pub fn u8(&mut self) -> Option<u8> {
        self.array().map(u8::from_be_bytes)
    }

    #[inline]
    pub fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_be_bytes)
    }

    /// The name index and body of an attribute.
    #[inline]
    pub fn attribute(&mut self) -> Option<(u16, &'a [u8])> {
        let (name, length) = (self.u16()?, self.u32()?);
        Some((name, self.take(length as usize)?))
    }
}
