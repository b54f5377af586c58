//! Counts, examples and dropped prints belong to their pass.

use wgsl_dbg::profile::Elapsed;
use wgsl_dbg::{Kind, Log, Native, wgpu};

use super::rig::*;
use crate::support::kernel;

/// For each pass: whether it has examples of this kind, and how many calls there were in all.
fn by_pass(log: &Log, kind: Kind) -> Vec<(bool, u64)> {
    let of = |pass: &wgsl_dbg::record::Pass| {
        let kept = pass.records().filter(|record| record.kind() == kind).count() as u64;
        let dropped =
            log.dropped().iter().filter(|dropped| dropped.pass == Some(pass.number) && dropped.site().kind == kind);
        (kept > 0, kept + dropped.map(|dropped| dropped.count).sum::<u64>())
    };
    log.passes().iter().map(of).collect()
}

/// Runs three entry points of one module, in three passes of one submission, each with 1,024 invocations.
fn three_passes(settings: &str, statement: &str) -> Log {
    let rig = Rig::with(settings, |_, _| {});
    let entry = |(name, value)| {
        format!("@compute @workgroup_size(64) fn {name}(@builtin(global_invocation_id) id: vec3u) {{ put({value}); }}")
    };
    let entries = [("a", "id.x"), ("b", "1u"), ("c", "id.x * 10u")];
    let module = rig.module("three.wgsl", &format!("fn put(v: u32) {{ {statement} }} {}", entries.map(entry).concat()));
    rig.queue.submit(entries.map(|(name, _)| {
        let desc = wgpu::ComputePipelineDescriptor { entry_point: Some(name), ..compute_desc(&module, None) };
        let pipeline = rig.device.create_compute_pipeline(&desc);
        rig.encode(name, |pass| {
            pass.set_pipeline(&pipeline);
            pass.dispatch_workgroups(16, 1, 1);
        })
    }));
    rig.read()
}

#[test]
fn each_pass_has_its_own_failures_and_examples() {
    for settings in ["", "log_size=1KiB"] {
        let log = three_passes(settings, "console.assert(v < 900u, 'too big', v);");
        assert_eq!(by_pass(&log, Kind::Assert), [(true, 124), (false, 0), (true, 934)], "{settings}");
    }
}

#[test]
fn a_flood_leaves_later_passes_their_own_examples_and_counts() {
    let log = three_passes("log_size=1KiB", "if v != 1u { console.log(v); }");
    assert_eq!(by_pass(&log, Kind::Log), [(true, 1023), (false, 0), (true, 1024)]);
}

#[test]
fn passes_of_one_pipeline_count_apart_in_every_frame() {
    let rig = Rig::new();
    let pipeline = rig.compute("fails.wgsl", &kernel("console.assert(false);"), None);
    for frame in 0..4 {
        let counts = [100, 0, 30 + frame];
        rig.queue.submit(counts.map(|count| {
            rig.encode("", |pass| {
                pass.set_pipeline(&pipeline);
                pass.dispatch_workgroups(count, 1, 1);
            })
        }));
        assert_eq!(by_pass(&rig.read(), Kind::Assert), counts.map(|count| (count > 0, u64::from(count))));
    }
}

#[test]
fn pass_and_frame_choose_when_to_print_and_hide_no_failure() {
    let rig = Rig::with("pass=^blur frame=1..3", |_, _| {});
    let pipeline = rig.compute("", &kernel("console.log(); console.assert(false);"), None);
    for _ in 0..4 {
        ["blur x", "sharpen"].into_iter().for_each(|label| rig.run(label, |pass| dispatch(pass, &pipeline)));
        rig.dbg.end_frame();
    }
    let log = rig.read();
    let prints = log.records().filter(|record| record.kind() == Kind::Log).map(|record| record.pass().number);
    assert_eq!((prints.collect::<Vec<_>>(), log.failures().count()), (vec![2, 4], 8));
}

#[test]
fn advice_on_log_size_is_given_only_if_the_device_could_follow_it() {
    let advice = |workgroups: u32| {
        let Gpu { device, queue } =
            Gpu::with(|_, desc| desc.required_limits.max_storage_buffer_binding_size = 12 << 20);
        let (device, queue, dbg) = wgsl_dbg::attach_device_exact(device, queue, "log_size=1MiB".parse().unwrap());
        let rig = Rig { gpu: Gpu { device, queue }, dbg };
        let pipeline = rig.compute("", "@compute @workgroup_size(256) fn main() { console.log(1); }", None);
        rig.run("", |pass| {
            pass.set_pipeline(&pipeline);
            pass.dispatch_workgroups(workgroups, 1, 1);
        });
        rig.read().dropped()[0].message()
    };
    assert!(advice(300).ends_with("log_size=2MiB would have been enough"), "{}", advice(300));
    assert!(advice(3000).contains("no log_size would have been enough"), "{}", advice(3000));
}

#[test]
fn neither_runtime_times_a_multiview_pass() {
    let rig = Rig::with("", |_, desc| {
        desc.required_features = wgpu::Features::MULTIVIEW;
        desc.required_limits.max_multiview_view_count = 2;
    });
    let target = rig.device.create_texture(&wgpu::TextureDescriptor {
        size: wgpu::Extent3d { width: 1, height: 1, depth_or_array_layers: 2 },
        ..crate::support::texture("eyes", wgpu::TextureUsages::RENDER_ATTACHMENT)
    });
    let view = &target.create_view(&Default::default());
    let attachment =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
    let desc = wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        multiview_mask: 3.try_into().ok(),
        ..Default::default()
    };

    let mut encoder = rig.encoder();
    drop(encoder.begin_render_pass(&desc));
    rig.queue.submit([encoder.finish()]);
    assert_eq!(rig.read().passes()[0].timing.elapsed, Elapsed::Multiview);

    let (device, queue) = (rig.device.native(), rig.queue.native());
    let explicit = wgsl_dbg::Debugger::with_exact_options(device, queue, Default::default());
    let mut encoder = device.create_command_encoder(&Default::default());
    drop(explicit.render_pass(&mut encoder, &desc));
    queue.submit([encoder.finish()]);
    assert_eq!(explicit.read().unwrap().passes()[0].timing.elapsed, Elapsed::Multiview);
}
