//! Parses the declarations of a module. What we never look at is skipped, for naga to judge.

use super::cursor::Parser;
use super::token::{Token, TokenKind};
use super::tree::{DeclarationId, DeclarationKind, Directive, Function, Tree, Type};
use crate::instrument::error::{Problem, Result};

pub fn parse(text: &str, tokens: &[Token]) -> Result<Tree> {
    let mut parser = Parser::new(text, tokens);
    parser.declare_globals();
    while parser.next < tokens.len() {
        parser.global()?;
    }
    Ok(parser.tree)
}

impl Parser<'_> {
    /// Brings all of the module's names into scope, since each may be used before it is declared.
    fn declare_globals(&mut self) {
        let (mut braces, mut templates, mut pending) = (0usize, 0usize, None);
        for &Token { kind, span } in self.tokens {
            match (kind, &self.text[span]) {
                (TokenKind::Symbol, "{") => braces += 1,
                (TokenKind::Symbol, "}") => braces = braces.saturating_sub(1),
                (TokenKind::TemplateOpen, _) => templates += 1,
                (TokenKind::TemplateClose, _) => templates -= 1,
                (TokenKind::Word, word) if braces == 0 && templates == 0 => match pending.take() {
                    Some(kind) => {
                        let id = self.declare(span, kind);
                        self.bring_into_scope(id);
                    }
                    None => pending = kind_of(word),
                },
                _ => {}
            }
        }
    }

    /// Takes the name in a declaration of the module.
    fn global_name(&mut self) -> Result<DeclarationId> {
        // `declare_globals` met them in the same order.
        let id = DeclarationId(self.tree.globals.len() as u32);
        if self.tree.declarations.get(id.0 as usize).is_none_or(|declared| declared.name != self.here()) {
            return Err(self.expected("a name"));
        }
        let name = self.bump();
        self.tree.mentions.push((name, id));
        Ok(id)
    }

    fn global(&mut self) -> Result<()> {
        let start = self.here().start;
        let attributes = self.attributes()?;
        let id = match self.peek() {
            "fn" => self.function(start, attributes.iter().any(|&name| !matches!(name, "must_use" | "diagnostic")))?,
            "struct" => self.structure()?,
            "var" | "const" | "override" | "alias" => self.value_or_alias()?,
            "enable" | "requires" => return self.directive(),
            "const_assert" | "diagnostic" | ";" => return self.skip_to(&[";"]).map(|()| _ = self.bump()),
            "console" => return Err(Problem::syntax(self.here(), "`console` can only be used inside a function")),
            _ => return Err(self.expected("a declaration, such as `fn`, `var`, `const` or `struct`")),
        };
        self.tree.globals.push((id, self.since(start)));
        Ok(())
    }

    fn directive(&mut self) -> Result<()> {
        let keyword = self.bump();
        let mut names = vec![self.word()?];
        while self.eat(",") && self.peek() != ";" {
            names.push(self.word()?);
        }
        self.expect(";")?;
        let is_enable = self.text[keyword] == *"enable";
        self.tree.directives.push(Directive { span: self.since(keyword.start), is_enable, names });
        Ok(())
    }

    fn value_or_alias(&mut self) -> Result<DeclarationId> {
        self.bump();
        self.template_list()?;
        let id = self.global_name()?;
        let is_alias = matches!(self.tree[id].kind, DeclarationKind::Alias);
        if self.eat(if is_alias { "=" } else { ":" }) {
            self.declaration_mut(id).ty = Some(self.ty()?);
        }
        if matches!(self.tree[id].kind, DeclarationKind::Const) && self.eat("=") {
            let value = self.expression()?;
            self.tree.constants.push((id, value));
        }
        self.skip_to(&[";"])?;
        self.bump();
        Ok(id)
    }

    fn structure(&mut self) -> Result<DeclarationId> {
        self.bump();
        let id = self.global_name()?;
        self.expect("{")?;
        let mut members = Vec::new();
        while !self.eat("}") {
            self.attributes()?;
            members.push((self.word()?, self.annotation("}")?));
        }
        self.declaration_mut(id).kind = DeclarationKind::Struct { members };
        Ok(id)
    }

    /// The `: T,` after a name in a list that ends with `close`.
    fn annotation(&mut self, close: &str) -> Result<Type> {
        self.expect(":")?;
        let ty = self.ty()?;
        self.skip_to(&[close, ","])?;
        self.eat(",");
        Ok(ty)
    }

    fn function(&mut self, start: usize, is_entry_point: bool) -> Result<DeclarationId> {
        let keyword = self.bump();
        let declaration = self.global_name()?;
        if is_entry_point {
            self.declaration_mut(declaration).kind = DeclarationKind::EntryPoint;
        }
        let parameters_start = self.expect("(")?.end;
        let mut parameters = Vec::new();
        while !self.eat(")") {
            self.attributes()?;
            let parameter = self.local_name(DeclarationKind::Parameter(parameters.len() as u32))?;
            self.declaration_mut(parameter).ty = Some(self.annotation(")")?);
            parameters.push(parameter);
        }
        let returns = self.eat("->");
        if returns {
            self.attributes()?;
            self.ty()?;
        }
        let body = self.scoped(|parser| {
            parameters.iter().for_each(|&parameter| parser.bring_into_scope(parameter));
            parser.block()
        })?;
        let (id, span) = (self.node_id(), self.since(keyword.start));
        self.tree.functions.push(Function {
            id,
            span,
            start,
            declaration,
            parameters_start,
            parameters,
            returns,
            body,
        });
        Ok(declaration)
    }
}

fn kind_of(keyword: &str) -> Option<DeclarationKind> {
    Some(match keyword {
        "fn" => DeclarationKind::Function,
        "struct" => DeclarationKind::Struct { members: Vec::new() },
        "var" => DeclarationKind::GlobalVar,
        "const" => DeclarationKind::Const,
        "override" => DeclarationKind::Override,
        "alias" => DeclarationKind::Alias,
        _ => return None,
    })
}
