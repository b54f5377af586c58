//! Turns what decides a loop's exits into values that its guard can compare.

use naga::TypeInner;
use naga::proc::TypeResolution;

use super::counted::is_from_outside;
use crate::instrument::analysis::effects::{self, Effects};
use crate::instrument::analysis::function::FunctionAnalysis;
use crate::instrument::analysis::ir::Root;
use crate::instrument::analysis::loops::{Decided, LoopFacts};
use crate::instrument::analysis::shapes;
use crate::instrument::plan::finding::U32;
use crate::instrument::plan::planner::{Planner, function_text};
use crate::instrument::syntax::tree::{DeclarationId, Expression, Loop, NodeId, Statement, StatementKind};

/// A guard keeps a copy of its state, so a larger variable goes by the stores to it.
const COMPARED_WORDS: usize = 16;

/// A part of a loop's state.
#[derive(Clone)]
pub struct Part {
    pub code: String,
    /// What a record calls it, if it is to be shown.
    pub name: Option<String>,
    pub ty: TypeResolution,
    /// Whether a local name may hide it there.
    pub is_global: bool,
}

impl Part {
    /// The code that reads it, wherever its loop can be seen.
    pub fn read(&self, planner: &mut Planner) -> String {
        if !self.is_global {
            return self.code.clone();
        }
        // In a function of its own, no local name can hide it.
        let function = function_text(planner.analysis, &[], Some(&self.ty), &format!("return {};", self.code));
        planner.generated.share("fn", "read", function) + "()"
    }
}

/// All that changes, of what decides a loop's exits.
#[derive(Default)]
pub struct State {
    pub parts: Vec<Part>,
    pub variables: Vec<DeclarationId>,
    /// The assignments that must add to `_dbg_changes` whenever they change their target.
    pub tracked: Vec<NodeId>,
}

impl State {
    /// `None` if no repeat would prove anything, or if some of it cannot be seen.
    pub fn of<'a>(
        all: &[FunctionAnalysis<'a>],
        facts: &FunctionAnalysis<'a>,
        looped: (&Statement, &Loop),
        known: &LoopFacts,
        effects: &Effects,
    ) -> Option<Self> {
        if known.exits == Decided::Otherwise {
            return None;
        }
        let mut state = Self::default();
        for &(root, field) in &known.state {
            let variable =
                facts.declaration(root).filter(|&id| !looped.1.body.inside.contains(facts.analysis.source[id].name))?;
            match whole_or_field(facts, root, variable, field) {
                Some(part) => state.parts.push(part),
                None if state.variables.contains(&variable) => {}
                None => state.add_stores(all, facts, looped, (root, variable), known, effects)?,
            }
            state.variables.push(variable);
        }
        if !state.tracked.is_empty() {
            state.parts.push(Part { code: "_dbg_changes".into(), name: None, ty: U32, is_global: false });
        }
        Some(state)
    }

    /// A large variable is as it was if each place that the loop writes is, or if no store has changed anything.
    fn add_stores<'a>(
        &mut self,
        all: &[FunctionAnalysis<'a>],
        facts: &FunctionAnalysis<'a>,
        (statement, looped): (&Statement, &Loop),
        (root, variable): (Root, DeclarationId),
        known: &LoopFacts,
        effects: &Effects,
    ) -> Option<()> {
        let (source, module_effects) = (facts.analysis.source, &facts.analysis.effects);
        let is_global = matches!(root, Root::Global(_));
        let reached = effects::reached(module_effects, effects.callees.iter().copied().filter(|_| is_global));
        let callees = || all.iter().filter(|callee| reached[callee.id]);
        if effects.lends.contains(&root) || callees().any(|callee| module_effects[callee.id].lends.contains(&root)) {
            return None;
        }
        let mut own = Vec::new();
        statement.visit(&mut |inner| own.push((facts, inner)));
        own.retain(|(_, inner)| looped.init().is_none_or(|init| init.id != inner.id));
        let mut called = Vec::new();
        callees().for_each(|callee| callee.syntax.body.visit(&mut |inner| called.push((callee, inner))));

        let mut stores = Vec::new();
        for (owner, assignment) in own.into_iter().chain(called) {
            if let StatementKind::Assign { target, .. } = &assignment.kind
                && source.root(target) == Some(variable)
            {
                let (pointer, _) = owner.join().store(assignment).runtime()?;
                let ty = Some(owner.data_type(pointer)).filter(|ty| is_small(facts, ty))?;
                let stays = |target: &Expression| {
                    is_from_outside(facts, target, looped.body.inside) && facts.is_invariant(pointer, effects)
                };
                let place = (owner.id == facts.id && stays(target)).then(|| Part {
                    code: source.copy(target.span),
                    name: Some(source.quote(target.span)),
                    ty,
                    is_global: false,
                });
                stores.push((assignment.id, place));
            }
        }
        if stores.iter().all(|(_, place)| place.is_some()) {
            self.parts.extend(stores.into_iter().filter_map(|(_, place)| place));
        } else if known.must_stay_uniform {
            return None;
        } else {
            self.tracked.extend(stores.into_iter().map(|(id, _)| id));
        }
        Some(())
    }
}

fn is_small(facts: &FunctionAnalysis, ty: &TypeResolution) -> bool {
    let words = shapes::shape(facts.analysis.module(), ty).ok().and_then(|shape| shape.fixed_words());
    facts.analysis.can_pass(ty) && words.is_some_and(|words| words <= COMPARED_WORDS)
}

fn whole_or_field(facts: &FunctionAnalysis, root: Root, variable: DeclarationId, field: Option<u32>) -> Option<Part> {
    let (analysis, (whole, _)) = (facts.analysis, facts.contents(root));
    let (path, ty) = match (field, analysis.inner(&whole)) {
        (None, _) => (String::new(), whole.clone()),
        (Some(index), TypeInner::Struct { members, .. }) => {
            let member = &members[index as usize];
            (format!(".{}", member.name.as_deref()?), TypeResolution::Handle(member.ty))
        }
        (Some(index), TypeInner::Array { base, .. }) => (format!("[{index}]"), TypeResolution::Handle(*base)),
        (Some(index), vector @ TypeInner::Vector { .. }) => {
            (format!(".{}", "xyzw".chars().nth(index as usize)?), vector.component_type(0)?)
        }
        (Some(index), matrix) => (format!("[{index}]"), matrix.component_type(0)?),
    };
    let reach = |name: &str| match root {
        Root::Parameter(_) if path.is_empty() => format!("*{name}"),
        Root::Parameter(_) => format!("(*{name}){path}"),
        _ => format!("{name}{path}"),
    };
    let (code, name) = (reach(analysis.source.output_name(variable)), Some(reach(analysis.source.name(variable))));
    is_small(facts, &ty).then_some(Part { code, name, ty, is_global: matches!(root, Root::Global(_)) })
}
