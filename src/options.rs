//! The settings, from code, `--set` and `WGSL_DBG` alike.

use std::ops::Range;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use regex::Regex;

use crate::record::{Filter, Level, Region, printable, wire};
use crate::report::Format;

/// A place for the log in a shader's resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    /// `@group`
    pub group: u32,
    /// `@binding`
    pub binding: u32,
}

/// How many trips a loop may make each time that it is entered. One that provably cannot end is stopped sooner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoopBudget {
    /// 2^28 trips, or 2^31 with the loops inside it, or about two seconds of waiting on an atomic.
    #[default]
    Default,
    /// One budget for every loop.
    Trips(u32),
    /// No guards.
    Off,
}

/// What a failure in a shader does to the process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnFailure {
    /// Nothing: it is only reported.
    #[default]
    Continue,
    /// The program runs to its end, and then exits with status 1.
    Exit,
}

/// What the rewriter knows of the device. A runtime fills it in.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Target {
    /// Whether its driver runs on the CPU, where a loop that waits on an atomic spins far faster.
    pub software: bool,
    /// Its limit on workgroup memory, if that is known.
    pub workgroup_bytes: Option<u32>,
}

/// The checks that need no edit to the shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checks {
    /// Indices and texel coordinates out of bounds.
    pub bounds: bool,
    /// The origins of NaNs and infinities.
    pub nan: bool,
    /// Integer division by zero.
    pub division: bool,
    /// Arithmetic on a NaN or a denormal that the host supplied.
    pub input: bool,
    /// Data races in compute shaders, and barriers that only part of a workgroup reaches.
    pub races: bool,
    /// Integers that wrap, shifts by the whole width, and conversions out of range. It is not among `all`.
    pub overflow: bool,
}

/// Every setting. Set the fields, or parse the keys that `--set` and `WGSL_DBG` take.
///
/// ```
/// let mut options: wgsl_dbg::Options = "workgroup=37 check=bounds".parse()?;
/// options.log_size = 1 << 20;
/// assert!(options.check.bounds);
/// # Ok::<(), wgsl_dbg::OptionError>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Makes our calls no-ops, and adds no binding.
    pub off: bool,
    /// The lowest level that prints.
    pub level: Level,
    /// Only the shaders whose name this matches print, count and are checked. Set it with [`Options::set`].
    pub(crate) shader: Option<Regex>,
    /// Only the passes whose label this matches print. Set it with [`Options::set`].
    pub(crate) pass: Option<Regex>,
    /// Only the passes of these frames print.
    pub frame: Option<Range<u32>>,
    /// Which invocations print.
    pub filter: Filter,
    /// The bytes of records that a read can hold, from 1 KiB to 1 GiB.
    pub log_size: u64,
    /// The most bytes in which `check=races` shadows memory, from 1 KiB to 1 GiB.
    pub shadow_size: u64,
    /// When a loop counts as hung.
    pub loop_budget: LoopBudget,
    /// The longest that a blocking read waits.
    pub deadline: Duration,
    /// The checks to add.
    pub check: Checks,
    /// The variables to print at each assignment: `function.name`, `function.*`, or `name` for one of the module.
    pub watch: Vec<String>,
    /// Records every statement of the invocations that [`filter`](Self::filter) chooses, or else of the first to run.
    pub steps: bool,
    /// Counts how often each block runs.
    pub counts: bool,
    /// Under `attach`, whether a compute pass begins anew with each pipeline, so that each has a time of its own.
    pub time_by_pipeline: bool,
    /// A file for a report, whose format follows the extension.
    pub report: Option<PathBuf>,
    /// The files of the `report` settings before the last. See [`Options::reports`].
    pub(crate) earlier_reports: Vec<PathBuf>,
    /// What a failure does to the process.
    pub on_failure: OnFailure,
    /// Where the log is bound. By default, binding 0 of the group after the shader's last.
    pub binding: Option<Binding>,
    /// Whether vertex shaders may write to buffers; if not, they are muted. The runtime sets this
    /// from the device's features.
    pub vertex_writes: bool,
    /// Keeps early depth testing in the fragment entry points where the shader allows it. The
    /// device must have `SHADER_EARLY_DEPTH_TEST`, and the pipeline no alpha to coverage.
    pub early_depth: bool,
    /// Whether a browser compiles the output. The rewriter then takes WGSL that naga does not, and leaves judging it to
    /// the browser. It is on by default on the web.
    pub browser: bool,
    pub(crate) target: Target,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            off: false,
            level: Level::Debug,
            shader: None,
            pass: None,
            frame: None,
            filter: Filter::default(),
            log_size: 64 << 20,
            shadow_size: 128 << 20,
            loop_budget: LoopBudget::Default,
            deadline: Duration::from_secs(60),
            check: Checks::default(),
            watch: Vec::new(),
            steps: false,
            counts: false,
            time_by_pipeline: false,
            report: None,
            earlier_reports: Vec::new(),
            on_failure: OnFailure::Continue,
            binding: None,
            vertex_writes: false,
            early_depth: false,
            browser: cfg!(target_family = "wasm"),
            target: Target::default(),
        }
    }
}

