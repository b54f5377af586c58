//! `--repeat`: timing a shader.

use std::{fmt::Write as _, time::Duration};

use anyhow::Result;
use wgsl_dbg::{Log, ReadError, characterise::Spread, profile::Elapsed, record::printable, report::Format};

use super::job::Job;
use crate::{outcome::Outcome, output};

/// The times of each pass of a job.
#[derive(Default)]
pub struct Times(Vec<PassTimes>);

#[derive(Default)]
struct PassTimes {
    label: String,
    nanoseconds: Vec<f64>,
    invalid: u32,
    wall: bool,
    instrumented: bool,
}

impl Times {
    /// Times more runs, after the one that gave `first` has warmed the device up.
    ///
    /// A race may fail only now and then, so a run that fails ends this and gives its read.
    pub fn take(&mut self, job: &Job, runs: u32, first: &mut Log) -> Result<Option<Result<Log, ReadError>>> {
        if Outcome::of(first) == Outcome::Failed {
            output::note("the shader reported a failure, so it was not timed");
            return Ok(None);
        }
        for run in 1..=runs {
            match job.execute()? {
                Ok(log) if Outcome::of(&log) == Outcome::Passed => {
                    self.add(&log);
                    first.profile.append(log.profile);
                }
                failed => {
                    output::note(format_args!("repeat {run} of {runs} failed, and the log is that run's"));
                    return Ok(Some(failed));
                }
            }
        }
        Ok(None)
    }

    fn add(&mut self, log: &Log) {
        self.0.resize_with(log.passes().len(), PassTimes::default);
        for (times, pass) in self.0.iter_mut().zip(log.passes()) {
            times.label = printable(pass.label.as_deref().unwrap_or_default()).into();
            times.instrumented |= pass.instrumented;
            times.wall |= matches!(pass.timing.elapsed, Elapsed::SubmissionWall(_));
            match pass.timing.elapsed {
                Elapsed::Gpu(span) | Elapsed::SubmissionWall(span) => times.nanoseconds.push(span.duration_ns as f64),
                _ => times.invalid += 1,
            }
        }
    }

    pub fn show(&self, format: Format) -> Result<()> {
        let text: String = self.0.iter().map(PassTimes::line).collect();
        match format {
            _ if text.is_empty() => {}
            Format::Text | Format::Table | Format::Summary => output::to_stdout(|out| out.write_all(text.as_bytes()))?,
            _ => output::status(text),
        }
        Ok(())
    }
}

impl PassTimes {
    fn line(&self) -> String {
        let mut line = format!("{}: ", self.label);
        if let Some(spread) = Spread::of(&self.nanoseconds) {
            let [median, min, max] = [spread.median, spread.min, spread.max].map(|ns| Duration::from_nanos(ns as u64));
            let clock = if self.wall { "wall time of the submission" } else { "GPU time" };
            _ = write!(line, "median {median:.2?}, min {min:.2?}, max {max:.2?} over {} runs ({clock})", spread.count);
        }
        if self.invalid > 0 {
            _ = write!(line, " {} runs gave no valid time", self.invalid);
        }
        if self.instrumented {
            line += "; instrumented, and --set off times the plain shader";
        }
        line + "\n"
    }
}
