//! Six passes that say what a device can do.
//!
//! ```no_run
//! # fn f(device: &wgsl_dbg::wgpu::Device, queue: &wgsl_dbg::wgpu::Queue) -> Result<(), wgsl_dbg::characterise::Error> {
//! let figures = wgsl_dbg::characterise::device(device, queue, |progress| eprintln!("{progress}"))?;
//! print!("{figures}");
//! # Ok(()) }
//! ```

mod error;
mod figures;
mod kernel;
mod timer;
mod workload;

use std::fmt;

pub use error::Error;
pub use figures::{Characterisation, Clock, Figure, Measurement, Spread};

use crate::wgpu;
use kernel::Kernel;
use timer::Timer;
use workload::Workload;

/// The pass that is about to run. `Display` gives `[2/6] bandwidth`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// Its name.
    pub name: &'static str,
    /// How many passes have finished.
    pub done: usize,
    /// How many there are.
    pub total: usize,
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}/{}] {}", self.done + 1, self.total, self.name)
    }
}

/// Each pass: its name, its unit, its work, and the work to compare that with.
const PASSES: [(&str, &str, Workload, Option<Workload>); 6] = [
    ("dispatch overhead", "µs", Workload::Dispatch, None),
    ("bandwidth", "GB/s", Workload::Bandwidth, None),
    ("register pressure", "GFLOP/s", Workload::Registers(32), Some(Workload::Registers(4))),
    ("texture sampling", "Gsample/s", Workload::Sampling, None),
    ("atomics", "Gop/s", Workload::Atomics(4096), Some(Workload::Atomics(1))),
    ("sparse writes", "Gwrite/s", Workload::Scattered, Some(Workload::Dense)),
];

/// Measures a device. It blocks for some seconds, and calls `progress` before each pass.
///
/// Give the device [`Debugger::features`](crate::Debugger::features) for GPU timestamps, and the
/// adapter's limits for buffers that outgrow its caches. It takes up to 1 GiB of GPU memory.
pub fn device(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    mut progress: impl FnMut(Progress),
) -> Result<Characterisation, Error> {
    let timer = Timer::new(device, queue);
    let mut passes = Vec::new();
    for (name, unit, workload, beside) in PASSES {
        progress(Progress { name, done: passes.len(), total: PASSES.len() });
        let mut kernel = Kernel::fitted(&timer, workload)?;
        let figure = kernel.measure()?;
        let beside = match (workload, beside) {
            (Workload::Bandwidth, _) => Some(kernel.measure_plain_copy()?),
            (_, Some(beside)) => Some(Kernel::fitted(&timer, beside)?.measure()?),
            (_, None) => None,
        };
        passes.push(Measurement { name, unit, figure, beside });
    }
    Ok(Characterisation { adapter: timer.debugger.read()?.profile.adapter.unwrap_or_default(), passes })
}
