//! The passes that have been encoded and not yet read, and what is known of each.
//!
//! A snapshot *covers* a pass that ran before it. Where the runtime sees the submission, that is
//! plain. Otherwise the pass is *watched*: its callback says that it is done, and the order of that
//! callback and the snapshot's marker says which came first. A pass that stays in doubt is looked
//! for again by the next snapshot.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::events::{Event, Events, Stamp};
use super::table::Table;
use crate::host::recorder::EncodedPass;
use crate::record::Command;

pub(crate) type PassId = u64;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// It may be submitted at any time, unseen.
    Watched,
    /// Its submission has begun, and has not returned.
    Submitting,
    /// Any snapshot from now on covers it.
    Submitted,
    /// A snapshot that covers it is on its way.
    Claimed,
}

pub(super) struct Entry {
    pub pass: EncodedPass,
    stage: Stage,
    /// Its place in the order of execution.
    number: Option<u64>,
    pub submission: Option<u64>,
    /// A moment before it can have started.
    pub from_ns: u64,
    pub done: Option<Stamp>,
    /// What it is known to have logged.
    pub commands: Vec<Command>,
}

/// A pass that a snapshot may cover.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub id: PassId,
    certain: bool,
}

/// What a snapshot taken now could gain.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gain {
    Nothing,
    /// Only passes that an earlier snapshot looked for, and that may still be unsubmitted.
    Doubtful,
    /// A pass that is done, though the snapshots on their way may turn out to cover it.
    Likely,
    /// Passes that no snapshot has looked for.
    Fresh,
}

struct Submission {
    number: u64,
    at_ns: u64,
    passes: Range<PassId>,
}

pub(crate) struct Ledger {
    pub(super) entries: Table<Entry>,
    next_id: PassId,
    /// Shared by all devices, so that their logs can be joined.
    pass_numbers: Arc<AtomicU64>,
    next_submission: u64,
    unfinished: VecDeque<Submission>,
    /// The watched passes that were done since the last submission was.
    unattributed: Vec<PassId>,
    markers: BTreeMap<u64, Stamp>,
    fresh: bool,
    /// Whether a pass that can log has been encoded, submitted or finished since the last snapshot.
    fresh_logs: bool,
    /// Whether that snapshot left one in doubt, which any later submission may have.
    doubtful_logs: bool,
    /// The passes, and their commands by the dozen, that are known submitted and not yet claimed.
    backlog: usize,
}

impl Ledger {
    pub fn new(pass_numbers: Arc<AtomicU64>) -> Self {
        Self {
            entries: Table::default(),
            next_id: 0,
            pass_numbers,
            next_submission: 0,
            unfinished: VecDeque::new(),
            unattributed: Vec::new(),
            markers: BTreeMap::new(),
            fresh: false,
            fresh_logs: false,
            doubtful_logs: false,
            backlog: 0,
        }
    }

    pub fn add_watched(&mut self, pass: EncodedPass, now_ns: u64) -> PassId {
        self.fresh = true;
        self.fresh_logs |= pass.logs();
        self.add(pass, Stage::Watched, None, now_ns)
    }

    fn add(&mut self, pass: EncodedPass, stage: Stage, submission: Option<u64>, from_ns: u64) -> PassId {
        let number = submission.map(|_| self.pass_numbers.fetch_add(1, Relaxed));
        let entry = Entry { pass, stage, number, submission, from_ns, done: None, commands: Vec::new() };
        self.entries.push(self.next_id, entry);
        self.next_id += 1;
        self.next_id - 1
    }

    /// Numbers a submission of `passes`, and perhaps of watched ones.
    pub fn begin_submission(&mut self, passes: Vec<EncodedPass>, now_ns: u64) -> (u64, Range<PassId>) {
        let (number, first) = (self.next_submission, self.next_id);
        self.next_submission += 1;
        if self.unfinished.is_empty() {
            self.unattributed.clear();
        }
        for pass in passes {
            self.add(pass, Stage::Submitting, Some(number), now_ns);
        }
        self.unfinished.push_back(Submission { number, at_ns: now_ns, passes: first..self.next_id });
        (number, first..self.next_id)
    }

    pub fn end_submission(&mut self, passes: Range<PassId>) {
        self.fresh = true;
        self.fresh_logs |= self.doubtful_logs;
        for (_, entry) in self.entries.range_mut(passes) {
            entry.stage = Stage::Submitted;
            self.fresh_logs |= entry.pass.logs();
            self.backlog += entry.weight();
        }
    }

