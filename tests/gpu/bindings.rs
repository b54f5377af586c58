//! `check=input` on the sizes of bindings.

use wgsl_dbg::{Kind, Log};

use crate::attach::rig::Rig;

/// The log of two dispatches in one pass, with `data` bound to this many words.
fn log(rig: &Rig, declarations: &str, body: &str, words: usize) -> Log {
    let source = format!("{declarations}\n@compute @workgroup_size(2) fn main() {{ _ = &data; {body} }}");
    let (pipeline, data) = (rig.compute("test.wgsl", &source, None), rig.buffer(&vec![0; words]));
    rig.run("test", |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &rig.bind(&pipeline.get_bind_group_layout(0), &[&data]), &[]);
        (0..2).for_each(|_| pass.dispatch_workgroups(1, 1, 1));
    });
    rig.read()
}

fn messages(log: &Log) -> Vec<String> {
    log.records().map(|record| record.message()).collect()
}

const POINTS: &str = "@group(0) @binding(0) var<storage, read_write> data: array<vec3f>;";

#[test]
fn a_binding_that_ends_inside_an_element_fails_once_in_a_pass() {
    let rig = Rig::with("check=input", |_, _| {});
    let found = "data: its binding has 60 bytes, which is 3 elements of 16 and 12 left over: \
        the host may use another stride; compare its types with `wgsl-dbg layout`";
    let silent = log(&rig, POINTS, "", 15);
    assert_eq!(messages(&silent), [found]);
    assert!(silent.records().all(|record| (record.kind(), record.line()) == (Kind::Input, 1)));
    assert!(silent.ensure_ok().is_err());

    let printing = log(&rig, POINTS, "console.log(\"here\");", 15);
    assert_eq!(messages(&printing), [found, "here", "here", "here", "here"]);
    assert_eq!(log(&rig, POINTS, "", 16).to_string(), "");
    assert_eq!(log(&rig, &format!("{POINTS} // dbg: allow(input)"), "", 15).to_string(), "");
}

#[test]
fn a_struct_may_be_padded_to_its_alignment() {
    let rig = Rig::with("check=input", |_, _| {});
    let mesh = "struct Mesh { origin: vec4f, corners: array<array<f32, 3>> }
        @group(0) @binding(0) var<storage, read_write> data: Mesh;";
    assert_eq!([10, 12].map(|words| log(&rig, mesh, "", words).to_string()), ["", ""]);
    let found = messages(&log(&rig, mesh, "", 11));
    let start = "data.corners: its binding has 44 bytes, which is 16 before the array, 2 elements of 12 and 4 left";
    assert!(found.len() == 1 && found[0].starts_with(start), "{found:?}");
}
