//! The code that appends a function's steps to the log.
//!
//! Drivers are slow to compile a store to a buffer, and slower to compile a branch, so a step has neither. It *stages* its
//! words in a private array, at positions that are constants once every call is inlined. A loop *drains* that array to
//! the log at each trip of the user's loops, and where it could fill. Code that does not run leaves zeros, which the
//! loop skips.
//!
//! Neighbouring steps form a *run*, which has one word for its first site and its length.

use std::fmt::Write;

use crate::instrument::plan::finding::{scalars, words};
use crate::instrument::plan::planner::Planner;
use crate::instrument::plan::writes::Moment;
use crate::record::{Shape, wire};

const LONGEST_RUN: usize = 64;
/// A step with more words than this is not staged. It is written in pieces, and its arrays by loops.
const LARGEST_STEP: usize = 32;
/// A function that may stage more than this drains when it starts. Any other goes on from its caller's position.
const MOST_UNDRAINED: usize = 128;
/// The highest position between two statements.
pub const LAST_POSITION: usize = wire::CHUNK_MARGIN - MOST_UNDRAINED - LONGEST_RUN;

const DRAIN: &str = "_dbg_drain(); _dbg_make_room(); ";

struct Run {
    /// The code for its first word.
    head: String,
    words: usize,
}

#[derive(Default)]
pub struct Stream {
    /// What each step runs. The last one of a run gets more when the run ends.
    code: Vec<(Moment, String)>,
    run: Option<Run>,
    /// Where the next run is staged, from the function's own start. It is past all that may be staged by then.
    pub position: usize,
    /// The highest that the position has been.
    pub peak: usize,
    /// The same, with the words that were drained at once.
    extent: usize,
    /// Whether the next step starts a trip.
    pub must_drain: bool,
}

/// The variable that holds the position at which the function started.
fn base(planner: &Planner) -> String {
    format!("_dbg_base{}", planner.facts.id)
}

fn stage(planner: &Planner, first: usize, words: &[String]) -> String {
    (first..).zip(words).map(|(at, word)| format!("_dbg_staged[{} + {at}u] = {word}; ", base(planner))).collect()
}

fn words_of(shape: &Shape, path: &str) -> Vec<String> {
    scalars(shape, path).into_iter().flat_map(|(scalar, path)| words(scalar, &path)).collect()
}

fn size(shape: &Shape) -> usize {
    shape.fixed_words().unwrap_or(usize::MAX)
}

fn write_in_pieces(shape: &Shape, path: &str, depth: usize) -> String {
    match shape {
        Shape::Struct { members, .. } if size(shape) > LARGEST_STEP => {
            members.iter().map(|it| write_in_pieces(&it.shape, &format!("{path}.{}", it.name), depth)).collect()
        }
        Shape::Array { element, len: Some(len), .. } if *len > 1 => {
            let at = format!("_dbg_i{depth}");
            let inner = write_in_pieces(element, &format!("{path}[{at}]"), depth + 1);
            format!("for (var {at} = 0u; {at} < {len}u; {at}++) {{ {inner}}} ")
        }
        Shape::Array { element, .. } => write_in_pieces(element, &format!("{path}[0]"), depth),
        _ => {
            let appends: String = words_of(shape, path).iter().map(|word| format!("_dbg_append({word}); ")).collect();
            format!("if _dbg_recording != 0u {{ {appends}_dbg_make_room(); }} ")
        }
    }
}

impl Stream {
    /// Makes way for a step with these shapes. Its site must be the next that is added.
    pub fn prepare(&mut self, planner: &mut Planner, shapes: &[Shape]) {
        let size = shapes.iter().map(size).fold(0, usize::saturating_add);
        if self.run.as_ref().is_some_and(|run| size > LARGEST_STEP || run.words + size > LONGEST_RUN) {
            self.end_run(planner);
        }
        if let (Some(_), Some(step)) = (&self.run, planner.plan.sites.last_mut().and_then(|site| site.step.as_mut())) {
            step.goes_on = true;
        }
    }

