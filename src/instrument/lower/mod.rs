//! Turns calls, loops and checks into sites, and into the edits that make the GPU report them.

mod arguments;
mod arithmetic;
mod body;
mod bounds;
mod checks;
mod counted;
mod entries;
mod failure;
mod guards;
mod held;
mod message;
mod payload;
mod prints;
pub mod support;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use naga::ShaderStage;
use naga::proc::TypeResolution;
use rustc_hash::FxHashMap;

use super::edits::Edits;
use super::error::{Problem, Result};
use super::output::EntryPoint;
use super::probe::uniformity::Loops;
use super::probe::{FunctionId, Probe, effects, ir};
use super::scan::syntax::Function;
use super::scan::watch::Showings;
use super::scan::{Source, original_name};
use super::span::Span;
use crate::Options;
use crate::record::{Kind, Level, Site, wire};
use body::Body;
use payload::Payload;
use support::Support;

/// What a function does for us, through its calls too.
#[derive(Clone, Copy, Default)]
struct Duties {
    /// It has a site.
    logs: bool,
    prints: bool,
    /// It calls `enable_log`.
    enables: bool,
    /// It asks its workgroup whether the dispatch has hung.
    polls: bool,
    /// It has a guarded loop that cannot look for a hang on its own.
    pinned: bool,
    /// It has a guarded loop that cannot look for a hang at all.
    deaf: bool,
    /// Its checks, once every call is inlined.
    checks: usize,
}

impl Duties {
    fn add(&mut self, more: Self) {
        self.logs |= more.logs;
        self.prints |= more.prints;
        self.enables |= more.enables;
        self.polls |= more.polls;
        self.pinned |= more.pinned;
        self.deaf |= more.deaf;
    }
}

/// Which functions the entry points of some stages reach.
struct Reach {
    /// The stages that may write to the log.
    logs: Vec<bool>,
    muted: Vec<bool>,
    beyond_fragment: Vec<bool>,
    beyond_compute: Vec<bool>,
}

pub struct Lowering<'a> {
    source: &'a Source<'a>,
    probe: &'a Probe,
    options: &'a Options,
    showings: &'a Showings,
    /// The lowest level that prints.
    level: Option<Level>,
    /// Whether checks are [`held`].
    holds: bool,
    ids: FxHashMap<&'a str, FunctionId>,
    reach: Reach,
    duties: Vec<Duties>,
    loops: OnceCell<Loops>,
    workgroup_has_room: OnceCell<bool>,
    /// The types of the variables in which [`checks`] keep their values.
    keepers: Vec<String>,
    support: Support,
    lowered: Lowered,
}

#[derive(Default)]
pub struct Lowered {
    /// The changes inside the user's text.
    pub edits: Edits,
    /// The code that goes after it, but for the log's own declaration.
    pub appendix: String,
    pub needs_log: bool,
    pub sites: Vec<Site>,
    pub marks: BTreeMap<i64, String>,
    pub entry_points: Vec<EntryPoint>,
    /// The prints and asserts that a stage which cannot write would have run.
    pub muted: Vec<Span>,
    /// Constants that may be integers which naga turned into `f32`, each with a path to a number in it.
    pub doubtful: Vec<(Span, String)>,
    /// Whether only the output can show naga what a call does with its arguments.
    pub needs_second_look: bool,
    pub warnings: Vec<String>,
    /// The most [`Duties::checks`] in a compute entry point.
    most_checks: usize,
}

pub fn lower(name: &str, source: &Source, probe: &Probe, showings: &Showings, options: &Options) -> Result<Lowered> {
    let lowered = lower_once(name, source, probe, showings, options, false)?;
    // A held record would get the last unit, and not its own.
    let holds = !probe.has_units && lowered.most_checks > held::MOST_DIRECT_CHECKS;
    if holds { lower_once(name, source, probe, showings, options, true) } else { Ok(lowered) }
}

