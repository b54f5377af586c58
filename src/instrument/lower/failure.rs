//! Puts together the message of a hang or a check.

use naga::proc::TypeResolution;

use super::body::Body;
use super::payload::{Payload, Place};
use crate::instrument::error::Result;
use crate::instrument::span::Span;
use crate::record::{Kind, Level, Piece, Scalar, Shape};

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

/// The path to each scalar in a value of fixed size.
fn scalars(shape: &Shape, path: &str, found: &mut Vec<(Scalar, String)>) {
    match shape {
        Shape::Scalar(scalar) => found.push((*scalar, path.to_owned())),
        Shape::Vector { scalar, len } => {
            found.extend("xyzw".chars().take(*len as usize).map(|axis| (*scalar, format!("{path}.{axis}"))))
        }
        Shape::Array { element, len, .. } => {
            (0..len.unwrap_or(0)).for_each(|index| scalars(element, &format!("{path}[{index}]"), found))
        }
        Shape::Struct { members, .. } => {
            members.iter().for_each(|member| scalars(&member.shape, &format!("{path}.{}", member.name), found))
        }
        Shape::Tagged => {}
    }
}

impl Body<'_, '_> {
    pub fn scalars(&self, ty: &TypeResolution, path: &str) -> Vec<(Scalar, String)> {
        let mut found = Vec::new();
        self.module.shape(ty, Span::default()).iter().for_each(|shape| scalars(shape, path, &mut found));
        found
    }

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
        let (number, mut report) = self.site(kind, Level::Error, span, payload)?;
        if kind != Kind::Hang {
            self.duties.checks = self.duties.checks.saturating_add(1);
            report = self.hold(number, exhibits).unwrap_or(report);
        }
        Ok((format!("${kind}{number}"), report))
    }
}
