//! What decides each loop's exits, and what depends on the loop.

use naga::Statement;
use rustc_hash::FxHashMap;

use super::dependence::{Dependence, LoopNodes};
use super::effects::Effects;
use super::graph::Role;
use super::ir::Root;
use super::probe::Probe;

/// What a guard must know of its loop.
pub struct LoopFacts {
    /// Whether a barrier, a derivative or a subgroup operation may depend on it, by control flow or by operand.
    ///
    /// Nothing but the loop's own variables may then end it. A browser would refuse the shader otherwise, FXC too, and
    /// on a GPU some invocations would wait for ever. This can be true needlessly, and is never false wrongly.
    pub must_stay_uniform: bool,
    /// The variables that must be uniform after the loop, and need not be where its guard breaks out.
    pub to_reset: Vec<Root>,
    pub exits: Decided,
    /// What the loop changes, of all that decides its exits. Each is a variable, or one field of it.
    pub state: Vec<(Root, Option<u32>)>,
}

/// What decides whether a loop goes on, besides what stays the same while it runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Decided {
    /// If the state repeats, the loop cannot end.
    ByState,
    /// If the state repeats, the loop is waiting for another invocation.
    ByAtomic { in_workgroup: bool },
    /// A repeat says nothing.
    Otherwise,
}

/// The facts of a loop that no invocation gets to.
static UNREACHABLE: LoopFacts =
    LoopFacts { must_stay_uniform: true, to_reset: Vec::new(), exits: Decided::Otherwise, state: Vec::new() };

/// By the address of each loop's statement.
pub struct Loops(FxHashMap<*const Statement, LoopFacts>);

impl Loops {
    pub fn analyse(probe: &Probe, effects: &[Effects]) -> Self {
        let Dependence { graph, required, loops, .. } = Dependence::of(probe, effects);
        let uniform = graph.uniform_with(required);
        let facts = |LoopNodes { key, goes_on, effects: own, variables }| {
            let must_stay_uniform = uniform.contains(&goes_on);
            let slice = graph.slice(goes_on, goes_on);
            let mut state = Vec::new();
            for (role, field) in slice.sources {
                if let Role::Sample(looped, root) = role
                    && looped == goes_on
                {
                    state.push((root, field));
                }
            }
            let whole: Vec<_> = state.iter().filter(|(_, field)| field.is_none()).map(|(root, _)| *root).collect();
            state.retain(|(root, field)| field.is_none() || !whole.contains(root));

            let outside = slice.outside;
            // The graph does not follow a `discard` out of a call, and WGSL's analysis does not follow one at all.
            let discards_unseen =
                own.callees.iter().any(|&callee| effects[callee].discards) || (own.discards && must_stay_uniform);
            let exits = if outside.unknown || discards_unseen {
                Decided::Otherwise
            } else if outside.storage_atomic || outside.workgroup_atomic {
                if own.counts {
                    Decided::Otherwise
                } else {
                    Decided::ByAtomic { in_workgroup: !outside.storage_atomic }
                }
            } else if outside.shared_memory && own.synchronises {
                Decided::Otherwise
            } else {
                // With no barrier, a write by another invocation would be a data race, which no compiler has to honour.
                Decided::ByState
            };
            let exposed = variables
                .into_iter()
                .filter(|(_, guarded, after)| uniform.contains(after) && !uniform.contains(guarded));
            (key, LoopFacts { must_stay_uniform, to_reset: exposed.map(|(root, ..)| root).collect(), exits, state })
        };
        Self(loops.into_iter().map(facts).collect())
    }

    pub fn of(&self, looped: &Statement) -> &LoopFacts {
        self.0.get(&std::ptr::from_ref(looped)).unwrap_or(&UNREACHABLE)
    }
}
