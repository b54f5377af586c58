//! GPU timestamps, placed on the CPU's clock.

use crate::profile::{Elapsed, Span};

/// Relates a device's timestamps to the CPU's clock.
///
/// wgpu offers no calibration, but each pass bounds the offset between the clocks: it began after
/// it was submitted, and ended before the host saw it finish. The offset is the least that fits,
/// which is close whenever a pass starts on an idle GPU, and it moves when the clocks drift.
pub(crate) struct GpuClock {
    ns_per_tick: f64,
    /// A timestamp, and its time on the CPU's clock.
    anchor: Option<(u64, f64)>,
}

impl GpuClock {
    pub fn new(ns_per_tick: f32) -> Self {
        Self { ns_per_tick: ns_per_tick.into(), anchor: None }
    }

    /// Learns from a pass whose timestamps were taken within `wall`.
    pub fn observe(&mut self, ticks: [u64; 2], wall: Span) {
        let Some(duration_ns) = self.duration_ns(ticks) else {
            return;
        };
        let earliest = wall.start_ns as f64;
        let latest = earliest + wall.duration_ns.saturating_sub(duration_ns) as f64;
        let start = self.on_cpu(ticks[0]).unwrap_or(earliest);
        self.anchor = Some((ticks[0], start.clamp(earliest, latest)));
    }

    pub fn elapsed(&self, ticks: [u64; 2]) -> Elapsed {
        match (self.on_cpu(ticks[0]), self.duration_ns(ticks)) {
            (Some(start), Some(duration_ns)) => Elapsed::Gpu(Span { start_ns: start as u64, duration_ns }),
            _ => Elapsed::Invalid,
        }
    }

    fn duration_ns(&self, [begin, end]: [u64; 2]) -> Option<u64> {
        // Metal gives all ones for a sample that failed.
        (0 < begin && begin < end && end != u64::MAX).then(|| ((end - begin) as f64 * self.ns_per_tick).round() as u64)
    }

    fn on_cpu(&self, tick: u64) -> Option<f64> {
        let (anchor, at_ns) = self.anchor?;
        Some(at_ns + tick.wrapping_sub(anchor) as i64 as f64 * self.ns_per_tick)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span(start_ns: u64, duration_ns: u64) -> Span {
        Span { start_ns, duration_ns }
    }

    #[test]
    fn zero_reversed_and_failed_pairs_are_invalid() {
        let mut clock = GpuClock::new(1.0);
        clock.observe([10, 20], span(0, 100));
        for ticks in [[0, 0], [0, 9], [9, 0], [9, 9], [9, 8], [9, u64::MAX]] {
            assert_eq!(clock.elapsed(ticks), Elapsed::Invalid, "{ticks:?}");
        }
    }

    #[test]
    fn passes_land_between_their_submission_and_its_end() {
        const BASE: u64 = 1 << 60;
        let mut clock = GpuClock::new(2.0);
        let (first, second) = ([BASE, BASE + 50], [BASE + 500, BASE + 510]);
        clock.observe(first, span(1000, 5000));
        assert_eq!(clock.elapsed(first), Elapsed::Gpu(span(1000, 100)));

        // The second shows that the first must have waited 300 ns.
        clock.observe(second, span(2300, 5000));
        assert_eq!(clock.elapsed(first), Elapsed::Gpu(span(1300, 100)));
        assert_eq!(clock.elapsed(second), Elapsed::Gpu(span(2300, 20)));

        // A GPU clock that runs fast is pulled back.
        let third = [BASE + 5000, BASE + 5010];
        clock.observe(third, span(9000, 120));
        assert_eq!(clock.elapsed(third), Elapsed::Gpu(span(9100, 20)));
    }
}
