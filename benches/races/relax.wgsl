// Little but accesses to storage: the odd cells of a grid become the mean of their even neighbours, in place.
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    _ = &b;
    let y = id.x / (SIDE / 2u);
    let x = id.x % (SIDE / 2u) * 2u + (y + 1u) % 2u;
    let row = out[y * SIDE + (x + 1u) % SIDE] + out[y * SIDE + (x - 1u) % SIDE];
    let column = out[(y + 1u) % SIDE * SIDE + x] + out[(y - 1u) % SIDE * SIDE + x];
    out[y * SIDE + x] = 0.25 * (row + column + a[id.x]);
}
