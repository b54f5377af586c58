//! Times two variants of one shader: a six-neighbour stencil on a hexagonal lattice, stored
//! row-major and in tiles. Both must give the same lattice.
//!
//! `cargo run --release --example hex_stencil [SIDE]`, where the side is a power of two.

use std::{error::Error, sync::mpsc, time::Duration};

use wgsl_dbg::{
    ComputePipeline, Debugger,
    wgpu::{self, util::DeviceExt},
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const STEPS: usize = 40;

fn main() -> Result<()> {
    let side: u32 = std::env::args().nth(1).map_or(Ok(2048), |side| side.parse())?;
    if !side.is_power_of_two() || !(16..=4096).contains(&side) {
        return Err("the side must be a power of two from 16 to 4096".into());
    }
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let descriptor = wgpu::DeviceDescriptor { required_features: Debugger::features(&adapter), ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
    let dbg = Debugger::new(&device, &queue)?;

    let variants =
        [Variant::new(&device, &dbg, "row-major", side, side)?, Variant::new(&device, &dbg, "16x16 tiles", side, 16)?];
    // The variants take turns, so that a change in clock speed meets both.
    let mut encoder = device.create_command_encoder(&Default::default());
    for step in 0..STEPS {
        variants.iter().for_each(|variant| variant.step(&dbg, &mut encoder, step));
    }
    dbg.submit([encoder.finish()]);
    let log = dbg.read()?;

    if variants[0].lattice(&device, &queue)? != variants[1].lattice(&device, &queue)? {
        return Err("the variants disagree".into());
    }
    println!("{side}x{side} points, {STEPS} steps, on {}: equal results", adapter.get_info().name);
    let [rows, tiles] = &log.profile.passes[..] else {
        return Err("this device gave no GPU timestamps".into());
    };
    for pass in [rows, tiles] {
        let [median, least] = [pass.gpu.p50_ns, pass.gpu.min_ns].map(Duration::from_nanos);
        println!("{:<12} median {median:.2?}, minimum {least:.2?} a step", pass.label);
    }
    println!("tiles take {:.2} times as long as rows", tiles.gpu.p50_ns as f64 / rows.gpu.p50_ns as f64);
    Ok(())
}

struct Variant {
    label: &'static str,
    side: u32,
    tile: u32,
    pipeline: ComputePipeline,
    /// Steps go from one to the other and back.
    buffers: [wgpu::Buffer; 2],
    groups: [wgpu::BindGroup; 2],
}

impl Variant {
    fn new(device: &wgpu::Device, dbg: &Debugger, label: &'static str, side: u32, tile: u32) -> Result<Self> {
        let module = dbg.create_shader_module("stencil.wgsl", include_str!("stencil.wgsl"))?;
        let constants = &[("SIDE", side.into()), ("TILE", tile.into())];
        let pipeline = dbg.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
            cache: None,
        })?;

        let mut start = vec![0u32; (side * side) as usize];
        for (point, slot) in (0u32..).zip(slots(side, tile)) {
            start[slot] = point.wrapping_mul(point).wrapping_mul(0x9e37_79b1) >> 8;
        }
        let buffers = [(); 2].map(|()| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some(label),
                contents: bytemuck::cast_slice(&start),
                usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
            })
        });
        let groups = [0, 1].map(|from| {
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &[
                    wgpu::BindGroupEntry { binding: 0, resource: buffers[from].as_entire_binding() },
                    wgpu::BindGroupEntry { binding: 1, resource: buffers[1 - from].as_entire_binding() },
                ],
            })
        });
        Ok(Self { label, side, tile, pipeline, buffers, groups })
    }

    fn step(&self, dbg: &Debugger, encoder: &mut wgpu::CommandEncoder, step: usize) {
        let mut pass =
            dbg.compute_pass(encoder, &wgpu::ComputePassDescriptor { label: Some(self.label), ..Default::default() });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.groups[step % 2], &[]);
        pass.dispatch_workgroups(self.side / 16, self.side / 16, 1);
    }

    /// The last step's values, row by row.
    fn lattice(&self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Vec<u32>> {
        let (sender, receiver) = mpsc::channel();
        let last = self.buffers[STEPS % 2].slice(..);
        wgpu::util::DownloadBuffer::read_buffer(device, queue, &last, move |bytes| _ = sender.send(bytes));
        device.poll(wgpu::PollType::wait_indefinitely())?;
        let stored: Vec<u32> = bytemuck::pod_collect_to_vec(&receiver.recv()??[..]);
        Ok(slots(self.side, self.tile).map(|slot| stored[slot]).collect())
    }
}

/// Where each point is stored, row by row.
fn slots(side: u32, tile: u32) -> impl Iterator<Item = usize> {
    let slot = move |a: u32, b: u32| ((b / tile * (side / tile) + a / tile) * tile + b % tile) * tile + a % tile;
    (0..side).flat_map(move |b| (0..side).map(move |a| slot(a, b) as usize))
}
