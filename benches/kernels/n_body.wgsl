// All invocations load the same words, which is cheap, so the checks weigh more than elsewhere.
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let n = size;
    let me = id.y * n + id.x;
    let here = vec3(a[me], b[me], f32(id.x));
    var force = vec3f();
    for (var body = 0u; body < n / 8u; body++) {
        let way = vec3(a[3u * body], a[3u * body + 1u], a[3u * body + 2u]) - here;
        let nearness = inverseSqrt(dot(way, way) + 0.01);
        force += way * (b[body] * nearness * nearness * nearness);
    }
    out[me] = length(force);
}
