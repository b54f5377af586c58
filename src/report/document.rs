//! Headings, lines and tables, as plain text or Markdown. Whatever is put in stays text.

use std::borrow::Cow;
use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use crate::record::printable;

/// A longer cell pushes its neighbours aside, rather than widening every row.
const MAX_COLUMN_WIDTH: usize = 100;

/// The room that a column gives to a cell.
pub fn width(cell: &str) -> usize {
    cell.width().min(MAX_COLUMN_WIDTH)
}

/// Appends a cell, padded on the left if `right`.
pub fn pad(line: &mut String, cell: &str, width: usize, right: bool) {
    let padding = std::iter::repeat_n(' ', width.saturating_sub(cell.width()));
    if right {
        line.extend(padding);
        line.push_str(cell);
    } else {
        line.push_str(cell);
        line.extend(padding);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Markup {
    Plain,
    Markdown,
}

pub struct Document<'a> {
    out: &'a mut dyn Write,
    markup: Markup,
    started: bool,
}

impl<'a> Document<'a> {
    pub fn new(out: &'a mut dyn Write, markup: Markup) -> Self {
        Self { out, markup, started: false }
    }

    fn begin_block(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.started, true) { writeln!(self.out) } else { Ok(()) }
    }

    fn escape<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let text = printable(text);
        if self.markup == Markup::Plain {
            return text;
        }
        let mut escaped = String::new();
        for (at, c) in text.char_indices() {
            let in_word = text[..at].ends_with(char::is_alphanumeric)
                && text[at..].chars().nth(1).is_some_and(char::is_alphanumeric);
            if "\\`*[]<>|&~#$".contains(c) || (c == '_' && !in_word) {
                escaped.push('\\');
            }
            escaped.push(c);
        }
        escaped.into()
    }

    /// `level` is 1 for the title, 2 for a section and 3 for a part of one.
    pub fn heading(&mut self, level: usize, text: &str) -> io::Result<()> {
        self.begin_block()?;
        let text = self.escape(text);
        match (self.markup, level) {
            (Markup::Markdown, _) => writeln!(self.out, "{} {text}", "#".repeat(level)),
            (Markup::Plain, 1 | 2) => writeln!(self.out, "{text}\n{}", ["=", "-"][level - 1].repeat(text.width())),
            (Markup::Plain, _) => writeln!(self.out, "{text}:"),
        }
    }

    /// The text must begin with our own words, or Markdown could take its start for a list.
    pub fn paragraph(&mut self, text: &str) -> io::Result<()> {
        self.begin_block()?;
        writeln!(self.out, "{}", self.escape(text))
    }

    /// A title that begins with `>` marks a column of figures, set to the right.
    pub fn table<const N: usize>(
        &mut self,
        titles: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> io::Result<()> {
        self.begin_block()?;
        let right = titles.map(|title| title.starts_with('>'));
        let mut lines = vec![titles.map(|title| title.trim_start_matches('>').to_owned())];
        lines.extend(rows.into_iter().map(|row| row.map(|cell| self.escape(&cell).into_owned())));
        let widths: [usize; N] = std::array::from_fn(|i| lines.iter().map(|row| width(&row[i])).fold(2, usize::max));
        let (open, between) = if self.markup == Markup::Markdown { ("| ", " | ") } else { ("", "  ") };
        if self.markup == Markup::Markdown {
            lines.insert(1, std::array::from_fn(|i| "-".repeat(widths[i] - 1) + if right[i] { ":" } else { "-" }));
        }
        lines.iter().try_for_each(|row| {
            let mut line = open.to_owned();
            for (i, cell) in row.iter().enumerate() {
                pad(&mut line, cell, widths[i], right[i]);
                line.push_str(between);
            }
            writeln!(self.out, "{}", line.trim_end())
        })
    }

    /// Whole lines that are already safe for a terminal, shown as they are.
    pub fn verbatim(&mut self, lines: &str) -> io::Result<()> {
        self.begin_block()?;
        if self.markup == Markup::Plain {
            return self.out.write_all(lines.as_bytes());
        }
        let longest_run = lines.split(|c| c != '`').map(str::len).fold(2, usize::max);
        writeln!(self.out, "{0}text\n{lines}{0}", "`".repeat(longest_run + 1))
    }
}
