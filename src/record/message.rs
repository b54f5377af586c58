//! A record's message: the pieces of its site, with its values in their places.

use super::number::push_integer;
use super::{Piece, Record};

impl Record<'_> {
    /// Its text.
    pub fn message(self) -> String {
        let mut message = String::new();
        self.write_message(&mut message);
        message
    }

    /// Appends its text, for callers that reuse one buffer.
    #[inline]
    pub fn write_message(self, out: &mut String) {
        self.write_pieces(&self.site().pieces, out);
    }

    /// Appends the text of the first pieces of its site.
    #[inline]
    pub(crate) fn write_pieces(self, pieces: &[Piece], out: &mut String) {
        let mut values = self.values();
        for piece in pieces {
            match piece {
                Piece::Text(text) if text == " " => out.push(' '),
                Piece::Text(text) => out.push_str(text),
                Piece::Value(specifier) => {
                    if let Some(value) = values.next() {
                        value.write(*specifier, out);
                    }
                }
                Piece::Choice(texts) => {
                    let number = values.next().and_then(|value| value.get::<u32>());
                    out.push_str(number.and_then(|number| texts.get(number as usize)).map_or("?", String::as_str));
                }
                Piece::Mark => {
                    let mark = self.mark().unwrap_or_default();
                    match self.shader().mark_name(mark) {
                        Some(name) => out.push_str(name),
                        None => {
                            out.push_str("mark ");
                            push_integer(out, mark);
                        }
                    }
                }
                Piece::OtherInvocation | Piece::OtherPlace | Piece::OtherAccess => self.write_other(piece, out),
            }
        }
    }
}
