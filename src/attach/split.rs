//! Under `time=pipeline`, a compute pass that begins anew with each pipeline, so that each is timed alone.
//!
//! Timestamps inside a pass would need a feature that WebGPU and many devices lack. Dispatches are ordered within a pass
//! just as they are between passes, so the results are the same.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::pass::ComputePass;
use super::pipeline::Pipeline;
use crate::compat::IMMEDIATES_OUTLIVE_LAYOUT;
use crate::compat::wgpu::{self, custom::*};

/// Begins a pass with a label, on the program's encoder.
pub(super) trait Begin: Fn(Option<&str>) -> ComputePass + wgpu::WasmNotSendSync + 'static {}
impl<F: Fn(Option<&str>) -> ComputePass + wgpu::WasmNotSendSync + 'static> Begin for F {}

/// The program's pass. It remembers the state that the program has set, to set it again in each part.
pub(super) struct SplitPass {
    begin: Box<dyn Begin>,
    label: Option<Arc<str>>,
    part: Option<ComputePass>,
    pipeline: Option<DispatchComputePipeline>,
    groups: BTreeMap<u32, (Option<DispatchBindGroup>, Vec<u32>)>,
    immediates: Vec<(u32, Vec<u8>)>,
    debug_groups: Vec<String>,
    /// A statistics query cannot leave its pass, so there is no new part while one is open.
    is_in_query: bool,
}

impl SplitPass {
    pub(super) fn new(label: Option<&str>, begin: impl Begin) -> Self {
        Self {
            begin: Box::new(begin),
            label: label.filter(|label| !label.is_empty()).map(Arc::from),
            part: None,
            pipeline: None,
            groups: BTreeMap::new(),
            immediates: Vec::new(),
            debug_groups: Vec::new(),
            is_in_query: false,
        }
    }

    /// The part that is open. One is begun at the first command that needs it.
    fn part(&mut self) -> &mut ComputePass {
        self.part.get_or_insert_with(|| {
            let name = ours(self.pipeline.as_ref()).and_then(|pipeline| pipeline.name.as_deref());
            let label = match (self.label.as_deref(), name) {
                (Some(pass), Some(pipeline)) => Some(format!("{pass} / {pipeline}")),
                (pass, pipeline) => pass.or(pipeline).map(str::to_owned),
            };
            let mut part = (self.begin)(label.as_deref());
            self.debug_groups.iter().for_each(|label| part.push_debug_group(label));
            self.pipeline.iter().for_each(|pipeline| part.set_pipeline(pipeline));
            self.groups
                .iter()
                .for_each(|(&index, (group, offsets))| part.set_bind_group(index, group.as_ref(), offsets));
            self.immediates.iter().for_each(|(offset, data)| part.set_immediates(*offset, data));
            part
        })
    }
}

fn ours(pipeline: Option<&DispatchComputePipeline>) -> Option<&Pipeline<DispatchComputePipeline>> {
    pipeline?.as_custom()
}

impl std::fmt::Debug for SplitPass {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.part.fmt(f)
    }
}

impl Drop for SplitPass {
    fn drop(&mut self) {
        // A debug group that was left open is the program's mistake, and wgpu must see it.
        if !self.debug_groups.is_empty() {
            self.part();
        }
    }
}

/// Implements methods by calling the same ones on the open part.
macro_rules! in_part {
    ($(fn $name:ident(&mut self $(, $arg:ident: $ty:ty)*);)*) => {$(
        fn $name(&mut self $(, $arg: $ty)*) {
            self.part().$name($($arg),*)
        }
    )*};
}

impl ComputePassInterface for SplitPass {
    fn set_pipeline(&mut self, pipeline: &DispatchComputePipeline) {
        if self.pipeline.as_ref() == Some(pipeline) {
            return;
        }
        let [old, new] = [self.pipeline.as_ref(), Some(pipeline)].map(|it| ours(it).and_then(|it| it.layout.as_ref()));
        if !IMMEDIATES_OUTLIVE_LAYOUT && (old.is_none() || old != new) {
            self.immediates.clear();
        }
        self.pipeline = Some(pipeline.clone());
        if self.is_in_query {
            self.part().set_pipeline(pipeline);
        } else if let Some(mut ended) = self.part.take() {
            self.debug_groups.iter().for_each(|_| ended.pop_debug_group());
        }
    }

    fn set_bind_group(&mut self, index: u32, group: Option<&DispatchBindGroup>, offsets: &[u32]) {
        self.groups.insert(index, (group.cloned(), offsets.to_vec()));
        self.part.iter_mut().for_each(|part| part.set_bind_group(index, group, offsets));
    }

    fn set_immediates(&mut self, offset: u32, data: &[u8]) {
        self.immediates.retain(|(earlier, bytes)| *earlier != offset || bytes.len() > data.len());
        self.immediates.push((offset, data.to_vec()));
        self.part.iter_mut().for_each(|part| part.set_immediates(offset, data));
    }

    fn push_debug_group(&mut self, label: &str) {
        self.debug_groups.push(label.to_owned());
        self.part.iter_mut().for_each(|part| part.push_debug_group(label));
    }

    fn pop_debug_group(&mut self) {
        self.part().pop_debug_group();
        self.debug_groups.pop();
    }

    fn begin_pipeline_statistics_query(&mut self, set: &DispatchQuerySet, index: u32) {
        self.is_in_query = true;
        self.part().begin_pipeline_statistics_query(set, index);
    }

    fn end_pipeline_statistics_query(&mut self) {
        self.is_in_query = false;
        self.part().end_pipeline_statistics_query();
    }

    fn transition_resources<'a>(
        &mut self,
        buffers: &mut dyn Iterator<Item = wgpu::BufferTransition<&'a DispatchBuffer>>,
        views: &mut dyn Iterator<Item = wgpu::TextureTransition<&'a DispatchTextureView>>,
    ) {
        self.part().transition_resources(buffers, views);
    }

    in_part! {
        fn dispatch_workgroups(&mut self, x: u32, y: u32, z: u32);
        fn dispatch_workgroups_indirect(&mut self, buffer: &DispatchBuffer, offset: u64);
        fn insert_debug_marker(&mut self, label: &str);
        fn write_timestamp(&mut self, set: &DispatchQuerySet, index: u32);
    }
}
