//! A program and a driver whose every step a test chooses, as many threads might interleave them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use super::gpu::Gpu;
use crate::engine::{
    Arrival, BufferId, DeviceFacts, DeviceState, Echo, EncodedPass, Fetch, Limits, PipelineInfo, QuerySetId,
    SessionState, SlotRun, SubmissionId, Ticket, Timestamps,
};
use crate::instrument::instrument_wgsl;
use crate::record::{Kind, Log, PassKind, Shader, Stage};

static SHADER: LazyLock<Arc<Shader>> = LazyLock::new(|| {
    let source = "@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {
        console.log(i); console.assert(false, i); var n = i; while n != 7u { n *= n; }
    }";
    instrument_wgsl(source).unwrap().shader().clone()
});

/// A site of [`SHADER`], and the words in its records.
fn site(kind: Kind) -> (usize, usize) {
    let site = SHADER.sites().iter().position(|site| site.kind == kind).unwrap();
    (site, SHADER.fixed_words(site).unwrap())
}

pub const LIMITS: Limits = Limits {
    bind_groups: 4,
    bind_groups_plus_vertex_buffers: 24,
    storage_buffers: [8; 3],
    dynamic_storage_buffers: 4,
    storage_binding_size: 128 << 20,
    // A first buffer then has only 32 slots, so that they often run out.
    storage_offset_alignment: 2048,
    buffer_size: 256 << 20,
};

#[derive(Clone, Copy, Debug)]
pub struct Dispatch {
    pub pipeline: usize,
    pub prints: u32,
    pub failures: u32,
    pub hangs: bool,
}

/// Each `usize` chooses among the things that are ready for that step.
#[derive(Clone, Debug)]
pub enum Step {
    BeginPass,
    Encode(usize, Dispatch, u32),
    DropPass(usize),
    Announce(usize, usize),
    Execute(usize),
    ConfirmQueued(usize),
    ChangeSettings,
    WantLogs,
    Request,
    PlanFetch,
    SendFetch(usize),
    MapFetch(usize),
    Receive,
    Decode,
}

struct Encoded {
    name: u32,
    pass: EncodedPass,
    runs: BTreeMap<usize, SlotRun>,
    commands: Vec<(Dispatch, BufferId, u64)>,
}

/// A pass's name, its queries, and each of its dispatches with the buffer and offset that it binds.
type Work = (u32, Option<(QuerySetId, u32)>, Vec<(Dispatch, BufferId, u64)>);

struct Submission {
    id: SubmissionId,
    passes: Vec<Work>,
}

/// What one pass did, or is said to have done.
#[derive(Debug, Default, PartialEq)]
pub struct Account {
    prints: u64,
    failures: u64,
    hung: BTreeSet<u32>,
    gpu_ns: Option<u64>,
}

pub struct World {
    pub gpu: Gpu,
    pub device: DeviceState,
    session: SessionState,
    pipelines: Vec<Arc<PipelineInfo>>,
    passes_begun: u32,
    open: Vec<Encoded>,
    announced: Vec<Submission>,
    executed: Vec<Submission>,
    planned: Vec<Fetch>,
    sent: Vec<Fetch>,
    arrival: Option<Arrival<Vec<u8>>>,
    /// Each with the passes that were queued before it.
    tickets: Vec<(Ticket, Vec<u32>)>,
    queued: Vec<u32>,
    /// The pass and the command behind each value that was logged, until a record has shown it.
    values: Vec<Option<(u32, u32)>>,
    pub done: BTreeMap<u32, Account>,
    pub reported: BTreeMap<u32, Account>,
    pub dropped_records: u64,
}

fn pick<T>(items: &mut Vec<T>, choice: usize) -> Option<T> {
    (!items.is_empty()).then(|| items.remove(choice % items.len()))
}

