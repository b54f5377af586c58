//! A parsed shader, and the questions that its text alone can answer.

use std::ops::Index;

use rustc_hash::FxHashMap;

use super::names::Names;
use super::token::Token;
use super::tree::{
    Declaration, DeclarationId, DeclarationKind, Expression, ExpressionKind, Function, StatementKind, Tree, Type,
    UnaryOperator,
};
use crate::instrument::edits::{Edits, push_apart};
use crate::instrument::span::{Lines, Span};
use crate::record::Origin;

/// Longer source text is cut in a message, which also keeps a long chain from costing its square.
const LONGEST_EXCERPT: usize = 120;

/// The user's text with its tree. Every later phase reads it, and none changes it.
pub struct Source<'a> {
    pub text: &'a str,
    pub lines: Lines<'a>,
    pub tree: &'a Tree,
    pub names: Names<'a>,
    pub origin: Origin<'a>,
    tokens: &'a [Token],
    functions: FxHashMap<DeclarationId, &'a Function>,
    /// The value of each `let` and `const`.
    values: FxHashMap<DeclarationId, &'a Expression>,
    /// The variable or parameter that each `let` of a pointer leads into.
    pointees: FxHashMap<DeclarationId, DeclarationId>,
}

impl Index<DeclarationId> for Source<'_> {
    type Output = Declaration;

    fn index(&self, id: DeclarationId) -> &Declaration {
        &self.tree[id]
    }
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, tokens: &'a [Token], tree: &'a Tree) -> Self {
        let mut source = Self {
            text,
            lines: Lines::new(text),
            tree,
            names: Names::choose(text, tree),
            origin: Origin::read(text),
            tokens,
            functions: tree.functions.iter().map(|function| (function.declaration, function)).collect(),
            values: tree.constants.iter().map(|(id, value)| (*id, value)).collect(),
            pointees: FxHashMap::default(),
        };
        for function in &tree.functions {
            function.body.visit(&mut |statement| {
                if let StatementKind::Declare { declaration, value: Some(value) } = &statement.kind
                    && !matches!(tree[*declaration].kind, DeclarationKind::Var)
                {
                    source.values.insert(*declaration, value);
                    if let Some(pointee) = source.pointee(value) {
                        source.pointees.insert(*declaration, pointee);
                    }
                }
            });
        }
        source
    }

    /// A declaration's name in the text.
    pub fn name(&self, id: DeclarationId) -> &'a str {
        &self.text[self.tree[id].name]
    }

    /// A declaration's name as the user wrote it, before any preprocessor changed it.
    pub fn written_name(&self, id: DeclarationId) -> &str {
        self.origin.names.written(self.name(id))
    }

    /// A declaration's name in the output.
    pub fn output_name(&self, id: DeclarationId) -> &str {
        self.names.renamed.get(&id).map_or(self.name(id), String::as_str)
    }

    pub fn function(&self, id: DeclarationId) -> Option<&'a Function> {
        self.functions.get(&id).copied()
    }

    /// The user's function that an expression calls.
    pub fn callee(&self, expression: &Expression) -> Option<&'a Function> {
        self.function(expression.call()?.declaration?)
    }

    /// The name of the predeclared function or type that an expression calls.
    pub fn built_in(&self, expression: &Expression) -> Option<&'a str> {
        expression.call().filter(|call| call.declaration.is_none()).map(|call| &self.text[call.name])
    }

    /// The value of a `let` or a `const`.
    pub fn value(&self, id: DeclarationId) -> Option<&'a Expression> {
        self.values.get(&id).copied()
    }

    /// The declaration that a path leads into, through any `let`s of pointers.
    pub fn root(&self, path: &Expression) -> Option<DeclarationId> {
        path.first_name().map(|name| self.pointees.get(&name).copied().unwrap_or(name))
    }

    /// The variable or the pointer parameter that an expression points into, if it is a pointer.
    pub fn pointee(&self, expression: &Expression) -> Option<DeclarationId> {
        let is_pointer = match expression.bare().kind {
            ExpressionKind::Unary { operator, .. } => operator == UnaryOperator::AddressOf,
            ExpressionKind::Name(Some(id)) => match self[id].kind {
                DeclarationKind::Parameter(_) => self[id].ty.as_ref().is_some_and(|ty| self.unalias(ty).0 == "ptr"),
                _ => self.pointees.contains_key(&id),
            },
            _ => false,
        };
        self.root(expression).filter(|_| is_pointer)
    }

    pub fn enables(&self, extension: &str) -> bool {
        let enables = self.tree.directives.iter().filter(|directive| directive.is_enable);
        enables.flat_map(|enable| &enable.names).any(|&name| self.text[name] == *extension)
    }

    /// Takes the names that pass `is_dropped` out of the `enable` directives.
    pub fn disable(&self, is_dropped: impl Fn(&str) -> bool, edits: &mut Edits) {
        for enable in self.tree.directives.iter().filter(|directive| directive.is_enable) {
            let kept: Vec<_> =
                enable.names.iter().map(|&name| &self.text[name]).filter(|name| !is_dropped(name)).collect();
            match kept.len() {
                0 => edits.replace(enable.span, ""),
                len if len < enable.names.len() => edits.replace(enable.span, format!("enable {};", kept.join(", "))),
                _ => {}
            }
        }
    }

    /// The mentions of the user's names inside `span`.
    pub fn mentions(&self, span: Span) -> &'a [(Span, DeclarationId)] {
        let first = |offset: usize| self.tree.mentions.partition_point(|(mention, _)| mention.start < offset);
        &self.tree.mentions[first(span.start)..first(span.end)]
    }

    /// Gives the declarations that [`Names`] renames their new names, inside `span`.
    pub fn rename(&self, span: Span, edits: &mut Edits) {
        if self.names.renamed.is_empty() {
            return;
        }
        for (mention, id) in self.mentions(span) {
            if let Some(name) = self.names.renamed.get(id) {
                edits.replace(*mention, name);
            }
        }
    }

    pub fn tokens(&self, span: Span) -> &'a [Token] {
        let first = |offset: usize| self.tokens.partition_point(|token| token.span.start < offset);
        &self.tokens[first(span.start)..first(span.end)]
    }

    /// The text of `span` on one line and without comments, as messages show it.
    pub fn quote(&self, span: Span) -> String {
        let mut line = String::new();
        self.push_line(span, &mut line);
        line
    }

    /// A [`quote`](Self::quote) of bounded length.
    pub fn excerpt(&self, span: Span) -> String {
        // A preprocessor's names are many times as long as the user's.
        let reach = if self.origin.names.is_empty() { LONGEST_EXCERPT } else { 16 * LONGEST_EXCERPT };
        let end = self.text.floor_char_boundary(span.end.min(span.start + reach));
        let mut quote = self.origin.names.restore(&self.quote(Span::new(span.start, end)));
        let is_cut = end < span.end || quote.len() > LONGEST_EXCERPT;
        quote.truncate(quote.floor_char_boundary(LONGEST_EXCERPT));
        quote + if is_cut { "..." } else { "" }
    }

    /// The code of `span` on one line, with `edits`, for use in the output.
    pub fn copy_with(&self, span: Span, mut edits: Edits) -> String {
        self.rename(span, &mut edits);
        self.quote_with(span, edits)
    }

    /// The same with the names as they were written.
    pub fn quote_with(&self, span: Span, edits: Edits) -> String {
        let mut line = String::new();
        edits.walk(span, |kept, _, new| {
            self.push_line(kept, &mut line);
            push_apart(&mut line, new);
        });
        line
    }

    pub fn copy(&self, span: Span) -> String {
        self.copy_with(span, Edits::default())
    }

    fn push_line(&self, span: Span, line: &mut String) {
        let mut at = span.start;
        for token in self.tokens(span) {
            if token.span.start > at {
                line.push(' ');
            }
            line.push_str(&self.text[token.span]);
            at = token.span.end;
        }
        if span.end > at {
            line.push(' ');
        }
    }

    /// The predeclared name that a type has once its aliases are followed, or "" for a struct; and that type.
    pub fn unalias<'t>(&'t self, mut ty: &'t Type) -> (&'a str, &'t Type) {
        // A circle of aliases is naga's to report.
        for _ in 0..self.tree.globals.len() {
            match ty.declaration.map(|id| &self.tree[id]) {
                Some(Declaration { kind: DeclarationKind::Alias, ty: Some(aliased), .. }) => ty = aliased,
                _ => break,
            }
        }
        (if ty.declaration.is_none() { &self.text[ty.name] } else { "" }, ty)
    }
}
