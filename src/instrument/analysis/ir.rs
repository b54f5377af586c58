//! Ways through naga's IR.

use naga::{AddressSpace, Binding, Block, BuiltIn, Expression, Handle, Statement, StorageAccess, TypeInner};

/// An expression of one function.
pub type Value = Handle<Expression>;

/// A function or an entry point. A function comes before all that call it.
pub type FunctionId = usize;

/// `@builtin(position)`, with or without `@invariant`.
pub const POSITION: BuiltIn = BuiltIn::Position { invariant: false };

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
pub fn pure_operands(expression: &Expression) -> Option<Vec<Value>> {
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
    pub fn of(function: &naga::Function, mut pointer: Value) -> Option<Self> {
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

    /// Whether other invocations can write to it.
    pub fn is_shared(self, module: &naga::Module, function: &naga::Function) -> bool {
        let space = match self {
            Self::Local(_) => None,
            Self::Global(global) => Some(module.global_variables[global].space),
            Self::Parameter(index) => module.types[function.arguments[index as usize].ty].inner.pointer_space(),
        };
        space.is_some_and(|space| {
            !matches!(space, AddressSpace::Function | AddressSpace::Private)
                && space.access().contains(StorageAccess::STORE)
        })
    }
}

/// Whether a pointer leads into a `@coherent` or `@volatile` buffer, where a plain load can see another's write.
pub fn is_volatile(module: &naga::Module, function: &naga::Function, pointer: Value) -> bool {
    matches!(Root::of(function, pointer), Some(Root::Global(global)) if !module.global_variables[global].memory_decorations.is_empty())
}

/// The member, element or component of its [`Root`] that a pointer leads into, if that is a constant.
pub fn field(function: &naga::Function, pointer: Value) -> Option<u32> {
    let is_root =
        |base| !matches!(function.expressions[base], Expression::Access { .. } | Expression::AccessIndex { .. });
    match function.expressions[pointer] {
        Expression::AccessIndex { base, index } if is_root(base) => Some(index),
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => field(function, base),
        _ => None,
    }
}

/// The operands of an expression that is worked out from neighbouring fragments.
pub fn derivative_operands(expression: &Expression) -> Option<Vec<Value>> {
    match *expression {
        Expression::Derivative { expr, .. } => Some(vec![expr]),
        Expression::ImageSample { level, gather: None, .. } if level.implicit_derivatives() => {
            texel_operands(expression)
        }
        _ => None,
    }
}

/// The operands of an expression that reads a texture.
pub fn texel_operands(expression: &Expression) -> Option<Vec<Value>> {
    use naga::SampleLevel::*;
    let operands = match *expression {
        Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
            [Some(image), Some(coordinate), array_index, sample, level, None, None]
        }
        Expression::ImageSample { image, sampler, coordinate, array_index, depth_ref, level, .. } => {
            let [x, y] = match level {
                Exact(level) | Bias(level) => [Some(level), None],
                Gradient { x, y } => [Some(x), Some(y)],
                Auto | Zero => [None, None],
            };
            [Some(image), Some(sampler), Some(coordinate), array_index, depth_ref, x, y]
        }
        _ => return None,
    };
    Some(operands.into_iter().flatten().collect())
}

/// Whether WGSL wants uniform control flow here, calls aside.
pub fn is_collective(function: &naga::Function, statement: &Statement) -> bool {
    match statement {
        Statement::Emit(range) => range.clone().any(|value| match &function.expressions[value] {
            Expression::CooperativeLoad { .. } | Expression::CooperativeMultiplyAdd { .. } => true,
            expression => derivative_operands(expression).is_some(),
        }),
        Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) | Statement::WorkGroupUniformLoad { .. } => true,
        Statement::SubgroupBallot { .. } | Statement::SubgroupGather { .. } => true,
        Statement::SubgroupCollectiveOperation { .. } | Statement::SubgroupBallotFindBit { .. } => true,
        Statement::CooperativeStore { .. } => true,
        _ => false,
    }
}

/// The built-ins among some inputs or outputs, each with the path to it.
pub fn built_ins<'m>(
    module: &'m naga::Module,
    ty: Handle<naga::Type>,
    binding: Option<&'m Binding>,
) -> impl Iterator<Item = (BuiltIn, String)> {
    let members = match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => &members[..],
        _ => &[],
    };
    let members = members
        .iter()
        .map(|member| (member.binding.as_ref(), format!(".{}", member.name.as_deref().unwrap_or_default())));
    [(binding, String::new())].into_iter().chain(members).filter_map(|(binding, path)| {
        match binding?.to_built_in()? {
            BuiltIn::Position { .. } => Some((POSITION, path)),
            built_in => Some((built_in, path)),
        }
    })
}
