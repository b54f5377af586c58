//! The rewriter.
//!
//! ```text
//! WGSL ─ scan ─ probe (naga) ─ lower ─ validate (naga) ─ splice ─▶ WGSL + site table
//! ```
//!
//! It edits the user's text, and asks naga only what that text means: naga's own WGSL back end would
//! change the program. For plain prints and guards, naga validates the probed module, which holds all
//! of the user's code; otherwise it validates the output.

mod compile;
mod edits;
mod error;
mod limits;
mod lower;
mod output;
mod probe;
mod scan;
mod shapes;
mod span;

use std::borrow::Cow;
use std::sync::Arc;

pub use error::{ShaderError, ShaderErrorKind};
pub(crate) use output::unmatched_watch;
pub use output::{EntryPoint, Instrumented};

use crate::record::{Shader, printable};
use crate::{Binding, Checks, LoopBudget, Options};
use edits::Edits;
use error::{Problem, Result};
use lower::{Lowered, support};
use probe::Probe;
use scan::{Source, token, watch};
use span::Span;

/// The bind groups that every WebGPU device has.
const PORTABLE_GROUPS: u32 = 4;

/// Rewrites a shader so that it logs, with the default [`Options`]. Its name is `shader.wgsl`.
///
/// ```
/// let shader = wgsl_dbg::instrument_wgsl(
///     r#"@compute @workgroup_size(1) fn main() { console.log("answer", 6 * 7); }"#,
/// )?;
/// assert!(!shader.wgsl().contains("console"));
/// assert_eq!(shader.binding(), Some(wgsl_dbg::Binding { group: 0, binding: 0 }));
/// # Ok::<(), wgsl_dbg::ShaderError>(())
/// ```
pub fn instrument_wgsl(source: &str) -> Result<Instrumented, ShaderError> {
    instrument_wgsl_with("shader.wgsl", source, &Options::default())
}

/// Rewrites a shader so that it logs. Records and errors call it `name`.
pub fn instrument_wgsl_with(name: &str, source: &str, options: &Options) -> Result<Instrumented, ShaderError> {
    if source.len() > limits::SOURCE_BYTES {
        return Err(Problem::limit(Span::at(0), "bytes in one shader", limits::SOURCE_BYTES).render(name, "", false));
    }
    let text = as_saved(source);
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let lexed = token::lex(&text, &mut tokens);
    let has_calls = scan::calls::needs_rewriting(&text, &tokens);
    lexed
        .and_then(|()| token::measure(&text, &tokens))
        .and_then(|(depth, declarations)| {
            limits::with_stack(depth, declarations, || {
                rewrite(name, &Source::parse(&text, &tokens)?, options, has_calls, depth)
            })
        })
        .map_err(|problem| problem.render(name, &text, has_calls))
}

/// Drops a byte order mark, and makes a lone carriage return a line break that we count.
fn as_saved(source: &str) -> Cow<'_, str> {
    let text = source.strip_prefix('\u{feff}').unwrap_or(source);
    if text.match_indices('\r').all(|(at, _)| text[at + 1..].starts_with('\n')) {
        return text.into();
    }
    text.replace("\r\n", "\n").replace('\r', "\n").into()
}

fn rewrite(name: &str, source: &Source, options: &Options, has_calls: bool, depth: usize) -> Result<Instrumented> {
    scan::call_depth::check(source)?;
    let showings = if options.off { watch::Showings::default() } else { watch::find(source, &options.watch) };
    let guards = !options.off && options.loop_budget != LoopBudget::Off;
    let probe = Probe::run(source, &showings, guards, Edits::default())?;
    let lowered = lower::lower(name, source, &probe, &showings, options)?;
    probe::refuse_rounded_integers(source, &lowered.doubtful)?;
    let Lowered {
        mut edits,
        appendix,
        needs_log,
        sites,
        marks,
        entry_points,
        muted,
        needs_second_look,
        mut warnings,
        ..
    } = lowered;

    let binding = needs_log.then(|| choose_binding(&probe, options)).transpose()?;
    if !appendix.is_empty() {
        source.rename(Span::new(0, source.text.len()), &mut edits);
        let buffer = binding.map(support::buffer).unwrap_or_default();
        edits.insert(source.text.len(), format!("\n// Added by wgsl-dbg.\n{appendix}{buffer}"));
    }
    let has_units = probe.has_units;
    // Parsing our own code again would double the time. If naga objects, the output has the last word.
    let is_routine = !needs_second_look && depth <= limits::SHALLOW && options.check == Checks::default();
    let module = match is_routine.then(|| probe.into_validated()).and_then(Result::ok) {
        Some(module) => module,
        None => {
            let (module, spliced) = compile::parse(source, edits.clone())?;
            compile::validate(module, &spliced)?
        }
    };
    source.disable(compile::DROPPED_EXTENSIONS, &mut edits);
    let wgsl = edits.apply(source.text, &source.prefix).text;
    warnings.extend(muted_warning(name, source, muted));
    let last_line = wgsl.trim_end().rfind('\n').map_or(0, |at| at + 1);
    Ok(Instrumented {
        binding: binding.map(|binding| (binding, last_line)),
        wgsl,
        prefix: source.prefix.clone(),
        shader: Arc::new(Shader::new(name.to_owned(), source.text.to_owned(), sites, marks, has_units)),
        entry_points,
        warnings,
        unmatched_watches: if options.off { Vec::new() } else { watch::unmatched(source, &options.watch) },
        has_calls,
        module: Arc::new(module),
    })
}

fn choose_binding(probe: &Probe, options: &Options) -> Result<Binding> {
    let globals = &probe.module.global_variables;
    let taken = || {
        globals.iter().filter_map(|(handle, global)| {
            global.binding.as_ref().map(|bound| (Binding { group: bound.group, binding: bound.binding }, handle))
        })
    };
    if let Some(wanted) = options.binding {
        let Some((_, owner)) = taken().find(|(binding, _)| *binding == wanted) else { return Ok(wanted) };
        let place = probe.spliced.origin(globals.get_span(owner)).unwrap_or_default();
        let message =
            format!("the log cannot be at @group({}) @binding({}): this is there", wanted.group, wanted.binding);
        return Err(
            Problem::new(ShaderErrorKind::Binding, place, message).fix("choose another, or leave the choice to us")
        );
    }
    let after_last = taken().map(|(binding, _)| binding.group.saturating_add(1)).max().unwrap_or(0);
    let is_unused = |group: &u32| taken().all(|(binding, _)| binding.group != *group);
    let group = (after_last..PORTABLE_GROUPS).chain(0..PORTABLE_GROUPS).find(is_unused).unwrap_or(PORTABLE_GROUPS - 1);
    let is_free = |binding: &Binding| taken().all(|(other, _)| other != *binding);
    Ok((0..).map(|binding| Binding { group, binding }).find(is_free).unwrap_or(Binding { group, binding: 0 }))
}

fn muted_warning(name: &str, source: &Source, muted: Vec<Span>) -> Option<String> {
    let lines: std::collections::BTreeSet<_> = muted.iter().map(|span| source.lines.line(span.start)).collect();
    let first = lines.first()?;
    let others = if lines.len() > 1 { format!(" and {} more", lines.len() - 1) } else { String::new() };
    Some(format!(
        "{}:{first}{others}: prints and asserts are muted in the vertex stage, which may not write to buffers \
         without the feature VERTEX_WRITABLE_STORAGE, and in mesh and ray tracing stages",
        printable(name)
    ))
}
