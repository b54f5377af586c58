//! What is known of one variable's words.

use std::collections::BTreeMap;
use std::sync::Arc;

const PAGE_WORDS: u64 = 64;

/// Sparse, since a buffer can be huge and only what the invocation wrote is known. A copy shares its pages.
#[derive(Clone, Default)]
pub(super) struct Memory {
    /// What the words outside the pages hold.
    rest: Option<u32>,
    pages: BTreeMap<u64, Arc<[Option<u32>; PAGE_WORDS as usize]>>,
}

impl Memory {
    pub fn zeroed() -> Self {
        Self { rest: Some(0), pages: BTreeMap::new() }
    }

    pub fn write(&mut self, offset: u64, words: &[u32]) {
        for (at, &word) in (offset..u64::MAX).zip(words) {
            let page = self.pages.entry(at / PAGE_WORDS).or_insert_with(|| Arc::new([self.rest; _]));
            Arc::make_mut(page)[(at % PAGE_WORDS) as usize] = Some(word);
        }
    }

    pub fn read(&self, at: u64) -> Option<u32> {
        self.pages.get(&(at / PAGE_WORDS)).map_or(self.rest, |page| page[(at % PAGE_WORDS) as usize])
    }

    /// The first word from `from` on that is known.
    pub fn next_known(&self, from: u64) -> Option<u64> {
        let in_page = |(number, page): (&u64, &Arc<[Option<u32>; PAGE_WORDS as usize]>)| {
            (number * PAGE_WORDS..u64::MAX)
                .zip(page.iter())
                .find(|(at, word)| *at >= from && word.is_some())
                .map(|(at, _)| at)
        };
        self.rest.map(|_| from).or_else(|| self.pages.range(from / PAGE_WORDS..).find_map(in_page))
    }
}
