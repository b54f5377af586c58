//! Chooses the form of every loop's guard. That takes the whole module, since loops nest through calls.

use naga::Statement as Ir;
use rustc_hash::{FxHashMap, FxHashSet};

use super::counted::Counted;
use super::state::State;
use super::verdict::Limits;
use crate::instrument::analysis::effects::{self, Effects};
use crate::instrument::analysis::function::FunctionAnalysis;
use crate::instrument::analysis::ir::{self, FunctionId};
use crate::instrument::analysis::loops::LoopFacts;
use crate::instrument::syntax::tree::{Block, Loop, NodeId, Statement, StatementKind};
use crate::options::{LoopBudget, Options};

/// The inner trips from which one trip of a loop is slow enough to be worth a look of its own.
const HEAVY: u64 = 256;
/// A constant loop of up to so many trips is left to the driver to unroll, and counts as no work.
const SHORT: u64 = 16;

/// A branch in a guard takes a driver several times as long to compile as the rest of it.
const MOST_WITH_BRANCHES: u64 = 8;

/// The guard of a loop that does not provably end in time.
pub struct Guard<'a> {
    pub facts: &'a LoopFacts,
    pub form: Form<'a>,
    /// Whether the loops inside it can make many trips.
    pub is_heavy: bool,
    pub is_nested: bool,
    pub in_continuing: bool,
}

pub enum Form<'a> {
    Clamped(Counted<'a>),
    Watched { state: Option<State>, counted: Option<Counted<'a>> },
}

#[derive(Default)]
pub struct Survey<'a> {
    pub guards: FxHashMap<NodeId, Guard<'a>>,
    /// The loops whose trips count towards the limit of a loop round them.
    pub workers: FxHashSet<NodeId>,
    /// The [`State::tracked`] of all loops.
    pub tracked: FxHashSet<NodeId>,
    /// Whether there are so many guards, once every call is inlined, that they must have no branches. They then look in
    /// every trip, and an invocation asks about hangs only when it starts.
    pub is_crowded: bool,
    /// The loops that naga's module did not show.
    pub missing: FxHashSet<NodeId>,
}

impl<'a> Survey<'a> {
    pub fn of(functions: &[FunctionAnalysis<'a>], options: &Options) -> Self {
        let mut surveyor = Surveyor {
            functions,
            options,
            survey: Self::default(),
            trips: Vec::new(),
            long: Vec::new(),
            callees: Vec::new(),
        };
        if options.off || options.loop_budget == LoopBudget::Off {
            return surveyor.survey;
        }
        let mut inlined = Vec::new();
        for facts in functions {
            let earlier = surveyor.survey.guards.len() as u64;
            let trips = surveyor.block(facts, &facts.syntax.body, Place::default());
            surveyor.trips.push(trips);
            let mut own = surveyor.survey.guards.len() as u64 - earlier;
            ir::visit(&facts.ir.body, &mut |statement, _| {
                if let Ir::Call { function, .. } = statement {
                    own = own.saturating_add(inlined[function.index()]);
                }
            });
            surveyor.survey.is_crowded |= own > MOST_WITH_BRANCHES;
            inlined.push(own);
        }
        let Surveyor { mut survey, long, callees, .. } = surveyor;
        if let Some(facts) = functions.first() {
            let reached = effects::reached(&facts.analysis.effects, callees);
            survey
                .workers
                .extend(long.into_iter().filter(|(function, _)| reached[*function]).map(|(_, looped)| looped));
        }
        survey
    }
}

#[derive(Clone, Copy, Default)]
struct Place {
    is_nested: bool,
    in_continuing: bool,
}

struct Surveyor<'s, 'a> {
    functions: &'s [FunctionAnalysis<'a>],
    options: &'s Options,
    survey: Survey<'a>,
    /// The most trips that each function's loops make.
    trips: Vec<u64>,
    /// The loops so far that are not [`SHORT`], inner ones first.
    long: Vec<(FunctionId, NodeId)>,
    /// The functions called by the loops that count the work inside them.
    callees: Vec<FunctionId>,
}