    pub fn catch_up(&mut self, events: &Events) {
        for (event, stamp) in events.take() {
            match event {
                Event::PassDone(id) => self.pass_done(id, stamp),
                Event::PassDropped(id) => _ = self.entries.remove(id),
                Event::SubmissionDone(number) => self.submission_done(number, stamp),
                Event::Marker(snapshot) => _ = self.markers.insert(snapshot, stamp),
            }
        }
    }

    fn pass_done(&mut self, id: PassId, stamp: Stamp) {
        let Some(entry) = self.entries.get_mut(id) else { return };
        entry.number.get_or_insert_with(|| self.pass_numbers.fetch_add(1, Relaxed));
        (entry.stage, entry.done) = (Stage::Submitted, Some(stamp));
        self.fresh_logs |= entry.pass.logs();
        self.backlog += entry.weight();
        if !self.unfinished.is_empty() {
            self.unattributed.push(id);
        }
    }

    fn submission_done(&mut self, number: u64, stamp: Stamp) {
        let index = self.unfinished.iter().position(|submission| submission.number == number);
        let Some(submission) = index.and_then(|index| self.unfinished.remove(index)) else { return };
        self.entries.range_mut(submission.passes.clone()).for_each(|(_, entry)| entry.done = Some(stamp));
        for id in self.unattributed.drain(..).filter(|&id| id < submission.passes.start) {
            if let Some(entry) = self.entries.get_mut(id) {
                (entry.submission, entry.from_ns) = (Some(number), submission.at_ns);
            }
        }
    }

    /// How much that has run is waiting for a snapshot, in passes or the like.
    pub fn backlog(&self) -> usize {
        self.backlog
    }

    pub(super) fn has_fresh_logs(&self) -> bool {
        self.fresh_logs
    }

    pub(super) fn gain(&self) -> Gain {
        if !self.entries.iter().rev().any(|(_, entry)| entry.is_waiting()) {
            Gain::Nothing
        } else if self.fresh {
            Gain::Fresh
        } else if self.entries.iter().any(|(_, entry)| entry.stage == Stage::Submitted) {
            Gain::Likely
        } else {
            Gain::Doubtful
        }
    }

    /// The passes for a snapshot that is about to be submitted, each of which is shown to `visit`.
    pub(super) fn claim(&mut self, mut visit: impl FnMut(&EncodedPass)) -> Vec<Candidate> {
        (self.fresh, self.fresh_logs, self.doubtful_logs, self.backlog) = (false, false, false, 0);
        let claim = |(id, entry): (PassId, &mut Entry)| {
            visit(&entry.pass);
            let certain = entry.stage == Stage::Submitted;
            if certain {
                entry.stage = Stage::Claimed;
            }
            self.doubtful_logs |= !certain && entry.pass.logs();
            Candidate { id, certain }
        };
        self.entries.range_mut(0..self.next_id).filter(|(_, entry)| entry.is_waiting()).map(claim).collect()
    }

    pub(super) fn take_marker(&mut self, snapshot: u64) -> Option<Stamp> {
        self.markers.remove(&snapshot)
    }

    /// Takes out a pass that has been read, with its number.
    pub(super) fn settle(&mut self, id: PassId) -> Option<(u64, Entry)> {
        let entry = self.entries.remove(id)?;
        self.backlog = self.backlog.saturating_sub(if entry.stage == Stage::Submitted { entry.weight() } else { 0 });
        Some((entry.number.unwrap_or_else(|| self.pass_numbers.fetch_add(1, Relaxed)), entry))
    }

    /// The first unfinished submission if it is known, and the labels of the passes that may be in it.
    #[cfg(not(target_family = "wasm"))]
    pub fn unfinished(&self) -> (Option<u64>, Vec<Option<Arc<str>>>) {
        let submission = self.unfinished.front();
        let end = submission.map_or(PassId::MAX, |submission| submission.passes.end);
        let passes = self.entries.iter().filter(|(id, entry)| *id < end && entry.done.is_none());
        (submission.map(|submission| submission.number), passes.map(|(_, entry)| entry.pass.label.clone()).collect())
    }
}

impl Entry {
    fn is_waiting(&self) -> bool {
        matches!(self.stage, Stage::Watched | Stage::Submitted)
    }

    fn weight(&self) -> usize {
        1 + self.pass.stretches.iter().map(|stretch| stretch.count as usize).sum::<usize>() / 12
    }
}

impl Candidate {
    pub fn is_in_doubt(self) -> bool {
        !self.certain
    }

    /// Whether the callbacks show that the pass ran before the snapshot that has this marker.
    pub fn is_covered(self, entry: &Entry, marker: Option<Stamp>) -> bool {
        self.certain || entry.done.zip(marker).is_some_and(|(done, marker)| done.surely_precedes(marker))
    }
}
