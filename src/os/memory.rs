//! Address space for a heap: reserved at once, backed by memory only where it is touched.
#![allow(unsafe_code)]

use std::io;
use std::ops::Range;

use memmap2::{MmapOptions, MmapRaw};

/// A multiple of the page size of every supported system.
pub const PAGE: usize = 64 << 10;

/// Zeroed, writable address space, returned on drop.
pub struct Reservation(MmapRaw);

impl Reservation {
    /// Reserves `size` bytes.
    pub fn new(size: usize) -> io::Result<Reservation> {
        Ok(Reservation(MmapOptions::new().len(size).no_reserve_swap().map_anon()?.into()))
    }

    /// The first byte.
    pub fn start(&self) -> *mut u8 {
        self.0.as_mut_ptr()
    }

    /// Asks for huge pages. It is a hint, and a refusal changes nothing but speed.
    pub fn prefer_huge_pages(&self, _range: Range<usize>) {
        #[cfg(target_os = "linux")]
        let _ = self.0.advise_range(memmap2::Advice::HugePage, _range.start, _range.len());
    }

    /// Gives the memory behind whole pages back to the system, and says whether they now read as zero.
    ///
    /// # Safety
    /// The range lies in the reservation, and nothing reads or writes it meanwhile.
    pub unsafe fn discard(&self, _range: Range<usize>) -> bool {
        #[cfg(unix)]
        {
            let advice = memmap2::UncheckedAdvice::DontNeed;
            // SAFETY: the caller has no more use for the contents.
            let result = unsafe { self.0.unchecked_advise_range(advice, _range.start, _range.len()) };
            result.is_ok() && cfg!(target_os = "linux")
        }
        #[cfg(not(unix))]
        false
    }
}

/// Starts loading the cache line at `_address`, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults and changes no register.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(nostack, readonly, preserves_flags));
    }
}

/// As [`prefetch`], `AHEAD` bytes further on, for a line that will be written, so that it is taken from other cores at once.
#[inline(always)]
pub fn prefetch_to_write<const AHEAD: usize>(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it never faults and changes no register, and x86-64 processors that lack it ignore it.
    unsafe {
        std::arch::asm!(
            "prefetchw [{} + {}]",
            in(reg) _address.addr(),
            const AHEAD,
            options(nostack, nomem, preserves_flags),
        );
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults and changes no register.
    unsafe {
        std::arch::asm!("prfm pstl1keep, [{}]", in(reg) _address.addr() + AHEAD, options(nostack, nomem, preserves_flags));
    }
}
