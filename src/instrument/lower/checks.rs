//! Declares the functions of checks, so that neighbours in straight-line code share one branch.
//!
//! On a GPU the branch costs more than the test. So a check only keeps its values and adds to a doubt,
//! and the last of a batch branches on that doubt, to where each is judged in turn. All checks of a batch
//! run whenever its first does, and nothing else writes to the log between them.

use std::fmt::Write;

use naga::proc::TypeResolution;

use super::Lowering;
use super::body::Body;
use crate::record::Scalar;

/// A batch's values all stay in registers until its end.
const LONGEST_BATCH: usize = 16;

/// A function that looks at its parameters `$a0`, `$a1` and so on.
pub struct Check {
    pub name: String,
    pub parameters: Vec<TypeResolution>,
    /// The code and the type of `$result`.
    pub result: Option<(String, TypeResolution)>,
    /// A parameter or `$result`, and its type.
    pub returned: (&'static str, TypeResolution),
    /// It can have failed only if this test holds, or if one of `floats` is not finite.
    pub doubt: Option<String>,
    pub floats: Vec<(Scalar, String)>,
    /// The statement that reports it, if it has failed.
    pub verdict: String,
}

impl Check {
    fn values(&self) -> impl Iterator<Item = (String, &TypeResolution)> {
        let parameters = self.parameters.iter().enumerate().map(|(index, ty)| (format!("$a{index}"), ty));
        parameters.chain(self.result.iter().map(|(_, ty)| ("$result".to_owned(), ty)))
    }

    /// Adds its own to the tests, and to the terms of a sum that is finite only if all of them are.
    /// A multiply-add is cheaper than a look at a float's bits, no compiler can cancel one square against
    /// another, and an overflow only costs a verdict.
    fn add_doubts(&self, tests: &mut Vec<String>, terms: &mut Vec<String>) {
        tests.extend(self.doubt.iter().map(|doubt| format!("({doubt})")));
        for (scalar, path) in &self.floats {
            match scalar {
                Scalar::F32 => terms.push(format!("{path} * {path}")),
                Scalar::F16 => terms.push(format!("f32({path}) * f32({path})")),
                _ => tests.push(format!("!$finite_{}({path})", scalar.name())),
            }
        }
    }
}

impl Body<'_, '_> {
    /// Adds a check to the batch. Call it in the order in which checks run.
    pub fn enlist(&mut self, check: Option<Check>) {
        match check {
            // What matters in a shader this large is the time to compile it, and batches add a quarter.
            Some(check) if self.holds() => self.module.declare_check(&check, &check.verdict),
            check => self.batch.extend(check),
        }
        if self.batch.len() == LONGEST_BATCH {
            self.end_batch();
        }
    }

    pub fn end_batch(&mut self) {
        let Some(last) = self.batch.pop() else { return };
        let (mut tests, mut terms) = (Vec::new(), Vec::new());
        let (mut verdicts, mut taken) = (String::new(), Vec::new());
        for check in self.batch.drain(..) {
            check.add_doubts(&mut tests, &mut terms);
            let mut code = gather("$doubt", " | ", &mut tests) + &gather("$magnitude", " + ", &mut terms);
            verdicts += "{ ";
            for (value, ty) in check.values() {
                let keeper = self.module.keeper(ty, &mut taken);
                _ = write!(code, "{keeper} = {value}; ");
                _ = write!(verdicts, "let {value} = {keeper}; ");
            }
            _ = write!(verdicts, "{} }} ", check.verdict);
            self.module.declare_check(&check, code.trim_end());
        }
        last.add_doubts(&mut tests, &mut terms);
        tests.extend((!terms.is_empty()).then(|| format!("!$finite_f32({})", terms.join(" + "))));
        let code = if verdicts.is_empty() && last.floats.is_empty() {
            last.verdict.clone()
        } else {
            format!("if {} {{ {verdicts}{} }}", tests.join(" | "), last.verdict)
        };
        self.module.declare_check(&last, &code);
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

impl Lowering<'_> {
    fn declare_check(&mut self, check: &Check, code: &str) {
        let result = check.result.as_ref().map_or(String::new(), |(result, _)| format!("let $result = {result}; "));
        let (returned, ty) = &check.returned;
        self.declare_function(&check.name, &check.parameters, Some(ty), &format!("{result}{code} return {returned};"));
    }

    /// A variable of this type that the batch has not `taken`. Batches never overlap, so they share them.
    fn keeper(&mut self, ty: &TypeResolution, taken: &mut Vec<usize>) -> String {
        let ty = self.spell(ty);
        let free = (0..self.keepers.len()).find(|index| self.keepers[*index] == ty && !taken.contains(index));
        let index = free.unwrap_or(self.keepers.len());
        if free.is_none() {
            self.support.declare(format!("var<private> $kept{index}: {ty};"));
            self.keepers.push(ty);
        }
        taken.push(index);
        format!("$kept{index}")
    }
}
