//! The debugger's state on one device. The explicit runtime and `attach` both drive it.

use std::ops::Deref;
use std::sync::Arc;

use parking_lot::Mutex;

use super::collect::{Collector, Event, Events, Ledger, Patience};
use super::gpu::Gpu;
use super::gpu::page::{Page, Run};
use super::gpu::pages::{self, Pages};
use super::gpu::queries::Queries;
use super::hub::Hub;
use super::pipeline::{Pipeline, layout_entry};
use super::recorder::{EncodedPass, PassRecorder};
use super::{adapter, wait};
use crate::profile::Adapter;
use crate::record::PassKind;
use crate::record::wire::{self, Layout, Seat};
use crate::{Instrumented, Options, ShaderError, wgpu};

/// With this many passes waiting, a snapshot is taken although nobody has asked.
const MOST_BACKLOG: usize = 1024;

/// Owns a [`Core`], and reads what is left when it is dropped.
pub(crate) struct Runtime(Arc<Core>);

pub(crate) struct Core {
    pub(super) hub: Arc<Hub>,
    pub(super) gpu: Gpu,
    pub(super) adapter: Arc<Adapter>,
    /// Metal gives stale timestamps until a pass has completed.
    pub(super) resolves_late: bool,
    /// See [`Patience`].
    pub(super) submit_blocks: bool,
    pages: Mutex<Pages>,
    pub(super) queries: Option<Mutex<Queries>>,
    pub(super) ledger: Mutex<Ledger>,
    pub(super) events: Arc<Events>,
    pub(super) collector: Collector,
    pub(super) waiting: wait::State,
}

impl Runtime {
    pub(super) fn new(hub: Arc<Hub>, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let info = device.adapter_info();
        let adapter = Arc::new(adapter::describe(&info, &device));
        if let Some(warning) = adapter::loop_cap_warning(&adapter) {
            hub.note(warning);
        }
        let gpu = Gpu { limits: device.limits(), inventory: hub.inventory.clone(), device, queue };
        let core = Arc::new(Core {
            adapter,
            resolves_late: info.backend == wgpu::Backend::Metal,
            submit_blocks: info.device_type == wgpu::DeviceType::Cpu,
            pages: Mutex::new(Pages::new(&gpu.limits, &hub.options())),
            queries: gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(Mutex::default),
            ledger: Mutex::new(Ledger::new(hub.pass_numbers.clone())),
            events: Events::new(hub.clock),
            collector: Collector::new(&gpu.queue),
            waiting: wait::State::default(),
            gpu,
            hub,
        });
        #[cfg(target_family = "wasm")]
        wait::attend(&core);
        Self(core)
    }

    /// The settings as they are now, fitted to the device.
    pub fn options(&self) -> Options {
        let mut options = Options::clone(&self.hub.options());
        options.vertex_writes = self.gpu.device.features().contains(wgpu::Features::VERTEX_WRITABLE_STORAGE);
        options
    }

    /// Rewrites a shader for this device, and notes the warnings.
    pub fn instrument(&self, name: &str, source: &str, options: &Options) -> Result<Instrumented, ShaderError> {
        let instrumented = crate::instrument_wgsl_with(name, source, options)?;
        instrumented.warnings.iter().for_each(|warning| self.hub.note(warning));
        if !options.off {
            self.hub.watches.lock().see(&options.watch, &instrumented.unmatched_watches);
        }
        Ok(instrumented)
    }

