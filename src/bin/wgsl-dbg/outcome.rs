//! The exit status.

use wgsl_dbg::Log;

/// How a command ended, when its input was good.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Passed,
    Failed,
}

impl Outcome {
    pub fn of(log: &Log) -> Self {
        if log.ensure_ok().is_ok() { Self::Passed } else { Self::Failed }
    }
}
