//! Puts the records of one dispatch or draw in order: by stage, z, y and x, and then as written.

use super::wire::STAGE_SHIFT;

/// The place of the record at `at`, most significant first.
#[inline]
fn place(words: &[u32], at: u32) -> [u32; 4] {
    match words[at as usize..] {
        [head, _, x, y, z, ..] => [head >> STAGE_SHIFT & 3, z, y, x],
        _ => [0; 4],
    }
}

/// Records in the order in which they were written, and the box that holds their places.
pub(super) struct Unordered {
    offsets: Vec<u32>,
    low: [u32; 4],
    high: [u32; 4],
}

impl Default for Unordered {
    fn default() -> Self {
        Self { offsets: Vec::new(), low: [u32::MAX; 4], high: [0; 4] }
    }
}

impl Unordered {
    #[inline]
    pub fn push(&mut self, words: &[u32], at: u32) {
        let place = place(words, at);
        self.low = std::array::from_fn(|axis| self.low[axis].min(place[axis]));
        self.high = std::array::from_fn(|axis| self.high[axis].max(place[axis]));
        self.offsets.push(at);
    }

    pub fn into_ordered(self, words: &[u32]) -> Vec<u32> {
        let Self { mut offsets, low, high } = self;
        let sides: [usize; 4] =
            std::array::from_fn(|axis| (high[axis].saturating_sub(low[axis]) as usize).saturating_add(1));
        let cells = sides.into_iter().fold(1, usize::saturating_mul);
        if cells > offsets.len().saturating_mul(4) {
            offsets.sort_by_cached_key(|&at| place(words, at));
            return offsets;
        }

        // The invocations fill their box, as they do in every large log: a counting sort.
        let cell = |at: u32| {
            let place = place(words, at);
            (0..4).fold(0, |cell, axis| cell * sides[axis] + (place[axis] - low[axis]) as usize)
        };
        let mut next = vec![0u32; cells];
        let cells: Vec<u32> = offsets.iter().map(|&at| cell(at) as u32).collect();
        cells.iter().for_each(|&cell| next[cell as usize] += 1);
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut ordered = vec![0; offsets.len()];
        for (&at, &cell) in offsets.iter().zip(&cells) {
            ordered[next[cell as usize] as usize] = at;
            next[cell as usize] += 1;
        }
        ordered
    }
}
