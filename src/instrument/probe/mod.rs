//! Asks naga what the text means.
//!
//! naga's front end takes `debugPrintf` with arguments of any type, so each of our questions is put
//! into the text as such a call. That text is parsed once, and never run.

pub mod effects;
pub mod facts;
pub mod ir;
pub mod range;
pub mod uniformity;

use rustc_hash::FxHashSet;

use super::compile;
use super::edits::{Edits, Spliced};
use super::error::{Problem, Result};
use super::scan::Source;
use super::scan::calls::{Call, Spelling};
use super::scan::loops::{self, Counter};
use super::scan::syntax::{Expression, ExpressionKind, Statement, StatementKind};
use super::scan::watch::Showings;
use super::span::Span;
use effects::Effects;

/// What a question is about. Its key is this, and the start of the statement that it belongs to.
#[derive(Clone, Copy)]
pub enum Topic {
    /// The operands of one of our calls.
    Call,
    /// The variables to print after a statement.
    Shown,
    /// [`loops::condition_values`].
    Condition,
    /// A [`Counter`]'s variable and bound, then its step and start where it has them.
    Counter,
}

impl Topic {
    fn key(self, at: usize) -> usize {
        at * 4 + self as usize
    }

    fn ask(self, at: usize, about: impl IntoIterator<Item = String>) -> String {
        let arguments: String = about.into_iter().map(|argument| format!(", ({argument})")).collect();
        if arguments.is_empty() { arguments } else { format!("debugPrintf(\"{}\"{arguments});", self.key(at)) }
    }
}

/// A function or an entry point. A function comes before all that call it.
pub type FunctionId = usize;

pub struct Probe {
    pub module: naga::Module,
    pub spliced: Spliced,
    pub has_units: bool,
    /// The operands that were asked about by their address, since they hold atomics.
    pub addressed: FxHashSet<Span>,
    pub effects: Vec<Effects>,
}

impl Probe {
    pub fn run(source: &Source, showings: &Showings, guards: bool, edits: Edits) -> Result<Self> {
        let mut questions = Questions { source, showings, guards, edits, has_units: false, operands: Vec::new() };
        for function in &source.outline.functions {
            questions.edits.insert(function.body.inside.start, questions.shown(function.span.start));
            function.body.statements.iter().try_for_each(|statement| questions.statement(statement, None))?;
        }
        let Questions { mut edits, has_units, mut operands, .. } = questions;
        source.rename(Span::new(0, source.text.len()), &mut edits);
        edits.insert_first(0, "enable wgpu_debug_printf;");

        // naga loads nothing that holds an atomic. Only its error tells which operands do.
        let mut addressed = FxHashSet::default();
        let (module, spliced) = loop {
            let problem = match compile::parse(source, edits.clone()) {
                Ok(parsed) => break parsed,
                Err(problem) => problem,
            };
            let is_blamed = |operand: &&Span| problem.labels.first().is_some_and(|(span, _)| span == *operand);
            let blamed = operands.iter().find(is_blamed).filter(|_| problem.message.contains("atomic variable"));
            let Some(&blamed) = blamed else { return Err(problem) };
            for operand in operands.extract_if(.., |operand| source.text[*operand] == source.text[blamed]) {
                edits.insert(operand.start, "&");
                addressed.insert(operand);
            }
        };
        let effects = effects::of_module(&module);
        Ok(Self { module, spliced, has_units, addressed, effects })
    }

    /// The user's code, with our calls' arguments and without our questions, as naga judges it.
    pub fn into_validated(mut self) -> Result<(naga::Module, naga::valid::ModuleInfo)> {
        let entry_points = self.module.entry_points.iter_mut().map(|entry| &mut entry.function);
        let functions = self.module.functions.iter_mut().map(|(_, function)| function);
        functions.chain(entry_points).for_each(|function| forget_questions(&mut function.body));
        compile::validate(self.module, &self.spliced)
    }

    pub fn entry_point(&self, id: FunctionId) -> Option<&naga::EntryPoint> {
        self.module.entry_points.get(id.checked_sub(self.module.functions.len())?)
    }
}

fn forget_questions(block: &mut naga::Block) {
    use naga::Statement as Ir;
    for statement in block.iter_mut() {
        match statement {
            Ir::DebugPrintf { .. } => *statement = Ir::Block(naga::Block::new()),
            Ir::Block(block) => forget_questions(block),
            Ir::If { accept: first, reject: second, .. } | Ir::Loop { body: first, continuing: second, .. } => {
                [first, second].into_iter().for_each(forget_questions);
            }
            Ir::Switch { cases, .. } => cases.iter_mut().for_each(|case| forget_questions(&mut case.body)),
            _ => {}
        }
    }
}