fn lower_once(
    name: &str,
    source: &Source,
    probe: &Probe,
    showings: &Showings,
    options: &Options,
    holds: bool,
) -> Result<Lowered> {
    let functions: Vec<_> = ir::functions(&probe.module).collect();
    let name_of = |id: FunctionId| match probe.entry_point(id) {
        Some(entry) => entry.name.as_str(),
        None => original_name(functions[id].name.as_deref().unwrap_or_default()),
    };
    let can_log = |stage: ShaderStage| entries::logging_stage(stage, options).is_some();
    let reach = |wanted: &dyn Fn(ShaderStage) -> bool| {
        let ids = 0..functions.len();
        effects::reached(
            &probe.effects,
            ids.filter(|&id| probe.entry_point(id).is_some_and(|entry| wanted(entry.stage))),
        )
    };
    let mut lowering = Lowering {
        source,
        probe,
        options,
        showings,
        level: options.lowest_level(name),
        holds,
        ids: (0..functions.len()).map(|id| (name_of(id), id)).collect(),
        reach: Reach {
            logs: reach(&can_log),
            muted: reach(&|stage| !can_log(stage)),
            beyond_fragment: reach(&|stage| stage != ShaderStage::Fragment),
            beyond_compute: reach(&|stage| stage != ShaderStage::Compute),
        },
        duties: Vec::new(),
        loops: OnceCell::new(),
        workgroup_has_room: OnceCell::new(),
        keepers: Vec::new(),
        support: Support::default(),
        lowered: Lowered::default(),
    };
    for (id, function) in functions.iter().enumerate() {
        let duties = match source.function(name_of(id)) {
            Some(syntax) => lowering.function(id, function, syntax)?,
            None => Duties::default(),
        };
        lowering.duties.push(duties);
    }
    if holds {
        lowering.declare_held();
    }
    let Lowering { support, mut lowered, .. } = lowering;
    (lowered.appendix, lowered.needs_log) = support.finish(lowered.edits.new_text(), probe.has_units);
    Ok(lowered)
}

impl<'a> Lowering<'a> {
    fn function(&mut self, id: FunctionId, function: &'a naga::Function, syntax: &'a Function) -> Result<Duties> {
        let (by_loggers, by_others) = (self.reach.logs[id], self.reach.muted[id]);
        let live = !self.options.off && (by_loggers || !by_others);
        let (mut edits, mut duties) = Body::lower(self, id, function, syntax, live)?;
        if live {
            self.probe.effects[id].callees.iter().for_each(|&callee| duties.add(self.duties[callee]));
        }
        if live && by_others && duties.logs {
            // A stage that cannot write may not even reach the log, so it calls a copy.
            let (mut edits, _) = Body::lower(self, id, function, syntax, false)?;
            edits.replace(syntax.name, format!("$muted{id}"));
            self.support.declare(self.source.copy_with(syntax.span, edits));
        }
        if let Some(entry) = self.probe.entry_point(id) {
            self.entry_point(id, entry, syntax, duties, &mut edits);
        }
        self.lowered.edits.extend(edits);
        Ok(duties)
    }

    /// Declares a function whose parameters are `$a0`, `$a1` and so on.
    fn declare_function<'t>(
        &mut self,
        name: &str,
        parameters: impl IntoIterator<Item = &'t TypeResolution>,
        result: Option<&TypeResolution>,
        code: &str,
    ) {
        let declared = |(index, ty)| format!("$a{index}: {}", self.spell(ty));
        let parameters: Vec<_> = parameters.into_iter().enumerate().map(declared).collect();
        let result = result.map_or(String::new(), |ty| format!(" -> {}", self.spell(ty)));
        self.support.declare(format!("fn {name}({}){result} {{ {code} }}", parameters.join(", ")));
    }

    /// A name for a type that no local name can hide.
    fn alias(&mut self, ty: &TypeResolution) -> String {
        self.support.share("alias", "Type", format!(" = {};", self.spell(ty)))
    }

    /// Adds a site, and gives its number and the statement that writes a record of it.
    fn site(
        &mut self,
        kind: Kind,
        level: Level,
        function: &Function,
        at: Span,
        payload: Payload,
    ) -> Result<(usize, String)> {
        let Payload { pieces, shapes, names, mark, code, words, more_words } = payload;
        let head = wire::RECORD_HEAD_WORDS + usize::from(self.probe.has_units) + usize::from(mark.is_some());
        let words = words.saturating_add(head);
        if words > wire::MAX_RECORD_WORDS {
            let limit = Problem::limit(at, "bytes in one record", wire::MAX_RECORD_WORDS * 4);
            return Err(limit.fix("print a slice, such as `values[0:100]`"));
        }
        let number = self.lowered.sites.len();
        let [start, end] = [at.start, at.end].map(|at| [self.source.lines.line(at), self.source.lines.column(at)]);
        let function = self.source.text[function.name].to_owned();
        self.lowered.sites.push(Site { shapes, names, pieces, mark, ..Site::new(kind, level, function, start, end) });

        let open = if kind.is_failure() { "$fail" } else { "$open" };
        let fixed = more_words.is_empty();
        let call = if fixed && words <= wire::SMALL_RECORD_WORDS {
            format!("{open}({number}u, {words}u)")
        } else {
            let more: String = more_words.iter().map(|more| format!(" + {more}")).collect();
            format!("{open}_any({number}u, {words}u{more}, {fixed})")
        };
        let write = format!("if {call} {{ {code}}}");
        // With this test inside `$open`, a quiet print costs twice as much on NVIDIA.
        Ok((number, if kind.is_failure() { write } else { format!("if $prints[{}] {{ {write} }}", level as u32) }))
    }
}
