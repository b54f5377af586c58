//! The checks that need no edit to the shader. Each is one file, with a `plan` that is named in [`plan`].

mod bounds;
mod division;
mod domains;
pub mod elements;
mod input;
mod nan;
mod operation;
mod overflow;

use super::planner::Planner;

type Feature = fn(&mut Planner);

pub fn plan(planner: &mut Planner) {
    let wanted = planner.options.check;
    let checks: [(bool, Feature); _] = [
        (wanted.bounds, bounds::plan),
        (wanted.input, input::plan),
        (wanted.nan, nan::plan),
        (wanted.division, division::plan),
        (wanted.overflow, overflow::plan),
    ];
    for (_, plan) in checks.into_iter().filter(|(is_on, _)| *is_on) {
        plan(planner);
    }
}
