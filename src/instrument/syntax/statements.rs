//! Parses statements.

use super::cursor::Parser;
use super::expressions::binary_operator;
use super::tree::{BinaryOperator, Block, DeclarationId, DeclarationKind, ForHeader, Loop, Statement, StatementKind};
use crate::instrument::error::Result;
use crate::instrument::span::Span;

impl Parser<'_> {
    /// Takes the name in a declaration inside a function.
    pub fn local_name(&mut self, kind: DeclarationKind) -> Result<DeclarationId> {
        let name = self.word()?;
        let id = self.declare(name, kind);
        self.tree.mentions.push((name, id));
        Ok(id)
    }

    pub fn block(&mut self) -> Result<Block> {
        self.attributes()?;
        let start = self.expect("{")?.end;
        self.scoped(|parser| {
            let mut statements = Vec::new();
            while !matches!(parser.peek(), "}" | "") {
                if !parser.eat(";") {
                    statements.push(parser.statement()?);
                }
            }
            Ok(Block { inside: Span::new(start, parser.expect("}")?.start), statements })
        })
    }

    fn statement(&mut self) -> Result<Statement> {
        let start = self.here().start;
        self.attributes()?;
        let keyword = self.here().start;
        let kind = match self.peek() {
            "{" => StatementKind::Block(self.block()?),
            "continuing" => {
                self.bump();
                StatementKind::Continuing(self.block()?)
            }
            "if" => self.conditional()?,
            "switch" => self.switch()?,
            "loop" | "while" | "for" => StatementKind::Loop(Box::new(self.scoped(Self::looped)?)),
            _ => {
                let statement = self.simple_statement()?;
                if !self.eat(";") {
                    let mut problem = self.expected("`;`");
                    problem.labels.push((Span::at(statement.span.end), "the statement ends here".into()));
                    return Err(problem);
                }
                return Ok(statement);
            }
        };
        Ok(Statement { id: self.node_id(), span: self.since(keyword), start, kind })
    }

    fn conditional(&mut self) -> Result<StatementKind> {
        let mut arms = Vec::new();
        while self.eat("if") {
            arms.push((self.expression()?, self.block()?));
            if !self.eat("else") {
                return Ok(StatementKind::If { arms, otherwise: None });
            }
        }
        Ok(StatementKind::If { arms, otherwise: Some(self.block()?) })
    }

    fn switch(&mut self) -> Result<StatementKind> {
        self.bump();
        let selector = self.expression()?;
        self.attributes()?;
        self.expect("{")?;
        let (mut labels, mut cases) = (Vec::new(), Vec::new());
        while !self.eat("}") {
            let keyword = self.bump();
            self.skip_to(&["{", "@"])?;
            labels.push(self.since(keyword.start));
            cases.push(self.block()?);
        }
        Ok(StatementKind::Switch { selector, labels, cases })
    }

    fn looped(&mut self) -> Result<Loop> {
        let (mut header, mut condition) = (None, None);
        match &self.text[self.bump()] {
            "while" => condition = Some(self.expression()?),
            "for" => {
                let start = self.expect("(")?.end;
                let init = self.unless(";", Self::simple_statement)?;
                let first = self.expect(";")?.start;
                condition = self.unless(";", Self::expression)?;
                let second = self.expect(";")?.start;
                let update = self.unless(")", Self::simple_statement)?;
                self.expect(")")?;
                header = Some(ForHeader { start, init, semicolons: [first, second], update });
            }
            _ => {}
        }
        Ok(Loop { header, condition, body: self.block()? })
    }

    /// A statement that has no block, without its `;`.
    fn simple_statement(&mut self) -> Result<Statement> {
        let start = self.here().start;
        let kind = if self.eat("let") {
            self.declaration(DeclarationKind::Let)?
        } else if self.eat("var") {
            self.declaration(DeclarationKind::Var)?
        } else if self.eat("const") {
            self.declaration(DeclarationKind::Const)?
        } else if self.eat("return") {
            StatementKind::Return(self.unless(";", Self::expression)?)
        } else if self.eat("break") {
            if self.eat("if") { StatementKind::BreakIf(self.expression()?) } else { StatementKind::Break }
        } else if self.eat("continue") {
            StatementKind::Continue
        } else if self.eat("discard") {
            StatementKind::Discard
        } else if self.eat("const_assert") {
            self.skip_to(&[";"])?;
            StatementKind::ConstAssert
        } else if self.eat("_") {
            self.expect("=")?;
            StatementKind::Phony(self.expression()?)
        } else {
            self.assignment_or_call()?
        };
        Ok(Statement { id: self.node_id(), span: self.since(start), start, kind })
    }

    fn declaration(&mut self, kind: DeclarationKind) -> Result<StatementKind> {
        self.template_list()?;
        let declaration = self.local_name(kind)?;
        if self.eat(":") {
            self.declaration_mut(declaration).ty = Some(self.ty()?);
        }
        let value = self.eat("=").then(|| self.expression()).transpose()?;
        self.bring_into_scope(declaration);
        Ok(StatementKind::Declare { declaration, value })
    }

    fn assignment_or_call(&mut self) -> Result<StatementKind> {
        let target = self.unary()?;
        let (operator, has_value) = match self.peek() {
            "++" => (Some(BinaryOperator::Add), false),
            "--" => (Some(BinaryOperator::Subtract), false),
            "=" => (None, true),
            sign @ ("+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=") => {
                (binary_operator(&sign[..sign.len() - 1]).map(|(operator, _)| operator), true)
            }
            _ if target.call().is_some() => return Ok(StatementKind::Call(target)),
            _ => return Err(self.expected("an assignment or a call")),
        };
        let sign = self.bump();
        Ok(StatementKind::Assign { target, operator, sign, value: has_value.then(|| self.expression()).transpose()? })
    }
}
