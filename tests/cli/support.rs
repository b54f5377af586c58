//! A folder to run the program in.

use std::{fs, path::PathBuf, process::Command};

use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_wgsl-dbg");

/// A temporary folder that holds the shader `s.wgsl`.
pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Ended {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn shader(source: &str) -> Folder {
    let folder = Folder(tempfile::tempdir().unwrap());
    folder.write("s.wgsl", source);
    folder
}

/// A shader with one invocation.
pub fn compute(declarations: &str, body: &str) -> Folder {
    shader(&format!("{declarations}\n@compute @workgroup_size(1) fn main() {{ {body} }}"))
}

impl Folder {
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env_remove("WGSL_DBG").env_remove("CLICOLOR_FORCE");
        command
    }

    /// The program, with arguments that are split at spaces.
    pub fn program(&self, arguments: &str) -> Command {
        let mut command = self.command(PROGRAM);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Ended {
        finish(&mut self.program(&format!("run s.wgsl {arguments}")))
    }

    /// The records of a run that must succeed.
    #[track_caller]
    pub fn records(&self, arguments: &str) -> Vec<Value> {
        let ended = self.run(&format!("--format jsonl {arguments}")).with_status(0);
        ended.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn messages(&self, arguments: &str) -> Vec<String> {
        self.records(arguments).iter().map(|record| record["message"].as_str().unwrap().into()).collect()
    }

    /// Checks that each run is refused as bad input, with this in its message.
    #[track_caller]
    pub fn refuses(&self, cases: &[(&str, &str)]) {
        for (arguments, cause) in cases {
            let ended = self.run(arguments).with_status(2);
            assert_holds(&ended.stderr, cause);
            assert_eq!(ended.stdout, "", "{arguments}");
        }
    }

    pub fn write_png(&self, name: &str, width: u32, color: png::ColorType, depth: png::BitDepth, bytes: &[u8]) {
        let height = bytes.len() as u32 * 8 / (width * color.samples() as u32 * depth as u32);
        let mut encoder = png::Encoder::new(fs::File::create(self.path(name)).unwrap(), width, height);
        encoder.set_color(color);
        encoder.set_depth(depth);
        encoder.write_header().unwrap().write_image_data(bytes).unwrap();
    }

    /// The width and the RGBA pixels.
    pub fn read_png(&self, name: &str) -> (u32, Vec<[u8; 4]>) {
        let file = std::io::Cursor::new(fs::read(self.path(name)).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width;
        (width, bytes.as_chunks().0.to_vec())
    }
}

pub fn finish(command: &mut Command) -> Ended {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ended { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

impl Ended {
    #[track_caller]
    pub fn with_status(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "stdout:\n{:.2000}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }
}

#[track_caller]
pub fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text:.4000}");
}
