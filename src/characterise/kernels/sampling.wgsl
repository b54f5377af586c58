// The host adds SAMPLES. Texel (x, y) holds 2x and 2y, and each sample lies between four texels.
@group(0) @binding(0) var<storage, read_write> output: array<u32>;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

fn run(i: u32) {
    let texel = 1.0 / vec2f(textureDimensions(image));
    var at = vec2f(vec2u(i & 63u, (i >> 6u) & 63u) + 1u) * texel;
    var sum = vec2f();
    for (var k = 0u; k < SAMPLES; k++) {
        sum += textureSampleLevel(image, bilinear, at, 0.0).xy;
        at += texel;
    }
    output[i] = u32(round((sum.x + sum.y) * 255.0));
}
