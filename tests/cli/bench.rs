//! `wgsl-dbg bench`. Each kernel's output is checked as it runs, so a wrong one fails here.

use serde_json::Value;

use crate::support::{assert_holds, finish, shader};

#[test]
fn six_passes_are_measured_and_checked() {
    let ended = finish(&mut shader("").program("bench --format json")).with_status(0);
    assert_holds(&ended.stderr, "[6/6] sparse writes");
    let figures: Value = serde_json::from_str(&ended.stdout).unwrap();
    let passes = figures["passes"].as_array().unwrap();
    assert_eq!(
        passes.iter().map(|pass| &pass["name"]).collect::<Vec<_>>(),
        ["dispatch overhead", "bandwidth", "register pressure", "texture sampling", "atomics", "sparse writes"]
    );
    for pass in passes {
        let [min, median, max] = ["min", "median", "max"].map(|key| pass[key].as_f64().unwrap());
        assert!(0.0 < min && min <= median && median <= max, "{pass}");
    }
    assert_eq!(passes[1]["unit"], "GB/s");
    assert_eq!(passes[1]["beside"]["output_bytes"], passes[1]["output_bytes"]);
    assert_holds(passes[1]["beside"]["work"].as_str().unwrap(), "plain buffer copy");
    assert!(figures["adapter"]["name"].is_string());
}
