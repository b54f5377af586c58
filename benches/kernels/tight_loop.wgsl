// One multiply-add a trip, in a loop that counts down.
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let n = size;
    var x = a[id.y * n + id.x];
    var left = n;
    while left != 0u {
        x = fma(x, 0.999, 0.25);
        left--;
    }
    out[id.y * n + id.x] = x;
}
