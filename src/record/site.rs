//! The site table: everything about a message that stays on the host.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::debug_info::{Event, Step};
use super::{Scalar, Shape, Specifier};

/// A second party follows a record's values: its site's number, then its invocation's x, y and z.
pub(crate) const PARTY_WORDS: usize = 4;

/// Declares an enum whose variants have one lowercase name in text, JSON and settings.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$meta])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name used in text, JSON and settings.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

named! {
    /// What a site reports.
    #[non_exhaustive]
    Kind {
        /// A print, in any spelling, or a watched variable.
        Log = "log",
        /// A `console.assert` that did not hold.
        Assert = "assert",
        /// A loop that was stopped.
        Hang = "hang",
        /// An index or texel out of bounds.
        Bounds = "bounds",
        /// The origin of a NaN or an infinity.
        Nan = "nan",
        /// An integer division by zero.
        Division = "division",
        /// A block whose runs are counted. It makes no records.
        Count = "count",
        /// Arithmetic on a NaN or a denormal from outside the shader, or a binding that is no whole number of elements.
        Input = "input",
        /// An integer that wrapped, a shift past the width, or a conversion out of range.
        Overflow = "overflow",
        /// Two accesses with nothing to order them. [`Record::other`](super::Record::other) has the second.
        Race = "race",
        /// A barrier that only part of a workgroup reached.
        Barrier = "barrier",
        /// One statement of a recorded invocation.
        Step = "step",
        /// Something that a check could not look at. It makes no records, but one of [`Log::notes`](super::Log::notes).
        Note = "note",
    }
}

impl Kind {
    /// Whether it says that something is wrong. Such records are counted exactly, and no filter applies to them.
    ///
    /// A site of such a kind can still be a mere warning; [`Site::is_failure`] says whether a run has failed.
    pub fn is_failure(self) -> bool {
        match self {
            Self::Assert | Self::Hang | Self::Bounds | Self::Nan | Self::Division => true,
            Self::Input | Self::Overflow | Self::Race | Self::Barrier => true,
            Self::Log | Self::Count | Self::Step | Self::Note => false,
        }
    }
}

named! {
    /// How much a message matters.
    Level {
        /// `console.debug`
        Debug = "debug",
        /// `console.log`, `console.info`, and the spellings that have no level.
        Info = "info",
        /// `console.warn`
        Warn = "warn",
        /// `console.error`, and failures.
        Error = "error",
    }
}

named! {
    /// A shader stage that can log.
    #[non_exhaustive]
    Stage {
        /// `@compute`
        Compute = "compute",
        /// `@vertex`
        Vertex = "vertex",
        /// `@fragment`
        Fragment = "fragment",
    }
}

impl Stage {
    /// Its place among the two shaders of a pipeline.
    pub(crate) fn seat(self) -> usize {
        usize::from(self == Self::Fragment)
    }
}

/// A part of a site's message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Piece {
    Text(String),
    /// The next value.
    Value(Option<Specifier>),
    /// The name of the record's mark.
    Mark,
    /// The one of these texts that the next value, a `u32`, numbers.
    Choice(Vec<String>),
    /// The invocation of the record's second party: `[16,0,0]`.
    OtherInvocation,
    /// The place of the second party: `line 8`, or `lib.wgsl:8` if that is another file.
    OtherPlace,
    /// The [`Site::access`] of the second party's site.
    OtherAccess,
}

named! {
    /// What a site does to memory, in the words of a message.
    #[non_exhaustive]
    Access {
        /// A load.
        Read = "read",
        /// A store.
        Write = "written",
    }
}

/// A place in a shader that reports something: a print, an assert, a loop guard, a check, a counted block or a step.
///
/// The rewriter makes one for each, and the GPU writes only its number and raw values. All else that a record
/// shows is here. [`Shader::locate`](super::Shader::locate) gives its file and range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Site {
    /// What it reports.
    pub kind: Kind,
    /// The level of its records.
    pub level: Level,
    /// The function that it is in.
    pub function: String,
    /// Its file, as an index into [`Shader::files`](super::Shader::files).
    #[serde(default)]
    pub file: usize,
    /// Its line in that file, from 1.
    pub line: u32,
    /// Its column, in characters from 1.
    pub column: u32,
    /// The line and column just after its last character. A capture of version 1 has none.
    #[serde(default)]
    pub(crate) end: Option<[u32; 2]>,
    /// The types of its values.
    pub shapes: Vec<Shape>,
    /// The source text of each value.
    pub names: Vec<String>,
    /// For a counted block, the lines of its file on which its statements start.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<u32>,
    /// The file and line of those of its statements that were included from other files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) included_lines: Vec<(usize, u32)>,
    pub(crate) pieces: Vec<Piece>,
    /// The type of the mark, where its records have one.
    pub(crate) mark: Option<Scalar>,
    /// Whether its records end in a second party: a site's number, then an invocation's x, y and z.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_other: bool,
    /// What it does to memory, if it can be one end of a race.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub access: Option<Access>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) step: Option<Step>,
}

impl Site {
    /// A site with no message and no values yet. `start` and `end` are each a line and a column in the text that is
    /// rewritten; [`Shader::new`](super::Shader::new) moves them to the user's own files.
    pub(crate) fn new(kind: Kind, level: Level, function: String, start: [u32; 2], end: [u32; 2]) -> Self {
        Self {
            kind,
            level,
            function,
            file: 0,
            line: start[0],
            column: start[1],
            end: Some(end),
            shapes: Vec::new(),
            names: Vec::new(),
            lines: Vec::new(),
            included_lines: Vec::new(),
            pieces: Vec::new(),
            mark: None,
            has_other: false,
            access: None,
            step: None,
        }
    }

    /// Whether a record of it fails a run. A check of level `warn`, such as a race between equal writes, does not.
    pub fn is_failure(&self) -> bool {
        self.kind.is_failure() && self.level == Level::Error
    }

    /// Whether chunks of steps are written under it.
    pub(crate) fn has_chunks(&self) -> bool {
        self.step.as_ref().is_some_and(|step| matches!(step.event, Event::Cut))
    }

    /// The code that a failing site looks at, with which its message starts: `data[i]`.
    pub(crate) fn subject(&self) -> &str {
        let Some(Piece::Text(text)) = self.pieces.first() else { return "" };
        let end = [": ", " with ", " gave "].iter().filter_map(|words| text.find(words)).min();
        text[..end.unwrap_or(text.len())].trim_end_matches([' ', '['])
    }

    /// What to say of failures here that are counted but not shown. There may be no record of the site at all.
    pub(super) fn describe_counted(&self, count: u64) -> String {
        let noun = if self.is_failure() { "failure" } else { "warning" };
        let counted = format!("{count} more {} {noun}{} here", self.kind, if count == 1 { "" } else { "s" });
        match self.subject() {
            _ if matches!(self.kind, Kind::Assert | Kind::Hang) => counted,
            "" => counted,
            subject => format!("{counted}: {subject}"),
        }
    }

    /// The file and line of each statement of a counted block.
    pub(crate) fn counted_lines(&self) -> impl Iterator<Item = (usize, u32)> {
        self.lines.iter().map(|&line| (self.file, line)).chain(self.included_lines.iter().copied())
    }
}
