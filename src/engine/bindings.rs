//! The part of `check=input` that only the host can judge: whether each binding is a whole number of elements.

use std::sync::Arc;

use super::pipeline::PipelineInfo;
use super::shader::Entry;
use crate::instrument::OpenArray;
use crate::options::Binding;
use crate::record::{Command, Invocation, Pass, Pipeline, Stage};

/// The arrays of one pipeline whose length comes from their binding.
#[derive(Debug)]
pub struct BindingCheck {
    pipeline: Arc<Pipeline>,
    arrays: Vec<(Binding, Stage, OpenArray)>,
}

/// A binding that ends inside an element, and the first dispatch or draw of a pass that had it.
pub(super) struct Misfit {
    command: u32,
    pipeline: Arc<Pipeline>,
    stage: Stage,
    site: usize,
    values: Vec<u32>,
}

impl BindingCheck {
    /// Gives `None` if there is nothing to check.
    pub fn new<'a>(pipeline: &PipelineInfo, entries: impl IntoIterator<Item = Entry<'a>>) -> Option<Arc<Self>> {
        let mut arrays: Vec<(Binding, Stage, OpenArray)> = Vec::new();
        for entry in entries {
            let Some(stage) = entry.stage else { continue };
            for (binding, array) in entry.open_arrays() {
                if arrays.iter().all(|(known, _, other)| (*known, other.site) != (binding, array.site)) {
                    arrays.push((binding, stage, array));
                }
            }
        }
        (!arrays.is_empty()).then(|| Arc::new(Self { pipeline: pipeline.record.clone(), arrays }))
    }

    /// Those whose sizes it will ask for.
    pub fn bindings(&self) -> impl Iterator<Item = Binding> {
        self.arrays.iter().map(|&(binding, ..)| binding)
    }

    /// Adds what is new to the `misfits` of a pass.
    pub(super) fn judge(&self, misfits: &mut Vec<Misfit>, command: u32, bytes: impl Fn(Binding) -> Option<u64>) {
        for &(binding, stage, array) in &self.arrays {
            let Some(values) = bytes(binding).and_then(|bytes| array.misfit(bytes)) else { continue };
            let is_same = |known: &Misfit| {
                Arc::ptr_eq(&known.pipeline, &self.pipeline) && known.site == array.site && known.values == values
            };
            if !misfits.iter().rev().any(is_same) {
                misfits.push(Misfit { command, pipeline: self.pipeline.clone(), stage, site: array.site, values });
            }
        }
    }
}

impl Misfit {
    /// Adds it to a decoded pass, as a record of the first invocation.
    pub(super) fn add_to(&self, pass: &mut Pass) {
        let mut command = Command::empty(self.command, self.pipeline.clone(), false);
        let first = Invocation { stage: self.stage, id: [0; 3] };
        let pushed = command.push(self.site, first, None, None, &self.values);
        debug_assert_eq!(pushed, Ok(()));
        match pass.commands.iter_mut().find(|logged| logged.index == self.command) {
            Some(logged) => *logged = logged.after(&command),
            None => pass.commands.push(command),
        }
    }
}
