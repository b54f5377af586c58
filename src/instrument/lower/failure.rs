//! Puts together the message of a hang or a check.

use naga::proc::TypeResolution;

use super::body::Body;
use super::payload::{Payload, Place};
use crate::instrument::error::Result;
use crate::instrument::span::Span;
use crate::record::{Kind, Level, Piece};

pub const U32: TypeResolution = TypeResolution::Value(naga::TypeInner::Scalar(naga::Scalar::U32));

/// Longer source text is cut in a message, which also keeps a long chain from costing its square.
const LONGEST_QUOTE: usize = 120;

/// A value in a failure's message.
pub struct Exhibit {
    /// The text before it.
    pub lead: String,
    pub name: String,
    pub path: String,
    pub ty: TypeResolution,
}

impl Exhibit {
    pub fn new(lead: impl Into<String>, name: impl Into<String>, path: impl Into<String>, ty: &TypeResolution) -> Self {
        Self { lead: lead.into(), name: name.into(), path: path.into(), ty: ty.clone() }
    }
}

impl Body<'_, '_> {
    pub fn excerpt(&self, span: Span) -> String {
        let source = self.module.source;
        let end = source.text.floor_char_boundary(span.end.min(span.start + LONGEST_QUOTE));
        source.quote(Span::new(span.start, end)) + if end < span.end { "..." } else { "" }
    }

    /// Adds a failing site. Gives a name for its function, and the statement that reports it.
    pub fn failure(&mut self, kind: Kind, span: Span, exhibits: &[Exhibit], ending: &str) -> Result<(String, String)> {
        let mut payload = Payload::default();
        for Exhibit { lead, name, path, ty } in exhibits {
            payload.text(lead);
            payload.pieces.push(Piece::Value(None));
            self.module.add_named(&mut payload, &Place { path, ty, span }, name.clone())?;
        }
        payload.text(ending);
        let (number, report) = self.site(kind, Level::Error, span, payload)?;
        Ok((format!("${kind}{number}"), report))
    }
}