/// A setting that makes no sense.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionError {
    /// There is no such key.
    #[error("unknown setting `{}`; the settings are {}", printable(.key), KEYS.iter().map(|entry| entry.0).collect::<Vec<_>>().join(", "))]
    UnknownKey {
        /// The key as given.
        key: String,
    },
    /// The key does not take this value.
    #[error("bad value `{}` for `{key}`; expected {expected}", printable(.value))]
    BadValue {
        /// The key.
        key: &'static str,
        /// The value as given.
        value: String,
        /// What the key takes.
        expected: &'static str,
    },
}

type Setter = fn(&mut Options, &str) -> Option<()>;

const SWITCH: &str = "no value, true or false";
const XYZ: &str = "X[,Y[,Z]], each a number or a range A..B";
const ONE: &str = "a number or a range A..B";

/// Each key, what it takes, and how it is set.
const KEYS: &[(&str, &str, Setter)] = &[
    ("off", SWITCH, |o, v| put(&mut o.off, switch(v))),
    ("level", "debug, info, warn or error", |o, v| {
        put(&mut o.level, Level::ALL.iter().copied().find(|level| level.name() == v))
    }),
    ("shader", "a regular expression", |o, v| put(&mut o.shader, Regex::new(v).ok().map(Some))),
    ("pass", "a regular expression", |o, v| put(&mut o.pass, Regex::new(v).ok().map(Some))),
    ("frame", ONE, |o, v| put(&mut o.frame, range(v).map(Some))),
    ("invocation", XYZ, |o, v| put(&mut o.filter.invocation, region(v, 1..4).map(Some))),
    ("workgroup", XYZ, |o, v| put(&mut o.filter.workgroup, region(v, 1..4).map(Some))),
    ("pixel", "X,Y, each a number or a range A..B", |o, v| put(&mut o.filter.pixel, region(v, 2..3).map(Some))),
    ("vertex", ONE, |o, v| put(&mut o.filter.vertex, range(v).map(Some))),
    ("instance", ONE, |o, v| put(&mut o.filter.instance, range(v).map(Some))),
    ("log_size", "a size from 1KiB to 1GiB, such as 64MiB", |o, v| put(&mut o.log_size, size(v))),
    ("shadow_size", "a size from 1KiB to 1GiB, such as 128MiB", |o, v| put(&mut o.shadow_size, size(v))),
    ("loop_budget", "a number of trips from 1 to 4294967294, or off", |o, v| put(&mut o.loop_budget, budget(v))),
    ("deadline", "a time of up to a year, such as 500ms, 5s or 2m", |o, v| put(&mut o.deadline, duration(v))),
    ("check", "all, off, or any of bounds, nan, division, input, races and overflow, with commas", |o, v| {
        put(&mut o.check, checks(v))
    }),
    ("watch", "FUNCTION.NAME, FUNCTION.*, GLOBAL or GLOBAL[INDEX]; or several with commas", |o, v| {
        watched(v).map(|names| o.watch.extend(names))
    }),
    ("steps", SWITCH, |o, v| put(&mut o.steps, switch(v))),
    ("counts", SWITCH, |o, v| put(&mut o.counts, switch(v))),
    ("time", "pass or pipeline", |o, v| {
        put(&mut o.time_by_pipeline, ["pass", "pipeline"].contains(&v).then_some(v == "pipeline"))
    }),
    ("report", "a file ending in .txt, .md, .json, .jsonl, .trace.json, .html, .info or .lcov", |o, v| {
        report(v).map(|file| o.earlier_reports.extend(o.report.replace(file)))
    }),
    ("on_failure", "exit or continue", |o, v| put(&mut o.on_failure, on_failure(v))),
    ("binding", "GROUP,BINDING", |o, v| put(&mut o.binding, binding(v).map(Some))),
    ("browser", SWITCH, |o, v| put(&mut o.browser, switch(v))),
    ("vertex_writes", SWITCH, |o, v| put(&mut o.vertex_writes, switch(v))),
];

