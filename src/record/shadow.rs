//! The area of the log buffer in which `check=races` shadows memory. The host never reads it.
//!
//! ```text
//! | a base for each slot | the pool's owners | the pool, for workgroup memory | cells, for storage buffers |
//! ```
//!
//! Nothing can be cleared between two dispatches of a pass. So each dispatch takes a range of *keys* above
//! those of all earlier ones, and anything lower in a cell is out of date. The host zeroes the bases and the owners before it
//! uses a slot again, and replaces the buffer when too many keys are spent.
//! `instrument/support/race_shadow.wgsl` is the GPU's half.

#[cfg(feature = "host")]
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// The most workgroups that can borrow from the pool at once.
pub const REGIONS: u32 = 2048;
/// A buffer whose keys have risen past this is not used again. What is left holds the largest dispatch.
pub const SPENT_KEYS: u32 = (1 << 30) - 8;
/// The most writable bindings whose overlaps a slot can describe.
pub const MOST_ALIASES: usize = 26;

/// The second half of a slot. Places are in words from its own start, as the shader counts them.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Map {
    pub bases: u32,
    pub pool: u32,
    pub pool_words: u32,
    pub cells: u32,
    pub cell_words: u32,
    pub aliases: Aliases,
}

/// The writable bindings of a dispatch that overlap, each with an address in a space where they overlap alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Aliases {
    /// The size of that space.
    pub bytes: u32,
    /// For each writable binding in order, its address plus one; or zero if it overlaps no other.
    pub addresses: [u32; MOST_ALIASES],
}

/// The words before the pool, in a buffer with so many slots.
pub fn table_words(slots: u32) -> u32 {
    slots + 3 * REGIONS
}

impl Map {
    /// Divides an area of `words` that starts at `start`, in a buffer with so many slots.
    pub fn new(start: u32, words: u32, slots: u32, aliases: Aliases) -> Self {
        let tables = table_words(slots);
        let Some(rest) = words.checked_sub(tables) else { return Self::default() };
        let (pool, pool_words) = (start + tables, rest / 4);
        Self { bases: start, pool, pool_words, cells: pool + pool_words, cell_words: rest - pool_words, aliases }
    }
}

#[cfg(feature = "host")]
impl Aliases {
    /// Finds the overlaps among some bindings, each a buffer and a range of it, unless a slot could not say them.
    pub fn among<B: Ord>(bindings: &[(B, Range<u64>)]) -> Option<Self> {
        let mut order: Vec<_> = (0..bindings.len()).collect();
        order.sort_by_key(|&position| (&bindings[position].0, bindings[position].1.start));
        let (mut aliases, mut rest) = (Self::default(), &order[..]);
        while let [first, later @ ..] = rest {
            let (buffer, Range { start, end }) = &bindings[*first];
            let (base, mut end) = (aliases.bytes, *end);
            let overlaps = |&&position: &&usize| {
                let (other, bytes) = &bindings[position];
                let overlaps = other == buffer && bytes.start < end;
                end = if overlaps { end.max(bytes.end) } else { end };
                overlaps
            };
            let cluster;
            (cluster, rest) = rest.split_at(1 + later.iter().take_while(overlaps).count());
            if cluster.len() > 1 {
                let address = |offset: u64| base.checked_add(offset.checked_sub(*start)?.try_into().ok()?);
                for &position in cluster {
                    *aliases.addresses.get_mut(position)? = address(bindings[position].1.start)?.checked_add(1)?;
                }
                aliases.bytes = address(end)?;
            }
        }
        Some(aliases)
    }
}

#[cfg(feature = "host")]
#[test]
fn only_bindings_that_overlap_are_aliases() {
    let found = Aliases::among(&[(1, 512..1024), (2, 0..64), (1, 256..768), (1, 1024..2048), (2, 0..8), (3, 0..64)]);
    assert_eq!(found.unwrap().addresses[..6], [257, 769, 1, 0, 769, 0]);
    assert_eq!(found.unwrap().bytes, 832);
}
