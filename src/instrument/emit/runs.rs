//! Declares the functions of checks.
//!
//! Judging a check takes a dozen instructions and no branch, which compiles quickly. Where a shader has few checks, time
//! to compile is no concern and time to run is. There, neighbours in straight-line code form a *run*: each only keeps
//! its values and adds to a doubt, and the last skips all their judging unless there is one. The findings are the same.

use std::fmt::Write;

use naga::proc::TypeResolution;

use crate::instrument::analysis::module::Analysis;
use crate::instrument::plan::hook::Check;
use crate::instrument::plan::planner::{function_text, parameter};
use crate::instrument::support::appendix::Generated;
use crate::record::Scalar;

/// Past this many checks, once every call is inlined, the branches of runs would take a driver too long to compile.
const MOST_CHECKS: usize = 64;
/// A run's values all stay in registers until its end.
const LONGEST_RUN: usize = 16;

pub struct Runs<'p> {
    are_wanted: bool,
    /// The checks whose functions are yet to be declared, in the order in which they run.
    open: Vec<&'p Check>,
    /// The types of the variables in which checks keep their values.
    kept: Vec<String>,
}

/// The parameters and the locals of a check that a variable can hold.
fn values<'c>(analysis: &'c Analysis, check: &'c Check) -> impl Iterator<Item = (String, &'c TypeResolution)> {
    let parameters = check.parameters.iter().enumerate().map(|(position, ty)| (parameter(position), ty));
    parameters
        .chain(check.locals.iter().map(|(name, _, ty)| (name.clone(), ty)))
        .filter(|(_, ty)| analysis.can_pass(ty))
}

fn declare(analysis: &Analysis, generated: &mut Generated, check: &Check, code: &str) {
    let locals: String = check.locals.iter().map(|(name, code, _)| format!("let {name} = {code}; ")).collect();
    let (ending, result) = &check.ending;
    let function = function_text(analysis, &check.parameters, result.as_ref(), &format!("{locals}{code}{ending}"));
    generated.define(&check.name, format!("fn {}{function}", check.name));
}

impl<'p> Runs<'p> {
    pub fn new(checks: usize) -> Self {
        Self { are_wanted: checks <= MOST_CHECKS, open: Vec::new(), kept: Vec::new() }
    }

    /// Adds the check that runs next.
    pub fn add(&mut self, analysis: &Analysis, generated: &mut Generated, check: &'p Check) {
        if !self.are_wanted {
            return declare(analysis, generated, check, &check.judge);
        }
        self.open.push(check);
        if self.open.len() == LONGEST_RUN {
            self.end(analysis, generated);
        }
    }

    /// Ends the run, since what comes next may not run whenever it does.
    pub fn end(&mut self, analysis: &Analysis, generated: &mut Generated) {
        let run = std::mem::take(&mut self.open);
        let (mut tests, mut squares, mut judges, mut taken) = (Vec::new(), Vec::new(), String::new(), Vec::new());
        for (position, check) in run.iter().enumerate() {
            tests.extend(check.doubt.tests.iter().map(|test| format!("({test})")));
            let later = &run[position + 1..];
            let is_covered =
                check.doubt.result.is_some_and(|result| later.iter().any(|later| later.doubt.covers.contains(&result)));
            // A multiply-add is cheaper than a look at a float's bits, no compiler can cancel one square against
            // another, and an overflow only costs a needless judging.
            for (scalar, path) in check.doubt.floats.iter().filter(|_| !is_covered) {
                let float = match scalar {
                    Scalar::F16 => format!("_dbg_widen({path})"),
                    Scalar::F64 => format!("_dbg_narrow({path})"),
                    _ => path.clone(),
                };
                squares.push(format!("{float} * {float}"));
            }
            if later.is_empty() {
                tests.extend(
                    (!squares.is_empty()).then(|| format!("(_dbg_rank({}) >= _dbg_INFINITY)", squares.join(" + "))),
                );
                declare(analysis, generated, check, &format!("if {} {{ {judges}{}}} ", tests.join(" | "), check.judge));
                return;
            }
            let mut code = gather("_dbg_doubt", " | ", &mut tests) + &gather("_dbg_squares", " + ", &mut squares);
            judges += "{ ";
            for (value, ty) in values(analysis, check) {
                let variable = self.variable(generated, analysis.spell(ty), &mut taken);
                _ = write!(code, "{variable} = {value}; ");
                _ = write!(judges, "let {value} = {variable}; ");
            }
            _ = write!(judges, "{}}} ", check.judge);
            declare(analysis, generated, check, &code);
        }
    }

    /// A variable of this type that the run has not `taken`. Runs never overlap, so they share them.
    fn variable(&mut self, generated: &mut Generated, ty: String, taken: &mut Vec<usize>) -> String {
        let free = (0..self.kept.len()).find(|position| self.kept[*position] == ty && !taken.contains(position));
        let name = format!("_dbg_kept{}", free.unwrap_or(self.kept.len()));
        taken.push(free.unwrap_or(self.kept.len()));
        if free.is_none() {
            generated.define(&name, format!("var<private> {name}: {ty};"));
            self.kept.push(ty);
        }
        name
    }
}

/// The statement that joins `parts` in `variable`, which then stands for them.
fn gather(variable: &str, joint: &str, parts: &mut Vec<String>) -> String {
    if parts.iter().all(|part| part == variable) {
        return String::new();
    }
    let parts = std::mem::replace(parts, vec![variable.to_owned()]);
    format!("{variable} = {}; ", parts.join(joint))
}
