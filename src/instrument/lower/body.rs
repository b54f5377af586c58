//! Walks the text of one function.

use super::checks::Check;
use super::payload::Payload;
use super::{Duties, Lowering};
use crate::Checks;
use crate::instrument::edits::Edits;
use crate::instrument::error::{Problem, Result};
use crate::instrument::limits;
use crate::instrument::probe::FunctionId;
use crate::instrument::probe::facts::Facts;
use crate::instrument::scan::calls::Call;
use crate::instrument::scan::syntax::{Block, Expression, ExpressionKind, Function, Loop, Statement, StatementKind};
use crate::instrument::span::Span;
use crate::record::{Kind, Level};

pub struct Body<'l, 'a> {
    pub module: &'l mut Lowering<'a>,
    pub id: FunctionId,
    pub syntax: &'a Function,
    pub facts: Facts<'a>,
    /// Whether it may write to the log. If not, our calls only evaluate their arguments.
    pub live: bool,
    pub checks: Checks,
    pub edits: Edits,
    /// Its own, without those of the functions that it calls.
    pub duties: Duties,
    /// The lengths of runtime-sized arrays that it reads once, at its start.
    pub lengths: Vec<String>,
    /// The checks whose functions are yet to be declared, in the order in which they run.
    pub batch: Vec<Check>,
    pub loop_depth: usize,
    check_depth: usize,
    /// How many statements so far may skip those that follow them.
    exits: usize,
}

impl<'l, 'a> Body<'l, 'a> {
    pub fn lower(
        module: &'l mut Lowering<'a>,
        id: FunctionId,
        function: &'a naga::Function,
        syntax: &'a Function,
        live: bool,
    ) -> Result<(Edits, Duties)> {
        let facts = Facts::new(module.probe, function)?;
        let checks = if live { module.options.check } else { Checks::default() };
        let (edits, duties) = (Edits::default(), Duties::default());
        let mut body = Self {
            module,
            id,
            syntax,
            facts,
            live,
            checks,
            edits,
            duties,
            lengths: Vec::new(),
            batch: Vec::new(),
            loop_depth: 0,
            check_depth: 0,
            exits: 0,
        };
        let parameters = body.show(syntax.span.start)?;
        body.edits
            .insert(syntax.body.inside.start, parameters.iter().map(|print| format!(" {print};")).collect::<String>());
        body.block(&syntax.body)?;
        let lengths = body.lengths.iter().enumerate().map(|(index, length)| format!(" let $len{index} = {length};"));
        body.edits.insert_first(syntax.body.inside.start, lengths.collect::<String>());
        let parting = body.parting();
        body.edits.insert(syntax.body.inside.end, parting);
        Ok((body.edits, body.duties))
    }

