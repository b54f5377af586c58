//! Textures, samplers and PNG files.

use png::{BitDepth, ColorType};

use crate::support::{assert_holds, compute};

#[test]
fn every_kind_of_texture_is_made() {
    let kinds = [
        ("texture_1d<f32>", "4"),
        ("texture_2d<u32>", "(4, 2)"),
        ("texture_2d_array<i32>", "(4, 2)"),
        ("texture_3d<f32>", "(4, 2, 1)"),
        ("texture_cube<f32>", "(4, 4)"),
        ("texture_cube_array<f32>", "(4, 4)"),
        ("texture_multisampled_2d<f32>", "(4, 2)"),
        ("texture_multisampled_2d<u32>", "(4, 2)"),
        ("texture_depth_2d", "(4, 2)"),
        ("texture_depth_2d_array", "(4, 2)"),
        ("texture_depth_cube", "(4, 4)"),
        ("texture_depth_cube_array", "(4, 4)"),
        ("texture_depth_multisampled_2d", "(4, 2)"),
        ("texture_storage_1d<r32uint, read>", "4"),
        ("texture_storage_2d<rgba16float, write>", "(4, 2)"),
        ("texture_storage_2d_array<r32float, read_write>", "(4, 2)"),
        ("texture_storage_3d<rgba8snorm, write>", "(4, 2, 1)"),
        ("texture_storage_2d<r32uint, atomic>", "(4, 2)"),
    ];
    let each = |line: &dyn Fn(usize, &str) -> String| -> String {
        kinds.iter().enumerate().map(|(i, (ty, _))| line(i, ty)).collect()
    };
    let folder = compute(
        &each(&|i, ty| format!("@group(0) @binding({i}) var t{i}: {ty};\n")),
        &each(&|i, _| format!("console.log(textureDimensions(t{i}));\n")),
    );
    assert_eq!(folder.messages("--size 4x2"), kinds.map(|(_, size)| size));
    assert_eq!(folder.messages("--texture t3=5x6x7")[3], "(5, 6, 7)");
    folder.refuses(&[
        ("--texture t4=4x2", "cannot make `t4`"),
        ("--texture t1=1000000x1", "cannot make `t1`"),
        ("--texture t8=@depth.png", "takes only a size"),
        ("--texture t1=photo.png", "NAME=@FILE.png"),
        ("--texture t1=@s.wgsl", "cannot read s.wgsl as a PNG"),
    ]);
}

#[test]
fn samplers_suit_what_they_sample() {
    let folder = compute(
        "@group(0) @binding(0) var image: texture_2d<f32>; @group(0) @binding(1) var blend: sampler;
         @group(0) @binding(2) var ids: texture_2d<u32>; @group(0) @binding(3) var point: sampler;
         @group(0) @binding(4) var shadow: texture_depth_2d; @group(0) @binding(5) var test: sampler_comparison;",
        r#"console.log("%.1f %.1f", textureSampleLevel(image, blend, vec2f(0.6), 0.0).r,
               textureSampleLevel(image, blend, vec2f(1.25), 0.0).r);
           console.log(textureGather(0, ids, point, vec2f(0.5)), textureSampleCompareLevel(shadow, test, vec2f(), 0.5));"#,
    );
    folder.write_png("ramp.png", 2, ColorType::Grayscale, BitDepth::Eight, &[0, 255]);
    assert_eq!(
        folder.messages("--texture image=@ramp.png --texture ids=@ramp.png"),
        ["0.7 1.0", "(0, 255, 255, 0) 0.0"]
    );
    assert_eq!(folder.messages("--texture image=@ramp.png --sampler blend=nearest,repeat")[0], "1.0 0.0");
    folder
        .refuses(&[("--sampler point=linear", "cannot be filtered"), ("--sampler blend=cubic", "choose from linear")]);
}

#[test]
fn a_png_keeps_its_values_at_any_depth() {
    let folder = compute(
        "@group(0) @binding(0) var image: texture_2d<f32>;",
        "console.log(vec4u(round(textureLoad(image, vec2(1, 0), 0) * 65535.0)));",
    );
    for (color, depth, bytes, expected) in [
        (ColorType::Rgb, BitDepth::Eight, &[0, 0, 0, 1, 2, 255][..], "(257, 514, 65535, 65535)"),
        (ColorType::GrayscaleAlpha, BitDepth::Sixteen, &[0, 0, 0, 0, 1, 2, 0, 9], "(258, 258, 258, 9)"),
        (ColorType::Grayscale, BitDepth::Four, &[0x01], "(4369, 4369, 4369, 65535)"),
    ] {
        folder.write_png("in.png", 2, color, depth, bytes);
        assert_eq!(folder.messages("--texture image=@in.png"), [expected]);
    }
}

#[test]
fn a_storage_texture_is_loaded_and_saved() {
    let folder = compute(
        "@group(0) @binding(0) var image: texture_storage_2d<r32float, read_write>;",
        "textureStore(image, vec2(0, 1), textureLoad(image, vec2(0, 1)) * 2.0); textureStore(image, vec2(1, 1), vec4(7.0));",
    );
    folder.write_png("in.png", 2, ColorType::Grayscale, BitDepth::Eight, &[10, 20, 30, 40]);
    let ended = folder.run("--texture image=@in.png --save out.png --repeat 2").with_status(0);
    assert_eq!(folder.read_png("out.png"), (2, [10, 20, 60, 255].map(|v| [v, v, v, 255]).to_vec()));
    assert_holds(&ended.stderr, "1 value did not fit");
    folder.refuses(&[("--save out.jpg", "must end in .png"), ("--save other=out.png", "choose from image")]);
}