    pub fn add(&mut self, planner: &Planner, site: usize, moment: Moment, values: &[(&Shape, &String)]) {
        let mut code = String::from("_dbg_id.z += _dbg_recording; ");
        let is_large = values.iter().map(|(shape, _)| size(shape)).fold(0, usize::saturating_add) > LARGEST_STEP;
        if std::mem::take(&mut self.must_drain) || is_large {
            (code, self.position) = (code + DRAIN, 0);
        }
        if is_large {
            let pieces: String = values.iter().map(|(shape, path)| write_in_pieces(shape, path, 0)).collect();
            _ = write!(code, "if _dbg_recording != 0u {{ _dbg_append({site}u); {pieces}}} ");
        } else {
            let run = self.run.get_or_insert_with(|| Run { head: format!("{site}u"), words: 1 });
            let words: Vec<_> = values.iter().flat_map(|(shape, path)| words_of(shape, path)).collect();
            code += &stage(planner, self.position + run.words, &words);
            run.words += words.len();
        }
        self.code.push((moment, code));
    }

    fn append(&mut self, more: &str) {
        self.code.last_mut().into_iter().for_each(|(_, code)| code.push_str(more));
    }

    /// Ends the run, since what comes next may not run whenever it does, or may have steps of its own.
    pub fn end_run(&mut self, planner: &Planner) {
        if let Some(Run { head, words }) = self.run.take() {
            self.append(&stage(planner, self.position, &[format!("{head} | {:#x}u", words << wire::STAGE_SHIFT)]));
            self.append(&format!("_dbg_top = {} + {}u; ", base(planner), self.position + words));
            self.advance(words);
        }
    }

    /// Ends the run at the condition that was just added, whose value takes no word of its own.
    pub fn branch(&mut self, planner: &Planner) {
        if let Some(run) = &mut self.run {
            _ = write!(run.head, " | (u32(_dbg_a0) << {}u)", wire::OUTCOME_SHIFT);
        }
        self.end_run(planner);
    }

    /// Ends the run at the barrier that was just added.
    pub fn barrier(&mut self, planner: &Planner) {
        self.end_run(planner);
        self.append(&format!("{DRAIN}_dbg_before_barrier(); "));
        self.position = 0;
    }

    /// Ends the run at the `return` that was just added. All of them leave one position, so that it is a constant.
    pub fn leave(&mut self, planner: &Planner) {
        self.end_run(planner);
        self.append(&format!("_dbg_top = {} + _dbg_PEAK{}; ", base(planner), planner.facts.id));
    }

    /// Counts the words that the last code has staged, and lets it drain if they are too many.
    fn advance(&mut self, words: usize) {
        self.position += words;
        (self.extent, self.peak) = (self.extent.max(self.position), self.peak.max(self.position.min(LAST_POSITION)));
        if self.position > LAST_POSITION {
            self.append(DRAIN);
            self.position = 0;
        }
    }

    /// Counts the steps of a call, which is over at `moment`. `peak` is that of the function that it calls.
    pub fn call(&mut self, moment: Moment, peak: usize) {
        if peak > MOST_UNDRAINED {
            self.position = self.position.max(peak);
            return self.advance(0);
        }
        if self.position + peak > LAST_POSITION {
            self.code.push((moment, String::new()));
        }
        self.advance(peak);
    }

    /// Adds the hooks. Gives the function's peak, and the words that the array needs for it.
    ///
    /// `is_called_blindly` says that a caller may have no steps, and so keep no position.
    pub fn finish(mut self, planner: &mut Planner, is_called_blindly: bool) -> (usize, usize) {
        self.end_run(planner);
        if is_called_blindly {
            self.peak = LAST_POSITION;
        }
        let (base, id) = (base(planner), planner.facts.id);
        planner.generated.define(&base, format!("var<private> {base}: u32;"));
        planner.generated.constant(&format!("PEAK{id}"), format!("{}u", self.peak));
        if planner.facts.entry_point().is_none() {
            let start = if self.peak > MOST_UNDRAINED { DRAIN.to_owned() } else { format!("{base} = _dbg_top; ") };
            planner.at(Moment::Before(planner.facts.syntax.id), &start);
        }
        self.code.into_iter().for_each(|(moment, code)| planner.at(moment, &code));
        (self.peak, self.extent.max(self.peak))
    }
}
