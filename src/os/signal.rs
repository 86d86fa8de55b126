//! What the process does with a signal.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

/// Whether the signal is ignored, as the process that started this one may have arranged.
pub fn is_ignored(signal: i32) -> bool {
    let mut action = MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: with no new action the call only writes the current one, and zeros are a valid `sigaction`.
    unsafe {
        libc::sigaction(signal, std::ptr::null(), action.as_mut_ptr()) == 0
            && action.assume_init().sa_sigaction == libc::SIG_IGN
    }
}
