//! Parses declarations and statements into an [`Outline`]. What we never edit is skipped, for naga to judge.

use super::syntax::*;
use super::token::{Token, TokenKind};
use crate::instrument::error::{Problem, Result};
use crate::instrument::span::Span;

pub struct Parser<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    pub next: usize,
}

pub fn outline(text: &str, tokens: &[Token]) -> Result<Outline> {
    let mut parser = Parser { text, tokens, next: 0 };
    let mut outline = Outline::default();
    while parser.next < tokens.len() {
        parser.declaration(&mut outline)?;
    }
    Ok(outline)
}

impl<'a> Parser<'a> {
    pub fn here(&self) -> Span {
        self.tokens.get(self.next).map_or(Span::at(self.text.len()), |token| token.span)
    }

    pub fn peek(&self) -> &'a str {
        &self.text[self.here()]
    }

    pub fn peek_kind(&self) -> Option<TokenKind> {
        Some(self.tokens.get(self.next)?.kind)
    }

    pub fn bump(&mut self) -> Span {
        let span = self.here();
        self.next = self.tokens.len().min(self.next + 1);
        span
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: usize) -> Span {
        Span::new(start, self.tokens[..self.next].last().map_or(start, |token| token.span.end))
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.next += usize::from(found);
        found
    }

    pub fn expected(&self, what: &str) -> Box<Problem> {
        let found = match self.peek() {
            "" => "the end of the file".to_owned(),
            text => format!("`{}`", &text[..text.floor_char_boundary(40)]),
        };
        let problem = Problem::syntax(self.here(), format!("expected {what}, found {found}"));
        match self.peek() {
            "#" => problem.fix("run the preprocessor first, and pass its output"),
            _ => problem,
        }
    }

    pub fn expect(&mut self, text: &str) -> Result<Span> {
        if self.peek() == text { Ok(self.bump()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn name(&mut self) -> Result<Span> {
        if self.peek_kind() == Some(TokenKind::Word) { Ok(self.bump()) } else { Err(self.expected("a name")) }
    }

    /// Skips to the first of `ends` that is outside brackets, without taking it.
    fn skip_to(&mut self, ends: &[&str]) -> Result<()> {
        let mut depth = 0usize;
        loop {
            match (self.peek_kind(), self.peek()) {
                (_, text) if depth == 0 && ends.contains(&text) => return Ok(()),
                (Some(TokenKind::TemplateOpen), _) | (_, "(" | "[") => depth += 1,
                (Some(TokenKind::TemplateClose), _) | (_, ")" | "]") if depth > 0 => depth -= 1,
                (None, _) | (_, ")" | "]" | "{" | "}" | ";") => return Err(self.expected(&format!("`{}`", ends[0]))),
                _ => {}
            }
            self.bump();
        }
    }

    pub fn skip_template(&mut self) -> Result<()> {
        if self.peek_kind() == Some(TokenKind::TemplateOpen) {
            self.bump();
            self.skip_to(&[">"])?;
            self.bump();
        }
        Ok(())
    }

    /// Skips attributes, and says whether one names a shader stage.
    fn attributes(&mut self) -> Result<bool> {
        let mut stage = false;
        while self.eat("@") {
            stage |= !matches!(&self.text[self.name()?], "must_use" | "diagnostic");
            if self.eat("(") {
                self.skip_to(&[")"])?;
                self.bump();
            }
        }
        Ok(stage)
    }

    /// The names in `a: T, b: U` up to `close`.
    fn typed_names(&mut self, close: &str) -> Result<Vec<Span>> {
        let mut names = Vec::new();
        while !self.eat(close) {
            self.attributes()?;
            names.push(self.name()?);
            self.skip_to(&[close, ","])?;
            self.eat(",");
        }
        Ok(names)
    }

    fn declaration(&mut self, outline: &mut Outline) -> Result<()> {
        let is_entry = self.attributes()?;
        let start = self.here().start;
        match self.peek() {
            "fn" => {
                self.bump();
                let name = self.name()?;
                let parameters_start = self.expect("(")?.end;
                let parameters = self.typed_names(")")?;
                let returns = self.peek() == "->";
                self.skip_to(&["{"])?;
                let body = self.block()?;
                outline.inner_names.extend((!is_entry).then_some(name));
                outline.functions.push(Function {
                    span: self.since(start),
                    name,
                    parameters_start,
                    parameters,
                    returns,
                    body,
                });
                return Ok(());
            }
            "struct" => {
                self.bump();
                outline.inner_names.push(self.name()?);
                self.expect("{")?;
                outline.members.extend(self.typed_names("}")?.iter().map(|name| name.start));
                return Ok(());
            }
            "enable" => {
                self.bump();
                let mut names = vec![self.name()?];
                while self.eat(",") && self.peek() != ";" {
                    names.push(self.name()?);
                }
                self.expect(";")?;
                outline.enables.push(Enable { span: self.since(start), names });
                return Ok(());
            }
            "var" | "const" | "alias" => {
                self.bump();
                self.skip_template()?;
                outline.inner_names.push(self.name()?);
            }
            "override" | "const_assert" | "requires" | "diagnostic" | ";" => {}
            "console" => return Err(Problem::syntax(self.here(), "`console` can only be used inside a function")),
            _ => return Err(self.expected("a declaration, such as `fn`, `var`, `const` or `struct`")),
        }
        self.skip_to(&[";"])?;
        self.bump();
        Ok(())
    }

    fn block(&mut self) -> Result<Block> {
        self.attributes()?;
        let start = self.expect("{")?.end;
        let mut statements = Vec::new();
        while !matches!(self.peek(), "}" | "") {
            if !self.eat(";") {
                statements.push(self.statement()?);
            }
        }
        Ok(Block { inside: Span::new(start, self.expect("}")?.start), statements })
    }

    fn statement(&mut self) -> Result<Statement> {
        self.attributes()?;
        let keyword = self.here();
        let (mut conditions, mut blocks) = (Vec::new(), Vec::new());
        match self.peek() {
            "{" => blocks.push(self.block()?),
            "continuing" => {
                self.bump();
                blocks.push(self.block()?);
            }
            "if" => loop {
                let conditional = self.eat("if");
                if conditional {
                    conditions.push(self.expression()?);
                }
                blocks.push(self.block()?);
                if !conditional || !self.eat("else") {
                    break;
                }
            },
            "switch" => {
                self.bump();
                conditions.push(self.expression()?);
                self.attributes()?;
                self.expect("{")?;
                while !self.eat("}") {
                    self.skip_to(&["{"])?;
                    blocks.push(self.block()?);
                }
            }
            "loop" | "while" | "for" => {
                let kind = StatementKind::Loop(Box::new(self.looped()?));
                return Ok(Statement { span: self.since(keyword.start), kind });
            }
            _ => {
                let statement = self.simple_statement()?;
                if !self.eat(";") {
                    let mut problem = self.expected("`;`");
                    problem.labels.push((Span::at(statement.span.end), "the statement ends here".into()));
                    return Err(problem);
                }
                return Ok(statement);
            }
        }
        Ok(Statement { span: self.since(keyword.start), kind: StatementKind::Branch { keyword, conditions, blocks } })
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

    /// Parses something optional, which is missing if `end` comes next.
    pub fn unless<T>(&mut self, end: &str, parse: fn(&mut Self) -> Result<T>) -> Result<Option<T>> {
        (self.peek() != end).then(|| parse(self)).transpose()
    }

    fn simple_statement(&mut self) -> Result<Statement> {
        let keyword = self.here();
        let kind = match self.peek() {
            "let" | "var" | "const" => {
                self.bump();
                self.skip_template()?;
                let name = self.name()?;
                if self.eat(":") {
                    self.name()?;
                    self.skip_template()?;
                }
                let value = self.eat("=").then(|| self.expression()).transpose()?;
                StatementKind::Declare { keyword, name, value }
            }
            "return" | "break" | "continue" | "discard" => {
                self.bump();
                self.eat("if");
                StatementKind::Leave { keyword, value: self.unless(";", Self::expression)? }
            }
            "const_assert" => {
                self.skip_to(&[";"])?;
                StatementKind::ConstAssert
            }
            _ => {
                let target = self.unary()?;
                match self.peek() {
                    "++" | "--" => StatementKind::Assign { target, operator: self.bump(), value: None },
                    "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" => {
                        StatementKind::Assign { target, operator: self.bump(), value: Some(self.expression()?) }
                    }
                    _ if target.callee().is_some() => StatementKind::Call(target),
                    _ => return Err(self.expected("an assignment or a call")),
                }
            }
        };
        Ok(Statement { span: self.since(keyword.start), kind })
    }
}
