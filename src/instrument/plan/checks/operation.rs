//! Operators, built-in functions and conversions, in the one form that every check of arithmetic works on.

use naga::proc::TypeResolution;
use naga::{BinaryOperator, Expression as Ir, MathFunction, Statement as IrStatement, SubgroupOperation, TypeInner};

use crate::instrument::analysis::ir::Value;
use crate::instrument::plan::finding::Finding;
use crate::instrument::plan::hook::{Check, CheckCall, Doubt, Hook};
use crate::instrument::plan::planner::{Planner, parameter};
use crate::instrument::span::Span;
use crate::instrument::syntax::constants::is_constant;
use crate::instrument::syntax::tree::{Expression, ExpressionKind, NodeId, Statement, StatementKind};
use crate::record::{Kind, Scalar};

/// What a check's function calls the operation's result.
pub const RESULT: &str = "_dbg_result";

#[derive(Clone, Copy, PartialEq)]
pub enum Does {
    Operator(BinaryOperator),
    Function(MathFunction),
    Conversion,
    Subgroup(SubgroupOperation),
}

/// Arithmetic that is done when the shader runs.
pub struct Operation<'a> {
    pub does: Does,
    pub place: Span,
    pub operands: Vec<Operand<'a>>,
    pub result: Value,
    node: NodeId,
    /// For `x += y` and its like, the statement.
    pub assignment: Option<&'a Statement>,
    /// The operator, or the name of the function.
    spelling: String,
}

pub struct Operand<'a> {
    /// The one of `++` has none.
    pub text: Option<&'a Expression>,
    pub value: Value,
    /// Whether its text may be a scalar that naga has widened to meet a vector.
    may_be_widened: bool,
}

/// What a check makes of an operation, in terms of its parameters and [`RESULT`].
#[derive(Default)]
pub struct Test {
    pub fails: String,
    /// What is worked out for `fails` and `cause`, whether or not the check is in doubt.
    pub locals: Vec<(String, String, TypeResolution)>,
    /// Statements that come before `fails`, only when it is.
    pub prelude: String,
    pub doubt: Doubt,
    /// What can have gone wrong and what mends it, and the code for which of those it is.
    pub causes: Vec<String>,
    pub cause: String,
}

impl Test {
    /// A test that is as cheap as any doubt.
    pub fn plain(fails: String, cause: impl Into<String>) -> Self {
        Self {
            doubt: Doubt { tests: vec![fails.clone()], ..Doubt::default() },
            fails,
            causes: vec![cause.into()],
            ..Self::default()
        }
    }
}

impl<'a> Operation<'a> {
    /// Those of the function to which a check of this kind applies, operands first.
    pub fn all(planner: &mut Planner<'_, 'a>, kind: Kind) -> Vec<Self> {
        let mut all = Vec::new();
        for expression in planner.expressions() {
            all.extend(
                planner.checks(kind, expression.span).then(|| Self::of_expression(planner, expression)).flatten(),
            );
        }
        for statement in planner.statements() {
            all.extend(planner.checks(kind, statement.span).then(|| Self::of_assignment(planner, statement)).flatten());
        }
        all
    }

    fn of_expression(planner: &mut Planner<'_, 'a>, expression: &'a Expression) -> Option<Self> {
        let (source, facts) = (planner.source, planner.facts);
        let (result, spelling) = match &expression.kind {
            ExpressionKind::Binary { operator: BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr, .. } => {
                return None;
            }
            ExpressionKind::Binary { sign, .. } => (planner.operation(expression)?, source.text[*sign].to_owned()),
            // A call may be a statement, or a conversion to the type that its operand has, and then gives nothing new.
            ExpressionKind::Call(call) if source.callee(expression).is_none() => {
                (facts.join().operation(expression).runtime()?, source.text[call.name].to_owned())
            }
            _ => return None,
        };
        let (does, values, spelling) = match (&facts.ir.expressions[result], facts.join().call(expression).runtime()) {
            (&Ir::Binary { op, left, right }, _) => (Does::Operator(op), vec![left, right], spelling),
            (&Ir::Math { fun, arg, arg1, arg2, arg3 }, _) => {
                (Does::Function(fun), [Some(arg), arg1, arg2, arg3].into_iter().flatten().collect(), spelling)
            }
            (&Ir::As { expr, .. }, _) => (Does::Conversion, vec![expr], planner.analysis.spell(facts.ty(result))),
            (
                Ir::SubgroupOperationResult { .. },
                Some(&IrStatement::SubgroupCollectiveOperation { op, argument, .. }),
            ) => (Does::Subgroup(op), vec![argument], spelling),
            _ => return None,
        };
        let operands = expression
            .operands()
            .zip(values)
            .map(|(text, value)| Operand::new(planner, does, Some(text), value))
            .collect();
        Some(Self { does, place: expression.span, operands, result, node: expression.id, assignment: None, spelling })
    }

    fn of_assignment(planner: &mut Planner<'_, 'a>, statement: &'a Statement) -> Option<Self> {
        let StatementKind::Assign { target, operator: Some(_), sign, value } = &statement.kind else { return None };
        let result = planner.found(planner.facts.join().compound(statement), statement.span)?;
        let Ir::Binary { op, left, right } = planner.facts.ir.expressions[result] else { return None };
        let (does, sign) = (Does::Operator(op), &planner.source.text[*sign]);
        let operands =
            vec![Operand::new(planner, does, Some(target), left), Operand::new(planner, does, value.as_ref(), right)];
        let spelling = sign[..sign.len() - 1].to_owned();
        Some(Self {
            does,
            place: statement.span,
            operands,
            result,
            node: statement.id,
            assignment: Some(statement),
            spelling,
        })
    }

