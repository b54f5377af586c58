//! One device, and its passes.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use serde::Deserialize;
use wasm_bindgen::prelude::*;
use wgsl_dbg::engine::{
    DeviceFacts, DeviceState, EncodedPass, Limits, Policy, Preference, SubmissionId, Ticket, Timestamps,
};
use wgsl_dbg::profile::Adapter;
use wgsl_dbg::record::PassKind;

use crate::gpu::{Gpu, now_ns};
use crate::limits::{self, NamedLimits};
use crate::pipeline::Pipeline;
use crate::session::{Session, Shared};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Description {
    adapter: Adapter,
    adapter_limits: NamedLimits,
    /// The `maxBindGroups` that the page sees.
    page_bind_groups: u32,
}

struct Driver {
    engine: RefCell<DeviceState>,
    gpu: Gpu,
    shared: Rc<RefCell<Shared>>,
    /// The bytes of our buffers that `shared` has been told of.
    counted_bytes: Cell<u64>,
}

impl Driver {
    /// Calls the engine, and runs the operations that it asks for.
    fn drive<T>(&self, call: impl FnOnce(&mut DeviceState) -> T) -> T {
        let mut engine = self.engine.borrow_mut();
        let (result, ops) = (call(&mut engine), engine.take_ops());
        if !ops.is_empty() {
            self.count_bytes(engine.buffer_bytes());
        }
        drop(engine);
        ops.into_iter().for_each(|op| self.gpu.run(op));
        result
    }

    fn count_bytes(&self, bytes: u64) {
        let total = &mut self.shared.borrow_mut().engine.memory.debugger_bytes;
        *total = *total + bytes - self.counted_bytes.replace(bytes);
    }
}

#[wasm_bindgen]
pub struct Device {
    driver: Rc<Driver>,
    limits: Limits,
    policy: Policy,
    pipelines: u64,
    submissions: u64,
    /// The passes of the submission that is being put together.
    staged: Vec<EncodedPass>,
    /// The bytes of the staging buffers that are mapped.
    mapped: BTreeMap<u32, Rc<Bytes>>,
}

struct Bytes(Vec<u8>);

/// The engine's view on a mapped buffer.
struct View(Rc<Bytes>);

impl std::ops::Deref for View {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0.0
    }
}

#[wasm_bindgen]
impl Device {
    /// `description` is JSON: `DeviceDescription`.
    #[wasm_bindgen(constructor)]
    pub fn new(session: &Session, gpu: Gpu, description: &str) -> Result<Device, JsError> {
        let Description { adapter, adapter_limits, page_bind_groups } = serde_json::from_str(description)?;
        let limits = limits::read(&adapter.limits);
        let facts = DeviceFacts {
            limits,
            best_limits: Limits {
                storage_offset_alignment: limits.storage_offset_alignment,
                ..limits::read(&adapter_limits)
            },
            ns_per_tick: adapter.features.iter().any(|feature| feature == "timestamp-query").then_some(1.0),
            resolves_late: false,
            has_few_query_sets: true,
        };
        let shared = session.0.clone();
        let engine = DeviceState::new(facts, shared.borrow().engine.options()).into();
        shared.borrow_mut().engine.adapter = Some(Arc::new(adapter));
        let first_group = if limits.bind_groups > page_bind_groups { page_bind_groups } else { 0 };
        // A gap in a layout is new to WebGPU, so the log leaves none where it can help it.
        let (groups, preference) = (first_group..limits.bind_groups, Preference::AfterLast);
        Ok(Self {
            driver: Rc::new(Driver { engine, gpu, shared, counted_bytes: Cell::new(0) }),
            limits,
            policy: Policy { groups, preference, may_share: true, may_use_immediates: false },
            pipelines: 0,
            submissions: 0,
            staged: Vec::new(),
            mapped: BTreeMap::new(),
        })
    }

    pub fn pipeline(&mut self, label: &str) -> Pipeline {
        self.pipelines += 1;
        Pipeline::new(
            self.pipelines,
            Some(label.to_owned()).filter(|label| !label.is_empty()),
            self.limits,
            self.policy.clone(),
        )
    }

    /// It gives nothing once the debugger is detached.
    #[wasm_bindgen(js_name = beginPass)]
    pub fn begin_pass(&self, label: &str, is_render: bool, has_own_timestamps: bool) -> Option<Pass> {
        let settings = self.driver.shared.borrow().engine.pass_settings()?;
        let kind = if is_render { PassKind::Render } else { PassKind::Compute };
        let timestamps = if has_own_timestamps { Timestamps::Own } else { Timestamps::Free };
        let label = Some(label).filter(|label| !label.is_empty());
        let pass = self.driver.drive(|engine| engine.begin_pass(settings, label, kind, timestamps, now_ns()));
        let queries = pass.queries();
        Some(Pass {
            query_set: queries.map(|(set, _)| set.0),
            first_query: queries.map_or(0, |(_, first)| first),
            driver: self.driver.clone(),
            pass: Some(pass),
        })
    }

    /// Adds a pass to the next submission.
    pub fn stage(&mut self, mut pass: Pass) {
        self.staged.extend(pass.pass.take_if(|_| Rc::ptr_eq(&pass.driver, &self.driver)));
    }

    /// The staged passes have gone to the queue, at `started_ms`. It gives a name for [`finished`](Self::finished).
    pub fn submitted(&mut self, started_ms: f64) -> f64 {
        let (passes, engine) = (std::mem::take(&mut self.staged), &mut *self.driver.engine.borrow_mut());
        let first_pass = self.driver.shared.borrow_mut().engine.number_passes(passes.len());
        let id = engine.submit(passes, first_pass, Some(self.submissions), (started_ms * 1e6) as u64);
        self.submissions += 1;
        engine.queued(id);
        engine.want_logs();
        id.0 as f64
    }

