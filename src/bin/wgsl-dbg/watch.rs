//! `run --watch`.

use std::{
    env,
    io::{self, IsTerminal},
    path::Path,
    process::{Command, Stdio},
    thread::sleep,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};

use crate::{args::RunArgs, files, outcome::Outcome, output};

const INTERVAL: Duration = Duration::from_millis(50);

/// Each run is a process of its own, so that no lost device or stuck driver outlives it.
pub fn watch(args: &RunArgs) -> Result<Outcome> {
    let shader = args.shader.file.as_path();
    ensure!(!files::is_stdin(shader), "--watch needs a file, not standard input");
    files::open(shader)?;
    let paths = args.inputs();
    let program = env::current_exe().context("cannot find this program, to run it again")?;
    loop {
        let before = stamps(&paths);
        if !run_once(&program).context("cannot run the shader")? {
            return Ok(Outcome::Passed);
        }
        output::status(format_args!("-- watching {}; Ctrl-C stops", shader.display()));
        // An editor may save in several steps, so wait for the files to come to rest.
        let mut last = before.clone();
        loop {
            sleep(INTERVAL);
            let now = stamps(&paths);
            if now != before && now == last {
                break;
            }
            last = now;
        }
    }
}

/// Whether anyone still reads the output.
fn run_once(program: &Path) -> io::Result<bool> {
    let stdout = if io::stdout().is_terminal() { Stdio::inherit() } else { Stdio::piped() };
    let arguments = env::args_os().skip(1).filter(|argument| argument != "--watch");
    let mut child = Command::new(program).args(arguments).stdout(stdout).spawn()?;
    let copied = child.stdout.take().map_or(Ok(0), |mut lines| io::copy(&mut lines, &mut io::stdout()));
    let status = child.wait()?;
    if status.code().is_none() {
        output::error(format_args!("the run ended with {status}"));
    }
    match copied {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        copied => copied.map(|_| true),
    }
}

fn stamps(paths: &[&Path]) -> Vec<Option<(SystemTime, u64)>> {
    let stamp = |path: &&Path| path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
    paths.iter().map(stamp).collect()
}
