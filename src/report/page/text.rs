//! The page's messages: the very text of the text form, with the numbers in it marked.
//!
//! The heat map reads its values from those marks, so no number is stored or formatted twice. A
//! message holds no control character but `\n` and `\t`, which leaves the others free for marks.

use std::io::{self, Write};

use crate::record::{Record, Value, printable_message};
use crate::report::series::Catalog;

/// The lines in one chunk. The page decodes a chunk when it first needs it.
pub const CHUNK_LINES: usize = 8192;
/// The numbers of one value that the heat map offers.
pub const MAX_NUMBERS: usize = 1024;
/// How far after one number the next is looked for.
const REACH: usize = 256;

const NEXT_VALUE: char = '\x01';
const NUMBER: char = '\x02';
/// A number that the message shows in another form, such as under `%x`.
const HIDDEN_NUMBER: char = '\x03';
const NUMBER_END: char = '\x04';

/// For each value of each series, the instance with the most numbers, and how many that is.
pub type Longest<'a> = Vec<Vec<Option<(usize, Value<'a>)>>>;

pub struct Texts<'a, 'w> {
    out: &'w mut dyn Write,
    chunk: String,
    lines: usize,
    longest: Longest<'a>,
    message: String,
    digits: String,
}

impl<'a, 'w> Texts<'a, 'w> {
    pub fn new(catalog: &Catalog, out: &'w mut dyn Write) -> Self {
        let longest = catalog.series.iter().map(|series| vec![None; series.site.shapes.len()]).collect();
        Self { out, chunk: String::new(), lines: 0, longest, message: String::new(), digits: String::new() }
    }

    pub fn push_record(&mut self, record: Record<'a>, series: u32) -> io::Result<()> {
        self.message.clear();
        record.write_message(&mut self.message);
        let message = printable_message(&self.message);
        let mut rest = &*message;
        for (value, longest) in record.values().zip(&mut self.longest[series as usize]) {
            self.chunk.push(NEXT_VALUE);
            let mut count = 0;
            value.for_each_number(&mut |number| {
                count += 1;
                if count <= MAX_NUMBERS {
                    self.digits.clear();
                    number.write(&mut self.digits);
                    mark(&self.digits, &mut rest, &mut self.chunk);
                }
            });
            if longest.is_none_or(|(most, _)| count > most) {
                *longest = Some((count, value));
            }
        }
        self.chunk.push_str(rest);
        self.end_line()
    }

    pub fn push_line(&mut self, line: &str) -> io::Result<()> {
        self.chunk.push_str(line);
        self.end_line()
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.chunk.push('\0');
        self.lines += 1;
        if self.lines.is_multiple_of(CHUNK_LINES) { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        super::data::write_data("data-text", std::mem::take(&mut self.chunk).as_bytes(), self.out)
    }

    pub fn finish(mut self) -> io::Result<Longest<'a>> {
        self.flush()?;
        Ok(self.longest)
    }
}

/// Moves `rest` up to and including `digits` into `out`, with marks. Any match will do, since it is
/// the same text.
fn mark(digits: &str, rest: &mut &str, out: &mut String) {
    match rest.as_bytes().windows(digits.len()).take(REACH).position(|window| window == digits.as_bytes()) {
        Some(at) => {
            out.push_str(&rest[..at]);
            out.push(NUMBER);
            *rest = &rest[at + digits.len()..];
        }
        None => out.push(HIDDEN_NUMBER),
    }
    out.push_str(digits);
    out.push(NUMBER_END);
}
