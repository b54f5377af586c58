//! Takes a shader through the phases.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use naga::valid::ValidationFlags;

use super::analysis::compile;
use super::analysis::module::Analysis;
use super::analysis::probe::Probe;
use super::error::{Problem, Result, ShaderError, ShaderErrorKind};
use super::output::Instrumented;
use super::plan::module::Plan;
use super::plan::planner::Request;
use super::plan::prints::watch;
use super::span::Span;
use super::support::appendix::{Appendix, Generated, Linkage, SlotSource};
use super::syntax::allow::Allowed;
use super::syntax::source::Source;
use super::syntax::token::{self, Lexed};
use super::syntax::tree::DeclarationId;
use super::syntax::{self, call_depth, calls};
use super::{emit, limits};
use crate::options::{Binding, Checks, Options};
use crate::record::{Kind, Shader, Site, printable};

/// The bind groups that every WebGPU device has.
const PORTABLE_GROUPS: u32 = 4;
/// The built-ins that the support code can do without.
const REPLACEABLE: [&str; 3] = ["select", "min", "max"];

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
    let (text, mut lexed) = (as_saved(source), Lexed::default());
    let is_lexed = token::lex(&text, &mut lexed);
    let has_calls = calls::needs_rewriting(&text, &lexed.tokens);
    let rewritten = is_lexed.and_then(|()| token::measure(&text, &lexed.tokens)).and_then(|(depth, declarations)| {
        limits::with_stack(depth, declarations, || {
            let tree = syntax::parse(&text, &lexed.tokens)?;
            let source = Source::new(&text, &lexed.tokens, &tree);
            call_depth::check(&source)?;
            Rewrite { name, source: &source, comments: &lexed.comments, has_calls, is_deep: depth > limits::SHALLOW }
                .with(options)
        })
    });
    rewritten.map_err(|problem| problem.render(name, &text, has_calls))
}

/// Drops a byte order mark, and ends every line that WGSL ends with `\n`. All else keeps its offset.
fn as_saved(source: &str) -> Cow<'_, str> {
    let text = source.strip_prefix('\u{feff}').unwrap_or(source);
    let is_unusual = |&(at, found): &(usize, &str)| found != "\n" && !text[at..].starts_with("\r\n");
    let mut saved = Cow::Borrowed(text);
    for (at, found) in text.match_indices(token::is_line_break).filter(is_unusual) {
        saved.to_mut().replace_range(at..at + found.len(), &"  \n"[3 - found.len()..]);
    }
    saved
}

struct Rewrite<'a> {
    name: &'a str,
    source: &'a Source<'a>,
    comments: &'a [Span],
    has_calls: bool,
    /// Whether what we add could take it past naga's limits on nesting.
    is_deep: bool,
}