impl<'a> Surveyor<'_, 'a> {
    /// Gives the most trips that the loops in a block make, through calls too.
    fn block(&mut self, facts: &FunctionAnalysis<'a>, block: &'a Block, place: Place) -> u64 {
        block
            .statements
            .iter()
            .fold(0, |trips, statement| trips.saturating_add(self.statement(facts, statement, place)))
    }

    fn statement(&mut self, facts: &FunctionAnalysis<'a>, statement: &'a Statement, place: Place) -> u64 {
        let (first_inner, mut trips, mut inside) = (self.long.len(), 0u64, place);
        for expression in statement.expressions() {
            expression.visit(&mut |call| {
                trips = trips.saturating_add(facts.analysis.callee(call).map_or(0, |callee| self.trips[callee]))
            });
        }
        inside.in_continuing |= matches!(statement.kind, StatementKind::Continuing(_));
        inside.is_nested |= matches!(statement.kind, StatementKind::Loop(_));
        trips = statement.blocks().fold(trips, |trips, block| trips.saturating_add(self.block(facts, block, inside)));
        let StatementKind::Loop(looped) = &statement.kind else { return trips };
        trips = looped.update().map_or(trips, |update| trips.saturating_add(self.statement(facts, update, inside)));

        let Some(ir) = facts.join().looped(statement).runtime() else {
            self.survey.missing.insert(statement.id);
            return trips;
        };
        let effects = facts.effects_of(ir::blocks(ir));
        let counters = Counted::all(facts, looped, &effects);
        let limit = u64::from(Limits::of(self.options, None).own);
        let own = counters.iter().filter_map(Counted::most_trips).min().filter(|&own| own <= limit);
        if own.is_none() {
            let guard = self.guard(facts, (statement, looped, ir), &effects, counters, trips > HEAVY, place);
            if guard.is_heavy && !guard.facts.must_stay_uniform {
                self.survey.workers.extend(self.long[first_inner..].iter().map(|(_, inner)| inner));
                self.callees.extend(&effects.callees);
            }
            self.survey.guards.insert(statement.id, guard);
        }
        if own.is_none_or(|own| own.saturating_mul(trips.max(1)) > SHORT) {
            self.long.push((facts.id, statement.id));
        }
        let before = looped.init().map_or(0, |init| self.statement(facts, init, place));
        own.map_or(u64::MAX, |own| own.saturating_mul(trips.max(1)).saturating_add(before))
    }

    fn guard(
        &mut self,
        facts: &FunctionAnalysis<'a>,
        (statement, looped, ir): (&Statement, &Loop, &Ir),
        effects: &Effects,
        mut counters: Vec<Counted<'a>>,
        is_heavy: bool,
        Place { is_nested, in_continuing }: Place,
    ) -> Guard<'a> {
        let known = facts.analysis.loops().of(ir);
        // A clamp cannot count the work inside a loop, nor tell another exit on the last allowed trip from a stop.
        let can_be_clamped = |counted: &Counted| {
            counted.can_be_clamped()
                && (!is_heavy || known.must_stay_uniform)
                && (!counted.counter.has_other_exits || self.options.loop_budget == LoopBudget::Default)
        };
        let form = match counters.iter().position(can_be_clamped) {
            Some(position) => Form::Clamped(counters.swap_remove(position)),
            None => {
                // A counter that cannot wrap never repeats.
                let can_repeat = !counters.iter().any(Counted::never_wraps);
                let state =
                    can_repeat.then(|| State::of(self.functions, facts, (statement, looped), known, effects)).flatten();
                self.survey.tracked.extend(state.iter().flat_map(|state| &state.tracked));
                let decides =
                    |counted: &Counted| can_repeat && counted.is_additive() && !counted.counter.has_other_exits;
                Form::Watched { state, counted: counters.into_iter().find(decides) }
            }
        };
        Guard { facts: known, form, is_heavy, is_nested, in_continuing }
    }
}