impl World {
    pub fn new(settings: &str, is_metal: bool) -> Self {
        let options = settings.parse().unwrap();
        let (resolves_late, has_few_query_sets) = (is_metal, is_metal);
        let facts = DeviceFacts {
            limits: LIMITS,
            best_limits: LIMITS,
            ns_per_tick: Some(1.0),
            resolves_late,
            has_few_query_sets,
        };
        Self {
            gpu: Gpu::default(),
            device: DeviceState::new(facts, &options),
            session: SessionState::new(options, Echo::Never),
            pipelines: (0..3).map(|id| PipelineInfo::new(id, None, [(Stage::Compute, SHADER.clone())])).collect(),
            passes_begun: 0,
            open: Vec::new(),
            announced: Vec::new(),
            executed: Vec::new(),
            planned: Vec::new(),
            sent: Vec::new(),
            arrival: None,
            tickets: Vec::new(),
            queued: Vec::new(),
            values: Vec::new(),
            done: BTreeMap::new(),
            reported: BTreeMap::new(),
            dropped_records: 0,
        }
    }

    pub fn step(&mut self, step: Step) {
        self.try_step(step);
        self.gpu.run(self.device.take_ops());
        for (_, passes) in self.tickets.extract_if(.., |(ticket, _)| self.device.has_served(*ticket)) {
            assert!(passes.iter().all(|name| self.reported.contains_key(name)), "a request was served too soon");
        }
    }

    /// Gives `None` if nothing was ready for the step.
    fn try_step(&mut self, step: Step) -> Option<()> {
        match step {
            Step::BeginPass => {
                let (name, settings) = (self.passes_begun, self.session.pass_settings()?);
                let pass =
                    self.device.begin_pass(settings, Some(&name.to_string()), PassKind::Compute, Timestamps::Free, 0);
                self.open.push(Encoded { name, pass, runs: BTreeMap::new(), commands: Vec::new() });
                self.passes_begun += 1;
            }
            Step::Encode(choice, dispatch, times) => {
                let mut encoded = pick(&mut self.open, choice)?;
                (0..times).for_each(|_| self.encode(&mut encoded, dispatch));
                self.open.push(encoded);
            }
            Step::DropPass(choice) => self.device.discard(&pick(&mut self.open, choice)?.pass),
            Step::Announce(choice, count) => {
                let chosen = std::iter::from_fn(|| pick(&mut self.open, choice)).take(count);
                let (passes, ours): (Vec<_>, _) = chosen
                    .map(|Encoded { name, pass, commands, .. }| {
                        let queries = pass.queries();
                        (pass, (name, queries, commands))
                    })
                    .unzip();
                let first = self.session.number_passes(passes.len());
                self.announced.push(Submission { id: self.device.submit(passes, first, None, 0), passes: ours });
            }
            Step::Execute(choice) => {
                let submission = pick(&mut self.announced, choice)?;
                self.execute(&submission);
                self.executed.push(submission);
            }
            Step::ConfirmQueued(choice) => {
                let submission = pick(&mut self.executed, choice)?;
                self.device.queued(submission.id);
                self.queued.extend(submission.passes.iter().map(|&(name, ..)| name));
            }
            Step::ChangeSettings => self.session.set_options((**self.session.options()).clone()),
            Step::WantLogs => self.device.want_logs(),
            Step::Request => self.tickets.push((self.device.request(), self.queued.clone())),
            Step::PlanFetch => self.planned.push(self.device.next_fetch()?),
            Step::SendFetch(choice) => {
                let fetch = pick(&mut self.planned, choice)?;
                self.gpu.copy(&fetch);
                self.sent.push(fetch);
            }
            Step::MapFetch(choice) => self.gpu.map(&pick(&mut self.sent, choice)?),
            Step::Receive => {
                let arrival = self.device.receive(|staging| self.gpu.mapped.get(&staging).cloned())?;
                assert!(self.arrival.replace(arrival).is_none(), "two reads were handed out at once");
            }
            Step::Decode => {
                let (batch, receipt) = self.arrival.take()?.decode(1 << 40);
                assert_eq!(batch.failures, batch.log.ensure_ok().err().map_or(0, |failures| failures.count));
                self.report(&batch.log);
                self.device.finish(receipt);
            }
        }
        Some(())
    }

