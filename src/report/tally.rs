//! How often each site reported, in the whole log and in each pass.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::figures;
use crate::record::{Location, Log, Piece, Record, Shader, Site};

/// A site that failed in more passes than this is listed by their labels, so that a frame loop stays short.
const MOST_PASSES_LISTED: usize = 8;

/// Some calls of one site.
#[derive(Clone, Copy, Default)]
pub struct Calls<'a> {
    pub kept: u64,
    pub dropped: u64,
    /// The first record, or the first that a filter chose, and its place in the log.
    pub example: Option<(usize, Record<'a>)>,
}

impl Calls<'_> {
    pub fn count(&self) -> u64 {
        self.kept.saturating_add(self.dropped)
    }

    fn add(&mut self, later: Self) {
        self.kept += later.kept;
        self.dropped = self.dropped.saturating_add(later.dropped);
        let chosen = |calls: &Self| calls.example.is_some_and(|(_, it)| it.kind().is_failure() && it.is_chosen());
        if self.example.is_none() || (chosen(&later) && !chosen(self)) {
            self.example = later.example;
        }
    }
}

/// A site that has records, kept or not.
pub struct Tally<'a> {
    pub shader: &'a Arc<Shader>,
    pub site: &'a Site,
    pub all: Calls<'a>,
    /// By the pass's place in the log. Calls whose pass is not in the log are under `None`.
    pub by_pass: BTreeMap<Option<usize>, Calls<'a>>,
    /// Whether it logged from several stages.
    pub(super) many_stages: bool,
    pub(super) marks: usize,
}

/// The calls of a site in one pass, or in all passes of one label.
pub struct Group<'a> {
    /// `pass 2 "blur"`, or `60 passes "blur"`.
    pub title: String,
    /// The place in the log of the first of them.
    pub first_pass: Option<usize>,
    pub calls: Calls<'a>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(shader: &'a Arc<Shader>, site: &'a Site) -> Self {
        Self { shader, site, all: Calls::default(), by_pass: BTreeMap::new(), many_stages: false, marks: 0 }
    }

    pub(super) fn add(&mut self, pass: Option<usize>, calls: Calls<'a>) {
        self.all.add(calls);
        self.by_pass.entry(pass).or_default().add(calls);
    }

    pub fn location(&self) -> Location<'_> {
        self.shader.locate(self.site)
    }

    pub fn place(&self) -> String {
        self.location().to_string()
    }

    /// Words to know it by: the code that a check looks at, or a print with the source text of its values.
    pub fn title(&self) -> String {
        if self.site.kind.is_failure() {
            return self.site.subject().to_owned();
        }
        let mut names = self.site.names.iter();
        let pieces = self.site.pieces.iter().map(|piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Value(_) | Piece::Choice(_) => format!("{{{}}}", names.next().map_or("", String::as_str)),
            Piece::Mark => "mark".to_owned(),
            Piece::OtherInvocation | Piece::OtherPlace | Piece::OtherAccess => String::new(),
        });
        pieces.collect()
    }

    /// The example among some of its calls, as one line.
    pub fn example(&self, calls: &Calls) -> String {
        match calls.example {
            Some((_, record)) => format!("{} {}", record.invocation(), record.message()),
            None => format!("{} (no example was kept)", self.title()).trim_start().to_owned(),
        }
    }

    /// Its calls by pass.
    pub fn groups(&self, log: &Log) -> Vec<Group<'a>> {
        // A capture of version 1 does not say whose its dropped calls are, so they cannot be told apart.
        if self.by_pass.contains_key(&None) {
            return vec![Group { title: "all passes".to_owned(), first_pass: None, calls: self.all }];
        }
        let mut groups = BTreeMap::<_, (usize, u64, Calls)>::new();
        for (index, &calls) in self.by_pass.iter().filter_map(|(index, calls)| Some(((*index)?, calls))) {
            let key = (&log.passes()[index].label, (self.by_pass.len() <= MOST_PASSES_LISTED).then_some(index));
            let (_, passes, sum) = groups.entry(key).or_insert((index, 0, Calls::default()));
            *passes += 1;
            sum.add(calls);
        }
        let group = |(first, passes, calls): (usize, u64, Calls<'a>)| {
            let pass = &log.passes()[first];
            let title = if passes == 1 { figures::pass_title(pass) } else { figures::passes_title(passes, pass) };
            Group { title, first_pass: Some(first), calls }
        };
        let mut groups: Vec<_> = groups.into_values().map(group).collect();
        groups.sort_by_key(|group| group.first_pass);
        groups
    }
}

/// What one pass reported, over all its sites.
#[derive(Clone, Default)]
pub struct PassCounts {
    /// Its failures, kept or not.
    pub failures: u64,
    /// Its messages that were counted but not kept.
    pub dropped: u64,
    /// The sites that reported in it, by their place among the tallies.
    pub sites: Vec<usize>,
}

impl PassCounts {
    pub(super) fn of_each(log: &Log, tallies: &[Tally]) -> Vec<Self> {
        let mut all = vec![Self::default(); log.passes().len()];
        for (site, tally) in tallies.iter().enumerate() {
            for (&pass, calls) in &tally.by_pass {
                let Some(counts) = pass.map(|pass| &mut all[pass]) else { continue };
                counts.sites.push(site);
                counts.dropped = counts.dropped.saturating_add(calls.dropped);
                if tally.site.is_failure() {
                    counts.failures = counts.failures.saturating_add(calls.count());
                }
            }
        }
        all
    }
}
