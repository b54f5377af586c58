//! Asks naga what the text means.
//!
//! naga's front end takes `debugPrintf` with arguments of any type. So in the *probe*, a text that is parsed once and
//! never run, each debug call is spelled as one of those, with the statement's id for its format string. No code is
//! copied or moved, so the probe is valid exactly when the user's shader is.

use naga::Statement as Ir;
use naga::front::Typifier;
use naga::proc::TypeResolution;
use naga::valid::{FunctionInfo, ModuleInfo, ValidationFlags};
use rustc_hash::FxHashMap;

use super::ir::{FunctionId, Value};
use super::{compile, restate, unvalidated};
use crate::instrument::edits::{Edited, Edits};
use crate::instrument::error::{Problem, Result};
use crate::instrument::span::Span;
use crate::instrument::syntax::calls::{DebugCall, Spelling};
use crate::instrument::syntax::source::Source;
use crate::instrument::syntax::tree::{
    DeclarationId, DeclarationKind, Expression, ExpressionKind, Function, NodeId, Statement, StatementKind,
};
use crate::instrument::syntax::types::cannot_be_loaded;

/// The user's module, as naga read it. A debug call is an empty block there, after its arguments.
pub struct Probe {
    pub module: naga::Module,
    verdict: Verdict,
    pub text: Edited,
    /// Whether the module calls `dbg_init`.
    pub has_units: bool,
    /// The operands of each debug call, and the value of each `let` that was asked about.
    pub answers: FxHashMap<NodeId, Vec<Value>>,
    /// The functions that are not entry points.
    helpers: Vec<naga::Handle<naga::Function>>,
}

enum Verdict {
    Valid(ModuleInfo),
    /// Only a browser can judge it. These are the types in each function.
    Unjudged(Vec<Typifier>),
}

/// The types of one function's values.
#[derive(Clone, Copy)]
pub enum Types<'a> {
    Validated(&'a FunctionInfo),
    Inferred(&'a Typifier),
}

impl<'a> Types<'a> {
    pub fn of(self, value: Value) -> &'a TypeResolution {
        match self {
            Self::Validated(info) => &info[value].ty,
            Self::Inferred(types) => &types[value],
        }
    }
}

impl Probe {
    /// `is_asked` picks the `let`s whose types are needed. naga keeps no place for a `let`.
    ///
    /// A browser takes more than naga does. So for one, a shader that naga refuses is restated, and not validated.
    pub fn run(
        source: &Source,
        is_asked: &dyn Fn(&Function, DeclarationId) -> bool,
        for_browser: bool,
    ) -> Result<Self> {
        let mut questions = Questions { source, is_asked, edits: Edits::default(), has_units: false };
        for function in &source.tree.functions {
            function.body.statements.iter().try_for_each(|statement| questions.statement(function, statement, None))?;
        }
        let Questions { mut edits, has_units, .. } = questions;
        for &(mention, id) in &source.tree.mentions {
            if source.name(id) == "debugPrintf" {
                edits.replace(mention, probed_name(source, id));
            }
        }
        let again = for_browser.then(|| edits.clone());
        match (Self::read(source, edits, has_units, true), again) {
            (Err(_), Some(mut edits)) => {
                source.disable(|name| !restate::EXTENSIONS.contains(&name), &mut edits);
                restate::for_naga(source, &mut edits);
                Self::read(source, edits, has_units, false)
            }
            (probe, _) => probe,
        }
    }

    fn read(source: &Source, edits: Edits, has_units: bool, validates: bool) -> Result<Self> {
        let (mut module, text) = compile::parse(source, "enable wgpu_debug_printf;", edits)?;

        let mut answers = FxHashMap::default();
        let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.function);
        for function in module.functions.iter_mut().map(|(_, function)| function).chain(entry_points) {
            take_answers(&mut function.body, &mut |id, values| {
                // naga counts what has a name as used, so the resources and overrides of a print stay in the interface.
                values.iter().for_each(|&value| _ = function.named_expressions.entry(value).or_default());
                answers.insert(id, values);
            });
        }
        let helpers = module.functions.iter().map(|(helper, _)| helper).collect();
        let verdict = match validates {
            true => Verdict::Valid(compile::validate(&module, &text, ValidationFlags::all())?),
            false => Verdict::Unjudged(unvalidated::types(&module, &text)?),
        };
        Ok(Self { module, verdict, text, has_units, answers, helpers })
    }

    /// Whether naga takes the shader, and so can judge what we make of it.
    pub fn is_validated(&self) -> bool {
        matches!(self.verdict, Verdict::Valid(_))
    }

    /// A valid module with the user's declarations and entry points.
    pub fn into_interface(self) -> Result<(naga::Module, ModuleInfo)> {
        match self.verdict {
            Verdict::Valid(info) => Ok((self.module, info)),
            Verdict::Unjudged(_) => {
                let interface = unvalidated::interface(&self.module);
                compile::validate(&interface, &self.text, ValidationFlags::empty()).map(|info| (interface, info))
            }
        }
    }

    pub fn function(&self, id: FunctionId) -> &naga::Function {
        match self.helpers.get(id) {
            Some(&helper) => &self.module.functions[helper],
            None => &self.module.entry_points[id - self.helpers.len()].function,
        }
    }

    pub fn types(&self, id: FunctionId) -> Types<'_> {
        match (&self.verdict, self.helpers.get(id)) {
            (Verdict::Valid(info), Some(&helper)) => Types::Validated(&info[helper]),
            (Verdict::Valid(info), None) => Types::Validated(info.get_entry_point(id - self.helpers.len())),
            (Verdict::Unjudged(types), _) => Types::Inferred(&types[id]),
        }
    }
}

