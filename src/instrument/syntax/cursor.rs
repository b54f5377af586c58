//! The parser's state: its place among the tokens, and the names in scope there.

use rustc_hash::FxHashMap;

use super::token::{Token, TokenKind};
use super::tree::{Attribute, Declaration, DeclarationId, DeclarationKind, NodeId, Tree, Type};
use crate::instrument::error::{Problem, Result};
use crate::instrument::span::Span;

pub struct Parser<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    pub next: usize,
    pub tree: Tree,
    nodes: u32,
    in_scope: FxHashMap<&'a str, DeclarationId>,
    /// The declarations of the scopes that are open, innermost last.
    open: Vec<DeclarationId>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, tokens: &'a [Token]) -> Self {
        Self {
            text,
            tokens,
            next: 0,
            tree: Tree::default(),
            nodes: 0,
            in_scope: FxHashMap::default(),
            open: Vec::new(),
        }
    }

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
        if found {
            self.next += 1;
        }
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

    pub fn word(&mut self) -> Result<Span> {
        if self.peek_kind() == Some(TokenKind::Word) { Ok(self.bump()) } else { Err(self.expected("a name")) }
    }

    /// Parses something optional, which is missing if `end` comes next.
    pub fn unless<T>(&mut self, end: &str, parse: fn(&mut Self) -> Result<T>) -> Result<Option<T>> {
        (self.peek() != end).then(|| parse(self)).transpose()
    }

    pub fn node_id(&mut self) -> NodeId {
        self.nodes += 1;
        NodeId(self.nodes)
    }

    /// Adds a declaration that is not yet in scope: its own initialiser still sees the name that it hides.
    pub fn declare(&mut self, name: Span, kind: DeclarationKind) -> DeclarationId {
        self.tree.declarations.push(Declaration { name, kind, ty: None, hides: None, is_addressed: false });
        DeclarationId(self.tree.declarations.len() as u32 - 1)
    }

    pub fn declaration_mut(&mut self, id: DeclarationId) -> &mut Declaration {
        &mut self.tree.declarations[id.0 as usize]
    }

    pub fn bring_into_scope(&mut self, id: DeclarationId) {
        self.declaration_mut(id).hides = self.in_scope.insert(&self.text[self.tree[id].name], id);
        self.open.push(id);
    }

    /// Runs `parse` in a scope of its own.
    pub fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.open.len();
        let parsed = parse(self);
        for id in self.open.drain(outer..).rev() {
            let name = &self.text[self.tree[id].name];
            match self.tree[id].hides {
                Some(hidden) => self.in_scope.insert(name, hidden),
                None => self.in_scope.remove(name),
            };
        }
        parsed
    }

    /// Looks a name up, and notes the mention.
    pub fn resolve(&mut self, name: Span) -> Option<DeclarationId> {
        let id = *self.in_scope.get(&self.text[name])?;
        self.tree.mentions.push((name, id));
        Some(id)
    }

    /// Skips to the first of `ends` that is outside brackets, without taking it. Names on the way are resolved.
    pub fn skip_to(&mut self, ends: &[&str]) -> Result<()> {
        let mut depth = 0usize;
        loop {
            match (self.peek_kind(), self.peek()) {
                (_, text) if depth == 0 && ends.contains(&text) => return Ok(()),
                (Some(TokenKind::TemplateOpen), _) | (_, "(" | "[") => depth += 1,
                (Some(TokenKind::TemplateClose), _) | (_, ")" | "]") if depth > 0 => depth -= 1,
                (None, _) | (_, ")" | "]" | "{" | "}" | ";") => return Err(self.expected(&format!("`{}`", ends[0]))),
                // A member's name is in no scope.
                (_, ".") => _ = self.bump(),
                (Some(TokenKind::Word), _) => _ = self.resolve(self.here()),
                _ => {}
            }
            self.bump();
        }
    }

    pub fn ty(&mut self) -> Result<Type> {
        let name = self.word()?;
        let (declaration, arguments) = (self.resolve(name), self.template_list()?);
        Ok(Type { span: self.since(name.start), name, declaration, arguments })
    }

    /// The template list that comes next, if one does.
    pub fn template_list(&mut self) -> Result<Vec<Type>> {
        let mut arguments = Vec::new();
        if self.peek_kind() == Some(TokenKind::TemplateOpen) {
            self.bump();
            while !self.eat(">") {
                let name = self.here();
                let first = match self.peek_kind() {
                    Some(TokenKind::Word) => self.ty()?,
                    _ => Type { span: name, name, declaration: None, arguments: Vec::new() },
                };
                self.skip_to(&[">", ","])?;
                arguments.push(Type { span: self.since(name.start), ..first });
                self.eat(",");
            }
        }
        Ok(arguments)
    }

    /// Takes the attributes that come next, and gives their names.
    pub fn attributes(&mut self) -> Result<Vec<&'a str>> {
        let mut names = Vec::new();
        while self.peek() == "@" {
            let start = self.bump().start;
            let name = self.word()?;
            names.push(&self.text[name]);
            if self.eat("(") {
                let mentions = self.tree.mentions.len();
                self.skip_to(&[")"])?;
                self.bump();
                // These take words of their own, whatever the module declares.
                if matches!(&self.text[name], "builtin" | "interpolate" | "diagnostic" | "early_depth_test") {
                    self.tree.mentions.truncate(mentions);
                }
            }
            self.tree.attributes.push(Attribute { span: self.since(start), name });
        }
        Ok(names)
    }
}
