//! Statistics of a series of durations, in bounded memory.

use std::collections::VecDeque;

use crate::profile::Stats;

#[derive(Default)]
pub(super) struct Series {
    count: u64,
    sum: u128,
    min: u64,
    max: u64,
    /// The latest [`Stats::WINDOW`] durations, oldest first.
    latest: VecDeque<u64>,
    /// The same, by size, so that a percentile costs nothing in a frame loop.
    sorted: Vec<u64>,
}

impl Series {
    pub fn push(&mut self, ns: u64) {
        self.min = if self.count == 0 { ns } else { self.min.min(ns) };
        self.max = self.max.max(ns);
        self.count += 1;
        self.sum += u128::from(ns);

        let (is_full, to) = (self.latest.len() == Stats::WINDOW, self.rank(ns));
        // Only the durations between the one that leaves and the one that comes have to move.
        match self.latest.pop_front_if(|_| is_full).map(|oldest| self.rank(oldest)) {
            Some(from) if from < to => {
                self.sorted.copy_within(from + 1..to, from);
                self.sorted[to - 1] = ns;
            }
            Some(from) => {
                self.sorted.copy_within(to..from, to + 1);
                self.sorted[to] = ns;
            }
            None => self.sorted.insert(to, ns),
        }
        self.latest.push_back(ns);
    }

    fn rank(&self, ns: u64) -> usize {
        self.sorted.partition_point(|&other| other < ns)
    }

    pub fn newest_first(&self) -> impl Iterator<Item = u64> {
        self.latest.iter().rev().copied()
    }

    pub fn stats(&self) -> Stats {
        if self.count == 0 {
            return Stats::default();
        }
        let percentile = |p: usize| self.sorted[(self.sorted.len() * p).div_ceil(100) - 1];
        Stats {
            count: self.count,
            min_ns: self.min,
            mean_ns: (self.sum / u128::from(self.count)) as u64,
            max_ns: self.max,
            p50_ns: percentile(50),
            p95_ns: percentile(95),
            p99_ns: percentile(99),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let mut series = Series::default();
        (1..=200).rev().for_each(|ns| series.push(ns));
        let expected =
            Stats { count: 200, min_ns: 1, mean_ns: 100, max_ns: 200, p50_ns: 100, p95_ns: 190, p99_ns: 198 };
        assert_eq!(series.stats(), expected);
    }

    #[test]
    fn percentiles_forget_old_durations_and_totals_do_not() {
        let mut series = Series::default();
        (0..5000).for_each(|_| series.push(900));
        (0..Stats::WINDOW).for_each(|_| series.push(10));
        let stats = series.stats();
        assert_eq!((stats.count, stats.max_ns, stats.p99_ns), (6024, 900, 10));
        (0..3000).for_each(|step| series.push(step * 7919 % 613));
        let mut latest = Vec::from(series.latest);
        latest.sort_unstable();
        assert_eq!((latest.len(), latest), (Stats::WINDOW, series.sorted));
    }
}
