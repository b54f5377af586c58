//! FXC and DXC, in a Wine process that runs `compile.c`.

use std::fmt;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

/// FXC takes exponential time on some code. To a user, that is as bad as an error.
const TIME_LIMIT: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Compiler {
    Fxc,
    Dxc,
}

/// A compiler and its flags. A debug build of wgpu turns the optimiser off, which changes what is accepted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target {
    pub compiler: Compiler,
    pub debug: bool,
}

impl Target {
    pub const ALL: [Self; 4] = [
        Self { compiler: Compiler::Fxc, debug: false },
        Self { compiler: Compiler::Fxc, debug: true },
        Self { compiler: Compiler::Dxc, debug: false },
        Self { compiler: Compiler::Dxc, debug: true },
    ];

    fn program(self) -> &'static str {
        match self.compiler {
            Compiler::Fxc => "fxc",
            Compiler::Dxc => "dxc",
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.program(), if self.debug { "-debug" } else { "" })
    }
}

/// One entry point, ready to compile.
#[derive(PartialEq, Eq, Hash)]
pub struct Hlsl {
    pub text: String,
    pub entry_point: String,
    pub profile: String,
}

/// One Wine process, which serves many shaders. It is replaced when a compiler crashes or takes too long.
pub struct Wine {
    process: Child,
    answers: Receiver<String>,
}

impl Wine {
    pub fn start() -> Self {
        let variable = |name| std::env::var_os(name).expect("run this through scripts/test-direct3d");
        let mut command = Command::new(variable("WINE"));
        command.arg(variable("DIRECT3D_COMPILE")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().expect("cannot start Wine");
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let (sender, answers) = channel();
        std::thread::spawn(move || std::iter::from_fn(|| answer(&mut output)).try_for_each(|text| sender.send(text)));
        Self { process, answers }
    }

    /// Gives the compiler's errors, if it refuses the shader.
    pub fn compile(&mut self, target: Target, Hlsl { text, entry_point, profile }: &Hlsl) -> Result<(), String> {
        let (program, debug) = (target.program(), u8::from(target.debug));
        let request = format!("{program} {debug} {profile} {entry_point} {}\n{text}", text.len());
        // A process that has died gives no answer either.
        _ = self.process.stdin.as_mut().unwrap().write_all(request.as_bytes());
        let problem = match self.answers.recv_timeout(TIME_LIMIT) {
            Ok(errors) => return if errors.is_empty() { Ok(()) } else { Err(errors) },
            Err(RecvTimeoutError::Timeout) => format!("error: still compiling after {TIME_LIMIT:?}"),
            Err(RecvTimeoutError::Disconnected) => "error: the compiler crashed".to_owned(),
        };
        *self = Self::start();
        Err(problem)
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn answer(output: &mut BufReader<ChildStdout>) -> Option<String> {
    let mut length = String::new();
    output.read_line(&mut length).ok()?;
    let mut errors = vec![0; length.trim().parse().ok()?];
    output.read_exact(&mut errors).ok()?;
    Some(String::from_utf8_lossy(&errors).into_owned())
}
