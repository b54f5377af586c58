//! A pass, from the start of its encoding until it has been read.

use std::sync::Arc;

use super::bindings::{BindingCheck, Misfit};
use super::ops::{BufferId, QuerySetId};
use super::pipeline::PipelineInfo;
use crate::options::{Binding, Options};
use crate::profile::Elapsed;
use crate::record::{PassKind, Pipeline};

/// What a session says to a pass that begins now.
#[derive(Clone)]
pub struct PassSettings {
    pub(super) options: Arc<Options>,
    /// Rises with each change of the options.
    pub(super) version: u64,
    pub(super) frame: u64,
}

impl PassSettings {
    pub fn checks_races(&self) -> bool {
        self.options.check.races
    }

    pub fn checks_input(&self) -> bool {
        self.options.check.input
    }
}

/// Whether the debugger may put its timestamps around a pass.
#[derive(Clone, Copy, PartialEq)]
pub enum Timestamps {
    Free,
    /// The program has its own there, and a pass has room for one pair.
    Own,
    /// A multiview pass writes one for each view, which would run into the next pass's queries.
    Multiview,
}

/// Two neighbouring queries.
#[derive(Clone, Copy)]
pub(super) struct QueryPair {
    pub set: QuerySetId,
    pub first: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Timer {
    Queries(QueryPair),
    /// There are no queries to be had, so it gets the wall time of its submission.
    Wall,
    /// It is not timed, for this reason.
    Untimed(Elapsed),
}

/// A pass's hold on one lane of a log buffer.
pub(super) struct Claim {
    pub buffer: BufferId,
    pub lane: u32,
    pub pipeline: Arc<PipelineInfo>,
    pub first_counter: u32,
    /// How many of the lane's blocks the pass has been given.
    pub blocks: usize,
    /// For each slot of the lane that has been used, in order, the number of its dispatch or draw.
    pub commands: Vec<u32>,
}

/// What the engine knows of one pass. The driver holds it while the program does, and then gives it
/// to [`DeviceState::submit`](super::DeviceState::submit) or [`discard`](super::DeviceState::discard):
/// until then its slots and queries stay taken.
pub struct EncodedPass {
    pub(super) label: Option<Arc<str>>,
    pub(super) kind: PassKind,
    pub(super) settings: PassSettings,
    /// Whether the `pass` and `frame` settings let it print.
    pub(super) prints: bool,
    pub(super) encoded_ns: u64,
    pub(super) timer: Timer,
    pub(super) pipelines: Vec<Arc<Pipeline>>,
    pub(super) claims: Vec<Claim>,
    pub(super) misfits: Vec<Misfit>,
}

impl EncodedPass {
    /// The set and the index for its first timestamp. The second goes at the next index.
    pub fn queries(&self) -> Option<(QuerySetId, u32)> {
        match self.timer {
            Timer::Queries(pair) => Some((pair.set, pair.first)),
            _ => None,
        }
    }

    /// Lists a pipeline that the pass has set.
    pub fn add_pipeline(&mut self, pipeline: &PipelineInfo) {
        if !self.pipelines.iter().rev().any(|known| Arc::ptr_eq(known, &pipeline.record)) {
            self.pipelines.push(pipeline.record.clone());
        }
    }

    /// Says that the next slot of [`SlotRun::claim`](super::SlotRun) went to this dispatch or draw.
    #[inline]
    pub fn add_command(&mut self, claim: usize, command: u32) {
        self.claims[claim].commands.push(command);
    }

    /// Judges one dispatch or draw. `bytes` gives the size of what is bound, where the driver knows it.
    pub fn check_bindings(&mut self, check: &BindingCheck, command: u32, bytes: impl Fn(Binding) -> Option<u64>) {
        check.judge(&mut self.misfits, command, bytes);
    }

    /// About how much of the pools it holds, where a pass with few commands counts as one.
    pub(super) fn weight(&self) -> usize {
        1 + self.claims.iter().map(|claim| claim.commands.len()).sum::<usize>() / 12
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SubmissionId(pub u64);

/// Passes that went to the queue together.
pub(super) struct Submission {
    pub id: SubmissionId,
    /// Its place among the device's submissions, if the driver saw all of them.
    pub number: Option<u64>,
    /// The number of its first pass.
    pub first_pass: u64,
    pub passes: Vec<EncodedPass>,
    /// A moment before it can have started.
    pub from_ns: u64,
    /// A moment after it finished, once one is known.
    pub until_ns: Option<u64>,
    /// Whether the queue has it, so that any fetch from now on comes after it.
    pub is_queued: bool,
}
