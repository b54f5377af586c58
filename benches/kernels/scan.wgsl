var<workgroup> sums: array<f32, 256>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = (group.y * (size / 16u) + group.x) * 256u + lane;
    var sum = a[at];
    sums[lane] = sum;
    for (var reach = 1u; reach < 256u; reach *= 2u) {
        workgroupBarrier();
        if lane >= reach { sum += sums[lane - reach]; }
        workgroupBarrier();
        sums[lane] = sum;
    }
    out[at] = sum;
}
