// One step of diffusion on a torus of Eisenstein integers a + bω, each with six neighbours.
override SIDE: u32;
// The side of a tile. One tile as large as the lattice is row-major storage.
override TILE: u32;

@group(0) @binding(0) var<storage> before: array<u32>;
@group(0) @binding(1) var<storage, read_write> after: array<u32>;

fn slot(point: vec2u) -> u32 {
    let tile = point / TILE;
    let inside = point % TILE;
    return ((tile.y * (SIDE / TILE) + tile.x) * TILE + inside.y) * TILE + inside.x;
}

fn at(point: vec2u, step: vec2i) -> u32 {
    return before[slot((point + vec2u(step)) % SIDE)];
}

// Invocations follow the storage order, so a workgroup covers part of a row, or one tile.
@compute @workgroup_size(256)
fn diffuse(@builtin(global_invocation_id) id: vec3u) {
    let index = id.y * SIDE * 16u + id.x;
    let tile = index / (TILE * TILE);
    let point = vec2u(tile % (SIDE / TILE), tile / (SIDE / TILE)) * TILE + vec2u(index, index / TILE) % TILE;
    // The six units: ±1, ±ω and ±(1 + ω).
    let ring = at(point, vec2(1, 0)) + at(point, vec2(-1, 0))
        + at(point, vec2(0, 1)) + at(point, vec2(0, -1))
        + at(point, vec2(1, 1)) + at(point, vec2(-1, -1));
    after[index] = (2u * before[index] + ring) / 8u;
}
