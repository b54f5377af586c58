//! Turns the bytes of a read into a batch. It is the slow step, so it runs apart from the device's state.

use std::ops::Deref;

use rustc_hash::FxHashMap;

use super::delivery::Batch;
use super::ops::BufferId;
use super::pass::{Claim, Timer};
use super::read::{BufferRead, Read};
use super::stats::GpuClock;
use crate::profile::{Elapsed, Span, Timing};
use crate::record::decode::{self, SlotRecords, Tally};
use crate::record::{Command, Log, Pass, wire, words};

/// What decoding carries from one read to the next. A device has one, so reads are decoded in order.
pub(super) struct Decoder {
    pub clock: GpuClock,
    /// The records of each lane, until its pass is read. They come early when another thread submits
    /// the pass between the planning of a fetch and its submission.
    pub lanes: FxHashMap<(BufferId, u32), Vec<SlotRecords>>,
    /// The largest `log_size` that is worth advising.
    pub largest_log_bytes: u64,
}

/// A read whose bytes are all there. `B` is a driver's view on a mapped buffer.
pub struct Arrival<B> {
    pub(super) read: Read,
    pub(super) decoder: Decoder,
    pub(super) first: B,
    pub(super) second: Option<B>,
    /// The timestamps of each pass, in order.
    pub(super) ticks: Vec<[u64; 2]>,
    pub(super) notes: Vec<String>,
}

/// What [`DeviceState::finish`](super::DeviceState::finish) must be given once a read's batch has
/// been handed on. No later read is decoded before.
#[must_use]
pub struct Receipt {
    pub(super) read: Read,
    pub(super) decoder: Decoder,
}

impl<B: Deref<Target = [u8]>> Arrival<B> {
    pub fn decode(self, now_ns: u64) -> (Batch, Receipt) {
        let Self { mut read, mut decoder, first, second, ticks, notes } = self;
        let fetched = [&*first, second.as_deref().unwrap_or_default()];
        let mut log = Log { notes, ..Log::default() };
        log.passes = decoder.passes(&mut read, &ticks, now_ns);

        let (mut logged_bytes, mut failures) = (0, 0u64);
        for buffer in &read.buffers {
            logged_bytes += buffer.areas.iter().map(|area| (area.first.len() + area.second.len()) as u64).sum::<u64>();
            let kept_words = u64::from(buffer.earlier_words) + decoder.sort_into_lanes(buffer, fetched, &mut log);
            let (first_dropped, mut tally) = (log.dropped.len(), Tally::default());
            let passes = read.submissions.iter().flat_map(|submission| &submission.passes);
            for (index, pass) in passes.enumerate() {
                for claim in pass.claims.iter().filter(|claim| claim.buffer == buffer.id) {
                    let records = decoder.lanes.remove(&(buffer.id, claim.lane)).unwrap_or_default();
                    for (shader, _, first) in claim.pipeline.counters(claim.first_counter) {
                        let counters = buffer.counters(fetched[0], first, shader.sites().len());
                        tally.add(shader, counters, &records, log.passes[index].number, &mut log);
                    }
                    add_commands(buffer, claim, records, fetched, &mut log, index);
                }
            }
            let enough =
                tally.enough_bytes(&buffer.header, kept_words).filter(|&bytes| bytes <= decoder.largest_log_bytes);
            log.dropped[first_dropped..].iter_mut().for_each(|dropped| dropped.enough_bytes = enough);
            failures = failures.saturating_add(tally.failures);
        }
        for (pass, decoded) in read.submissions.iter().flat_map(|submission| &submission.passes).zip(&mut log.passes) {
            pass.misfits.iter().for_each(|misfit| misfit.add_to(decoded));
            failures = failures.saturating_add(pass.misfits.len() as u64);
        }
        log.normalise(0);
        (Batch::new(log, failures, logged_bytes), Receipt { read, decoder })
    }
}

