//! Whatever FXC and DXC compile plain, they must compile instrumented. `scripts/test-direct3d` runs this.

#[allow(dead_code, reason = "nothing is run here")]
#[path = "../shared/fixture.rs"]
mod fixture;
mod hlsl;
#[path = "../shared/vello.rs"]
mod vello;
mod wine;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use clap::Parser;
use fixture::Fixture;
use naga::ShaderStage;
use wine::{Compiler, Hlsl, Target, Wine};

/// The folders of fixtures that naga refuses.
const NOT_FOR_NAGA: [&str; 2] = ["errors", "beyond_naga"];

/// FXC is slow on large shaders with a print in each function, so it gets them only if `--only` asks.
const SLOW_ON_FXC: [&str; 5] = [
    "vello/coarse+prints",
    "vello/flatten+prints",
    "vello/fine_area+prints",
    "vello/fine_msaa8+prints",
    "vello/fine_msaa16+prints",
];

/// Rewrites shaders, and compiles them with FXC and DXC as wgpu would.
#[derive(Parser)]
#[command(bin_name = "scripts/test-direct3d")]
struct Args {
    /// The shaders. By default, the fixtures and vello's.
    files: Vec<PathBuf>,
    /// Settings to rewrite with, as in `WGSL_DBG`. Repeat it for several runs. Without it, there is a run with no
    /// settings and one with every check, from which vello is spared: FXC takes too long over it.
    #[arg(long = "set", value_name = "SETTINGS")]
    settings: Vec<String>,
    /// Only the shaders whose name has this text, such as `print/` or `vello/fine`.
    #[arg(long, value_name = "TEXT", default_value = "")]
    only: String,
    /// The compilers. `-debug` has the flags of a debug build of wgpu.
    #[arg(long, value_delimiter = ',', default_value = "fxc,fxc-debug,dxc,dxc-debug", value_parser = target)]
    compilers: Vec<Target>,
    /// Leaves out wgpu's bounds on loops and indices, as a trusted module does.
    #[arg(long)]
    unchecked: bool,
}

fn target(name: &str) -> Result<Target, &'static str> {
    Target::ALL.into_iter().find(|target| target.to_string() == name).ok_or("no such compiler")
}

/// One entry point of one shader, under some settings, for one compiler.
struct Job {
    title: String,
    target: Target,
    wgsl: String,
    instrumented: Result<Hlsl, String>,
    plain: Result<Hlsl, String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Compiled,
    /// The compiler refuses the plain shader too.
    Excused,
    Failed,
}

fn main() -> ExitCode {
    let args = Args::parse();
    let mut jobs = match jobs(&args) {
        Ok(jobs) => jobs,
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::from(2);
        }
    };
    // They are taken from the end: the longest first, so that the cores finish together.
    jobs.sort_by_key(|job| job.instrumented.as_ref().map_or(0, |hlsl| hlsl.text.len()));
    let (queue, verdicts, plain) = (Mutex::new(jobs), Mutex::new(Vec::new()), Mutex::default());
    let next = || queue.lock().unwrap().pop();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                let mut wine = Wine::start();
                assert_compilers_work(&mut wine, &args.compilers);
                while let Some(job) = next() {
                    let verdict = judge(&mut wine, job, &plain);
                    verdicts.lock().unwrap().push(verdict);
                }
            });
        }
    });
    let verdicts = verdicts.into_inner().unwrap();
    let [compiled, excused, failed] = [Verdict::Compiled, Verdict::Excused, Verdict::Failed]
        .map(|wanted| verdicts.iter().filter(|verdict| **verdict == wanted).count());
    println!("{compiled} compiled, {failed} failed, {excused} refused even when plain");
    ExitCode::from(u8::from(failed > 0 || verdicts.is_empty()))
}

/// A broken compiler would refuse every plain shader, and so excuse everything. Wine's own FXC does.
fn assert_compilers_work(wine: &mut Wine, targets: &[Target]) {
    let source = "@group(0) @binding(0) var<storage, read_write> n: atomic<u32>;
        @compute @workgroup_size(2) fn main() { atomicAdd(&n, 1u); }";
    let module = fixture::compile(&Fixture::new("sample", source).rewrite());
    for &target in targets {
        let mut hlsl = hlsl::translate(&module, (ShaderStage::Compute, "main"), None, target.compiler, true).unwrap();
        assert_eq!(wine.compile(target, &hlsl), Ok(()), "{target} does not work");
        hlsl.text += "nonsense";
        assert!(wine.compile(target, &hlsl).is_err(), "{target} accepts nonsense");
    }
}

