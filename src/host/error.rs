//! Why a read can fail, and why a pipeline can have no log.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::options::OptionError;
use crate::record::{Log, printable};

/// The most passes that a message names.
const NAMED_PASSES: usize = 8;

/// A read that could not finish. What had arrived is in [`ReadError::log`], and in no later read.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The GPU was still busy at the `deadline` setting. A later read can collect the rest.
    #[error(
        "the GPU did not finish {} within the deadline of {deadline:?}{}; \
         if the work is only slow, raise the deadline setting",
        submission.map_or("its work".into(), |number| format!("submission {number}")),
        Unfinished(passes)
    )]
    Deadline {
        /// How long the read waited.
        deadline: Duration,
        /// The first unfinished submission, counted from 0, if the debugger saw it submitted.
        submission: Option<u64>,
        /// The labels of the unfinished passes.
        passes: Vec<Option<Arc<str>>>,
        /// What earlier submissions logged.
        log: Box<Log>,
    },
    /// The device was lost or destroyed, and with it all that had not been read back.
    #[error("the device was lost, and with it whatever had not been read back")]
    DeviceLost {
        /// What was read back before.
        log: Box<Log>,
    },
    /// `attach` found a bad setting in `WGSL_DBG`, and went on without the variable.
    #[error("WGSL_DBG: {0}")]
    Settings(OptionError),
}

impl ReadError {
    /// What arrived before the read failed.
    pub fn log(&self) -> Option<&Log> {
        match self {
            Self::Deadline { log, .. } | Self::DeviceLost { log } => Some(log),
            Self::Settings(_) => None,
        }
    }

    /// The same by value, and empty if nothing was read.
    pub fn into_log(self) -> Log {
        match self {
            Self::Deadline { log, .. } | Self::DeviceLost { log } => *log,
            Self::Settings(_) => Log::default(),
        }
    }

    pub(super) fn with_log(mut self, arrived: Log) -> Self {
        if let Self::Deadline { log, .. } | Self::DeviceLost { log } = &mut self {
            **log = arrived;
        }
        self
    }
}

/// The message, then the log, since this is all that `unwrap` and a `?` in `main` show.
impl fmt::Debug for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")?;
        self.log().filter(|log| !log.is_empty()).map_or(Ok(()), |log| write!(f, "\nLogged before that:\n{log}"))
    }
}

struct Unfinished<'a>(&'a [Option<Arc<str>>]);

impl fmt::Display for Unfinished<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, label) in self.0.iter().take(NAMED_PASSES).enumerate() {
            f.write_str(if index == 0 { " (unfinished passes: " } else { ", " })?;
            match label {
                Some(label) => write!(f, "\"{}\"", printable(label))?,
                None => f.write_str("one with no label")?,
            }
        }
        match self.0.len() {
            0 => Ok(()),
            1..=NAMED_PASSES => f.write_str(")"),
            count => write!(f, " and {} more)", count - NAMED_PASSES),
        }
    }
}

/// A pipeline that has no place for the log.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PipelineError {
    /// The program uses every bind group that the device has.
    #[error(
        "`{}` needs bind group {group} for its log, but the device has {limit} groups: raise max_bind_groups, \
         or put the log in a group of yours with the `binding` setting",
        printable(shader)
    )]
    NoFreeGroup {
        /// The shader's name.
        shader: String,
        /// The group that the log would take.
        group: u32,
        /// The device's `max_bind_groups`.
        limit: u32,
    },
    /// wgpu does not tell what is in a layout, so the debugger can add only to those that it made.
    #[error(
        "`{}` needs a group for its log in the pipeline layout: make the layout with \
         Debugger::create_pipeline_layout, and keep the result until the pipeline is made",
        printable(shader)
    )]
    ForeignLayout {
        /// The shader's name.
        shader: String,
    },
    /// Anything else that keeps the log out of a pipeline.
    #[error("{}", crate::engine::shader::uninstrumented(shader, cause))]
    Uninstrumented {
        /// The shader's name.
        shader: String,
        /// Why.
        cause: String,
    },
}

/// The same as `Display`, since that is what `unwrap` and a `?` in `main` show.
impl std::fmt::Debug for PipelineError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
