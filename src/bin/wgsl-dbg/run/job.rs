//! The passes of a run.

use anyhow::Result;
use wgsl_dbg::{Log, ReadError};

use super::{compute::Dispatch, draw::Draw, plan::Plan, resources::Resources, results::Results, setup::Setup};

/// The passes of a run, ready to submit.
pub struct Job<'a> {
    setup: &'a Setup<'a>,
    resources: Resources,
    dispatches: Vec<Dispatch>,
    draw: Option<Draw>,
}

impl<'a> Job<'a> {
    pub fn new(setup: &'a Setup, plan: &Plan) -> Result<Self> {
        let resources = Resources::new(setup, plan)?;
        setup.gpu.check()?;
        let dispatches =
            plan.dispatches.iter().map(|&(entry, workgroups)| Dispatch::new(setup, &resources, entry, workgroups));
        let dispatches = dispatches.collect::<Result<_>>()?;
        let draw = plan.draws().then(|| Draw::new(setup, &resources, plan)).transpose()?;
        setup.gpu.check()?;
        Ok(Self { setup, resources, dispatches, draw })
    }

    pub fn results(&self) -> Result<Results<'_>> {
        let targets: Vec<_> = self.draw.iter().flat_map(Draw::targets).collect();
        Results::new(self.setup, &self.resources, &targets)
    }

    /// Runs once, from the inputs as given.
    pub fn execute(&self) -> Result<Result<Log, ReadError>> {
        let Setup { gpu, dbg, .. } = self.setup;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.resources.reset(&gpu.queue, &mut encoder);
        self.dispatches.iter().for_each(|dispatch| dispatch.encode(&mut encoder));
        self.draw.iter().for_each(|draw| draw.encode(&mut encoder));
        let commands = encoder.finish();
        gpu.check()?;
        gpu.queue.submit([commands]);
        gpu.check()?;
        Ok(dbg.read())
    }
}
