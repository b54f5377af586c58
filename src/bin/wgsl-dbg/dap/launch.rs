//! Gets the steps: runs a shader, or opens a capture.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use serde::Deserialize;
use wgsl_dbg::{Filter, Kind, Log, report};

use super::client::Client;
use crate::args::RunArgs;
use crate::{files, run};

/// The most prints and failures that go to the console.
const MOST_LINES: usize = 500;

/// The arguments of `launch`.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Launch {
    pub program: PathBuf,
    #[serde(default)]
    args: Vec<String>,
    cwd: Option<PathBuf>,
    #[serde(default)]
    pub stop_on_entry: bool,
    #[serde(default)]
    pub no_debug: bool,
}

#[derive(Parser)]
#[command(name = "wgsl-dbg run")]
struct Flags {
    #[command(flatten)]
    run: RunArgs,
}

impl Launch {
    pub fn log(&self, client: &mut Client) -> Result<Log> {
        if let Some(folder) = &self.cwd {
            std::env::set_current_dir(folder).with_context(|| format!("cannot work in {}", folder.display()))?;
        }
        ensure!(!files::is_stdin(&self.program), "`program` must be a file");
        let log = match files::has_extension(&self.program, "jsonl") {
            true => report::load(files::open_text(&self.program)?).with_context(|| files::name(&self.program))?,
            false => self.record(client)?,
        };
        let mut said = log.records().filter(|record| record.kind() != Kind::Step);
        for record in said.by_ref().take(MOST_LINES) {
            client.say(if record.kind().is_failure() { "stderr" } else { "stdout" }, record);
        }
        if let more @ 1.. = said.count() {
            client.say("console", format_args!("... and {more} more records"));
        }
        log.dropped().iter().for_each(|dropped| client.say("console", dropped));
        log.buffers().iter().for_each(|buffer| client.say("stdout", buffer.message()));
        log.notes().iter().for_each(|note| client.say("console", format_args!("note: {note}")));
        Ok(log)
    }

    fn record(&self, client: &mut Client) -> Result<Log> {
        let fixed = ["run".as_ref(), "--set=steps".as_ref(), self.program.as_os_str()];
        let flags = Flags::try_parse_from(fixed.into_iter().chain(self.args.iter().map(AsRef::as_ref)));
        let mut args = flags.context("in `args`")?.run;
        ensure!(!args.inputs().into_iter().any(files::is_stdin), "standard input is the editor's; give a file");
        let log = run_once(&args, client)?;

        // With no filter, whoever fails is of more interest than whoever ran first.
        let misses_failures = log.failures().all(|failure| failure.depth().is_none());
        let first = log.failures().next().map(|failure| failure.invocation());
        match first.filter(|_| misses_failures) {
            Some(failed) if args.shader.options()?.filter == Filter::default() => {
                client.say("console", format_args!("{failed} failed, so the shader is run again to record it"));
                let coordinates: Vec<_> = failed.coordinates().iter().map(u32::to_string).collect();
                args.shader.set.push(format!("invocation={}", coordinates.join(",")));
                run_once(&args, client)
            }
            _ => Ok(log),
        }
    }
}

fn run_once(args: &RunArgs, client: &mut Client) -> Result<Log> {
    let ran = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run::execute(args)));
    let ran = ran.map_err(|_| anyhow!("wgpu panicked on this shader; `wgsl-dbg run` shows where"))??;
    ran.broken.iter().for_each(|error| client.say("stderr", format_args!("error: {error}")));
    ran.saved
        .iter()
        .filter_map(|it| it.as_ref().err())
        .for_each(|it| client.say("stderr", format_args!("error: {it:#}")));
    Ok(ran.log)
}
