//! Pass timing beside wgpu-profiler: the CPU's cost for each pass, and agreement on a long one.

#[path = "../../../benches/support/gpu.rs"]
mod gpu;
#[path = "../../../benches/support/mod.rs"]
mod support;

use std::time::Duration;

use support::{Group, size, time};
use wgpu_profiler::{GpuProfiler, GpuProfilerQuery, GpuProfilerSettings};
use wgsl_dbg::{Attached, Debugger, Session, wgpu};

const LABELS: [&str; 4] = ["cull", "bin", "shade", "compose"];

/// The frames in one sample.
const FRAMES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Work {
    /// A render pass that clears one pixel.
    Render,
    /// A compute pass with one invocation.
    Compute,
    /// The same with a loop of this many trips.
    Long(u32),
}

/// A frame of like passes.
struct Scene {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
    target: Option<wgpu::TextureView>,
    passes: usize,
}

impl Scene {
    fn new(instance: &wgpu::Instance, passes: usize, work: Work) -> Self {
        let (device, queue) = gpu::device(instance, wgpu::Features::TIMESTAMP_QUERY);
        let body = match work {
            Work::Long(trips) => format!("for (var i = 0u; i < {trips}u; i++) {{ x = x * x + i; }}"),
            _ => String::new(),
        };
        let source = format!(
            "@group(0) @binding(0) var<storage, read_write> out: u32;
            @compute @workgroup_size(1) fn main() {{ var x = out; {body} out = x; }}"
        );
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let usage = wgpu::BufferUsages::STORAGE;
        let out =
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: false });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: out.as_entire_binding() }],
        });
        let target = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: Default::default(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        let target = (work == Work::Render).then(|| target.create_view(&Default::default()));
        Self { device, queue, pipeline, group, target, passes }
    }

    fn dispatch(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }

    fn encode(&self, mut pass: impl FnMut(&mut wgpu::CommandEncoder, &str)) -> wgpu::CommandEncoder {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        LABELS.into_iter().cycle().take(self.passes).for_each(|label| pass(&mut encoder, label));
        encoder
    }

    /// One pass, through the debugger, with wgpu-profiler's query, or with neither.
    fn pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        label: &str,
        dbg: Option<&Debugger>,
        query: Option<&GpuProfilerQuery>,
    ) {
        let label = Some(label);
        if let Some(view) = &self.target {
            let clear = wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            };
            let timestamp_writes = query.and_then(GpuProfilerQuery::render_pass_timestamp_writes);
            let descriptor = wgpu::RenderPassDescriptor {
                label,
                color_attachments: &[Some(clear)],
                timestamp_writes,
                ..Default::default()
            };
            match dbg {
                Some(dbg) => drop(dbg.render_pass(encoder, &descriptor)),
                None => drop(encoder.begin_render_pass(&descriptor)),
            }
        } else {
            let timestamp_writes = query.and_then(GpuProfilerQuery::compute_pass_timestamp_writes);
            let descriptor = wgpu::ComputePassDescriptor { label, timestamp_writes };
            match dbg {
                Some(dbg) => self.dispatch(&mut dbg.compute_pass(encoder, &descriptor)),
                None => self.dispatch(&mut encoder.begin_compute_pass(&descriptor)),
            }
        }
    }

    fn submit(&self, dbg: Option<&Debugger>) {
        self.queue.submit([self.encode(|encoder, label| self.pass(encoder, label, dbg, None)).finish()]);
    }
}

enum Timer {
    None,
    Profiler(Box<GpuProfiler>),
    Explicit(Debugger),
    Attached(Attached),
}

/// A frame loop that takes each pass's time as it arrives.
struct Program {
    scene: Scene,
    timer: Timer,
    frames: usize,
    /// How many times have arrived, and the last of them.
    timed: (usize, Duration),
}

impl Program {
    fn new(scene: Scene, timer: impl FnOnce(&Scene) -> Timer) -> Self {
        Self { timer: timer(&scene), scene, frames: 0, timed: Default::default() }
    }

    fn profiled(scene: Scene) -> Self {
        // Its debug groups are extra work that we do not do.
        let settings = GpuProfilerSettings { enable_debug_groups: false, ..Default::default() };
        Self::new(scene, |scene| Timer::Profiler(GpuProfiler::new(&scene.device, settings).unwrap().into()))
    }

    fn explicit(scene: Scene) -> Self {
        Self::new(scene, |scene| {
            Timer::Explicit(Debugger::with_exact_options(&scene.device, &scene.queue, Default::default()))
        })
    }

    fn session(&self) -> Option<&Session> {
        match &self.timer {
            Timer::Explicit(dbg) => Some(dbg),
            Timer::Attached(dbg) => Some(dbg),
            _ => None,
        }
    }

