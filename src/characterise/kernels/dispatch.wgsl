@group(0) @binding(0) var<storage, read_write> dispatches: u32;

fn run(i: u32) {
    if i == 0u { dispatches += 1u; }
}