    /// The code for each scalar of each operand, as a check's function has them.
    pub fn parts(&self, planner: &Planner) -> Vec<Vec<(Scalar, String)>> {
        let parts = |(position, operand): (usize, &Operand)| {
            planner.scalars(planner.facts.ty(operand.value), &parameter(position))
        };
        self.operands.iter().enumerate().map(parts).collect()
    }

    /// `test` for each component of the first two operands, joined by `joint`. A scalar goes with every component.
    pub fn each(&self, planner: &Planner, joint: &str, test: impl Fn(&str, &str) -> String) -> String {
        let parts = self.parts(planner);
        let part =
            |operand: usize, index: usize| parts.get(operand).and_then(|parts| parts.get(index).or(parts.last()));
        let component = |index| {
            let [a, b] = [0, 1].map(|operand| part(operand, index).map_or("", |(_, path)| path));
            format!("({})", test(a, b))
        };
        let mut tests: Vec<_> = (0..parts.iter().take(2).map(Vec::len).max().unwrap_or(0)).map(component).collect();
        tests.dedup();
        tests.join(joint)
    }

    /// Gives each constant operand the type that naga took it for, so that it can be passed to a check.
    pub fn widen_constants(&self, planner: &mut Planner) {
        for operand in self.operands.iter().filter(|operand| operand.may_be_widened) {
            let conversion = planner.alias(planner.facts.ty(operand.value)) + "(";
            if let Some(text) = operand.text {
                planner.hook(text.id, Hook::Around(conversion, ")".into()));
            }
        }
    }

    /// Adds a check, whose message has the operation's text, its operands and the cause.
    pub fn check(&self, planner: &mut Planner, kind: Kind, test: Test) {
        let (source, facts) = (planner.source, planner.facts);
        let parameters: Vec<_> = self.operands.iter().map(|operand| facts.ty(operand.value).clone()).collect();
        let mut finding = Finding::default().text(&source.excerpt(self.place));
        for (position, (operand, ty)) in self.operands.iter().zip(&parameters).enumerate() {
            if let Some(text) = operand.text {
                let lead = if position == 0 { " with " } else { " and " };
                finding = finding.value(planner, lead, &source.excerpt(text.span), &parameter(position), ty);
            }
        }
        let (name, judge) =
            planner.judge(kind, self.place, &test.fails, finding.text(": ").cause(&test.cause, test.causes));

        let arguments: Vec<_> = (0..parameters.len()).map(parameter).collect();
        let code = match self.does {
            Does::Operator(_) => arguments.join(&format!(" {} ", self.spelling)),
            _ => format!("{}({})", self.spelling, arguments.join(", ")),
        };
        let result = facts.ty(self.result);
        let mut locals = test.locals;
        let (call, returned) = match self.assignment {
            // The statement stays, and its value passes through a call that tries the operation first.
            Some(assignment) => {
                (CheckCall::Through(vec![target_copy(planner, assignment)]), (parameter(1), &parameters[1]))
            }
            // Its result has no name, so the call stays too.
            None if !planner.analysis.can_pass(result) => {
                (CheckCall::Through(Vec::new()), (parameter(0), &parameters[0]))
            }
            None => (CheckCall::Instead { skipped: 0 }, (RESULT.to_owned(), result)),
        };
        if planner.analysis.can_pass(result) {
            locals.insert(0, (RESULT.to_owned(), code, result.clone()));
        }
        self.widen_constants(planner);
        let node = match (&call, self.assignment, self.operands[0].text) {
            (CheckCall::Through(_), None, Some(operand)) => operand.id,
            _ => self.node,
        };
        let ending = (format!("return {};", returned.0), Some(returned.1.clone()));
        let check = Check { name, call, parameters, locals, ending, doubt: test.doubt, judge: test.prelude + &judge };
        planner.hook(node, Hook::Check(Box::new(check)));
    }
}

impl<'a> Operand<'a> {
    /// naga widens a scalar that meets a vector. Where that is sure, the operand is the scalar, as in the text.
    fn new(planner: &Planner, does: Does, text: Option<&'a Expression>, value: Value) -> Self {
        let facts = planner.facts;
        let is_widening = matches!(does, Does::Operator(operator) if operator != BinaryOperator::Multiply)
            && matches!(facts.inner(value), TypeInner::Vector { .. });
        let may_be_widened = is_widening && text.is_some_and(|text| is_constant(planner.source, text));
        let spans = |value| facts.ir.expressions.get_span(value);
        match facts.ir.expressions[value] {
            Ir::Splat { value: scalar, .. } if is_widening && !may_be_widened && spans(scalar) == spans(value) => {
                Self { text, value: scalar, may_be_widened }
            }
            _ => Self { text, value, may_be_widened },
        }
    }
}

/// Text that reads an assignment's target again. An index that calls something must be evaluated only once.
pub fn target_copy(planner: &mut Planner, assignment: &Statement) -> String {
    match assignment.expressions().next() {
        Some(target) if target.any(&mut |part| part.call().is_some()) => planner.stable_target(assignment, target),
        target => target.map(|target| planner.source.copy(target.span)).unwrap_or_default(),
    }
}
