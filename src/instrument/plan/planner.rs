//! What a feature works with.

use naga::proc::TypeResolution;

use super::hook::{FunctionPlan, Hook, hoisted_index};
use crate::instrument::analysis::function::FunctionAnalysis;
use crate::instrument::analysis::ir::Value;
use crate::instrument::analysis::join::Joined;
use crate::instrument::analysis::module::Analysis;
use crate::instrument::edits::Edits;
use crate::instrument::span::Span;
use crate::instrument::support::appendix::Generated;
use crate::instrument::syntax::allow::Allowed;
use crate::instrument::syntax::source::Source;
use crate::instrument::syntax::tree::{DeclarationKind, Expression, NodeId, Statement, StatementKind};
use crate::options::Options;
use crate::record::{Kind, Level, Site};

/// What the user asked for.
pub struct Request<'a> {
    /// The shader's name.
    pub name: &'a str,
    pub options: &'a Options,
    pub allowed: Allowed,
}

impl Request<'_> {
    fn is_chosen(&self, source: &Source, place: Span) -> bool {
        let file = || source.origin.locate(self.name, source.lines.line(place.start)).0;
        !self.options.off && self.options.shader.as_ref().is_none_or(|files| files.is_match(file()))
    }

    pub fn checks(&self, source: &Source, kind: Kind, place: Span) -> bool {
        self.is_chosen(source, place) && !self.allowed.allows(kind, source.lines.line(place.start))
    }
}

/// Collects the plan of one function.
///
/// A feature is a function that takes a planner, looks through the statements or expressions, and adds sites and
/// hooks. Features do not know of one another.
pub struct Planner<'p, 'a> {
    pub source: &'a Source<'a>,
    pub analysis: &'a Analysis<'a>,
    pub facts: &'p FunctionAnalysis<'a>,
    pub options: &'p Options,
    pub generated: &'p mut Generated,
    pub plan: FunctionPlan,
    request: &'p Request<'p>,
    first_site: usize,
}

impl<'p, 'a> Planner<'p, 'a> {
    pub fn new(
        facts: &'p FunctionAnalysis<'a>,
        request: &'p Request,
        generated: &'p mut Generated,
        first_site: usize,
    ) -> Self {
        let (analysis, options) = (facts.analysis, request.options);
        let plan = FunctionPlan::default();
        Self { source: analysis.source, analysis, facts, options, generated, plan, request, first_site }
    }

    /// Every statement of the function, parents first.
    pub fn statements(&self) -> Vec<&'a Statement> {
        let mut statements = Vec::new();
        self.facts.syntax.body.visit(&mut |statement| statements.push(statement));
        statements
    }

    /// Every expression that may be evaluated when the function runs, operands first.
    pub fn expressions(&self) -> Vec<&'a Expression> {
        let mut expressions = Vec::new();
        for statement in self.statements() {
            let is_const = |id| matches!(self.source[id].kind, DeclarationKind::Const);
            if !matches!(statement.kind, StatementKind::Declare { declaration, .. } if is_const(declaration)) {
                statement.expressions().for_each(|expression| expression.visit(&mut |part| expressions.push(part)));
            }
        }
        expressions
    }

    /// Whether `shader=` lets this place print, count and be checked.
    pub fn is_chosen(&self, place: Span) -> bool {
        self.request.is_chosen(self.source, place)
    }

    pub fn prints(&self, level: Level, place: Span) -> bool {
        self.is_chosen(place) && level >= self.options.level
    }

    /// Whether a check of this kind, which is on, applies here.
    pub fn checks(&self, kind: Kind, place: Span) -> bool {
        self.request.checks(self.source, kind, place)
    }

    /// What naga made of some text, if that runs. The user is told of what we could not find.
    pub fn found<T>(&mut self, joined: Joined<T>, place: Span) -> Option<T> {
        match joined {
            Joined::Runtime(found) => return Some(found),
            Joined::Constant => {}
            Joined::Missing => self.plan.missing.push(place),
        }
        None
    }

    /// What an operator, an index, a member or a call gives at run time.
    pub fn operation(&mut self, expression: &Expression) -> Option<Value> {
        self.found(self.facts.join().operation(expression), expression.span)
    }

    /// What to call `select`, `min` or `max` on `u32`s, where a call of our stand-in would be slow to compile.
    pub fn built_in(&self, name: &str) -> String {
        let is_taken = self.source.names.taken.iter().any(|(taken, _)| *taken == name);
        if is_taken { format!("_dbg_{name}") } else { name.to_owned() }
    }

    pub fn hook(&mut self, at: NodeId, hook: Hook) {
        self.plan.hooks.push((at, hook));
    }

    /// A site of this function with no message yet.
    pub fn new_site(&self, kind: Kind, level: Level, place: Span) -> Site {
        let [start, end] =
            [place.start, place.end].map(|at| [self.source.lines.line(at), self.source.lines.column(at)]);
        Site::new(kind, level, self.source.name(self.facts.syntax.declaration).to_owned(), start, end)
    }

    /// Gives the site's number.
    pub fn add_site(&mut self, site: Site) -> usize {
        self.plan.sites.push(site);
        self.first_site + self.plan.sites.len() - 1
    }

    /// Text for an assignment's target that has no side effects, and means the same before and after the assignment.
    pub fn stable_target(&mut self, assignment: &Statement, target: &Expression) -> String {
        let mut edits = Edits::default();
        let indices = target.indices();
        for (position, index) in indices.iter().enumerate() {
            edits.replace(index.span, hoisted_index(position));
        }
        if !indices.is_empty() {
            self.hook(assignment.id, Hook::HoistIndices);
        }
        self.source.copy_with(target.span, edits)
    }

    /// Declares a function whose parameters are `_dbg_a0`, `_dbg_a1` and so on.
    pub fn define_function(
        &mut self,
        name: &str,
        parameters: &[TypeResolution],
        result: Option<&TypeResolution>,
        code: &str,
    ) {
        self.generated.define(name, format!("fn {name}{}", function_text(self.analysis, parameters, result, code)));
    }

    /// A name for a type that no local name can hide.
    pub fn alias(&mut self, ty: &TypeResolution) -> String {
        self.generated.share("alias", "Type", format!(" = {};", self.analysis.spell(ty)))
    }
}

/// What the parameter at this position is called in a function of ours.
pub fn parameter(position: usize) -> String {
    format!("_dbg_a{position}")
}

/// All of a function's declaration after its name.
pub fn function_text(
    analysis: &Analysis,
    parameters: &[TypeResolution],
    result: Option<&TypeResolution>,
    code: &str,
) -> String {
    let declared = |(position, ty)| format!("{}: {}", parameter(position), analysis.spell(ty));
    let parameters: Vec<_> = parameters.iter().enumerate().map(declared).collect();
    let result = result.map_or(String::new(), |ty| format!(" -> {}", analysis.spell(ty)));
    format!("({}){result} {{ {code} }}", parameters.join(", "))
}
