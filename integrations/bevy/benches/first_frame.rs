//! The time from nothing to the first picture of a PBR scene with shadows: plain, by default, and under `check=all`.
//!
//! Each run is a process of its own, with Mesa's shader cache off.

#[path = "../tests/support/mod.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod support;

use std::process::Command;
use std::time::Instant;

const ROUNDS: usize = 3;
const CASE: &str = "FIRST_FRAME_CASE";

fn main() {
    if let Ok(case) = std::env::var(CASE) {
        let settings = (case != "plain").then(|| case.trim_start_matches("default"));
        let start = Instant::now();
        let mut headless = support::Headless::new(settings, "assets".as_ref(), |_| ());
        headless.spawn_pbr_scene();
        headless.run_to_first_picture();
        return println!("{}", start.elapsed().as_secs_f64());
    }
    let run = |case: &str| -> f64 {
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.env(CASE, case).env("MESA_SHADER_CACHE_DISABLE", "true").output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().parse().unwrap()
    };
    let cases = ["plain", "default", "check=all"];
    let rounds: Vec<_> = (0..ROUNDS).map(|_| cases.map(run)).collect();
    let least = |case: usize| rounds.iter().map(|round| round[case]).fold(f64::INFINITY, f64::min);
    println!("first frame of a PBR scene, the best of {ROUNDS}");
    for (index, case) in cases.iter().enumerate() {
        println!("  {case:12}{:7.2} s {:6.2} times plain", least(index), least(index) / least(0));
    }
}