    /// A group that holds only the log, with or without a dynamic offset.
    pub fn log_layout(&self, binding: u32, visibility: wgpu::ShaderStages, dynamic: bool) -> wgpu::BindGroupLayout {
        let entries = &[layout_entry(binding, visibility, dynamic)];
        self.gpu
            .device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("wgsl-dbg log"), entries })
    }

    /// The bytes from one slot to the next.
    pub fn slot_stride(&self) -> u32 {
        pages::slot_stride(&self.gpu.limits)
    }

    pub fn begin_pass(&self, label: Option<&str>, kind: PassKind, has_own_timestamps: bool) -> PassRecorder {
        PassRecorder::new(self.0.clone(), label, kind, has_own_timestamps)
    }

    /// Runs `forward`, which submits `passes` and perhaps watched ones, then takes a snapshot.
    pub fn submit<R>(&self, mut passes: Vec<EncodedPass>, forward: impl FnOnce() -> R) -> R {
        /// wgpu's default error handler panics, and the passes must not then be left half submitted.
        struct Submitting<'a>(&'a Core, u64, std::ops::Range<u64>);
        impl Drop for Submitting<'_> {
            fn drop(&mut self) {
                let Self(core, number, passes) = self;
                core.gpu.queue.on_submitted_work_done(core.events.report(Event::SubmissionDone(*number)));
                core.ledger.lock().end_submission(passes.clone());
            }
        }

        passes.retain(|pass| !pass.muted);
        if passes.is_empty() && self.hub.is_detached() {
            return forward();
        }
        // A fetch for an earlier submission should not queue up behind this one.
        self.collector.pump(self, Patience::Ample);
        let (number, ids) = self.ledger.lock().begin_submission(passes, self.hub.clock.now_ns());
        let submitting = Submitting(self, number, ids);
        let result = forward();
        drop(submitting);
        self.collector.nudge_for_logs(self);
        if self.ledger.lock().backlog() >= MOST_BACKLOG {
            self.collector.nudge();
        }
        self.pump();
        result
    }

    /// Takes the snapshots of a program with watched passes that never reads, or never leaves its
    /// queue idle.
    pub(super) fn keep_up(&self) {
        let mut ledger = self.ledger.lock();
        ledger.catch_up(&self.events);
        if ledger.backlog() >= if self.collector.is_deferred() { 1 } else { MOST_BACKLOG } {
            drop(ledger);
            self.collector.nudge();
            self.collector.pump(self, Patience::Ample);
        }
    }

    /// Collects all that has been submitted, within the deadline, before the device goes.
    pub fn drain(&self) {
        wait::drain(self);
    }

    /// Runs a call of the program's that waits for the device, such as `poll`, then collects.
    pub fn program_poll<R>(&self, forward: impl FnOnce() -> R) -> R {
        let polling = self.waiting.as_program();
        let result = forward();
        drop(polling);
        self.pump();
        result
    }
}

impl Core {
    /// A bind group in whose slot 0 `pipeline` prints nothing and is never read.
    pub fn muted(&self, pipeline: &Pipeline) -> Option<wgpu::BindGroup> {
        let access = pipeline.access.as_ref()?;
        Some(self.muted_page(Some(pipeline)).bind_group(&self.gpu, access, 0))
    }

    pub(super) fn muted_page(&self, pipeline: Option<&Pipeline>) -> Page {
        let shaders = pipeline.map_or(&[][..], |pipeline| &pipeline.shaders);
        let sites = shaders.iter().map(|(_, shader)| shader.sites().len() as u32).max().unwrap_or(0);
        let layout = Layout { slots: 1, slot_stride: wire::SLOT_BYTES as u32, sites, record_words: 0, spare_words: 0 };
        let seats: Vec<_> = shaders.iter().map(|&(stage, _)| Seat { stage, first_site: 0, level: None }).collect();
        let page = Page::new(&self.gpu, layout);
        let slot = layout.slot_words(0, &seats, &Default::default());
        self.gpu.write(&page.buffer, 0, bytemuck::cast_slice(&slot));
        page
    }

    /// See [`Collector::pump`].
    pub(super) fn pump(self: &Arc<Self>) -> bool {
        self.waiting.touch(self.hub.clock);
        self.collector.pump(self, Patience::None)
    }

    pub(super) fn take_slots(&self, pipeline: &Arc<Pipeline>, wanted: u32) -> Run {
        let options = self.hub.options();
        let run = self.pages.lock().take(&self.gpu, &options, pipeline, wanted);
        let words = run.page.layout.record_words;
        if words < options.log_words() && run.slots.start == 0 {
            self.hub.note(format!(
                "the log holds {}MiB, less than log_size asks: raise the device's \
                 max_storage_buffer_binding_size and max_buffer_size for more",
                words >> 18
            ));
        }
        run
    }

    /// What to do when a fetch has been mapped. On the web that wakes the tasks that collect.
    pub(super) fn on_arrival(&self) -> impl FnOnce() + wgpu::WasmNotSend + use<> {
        let events = self.events.clone();
        move || events.wake()
    }
}

impl Deref for Runtime {
    type Target = Arc<Core>;

    fn deref(&self) -> &Arc<Core> {
        &self.0
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.drain();
        self.hub.remove_device(&self.0);
    }
}

impl std::fmt::Debug for Runtime {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Runtime").field("adapter", &self.adapter.name).finish_non_exhaustive()
    }
}
