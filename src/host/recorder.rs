//! Follows one pass while it is encoded, and gives each dispatch or draw a slot.

use std::sync::Arc;

use super::gpu::page::{Page, Run};
use super::gpu::queries::QueryPair;
use super::pipeline::{Access, Addressing, Pipeline};
use super::runtime::Core;
use crate::record::{self, PassKind};
use crate::wgpu;

/// The most slots that a pass takes at once, and so the most that it can leave unused.
const LONGEST_RUN: u32 = 256;

/// What to bind for one dispatch or draw.
pub(crate) struct Slot<'a> {
    pub group: u32,
    pub bind_group: &'a wgpu::BindGroup,
    pub offset: Option<u32>,
    pub immediate: Option<u32>,
}

impl<'a> Slot<'a> {
    fn new(access: &Access, bind_group: &'a wgpu::BindGroup, slot: u32, offset: u64) -> Self {
        Self {
            group: access.binding.group,
            bind_group,
            offset: (access.addressing == Addressing::Offset).then_some(offset as u32),
            immediate: (access.addressing == Addressing::Immediate).then_some(slot),
        }
    }
}

/// A pass that has been encoded. Dropping it gives back its slots and queries.
pub(crate) struct EncodedPass {
    pub(super) label: Option<Arc<str>>,
    pub(super) kind: PassKind,
    pub(super) frame: u64,
    pub(super) encoded_ns: u64,
    pub(super) timer: Timer,
    /// Whether it began after the debugger was detached, and so is never read.
    pub(super) muted: bool,
    pub(super) pipelines: Vec<Arc<record::Pipeline>>,
    pub(super) pages: Vec<Arc<Page>>,
    pub(super) stretches: Vec<Stretch>,
}

impl EncodedPass {
    pub(super) fn logs(&self) -> bool {
        !self.pages.is_empty()
    }
}

pub(super) enum Timer {
    Queries(QueryPair),
    /// The pass writes timestamps for the program.
    Own,
    /// The device has no timestamps.
    Wall,
}

/// Commands in a row that have one pipeline and neighbouring slots.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    /// An index into [`EncodedPass::pages`].
    pub page: u32,
    /// An index into [`EncodedPass::pipelines`].
    pub pipeline: u32,
    pub first_slot: u32,
    pub first_command: u32,
    pub count: u32,
}

/// A pipeline that the pass has set, and that logs.
struct Used {
    pipeline: Arc<Pipeline>,
    /// Its index in [`EncodedPass::pipelines`].
    index: u32,
    /// Its slots in hand, and their index in [`EncodedPass::pages`].
    run: Option<(Run, u32)>,
    wanted: u32,
}

pub(crate) struct PassRecorder {
    core: Arc<Core>,
    pass: EncodedPass,
    used: Vec<Used>,
    /// An index into `used`.
    current: Option<usize>,
    commands: u32,
}

impl PassRecorder {
    pub(super) fn new(core: Arc<Core>, label: Option<&str>, kind: PassKind, has_own_timestamps: bool) -> Self {
        let muted = core.hub.is_detached();
        let timer = match &core.queries {
            _ if has_own_timestamps || muted => Timer::Own,
            Some(queries) => Timer::Queries(queries.lock().take(&core.gpu, kind)),
            None => Timer::Wall,
        };
        let pass = EncodedPass {
            label: label.map(Arc::from),
            kind,
            frame: core.hub.frame(),
            encoded_ns: core.hub.clock.now_ns(),
            timer,
            muted,
            pipelines: Vec::new(),
            pages: Vec::new(),
            stretches: Vec::new(),
        };
        Self { core, pass, used: Vec::new(), current: None, commands: 0 }
    }

    /// The set and the index for the pass's first timestamp. Its second goes at the next index.
    pub fn timestamps(&self) -> Option<(&wgpu::QuerySet, u32)> {
        match &self.pass.timer {
            Timer::Queries(pair) => Some(pair.writes()),
            _ => None,
        }
    }

    /// `None` stands for a pipeline that the debugger does not know.
    pub fn set_pipeline(&mut self, pipeline: Option<&Arc<Pipeline>>) {
        self.current = pipeline.and_then(|pipeline| self.place_in_used(pipeline));
    }

