//! The program's memory, and the debugger's.

use wgsl_dbg::profile::{Category, LabelChange};
use wgsl_dbg::{Debugger, Tracked, wgpu};

use crate::support::{Gpu, kernel, pipeline, texture};

fn buffer(dbg: &Debugger, label: &str, size: u64) -> Tracked<wgpu::Buffer> {
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
    dbg.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

#[test]
fn allocations_are_listed_until_they_are_dropped_or_destroyed() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let size = wgpu::Extent3d { width: 16, height: 16, depth_or_array_layers: 1 };
    let (sampled, target) = (wgpu::TextureUsages::TEXTURE_BINDING, wgpu::TextureUsages::RENDER_ATTACHMENT);
    let atlas = dbg.create_texture(&wgpu::TextureDescriptor { size, mip_level_count: 2, ..texture("atlas", sampled) });
    let _msaa = dbg.create_texture(&wgpu::TextureDescriptor { size, sample_count: 4, ..texture("msaa", target) });
    let (small, large) = (buffer(&dbg, "mesh", 100), buffer(&dbg, "mesh", 2000));

    let before = dbg.memory();
    let listed: Vec<_> = before.allocations.iter().map(|a| (&*a.label, a.category, a.bytes, &*a.usage)).collect();
    assert_eq!(
        listed,
        [
            ("msaa", Category::RenderTarget, 4096, "RENDER_ATTACHMENT"),
            ("mesh", Category::Buffer, 2000, "COPY_DST | STORAGE"),
            ("atlas", Category::SampledTexture, 1280, "TEXTURE_BINDING"),
            ("mesh", Category::Buffer, 100, "COPY_DST | STORAGE"),
        ]
    );
    let mesh = &before.by_label()[1];
    assert_eq!((&*mesh.label, mesh.count, mesh.bytes), ("mesh", 2, 2100));

    let still_held = small.clone();
    drop((small, large));
    atlas.destroy();
    atlas.destroy();
    let after = dbg.read().unwrap().profile.memory;
    let totals = after.totals;
    assert_eq!((totals.buffer_bytes, totals.texture_bytes, totals.peak_bytes), (still_held.size(), 4096, 7476));
    let change = |label: &str, bytes| LabelChange { label: label.into(), count: -1, bytes };
    assert_eq!(after.since(&before), [change("atlas", -1280), change("mesh", -2000)]);
}

#[test]
fn a_planted_leak_is_named_and_steady_churn_is_not() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let (mut leaked, mut ring) = (Vec::new(), std::collections::VecDeque::new());
    for _ in 0..40 {
        leaked.push(buffer(&dbg, "particles", 256));
        ring.push_front(buffer(&dbg, "uniforms", 1024));
        ring.truncate(3);
        drop(buffer(&dbg, "scratch", 4096));
        dbg.end_frame();
    }
    let memory = dbg.memory();
    let leaks: Vec<_> =
        memory.leaks.iter().map(|leak| (&*leak.label, leak.count, leak.grown_bytes, leak.frames)).collect();
    assert_eq!(leaks, [("particles", 40, 40 * 256, 40)]);
}

#[test]
fn a_read_loop_with_reloaded_shaders_needs_one_log() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("log_size=16MiB");
    let mut own_bytes = Vec::new();
    for round in 0..30 {
        let pipeline = pipeline(&dbg, &kernel(&format!("console.log({round});")));
        gpu.queue.submit([gpu.dispatch(&dbg, "pass", &pipeline, 1)]);
        let log = dbg.read().unwrap();
        assert_eq!(log.records().next().unwrap().get(0), Some(round));
        assert_eq!(log.profile.memory.totals.bytes(), 0);
        own_bytes.push(log.profile.memory.totals.debugger_bytes);
    }
    own_bytes.dedup();
    assert!(matches!(own_bytes[..], [bytes] if (16 << 20..24 << 20).contains(&bytes)), "{own_bytes:?}");
}

#[test]
fn a_program_that_never_reads_keeps_the_debuggers_memory_flat() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let pipeline = pipeline(&dbg, &kernel("if id.x > 9u { console.log(1); }"));
    let own_bytes_after = |passes: u32| {
        for index in 0..passes {
            gpu.queue.submit([gpu.dispatch(&dbg, "pass", &pipeline, 1)]);
            if index % 50 == 0 {
                gpu.wait();
            }
        }
        dbg.summary().memory.debugger_bytes
    };
    let settled = own_bytes_after(5000);
    assert!(own_bytes_after(5000) <= settled + (1 << 20));
    assert_eq!(dbg.read().unwrap().passes().len(), 10_000);
}