    pub fn text(&self, span: Span) -> &'a str {
        &self.module.source.text[span]
    }

    /// Adds a site, and gives its number and the statement that writes a record of it.
    pub fn site(&mut self, kind: Kind, level: Level, at: Span, payload: Payload) -> Result<(usize, String)> {
        self.duties.logs = true;
        self.duties.prints |= kind == Kind::Log;
        self.module.site(kind, level, self.syntax, at, payload)
    }

    /// The user's function that an expression calls.
    pub fn callee(&self, expression: &Expression) -> Option<FunctionId> {
        self.module.ids.get(self.text(expression.callee()?)).copied()
    }

    fn block(&mut self, block: &'a Block) -> Result<()> {
        let mut counter = None;
        for statement in &block.statements {
            let is_continuing =
                matches!(statement.kind, StatementKind::Branch { keyword, .. } if self.text(keyword) == "continuing");
            if self.live && self.module.options.counts && !is_continuing {
                counter = Some(self.count(statement.span, counter)?);
            }
            let exits = self.exits;
            self.statement(statement)?;
            counter = counter.filter(|_| self.exits == exits);
        }
        self.end_batch();
        Ok(())
    }

    /// Counts a statement under `counter`, or starts a counter before it.
    fn count(&mut self, statement: Span, counter: Option<usize>) -> Result<usize> {
        let counter = match counter {
            Some(counter) => counter,
            None => {
                let (counter, _) = self.site(Kind::Count, Level::Info, statement, Payload::default())?;
                self.edits.insert(statement.start, format!("$count({counter}u); "));
                counter
            }
        };
        let line = self.module.source.lines.line(statement.start);
        let lines = &mut self.module.lowered.sites[counter].lines;
        lines.extend((lines.last() != Some(&line)).then_some(line));
        Ok(counter)
    }

    /// Says whether the statement has become more than a `for` header can hold.
    fn statement(&mut self, statement: &'a Statement) -> Result<bool> {
        let mut grew = false;
        match &statement.kind {
            StatementKind::Call(call) => match Call::recognise(self.module.source, call)? {
                Some(call) => {
                    self.end_batch();
                    grew = self.our_call(&call)?;
                }
                None => self.batched(call)?,
            },
            StatementKind::Assign { target, operator, value: Some(value) } if self.text(*operator) != "=" => {
                grew = self.compound_assignment(statement.span, target, *operator, value)?;
            }
            StatementKind::Declare { keyword, .. } if self.text(*keyword) == "const" => {}
            StatementKind::Loop(looped) => self.looped(statement.span, looped)?,
            StatementKind::Branch { conditions, blocks, .. } => {
                conditions.iter().try_for_each(|condition| self.expression(condition))?;
                self.end_batch();
                blocks.iter().try_for_each(|block| self.block(block))?;
            }
            StatementKind::Leave { keyword, value } => {
                self.exits += 1;
                if self.text(*keyword) == "return" {
                    let parting = self.parting();
                    self.edits.insert(statement.span.start, parting);
                }
                if let Some(value) = value {
                    let check = if self.text(*keyword) == "return" { self.check_output(value.span)? } else { None };
                    self.batched(value)?;
                    self.enlist(check);
                }
                self.end_batch();
            }
            _ => statement.expressions().try_for_each(|expression| self.batched(expression))?,
        }
        for print in self.show(statement.span.start)? {
            self.end_batch();
            self.edits.insert(statement.span.end, format!("; {print}"));
            grew = true;
        }
        Ok(grew)
    }

    /// Lowers an expression whose checks must be reported by its end.
    pub fn expression(&mut self, expression: &'a Expression) -> Result<()> {
        self.batched(expression).map(|()| self.end_batch())
    }

    /// Lowers an expression whose checks may share a batch with those that run next.
    pub fn batched(&mut self, expression: &'a Expression) -> Result<()> {
        let (sites, depth) = (self.module.lowered.sites.len(), self.check_depth);
        // Whether its operands must be reported before it acts, and whether each before the next.
        let (mut check, mut acts, mut apart) = (None, false, false);
        match expression.kind {
            ExpressionKind::Call { callee: name } => match self.callee(expression) {
                Some(callee) => {
                    acts = true;
                    self.duties.checks = self.duties.checks.saturating_add(self.module.duties[callee].checks);
                    self.exits += usize::from(self.module.probe.effects[callee].discards);
                    if !self.live && self.module.duties[callee].logs {
                        self.edits.replace(name, format!("$muted{callee}"));
                    }
                }
                None => {
                    // A texel's check is in no batch.
                    apart = self.text(name).starts_with("texture");
                    self.check_texel(expression, name)?;
                    check = self.check_built_in(expression, name)?;
                }
            },
            ExpressionKind::Binary { operator } => {
                apart = matches!(self.text(operator), "&&" | "||");
                check = self.check_operator(expression, operator)?;
            }
            ExpressionKind::Index => check = self.check_index(expression)?,
            _ => {}
        }
        self.check_depth += usize::from(self.module.lowered.sites.len() > sites);
        if self.check_depth > limits::CHECKED_CHAIN {
            let limit = Problem::limit(expression.span, "checked operations inside one another", limits::CHECKED_CHAIN);
            return Err(limit.fix("split the expression with `let`"));
        }
        let lower = if apart { Self::expression } else { Self::batched };
        expression.operands.iter().try_for_each(|operand| lower(self, operand))?;
        if acts {
            self.end_batch();
        }
        self.enlist(check);
        self.check_depth = depth;
        Ok(())
    }

    fn looped(&mut self, span: Span, looped: &'a Loop) -> Result<()> {
        let guard = self.guard(span, looped)?;
        let (before, after) = guard.as_ref().map_or(("", ""), |guard| (&guard.before, &guard.after));
        let init = looped.header.as_ref().and_then(|header| header.init.as_ref());
        let init_grew = init.map_or(Ok(false), |init| self.statement(init))?;
        self.end_batch();

        // An update that has grown moves to a `continuing` block, so its edits are kept apart.
        let outer = std::mem::take(&mut self.edits);
        let update = looped.header.as_ref().and_then(|header| header.update.as_ref());
        let update_grew = update.map_or(Ok(false), |update| self.statement(update))?;
        self.end_batch();
        let update_edits = std::mem::replace(&mut self.edits, outer);
        let mut closing = String::new();
        let enclosed = guard.is_some() || init_grew || update_grew;

        match (&looped.header, update.filter(|_| update_grew)) {
            (Some(header), Some(update)) => {
                let [first, second] = header.semicolons;
                let (open, close) = if looped.condition.is_some() { ("if !(", ") { break; } {") } else { ("", "{") };
                self.edits.replace(Span::new(span.start, header.start), "{ ");
                self.edits.replace(Span::new(first, first + 1), format!("; {before}loop {{ {open}"));
                self.edits.replace(Span::new(second, looped.body.inside.start), close);
                closing = format!(" continuing {{ {}; }} }}", self.module.source.copy_with(update.span, update_edits));
            }
            (Some(header), None) => {
                self.edits.extend(update_edits);
                if enclosed {
                    // The variable is declared before the loop, so that it can be read after it.
                    let first = header.semicolons[0];
                    self.edits.replace(Span::new(span.start, header.start), "{ ");
                    self.edits.replace(Span::new(first, first + 1), format!("; {before}for (;"));
                }
            }
            (None, _) if enclosed => self.edits.insert(span.start, format!("{{ {before}")),
            (None, _) => {}
        }
        looped.condition.iter().try_for_each(|condition| self.expression(condition))?;
        self.loop_depth += 1;
        self.block(&looped.body)?;
        self.loop_depth -= 1;
        if enclosed {
            self.edits.insert(span.end, format!("{closing}{after} }}"));
        }
        Ok(())
    }
}
