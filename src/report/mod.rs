//! Views of a [`Log`]: tables, reports, a web page, and a capture that can be loaded again.
//!
//! ```
//! use wgsl_dbg::{Log, report::{self, Format}};
//!
//! # let log = Log::default();
//! let mut capture = Vec::new();
//! report::write(&log, Format::Capture, &mut capture)?;
//!
//! let later = report::load(&capture[..])?;
//! report::write(&later, Format::Summary, std::io::stdout())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod capture;
mod counts;
mod document;
mod figures;
#[cfg(not(target_family = "wasm"))]
mod file;
mod format;
mod json;
mod overview;
mod page;
mod series;
mod sources;
mod summary;
mod table;
mod tally;
mod trace;

use std::io::{self, BufWriter, Write};

pub use capture::{LoadError, load};
pub use counts::listing as line_counts;
#[cfg(not(target_family = "wasm"))]
pub use file::{save, save_as, save_with};
pub use format::{Format, UnknownFormat};

use crate::record::{Log, PrintableJson, TextStyle};
use document::{Document, Markup};

/// Writes one view of a log. The writer need not be buffered.
pub fn write(log: &Log, format: Format, mut out: impl Write) -> io::Result<()> {
    write_buffered(log, format, &mut out)
}

fn write_buffered(log: &Log, format: Format, out: &mut dyn Write) -> io::Result<()> {
    let out = &mut BufWriter::with_capacity(1 << 16, out);
    match format {
        Format::Text => log.write_text(&mut *out, TextStyle::default()),
        Format::Jsonl => log.write_jsonl(&mut *out),
        Format::Table => table::write(log, out),
        Format::Summary => summary::write(log, out),
        Format::Counts => counts::write_listing(log, out),
        Format::Report => overview::write(log, &mut Document::new(out, Markup::Plain)),
        Format::Markdown => overview::write(log, &mut Document::new(out, Markup::Markdown)),
        Format::Json => json::write(log, &mut PrintableJson(&mut *out)),
        Format::Trace => trace::write(log, &mut PrintableJson(&mut *out)),
        Format::Html => page::write(log, out),
        Format::Capture => capture::write(log, &mut PrintableJson(&mut *out)),
        Format::Lcov => counts::write_lcov(log, out),
    }?;
    out.flush()
}

/// Writes what follows the records in the text form, so that no view hides a loss or a warning.
fn write_remarks(log: &Log, out: &mut dyn Write) -> io::Result<()> {
    let (dropped, buffers) = (log.dropped.clone(), log.buffers.clone());
    let notes = figures::warnings(log);
    Log { dropped, buffers, notes, ..Log::default() }.write_text(out, TextStyle::default())
}
