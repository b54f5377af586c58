//! Finds the loads and stores of memory that invocations share, and where in its variable each one lies.

use naga::proc::TypeResolution;
use naga::{AddressSpace, ArraySize, Expression as Ir, GlobalVariable, Handle, StorageAccess, TypeInner};
use rustc_hash::FxHashMap;

use crate::instrument::plan::hook::Hook;
use crate::instrument::plan::planner::Planner;
use crate::instrument::syntax::tree::{
    DeclarationId, Expression, ExpressionKind, Statement, StatementKind, UnaryOperator,
};

/// A variable that invocations share, or a part of one.
#[derive(Clone)]
pub struct Place<'a> {
    pub origin: Origin,
    pub in_workgroup: bool,
    /// Its path from the variable, with [`INDEX`] for each of `indices`.
    pub path: String,
    pub indices: Vec<Index<'a>>,
    /// Its offset in bytes, but for `indices`.
    pub offset: u32,
    pub ty: TypeResolution,
    /// For a part of a vector: the vector's size, and the component if that is a constant. The location is the vector.
    pub component: Option<(u32, u32)>,
    is_pointer: bool,
}

impl Place<'_> {
    fn whole(origin: Origin, name: &str, ty: TypeResolution, in_workgroup: bool) -> Self {
        let (path, indices) = (name.to_owned(), Vec::new());
        Self { origin, in_workgroup, path, indices, offset: 0, ty, component: None, is_pointer: false }
    }
}

#[derive(Clone, Copy)]
pub enum Origin {
    Variable(Handle<GlobalVariable>),
    /// What a parameter points to. Only browsers take such parameters.
    Parameter(DeclarationId),
}

pub fn cells_name(variable: Handle<GlobalVariable>) -> String {
    format!("_dbg_cells{}", variable.index())
}

/// The variable that says where a parameter points, as a `_dbg_Pointer`.
pub fn pointer_name(parameter: DeclarationId) -> String {
    format!("_dbg_pointer{}", parameter.0)
}

/// What a parameter points to, if invocations can race on it; and whether that is workgroup memory.
pub fn shared_pointee(module: &naga::Module, parameter: &naga::FunctionArgument) -> Option<(TypeResolution, bool)> {
    let inner = &module.types[parameter.ty].inner;
    let space = inner.pointer_space().filter(|&space| space == AddressSpace::WorkGroup || is_writable(space))?;
    Some((inner.pointer_base_type()?, space == AddressSpace::WorkGroup))
}

/// Stands in a path for an index that is known only at run time.
pub const INDEX: char = '#';

#[derive(Clone)]
pub struct Index<'a> {
    pub text: &'a Expression,
    pub ty: TypeResolution,
    /// Code for a number that it must be below.
    pub limit: String,
    /// In bytes. It is zero for the component of a vector.
    pub stride: u32,
}

pub enum Use<'a> {
    Load(&'a Expression),
    /// With the value.
    Store(&'a Expression),
    /// `+=`, `++` and their like.
    Update(&'a Statement),
    /// No access yet: a pointer to it is an argument of a call.
    Lend,
}

pub struct Access<'a> {
    pub text: &'a Expression,
    pub place: Place<'a>,
    pub how: Use<'a>,
}

pub fn is_writable(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::Storage { access } if access.contains(StorageAccess::STORE))
}

/// Whether invocations can race on a variable, and we can shadow it.
pub fn is_shadowed(module: &naga::Module, variable: &GlobalVariable) -> bool {
    let is_array = matches!(module.types[variable.ty].inner, TypeInner::BindingArray { .. });
    variable.space == AddressSpace::WorkGroup || is_writable(variable.space) && !is_array
}

/// The accesses of a function. Of two at one expression, the one that happens first comes first.
pub fn accesses<'a>(planner: &mut Planner<'_, 'a>) -> Vec<Access<'a>> {
    let mut finder = Finder { pointers: FxHashMap::default(), accesses: Vec::new() };
    for (&id, parameter) in planner.facts.syntax.parameters.iter().zip(&planner.facts.ir.arguments) {
        if let Some((ty, in_workgroup)) = shared_pointee(planner.analysis.module(), parameter) {
            let whole = Place::whole(Origin::Parameter(id), planner.source.name(id), ty, in_workgroup);
            finder.pointers.insert(id, Place { is_pointer: true, ..whole });
        }
    }
    for statement in planner.statements() {
        finder.statement(planner, statement);
    }
    finder.accesses
}

struct Finder<'a> {
    /// The parameters and `let`s that point to shared memory.
    pointers: FxHashMap<DeclarationId, Place<'a>>,
    accesses: Vec<Access<'a>>,
}

