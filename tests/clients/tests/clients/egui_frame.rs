//! egui-wgpu: a render pipeline with an explicit layout, vertex buffers and textures.

use wgsl_dbg::wgpu;
use wgsl_dbg_clients::{FORMAT, Gpu, SIZE};

fn render(gpu: &Gpu) -> Vec<[u8; 4]> {
    let Gpu { device, queue, image } = gpu;
    let context = egui::Context::default();
    let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::splat(SIZE as f32)));
    let mut output = context.run_ui(egui::RawInput { screen_rect, ..Default::default() }, |ui| {
        ui.heading("A frame of egui");
        ui.add(egui::Slider::new(&mut 0.4, 0.0..=1.0).text("slider"));
        ui.checkbox(&mut true, "checkbox");
        ui.add(egui::ProgressBar::new(0.7));
    });
    let jobs = context.tessellate(output.shapes, 1.0);
    let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: [SIZE; 2], pixels_per_point: 1.0 };

    let mut renderer = egui_wgpu::Renderer::new(device, FORMAT, Default::default());
    for (id, deltas) in output.textures_delta.set.drain() {
        deltas.iter().for_each(|delta| renderer.update_texture(device, queue, id, delta));
    }
    let mut encoder = device.create_command_encoder(&Default::default());
    let uploads = renderer.update_buffers(device, queue, &mut encoder, &jobs, &screen);
    let target = wgpu::RenderPassColorAttachment {
        view: image,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let desc =
        wgpu::RenderPassDescriptor { label: Some("ui"), color_attachments: &[Some(target)], ..Default::default() };
    renderer.render(&mut encoder.begin_render_pass(&desc).forget_lifetime(), &jobs, &screen);
    queue.submit(uploads.into_iter().chain([encoder.finish()]));
    gpu.pixels()
}

#[test]
fn renders_the_same_bytes_with_guards() {
    let (gpu, dbg) = Gpu::attached("");
    assert!(render(&gpu) == render(&Gpu::plain()));
    let log = dbg.read().unwrap();
    assert_eq!(log.to_string(), "");
    assert_eq!(log.passes()[0].pipelines[0].label.as_deref(), Some("egui_pipeline"));
    gpu.assert_own_shader_prints(&dbg);
}

#[test]
fn a_variable_inside_its_shader_can_be_watched() {
    let (gpu, dbg) = Gpu::attached("check=all watch=fs_main_gamma_framebuffer.out_color_gamma pixel=40,30");
    assert!(render(&gpu) == render(&Gpu::plain()));
    let log = dbg.read().unwrap();
    log.ensure_ok().unwrap();
    assert!(log.record_count() > 0, "{log}");
    assert!(
        log.records().all(|record| record.shader().name() == "egui" && record.invocation().coordinates() == [40, 30])
    );
}
