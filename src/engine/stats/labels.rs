//! Pass times by label.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::series::Series;
use crate::profile::PassStats;

/// Programs that number their labels would otherwise grow the table for ever.
const MAX_LABELS: usize = 1024;
const OTHERS: &str = "(other labels)";

#[derive(Default)]
pub(crate) struct PassTimes {
    rows: FxHashMap<Arc<str>, usize>,
    series: Vec<Series>,
    stats: Arc<Vec<PassStats>>,
    stale: bool,
}

impl PassTimes {
    pub fn push(&mut self, label: &str, instrumented: bool, gpu_ns: u64) {
        let row = match self.rows.get(label) {
            Some(&row) => row,
            None if self.rows.len() < MAX_LABELS || label == OTHERS => self.add_row(label.into()),
            None => return self.push(OTHERS, instrumented, gpu_ns),
        };
        self.series[row].push(gpu_ns);
        if instrumented && !self.stats[row].instrumented {
            Arc::make_mut(&mut self.stats)[row].instrumented = true;
        }
        self.stale = true;
    }

    fn add_row(&mut self, label: Arc<str>) -> usize {
        let row = self.series.len();
        self.rows.insert(label.clone(), row);
        self.series.push(Series::default());
        Arc::make_mut(&mut self.stats).push(PassStats { label, ..PassStats::default() });
        row
    }

    pub fn stats(&mut self) -> Arc<Vec<PassStats>> {
        if std::mem::take(&mut self.stale) {
            for (stats, series) in Arc::make_mut(&mut self.stats).iter_mut().zip(&self.series) {
                stats.gpu = series.stats();
            }
        }
        self.stats.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_past_the_limit_share_a_row() {
        let mut times = PassTimes::default();
        for frame in 0..3000 {
            times.push(&format!("frame {frame}"), false, 5);
        }
        let stats = times.stats();
        assert_eq!(stats.len(), MAX_LABELS + 1);
        assert_eq!(&*stats[MAX_LABELS].label, OTHERS);
        assert_eq!(stats.iter().map(|row| row.gpu.count).sum::<u64>(), 3000);
    }
}
