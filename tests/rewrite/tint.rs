//! Tint, the compiler in Chrome, which checks uniformity where naga does not.

use std::io::Seek;
use std::process::Command;

/// Tint's errors for each shader, which are empty if it accepts it.
pub fn errors(shaders: &[String]) -> Vec<String> {
    let mut input = tempfile::tempfile().unwrap();
    serde_json::to_writer(std::io::BufWriter::new(&input), shaders).unwrap();
    input.rewind().unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rewrite/tint.mjs");
    let output = Command::new("node").arg(script).stdin(input).output().expect("Tint needs Node.js: run scripts/setup");
    assert!(output.status.success(), "run scripts/setup to install Tint\n{}", String::from_utf8_lossy(&output.stderr));
    // Dawn prints its warnings first.
    serde_json::from_str(String::from_utf8(output.stdout).unwrap().lines().last().unwrap()).unwrap()
}

/// Asserts that Tint accepts each rewritten shader whose plain form it accepts, and gives how many those are.
pub fn assert_no_worse(cases: &[(String, [String; 2])]) -> usize {
    let errors = errors(&cases.iter().flat_map(|(_, pair)| pair.clone()).collect::<Vec<_>>());
    let judged = cases.iter().zip(errors.chunks(2)).filter(|(_, errors)| errors[0].is_empty());
    judged.inspect(|((name, [_, text]), errors)| assert!(errors[1].is_empty(), "{name}: {}\n{text}", errors[1])).count()
}

#[test]
fn tint_checks_uniformity() {
    let shader = |condition: &str| {
        format!(
            "@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) lane: u32) {{ if {condition} {{ workgroupBarrier(); }} }}"
        )
    };
    let errors = errors(&[shader("true"), shader("lane == 0")]);
    assert_eq!(errors[0], "");
    assert!(errors[1].contains("uniform control flow"), "{}", errors[1]);
}
