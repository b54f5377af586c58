//! The second party of a record, such as the other access of a race.

use std::fmt::Write;

use super::site::PARTY_WORDS;
use super::{Invocation, Location, Piece, Record, Site};

/// Another site and invocation of the same dispatch, which a record names.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Party<'a> {
    /// What it ran.
    pub site: &'a Site,
    /// Where that is.
    pub location: Location<'a>,
    /// Who ran it.
    pub invocation: Invocation,
}

impl<'a> Record<'a> {
    /// The other end of a race.
    pub fn other(self) -> Option<Party<'a>> {
        let (site, invocation) = self.other_words()?;
        let site = self.shader().sites().get(site)?;
        Some(Party { site, location: self.shader().locate(site), invocation })
    }

    fn other_words(self) -> Option<(usize, Invocation)> {
        if !self.site().has_other {
            return None;
        }
        let [site, x, y, z] = *self.words().last_chunk::<PARTY_WORDS>()?;
        Some((site as usize, Invocation { id: [x, y, z], ..self.invocation() }))
    }

    /// Appends what a piece says of the second party.
    #[cold]
    pub(super) fn write_other(self, piece: &Piece, out: &mut String) {
        _ = match (piece, self.other()) {
            (Piece::OtherInvocation, _) => match self.other_words() {
                Some((_, invocation)) => write!(out, "{invocation}"),
                None => write!(out, "another invocation"),
            },
            (Piece::OtherPlace, None) => write!(out, "an unknown line"),
            (Piece::OtherPlace, Some(other)) if other.site.file == self.site().file => {
                write!(out, "line {}", other.location.line)
            }
            (Piece::OtherPlace, Some(other)) => write!(out, "{}", other.location),
            (_, other) => out.write_str(other.and_then(|other| other.site.access).map_or("used", |it| it.name())),
        };
    }
}
