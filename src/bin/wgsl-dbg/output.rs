//! Standard output and standard error.

use std::{
    fmt::Display,
    io::{self, BufWriter, IsTerminal, Write},
};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use wgsl_dbg::{
    Log,
    record::{TextStyle, printable},
    report::{self, Format},
};

const TERMINAL_LINES: usize = 500;
const TERMINAL_LINE_BYTES: usize = 8192;

pub fn error(message: impl Display) {
    let message = message.to_string();
    // A shader's error comes with a heading of its own.
    tell(AnsiColor::Red.on_default().bold(), "error: ", message.strip_prefix("error: ").unwrap_or(&message));
}

pub fn note(message: impl Display) {
    tell(AnsiColor::Yellow.on_default().bold(), "note: ", &message.to_string());
}

/// Says what the program is doing, or what it measured.
pub fn status(message: impl Display) {
    tell(Style::new(), "", &message.to_string());
}

fn tell(style: Style, heading: &str, message: &str) {
    let lines: Vec<_> = message.trim_end().lines().map(printable).collect();
    // There is nowhere left to report a failure to write here.
    _ = writeln!(anstream::stderr(), "{style}{heading}{style:#}{}", lines.join("\n"));
}

/// Writes to standard output. A reader that has had enough is no error.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the output"),
    }
}

pub fn show(log: &Log, format: Format) -> Result<()> {
    let terminal = io::stdout().is_terminal();
    // Making the stream also turns on a Windows console's escape codes.
    let color = anstream::stdout().current_choice() != anstream::ColorChoice::Never;
    let write = |out: &mut dyn Write| match format {
        Format::Text => {
            log.write_text(&mut *out, TextStyle { color, max_prints: terminal.then_some(TERMINAL_LINES) })?;
            out.write_all(report::line_counts(log).as_bytes())
        }
        _ => report::write(log, format, out),
    };
    to_stdout(|out| {
        if !terminal {
            return write(out);
        }
        // Text abridges itself, and keeps the failures that come late.
        let mut screens = Screens::new(out, if format == Format::Text { usize::MAX } else { TERMINAL_LINES });
        write(&mut screens)?;
        screens.finish()
    })?;
    if matches!(format, Format::Jsonl | Format::Lcov) {
        log.notes().iter().for_each(note);
    }
    // These show every failing site to whoever reads them. With the rest, the exit status would have no reason.
    if !matches!(format, Format::Text | Format::Jsonl | Format::Summary | Format::Report | Format::Markdown) {
        failures(log);
    }
    Ok(())
}

/// Says on standard error why a run has failed, if it has.
pub fn failures(log: &Log) {
    if let Err(failures) = log.ensure_ok() {
        error(failures);
    }
}

/// Passes on the start of each of the first lines, and counts the rest.
struct Screens<W> {
    out: W,
    max_lines: usize,
    lines: usize,
    line_bytes: usize,
    cut_bytes: usize,
}

impl<W: Write> Screens<W> {
    fn new(out: W, max_lines: usize) -> Self {
        Self { out, max_lines, lines: 0, line_bytes: 0, cut_bytes: 0 }
    }

    fn write_part_of_line(&mut self, text: &[u8], ends_line: bool) -> io::Result<()> {
        let room = if self.cut_bytes > 0 { 0 } else { TERMINAL_LINE_BYTES.saturating_sub(self.line_bytes) };
        let starts_character = |&at: &usize| text[at] & 0xc0 != 0x80;
        let shown = (room..text.len()).find(starts_character).unwrap_or(text.len());
        self.out.write_all(&text[..shown])?;
        self.line_bytes += shown;
        self.cut_bytes += text.len() - shown;
        if ends_line {
            if self.cut_bytes > 0 {
                write!(self.out, " ... and {} more bytes; send the output to a file", self.cut_bytes)?;
            }
            (self.line_bytes, self.cut_bytes) = (0, 0);
            writeln!(self.out)?;
        }
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        if self.line_bytes > 0 {
            self.write_part_of_line(b"", true)?;
        }
        match self.lines.saturating_sub(self.max_lines) {
            0 => Ok(()),
            rest => writeln!(self.out, "... and {rest} more lines; filter them, or send the output to a file"),
        }
    }
}

impl<W: Write> Write for Screens<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            let whole = part.strip_suffix(b"\n");
            if self.lines < self.max_lines {
                self.write_part_of_line(whole.unwrap_or(part), whole.is_some())?;
            }
            self.lines += usize::from(whole.is_some());
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_gets_whole_characters_and_exact_counts() {
        let mut shown = Vec::new();
        let mut screens = Screens::new(&mut shown, 2);
        write!(screens, "a{}", "é".repeat(5000)).unwrap();
        write!(screens, "end\nsecond\nthird\nfourth\n").unwrap();
        screens.finish().unwrap();
        let expected = format!(
            "a{} ... and 1811 more bytes; send the output to a file\nsecond\n\
             ... and 2 more lines; filter them, or send the output to a file\n",
            "é".repeat(4096)
        );
        assert_eq!(String::from_utf8(shown).unwrap(), expected);
    }
}
