// `size` is in a buffer, so that no loop bound is known to the compiler.
@group(0) @binding(0) var<storage> size: u32;
@group(0) @binding(1) var<storage> a: array<f32>;
@group(0) @binding(2) var<storage> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> out: array<f32>;
