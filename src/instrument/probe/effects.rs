//! What running some statements does, calls included.

use naga::{Block, Statement};
use rustc_hash::FxHashSet;

use super::FunctionId;
use super::ir::{self, Root};

#[derive(Default)]
pub struct Effects {
    /// The functions that it calls itself.
    pub callees: Vec<FunctionId>,
    pub writes: FxHashSet<Root>,
    /// Whether it has a barrier for the whole workgroup.
    pub barrier: bool,
    /// Whether it has anything that needs uniform control flow.
    pub collective: bool,
    pub discards: bool,
}

impl Effects {
    /// The effects of blocks of `function`. `known` has those of every function that it calls.
    pub fn of<'a>(function: &naga::Function, blocks: impl IntoIterator<Item = &'a Block>, known: &[Effects]) -> Self {
        let mut effects = Self::default();
        let mut callees = FxHashSet::default();
        let mut add = |statement: &Statement, _| {
            effects.barrier |= ir::is_workgroup_barrier(statement);
            effects.collective |= ir::is_collective(function, statement);
            match *statement {
                Statement::Kill => effects.discards = true,
                Statement::Store { pointer: target, .. }
                | Statement::Atomic { pointer: target, .. }
                | Statement::ImageStore { image: target, .. }
                | Statement::ImageAtomic { image: target, .. } => effects.writes.extend(Root::of(function, target)),
                Statement::CooperativeStore { ref data, .. } => effects.writes.extend(Root::of(function, data.pointer)),
                Statement::Call { function: callee, ref arguments, .. } => {
                    let written =
                        |(_, index): &(_, u32)| known[callee.index()].writes.contains(&Root::Parameter(*index));
                    let lent = arguments.iter().zip(0..).filter(written);
                    effects.writes.extend(lent.filter_map(|(&argument, _)| Root::of(function, argument)));
                    effects.callees.extend(callees.insert(callee).then_some(callee.index()));
                }
                _ => {}
            }
        };
        blocks.into_iter().for_each(|block| ir::visit(block, &mut add));
        for callee in effects.callees.iter().map(|&callee| &known[callee]) {
            effects.writes.extend(callee.writes.iter().filter(|root| matches!(root, Root::Global(_))));
            effects.barrier |= callee.barrier;
            effects.collective |= callee.collective;
            effects.discards |= callee.discards;
        }
        effects
    }
}

/// The effects of each function, by [`FunctionId`].
pub fn of_module(module: &naga::Module) -> Vec<Effects> {
    let mut all = Vec::new();
    for function in ir::functions(module) {
        let effects = Effects::of(function, [&function.body], &all);
        all.push(effects);
    }
    all
}

/// Marks the functions that `roots` reach, themselves included.
pub fn reached(effects: &[Effects], roots: impl IntoIterator<Item = FunctionId>) -> Vec<bool> {
    let mut reached = vec![false; effects.len()];
    let mut pending: Vec<_> = roots.into_iter().collect();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut reached[id], true) {
            pending.extend(&effects[id].callees);
        }
    }
    reached
}
