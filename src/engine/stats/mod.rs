//! Clocks, and statistics of frames and passes.

mod clock;
mod frames;
mod labels;
mod series;

pub(crate) use clock::GpuClock;
pub(crate) use frames::FrameTimer;
pub(crate) use labels::PassTimes;
