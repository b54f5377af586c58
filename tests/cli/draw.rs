//! `--draw`.

use serde_json::json;

use crate::support::{assert_holds, shader};

const COVER: &str = "@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}";

#[test]
fn vertex_inputs_come_from_buffers_by_name() {
    let folder = shader(
        "struct In { @location(0) at: vec2f, @location(3) id: i32 }
         @vertex fn vs(in: In, @location(1) tint: vec3f, @location(2) unset: u32) -> @builtin(position) vec4f {
             console.log(in, tint, unset);
             return vec4f(in.at, 0.0, 1.0);
         }",
    );
    let inputs = "--buffer at=[[0,0],[1,0],[0,0.5]] --buffer id=[-1,-2,-3] --buffer tint=[[1,2,3],[4,5,6]]";
    let records = folder.records(&format!("{inputs} --per-instance tint --set vertex=2"));
    let seen: Vec<_> = records.iter().map(|record| json!([record["invocation"], record["message"]])).collect();
    assert_eq!(
        seen,
        [
            json!([[2, 0], "In { at: (0.0, 0.5), id: -3 } (1.0, 2.0, 3.0) 0"]),
            json!([[2, 1], "In { at: (0.0, 0.5), id: -3 } (4.0, 5.0, 6.0) 0"]),
        ]
    );
    folder.refuses(&[(inputs, "--buffer tint has 2 values, and the draw takes 3")]);
}

#[test]
fn each_output_gets_a_target_that_can_be_saved() {
    let folder = shader(&format!(
        "{COVER}
         struct Out {{
             @location(0) colour: vec4f, @location(2) id: u32, @location(3) offset: vec2i, @location(4) normal: vec3f,
             @builtin(frag_depth) depth: f32,
         }}
         @fragment fn fs(@builtin(position) at: vec4f) -> Out {{
             return Out(vec4f(floor(at.xy), 0.2, 1.0), u32(at.x) + 7u, vec2i(3, 4), vec3f(), 0.4);
         }}"
    ));
    folder.run("--size 2x2 --save a.png --save 2=b.png --save 3=c.png --save depth=d.png").with_status(0);
    let colours = vec![[0, 0, 51, 255], [255, 0, 51, 255], [0, 255, 51, 255], [255, 255, 51, 255]];
    assert_eq!(folder.read_png("a.png"), (2, colours));
    assert_eq!(folder.read_png("b.png").1[1], [8, 8, 8, 255]);
    assert_eq!(folder.read_png("c.png").1[0], [3, 4, 0, 255]);
    assert_eq!(folder.read_png("d.png").1[0], [102, 102, 102, 255]);
    folder.refuses(&[("--size 1000000x1", "cannot make `target 0`"), ("--dispatch 1", "needs a @compute")]);
}

#[test]
fn a_fragment_shader_alone_covers_the_target() {
    let folder = shader(
        "override level = 1u;
         @fragment fn fs(@location(0) uv: vec2f, @location(2) @interpolate(flat) id: u32) { console.log(uv, id, level); }",
    );
    assert_eq!(folder.messages("--size 2x1 --override level=2"), ["(0.25, 0.5) 0 2", "(0.75, 0.5) 0 2"]);
    assert_holds(&folder.run("").stderr, "no vertex entry point");
}

#[test]
fn a_dispatch_can_feed_the_draw() {
    let folder = shader(&format!(
        "{COVER}
         @group(0) @binding(0) var<storage, read_write> x: u32;
         @compute @workgroup_size(1) fn fill() {{ x = 42u; }}
         @fragment fn plain() {{}}
         @fragment fn show() {{ console.log(x); }}"
    ));
    assert_eq!(folder.messages("--entry fill --entry show --size 1x1"), ["42"]);
    folder.refuses(&[
        ("", "or give --dispatch or --draw"),
        ("--draw 3", "choose a fragment entry point with --entry: plain, show"),
    ]);
}
