//! `check=nan` and `check=division`.

use naga::proc::TypeResolution;
use naga::{BinaryOperator, Expression as Ir, MathFunction, ShaderStage};

use super::body::Body;
use super::checks::Check;
use super::entries::{POSITION, built_ins};
use super::failure::Exhibit;
use crate::instrument::edits::Edits;
use crate::instrument::error::Result;
use crate::instrument::probe::facts::Value;
use crate::instrument::scan::syntax::Expression;
use crate::instrument::span::Span;
use crate::record::{Kind, Scalar};

/// An operation that may go wrong, in terms of `$a0`, `$a1` and so on.
struct Operation {
    kind: Kind,
    code: String,
    operands: Vec<TypeResolution>,
    result: TypeResolution,
    domain: Domain,
}

/// The operands for which WGSL defines no result. It need not be a NaN, so these are tested too.
enum Domain {
    Whole,
    /// A test on one component, with `A` and `B` for those of the first two operands.
    NotAny(&'static str),
    NotAll(&'static str),
}

/// `None` for a function that gives a finite result for all finite operands.
fn domain(function: MathFunction) -> Option<Domain> {
    use MathFunction as F;
    Some(match function {
        F::Sqrt => Domain::NotAny("A < 0"),
        F::Log | F::Log2 | F::InverseSqrt => Domain::NotAny("A <= 0"),
        F::Pow => Domain::NotAny("A < 0 || (A == 0 && B <= 0)"),
        F::Asin | F::Acos => Domain::NotAny("A < -1 || A > 1"),
        F::Atanh => Domain::NotAny("A <= -1 || A >= 1"),
        F::Acosh => Domain::NotAny("A < 1"),
        F::SmoothStep => Domain::NotAny("A == B"),
        F::Normalize => Domain::NotAll("A == 0"),
        F::Exp | F::Exp2 | F::Ldexp | F::Sinh | F::Cosh | F::Tanh | F::Asinh | F::Tan | F::Atan2 => Domain::Whole,
        F::Dot | F::Cross | F::Length | F::Distance | F::Reflect | F::Refract | F::Determinant => Domain::Whole,
        F::Fma | F::Mix | F::Degrees | F::QuantizeToF16 => Domain::Whole,
        _ => return None,
    })
}

/// A test that the floats among these scalars are finite. It reads bits, since `x != x` is optimised away.
fn all_finite<'s>(scalars: impl IntoIterator<Item = &'s (Scalar, String)>) -> String {
    let floats = scalars.into_iter().filter(|(scalar, _)| scalar.is_float());
    floats.map(|(scalar, path)| format!("$finite_{}({path})", scalar.name())).collect::<Vec<_>>().join(" & ")
}

impl<'a> Body<'_, 'a> {
    pub fn is_float(&self, value: Value) -> bool {
        self.facts.inner(value).scalar().is_some_and(|scalar| scalar.kind == naga::ScalarKind::Float)
    }

    /// If not, an operation on them is a mistake, which is naga's to report.
    fn are_numbers(&self, operands: impl IntoIterator<Item = Value>) -> bool {
        operands.into_iter().all(|operand| self.facts.inner(operand).scalar().is_some())
    }

    /// The check of an operation. Its function returns the result.
    fn checked(&mut self, span: Span, texts: &[Span], operation: Operation) -> Result<Check> {
        let Operation { kind, code, operands, result, domain } = operation;
        let parts: Vec<_> =
            operands.iter().enumerate().map(|(index, ty)| self.scalars(ty, &format!("$a{index}"))).collect();
        let each = |test: &str, joint: &str| {
            let component = |index: usize| {
                let part = |operand: usize| {
                    parts.get(operand).and_then(|parts| parts.get(index).or(parts.last())).map_or("0", |(_, path)| path)
                };
                format!("({})", test.replace('A', part(0)).replace('B', part(1)))
            };
            (0..parts.iter().take(2).map(Vec::len).max().unwrap_or(0)).map(component).collect::<Vec<_>>().join(joint)
        };
        let outside = match domain {
            Domain::Whole => None,
            Domain::NotAny(test) => Some(each(test, " | ")),
            Domain::NotAll(test) => Some(each(test, " & ")),
        };

        let mut exhibits = Vec::new();
        let mut lead = format!("{} divides ", self.excerpt(span));
        if kind == Kind::Nan {
            exhibits.push(Exhibit::new(format!("{} gave ", self.excerpt(span)), "result", "$result", &result));
            lead = " from ".into();
        }
        for (index, (ty, &text)) in operands.iter().zip(texts).enumerate() {
            exhibits.push(Exhibit::new(&lead, self.excerpt(text), format!("$a{index}"), ty));
            lead = if kind == Kind::Nan { " and " } else { " by " }.into();
        }
        let (name, report) = self.failure(kind, span, &exhibits, "")?;
        let floats = if kind == Kind::Nan { self.scalars(&result, "$result") } else { Vec::new() };
        let verdict = match (kind, &outside) {
            (Kind::Division, Some(zero)) => format!("if {zero} {{ {report} }}"),
            _ => {
                let outside = outside.as_ref().map_or(String::new(), |outside| format!(" | ({outside})"));
                let (result, operands) = (all_finite(&floats), all_finite(parts.iter().flatten()));
                format!("if (!({result}){outside}) & {operands} {{ $origin = true; {report} }}")
            }
        };
        let (returned, result) = (("$result", result.clone()), Some((code, result)));
        Ok(Check { name, parameters: operands, result, returned, doubt: outside, floats, verdict })
    }

