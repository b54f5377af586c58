// The host adds GAP, the words from one written word to the next, and SHUFFLE, which is odd.
@group(0) @binding(0) var<storage, read_write> output: array<u32>;

fn run(i: u32) {
    let slot = (i * SHUFFLE) & (arrayLength(&output) / GAP - 1u);
    output[slot * GAP] = i + 1u;
}
