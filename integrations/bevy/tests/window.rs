//! The `cursor` example in a real window. `scripts/test-bevy` gives it an X server of its own.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

#[test]
fn the_example_logs_the_pixel_under_the_cursor_and_folds_its_repeats() {
    // Cargo builds the examples beside the directory of the tests.
    let example = std::env::current_exe().unwrap().parent().unwrap().with_file_name("examples").join("cursor");
    let mut example = Command::new("timeout").arg("600").arg(example).stderr(Stdio::piped()).spawn().unwrap();
    let mut seen = String::new();
    let mut lines = BufReader::new(example.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut comes =
        |wanted: &str| lines.by_ref().inspect(|line| seen += &format!("{line}\n")).any(|it| it.contains(wanted));

    // Without a window manager, the window is at the screen's origin.
    let xdotool = ["search", "--sync", "--onlyvisible", "--name", "cursor", "mousemove", "600", "300"];
    let is_moved = Command::new("timeout").args(["600", "xdotool"]).args(xdotool).status().unwrap().success();
    let is_heard = is_moved
        && ["shaders/rings.wesl:6 [600,300] uv (", "shaders/rings.wesl:6 repeats the frame before"]
            .into_iter()
            .all(&mut comes);
    // `timeout` passes the signal on.
    Command::new("kill").arg(example.id().to_string()).status().unwrap();
    example.wait().unwrap();
    assert!(is_heard, "{seen}");
}