impl Decoder {
    /// The passes of a read, with their times and without their commands.
    fn passes(&mut self, read: &mut Read, ticks: &[[u64; 2]], now_ns: u64) -> Vec<Pass> {
        let wall = |from_ns: u64, until_ns: Option<u64>| Span {
            start_ns: from_ns,
            duration_ns: until_ns.unwrap_or(now_ns).saturating_sub(from_ns),
        };
        // All are observed before any is placed, so that they keep their distances.
        let walls = read.submissions.iter().flat_map(|submission| {
            std::iter::repeat_n(wall(submission.from_ns, submission.until_ns), submission.passes.len())
        });
        walls.zip(ticks).for_each(|(wall, &ticks)| self.clock.observe(ticks, wall));

        let mut passes = Vec::with_capacity(ticks.len());
        for submission in &mut read.submissions {
            for (number, pass) in (submission.first_pass..).zip(&mut submission.passes) {
                let elapsed = match pass.timer {
                    Timer::Queries(_) => self.clock.elapsed(ticks[passes.len()]),
                    Timer::Wall => Elapsed::SubmissionWall(wall(submission.from_ns, submission.until_ns)),
                    Timer::Untimed(reason) => reason,
                };
                passes.push(Pass {
                    number,
                    label: pass.label.take(),
                    kind: pass.kind,
                    submission: submission.number,
                    frame: pass.settings.frame,
                    timing: Timing { elapsed, encoded_ns: pass.encoded_ns },
                    instrumented: !pass.claims.is_empty(),
                    pipelines: std::mem::take(&mut pass.pipelines),
                    commands: Vec::new(),
                });
            }
        }
        passes
    }

    /// Decodes a buffer's new records, and gives how many words they took.
    fn sort_into_lanes(&mut self, buffer: &BufferRead, [first, second]: [&[u8]; 2], log: &mut Log) -> u64 {
        let areas = buffer
            .areas
            .each_ref()
            .map(|area| (words::joined(&[&first[area.first.clone()], &second[area.second.clone()]]), area.starts));
        let block = |slot| buffer.blocks.get(buffer.blocks.partition_point(|block| block.slots.end <= slot));
        let (slots, used_words) = decode::records(areas, |slot| Some(block(slot)?.pipeline.clone()), log);
        for mut records in slots {
            let slot = records.command.index;
            let Some(block) = block(slot) else { continue };
            // Until its pass is read, a command goes by its slot's place in the lane.
            records.command.index = block.earlier_slots + (slot - block.slots.start);
            self.lanes.entry((buffer.id, block.lane)).or_default().push(records);
        }
        used_words
    }
}

/// Gives the pass at `index` of the log the records of one of its lanes.
fn add_commands(
    buffer: &BufferRead,
    claim: &Claim,
    records: Vec<SlotRecords>,
    fetched: [&[u8]; 2],
    log: &mut Log,
    index: usize,
) {
    let mut commands: Vec<_> = records.into_iter().map(|records| records.command).collect();
    if !buffer.staged_slots.is_empty() && buffer.has_hang(fetched[0], claim) {
        mark_hung(buffer, claim, &fetched[1][buffer.staged_slots.clone()], &mut commands);
    }
    for mut command in commands {
        match claim.commands.get(command.index as usize) {
            Some(&number) => {
                command.index = number;
                log.passes[index].commands.push(command);
            }
            None => log.note("the log is damaged: some records name a dispatch or draw that never was".into()),
        }
    }
}

/// Marks the commands whose slots are flagged. Only a site's first few hangs make a record.
fn mark_hung(buffer: &BufferRead, claim: &Claim, slots: &[u8], commands: &mut Vec<Command>) {
    let places: FxHashMap<_, _> = commands.iter().enumerate().map(|(place, command)| (command.index, place)).collect();
    let of_lane = buffer.blocks.iter().filter(|block| block.lane == claim.lane).flat_map(|block| block.slots.clone());
    for (index, slot) in (0..claim.commands.len() as u32).zip(of_lane) {
        if slots[buffer.layout.slot_offset(slot) as usize + 4 * wire::SLOT_HUNG_WORD..][..4] != [0; 4] {
            match places.get(&index) {
                Some(&place) => commands[place].hung = true,
                None => commands.push(Command::empty(index, claim.pipeline.record.clone(), true)),
            }
        }
    }
}
