//! Whole Bevy apps with no window, on the machine's GPU or software driver.

#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::occlusion_culling::OcclusionCulling;
use bevy::render::render_resource::{AsBindGroup, CachedComputePipelineId, ComputePipelineDescriptor, PipelineCache};
use bevy::render::renderer::{RenderContext, RenderDevice, RenderGraph};
use bevy::shader::ShaderRef;
use bevy_wgsl_dbg::WgslDbg;
use bevy_wgsl_dbg::wgsl_dbg::report::{self, Format};
use bevy_wgsl_dbg::wgsl_dbg::{Kind, Log};
use support::Headless;

const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");
const TEST_ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/assets");

#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Rings {}

impl Material for Rings {
    fn fragment_shader() -> ShaderRef {
        "shaders/rings.wesl".into()
    }
}

/// The example's material, on a square that fills the picture.
fn rings(settings: &str, assets: &Path) -> Headless {
    let mut headless =
        Headless::new(Some(settings), assets, |app| _ = app.add_plugins(MaterialPlugin::<Rings>::default()));
    let world = headless.app.world_mut();
    let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(Rectangle::new(4.0, 4.0)));
    let material = MeshMaterial3d(world.resource_mut::<Assets<Rings>>().add(Rings {}));
    world.spawn((mesh, material));
    headless
}

fn lines(log: &Log) -> BTreeSet<String> {
    log.records().map(|record| record.to_string()).collect()
}

#[test]
fn a_pbr_scene_has_the_same_device_and_bytes_as_without_the_plugin() {
    let [plain, attached] = [None, Some("")].map(|settings| {
        let mut headless = Headless::new(settings, ASSETS.as_ref(), |_| ());
        headless.spawn_pbr_scene();
        headless.run_to_first_picture();
        (0..10).for_each(|_| headless.frame());
        assert_eq!(headless.log().to_string(), "");
        let device = headless.app.world().resource::<RenderDevice>();
        (headless.image(), device.features(), device.limits())
    });
    assert!(plain.0.chunks(4).collect::<BTreeSet<_>>().len() > 50, "the picture is shaded");
    assert!(plain == attached);
}

#[test]
fn a_print_in_an_import_has_its_file_line_and_names_in_every_run() {
    // WESL orders its declarations anew in each.
    for _ in 0..3 {
        let mut headless = rings("pixel=32,32", ASSETS.as_ref());
        headless.run_until(|it| it.log().record_count() >= 2);
        let log = headless.log();
        let [uv, wave] = [0, 1].map(|index| log.records().nth(index).unwrap());
        assert!(uv.to_string().starts_with("shaders/rings.wesl:6 [32,32] uv (0.508"), "{log}");
        assert_eq!(wave.to_string(), "shaders/waves.wesl:6 [32,32] in the import: Wave { radius: 0.01, height: 0.89 }");
        assert_eq!((wave.site().function.as_str(), wave.location().column), ("wave", 5));
        assert_eq!(wave.shader().name(), "shaders/rings.wesl");
        let source = wave.shader().files().nth(wave.site().file).unwrap().text();
        assert_eq!(source, Some(include_str!("../../assets/shaders/waves.wesl")));
    }
}

#[test]
fn a_reloaded_import_prints_from_its_new_line_and_a_system_moves_the_filter() {
    let assets = tempfile::tempdir().unwrap();
    let waves = include_str!("../../assets/shaders/waves.wesl");
    fs::create_dir(assets.path().join("shaders")).unwrap();
    fs::copy(format!("{ASSETS}/shaders/rings.wesl"), assets.path().join("shaders/rings.wesl")).unwrap();
    fs::write(assets.path().join("shaders/waves.wesl"), waves).unwrap();
    let mut headless = rings("pixel=32,32 shader=waves", assets.path());
    headless.run_until(|it| it.log().record_count() > 0);

    let edited = format!("\r\n\r\n{}", waves.replace("in the import", "edited").replace('\n', "\r\n"));
    fs::write(assets.path().join("shaders/waves.wesl"), edited).unwrap();
    headless.app.world().resource::<AssetServer>().reload("shaders/waves.wesl");
    headless.app.add_systems(Update, |dbg: Res<WgslDbg>| dbg.set("pixel", "20,30").unwrap());
    headless
        .run_until(|it| lines(&it.log()).iter().any(|line| line.starts_with("shaders/waves.wesl:8 [20,30] edited")));
    assert!(lines(&headless.log()).iter().all(|line| line.starts_with("shaders/waves.wesl")));
}

#[derive(Resource)]
struct Count(CachedComputePipelineId);

