//! Ten times the records, sites, passes or allocations.

use std::cell::RefCell;

use wgsl_dbg::wgpu;

use crate::support::{self, Group, size, time};
use crate::{Device, heap, million};

/// Compares the work that `prepare` gives for `count` with that for ten times as much.
fn tenfold<W: FnMut()>(what: &str, count: u32, prepare: impl Fn(u32) -> W) {
    let title = format!("tenfold {what}");
    if !support::selected(&title) {
        return;
    }
    let cases = [count, 10 * count].map(|count| (count, RefCell::new(prepare(count))));
    let mut group = Group::new(title);
    for (count, work) in &cases {
        group = group.case(count.to_string(), || time(&mut *work.borrow_mut()));
    }
    group.run(9);
    let [small, large] = cases.map(|(_, work)| heap::mib(heap::peak(work.into_inner())));
    println!("  peak heap {small:.2} MiB and {large:.2} MiB: {:.2}x", large / small);
}

pub fn run(gpu: &Device) {
    tenfold("records", size(400, 1) * million::WORKGROUP, |records| {
        let kernel = gpu.kernel("", &million::ours());
        move || assert_eq!(kernel.run(1, records / million::WORKGROUP).record_count(), records as usize)
    });

    // In many shaders, since a driver takes minutes to compile thousands of sites in one.
    const SITES: u32 = 10;
    tenfold("sites", size(10, 1) * SITES, |sites| {
        let dbg = gpu.debugger("deadline=10m");
        let pipeline = |shader| {
            let prints: String = (0..SITES).map(|site| format!("console.log({shader}, {site});")).collect();
            let source = format!("@compute @workgroup_size(1) fn main() {{ {prints} }}");
            let module = dbg.create_shader_module("sites.wgsl", &source).unwrap();
            dbg.create_compute_pipeline(&module.compute_descriptor(None)).unwrap()
        };
        let pipelines: Vec<_> = (0..sites / SITES).map(pipeline).collect();
        move || {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let mut pass = dbg.compute_pass(&mut encoder, &Default::default());
            for pipeline in &pipelines {
                pass.set_pipeline(pipeline);
                pass.dispatch_workgroups(1, 1, 1);
            }
            drop(pass);
            gpu.queue.submit([encoder.finish()]);
            assert_eq!(dbg.read().unwrap().to_string().matches("sites.wgsl").count(), sites as usize);
        }
    });

    tenfold("passes", size(1000, 10), |passes| {
        let kernel = gpu.kernel("", "@compute @workgroup_size(1) fn main() { console.log(1); }");
        move || assert_eq!(kernel.run(passes, 1).record_count(), passes as usize)
    });

    // One buffer is tracked many times, so that the figure is ours and not the allocator's.
    tenfold("allocations", size(10_000, 100), |allocations| {
        let dbg = gpu.debugger("");
        let usage = wgpu::BufferUsages::STORAGE;
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 4,
            usage,
            mapped_at_creation: false,
        });
        let labels: Vec<_> = (0..allocations).map(|index| format!("mesh {}", index / 10)).collect();
        move || {
            let _tracked: Vec<_> = labels.iter().map(|label| dbg.track_buffer(label, buffer.clone())).collect();
            dbg.end_frame();
            assert_eq!(dbg.memory().by_label().len(), allocations as usize / 10);
        }
    });
}
