//! What is known of one function.

use std::cell::OnceCell;

use naga::proc::TypeResolution;
use naga::{AddressSpace, Block, Expression as Ir, Literal, TypeInner};

use super::effects::Effects;
use super::ir::{self, FunctionId, Root, Value};
use super::join::Join;
use super::module::Analysis;
use super::probe::Types;
use crate::instrument::syntax::tree::{
    DeclarationId, DeclarationKind, Expression, ExpressionKind, Function, Statement, UnaryOperator,
};

/// One function's text beside its IR, with the type of every value.
pub struct FunctionAnalysis<'a> {
    pub analysis: &'a Analysis<'a>,
    pub id: FunctionId,
    pub syntax: &'a Function,
    pub ir: &'a naga::Function,
    types: Types<'a>,
    join: OnceCell<Join<'a>>,
}

impl<'a> FunctionAnalysis<'a> {
    pub fn new(analysis: &'a Analysis<'a>, id: FunctionId) -> Self {
        let (syntax, ir, types) = analysis.functions[id];
        Self { analysis, id, syntax, ir, types, join: OnceCell::new() }
    }

    /// A function with nothing to guard or check never pays for this.
    pub fn join(&self) -> &Join<'a> {
        self.join.get_or_init(|| Join::new(self.analysis.source, &self.analysis.probe.text, self.syntax, self.ir))
    }

    pub fn entry_point(&self) -> Option<&'a naga::EntryPoint> {
        self.analysis.entry_point(self.id)
    }

    /// The operands of a debug call, or the value of a `let` that the probe asked about.
    pub fn answer(&self, statement: &Statement) -> &'a [Value] {
        self.analysis.probe.answers.get(&statement.id).map_or(&[], Vec::as_slice)
    }

    pub fn effects_of<'b>(&self, blocks: impl IntoIterator<Item = &'b Block>) -> Effects {
        Effects::of(self.analysis.module(), self.ir, blocks, &self.analysis.effects)
    }

    pub fn ty(&self, value: Value) -> &'a TypeResolution {
        self.types.of(value)
    }

    pub fn inner(&self, value: Value) -> &'a TypeInner {
        self.analysis.inner(self.ty(value))
    }

    /// The type of a value, or of what it points to.
    pub fn data_type(&self, value: Value) -> TypeResolution {
        self.inner(value).pointer_base_type().unwrap_or_else(|| self.ty(value).clone())
    }

    pub fn is_float(&self, value: Value) -> bool {
        self.inner(value).scalar().is_some_and(|scalar| scalar.kind == naga::ScalarKind::Float)
    }

    /// The variable or parameter that a declaration makes.
    pub fn root(&self, id: DeclarationId) -> Option<Root> {
        match self.analysis.source[id].kind {
            DeclarationKind::Parameter(index) => Some(Root::Parameter(index)),
            DeclarationKind::Var => self.join().locals.get(&id).copied().map(Root::Local),
            _ => self.analysis.global(id).map(Root::Global),
        }
    }

    pub fn declaration(&self, root: Root) -> Option<DeclarationId> {
        match root {
            Root::Parameter(index) => self.syntax.parameters.get(index as usize).copied(),
            Root::Local(local) => self.join().locals.iter().find(|(_, known)| **known == local).map(|(id, _)| *id),
            Root::Global(global) => {
                self.analysis.declaration(self.analysis.module().global_variables[global].name.as_deref())
            }
        }
    }

    /// The type of the data in a variable or a parameter, and its address space if it has one.
    pub fn contents(&self, root: Root) -> (TypeResolution, Option<AddressSpace>) {
        let module = self.analysis.module();
        match root {
            Root::Local(local) => {
                (TypeResolution::Handle(self.ir.local_variables[local].ty), Some(AddressSpace::Function))
            }
            Root::Global(global) => (
                TypeResolution::Handle(module.global_variables[global].ty),
                Some(module.global_variables[global].space),
            ),
            Root::Parameter(index) => {
                let ty = self.ir.arguments[index as usize].ty;
                let inner = &module.types[ty].inner;
                (inner.pointer_base_type().unwrap_or(TypeResolution::Handle(ty)), inner.pointer_space())
            }
        }
    }

    /// The type of the data that an expression gives or points to, unless it is a constant.
    pub fn data_type_of(&self, expression: &Expression) -> Option<TypeResolution> {
        match &expression.bare().kind {
            &ExpressionKind::Name(Some(id)) => match (self.root(id), &self.analysis.source[id].kind) {
                (Some(root), _) => Some(self.contents(root).0),
                (_, DeclarationKind::Let) => self.data_type_of(self.analysis.source.value(id)?),
                (_, DeclarationKind::Override) => {
                    let overrides = self.analysis.module().overrides.iter();
                    let mut same =
                        overrides.filter(|(_, known)| self.analysis.declaration(known.name.as_deref()) == Some(id));
                    same.next().map(|(_, known)| TypeResolution::Handle(known.ty))
                }
                _ => None,
            },
            ExpressionKind::Unary { operator: UnaryOperator::Dereference | UnaryOperator::AddressOf, operand } => {
                self.data_type_of(operand)
            }
            _ => self.join().operation(expression).runtime().map(|value| self.data_type(value)),
        }
    }

    /// Whether a `let` holds this value, which may then be older than what its variables hold now.
    pub fn is_named(&self, value: Value) -> bool {
        self.ir.named_expressions.get(&value).is_some_and(|name| !name.is_empty())
    }

    /// The pointer that the text of `value` stands for, if it is a variable or a part of one.
    pub fn reference(&self, value: Value) -> Option<Value> {
        match self.ir.expressions[value] {
            Ir::Load { pointer } if !self.is_named(value) => Some(pointer),
            _ => None,
        }
    }

    pub fn literal(&self, value: Value) -> Option<Literal> {
        let module = self.analysis.module();
        let mut expression = &self.ir.expressions[value];
        while let Ir::Constant(constant) = expression {
            expression = &module.global_expressions[module.constants[*constant].init];
        }
        match *expression {
            Ir::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    pub fn integer(&self, value: Value) -> Option<i64> {
        match self.literal(value)? {
            Literal::I32(value) => Some(value.into()),
            Literal::U32(value) => Some(value.into()),
            _ => None,
        }
    }

    /// The components of a constant scalar or vector.
    pub fn numbers(&self, value: Value) -> Option<Vec<f64>> {
        fn add(module: &naga::Module, arena: &naga::Arena<Ir>, value: Value, numbers: &mut Vec<f64>) -> Option<()> {
            match arena[value] {
                Ir::Constant(constant) => {
                    add(module, &module.global_expressions, module.constants[constant].init, numbers)?
                }
                Ir::Splat { value, .. } => add(module, arena, value, numbers)?,
                Ir::Compose { ref components, .. } => {
                    components.iter().try_for_each(|&part| add(module, arena, part, numbers))?
                }
                Ir::ZeroValue(_) => numbers.push(0.0),
                Ir::Literal(Literal::F32(number)) => numbers.push(number.into()),
                Ir::Literal(Literal::I32(number)) => numbers.push(number.into()),
                Ir::Literal(Literal::U32(number)) => numbers.push(number.into()),
                _ => return None,
            }
            Some(())
        }
        let mut numbers = Vec::new();
        add(self.analysis.module(), &self.ir.expressions, value, &mut numbers).map(|()| numbers)
    }

    /// Whether `value` is the same on every trip of a loop with these effects. Its `let`s must be from before the loop.
    pub fn is_invariant(&self, value: Value, effects: &Effects) -> bool {
        match &self.ir.expressions[value] {
            _ if self.is_named(value) => true,
            &Ir::Load { pointer } => {
                let is_stable = |root: Root| {
                    let is_shared = root.is_shared(self.analysis.module(), self.ir);
                    !(effects.writes.contains_key(&root) || is_shared && effects.synchronises)
                };
                !self.inner(pointer).is_atomic_pointer(&self.analysis.module().types)
                    && Root::of(self.ir, pointer).is_some_and(is_stable)
                    && !ir::is_volatile(self.analysis.module(), self.ir, pointer)
                    && self.is_invariant(pointer, effects)
            }
            expression => ir::pure_operands(expression)
                .is_some_and(|operands| operands.into_iter().all(|operand| self.is_invariant(operand, effects))),
        }
    }
}
