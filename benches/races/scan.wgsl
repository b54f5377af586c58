// A prefix sum in each workgroup. `kernels.cu` has the same in CUDA.
var<workgroup> sums: array<f32, 256>;

@compute @workgroup_size(256)
fn main(@builtin(local_invocation_index) lane: u32, @builtin(global_invocation_id) id: vec3u) {
    _ = &b;
    sums[lane] = a[id.x];
    for (var reach = 1u; reach < 256u; reach *= 2u) {
        workgroupBarrier();
        var sum = sums[lane];
        if lane >= reach { sum += sums[lane - reach]; }
        workgroupBarrier();
        sums[lane] = sum;
    }
    out[id.x] = sums[lane];
}
