//! `check=races`: data races, and barriers that only part of a workgroup reaches.
//!
//! Every load and store of shared memory is entered in a shadow of that memory. `support/races.wgsl` says how.

mod accesses;
mod barriers;
mod places;
mod shadow;

use std::collections::BTreeSet;

use naga::{GlobalVariable, Handle, ShaderStage};

pub use self::shadow::start_name;
use super::planner::Planner;
use crate::instrument::analysis::effects;
use crate::instrument::analysis::module::Analysis;
use crate::instrument::span::Span;
use crate::options::Options;

/// What the functions of a module have in common for this check. They are planned in order, entry points last.
#[derive(Default)]
pub struct Races {
    /// Whether a compute entry point reaches each function. It is empty if the check is off.
    is_compute: Vec<bool>,
    /// Whether each function has code of this check, through its calls too.
    is_checked: Vec<bool>,
    /// The number of each access's site. A key has room only for its position here.
    workgroup_sites: Vec<usize>,
    buffer_sites: Vec<usize>,
    variables: BTreeSet<Handle<GlobalVariable>>,
    /// The number of each barrier's site, unless a comment allows it to diverge.
    barriers: Vec<Option<usize>>,
    has_storage_barrier: bool,
    /// The most words that an entry point's shadow of workgroup memory takes, less the barriers' counters.
    shadow_words: u64,
    /// The most bytes of workgroup memory that an entry point has, if that is known before overrides are.
    workgroup_bytes: Option<u64>,
    /// What is not checked, each with a place.
    pub unchecked: Vec<(Span, String)>,
}

impl Races {
    pub fn new(analysis: &Analysis, options: &Options) -> Self {
        if options.off || !options.check.races {
            return Self::default();
        }
        let computes = |&id: &usize| analysis.entry_point(id).is_some_and(|entry| entry.stage == ShaderStage::Compute);
        let is_compute = effects::reached(&analysis.effects, (0..analysis.functions.len()).filter(computes));
        Self { is_checked: vec![false; is_compute.len()], is_compute, workgroup_bytes: Some(0), ..Self::default() }
    }

    fn warn(&mut self, place: Span, warning: String) {
        if self.unchecked.iter().all(|(_, known)| *known != warning) {
            self.unchecked.push((place, warning));
        }
    }

    pub fn plan(&mut self, planner: &mut Planner) {
        let id = planner.facts.id;
        let Some(&is_compute) = self.is_compute.get(id) else { return };
        self.plan_accesses(planner, is_compute);
        if is_compute {
            self.plan_barriers(planner);
        }
        self.is_checked[id] |= planner.analysis.effects[id].callees.iter().any(|&callee| self.is_checked[callee]);
        planner.plan.has_races = self.is_checked[id];
        if planner.facts.entry_point().is_some() && planner.is_chosen(planner.facts.syntax.span) {
            self.warn_of_unchecked(planner, is_compute);
        }
        if planner.facts.entry_point().is_some() && is_compute && self.is_checked[id] {
            self.plan_start(planner);
            self.plan_ends(planner);
        }
    }
}
