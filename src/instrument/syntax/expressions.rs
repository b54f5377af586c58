//! Parses expressions, with naga's precedence, so that our spans and naga's agree.

use super::cursor::Parser;
use super::token::TokenKind;
use super::tree::{BinaryOperator, Call, DeclarationId, Expression, ExpressionKind, UnaryOperator};
use crate::instrument::error::{Problem, Result};

/// An operator, and how tightly it binds.
pub fn binary_operator(sign: &str) -> Option<(BinaryOperator, u8)> {
    use BinaryOperator::*;
    Some(match sign {
        "||" => (LogicalOr, 1),
        "&&" => (LogicalAnd, 2),
        "|" => (InclusiveOr, 3),
        "^" => (ExclusiveOr, 4),
        "&" => (And, 5),
        "==" => (Equal, 6),
        "!=" => (NotEqual, 6),
        "<" => (Less, 7),
        "<=" => (LessEqual, 7),
        ">" => (Greater, 7),
        ">=" => (GreaterEqual, 7),
        "<<" => (ShiftLeft, 8),
        ">>" => (ShiftRight, 8),
        "+" => (Add, 9),
        "-" => (Subtract, 9),
        "*" => (Multiply, 10),
        "/" => (Divide, 10),
        "%" => (Modulo, 10),
        _ => return None,
    })
}

impl Parser<'_> {
    fn node(&mut self, start: usize, kind: ExpressionKind) -> Expression {
        Expression { id: self.node_id(), span: self.since(start), kind }
    }

    pub fn expression(&mut self) -> Result<Expression> {
        self.binary(0)
    }

    fn binary(&mut self, above: u8) -> Result<Expression> {
        let mut left = self.unary()?;
        while let Some((operator, level)) = binary_operator(self.peek()).filter(|&(_, level)| level > above) {
            let sign = self.bump();
            let right = Box::new(self.binary(level)?);
            left = self.node(left.span.start, ExpressionKind::Binary { operator, sign, left: Box::new(left), right });
        }
        Ok(left)
    }

    pub fn unary(&mut self) -> Result<Expression> {
        let operator = match self.peek() {
            "-" => UnaryOperator::Negate,
            "!" => UnaryOperator::Not,
            "~" => UnaryOperator::Complement,
            "*" => UnaryOperator::Dereference,
            "&" => UnaryOperator::AddressOf,
            _ => return self.path(),
        };
        let start = self.bump().start;
        let operand = Box::new(self.unary()?);
        if let (UnaryOperator::AddressOf, Some(variable)) = (operator, operand.first_name()) {
            self.declaration_mut(variable).is_addressed = true;
        }
        Ok(self.node(start, ExpressionKind::Unary { operator, operand }))
    }

    /// A primary expression, with the members, indices and slices after it.
    fn path(&mut self) -> Result<Expression> {
        let start = self.here().start;
        let mut path = self.primary()?;
        loop {
            let kind = if self.eat(".") {
                let name = self.word()?;
                match self.peek() {
                    "(" if self.text[path.span] == *"console" => self.call(start, None)?,
                    "(" => {
                        let method = Problem::syntax(self.since(start), "WGSL has no methods");
                        return Err(method.fix("to print, call `console.log`"));
                    }
                    _ => ExpressionKind::Member { base: Box::new(path), name },
                }
            } else if self.eat("[") {
                self.index_or_slice(Box::new(path))?
            } else {
                return Ok(path);
            };
            path = self.node(start, kind);
        }
    }

    fn index_or_slice(&mut self, base: Box<Expression>) -> Result<ExpressionKind> {
        let low = self.unless(":", Self::expression)?.map(Box::new);
        let kind = match (self.eat(":"), low) {
            (false, Some(index)) => ExpressionKind::Index { base, index },
            (_, low) => ExpressionKind::Slice { base, low, high: self.unless("]", Self::expression)?.map(Box::new) },
        };
        self.expect("]")?;
        Ok(kind)
    }

    fn primary(&mut self) -> Result<Expression> {
        let (token, first) = (self.peek_kind(), self.here());
        if !matches!(token, Some(TokenKind::Number | TokenKind::String | TokenKind::Word)) && self.peek() != "(" {
            return Err(self.expected("an expression"));
        }
        self.bump();
        let kind = match token {
            Some(TokenKind::Number) => ExpressionKind::Number,
            Some(TokenKind::String) => ExpressionKind::String,
            Some(TokenKind::Word) if matches!(&self.text[first], "true" | "false") => ExpressionKind::Bool,
            Some(TokenKind::Word) => match self.resolve(first) {
                declaration if self.peek() == "(" || self.peek_kind() == Some(TokenKind::TemplateOpen) => {
                    self.call(first.start, declaration)?
                }
                declaration => ExpressionKind::Name(declaration),
            },
            _ => {
                let inner = self.expression()?;
                self.expect(")")?;
                ExpressionKind::Parenthesised(Box::new(inner))
            }
        };
        Ok(self.node(first.start, kind))
    }

    /// The rest of a call whose name has been taken.
    fn call(&mut self, start: usize, declaration: Option<DeclarationId>) -> Result<ExpressionKind> {
        let name = self.since(start);
        let has_template = !self.template_list()?.is_empty();
        self.expect("(")?;
        let mut arguments = Vec::new();
        while !self.eat(")") {
            arguments.push(self.expression()?);
            if !self.eat(",") && self.peek() != ")" {
                return Err(self.expected("`,` or `)`"));
            }
        }
        Ok(ExpressionKind::Call(Call { name, declaration, has_template, arguments }))
    }
}
