//! Frame times.

use super::series::Series;
use crate::profile::Frames;

const SECOND_NS: u64 = 1_000_000_000;

#[derive(Default)]
pub(crate) struct FrameTimer {
    last_end_ns: Option<u64>,
    times: Series,
}

impl FrameTimer {
    /// Ends a frame, and gives its time. The first has none, as it includes start-up.
    pub fn end(&mut self, now_ns: u64) -> Option<u64> {
        let frame_ns = now_ns.saturating_sub(self.last_end_ns.replace(now_ns)?);
        self.times.push(frame_ns);
        Some(frame_ns)
    }

    pub fn frames(&self) -> Option<Frames> {
        let last_ns = self.times.newest_first().next()?;
        let (mut count, mut total_ns) = (0u32, 0);
        for frame_ns in self.times.newest_first() {
            count += 1;
            total_ns += frame_ns;
            if total_ns >= SECOND_NS {
                break;
            }
        }
        Some(Frames {
            last_ns,
            fps: f64::from(count) * SECOND_NS as f64 / total_ns.max(1) as f64,
            time: self.times.stats(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_follows_the_latest_second() {
        let mut timer = FrameTimer::default();
        assert_eq!(timer.end(7 * SECOND_NS), None);
        assert_eq!(timer.frames(), None);
        let mut now = 7 * SECOND_NS;
        for frame_ns in [[100_000_000; 50], [20_000_000; 50]].concat() {
            now += frame_ns;
            assert_eq!(timer.end(now), Some(frame_ns));
        }
        let frames = timer.frames().unwrap();
        assert_eq!((frames.fps, frames.last_ns), (50.0, 20_000_000));
        assert_eq!(frames.time.mean_ns, 60_000_000);
        assert_eq!(frames.time.p95_ns, 100_000_000);
    }
}
