//! Ray tracing pipelines and passes, which run without the log.

use super::context::DeviceContext;
use super::forward::forward;
use super::native::Native;
use crate::wgpu::{self, RayTracingIntersectionDescriptor as Intersection, custom::*};

pub(super) fn create_pipeline<'a>(
    device: &DeviceContext,
    desc: &wgpu::RayTracingPipelineDescriptor<'a>,
) -> DispatchRayTracingPipeline {
    let plain =
        |stage: &wgpu::RayTracingStage<'a>| wgpu::RayTracingStage { module: stage.module.native(), ..stage.clone() };
    let intersections: Vec<_> = (desc.intersections.iter())
        .map(|intersection| match intersection {
            Intersection::Triangle { closest_hit, any_hit } => {
                Intersection::Triangle { closest_hit: plain(closest_hit), any_hit: any_hit.as_ref().map(plain) }
            }
        })
        .collect();
    device.raw.create_ray_tracing_pipeline(&wgpu::RayTracingPipelineDescriptor {
        layout: desc.layout.map(Native::native),
        ray_generation: plain(&desc.ray_generation),
        miss: plain(&desc.miss),
        intersections: &intersections,
        ..*desc
    })
}

#[derive(Debug)]
pub(super) struct RayTracingPass {
    pub(super) raw: DispatchRayTracingPass,
}

// The interface demands `Drop`; the field's own ends the pass.
impl Drop for RayTracingPass {
    fn drop(&mut self) {}
}

impl RayTracingPassInterface for RayTracingPass {
    fn set_pipeline(&mut self, pipeline: &DispatchRayTracingPipeline) {
        self.raw.set_pipeline(pipeline);
    }

    forward! {
        fn set_bind_group(&mut self, index: u32, group: Option<&DispatchBindGroup>, offsets: &[u32]);
        fn set_immediates(&mut self, offset: u32, data: &[u8]);
        fn insert_debug_marker(&mut self, label: &str);
        fn push_debug_group(&mut self, label: &str);
        fn pop_debug_group(&mut self);
        fn trace_rays(&mut self, x: u32, y: u32, z: u32);
        fn trace_rays_indirect(&mut self, buffer: &DispatchBuffer, offset: u64);
    }
}