    /// The operation of a binary operator, if it is to be checked, and a conversion for each operand's text.
    fn operator(&mut self, value: Value) -> Option<(Operation, [Option<String>; 2])> {
        let expressions = &self.facts.function.expressions;
        let Ir::Binary { op, left, right } = expressions[value] else { return None };
        let (sign, divides) = match op {
            BinaryOperator::Add => ("+", false),
            BinaryOperator::Subtract => ("-", false),
            BinaryOperator::Multiply => ("*", false),
            BinaryOperator::Divide => ("/", true),
            BinaryOperator::Modulo => ("%", true),
            _ => return None,
        };
        if !self.are_numbers([left, right]) {
            return None;
        }
        let kind = match self.is_float(value) {
            true if self.checks.nan => Kind::Nan,
            false
                if self.checks.division && divides && self.facts.integer(right).is_none_or(|divisor| divisor == 0) =>
            {
                Kind::Division
            }
            _ => return None,
        };
        let result = self.facts.ty(value).clone();
        self.module.shape(&result, Span::default()).ok()?;

        // naga widens a scalar that meets a vector. Where its text may be that scalar, ours does the same.
        let mut conversions = [None, None];
        let mut operands = Vec::new();
        for (operand, conversion) in [left, right].into_iter().zip(&mut conversions) {
            let is_named = self.facts.function.named_expressions.contains_key(&operand);
            let may_be_widened = !is_named
                && op != BinaryOperator::Multiply
                && matches!(self.facts.inner(operand), naga::TypeInner::Vector { .. });
            let held = match expressions[operand] {
                Ir::Splat { value, .. }
                    if may_be_widened
                        && !self.facts.is_constant(value)
                        && expressions.get_span(value) == expressions.get_span(operand) =>
                {
                    value
                }
                Ir::Splat { .. } | Ir::Compose { .. } | Ir::ZeroValue(_) if may_be_widened => {
                    *conversion = Some(self.module.alias(self.facts.ty(operand)) + "(");
                    operand
                }
                _ => operand,
            };
            operands.push(self.facts.ty(held).clone());
        }
        let domain = if divides { Domain::NotAny("B == 0") } else { Domain::Whole };
        Some((Operation { kind, code: format!("$a0 {sign} $a1"), operands, result, domain }, conversions))
    }

    fn checks_arithmetic(&self) -> bool {
        self.checks.nan || self.checks.division
    }

    /// Turns `a * b` into a call that multiplies and looks.
    pub fn check_operator(&mut self, binary: &Expression, operator: Span) -> Result<Option<Check>> {
        if !self.checks_arithmetic() {
            return Ok(None);
        }
        let value = self.facts.values_at(binary.span).find(|(_, ir)| matches!(ir, Ir::Binary { .. }));
        let Some((operation, conversions)) = value.and_then(|(value, _)| self.operator(value)) else { return Ok(None) };
        let texts = [binary.operands[0].span, binary.operands[1].span];
        let check = self.checked(binary.span, &texts, operation)?;
        self.edits.wrap(binary.span, format!("{}(", check.name));
        self.edits.replace(Span::new(texts[0].end, operator.end), ",");
        for (text, conversion) in texts.into_iter().zip(conversions) {
            conversion.into_iter().for_each(|conversion| self.edits.wrap(text, conversion));
        }
        Ok(Some(check))
    }

