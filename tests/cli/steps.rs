//! Steps in an editor and on the page, which Node's tests drive.

use std::process::Command;

use crate::support::{PROGRAM, finish};

fn node(script: &str) {
    let mut command = Command::new("node");
    command.arg(script).current_dir(env!("CARGO_MANIFEST_DIR")).env("WGSL_DBG_PROGRAM", PROGRAM).env_remove("WGSL_DBG");
    finish(&mut command).with_status(0);
}

#[test]
fn the_adapter_works_with_vs_codes_test_client() {
    node("tests/editor/adapter.test.js");
}

#[test]
fn the_stepper_works_in_chromium() {
    node("tests/page/steps.test.js");
}
