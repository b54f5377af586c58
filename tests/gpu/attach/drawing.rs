//! Draws of every kind, bundles, and depth testing.

use wgsl_dbg::{Native, wgpu};

use super::rig::*;

const WHITE: u32 = u32::MAX;

/// Prints the instance of each fragment.
fn printing(rig: &Rig, statement: &str) -> wgpu::ShaderModule {
    let source = format!(
        "struct Corner {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat) instance: u32 }}
         @vertex fn cover(@builtin(vertex_index) v: u32, @builtin(instance_index) i: u32) -> Corner {{
             return Corner(vec4f(f32(v & 1u) * 4.0 - 1.0, f32(v >> 1u) * 4.0 - 1.0, f32(i) / 16.0, 1.0), i);
         }}
         @fragment fn paint(in: Corner) -> @location(0) vec4f {{ {statement} }}"
    );
    rig.module("paint.wgsl", &source)
}

const PRINT: &str = "console.log(in.instance); return vec4f(1.0);";

fn bundle<'a>(rig: &Rig, draws: impl FnOnce(&mut wgpu::RenderBundleEncoder<'a>)) -> wgpu::RenderBundle {
    let desc =
        wgpu::RenderBundleEncoderDescriptor { color_formats: &[Some(FORMAT)], sample_count: 1, ..Default::default() };
    let mut encoder = rig.device.create_render_bundle_encoder(&desc);
    draws(&mut encoder);
    encoder.finish(&Default::default())
}

#[test]
fn two_modules_print_in_one_draw() {
    let rig = Rig::new();
    let vertex = rig.module("vertex.wgsl", &COVER.replace("return", "console.log('vertex', v); return"));
    let fragment = "@fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
        console.log('fragment', at.x); return vec4f(1.0);
    }";
    let fragment = rig.module("fragment.wgsl", fragment);
    for layout in [None, Some(&rig.layout(&[]))] {
        let desc = wgpu::RenderPipelineDescriptor { layout, ..render_desc(&vertex, &fragment) };
        let pipeline = rig.device.create_render_pipeline(&desc);
        let pixels = rig.draw("", Target { width: 2, ..PIXEL }, |pass| {
            pass.set_pipeline(&pipeline);
            pass.draw(0..3, 0..1);
        });
        assert_eq!(pixels, [WHITE; 2]);
        let log = rig.read();
        assert_eq!(messages(&log), ["vertex 0", "vertex 1", "vertex 2", "fragment 0.5", "fragment 1.5"]);
        let shaders: Vec<_> = log.records().map(|record| record.shader().name()).collect();
        assert_eq!(shaders[2..4], ["vertex.wgsl", "fragment.wgsl"]);
    }
}

#[test]
fn indexed_indirect_and_multi_draws_are_numbered() {
    let rig = Rig::with("", |_, desc| desc.required_features = wgpu::Features::INDIRECT_FIRST_INSTANCE);
    let module = printing(&rig, PRINT);
    let pipeline = rig.render(&module, &module);
    let indices = rig.buffer(&[0, 1, 2]);
    let draws = rig.buffer(&[3, 1, 0, 2, 3, 1, 0, 3]);
    let indexed = rig.buffer(&[3, 1, 0, 0, 4, 3, 1, 0, 0, 5]);
    rig.draw("", PIXEL, |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..3, 0, 1..2);
        pass.draw_indirect(&draws, 0);
        pass.draw_indexed_indirect(&indexed, 0);
        pass.multi_draw_indirect(&draws, 0, 2);
        pass.multi_draw_indexed_indirect(&indexed, 0, 2);
    });
    let mut seen = placed(&rig.read());
    seen.sort();
    assert_eq!(seen, ["/0/1", "/1/2", "/2/4", "/3/2", "/3/3", "/4/4", "/4/5"]);
}

