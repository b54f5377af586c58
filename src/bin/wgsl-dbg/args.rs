//! The command line.

use std::{
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Context, Result, ensure};
use clap::{
    Args, Parser, Subcommand, ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};
use wgsl_dbg::{Options, report::Format};

use crate::files;

const AFTER_HELP: &str = "\
Exit status: 0; 1 when the shader reported a failure, passed the deadline or lost the device;
2 for bad input or no usable adapter.";

const SET_HELP: &str = "\
A setting, on top of those in WGSL_DBG. Repeat it for more.
  off                           make the calls no-ops
  level=warn  shader=REGEX  pass=REGEX
                                what prints
  invocation=X[,Y[,Z]]  workgroup=X[,Y[,Z]]  pixel=X,Y  vertex=N  instance=N
                                who prints; a number may be a range A..B
  log_size=64MiB                room for records
  shadow_size=128MiB            room for check=races
  loop_budget=N|off  deadline=5s
                                hang detection
  check=bounds,nan,division,input,races,overflow|all  watch=FUNCTION.NAME  counts
                                hunts that need no edit to the shader
  steps                         record every statement of the chosen invocations
  report=FILE                   also write .txt .md .json .jsonl .trace.json .html or .lcov
  binding=GROUP,BINDING         where `instrument` binds the log";

/// console.log, asserts, hang detection and profiling for WGSL shaders.
#[derive(Parser)]
#[command(name = "wgsl-dbg", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print a shader as it is after rewriting
    Instrument(ShaderArgs),
    /// Run a shader, with every resource that it declares, and print its log
    #[command(after_help = AFTER_HELP)]
    Run(Box<RunArgs>),
    /// Print the offsets, sizes, strides and padding of a shader's buffer types
    Layout(LayoutArgs),
    /// Show a log that was saved with report=FILE.jsonl
    View(ViewArgs),
    /// Step through a shader in an editor: the Debug Adapter Protocol, on standard input and output
    Dap,
    /// Measure what the device can do
    Bench(BenchArgs),
}

#[derive(Args)]
pub struct ShaderArgs {
    /// The WGSL file, or - for standard input
    pub file: PathBuf,
    /// A setting, such as workgroup=37 or check=all (--help lists them)
    #[arg(long, value_name = "KEY=VALUE", long_help = SET_HELP)]
    pub set: Vec<String>,
}

impl ShaderArgs {
    pub fn options(&self) -> Result<Options> {
        let mut options = Options::default().with_env().context("in WGSL_DBG")?;
        self.set.iter().try_for_each(|setting| options.apply(setting))?;
        Ok(options)
    }
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub shader: ShaderArgs,
    /// The entry point. Several compute ones run in the order given, before any draw
    #[arg(long, value_name = "NAME")]
    pub entry: Vec<String>,
    /// How many workgroups to dispatch: for every compute entry point, or for the one named [default: 1]
    #[arg(long, value_name = "[NAME=]X[,Y[,Z]]")]
    pub dispatch: Vec<Workgroups>,
    /// Draw a triangle list [default: the vertices given by --buffer, or 3]
    #[arg(long, value_name = "VERTICES[,INSTANCES]", value_parser = counts::<2>)]
    pub draw: Option<[u32; 2]>,
    /// The size of the render targets, and of textures that are given none
    #[arg(long, value_name = "WxH", default_value = "16x16", value_parser = width_and_height)]
    pub size: [u32; 2],

    /// The contents of a buffer, of the immediates or of a vertex input: JSON, @FILE.json or @FILE.bin
    #[arg(long, value_name = "NAME=VALUE", help_heading = "Resources")]
    pub buffer: Vec<Named<String>>,
    /// The length of a runtime-sized array [default: as given by --buffer, or 1024]
    #[arg(long, value_name = "NAME=N", help_heading = "Resources")]
    pub len: Vec<Named<u32>>,
    /// The value of an override
    #[arg(long = "override", value_name = "NAME=VALUE", help_heading = "Resources")]
    pub overrides: Vec<Named<String>>,
    /// The contents of a texture as @FILE.png, or its size as W[xH[xLAYERS]]
    #[arg(long, value_name = "NAME=VALUE", help_heading = "Resources")]
    pub texture: Vec<Named<String>>,
    /// A sampler's modes: linear or nearest, and clamp, repeat or mirror [default: linear,clamp]
    #[arg(long, value_name = "NAME=MODE[,MODE]", help_heading = "Resources")]
    pub sampler: Vec<Named<String>>,
    /// A vertex input that steps once an instance
    #[arg(long, value_name = "NAME", help_heading = "Resources")]
    pub per_instance: Vec<String>,

    /// Print a buffer after the run, or a part of one: values[0:8], scene.lights[2]
    #[arg(long, value_name = "NAME", help_heading = "Output")]
    pub print: Vec<String>,
    /// Save a buffer as .bin or .json; or as .png the drawn image, a storage texture, or a target by its location
    #[arg(long, value_name = "[NAME=]FILE", help_heading = "Output")]
    pub save: Vec<Save>,
    /// How to show the log
    #[arg(long, value_parser = formats(), default_value_t, help_heading = "Output")]
    pub format: Format,
    /// Run N more times from the same inputs, and give the times
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000), help_heading = "Output")]
    pub repeat: Option<u32>,
    /// Run again whenever the shader or an input file is saved
    #[arg(long, help_heading = "Output")]
    pub watch: bool,

    #[command(flatten)]
    pub adapter: AdapterArgs,
}

