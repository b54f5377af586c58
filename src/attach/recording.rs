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
}

impl Recording {
    pub(super) fn new(recorder: PassRecorder, first_log_group: u32, ended: Option<EndedPasses>) -> Self {
        Self { recorder: Some(recorder), ended, groups: Groups::default(), first_log_group, log: None }
    }

    pub(super) fn timestamps(&self) -> Option<(&wgpu::QuerySet, u32)> {
        self.recorder.as_ref()?.timestamps()
    }

    pub(super) fn set_pipeline(&mut self, pipeline: Option<&Arc<Pipeline>>) {
        if let Some(recorder) = &mut self.recorder {
            recorder.set_pipeline(pipeline);
        }
    }

    pub(super) fn set_bind_group(&mut self, index: u32, group: Option<&DispatchBindGroup>, offsets: &[u32]) {
        if index >= self.first_log_group {
            self.groups.set(index, group, offsets);
        }
    }

    /// Counts a dispatch or draw, and calls `bind` for each group that it needs changed.
    #[inline]
    pub(super) fn next_command(&mut self, mut bind: impl FnMut(u32, Option<&DispatchBindGroup>, &[u32])) {
        let slot = self.recorder.as_mut().and_then(PassRecorder::next_command);
        let group = slot.as_ref().map(|slot| slot.group);
        self.groups.restore(group, &mut bind);
        let Some(slot) = slot else { return };
        self.log.take_if(|(last, _)| last != slot.bind_group);
        let (_, raw) = self.log.get_or_insert_with(|| {
            let raw = probe::lower_bind_group(slot.bind_group);
            (slot.bind_group.clone(), raw)
        });
        self.groups.displace(slot.group);
        bind(slot.group, Some(raw), slot.offset.as_slice());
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
            let raw = &mut *self.raw;
            self.recording
                .next_command(|index, group, offsets| raw.set_bind_group(index, group, offsets));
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
