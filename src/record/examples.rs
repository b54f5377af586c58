//! A few examples of each failure, for the views that are read line by line.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::wire::CHOSEN;
use super::{Command, Dropped, Log, Pass, Record, Shader, Site};

/// The records that such a view shows of one failing site in one pass.
const EXAMPLES: u64 = 16;
/// The same, for the invocations that a filter chose. The user asked for these, so they come before all others.
const CHOSEN_EXAMPLES: u64 = 256;

impl Record<'_> {
    /// Whether it is a failure of an invocation that a filter such as `pixel` names.
    pub(crate) fn is_chosen(self) -> bool {
        self.words().first().is_some_and(|head| head & CHOSEN != 0)
    }
}

impl Command {
    /// Makes [`Record::is_chosen`] true of the latest record, as it was before it was saved.
    pub(crate) fn choose_last(&mut self) {
        if let Some(&at) = self.offsets.last() {
            Arc::make_mut(&mut self.words)[at as usize] |= CHOSEN;
        }
    }
}

impl Pass {
    /// A copy with only the records that `keep` takes, and the commands that then have any or that hung.
    pub(crate) fn filtered(&self, mut keep: impl FnMut(Record) -> bool) -> Pass {
        let mut copy = self.clone();
        for (kept, command) in copy.commands.iter_mut().zip(&self.commands) {
            let records = command.records(self, 0..command.record_count()).zip(&command.offsets);
            kept.offsets = records.filter(|&(record, _)| keep(record)).map(|(_, &at)| at).collect();
        }
        copy.commands.retain(|command| command.hung || command.record_count() > 0);
        copy
    }
}

/// A number of records of one site in a pass.
#[derive(Clone, Copy, Default)]
struct Count {
    chosen: u64,
    others: u64,
}

impl Count {
    fn of(&mut self, record: Record) -> &mut u64 {
        if record.is_chosen() { &mut self.chosen } else { &mut self.others }
    }

    /// How many of them are shown.
    fn examples(self) -> Self {
        let chosen = self.chosen.min(CHOSEN_EXAMPLES);
        Self { chosen, others: self.others.min(EXAMPLES.saturating_sub(chosen)) }
    }

    fn total(self) -> u64 {
        self.chosen + self.others
    }
}

impl Log {
    /// The log with only a few failures of each site in each pass. The rest are counted as dropped.
    pub(crate) fn with_few_examples(&self) -> Cow<'_, Log> {
        let mut log = Cow::Borrowed(self);
        for (index, pass) in self.passes.iter().enumerate() {
            let mut room = FxHashMap::<*const Site, Count>::default();
            for (shader, site, all) in failing_sites(pass) {
                let count = all.total() - all.examples().total();
                if count > 0 {
                    room.insert(&shader.sites()[site], all.examples());
                    let (shader, pass) = (shader.clone(), Some(pass.number));
                    log.to_mut().dropped.push(Dropped { shader, site, pass, count, enough_bytes: None });
                }
            }
            if room.is_empty() {
                continue;
            }
            log.to_mut().passes[index] = pass.filtered(|record| {
                let Some(room) = room.get_mut(&std::ptr::from_ref(record.site())) else { return true };
                let left = room.of(record);
                left.checked_sub(1).map(|less| *left = less).is_some()
            });
        }
        if let Cow::Owned(log) = &mut log {
            log.dropped.sort_by_key(|dropped| dropped.pass);
            log.normalise(log.passes.len());
        }
        log
    }
}

/// The shader, site and records of each failure in a pass, in order of first appearance.
fn failing_sites(pass: &Pass) -> Vec<(&Arc<Shader>, usize, Count)> {
    let can_fail = |command: &&Command| command.pipeline.shaders().any(|shader| shader.can_fail());
    let (mut sites, mut places) = (Vec::new(), FxHashMap::<*const Site, usize>::default());
    for command in pass.commands.iter().filter(can_fail) {
        for record in command.records(pass, 0..command.record_count()).filter(|record| record.kind().is_failure()) {
            let place = *places.entry(record.site()).or_insert_with(|| {
                sites.push((record.shader(), record.site_index(), Count::default()));
                sites.len() - 1
            });
            *sites[place].2.of(record) += 1;
        }
    }
    sites
}
