//! One device's passes, from encoding to decoding.

use std::collections::VecDeque;
use std::ops::{Deref, Range};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::buffer::SlotRun;
use super::buffers::{LogBuffers, largest_log_bytes};
use super::decode::{Arrival, Decoder, Receipt};
use super::facts::DeviceFacts;
use super::ops::{BufferId, Fetch, FetchPlan, Op, Ops};
use super::pace::Pace;
use super::pass::{EncodedPass, PassSettings, Submission, SubmissionId, Timer, Timestamps};
use super::pipeline::PipelineInfo;
use super::queries::{Queries, QueryRead};
use super::read::{AreaBytes, BufferRead, Read, SecondFetch, claims};
use super::staging::StagingPool;
use super::stats::GpuClock;
use crate::options::Options;
use crate::profile::Elapsed;
use crate::record::PassKind;

/// With this many reads on their way, the next waits and covers more.
const MOST_READS: usize = 32;
/// With this many passes waiting, they are read although nobody has asked, to free their slots and queries.
const MOST_BACKLOG: usize = 1024;

/// Stands for all that had been submitted when it was [asked for](DeviceState::request).
#[derive(Clone, Copy, Debug)]
pub struct Ticket(pub u64);

/// The engine's state for one device: its pools, the passes that wait to be read, and the reads that
/// are on their way.
///
/// It never waits. After any call the driver runs [`take_ops`](Self::take_ops). Whenever it has the
/// chance, it submits each [`next_fetch`](Self::next_fetch), and decodes what [`receive`](Self::receive) gives.
pub struct DeviceState {
    facts: DeviceFacts,
    ops: Ops,
    buffers: LogBuffers,
    queries: Queries,
    staging: StagingPool,
    /// The submissions that no read covers yet.
    pending: Vec<Submission>,
    /// When each submission that is pending or being fetched was seen to finish.
    finish_times: FxHashMap<SubmissionId, Option<u64>>,
    submissions: u64,
    /// The weight of the pending passes that the queue has, and whether any of them can log.
    backlog: usize,
    has_unread_logs: bool,
    wants_read: bool,
    pace: Pace,
    reads: VecDeque<Read>,
    reads_begun: u64,
    reads_finished: u64,
    /// What the last read found, as a guess for the next.
    expected: AreaBytes,
    /// `None` while a read is being decoded.
    decoder: Option<Decoder>,
    notes: Vec<String>,
    has_noted_small_log: bool,
    is_lost: bool,
}

impl DeviceState {
    pub fn new(facts: DeviceFacts, options: &Options) -> Self {
        let decoder = Decoder {
            clock: GpuClock::new(facts.ns_per_tick.unwrap_or(1.0)),
            lanes: FxHashMap::default(),
            largest_log_bytes: largest_log_bytes(&facts.best_limits),
        };
        Self {
            facts,
            ops: Ops::default(),
            buffers: LogBuffers::new(facts.limits, options.log_words()),
            queries: Queries::new(facts.has_few_query_sets),
            staging: StagingPool::default(),
            pending: Vec::new(),
            finish_times: FxHashMap::default(),
            submissions: 0,
            backlog: 0,
            has_unread_logs: false,
            wants_read: false,
            pace: Pace::default(),
            reads: VecDeque::new(),
            reads_begun: 0,
            reads_finished: 0,
            expected: [0; 2],
            decoder: Some(decoder),
            notes: Vec::new(),
            has_noted_small_log: false,
            is_lost: false,
        }
    }

    pub fn take_ops(&mut self) -> Vec<Op> {
        std::mem::take(&mut self.ops.queue)
    }

    /// The bytes in the buffers that it has had made.
    pub fn buffer_bytes(&self) -> u64 {
        self.ops.buffer_bytes()
    }

    // Encoding and submitting

    pub fn begin_pass(
        &mut self,
        settings: PassSettings,
        label: Option<&str>,
        kind: PassKind,
        timestamps: Timestamps,
        now_ns: u64,
    ) -> EncodedPass {
        let timer = match timestamps {
            Timestamps::Own => Timer::Untimed(Elapsed::OwnTimestamps),
            _ if self.facts.ns_per_tick.is_none() => Timer::Wall,
            Timestamps::Multiview => Timer::Untimed(Elapsed::Multiview),
            Timestamps::Free => self.queries.take(&mut self.ops, kind).map_or(Timer::Wall, Timer::Queries),
        };
        let prints = settings.options.prints_in(label.unwrap_or_default(), settings.frame);
        let (label, pipelines, claims) = (label.map(Arc::from), Vec::new(), Vec::new());
        EncodedPass { label, kind, settings, prints, encoded_ns: now_ns, timer, pipelines, claims, misfits: Vec::new() }
    }

    /// Slots for the next dispatches or draws of `pipeline`. Ask again only when they are used up.
    pub fn take_slots(&mut self, pass: &mut EncodedPass, pipeline: &Arc<PipelineInfo>) -> SlotRun {
        let run = self.buffers.take(&mut self.ops, pass, pipeline);
        let words = self.buffers.get(run.buffer).layout.record_words;
        if words < pass.settings.options.log_words() && !std::mem::replace(&mut self.has_noted_small_log, true) {
            self.notes.push(format!(
                "the log holds {}MiB, less than log_size asks: that is all that the device's \
                 max_storage_buffer_binding_size and max_buffer_size allow",
                words >> 18
            ));
        }
        run
    }

