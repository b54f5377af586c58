//! Walks one function in the order in which it runs, and applies its hooks.

use naga::proc::TypeResolution;
use rustc_hash::FxHashMap;

use super::runs::Runs;
use super::switches;
use crate::instrument::analysis::ir::FunctionId;
use crate::instrument::analysis::module::Analysis;
use crate::instrument::edits::Edits;
use crate::instrument::error::{Problem, Result};
use crate::instrument::limits;
use crate::instrument::plan::hook::{Check, CheckCall, Hook, LoopHook, hoisted_index};
use crate::instrument::plan::module::Plan;
use crate::instrument::plan::planner::function_text;
use crate::instrument::span::Span;
use crate::instrument::support::appendix::Generated;
use crate::instrument::syntax::calls::DebugCall;
use crate::instrument::syntax::tree::{
    BinaryOperator, Block, Expression, ExpressionKind, Loop, NodeId, Statement, StatementKind,
};

pub fn muted_name(id: FunctionId) -> String {
    format!("_dbg_muted{id}")
}

pub struct Body<'e, 'p> {
    analysis: &'p Analysis<'p>,
    plan: &'p Plan,
    id: FunctionId,
    hooks: FxHashMap<NodeId, Vec<&'p Hook>>,
    is_live: bool,
    runs: &'e mut Runs<'p>,
    generated: &'e mut Generated,
    /// How many calls of ours the walk is inside.
    depth: usize,
}

fn checks<'h, 'p>(hooks: &'h [&'p Hook]) -> impl DoubleEndedIterator<Item = &'p Check> + 'h {
    hooks.iter().filter_map(|hook| if let Hook::Check(check) = hook { Some(&**check) } else { None })
}

/// The start of a call through which a value passes.
fn opening(check: &Check, leading: &[String]) -> String {
    format!("{}({}", check.name, leading.iter().map(|argument| format!("{argument}, ")).collect::<String>())
}

impl<'e, 'p> Body<'e, 'p> {
    pub fn new(
        analysis: &'p Analysis<'p>,
        plan: &'p Plan,
        id: FunctionId,
        hooks: &'p [(NodeId, Hook)],
        is_live: bool,
        runs: &'e mut Runs<'p>,
        generated: &'e mut Generated,
    ) -> Self {
        let mut by_node = FxHashMap::<_, Vec<_>>::default();
        hooks.iter().for_each(|(node, hook)| by_node.entry(*node).or_default().push(hook));
        Self { analysis, plan, id, hooks: by_node, is_live, runs, generated, depth: 0 }
    }

    pub fn function(mut self, edits: &mut Edits) -> Result<()> {
        let (syntax, ..) = self.analysis.functions[self.id];
        for hook in self.take_hooks(syntax.id) {
            match hook {
                Hook::Before(code) => edits.insert(syntax.body.inside.start, format!(" {code}")),
                Hook::Parameter { after, text } => {
                    self.analysis.source[*after]
                        .ty
                        .iter()
                        .for_each(|ty| edits.insert(ty.span.end, format!(", {text}")));
                }
                _ => {}
            }
        }
        self.block(&syntax.body, edits)?;
        let ends_itself =
            matches!(syntax.body.statements.last(), Some(Statement { kind: StatementKind::Return(_), .. }));
        if self.reports() && !syntax.returns && !ends_itself {
            edits.insert(syntax.body.inside.end, " _dbg_report(); ");
        }
        Ok(())
    }

