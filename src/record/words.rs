//! Large arrays of words. Filling one is mostly the faulting in of its pages.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "other systems need fewer of the constants"))]

/// Below this, neither threads nor huge pages repay their cost.
const LARGE_BYTES: usize = 4 << 20;
const HUGE_PAGE_BYTES: usize = 2 << 20;

pub(super) fn zeroed(len: usize) -> Vec<u32> {
    let words = vec![0u32; len];
    #[cfg(target_os = "linux")]
    if len * 4 >= LARGE_BYTES {
        let bytes: &[u8] = bytemuck::cast_slice(&words);
        let aligned = &bytes[bytes.as_ptr().addr().wrapping_neg() % HUGE_PAGE_BYTES..];
        let whole = aligned.len() - aligned.len() % HUGE_PAGE_BYTES;
        // SAFETY: the range lies in `words`, and this advice changes no contents.
        unsafe { libc::madvise(aligned.as_ptr().cast_mut().cast(), whole, libc::MADV_HUGEPAGE) };
    }
    words
}

/// The bytes of `parts`, one after the other, as words. Each part is whole words.
pub(crate) fn joined(parts: &[&[u8]]) -> Vec<u32> {
    let mut words = zeroed(parts.iter().map(|part| part.len() / 4).sum());
    let mut rest: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
    for part in parts {
        let to;
        (to, rest) = rest.split_at_mut(part.len());
        copy(part, to);
    }
    words
}

fn copy(from: &[u8], to: &mut [u8]) {
    #[cfg(all(feature = "host", not(target_family = "wasm")))]
    if from.len() > LARGE_BYTES {
        use rayon::prelude::*;
        // Each thread gets whole huge pages.
        let lead = to.as_ptr().addr().wrapping_neg() % HUGE_PAGE_BYTES;
        to[..lead].copy_from_slice(&from[..lead]);
        let pages = to[lead..].par_chunks_mut(HUGE_PAGE_BYTES).zip(from[lead..].par_chunks(HUGE_PAGE_BYTES));
        return pages.for_each(|(to, from)| to.copy_from_slice(from));
    }
    to.copy_from_slice(from);
}
