//! The outline of a module: exact places for what we edit. Types and meaning are naga's job.

use crate::instrument::span::Span;

#[derive(Default)]
pub struct Outline {
    pub enables: Vec<Enable>,
    pub functions: Vec<Function>,
    /// The module's names that the host never sees: all but its entry points and overrides.
    pub inner_names: Vec<Span>,
    /// Where the names of struct members are declared, in order.
    pub members: Vec<usize>,
}

pub struct Enable {
    pub span: Span,
    pub names: Vec<Span>,
}

pub struct Function {
    /// From `fn` to the closing brace.
    pub span: Span,
    pub name: Span,
    /// Just inside the `(`.
    pub parameters_start: usize,
    pub parameters: Vec<Span>,
    pub returns: bool,
    pub body: Block,
}

impl Function {
    /// Whether it only lets the module compile without us.
    pub fn is_stub(&self) -> bool {
        !self.returns && self.body.statements.is_empty()
    }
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
    /// Without the `;`.
    pub span: Span,
    pub kind: StatementKind,
}

pub enum StatementKind {
    /// `let`, `var` or `const`.
    Declare {
        keyword: Span,
        name: Span,
        value: Option<Expression>,
    },
    /// `=`, `+=` and the like, or `++` or `--`, which have no value.
    Assign {
        target: Expression,
        operator: Span,
        value: Option<Expression>,
    },
    Call(Expression),
    /// An `if` with its `else`s, a `switch`, a `continuing` or a bare block.
    Branch {
        keyword: Span,
        conditions: Vec<Expression>,
        blocks: Vec<Block>,
    },
    Loop(Box<Loop>),
    /// `return`, `break`, `break if`, `continue` or `discard`.
    Leave {
        keyword: Span,
        value: Option<Expression>,
    },
    ConstAssert,
}

impl Statement {
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        visit(self);
        match &self.kind {
            StatementKind::Branch { blocks, .. } => blocks.iter().for_each(|block| block.visit(visit)),
            StatementKind::Loop(looped) => {
                looped.header_statements().for_each(|statement| statement.visit(visit));
                looped.body.visit(visit);
            }
            _ => {}
        }
    }

    /// Its own expressions, not those of the statements inside it.
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let (first, rest) = match &self.kind {
            StatementKind::Declare { value, .. } | StatementKind::Leave { value, .. } => (None, value.as_slice()),
            StatementKind::Assign { target, value, .. } => (Some(target), value.as_slice()),
            StatementKind::Call(call) => (Some(call), &[][..]),
            StatementKind::Branch { conditions, .. } => (None, &conditions[..]),
            StatementKind::Loop(looped) => (None, looped.condition.as_slice()),
            StatementKind::ConstAssert => (None, &[][..]),
        };
        first.into_iter().chain(rest)
    }
}

/// A `loop`, `while` or `for`.
pub struct Loop {
    pub header: Option<ForHeader>,
    pub condition: Option<Expression>,
    pub body: Block,
}

impl Loop {
    pub fn header_statements(&self) -> impl Iterator<Item = &Statement> {
        self.header.iter().flat_map(|header| header.init.iter().chain(&header.update))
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
    pub span: Span,
    pub kind: ExpressionKind,
    pub operands: Vec<Expression>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ExpressionKind {
    Name,
    Number,
    String,
    Parenthesised,
    Unary {
        operator: Span,
    },
    Binary {
        operator: Span,
    },
    /// The callee runs from the start to the `(`, less any template list.
    Call {
        callee: Span,
    },
    Index,
    Member,
    /// The operands are the array, and the bounds that are given.
    Slice {
        low: bool,
        high: bool,
    },
}

impl Expression {
    /// The expression inside any parentheses.
    pub fn bare(&self) -> &Self {
        if self.kind == ExpressionKind::Parenthesised { self.operands[0].bare() } else { self }
    }

    /// The name that a path such as `(*p).a[i]` or `&a.b` starts from.
    pub fn root(&self) -> Option<Span> {
        use ExpressionKind::*;
        match self.kind {
            Name => Some(self.span),
            Parenthesised | Unary { .. } | Index | Member => self.operands[0].root(),
            _ => None,
        }
    }

    /// Whether `test` holds for this expression or any inside it.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self) || self.operands.iter().any(|operand| operand.any(test))
    }

    pub fn callee(&self) -> Option<Span> {
        match self.kind {
            ExpressionKind::Call { callee } => Some(callee),
            _ => None,
        }
    }
}