impl Options {
    /// Sets one key. A switch such as `counts` takes an empty value.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), OptionError> {
        let &(key, expected, set) =
            KEYS.iter().find(|entry| entry.0 == key).ok_or_else(|| OptionError::UnknownKey { key: key.into() })?;
        set(self, value).ok_or_else(|| OptionError::BadValue { key, value: value.into(), expected })
    }

    /// Applies one `KEY=VALUE`, or a `KEY` alone.
    pub fn apply(&mut self, setting: &str) -> Result<(), OptionError> {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        self.set(key, value)
    }

    /// These options, with the settings in the variable `WGSL_DBG` on top. The web has no variables.
    pub fn with_env(self) -> Result<Self, OptionError> {
        #[cfg(not(target_family = "wasm"))]
        if let Some(settings) = std::env::var_os("WGSL_DBG") {
            return self.with(&settings.to_string_lossy());
        }
        Ok(self)
    }

    fn with(mut self, settings: &str) -> Result<Self, OptionError> {
        settings.split_whitespace().try_for_each(|setting| self.apply(setting))?;
        Ok(self)
    }

    /// The file of each `report` setting, once.
    pub fn reports(&self) -> Vec<PathBuf> {
        let mut seen = std::collections::HashSet::new();
        self.earlier_reports.iter().chain(&self.report).filter(|&file| seen.insert(file)).cloned().collect()
    }

    /// Takes out [`Options::reports`], for a caller that writes them itself.
    pub fn take_reports(&mut self) -> Vec<PathBuf> {
        let reports = self.reports();
        (self.report, self.earlier_reports) = (None, Vec::new());
        reports
    }

    /// The lowest level at which the shader of this name prints, if it prints at all.
    pub(crate) fn lowest_level(&self, shader: &str) -> Option<Level> {
        (!self.off && self.shader.as_ref().is_none_or(|names| names.is_match(shader))).then_some(self.level)
    }

    /// Whether a pass with this label prints in this frame.
    pub(crate) fn prints_in(&self, label: &str, frame: u64) -> bool {
        let is_among = |frames: &Range<u32>| u32::try_from(frame).is_ok_and(|frame| frames.contains(&frame));
        self.frame.as_ref().is_none_or(is_among) && self.pass.as_ref().is_none_or(|labels| labels.is_match(label))
    }

    /// `shadow_size` in words, held to its limits.
    pub(crate) fn shadow_words(&self) -> u32 {
        (self.shadow_size.min(wire::MAX_LOG_BYTES) / 4) as u32
    }

    /// `log_size` in words, held to its limits.
    pub(crate) fn log_words(&self) -> u32 {
        (self.log_size.clamp(1 << 10, wire::MAX_LOG_BYTES) / 4) as u32
    }
}

