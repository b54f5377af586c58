// The host adds TRIPS, and `chains`, which keeps a chosen number of values live across a loop.
@group(0) @binding(0) var<storage, read_write> output: array<u32>;
// Both are 1.0, which keeps the sums exact; the compiler cannot know that.
@group(0) @binding(1) var<storage> input: vec2f;

fn run(i: u32) {
    let sum = chains(vec4f(f32(i & 255u)) + vec4f(0.0, 1.0, 2.0, 3.0), vec4f(input.x), vec4f(input.y));
    output[i] = u32(sum.x + sum.y + sum.z + sum.w);
}
