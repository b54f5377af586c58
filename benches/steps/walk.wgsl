@group(0) @binding(0) var<storage, read_write> data: array<f32>;

fn pull(x: f32, goal: f32) -> f32 {
    let distance = goal - x;
    return x + 0.001 * distance;
}

// A trip is ten steps, and `data[0]` says how many to make.
@compute @workgroup_size(1)
fn main() {
    var x = 0.0;
    var goal = 1.0;
    let trips = u32(data[0]);
    for (var i = 0u; i < trips; i++) {
        x = pull(x, goal);
        if x > 0.5 { goal = -1.0; } else { goal = 1.0; }
        data[1] = x;
    }
}
