//! Words and site tables in, records and tallies out. It trusts no count, and never panics.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::order::Unordered;
use super::site::Piece;
use super::steps;
use super::wire::{self, Header};
use super::{Command, Dropped, Kind, LineCount, Log, Pipeline, Shader, Stage};

/// What one slot logged.
pub(crate) struct SlotRecords {
    /// Its `index` is the slot's number, for the caller to replace.
    pub command: Command,
    /// How many records each site has here that its counter includes too.
    counted: FxHashMap<(Stage, usize), u64>,
}

struct Bin {
    slot: u32,
    pipeline: Arc<Pipeline>,
    hung: bool,
    records: Unordered,
    /// Where its chunks of steps are.
    chunks: Vec<u32>,
    counted: FxHashMap<(Stage, usize), u64>,
}

/// Sorts records by their slot.
struct Sorter<F> {
    pipeline_of: F,
    bins: Vec<Bin>,
    bin_of_slot: FxHashMap<u32, usize>,
}

impl<F: FnMut(u32) -> Option<Arc<Pipeline>>> Sorter<F> {
    fn bin(&mut self, slot: u32) -> Option<&mut Bin> {
        if !self.bin_of_slot.contains_key(&slot) {
            let pipeline = (self.pipeline_of)(slot)?;
            self.bin_of_slot.insert(slot, self.bins.len());
            self.bins.push(Bin {
                slot,
                pipeline,
                hung: false,
                records: Unordered::default(),
                chunks: Vec::new(),
                counted: FxHashMap::default(),
            });
        }
        self.bins.get_mut(*self.bin_of_slot.get(&slot)?)
    }

    /// Takes the records that start in `at..end`. On an error, `at` is the word that made no sense.
    fn walk(&mut self, words: &[u32], at: &mut usize, end: usize, spare: bool) -> Option<()> {
        // Offsets are kept in 32 bits.
        u32::try_from(words.len()).ok()?;
        while *at < end {
            let lead: [u32; 2] = *words.get(*at..)?.first_chunk()?;
            let (site, stage) = wire::split_head(lead[0])?;
            let bin = self.bin(lead[1])?;
            let shader = bin.pipeline.shader(stage)?;
            let kind = shader.sites().get(site)?.kind;
            bin.hung |= kind == Kind::Hang;
            if kind == Kind::Step {
                words.get(*at..*at + wire::CHUNK_WORDS).filter(|_| shader.sites()[site].has_chunks())?;
                bin.chunks.push(*at as u32);
                *at += wire::CHUNK_WORDS;
                continue;
            }

            // Neighbouring invocations write together, so one lookup serves a run of records.
            let mut run = 0;
            while *at < end && words[*at..].first_chunk() == Some(&lead) {
                let len = shader.measure(site, &words[*at..])?;
                let most = if shader.fixed_words(site).is_some() { (end - *at).div_ceil(len) } else { 1 };
                let taken = bin.records.push(words, *at, len, most);
                *at += taken * len;
                run += taken as u64;
            }
            // A print is counted only once the log is full, and then it goes to the spare area.
            if spare || kind.is_failure() {
                *bin.counted.entry((stage, site)).or_default() += run;
            }
        }
        Some(())
    }
}

/// Decodes the records and the spare records, each given with its [`wire::Unread::starts`]. Damage is
/// noted in `log`. The second result is the words that the first area's records took.
pub(crate) fn records(
    [(mut words, starts), (spare, spare_starts)]: [(Vec<u32>, usize); 2],
    pipeline_of: impl FnMut(u32) -> Option<Arc<Pipeline>>,
    log: &mut Log,
) -> (Vec<SlotRecords>, u64) {
    let mut sorter = Sorter { pipeline_of, bins: Vec::new(), bin_of_slot: FxHashMap::default() };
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

    let words = Arc::new(words);
    let finish = |Bin { slot, pipeline, hung, records, chunks, counted }| {
        let offsets = records.into_ordered(&words);
        let mut command = Command { index: slot, pipeline, hung, words: words.clone(), offsets };
        if !chunks.is_empty() {
            steps::expand(&mut command, &chunks, log);
        }
        SlotRecords { command, counted }
    };
    (sorter.bins.into_iter().map(finish).collect(), used as u64)
}

/// What some site counters came to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    /// The words that a log would have needed for the records that were counted.
    pub wanted_words: u64,
    /// The words of the failures past each site's examples, which take at most three quarters of a log.
    pub further_words: u64,
    pub failures: u64,
}

impl Tally {
    /// Reads one shader's `counters` for one pass, and adds the line counts and the dropped records to
    /// `log`. `records` has all that was kept of the calls that they counted.
    pub fn add(&mut self, shader: &Arc<Shader>, counters: &[u8], records: &[SlotRecords], pass: u64, log: &mut Log) {
        let mut kept = FxHashMap::<usize, u64>::default();
        for SlotRecords { command, counted } in records {
            for (&(stage, site), count) in counted {
                if command.pipeline.shader(stage).is_some_and(|own| Arc::ptr_eq(own, shader)) {
                    *kept.entry(site).or_default() += count;
                }
            }
        }
        let counters = counters.as_chunks().0.iter().map(|&counter| u64::from_le_bytes(counter));
        for ((index, site), calls) in shader.sites().iter().enumerate().zip(counters) {
            if site.kind == Kind::Count {
                log.counts.push(LineCount { shader: shader.clone(), site: index, count: calls });
            } else if let (Kind::Note, [Piece::Text(text)], 1..) = (site.kind, &site.pieces[..], calls) {
                log.note(format!("{}: {text}", shader.locate(site)));
            } else if site.kind == Kind::Step && !site.has_chunks() {
                // This counter only finds the first invocation to run.
            } else if calls > 0 {
                let words = shader.fixed_words(index).unwrap_or(0) as u64;
                let wanted = if site.kind.is_failure() { calls.min(wire::FAILURE_EXAMPLES as u64) } else { calls };
                self.wanted_words = self.wanted_words.saturating_add(wanted.saturating_mul(words));
                self.further_words = self.further_words.saturating_add((calls - wanted).saturating_mul(words));
                if site.is_failure() {
                    self.failures = self.failures.saturating_add(calls);
                }
                let count = calls.saturating_sub(kept.get(&index).copied().unwrap_or(0));
                if count > 0 {
                    let (shader, pass) = (shader.clone(), Some(pass));
                    log.dropped.push(Dropped { shader, site: index, pass, count, enough_bytes: None });
                }
            }
        }
    }

    /// The `log_size` that would have held it all, beside the `kept_words` of a buffer with this header.
    pub fn enough_bytes(&self, header: &Header, kept_words: u64) -> Option<u64> {
        let words = kept_words.saturating_add(header.lost_words()).saturating_add(self.wanted_words);
        let bytes = words.saturating_add(self.further_words.min(words.saturating_mul(3))).saturating_mul(4);
        (bytes <= wire::MAX_LOG_BYTES && header.oversized == 0).then_some(bytes)
    }
}
