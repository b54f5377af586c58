//! Finds the `watch` settings that match nothing. In a program of many shaders, most shaders lack each.

use std::collections::{BTreeMap, BTreeSet};

use crate::instrument::unmatched_watch;
use crate::record::printable;

#[derive(Default)]
pub(crate) struct Watches {
    /// Those that a shader has matched, or that have been warned of.
    settled: BTreeSet<String>,
    /// The others, each with the names that come near it.
    unmatched: BTreeMap<String, Vec<String>>,
    /// Those that have been warned of and are still unmatched, and those of them that a later shader has matched.
    warned: BTreeSet<String>,
    matched_late: Vec<String>,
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
                    self.matched_late.extend(self.warned.take(watch));
                }
            }
        }
    }

    /// A program that loads its shaders while it runs, as Bevy does, can prove a warning wrong. That is said too.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let unmatched = std::mem::take(&mut self.unmatched);
        self.settled.extend(unmatched.keys().cloned());
        self.warned.extend(unmatched.keys().cloned());
        let late = self
            .matched_late
            .drain(..)
            .map(|watch| format!("watch={} now matches, in a later shader", printable(&watch)));
        unmatched.iter().map(|(watch, near)| unmatched_watch(watch, near)).chain(late).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warning_is_taken_back_once_when_a_later_shader_matches() {
        let (mut watches, wanted) = (Watches::default(), ["f.x".to_owned()]);
        watches.see(&wanted, &[("f.x".to_owned(), Vec::new())]);
        assert!(watches.take_warnings()[0].contains("matches no"));
        (0..2).for_each(|_| watches.see(&wanted, &[]));
        assert_eq!(watches.take_warnings(), ["watch=f.x now matches, in a later shader"]);
    }
}
