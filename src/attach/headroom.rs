//! Room for the log: asking the adapter for it, and finding it in a pipeline.

use std::ops::Range;

use crate::compat::stage_storage_limits;
use crate::wgpu::{self, Features, Limits, ShaderStages};
use crate::{Options, host};

/// What a log buffer needs beside its records: slots, counters and spare records.
const LOG_OVERHEAD: u64 = 32 << 20;

/// The program's request, with what the log needs on top, as far as the adapter has it.
pub(super) fn raise<'a>(
    desc: &wgpu::DeviceDescriptor<'a>,
    adapter: &wgpu::Adapter,
    options: &Options,
) -> wgpu::DeviceDescriptor<'a> {
    let mut raised = desc.clone();
    let offered = adapter.features();
    raised.required_features |= host::wanted_features(offered) | (offered & Features::SHADER_EARLY_DEPTH_TEST);

    // A program that uses immediates keeps all of them. Other backends' have not been tried.
    if adapter.get_info().backend == wgpu::Backend::Vulkan
        && (offered - desc.required_features).contains(Features::IMMEDIATES)
    {
        raised.required_features |= Features::IMMEDIATES;
        raised.required_limits.max_immediate_size = raised.required_limits.max_immediate_size.max(4);
    }

    // A request beyond the adapter stays as it is, and fails as it would have.
    fn lift<T: Ord + Copy>(limit: &mut T, wanted: T, most: T) {
        *limit = wanted.min(most).max(*limit);
    }
    let one_more = |limit: &mut u32, most| lift(limit, limit.saturating_add(1), most);
    let (limits, mut most) = (&mut raised.required_limits, adapter.limits());
    one_more(&mut limits.max_bind_groups, most.max_bind_groups);
    one_more(&mut limits.max_bind_groups_plus_vertex_buffers, most.max_bind_groups_plus_vertex_buffers);
    one_more(&mut limits.max_storage_buffers_per_shader_stage, most.max_storage_buffers_per_shader_stage);
    one_more(
        &mut limits.max_dynamic_storage_buffers_per_pipeline_layout,
        most.max_dynamic_storage_buffers_per_pipeline_layout,
    );
    one_more(
        &mut limits.max_buffers_and_acceleration_structures_per_shader_stage,
        most.max_buffers_and_acceleration_structures_per_shader_stage,
    );
    let window = u64::from(options.log_words()) * 4 + LOG_OVERHEAD;
    lift(&mut limits.max_storage_buffer_binding_size, window, most.max_storage_buffer_binding_size);
    lift(&mut limits.max_buffer_size, window + LOG_OVERHEAD, most.max_buffer_size);
    for ((_, limit), (_, most)) in stage_storage_limits(limits).into_iter().zip(stage_storage_limits(&mut most)) {
        one_more(limit, *most);
    }
    raised
}

/// What a pipeline takes of the device's limits, without the log.
#[derive(Debug, Default)]
pub(super) struct Usage {
    /// The bind groups in use.
    pub(super) groups: Vec<u32>,
    /// For each storage buffer, the stages that see it.
    pub(super) storage_buffers: Vec<ShaderStages>,
    pub(super) dynamic_storage_buffers: u32,
    pub(super) vertex_buffers: u32,
}

/// Why a pipeline cannot take the log.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum NoRoom {
    #[error("the pipeline uses every bind group that the device has")]
    Groups,
    #[error("the pipeline uses all {0} storage buffers that the device allows a stage")]
    StorageBuffers(u32),
    #[error("the pipeline's layout was not made on the attached device")]
    ForeignLayout,
    #[error("the pipeline has an automatic layout and a stage that is not WGSL, so no bind group is known to be free")]
    UnknownStage,
}

impl Usage {
    /// The group among `candidates` in which `stages` can have the log.
    ///
    /// The highest is taken, since the program's other pipelines are the least likely to use it.
    pub(super) fn place(&self, stages: ShaderStages, candidates: Range<u32>, limits: &Limits) -> Result<u32, NoRoom> {
        let mut limits = limits.clone();
        for stage in stages.iter() {
            let any = limits.max_storage_buffers_per_shader_stage;
            let own = stage_storage_limits(&mut limits).into_iter().find(|(of, _)| *of == stage);
            let most = own.map_or(any, |(_, own)| any.min(*own));
            if self.storage_buffers.iter().filter(|seen_by| seen_by.contains(stage)).count() >= most as usize {
                return Err(NoRoom::StorageBuffers(most));
            }
        }
        let fits = |group: &u32| {
            !self.groups.contains(group) && group + self.vertex_buffers < limits.max_bind_groups_plus_vertex_buffers
        };
        candidates.rev().find(fits).ok_or(NoRoom::Groups)
    }
}
