//! The user's own names for what a preprocessor renamed.

use rustc_hash::FxHashMap;

use super::directive::{Directive, directives};
use super::{Piece, Shape, Site};

/// The `// dbg: name` comments of a text.
pub(crate) struct WrittenNames<'a>(FxHashMap<&'a str, &'a str>);

impl<'a> WrittenNames<'a> {
    pub fn read(text: &'a str) -> Self {
        let names = directives(text).filter_map(|(_, directive)| match directive {
            Directive::Name { renamed, written } => Some((renamed, written)),
            _ => None,
        });
        Self(names.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What the user called `name`.
    pub fn written<'n>(&'n self, name: &'n str) -> &'n str {
        self.0.get(name).copied().unwrap_or(name)
    }

    /// `text` with every name in it as the user wrote it.
    pub fn restore(&self, text: &str) -> String {
        let ends_word = |c: char| c != '_' && !c.is_alphanumeric();
        let mut out = String::with_capacity(text.len());
        for part in text.split_inclusive(ends_word) {
            let word = part.strip_suffix(ends_word).unwrap_or(part);
            out.extend([self.written(word), &part[word.len()..]]);
        }
        out
    }

    /// Restores the names in a site, and its columns, which longer names before them have moved. `lines` are the text's.
    pub(super) fn restore_site(&self, site: &mut Site, lines: &[&str]) {
        let column = |line: u32, column: u32| {
            let text = lines.get((line as usize).wrapping_sub(1)).copied().unwrap_or_default();
            let before: String = text.chars().take(column.saturating_sub(1) as usize).collect();
            self.restore(&before).chars().count() as u32 + 1
        };
        site.column = column(site.line, site.column);
        site.end = site.end.map(|[line, end]| [line, column(line, end)]);
        let pieces = site.pieces.iter_mut().flat_map(|piece| match piece {
            Piece::Text(text) => std::slice::from_mut(text),
            Piece::Choice(texts) => texts,
            _ => &mut [],
        });
        for text in pieces.chain(&mut site.names).chain([&mut site.function]) {
            *text = self.restore(text);
        }
        site.shapes.iter_mut().for_each(|shape| self.restore_shape(shape));
    }

    pub(super) fn restore_shape(&self, shape: &mut Shape) {
        match shape {
            Shape::Array { element, .. } => self.restore_shape(element),
            Shape::Struct { name, members } => {
                *name = self.written(name).to_owned();
                members.iter_mut().for_each(|member| self.restore_shape(&mut member.shape));
            }
            Shape::Scalar(_) | Shape::Vector { .. } | Shape::Tagged => {}
        }
    }
}