    /// Lists the pipeline with the pass, if it is new to it. Only one that logs has a place.
    fn place_in_used(&mut self, pipeline: &Arc<Pipeline>) -> Option<usize> {
        let listed = &mut self.pass.pipelines;
        if pipeline.access.is_none() {
            if !listed.iter().rev().any(|record| Arc::ptr_eq(record, &pipeline.record)) {
                listed.push(pipeline.record.clone());
            }
            return None;
        }
        self.used.iter().rposition(|used| Arc::ptr_eq(&used.pipeline, pipeline)).or_else(|| {
            self.used.push(Used { pipeline: pipeline.clone(), index: listed.len() as u32, run: None, wanted: 1 });
            listed.push(pipeline.record.clone());
            Some(self.used.len() - 1)
        })
    }

    /// Counts a dispatch or draw, and gives what to bind for it if its pipeline logs.
    #[inline]
    pub fn next_command(&mut self) -> Option<Slot<'_>> {
        if self.pass.muted {
            let pipeline = &self.used[self.current?].pipeline;
            let bind_group = pipeline.muted.get_or_init(|| self.core.muted(pipeline)).as_ref()?;
            return Some(Slot::new(pipeline.access.as_ref()?, bind_group, 0, 0));
        }
        let slot = self.next_slot()?;
        let used = &self.used[self.current?];
        let access = used.pipeline.access.as_ref()?;
        let (run, _) = used.run.as_ref()?;
        Some(Slot::new(access, run.bind_group(&self.core.gpu, access, slot), slot, run.page.layout.slot_offset(slot)))
    }

    /// Counts a dispatch or draw, and gives its number. One whose pipeline does not log needs no more.
    #[inline]
    pub fn count_command(&mut self) -> u32 {
        let command = self.commands;
        self.commands = command.saturating_add(1);
        command
    }

    /// [`Self::next_command`] for a caller that makes the bind group itself.
    pub(super) fn next_window(&mut self) -> Option<wgpu::BufferBinding<'_>> {
        let slot = self.next_slot()?;
        Some(self.used[self.current?].run.as_ref()?.0.page.window(slot))
    }

    #[inline]
    fn next_slot(&mut self) -> Option<u32> {
        let command = self.count_command();
        let current = self.current?;
        if self.used[current].run.as_ref().is_none_or(|(run, _)| run.slots.is_empty()) {
            self.take_run(current);
        }
        let used = &mut self.used[current];
        let (run, page) = used.run.as_mut()?;
        let (slot, page, pipeline) = (run.slots.next()?, *page, used.index);
        match self.pass.stretches.last_mut() {
            Some(last)
                if (last.page, last.pipeline) == (page, pipeline)
                    && (last.first_slot + last.count, last.first_command + last.count) == (slot, command) =>
            {
                last.count += 1;
            }
            _ => {
                self.pass.stretches.push(Stretch { page, pipeline, first_slot: slot, first_command: command, count: 1 })
            }
        }
        Some(slot)
    }

    #[cold]
    fn take_run(&mut self, current: usize) {
        let (used, pages) = (&mut self.used[current], &mut self.pass.pages);
        let run = self.core.take_slots(&used.pipeline, used.wanted);
        let page = pages.iter().position(|page| Arc::ptr_eq(page, &run.page)).unwrap_or_else(|| {
            pages.push(run.page.clone());
            pages.len() - 1
        });
        used.run = Some((run, page as u32));
        used.wanted = (2 * used.wanted).min(LONGEST_RUN);
    }

    /// Ends a pass whose submission the caller will see, and report to `Runtime::submit`.
    pub fn finish(self) -> EncodedPass {
        self.pass
    }

    /// Ends a pass whose submission only wgpu will see. The result is for `on_submitted_work_done`.
    pub(super) fn finish_watched(self) -> impl FnOnce() + Send + 'static {
        let id = self.core.ledger.lock().add_watched(self.pass, self.core.hub.clock.now_ns());
        self.core.events.watch(id)
    }
}

impl std::fmt::Debug for EncodedPass {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("EncodedPass").field("label", &self.label).finish_non_exhaustive()
    }
}

impl std::fmt::Debug for PassRecorder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("PassRecorder").field(&self.pass).finish()
    }
}
