//! Follows one pass while it is encoded, and gives each dispatch or draw a slot.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::bound::{BoundGroups, GroupBuffers};
use super::driver::{Driver, PendingPass};
use super::gpu::{BoundRun, Objects};
use super::pipeline::Pipeline;
use crate::compat::wgpu;
use crate::engine::{Addressing, BindingCheck, EncodedPass, Timestamps};
use crate::record::{PassKind, printable};

/// What to bind for one dispatch or draw.
pub(super) struct Slot<'a> {
    pub group: u32,
    pub bind_group: &'a wgpu::BindGroup,
    pub offset: Option<u32>,
    pub immediate: Option<u32>,
}

/// A pipeline that the pass has set and that logs, with the slots that the pass has in hand for it.
struct Used {
    pipeline: Arc<Pipeline>,
    slots: Option<BoundRun>,
}

/// A pass that is being encoded. It goes to the engine only for more slots, and so takes no lock for most commands.
pub(crate) struct Recorder {
    /// With no pass in it, nothing will be read, and pipelines get a log in which they print nothing.
    pending: PendingPass,
    /// The set, and the first of the two queries.
    queries: Option<(wgpu::QuerySet, u32)>,
    used: Vec<Used>,
    /// An index into `used`.
    current: Option<usize>,
    commands: u32,
    /// Under `check=races` or `check=input`, the program's buffers.
    groups: Option<BoundGroups>,
    /// The current pipeline, if it checks for races and has bindings that may overlap.
    may_alias: Option<Arc<Pipeline>>,
    /// That of the current pipeline.
    binding_check: Option<Arc<BindingCheck>>,
}

impl Recorder {
    pub fn compute(driver: &Arc<Driver>, descriptor: &wgpu::ComputePassDescriptor) -> Self {
        let timestamps = if descriptor.timestamp_writes.is_some() { Timestamps::Own } else { Timestamps::Free };
        Self::begin(driver, descriptor.label, PassKind::Compute, timestamps)
    }

    pub fn render(driver: &Arc<Driver>, descriptor: &wgpu::RenderPassDescriptor) -> Self {
        let timestamps = match descriptor {
            wgpu::RenderPassDescriptor { timestamp_writes: Some(_), .. } => Timestamps::Own,
            wgpu::RenderPassDescriptor { multiview_mask: Some(_), .. } => Timestamps::Multiview,
            _ => Timestamps::Free,
        };
        Self::begin(driver, descriptor.label, PassKind::Render, timestamps)
    }

    /// For commands whose log is never read.
    pub fn silent(driver: &Arc<Driver>) -> Self {
        let pending = PendingPass { driver: driver.clone(), pass: None };
        Self {
            pending,
            queries: None,
            used: Vec::new(),
            current: None,
            commands: 0,
            groups: None,
            may_alias: None,
            binding_check: None,
        }
    }

    fn begin(driver: &Arc<Driver>, label: Option<&str>, kind: PassKind, timestamps: Timestamps) -> Self {
        let mut recorder = Self::silent(driver);
        let Some(settings) = driver.shared.lock().engine.pass_settings() else { return recorder };
        recorder.groups = ((kind == PassKind::Compute && settings.checks_races()) || settings.checks_input())
            .then(BoundGroups::default);
        let now_ns = driver.shared.now_ns();
        let with_queries = |pass: EncodedPass, objects: &mut Objects| {
            (pass.queries().map(|(set, first)| (objects.query_sets[&set].clone(), first)), Some(pass))
        };
        (recorder.queries, recorder.pending.pass) =
            driver.drive(|engine| engine.begin_pass(settings, label, kind, timestamps, now_ns), with_queries);
        recorder
    }

