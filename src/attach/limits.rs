//! Asks the adapter for room for the log.

use crate::compat::stage_storage_limits;
use crate::compat::wgpu::{self, Features};
use crate::engine::wanted_sizes;
use crate::host;
use crate::options::Options;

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
    let (binding_size, buffer_size) = wanted_sizes(options);
    lift(&mut limits.max_storage_buffer_binding_size, binding_size, most.max_storage_buffer_binding_size);
    lift(&mut limits.max_buffer_size, buffer_size, most.max_buffer_size);
    for (limit, most) in stage_storage_limits(limits).into_iter().zip(stage_storage_limits(&mut most)) {
        one_more(limit, *most);
    }
    raised
}