    fn encode(&mut self, Encoded { pass, runs, commands, .. }: &mut Encoded, dispatch: Dispatch) {
        if runs.get(&dispatch.pipeline).is_none_or(|run| run.slots.is_empty()) {
            runs.insert(dispatch.pipeline, self.device.take_slots(pass, &self.pipelines[dispatch.pipeline]));
        }
        let run = runs.get_mut(&dispatch.pipeline).unwrap();
        pass.add_command(run.claim, commands.len() as u32);
        commands.push((dispatch, run.buffer, u64::from(run.slots.next().unwrap() * run.slot_stride)));
    }

    fn execute(&mut self, submission: &Submission) {
        for (name, queries, commands) in &submission.passes {
            let account = self.done.entry(*name).or_default();
            if let &Some((set, first)) = queries {
                self.gpu.time(set, first, *account.gpu_ns.insert(u64::from(*name) + 1));
            }
            for (index, &(dispatch, buffer, offset)) in (0..).zip(commands) {
                let mut window = self.gpu.bind(buffer, offset);
                assert!(!window.is_hung(), "a slot was used again with its flag still set");
                let calls = [
                    (Kind::Log, dispatch.prints),
                    (Kind::Assert, dispatch.failures),
                    (Kind::Hang, dispatch.hangs.into()),
                ];
                for (kind, count) in calls {
                    let (site, len) = site(kind);
                    for _ in 0..count {
                        let value = self.values.len() as u32;
                        self.values.push(Some((*name, index)));
                        if kind == Kind::Log { window.print(site, len, value) } else { window.fail(site, len, value) }
                    }
                    *(if kind == Kind::Log { &mut account.prints } else { &mut account.failures }) += u64::from(count);
                }
                if dispatch.hangs {
                    window.flag_as_hung();
                    account.hung.insert(index);
                }
            }
        }
    }

    fn report(&mut self, log: &Log) {
        assert_eq!(log.notes(), [""; 0]);
        for pass in log.passes() {
            let name: u32 = pass.label.as_deref().unwrap().parse().unwrap();
            let hung = pass.commands.iter().filter(|command| command.hung).map(|command| command.index).collect();
            let mut account = Account { hung, gpu_ns: pass.timing.gpu_ns(), ..Account::default() };
            let mut add =
                |kind, count| *(if kind == Kind::Log { &mut account.prints } else { &mut account.failures }) += count;
            for record in pass.records() {
                let origin = self.values[*record.words().last().unwrap() as usize].take();
                assert_eq!(origin, Some((name, record.command().index)), "a record came twice, or in the wrong place");
                add(record.kind(), 1);
            }
            for dropped in log.dropped().iter().filter(|dropped| dropped.pass == Some(pass.number)) {
                add(dropped.site().kind, dropped.count);
                if dropped.site().kind == Kind::Log {
                    self.dropped_records += dropped.count;
                }
            }
            assert!(self.reported.insert(name, account).is_none(), "a pass came twice");
        }
    }

    /// Lets all that has been announced run, and reads it.
    pub fn settle(&mut self) {
        (0..self.announced.len()).for_each(|_| self.step(Step::Execute(0)));
        (0..self.executed.len()).for_each(|_| self.step(Step::ConfirmQueued(0)));
        self.step(Step::Request);
        for _ in 0..1000 {
            if self.tickets.is_empty() {
                return;
            }
            [Step::PlanFetch, Step::SendFetch(0), Step::MapFetch(0), Step::Receive, Step::Decode]
                .into_iter()
                .for_each(|step| self.step(step));
        }
        panic!("a request is never served");
    }
}
