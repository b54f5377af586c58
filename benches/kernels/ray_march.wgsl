fn distance_to_scene(point: vec3f) -> f32 {
    var nearest = point.y + 1.0;
    for (var ball = 0u; ball < 8u; ball++) {
        let centre = vec3(a[ball] * 6.0 - 3.0, b[ball] - 0.5, 4.0 + f32(ball));
        nearest = min(nearest, length(point - centre) - 0.6);
    }
    return nearest;
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let direction = normalize(vec3(vec2f(id.xy) / f32(size) * 2.0 - 1.0, 1.5));
    var travelled = 0.0;
    var steps = 0u;
    while steps < 96u && travelled < 40.0 {
        let gap = distance_to_scene(direction * travelled);
        if gap < 0.001 { break; }
        travelled += gap;
        steps++;
    }
    out[id.y * size + id.x] = exp(-0.1 * travelled) * (1.0 - f32(steps) / 96.0);
}