impl<'a> Finder<'a> {
    fn statement(&mut self, planner: &mut Planner<'_, 'a>, statement: &'a Statement) {
        let is_print = |planner: &Planner| {
            planner.plan.hooks.iter().any(|(at, hook)| *at == statement.id && matches!(hook, Hook::Respell { .. }))
        };
        match &statement.kind {
            StatementKind::Declare { declaration, value: Some(value) } => {
                let pointer = self.place(planner, value).filter(|place| place.is_pointer);
                self.pointers.extend(pointer.map(|place| (*declaration, place)));
                self.loads(planner, value);
            }
            StatementKind::Assign { target, operator, value, .. } => {
                self.loads_in_indices(planner, target);
                value.iter().for_each(|value| self.loads(planner, value));
                let how = value.as_ref().filter(|_| operator.is_none()).map_or(Use::Update(statement), Use::Store);
                self.add(planner, target, how);
            }
            // A print may take an array or a struct by pointer, and then never loads it whole.
            StatementKind::Call(call) if is_print(planner) => {
                for operand in call.operands() {
                    let ty = self.place(planner, operand).map(|place| planner.analysis.inner(&place.ty).clone());
                    match ty {
                        Some(TypeInner::Array { .. } | TypeInner::Struct { .. }) => {
                            self.loads_in_indices(planner, operand)
                        }
                        _ => self.loads(planner, operand),
                    }
                }
            }
            _ => statement.expressions().for_each(|expression| self.loads(planner, expression)),
        }
    }

    fn loads(&mut self, planner: &mut Planner<'_, 'a>, expression: &'a Expression) {
        if let ExpressionKind::Slice { base, .. } = &expression.kind {
            self.loads_in_indices(planner, base);
            expression.operands().skip(1).for_each(|bound| self.loads(planner, bound));
        } else if self.place(planner, expression).is_some() {
            self.loads_in_indices(planner, expression);
            self.add(planner, expression, Use::Load(expression));
        } else {
            for operand in expression.operands() {
                self.loads(planner, operand);
                let lent = planner.analysis.callee(expression).and_then(|_| self.place(planner, operand));
                let lent = lent.filter(|place| place.is_pointer);
                self.accesses.extend(lent.map(|place| Access { text: operand, place, how: Use::Lend }));
            }
        }
    }

    fn loads_in_indices(&mut self, planner: &mut Planner<'_, 'a>, path: &'a Expression) {
        path.indices().into_iter().for_each(|index| self.loads(planner, index));
    }

    fn add(&mut self, planner: &mut Planner<'_, 'a>, text: &'a Expression, how: Use<'a>) {
        let place = self.place(planner, text).filter(|place| !place.is_pointer && planner.analysis.can_pass(&place.ty));
        self.accesses.extend(place.map(|place| Access { text, place, how }));
    }

    fn place(&self, planner: &mut Planner<'_, 'a>, expression: &'a Expression) -> Option<Place<'a>> {
        let (analysis, module) = (planner.analysis, planner.analysis.module());
        match &expression.kind {
            &ExpressionKind::Name(Some(id)) => self.pointers.get(&id).cloned().or_else(|| {
                let variable =
                    analysis.global(id).filter(|&global| is_shadowed(module, &module.global_variables[global]))?;
                let GlobalVariable { ty, space, .. } = module.global_variables[variable];
                let (name, ty) = (planner.source.name(id), TypeResolution::Handle(ty));
                Some(Place::whole(Origin::Variable(variable), name, ty, space == AddressSpace::WorkGroup))
            }),
            ExpressionKind::Parenthesised(inner) => self.place(planner, inner),
            ExpressionKind::Unary {
                operator: operator @ (UnaryOperator::AddressOf | UnaryOperator::Dereference),
                operand,
            } => Some(Place { is_pointer: *operator == UnaryOperator::AddressOf, ..self.place(planner, operand)? }),
            ExpressionKind::Member { base, .. } | ExpressionKind::Index { base, .. } => {
                let whole = self.place(planner, base).filter(|whole| whole.component.is_none())?;
                part(planner, whole, expression)
            }
            _ => None,
        }
    }
}

/// The member, element or swizzle of `whole` that `expression` names.
fn part<'a>(planner: &mut Planner<'_, 'a>, whole: Place<'a>, expression: &'a Expression) -> Option<Place<'a>> {
    let (facts, value) = (planner.facts, planner.operation(expression)?);
    let (inner, context) = (planner.analysis.inner(&whole.ty).clone(), planner.analysis.module().to_ctx());
    let constant = if let Ir::AccessIndex { index, .. } = facts.ir.expressions[value] { index } else { 0 };
    let (whole_type, mut place) = (whole.ty.clone(), Place { ty: facts.data_type(value), is_pointer: false, ..whole });
    let stride = match &inner {
        TypeInner::Struct { members, .. } => {
            place.offset += members.get(constant as usize)?.offset;
            0
        }
        TypeInner::Array { stride, .. } => *stride,
        TypeInner::Matrix { columns, .. } => inner.size(context) / *columns as u32,
        _ => {
            place.component = Some((inner.size(context), constant));
            0
        }
    };
    // A constant index into a runtime-sized array can be anything.
    place.offset = place.offset.checked_add(constant.checked_mul(stride)?)?;
    match (&expression.kind, &facts.ir.expressions[value]) {
        (ExpressionKind::Member { name, .. }, _) => place.path += &format!(".{}", &planner.source.text[*name]),
        (ExpressionKind::Index { index: text, .. }, &Ir::Access { index, .. }) => {
            let limit = match inner {
                // The variable's cells end where it does, so the offset need only not wrap.
                TypeInner::Array { size: ArraySize::Dynamic, .. } => format!("{}u", u32::MAX / 2 / stride),
                _ => planner.length("", &whole_type)?,
            };
            place.path += &format!("[{INDEX}]");
            place.indices.push(Index { text, ty: facts.ty(index).clone(), limit, stride });
        }
        _ => place.path += &format!("[{constant}]"),
    }
    Some(place)
}
