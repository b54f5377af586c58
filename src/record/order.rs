//! Puts the records of one dispatch or draw in order: by stage, z, y and x, and then as written.

use super::wire::STAGE_SHIFT;
use super::words::zeroed;

/// The records that one thread scans at a time. A row's count must hold it.
const STRETCH: usize = 8192;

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
    /// Takes the record of `len` words at `at`, and those after it that have the same site and slot,
    /// up to `most` in all. Gives how many it took, which may not be all of them.
    #[inline]
    pub fn push(&mut self, words: &[u32], at: usize, len: usize, most: usize) -> usize {
        let (lead, before) = (&words[at..at + 2], self.records);
        self.scan(words, lead, at, len, most.min(STRETCH));
        // One site is flooding, so other threads can guess where its records start.
        #[cfg(all(feature = "host", not(target_family = "wasm")))]
        if self.records - before == STRETCH {
            use rayon::prelude::*;
            let guess = |first: usize| {
                let mut part = Self::default();
                part.scan(words, lead, at + first * len, len, STRETCH.min(most - first));
                part
            };
            for part in (STRETCH..most).into_par_iter().step_by(STRETCH).map(guess).collect::<Vec<_>>() {
                self.cover(part.low, part.high);
                self.rows.extend(part.rows);
                self.records += part.records;
                if part.records < STRETCH {
                    break;
                }
            }
        }
        self.records - before
    }

    #[inline]
    fn scan(&mut self, words: &[u32], lead: &[u32], mut at: usize, len: usize, most: usize) {
        let records = words.get(at..).unwrap_or_default().chunks_exact(len).take(most);
        let mut records = records.take_while(|record| record[..2] == lead[..2]).peekable();
        let stride = u16::try_from(len).unwrap_or(0);
        while let Some(first) = records.next() {
            let (mut count, mut x) = (1, first[2]);
            let goes_on =
                |next: &[u32], x| stride > 0 && next[3..5] == first[3..5] && next[2].checked_sub(1) == Some(x);
            while let Some(next) = records.next_if(|next| goes_on(next, x)) {
                (count, x) = (count + 1, next[2]);
            }
            let low = place(first, 0);
            self.cover(low, [low[0], low[1], low[2], x]);
            self.rows.push(Row { at: at as u32, count, stride });
            self.records += usize::from(count);
            at += usize::from(count) * len;
        }
    }

    #[inline]
    fn cover(&mut self, low: [u32; 4], high: [u32; 4]) {
        self.low = std::array::from_fn(|axis| self.low[axis].min(low[axis]));
        self.high = std::array::from_fn(|axis| self.high[axis].max(high[axis]));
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
        // The invocations fill their box, as they do in every large log, so each has a cell.
        let with_cell = |row: Row| {
            let place = place(words, row.at);
            ((0..4).fold(0, |cell, axis| cell * sides[axis] + (place[axis] - low[axis]) as usize) as u32, row)
        };
        let mut rows: Vec<_> = rows.into_iter().map(with_cell).collect();
        let mut ordered = zeroed(records);
        // Long rows that share no invocation need only be put in order themselves.
        if rows.len() * 4 <= records && records <= cells {
            rows.sort_unstable_by_key(|&(cell, _)| cell);
            if rows.windows(2).all(|pair| pair[0].0 + u32::from(pair[0].1.count) <= pair[1].0) {
                ordered.clear();
                rows.iter().for_each(|(_, row)| ordered.extend(row.offsets()));
                return ordered;
            }
            rows.sort_unstable_by_key(|(_, row)| row.at);
        }
        counting_sort(&rows, cells, &mut ordered);
        ordered
    }
}

/// `rows` are in the order in which they were written, each with its first cell.
fn counting_sort(rows: &[(u32, Row)], cells: usize, ordered: &mut [u32]) {
    let cells_of = |&(cell, row): &(u32, Row)| cell as usize..cell as usize + usize::from(row.count);
    let mut next = zeroed(cells);
    rows.iter().for_each(|row| next[cells_of(row)].iter_mut().for_each(|count| *count += 1));
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for row in rows {
        for (next, at) in next[cells_of(row)].iter_mut().zip(row.1.offsets()) {
            ordered[*next as usize] = at;
            *next += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn any_rows_come_out_as_a_stable_sort_would_put_them() {
        let row = (0..2u32, 0..3u32, 0..6u32, select_length());
        let mut runner = proptest::test_runner::TestRunner::deterministic();
        let check = |(rows, spacing): (Vec<(u32, u32, u32, u32)>, u32)| {
            let record = |(site, y, x, count)| (0..count).flat_map(move |step| [site, 0, x * spacing + step, y, 0, 9]);
            let words: Vec<u32> = rows.into_iter().flat_map(record).collect();
            let (mut unordered, mut at) = (Unordered::default(), 0);
            while at < words.len() {
                at += 6 * unordered.push(&words, at, 6, (words.len() - at) / 6);
            }
            let mut expected: Vec<_> = (0..words.len() as u32).step_by(6).collect();
            expected.sort_by_key(|&at| (words[at as usize + 3], words[at as usize + 2]));
            prop_assert!(unordered.into_ordered(&words) == expected);
            Ok(())
        };
        runner.run(&(vec(row, 1..8), proptest::sample::select(&[1, 8, 1 << 20][..])), check).unwrap();
    }

    fn select_length() -> impl Strategy<Value = u32> {
        prop_oneof![8 => 1..3u32, 20 => Just(8), 1 => Just(2 * STRETCH as u32 + 5)]
    }
}
