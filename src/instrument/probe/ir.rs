//! Ways through naga's IR.

use naga::{Block, Expression, Handle, Statement};

use super::FunctionId;

/// Every function, then every entry point.
pub fn functions(module: &naga::Module) -> impl Iterator<Item = &naga::Function> {
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    module.functions.iter().map(|(_, function)| function).chain(entry_points)
}

/// The blocks directly inside a statement.
pub fn blocks(statement: &Statement) -> impl Iterator<Item = &Block> {
    let (pair, cases) = match statement {
        Statement::Block(block) => ([Some(block), None], &[][..]),
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => ([Some(first), Some(second)], &[][..]),
        Statement::Switch { cases, .. } => ([None, None], &cases[..]),
        _ => ([None, None], &[][..]),
    };
    pair.into_iter().flatten().chain(cases.iter().map(|case| &case.body))
}

/// Visits every statement in `block`, at any depth.
pub fn visit<'a>(block: &'a Block, visitor: &mut impl FnMut(&'a Statement, naga::Span)) {
    for (statement, span) in block.span_iter() {
        visitor(statement, *span);
        blocks(statement).for_each(|block| visit(block, visitor));
    }
}

/// The expressions that a value is computed from. `None` if it is more than a function of them.
pub fn pure_operands(expression: &Expression) -> Option<Vec<Handle<Expression>>> {
    use Expression as E;
    Some(match *expression {
        E::Literal(_) | E::Constant(_) | E::Override(_) | E::ZeroValue(_) => vec![],
        E::FunctionArgument(_) | E::GlobalVariable(_) | E::LocalVariable(_) => vec![],
        E::Compose { ref components, .. } => components.clone(),
        E::Access { base: a, index: b } | E::Binary { left: a, right: b, .. } => vec![a, b],
        E::AccessIndex { base: a, .. } | E::Splat { value: a, .. } | E::Swizzle { vector: a, .. } => vec![a],
        E::Unary { expr: a, .. } | E::As { expr: a, .. } | E::Bitcast { expr: a, .. } => vec![a],
        E::Relational { argument: a, .. } | E::ArrayLength(a) => vec![a],
        E::Select { condition, accept, reject } => vec![condition, accept, reject],
        E::Math { arg, arg1, arg2, arg3, .. } => [Some(arg), arg1, arg2, arg3].into_iter().flatten().collect(),
        E::ImageQuery { image, query: naga::ImageQuery::Size { level: Some(level) } } => vec![image, level],
        E::ImageQuery { image, .. } => vec![image],
        _ => return None,
    })
}

/// The variable that a pointer leads into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Local(Handle<naga::LocalVariable>),
    Global(Handle<naga::GlobalVariable>),
    Parameter(u32),
}

impl Root {
    pub fn of(function: &naga::Function, mut pointer: Handle<Expression>) -> Option<Self> {
        loop {
            pointer = match function.expressions[pointer] {
                Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => base,
                Expression::LocalVariable(local) => return Some(Self::Local(local)),
                Expression::GlobalVariable(global) => return Some(Self::Global(global)),
                Expression::FunctionArgument(index) => return Some(Self::Parameter(index)),
                _ => return None,
            };
        }
    }
}

/// Whether the invocations of a workgroup wait for one another here.
pub fn is_workgroup_barrier(statement: &Statement) -> bool {
    match statement {
        Statement::ControlBarrier(barrier) => *barrier != naga::Barrier::SUB_GROUP,
        _ => matches!(statement, Statement::WorkGroupUniformLoad { .. }),
    }
}

/// Whether WGSL wants uniform control flow here, calls aside.
pub fn is_collective(function: &naga::Function, statement: &Statement) -> bool {
    match statement {
        Statement::Emit(range) => range.clone().any(|handle| match function.expressions[handle] {
            Expression::ImageSample { level, gather, .. } => level.implicit_derivatives() && gather.is_none(),
            Expression::Derivative { .. } => true,
            Expression::CooperativeLoad { .. } | Expression::CooperativeMultiplyAdd { .. } => true,
            _ => false,
        }),
        Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) | Statement::WorkGroupUniformLoad { .. } => true,
        Statement::SubgroupBallot { .. } | Statement::SubgroupGather { .. } => true,
        Statement::SubgroupCollectiveOperation { .. } | Statement::SubgroupBallotFindBit { .. } => true,
        Statement::CooperativeStore { .. } => true,
        _ => false,
    }
}

/// The function that a statement calls.
pub fn callee(statement: &Statement) -> Option<FunctionId> {
    match statement {
        Statement::Call { function, .. } => Some(function.index()),
        _ => None,
    }
}
