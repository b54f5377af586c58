//! A log as lines of text.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::debug_info::Event;
use super::escape::{escape, printable, printable_message, steers};
use super::lines::{self, Stretch};
use super::{Dropped, Level, Log, Pass, Record, Shader, Site, Stage};

const FAINT: Style = Style::new().dimmed();
const HEADING: Style = Style::new().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const ERROR: Style = AnsiColor::Red.on_default().bold();

/// How [`Log::write_text`] writes. The default is plain, with every print.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextStyle {
    /// Whether to use ANSI colours.
    pub color: bool,
    /// The most prints to show. The rest are counted; failures are always shown.
    pub max_prints: Option<usize>,
}

impl TextStyle {
    fn paint(self, style: Style, text: impl fmt::Display, out: &mut String) {
        let style = if self.color { style } else { Style::new() };
        _ = write!(out, "{style}{text}{style:#}");
    }
}

/// The text on either side of the invocation, which is the same for all records of a site.
struct Frame<'a> {
    site: &'a Site,
    before: String,
    after: String,
    /// The spaces that line it up among steps, at a depth of zero.
    indent: usize,
}

impl<'a> Frame<'a> {
    fn new(shader: &Shader, site: &'a Site, style: TextStyle) -> Self {
        let (mut before, mut after) = (String::new(), String::from(" "));
        style.paint(FAINT, format_args!("{} ", shader.locate(site)), &mut before);
        match site.level {
            level if site.kind.is_failure() => {
                // A line number alone is of little use in a text that the user has never seen.
                let function =
                    if shader.knows_file(site) { String::new() } else { format!(" in {}", printable(&site.function)) };
                let colour = if site.is_failure() { ERROR } else { WARNING };
                style.paint(colour, format_args!("{level} ({}){function}: ", site.kind), &mut after);
            }
            Level::Debug => style.paint(FAINT, "debug: ", &mut after),
            Level::Info => {}
            Level::Warn => style.paint(WARNING, "warn: ", &mut after),
            Level::Error => style.paint(ERROR, "error: ", &mut after),
        }
        let is_inside = !site.step.as_ref().is_some_and(|step| matches!(step.event, Event::Enter(_)));
        let padding = match shader.place_width() {
            0 => 0,
            widest => widest.saturating_sub(shader.locate(site).to_string().chars().count()),
        };
        Self { site, before, after, indent: padding + 2 * usize::from(is_inside) }
    }

    #[inline]
    fn write(&self, record: Record, out: &mut String) {
        out.push_str(&self.before);
        record.invocation().write(out);
        if let Some(depth) = record.depth() {
            out.extend(std::iter::repeat_n(' ', self.indent + 2 * depth));
        }
        out.push_str(&self.after);
        if let Some(unit) = record.unit() {
            _ = write!(out, "unit {unit}: ");
        }
        if record.shader().has_controls() {
            out.push_str(&printable_message(&record.message()));
        } else {
            record.write_message(out);
        }
    }
}

fn write_records<'a>(records: impl Iterator<Item = Record<'a>>, style: TextStyle, out: &mut String) {
    let mut frames: [Option<Frame>; 32] = Default::default();
    for record in records {
        let cached = &mut frames[record.site_index() % 32];
        let frame = match cached {
            Some(frame) if std::ptr::eq(frame.site, record.site()) => frame,
            _ => cached.insert(Frame::new(record.shader(), record.site(), style)),
        };
        frame.write(record, out);
        out.push('\n');
    }
}

/// What every view says of a dispatch or draw of `pass` in which a loop was cut short.
pub(crate) fn hang_warning(pass: &Pass) -> String {
    format!("a loop ran away, so this {}'s results are not to be trusted", pass.kind.command_name())
}

fn write_heading(&Stretch { pass, command, stage, .. }: &Stretch, style: TextStyle, out: &mut String) {
    let label = |label: &Option<std::sync::Arc<str>>| {
        label.as_deref().map_or(String::new(), |label| format!(" \"{}\"", printable(label)))
    };
    let (number, unit, index) = (pass.number, pass.kind.command_name(), command.index);
    let heading =
        format_args!("-- pass {number}{}, {unit} {index}{}", label(&pass.label), label(&command.pipeline.label));
    style.paint(HEADING, heading, out);
    // A vertex and a pixel both show as two numbers.
    if let Some(stage @ (Stage::Vertex | Stage::Fragment)) = stage {
        style.paint(HEADING, format_args!(", {stage}"), out);
    }
    if command.hung {
        style.paint(ERROR, format_args!(": {}", hang_warning(pass)), out);
    }
    out.push('\n');
}

impl Log {
    /// Writes the log as text: `scan.wgsl:12 [3,0,0] message`, under a heading for each dispatch or draw.
    ///
    /// A failing site shows its first 16 records in each pass, and the rest are counted.
    pub fn write_text(&self, mut out: impl Write, style: TextStyle) -> io::Result<()> {
        self.with_few_examples().write_every_line(&mut out, style)
    }

    fn write_every_line(&self, out: &mut dyn Write, style: TextStyle) -> io::Result<()> {
        let mut rest = String::new();
        match style.max_prints.filter(|&most| most < self.record_count()) {
            Some(most) => self.abridge(most, style, &mut rest),
            None => lines::write(self, out, |stretch: &Stretch, text| {
                if stretch.opens {
                    write_heading(stretch, style, text);
                }
                write_records(stretch.records(), style, text);
            })?,
        }
        for dropped in &self.dropped {
            style.paint(if dropped.site().is_failure() { ERROR } else { WARNING }, dropped, &mut rest);
            rest.push('\n');
        }
        for buffer in &self.buffers {
            _ = writeln!(rest, "{}", printable(&buffer.message()));
        }
        for note in &self.notes {
            style.paint(WARNING, "note: ", &mut rest);
            _ = writeln!(rest, "{}", escape(note, |c| steers(c) && c != '\n'));
        }
        out.write_all(rest.as_bytes())
    }

    fn abridge(&self, most: usize, style: TextStyle, out: &mut String) {
        let mut prints = 0;
        for stretch in lines::stretches(self, usize::MAX) {
            let is_shown = |record: &Record| {
                prints += usize::from(!record.kind().is_failure());
                record.kind().is_failure() || prints <= most
            };
            let mut shown = stretch.records().filter(is_shown).peekable();
            if shown.peek().is_some() || stretch.command.hung {
                write_heading(&stretch, style, out);
                write_records(shown, style, out);
            }
        }
        if prints > most {
            let rest =
                format_args!("... and {} more records; filter them, or send the output to a file\n", prints - most);
            style.paint(WARNING, rest, out);
        }
    }
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Takes whole strings only, which is what `write_text` gives.
        struct Text<'a, 'b>(&'a mut fmt::Formatter<'b>);
        impl Write for Text<'_, '_> {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                let text = str::from_utf8(bytes).map_err(io::Error::other)?;
                self.0.write_str(text).map(|()| bytes.len()).map_err(io::Error::other)
            }
            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
        self.write_text(Text(f), TextStyle::default()).map_err(|_| fmt::Error)
    }
}

/// The record's line of text.
impl fmt::Display for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = String::new();
        Frame::new(self.shader(), self.site(), TextStyle::default()).write(*self, &mut line);
        f.write_str(&line)
    }
}

impl fmt::Display for Dropped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pass = self.pass.map_or(String::new(), |pass| format!(" in pass {pass}"));
        write!(f, "{} dropped{pass}: {}", self.shader.locate(self.site()), printable(&self.message()))
    }
}
