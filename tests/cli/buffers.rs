//! `--buffer`, `--len`, `--override` and `--print`.

use crate::support::{Folder, assert_holds, compute, shader};

fn scene() -> Folder {
    compute(
        "struct Light { @size(20) on: u32, colour: vec3f, turn: mat2x3f }
         struct Scene { count: atomic<i32>, lights: array<Light> }
         @group(0) @binding(0) var<storage, read_write> scene: Scene;
         @group(2) @binding(5) var<uniform> scale: vec2f;",
        "atomicSub(&scene.count, 1);
         let last = scene.lights[arrayLength(&scene.lights) - 1u];
         console.log(arrayLength(&scene.lights), last.on, last.colour.z * scale.y, last.turn[1].z);",
    )
}

fn numbers() -> Folder {
    compute("@group(0) @binding(0) var<storage> data: array<u32>;", "console.log(arrayLength(&data), data[0:3]);")
}

#[test]
fn json_lands_where_the_shader_reads_it() {
    let lights = r#"scene={"count":-4,"lights":[{},{"on":7,"colour":[1,2,3],"turn":[[1,2,3],[4,5,6.5]]}]}"#;
    assert_eq!(
        scene().messages(&format!("--buffer {lights} --buffer scale=[0,0.5] --print scene --print scale")),
        [
            "2 7 1.5 6.5",
            "scene = Scene { count: -5, lights: [\
             Light { on: 0, colour: (0.0, 0.0, 0.0), turn: [(0.0, 0.0, 0.0), (0.0, 0.0, 0.0)] }, \
             Light { on: 7, colour: (1.0, 2.0, 3.0), turn: [(1.0, 2.0, 3.0), (4.0, 5.0, 6.5)] }] }",
            "scale = (0.0, 0.5)",
        ]
    );
}