impl RunArgs {
    /// The files that the run reads.
    pub fn inputs(&self) -> Vec<&Path> {
        let given = self.buffer.iter().chain(&self.texture).filter_map(|named| files::referenced(&named.value));
        given.chain([self.shader.file.as_path()]).collect()
    }
}

#[derive(Args)]
pub struct LayoutArgs {
    /// The WGSL file, or - for standard input
    pub file: PathBuf,
}

#[derive(Args)]
pub struct ViewArgs {
    /// The capture, or - for standard input
    #[arg(value_name = "CAPTURE.jsonl")]
    pub capture: PathBuf,
    /// How to show the log
    #[arg(long, value_parser = formats(), default_value_t)]
    pub format: Format,
    /// Write a report instead, in the format of the extension: .html .md .json .trace.json .txt .lcov
    #[arg(long, short, value_name = "FILE", conflicts_with = "format")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct BenchArgs {
    /// How to show the figures
    #[arg(long, value_enum, default_value_t)]
    pub format: BenchFormat,
    #[command(flatten)]
    pub adapter: AdapterArgs,
}

#[derive(Args)]
pub struct AdapterArgs {
    /// Use the adapter whose name or backend holds this text [default: the fastest]
    #[arg(long = "adapter", id = "adapter", value_name = "TEXT", help_heading = "Device")]
    pub name: Option<String>,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.iter().map(|format| format.name())).try_map(|name| name.parse::<Format>())
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum BenchFormat {
    #[default]
    Text,
    Json,
}

/// `NAME=VALUE`
#[derive(Clone)]
pub struct Named<T> {
    pub name: String,
    pub value: T,
}

impl<T: FromStr<Err: ToString>> FromStr for Named<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
        let value = value.trim().parse().map_err(|error: T::Err| error.to_string())?;
        Ok(Self { name: name.trim().into(), value })
    }
}

/// `[NAME=]X[,Y[,Z]]`
#[derive(Clone)]
pub struct Workgroups {
    pub entry: Option<String>,
    pub counts: [u32; 3],
}

impl FromStr for Workgroups {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (entry, size) =
            text.split_once('=').map_or((None, text), |(entry, size)| (Some(entry.trim().into()), size));
        Ok(Self { entry, counts: counts(size)? })
    }
}

/// `[NAME=]FILE`
#[derive(Clone)]
pub struct Save {
    pub name: Option<String>,
    pub path: PathBuf,
}

impl FromStr for Save {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A file's own name may hold a `=`.
        let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "_.[]:".contains(c));
        let (name, path) = text.split_once('=').filter(|(name, _)| is_name(name)).unzip();
        let path = PathBuf::from(path.unwrap_or(text));
        if !["png", "bin", "json"].iter().any(|extension| files::has_extension(&path, extension)) {
            return Err("the file must end in .png for an image, or in .bin or .json for a buffer".into());
        }
        Ok(Self { name: name.map(Into::into), path })
    }
}

impl Save {
    pub fn is_image(&self) -> bool {
        files::has_extension(&self.path, "png")
    }
}

impl std::fmt::Display for Save {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = self.name.as_ref().map_or(String::new(), |name| format!("{name}="));
        write!(f, "--save {name}{}", self.path.display())
    }
}

/// The value given for `name`.
pub fn given<'a, T>(all: &'a [Named<T>], name: &str) -> Option<&'a T> {
    all.iter().find(|named| named.name == name).map(|named| &named.value)
}

/// Up to `N` positive numbers, between commas or `x`s. Those left out are 1.
pub fn counts<const N: usize>(text: &str) -> Result<[u32; N], String> {
    let mut counts = [1; N];
    for (index, part) in text.split([',', 'x', 'X', '×']).enumerate() {
        let count = counts.get_mut(index).ok_or(format!("expected at most {N} numbers"))?;
        *count = (part.trim().parse().ok().filter(|&count| count > 0))
            .ok_or(format!("`{part}` is not a whole number from 1 to {}", u32::MAX))?;
    }
    Ok(counts)
}

fn width_and_height(text: &str) -> Result<[u32; 2], String> {
    if text.trim().parse::<u32>().is_ok() {
        return Err(format!("expected a width and a height, such as {text}x{text}"));
    }
    counts(text)
}

/// Refuses a name that is given twice, or is not among the `known` ones.
pub fn check_names<'a>(
    flag: &str,
    given: impl IntoIterator<Item = &'a String>,
    noun: &str,
    known: &[impl AsRef<str>],
) -> Result<()> {
    let known: Vec<_> = known.iter().map(AsRef::as_ref).collect();
    let mut seen = Vec::new();
    for name in given {
        ensure!(!known.is_empty(), "{flag} {name}: the shader has no {noun}");
        ensure!(
            known.contains(&name.as_str()),
            "{flag} {name}: no {noun} has this name; choose from {}",
            known.join(", ")
        );
        ensure!(!seen.contains(&name), "{flag} {name} is given twice");
        seen.push(name);
    }
    Ok(())
}
