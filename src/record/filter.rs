//! Who prints.

use std::ops::Range;

use super::Stage;

/// A box of up to three coordinates, each a half-open range.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Region(pub [Range<u32>; 3]);

impl Region {
    /// Every coordinate.
    pub const ALL: Self = Self([0..u32::MAX, 0..u32::MAX, 0..u32::MAX]);

    /// One place. The coordinates that are left out may be anything.
    pub fn at(coordinates: impl IntoIterator<Item = u32>) -> Self {
        Self::spanning(coordinates.into_iter().map(|at| at..at.saturating_add(1)))
    }

    /// A range on each axis. The axes that are left out may be anything.
    pub fn spanning(ranges: impl IntoIterator<Item = Range<u32>>) -> Self {
        let mut ranges = ranges.into_iter();
        Self(Self::ALL.0.map(|all| ranges.next().unwrap_or(all)))
    }

    fn within(self, other: &Self) -> Self {
        let both = |(a, b): (Range<u32>, &Range<u32>)| a.start.max(b.start)..a.end.min(b.end);
        Self::spanning(self.0.into_iter().zip(&other.0).map(both))
    }
}

/// Which invocations print. It is applied on the GPU, and never to failures.
///
/// `workgroup` names the compute stage, `pixel` the fragment stage, and `vertex` and `instance` the
/// vertex stage. Once a stage is named, the stages that are not stay quiet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Filter {
    /// The invocation, as a record shows it, in any stage.
    pub invocation: Option<Region>,
    /// The workgroup's id.
    pub workgroup: Option<Region>,
    /// The pixel.
    pub pixel: Option<Region>,
    /// The vertex index.
    pub vertex: Option<Range<u32>>,
    /// The instance index.
    pub instance: Option<Range<u32>>,
}

impl Filter {
    /// The invocations of `stage` that print, workgroups aside.
    pub(crate) fn region(&self, stage: Stage) -> Region {
        let vertices = (self.vertex.is_some() || self.instance.is_some())
            .then(|| Region::spanning([&self.vertex, &self.instance].map(|axis| axis.clone().unwrap_or(0..u32::MAX))));
        let names_a_stage = vertices.is_some() || self.pixel.is_some() || self.workgroup.is_some();
        let own = match stage {
            Stage::Compute => self.workgroup.as_ref().map(|_| Region::ALL),
            Stage::Vertex => vertices,
            Stage::Fragment => self.pixel.clone(),
        };
        let region = own.unwrap_or(if names_a_stage { Region([0..0, 0..0, 0..0]) } else { Region::ALL });
        region.within(self.invocation.as_ref().unwrap_or(&Region::ALL))
    }
}
