var<workgroup> rows: array<array<f32, 16>, 16>;
var<workgroup> columns: array<array<f32, 16>, 16>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let n = size;
    var sum = 0.0;
    for (var tile = 0u; tile < n / 16u; tile++) {
        rows[local.y][local.x] = a[id.y * n + tile * 16u + local.x];
        columns[local.y][local.x] = b[(tile * 16u + local.y) * n + id.x];
        workgroupBarrier();
        for (var k = 0u; k < 16u; k++) {
            sum += rows[local.y][k] * columns[k][local.x];
        }
        workgroupBarrier();
    }
    out[id.y * n + id.x] = sum;
}
