//! Rewrite a shader, snapshot the result, run it, and read its log.
//!
//! `cargo run --example instrument`, or `cargo test --example instrument`

use std::error::Error;

use wgsl_dbg::{Debugger, Instrumented, Log, instrument_wgsl, wgpu};

const SQUARES: &str = r#"@compute @workgroup_size(3)
fn main(@builtin(local_invocation_index) i: u32) {
    console.log("square", i * i);
}"#;

fn run(shader: Instrumented) -> Result<Log, Box<dyn Error>> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;

    let dbg = Debugger::new(&device, &queue)?;
    let module = dbg.create_instrumented_module(shader);
    let pipeline = dbg.create_compute_pipeline(&module.compute_descriptor(None))?;

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = dbg.compute_pass(&mut encoder, &Default::default());
    pass.set_pipeline(&pipeline);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);
    Ok(dbg.read()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", run(instrument_wgsl(SQUARES)?)?);
    Ok(())
}

#[test]
fn the_shader_that_was_snapshotted_is_the_one_that_runs() -> Result<(), Box<dyn Error>> {
    let shader = instrument_wgsl(SQUARES)?;
    insta::assert_snapshot!("squares", shader.wgsl());
    insta::assert_snapshot!(run(shader)?, @r"
    -- pass 0, dispatch 0
    shader.wgsl:3 [0,0,0] square 0
    shader.wgsl:3 [1,0,0] square 1
    shader.wgsl:3 [2,0,0] square 4
    ");
    Ok(())
}
