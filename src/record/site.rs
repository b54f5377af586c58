//! The site table: everything about a message that stays on the host.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Scalar, Shape, Specifier, wire};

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
    Kind {
        /// A print, in any spelling, or a watched variable.
        Log = "log",
        /// A `console.assert` that did not hold.
        Assert = "assert",
        /// A loop that passed its budget.
        Hang = "hang",
        /// An index or texel out of bounds.
        Bounds = "bounds",
        /// The origin of a NaN or an infinity.
        Nan = "nan",
        /// An integer division by zero.
        Division = "division",
        /// A block whose runs are counted. It makes no records.
        Count = "count",
    }
}

impl Kind {
    /// Whether it says that something is wrong. Filters do not apply to failures.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Log | Self::Count)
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
}

/// A place in a shader that reports something.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Site {
    /// What it reports.
    pub kind: Kind,
    /// The level of its records.
    pub level: Level,
    /// The function that it is in.
    pub function: String,
    /// Its line in the user's text, from 1.
    pub line: u32,
    /// Its column, in characters from 1.
    pub column: u32,
    /// The types of its values.
    pub shapes: Vec<Shape>,
    /// The source text of each value.
    pub names: Vec<String>,
    /// For a counted block, the lines on which its statements start.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<u32>,
    pub(crate) pieces: Vec<Piece>,
    /// The type of the mark, where its records have one.
    pub(crate) mark: Option<Scalar>,
}

/// A shader's text and its sites: all that is needed to decode what it logged.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Table")]
pub struct Shader {
    #[serde(flatten)]
    table: Table,
    /// The words in a record of each site, unless that depends on the record.
    #[serde(skip)]
    lengths: Vec<Option<usize>>,
    /// Whether a message can hold a character that would steer a terminal.
    #[serde(skip)]
    has_controls: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Table {
    name: String,
    source: String,
    sites: Vec<Site>,
    marks: BTreeMap<i64, String>,
    /// Whether its records have a word for the unit.
    units: bool,
}

impl TryFrom<Table> for Shader {
    type Error = &'static str;

    fn try_from(table: Table) -> Result<Self, Self::Error> {
        let sound = |site: &Site| {
            site.shapes.iter().all(Shape::is_sound)
                && site.names.len() == site.shapes.len()
                && site.mark.is_none_or(|scalar| scalar.words() == 1)
        };
        if !table.sites.iter().all(sound) {
            return Err("a site has a type that no shader can have");
        }
        let mut shader = Self::new(table.name, table.source, table.sites, table.marks, table.units);
        // Names in a stored table have not been through a WGSL parser.
        shader.has_controls = true;
        Ok(shader)
    }
}

impl Shader {
    pub(crate) fn new(
        name: String,
        source: String,
        sites: Vec<Site>,
        marks: BTreeMap<i64, String>,
        units: bool,
    ) -> Self {
        let texts = sites.iter().flat_map(|site| &site.pieces).filter_map(|piece| match piece {
            Piece::Text(text) => Some(text),
            _ => None,
        });
        let has_controls = texts.chain(marks.values()).any(|text| text.contains(super::text::steers));
        let table = Table { name, source, sites, marks, units };
        let mut shader = Self { table, lengths: Vec::new(), has_controls };
        shader.lengths = (shader.sites().iter())
            .map(|site| {
                site.shapes
                    .iter()
                    .try_fold(shader.values_at(site), |sum, shape| Some(sum.saturating_add(shape.fixed_words()?)))
            })
            .collect();
        shader
    }

    /// The file name or label.
    pub fn name(&self) -> &str {
        &self.table.name
    }

    /// The user's text.
    pub fn source(&self) -> &str {
        &self.table.source
    }

    /// Its sites. A site's number is its index here.
    pub fn sites(&self) -> &[Site] {
        &self.table.sites
    }

    /// The name that a comment gave to a mark.
    pub fn mark_name(&self, mark: i64) -> Option<&str> {
        self.table.marks.get(&mark).map(String::as_str)
    }

    pub(super) fn has_controls(&self) -> bool {
        self.has_controls
    }

    /// Where the values start in a record of `site`.
    #[inline]
    pub(crate) fn values_at(&self, site: &Site) -> usize {
        wire::RECORD_HEAD_WORDS + usize::from(self.table.units) + usize::from(site.mark.is_some())
    }

    pub(crate) fn fixed_words(&self, site: usize) -> Option<usize> {
        *self.lengths.get(site)?
    }

    /// The length of the record at the start of `words`, if all of it is there.
    pub(crate) fn measure(&self, site: usize, words: &[u32]) -> Option<usize> {
        let len = self.fixed_words(site).or_else(|| {
            let site = self.sites().get(site)?;
            (site.shapes.iter()).try_fold(self.values_at(site), |at, shape| Some(at + shape.measure(words.get(at..)?)?))
        })?;
        (len <= words.len()).then_some(len)
    }
}
