//! Which entry points run.

use anyhow::{Context, Result, bail, ensure};
use naga::{Module, ShaderStage};

use crate::args::{RunArgs, Workgroups};

/// Entry points, by their index in the module.
pub struct Plan {
    /// Each with its workgroups.
    pub dispatches: Vec<(usize, [u32; 3])>,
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

        let find = |name: &String| {
            let found = entries.iter().position(|entry| entry.name == *name);
            found.with_context(|| format!("there is no entry point `{name}`; the shader has {}", list(&all)))
        };
        let mut named = args.entry.iter().map(find).collect::<Result<Vec<_>>>()?;
        let sized =
            args.dispatch.iter().filter_map(|size| size.entry.as_ref()).map(find).collect::<Result<Vec<_>>>()?;
        if let Some(&index) = sized.iter().find(|&&index| entries[index].stage != ShaderStage::Compute) {
            bail!("--dispatch {0}: `{0}` is no @compute entry point", entries[index].name);
        }
        // With no --entry to say otherwise, the sizes also say what runs.
        if of(&named, ShaderStage::Compute).is_empty() {
            named.extend(sized);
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
        let (mut dispatch, mut draw) = (!args.dispatch.is_empty(), args.draw.is_some());
        if !named.is_empty() || !(dispatch || draw) {
            dispatch |= computes > 0;
            draw |= computes < candidates.len();
            ensure!(
                !(named.is_empty() && dispatch && draw),
                "choose an entry point with --entry, or give --dispatch or --draw: {}",
                list(&all)
            );
        }

        let mut dispatches = of(&named, ShaderStage::Compute);
        if dispatch && dispatches.is_empty() {
            dispatches.extend(pick(ShaderStage::Compute, "compute")?);
            ensure!(!dispatches.is_empty(), "--dispatch needs a @compute entry point; try --draw");
        }
        let names: Vec<_> = dispatches.iter().map(|&index| entries[index].name.as_str()).collect();
        let dispatches = dispatches.into_iter().zip(workgroups(&names, &args.dispatch)?).collect();
        let mut plan = Self { dispatches, vertex: None, fragment: None };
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
        self.dispatches.iter().map(|&(entry, _)| entry).chain(self.drawn())
    }
}

/// The size of each dispatch. An entry point that runs several times takes its sizes in order, and then keeps the last.
fn workgroups(runs: &[&str], given: &[Workgroups]) -> Result<Vec<[u32; 3]>> {
    let sizes_of = |name| -> Vec<_> {
        given.iter().filter(|size| size.entry.as_deref() == name).map(|size| size.counts).collect()
    };
    let count = |runs: &[&str], name| runs.iter().filter(|&&run| run == name).count();
    let common = sizes_of(None);
    ensure!(common.len() < 2, "--dispatch is given twice; for one entry point's size, write --dispatch NAME=X");
    for name in given.iter().filter_map(|size| size.entry.as_deref()) {
        let (sizes, runs) = (sizes_of(Some(name)).len(), count(runs, name));
        ensure!(sizes <= runs, "--dispatch names `{name}` more often than --entry does");
    }
    let size = |(index, &name)| {
        let own = sizes_of(Some(name));
        *own.get(count(&runs[..index], name)).or(own.last()).or(common.first()).unwrap_or(&[1; 3])
    };
    Ok(runs.iter().enumerate().map(size).collect())
}
