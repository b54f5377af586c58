//! `wgsl-dbg bench`.

use anyhow::Result;
use wgsl_dbg::characterise;

use crate::{
    args::{BenchArgs, BenchFormat},
    gpu::Gpu,
    outcome::Outcome,
    output,
};

pub fn bench(args: &BenchArgs) -> Result<Outcome> {
    let gpu = Gpu::open(&args.adapter, "")?;
    let figures = characterise::device(&gpu.device, &gpu.queue, output::status);
    gpu.check()?;
    let figures = match figures {
        Ok(figures) => figures,
        Err(error) => {
            output::error(error);
            return Ok(Outcome::Failed);
        }
    };
    output::to_stdout(|out| match args.format {
        BenchFormat::Text => write!(out, "{figures}"),
        BenchFormat::Json => {
            serde_json::to_writer_pretty(&mut *out, &figures)?;
            writeln!(out)
        }
    })?;
    Ok(Outcome::Passed)
}
