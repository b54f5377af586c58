//! Plans every function, in the forms that its stages need.

use std::collections::BTreeMap;

use naga::ShaderStage;
use rustc_hash::FxHashSet;

use super::checks::elements::{self, OpenArray};
use super::guards::survey::Survey;
use super::hook::{FunctionPlan, Hook};
use super::planner::{Planner, Request};
use super::prints::watch::Watched;
use super::races::Races;
use super::steps::function::Steps;
use super::{checks, counts, guards, prints};
use crate::instrument::analysis::function::FunctionAnalysis;
use crate::instrument::analysis::ir::{self, FunctionId};
use crate::instrument::analysis::module::Analysis;
use crate::instrument::analysis::{effects, switches};
use crate::instrument::error::Result;
use crate::instrument::span::Span;
use crate::instrument::support::appendix::Generated;
use crate::instrument::syntax::tree::{NodeId, StatementKind};
use crate::options::Options;
use crate::record::debug_info::Variable;
use crate::record::{Kind, Site, Stage};

/// What is to be added to a module.
#[derive(Default)]
pub struct Plan {
    /// By [`FunctionId`].
    pub functions: Vec<Planned>,
    pub sites: Vec<Site>,
    pub marks: BTreeMap<i64, String>,
    /// The variables that steps tell of.
    pub variables: Vec<Variable>,
    /// The sites that a stage which cannot write to the log would have had.
    pub muted: Vec<Site>,
    pub missing: Vec<Span>,
    /// The switches to take apart.
    pub nested_switches: FxHashSet<NodeId>,
    pub open_arrays: Vec<OpenArray>,
    /// What `check=races` leaves out, each with a place.
    pub unchecked: Vec<(Span, String)>,
    /// Whether an invocation asks about hangs when it starts, since its loops do not.
    pub asks_at_start: bool,
}

pub struct Planned {
    pub hooks: Vec<(NodeId, Hook)>,
    /// Whether it may write to the log. If not, it calls the muted copies of the functions that do.
    pub is_live: bool,
    /// A stage that cannot write may not even reach the log, so it calls a copy with these hooks.
    pub muted_copy: Option<Vec<(NodeId, Hook)>>,
    pub uses: Uses,
}

/// What a function does for us, through its calls too.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    /// It uses the log, or leaves something for its entry point to write there.
    pub log: bool,
    pub prints: bool,
    pub asserts: bool,
    pub steps: bool,
    /// It calls `enable_log`.
    pub enables: bool,
    pub guards: bool,
    pub races: bool,
    /// Its checks, once every call is inlined.
    pub checks: usize,
    /// It has a `discard`, before which the findings must be written.
    pub reports_at_discard: bool,
}

impl Uses {
    /// Whether there is something to write when an invocation ends.
    pub fn has_findings(self) -> bool {
        self.steps || self.guards || self.races || self.checks > 0
    }

    fn add(&mut self, more: Self) {
        self.log |= more.log;
        self.prints |= more.prints;
        self.asserts |= more.asserts;
        self.steps |= more.steps;
        self.enables |= more.enables;
        self.guards |= more.guards;
        self.checks = self.checks.saturating_add(more.checks);
    }
}

pub fn stage_of(stage: ShaderStage) -> Option<Stage> {
    match stage {
        ShaderStage::Compute => Some(Stage::Compute),
        ShaderStage::Vertex => Some(Stage::Vertex),
        ShaderStage::Fragment => Some(Stage::Fragment),
        _ => None,
    }
}

fn can_log(stage: ShaderStage, options: &Options) -> bool {
    stage_of(stage).is_some_and(|stage| stage != Stage::Vertex || options.vertex_writes)
}

/// The features, in the order in which their hooks apply.
fn plan_function(
    mut planner: Planner,
    survey: Option<&Survey>,
    races: &mut Races,
    steps: &mut Steps,
) -> Result<FunctionPlan> {
    let is_live = survey.is_some();
    if is_live {
        counts::plan(&mut planner);
    }
    let mut watched = is_live.then(|| Watched::start(&mut planner)).transpose()?;
    for statement in planner.statements() {
        prints::calls::plan(&mut planner, statement, is_live)?;
        watched.iter_mut().try_for_each(|watched| watched.statement(&mut planner, statement))?;
    }
    if let Some(survey) = survey {
        checks::plan(&mut planner);
        races.plan(&mut planner);
        guards::code::plan(&mut planner, survey);
        prints::shared::plan(&mut planner)?;
        steps.plan(&mut planner);
    }
    Ok(planner.plan)
}

