//! `counts`: how often each stretch of straight-line code runs.

use super::hook::Hook;
use super::planner::Planner;
use crate::instrument::syntax::tree::{Block, Statement, StatementKind};
use crate::record::{Kind, Level, Site};

pub fn plan(planner: &mut Planner) {
    if planner.options.counts {
        count_block(planner, &planner.facts.syntax.body);
    }
}

/// Says whether the block may skip what follows it.
fn count_block(planner: &mut Planner, block: &Block) -> bool {
    let (mut counter, mut may_leave) = (None, false);
    for statement in &block.statements {
        if !matches!(statement.kind, StatementKind::Continuing(_)) && planner.is_chosen(statement.span) {
            let position = *counter.get_or_insert_with(|| start_counter(planner, statement));
            let (line, Site { lines, .. }) =
                (planner.source.lines.line(statement.span.start), &mut planner.plan.sites[position]);
            if lines.last() != Some(&line) {
                lines.push(line);
            }
        }
        let inner = statement.blocks().filter(|block| count_block(planner, block)).count();
        if inner > 0 || leaves(planner, statement) {
            (counter, may_leave) = (None, true);
        }
    }
    may_leave
}

/// Gives the position of its site in the plan.
fn start_counter(planner: &mut Planner, statement: &Statement) -> usize {
    let number = planner.add_site(planner.new_site(Kind::Count, Level::Info, statement.span));
    planner.hook(statement.id, Hook::Before(format!("_dbg_count({number}u);")));
    planner.plan.sites.len() - 1
}

fn leaves(planner: &Planner, statement: &Statement) -> bool {
    use StatementKind::*;
    let analysis = planner.analysis;
    let discards = &mut |call: &_| analysis.callee(call).is_some_and(|callee| analysis.effects[callee].discards);
    matches!(statement.kind, Return(_) | Break | BreakIf(_) | Continue | Discard)
        || statement.expressions().any(|expression| expression.any(discards))
}
