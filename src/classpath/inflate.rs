//! Inflating an entry whose size is declared.

use std::cell::RefCell;

use bytes::Bytes;
use flate2::{Decompress, FlushDecompress, Status};

/// The largest class file or resource that is read into memory.
pub const MAX_ENTRY_BYTES: u64 = 256 << 20;

/// Deflate cannot shrink anything by more than this factor.
const MAX_RATIO: u64 = 1032;

thread_local! {
    // Setting one up costs as much as inflating a small class.
    static INFLATER: RefCell<Decompress> = RefCell::new(Decompress::new(false));
}

/// Inflates `data`, which must give exactly `size` bytes.
pub(super) fn inflate(data: &[u8], size: u64, zlib_header: bool) -> Result<Bytes, String> {
    if size > MAX_ENTRY_BYTES {
        return Err(format!("it inflates to {size} bytes, over the limit of {} MiB", MAX_ENTRY_BYTES >> 20));
    }
    // The inflater's fast loop needs room for one more match.
    let mut output = Vec::with_capacity(size.min(data.len() as u64 * MAX_RATIO) as usize + 320);
    let status = INFLATER.with_borrow_mut(|inflater| {
        inflater.reset(zlib_header);
        inflater.decompress_vec(data, &mut output, FlushDecompress::Finish)
    });
    match status {
        Ok(Status::StreamEnd) if output.len() as u64 == size => Ok(output.into()),
        Ok(_) => Err(format!("it does not inflate to the {size} bytes declared")),
        Err(error) => Err(error.to_string()),
    }
}
