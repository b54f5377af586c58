//! `wgsl-dbg run`: makes what a shader declares, runs it, and shows what it said.

mod bindings;
mod buffers;
mod compute;
mod contents;
mod draw;
mod encode;
mod interface;
mod job;
mod json;
mod overrides;
mod part;
mod picture;
mod plan;
mod repeat;
mod resources;
mod results;
mod setup;
mod textures;
mod vertices;

use anyhow::Result;
use wgsl_dbg::{Log, report};

use crate::{
    args::{RunArgs, check_names},
    files,
    gpu::Gpu,
    outcome::Outcome,
    output,
};
use job::Job;
use plan::Plan;
use setup::Setup;

/// What came of a run that got as far as the GPU.
pub struct Ran {
    pub log: Log,
    /// Why the GPU did not finish.
    pub broken: Option<String>,
    /// How the saving of buffers and of each report went.
    pub saved: Vec<Result<()>>,
    times: repeat::Times,
}

pub fn run(args: &RunArgs) -> Result<Outcome> {
    let Ran { log, broken, saved, times } = execute(args)?;
    output::show(&log, args.format)?;
    times.show(args.format)?;
    broken.iter().for_each(output::error);
    saved.into_iter().collect::<Result<()>>()?;
    Ok(if broken.is_some() { Outcome::Failed } else { Outcome::of(&log) })
}

pub fn execute(args: &RunArgs) -> Result<Ran> {
    let mut options = args.shader.options()?;
    // Written here and not by the debugger, so that it holds the printed buffers.
    let reports = options.take_reports();
    let outputs = reports.iter().chain(args.save.iter().map(|save| &save.path));
    files::check_outputs(&args.inputs(), &outputs.map(AsRef::as_ref).collect::<Vec<_>>())?;
    let source = &files::read_text(&args.shader.file)?;
    let (gpu, dbg) = &Gpu::open(&args.adapter, source)?.attach(options.clone());
    let instrumented = &dbg.instrument(&gpu.device, &files::name(&args.shader.file), source)?;
    let shader = &dbg.create_instrumented_module(&gpu.device, instrumented.clone());
    gpu.check_compiled(shader)?;

    let (module, info) = instrumented.module();
    let plan = Plan::new(module, args)?;
    let names = overrides::names(module);
    check_names("--override", args.overrides.iter().map(|named| &named.name), "override", &names)?;
    let constants = overrides::constants(module, &args.overrides)?;
    plan.entries().try_for_each(|entry| overrides::check((module, info), &module.entry_points[entry], &constants))?;
    let constants = &constants.iter().map(|(key, value)| (key.as_str(), *value)).collect::<Vec<_>>();

    let setup = Setup { args, options: &options, gpu, dbg, instrumented, shader, module, info, constants };
    let job = Job::new(&setup, &plan)?;
    let results = job.results()?;

    let mut times = repeat::Times::default();
    let mut read = job.execute()?;
    if let (Ok(log), Some(runs)) = (&mut read, args.repeat)
        && let Some(failed) = times.take(&job, runs, log)?
    {
        read = failed;
    }
    let (mut log, broken) = match read {
        Ok(log) => (log, None),
        Err(error) => {
            let message = error.to_string();
            (error.into_log(), Some(message))
        }
    };
    // Whatever goes wrong with the rest, the log is shown.
    let collected = if broken.is_none() { results.collect(&setup, &mut log) } else { Ok(()) };
    let saved = [collected].into_iter().chain(reports.iter().map(|path| Ok(report::save(&log, path)?))).collect();
    Ok(Ran { log, broken, saved, times })
}
