//! vello: some twenty compute shaders that use all eight storage buffers.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use vello::kurbo::{Affine, BezPath, Cap, Circle, CubicBez, Join, Line, Rect, Stroke};
use vello::peniko::color::palette::css;
use vello::peniko::{Fill, Gradient, Mix};
use vello::{AaConfig, AaSupport, RenderParams, Renderer, RendererOptions, Scene};
use wgsl_dbg::{Kind, Record};
use wgsl_dbg_clients::{Gpu, SIZE};

fn scene() -> Scene {
    let (mut scene, at) = (Scene::new(), Affine::IDENTITY);
    let sky = Gradient::new_linear((0.0, 0.0), (256.0, 200.0)).with_stops([css::NAVY, css::ORANGE]);
    scene.fill(Fill::NonZero, at, &sky, None, &Rect::new(8.0, 8.0, 248.0, 248.0));
    let sun = Gradient::new_radial((90.0, 90.0), 60.0).with_stops([css::WHITE, css::GOLD]);
    scene.fill(Fill::EvenOdd, at, &sun, None, &Circle::new((90.0, 90.0), 60.0));
    scene.draw_blurred_rounded_rect(at, Rect::new(150.0, 30.0, 220.0, 80.0), css::BLACK, 10.0, 4.0);

    scene.push_layer(Fill::NonZero, Mix::Multiply, 0.8, at, &Circle::new((150.0, 160.0), 80.0));
    let mut wave = BezPath::new();
    wave.move_to((20.0, 200.0));
    wave.curve_to((90.0, 60.0), (160.0, 300.0), (240.0, 120.0));
    wave.line_to((200.0, 230.0));
    scene.stroke(&Stroke::new(14.0), at, css::CRIMSON, None, &wave);
    scene.pop_layer();

    // Shapes that tempt a division by zero, or reach past the target.
    let sweep = Gradient::new_sweep((200.0, 200.0), 0.0, 6.0).with_stops([css::RED, css::BLUE]);
    scene.fill(Fill::NonZero, at, &sweep, None, &Rect::new(180.0, 180.0, 300.0, 300.0));
    let dashed = Stroke::new(3.0).with_join(Join::Miter).with_caps(Cap::Square).with_dashes(0.0, [9.0, 5.0]);
    scene.stroke(&dashed, at, css::GREEN, None, &Rect::new(-16.0, 16.0, 64.0, 48.0));
    scene.stroke(&Stroke::new(6.0), at, css::BLACK, None, &Line::new((30.0, 230.0), (30.0, 230.0)));
    let cusp = CubicBez::new((100.0, 240.0), (160.0, 200.0), (100.0, 200.0), (160.0, 240.0));
    scene.stroke(&Stroke::new(5.0), at, css::TEAL, None, &cusp);
    scene
}

/// The scene with each of vello's two kinds of antialiasing.
fn render(gpu: &Gpu) -> [Vec<[u8; 4]>; 2] {
    let antialiasing_support = AaSupport { area: true, msaa8: false, msaa16: true };
    let mut renderer =
        Renderer::new(&gpu.device, RendererOptions { antialiasing_support, ..Default::default() }).unwrap();
    [AaConfig::Area, AaConfig::Msaa16].map(|antialiasing_method| {
        let params = RenderParams { base_color: css::WHITE, width: SIZE, height: SIZE, antialiasing_method };
        renderer.render_to_texture(&gpu.device, &gpu.queue, &scene(), &gpu.image, &params).unwrap();
        gpu.pixels()
    })
}

static PLAIN: LazyLock<[Vec<[u8; 4]>; 2]> = LazyLock::new(|| render(&Gpu::plain()));

#[test]
fn renders_the_same_bytes_with_guards() {
    let (gpu, dbg) = Gpu::attached("");
    assert!(render(&gpu) == *PLAIN);
    let log = dbg.read().unwrap();
    assert_eq!(log.to_string(), "");
    assert!(log.passes().iter().any(|pass| pass.instrumented && pass.timing.gpu().is_some()));
    let memory = log.profile.memory.totals;
    assert!(memory.peak_bytes > 100 * memory.bytes(), "vello's buffers came and went: {memory:?}");
    gpu.assert_own_shader_prints(&dbg);
}

/// The kind and function of each finding under some checks, with which the bytes must stay the same.
fn findings(checks: &str) -> Vec<String> {
    let (gpu, dbg) = Gpu::attached(&format!("check={checks} deadline=30m"));
    let images = render(&gpu);
    let bytes = images.iter().flatten().flatten().zip(PLAIN.iter().flatten().flatten());
    let changes: Vec<_> = bytes.map(|(now, plain)| now.abs_diff(*plain)).filter(|&change| change > 0).collect();
    // A GPU's driver may fuse other multiplies and adds once `check=nan` looks at them, and so round differently.
    let is_exact = gpu.device.adapter_info().device_type == wgsl_dbg::wgpu::DeviceType::Cpu || !checks.contains("nan");
    let is_rounding = changes.len() < 100 && changes.iter().all(|&change| change == 1);
    assert!(if is_exact { changes.is_empty() } else { is_rounding }, "bytes changed by {changes:?}");
    // vello rounds its buffers up for a pool, so many bindings end inside an element.
    let is_slack = |record: &Record| record.kind() == Kind::Input && record.message().contains("left over");
    let place = |record: Record| format!("{} {}:{}", record.kind(), record.shader().name(), record.site().function);
    let found: BTreeSet<_> = dbg.read().unwrap().records().filter(|record| !is_slack(record)).map(place).collect();
    found.into_iter().collect()
}

#[test]
fn renders_the_same_bytes_with_its_values_checked() {
    // The angle at the centre of the sweep gradient. vello expects this NaN.
    assert_eq!(findings("bounds,nan,division,input"), ["nan vello.fine_area:main", "nan vello.fine_msaa16:main"]);
}

#[test]
#[ignore = "lavapipe takes many minutes to compile it; run it on a GPU"]
fn renders_the_same_bytes_with_races_checked() {
    // One invocation reads a tile that another then writes, with only workgroup barriers between.
    assert_eq!(findings("races"), ["race vello.coarse:write_path"]);
}
