//! Reproducing a pipeline of kernels: a size for each, parts of buffers, and buffers as files.

use std::fs;

use crate::support::{compute, shader};

const TWO: &str = "@group(0) @binding(0) var<storage, read_write> n: array<atomic<u32>, 2>;
    @compute @workgroup_size(1) fn a() { atomicAdd(&n[0], 1u); }
    @compute @workgroup_size(1) fn b() { atomicAdd(&n[1], atomicLoad(&n[0])); }
    @fragment fn f() {}";

#[test]
fn each_entry_point_has_its_own_size() {
    let folder = shader(TWO);
    for (arguments, counts) in [
        ("--dispatch a=3 --dispatch b=2,2", "[3, 12]"),
        ("--dispatch b=2 --dispatch a=3", "[3, 0]"),
        ("--entry a --entry b --dispatch 5 --dispatch b=2", "[5, 10]"),
        ("--entry a --entry b --entry a --entry a --dispatch a=10 --dispatch a=2", "[14, 10]"),
    ] {
        assert_eq!(folder.messages(&format!("{arguments} --print n")), [format!("n = {counts}")], "{arguments}");
    }
    folder.refuses(&[
        ("--dispatch c=1", "no entry point `c`"),
        ("--dispatch f=1", "is no @compute"),
        ("--entry a --dispatch b=1", "names `b` more often"),
        ("--entry a --dispatch 1 --dispatch 2", "given twice"),
    ]);
}

const SCENE: &str = "struct Light { at: vec3f, id: i32 }
    struct Scene { count: u32, lights: array<Light> }
    @group(0) @binding(0) var<storage, read_write> scene: Scene;
    @group(0) @binding(1) var<storage> values: array<u32>;";

const GIVEN: &str = r#"--buffer values=[0,1,2,3,4] --buffer scene={"lights":[{"id":-1},{"at":[0.1,"NaN",3],"id":2}]}"#;

#[test]
fn a_part_of_a_buffer_is_printed() {
    let folder = compute(SCENE, "scene.count = values[4];");
    let parts = [
        ("values[1:3]", "[1, 2]"),
        ("values[3:]", "[3, 4]"),
        ("values[:99]", "[0, 1, 2, 3, 4]"),
        ("values[9:2]", "[]"),
        ("values[1..2]", "[1]"),
        ("scene.count", "4"),
        ("scene.lights[1:]", "[Light { at: (0.1, NaN, 3.0), id: 2 }]"),
        ("scene.lights[1].at[2]", "3.0"),
    ];
    let flags: String = parts.iter().map(|(part, _)| format!(" --print {part}")).collect();
    assert_eq!(folder.messages(&format!("{GIVEN}{flags}")), parts.map(|(part, value)| format!("{part} = {value}")));
    folder.refuses(&[
        ("--len values=5 --print values[5]", "no element 5 among 5"),
        ("--print values[-1:]", "`-1` is no index"),
        ("--print values[1", "expected .MEMBER"),
        ("--print scene.light", "it has count, lights"),
        ("--print scene[0]", "no array"),
    ]);
}

#[test]
fn a_saved_buffer_is_the_input_of_the_next_run() {
    let folder = compute(SCENE, "scene.count += values[4];");
    folder.run(&format!("{GIVEN} --save a.bin --save scene=a.json --save values[1:3]=b.bin")).with_status(0);
    assert_eq!(fs::read(folder.path("b.bin")).unwrap(), [1, 0, 0, 0, 2, 0, 0, 0]);
    assert_eq!(
        fs::read_to_string(folder.path("a.json")).unwrap(),
        "{\"count\":4,\"lights\":[{\"at\":[0.0,0.0,0.0],\"id\":-1},{\"at\":[0.1,\"NaN\",3.0],\"id\":2}]}\n"
    );
    let lights = "[Light { at: (0.0, 0.0, 0.0), id: -1 }, Light { at: (0.1, NaN, 3.0), id: 2 }]";
    for file in ["a.bin", "a.json"] {
        let printed = folder.messages(&format!("--buffer scene=@{file} --print scene"));
        assert_eq!(printed, [format!("scene = Scene {{ count: 4, lights: {lights} }}")]);
    }
    folder.refuses(&[("--save other=c.bin", "choose from scene, values"), ("--save scene=c.csv", ".bin or .json")]);
}
