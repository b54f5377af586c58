//! What every kind of pass does: follow the program's state, and bind the log for each command.

use super::encoder::EndedPasses;
use super::probe;
use crate::host::{Groups, PassRecorder, Pipeline};
use crate::wgpu::{self, custom::DispatchBindGroup};
use std::sync::Arc;

pub(super) struct Recording {
    /// `None` only while being dropped.
    recorder: Option<PassRecorder>,
    /// Where the pass goes when it ends. A render bundle's goes nowhere.
    ended: Option<EndedPasses>,
    /// The program's bind groups from `first_log_group` up, which the log may displace.
    groups: Groups<DispatchBindGroup>,
    first_log_group: u32,
    /// The log's last bind group, and the backend's object behind it.
    log: Option<(wgpu::BindGroup, DispatchBindGroup)>,
    /// Whether the pipeline does not log, and the program's groups are all in place.
    is_settled: bool,
}

/// Something to set on the backend's pass.
pub(super) enum Setting<'a> {
    BindGroup(u32, Option<&'a DispatchBindGroup>, &'a [u32]),
    Immediate(u32),
}

impl Recording {
    pub(super) fn new(recorder: PassRecorder, first_log_group: u32, ended: Option<EndedPasses>) -> Self {
        Self {
            recorder: Some(recorder),
            ended,
            groups: Groups::default(),
            first_log_group,
            log: None,
            is_settled: false,
        }
    }

    pub(super) fn timestamps(&self) -> Option<(&wgpu::QuerySet, u32)> {
        self.recorder.as_ref()?.timestamps()
    }

    pub(super) fn set_pipeline(&mut self, pipeline: Option<&Arc<Pipeline>>) {
        self.is_settled = false;
        if let Some(recorder) = &mut self.recorder {
            recorder.set_pipeline(pipeline);
        }
    }

    #[inline]
    pub(super) fn set_bind_group(&mut self, index: u32, group: Option<&DispatchBindGroup>, offsets: &[u32]) {
        if index >= self.first_log_group {
            self.groups.set(index, group, offsets);
        }
    }

    /// Counts a dispatch or draw, and calls `set` for each thing that it needs changed.
    #[inline]
    pub(super) fn next_command(&mut self, set: impl FnMut(Setting<'_>)) {
        match &mut self.recorder {
            Some(recorder) if self.is_settled => _ = recorder.count_command(),
            _ => self.prepare_command(set),
        }
    }

    /// Kept out of line, so that a command which does not log pays for none of it.
    #[inline(never)]
    fn prepare_command(&mut self, mut set: impl FnMut(Setting<'_>)) {
        let slot = self.recorder.as_mut().and_then(PassRecorder::next_command);
        let group = slot.as_ref().map(|slot| slot.group);
        self.groups.restore(group, |index, group, offsets| set(Setting::BindGroup(index, group, offsets)));
        self.is_settled = slot.is_none();
        let Some(slot) = slot else { return };
        let is_another = self.log.take_if(|(last, _)| last != slot.bind_group).is_some();
        let (_, raw) = self.log.get_or_insert_with(|| {
            let raw = probe::lower_bind_group(slot.bind_group);
            (slot.bind_group.clone(), raw)
        });
        if self.groups.displace(slot.group) || is_another || slot.offset.is_some() {
            set(Setting::BindGroup(slot.group, Some(raw), slot.offset.as_slice()));
        }
        if let Some(immediate) = slot.immediate {
            set(Setting::Immediate(immediate));
        }
    }

    /// Forgets the pipeline and the bind groups, as wgpu does around a render bundle.
    pub(super) fn reset(&mut self) {
        self.set_pipeline(None);
        self.groups.clear();
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        if let (Some(recorder), Some(ended)) = (self.recorder.take(), &self.ended) {
            let pass = recorder.finish();
            ended.lock().push(pass);
        }
    }
}

/// Implements dispatches or draws on a wrapper that has the fields `raw` and `recording`.
macro_rules! commands {
    ($(fn $name:ident(&mut self $(, $arg:ident: $ty:ty)*);)*) => {$(
        fn $name(&mut self $(, $arg: $ty)*) {
            use $crate::attach::recording::Setting;
            let raw = &mut *self.raw;
            self.recording.next_command(|setting| match setting {
                Setting::BindGroup(index, group, offsets) => raw.set_bind_group(index, group, offsets),
                Setting::Immediate(word) => raw.set_immediates(0, &word.to_ne_bytes()),
            });
            raw.$name($($crate::attach::forward::Unwrap::unwrapped($arg)),*)
        }
    )*};
}

/// Implements `set_pipeline` and `set_bind_group` on such a wrapper.
macro_rules! state_setters {
    ($raw_pipeline:ty) => {
        fn set_pipeline(&mut self, pipeline: &$raw_pipeline) {
            let ours = pipeline.as_custom::<$crate::attach::pipeline::Pipeline<$raw_pipeline>>();
            self.recording.set_pipeline(ours.map(|ours| &ours.known));
            self.raw.set_pipeline(ours.map_or(pipeline, |ours| &ours.raw));
        }

        fn set_bind_group(&mut self, index: u32, group: Option<&DispatchBindGroup>, offsets: &[u32]) {
            let group = $crate::attach::forward::Unwrap::unwrapped(group);
            self.recording.set_bind_group(index, group, offsets);
            self.raw.set_bind_group(index, group, offsets);
        }
    };
}
pub(super) use {commands, state_setters};
