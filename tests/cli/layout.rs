//! `wgsl-dbg layout`.

use crate::support::{finish, shader};

fn layout(source: &str) -> String {
    finish(&mut shader(source).program("layout s.wgsl")).with_status(0).stdout
}

#[test]
fn every_buffer_type_is_listed_with_its_padding() {
    let source = "struct Light { at: vec3f, colour: vec3f, @size(8) power: f32 }
        struct Scene { count: u32, normal: mat3x3f, lights: array<Light> }
        struct Unused { a: u32 }
        @group(0) @binding(0) var<storage, read_write> scene: Scene;
        @group(1) @binding(2) var<uniform> points: array<vec3f, 3>;
        @group(0) @binding(1) var image: texture_2d<f32>;
        @compute @workgroup_size(1) fn main() { console.log(scene.count); }";
    let listing = "\
@group(0) @binding(0) var<storage, read_write> scene: Scene
    size 64 + 48 * n; align 16
@group(1) @binding(2) var<uniform> points: array<vec3<f32>, 3>
    size 48; align 16; stride 16, with 4 of padding

struct Scene: size 64 + 48 * n; align 16
    offset    size  align  member
         0       4      4  count: u32
         4      12         (padding)
        16      48     16  normal: mat3x3<f32>  (column stride 16, with 4 of padding)
        64       -     16  lights: array<Light>  (stride 48)

struct Light: size 48; align 16
    offset    size  align  member
         0      12     16  at: vec3<f32>
        12       4         (padding)
        16      12     16  colour: vec3<f32>
        28       4      4  power: f32
        32      16         (padding)
";
    assert_eq!(layout(source), listing);
}

#[test]
fn a_file_of_types_alone_lists_its_structs() {
    assert!(layout("struct Pair { a: u32, b: vec2u }").starts_with("struct Pair: size 16; align 8\n"));
}
