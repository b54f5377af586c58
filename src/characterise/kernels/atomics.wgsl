// The host adds ADDS, and COUNTERS, a power of two.
@group(0) @binding(0) var<storage, read_write> counters: array<atomic<u32>, COUNTERS>;

fn run(i: u32) {
    for (var k = 0u; k < ADDS; k++) {
        atomicAdd(&counters[(i + k * 257u) & (COUNTERS - 1u)], 1u);
    }
}
