@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let n = size;
    var sum = 0.0;
    var weights = 0.0;
    for (var y = -4; y <= 4; y++) {
        for (var x = -4; x <= 4; x++) {
            let at = clamp(vec2i(id.xy) + vec2(x, y), vec2(0), vec2(i32(n) - 1));
            let weight = exp(-f32(x * x + y * y) / 8.0);
            sum += weight * a[u32(at.y) * n + u32(at.x)];
            weights += weight;
        }
    }
    out[id.y * n + id.x] = sum / weights;
}
