//! `run --watch`.

use std::{
    io::{BufRead, BufReader},
    process::Child,
    sync::mpsc,
    time::Duration,
};

use crate::support::{assert_holds, shader};

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn it_runs_on_every_save_and_survives_a_mistake() {
    let source = |value: &str| {
        format!(
            "@group(0) @binding(0) var<uniform> u: u32; @compute @workgroup_size(1) fn main() {{ dbg_u32({value}); }}"
        )
    };
    let folder = shader(&source("u"));
    folder.write("u.json", "1");
    let (reader, writer) = std::io::pipe().unwrap();
    let mut command = folder.program("run s.wgsl --watch --buffer u=@u.json");
    let _running = Running(command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap());
    drop(command);
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || BufReader::new(reader).lines().try_for_each(|line| sender.send(line.unwrap())));
    let next_run = || -> String {
        let next_line = || lines.recv_timeout(Duration::from_secs(120)).expect("the watcher fell silent");
        std::iter::repeat_with(next_line).take_while(|line| !line.starts_with("-- watching")).collect()
    };

    assert_holds(&next_run(), "u = 1");
    folder.write("s.wgsl", source("nowhere"));
    assert_holds(&next_run(), "s.wgsl:1:");
    // As editors do: write another file, then move it into place.
    folder.write("new", source("u + 1"));
    std::fs::rename(folder.path("new"), folder.path("s.wgsl")).unwrap();
    assert_holds(&next_run(), "u + 1 = 2");
    folder.write("u.json", "41");
    assert_holds(&next_run(), "u + 1 = 42");
}