fn shaders(files: &[PathBuf]) -> Result<Vec<Fixture>, String> {
    let read = |name: &Path, path: &Path| match std::fs::read_to_string(path) {
        Ok(source) => Ok(Fixture::new(&name.to_string_lossy(), &source)),
        Err(error) => Err(format!("cannot read {}: {error}", path.display())),
    };
    if !files.is_empty() {
        return files.iter().map(|path| read(path, path)).collect();
    }
    let (fixtures, mut shaders) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures"), Vec::new());
    let inside = |folder: &Path| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    for folder in inside(&fixtures).filter(|folder| !NOT_FOR_NAGA.iter().any(|name| folder.ends_with(name))) {
        for path in inside(&folder).filter(|path| path.extension().is_some_and(|extension| extension == "wgsl")) {
            shaders.push(read(path.strip_prefix(&fixtures).unwrap(), &path)?);
        }
    }
    for (name, plain, printing) in vello::shaders() {
        shaders.push(Fixture::new(&format!("vello/{name}"), &plain));
        shaders.push(Fixture::new(&format!("vello/{name}+prints"), &printing));
    }
    Ok(shaders)
}

fn jobs(args: &Args) -> Result<Vec<Job>, String> {
    let mut jobs = Vec::new();
    for fixture in shaders(&args.files)?.iter().filter(|fixture| fixture.name.contains(&args.only)) {
        let rewrite = |settings: &str| {
            let mut options = fixture.options.clone();
            settings.split_whitespace().try_for_each(|one| options.apply(one)).map_err(|error| error.to_string())?;
            wgsl_dbg::instrument_wgsl_with(&fixture.name, &fixture.source, &options).map_err(|error| error.to_string())
        };
        let plain = fixture::compile(&rewrite("off")?);
        let mut seen = Vec::new();
        let usual = ["", "check=all,overflow"].map(str::to_owned);
        let usual = if fixture.name.starts_with("vello/") { &usual[..1] } else { &usual };
        for settings in if args.settings.is_empty() { usual } else { &args.settings } {
            let shader = rewrite(settings)?;
            if seen.iter().any(|text| text == shader.wgsl()) {
                continue;
            }
            seen.push(shader.wgsl().to_owned());
            let module = fixture::compile(&shader);
            for entry in &plain.0.entry_points {
                let entry_point = (entry.stage, &*entry.name);
                let is_spared = |target: &&Target| {
                    target.compiler == Compiler::Fxc && args.only.is_empty() && SLOW_ON_FXC.contains(&&*fixture.name)
                };
                jobs.extend(args.compilers.iter().filter(|target| !is_spared(target)).map(|&target| Job {
                    title: format!("{} {} {settings} {target}", fixture.name, entry.name).replace("  ", " "),
                    target,
                    wgsl: shader.wgsl().to_owned(),
                    instrumented: hlsl::translate(
                        &module,
                        entry_point,
                        shader.binding(),
                        target.compiler,
                        !args.unchecked,
                    ),
                    plain: hlsl::translate(&plain, entry_point, None, target.compiler, !args.unchecked),
                }));
            }
        }
    }
    Ok(jobs)
}

/// Compiles the plain shader only if the instrumented one fails. `accepted` has the plain ones already tried.
fn judge(wine: &mut Wine, job: Job, accepted: &Mutex<HashMap<(Target, Hlsl), bool>>) -> Verdict {
    let start = Instant::now();
    let result = job.instrumented.as_ref().map_err(String::clone).and_then(|hlsl| wine.compile(job.target, hlsl));
    if start.elapsed() > Duration::from_secs(10) {
        println!("slow: {} took {:.0?}", job.title, start.elapsed());
    }
    let Err(errors) = result else { return Verdict::Compiled };
    let plain_compiles = job.plain.is_ok_and(|hlsl| {
        let key = (job.target, hlsl);
        let known = accepted.lock().unwrap().get(&key).copied();
        let compiles = known.unwrap_or_else(|| wine.compile(key.0, &key.1).is_ok());
        accepted.lock().unwrap().insert(key, compiles);
        compiles
    });
    if !plain_compiles {
        println!("refused even when plain: {}", job.title);
        return Verdict::Excused;
    }

    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("direct3d");
    let file = folder.join(job.title.replace(|c: char| !c.is_alphanumeric(), "_"));
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(file.with_extension("wgsl"), job.wgsl).unwrap();
    std::fs::write(file.with_extension("hlsl"), job.instrumented.map(|hlsl| hlsl.text).unwrap_or_default()).unwrap();
    let (errors, warnings): (Vec<_>, Vec<_>) = errors.lines().partition(|line| !line.contains("warning"));
    let shown = [errors, warnings].concat().into_iter().take(6).collect::<Vec<_>>().join("\n  ");
    println!("FAILED: {}\n  {shown}\n  see {}.{{wgsl,hlsl}}", job.title, file.display());
    Verdict::Failed
}
