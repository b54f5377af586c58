//! Finds the `watch` settings that match nothing. In a program of many shaders, most shaders lack each.

use std::collections::{BTreeMap, BTreeSet};

use crate::instrument::unmatched_watch;

#[derive(Default)]
pub(crate) struct Watches {
    /// Those that a shader has matched, or that have been warned of.
    settled: BTreeSet<String>,
    /// The others, each with the names that come near it.
    unmatched: BTreeMap<String, Vec<String>>,
}

impl Watches {
    /// Takes note of one shader, which lacks the `unmatched` among the `watches`.
    pub fn see(&mut self, watches: &[String], unmatched: &[(String, Vec<String>)]) {
        for watch in watches {
            match unmatched.iter().find(|(lacking, _)| lacking == watch) {
                Some(_) if self.settled.contains(watch) => {}
                Some((_, near)) => {
                    let best = self.unmatched.entry(watch.clone()).or_default();
                    if best.is_empty() {
                        best.clone_from(near);
                    }
                }
                None => {
                    self.unmatched.remove(watch);
                    self.settled.insert(watch.clone());
                }
            }
        }
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        let unmatched = std::mem::take(&mut self.unmatched);
        self.settled.extend(unmatched.keys().cloned());
        unmatched.iter().map(|(watch, near)| unmatched_watch(watch, near)).collect()
    }
}