/// What the probe calls one of the user's declarations.
pub fn probed_name<'a>(source: &Source<'a>, id: DeclarationId) -> &'a str {
    match source.name(id) {
        "debugPrintf" => "_dbg_debugPrintf",
        name => name,
    }
}

fn take_answers(block: &mut naga::Block, take: &mut impl FnMut(NodeId, Vec<Value>)) {
    for statement in block.iter_mut() {
        match statement {
            Ir::DebugPrintf { format, arguments } => {
                if let Ok(id) = format.parse() {
                    take(NodeId(id), std::mem::take(arguments));
                }
                *statement = Ir::Block(naga::Block::new());
            }
            Ir::Block(block) => take_answers(block, take),
            Ir::If { accept: first, reject: second, .. } | Ir::Loop { body: first, continuing: second, .. } => {
                take_answers(first, take);
                take_answers(second, take);
            }
            Ir::Switch { cases, .. } => cases.iter_mut().for_each(|case| take_answers(&mut case.body, take)),
            _ => {}
        }
    }
}

struct Questions<'a> {
    source: &'a Source<'a>,
    is_asked: &'a dyn Fn(&Function, DeclarationId) -> bool,
    edits: Edits,
    has_units: bool,
}

impl Questions<'_> {
    /// `body` is the start of the loop's body, for a statement in a `for` header.
    fn statement(&mut self, function: &Function, statement: &Statement, body: Option<usize>) -> Result<()> {
        let source = self.source;
        let question = || format!("debugPrintf(\"{}\"", statement.id.0);
        match DebugCall::recognise(source, statement)? {
            Some(call) => self.debug_call(&call, &question())?,
            None => statement.expressions().try_for_each(only_wgsl)?,
        }
        match &statement.kind {
            &StatementKind::Declare { declaration, .. }
                if matches!(source[declaration].kind, DeclarationKind::Let)
                    && (self.is_asked)(function, declaration) =>
            {
                let question = format!("; {}, {});", question(), probed_name(source, declaration));
                self.edits.insert(body.unwrap_or(statement.span.end), question);
            }
            StatementKind::Loop(looped) => {
                for part in looped.init().into_iter().chain(looped.update()) {
                    self.statement(function, part, Some(looped.body.inside.start))?;
                }
            }
            _ => {}
        }
        let mut inner = statement.blocks().flat_map(|block| &block.statements);
        inner.try_for_each(|statement| self.statement(function, statement, None))
    }

    fn debug_call(&mut self, call: &DebugCall, opening: &str) -> Result<()> {
        self.has_units |= call.spelling == Spelling::Init;
        let mut joints = vec![opening.to_owned()];
        for (index, operand) in call.operands().into_iter().enumerate() {
            only_wgsl(operand)?;
            joints[index] += if cannot_be_loaded(self.source, operand) { ", &" } else { ", " };
            joints.push(String::new());
        }
        if let Some(last) = joints.last_mut() {
            last.push(')');
        }
        for Expression { span: Span { start, end }, .. } in call.open_comparisons(self.source) {
            self.edits.insert(*start, "(");
            self.edits.insert(*end, ")");
        }
        call.respell(&joints, &mut self.edits);
        Ok(())
    }
}

/// Refuses our own syntax where it is not an argument of a debug call.
fn only_wgsl(expression: &Expression) -> Result<()> {
    let what = match expression.kind {
        ExpressionKind::String => "a string",
        ExpressionKind::Slice { .. } => "a slice",
        _ => return expression.operands().try_for_each(only_wgsl),
    };
    Err(Problem::call(expression.span, format!("{what} can only be a whole argument of `console.log` and its like")))
}
