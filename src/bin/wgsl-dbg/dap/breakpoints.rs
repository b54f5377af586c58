//! Breakpoints, and the steps at which they and the failures stop an invocation.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use wgsl_dbg::record::{Shader, Site};
use wgsl_dbg::trace::{Condition, Trace};

use super::client::Client;
use super::sources::{Named, Sources};

/// The arguments of `setBreakpoints`.
#[derive(Deserialize)]
pub struct Wanted {
    source: Named,
    #[serde(default)]
    breakpoints: Vec<WantedLine>,
}

#[derive(Deserialize)]
struct WantedLine {
    line: u32,
    condition: Option<String>,
}

pub struct Breakpoint {
    id: usize,
    source: Named,
    line: u32,
    condition: Result<Option<Condition>, String>,
}

pub struct Breakpoints {
    pub all: Vec<Breakpoint>,
    pub stops_at_failures: bool,
    made: usize,
}

/// All that ran, and its files.
pub struct Code<'a> {
    pub shaders: Vec<&'a Arc<Shader>>,
    pub sources: Sources<'a>,
}

impl Breakpoint {
    /// The statements on its line, or on the next line that has any.
    fn sites<'a>(&self, code: &Code<'a>) -> Vec<&'a Site> {
        let mut is_named = FxHashMap::default();
        let all = code.shaders.iter().flat_map(|&shader| shader.sites().iter().map(move |site| (shader, site)));
        let later = all.filter(|(shader, site)| {
            let file = code.sources.of(shader, site);
            Trace::starts_statement(site)
                && site.line >= self.line
                && *is_named.entry(file).or_insert_with(|| code.sources.is_named(file, &self.source))
        });
        let mut sites: Vec<_> = later.map(|(_, site)| site).collect();
        let line = sites.iter().map(|site| site.line).min();
        sites.retain(|site| Some(site.line) == line);
        sites
    }

    /// Before the launch it is taken on trust.
    pub fn describe(&self, code: Option<&Code>, client: &Client) -> Json {
        let line = code.map_or(Some(self.line), |code| Some(self.sites(code).first()?.line));
        match (line, &self.condition) {
            (_, Err(message)) => json!({ "id": self.id, "verified": false, "message": message }),
            (None, _) => json!({ "id": self.id, "verified": false, "message": "no recorded statement is here" }),
            (Some(line), _) => {
                json!({ "id": self.id, "verified": true, "line": line.saturating_sub(client.lowered[0]) })
            }
        }
    }
}

/// The statements that one call has started on one line, since it came to that line or began it anew.
#[derive(Clone, Default)]
struct Visit<'a> {
    sites: Vec<&'a Site>,
    has_stopped: bool,
}

impl Breakpoints {
    pub fn new() -> Self {
        Self { all: Vec::new(), stops_at_failures: true, made: 0 }
    }

    /// Replaces those of one file, and gives the new ones.
    pub fn set(&mut self, Wanted { source, breakpoints }: Wanted, client: &Client) -> &[Breakpoint] {
        self.all.retain(|known| known.source != source);
        let first = self.all.len();
        for WantedLine { line, condition } in breakpoints {
            self.made += 1;
            let condition = condition.filter(|text| !text.trim().is_empty()).map(|text| text.parse::<Condition>());
            let condition = condition.transpose().map_err(|error| error.to_string());
            let line = line.saturating_add(client.lowered[0]);
            self.all.push(Breakpoint { id: self.made, source: source.clone(), line, condition });
        }
        &self.all[first..]
    }

    /// Every stop of an invocation, in order. A line with several statements stops it once each time.
    pub fn stops(&self, code: &Code, trace: &Trace, client: &mut Client) -> Vec<usize> {
        let mut at_site = FxHashMap::<*const Site, Vec<_>>::default();
        for (breakpoint, condition) in self.all.iter().filter_map(|it| Some((it, it.condition.as_ref().ok()?))) {
            for site in breakpoint.sites(code) {
                at_site.entry(site).or_default().push((breakpoint.id, condition));
            }
        }
        let (mut stops, mut visits, mut state) = (Vec::new(), Vec::<Visit>::new(), None);
        // Why each condition could not be evaluated, unless it ever could.
        let mut errors = FxHashMap::default();
        for (step, record) in trace.from(0) {
            let (site, depth) = (record.site(), record.depth().unwrap_or(0));
            if self.stops_at_failures && site.kind.is_failure() {
                stops.push(step);
            }
            visits.resize(depth + 1, Visit::default());
            if at_site.is_empty() || !Trace::starts_statement(site) {
                continue;
            }
            let visit = &mut visits[depth];
            if visit.sites.iter().any(|&seen| std::ptr::eq(seen, site) || seen.line != site.line) {
                visit.sites.clear();
                visit.has_stopped = false;
            }
            visit.sites.push(site);
            for &(id, condition) in at_site.get(&std::ptr::from_ref(site)).into_iter().flatten() {
                let holds = condition.as_ref().map_or(Ok(true), |condition| {
                    let state = state.get_or_insert_with(|| trace.state_at(0));
                    state.advance_to(step);
                    condition.holds(state, 0)
                });
                match holds {
                    Ok(_) => _ = errors.insert(id, None),
                    Err(ref error) => _ = errors.entry(id).or_insert_with(|| Some((record, error.clone()))),
                }
                if holds == Ok(true) && !std::mem::replace(&mut visit.has_stopped, true) {
                    stops.push(step);
                }
            }
        }
        for (record, error) in errors.into_values().flatten() {
            client.say("important", format_args!("{}: the condition never held, since {error}", record.location()));
        }
        stops
    }
}