impl Plan {
    pub fn of(analysis: &Analysis, request: &Request, generated: &mut Generated) -> Result<Self> {
        let (options, ids) = (request.options, 0..analysis.functions.len());
        let functions: Vec<_> = ids.clone().map(|id| FunctionAnalysis::new(analysis, id)).collect();
        let reached = |logs: bool| {
            let is_root =
                |&id: &FunctionId| analysis.entry_point(id).is_some_and(|entry| can_log(entry.stage, options) == logs);
            effects::reached(&analysis.effects, ids.clone().filter(is_root))
        };
        let (by_loggers, by_muted) = (reached(true), reached(false));
        let (survey, mut races) = (Survey::of(&functions, options), Races::new(analysis, options));

        let (mut plan, mut finding_words) = (Self { asks_at_start: survey.is_crowded, ..Self::default() }, 1);
        let mut steps = Steps::default();
        for facts in &functions {
            let first_site = plan.sites.len();
            let mut make = |survey| {
                plan_function(Planner::new(facts, request, generated, first_site), survey, &mut races, &mut steps)
            };
            let is_live = !options.off && (by_loggers[facts.id] || !by_muted[facts.id]);
            let own = make(is_live.then_some(&survey))?;
            let uses = uses(facts, &own, is_live.then_some(&plan.functions));
            let muted_copy = (by_muted[facts.id] && uses.log).then(|| make(None)).transpose()?.map(|copy| copy.hooks);
            if by_muted[facts.id] && !options.off {
                // A mistake in a call that is muted does no harm.
                let sites = if is_live {
                    own.sites.clone()
                } else {
                    make(Some(&survey)).map(|plan| plan.sites).unwrap_or_default()
                };
                plan.muted.extend(sites);
            }
            finding_words = finding_words.max(own.finding_words);
            plan.sites.extend(own.sites);
            own.marks.into_iter().for_each(|(mark, name)| _ = plan.marks.entry(mark).or_insert(name));
            plan.missing.extend(own.missing);
            plan.functions.push(Planned { hooks: own.hooks, is_live, muted_copy, uses });
        }
        plan.report_at_discards(&functions);
        if !plan.sites.is_empty() {
            plan.nested_switches = switches::nested(analysis);
        }
        plan.variables = steps.variables.all;

        guards::verdict::define(generated);
        races.define(analysis.module(), options, generated);
        plan.unchecked = races.unchecked;
        generated.constant("UNITS", analysis.probe.has_units);
        generated.constant("FINDING_WORDS", format!("{finding_words}u"));
        generated.constant("SITE_MASK_WORDS", format!("{}u", plan.sites.len() / 32 + 1));
        plan.open_arrays = elements::plan(analysis, request, &mut plan.sites);
        Ok(plan)
    }

    /// A fragment writes nothing after `discard`, so each that an entry point with findings reaches must write them.
    fn report_at_discards(&mut self, functions: &[FunctionAnalysis]) {
        let with_findings = functions
            .iter()
            .filter(|facts| facts.entry_point().is_some() && self.functions[facts.id].uses.has_findings());
        let Some(analysis) = functions.first().map(|facts| facts.analysis) else { return };
        let reached = effects::reached(&analysis.effects, with_findings.map(|facts| facts.id));
        for facts in functions.iter().filter(|facts| analysis.effects[facts.id].discards) {
            let mut discards = false;
            facts.syntax.body.visit(&mut |statement| discards |= matches!(statement.kind, StatementKind::Discard));
            let calls_log = analysis.effects[facts.id].callees.iter().any(|&callee| self.functions[callee].uses.log);
            let Planned { uses, is_live, .. } = &mut self.functions[facts.id];
            uses.reports_at_discard = discards && reached[facts.id];
            uses.log |= *is_live && (uses.reports_at_discard || calls_log);
        }
    }
}

/// `earlier` has the functions that it may call, if it calls them and not their muted copies.
fn uses(facts: &FunctionAnalysis, plan: &FunctionPlan, earlier: Option<&Vec<Planned>>) -> Uses {
    let has = |kind| plan.sites.iter().any(|site| site.kind == kind);
    let mut uses = Uses {
        log: !plan.sites.is_empty() || plan.has_races,
        prints: has(Kind::Log),
        asserts: has(Kind::Assert),
        steps: has(Kind::Step),
        enables: plan.enables,
        guards: has(Kind::Hang),
        races: plan.has_races,
        checks: plan.hooks.iter().filter(|(_, hook)| matches!(hook, Hook::Check(_))).count(),
        reports_at_discard: false,
    };
    if let Some(earlier) = earlier {
        ir::visit(&facts.ir.body, &mut |statement, _| {
            if let naga::Statement::Call { function, .. } = statement {
                uses.add(earlier[function.index()].uses);
            }
        });
    }
    uses
}
