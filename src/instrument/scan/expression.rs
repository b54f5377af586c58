//! Parses expressions, with naga's precedence, so that our spans and naga's agree.

use super::parse::Parser;
use super::syntax::{Expression, ExpressionKind};
use super::token::TokenKind;
use crate::instrument::error::{Problem, Result};

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | "<=" | ">" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => return None,
    })
}

impl Parser<'_> {
    fn node(&self, start: usize, kind: ExpressionKind, operands: Vec<Expression>) -> Expression {
        Expression { span: self.since(start), kind, operands }
    }

    pub fn expression(&mut self) -> Result<Expression> {
        self.binary(0)
    }

    fn binary(&mut self, above: u8) -> Result<Expression> {
        let mut left = self.unary()?;
        while let Some(level) = precedence(self.peek()).filter(|&level| level > above) {
            let operator = self.bump();
            let right = self.binary(level)?;
            left = self.node(left.span.start, ExpressionKind::Binary { operator }, vec![left, right]);
        }
        Ok(left)
    }

    pub fn unary(&mut self) -> Result<Expression> {
        let start = self.here().start;
        if matches!(self.peek(), "-" | "!" | "~" | "*" | "&") {
            let operator = self.bump();
            let operand = self.unary()?;
            return Ok(self.node(start, ExpressionKind::Unary { operator }, vec![operand]));
        }
        let mut base = self.primary()?;
        loop {
            if self.eat(".") {
                self.name()?;
                base = match self.peek() {
                    "(" if self.text[base.span] == *"console" => self.call(start)?,
                    "(" => {
                        return Err(Problem::syntax(self.since(start), "WGSL has no methods")
                            .fix("to print, call `console.log`"));
                    }
                    _ => self.node(start, ExpressionKind::Member, vec![base]),
                };
            } else if self.eat("[") {
                let low = self.unless(":", Self::expression)?;
                let sliced = self.eat(":");
                let high = if sliced { self.unless("]", Self::expression)? } else { None };
                self.expect("]")?;
                let kind = match sliced {
                    true => ExpressionKind::Slice { low: low.is_some(), high: high.is_some() },
                    false => ExpressionKind::Index,
                };
                base = self.node(start, kind, [base].into_iter().chain(low).chain(high).collect());
            } else {
                return Ok(base);
            }
        }
    }

    fn primary(&mut self) -> Result<Expression> {
        let start = self.here().start;
        let kind = match self.peek_kind() {
            Some(TokenKind::Number) => ExpressionKind::Number,
            Some(TokenKind::String) => ExpressionKind::String,
            Some(TokenKind::Word) => ExpressionKind::Name,
            _ if self.eat("(") => {
                let inner = self.expression()?;
                self.expect(")")?;
                return Ok(self.node(start, ExpressionKind::Parenthesised, vec![inner]));
            }
            _ => return Err(self.expected("an expression")),
        };
        self.bump();
        if kind == ExpressionKind::Name && (self.peek() == "(" || self.peek_kind() == Some(TokenKind::TemplateOpen)) {
            return self.call(start);
        }
        Ok(self.node(start, kind, Vec::new()))
    }

    /// The rest of a call whose name has been taken.
    fn call(&mut self, start: usize) -> Result<Expression> {
        let callee = self.since(start);
        self.skip_template()?;
        self.expect("(")?;
        let mut arguments = Vec::new();
        while !self.eat(")") {
            arguments.push(self.expression()?);
            if !self.eat(",") && self.peek() != ")" {
                return Err(self.expected("`,` or `)`"));
            }
        }
        Ok(self.node(start, ExpressionKind::Call { callee }, arguments))
    }
}
