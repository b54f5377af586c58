//! Finds labels whose allocations keep growing over frames.
//!
//! A label is suspect once it has ended many frames at a new high, and for as long as it keeps
//! that pace. So a pool that fills and empties is not named, nor is loading that has finished.

use std::{cmp::Reverse, sync::Arc};

use rustc_hash::FxHashMap;

use crate::profile::Leak;

/// How many new highs make a label suspect.
const RISES: u64 = 10;

/// Unused labels that are remembered, so that a pool that empties keeps its high.
const IDLE_LABELS: usize = 1024;

#[derive(Default)]
pub(super) struct Leaks {
    labels: FxHashMap<Arc<str>, Label>,
    /// The labels that changed in this frame.
    changed: Vec<Arc<str>>,
    /// How many labels were in use at the last sweep.
    swept_to: usize,
}

#[derive(Default)]
struct Label {
    count: u64,
    bytes: u64,
    changed: bool,
    /// The most bytes at the end of a frame.
    high: u64,
    climb: Option<Climb>,
}

/// A series of new highs.
struct Climb {
    from_bytes: u64,
    first_frame: u64,
    last_frame: u64,
    rises: u64,
}

impl Climb {
    fn goes_on_at(&self, frame: u64) -> bool {
        if self.rises < 2 {
            return true;
        }
        let pace = (self.last_frame - self.first_frame) / (self.rises - 1);
        frame.saturating_sub(self.last_frame) <= 3 * pace + 2
    }
}

impl Leaks {
    pub fn add(&mut self, label: &str, bytes: u64) {
        self.change(label, |label| {
            label.count += 1;
            label.bytes = label.bytes.wrapping_add(bytes);
        });
    }

    pub fn remove(&mut self, label: &str, bytes: u64) {
        self.change(label, |label| {
            label.count -= 1;
            label.bytes = label.bytes.wrapping_sub(bytes);
        });
        if self.labels.len() > 2 * self.swept_to + IDLE_LABELS {
            self.labels.retain(|_, label| label.count > 0);
            self.changed.retain(|name| self.labels.contains_key(name));
            self.swept_to = self.labels.len();
        }
    }

    fn change(&mut self, name: &str, change: impl FnOnce(&mut Label)) {
        if let Some(label) = self.labels.get_mut(name).filter(|label| label.changed) {
            return change(label);
        }
        let name = Arc::<str>::from(name);
        self.changed.push(name.clone());
        let label = self.labels.entry(name).or_default();
        label.changed = true;
        change(label);
    }

    /// Says whether any label changed in the frame. If none did, none has become suspect.
    pub fn end_frame(&mut self, frame: u64) -> bool {
        let any_changed = !self.changed.is_empty();
        for name in self.changed.drain(..) {
            if let Some(label) = self.labels.get_mut(&name) {
                label.end_frame(frame);
            }
        }
        any_changed
    }

    /// The suspects at `frame`, greatest growth first.
    pub fn suspects(&self, frame: u64) -> Vec<Leak> {
        let suspect = |(name, label): (&Arc<str>, &Label)| {
            let climb = label.climb.as_ref()?;
            let still_held = label.bytes >= climb.from_bytes.midpoint(label.high);
            (climb.rises >= RISES && climb.goes_on_at(frame) && still_held).then(|| Leak {
                label: name.to_string(),
                count: label.count,
                bytes: label.bytes,
                grown_bytes: label.high - climb.from_bytes,
                frames: climb.last_frame - climb.first_frame + 1,
            })
        };
        let mut leaks: Vec<_> = self.labels.iter().filter_map(suspect).collect();
        leaks.sort_by_cached_key(|leak| (Reverse(leak.grown_bytes), leak.label.clone()));
        leaks
    }
}

impl Label {
    fn end_frame(&mut self, frame: u64) {
        self.changed = false;
        self.climb.take_if(|climb| !climb.goes_on_at(frame));
        if self.bytes > self.high {
            let climb = self.climb.get_or_insert(Climb {
                from_bytes: self.high,
                first_frame: frame,
                last_frame: frame,
                rises: 0,
            });
            climb.last_frame = frame;
            climb.rises += 1;
            self.high = self.bytes;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a label with `live(frame)` allocations is suspect at the end of each frame.
    fn verdicts(frames: u64, live: impl Fn(u64) -> u64) -> Vec<bool> {
        let (mut leaks, mut count) = (Leaks::default(), 0);
        let verdict = |frame| {
            let wanted = live(frame);
            (count..wanted).for_each(|_| leaks.add("x", 64));
            (wanted..count).for_each(|_| leaks.remove("x", 64));
            count = wanted;
            leaks.end_frame(frame);
            !leaks.suspects(frame + 1).is_empty()
        };
        (0..frames).map(verdict).collect()
    }

    #[test]
    fn fast_slow_and_noisy_leaks_are_named() {
        let all_named = |verdicts: &[bool]| verdicts.iter().all(|&named| named);
        assert!(all_named(&verdicts(200, |frame| frame)[10..]));
        assert!(all_named(&verdicts(5000, |frame| frame / 100)[1000..]));
        assert!(all_named(&verdicts(500, |frame| frame + frame % 3 * 4)[100..]));
    }

    #[test]
    fn steady_programs_are_not() {
        assert!(!verdicts(200, |_| 5).contains(&true));
        assert!(!verdicts(200, |frame| frame % 8).contains(&true));
        // A pool's first filling, and loading, look like a leak only while they last.
        assert!(!verdicts(500, |frame| frame % 60)[60..].contains(&true));
        assert!(!verdicts(500, |frame| frame.min(60))[70..].contains(&true));
    }

    #[test]
    fn labels_that_come_and_go_are_forgotten() {
        let mut leaks = Leaks::default();
        for n in 0..20_000 {
            leaks.add(&n.to_string(), 4);
            leaks.remove(&n.to_string(), 4);
        }
        assert!(leaks.labels.len().max(leaks.changed.len()) <= IDLE_LABELS + 1);
    }
}