#[test]
fn a_mistake_in_a_value_is_named_by_its_path() {
    scene().refuses(&[
        (r#"--buffer scene={"lights":[{},{"colour":[1,2,"x"]}]}"#, "scene.lights[1].colour[2]: expected a number"),
        (r#"--buffer scene={"lights":[{"colour":[1,2]}]}"#, "scene.lights[0].colour: expected an array of 3"),
        (r#"--buffer scene={"lights":[{"color":1}]}"#, "Light has no member `color`; it has on, colour, turn"),
        (r#"--buffer scene={"count":0.5}"#, "scene.count: expected a whole number"),
        (r#"--buffer scene={"count":1,"count":2}"#, "`count` is given twice"),
        ("--buffer scene=[1]", "expected an object for Scene"),
        ("--buffer scene=scene.json", "NAME=@FILE"),
        ("--buffer sceen=1", "choose from scene, scale"),
        ("--buffer scale=[1,2] --buffer scale=[3,4]", "given twice"),
        ("--len scale=3", "no runtime-sized array"),
        ("--print nothing", "choose from scene, scale"),
    ]);
}

#[test]
fn a_runtime_sized_array_is_as_long_as_it_is_told() {
    let folder = numbers();
    assert_eq!(folder.messages(""), ["1024 [0, 0, 0]"]);
    assert_eq!(folder.messages("--len data=2"), ["2 [0, 0]"]);
    assert_eq!(folder.messages("--len data=5 --buffer data=[8,9]"), ["5 [8, 9, 0]"]);
    folder.refuses(&[
        ("--len data=1 --buffer data=[8,9]", "less than the 2 elements"),
        ("--len data=0", "at least one element"),
        ("--buffer data=[]", "at least one element"),
        ("--len data=4294967295", "this device allows"),
    ]);
}

#[test]
fn padding_that_lengthens_an_array_is_reported() {
    let folder = compute(
        "struct S { head: vec4f, rest: array<u32> } @group(0) @binding(0) var<storage> s: S;",
        "console.log(arrayLength(&s.rest));",
    );
    let ended = folder.run("--len s=1").with_status(0);
    assert_holds(&ended.stdout, "] 4\n");
    assert_holds(&ended.stderr, "`s` has 4 elements, not 1");
}

#[test]
fn files_give_the_same_however_they_were_saved() {
    let folder = numbers();
    let json = "\u{feff}[\r\n  1,\r\n  2,\r\n  300\r\n]\r\n";
    folder.write("utf8.json", json);
    folder.write("UTF16.JSON", json.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    folder.write("raw.bin", [1u32, 2, 300].map(u32::to_le_bytes).concat());
    for file in ["utf8.json", "UTF16.JSON", "raw.bin"] {
        assert_eq!(folder.messages(&format!("--buffer data=@{file}")), ["3 [1, 2, 300]"], "{file}");
    }
    folder.write("short.bin", [0; 7]);
    folder.write("broken.json", "[1,\n2,,3]");
    folder.refuses(&[
        ("--buffer data=@short.bin", "the file has 7 bytes, but the type takes 4 bytes an element"),
        ("--buffer data=@broken.json", "line 2"),
        ("--buffer data=@absent.json", "cannot read absent.json"),
        ("--buffer data=@data.csv", "neither .json nor .bin"),
    ]);
}

#[test]
fn wide_and_narrow_numbers_come_back_exactly() {
    let folder = compute(
        "enable f16; struct S { a: u64, b: i64, c: vec3<f16>, d: array<f32, 3> }
         @group(0) @binding(0) var<storage> s: S;",
        "console.log(s.a);",
    );
    let value = r#"s={"a":18446744073709551615,"b":-9007199254740993,"c":[0.5,-2,1024],"d":["NaN","-inf",0.1]}"#;
    assert_eq!(
        folder.messages(&format!("--buffer {value} --print s"))[1],
        "s = S { a: 18446744073709551615, b: -9007199254740993, c: (0.5, -2.0, 1024.0), d: [NaN, -inf, 0.1] }"
    );
}

#[test]
fn special_floats_may_be_bare_as_python_writes_them() {
    let folder = compute("struct S { NaNs: vec4f } @group(0) @binding(0) var<uniform> s: S;", "console.log(s.NaNs);");
    assert_eq!(folder.messages(r#"--buffer s={"NaNs":[NaN,-Infinity,Infinity,"NaN"]}"#), ["(NaN, -inf, inf, NaN)"]);
}

#[test]
fn binding_arrays_have_a_resource_for_each_element() {
    let folder = compute(
        "enable wgpu_binding_array; struct S { a: u32 }
         @group(0) @binding(0) var images: binding_array<texture_2d<f32>>;
         @group(0) @binding(1) var<storage, read_write> all: binding_array<S, 2>;",
        "all[1].a += textureDimensions(images[3]).x;",
    );
    assert_eq!(folder.messages(r#"--buffer all={"a":1} --print all"#), ["all[0] = S { a: 1 }", "all[1] = S { a: 17 }"]);
}

#[test]
fn immediates_take_a_value() {
    let folder = compute("struct P { a: u32, b: vec2f } var<immediate> p: P;", "console.log(p);");
    assert_eq!(folder.messages(r#"--buffer p={"a":3,"b":[1,2]}"#), ["P { a: 3, b: (1.0, 2.0) }"]);
}

#[test]
fn overrides_are_checked_against_their_types() {
    let folder = compute(
        "override steps: u32; @id(7) override gain = 1.5; override fast = false;",
        "console.log(steps, gain, fast);",
    );
    assert_eq!(folder.messages("--override steps=3 --override gain=0.25 --override fast=true"), ["3 0.25 true"]);
    assert_eq!(folder.messages("--override steps=3 --override 7=2"), ["3 2.0 false"]);
    folder.refuses(&[
        ("", "--override steps=VALUE"),
        ("--override steps=1.5", "expected a u32"),
        ("--override steps=1 --override fast=yes", "expected true or false"),
        ("--override step=1", "choose from steps"),
    ]);
}

#[test]
fn entry_points_run_in_the_order_given_and_share_buffers() {
    let folder = shader(
        "@group(0) @binding(0) var<storage, read_write> x: u32;
         @group(0) @binding(0) var<uniform> same_place: vec4f;
         @compute @workgroup_size(1) fn add() { x += 1u; }
         @compute @workgroup_size(1) fn double() { x *= 2u; }
         @compute @workgroup_size(1) fn other() { console.log(same_place.x); }",
    );
    assert_eq!(folder.messages("--entry add --entry double --entry add --buffer x=5 --print x"), ["x = 13"]);
    assert_eq!(folder.messages("--entry other --print x"), ["0.0", "x = 0"]);
    folder.refuses(&[
        ("", "choose a compute entry point with --entry: add, double, other"),
        ("--entry triple", "the shader has add, double, other"),
        ("--entry add --draw 3", "needs a @vertex or @fragment"),
        ("--entry add --dispatch 0", "`0` is not a whole number from 1"),
        ("--entry add --dispatch 4000000000", "this device allows"),
    ]);
}

#[test]
fn a_shader_may_pass_the_default_limits() {
    let buffers = (0..12).map(|i| format!("@group({}) @binding({i}) var<storage> b{i}: u32;", i % 6));
    let sum = (0..12).map(|i| format!("b{i}")).collect::<Vec<_>>().join(" + ");
    let folder = compute(&buffers.collect::<String>(), &format!("console.log({sum});"));
    assert_eq!(folder.messages("--buffer b0=1 --buffer b11=20"), ["21"]);
}

#[test]
fn a_buffer_may_have_the_name_of_a_built_in() {
    let folder = compute(
        "@group(0) @binding(0) var<storage> read: u32; @group(0) @binding(1) var<storage, read_write> write: u32;",
        "write = read + 1u; console.log(read);",
    );
    assert_eq!(folder.messages("--buffer read=4 --print write"), ["4", "write = 5"]);
}
