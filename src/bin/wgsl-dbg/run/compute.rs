//! One dispatch.

use anyhow::{Result, ensure};
use wgsl_dbg::wgpu;

use super::{bindings::Bindings, resources::Resources, setup::Setup};

pub struct Dispatch {
    name: String,
    pipeline: wgpu::ComputePipeline,
    bindings: Bindings,
    workgroups: [u32; 3],
}

impl Dispatch {
    pub fn new(setup: &Setup, resources: &Resources, entry: usize, workgroups: [u32; 3]) -> Result<Self> {
        let most = setup.gpu.device.limits().max_compute_workgroups_per_dimension;
        ensure!(
            workgroups.iter().all(|&count| count <= most),
            "--dispatch: this device allows {most} workgroups a side"
        );

        let name = setup.module.entry_points[entry].name.clone();
        let bindings = Bindings::new(setup, resources, &[entry])?;
        let pipeline = setup.gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&bindings.layout),
            module: setup.shader,
            entry_point: Some(&name),
            compilation_options: setup.compilation_options(),
            cache: None,
        });
        setup.check_pipeline()?;
        Ok(Self { name, pipeline, bindings, workgroups })
    }

    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder) {
        let descriptor = wgpu::ComputePassDescriptor { label: Some(&self.name), timestamp_writes: None };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        pass.set_pipeline(&self.pipeline);
        for (index, group) in &self.bindings.groups {
            pass.set_bind_group(*index, group, &[]);
        }
        if !self.bindings.immediates.is_empty() {
            pass.set_immediates(0, &self.bindings.immediates);
        }
        let [x, y, z] = self.workgroups;
        pass.dispatch_workgroups(x, y, z);
    }
}
