//! Pass timing beside wgpu-profiler: the CPU's cost for each pass, and agreement on a long one.

#[path = "../../../benches/support/gpu.rs"]
mod gpu;
#[path = "../../../benches/support/mod.rs"]
mod support;

use std::time::Duration;

use support::{Group, size, time};
use wgpu_profiler::{GpuProfiler, GpuProfilerQuery, GpuProfilerSettings};
use wgsl_dbg::{Debugger, Session, wgpu};

const LABELS: [&str; 4] = ["cull", "bin", "shade", "compose"];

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

/// The CPU's time for a frame, without the wait for the GPU, and the first pass's time on the GPU.
type Times = (Duration, Duration);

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

    /// Times `submit`, the callbacks, and `collect`, which gives the times of the passes that have arrived.
    fn frame<S>(&self, state: &mut S, submit: impl FnOnce(&mut S), collect: impl Fn(&mut S) -> Vec<Duration>) -> Times {
        let mut cpu = time(|| submit(state));
        let mut passes = Vec::new();
        while passes.len() < self.passes {
            // The GPU gets its time while this thread sleeps, so that no wait is counted.
            std::thread::sleep(Duration::from_millis(2));
            let mut idle = false;
            let polling = time(|| idle = self.device.poll(wgpu::PollType::Poll).unwrap().is_queue_empty());
            cpu += polling + if idle { time(|| passes.extend(collect(state))) } else { Duration::ZERO };
        }
        assert_eq!(passes.len(), self.passes);
        (cpu, passes[0])
    }

    fn untimed(&self) -> Times {
        self.frame(&mut (), |()| self.submit(None), |()| vec![Duration::ZERO; self.passes])
    }

    fn profiled(&self, profiler: &mut GpuProfiler) -> Times {
        let submit = |profiler: &mut GpuProfiler| {
            let mut encoder = self.encode(|encoder, label| {
                let query = profiler.begin_pass_query(label, encoder);
                self.pass(encoder, label, None, Some(&query));
                profiler.end_query(encoder, query);
            });
            profiler.resolve_queries(&mut encoder);
            self.queue.submit([encoder.finish()]);
            profiler.end_frame().unwrap();
        };
        self.frame(profiler, submit, |profiler| {
            let results = profiler.process_finished_frame(self.queue.get_timestamp_period()).unwrap();
            let times = results.into_iter().map(|result| result.time.unwrap());
            times.map(|time| Duration::from_secs_f64(time.end - time.start)).collect()
        })
    }

    fn debugged(&self, dbg: &Session, submit: impl FnOnce()) -> Times {
        let submit = |(): &mut ()| {
            submit();
            dbg.end_frame();
        };
        let collect = |(): &mut ()| {
            dbg.poll().unwrap().passes().iter().map(|pass| pass.timing.gpu().unwrap_or_default()).collect()
        };
        self.frame(&mut (), submit, collect)
    }
}

fn compare(title: &str, passes: usize, work: Work, rounds: usize, figure: fn(Times) -> Duration) -> Vec<Duration> {
    let scene = Scene::new(&gpu::instance(), passes, work);
    // Its debug groups are extra work that we do not do.
    let settings = GpuProfilerSettings { enable_debug_groups: false, ..Default::default() };
    let mut profiler = GpuProfiler::new(&scene.device, settings).unwrap();
    let dbg = Debugger::with_exact_options(&scene.device, &scene.queue, Default::default());
    let mut group = Group::new(title)
        .case("wgpu-profiler", || figure(scene.profiled(&mut profiler)))
        .case("wgsl-dbg, explicit", || figure(scene.debugged(&dbg, || scene.submit(Some(&dbg)))));

    // Under `attach` a loop is guarded, and so is not the same work.
    if !matches!(work, Work::Long(_)) {
        let (instance, dbg) = wgsl_dbg::attach(gpu::instance());
        let attached = Scene::new(&instance, passes, work);
        group = group
            .case("wgsl-dbg, attached", move || figure(attached.debugged(&dbg, || attached.submit(None))))
            .case("no timing", || figure(scene.untimed()));
    }
    group.run(rounds)
}

fn main() {
    gpu::announce(&gpu::device(&gpu::instance(), wgpu::Features::empty()).0);
    let sizes = [20, size(1000, 50)];
    for (work, passes) in [Work::Compute, Work::Render].into_iter().flat_map(|work| sizes.map(|passes| (work, passes)))
    {
        let title = format!("CPU time for a frame of {passes} timed passes: {work:?}");
        let medians = compare(&title, passes, work, 101, |(cpu, _)| cpu);
        if let [profiler, explicit, attached, untimed] = medians[..] {
            let each = |frame: Duration| (frame.as_secs_f64() - untimed.as_secs_f64()) * 1e6 / passes as f64;
            let [profiler, explicit, attached] = [profiler, explicit, attached].map(each);
            println!("  added µs a pass: wgpu-profiler {profiler:.2}, explicit {explicit:.2}, attached {attached:.2}");
        }
    }
    compare("GPU time of one long pass", 1, Work::Long(size(10_000_000, 100_000)), 21, |(_, gpu)| gpu);
}
