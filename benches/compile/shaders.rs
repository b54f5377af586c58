//! Shaders that are hard on a driver's compiler once we have added to them. Each ends at once on zeroed buffers.

use std::fmt::Write;

/// Drivers inline every call, so a guard in a helper is compiled once for each.
pub fn calls_of_a_loop(calls: u32) -> String {
    let body: String = (0..calls).map(|call| format!("    sum += collatz(data[id.x] ^ (sum + {call}u));\n")).collect();
    format!(
        "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
fn collatz(number: u32) -> u32 {{
    var left = number;
    var count = 0u;
    while left > 1u {{ left = select(left * 3u + 1u, left / 2u, left % 2u == 0u); count++; }}
    return count;
}}
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
    var sum = 0u;
{body}    data[id.x] = sum;
}}"
    )
}

/// A fragment shader in the manner of a lighting model, with about ten operations that can fail to each term.
pub fn lighting(terms: u32) -> String {
    let mut text = "struct Light { place: vec3f, range: f32, colour: vec3f, roughness: f32 }
@group(0) @binding(0) var<uniform> lights: array<Light, 64>;
@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2(i & 1u, i >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}
@fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let normal = normalize(at.xyw);
    let first = u32(at.x);
    var colour = vec3f();
"
    .to_owned();
    for term in 0..terms {
        let curve = ["pow(facing, light.roughness + 1.0)", "sqrt(facing + light.roughness)", "exp2(-facing * 5.5)"];
        _ = writeln!(
            text,
            "    {{
        let light = lights[first + {term}u];
        let to = light.place - at.xyw;
        let facing = max(dot(normal, normalize(to)), 0.125);
        if facing > light.range {{ colour += light.colour * ({} / dot(to, to)); }}
    }}",
            curve[term as usize % curve.len()]
        );
    }
    text + "    return vec4f(colour, 1.0);\n}"
}

pub fn flatten() -> String {
    vello_shaders::SHADERS.flatten.wgsl.code.to_string()
}

/// It has barriers in loops, and many accesses to workgroup memory and to buffers.
pub fn clip_leaf() -> String {
    vello_shaders::SHADERS.clip_leaf.wgsl.code.to_string()
}

pub fn tiled_matmul() -> String {
    [include_str!("../kernels/common.wgsl"), include_str!("../kernels/tiled_matmul.wgsl")].concat()
}
