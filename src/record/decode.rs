//! Words and site tables in, a [`Log`] out. It trusts no count, and never panics.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::order::Unordered;
use super::wire::{self, Header};
use super::{Command, Dropped, Kind, LineCount, Log, Pass, Pipeline, Shader};

/// The dispatch or draw that a slot was given to.
pub(crate) struct Origin {
    /// An index into [`Sheet::passes`].
    pub pass: usize,
    pub index: u32,
    pub pipeline: Arc<Pipeline>,
}

/// What one log buffer gained between two looks at it.
#[derive(Default)]
pub(crate) struct Sheet<'a> {
    /// The passes that may have written to it, in any order, without their commands.
    pub passes: Vec<Pass>,
    /// The unread records, then the unread spare records, each with its [`wire::Unread::starts`].
    pub areas: [(Vec<u32>, usize); 2],
    /// Each shader's site counters, which were cleared at the look before.
    pub counters: Vec<(&'a Arc<Shader>, &'a [u32])>,
    /// The header at the look before, and now.
    pub headers: [Header; 2],
    /// The slots whose hung flag is set. One with a hang record need not be listed.
    pub hung_slots: Vec<u32>,
}

struct Bin {
    origin: Origin,
    hung: bool,
    records: Unordered,
}

/// The records of each slot, and the tallies from which the dropped ones follow.
struct Sorter<F> {
    origin: F,
    bins: Vec<Bin>,
    bin_of_slot: FxHashMap<u32, usize>,
    /// The records that were both counted by their site and kept, by shader and site.
    counted: FxHashMap<(*const Shader, usize), u64>,
}

impl<F: FnMut(u32) -> Option<Origin>> Sorter<F> {
    fn bin(&mut self, slot: u32) -> Option<usize> {
        if !self.bin_of_slot.contains_key(&slot) {
            let origin = (self.origin)(slot)?;
            self.bin_of_slot.insert(slot, self.bins.len());
            self.bins.push(Bin { origin, hung: false, records: Unordered::default() });
        }
        self.bin_of_slot.get(&slot).copied()
    }

    /// Takes the records that start in `at..end`. On an error, `at` is the word that made no sense.
    fn walk(&mut self, words: &[u32], at: &mut usize, end: usize, spare: bool) -> Option<()> {
        // Offsets are kept in 32 bits.
        u32::try_from(words.len()).ok()?;
        while *at < end {
            let lead: [u32; 2] = *words.get(*at..)?.first_chunk()?;
            let (site, stage) = wire::split_head(lead[0])?;
            let bin = self.bin(lead[1])?;
            let bin = &mut self.bins[bin];
            let shader = bin.origin.pipeline.shader(stage)?;
            let kind = shader.sites().get(site)?.kind;
            bin.hung |= kind == Kind::Hang;

            // Neighbouring invocations write together, so one lookup serves a run of records.
            let mut run = 0;
            while *at < end && words[*at..].first_chunk() == Some(&lead) {
                let len = shader.measure(site, &words[*at..])?;
                let most = if shader.fixed_words(site).is_some() { (end - *at).div_ceil(len) } else { 1 };
                let taken = bin.records.push(words, *at, len, most);
                *at += taken * len;
                run += taken as u64;
            }
            if spare || kind.is_failure() {
                *self.counted.entry((Arc::as_ptr(shader), site)).or_default() += run;
            }
        }
        Some(())
    }
}

impl Sheet<'_> {
    /// Decodes the sheet. `origin` is asked once for each slot that logged.
    pub fn decode(self, mut origin: impl FnMut(u32) -> Option<Origin>) -> Log {
        let Self { mut passes, areas: [(mut words, starts), (spare, spare_starts)], .. } = self;
        let pass_count = passes.len();
        let mut sorter = Sorter {
            origin: |slot| origin(slot).filter(|origin| origin.pass < pass_count),
            bins: Vec::new(),
            bin_of_slot: FxHashMap::default(),
            counted: FxHashMap::default(),
        };
        let mut log = Log::default();
        let mut walk = |words: &[u32], mut at: usize, end: usize, spare: bool| {
            if sorter.walk(words, &mut at, end, spare).is_none() {
                log.note(format!("the log is damaged: {} words could not be decoded", end - at));
            }
            at
        };
        let used = walk(&words, 0, starts, false);
        words.truncate(used);
        words.reserve_exact(spare.len());
        words.extend(spare);
        walk(&words, used, used.saturating_add(spare_starts), true);
        for slot in self.hung_slots {
            if let Some(bin) = sorter.bin(slot) {
                sorter.bins[bin].hung = true;
            }
        }

        let [before, now] = self.headers;
        let wide = |pair: &[u32]| u64::from(pair[0]) | u64::from(pair[1]) << 32;
        let earlier_words = u64::from(before.cursors[0]).min(wire::MAX_LOG_BYTES / 4);
        let mut needed = (earlier_words + used as u64).saturating_add(wide(&now.lost).wrapping_sub(wide(&before.lost)));
        for (shader, counters) in self.counters {
            let counters = counters.chunks_exact(wire::WORDS_PER_SITE).map(wide);
            for ((index, site), calls) in shader.sites().iter().enumerate().zip(counters) {
                if site.kind == Kind::Count {
                    log.counts.push(LineCount { shader: shader.clone(), site: index, count: calls });
                } else if calls > 0 {
                    let words = shader.fixed_words(index).unwrap_or(0) as u64;
                    let wanted = if site.kind.is_failure() { calls.min(wire::FAILURE_EXAMPLES as u64) } else { calls };
                    needed = needed.saturating_add(wanted.saturating_mul(words));
                    // One shader may have several runs of counters, so each takes its share.
                    let counted = sorter.counted.entry((Arc::as_ptr(shader), index)).or_default();
                    let kept = calls.min(*counted);
                    *counted -= kept;
                    if calls > kept {
                        log.dropped.push(Dropped {
                            shader: shader.clone(),
                            site: index,
                            pass: None,
                            count: calls - kept,
                            enough_bytes: None,
                        });
                    }
                }
            }
        }
        let enough = needed.saturating_mul(4);
        let fits = enough <= wire::MAX_LOG_BYTES && now.oversized == 0;
        log.dropped.iter_mut().for_each(|dropped| dropped.enough_bytes = fits.then_some(enough));

        let words = Arc::new(words);
        for Bin { origin, hung, records } in sorter.bins {
            let offsets = records.into_ordered(&words);
            let Origin { pass, index, pipeline } = origin;
            passes[pass].commands.push(Command { index, pipeline, hung, words: words.clone(), offsets });
        }
        log.passes = passes;
        log.normalise(0);
        log
    }
}
