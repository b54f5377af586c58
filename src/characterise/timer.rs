//! Timing work on the device, with warm-up and repeats.

use std::time::{Duration, Instant};

use super::{Clock, Error};
use crate::{Attached, Options, attach_device_exact, wgpu};

/// How long a timed run should last: far above the clocks' grain, far below a watchdog's limit.
pub(super) const RUN: Duration = Duration::from_millis(25);
const WARM_UP: Duration = Duration::from_millis(150);
/// Runs stop at the greater count, or at the lesser once `TIME_FOR_RUNS` has passed.
const RUNS: (usize, usize) = (3, 11);
const TIME_FOR_RUNS: Duration = Duration::from_millis(600);
const MAX_REPEATS: u32 = 2048;

pub(super) struct Timer {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub debugger: Attached,
}

/// The seconds that one repeat took in each run.
pub(super) struct Runs {
    pub seconds: Vec<f64>,
    pub clock: Clock,
}

impl Timer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let options = Options { off: true, deadline: Duration::from_secs(20), ..Options::default() };
        let (device, queue, debugger) = attach_device_exact(device.clone(), queue.clone(), options);
        Self { device, queue, debugger }
    }

    /// Submits what `encode` records. Gives its wall time, and its labelled pass's time on the GPU.
    pub fn once(&self, encode: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<(Duration, Option<Duration>), Error> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encode(&mut encoder);
        // A read waits only for passes, and the work may be copies alone.
        drop(encoder.begin_compute_pass(&Default::default()));
        let commands = encoder.finish();
        let start = Instant::now();
        self.queue.submit([commands]);
        let log = self.debugger.read()?;
        Ok((start.elapsed(), log.passes().iter().find(|pass| pass.label.is_some()).and_then(|pass| pass.timing.gpu())))
    }

    /// Times `encode`, which records its work as often as it is told.
    pub fn runs(&self, mut encode: impl FnMut(&mut wgpu::CommandEncoder, u32)) -> Result<Runs, Error> {
        let mut repeats = 1;
        let start = Instant::now();
        while start.elapsed() < WARM_UP {
            let (wall, gpu) = self.once(|encoder| encode(encoder, repeats))?;
            let fitting = f64::from(repeats) * RUN.div_duration_f64(gpu.unwrap_or(wall));
            repeats = (fitting.ceil() as u32).clamp(1, MAX_REPEATS);
        }
        let mut times = Vec::new();
        let start = Instant::now();
        while times.len() < if start.elapsed() < TIME_FOR_RUNS { RUNS.1 } else { RUNS.0 } {
            times.push(self.once(|encoder| encode(encoder, repeats))?);
        }
        let (clock, times): (_, Vec<_>) = match times.iter().map(|&(_, gpu)| gpu).collect() {
            Some(gpu) => (Clock::GpuTimestamps, gpu),
            None => (Clock::Wall, times.iter().map(|&(wall, _)| wall).collect()),
        };
        Ok(Runs { seconds: times.iter().map(|time| time.as_secs_f64() / f64::from(repeats)).collect(), clock })
    }

    pub fn download(&self, buffer: &wgpu::Buffer) -> Result<wgpu::util::DownloadBuffer, Error> {
        let (sender, receiver) = std::sync::mpsc::channel();
        wgpu::util::DownloadBuffer::read_buffer(&self.device, &self.queue, &buffer.slice(..), move |bytes| {
            _ = sender.send(bytes);
        });
        // Waiting for a later pass, unlike a poll, has a deadline and survives the loss of the device.
        self.once(|_| {})?;
        receiver.try_recv().ok().and_then(Result::ok).ok_or(Error::Unreadable)
    }
}
