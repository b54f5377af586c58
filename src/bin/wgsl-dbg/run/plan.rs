//! Which entry points run.

use anyhow::{Result, bail, ensure};
use naga::{Module, ShaderStage};

use crate::args::RunArgs;

/// Entry points, by their index in the module.
pub struct Plan {
    pub dispatches: Vec<usize>,
    pub vertex: Option<usize>,
    pub fragment: Option<usize>,
}

impl Plan {
    pub fn new(module: &Module, args: &RunArgs) -> Result<Self> {
        let entries = &module.entry_points;
        ensure!(!entries.is_empty(), "the shader has no entry point; add a @compute, @vertex or @fragment function");
        let list = |indices: &[usize]| {
            indices.iter().map(|&index| entries[index].name.as_str()).collect::<Vec<_>>().join(", ")
        };
        let all: Vec<_> = (0..entries.len()).collect();
        let of = |from: &[usize], stage| -> Vec<_> {
            from.iter().copied().filter(|&index| entries[index].stage == stage).collect()
        };
        let runnable = |&index: &usize| {
            matches!(entries[index].stage, ShaderStage::Compute | ShaderStage::Vertex | ShaderStage::Fragment)
        };

        let mut named = Vec::new();
        for name in &args.entry {
            match entries.iter().position(|entry| entry.name == *name) {
                Some(index) => named.push(index),
                None => bail!("there is no entry point `{name}`; the shader has {}", list(&all)),
            }
        }
        let candidates = if named.is_empty() { &all } else { &named };
        if let Some(&index) = candidates.iter().find(|index| !runnable(index)) {
            let (name, stage) = (&entries[index].name, entries[index].stage);
            bail!("`{name}` is a {stage:?} shader; `run` takes compute, vertex and fragment entry points (--entry)");
        }

        let pick = |stage, word: &str| -> Result<Option<usize>> {
            let chosen = of(&named, stage);
            ensure!(chosen.len() < 2, "a draw takes one {word} entry point, and --entry names {}", list(&chosen));
            let found = if chosen.is_empty() { of(&all, stage) } else { chosen };
            ensure!(found.len() < 2, "choose a {word} entry point with --entry: {}", list(&found));
            Ok(found.first().copied())
        };
        let computes = of(candidates, ShaderStage::Compute).len();
        let (mut dispatch, mut draw) = (args.dispatch.is_some(), args.draw.is_some());
        if !named.is_empty() || !(dispatch || draw) {
            dispatch |= computes > 0;
            draw |= computes < candidates.len();
            ensure!(
                !(named.is_empty() && dispatch && draw),
                "choose an entry point with --entry, or give --dispatch or --draw: {}",
                list(&all)
            );
        }

        let mut plan = Self { dispatches: of(&named, ShaderStage::Compute), vertex: None, fragment: None };
        if dispatch && plan.dispatches.is_empty() {
            plan.dispatches.extend(pick(ShaderStage::Compute, "compute")?);
            ensure!(!plan.dispatches.is_empty(), "--dispatch needs a @compute entry point; try --draw");
        }
        if draw {
            plan.vertex = pick(ShaderStage::Vertex, "vertex")?;
            plan.fragment = pick(ShaderStage::Fragment, "fragment")?;
            ensure!(plan.draws(), "--draw needs a @vertex or @fragment entry point; try --dispatch");
        }
        Ok(plan)
    }

    pub fn draws(&self) -> bool {
        self.drawn().next().is_some()
    }

    /// The entry points of the draw.
    pub fn drawn(&self) -> impl Iterator<Item = usize> {
        self.vertex.into_iter().chain(self.fragment)
    }

    pub fn entries(&self) -> impl Iterator<Item = usize> {
        self.dispatches.iter().copied().chain(self.drawn())
    }
}
