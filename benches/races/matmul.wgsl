// A product of square matrices, by tiles of 16 by 16. `kernels.cu` has the same in CUDA.
var<workgroup> tiles: array<f32, 512>;

@compute @workgroup_size(256)
fn main(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u) {
    let local = vec2(lane % 16u, lane / 16u);
    let at = 16u * vec2(group.x % (SIDE / 16u), group.x / (SIDE / 16u)) + local;
    var sum = 0.0;
    for (var tile = 0u; tile < SIDE; tile += 16u) {
        tiles[lane] = a[at.y * SIDE + tile + local.x];
        tiles[256u + lane] = b[(tile + local.y) * SIDE + at.x];
        workgroupBarrier();
        for (var k = 0u; k < 16u; k++) { sum += tiles[16u * local.y + k] * tiles[256u + 16u * k + local.x]; }
        workgroupBarrier();
    }
    out[at.y * SIDE + at.x] = sum;
}
