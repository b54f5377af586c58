//! Turns the chunks of recorded invocations into records. `instrument/support/steps.wgsl` is its other half.
//!
//! A chunk is `[site, stage] [slot] [ticket] [words used] [words…]`, and lies among the records. The words of the chunks
//! that share a ticket are one stream: the invocation's x, y and z, and then `[site, length, outcome] [values…]` for each stretch of
//! straight-line code. The invocation's prints and failures are records of their own, which carry its ticket and the
//! number of steps before them.
//!
//! Afterwards each step is a record like any other, so every view can show it. An invocation's records stay together,
//! and have their depth of calls in place of their slot.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::debug_info::Event;
use super::wire::{self, CHUNK_HEAD_WORDS, CHUNK_WORDS, RECORD_HEAD_WORDS, STEPPED};
use super::{Command, Invocation, Log, Pipeline, Shader};

/// The records of one command stop here, so that their offsets fit in 32 bits.
const MOST_WORDS: usize = 1 << 30;

/// What one invocation wrote.
#[derive(Default)]
struct Recording<'a> {
    /// The first word of its chunks.
    head: u32,
    stream: Vec<u32>,
    /// The flag beside the length of its last chunk.
    ending: u32,
    /// Its prints and failures.
    others: Vec<&'a [u32]>,
}

impl Recording<'_> {
    fn invocation(&self) -> Option<Invocation> {
        Some(Invocation { stage: wire::split_head(self.head)?.1, id: *self.stream.first_chunk()? })
    }
}

/// Adds the steps in the chunks at these offsets to a command's records.
pub(super) fn expand(command: &mut Command, chunks: &[u32], log: &mut Log) {
    let (words, pipeline) = (command.words.clone(), &command.pipeline);
    let mut recordings = BTreeMap::<u32, Recording>::new();
    for chunk in chunks.iter().map(|&at| &words[at as usize..][..CHUNK_WORDS]) {
        let (recording, used) =
            (recordings.entry(chunk[2]).or_default(), chunk[3] & !(wire::LAST_CHUNK | wire::FULL_CHUNK));
        (recording.head, recording.ending) = (chunk[0], chunk[3] - used);
        recording.stream.extend(chunk.get(CHUNK_HEAD_WORDS..used as usize).unwrap_or_default());
    }
    let mut unrecorded = Vec::new();
    let mut offsets = std::mem::take(&mut command.offsets);
    offsets.retain(|&at| {
        let is_stepped = words[at as usize] & STEPPED != 0;
        unrecorded.extend((!is_stepped).then(|| whole_record(pipeline, &words[at as usize..])).flatten());
        is_stepped
    });
    offsets.sort_unstable_by_key(|&at| (words[at as usize + 4], at));
    for (_, record) in offsets.into_iter().filter_map(|at| whole_record(pipeline, &words[at as usize..])) {
        match recordings.get_mut(&record[3]) {
            Some(recording) => recording.others.push(record),
            None => log.note("the log is damaged: a record belongs to steps that are not there".into()),
        }
    }

    let mut recordings: Vec<_> = recordings.into_values().collect();
    recordings.sort_by_key(Recording::invocation);
    let (mut out, mut unrecorded) = (Records::default(), unrecorded.into_iter().peekable());
    out.words.reserve(4 * chunks.len() * CHUNK_WORDS);
    let mut cuts = Vec::new();
    for recording in &recordings {
        let Some((who, shader)) = recording.invocation().and_then(|who| Some((who, pipeline.shader(who.stage)?)))
        else {
            log.note("the log is damaged: some steps have no invocation".into());
            continue;
        };
        while let Some((_, record)) = unrecorded.next_if(|(other, _)| *other <= who) {
            out.push(record);
        }
        cuts.extend(out.recording(shader, who, recording).map(|place| (place, recording.ending)));
    }
    unrecorded.for_each(|(_, record)| out.push(record));
    if let Some((first, ending)) = cuts.first() {
        let others = if cuts.len() > 1 { format!(", as do those of {} more", cuts.len() - 1) } else { String::new() };
        let cause = match ending {
            0 => "it never finished, as happens at a barrier that others miss",
            _ => "the log is full; raise log_size, or record fewer invocations",
        };
        log.note(format!("{first}{others}: {cause}"));
    }
    (command.words, command.offsets) = (Arc::new(out.words), out.offsets);
}

