//! Logs from a real device.

use wgsl_dbg::report::Format;
use wgsl_dbg::wgpu;

use crate::support::Gpu;
use crate::{assert_round_trip, view};

#[test]
fn a_live_log_equals_its_capture_in_every_view() {
    let gpu = Gpu::new();
    let source = include_str!("../../fixtures/captures/everything.wgsl");
    let source = source.replace("@group(0) @binding(0) var<storage, read_write>", "var<private>");
    let mut log = gpu.run("check=all counts", &source, 2);
    assert!(log.record_count() > 50 && !log.dropped().is_empty(), "{log}");
    assert_round_trip(&log);

    // A second shader of the same name, as a hot reload gives.
    log.append(gpu.run("counts", &source, 1));
    assert_round_trip(&log);
}

#[test]
fn line_counts_stand_beside_the_source_and_in_lcov() {
    let source = "\u{feff}@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
\tvar sum = 0u;
    for (var k = 0u; k < i; k++) {
        sum += k;
    }
    if sum > 99u { sum = 0u; }
    if sum > 98u {
        sum = 1u;
    }
}";
    let log = Gpu::new().run("counts", &source.replace('\n', "\r\n"), 2);
    let listing = "\
-- test.wgsl: 5 of 6 lines ran
   |  1 | @compute @workgroup_size(4)
   |  2 | fn main(@builtin(local_invocation_index) i: u32) {
 8 |  3 |     var sum = 0u;
 8 |  4 |     for (var k = 0u; k < i; k++) {
12 |  5 |         sum += k;
   |  6 |     }
*8 |  7 |     if sum > 99u { sum = 0u; }
 8 |  8 |     if sum > 98u {
 0 |  9 |         sum = 1u;
   | 10 |     }
   | 11 | }
";
    assert_eq!(view(&log, Format::Counts), listing);
    let lcov = "TN:\nSF:test.wgsl\nDA:3,8\nDA:4,8\nDA:5,12\nDA:7,8\nDA:8,8\nDA:9,0\nLF:6\nLH:5\nend_of_record\n";
    assert_eq!(view(&log, Format::Lcov), lcov);
}

/// Three frames of an attached program. Each dispatches, and then draws a disc that is NaN outside, and shrinks.
pub fn attached_capture() -> String {
    let source = "
        @compute @workgroup_size(64) fn simulate(@builtin(global_invocation_id) id: vec3u) {
            console.log(\"speed\", f32(id.x) / 2.0);
        }
        struct Corner { @builtin(position) at: vec4f, @location(0) @interpolate(flat) frame: u32 }
        @vertex fn cover(@builtin(vertex_index) i: u32, @builtin(instance_index) frame: u32) -> Corner {
            console.log(\"corner\", i);
            return Corner(vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i >> 1u) * 4.0 - 1.0, 0.0, 1.0), frame);
        }
        @fragment fn shade(in: Corner) -> @location(0) vec4f {
            let height = sqrt(5.0 - f32(in.frame) / 2.0 - length(in.at.xy - 4.0));
            console.log(\"height\", height);
            return vec4f(1.0);
        }";
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let (instance, dbg) = wgsl_dbg::attach_with(instance, "check=nan log_size=1MiB".parse().unwrap());
    // With a callback, nothing is echoed.
    dbg.on_log(|_| ());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("disc.wgsl"), source });
    let simulate = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let draw = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let screen = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("screen"),
        size: wgpu::Extent3d { width: 8, height: 8, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        #[cfg(not(feature = "wgpu-30"))]
        texture_binding_view_dimension: None,
    });
    let view = &screen.create_view(&Default::default());
    let mut log = wgsl_dbg::Log::default();
    for frame in 0..3 {
        let mut encoder = device.create_command_encoder(&Default::default());
        let descriptor = wgpu::ComputePassDescriptor { label: Some("simulate"), timestamp_writes: None };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        pass.set_pipeline(&simulate);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        let target =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("draw"),
            color_attachments: &[Some(target)],
            ..Default::default()
        };
        let mut pass = encoder.begin_render_pass(&descriptor);
        pass.set_pipeline(&draw);
        pass.draw(0..3, frame..frame + 1);
        drop(pass);
        queue.submit([encoder.finish()]);
        log.append(dbg.read().unwrap());
        dbg.end_frame();
    }
    crate::view(&log, Format::Capture)
}
