//! The results.

use std::{fmt, sync::Arc};

use serde::Serialize;

use crate::{profile::Adapter, record::printable};

/// What a device can do. `Display` gives a table, and serde the JSON of `wgsl-dbg bench`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Characterisation {
    /// The device.
    pub adapter: Arc<Adapter>,
    /// Dispatch overhead, bandwidth, register pressure, texture sampling, atomics and sparse writes.
    pub passes: Vec<Measurement>,
}

/// One of the six passes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// Which pass it is, such as `bandwidth`.
    pub name: &'static str,
    /// The unit of both figures, such as `GB/s`.
    pub unit: &'static str,
    /// Its result.
    #[serde(flatten)]
    pub figure: Figure,
    /// Related work to compare it with, from the same run.
    pub beside: Option<Figure>,
}

/// The timed runs of one kind of work.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Figure {
    /// What was done.
    pub work: &'static str,
    /// The rate or the time, over the runs.
    #[serde(flatten)]
    pub spread: Spread,
    /// What timed the runs.
    pub clock: Clock,
    /// The invocations of a dispatch, as fitted to the device; 0 for a copy.
    pub invocations: u32,
    /// The size of the buffer that was written.
    pub output_bytes: u64,
}

/// Where a time came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    /// Timestamp queries around the pass.
    GpuTimestamps,
    /// The CPU's clock, from the submission until it was seen to have finished.
    Wall,
}

/// The middle and the ends of some measurements.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spread {
    /// The median.
    pub median: f64,
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
    /// How many there were.
    pub count: usize,
}

impl Spread {
    /// Sums up `values`, unless there are none.
    pub fn of(values: &[f64]) -> Option<Self> {
        let mut sorted = values.to_vec();
        sorted.sort_by(f64::total_cmp);
        let (min, max, count) = (*sorted.first()?, *sorted.last()?, sorted.len());
        Some(Self { median: sorted[(count - 1) / 2].midpoint(sorted[count / 2]), min, max, count })
    }
}

impl fmt::Display for Characterisation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Adapter { name, backend, driver, .. } = &*self.adapter;
        writeln!(f, "{}\n", printable(&format!("{name} on {backend}, {driver}")))?;
        writeln!(f, "{:<18} {:>8} {:<10} {:>18}  {:<6} work", "pass", "median", "", "min to max", "clock")?;
        for pass in &self.passes {
            let rows = [(pass.name, &pass.figure)].into_iter().chain(pass.beside.iter().map(|beside| ("", beside)));
            for (name, Figure { work, spread, clock, output_bytes, .. }) in rows {
                let (median, unit) = (digits(spread.median), pass.unit);
                let range = format!("{} to {}", digits(spread.min), digits(spread.max));
                let clock = if *clock == Clock::Wall { "wall" } else { "GPU" };
                write!(f, "{name:<18} {median:>8} {unit:<10} {range:>18}  {clock:<6} {work}")?;
                match output_bytes >> 20 {
                    0 => writeln!(f)?,
                    mebibytes => writeln!(f, " ({mebibytes} MiB)")?,
                }
            }
        }
        Ok(())
    }
}

/// At least three significant digits.
fn digits(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spread_has_the_true_median() {
        assert_eq!(Spread::of(&[]), None);
        assert_eq!(Spread::of(&[9.0, 1.0, 2.0]), Some(Spread { median: 2.0, min: 1.0, max: 9.0, count: 3 }));
        assert_eq!(Spread::of(&[9.0, 1.0, 2.0, 3.0]).unwrap().median, 2.5);
    }
}