    fn submit(&mut self) {
        let scene = &self.scene;
        match &mut self.timer {
            Timer::Profiler(profiler) => {
                let mut encoder = scene.encode(|encoder, label| {
                    let query = profiler.begin_pass_query(label, encoder);
                    scene.pass(encoder, label, None, Some(&query));
                    profiler.end_query(encoder, query);
                });
                profiler.resolve_queries(&mut encoder);
                scene.queue.submit([encoder.finish()]);
                profiler.end_frame().unwrap();
            }
            Timer::Explicit(dbg) => scene.submit(Some(dbg)),
            _ => scene.submit(None),
        }
        self.session().inspect(|dbg| dbg.end_frame());
        self.frames += 1;
    }

    fn collect(&mut self) {
        let count = |(count, _): (usize, Duration), time| (count + 1, time);
        if let Timer::Profiler(profiler) = &mut self.timer {
            let results = profiler.process_finished_frame(self.scene.queue.get_timestamp_period());
            let times = results.into_iter().flatten().map(|result| result.time.unwrap());
            self.timed = times.map(|time| Duration::from_secs_f64(time.end - time.start)).fold(self.timed, count);
        } else if let Some(log) = self.session().map(|dbg| dbg.poll().unwrap()) {
            self.timed = log.passes().iter().map(|pass| pass.timing.gpu().unwrap_or_default()).fold(self.timed, count);
        }
    }

    /// The CPU's time for the callbacks. The GPU gets its time while this thread sleeps, so that no wait is counted.
    fn wait(&self) -> Duration {
        let (mut cpu, mut idle) = (Duration::ZERO, false);
        while !idle {
            std::thread::sleep(Duration::from_micros(500 + 30 * self.scene.passes as u64));
            cpu += time(|| idle = self.scene.device.poll(wgpu::PollType::Poll).unwrap().is_queue_empty());
        }
        cpu
    }

    /// The CPU's time for a frame.
    fn frame(&mut self) -> Duration {
        time(|| self.submit()) + self.wait() + time(|| self.collect())
    }

    /// Collects until every pass has its time, and gives the last.
    fn finish(&mut self) -> Duration {
        let expected = if matches!(self.timer, Timer::None) { 0 } else { self.frames * self.scene.passes };
        while self.timed.0 < expected {
            self.wait();
            self.collect();
        }
        assert_eq!(self.timed.0, expected);
        self.timed.1
    }
}

fn cpu_time(passes: usize, work: Work) {
    let title = format!("CPU time for a frame of {passes} timed passes: {work:?}");
    if !support::selected(&title) {
        return;
    }
    let scene = || Scene::new(&gpu::instance(), passes, work);
    let (instance, dbg) = wgsl_dbg::attach(gpu::instance());
    let mut programs = [
        Program::new(scene(), |_| Timer::None),
        Program::profiled(scene()),
        Program::explicit(scene()),
        Program::new(Scene::new(&instance, passes, work), |_| Timer::Attached(dbg)),
    ];
    // Not every frame of ours fetches, so a sample is a mean. Within it the programs take turns at going first.
    let rounds = size(if passes > 100 { 5 } else { 41 }, 1);
    let mut samples = vec![[Duration::ZERO; 4]; rounds + 1];
    for (sample, frame) in (0..=rounds).flat_map(|sample| (0..FRAMES).map(move |frame| (sample, frame))) {
        for index in (0..4).map(|turn| (turn + frame / 8 + sample) % 4) {
            samples[sample][index] += programs[index].frame() / FRAMES as u32;
        }
    }
    programs.iter_mut().for_each(|program| _ = program.finish());

    let names = ["no timing", "wgpu-profiler", "wgsl-dbg, explicit", "wgsl-dbg, attached"];
    let group = names.into_iter().enumerate().fold(Group::new(title), |group, (index, name)| {
        let mut samples = samples.iter();
        group.case(name, move || samples.next().unwrap()[index])
    });
    group.run(rounds);
    let [profiler, explicit, attached] = [1, 2, 3].map(|index| {
        let added = samples[1..].iter().map(|sample| sample[index].as_secs_f64() - sample[0].as_secs_f64());
        let mut added: Vec<_> = added.collect();
        added.sort_by(f64::total_cmp);
        added[rounds / 2] * 1e6 / passes as f64
    });
    println!("  added µs a pass: wgpu-profiler {profiler:.2}, explicit {explicit:.2}, attached {attached:.2}");
}

fn main() {
    gpu::announce(&gpu::device(&gpu::instance(), wgpu::Features::empty()).0);
    for work in [Work::Compute, Work::Render] {
        [20, size(1000, 50)].into_iter().for_each(|passes| cpu_time(passes, work));
    }
    // Under `attach` the loop would be guarded, and so not the same work.
    let long = |make: fn(Scene) -> Program| {
        let mut program = make(Scene::new(&gpu::instance(), 1, Work::Long(size(3_000_000, 100_000))));
        move || {
            program.submit();
            program.finish()
        }
    };
    Group::new("GPU time of one long pass")
        .case("wgpu-profiler", long(Program::profiled))
        .case("wgsl-dbg", long(Program::explicit))
        .run(11);
}