/// Refuses an integer constant that fits neither `i32` nor `u32`, which naga would round to an `f32`.
///
/// Each of `doubtful` is an operand, and a path to a number in it. Times zero, an integer is still one.
pub fn refuse_rounded_integers(source: &Source, doubtful: &[(Span, String)]) -> Result<()> {
    if doubtful.is_empty() {
        return Ok(());
    }
    let mut edits = Edits::default();
    for (span, path) in doubtful {
        edits.insert(span.start, "(");
        edits.insert(span.end, format!("){path} * 0"));
    }
    let probe = Probe::run(source, &Showings::default(), false, edits)?;
    for function in ir::functions(&probe.module) {
        let facts = facts::Facts::new(&probe, function)?;
        for (span, _) in doubtful {
            let is_integer = |(value, _)| facts.inner(value).scalar() == Some(naga::Scalar::I32);
            if facts.values_at(*span).any(is_integer) {
                let problem = Problem::call(*span, "this integer fits neither `i32` nor `u32`");
                return Err(problem.fix("give it the suffix `li` or `lu` for 64 bits, or `f` for a float"));
            }
        }
    }
    Ok(())
}

struct Questions<'a> {
    source: &'a Source<'a>,
    showings: &'a Showings,
    guards: bool,
    edits: Edits,
    has_units: bool,
    /// Those of all our calls.
    operands: Vec<Span>,
}

impl Questions<'_> {
    fn shown(&self, at: usize) -> String {
        let names = self.showings.get(&at).into_iter().flatten();
        Topic::Shown.ask(at, names.map(|shown| self.source.copy(shown.name)))
    }

    /// `body` is the start of the loop's body, for a statement in a `for` header.
    fn statement(&mut self, statement: &Statement, body: Option<usize>) -> Result<()> {
        let (source, at) = (self.source, statement.span.start);
        let call = match &statement.kind {
            StatementKind::Call(call) => Call::recognise(source, call)?,
            _ => None,
        };
        match &call {
            Some(call) => {
                call.operands().try_for_each(only_wgsl)?;
                self.operands.extend(call.operands().map(|operand| operand.span));
                self.has_units |= call.spelling == Spelling::Init;
                let mut joints = vec![", ".to_owned(); call.operands().count()];
                joints.push(")".into());
                joints[0].insert_str(0, &format!("debugPrintf(\"{}\"", Topic::Call.key(at)));
                call.respell(joints, &mut self.edits);
                call.protect_comparisons(source, &mut self.edits);
            }
            None => statement.expressions().try_for_each(only_wgsl)?,
        }
        match (self.shown(at), body) {
            (question, _) if question.is_empty() => {}
            (question, Some(body)) => self.edits.insert(body, question),
            (question, None) => self.edits.insert(statement.span.end, format!("; {question}")),
        }

        let inner = match &statement.kind {
            StatementKind::Branch { blocks, .. } => &blocks[..],
            StatementKind::Loop(looped) => {
                let body = looped.body.inside.start;
                looped.header_statements().try_for_each(|statement| self.statement(statement, Some(body)))?;
                if self.guards {
                    let copy = |expression: &Expression| source.copy(expression.span);
                    let values = loops::condition_values(source, looped);
                    self.edits.insert(body, Topic::Condition.ask(at, values.into_iter().map(copy)));
                    if let Some(Counter { variable, bound, step, from, .. }) = Counter::of(source, looped) {
                        let parts = [variable, bound].into_iter().chain(step).chain(from);
                        self.edits.insert(body, Topic::Counter.ask(at, parts.map(copy)));
                    }
                }
                std::slice::from_ref(&looped.body)
            }
            _ => &[],
        };
        inner.iter().flat_map(|block| &block.statements).try_for_each(|statement| self.statement(statement, None))
    }
}

/// Refuses our own syntax where it is not an argument of one of our calls.
fn only_wgsl(expression: &Expression) -> Result<()> {
    let what = match expression.kind {
        ExpressionKind::String => "a string",
        ExpressionKind::Slice { .. } => "a slice",
        _ => return expression.operands.iter().try_for_each(only_wgsl),
    };
    Err(Problem::call(expression.span, format!("{what} can only be a whole argument of `console.log` and its like")))
}
