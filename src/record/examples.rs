//! A few examples of each failure, for the views that are read line by line.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Command, Dropped, Log, Pass, Record, Shader, Site};

/// The records that such a view shows of one failing site in one pass.
const EXAMPLES: u64 = 16;

/// The records of one site in a pass.
struct Tally<'a> {
    shader: &'a Arc<Shader>,
    site: usize,
    records: u64,
}

impl Log {
    /// The log with only the first failures of each site in each pass. The rest are counted as dropped.
    pub(crate) fn with_few_examples(&self) -> Cow<'_, Log> {
        let mut log = Cow::Borrowed(self);
        for (index, pass) in self.passes.iter().enumerate() {
            let surplus = surplus(pass);
            if !surplus.is_empty() {
                let log = log.to_mut();
                log.dropped.extend(surplus);
                let mut seen = FxHashMap::default();
                for (kept, command) in log.passes[index].commands.iter_mut().zip(&pass.commands) {
                    let records = command.records(pass, 0..command.record_count()).zip(&command.offsets);
                    let examples = records.filter(|&(record, _)| is_example(record, &mut seen));
                    kept.offsets = examples.map(|(_, &at)| at).collect();
                }
                log.passes[index].commands.retain(|command| command.hung || command.record_count() > 0);
            }
        }
        if let Cow::Owned(log) = &mut log {
            log.dropped.sort_by_key(|dropped| dropped.pass);
            log.normalise(log.passes.len());
        }
        log
    }
}

fn is_example(record: Record, seen: &mut FxHashMap<*const Site, u64>) -> bool {
    if !record.kind().is_failure() {
        return true;
    }
    let seen = seen.entry(record.site()).or_default();
    *seen += 1;
    *seen <= EXAMPLES
}

/// The failures of a pass that come after their site's examples.
fn surplus(pass: &Pass) -> Vec<Dropped> {
    let can_fail = |command: &&Command| command.pipeline.shaders().any(|shader| shader.can_fail());
    let (mut tallies, mut places) = (Vec::new(), FxHashMap::<*const Site, usize>::default());
    for command in pass.commands.iter().filter(can_fail) {
        for record in command.records(pass, 0..command.record_count()).filter(|record| record.kind().is_failure()) {
            let place = *places.entry(record.site()).or_insert_with(|| {
                tallies.push(Tally { shader: record.shader(), site: record.site_index(), records: 0 });
                tallies.len() - 1
            });
            tallies[place].records += 1;
        }
    }
    let dropped = |Tally { shader, site, records }: Tally| Dropped {
        shader: shader.clone(),
        site,
        pass: Some(pass.number),
        count: records - EXAMPLES,
        enough_bytes: None,
    };
    tallies.into_iter().filter(|tally| tally.records > EXAMPLES).map(dropped).collect()
}