fn dispatch(mut context: RenderContext, cache: Res<PipelineCache>, count: Res<Count>) {
    if let Some(pipeline) = cache.get_compute_pipeline(count.0) {
        let mut pass = context.command_encoder().begin_compute_pass(&default());
        pass.set_pipeline(pipeline);
        pass.dispatch_workgroups(1, 1, 1);
    }
}

/// The first frame of `count.wesl` that says anything.
fn compute(settings: &str) -> Vec<(String, Kind, u32, String)> {
    let mut headless = Headless::new(Some(settings), TEST_ASSETS.as_ref(), |app| {
        let shader = app.world().resource::<AssetServer>().load("shaders/count.wesl");
        let render = app.sub_app_mut(RenderApp);
        let descriptor = ComputePipelineDescriptor { shader, ..default() };
        let pipeline = render.world().resource::<PipelineCache>().queue_compute_pipeline(descriptor);
        render.insert_resource(Count(pipeline)).add_systems(RenderGraph, dispatch);
    });
    headless.run_until(|it| it.log().record_count() > 0);
    let log = headless.log();
    assert!(log.notes().last().is_none_or(|note| note.contains("now matches")), "{log}");
    let pass = log.records().next().unwrap().pass();
    pass.records().map(|it| (it.location().to_string(), it.kind(), it.invocation().id[0], it.message())).collect()
}

#[test]
fn a_compute_shader_has_every_call_and_check_at_its_own_line() {
    let records = compute("check=bounds watch=collatz.total shader=shaders/");
    for (place, kind, lane, start) in [
        ("count.wesl:7", Kind::Log, 1, "tail [7]"),
        ("count.wesl:8", Kind::Log, 1, "lane = 1"),
        ("steps.wesl:7", Kind::Hang, 0, ""),
        ("steps.wesl:11", Kind::Log, 1, "total = "),
        ("count.wesl:13", Kind::Bounds, 1, "values[i + 2u]"),
        ("count.wesl:14", Kind::Log, 1, "min(sum + quiet, 1u) = 1"),
    ] {
        let is_it = |it: &(String, Kind, u32, String)| {
            it.0 == format!("shaders/{place}") && (it.1, it.2) == (kind, lane) && it.3.starts_with(start)
        };
        assert!(records.iter().any(is_it), "no {kind} at {place} in {records:#?}");
    }
    assert!(records.iter().all(|it| !it.0.ends_with("count.wesl:11") && !it.3.contains("package")), "{records:#?}");
}

#[test]
fn a_fault_in_bevys_own_shader_has_its_file_and_line() {
    let mut headless = Headless::new(Some("check=bounds shader=occlusion_culling"), ASSETS.as_ref(), |_| ());
    headless.spawn_pbr_scene();
    headless.app.world_mut().entity_mut(headless.camera).insert((DepthPrepass, OcclusionCulling));
    headless.run_until(|it| it.log().failures().next().is_some());
    let log = headless.log();
    // It reads a level that the depth pyramid does not have.
    let fault = log.failures().find(|it| it.location().to_string() == "bevy_pbr/render/occlusion_culling.wesl:23");
    let fault = fault.unwrap_or_else(|| panic!("{log}"));
    assert!(fault.message().starts_with("textureLoad(depth_pyramid, aabb_top_left, depth_level)"), "{log}");
    assert_eq!(fault.site().function, "get_occluder_depth");
}

#[test]
fn frames_end_by_themselves_and_the_report_has_its_memory_table() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.jsonl");
    let mut headless = rings(&format!("pixel=32,32 report={}", path.display()), ASSETS.as_ref());
    headless.run_until(|it| it.log().record_count() > 0);
    let frame = |it: &Headless| it.app.world().resource::<WgslDbg>().summary().frame;
    let before = frame(&headless);
    (0..5).for_each(|_| headless.frame());
    assert_eq!(frame(&headless), before + 5);
    let frames: BTreeSet<_> = headless.log().records().map(|record| record.pass().frame).collect();
    let is_unbroken = frames.iter().zip(frames.iter().skip(1)).all(|(frame, next)| frame + 1 == *next);
    assert!(frames.len() > 3 && is_unbroken, "a system reads every frame: {frames:?}");
    headless.app.world_mut().write_message(AppExit::Success);
    headless.app.update();
    drop(headless);

    let log = report::load(fs::File::open(path).unwrap()).unwrap();
    assert!(log.profile.memory.totals.buffer_bytes > 0 && log.profile.memory.allocations.len() > 10);
    assert!(log.records().map(|record| record.pass().frame).collect::<BTreeSet<_>>().len() > 5);
    let mut text = Vec::new();
    report::write(&log, Format::Report, &mut text).unwrap();
    assert!(String::from_utf8(text).unwrap().contains("Render targets:"));
}