    /// Lowers `target += value` and its like. Says whether the statement has become a block.
    ///
    /// The statement stays, and its value passes through a call that tries the operation first.
    pub fn compound_assignment(
        &mut self,
        span: Span,
        target: &'a Expression,
        operator: Span,
        value: &'a Expression,
    ) -> Result<bool> {
        let source = self.module.source;
        let computed = self.checks_arithmetic().then(|| self.facts.values_from(span.start)).into_iter().flatten();
        let binary = |ir: Value| matches!(self.facts.function.expressions[ir], Ir::Binary { .. });
        let computed = computed.copied().find(|&(end, ir)| end > operator.start && binary(ir));
        let Some((operation, [_, conversion])) = computed.and_then(|(_, computed)| self.operator(computed)) else {
            self.batched(target)?;
            return self.batched(value).map(|()| false);
        };
        let mut check = self.checked(span, &[target.span, value.span], operation)?;
        check.returned = ("$a1", check.parameters[1].clone());

        // The target is read twice, so each index in it that calls something is evaluated beforehand.
        let (mut indices, mut path) = (Vec::new(), target);
        while let Some(base) = path.operands.first() {
            indices.extend(path.operands.get(1).map(|index| (path, index)));
            path = base;
        }
        let grows = target.any(&mut |part| part.callee().is_some());
        let (mut hoisted, mut shortened) = (String::new(), Edits::default());
        if grows {
            for (number, (access, index)) in indices.into_iter().rev().enumerate() {
                let outer = std::mem::take(&mut self.edits);
                let check = self.check_index(access)?;
                self.batched(index)?;
                self.enlist(check);
                let own = std::mem::replace(&mut self.edits, outer);
                hoisted += &format!("let $index{number} = {}; ", source.copy_with(index.span, own));
                shortened.replace(index.span, format!("$index{number}"));
            }
            self.edits.insert(span.start, format!("{{ {hoisted}"));
            self.edits.extend(shortened.clone());
        } else {
            self.batched(target)?;
        }
        self.edits.wrap(value.span, format!("{}({}, ", check.name, source.copy_with(target.span, shortened)));
        conversion.into_iter().for_each(|conversion| self.edits.wrap(value.span, conversion));
        self.batched(value)?;
        self.enlist(Some(check));
        self.edits.insert(span.end, if grows { "; }" } else { "" });
        Ok(grows)
    }

    /// Calls a built-in function, or a conversion to a narrower float, through a function that looks.
    pub fn check_built_in(&mut self, call: &Expression, name: Span) -> Result<Option<Check>> {
        if !self.checks.nan {
            return Ok(None);
        }
        let width = |value: Value| self.facts.inner(value).scalar_width();
        let found = self.facts.results_of(call.span, name).filter(|&(value, _)| self.is_float(value)).find_map(
            |(value, ir)| match *ir {
                Ir::Math { fun, arg, arg1, arg2, arg3 } => {
                    Some((value, self.text(name).to_owned(), [Some(arg), arg1, arg2, arg3], domain(fun)?))
                }
                Ir::As { expr, .. } if self.is_float(expr) && width(expr) > width(value) => Some((
                    value,
                    self.module.spell(self.facts.ty(value)),
                    [Some(expr), None, None, None],
                    Domain::Whole,
                )),
                _ => None,
            },
        );
        let found = found.filter(|(_, _, arguments, _)| self.are_numbers(arguments.iter().flatten().copied()));
        let Some((value, function, arguments, domain)) = found else { return Ok(None) };
        let operands: Vec<_> =
            arguments.into_iter().flatten().map(|argument| self.facts.ty(argument).clone()).collect();
        let parameters: Vec<_> = (0..operands.len()).map(|index| format!("$a{index}")).collect();
        let (code, result) = (format!("{function}({})", parameters.join(", ")), self.facts.ty(value).clone());
        let operation = Operation { kind: Kind::Nan, code, operands, result, domain };
        let texts: Vec<_> = call.operands.iter().map(|operand| operand.span).collect();
        let check = self.checked(call.span, &texts, operation)?;
        self.edits.replace(Span::new(name.start, texts[0].start), format!("{}(", check.name));
        Ok(Some(check))
    }

    /// Looks at what a fragment shader returns, or at the position that a vertex shader does.
    pub fn check_output(&mut self, returned: Span) -> Result<Option<Check>> {
        let probe = self.module.probe;
        let entry = probe.entry_point(self.id).filter(|_| self.checks.nan);
        let Some((entry, result)) = entry.zip(self.facts.function.result.as_ref()) else { return Ok(None) };
        let ty = TypeResolution::Handle(result.ty);
        let (what, path, shown) = match entry.stage {
            ShaderStage::Vertex => {
                let mut outputs = built_ins(&probe.module, result.ty, result.binding.as_ref());
                let Some((_, path)) = outputs.find(|(built_in, _)| *built_in == POSITION) else { return Ok(None) };
                let position = naga::Scalar::F32.to_inner_vector(naga::VectorSize::Quad);
                ("position", format!("$a0{path}"), TypeResolution::Value(position))
            }
            _ => ("output", "$a0".to_owned(), ty.clone()),
        };
        let mut floats = self.scalars(&shown, &path);
        floats.retain(|(scalar, _)| scalar.is_float());
        if floats.is_empty() {
            return Ok(None);
        }
        let exhibit = Exhibit::new(format!("the {what} "), what, path, &shown);
        let ending = " is not finite; no operation in this shader made it so, so it came from the shader's inputs";
        let (name, report) = self.failure(Kind::Nan, returned, &[exhibit], ending)?;
        let verdict = format!("if !({}) && !$origin {{ {report} }}", all_finite(&floats));
        self.edits.wrap(returned, format!("{name}("));
        let (parameters, returned) = (vec![ty.clone()], ("$a0", ty));
        Ok(Some(Check { name, parameters, result: None, returned, doubt: None, floats, verdict }))
    }
}