    /// Takes back the slots and queries of a pass that will never run, or has been read.
    pub fn discard(&mut self, pass: &EncodedPass) {
        self.buffers.release(pass);
        if let Timer::Queries(pair) = pass.timer {
            self.queries.release(pair);
        }
    }

    /// Call it before the passes go to the queue, and [`queued`](Self::queued) after.
    ///
    /// `first_pass` comes from [`SessionState::number_passes`](super::SessionState::number_passes).
    pub fn submit(
        &mut self,
        passes: Vec<EncodedPass>,
        first_pass: u64,
        number: Option<u64>,
        now_ns: u64,
    ) -> SubmissionId {
        let id = SubmissionId(self.submissions);
        self.submissions += 1;
        if self.is_lost {
            passes.iter().for_each(|pass| self.discard(pass));
        } else if !passes.is_empty() {
            self.finish_times.insert(id, None);
            let (from_ns, until_ns) = (now_ns, None);
            self.pending.push(Submission { id, number, first_pass, passes, from_ns, until_ns, is_queued: false });
        }
        id
    }

    /// The queue has taken a submission, or refused it.
    pub fn queued(&mut self, id: SubmissionId) {
        let Some(submission) = self.pending.iter_mut().rfind(|submission| submission.id == id) else { return };
        submission.is_queued = true;
        self.backlog += submission.passes.iter().map(EncodedPass::weight).sum::<usize>();
        self.has_unread_logs |= submission.passes.iter().any(|pass| !pass.claims.is_empty());
        self.wants_read |= self.backlog >= MOST_BACKLOG;
    }

    /// The GPU was seen to have finished a submission. It sharpens times, and the report of a deadline.
    pub fn finished(&mut self, id: SubmissionId, at_ns: u64) {
        self.finish_times.entry(id).and_modify(|time| *time = Some(at_ns));
    }

    // Asking for reads

    /// Asks for a read if a submitted pass may have logged.
    pub fn want_logs(&mut self) {
        self.wants_read |= self.has_unread_logs;
    }

    /// The same at the end of a frame, and now and then for timestamps alone.
    pub fn want_at_frame_end(&mut self, frame: u64, now_ns: u64) {
        self.want_logs();
        self.wants_read |= self.pace.take_turn(frame, now_ns) && self.backlog > 0;
    }

    /// The same for a program that asks what has arrived.
    pub fn want_at_poll(&mut self, frame: u64, now_ns: u64) {
        if self.pace.poll_is_urgent(frame) { _ = self.request() } else { self.want_at_frame_end(frame, now_ns) }
    }

    /// Asks for all that has been submitted.
    pub fn request(&mut self) -> Ticket {
        self.wants_read |= self.backlog > 0;
        Ticket(self.reads_begun + u64::from(self.backlog > 0))
    }

    pub fn has_served(&self, ticket: Ticket) -> bool {
        self.reads_finished >= ticket.0
    }

    // Reading

    /// Whether [`next_fetch`](Self::next_fetch) would give one.
    pub fn wants_fetch(&self) -> bool {
        self.wants_read && self.reads.len() < MOST_READS
            || self.reads.iter().any(|read| matches!(read.second, SecondFetch::Planned(_)))
    }

    /// A fetch to submit, after the ops that it needs.
    pub fn next_fetch(&mut self) -> Option<Fetch> {
        let largest = self.facts.limits.buffer_size;
        for read in &mut self.reads {
            if let SecondFetch::Planned(plan) = &mut read.second {
                let (fetch, staging) = self.staging.stage(&mut self.ops, std::mem::take(plan), largest);
                read.second = SecondFetch::Sent(staging);
                return Some(fetch);
            }
        }
        self.wants_fetch().then(|| self.begin_read())
    }

    fn begin_read(&mut self) -> Fetch {
        (self.wants_read, self.backlog, self.has_unread_logs) = (false, 0, false);
        self.reads_begun += 1;
        let submissions: Vec<_> = self.pending.extract_if(.., |submission| submission.is_queued).collect();

        let mut counters: Vec<(BufferId, Range<u32>)> = Vec::new();
        for claim in claims(&submissions) {
            let own = claim.first_counter..claim.first_counter + claim.pipeline.sites();
            match counters.iter_mut().find(|(buffer, _)| *buffer == claim.buffer) {
                Some((_, all)) => *all = all.start.min(own.start)..all.end.max(own.end),
                None => counters.push((claim.buffer, own)),
            }
        }
        let (mut plan, mut queries) = (FetchPlan::default(), QueryRead::default());
        let expected = self.expected.map(|bytes| bytes / counters.len().max(1) as u64);
        let buffers = (counters.into_iter())
            .map(|(id, counters)| BufferRead::plan(self.buffers.get(id), counters, expected, &mut plan))
            .collect();
        for pass in submissions.iter().flat_map(|submission| &submission.passes) {
            if let Timer::Queries(pair) = pass.timer {
                queries.include(pair);
            }
        }
        if !self.facts.resolves_late {
            queries.plan(&mut self.queries, &mut plan);
        }
        let (fetch, first) = self.staging.stage(&mut self.ops, plan, self.facts.limits.buffer_size);
        self.reads.push_back(Read { submissions, buffers, queries, first, second: SecondFetch::Unknown });
        fetch
    }

