//! How the arguments of a print get from the user's code to ours, each evaluated once and in order.

use naga::proc::TypeResolution;
use naga::{Expression as Ir, Literal, TypeInner};

use super::body::Body;
use crate::instrument::error::{Problem, Result};
use crate::instrument::probe::facts::Value;
use crate::instrument::probe::ir::Root;
use crate::instrument::scan::syntax::Expression;
use crate::instrument::span::Span;
use crate::record::{Scalar, Shape};

/// A larger variable is read where it is, and only if the record is kept.
const COPIED_WORDS: usize = 64;

/// One evaluated operand.
pub struct Operand {
    /// What goes before and after its text.
    pub around: (&'static str, &'static str),
    /// The type of the data, behind any pointer.
    pub ty: TypeResolution,
    /// Whether it is held as a pointer.
    pub borrowed: bool,
}

impl Operand {
    pub fn plain(ty: TypeResolution) -> Self {
        Self { around: ("", ""), ty, borrowed: false }
    }

    /// The data of the operand at this position.
    pub fn path(&self, index: usize) -> String {
        if self.borrowed { format!("(*$a{index})") } else { format!("$a{index}") }
    }
}

impl Body<'_, '_> {
    /// Decides how to hold an operand. `later` are the operands that are evaluated after it.
    pub fn operand(&mut self, value: Value, span: Span, sliced: bool, later: &[&Expression]) -> Result<Operand> {
        let types = &self.module.probe.module.types;
        let pointee = self.facts.inner(value).pointer_base_type();
        let is_pointer = pointee.is_some();
        // In the probe, nothing reads what it points to, so a resource would pass for unused.
        self.module.lowered.needs_second_look |=
            is_pointer && matches!(Root::of(self.facts.function, value), Some(Root::Global(_)));
        let ty = pointee.unwrap_or_else(|| self.facts.ty(value).clone());
        let Some(pointer) = is_pointer.then_some(value).or(self.facts.reference(value)) else {
            self.doubt(value, span, &ty);
            return Ok(Operand::plain(ty));
        };
        let is_pointer = is_pointer && !self.module.probe.addressed.contains(&span);
        if let TypeInner::Atomic(scalar) = *self.module.inner(&ty) {
            let around = (if is_pointer { "atomicLoad(" } else { "atomicLoad(&" }, ")");
            return Ok(Operand { around, ty: TypeResolution::Value(TypeInner::Scalar(scalar)), borrowed: false });
        }

        let can_copy = self.module.inner(&ty).is_constructible(types);
        let words =
            crate::instrument::shapes::shape(&self.module.probe.module, &ty).ok().and_then(|shape| shape.fixed_words());
        let is_small = words.is_some_and(|words| words <= if sliced { 4 } else { COPIED_WORDS });
        let changed_by = later.iter().find(|later| self.may_change(later, pointer));
        let borrowed = match changed_by {
            Some(later) if !can_copy && self.live => {
                let mut problem = Problem::call(span, "this cannot be copied, and a later argument may change it");
                problem.labels.push((later.span, "the later argument".into()));
                return Err(problem.fix("print the two in separate calls"));
            }
            _ => !can_copy || (!is_small && changed_by.is_none()),
        };
        let before = match (is_pointer, borrowed) {
            (true, false) => "*",
            (false, true) => "&",
            _ => "",
        };
        Ok(Operand { around: (before, ""), ty, borrowed })
    }

    /// Whether evaluating `later` may write to what `pointer` leads into.
    fn may_change(&self, later: &Expression, pointer: Value) -> bool {
        let Some(root) = Root::of(self.facts.function, pointer) else { return false };
        let root_name = match root {
            Root::Global(global) => self.module.probe.module.global_variables[global].name.as_deref(),
            _ => None,
        };
        later.any(&mut |call| match (self.callee(call), call.callee().map(|name| self.text(name))) {
            (Some(callee), _) => self.module.probe.effects[callee].writes.iter().any(|&written| match written {
                Root::Global(_) => written == root,
                Root::Parameter(_) => true,
                Root::Local(_) => false,
            }),
            (None, Some(name)) if name.starts_with("atomic") && name != "atomicLoad" => {
                call.operands.first().and_then(Expression::root).map(|name| self.text(name)) == root_name
            }
            _ => false,
        })
    }

    /// Notes a constant so large that it may be an integer which naga has turned into an `f32`.
    fn doubt(&mut self, value: Value, span: Span, ty: &TypeResolution) {
        fn is_huge(expressions: &naga::Arena<Ir>, value: Value) -> bool {
            match &expressions[value] {
                Ir::Literal(Literal::F32(number)) => number.abs() >= i32::MAX as f32,
                Ir::Splat { value, .. } => is_huge(expressions, *value),
                Ir::Compose { components, .. } => components.iter().any(|&part| is_huge(expressions, part)),
                _ => false,
            }
        }
        let function = self.facts.function;
        if !function.named_expressions.contains_key(&value) && is_huge(&function.expressions, value) {
            let (mut path, mut shape) = (String::new(), self.module.shape(ty, span).ok());
            while let Some(Shape::Array { element, .. }) = shape {
                (path, shape) = (path + "[0]", Some(*element));
            }
            if matches!(shape, Some(Shape::Scalar(Scalar::F32) | Shape::Vector { .. })) {
                self.module.lowered.doubtful.push((span, path));
            }
        }
    }

    /// The type of an operand that must be one of `wanted`. An unsuffixed number takes the first.
    pub fn scalar_operand(&mut self, value: Value, span: Span, wanted: &[Scalar]) -> Result<(Scalar, Operand)> {
        let own = match *self.facts.inner(value) {
            TypeInner::Scalar(scalar) => crate::instrument::shapes::scalar(scalar),
            _ => None,
        };
        let is_constant = self.facts.integer(value).is_some() && self.facts.is_constant(value);
        let scalar = match own {
            Some(scalar) if wanted.contains(&scalar) => scalar,
            // If it has a suffix after all, naga says so when it validates the call.
            _ if is_constant && wanted[0] != Scalar::Bool => {
                self.module.lowered.needs_second_look = true;
                wanted[0]
            }
            _ => {
                let names: Vec<_> = wanted.iter().map(|scalar| format!("`{}`", scalar.name())).collect();
                let found = self.module.spell(self.facts.ty(value));
                let problem = Problem::call(span, format!("expected {}, found `{found}`", names.join(" or ")));
                return Err(
                    problem.fix(format!("convert it with `{}(..)`; `console.log` prints any type", wanted[0].name()))
                );
            }
        };
        let naga_scalar = match scalar {
            Scalar::Bool => naga::Scalar::BOOL,
            Scalar::I32 => naga::Scalar::I32,
            Scalar::F32 => naga::Scalar::F32,
            _ => naga::Scalar::U32,
        };
        Ok((scalar, Operand::plain(TypeResolution::Value(TypeInner::Scalar(naga_scalar)))))
    }
}
