//! What the benchmarks share: interleaved rounds, medians and ratios.
//!
//! `cargo bench` runs them at full size. A debug build (`cargo test --bench NAME`), or the argument
//! `--quick`, runs them small, to check that they work. Any other argument selects the groups whose
//! title contains it. The binaries need neither cargo nor the repository.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::time::{Duration, Instant};

/// Whether this is a check that the benchmark works, rather than a measurement.
pub fn quick() -> bool {
    cfg!(debug_assertions) || std::env::args().any(|arg| arg == "--quick")
}

/// `full` for a measurement, `small` for a quick check.
pub fn size<T>(full: T, small: T) -> T {
    if quick() { small } else { full }
}

/// Whether the command line asks for the group with this title.
pub fn selected(title: &str) -> bool {
    let arguments = std::env::args().skip(1);
    let wanted: Vec<_> = arguments.filter(|arg| !arg.starts_with('-')).collect();
    wanted.is_empty() || wanted.iter().any(|part| title.contains(part))
}

/// How long `work` takes.
pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    let elapsed = start.elapsed();
    drop(result);
    elapsed
}

type Case<'a> = (String, Box<dyn FnMut() -> Duration + 'a>);

/// Cases that are compared with the first of them.
///
/// They take turns, so that a noisy machine slows them alike.
pub struct Group<'a> {
    title: String,
    cases: Vec<Case<'a>>,
}

impl<'a> Group<'a> {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), cases: Vec::new() }
    }

    /// Adds a case that measures itself, so that it can leave out its set-up or use GPU time.
    pub fn case(mut self, name: impl Into<String>, run: impl FnMut() -> Duration + 'a) -> Self {
        self.cases.push((name.into(), Box::new(run)));
        self
    }

    /// Runs a round to warm up and `rounds` more, prints a table, and returns each case's median.
    /// A group that is not selected returns none.
    pub fn run(mut self, rounds: usize) -> Vec<Duration> {
        if !selected(&self.title) {
            return Vec::new();
        }
        let mut samples = vec![Vec::new(); self.cases.len()];
        for round in 0..=size(rounds, 1) {
            for ((_, run), samples) in self.cases.iter_mut().zip(&mut samples) {
                let elapsed = run();
                samples.extend((round > 0).then_some(elapsed));
            }
        }
        samples.iter_mut().for_each(|samples| samples.sort());
        let medians: Vec<_> = samples.iter().map(|all| all[all.len() / 2]).collect();

        println!("\n{}", self.title);
        let names = self.cases.iter().map(|(name, _)| name);
        let width = names.clone().map(String::len).max().unwrap_or(0);
        for ((name, samples), median) in names.zip(&samples).zip(&medians) {
            let ratio = median.div_duration_f64(medians[0]);
            let (min, max) = (samples[0], samples[samples.len() - 1]);
            println!("  {name:width$}  {median:>10.2?}  {ratio:>8.3}x  ({min:.2?} to {max:.2?})");
        }
        medians
    }
}
