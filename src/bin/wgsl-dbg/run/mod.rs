//! `wgsl-dbg run`: makes what a shader declares, runs it, and shows what it said.

mod bindings;
mod buffers;
mod compute;
mod contents;
mod draw;
mod encode;
mod interface;
mod json;
mod overrides;
mod picture;
mod plan;
mod repeat;
mod resources;
mod textures;
mod vertices;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use naga::{GlobalVariable, Handle};
use wgsl_dbg::{Debugger, Log, Options, ReadError, ShaderModule, record::Buffer, report, wgpu};

use crate::{Outcome, args::RunArgs, files, gpu::Gpu, output};
use compute::Dispatch;
use draw::Draw;
use plan::Plan;
use resources::Resources;
use textures::Texture;

/// What every part of a run needs.
struct Setup<'a> {
    args: &'a RunArgs,
    options: &'a Options,
    gpu: &'a Gpu,
    debugger: &'a Debugger,
    shader: &'a ShaderModule,
    module: &'a naga::Module,
    info: &'a naga::valid::ModuleInfo,
    constants: &'a [(&'a str, f64)],
}

impl Setup<'_> {
    /// The user's variables.
    fn globals(&self) -> impl Iterator<Item = (Handle<GlobalVariable>, &str, &GlobalVariable)> {
        let named = |(handle, global)| Some((handle, self.shader.instrumented().user_name(global)?, global));
        self.module.global_variables.iter().filter_map(named)
    }

    fn uses(&self, entry: usize, global: Handle<GlobalVariable>) -> bool {
        !self.info.get_entry_point(entry)[global].is_empty()
    }

    fn compilation_options(&self) -> wgpu::PipelineCompilationOptions<'_> {
        wgpu::PipelineCompilationOptions { constants: self.constants, ..Default::default() }
    }
}

/// The passes of a run, ready to submit.
struct Job<'a> {
    setup: &'a Setup<'a>,
    resources: Resources,
    dispatches: Vec<Dispatch>,
    draw: Option<Draw>,
}

pub fn run(args: &RunArgs) -> Result<Outcome> {
    let mut options = args.shader.options()?;
    // Written here and not by the debugger, so that it holds the printed buffers.
    let report = options.report.take();
    // The layouts are made here, so the log needs no fixed place.
    options.binding = None;
    let source = &files::read_text(&args.shader.file)?;
    let gpu = &Gpu::open(&args.adapter, source)?;
    let debugger = &Debugger::with_exact_options(&gpu.device, &gpu.queue, options.clone());
    let shader = &debugger.create_shader_module(&files::name(&args.shader.file), source)?;
    gpu.check_compiled(shader)?;

    let (module, info) = shader.instrumented().module();
    let plan = Plan::new(module, args)?;
    let names = overrides::names(module);
    check_names("--override", args.overrides.iter().map(|named| &named.name), "override", &names)?;
    let constants = overrides::constants(module, &args.overrides)?;
    plan.entries().try_for_each(|entry| overrides::check((module, info), &module.entry_points[entry], &constants))?;
    let constants = &constants.iter().map(|(key, value)| (key.as_str(), *value)).collect::<Vec<_>>();

    let setup = Setup { args, options: &options, gpu, debugger, shader, module, info, constants };
    let job = Job::new(&setup, &plan)?;
    let saves = args.save.iter().map(|save| job.texture_to_save(save)).collect::<Result<Vec<_>>>()?;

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
    let collected = if broken.is_none() { job.collect(&mut log, &saves) } else { Ok(()) };
    let reported = report.map_or(Ok(()), |path| report::save(&log, &path));
    output::show(&log, args.format)?;
    times.show(args.format)?;
    broken.iter().for_each(output::error);
    collected?;
    reported?;
    Ok(if broken.is_some() { Outcome::Failed } else { Outcome::of(&log) })
}

impl<'a> Job<'a> {
    fn new(setup: &'a Setup, plan: &Plan) -> Result<Self> {
        let resources = Resources::new(setup, plan)?;
        setup.gpu.check()?;
        let dispatches = plan.dispatches.iter().map(|&entry| Dispatch::new(setup, &resources, entry));
        let dispatches = dispatches.collect::<Result<_>>()?;
        let draw = plan.draws().then(|| Draw::new(setup, &resources, plan)).transpose()?;
        setup.gpu.check()?;
        Ok(Self { setup, resources, dispatches, draw })
    }

    /// Runs once, from the inputs as given.
    fn execute(&self) -> Result<Result<Log, ReadError>> {
        let Setup { gpu, debugger, .. } = self.setup;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.resources.reset(&gpu.queue, &mut encoder);
        self.dispatches.iter().for_each(|dispatch| dispatch.encode(debugger, &mut encoder));
        self.draw.iter().for_each(|draw| draw.encode(debugger, &mut encoder));
        let commands = encoder.finish();
        gpu.check()?;
        debugger.submit([commands]);
        gpu.check()?;
        Ok(debugger.read())
    }

    /// Does what `--print` and `--save` ask.
    fn collect(&self, log: &mut Log, saves: &[(&Texture, &Path)]) -> Result<()> {
        for name in &self.setup.args.print {
            for (label, buffer) in self.resources.buffers_named(name) {
                let bytes = self.setup.gpu.download(&buffer.gpu, self.setup.options.deadline)?;
                log.push_buffer(Buffer::new(label, buffer.shape.clone(), &bytes).context("the buffer is too short")?);
            }
        }
        saves.iter().try_for_each(|(texture, path)| texture.save(self.setup, path))
    }

    fn texture_to_save<'s>(&self, argument: &'s str) -> Result<(&Texture, &'s Path)> {
        let targets = self.draw.iter().flat_map(Draw::targets);
        let choices: Vec<_> = targets.chain(self.resources.storage_textures()).collect();
        let list = choices.iter().map(|texture| texture.name.as_str()).collect::<Vec<_>>().join(", ");
        ensure!(!choices.is_empty(), "--save {argument}: this run has no render target and no storage texture");
        let (texture, path) = match argument.split_once('=') {
            Some((name, path)) if name.chars().all(|c| c.is_alphanumeric() || c == '_') => {
                let texture = choices.iter().find(|texture| texture.name == name);
                (texture.with_context(|| format!("--save {argument}: there is no `{name}`; choose from {list}"))?, path)
            }
            _ if choices.len() == 1 || self.draw.is_some() => (&choices[0], argument),
            _ => bail!("--save {argument}: write NAME={argument}, with one of {list}"),
        };
        ensure!(files::has_extension(path.as_ref(), "png"), "--save {argument}: the file must end in .png");
        picture::check_format(texture.format()).with_context(|| format!("--save {argument}"))?;
        Ok((texture, path.as_ref()))
    }
}

/// Refuses a name that is given twice, or is not among the `known` ones.
fn check_names<'a>(
    flag: &str,
    given: impl IntoIterator<Item = &'a String>,
    noun: &str,
    known: &[impl AsRef<str>],
) -> Result<()> {
    let known: Vec<_> = known.iter().map(AsRef::as_ref).collect();
    let mut seen = Vec::new();
    for name in given {
        ensure!(!known.is_empty(), "{flag} {name}: the shader has no {noun}");
        ensure!(
            known.contains(&name.as_str()),
            "{flag} {name}: no {noun} has this name; choose from {}",
            known.join(", ")
        );
        ensure!(!seen.contains(&name), "{flag} {name} is given twice");
        seen.push(name);
    }
    Ok(())
}
