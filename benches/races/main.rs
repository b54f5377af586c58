//! What `check=races` costs a kernel, by GPU timestamps. `benches/compile` has its cost to compile.
//!
//! Where `nvcc` is on the path, `compute-sanitizer --tool racecheck` runs the same kernels, and is timed on the host.

#[path = "../support/gpu.rs"]
mod gpu;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;
use std::time::Duration;

use support::Group;
use wgsl_dbg::{Debugger, wgpu};

/// Fills workgroup memory, so that its shadow must go in the log.
const BALLAST: &str = "var<workgroup> ballast: array<vec4f, 896>;";

struct Bench {
    device: wgpu::Device,
    queue: wgpu::Queue,
    side: u32,
}

impl Bench {
    /// Times a kernel that has no race, and that must be checked in full.
    fn case(&self, kernel: &str, workgroups: u32, settings: &str) -> impl FnMut() -> Duration + use<'_> {
        let Self { device, queue, side } = self;
        let dbg = Debugger::with_exact_options(device, queue, format!("log_size=1MiB {settings}").parse().unwrap());
        let source = format!(
            "const SIDE = {side}u;
            @group(0) @binding(0) var<storage> a: array<f32>;
            @group(0) @binding(1) var<storage> b: array<f32>;
            @group(0) @binding(2) var<storage, read_write> out: array<f32>;
            {kernel}"
        );
        let module = dbg.create_shader_module("kernel", &source).unwrap();
        let pipeline = dbg.create_compute_pipeline(&module.compute_descriptor(None)).unwrap();
        let (size, usage) = (4 * u64::from((256 * workgroups).max(side * side)), wgpu::BufferUsages::STORAGE);
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        let buffers = [0, 1, 2].map(|binding| (binding, device.create_buffer(&descriptor)));
        let entries = &buffers
            .each_ref()
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding: *binding, resource: buffer.as_entire_binding() });
        let layout = &pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        move || {
            let mut encoder = device.create_command_encoder(&Default::default());
            // The first pass brings the clocks up; the second is measured.
            for _ in 0..2 {
                let mut pass = dbg.compute_pass(&mut encoder, &Default::default());
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.dispatch_workgroups(workgroups, 1, 1);
            }
            queue.submit([encoder.finish()]);
            let log = dbg.read().unwrap();
            assert!(log.record_count() == 0 && !log.notes().iter().any(|note| note.contains("races")), "{log}");
            log.passes()[1].timing.gpu().expect("the device has no timestamps")
        }
    }

    fn racecheck(&self, kernel: &str, workgroups: u32) -> Option<Duration> {
        let folder = tempfile::tempdir().unwrap();
        let (source, program) = (folder.path().join("kernels.cu"), folder.path().join("kernels"));
        std::fs::write(&source, include_str!("kernels.cu")).unwrap();
        let side = format!("-DSIDE={}", self.side);
        let built = Command::new("nvcc").args(["-O2", "-arch=native", &side, "-o"]).args([&program, &source]).status();
        assert!(built.ok()?.success(), "nvcc failed");
        let mut sanitizer = Command::new("compute-sanitizer");
        sanitizer.args(["--tool", "racecheck"]).arg(program).args([kernel, &workgroups.to_string()]);
        let output = String::from_utf8(sanitizer.output().ok()?.stdout).unwrap();
        let seconds = output.lines().find_map(|line| line.strip_prefix("seconds ")?.parse().ok());
        Some(Duration::from_secs_f64(seconds.unwrap_or_else(|| panic!("compute-sanitizer failed:\n{output}"))))
    }
}

fn main() {
    const ROUNDS: usize = 7;
    let (device, queue) = gpu::device(&gpu::instance(), wgpu::Features::TIMESTAMP_QUERY);
    gpu::announce(&device);
    let is_software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
    let bench = Bench { device, queue, side: support::size(if is_software { 256 } else { 1024 }, 32) };
    let cells = bench.side * bench.side;

    for (name, kernel, workgroups) in
        [("matmul", include_str!("matmul.wgsl"), cells / 256), ("scan", include_str!("scan.wgsl"), cells / 64)]
    {
        let crowded = kernel.replace("    out[", "    _ = &ballast; out[") + BALLAST;
        let medians = Group::new(format!("races: {name}"))
            .case("plain", bench.case(kernel, workgroups, "off"))
            .case("check=races", bench.case(kernel, workgroups, "check=races"))
            .case("the same, with workgroup memory full", bench.case(&crowded, workgroups, "check=races"))
            .run(ROUNDS);
        if let [_, roomy, crowded] = medians[..] {
            let Some(peer) = bench.racecheck(name, workgroups) else {
                println!("  compute-sanitizer was not run: it or nvcc is not on the path");
                continue;
            };
            let [roomy, crowded] = [roomy, crowded].map(|ours| peer.div_duration_f64(ours));
            println!("  compute-sanitizer: {peer:.2?}, which is {roomy:.0} and {crowded:.0} times as long");
        }
    }
    let relax = include_str!("relax.wgsl");
    Group::new("races: relaxation in storage")
        .case("plain", bench.case(relax, cells / 512, "off"))
        .case("check=races", bench.case(relax, cells / 512, "check=races"))
        .run(ROUNDS);
}
