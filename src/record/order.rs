//! Puts the records of one dispatch or draw in order: by stage, z, y and x, and then as written.

use super::wire::STAGE_SHIFT;
use super::words::zeroed;

/// The place of the record at `at`, most significant first.
#[inline]
fn place(words: &[u32], at: u32) -> [u32; 4] {
    match words[at as usize..] {
        [head, _, x, y, z, ..] => [head >> STAGE_SHIFT & 3, z, y, x],
        _ => [0; 4],
    }
}

/// Records of one length, one after the other, from invocations whose x rises by one.
///
/// Neighbouring invocations write together, so a log has far fewer of these than it has records.
#[derive(Clone, Copy)]
struct Row {
    at: u32,
    count: u16,
    stride: u16,
}

impl Row {
    fn offsets(self) -> impl Iterator<Item = u32> {
        (0..u32::from(self.count)).map(move |index| self.at + index * u32::from(self.stride))
    }
}

/// Records in the order in which they were written, and the box that holds their places.
pub(super) struct Unordered {
    rows: Vec<Row>,
    records: usize,
    low: [u32; 4],
    high: [u32; 4],
}

impl Default for Unordered {
    fn default() -> Self {
        Self { rows: Vec::new(), records: 0, low: [u32::MAX; 4], high: [0; 4] }
    }
}

impl Unordered {
    /// Takes the record of `len` words at `at`, and those that go on with its row, up to `most` in all.
    /// Gives how many it took.
    #[inline]
    pub fn push(&mut self, words: &[u32], at: u32, len: usize, most: usize) -> usize {
        let (first, stride) = (&words[at as usize..], u16::try_from(len).unwrap_or(0));
        let mut last = place(words, at);
        self.low = std::array::from_fn(|axis| self.low[axis].min(last[axis]));
        let mut count = 1;
        if stride > 0 {
            for next in first.chunks_exact(len).take(most.min(u16::MAX.into())).skip(1) {
                if next[..2] != first[..2] || next[3..5] != first[3..5] || next[2].checked_sub(1) != Some(last[3]) {
                    break;
                }
                (count, last[3]) = (count + 1, next[2]);
            }
        }
        self.high = std::array::from_fn(|axis| self.high[axis].max(last[axis]));
        self.rows.push(Row { at, count, stride });
        self.records += usize::from(count);
        count.into()
    }

    pub fn into_ordered(self, words: &[u32]) -> Vec<u32> {
        let Self { rows, records, low, high } = self;
        let sides: [usize; 4] =
            std::array::from_fn(|axis| (high[axis].saturating_sub(low[axis]) as usize).saturating_add(1));
        let cells = sides.into_iter().fold(1, usize::saturating_mul);
        if cells > records.saturating_mul(4) {
            let mut offsets: Vec<_> = rows.into_iter().flat_map(Row::offsets).collect();
            offsets.sort_by_cached_key(|&at| place(words, at));
            return offsets;
        }
        // The invocations fill their box, as they do in every large log: a counting sort.
        let first_cell = |row: &Row| {
            let place = place(words, row.at);
            (0..4).fold(0, |cell, axis| cell * sides[axis] + (place[axis] - low[axis]) as usize) as u32
        };
        let first_cells: Vec<_> = rows.iter().map(first_cell).collect();
        let placed = || {
            rows.iter()
                .zip(&first_cells)
                .map(|(row, &cell)| (row, cell as usize..cell as usize + usize::from(row.count)))
        };
        let mut next = zeroed(cells);
        placed().for_each(|(_, cells)| next[cells].iter_mut().for_each(|count| *count += 1));
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut ordered = zeroed(records);
        for (row, cells) in placed() {
            for (next, at) in next[cells].iter_mut().zip(row.offsets()) {
                ordered[*next as usize] = at;
                *next += 1;
            }
        }
        ordered
    }
}
