//! The syntax tree.

use std::ops::Index;

pub use naga::BinaryOperator;

use crate::instrument::span::Span;

/// A parsed module: its functions in full, and of the rest only what we need to resolve names.
///
/// Every span is exact, since the emitter edits the text at them. The tree says nothing of whether the
/// module is valid.
#[derive(Default)]
pub struct Tree {
    pub directives: Vec<Directive>,
    pub functions: Vec<Function>,
    /// Those of the module, then those inside functions.
    pub declarations: Vec<Declaration>,
    /// The whole text of each declaration of the module.
    pub globals: Vec<(DeclarationId, Span)>,
    /// The value of each `const` of the module.
    pub constants: Vec<(DeclarationId, Expression)>,
    /// Every use or declaration of a name that the user declared, in the order of the text.
    pub mentions: Vec<(Span, DeclarationId)>,
    pub attributes: Vec<Attribute>,
}

/// Names a function, a statement or an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub u32);

/// An index into [`Tree::declarations`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DeclarationId(pub u32);

impl Index<DeclarationId> for Tree {
    type Output = Declaration;

    fn index(&self, id: DeclarationId) -> &Declaration {
        &self.declarations[id.0 as usize]
    }
}

/// `enable a, b;` or `requires a, b;`.
pub struct Directive {
    pub span: Span,
    pub is_enable: bool,
    pub names: Vec<Span>,
}

/// `@name` or `@name(arguments)`.
pub struct Attribute {
    pub span: Span,
    pub name: Span,
}

pub struct Declaration {
    pub name: Span,
    pub kind: DeclarationKind,
    /// The type, where one is written. For an alias, what it stands for.
    pub ty: Option<Type>,
    /// The declaration of the same name that this one hides.
    pub hides: Option<DeclarationId>,
    /// Whether `&` is applied to it or to a part of it.
    pub is_addressed: bool,
}

pub enum DeclarationKind {
    Function,
    EntryPoint,
    Struct {
        members: Vec<(Span, Type)>,
    },
    Alias,
    Const,
    Override,
    GlobalVar,
    /// With its position.
    Parameter(u32),
    Let,
    Var,
}

/// A type as it is written.
pub struct Type {
    pub span: Span,
    pub name: Span,
    pub declaration: Option<DeclarationId>,
    /// Its template list. An argument that is an expression has its first token for a name.
    pub arguments: Vec<Type>,
}

pub struct Function {
    pub id: NodeId,
    /// From `fn` to the closing brace.
    pub span: Span,
    /// Where its attributes start.
    pub start: usize,
    pub declaration: DeclarationId,
    /// Just inside the `(`.
    pub parameters_start: usize,
    pub parameters: Vec<DeclarationId>,
    pub returns: bool,
    pub body: Block,
}

pub struct Block {
    /// Between the braces.
    pub inside: Span,
    pub statements: Vec<Statement>,
}

impl Block {
    /// Visits every statement inside, parents first.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        self.statements.iter().for_each(|statement| statement.visit(visit));
    }
}

pub struct Statement {
    pub id: NodeId,
    /// Without its attributes and the `;`.
    pub span: Span,
    /// Where its attributes start.
    pub start: usize,
    pub kind: StatementKind,
}

pub enum StatementKind {
    /// `let`, `var` or `const`.
    Declare {
        declaration: DeclarationId,
        value: Option<Expression>,
    },
    /// `=`, or with an operator `+=` and the like. `++` and `--` have an operator and no value.
    Assign {
        target: Expression,
        operator: Option<BinaryOperator>,
        sign: Span,
        value: Option<Expression>,
    },
    /// `_ = value`
    Phony(Expression),
    Call(Expression),
    /// An `if` and its `else if`s, each with its condition.
    If {
        arms: Vec<(Expression, Block)>,
        otherwise: Option<Block>,
    },
    Switch {
        selector: Expression,
        /// All that comes before each case's block, such as `case 1, 2:`.
        labels: Vec<Span>,
        cases: Vec<Block>,
    },
    Block(Block),
    Loop(Box<Loop>),
    Continuing(Block),
    Return(Option<Expression>),
    Break,
    BreakIf(Expression),
    Continue,
    Discard,
    ConstAssert,
}

impl Statement {
    /// Visits this statement and every one inside it, parents first.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        visit(self);
        if let StatementKind::Loop(looped) = &self.kind {
            looped.init().into_iter().chain(looped.update()).for_each(&mut *visit);
        }
        self.blocks().for_each(|block| block.visit(visit));
    }

    /// The blocks directly inside it.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let (arms, rest): (&[_], &[_]) = match &self.kind {
            StatementKind::If { arms, otherwise } => (arms, otherwise.as_slice()),
            StatementKind::Switch { cases, .. } => (&[], cases),
            StatementKind::Block(block) | StatementKind::Continuing(block) => (&[], std::slice::from_ref(block)),
            StatementKind::Loop(looped) => (&[], std::slice::from_ref(&looped.body)),
            _ => (&[], &[]),
        };
        arms.iter().map(|(_, block)| block).chain(rest)
    }

    /// Its own expressions, not those of the statements inside it.
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        use StatementKind::*;
        let (first, second, arms): (_, _, &[_]) = match &self.kind {
            Declare { value, .. } | Return(value) => (value.as_ref(), None, &[]),
            Assign { target, value, .. } => (Some(target), value.as_ref(), &[]),
            Phony(only) | Call(only) | BreakIf(only) | Switch { selector: only, .. } => (Some(only), None, &[]),
            If { arms, .. } => (None, None, arms),
            Loop(looped) => (looped.condition.as_ref(), None, &[]),
            Block(_) | Continuing(_) | Break | Continue | Discard | ConstAssert => (None, None, &[]),
        };
        first.into_iter().chain(second).chain(arms.iter().map(|(condition, _)| condition))
    }
}