    pub fn finished(&self, submission: f64) {
        self.driver.engine.borrow_mut().finished(SubmissionId(submission as u64), now_ns());
    }

    #[wasm_bindgen(js_name = wantsFetch)]
    pub fn wants_fetch(&self) -> bool {
        self.driver.engine.borrow().wants_fetch()
    }

    /// Whether no read is due, or on its way.
    #[wasm_bindgen(js_name = isIdle)]
    pub fn is_idle(&self) -> bool {
        !self.wants_fetch() && self.driver.engine.borrow().awaited().is_none()
    }

    /// Asks for the reads that are due at the end of a frame, or at a poll.
    pub fn want(&self, is_poll: bool) {
        let (frame, engine) = (self.driver.shared.borrow().engine.frame(), &mut *self.driver.engine.borrow_mut());
        if is_poll { engine.want_at_poll(frame, now_ns()) } else { engine.want_at_frame_end(frame, now_ns()) }
    }

    /// Asks for all that has been submitted, and gives a ticket for [`has_served`](Self::has_served).
    pub fn request(&self) -> f64 {
        self.driver.engine.borrow_mut().request().0 as f64
    }

    #[wasm_bindgen(js_name = hasServed)]
    pub fn has_served(&self, ticket: f64) -> bool {
        self.driver.engine.borrow().has_served(Ticket(ticket as u64))
    }

    pub fn mapped(&mut self, staging: u32, bytes: Vec<u8>) {
        self.mapped.insert(staging, Rc::new(Bytes(bytes)));
    }

    /// Decodes the reads that are back, and sends the fetches that are due.
    pub fn collect(&mut self) {
        let driver = &self.driver;
        while let Some(arrival) =
            driver.drive(|engine| engine.receive(|staging| self.mapped.get(&staging.0).cloned().map(View)))
        {
            // The arrival holds the bytes of its own read.
            self.mapped.retain(|_, bytes| Rc::strong_count(bytes) == 1);
            let (batch, receipt) = arrival.decode(now_ns());
            let mut shared = driver.shared.borrow_mut();
            if batch.failures > 0 {
                let counted = batch.log.dropped().iter().find(|dropped| dropped.site().is_failure());
                shared.latest_failure =
                    batch.log.failures().next().map(|record| record.to_string()).or(counted.map(ToString::to_string));
            }
            shared.engine.receive(batch, now_ns());
            drop(shared);
            driver.drive(|engine| engine.finish(receipt));
        }
        while let Some(fetch) = driver.drive(DeviceState::next_fetch) {
            driver.gpu.fetch(fetch);
        }
    }

    /// The device is gone. Says whether a read was lost with it.
    pub fn lose(&mut self) -> bool {
        let had_logs = !self.is_idle();
        let mut shared = self.driver.shared.borrow_mut();
        shared.has_lost_work |= had_logs;
        shared.is_loss_untold |= had_logs;
        drop(shared);
        self.driver.engine.borrow_mut().lose();
        self.mapped.clear();
        self.driver.count_bytes(0);
        had_logs
    }
}

/// A pass that has yet to be submitted. When the garbage collector takes it, it gives back its slots and queries.
#[wasm_bindgen]
pub struct Pass {
    driver: Rc<Driver>,
    pass: Option<EncodedPass>,
    #[wasm_bindgen(readonly, js_name = querySet)]
    pub query_set: Option<u32>,
    #[wasm_bindgen(readonly, js_name = firstQuery)]
    pub first_query: u32,
}

#[wasm_bindgen]
impl Pass {
    #[wasm_bindgen(js_name = addPipeline)]
    pub fn add_pipeline(&mut self, pipeline: &Pipeline) {
        self.pass.iter_mut().for_each(|pass| pass.add_pipeline(&pipeline.info));
    }

    /// The claim, the buffer, the first slot, the slot after the last, the stride and the binding's size.
    #[wasm_bindgen(js_name = takeSlots)]
    pub fn take_slots(&mut self, pipeline: &Pipeline) -> Vec<u32> {
        let Some(pass) = &mut self.pass else { return Vec::new() };
        let run = self.driver.drive(|engine| engine.take_slots(pass, &pipeline.info));
        vec![run.claim as u32, run.buffer.0, run.slots.start, run.slots.end, run.slot_stride, run.binding_size as u32]
    }

    /// `sizes` has the bytes of each of the pipeline's checked bindings, or 0 where they are not known.
    #[wasm_bindgen(js_name = judgeBindings)]
    pub fn judge_bindings(&mut self, pipeline: &Pipeline, command: u32, sizes: &[f64]) {
        let (Some(pass), Some(check)) = (&mut self.pass, &pipeline.check) else { return };
        let bytes = |wanted| check.bindings().zip(sizes).find(|&(at, &size)| at == wanted && size > 0.0);
        pass.check_bindings(check, command, |binding| bytes(binding).map(|(_, &size)| size as u64));
    }

    /// For each dispatch or draw that was given a slot, in order: its claim, and its number in the pass.
    #[wasm_bindgen(js_name = addCommands)]
    pub fn add_commands(&mut self, commands: &[u32]) {
        let Some(pass) = &mut self.pass else { return };
        commands.as_chunks().0.iter().for_each(|&[claim, command]| pass.add_command(claim as usize, command));
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        if let Some(pass) = &self.pass {
            self.driver.engine.borrow_mut().discard(pass);
        }
    }
}
