//! The `wgsl-dbg` program: rewrites and runs shaders without a host program.

mod args;
mod bench;
mod dap;
mod files;
mod gpu;
mod layout;
mod outcome;
mod output;
mod run;
mod watch;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use wgsl_dbg::report;

use args::{Cli, Command, ShaderArgs, ViewArgs};
use outcome::Outcome;

/// naga recurses over a shader, and wgpu runs it again on whatever the rewriter lets through.
const STACK_BYTES: usize = 256 << 20;

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let outcome = stacker::grow(STACK_BYTES, || match command {
        Command::Instrument(args) => instrument(&args),
        Command::Run(args) if args.watch => watch::watch(&args),
        Command::Run(args) => run::run(&args),
        Command::Layout(args) => layout::layout(&args).map(|()| Outcome::Passed),
        Command::View(args) => view(&args),
        Command::Dap => dap::serve().map(|()| Outcome::Passed),
        Command::Bench(args) => bench::bench(&args),
    });
    match outcome {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::from(1),
        Err(error) => {
            output::error(format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn instrument(args: &ShaderArgs) -> Result<Outcome> {
    let options = args.options()?;
    let shader = wgsl_dbg::instrument_wgsl_with(&files::name(&args.file), &files::read_text(&args.file)?, &options)?;
    output::to_stdout(|out| out.write_all(shader.wgsl().as_bytes()))?;
    shader.warnings().iter().for_each(output::note);
    if let Some(binding) = shader.binding() {
        output::note(format_args!("the log is at @group({}) @binding({})", binding.group, binding.binding));
    }
    Ok(Outcome::Passed)
}

fn view(args: &ViewArgs) -> Result<Outcome> {
    files::check_outputs(&[&args.capture], args.output.as_deref().as_slice())?;
    let log = report::load(files::open_text(&args.capture)?).with_context(|| files::name(&args.capture))?;
    match &args.output {
        Some(path) => {
            report::save(&log, path)?;
            output::failures(&log);
        }
        None => output::show(&log, args.format)?,
    }
    Ok(Outcome::of(&log))
}