/// Parses `KEY=VALUE KEY=VALUE`.
impl FromStr for Options {
    type Err = OptionError;

    fn from_str(settings: &str) -> Result<Self, OptionError> {
        Self::default().with(settings)
    }
}

fn put<T>(field: &mut T, value: Option<T>) -> Option<()> {
    value.map(|value| *field = value)
}

fn switch(value: &str) -> Option<bool> {
    if value.is_empty() { Some(true) } else { value.parse().ok() }
}

fn range(value: &str) -> Option<Range<u32>> {
    let number = |text: &str| text.trim().parse::<u32>().ok();
    let range = match value.split_once("..") {
        Some((start, end)) => number(start)?..number(end)?,
        None => number(value)?..number(value)?.checked_add(1)?,
    };
    (!range.is_empty()).then_some(range)
}

fn region(value: &str, axes: Range<usize>) -> Option<Region> {
    let ranges: Vec<_> = value.split(',').map(range).collect::<Option<_>>()?;
    axes.contains(&ranges.len()).then(|| Region::spanning(ranges))
}

/// A number times one of the `units`.
fn quantity(value: &str, units: &[(&str, f64)]) -> Option<f64> {
    let (number, unit) = value.split_at(value.find(char::is_alphabetic).unwrap_or(value.len()));
    let (_, scale) = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    Some(number.trim().parse::<f64>().ok()? * scale)
}

fn size(value: &str) -> Option<u64> {
    const K: f64 = 1024.0;
    let units =
        [("", 1.0), ("B", 1.0), ("KiB", K), ("MiB", K * K), ("GiB", K * K * K), ("KB", 1e3), ("MB", 1e6), ("GB", 1e9)];
    Some(quantity(value, &units)? as u64).filter(|bytes| (1 << 10..=wire::MAX_LOG_BYTES).contains(bytes))
}

fn duration(value: &str) -> Option<Duration> {
    let seconds = quantity(value, &[("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0)])?;
    (seconds > 0.0 && seconds <= 366.0 * 86400.0).then(|| Duration::from_secs_f64(seconds))
}

fn budget(value: &str) -> Option<LoopBudget> {
    match value {
        "off" => Some(LoopBudget::Off),
        _ => value.parse().ok().filter(|trips| (1..u32::MAX).contains(trips)).map(LoopBudget::Trips),
    }
}

fn checks(value: &str) -> Option<Checks> {
    value.split(',').try_fold(Checks::default(), |checks, name| {
        Some(match name.trim() {
            "bounds" => Checks { bounds: true, ..checks },
            "nan" => Checks { nan: true, ..checks },
            "division" => Checks { division: true, ..checks },
            "input" => Checks { input: true, ..checks },
            "races" => Checks { races: true, ..checks },
            "overflow" => Checks { overflow: true, ..checks },
            "all" => Checks { bounds: true, nan: true, division: true, input: true, races: true, ..checks },
            "off" => Checks::default(),
            _ => return None,
        })
    })
}

fn watched(value: &str) -> Option<Vec<String>> {
    let named = |name: &str| name.split('.').all(|part| !part.is_empty()).then(|| name.to_owned());
    value.split(',').map(str::trim).map(named).collect()
}

fn report(value: &str) -> Option<PathBuf> {
    Format::from_path(value).is_ok().then(|| value.into())
}

fn on_failure(value: &str) -> Option<OnFailure> {
    match value {
        "exit" => Some(OnFailure::Exit),
        "continue" => Some(OnFailure::Continue),
        _ => None,
    }
}

fn binding(value: &str) -> Option<Binding> {
    let (group, binding) = value.split_once(',')?;
    Some(Binding { group: group.trim().parse().ok()?, binding: binding.trim().parse().ok()? })
}