    /// Looks at the fetches that have come back, and gives the oldest read if all of it has.
    ///
    /// `mapped` gives the bytes of a staging buffer, if it has been mapped.
    pub fn receive<B: Deref<Target = [u8]>>(
        &mut self,
        mut mapped: impl FnMut(BufferId) -> Option<B>,
    ) -> Option<Arrival<B>> {
        for read in self.reads.iter_mut().filter(|read| matches!(read.second, SecondFetch::Unknown)) {
            let Some(bytes) = mapped(read.first.id) else { break };
            let mut plan = FetchPlan::default();
            let logged = (read.buffers.iter_mut())
                .map(|buffer| buffer.examine(self.buffers.get(buffer.id), &read.submissions, &bytes, &mut plan));
            self.expected = logged.reduce(|sum, more| [sum[0] + more[0], sum[1] + more[1]]).unwrap_or(self.expected);
            if self.facts.resolves_late {
                read.queries.plan(&mut self.queries, &mut plan);
            }
            read.second = if plan.copies.is_empty() { SecondFetch::Needless } else { SecondFetch::Planned(plan) };
        }

        let oldest = self.reads.front().filter(|_| self.decoder.is_some())?;
        let second = match &oldest.second {
            SecondFetch::Unknown | SecondFetch::Planned(_) => return None,
            SecondFetch::Needless => None,
            SecondFetch::Sent(staging) => Some(mapped(staging.id)?),
        };
        let first = mapped(oldest.first.id)?;
        let (mut read, decoder) = (self.reads.pop_front()?, self.decoder.take()?);

        let timestamps = second.as_deref().filter(|_| self.facts.resolves_late).unwrap_or(&first);
        let mut ticks = Vec::new();
        for submission in &mut read.submissions {
            submission.until_ns = self.finish_times.remove(&submission.id).flatten();
            ticks.extend(submission.passes.iter().map(|pass| match pass.timer {
                Timer::Queries(pair) => read.queries.ticks(&mut self.queries, pair, timestamps),
                _ => [0; 2],
            }));
        }
        Some(Arrival { read, decoder, first, second, ticks, notes: std::mem::take(&mut self.notes) })
    }

    /// Ends a read, and frees what its passes held.
    pub fn finish(&mut self, Receipt { read, decoder }: Receipt) {
        self.decoder = Some(decoder);
        self.reads_finished += 1;
        read.submissions.iter().flat_map(|submission| &submission.passes).for_each(|pass| self.discard(pass));
        if !self.is_lost {
            self.staging.recycle(&mut self.ops, read.first);
            if let SecondFetch::Sent(second) = read.second {
                self.staging.recycle(&mut self.ops, second);
            }
        }
    }

    /// The staging buffer that the oldest read waits for, unless it waits for a fetch to be sent.
    pub fn awaited(&self) -> Option<BufferId> {
        let oldest = self.reads.front()?;
        match &oldest.second {
            SecondFetch::Unknown => Some(oldest.first.id),
            SecondFetch::Sent(second) => Some(second.id),
            SecondFetch::Needless | SecondFetch::Planned(_) => None,
        }
    }

    // When things go wrong

    /// The device is gone, and with it all that had not come back.
    pub fn lose(&mut self) {
        (self.is_lost, self.wants_read, self.backlog, self.has_unread_logs) = (true, false, 0, false);
        self.finish_times.clear();
        let in_flight = std::mem::take(&mut self.reads).into_iter().flat_map(|read| read.submissions);
        for submission in in_flight.chain(std::mem::take(&mut self.pending)) {
            submission.passes.iter().for_each(|pass| self.discard(pass));
        }
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    /// Whether the log of finished work waits for a second fetch, which may be behind unfinished work.
    pub fn is_held_up(&self) -> bool {
        self.reads.front().is_some_and(|read| matches!(read.second, SecondFetch::Planned(_) | SecondFetch::Sent(_)))
    }

    /// The number of the first unfinished submission if it has one, and the labels of the passes that may be in it.
    pub fn unfinished(&self) -> (Option<u64>, Vec<Option<Arc<str>>>) {
        let all = self.reads.iter().flat_map(|read| &read.submissions).chain(&self.pending);
        let mut unfinished = all.filter(|submission| self.finish_times.get(&submission.id) == Some(&None)).peekable();
        let number = unfinished.peek().and_then(|first| first.number);
        let passes = unfinished.take_while(|submission| submission.number == number).flat_map(|first| &first.passes);
        (number, passes.map(|pass| pass.label.clone()).collect())
    }
}
