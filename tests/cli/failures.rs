//! Exit statuses, and what is said with them.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use crate::support::{assert_holds, compute, finish, shader};

#[test]
fn a_failed_assert_gives_status_one_and_keeps_the_rest() {
    let folder = compute(
        "@group(0) @binding(0) var<storage, read_write> x: u32;",
        r#"console.assert(x == 0u, "x is", x); x += 1u;"#,
    );
    folder.run("").with_status(0);
    let ended = folder.run("--buffer x=4 --print x").with_status(1);
    assert_holds(&ended.stdout, "x is 4");
    assert_holds(&ended.stdout, "x = 5\n");
}

#[test]
fn a_mistake_in_the_shader_is_shown_in_its_line() {
    let folder = shader("@compute @workgroup_size(1) fn main() {\r\n    console.log(\"é\", nowhere);\r\n}");
    folder.refuses(&[("", "s.wgsl:2:22"), ("", "console.log(\"é\", nowhere);")]);
    shader("fn helper() {}").refuses(&[("", "no entry point")]);
    folder.write("s.wgsl", b"// fine\n// caf\xe9\n");
    folder.refuses(&[("", "s.wgsl:2: this is not UTF-8")]);
    assert_holds(&finish(&mut folder.program("run absent.wgsl")).with_status(2).stderr, "cannot read absent.wgsl");
}

#[test]
fn what_the_device_cannot_do_is_bad_input() {
    shader("@compute @workgroup_size(4096) fn main() {}").refuses(&[("", "4096")]);
    compute("enable subgroups;", "console.log(subgroupAdd(1u));").refuses(&[("", "enable subgroups;")]);
    let folder = compute("@group(99) @binding(0) var<uniform> u: u32;", "_ = u;");
    folder.refuses(&[("", "group index 99"), ("--adapter no-such-thing", "the adapters are")]);
    let ended = finish(folder.program("run s.wgsl").env("WGPU_BACKEND", "noop")).with_status(2);
    assert_holds(&ended.stderr, "no usable adapter");
}

#[test]
fn a_bad_setting_lists_the_choices() {
    let folder = compute("", "");
    folder.refuses(&[("--set levle=warn", "level"), ("--set level=loud", "debug, info, warn or error")]);
    assert_holds(&finish(folder.program("run s.wgsl").env("WGSL_DBG", "levle=warn")).with_status(2).stderr, "WGSL_DBG");
}

#[test]
fn names_cannot_steer_the_terminal() {
    let stderr = compute("", "").run("--len \x1b[2J=1").with_status(2).stderr;
    assert_holds(&stderr, "\\u{1b}[2J");
}

#[test]
fn the_deadline_ends_the_program_with_a_message() {
    // Each trip waits for the last, so this takes a tenth of a second at least, and some seconds at most.
    let folder = compute(
        "@group(0) @binding(0) var<storage, read_write> x: u32;",
        "var v = x; for (var i = 0u; i < 100000000u; i++) { v = (v ^ (v >> 7u)) * 1664525u + i; } x = v;",
    );
    let ended = folder.run("--set loop_budget=off --set deadline=1ms --print x").with_status(1);
    assert_holds(&ended.stderr, "deadline");
    assert_holds(&ended.stderr, "main");
    assert!(!ended.stdout.contains("x ="), "{ended:?}");
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = compute("", "console.log(1);");
    for format in ["text", "jsonl"] {
        let mut command = folder.program(&format!("run s.wgsl --dispatch 50000 --format {format}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(0));
        let stderr = String::from_utf8(output.stderr).unwrap().to_lowercase();
        assert!(!stderr.contains("pipe") && !stderr.contains("panic"), "{stderr}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_not_quiet() {
    let folder = compute("", "console.log(1);");
    let ended = finish(folder.program("run s.wgsl").stdout(std::fs::File::create("/dev/full").unwrap()));
    assert_holds(&ended.with_status(2).stderr, "cannot write the output");
}
