//! The list of a module's variables, which grows as its functions are planned.

use naga::AddressSpace;
use rustc_hash::FxHashMap;

use crate::instrument::plan::planner::Planner;
use crate::instrument::plan::writes::{Part, Target};
use crate::instrument::syntax::tree::DeclarationId;
use crate::record::Shape;
use crate::record::debug_info::{Path, Space, Variable};

#[derive(Default)]
pub struct Variables {
    pub all: Vec<Variable>,
    numbers: FxHashMap<DeclarationId, usize>,
}

impl Variables {
    pub fn declare(
        &mut self,
        planner: &Planner,
        id: DeclarationId,
        (shape, space): (Shape, Space),
        previous: Option<usize>,
    ) -> usize {
        self.numbers.insert(id, self.all.len());
        self.all.push(Variable { name: planner.source.name(id).to_owned(), shape, space, previous });
        self.all.len() - 1
    }

    /// The number of a variable that has been declared, or of one of the module.
    pub fn number(&mut self, planner: &Planner, id: DeclarationId) -> Option<usize> {
        self.numbers.get(&id).copied().or_else(|| {
            let (shape, space) = planner.analysis.global(id).and_then(|_| planner.contents(id))?;
            let is_shared = matches!(space?, AddressSpace::WorkGroup | AddressSpace::Storage { .. });
            Some(self.declare(planner, id, (shape, if is_shared { Space::Shared } else { Space::Module }), None))
        })
    }

    pub fn path(&mut self, planner: &Planner, target: &Target) -> Option<Path> {
        let position = |part: &Part| if let Part::Fixed(position, _) = part { Some(*position) } else { None };
        Some(Path {
            variable: self.number(planner, target.variable)?,
            parts: target.parts.iter().map(position).collect(),
        })
    }
}
