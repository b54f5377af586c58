//! The `cursor` example in a real window, on an X server of its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// Ends a process when the test does.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn the_example_presents_frames_and_prints_the_pixel_under_the_cursor() {
    let server = Command::new("Xvfb").args(["-displayfd", "1", "-nolisten", "tcp"]).stdout(Stdio::piped()).spawn();
    let mut server = Running(server.expect("this test needs Xvfb"));
    let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let display = format!(":{number}");

    // Cargo builds the examples beside the directory of the tests.
    let example = std::env::current_exe().unwrap().parent().unwrap().with_file_name("examples").join("cursor");
    let example =
        Command::new("timeout").arg("120").arg(example).env("DISPLAY", &display).stdout(Stdio::piped()).spawn();
    let mut example = Running(example.unwrap());
    let mut lines = BufReader::new(example.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("Move the cursor")), "the example presented nothing");

    // Without a window manager, the window is at the screen's origin.
    let mut frames = Vec::new();
    for (x, y, expected) in [(64, 128, "[64,128] uv (0.25, 0.5)"), (192, 32, "[192,32] uv (0.75, 0.125)")] {
        let mut xdotool = Command::new("xdotool");
        xdotool.args(["mousemove", &x.to_string(), &y.to_string()]).env("DISPLAY", &display);
        assert!(xdotool.status().expect("this test needs xdotool").success());
        let line = lines.find(|line| line.contains(expected)).expect("the pixel was not printed");
        let (frame, _) = line.strip_prefix("frame ").unwrap().split_once(' ').unwrap();
        frames.push(frame.parse::<u64>().unwrap());
    }
    assert!(0 < frames[0] && frames[0] < frames[1], "presenting ends a frame: {frames:?}");
}