fn whole_record<'a>(pipeline: &Pipeline, words: &'a [u32]) -> Option<(Invocation, &'a [u32])> {
    let (site, stage) = wire::split_head(words[0])?;
    let len = pipeline.shader(stage)?.measure(site, words)?;
    Some((Invocation { stage, id: [words[2], words[3], words[4]] }, &words[..len]))
}

#[derive(Default)]
struct Records {
    words: Vec<u32>,
    offsets: Vec<u32>,
}

impl Records {
    fn push(&mut self, record: &[u32]) {
        self.offsets.push(self.words.len() as u32);
        self.words.extend_from_slice(record);
    }

    /// Starts a record of a recorded invocation.
    fn open(&mut self, head: u32, depth: usize, Invocation { stage, id: [x, y, z] }: Invocation) {
        self.push(&[head | (stage as u32) << wire::STAGE_SHIFT | STEPPED, depth as u32, x, y, z]);
    }

    fn other(&mut self, record: &[u32], depth: usize, who: Invocation) {
        self.open(record[0], depth, who);
        self.words.extend_from_slice(&record[RECORD_HEAD_WORDS..]);
    }

    /// Adds all that one invocation did. Says where its steps stop, if that is before its end.
    fn recording(&mut self, shader: &Shader, who: Invocation, recording: &Recording) -> Option<String> {
        let (mut stream, mut others) = (&recording.stream[3..], recording.others.iter().peekable());
        let (mut calls, mut steps, mut last) = (Vec::new(), 0, None);
        let (mut next, mut outcome) = (None, 0);
        let unit = vec![0; shader.unit_words()];
        while self.words.len() < MOST_WORDS {
            let number = match (next, stream) {
                (Some(number), _) => number,
                (None, [first, rest @ ..]) => {
                    (stream, outcome) = (rest, first >> wire::OUTCOME_SHIFT);
                    (first & ((1 << wire::STAGE_SHIFT) - 1)) as usize
                }
                (None, []) => break,
            };
            let Some((site, step)) = shader.sites().get(number).and_then(|site| Some((site, site.step.as_ref()?)))
            else {
                break;
            };
            let len = shader.fixed_words(number).map_or(usize::MAX, |len| len - shader.values_at(site));
            let values = match step.event {
                Event::Branch => Some(std::slice::from_ref(&outcome)),
                _ => stream.split_off(..len),
            };
            let Some(values) = values else { break };
            while let Some(record) = others.next_if(|record| record[4] <= steps) {
                self.other(record, calls.len().saturating_sub(1), who);
            }
            match step.event {
                Event::Enter(_) => calls.push(step.function),
                // A loop that is stopped can leave its function with no step.
                _ => while calls.pop_if(|function| *function != step.function).is_some() {},
            }
            self.open(number as u32, calls.len().saturating_sub(1), who);
            self.words.extend_from_slice(&unit);
            self.words.extend_from_slice(values);
            if matches!(step.event, Event::Return) {
                calls.pop();
            }
            (next, steps, last) = (step.goes_on.then_some(number + 1), steps + 1, Some(site));
        }
        let is_cut = recording.ending != wire::LAST_CHUNK || !stream.is_empty();
        if is_cut {
            self.open(recording.head & ((1 << wire::STAGE_SHIFT) - 1), 0, who);
            self.words.extend_from_slice(&unit);
        }
        others.for_each(|record| self.other(record, if is_cut { 0 } else { calls.len().saturating_sub(1) }, who));
        let place = last.map_or(String::new(), |site| format!(" at {}", shader.locate(site)));
        is_cut.then(|| format!("the steps of {who} stop{place}, after {steps}"))
    }
}