impl Rewrite<'_> {
    fn with(&self, options: &Options) -> Result<Instrumented> {
        let Self { name, source, .. } = *self;
        let is_shown = |function: &_, variable| {
            !options.off && (options.steps || watch::label(source, &options.watch, function, variable).is_some())
        };
        let probe = Probe::run(source, &is_shown, options.browser)?;
        let analysis = Analysis::new(source, &probe)?;
        let request = Request { name, options, allowed: Allowed::find(source, self.comments) };
        let mut generated = Generated::default();
        let plan = Plan::of(&analysis, &request, &mut generated)?;
        let (mut edits, entry_points) = emit::module::emit(&analysis, &plan, options, &mut generated)?;

        let replaces_built_ins = source.names.taken.iter().any(|(name, _)| REPLACEABLE.contains(name));
        let appendix = generated.appendix(edits.new_text(), replaces_built_ins);
        let linkage = appendix.needs_log.then(|| choose_binding(&probe, options)).transpose()?;
        let linkage = linkage.map(|binding| Linkage { binding, slot: SlotSource::Binding });
        if let Some(hiding) = self.hidden_name(&appendix, linkage) {
            return self.without_our_code(hiding, options);
        }
        if !appendix.code.is_empty() {
            source.rename(Span::new(0, source.text.len()), &mut edits);
        }
        // Parsing our own code again doubles the time, so a release build does that only where the risk is not ours alone.
        if probe.is_validated()
            && (cfg!(debug_assertions) || self.is_deep || options.steps || options.check != Checks::default())
        {
            let mut whole = edits.clone();
            whole.insert(source.text.len(), appendix.text(linkage));
            let (module, text) = compile::parse(source, "", whole)?;
            compile::validate(&module, &text, ValidationFlags::all())?;
        }
        // We lower `debugPrintf`, and wgpu 30 has `f64` but no directive for it.
        source.disable(
            |name| name == "wgpu_debug_printf" || (cfg!(feature = "wgpu-30") && name == "wgpu_f64"),
            &mut edits,
        );

        let warnings = self.warnings(&plan, &request);
        let has_units = probe.has_units;
        let body = edits.apply(source.text).text;
        Ok(Instrumented {
            wgsl: body.clone() + &appendix.text(linkage),
            body: body.into(),
            appendix: Arc::new(appendix),
            linkage,
            shader: Arc::new(Shader::new(
                name.to_owned(),
                source.text.to_owned(),
                plan.sites,
                plan.marks,
                plan.variables,
                has_units,
            )),
            entry_points,
            open_arrays: plan.open_arrays,
            warnings,
            unmatched_watches: if options.off { Vec::new() } else { watch::unmatched(source, &options.watch) },
            has_calls: self.has_calls,
            module: Arc::new(probe.into_interface()?),
        })
    }

    /// An entry point or an override that hides something which our code uses. We cannot rename those.
    fn hidden_name(&self, appendix: &Appendix, linkage: Option<Linkage>) -> Option<DeclarationId> {
        let mut taken = self.source.names.taken.iter().filter(|(name, _)| !REPLACEABLE.contains(name));
        let is_used = |name: &str| {
            appendix.text(linkage).split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
        };
        taken.find(|(name, _)| is_used(name)).map(|(_, id)| *id)
    }

    /// Valid WGSL runs as it is, with a warning. A shader with debug calls is refused, rather than have them go quiet.
    fn without_our_code(&self, hiding: DeclarationId, options: &Options) -> Result<Instrumented> {
        let (place, name) = (self.source[hiding].name, self.source.name(hiding));
        let message = format!("`{name}` hides a name that the debugger's own code needs");
        if self.has_calls || options.off {
            return Err(Problem::new(ShaderErrorKind::Call, place, message).fix("give it another name"));
        }
        let mut plain = self.with(&Options { off: true, ..options.clone() })?;
        let warning = format!("{message}, so this shader has no prints, guards or checks; give it another name");
        plain.warnings.extend(self.at_lines([self.source.lines.line(place.start)], &warning));
        Ok(plain)
    }

    fn warnings(&self, plan: &Plan, request: &Request) -> Vec<String> {
        let line = |place: &Span| self.source.lines.line(place.start);
        let what = |site: &Site| match site.kind {
            Kind::Log | Kind::Assert => "prints and asserts",
            Kind::Hang => "loop guards",
            Kind::Count => "counts",
            Kind::Step => "steps",
            _ => "checks",
        };
        let kinds: Vec<_> = plan.muted.iter().map(what).collect::<BTreeSet<_>>().into_iter().collect();
        let muted = format!(
            "{} are muted in the vertex stage, which may not write to buffers without the feature \
             VERTEX_WRITABLE_STORAGE, and in mesh and ray tracing stages",
            kinds.join(", ")
        );
        let missing =
            "this has no guard and no check, since the debugger could not find it in naga's module; please report that";
        let unknown = request.allowed.unknown.iter().filter(|_| !request.options.off);
        (self.at_lines(plan.muted.iter().map(|site| site.line), &muted).into_iter())
            .chain(self.at_lines(plan.missing.iter().map(line), missing))
            .chain(plan.unchecked.iter().filter_map(|(place, warning)| self.at_lines([line(place)], warning)))
            .chain(unknown.filter_map(|(comment, warning)| self.at_lines([line(comment)], &printable(warning))))
            .chain(self.source.origin.malformed().and_then(|(line, warning)| self.at_lines([line], &warning)))
            .collect()
    }

    /// One warning for all of these lines, if there are any.
    fn at_lines(&self, lines: impl IntoIterator<Item = u32>, warning: &str) -> Option<String> {
        let lines: BTreeSet<_> = lines.into_iter().collect();
        let others = if lines.len() > 1 { format!(" and {} more", lines.len() - 1) } else { String::new() };
        Some(format!("{}{others}: {warning}", self.source.origin.place(self.name, *lines.first()?)))
    }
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
        let place = probe.text.origin(globals.get_span(owner)).unwrap_or_default();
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