/// A `loop`, `while` or `for`.
pub struct Loop {
    pub header: Option<ForHeader>,
    pub condition: Option<Expression>,
    pub body: Block,
}

impl Loop {
    pub fn init(&self) -> Option<&Statement> {
        self.header.as_ref()?.init.as_ref()
    }

    pub fn update(&self) -> Option<&Statement> {
        self.header.as_ref()?.update.as_ref()
    }
}

pub struct ForHeader {
    /// Just inside the `(`.
    pub start: usize,
    pub init: Option<Statement>,
    /// Where the two `;` are.
    pub semicolons: [usize; 2],
    pub update: Option<Statement>,
}

pub struct Expression {
    pub id: NodeId,
    pub span: Span,
    pub kind: ExpressionKind,
}

pub enum ExpressionKind {
    /// With no declaration, it is predeclared or a mistake.
    Name(Option<DeclarationId>),
    Number,
    Bool,
    String,
    Parenthesised(Box<Expression>),
    Unary {
        operator: UnaryOperator,
        operand: Box<Expression>,
    },
    Binary {
        operator: BinaryOperator,
        sign: Span,
        left: Box<Expression>,
        right: Box<Expression>,
    },
    Call(Call),
    Index {
        base: Box<Expression>,
        index: Box<Expression>,
    },
    Member {
        base: Box<Expression>,
        name: Span,
    },
    Slice {
        base: Box<Expression>,
        low: Option<Box<Expression>>,
        high: Option<Box<Expression>>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum UnaryOperator {
    Negate,
    Not,
    Complement,
    Dereference,
    AddressOf,
}

/// A call of a function, or of a type's constructor.
pub struct Call {
    /// Without any template list. For `console.log`, both words.
    pub name: Span,
    /// With no declaration, it is predeclared, ours, or a mistake.
    pub declaration: Option<DeclarationId>,
    pub has_template: bool,
    pub arguments: Vec<Expression>,
}

impl Expression {
    /// The expressions directly inside it, in the order in which they are evaluated.
    pub fn operands(&self) -> impl Iterator<Item = &Self> {
        use ExpressionKind::*;
        let (boxed, listed): ([Option<&Self>; 3], &[Self]) = match &self.kind {
            Name(_) | Number | Bool | String => ([None; 3], &[]),
            Parenthesised(only) | Unary { operand: only, .. } | Member { base: only, .. } => {
                ([Some(only), None, None], &[])
            }
            Binary { left: first, right: second, .. } | Index { base: first, index: second } => {
                ([Some(first), Some(second), None], &[])
            }
            Slice { base, low, high } => ([Some(base), low.as_deref(), high.as_deref()], &[]),
            Call(call) => ([None; 3], &call.arguments),
        };
        boxed.into_iter().flatten().chain(listed)
    }

    /// Visits every expression inside it and then itself, which is the order of evaluation.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        self.operands().for_each(|operand| operand.visit(visit));
        visit(self);
    }

    /// Whether `test` holds for this expression or any inside it.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self) || self.operands().any(|operand| operand.any(test))
    }

    /// The expression inside any parentheses.
    pub fn bare(&self) -> &Self {
        match &self.kind {
            ExpressionKind::Parenthesised(inner) => inner.bare(),
            _ => self,
        }
    }

    /// The declaration that it names, if it is only a name.
    pub fn name(&self) -> Option<DeclarationId> {
        match self.bare().kind {
            ExpressionKind::Name(declaration) => declaration,
            _ => None,
        }
    }

    /// The path that this one extends, as `(*p).a[i]` extends `(*p).a`.
    pub fn base(&self) -> Option<&Self> {
        use ExpressionKind::*;
        match &self.kind {
            Parenthesised(base) | Index { base, .. } | Member { base, .. } => Some(base),
            Unary { operator: UnaryOperator::Dereference | UnaryOperator::AddressOf, operand } => Some(operand),
            _ => None,
        }
    }

    /// The declaration that a path such as `(*p).a[i]` or `&a.b` starts from.
    pub fn first_name(&self) -> Option<DeclarationId> {
        self.base().map_or_else(|| self.name(), Self::first_name)
    }

    /// The indices in a path, in the order in which they are evaluated.
    pub fn indices(&self) -> Vec<&Self> {
        let mut indices = self.base().map(Self::indices).unwrap_or_default();
        if let ExpressionKind::Index { index, .. } = &self.kind {
            indices.push(index);
        }
        indices
    }

    pub fn call(&self) -> Option<&Call> {
        match &self.kind {
            ExpressionKind::Call(call) => Some(call),
            _ => None,
        }
    }
}
