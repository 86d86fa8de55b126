//! Values as little-endian bytes.

/// The value of 1, 2, 4 or 8 bytes, zero-extended.
#[inline]
pub(super) fn get(bytes: &[u8]) -> u64 {
    match *bytes {
        [a] => a.into(),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => unreachable!("no kind has this width"),
    }
}

/// Fills 1, 2, 4 or 8 bytes with the low end of `bits`.
#[inline]
pub(super) fn put(bytes: &mut [u8], bits: u64) {
    // An arm per width, so that each is one move and not a call.
    match bytes.len() {
        1 => bytes[0] = bits as u8,
        2 => bytes.copy_from_slice(&(bits as u16).to_le_bytes()),
        4 => bytes.copy_from_slice(&(bits as u32).to_le_bytes()),
        _ => bytes.copy_from_slice(&bits.to_le_bytes()),
    }
}

/// Writes `new` if the bytes hold the low end of `current`. Returns what they held.
#[inline]
pub(super) fn compare_exchange(bytes: &mut [u8], current: u64, new: u64) -> u64 {
    let found = get(bytes);
    if found == get(&current.to_le_bytes()[..bytes.len()]) {
        put(bytes, new);
    }
    found
}
