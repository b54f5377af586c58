// Each kernel defines `run`, which is called once for every index below the workload's size.
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    run(id.y * groups.x * 256u + id.x);
}