    fn take_hooks(&mut self, node: NodeId) -> Vec<&'p Hook> {
        self.hooks.remove(&node).unwrap_or_default()
    }

    fn end_run(&mut self) {
        self.runs.end(self.analysis, self.generated);
    }

    /// Whether the invocation ends when this function returns, and has findings to write then.
    fn reports(&self) -> bool {
        self.analysis.entry_point(self.id).is_some() && self.plan.functions[self.id].uses.has_findings()
    }

    fn block(&mut self, block: &'p Block, edits: &mut Edits) -> Result<()> {
        self.end_run();
        block.statements.iter().try_for_each(|statement| self.statement(statement, edits).map(drop))?;
        self.end_run();
        Ok(())
    }

    /// Says whether the statement has become more than a `for` header can hold.
    fn statement(&mut self, statement: &'p Statement, edits: &mut Edits) -> Result<bool> {
        let hooks = self.take_hooks(statement.id);
        let hoists = hooks.iter().any(|hook| matches!(hook, Hook::HoistIndices));
        let mut grows = hoists;
        if let (true, StatementKind::Assign { target, .. }) = (hoists, &statement.kind) {
            self.hoist_indices(statement.start, target, edits)?;
        }
        for hook in &hooks {
            if let Hook::Before(code) = hook {
                edits.insert(statement.start, format!("{code} "));
                grows = true;
            }
        }
        match &statement.kind {
            StatementKind::Assign { target, sign, value, .. } => {
                if !hoists {
                    self.expression(target, edits)?;
                }
                self.assigned(*sign, value.as_ref(), &hooks, edits)?;
            }
            StatementKind::Call(call) => match hooks.iter().find(|hook| matches!(hook, Hook::Respell { .. })) {
                Some(Hook::Respell { joints, is_block }) => {
                    grows |= is_block;
                    if let Some(call) = DebugCall::recognise(self.analysis.source, statement)? {
                        call.operands().into_iter().try_for_each(|operand| self.expression(operand, edits))?;
                        call.respell(joints, edits);
                    }
                }
                _ => self.expression(call, edits)?,
            },
            StatementKind::If { arms, otherwise } => {
                for (condition, block) in arms {
                    self.expression(condition, edits)?;
                    self.block(block, edits)?;
                }
                otherwise.iter().try_for_each(|block| self.block(block, edits))?;
            }
            StatementKind::Loop(looped) => {
                let hook = hooks.iter().find_map(|hook| if let Hook::Loop(hook) = hook { Some(hook) } else { None });
                self.looped(statement.span, looped, hook.unwrap_or(&LoopHook::default()), edits)?;
            }
            StatementKind::Return(value) => self.returned(statement.start, value.as_ref(), edits)?,
            StatementKind::Discard if self.is_live && self.plan.functions[self.id].uses.reports_at_discard => {
                self.end_run();
                edits.insert(statement.start, "_dbg_report(); ");
            }
            StatementKind::Switch { selector, labels, cases } => {
                self.expression(selector, edits)?;
                cases.iter().try_for_each(|case| self.block(case, edits))?;
                if self.is_live && self.plan.nested_switches.contains(&statement.id) {
                    switches::take_apart(self.analysis.source, statement, labels, edits);
                }
            }
            kind => {
                statement.expressions().try_for_each(|expression| self.expression(expression, edits))?;
                statement.blocks().try_for_each(|block| self.block(block, edits))?;
                if matches!(kind, StatementKind::Break | StatementKind::Continue | StatementKind::Discard) {
                    self.end_run();
                }
            }
        }
        for hook in &hooks {
            if let Hook::After(code) = hook {
                let has_semicolon = statement.blocks().next().is_none();
                edits.insert(statement.span.end, if has_semicolon { format!("; {code}") } else { format!(" {code};") });
                grows = true;
            }
        }
        edits.insert(statement.span.end, if hoists { "; }" } else { "" });
        Ok(grows)
    }

    fn hoist_indices(&mut self, start: usize, target: &'p Expression, edits: &mut Edits) -> Result<()> {
        edits.insert(start, "{ ");
        for (position, index) in target.indices().into_iter().enumerate() {
            let mut own = Edits::default();
            self.expression(index, &mut own)?;
            edits.insert(
                start,
                format!("let {} = {}; ", hoisted_index(position), self.analysis.source.copy_with(index.span, own)),
            );
            edits.replace(index.span, hoisted_index(position));
        }
        Ok(())
    }

    /// Passes the value of an assignment through the statement's checks. `x++` becomes `x += 1` for that.
    fn assigned(
        &mut self,
        sign: Span,
        value: Option<&'p Expression>,
        hooks: &[&'p Hook],
        edits: &mut Edits,
    ) -> Result<()> {
        let open = |check: &Check| {
            if let CheckCall::Through(leading) = &check.call { opening(check, leading) } else { String::new() }
        };
        let (opens, closes): (String, _) = (checks(hooks).rev().map(open).collect(), ")".repeat(checks(hooks).count()));
        match value {
            Some(value) => {
                edits.insert(value.span.start, opens);
                self.expression(value, edits)?;
                edits.insert(value.span.end, closes);
            }
            None if opens.is_empty() => {}
            None => edits.replace(sign, format!(" {}= {opens}1{closes}", &self.analysis.source.text[sign][..1])),
        }
        checks(hooks).for_each(|check| self.runs.add(self.analysis, self.generated, check));
        Ok(())
    }

    fn returned(&mut self, start: usize, value: Option<&'p Expression>, edits: &mut Edits) -> Result<()> {
        let (_, function, _) = self.analysis.functions[self.id];
        let result =
            function.result.as_ref().filter(|_| self.reports()).map(|result| TypeResolution::Handle(result.ty));
        match (value, result) {
            (Some(value), Some(ty)) => {
                let leave = function_text(
                    self.analysis,
                    std::slice::from_ref(&ty),
                    Some(&ty),
                    "_dbg_report(); return _dbg_a0;",
                );
                edits.insert(value.span.start, self.generated.share("fn", "leave", leave) + "(");
                self.expression(value, edits)?;
                edits.insert(value.span.end, ")");
            }
            (Some(value), None) => self.expression(value, edits)?,
            (None, _) => edits.insert(start, if self.reports() { "_dbg_report(); " } else { "" }),
        }
        self.end_run();
        Ok(())
    }

    fn expression(&mut self, expression: &'p Expression, edits: &mut Edits) -> Result<()> {
        let (hooks, Span { start, end }) = (self.take_hooks(expression.id), expression.span);
        let outer_depth = self.depth;
        self.depth += checks(&hooks).count();
        if self.depth > limits::CHECKED_CHAIN {
            let limit = Problem::limit(expression.span, "checked operations inside one another", limits::CHECKED_CHAIN);
            return Err(limit.fix("split the expression with `let`"));
        }
        let mut instead = None;
        for hook in hooks.iter().rev() {
            match hook {
                Hook::Around(open, _) => edits.insert(start, open),
                Hook::Check(check) => match &check.call {
                    CheckCall::Through(leading) => edits.insert(start, opening(check, leading)),
                    CheckCall::Instead { skipped } => instead = Some((&**check, *skipped)),
                },
                _ => {}
            }
        }
        self.operands(expression, instead, edits)?;
        for hook in hooks {
            match hook {
                Hook::Around(_, close) => edits.insert(end, close),
                Hook::Check(check) if matches!(check.call, CheckCall::Through(_)) => {
                    edits.insert(end, ")");
                    self.runs.add(self.analysis, self.generated, check);
                }
                _ => {}
            }
        }
        self.depth = outer_depth;
        Ok(())
    }

    /// `instead` is a check that takes the place of the operator or the built-in, and the operands that it skips.
    fn operands(
        &mut self,
        expression: &'p Expression,
        instead: Option<(&'p Check, usize)>,
        edits: &mut Edits,
    ) -> Result<()> {
        let Span { start, end } = expression.span;
        match (&expression.kind, instead) {
            (
                ExpressionKind::Binary {
                    operator: BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr,
                    left,
                    right,
                    ..
                },
                _,
            ) => {
                for operand in [left, right] {
                    self.expression(operand, edits)?;
                    self.end_run();
                }
            }
            (ExpressionKind::Binary { sign, left, right, .. }, Some((check, _))) => {
                edits.insert(start, format!("{}(", check.name));
                self.expression(left, edits)?;
                edits.replace(Span::new(left.span.end, sign.end), ",");
                self.expression(right, edits)?;
                edits.insert(end, ")");
            }
            (ExpressionKind::Call(call), Some((check, skipped))) => {
                let kept = &call.arguments[skipped..];
                edits.replace(
                    Span::new(start, kept.first().map_or(end - 1, |first| first.span.start)),
                    format!("{}(", check.name),
                );
                kept.iter().try_for_each(|argument| self.expression(argument, edits))?;
            }
            _ => expression.operands().try_for_each(|operand| self.expression(operand, edits))?,
        }
        if let Some((check, _)) = instead {
            self.runs.add(self.analysis, self.generated, check);
        }
        if let Some((callee, call)) = self.analysis.callee(expression).zip(expression.call()) {
            let uses = self.plan.functions[callee].uses;
            if uses.checks > 0 || self.analysis.effects[callee].discards {
                self.end_run();
            }
            if !self.is_live && uses.log {
                edits.replace(call.name, muted_name(callee));
            }
        }
        Ok(())
    }

    fn looped(&mut self, span: Span, looped: &'p Loop, hook: &LoopHook, edits: &mut Edits) -> Result<()> {
        let init_grows = looped.init().map_or(Ok(false), |init| self.statement(init, edits))?;
        self.end_run();
        let mut update_edits = Edits::default();
        let update_grows = looped.update().map_or(Ok(false), |update| self.statement(update, &mut update_edits))?;
        self.end_run();

        let is_enclosed = init_grows || update_grows || !hook.before.is_empty();
        let before = if hook.before.is_empty() { String::new() } else { format!("{} ", hook.before) };
        let mut closing = String::new();
        match (&looped.header, looped.update().filter(|_| update_grows)) {
            // The update moves to a `continuing` block.
            (Some(header), Some(update)) => {
                let [first, second] = header.semicolons;
                let (open, close) = if looped.condition.is_some() { ("if !(", ") { break; } {") } else { ("", "{") };
                edits.replace(Span::new(span.start, header.start), "{ ");
                edits.replace(Span::new(first, first + 1), format!("; {before}loop {{ {open}"));
                edits.replace(Span::new(second, looped.body.inside.start), close);
                closing =
                    format!(" continuing {{ {}; }} }}", self.analysis.source.copy_with(update.span, update_edits));
            }
            (Some(header), None) => {
                edits.extend(update_edits);
                if is_enclosed {
                    // The variable is declared before the loop, so that it can be read after it.
                    let first = header.semicolons[0];
                    edits.replace(Span::new(span.start, header.start), "{ ");
                    edits.replace(Span::new(first, first + 1), format!("; {before}for (;"));
                }
            }
            (None, _) if is_enclosed => edits.insert(span.start, format!("{{ {before}")),
            (None, _) => {}
        }
        looped.condition.iter().try_for_each(|condition| self.expression(condition, edits))?;
        edits.insert(looped.body.inside.start, &hook.top);
        self.block(&looped.body, edits)?;
        if is_enclosed {
            let report = if self.reports() { " _dbg_report();" } else { "" };
            let returns = hook.then_returns.as_ref().map_or(String::new(), |value| format!("{report} return {value};"));
            edits.insert(span.end, format!("{closing}{}{returns} }}", hook.after));
        }
        Ok(())
    }
}
