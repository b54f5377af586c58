//! How long the driver takes to compile a shader, plain and instrumented, with its caches cold.
//!
//! Time runs from making the pipeline to the end of its first dispatch or draw, which is when lavapipe compiles.
//! It is CPU time on Linux. `WGSL_DBG="steps"`, say, adds a row with those settings to every table.

#[path = "../support/gpu.rs"]
mod gpu;
mod shaders;
#[path = "../support/mod.rs"]
mod support;

use std::process::{Command, Stdio};
use std::time::Duration;

use support::Group;
use wgsl_dbg::{Debugger, naga, wgpu};

const CHECKS: &str = "check=bounds,nan,division";

/// Set for the process that takes one measurement, to the shader's place in the list and the settings.
const CASE: &str = "WGSL_DBG_BENCH_CASE";

fn main() {
    let shaders = [
        ("guards: 80 calls of a helper with a `while`", shaders::calls_of_a_loop(support::size(80, 4)), ""),
        ("checks: vello's flatten", shaders::flatten(), support::size(CHECKS, "")),
        ("checks: a fragment shader of 500", shaders::lighting(support::size(56, 3)), CHECKS),
        ("races: a tiled matmul", shaders::tiled_matmul(), "check=races"),
        ("races: vello's clip_leaf", shaders::clip_leaf(), support::size("check=races", "")),
    ];
    if let Ok(case) = std::env::var(CASE) {
        let (index, settings) = case.split_once(' ').unwrap();
        return println!("{}", compile(&shaders[index.parse::<usize>().unwrap()].1, settings).as_secs_f64());
    }
    gpu::announce(&gpu::device(&gpu::instance(), wgpu::Features::empty()).0);
    let further = std::env::var("WGSL_DBG").ok();
    for (index, (title, source, settings)) in shaders.iter().enumerate() {
        let mut group = Group::new(*title).case("plain", move || in_new_process(index, "off"));
        for settings in [*settings].into_iter().chain(further.as_deref()) {
            let shader = wgsl_dbg::instrument_wgsl_with("bench", source, &settings.parse().unwrap()).unwrap();
            let name = if settings.is_empty() { "default" } else { settings };
            let name = format!("{name}, {} sites", shader.shader().sites().len());
            group = group.case(name, move || in_new_process(index, settings));
        }
        group.run(3);
    }
}

/// Drivers keep what they have compiled in memory as well as on disk.
fn in_new_process(shader: usize, settings: &str) -> Duration {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(std::env::args().skip(1)).env(CASE, format!("{shader} {settings}")).stderr(Stdio::inherit());
    let output = command.env("MESA_SHADER_CACHE_DISABLE", "true").env("__GL_SHADER_DISK_CACHE", "0").output().unwrap();
    Duration::from_secs_f64(String::from_utf8_lossy(&output.stdout).trim().parse().expect("the measurement failed"))
}

fn compile(source: &str, settings: &str) -> Duration {
    let (device, queue) = gpu::device(&gpu::instance(), wgpu::Features::empty());
    let dbg = Debugger::with_exact_options(&device, &queue, format!("log_size=1MiB {settings}").parse().unwrap());
    let module = dbg.create_shader_module("bench", source).unwrap();
    let mut encoder = device.create_command_encoder(&Default::default());
    let start = clock();
    if source.contains("@fragment") {
        let target = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: Default::default(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
            #[cfg(not(feature = "wgpu-30"))]
            texture_binding_view_dimension: None,
        });
        let (module, entry_point, compilation_options) = (&*module, None, Default::default);
        let targets = &[Some(target.format().into())];
        let pipeline = dbg.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState { module, entry_point, compilation_options: compilation_options(), buffers: &[] },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point,
                compilation_options: compilation_options(),
                targets,
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let (pipeline, view) = (pipeline.unwrap(), &target.create_view(&Default::default()));
        let attachment =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        let mut pass = dbg.render_pass(&mut encoder, &descriptor);
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &zeroed_buffers(&device, source, &pipeline.get_bind_group_layout(0)), &[]);
        pass.draw(0..3, 0..1);
    } else {
        let pipeline = dbg.create_compute_pipeline(&module.compute_descriptor(None)).unwrap();
        let mut pass = dbg.compute_pass(&mut encoder, &Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &zeroed_buffers(&device, source, &pipeline.get_bind_group_layout(0)), &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }
    queue.submit([encoder.finish()]);
    gpu::wait(&device);
    let took = clock() - start;
    // Buffers of zeros make findings, which would otherwise be printed.
    dbg.read().unwrap();
    took
}

/// A buffer for each binding of the shader, which must use them all.
fn zeroed_buffers(device: &wgpu::Device, source: &str, layout: &wgpu::BindGroupLayout) -> wgpu::BindGroup {
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::UNIFORM;
    let descriptor = wgpu::BufferDescriptor { label: None, size: 4096, usage, mapped_at_creation: false };
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let bindings = module.global_variables.iter().filter_map(|(_, global)| global.binding);
    let buffers: Vec<_> = bindings.map(|place| (place.binding, device.create_buffer(&descriptor))).collect();
    let entries: Vec<_> = (buffers.iter())
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding: *binding, resource: buffer.as_entire_binding() })
        .collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// The CPU time of all of this process's threads.
#[cfg(target_os = "linux")]
fn clock() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only writes to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(not(target_os = "linux"))]
fn clock() -> Duration {
    std::time::UNIX_EPOCH.elapsed().unwrap()
}
