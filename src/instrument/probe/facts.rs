//! What naga knows about one function, found by place in the user's text.

use std::cell::OnceCell;

use naga::proc::{ResolveContext, TypeResolution};
use naga::{Block, Expression, Handle, Literal, Statement, TypeInner};
use rustc_hash::{FxHashMap, FxHashSet};

use super::effects::Effects;
use super::ir::{self, Root};
use super::{Probe, Topic, range};
use crate::instrument::error::{Problem, Result, ShaderErrorKind};
use crate::instrument::span::Span;

pub type Value = Handle<Expression>;

pub struct Facts<'a> {
    probe: &'a Probe,
    pub function: &'a naga::Function,
    types: naga::front::Typifier,
    answers: FxHashMap<usize, &'a [Value]>,
    /// By where they end.
    loops: FxHashMap<usize, &'a Statement>,
    /// By where they start.
    values: OnceCell<FxHashMap<usize, Vec<(usize, Value)>>>,
    /// By where they start.
    texel_stores: FxHashMap<usize, &'a Statement>,
    guarded_differences: OnceCell<FxHashSet<Value>>,
}

impl<'a> Facts<'a> {
    pub fn new(probe: &'a Probe, function: &'a naga::Function) -> Result<Self> {
        let mut types = naga::front::Typifier::new();
        let context = ResolveContext::with_locals(&probe.module, &function.local_variables, &function.arguments);
        for (value, _) in function.expressions.iter() {
            // `grow` runs ahead to the first mistake, so this finds the expression that has it.
            if types.grow(value, &function.expressions, &context).is_err()
                && let Err(error) = context.resolve(&function.expressions[value], |known| Ok(&types[known]))
            {
                let place = probe.spliced.origin(function.expressions.get_span(value)).unwrap_or_default();
                return Err(Problem::new(ShaderErrorKind::Wgsl, place, error.to_string()));
            }
        }
        let mut facts = Self {
            probe,
            function,
            types,
            answers: FxHashMap::default(),
            loops: FxHashMap::default(),
            values: OnceCell::new(),
            texel_stores: FxHashMap::default(),
            guarded_differences: OnceCell::new(),
        };
        ir::visit(&function.body, &mut |statement, span| {
            let place = || probe.spliced.origin(span);
            match statement {
                Statement::DebugPrintf { format, arguments } => {
                    facts.answers.extend(format.parse().map(|key: usize| (key, &arguments[..])));
                }
                Statement::Loop { .. } => facts.loops.extend(place().map(|place| (place.end, statement))),
                Statement::ImageStore { .. } => {
                    facts.texel_stores.extend(place().map(|place| (place.start, statement)))
                }
                _ => {}
            }
        });
        Ok(facts)
    }

    pub fn answer(&self, topic: Topic, at: usize) -> &'a [Value] {
        self.answers.get(&topic.key(at)).copied().unwrap_or_default()
    }

    /// The loop that ends at `end`, and its body without the `continuing` block.
    pub fn looped(&self, end: usize) -> Option<(&'a Statement, &'a Block)> {
        match self.loops.get(&end)? {
            statement @ Statement::Loop { body, .. } => Some((statement, body)),
            _ => None,
        }
    }

    pub fn texel_store(&self, start: usize) -> Option<&'a Statement> {
        self.texel_stores.get(&start).copied()
    }

    /// The values computed by text that starts at `start`, each with the end of its text.
    pub fn values_from(&self, start: usize) -> &[(usize, Value)] {
        let values = self.values.get_or_init(|| {
            let mut values = FxHashMap::<_, Vec<_>>::default();
            for (value, _) in self.function.expressions.iter() {
                let span = self.function.expressions.get_span(value);
                if let Some(place) = self.probe.spliced.origin(span).filter(|place| place.end > place.start) {
                    values.entry(place.start).or_default().push((place.end, value));
                }
            }
            values
        });
        values.get(&start).map_or(&[], Vec::as_slice)
    }

    /// The values that exactly this text computes at run time.
    pub fn values_at(&self, span: Span) -> impl Iterator<Item = (Value, &'a Expression)> {
        let exact = self.values_from(span.start).iter().filter(move |(end, _)| *end == span.end);
        exact.map(|&(_, value)| (value, &self.function.expressions[value]))
    }

    /// The values that a call of a built-in computes. naga gives some the place of its name alone.
    pub fn results_of(&self, call: Span, name: Span) -> impl Iterator<Item = (Value, &'a Expression)> {
        self.values_at(call).chain(self.values_at(name))
    }

    pub fn ty(&self, value: Value) -> &TypeResolution {
        &self.types[value]
    }

    pub fn inner(&self, value: Value) -> &TypeInner {
        self.ty(value).inner_with(&self.probe.module.types)
    }

    /// The pointer that the text of `value` stands for, if it is a variable or a part of one.
    pub fn reference(&self, value: Value) -> Option<Value> {
        match self.function.expressions[value] {
            Expression::Load { pointer } if !self.function.named_expressions.contains_key(&value) => Some(pointer),
            _ => None,
        }
    }

    pub fn literal(&self, value: Value) -> Option<Literal> {
        let module = &self.probe.module;
        let mut expression = &self.function.expressions[value];
        while let Expression::Constant(constant) = expression {
            expression = &module.global_expressions[module.constants[*constant].init];
        }
        match *expression {
            Expression::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    /// Whether the text of `value` is a literal or a `const`, which may have no type of its own.
    pub fn is_constant(&self, value: Value) -> bool {
        self.literal(value).is_some() && !self.function.named_expressions.contains_key(&value)
    }

    pub fn integer(&self, value: Value) -> Option<i64> {
        match self.literal(value)? {
            Literal::I32(value) => Some(value.into()),
            Literal::U32(value) => Some(value.into()),
            _ => None,
        }
    }

    /// Whether a subtraction runs only where its first operand is known not to be the smaller.
    pub(super) fn never_wraps(&self, difference: Value) -> bool {
        self.guarded_differences
            .get_or_init(|| range::guarded_differences(self, &self.probe.effects))
            .contains(&difference)
    }

    /// Whether `value`, asked about at the top of a loop with these effects, is the same on every trip.
    pub fn is_invariant(&self, value: Value, effects: &Effects) -> bool {
        // A `let` that can be named at the top of a loop was made before it.
        if self.function.named_expressions.contains_key(&value) {
            return true;
        }
        match &self.function.expressions[value] {
            &Expression::Load { pointer } => {
                let stable = match Root::of(self.function, pointer) {
                    Some(root @ Root::Global(global))
                        if self.probe.module.global_variables[global].space != naga::AddressSpace::Private =>
                    {
                        // Any other invocation may be the one that writes it.
                        let entry_points = &self.probe.effects[self.probe.module.functions.len()..];
                        !effects.writes.contains(&root)
                            && entry_points.iter().all(|entry| !entry.writes.contains(&root))
                    }
                    Some(root) => !effects.writes.contains(&root),
                    None => false,
                };
                stable && self.is_invariant(pointer, effects)
            }
            expression => ir::pure_operands(expression)
                .is_some_and(|operands| operands.into_iter().all(|operand| self.is_invariant(operand, effects))),
        }
    }
}
