// One multiply-add a trip, in a loop that has no counter, so that it must be watched.
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let n = size;
    var x = a[id.y * n + id.x];
    while x < f32(n) {
        x = fma(x, 1.00001, 1.0);
    }
    out[id.y * n + id.x] = x;
}
