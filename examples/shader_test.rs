//! Tests a shader function with `cargo test`: asserts in WGSL, and a snapshot of what it prints.
//!
//! `cargo test --example shader_test`

use std::error::Error;

use wgsl_dbg::{Debugger, Log, wgpu};

/// The code under test, as it ships.
const LIBRARY: &str = r#"
fn hue_to_rgb(hue: f32) -> vec3f {
    return saturate(abs(fract(hue + vec3f(3.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0);
}
"#;

/// Runs `body` once for each `i` below `cases`, with the library in scope.
fn run(cases: u32, body: &str) -> Result<Log, Box<dyn Error>> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let dbg = Debugger::new(&device, &queue)?;

    let test =
        format!("@compute @workgroup_size(1) fn test(@builtin(workgroup_id) id: vec3u) {{ let i = id.x; {body} }}");
    let module = dbg.create_shader_module("hue.wgsl", &format!("{LIBRARY}{test}"))?;
    let pipeline = dbg.create_compute_pipeline(&module.compute_descriptor(None))?;

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = dbg.compute_pass(&mut encoder, &Default::default());
    pass.set_pipeline(&pipeline);
    pass.dispatch_workgroups(cases, 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);
    Ok(dbg.read()?)
}

const PRINT_SIXTHS: &str = r#"console.log("%u/6 is %.2f", i, hue_to_rgb(f32(i) / 6.0));"#;

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", run(6, PRINT_SIXTHS)?);
    Ok(())
}

#[test]
fn every_hue_is_fully_saturated() -> Result<(), Box<dyn Error>> {
    let body = "let rgb = hue_to_rgb(f32(i) / 1000.0);
        console.assert(max(rgb.r, max(rgb.g, rgb.b)) - min(rgb.r, min(rgb.g, rgb.b)) > 0.999, rgb);";
    Ok(run(1000, body)?.ensure_ok()?)
}

#[test]
fn a_false_claim_fails_with_its_count() -> Result<(), Box<dyn Error>> {
    let log = run(6, "console.assert(hue_to_rgb(f32(i) / 6.0).r > 0.5, i);")?;
    assert_eq!(log.ensure_ok().unwrap_err().count, 3);
    Ok(())
}

#[test]
fn the_sixths_are_the_primaries_and_secondaries() -> Result<(), Box<dyn Error>> {
    insta::assert_snapshot!(run(6, PRINT_SIXTHS)?, @r"
    -- pass 0, dispatch 0
    hue.wgsl:5 [0,0,0] 0/6 is (1.00, 0.00, 0.00)
    hue.wgsl:5 [1,0,0] 1/6 is (1.00, 1.00, 0.00)
    hue.wgsl:5 [2,0,0] 2/6 is (0.00, 1.00, 0.00)
    hue.wgsl:5 [3,0,0] 3/6 is (0.00, 1.00, 1.00)
    hue.wgsl:5 [4,0,0] 4/6 is (0.00, 0.00, 1.00)
    hue.wgsl:5 [5,0,0] 5/6 is (1.00, 0.00, 1.00)
    ");
    Ok(())
}
