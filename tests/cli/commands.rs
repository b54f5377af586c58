//! `instrument`, `view`, the formats and `--repeat`.

use std::fs;

use crate::support::{assert_holds, compute, finish, shader};

const SQUARES: &str = "@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
    console.log(\"square\", id.x * id.x);
    console.assert(id.x < 5000u, \"late\");
}";

#[test]
fn instrument_prints_what_the_library_gives() {
    let folder = shader(SQUARES);
    let ended = finish(&mut folder.program("instrument s.wgsl --set binding=2,9")).with_status(0);
    let options = "binding=2,9".parse().unwrap();
    assert_eq!(ended.stdout, wgsl_dbg::instrument_wgsl_with("s.wgsl", SQUARES, &options).unwrap().wgsl());
    assert_holds(&ended.stderr, "@group(2) @binding(9)");

    let piped = finish(folder.program("instrument - --set off").stdin(fs::File::open(folder.path("s.wgsl")).unwrap()));
    assert_holds(&piped.stdout, "fn main");
    assert!(!piped.stdout.contains("console") && !piped.stdout.contains("@binding"), "{piped:?}");
}

#[test]
fn the_demo_shader_sums_its_values() {
    let folder = shader(include_str!("../../fixtures/cli/scan.wgsl"));
    let text = folder.run("--buffer values=[3,1,4,1,5,9,2,6] --print values").with_status(0).stdout;
    assert_holds(&text, "s.wgsl:15 [0,0,0] stride 1 gives [3, 4, 5, 5, 6, 14, 11, 8]\n");
    assert_holds(&text, "values = [3, 4, 8, 9, 14, 23, 25, 31]\n");
}

#[test]
fn set_goes_on_top_of_the_variable() {
    let folder = shader(SQUARES);
    let mut command = folder.program("run s.wgsl --set invocation=3");
    let text = finish(command.env("WGSL_DBG", "invocation=1")).with_status(0).stdout;
    assert_eq!(text.lines().skip(1).collect::<Vec<_>>(), ["s.wgsl:2 [3,0,0] square 9"]);
}

#[test]
fn view_shows_a_capture_as_the_run_did() {
    let folder = shader(&format!("{SQUARES} @group(0) @binding(0) var<uniform> u: vec2i;"));
    for format in ["text", "jsonl", "table", "summary"] {
        let arguments = format!("--format {format} --set report=saved.jsonl --buffer u=[1,-2] --print u");
        let ran = folder.run(&arguments).with_status(0);
        assert_holds(&ran.stdout, "9");
        let viewed = finish(&mut folder.program(&format!("view saved.jsonl --format {format}"))).with_status(0);
        assert_eq!(viewed.stdout, ran.stdout, "{format}");
    }
    finish(&mut folder.program("view saved.jsonl -o page.html")).with_status(0);
    assert_holds(&fs::read_to_string(folder.path("page.html")).unwrap(), "<!doctype html>");

    let saved = fs::read_to_string(folder.path("saved.jsonl")).unwrap();
    folder.write("cut.jsonl", saved.lines().take(3).collect::<Vec<_>>().join("\n"));
    let stderr = finish(&mut folder.program("view cut.jsonl")).with_status(2).stderr;
    assert_holds(&stderr, "cut.jsonl");
    assert_holds(&stderr, "line");
}

#[test]
fn counts_follow_the_text_and_nothing_is_said_twice() {
    let folder = shader(&format!("{SQUARES} @group(0) @binding(0) var<uniform> u: u32;"));
    let text = folder.run("--set counts --set binding=0,1 --print u").with_status(0).stdout;
    assert_holds(&text, "4 | 2 |     console.log");
    assert_eq!(text.matches("u = 0").count(), 1, "{text}");
}

#[test]
fn a_report_that_cannot_be_written_does_not_cost_the_log() {
    let ended = shader(SQUARES).run("--set report=no/such/folder.html").with_status(2);
    assert_holds(&ended.stdout, "square 9");
    assert_holds(&ended.stderr, "no/such/folder.html");
}

#[test]
fn repeat_times_runs_that_all_start_alike() {
    let folder = compute(
        "@group(0) @binding(0) var<storage, read_write> given: u32; @group(0) @binding(1) var<storage, read_write> zero: u32;",
        "console.assert(given == 5u && zero == 0u); console.log(\"once\"); given += 1u; zero += 1u;",
    );
    let text = folder.run("--repeat 7 --buffer given=5 --print given").with_status(0).stdout;
    assert_eq!(text.matches("once").count(), 1, "{text}");
    for part in ["given = 6\n", "main: median ", "over 7 runs", "instrumented"] {
        assert_holds(&text, part);
    }
    assert!(!folder.run("--repeat 2 --set off").with_status(0).stdout.contains("instrumented"));
    assert_eq!(folder.messages("--repeat 2 --buffer given=5"), ["once"]);
}

/// `script`, from util-linux, gives the program a terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_colour_the_first_screens_and_every_failure() {
    let folder = shader(SQUARES);
    let line = format!("'{}' run s.wgsl --dispatch 1251", crate::support::PROGRAM);
    let mut command = folder.command("script");
    command.args(["-qec", &line, "/dev/null"]).env("TERM", "xterm").env_remove("NO_COLOR").env_remove("CLICOLOR");
    let shown = finish(&mut command).with_status(1).stdout;
    assert_eq!(shown.matches("square").count(), 500);
    assert_eq!(shown.matches("late").count(), 4);
    assert!(shown.contains("4504 more records") && shown.contains("\x1b["), "{shown}");

    let piped = folder.run("--dispatch 1251").with_status(1).stdout;
    assert_eq!(piped.matches("square").count(), 5004);
    assert!(!piped.contains('\x1b'));
}