    /// The descriptor with our timestamps in it, if the pass has any.
    pub fn timed_compute<'a>(&'a self, given: &wgpu::ComputePassDescriptor<'a>) -> wgpu::ComputePassDescriptor<'a> {
        let ours = self.queries.as_ref().map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(*first),
            end_of_pass_write_index: Some(first + 1),
        });
        wgpu::ComputePassDescriptor { timestamp_writes: ours.or(given.timestamp_writes.clone()), ..given.clone() }
    }

    pub fn timed_render<'a>(&'a self, given: &wgpu::RenderPassDescriptor<'a>) -> wgpu::RenderPassDescriptor<'a> {
        let ours = self.queries.as_ref().map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(*first),
            end_of_pass_write_index: Some(first + 1),
        });
        wgpu::RenderPassDescriptor { timestamp_writes: ours.or(given.timestamp_writes.clone()), ..given.clone() }
    }

    /// `None` stands for a pipeline that the debugger does not know.
    pub(super) fn set_pipeline(&mut self, pipeline: Option<&Arc<Pipeline>>) {
        self.may_alias = pipeline.filter(|pipeline| pipeline.writable.len() > 1).cloned();
        self.binding_check = pipeline.and_then(|pipeline| pipeline.binding_check.clone());
        self.use_pipeline(pipeline);
    }

    /// The program has set a group. `buffers` is asked only if they matter.
    #[inline]
    pub(crate) fn set_buffers(&mut self, index: u32, buffers: impl FnOnce() -> Option<GroupBuffers>, offsets: &[u32]) {
        if let Some(groups) = &mut self.groups {
            groups.set(index, buffers(), offsets);
        }
    }

    /// Changes to the form of the pipeline whose slots say how its bindings now overlap.
    #[cold]
    fn follow_aliases(&mut self, pipeline: &Arc<Pipeline>) {
        let driver = &self.pending.driver;
        let aliases = self.groups.as_ref().and_then(|groups| groups.aliases(&pipeline.writable));
        if aliases.is_none() && self.pending.pass.is_some() {
            driver.shared.note(format!(
                "{}: check=races takes its bindings for different buffers, since it cannot see them all; \
                 with the explicit runtime, make bind groups with Debugger::create_bind_group",
                printable(pipeline.info.shader_name())
            ));
        }
        let aliased = pipeline.with_aliases(aliases.unwrap_or_default(), || driver.pipelines.fetch_add(1, Relaxed));
        self.use_pipeline(Some(&aliased));
    }

    fn use_pipeline(&mut self, pipeline: Option<&Arc<Pipeline>>) {
        self.current = pipeline.and_then(|pipeline| {
            if pipeline.access.is_some()
                && let Some(known) = self.used.iter().rposition(|used| Arc::ptr_eq(&used.pipeline, pipeline))
            {
                return Some(known);
            }
            if let Some(pass) = &mut self.pending.pass {
                pass.add_pipeline(&pipeline.info);
            }
            pipeline.access.as_ref()?;
            self.used.push(Used { pipeline: pipeline.clone(), slots: None });
            Some(self.used.len() - 1)
        });
    }

    /// Counts a dispatch or draw, and gives its number. One whose pipeline does not log needs no more.
    #[inline]
    pub(super) fn count_command(&mut self) -> u32 {
        let command = self.commands;
        self.commands = command.saturating_add(1);
        if self.binding_check.is_some() {
            self.check_bindings(command);
        }
        command
    }

    #[cold]
    fn check_bindings(&mut self, command: u32) {
        if let (Some(check), Some(groups), Some(pass)) = (&self.binding_check, &self.groups, &mut self.pending.pass) {
            pass.check_bindings(check, command, |binding| groups.bytes(binding));
        }
    }

    /// Counts a dispatch or draw, and gives what to bind for it if its pipeline logs.
    #[inline]
    pub(super) fn next_command(&mut self) -> Option<Slot<'_>> {
        let slot = self.next_slot();
        let (Used { pipeline, slots }, gpu) = (&self.used[self.current?], &self.pending.driver.gpu);
        let access = pipeline.access.as_ref()?;
        let (bind_group, slot, stride) = match slots.as_ref().zip(slot) {
            Some((slots, slot)) => {
                (slots.bind_group(slot, |window| access.bind_group(gpu, window)), slot, slots.run.slot_stride)
            }
            None => (pipeline.silent_group.get_or_init(|| access.bind_group(gpu, pipeline.silent_window(gpu))), 0, 0),
        };
        Some(Slot {
            group: access.placement.binding.group,
            bind_group,
            offset: (access.placement.addressing == Addressing::Offset).then_some(slot * stride),
            immediate: (access.placement.addressing == Addressing::Immediate).then_some(slot),
        })
    }

    /// [`next_command`](Self::next_command) for a caller that makes the bind group itself. `pipeline` is
    /// the current one, which gets a log even if it has nothing to say.
    pub(super) fn next_window<'a>(&'a mut self, pipeline: &'a Pipeline) -> wgpu::BufferBinding<'a> {
        let slot = self.next_slot();
        match self.current.and_then(|current| self.used[current].slots.as_ref()).zip(slot) {
            Some((slots, slot)) => slots.window(slot),
            None => pipeline.silent_window(&self.pending.driver.gpu),
        }
    }

    #[inline]
    fn next_slot(&mut self) -> Option<u32> {
        let command = self.count_command();
        if let Some(pipeline) = self.may_alias.clone() {
            self.follow_aliases(&pipeline);
        }
        let (used, PendingPass { driver, pass }) = (&mut self.used[self.current?], &mut self.pending);
        let pass = pass.as_mut()?;
        if used.slots.as_ref().is_none_or(|slots| slots.run.slots.is_empty()) {
            used.slots = take_slots(driver, pass, &used.pipeline);
        }
        let run = &mut used.slots.as_mut()?.run;
        pass.add_command(run.claim, command);
        run.slots.next()
    }

    /// Ends the pass. The result is for [`Driver::submit`].
    pub(crate) fn finish(&mut self) -> PendingPass {
        PendingPass { driver: self.pending.driver.clone(), pass: self.pending.pass.take() }
    }
}

#[cold]
fn take_slots(driver: &Driver, pass: &mut EncodedPass, pipeline: &Pipeline) -> Option<BoundRun> {
    let (info, addressing) = (&pipeline.info, pipeline.access.as_ref()?.placement.addressing);
    Some(driver.drive(|engine| engine.take_slots(pass, info), |run, objects| objects.bind(run, info.id, addressing)))
}
