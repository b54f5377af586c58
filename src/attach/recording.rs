//! What every kind of pass does: follow the program's state, and bind the log for each command.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::compat::wgpu::custom::DispatchBindGroup;
use crate::host::{Binder, PendingPass, Recorder, handles};

/// The passes that have ended on one encoder. A pass can outlive its borrow of the encoder.
pub(super) type EndedPasses = Arc<Mutex<Vec<PendingPass>>>;

pub(super) struct Recording {
    pub binder: Binder<DispatchBindGroup>,
    /// Where the pass goes when it ends. A render bundle's goes nowhere.
    ended: Option<EndedPasses>,
}

impl Recording {
    pub fn new(recorder: Recorder, first_log_group: u32, ended: Option<EndedPasses>) -> Self {
        Self { binder: Binder::new(recorder, first_log_group, handles::lower_bind_group), ended }
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        if let Some(ended) = &self.ended {
            ended.lock().push(self.binder.recorder.finish());
        }
    }
}

/// Implements dispatches or draws on a wrapper that has the fields `raw` and `recording`.
macro_rules! commands {
    ($(fn $name:ident(&mut self $(, $arg:ident: $ty:ty)*);)*) => {$(
        fn $name(&mut self $(, $arg: $ty)*) {
            use $crate::host::Change;
            let raw = &mut *self.raw;
            self.recording.binder.next_command(|change| match change {
                Change::BindGroup(index, group, offsets) => raw.set_bind_group(index, group, offsets),
                Change::Immediate(word) => raw.set_immediates(0, &word.to_ne_bytes()),
            });
            raw.$name($($crate::attach::forward::Unwrap::unwrapped($arg)),*)
        }
    )*};
}

/// Implements `set_pipeline`, `set_immediates` and `set_bind_group` on such a wrapper.
macro_rules! state_setters {
    ($raw_pipeline:ty) => {
        fn set_pipeline(&mut self, pipeline: &$raw_pipeline) {
            let ours = pipeline.as_custom::<$crate::attach::pipeline::Pipeline<$raw_pipeline>>();
            self.recording.binder.set_pipeline(ours.map(|ours| &ours.known));
            self.raw.set_pipeline(ours.map_or(pipeline, |ours| &ours.raw));
            for (offset, data) in self.recording.binder.immediates.kept() {
                self.raw.set_immediates(*offset, data);
            }
        }

        fn set_immediates(&mut self, offset: u32, data: &[u8]) {
            self.recording.binder.immediates.set(offset, data);
            self.raw.set_immediates(offset, data);
        }

        fn set_bind_group(&mut self, index: u32, group: Option<&DispatchBindGroup>, offsets: &[u32]) {
            let buffers = || group?.as_custom::<$crate::attach::resource::BindGroup>()?.buffers.clone();
            self.recording.binder.recorder.set_buffers(index, buffers, offsets);
            let group = $crate::attach::forward::Unwrap::unwrapped(group);
            self.recording.binder.set_bind_group(index, group, offsets);
            self.raw.set_bind_group(index, group, offsets);
        }
    };
}
pub(super) use {commands, state_setters};
