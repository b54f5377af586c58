//! Tests on shaders that are generated from seeds. `WGSL_DBG_SEEDS=A..B` chooses others than the first few.

mod program;
mod races;
mod steps;
#[allow(dead_code, reason = "these tests use a part")]
#[path = "../gpu/support.rs"]
mod support;
#[allow(dead_code, reason = "these tests use a part")]
#[path = "../rewrite/tint.rs"]
mod tint;
mod unchanged;

fn seeds(default_count: u64) -> Vec<u64> {
    let Ok(range) = std::env::var("WGSL_DBG_SEEDS") else { return (0..default_count).collect() };
    let bounds = range.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    bounds.expect("WGSL_DBG_SEEDS takes a range, such as 0..20000").collect()
}

/// The cases that failed. A run goes on to the end, since the shortest of many failures is nearly a reduced one.
#[derive(Default)]
struct Failures {
    cases: usize,
    failed: Vec<(u64, String, String)>,
}

impl Failures {
    fn add(&mut self, seed: u64, source: &str, problem: String) {
        println!("seed {seed}: {}", problem.lines().next().unwrap_or_default());
        self.failed.push((seed, source.to_owned(), problem));
    }

    fn assert_none(self) {
        println!("{} shaders, {} failures", self.cases, self.failed.len());
        assert!(self.cases > 0);
        if let Some((seed, source, problem)) = self.failed.iter().min_by_key(|(_, source, _)| source.len()) {
            panic!("the shortest that failed is WGSL_DBG_SEEDS={seed}..{}\n{source}\n{problem}", seed + 1);
        }
    }
}
