@group(0) @binding(0) var<storage, read_write> output: array<vec4u>;
@group(0) @binding(1) var<storage> input: array<vec4u>;

fn run(i: u32) {
    output[i] = input[i];
}
