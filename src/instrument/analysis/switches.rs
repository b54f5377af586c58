//! Finds the switches that FXC may fail on once a shader has variables of ours.

use rustc_hash::FxHashSet;

use super::effects;
use super::module::Analysis;
use crate::instrument::syntax::tree::{Block, NodeId, Statement, StatementKind};

/// The switches that have a loop in them and run inside another, through calls too.
pub fn nested(analysis: &Analysis) -> FxHashSet<NodeId> {
    let (mut inner, mut callees) = (Vec::new(), Vec::new());
    for switch in analysis.functions.iter().flat_map(|(function, ..)| switches(&function.body)) {
        for case in switch.blocks() {
            inner.extend(switches(case));
            case.visit(&mut |statement| {
                statement.expressions().for_each(|whole| whole.visit(&mut |part| callees.extend(analysis.callee(part))))
            });
        }
    }
    let called = analysis.functions.iter().zip(effects::reached(&analysis.effects, callees));
    inner.extend(called.filter(|(_, is_called)| *is_called).flat_map(|((function, ..), _)| switches(&function.body)));
    let has_loop = |switch: &&Statement| {
        let mut found = false;
        switch.blocks().for_each(|case| case.visit(&mut |part| found |= matches!(part.kind, StatementKind::Loop(_))));
        found && switch.blocks().count() > 1
    };
    inner.into_iter().filter(has_loop).map(|switch| switch.id).collect()
}

fn switches(block: &Block) -> Vec<&Statement> {
    let mut found = Vec::new();
    block.visit(&mut |statement| {
        found.extend(matches!(statement.kind, StatementKind::Switch { .. }).then_some(statement))
    });
    found
}
