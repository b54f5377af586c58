//! A map for keys that only rise and mostly leave in order, where a tree would cost more than the rest of a pass.

use std::collections::VecDeque;
use std::ops::Range;

pub(super) struct Table<T> {
    /// By key. A row that was removed stays as a hole for a while.
    rows: VecDeque<(u64, Option<T>)>,
    holes: usize,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { rows: VecDeque::new(), holes: 0 }
    }
}

impl<T> Table<T> {
    /// `key` must be above all earlier ones.
    pub fn push(&mut self, key: u64, value: T) {
        self.rows.push_back((key, Some(value)));
    }

    /// The first row whose key is not below `key`.
    fn position(&self, key: u64) -> usize {
        let from_end = self.rows.back().and_then(|(last, _)| usize::try_from(last.checked_sub(key)?).ok());
        let guess = from_end.and_then(|from_end| (self.rows.len() - 1).checked_sub(from_end));
        guess.filter(|&guess| self.rows[guess].0 == key).unwrap_or_else(|| self.rows.partition_point(|row| row.0 < key))
    }

    fn row(&mut self, key: u64) -> Option<&mut Option<T>> {
        self.rows.get_mut(self.position(key)).filter(|row| row.0 == key).map(|row| &mut row.1)
    }

    pub fn get(&self, key: u64) -> Option<&T> {
        self.rows.get(self.position(key)).filter(|row| row.0 == key)?.1.as_ref()
    }

    pub fn get_mut(&mut self, key: u64) -> Option<&mut T> {
        self.row(key)?.as_mut()
    }

    pub fn remove(&mut self, key: u64) -> Option<T> {
        let value = self.row(key)?.take()?;
        self.holes += 1;
        while self.rows.pop_front_if(|row| row.1.is_none()).is_some() {
            self.holes -= 1;
        }
        // One row that stays must not keep every later one's room.
        if self.holes > self.rows.len() / 2 {
            self.rows.retain(|row| row.1.is_some());
            self.holes = 0;
        }
        Some(value)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u64, &T)> {
        self.rows.iter().filter_map(|(key, value)| Some((*key, value.as_ref()?)))
    }

    pub fn range_mut(&mut self, keys: Range<u64>) -> impl Iterator<Item = (u64, &mut T)> {
        let rows = self.position(keys.start)..self.position(keys.end);
        self.rows.range_mut(rows).filter_map(|(key, value)| Some((*key, value.as_mut()?)))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_is_a_map_in_bounded_room(steps in prop::collection::vec(prop::option::weighted(0.7, 0..12u64), 0..200)) {
            let (mut table, mut map, mut next) = (Table::default(), BTreeMap::new(), 0u64);
            for step in steps {
                match step.map(|age| next.saturating_sub(age)) {
                    Some(key) => {
                        prop_assert_eq!(table.get(key), map.get(&key));
                        prop_assert_eq!(table.remove(key), map.remove(&key));
                        let near = table.range_mut(key..key + 9).map(|(key, _)| key);
                        prop_assert!(near.eq(map.range(key..key + 9).map(|(&key, _)| key)));
                    }
                    None => {
                        table.push(next, !next);
                        map.insert(next, !next);
                        next += 1;
                    }
                }
                prop_assert!(table.iter().eq(map.iter().map(|(&key, value)| (key, value))));
                prop_assert!(table.rows.len() <= 2 * map.len());
            }
        }
    }
}