#[test]
fn a_bundle_prints_in_each_pass_that_executes_it() {
    let rig = Rig::new();
    let [loud, silent] = [PRINT, "return vec4f(1.0);"].map(|body| printing(&rig, body));
    let (loud, silent) = (rig.render(&loud, &loud), rig.render(&silent, &silent));
    let (indices, draws) = (rig.buffer(&[0, 1, 2]), rig.buffer(&[3, 1, 0, 0]));
    let silent_bundle = bundle(&rig, |bundle| {
        bundle.set_pipeline(&silent);
        bundle.draw(0..3, 0..1);
        bundle.draw(0..3, 0..1);
    });
    let loud_bundle = bundle(&rig, |bundle| {
        bundle.set_pipeline(&loud);
        bundle.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        bundle.draw_indexed(0..3, 0, 7..8);
        bundle.draw_indirect(&draws, 0);
    });
    drop((indices, draws));

    assert_eq!(rig.draw("silent", PIXEL, |pass| pass.execute_bundles([&silent_bundle])), [WHITE]);
    assert_eq!(rig.draw("alone", PIXEL, |pass| pass.execute_bundles([&loud_bundle])), [WHITE]);
    rig.draw("mixed", PIXEL, |pass| {
        pass.execute_bundles([&loud_bundle, &silent_bundle, &loud_bundle]);
        pass.set_pipeline(&loud);
        pass.draw(0..3, 9..10);
    });
    let expected = ["alone/0/7", "alone/1/0", "mixed/0/7", "mixed/1/0", "mixed/4/7", "mixed/5/0", "mixed/6/9"];
    assert_eq!(placed(&rig.read()), expected);
}

/// wgpu 30 reports it by a panic, with or without us.
#[test]
#[cfg_attr(feature = "wgpu-30", should_panic(expected = "Index buffer must be set"))]
fn a_mistake_in_a_bundle_is_reported_when_it_is_finished() {
    let rig = Rig::new();
    let module = printing(&rig, PRINT);
    let pipeline = rig.render(&module, &module);
    let error = rig.error_of(|| {
        bundle(&rig, |bundle| {
            bundle.set_pipeline(&pipeline);
            bundle.draw_indexed(0..3, 0, 0..1);
        });
    });
    assert!(error.unwrap().to_lowercase().contains("index buffer"));
}

/// Draws instance 1, then instance 2 behind it. Returns the pixel and what was printed.
fn front_to_back(rig: &Rig, fragment: &str, multisample: wgpu::MultisampleState) -> (u32, Vec<String>) {
    let module = printing(rig, fragment);
    let depth_stencil = Some(wgpu::DepthStencilState {
        format: wgpu::TextureFormat::Depth32Float,
        depth_write_enabled: Some(true),
        depth_compare: Some(wgpu::CompareFunction::Less),
        stencil: Default::default(),
        bias: Default::default(),
    });
    let desc = wgpu::RenderPipelineDescriptor { depth_stencil, multisample, ..render_desc(&module, &module) };
    let pipeline = rig.device.create_render_pipeline(&desc);
    let pixels = rig.draw("", Target { depth: true, samples: multisample.count, ..PIXEL }, |pass| {
        pass.set_pipeline(&pipeline);
        pass.draw(0..3, 1..2);
        pass.draw(0..3, 2..3);
    });
    (pixels[0], messages(&rig.read()))
}

#[test]
fn hidden_fragments_do_not_print_where_the_device_tests_depth_early() {
    let rig = Rig::new();
    let early = rig.device.native().features().contains(wgpu::Features::SHADER_EARLY_DEPTH_TEST);
    let expected = if early { &["1"][..] } else { &["1", "2"] };
    assert_eq!(front_to_back(&rig, PRINT, Default::default()).1, expected);
}

#[test]
fn a_discarded_fragment_hides_nothing() {
    let fragment = format!("if in.instance == 1u {{ discard; }} {PRINT}");
    assert_eq!(front_to_back(&Rig::new(), &fragment, Default::default()), (WHITE, vec!["2".to_owned()]));
}

#[test]
fn a_fragment_that_alpha_leaves_without_coverage_hides_nothing() {
    let fragment = "console.log(in.instance); return vec4f(f32(in.instance - 1u));";
    let multisample = wgpu::MultisampleState { count: 4, mask: !0, alpha_to_coverage_enabled: true };
    assert_eq!(front_to_back(&Rig::new(), fragment, multisample).0, WHITE);
}
