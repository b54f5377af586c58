//! The views, their names and their file extensions.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

/// A view of a log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// A line for each record.
    #[default]
    Text,
    /// A JSON object for each record, and nothing else.
    Jsonl,
    /// Invocations or units down, marks or call sites across; a table for each pass.
    Table,
    /// The count, minimum, maximum, mean and NaNs of each logged number.
    Summary,
    /// The source, with how often each line ran beside it. Needs the `counts` setting.
    Counts,
    /// Failures, timing, memory, the adapter and the messages, as plain text.
    Report,
    /// That report as Markdown.
    Markdown,
    /// That report as one JSON object.
    Json,
    /// A Chrome trace, for Perfetto.
    Trace,
    /// A self-contained web page.
    Html,
    /// The whole log as JSON lines, which [`load`](super::load) reads back.
    Capture,
    /// Line counts as an lcov tracefile. Needs the `counts` setting.
    Lcov,
}

/// The first match wins, so `.trace.json` stands before `.json`.
const ENDINGS: [(&str, Format); 10] = [
    (".html", Format::Html),
    (".jsonl", Format::Capture),
    (".txt", Format::Report),
    (".md", Format::Markdown),
    (".trace.json", Format::Trace),
    (".trace", Format::Trace),
    (".json", Format::Json),
    (".log", Format::Text),
    (".info", Format::Lcov),
    (".lcov", Format::Lcov),
];

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Text,
        Self::Jsonl,
        Self::Table,
        Self::Summary,
        Self::Counts,
        Self::Report,
        Self::Markdown,
        Self::Json,
        Self::Trace,
        Self::Html,
        Self::Capture,
        Self::Lcov,
    ];

    /// The name that `--format` and `parse` take.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Jsonl => "jsonl",
            Self::Table => "table",
            Self::Summary => "summary",
            Self::Counts => "counts",
            Self::Report => "report",
            Self::Markdown => "markdown",
            Self::Json => "json",
            Self::Trace => "trace",
            Self::Html => "html",
            Self::Capture => "capture",
            Self::Lcov => "lcov",
        }
    }

    /// The format that a file's extension stands for.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, UnknownFormat> {
        let path = path.as_ref().to_string_lossy();
        let lower = path.to_ascii_lowercase();
        let found = ENDINGS.iter().find(|(ending, _)| lower.ends_with(ending));
        found.map(|&(_, format)| format).ok_or_else(|| {
            let endings = ENDINGS.map(|(ending, _)| ending).join(", ");
            UnknownFormat(format!("{path:?} names no format; end it in one of {endings}"))
        })
    }
}

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.iter().copied().find(|format| format.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|format| format.name()).collect();
            UnknownFormat(format!("there is no format {name:?}; choose from {}", names.join(", ")))
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name or an extension that stands for no [`Format`]. Its text lists the choices.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct UnknownFormat(String);
