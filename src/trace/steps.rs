//! The steps of one invocation, and the ways to move among them.

use std::sync::OnceLock;

use super::machine::{Machine, Records, depth, event};
use super::state::State;
use crate::record::debug_info::Event;
use crate::record::{Invocation, Kind, Log, Record, Site};

/// No state is further than this from one that is kept.
const CHECKPOINT_STEPS: usize = 1 << 15;

/// All that one invocation did, in order: its steps, with its prints and failures in their places.
///
/// Each is a [`Record`], and is known by its number here. Fragments that cover one pixel each have their own trace.
pub struct Trace<'a> {
    first: Record<'a>,
    records: Records<'a>,
    checkpoints: OnceLock<Vec<Machine>>,
}

impl<'a> Trace<'a> {
    /// The recorded invocations of a log, in its order.
    pub fn all(log: &'a Log) -> Vec<Self> {
        let mut traces = Vec::<Self>::new();
        for (pass, command) in log.passes().iter().flat_map(|pass| pass.commands.iter().map(move |it| (pass, it))) {
            let mut is_open = false;
            for (index, record) in command.records(pass, 0..command.record_count()).enumerate() {
                let open = traces.last_mut().filter(|open| is_open && open.invocation() == record.invocation());
                match (record.depth(), open) {
                    (Some(0), _) if matches!(event(record), Some(Event::Enter(_))) => {
                        let records = Records { pass, command, range: index..index + 1 };
                        traces.push(Self { first: record, records, checkpoints: OnceLock::new() });
                        is_open = true;
                    }
                    (Some(_), Some(open)) => open.records.range.end += 1,
                    _ => is_open = false,
                }
            }
        }
        traces
    }

    /// Whose steps they are.
    pub fn invocation(&self) -> Invocation {
        self.first.invocation()
    }

    /// The step at which its entry point starts.
    pub fn first(&self) -> Record<'a> {
        self.first
    }

    /// Where it starts among the records of its command.
    pub(crate) fn start(&self) -> usize {
        self.records.range.start
    }

    /// The number of its last step.
    pub fn last(&self) -> usize {
        self.records.range.len() - 1
    }

    /// The step with this number.
    pub fn get(&self, step: usize) -> Option<Record<'a>> {
        self.records.get(step)
    }

    /// Its steps from one on, with their numbers.
    pub fn from(&self, step: usize) -> impl Iterator<Item = (usize, Record<'a>)> + use<'a> {
        (step..).zip(self.records.from(step))
    }

    /// Its steps before one, the latest first.
    pub fn before(&self, step: usize) -> impl Iterator<Item = (usize, Record<'a>)> {
        (0..step).rev().filter_map(|step| Some((step, self.get(step)?)))
    }

    /// The calls and the variables just before a step.
    pub fn state_at(&self, step: usize) -> State<'a> {
        let (declared, step) = (self.first.shader().variables(), step.min(self.last()));
        let checkpoints = self.checkpoints.get_or_init(|| {
            let mut machine = Machine::new(declared.len());
            let at = |step| {
                machine.run_to(&self.records, step);
                machine.clone()
            };
            (0..=self.last()).step_by(CHECKPOINT_STEPS).map(at).collect()
        });
        let mut machine = checkpoints[step / CHECKPOINT_STEPS].clone();
        machine.run_to(&self.records, step);
        State { records: self.records.clone(), declared, machine }
    }

    /// Whether a statement starts with the steps of this site. Those are the places for breakpoints.
    pub fn starts_statement(site: &Site) -> bool {
        site.step.as_ref().is_some_and(|step| step.opens)
    }

    /// Stepping stops at statements and failures, and where the log filled.
    pub(crate) fn is_stop(record: Record) -> bool {
        Self::starts_statement(record.site()) || record.kind().is_failure() || record.site().has_chunks()
    }

    fn depth(&self, step: usize) -> usize {
        self.get(step).map_or(0, depth)
    }

    /// The next statement, inside a call too.
    pub fn step_in(&self, step: usize) -> Option<usize> {
        self.from(step + 1).find(|&(_, record)| Self::is_stop(record)).map(|(step, _)| step)
    }

    /// The next statement of this call, or of its callers.
    pub fn step_over(&self, step: usize) -> Option<usize> {
        let own = self.depth(step);
        self.from(step + 1).find(|&(_, record)| Self::is_stop(record) && depth(record) <= own).map(|(step, _)| step)
    }

    /// The caller's next step, which may finish the statement that made the call.
    pub fn step_out(&self, step: usize) -> Option<usize> {
        let own = self.depth(step);
        self.from(step + 1).find(|&(_, record)| depth(record) < own).map(|(step, _)| step)
    }

    /// The statement before, in this call or its callers.
    pub fn step_back(&self, step: usize) -> Option<usize> {
        let own = self.depth(step);
        self.before(step).find(|&(_, record)| Self::is_stop(record) && depth(record) <= own).map(|(step, _)| step)
    }

    /// Whether it is a failure, or a step with a NaN among its values.
    pub fn is_trouble(record: Record) -> bool {
        let mut has_nan = false;
        if record.kind() == Kind::Step {
            record.values().for_each(|value| value.for_each_number(&mut |number| has_nan |= number.as_f64().is_nan()));
        }
        has_nan || record.kind().is_failure()
    }
}
